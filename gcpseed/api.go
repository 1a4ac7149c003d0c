package gcpseed

import (
	"context"
	"errors"
	"hash/crc32"
	"maps"
	"path"
	"strconv"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
	"google.golang.org/api/iterator"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/replication"
)

// secretAPI makes the API's calls for one secret. Of the reads, only access is
// strongly consistent; the others may lag far behind.
type secretAPI struct {
	client *Client
	id     string
}

// version is a version's metadata. The zero value is no version.
type version struct {
	number  int64
	created time.Time // zero if the version is known only by its number
	state   pb.SecretVersion_State
}

func versionOf(v *pb.SecretVersion) version {
	number, _ := strconv.ParseInt(path.Base(v.GetName()), 10, 64) // the API returns no aliases
	return version{number, v.GetCreateTime().AsTime(), v.GetState()}
}

func (s secretAPI) name() string { return "projects/" + s.client.project + "/secrets/" + s.id }

func (s secretAPI) versionName(n int64) string {
	return s.name() + "/versions/" + strconv.FormatInt(n, 10)
}

// get returns nil for a secret that does not exist.
func (s secretAPI) get(ctx context.Context) (*pb.Secret, error) {
	found, err := call(ctx, s.client, "secrets.get", func(ctx context.Context) (*pb.Secret, error) {
		return s.client.api.GetSecret(ctx, &pb.GetSecretRequest{Name: s.name()})
	})
	if errors.Is(err, errNotFound) {
		return nil, nil
	}
	return found, err
}

// create takes its annotation from a function so that a retry carries a fresh claim.
func (s secretAPI) create(ctx context.Context, spec *pb.Secret, annotation func() string) (*pb.Secret, error) {
	body := &pb.Secret{Replication: replication.New(nil, "")}
	proto.Merge(body, spec)
	return call(ctx, s.client, "secrets.create", func(ctx context.Context) (*pb.Secret, error) {
		body.Annotations = withAnnotation(body.GetAnnotations(), annotationKey, annotation())
		return s.client.api.CreateSecret(ctx, &pb.CreateSecretRequest{Parent: "projects/" + s.client.project, SecretId: s.id, Secret: body})
	})
}

// annotate fails with errConflict unless the secret is still as seen.
func (s secretAPI) annotate(ctx context.Context, seen *pb.Secret, key string, annotation func() string) (*pb.Secret, error) {
	return call(ctx, s.client, "secrets.update", func(ctx context.Context) (*pb.Secret, error) {
		return s.client.api.UpdateSecret(ctx, &pb.UpdateSecretRequest{
			Secret:     &pb.Secret{Name: s.name(), Etag: seen.GetEtag(), Annotations: withAnnotation(seen.GetAnnotations(), key, annotation())},
			UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"annotations"}},
		})
	})
}

func withAnnotation(annotations map[string]string, key, value string) map[string]string {
	out := map[string]string{}
	maps.Copy(out, annotations)
	if out[key] = value; value == "" {
		delete(out, key)
	}
	return out
}

type page[T any] struct {
	items []T
	next  string
}

func nextPage[T any](it iterator.Pageable, size int, token string) (p page[T], err error) {
	p.next, err = iterator.NewPager(it, size, token).NextPage(&p.items)
	return p, err
}

// versions visits the versions, newest first, until visit returns false.
func (s secretAPI) versions(ctx context.Context, visit func(version) bool) (exists bool, err error) {
	for token := ""; ; {
		p, err := call(ctx, s.client, "versions.list", func(ctx context.Context) (page[*pb.SecretVersion], error) {
			return nextPage[*pb.SecretVersion](s.client.api.ListSecretVersions(ctx, &pb.ListSecretVersionsRequest{Parent: s.name()}), 25, token)
		})
		if errors.Is(err, errNotFound) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		for _, v := range p.items {
			if !visit(versionOf(v)) {
				return true, nil
			}
		}
		if token = p.next; token == "" {
			return true, nil
		}
	}
}

func (c *Client) listIDs(ctx context.Context) (ids []string, err error) {
	for token := ""; ; {
		p, err := call(ctx, c, "secrets.list", func(ctx context.Context) (page[*pb.Secret], error) {
			return nextPage[*pb.Secret](c.api.ListSecrets(ctx, &pb.ListSecretsRequest{Parent: "projects/" + c.project}), 500, token)
		})
		if err != nil {
			return nil, err
		}
		for _, s := range p.items {
			ids = append(ids, path.Base(s.GetName()))
		}
		if token = p.next; token == "" {
			return ids, nil
		}
	}
}

// access fails with errNotFound, errDenied, or errConflict for a version that is not enabled.
func (s secretAPI) access(ctx context.Context, n int64) ([]byte, error) {
	reply, err := call(ctx, s.client, "versions.access", func(ctx context.Context) (*pb.AccessSecretVersionResponse, error) {
		return s.client.api.AccessSecretVersion(ctx, &pb.AccessSecretVersionRequest{Name: s.versionName(n)})
	})
	if err != nil {
		return nil, err
	}
	payload := reply.GetPayload()
	if payload == nil || payload.DataCrc32C != nil && payload.GetDataCrc32C() != checksum(payload.GetData()) {
		return nil, fault.New("version %d arrived damaged: its checksum does not match", n).Hint("it is safe to run again")
	}
	return payload.GetData(), nil
}

// highest returns the true number of the latest version, given one that exists or zero.
func (s secretAPI) highest(ctx context.Context, known int64) (int64, error) {
	for ; ; known++ {
		if _, err := s.access(ctx, known+1); errors.Is(err, errNotFound) {
			return known, nil
		} else if err != nil && !errors.Is(err, errConflict) {
			return known, err
		}
	}
}

// add is tried once: the API cannot tell a retry from a second version.
func (s secretAPI) add(ctx context.Context, data []byte) (version, error) {
	added, err := try(ctx, s.client, "versions.add", func(ctx context.Context) (*pb.SecretVersion, error) {
		return s.client.api.AddSecretVersion(ctx, &pb.AddSecretVersionRequest{
			Parent: s.name(), Payload: &pb.SecretPayload{Data: data, DataCrc32C: new(checksum(data))},
		})
	})
	return versionOf(added), err
}

func (s secretAPI) disable(ctx context.Context, n int64) error {
	_, err := call(ctx, s.client, "versions.disable", func(ctx context.Context) (*pb.SecretVersion, error) {
		return s.client.api.DisableSecretVersion(ctx, &pb.DisableSecretVersionRequest{Name: s.versionName(n)})
	})
	return err
}

func checksum(data []byte) int64 {
	return int64(crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
}

func (s secretAPI) notify(message string) { s.client.notifyOnce("secret " + s.id + message) }

func (s secretAPI) addCommand() string {
	return "gcloud secrets versions add " + s.id + " --project " + s.client.project + " --data-file=-"
}
