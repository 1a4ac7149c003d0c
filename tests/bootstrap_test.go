package tests

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/tests/localgcp"
)

const placeholderPrefix = "tfsecrets-placeholder-"

// assertTidy checks that bootstrap left no generated file and no plan.
func (u *user) assertTidy() {
	u.t.Helper()
	for _, pattern := range []string{filepath.Join(u.Dir, "tfsecrets_bootstrap*"), filepath.Join(u.Home, "tfsecrets-*")} {
		left, err := filepath.Glob(pattern)
		require.NoError(u.t, err)
		assert.Empty(u.t, left)
	}
}

func writes(cloud *localgcp.Cloud) (count int) {
	for _, call := range cloud.Calls() {
		if !strings.HasSuffix(call.Permission, ".get") && !strings.HasSuffix(call.Permission, ".list") && call.Permission != "versions.access" {
			count++
		}
	}
	return count
}

func TestBootstrapExampleOnANewProject(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		u, cloud := cloudUser(t)
		cloud.DisableAPI()
		cloud.EnableDelay = time.Second
		u = u.enter("cloud-run-bootstrap").with(`TFSECRETS_QUERY={"terraform":"` + tool + `"}`)

		first := u.run("./bootstrap.sh", localgcp.Project)
		assert.JSONEq(t, `{"google_secret_manager_secret.app[\"api-key\"]":"imported","google_secret_manager_secret.app[\"db-password\"]":"imported"}`, first.Out)
		assert.Contains(t, first.Err, "still need a real value: api-key, db-password")
		assert.Contains(t, first.Err, "https://console.cloud.google.com/security/secret-manager?project="+localgcp.Project)
		assert.NotContains(t, first.Err, "one by one")
		assert.Nil(t, cloud.ServiceSecrets("app"), "bootstrap deploys nothing")
		assert.Regexp(t, "^"+placeholderPrefix+"[A-Z2-7]{26}$", cloud.Served("api-key"))
		assert.Equal(t, "example", cloud.Secret("api-key").GetLabels()["app"])
		u.assertTidy()

		assert.Contains(t, u.tf(0, tool, "apply"), "6 added, 0 changed, 0 destroyed")
		assert.Equal(t, map[string]string{"api-key": "latest", "db-password": "latest"}, cloud.ServiceSecrets("app"))

		cloud.Add("api-key", "REAL-VALUE")
		before := writes(cloud)
		second := u.run("./bootstrap.sh", localgcp.Project)
		assert.Equal(t, 2, strings.Count(second.Out, `"managed"`))
		assert.Contains(t, second.Err, "still need a real value: db-password\n")
		assert.Contains(t, u.tf(0, tool, "apply"), "0 added, 0 changed, 0 destroyed")
		assert.Equal(t, before, writes(cloud))
		assert.Equal(t, "REAL-VALUE", cloud.Served("api-key"))
		for _, payload := range []string{"REAL-VALUE", cloud.Served("db-password")} {
			assertHides(t, "state", u.read("terraform.tfstate"), payload)
			assertHides(t, "the console", u.printed.String(), payload)
		}
	})
}

// root returns a user in a root module with the google provider and the given resources.
func root(t *testing.T, resources string) (*user, *localgcp.Cloud) {
	t.Helper()
	u, cloud := cloudUser(t)
	u.enter("cloud-run-bootstrap").write("main.tf", resources)
	return u, cloud
}

func secretHCL(name, id, more string) string {
	if !strings.Contains(more, "replication") {
		more += "\n  replication {\n    auto {}\n  }"
	}
	return "resource \"google_secret_manager_secret\" \"" + name + "\" {\n  secret_id = " + id + "\n  " + more + "\n}\n"
}

func replicasHCL(locations ...string) string {
	return "replication {\n user_managed {\n replicas { location = \"" + strings.Join(locations, "\" }\n replicas { location = \"") + "\" }\n }\n }"
}

func TestNoReplacementCauseGetsIntoState(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		u, cloud := root(t, strings.Join([]string{
			secretHCL("replication", `"replication"`, ""),
			secretHCL("order", `"order"`, replicasHCL("us-east1", "europe-west1")),
			secretHCL("tagged", `"tagged"`, `tags = { "tagKeys/1" = "tagValues/2" }`),
			secretHCL("relabelled", `"relabelled"`, "labels = { team = \"a\" }\n deletion_protection = true"),
			secretHCL("numbered", `"numbered"`, `project = "`+localgcp.Number+`"`),
			secretHCL("fresh", `"fresh"`, "annotations = { owner = \"a\" }\n version_destroy_ttl = \"86400s\"\n"+replicasHCL("us-east1", "europe-west1")),
			secretHCL("unknown", "terraform_data.name.id", ""),
			secretHCL("versioned", "each.key", `for_each = toset(["with-version", "without-version"])`),
			secretHCL("unwanted", `"unwanted"`, ""),
			`resource "terraform_data" "name" {}
locals { ids = { for id, secret in google_secret_manager_secret.versioned : id => secret.id } }
resource "google_secret_manager_secret_version" "generated" {
  for_each    = toset(["with-version"])
  secret      = local.ids[each.key]
  secret_data = "generated"
}
resource "google_secret_manager_regional_secret" "regional" {
  secret_id = "regional"
  location  = "europe-west1"
}
provider "google" {
  alias   = "other"
  project = var.project
}
module "team" {
  for_each  = toset(["a \"$${quoted}\" key"])
  source    = "./team"
  providers = { google = google.other }
}`}, ""))
		u.write("team/main.tf", secretHCL("inner", `"inner"`, ""))
		cloud.Create("replication", nil, "us-east1")
		cloud.Create("order", nil, "europe-west1", "us-east1")
		existing := []string{"replication", "order", "tagged", "relabelled", "numbered"}
		for _, id := range existing {
			cloud.Add(id, "REAL-VALUE")
		}
		u.tf(0, tool, "init")
		u.run(tool, "workspace", "new", "staging")
		u.run(tool, "workspace", "select", "default")
		u = u.with("TF_WORKSPACE=staging")

		said := u.fails("bootstrap", "--terraform", tool, "--skip", "google_secret_manager_secret.unwanted")
		for _, text := range []string{
			"secret.replication: the next apply would replace it and delete every version, because of replication",
			"secret.order: the next apply would replace it",
			"location = \"europe-west1\"\n      }\n      replicas {\n        location = \"us-east1\"",
			"secret.tagged is left to Terraform: it has tags",
			"secret.unknown is left to Terraform: its secret_id is not known",
			`secret.versioned["with-version"] is left to Terraform: Terraform manages a version`,
			"secret.regional is left to Terraform: it is regional",
		} {
			assert.Contains(t, said, text)
		}
		assert.NotContains(t, said, "one by one")
		u.assertTidy()
		inState := strings.Split(strings.TrimSpace(u.run(tool, "state", "list").Out), "\n")
		assert.Equal(t, []string{
			"google_secret_manager_secret.fresh", "google_secret_manager_secret.numbered", "google_secret_manager_secret.relabelled",
			`google_secret_manager_secret.versioned["without-version"]`, `module.team["a \"$${quoted}\" key"].google_secret_manager_secret.inner`,
		}, inState)
		assert.NoFileExists(t, filepath.Join(u.Dir, "terraform.tfstate"), "the default workspace is untouched")
		assert.Contains(t, u.tf(0, tool, "plan"), "0 to change, 0 to destroy")
		for _, id := range existing {
			assert.Equal(t, []localgcp.Version{{Payload: "REAL-VALUE", Enabled: true}}, cloud.Versions(id), id)
		}
		assert.Nil(t, cloud.Secret("unwanted"))
		assert.Nil(t, cloud.Secret("with-version"))
		assert.Equal(t, "a", cloud.Secret("relabelled").GetLabels()["team"])
		assert.Equal(t, "placeholder", u.result("status", "--secret", "fresh")["fresh"], "the import keeps our annotation")
	})
}

func TestBootstrapAppliesNothingElse(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		u, cloud := root(t, secretHCL("a", `"a"`, "depends_on = [terraform_data.migration]")+`
resource "terraform_data" "migration" {
  provisioner "local-exec" { command = "touch migrated" }
}`)
		done := u.run("tfsecrets", "bootstrap", "--terraform", tool)
		assert.Contains(t, done.Err, "importing one by one, because a targeted plan would also create terraform_data.migration")
		assert.Equal(t, "google_secret_manager_secret.a\n", u.run(tool, "state", "list").Out)
		assert.NoFileExists(t, filepath.Join(u.Dir, "migrated"))

		// After a rename, importing would let the next apply delete the old address, and so the secret.
		// That must be seen under another spelling of the project, and when the whole plan fails.
		u.editMain(`"a" {`, `"b" {`+"\n project = "+localgcp.Number)
		u.write("broken.tf", `resource "terraform_data" "broken" { for_each = toset([timestamp()]) }`)
		assert.Contains(t, u.fails("bootstrap", "--terraform", tool), "add a moved block")
		assert.Len(t, cloud.Versions("a"), 1)
	})
}

func TestBootstrapDryRunAndBlocks(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	// The data source fails the whole plan until the secret has a version.
	u, cloud := root(t, secretHCL("a", "var.id", "")+`
variable "id" {}
data "google_secret_manager_secret_version" "a" {
  secret            = var.id
  fetch_secret_data = false
}`)
	u.write("vars.tfvars", `id = "a"`)
	const address = "google_secret_manager_secret.a"
	assert.Contains(t, u.fails("bootstrap"), `give "id" with --var or --var-file`)
	assert.Equal(t, map[string]string{address: "would-import"}, u.result("bootstrap", "--var-file", "vars.tfvars", "--dry-run"))
	assert.Zero(t, writes(cloud))

	for range 2 {
		assert.Equal(t, map[string]string{address: "written"}, u.result("bootstrap", "--var", "id=a", "--import", "blocks"))
	}
	assert.Equal(t, 1, strings.Count(u.read("tfsecrets_imports.tf"), "import {"))
	assert.NoFileExists(t, filepath.Join(u.Dir, "terraform.tfstate"))
	cloud.Add("other", "REAL-VALUE")
	assert.Contains(t, u.tf(1, "terraform", "apply", "-var=id=other"), "written for another workspace or other variables")
	assert.Contains(t, u.tf(0, "terraform", "apply", "-var=id=a"), "1 imported, 0 added")
	assert.Len(t, cloud.Versions("a"), 1)
}

func TestBootstrapCannotEnableTheAPI(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	u, cloud := root(t, secretHCL("a", `"a"`, ""))
	cloud.DisableAPI()
	const remedy = "gcloud services enable secretmanager.googleapis.com --project " + localgcp.Project
	assert.Contains(t, u.fails("bootstrap"), remedy)

	u.write("api.tf", `resource "google_project_service" "api" {
  service = "secretmanager.googleapis.com"
  provisioner "local-exec" { command = "true" }
}`)
	said := u.fails("bootstrap")
	assert.Contains(t, said, "would also create google_project_service.api and run its provisioner")
	assert.Contains(t, said, remedy)
	assert.False(t, cloud.Enabled("secretmanager.googleapis.com"))
	u.assertTidy()
}

func TestBootstrapCleansUpAfterCtrlC(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	u, cloud := root(t, secretHCL("a", `"a"`, ""))
	importing, resume := make(chan struct{}), make(chan struct{})
	u = u.with(onTerraformRequest(t, cloud, sync.OnceFunc(func() {
		close(importing)
		<-resume
	}))...)
	cmd := u.Command("tfsecrets", "bootstrap")
	var said strings.Builder
	cmd.Stderr = &said
	require.NoError(t, cmd.Start())
	<-importing
	assert.FileExists(t, filepath.Join(u.Dir, "tfsecrets_bootstrap_scratch.tf"))
	plans, _ := filepath.Glob(filepath.Join(u.Home, "tfsecrets-*"))
	if assert.Len(t, plans, 1) {
		info, err := os.Stat(plans[0])
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())
	}
	assert.NoError(t, cmd.Process.Signal(os.Interrupt))
	close(resume)
	require.Error(t, cmd.Wait())
	assert.Contains(t, said.String(), "interrupted")
	u.assertTidy()
}

func TestCloudRunNeedsTheSeedAndTheRole(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	u, cloud := cloudUser(t)
	u.enter("cloud-run-bootstrap").editMain("google_service_account.app.email", `"other@example.com"`)
	u.tf(0, "terraform", "init")
	assert.Contains(t, u.tf(1, "terraform", "apply"), "versions/latest not found")
	// Someone who applied first can still bootstrap afterwards.
	assert.Equal(t, "managed", u.result("bootstrap")[`google_secret_manager_secret.app["api-key"]`])
	assert.Contains(t, cloud.Served("api-key"), placeholderPrefix)
	assert.Contains(t, u.tf(1, "terraform", "apply"), "which needs roles/secretmanager.secretAccessor")
}

// The secret changes after bootstrap's own look at it, so only the plan can tell.
func TestThePlanHasTheLastWord(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	u, cloud := root(t, secretHCL("a", `"a"`, ""))
	recreate := sync.OnceFunc(func() { cloud.Create("a", nil, "us-east1") })
	u = u.with(onTerraformRequest(t, cloud, recreate)...)
	said := u.fails("bootstrap")
	assert.Contains(t, said, "delete every version, because of replication")
	assert.Contains(t, said, `location = "us-east1"`)
	assert.NoFileExists(t, filepath.Join(u.Dir, "terraform.tfstate"))
	u.assertTidy()
}

// onTerraformRequest returns the variables for a cloud that calls before ahead of each request from the provider.
func onTerraformRequest(t *testing.T, cloud *localgcp.Cloud, before func()) []string {
	t.Helper()
	return localgcp.Env(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.UserAgent(), "Terraform") {
			before()
		}
		cloud.ServeHTTP(w, r)
	})))
}

func TestBootstrapThroughTheModule(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	const kmsKey = "projects/p/locations/us-east1/keyRings/r/cryptoKeys/k"
	u, cloud := root(t, `module "secrets" {
  source   = "../../../modules/gcp-secrets"
  secrets  = ["a"]
  replicas = ["us-east1"]
  kms_keys = { us-east1 = "`+kmsKey+`" }
}`)
	assert.Equal(t, map[string]string{`module.secrets.google_secret_manager_secret.this["a"]`: "imported"}, u.result("bootstrap"))
	assert.Equal(t, kmsKey, cloud.Secret("a").GetReplication().GetUserManaged().GetReplicas()[0].GetCustomerManagedEncryption().GetKmsKeyName())
	assert.Contains(t, u.tf(0, "terraform", "apply"), "2 added, 0 changed, 0 destroyed")
	assert.Len(t, cloud.Versions("a"), 1)
}

func TestBootstrapWithAVersionOfUnclearParent(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	u, _ := root(t, secretHCL("app", "each.key", `for_each = toset(["a", "b"])`)+`
locals { generated = "b" }
resource "google_secret_manager_secret_version" "v" {
  secret      = google_secret_manager_secret.app[local.generated].id
  secret_data = "generated"
}`)
	const a, b = `google_secret_manager_secret.app["a"]`, `google_secret_manager_secret.app["b"]`
	assert.Equal(t, map[string]string{a: "skipped", b: "skipped"}, u.result("bootstrap", "--dry-run"))
	assert.Contains(t, u.printed.String(), "name that version's secret with skip")
	assert.Equal(t, map[string]string{a: "would-import", b: "skipped"}, u.result("bootstrap", "--dry-run", "--skip", b))
}

func TestBootstrapQuotesNoDetailOfTerraforms(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		u := newUser(t)
		u.write("main.tf", `data "external" "login" { program = ["sh", "-c", "printf 'failed\\nError: `+planted+`' >&2; exit 1"] }`)
		said := u.fails("bootstrap", "--terraform", tool)
		assert.Contains(t, said, "External Program Execution Failed (main.tf line 1)")
		assertHides(t, "the error", said, planted)
	})
}
