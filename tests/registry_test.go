package tests

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"

	"tfsecrets/tests/lab"
	"tfsecrets/tests/localaws"
)

const registryPassword = "made-up-registry-password"

// startRegistry runs a real registry that wants a login. It returns its plain
// address, and that of a TLS front whose certificate u now trusts.
func startRegistry(u *user) (plain, secure string) {
	u.t.Helper()
	need(u.t, "docker-registry", "helm")
	hash, err := bcrypt.GenerateFromPassword([]byte(registryPassword), bcrypt.MinCost)
	require.NoError(u.t, err)
	plain = lab.FreeAddress()
	config := u.write("registry/config.yml", fmt.Sprintf(`version: 0.1
storage: {inmemory: {}}
http: {addr: %q, relativeurls: true}
auth: {htpasswd: {realm: test, path: %q}}
`, plain, u.write("registry/htpasswd", "ci:"+string(hash)+"\n")))
	require.NoError(u.t, u.Start(lab.Listening(plain), "docker-registry", "serve", config))

	front := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: plain}))
	u.t.Cleanup(front.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})
	u.Env = append(u.Env, "SSL_CERT_FILE="+u.write("registry/ca.pem", string(authority)))
	return plain, front.Listener.Addr().String()
}

func (u *user) login(host string) {
	u.t.Helper()
	r := u.Pipe(registryPassword, "helm", "registry", "login", host, "--username=ci", "--password-stdin")
	require.Zero(u.t, r.Status, r.Console())
}

func TestOCIChartExample(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		need(t, "sops")
		u, secret := clusterUser(t)
		aws := &localaws.Cloud{}
		u = u.with(localaws.Env(serve(t, aws))...).with(localaws.Login(localaws.Permitted)...).enter("oci-chart")
		_, host := startRegistry(u)
		u.login(host)
		repository := "oci://" + host + "/charts"
		published := u.Pipe("name: from-the-chart\ndockerconfigjson: '"+dockerConfig+"'\n", "./publish.sh", localaws.Key, repository)
		require.Zero(t, published.Status, published.Console())

		u = u.with("TF_VAR_repository=" + repository)
		u.tf(0, tool, "init")
		u.tf(0, tool, "apply", "-refresh=false")
		assert.Equal(t, lab.Secret{Type: "kubernetes.io/dockerconfigjson", Data: map[string][]byte{".dockerconfigjson": []byte(dockerConfig)}},
			secret("production-login"))
		assert.Positive(t, aws.Decrypts.Load())
		u.tf(0, tool, "plan", "-detailed-exitcode")
		assertHides(t, "state", u.read("terraform.tfstate"), exampleMarker)

		// With no version, another chart can appear at any time, so every apply sends the secrets.
		u.editMain("var.chart_version", "null")
		u.tf(0, tool, "apply")
		assert.Regexp(t, `~ set_wo_revision += \d+ -> \d+`, u.tf(2, tool, "plan", "-detailed-exitcode"))
		assertHides(t, "the console", u.printed.String(), exampleMarker)
	})
}

// pushLegacyChart stores an archive with the layer type of Helm before 3.7, under the tag 1.1, and behind an index as 1.1.5.
func pushLegacyChart(u *user, host, archive string) {
	repo, err := remote.NewRepository(host + "/charts/legacy")
	require.NoError(u.t, err)
	repo.PlainHTTP = true
	repo.Client = &auth.Client{Credential: auth.StaticCredential(host, auth.Credential{Username: "ci", Password: registryPassword})}
	push := func(tag, mediaType, data string) []byte {
		described := content.NewDescriptorFromBytes(mediaType, []byte(data))
		if tag == "" {
			require.NoError(u.t, repo.Push(u.t.Context(), described, strings.NewReader(data)))
		} else {
			require.NoError(u.t, repo.PushReference(u.t.Context(), described, strings.NewReader(data), tag))
		}
		text, err := json.Marshal(described)
		require.NoError(u.t, err)
		return text
	}
	manifest := push("1.1", ocispec.MediaTypeImageManifest, fmt.Sprintf(`{"schemaVersion": 2, "config": %s, "layers": [%s]}`,
		push("", "application/vnd.cncf.helm.config.v1+json", "{}"), push("", "application/tar+gzip", u.read(archive))))
	push("1.1.5", ocispec.MediaTypeImageIndex, fmt.Sprintf(`{"schemaVersion": 2, "manifests": [%s]}`, manifest))
}

func TestRegistry(t *testing.T) {
	t.Parallel()
	publisher := keyHolder(t)
	plain, host := startRegistry(publisher)
	publisher.login(host)
	for _, version := range []string{"1.2.0", "1.10.0+build", "2.0.0", "3.0.0-rc.1"} {
		publisher.writeChart("chart", "app", string(key.Encrypt("yaml", "version: v"+version+"\n")))
		publisher.run("helm", "package", "chart", "--version", version)
		publisher.run("helm", "push", "app-"+version+".tgz", "oci://"+host+"/charts")
	}
	pull := func(host string, more ...string) []string {
		return append([]string{"decrypt", "--repository", "oci://" + host + "/charts", "--chart", "app"}, more...)
	}
	stranger := func(t *testing.T) *user {
		return keyHolder(t).with("SSL_CERT_FILE=" + publisher.Dir + "/registry/ca.pem")
	}
	variables := []string{"TFSECRETS_REGISTRY_USERNAME=ci", "TFSECRETS_REGISTRY_PASSWORD=" + registryPassword}

	t.Run("versions", func(t *testing.T) {
		u := stranger(t).with(variables...)
		for given, want := range map[string]string{"1.2.0": "v1.2.0", "1.10.0+build": "v1.10.0+build", "^1": "v1.10.0+build", "": "v2.0.0"} {
			assert.Equal(t, want, u.result(pull(host, "--chart-version", given)...)["version"], given)
		}
		assert.Equal(t, "v1.2.0", u.result("decrypt", "--chart", "oci://"+plain+"/charts/app:1.2.0")["version"], "plain HTTP, on loopback")
		assert.Contains(t, u.fails(pull(host, "--chart-version", "9.9.9")...), `no such chart at version "9.9.9"`)
		assert.Contains(t, u.fails(pull(host, "--chart-version", "~9")...), "its tags are: ")
	})

	t.Run("what older and other tools push", func(t *testing.T) {
		pushLegacyChart(publisher, plain, "app-1.2.0.tgz")
		for _, tag := range []string{"1.1", "1.1.5"} {
			assert.Equal(t, "v1.2.0", stranger(t).with(variables...).
				result("decrypt", "--chart", "oci://"+host+"/charts/legacy", "--chart-version", tag)["version"], tag)
		}
	})

	t.Run("credential helper", func(t *testing.T) {
		u := stranger(t)
		u.write("docker/config.json", fmt.Sprintf(`{"credHelpers": {%q: "gcloud"}}`, host))
		u.write("docker-credential-gcloud", "#!/bin/sh\necho "+registryPassword+` >&2; echo '{"Username":"ci","Secret":"`+registryPassword+`"}'`)
		u = u.with("DOCKER_CONFIG=" + u.Dir + "/docker")
		assert.Contains(t, u.fails(pull(host)...), "credential helper")
		assert.Equal(t, "v2.0.0", u.with("PATH=" + u.Dir).result(pull(host)...)["version"])
		assertHides(t, "the console", u.printed.String(), registryPassword)
	})

	t.Run("no login", func(t *testing.T) {
		u := stranger(t)
		assert.Contains(t, u.fails(pull(host)...), "helm registry login "+host)
		assert.Contains(t, u.with(variables[0], variables[1]+"-wrong").fails(pull(host)...), "helm registry login "+host)
		assert.Contains(t, keyHolder(t).fails(pull(host)...), "certificate is not trusted")
		assertHides(t, "the console", u.printed.String(), registryPassword)
	})

	t.Run("a login does not follow a redirect", func(t *testing.T) {
		var reached, leaked atomic.Bool
		elsewhere := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			reached.Store(true)
			leaked.CompareAndSwap(false, r.Header.Get("Authorization") != "")
			w.Header().Set("Www-Authenticate", `Bearer realm="http://`+r.Host+`/token"`)
			w.WriteHeader(http.StatusUnauthorized)
		}))
		redirecting := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.URL.Path, "/blobs/") {
				http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
				return
			}
			httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: plain}).ServeHTTP(w, r)
		}))
		stranger(t).with(variables...).fails(pull(strings.TrimPrefix(redirecting, "http://"))...)
		assert.True(t, reached.Load())
		assert.False(t, leaked.Load())
	})
}
