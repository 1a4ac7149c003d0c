package localgcp

import (
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"tfsecrets/internal/replication"
)

const (
	secretManager = "secretmanager.googleapis.com"
	largestPage   = 100
)

var (
	validID         = regexp.MustCompile(`^[A-Za-z0-9_-]{1,255}$`)
	validAnnotation = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?$`)
)

func (c *Cloud) routeSecrets() {
	const base = " /v1/projects/{project}/secrets"
	route := func(pattern, permission string, serve func(request) (any, *Error)) {
		c.handle(pattern, func(r request) (any, *Error) {
			needs := permission
			if _, verb := r.split("version"); verb != "" {
				needs = "versions." + verb
			}
			if _, verb := r.split("secret"); strings.HasSuffix(verb, "IamPolicy") {
				return c.secretPolicy(r, verb)
			}
			if failure := c.admit(r, needs); failure != nil {
				return nil, failure
			}
			return serve(r)
		})
	}
	route("POST"+base, "secrets.create", c.createSecret)
	route("GET"+base, "secrets.list", c.listSecrets)
	route("GET"+base+"/{secret}", "secrets.get", c.getSecret)
	route("PATCH"+base+"/{secret}", "secrets.update", c.updateSecret)
	route("DELETE"+base+"/{secret}", "secrets.delete", c.deleteSecret)
	route("POST"+base+"/{secret}", "versions.add", c.addVersion)
	route("GET"+base+"/{secret}/versions", "versions.list", c.listVersions)
	route("GET"+base+"/{secret}/versions/{version}", "versions.get", c.getVersion)
	route("POST"+base+"/{secret}/versions/{version}", "", c.changeVersion)
}

func (c *Cloud) admit(r request, permission string) *Error {
	quotaProject := r.Header.Get("X-Goog-User-Project")
	c.calls = append(c.calls, Call{permission, r.token, quotaProject})
	if c.Forbidden != "" {
		return &Error{http.StatusForbidden, "PERMISSION_DENIED", "The request is prohibited.", c.Forbidden}
	}
	if since, on := c.enabled[secretManager]; !on || time.Now().Before(since) || quotaProject != "" && quotaProject == c.DisabledIn {
		return &Error{http.StatusForbidden, "PERMISSION_DENIED", "Secret Manager API has not been used in this project, or it is disabled.", "SERVICE_DISABLED"}
	}
	access, write := permission == "versions.access", r.Method != http.MethodGet
	if access && r.token != Owner || write && r.token == Viewer || permission == "secrets.update" && r.token == Adder {
		return denied("secretmanager." + permission)
	}
	id, _ := r.split("secret")
	perSecret := permission == "versions.add" || permission == "secrets.update"
	if c.Quotas && !access && (perSecret && !c.spend("secret "+id, 2, time.Second) || !c.spend(strconv.FormatBool(write), 600, time.Minute)) {
		return &Error{http.StatusTooManyRequests, "RESOURCE_EXHAUSTED", "Quota exceeded.", "RATE_LIMIT_EXCEEDED"}
	}
	return nil
}

func (c *Cloud) spend(quota string, limit int, window time.Duration) bool {
	recent := c.usage[quota]
	for len(recent) > 0 && time.Since(recent[0]) >= window {
		recent = recent[1:]
	}
	if len(recent) >= limit {
		return false
	}
	c.usage[quota] = append(recent, time.Now())
	return true
}

// find returns the request's secret: as it is, or as a lagging read sees it.
func (c *Cloud) find(r request, consistent bool) (*secret, snapshot, *Error) {
	id, _ := r.split("secret")
	s := c.secrets[id]
	if s == nil {
		return nil, snapshot{}, notFound("Secret " + id)
	}
	var lag time.Duration
	if c.Lag != nil && !consistent {
		lag = c.Lag(r.Request)
	}
	for _, state := range slices.Backward(s.history) {
		if time.Since(state.at) >= lag {
			return s, state, nil
		}
	}
	return nil, snapshot{}, notFound("Secret " + id)
}

func (c *Cloud) createSecret(r request) (any, *Error) {
	id, meta := r.URL.Query().Get("secretId"), &pb.Secret{}
	if failure := r.decode(meta); failure != nil {
		return nil, failure
	}
	if c.secrets[id] != nil {
		return nil, &Error{Code: http.StatusConflict, Status: "ALREADY_EXISTS", Message: "Secret " + id + " already exists."}
	}
	if !validID.MatchString(id) || meta.GetReplication().GetReplication() == nil || !annotationsValid(meta) {
		return nil, invalid("Invalid id, replication or annotations.")
	}
	if failure := c.checkSettings(meta); failure != nil {
		return nil, failure
	}
	return c.create(id, meta).now().meta, nil
}

func (c *Cloud) checkSettings(meta *pb.Secret) *Error {
	var locations []string
	for _, replica := range meta.GetReplication().GetUserManaged().GetReplicas() {
		locations = append(locations, replica.GetLocation())
	}
	if locations == nil {
		locations = []string{"global"}
	}
	if c.Locations != nil && slices.ContainsFunc(locations, func(l string) bool { return !slices.Contains(c.Locations, l) }) {
		return &Error{http.StatusBadRequest, "FAILED_PRECONDITION", "The location is not allowed.", "constraints/gcp.resourceLocations"}
	}
	needed := replication.Keys(meta.GetReplication())
	for _, topic := range meta.GetTopics() {
		needed = append(needed, topic.GetName())
	}
	if slices.ContainsFunc(needed, func(name string) bool { return slices.Contains(c.Unusable, name) }) {
		return precondition("The service agent may not use a key or topic.")
	}
	return nil
}

// resolveTTL does as the API does: ttl is input only, and replies hold expireTime.
func resolveTTL(meta *pb.Secret) {
	if ttl := meta.GetTtl(); ttl != nil {
		meta.Expiration = &pb.Secret_ExpireTime{ExpireTime: timestamppb.New(time.Now().Add(ttl.AsDuration()))}
	}
}

func annotationsValid(meta *pb.Secret) bool {
	size := 0
	for key, value := range meta.GetAnnotations() {
		if size += len(key) + len(value); !validAnnotation.MatchString(key) {
			return false
		}
	}
	return size < 16<<10
}

func (c *Cloud) create(id string, meta *pb.Secret) *secret {
	meta.Name, meta.CreateTime, meta.Etag, meta.Tags = "projects/"+Number+"/secrets/"+id, timestamppb.Now(), c.etag(), nil
	resolveTTL(meta)
	c.secrets[id] = &secret{history: []snapshot{{at: time.Now(), meta: meta}}}
	return c.secrets[id]
}

func (c *Cloud) etag() string {
	c.etags++
	return fmt.Sprintf(`"%x"`, c.etags)
}

func (c *Cloud) getSecret(r request) (any, *Error) {
	_, state, failure := c.find(r, false)
	return state.meta, failure
}

func (c *Cloud) listSecrets(r request) (any, *Error) {
	var all []*pb.Secret
	for _, id := range slices.Sorted(maps.Keys(c.secrets)) {
		all = append(all, c.secrets[id].now().meta)
	}
	items, next := paged(r, all)
	return &pb.ListSecretsResponse{Secrets: items, NextPageToken: next}, nil
}

func paged[T any](r request, all []T) (items []T, next string) {
	start, _ := strconv.Atoi(r.URL.Query().Get("pageToken"))
	size, _ := strconv.Atoi(r.URL.Query().Get("pageSize"))
	if size <= 0 || size > largestPage {
		size = largestPage
	}
	if start+size < len(all) {
		return all[start : start+size], strconv.Itoa(start + size)
	}
	return all[min(start, len(all)):], ""
}

func (c *Cloud) updateSecret(r request) (any, *Error) {
	s, state, failure := c.find(r, true)
	given := &pb.Secret{}
	if failure == nil {
		failure = r.decode(given)
	}
	if failure != nil {
		return nil, failure
	}
	if given.GetEtag() != "" && given.GetEtag() != state.meta.GetEtag() {
		return nil, precondition("The etag does not match.")
	}
	meta := proto.CloneOf(state.meta)
	for field := range strings.SplitSeq(r.URL.Query().Get("updateMask"), ",") {
		switch field {
		case "labels":
			meta.Labels = given.GetLabels()
		case "annotations":
			meta.Annotations = given.GetAnnotations()
		case "ttl", "expireTime":
			meta.Expiration = given.GetExpiration()
			resolveTTL(meta)
		case "versionDestroyTtl":
			meta.VersionDestroyTtl = given.GetVersionDestroyTtl()
		default:
			return nil, invalid("Field " + field + " cannot be updated.")
		}
	}
	if !annotationsValid(meta) {
		return nil, invalid("Invalid annotations.")
	}
	meta.Etag = c.etag()
	s.save(meta, state.versions)
	return meta, nil
}

func (c *Cloud) deleteSecret(r request) (any, *Error) {
	_, _, failure := c.find(r, true)
	delete(c.secrets, r.PathValue("secret"))
	return struct{}{}, failure
}

func crc32c(data []byte) int64 { return int64(crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))) }

func (c *Cloud) addVersion(r request) (any, *Error) {
	s, _, failure := c.find(r, true)
	given := &pb.AddSecretVersionRequest{}
	if failure == nil {
		failure = r.decode(given)
	}
	if failure != nil {
		return nil, failure
	}
	payload := given.GetPayload()
	if n := len(payload.GetData()); n == 0 || n > 64<<10 || payload.DataCrc32C != nil && payload.GetDataCrc32C() != crc32c(payload.GetData()) {
		return nil, invalid("Invalid payload or checksum.")
	}
	return s.add(payload.GetData(), payload.DataCrc32C != nil), nil
}

func (c *Cloud) listVersions(r request) (any, *Error) {
	_, state, failure := c.find(r, false)
	newestFirst := slices.Clone(state.versions)
	slices.Reverse(newestFirst)
	items, next := paged(r, newestFirst)
	return &pb.ListSecretVersionsResponse{Versions: items, NextPageToken: next}, failure
}

func (c *Cloud) getVersion(r request) (any, *Error) {
	name, verb := r.split("version")
	s, state, failure := c.find(r, verb == "access" && name != "latest")
	if failure != nil {
		return nil, failure
	}
	i, failure := state.index(name, verb == "access")
	if failure != nil {
		return nil, failure
	}
	if verb != "access" {
		return state.versions[i], nil
	}
	return &pb.AccessSecretVersionResponse{
		Name: state.versions[i].GetName(), Payload: &pb.SecretPayload{Data: s.payloads[i], DataCrc32C: new(crc32c(s.payloads[i]))},
	}, nil
}

func (c *Cloud) changeVersion(r request) (any, *Error) {
	name, verb := r.split("version")
	s, state, failure := c.find(r, true)
	if failure != nil {
		return nil, failure
	}
	i, failure := state.index(name, false)
	if failure != nil {
		return nil, failure
	}
	return s.setState(i, map[string]pb.SecretVersion_State{
		"enable": pb.SecretVersion_ENABLED, "disable": pb.SecretVersion_DISABLED, "destroy": pb.SecretVersion_DESTROYED,
	}[verb]), nil
}
