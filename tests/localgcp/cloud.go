// Package localgcp stands in for Google Cloud in tests and the demo: one REST
// handler for Google's Go clients and the Terraform provider alike. It follows
// the API's documentation, and has never been compared with the real service.
package localgcp

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// The one project. Names in replies carry its number.
const (
	Project = "demo-project"
	Number  = "123456789012"
)

// Tokens that the cloud accepts.
const (
	Owner = "owner-token"
	// Editor may do everything but read payloads and use keys.
	Editor = "editor-token"
	// Adder is Editor without the permission to update a secret.
	Adder = "adder-token"
	// Viewer may only read metadata.
	Viewer = "viewer-token"
)

// Cloud is the project's state. Set its fields before it serves.
type Cloud struct {
	// Latency delays every reply.
	Latency time.Duration
	// Lag says how old a state a request's eventually consistent read sees.
	Lag func(*http.Request) time.Duration
	// Quotas enforces the documented rates.
	Quotas bool
	// EnableDelay is how long Secret Manager stays off after it is enabled.
	EnableDelay time.Duration
	// Locations, if not nil, are all that the organisation's policy allows. Automatic replication needs "global".
	Locations []string
	// Unusable are the KMS keys and topics that Secret Manager has no grant on.
	Unusable []string
	// Forbidden, if set, is the reason of a 403 for every request to Secret Manager.
	Forbidden string
	// DisabledIn is a quota project in which Secret Manager is off.
	DisabledIn string

	mux      *http.ServeMux
	mu       sync.Mutex
	enabled  map[string]time.Time
	secrets  map[string]*secret
	services map[string]map[string]any
	accounts map[string]map[string]any
	usage    map[string][]time.Time
	calls    []Call
	etags    int
}

// Call is one request to Secret Manager.
type Call struct{ Permission, Token, QuotaProject string }

// New returns a project with Secret Manager enabled.
func New() *Cloud {
	c := &Cloud{
		mux: http.NewServeMux(), enabled: map[string]time.Time{secretManager: {}},
		secrets: map[string]*secret{}, services: map[string]map[string]any{}, usage: map[string][]time.Time{},
		accounts: map[string]map[string]any{},
	}
	c.routeSecrets()
	c.routeProject()
	c.routeRun()
	c.routeIdentity()
	c.routeAccounts()
	return c
}

// Env points the provider, sops and tfsecrets at a cloud served at url.
func Env(url string) []string {
	return []string{
		"GOOGLE_OAUTH_ACCESS_TOKEN=" + Owner,
		"GOOGLE_PROJECT=" + Project,
		"GOOGLE_SECRET_MANAGER_CUSTOM_ENDPOINT=" + url + "/v1/",
		"GOOGLE_CLOUD_RUN_V2_CUSTOM_ENDPOINT=" + url + "/v2/",
		"GOOGLE_SERVICE_USAGE_CUSTOM_ENDPOINT=" + url + "/v1/",
		"GOOGLE_RESOURCE_MANAGER_CUSTOM_ENDPOINT=" + url + "/v1/",
		"GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT=" + url + "/v1/",
		"GOOGLE_IAM_CUSTOM_ENDPOINT=" + url + "/v1/",
		"GOOGLE_IAM_BETA_CUSTOM_ENDPOINT=" + url + "/v1/",
		"SOPS_GCP_KMS_ENDPOINT=" + url,
		"SOPS_GCP_KMS_CLIENT_TYPE=rest",
	}
}

func (c *Cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	time.Sleep(c.Latency)
	c.mux.ServeHTTP(w, r)
}

// Calls returns the requests to Secret Manager so far.
func (c *Cloud) Calls() []Call {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.calls)
}

// Error is a reply in Google's error format.
type Error struct {
	Code                    int
	Status, Message, Reason string
}

// Write sends the error.
func (e *Error) Write(w http.ResponseWriter) {
	body := map[string]any{"code": e.Code, "status": e.Status, "message": e.Message}
	if e.Reason != "" {
		body["details"] = []any{map[string]any{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": e.Reason, "domain": "googleapis.com"}}
	}
	if strings.HasPrefix(e.Reason, "constraints/") {
		violation := map[string]string{"type": e.Reason, "subject": "orgpolicy:projects/" + Number}
		body["details"] = []any{map[string]any{"@type": "type.googleapis.com/google.rpc.PreconditionFailure", "violations": []any{violation}}}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(e.Code)
	_ = json.NewEncoder(w).Encode(map[string]any{"error": body})
}

func notFound(what string) *Error {
	return &Error{Code: http.StatusNotFound, Status: "NOT_FOUND", Message: what + " not found."}
}

func invalid(why string) *Error {
	return &Error{Code: http.StatusBadRequest, Status: "INVALID_ARGUMENT", Message: why}
}

func precondition(why string) *Error {
	return &Error{Code: http.StatusBadRequest, Status: "FAILED_PRECONDITION", Message: why}
}

func denied(permission string) *Error {
	return &Error{http.StatusForbidden, "PERMISSION_DENIED", "Permission '" + permission + "' denied.", "IAM_PERMISSION_DENIED"}
}

type request struct {
	*http.Request
	token string
	body  []byte
}

// split separates a path value from its custom verb, as in "ID:addVersion".
func (r request) split(name string) (value, verb string) {
	value, verb, _ = strings.Cut(r.PathValue(name), ":")
	return value, verb
}

func (r request) decode(into proto.Message) *Error {
	if err := protojson.Unmarshal(r.body, into); err != nil {
		return invalid(err.Error())
	}
	return nil
}

// handle serves a route under the lock. A reply is a protobuf message or plain JSON.
func (c *Cloud) handle(pattern string, serve func(request) (any, *Error)) {
	c.mux.HandleFunc(pattern, func(w http.ResponseWriter, raw *http.Request) {
		r := request{Request: raw, token: strings.TrimPrefix(raw.Header.Get("Authorization"), "Bearer ")}
		if raw.Body != nil {
			r.body, _ = io.ReadAll(raw.Body)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		if !slices.Contains([]string{Owner, Editor, Adder, Viewer}, r.token) {
			(&Error{Code: http.StatusUnauthorized, Status: "UNAUTHENTICATED", Message: "Invalid token " + r.token}).Write(w)
			return
		}
		if project := raw.PathValue("project"); project != "" && project != Project && project != Number {
			denied("resourcemanager.projects.get").Write(w)
			return
		}
		reply, failure := serve(r)
		if failure != nil {
			failure.Write(w)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if message, ok := reply.(proto.Message); ok {
			text, _ := protojson.Marshal(message)
			reply = json.RawMessage(text)
		}
		_ = json.NewEncoder(w).Encode(reply)
	})
}
