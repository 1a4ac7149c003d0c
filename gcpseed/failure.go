package gcpseed

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"google.golang.org/api/googleapi"

	"tfsecrets/internal/fault"
)

// Error is the type of this package's errors. Its Cause field says what went
// wrong, and its Next field what to do about it. Both are safe to print.
type Error = fault.Error

var (
	// ErrAPIDisabled matches the error for a project whose Secret Manager API is off.
	ErrAPIDisabled = errors.New("the Secret Manager API is disabled")
	// ErrUnavailable matches the error for an outage that outlasted the retries.
	ErrUnavailable = errors.New("the Secret Manager API is unavailable")
)

// The kinds of failed request. One that is of none of them was refused for good, and changed nothing.
var (
	errNotFound    = errors.New("not found") // the only answer that means absent
	errConflict    = errors.New("it exists already, the etag is old, or the version is not enabled")
	errDenied      = errors.New("a permission is missing")
	errOverQuota   = errors.New("over quota, and nothing was changed")
	errServerError = fmt.Errorf("%w: the server gave up, perhaps after making the change", ErrUnavailable)
	errNoAnswer    = fmt.Errorf("%w: no answer came, so the change may yet be made", ErrUnavailable)
)

// classify puts a failure in our own words, and drops the server's. It reads the
// status from the body, because the client derives its
// codes from the HTTP status alone, and takes ALREADY_EXISTS for Aborted.
func (c *Client) classify(err error, permission string) *fault.Error {
	if ours, ok := errors.AsType[*fault.Error](err); ok {
		return ours // no access token, so nothing was sent
	}
	reply, ok := errors.AsType[*googleapi.Error](err)
	if !ok {
		kind, why := errNoAnswer, fault.Network(err)
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
			kind = errServerError // unlike a request that got no answer, this one cannot land later
		}
		if why == "" {
			why = "the answer was cut short"
		}
		return fault.New("Secret Manager is out of reach: %s", why).
			Hint("check the network, any proxy and GOOGLE_SECRET_MANAGER_CUSTOM_ENDPOINT; it is safe to run again").Kind(kind)
	}
	status := gjson.Get(reply.Body, "error.status").Str
	reason := gjson.Get(reply.Body, "error.details.#(reason).reason").Str
	answered := fault.New("Secret Manager answered %d %s to %s", reply.Code, http.StatusText(reply.Code), strings.TrimPrefix(permission, "secretmanager."))
	switch code := reply.Code; {
	case status == "NOT_FOUND":
		return answered.Hint("check that project %s exists, and that nothing is deleting the secret", c.project).Kind(errNotFound)
	case status == "FAILED_PRECONDITION" && permission == "secretmanager.secrets.create":
		// A create carries no etag, so this is no race, and trying again cannot help.
		return refusedSettings(reply.Body)
	case status == "FAILED_PRECONDITION", code == http.StatusConflict, code == http.StatusPreconditionFailed:
		return answered.Hint("check that any KMS key is enabled, and that Secret Manager may use it").Kind(errConflict)
	case code == http.StatusForbidden:
		return c.forbidden(reason, permission)
	case code == http.StatusUnauthorized:
		return fault.New("Google did not accept the credentials").Hint("log in again, or renew GOOGLE_OAUTH_ACCESS_TOKEN, which lasts an hour")
	case code == http.StatusTooManyRequests:
		return answered.Hint("the project is still over its quota; it is safe to run again later").Kind(errOverQuota)
	case code == http.StatusInternalServerError, code == http.StatusServiceUnavailable:
		return answered.Hint("it is safe to run again").Kind(errServerError)
	case code >= http.StatusInternalServerError: // a gateway gave up, and the server may not have
		return answered.Hint("it is safe to run again").Kind(errNoAnswer)
	}
	return answered.Hint("check the endpoint, and the secret's replica locations, KMS keys and labels; labels must be in lower case")
}

func refusedSettings(body string) *fault.Error {
	if strings.Contains(body, "constraints/gcp.resourceLocations") {
		return fault.New("the organisation's location policy does not allow a secret with this replication").
			Hint("name allowed locations with replica, or in the HCL with a user_managed block; automatic replication needs the location global")
	}
	return fault.New("Secret Manager refuses to create a secret with these settings").
		Hint("check that each KMS key and topic exists and that Secret Manager's service agent may use it, " +
			"and that the organisation's policies allow the keys and each replica")
}

// forbidden names the refusals that no IAM grant mends.
func (c *Client) forbidden(reason, permission string) *fault.Error {
	// Google checks the API and billing in the project that a request is billed to.
	billed, named := c.project, "project "+c.project
	if c.QuotaProject != "" && c.QuotaProject != c.project {
		billed = fault.Identifier(c.QuotaProject)
		named = "project " + billed + ", the quota project of these requests"
	}
	switch reason {
	case "SERVICE_DISABLED":
		return fault.New("the Secret Manager API is disabled in %s", named).Kind(ErrAPIDisabled).
			Hint("run `gcloud services enable secretmanager.googleapis.com --project %s`; it can take some minutes to work", billed)
	case "SECURITY_POLICY_VIOLATED":
		return fault.New("VPC Service Controls keep this request out of project %s", c.project).
			Hint("run from inside the service perimeter, or have an ingress rule added for this identity; the audit log has the details")
	case "ACCESS_TOKEN_SCOPE_INSUFFICIENT":
		return fault.New("the access token's scopes do not cover Secret Manager").
			Hint("use a token with the cloud-platform scope; on a VM or a GKE node, give that scope to the instance or the node pool")
	case "USER_PROJECT_DENIED":
		return fault.New("permission serviceusage.services.use is missing on the quota project").
			Hint("grant roles/serviceusage.serviceUsageConsumer there, or check GOOGLE_BILLING_PROJECT")
	case "BILLING_DISABLED":
		return fault.New("billing is disabled for %s", named).Hint("link a billing account to it")
	}
	return fault.New("permission %s is missing in project %s", permission, c.project).
		Hint("grant it to this identity, or check the project id, because Google gives the same answer for a project that does not exist").Kind(errDenied)
}
