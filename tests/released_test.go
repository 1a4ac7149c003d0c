package tests

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/tests/lab"
	"tfsecrets/tests/localgcp"
)

// The tests in this file and in testdata/released pin what users of release
// 0.1.0 depend on. Add to them freely, but edit a result only if it was wrong.

// released returns the folder with the release's sources and program.
func released(t *testing.T) string {
	t.Helper()
	if !theLab.HasRelease() {
		t.Skip("needs a git clone that has commit " + lab.ReleaseCommit)
	}
	dir, err := theLab.Release()
	require.NoError(t, err)
	return dir
}

// pathTo is the PATH on which tfsecrets is the program in dir.
func pathTo(dir string) string {
	return "PATH=" + dir + string(filepath.ListSeparator) + theLab.Path()
}

// onBothReleases also runs a test on the release itself, which shows that the
// pinned results are its own.
func onBothReleases(t *testing.T, test func(t *testing.T, sources, path string)) {
	t.Helper()
	t.Parallel()
	t.Run("today", func(t *testing.T) {
		t.Parallel()
		test(t, theLab.Repo, "PATH="+theLab.Path())
	})
	t.Run("0.1.0", func(t *testing.T) {
		t.Parallel()
		test(t, released(t), pathTo(released(t)))
	})
}

func TestReleasedCommands(t *testing.T) {
	onBothReleases(t, func(t *testing.T, _, path string) {
		runScripts(t, "testdata/released", func(env *testscript.Env) error {
			env.Vars = append(env.Vars, path, "SOPS_AGE_KEY_FILE="+filepath.Join(theLab.Repo, "examples", "throwaway-age-key.txt"))
			return os.CopyFS(env.WorkDir, os.DirFS("testdata/released/files"))
		})
	})
}

func TestReleasedOptions(t *testing.T) {
	const source = "file content chart repository chart-version format select pick age-key-file aws-profile aws-role " +
		"impersonate-service-account "
	onBothReleases(t, func(t *testing.T, _, path string) {
		u := newUser(t, path)
		for command, flags := range map[string]string{
			"decrypt":   source + "output base64 timeout",
			"helm":      source + "output prefix overridden-by allow-unmasked timeout",
			"guard":     "timeout",
			"seed":      "project secret impersonate-service-account replica kms-key label placeholder dry-run timeout",
			"status":    "project secret impersonate-service-account require timeout",
			"push":      source + "project secret value-file overwrite dry-run timeout",
			"bootstrap": "dir terraform var var-file skip import impersonate-service-account placeholder dry-run timeout",
		} {
			help := u.run("tfsecrets", command, "--help").Out
			for flag := range strings.FieldsSeq(flags) {
				assert.Regexp(t, "(?m)^ +--"+flag+" ", help, command)
			}
		}
	})
}

func TestReleasedAnnotations(t *testing.T) {
	const (
		placeholder = "made-up-placeholder"
		sent        = `"sent":["fcb9cf7cad587cee96f11cc1142e7741"]`
		lapsed      = `"claim":{"owner":"A","until":1000000000}`
		unfinished  = `"claim":{"owner":"A","until":4000000000}`
	)
	onBothReleases(t, func(t *testing.T, _, path string) {
		u, cloud := cloudUser(t)
		u = u.with(path)
		for id, c := range map[string]struct{ annotation, state string }{
			"placeholder":    {`{"v":1,"placeholder":{"version":1}}`, "placeholder"},
			"covers":         {`{"v":1,"placeholder":{"version":1,"covers":true},` + sent + `}`, "placeholder"},
			"unknown-field":  {`{"v":1,"placeholder":{"version":1},"later":true}`, "placeholder"},
			"claim":          {`{"v":1,` + unfinished + `,` + sent + `}`, "unknown"},
			"claim-and-copy": {`{"v":1,` + unfinished + `,` + sent + `,"copied":[1]}`, "unknown"},
			"old-claim":      {`{"v":1,` + lapsed + `,` + sent + `}`, "set"},
			"other-secret":   {`{"v":1,"secret_created":"2001-01-01T00:00:00Z","placeholder":{"version":1}}`, "set"},
			"other-version":  {`{"v":1,"placeholder":{"version":1,"created":"2001-01-01T00:00:00Z"}}`, "set"},
			"other-format":   {`{"v":2}`, "unknown"},
		} {
			cloud.Create(id, map[string]string{"tfsecrets": c.annotation})
			cloud.Add(id, placeholder)
			assert.Equal(t, c.state, u.result("status", "--secret", id)[id], id)
		}

		// A placeholder that an earlier seed left over a real value is known by its digest.
		cloud.Create("covered", map[string]string{"tfsecrets": `{"v":1,"placeholder":{"version":3,"covers":true},` + sent + `}`})
		for _, payload := range []string{"made-up-real", placeholder, placeholder} {
			cloud.Add("covered", payload)
		}
		assert.Equal(t, "kept", u.result("seed", "--secret", "covered")["covered"])
		assert.Equal(t, "made-up-real", cloud.Served("covered"))

		u.result("seed", "--secret", "new")
		written := regexp.MustCompile(`"\d{4}-[^"]+Z"`).ReplaceAllString(cloud.Secret("new").GetAnnotations()["tfsecrets"], `"TIME"`)
		assert.JSONEq(t, `{"v":1,"secret_created":"TIME","placeholder":{"version":1,"created":"TIME"}}`, written)
	})
}

func TestReleasedBootstrap(t *testing.T) {
	onBothReleases(t, func(t *testing.T, _, path string) {
		need(t, "terraform")
		u, cloud := root(t, secretHCL("new", `"new"`, "")+secretHCL("old", `"old"`, "")+secretHCL("left", `"left"`, ""))
		cloud.Add("old", "REAL-VALUE")
		const address = "google_secret_manager_secret."
		assert.Equal(t, map[string]string{address + "new": "imported", address + "old": "imported", address + "left": "skipped"},
			u.with(path).result("bootstrap", "--dir", ".", "--var", "project="+localgcp.Project, "--skip", address+"left"))
		assert.Equal(t, map[string]string{address + "new": "managed", address + "old": "managed", address + "left": "would-import"},
			u.with(path).result("bootstrap", "--dry-run"))
		assert.Equal(t, "REAL-VALUE", cloud.Served("old"))
	})
}

// releasedModules gives each module every input that it had, and uses every output.
const releasedModules = `
locals {
  chart = "${path.module}/files/chart"
}
module "gcp" {
  source                      = "./modules/gcp-secrets"
  project                     = "demo-project"
  secrets                     = ["a"]
  replicas                    = ["us-east1"]
  kms_keys                    = {}
  labels                      = { team = "x" }
  placeholder                 = "x-{random}"
  impersonate_service_account = null
  program                     = ["tfsecrets"]
}
module "plain" {
  source         = "./modules/helm-secrets"
  file           = ["values.yaml", "charts/db/values.yaml"]
  chart          = local.chart
  repository     = null
  chart_version  = null
  prefix         = null
  overridden_by  = ["store: {user: own}"]
  options        = { timeout = "2m" }
  allow_unmasked = true
  program        = "tfsecrets"
}
module "ephemeral" {
  source        = "./modules/helm-secrets-ephemeral"
  file          = "files/a.yaml"
  chart         = null
  repository    = null
  chart_version = null
  prefix        = "sub"
  overridden_by = ["sub: {port: 1}"]
  options       = { select = "db" }
  triggers      = [1]
  program       = "tfsecrets"
}
resource "terraform_data" "user" {
  provisioner "local-exec" {
    command     = "printf %s \"$ENTRIES\" > set_wo.json"
    environment = { ENTRIES = jsonencode(module.ephemeral.set_wo) }
  }
}
output "all" {
  sensitive = true
  value = {
    gcp       = [module.gcp.secret_ids, module.gcp.names]
    plain     = [module.plain.values, module.plain.set_sensitive, module.plain.set_wo_revision]
    ephemeral = [module.ephemeral.values, module.ephemeral.postrender, module.ephemeral.set_wo_revision > 20000000000000]
  }
}`

const releasedOutputs = `{
  "gcp": [{"a": "a"}, {"a": "projects/demo-project/secrets/a"}],
  "plain": [
    "{\"sops\":null,\"store\":{\"sops\":null}}",
    [{"name": "token", "type": "string", "value": "made-up-top"}, {"name": "store.password", "type": "string", "value": "made-up-pw"}],
    1
  ],
  "ephemeral": ["{\"sub\":{\"password\":\"tfsecretssealedba1f99d8cd77082e\"}}", {"binary_path": "tfsecrets", "args": ["guard"]}, true]
}`

func TestReleasedModules(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		u, cloud := cloudUser(t)
		u = u.with("SOPS_AGE_KEY_FILE=" + filepath.Join(theLab.Repo, "examples", "throwaway-age-key.txt"))
		require.NoError(t, os.CopyFS(filepath.Join(u.Dir, "files"), os.DirFS("testdata/released/files")))
		u.write("main.tf", releasedModules)
		apply := func(sources, path string) string {
			require.NoError(t, os.RemoveAll(filepath.Join(u.Dir, "modules")))
			require.NoError(t, os.CopyFS(filepath.Join(u.Dir, "modules"), os.DirFS(filepath.Join(sources, "modules"))))
			u.tf(0, tool, "init")
			said := u.with(path).tf(0, tool, "apply")
			assert.JSONEq(t, releasedOutputs, u.run(tool, "output", "-json", "all").Out)
			assert.Subset(t, strings.Fields(u.run(tool, "state", "list").Out), []string{
				`module.gcp.google_secret_manager_secret.this["a"]`, `module.gcp.terraform_data.seed["a"]`,
				"module.plain.data.external.secrets",
				"module.ephemeral.data.external.sealed", "module.ephemeral.terraform_data.revision",
			})
			return said
		}
		if theLab.HasRelease() {
			apply(released(t), pathTo(released(t)))
		}
		upgrade := apply(theLab.Repo, "PATH="+theLab.Path())
		assert.Contains(t, upgrade, "0 changed, 0 destroyed")
		assert.Len(t, cloud.Versions("a"), 1)

		var entries []map[string]string
		require.NoError(t, json.Unmarshal([]byte(u.read("set_wo.json")), &entries))
		assert.Equal(t, []map[string]string{{"name": "sub.password", "type": "string", "value": `made-up\,a\\b`}}, entries)
	})
}
