package localgcp

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// secret keeps each state that it has had, for reads that lag.
type secret struct {
	history  []snapshot
	payloads [][]byte
	policy   []byte // as it was set, in JSON
}

type snapshot struct {
	at       time.Time
	meta     *pb.Secret
	versions []*pb.SecretVersion
}

func (s *secret) now() snapshot { return s.history[len(s.history)-1] }

func (s *secret) save(meta *pb.Secret, versions []*pb.SecretVersion) {
	s.history = append(s.history, snapshot{time.Now(), meta, versions})
}

// add leaves the secret's etag as it is.
func (s *secret) add(data []byte, checksummed bool) *pb.SecretVersion {
	state := s.now()
	s.payloads = append(s.payloads, data)
	v := &pb.SecretVersion{
		Name:       state.meta.GetName() + "/versions/" + strconv.Itoa(len(s.payloads)),
		CreateTime: timestamppb.Now(), State: pb.SecretVersion_ENABLED, ClientSpecifiedPayloadChecksum: checksummed,
	}
	s.save(state.meta, append(slices.Clip(state.versions), v))
	return v
}

func (s *secret) setState(i int, to pb.SecretVersion_State) *pb.SecretVersion {
	versions := slices.Clone(s.now().versions)
	versions[i] = proto.CloneOf(versions[i])
	versions[i].State = to
	s.save(s.now().meta, versions)
	return versions[i]
}

// index takes "latest" for the newest version in any state, with no falling back.
func (s snapshot) index(name string, mustBeEnabled bool) (int, *Error) {
	n, _ := strconv.Atoi(name)
	if name == "latest" {
		n = len(s.versions)
	}
	if n < 1 || n > len(s.versions) {
		return 0, notFound("Secret version " + s.meta.GetName() + "/versions/" + name)
	}
	if state := s.versions[n-1].GetState(); mustBeEnabled && state != pb.SecretVersion_ENABLED {
		return 0, precondition("Secret version is in " + state.String() + " state.")
	}
	return n - 1, nil
}

// The rest is what a person does in the console, and what a test may see.

// Version is a secret's version with its payload.
type Version struct {
	Payload              string
	Enabled, Checksummed bool
}

// Create makes a secret anew. With no locations its replication is automatic.
func (c *Cloud) Create(id string, annotations map[string]string, locations ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.create(id, newSecret(annotations, locations))
}

func newSecret(annotations map[string]string, locations []string) *pb.Secret {
	replication := &pb.Replication{Replication: &pb.Replication_Automatic_{Automatic: &pb.Replication_Automatic{}}}
	if len(locations) > 0 {
		managed := &pb.Replication_UserManaged{}
		for _, location := range locations {
			managed.Replicas = append(managed.Replicas, &pb.Replication_UserManaged_Replica{Location: location})
		}
		replication.Replication = &pb.Replication_UserManaged_{UserManaged: managed}
	}
	return &pb.Secret{Replication: replication, Annotations: annotations}
}

// Add adds a version, and creates the secret if need be.
func (c *Cloud) Add(id, payload string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.secrets[id] == nil {
		c.create(id, newSecret(nil, nil))
	}
	c.secrets[id].add([]byte(payload), false)
}

// SetState disables, enables or destroys a version.
func (c *Cloud) SetState(id string, number int, to pb.SecretVersion_State) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.secrets[id].setState(number-1, to)
}

// Secret returns a secret's settings, or nil.
func (c *Cloud) Secret(id string) *pb.Secret {
	c.mu.Lock()
	defer c.mu.Unlock()
	return cmp.Or(c.secrets[id], &secret{history: []snapshot{{}}}).now().meta
}

// Versions returns a secret's versions, oldest first.
func (c *Cloud) Versions(id string) []Version {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.secrets[id]
	if s == nil {
		return nil
	}
	var versions []Version
	for i, v := range s.now().versions {
		versions = append(versions, Version{string(s.payloads[i]), v.GetState() == pb.SecretVersion_ENABLED, v.GetClientSpecifiedPayloadChecksum()})
	}
	return versions
}

// Served returns what a reader of latest gets, or "".
func (c *Cloud) Served(id string) string {
	if versions := c.Versions(id); len(versions) > 0 && versions[len(versions)-1].Enabled {
		return versions[len(versions)-1].Payload
	}
	return ""
}
