package tests

import (
	"encoding/json"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/tests/lab"
	"tfsecrets/tests/localgcp"
)

// serviceAccount returns a credentials file that the cloud at url accepts, with more fields.
func serviceAccount(t *testing.T, url string, more map[string]string) string {
	t.Helper()
	fields := map[string]string{"type": "service_account", "client_email": localgcp.Admin, "private_key": string(lab.RSAKey()), "token_uri": url + "/token"}
	for name, value := range more {
		fields[name] = value
	}
	text, err := json.Marshal(fields)
	require.NoError(t, err)
	return string(text)
}

func TestRefusalsThatNoGrantMends(t *testing.T) {
	t.Parallel()
	for reason, says := range map[string]string{
		"SECURITY_POLICY_VIOLATED": "VPC Service Controls", "ACCESS_TOKEN_SCOPE_INSUFFICIENT": "token's scopes", "BILLING_DISABLED": "billing is disabled",
	} {
		u, cloud := cloudUser(t)
		cloud.Forbidden = reason
		for _, args := range [][]string{{"status"}, {"seed", "--secret", "a"}, {"push", "--secret", "a", "--value-file", u.write("value", "x")}} {
			said := u.fails(args...)
			assert.Contains(t, said, says)
			assert.NotContains(t, said, "permission")
		}
	}
}

func TestRefusedSettingsAreFinal(t *testing.T) {
	t.Parallel()
	const kmsKey = "projects/p/locations/us-east1/keyRings/r/cryptoKeys/k"
	u, cloud := cloudUser(t)
	cloud.Locations, cloud.Unusable = []string{"us-east1"}, []string{kmsKey}
	assert.Regexp(t, "location policy(?s:.*)with replica", u.fails("seed", "--secret", "a"))
	assert.Contains(t, u.fails("push", "--secret", "a", "--value-file", u.write("value", "x")), "location policy")
	assert.Contains(t, u.fails("seed", "--secret", "a", "--replica", "us-east1", "--kms-key", kmsKey), "each KMS key and topic")
	assert.Equal(t, 3, writes(cloud), "none is tried twice")
	u.result("seed", "--secret", "a", "--replica", "us-east1")
}

func TestQuotaProjectAndTokenFile(t *testing.T) {
	t.Parallel()
	cloud := localgcp.New()
	cloud.DisabledIn = "payer"
	url := serve(t, cloud)
	u := newUser(t, localgcp.Env(url)...)
	u.with("GOOGLE_OAUTH_ACCESS_TOKEN=", "GOOGLE_CREDENTIALS="+serviceAccount(t, url, map[string]string{"quota_project_id": "payer"})).result("status")
	assert.Equal(t, []localgcp.Call{{Permission: "secrets.list", Token: localgcp.Owner}}, cloud.Calls())

	said := u.with("USER_PROJECT_OVERRIDE=true", "GOOGLE_BILLING_PROJECT=payer").fails("status", "--timeout", "1s")
	assert.Contains(t, said, "disabled in project payer, the quota project")
	assert.Contains(t, said, "secretmanager.googleapis.com --project payer")

	u.with("GOOGLE_OAUTH_ACCESS_TOKEN=" + u.write("token", localgcp.Owner+"\n")).result("status")
	assert.Contains(t, u.with("GOOGLE_OAUTH_ACCESS_TOKEN=./gone").fails("status"), "names a file that is missing")
}

// The proxy here only notes which host was asked for.
func TestUniverseDomain(t *testing.T) {
	t.Parallel()
	var asked atomic.Value
	proxy := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.Host)
		w.WriteHeader(http.StatusBadGateway)
	}))
	u := newUser(t, "HTTPS_PROXY="+proxy, "GOOGLE_PROJECT="+localgcp.Project)
	for domain, env := range map[string][]string{
		"variable.invalid": {"GOOGLE_CLOUD_UNIVERSE_DOMAIN=variable.invalid", "GOOGLE_OAUTH_ACCESS_TOKEN=made-up"},
		"file.invalid":     {"GOOGLE_CREDENTIALS=" + serviceAccount(t, proxy, map[string]string{"universe_domain": "file.invalid"})},
	} {
		u.with(env...).fails("status", "--timeout", "3s")
		assert.Equal(t, "secretmanager."+domain+":443", asked.Load())
	}
}
