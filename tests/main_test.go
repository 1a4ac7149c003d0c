// Package tests runs the built program as its users do: from a shell, and
// under real Terraform, OpenTofu, Helm, sops and Kubernetes.
package tests

import (
	"archive/zip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/tests/lab"
	"tfsecrets/tests/localgcp"
	"tfsecrets/tests/sopsfile"
)

var (
	theLab *lab.Lab
	key    = sopsfile.NewKey()
)

func TestMain(m *testing.M) {
	var err error
	if theLab, err = lab.New(); err == nil {
		err = theLab.Hurry()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer theLab.Close()
	m.Run()
}

// need skips a test whose tools are missing, except in CI.
func need(t *testing.T, tools ...string) {
	t.Helper()
	if why := theLab.Lacks(tools...); why != "" {
		require.NotEqual(t, "true", os.Getenv("CI"), why)
		t.Skip(why)
	}
}

// onBoth runs a test on Terraform and on OpenTofu.
func onBoth(t *testing.T, test func(t *testing.T, tool string)) {
	t.Helper()
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			need(t, tool)
			test(t, tool)
		})
	}
}

// user is a shell that fails its test when a step goes wrong, and remembers
// all that was printed.
type user struct {
	*lab.Shell
	t       *testing.T
	printed *strings.Builder
}

func newUser(t *testing.T, env ...string) *user {
	t.Helper()
	sh, err := theLab.Shell(env...)
	require.NoError(t, err)
	return &user{sh, t, &strings.Builder{}}
}

// keyHolder has the tests' age key.
func keyHolder(t *testing.T) *user {
	t.Helper()
	return newUser(t, "SOPS_AGE_KEY="+key.Private)
}

func (u *user) with(env ...string) *user { return &user{u.With(env...), u.t, u.printed} }

func (u *user) enter(example string) *user {
	u.t.Helper()
	require.NoError(u.t, u.EnterExample(theLab.Repo, example))
	return u
}

func (u *user) exits(status int, name string, args ...string) lab.Result {
	u.t.Helper()
	r := u.Run(name, args...)
	u.printed.WriteString(r.Console())
	require.Equal(u.t, status, r.Status, "%s %s\n%s", name, strings.Join(args, " "), r.Console())
	return r
}

func (u *user) run(name string, args ...string) lab.Result {
	u.t.Helper()
	return u.exits(0, name, args...)
}

// tf runs a Terraform command that takes no input.
func (u *user) tf(status int, tool, command string, args ...string) string {
	u.t.Helper()
	flags := []string{command, "-input=false", "-no-color"}
	if command == "apply" || command == "destroy" {
		flags = append(flags, "-auto-approve")
	}
	// Terraform wraps messages, so spaces are folded.
	return strings.Join(strings.Fields(u.exits(status, tool, append(flags, args...)...).Console()), " ")
}

// result runs tfsecrets and decodes its result.
func (u *user) result(args ...string) map[string]string {
	u.t.Helper()
	var result map[string]string
	require.NoError(u.t, json.Unmarshal([]byte(u.run("tfsecrets", args...).Out), &result))
	return result
}

// fails runs tfsecrets, checks the form of a failure, and returns its message.
func (u *user) fails(args ...string) string {
	u.t.Helper()
	r := u.exits(1, "tfsecrets", args...)
	assert.Empty(u.t, r.Out)
	assert.Contains(u.t, r.Err, "tfsecrets: error: ")
	assert.Contains(u.t, r.Err, "tfsecrets: hint: ")
	return r.Err
}

func (u *user) write(name, text string) string {
	u.t.Helper()
	path := filepath.Join(u.Dir, name)
	require.NoError(u.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(u.t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

func (u *user) read(name string) string {
	u.t.Helper()
	text, err := os.ReadFile(filepath.Join(u.Dir, name))
	require.NoError(u.t, err)
	return string(text)
}

func (u *user) editMain(old, replacement string) {
	u.t.Helper()
	const name = "main.tf"
	require.Contains(u.t, u.read(name), old)
	u.write(name, strings.Replace(u.read(name), old, replacement, 1))
}

func (u *user) encrypt(name, plain string) { u.write(name, string(key.Encrypt("yaml", plain))) }

// unzipped returns all that a saved plan holds.
func (u *user) unzipped(name string) string {
	u.t.Helper()
	archive, err := zip.OpenReader(filepath.Join(u.Dir, name))
	require.NoError(u.t, err)
	defer archive.Close()
	var all strings.Builder
	for _, file := range archive.File {
		r, err := file.Open()
		require.NoError(u.t, err)
		_, err = io.Copy(&all, r)
		require.NoError(u.t, err)
	}
	return all.String()
}

// assertHides fails if text holds the marker, plainly or in base64.
func assertHides(t *testing.T, what, text, marker string) {
	t.Helper()
	forms := []string{marker}
	for offset := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString([]byte(strings.Repeat(" ", offset) + marker))
		forms = append(forms, encoded[(offset*8+5)/6:len(encoded)-1])
	}
	for _, form := range forms {
		if at := strings.Index(text, form); at >= 0 {
			assert.Fail(t, what+" holds a secret", text[max(0, at-300):min(len(text), at+100)])
		}
	}
}

func serve(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// cloudUser is logged in to a new local Google Cloud.
func cloudUser(t *testing.T) (*user, *localgcp.Cloud) {
	t.Helper()
	cloud := localgcp.New()
	return keyHolder(t).with(localgcp.Env(serve(t, cloud))...).with("TF_VAR_project=" + localgcp.Project), cloud
}

var namespaces atomic.Int64

// clusterUser has a namespace of its own in the shared cluster.
func clusterUser(t *testing.T) (*user, func(name string) lab.Secret) {
	t.Helper()
	need(t, lab.ClusterTools...)
	cluster, err := theLab.Cluster()
	require.NoError(t, err)
	namespace := fmt.Sprintf("test-%d", namespaces.Add(1))
	return keyHolder(t).with("TF_VAR_kubeconfig="+cluster.Kubeconfig, "TF_VAR_namespace="+namespace), func(name string) lab.Secret {
		t.Helper()
		secret, err := cluster.Secret(namespace, name)
		require.NoError(t, err)
		return secret
	}
}
