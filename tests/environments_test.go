package tests

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/tests/localgcp"
)

// These tests use bootstrap as a team with several environments does, mistakes included.

const (
	keyAddress = "google_secret_manager_secret.key"
	ownerKey   = "tfsecrets-owner"
)

var envSecret = secretHCL("key", `"${var.env}-key"`, "") + `variable "env" { default = "dev" }` + "\n"

func assertIntact(t *testing.T, cloud *localgcp.Cloud, id string) {
	t.Helper()
	assert.Equal(t, "REAL-VALUE", cloud.Served(id), id)
}

func TestAForgottenVariable(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		u, cloud := root(t, envSecret)
		// With both tools on PATH, bootstrap keeps to the one that initialised the folder.
		u.tf(0, tool, "init")
		u.tf(0, tool, "apply")
		lock := u.read(".terraform.lock.hcl")
		cloud.Add("dev-key", "REAL-VALUE")
		require.Empty(t, cloud.Secret("dev-key").GetAnnotations(), "only the other workspace's state can tell")

		u.run(tool, "workspace", "new", "pr1")
		assert.Contains(t, u.fails("bootstrap"), "secret dev-key is in the state of workspace default")
		u.tf(0, tool, "apply", "-var=env=pr1")
		assertIntact(t, cloud, "dev-key")

		// Someone insists, and then needs the way back.
		u.run(tool, "state", "rm", keyAddress)
		assert.Equal(t, "imported", u.result("bootstrap", "--adopt", "always")[keyAddress])
		assert.Contains(t, u.fails("bootstrap", "--var", "env=pr1"), "`"+tool+" state rm '"+keyAddress+"'`")
		assert.Equal(t, lock, u.read(".terraform.lock.hcl"))
		assert.Contains(t, u.read("terraform.tfstate.d/pr1/terraform.tfstate"), map[string]string{"terraform": "terraform.io", "tofu": "opentofu.org"}[tool])
	})
}

func TestTheRecordedOwner(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	backend := func(path string) string { return "terraform {\n backend \"local\" { path = \"" + path + "\" }\n}\n" }
	dev, cloud := root(t, envSecret+backend("dev.tfstate"))
	cloud.Add("dev-key", "REAL-VALUE")
	assert.Contains(t, dev.fails("bootstrap", "--adopt", "never"), "adopt = never forbids")
	assert.Empty(t, cloud.Secret("dev-key").GetAnnotations())
	assert.Contains(t, dev.run("tfsecrets", "bootstrap").Err, "no state is known to hold it; adopting it")
	owner := cloud.Secret("dev-key").GetAnnotations()[ownerKey]
	assert.Regexp(t, "^v1:[0-9a-f]{32}$", owner)

	// Another checkout, at another path, has lost the state of the same place.
	other := newUser(t).with(dev.Env...).enter("cloud-run-bootstrap")
	other.write("main.tf", dev.read("main.tf"))
	assert.Contains(t, other.run("tfsecrets", "bootstrap", "--dry-run").Err, "whose state has lost it")

	other.editMain("dev.tfstate", "prod.tfstate")
	other.tf(0, "terraform", "init", "-reconfigure")
	assert.Contains(t, other.fails("bootstrap"), "is recorded as belonging to another backend or workspace")
	assert.NoFileExists(t, filepath.Join(other.Dir, "prod.tfstate"))

	// A state that has moved keeps working, and says how to move the record.
	other.write("prod.tfstate", dev.read("dev.tfstate"))
	assert.Contains(t, other.run("tfsecrets", "bootstrap").Err, "`terraform state rm '"+keyAddress+"'`. If this state has moved")
	assert.Equal(t, owner, cloud.Secret("dev-key").GetAnnotations()[ownerKey])
	other.result("bootstrap", "--adopt", "always")
	assert.NotEqual(t, owner, cloud.Secret("dev-key").GetAnnotations()[ownerKey])
	assertIntact(t, cloud, "dev-key")
}

func TestAnotherEnvironmentsPlaceholderIsLeftAlone(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	u, cloud := root(t, envSecret+"terraform {\n backend \"local\" { path = \"dev.tfstate\" }\n}\n")
	u.result("bootstrap")
	u.editMain("dev.tfstate", "prod.tfstate")
	u.tf(0, "terraform", "init", "-reconfigure")
	assert.Contains(t, u.fails("bootstrap", "--generate", "dev-key"), "is recorded as belonging to another backend or workspace")
	assert.Len(t, cloud.Versions("dev-key"), 1)
}

func TestTheReleaseReadsASecretWithAnOwner(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	u, cloud := root(t, envSecret)
	old := u.with(pathTo(released(t)))
	u.result("bootstrap")
	owner := cloud.Secret("dev-key").GetAnnotations()[ownerKey]
	require.NotEmpty(t, owner)
	assert.Equal(t, "placeholder", old.result("status")["dev-key"])
	assert.Equal(t, "managed", old.result("bootstrap")[keyAddress])
	assert.Equal(t, "added", old.result("push", "--secret", "dev-key", "--value-file", u.write("value", "REAL-VALUE"))["dev-key"])
	assert.Equal(t, owner, cloud.Secret("dev-key").GetAnnotations()[ownerKey])
	u.tf(0, "terraform", "plan", "-detailed-exitcode")
}

// pausedBootstrap starts a bootstrap, and returns while it is planning its imports.
func pausedBootstrap(u *user, cloud *localgcp.Cloud) (process *os.Process, finish func() error) {
	u.t.Helper()
	planning, resume := make(chan struct{}), make(chan struct{})
	cmd := u.with(onTerraformRequest(u.t, cloud, sync.OnceFunc(func() {
		close(planning)
		<-resume
	}))...).Command("tfsecrets", "bootstrap")
	require.NoError(u.t, cmd.Start())
	finish = sync.OnceValue(func() error {
		close(resume)
		return cmd.Wait()
	})
	u.t.Cleanup(func() { _ = finish() })
	<-planning
	return cmd.Process, finish
}

func TestAnotherRunInTheSameFolder(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		u, cloud := root(t, secretHCL("key", `"${terraform.workspace}-db"`, ""))
		cloud.Add("prod-db", "REAL-VALUE")
		u.tf(0, tool, "init")
		for _, workspace := range []string{"dev", "prod"} {
			u.run(tool, "workspace", "new", workspace)
		}
		dev := u.with("TF_WORKSPACE=dev")
		process, finish := pausedBootstrap(u, cloud)
		assert.Contains(t, dev.tf(1, tool, "apply"), "tfsecrets_bootstrap_is_running")
		assert.Contains(t, dev.fails("bootstrap", "--timeout", "2s"), "another bootstrap is running")
		require.NoError(t, process.Kill())
		require.Error(t, finish())

		// The file is left behind, and is of no use even to someone who answers the prompt.
		answered := dev.Pipe("yes\n", tool, "apply", "-auto-approve", "-target="+keyAddress)
		assert.Equal(t, 1, answered.Status)
		assert.Contains(t, answered.Out, "Do not answer")
		assertIntact(t, cloud, "prod-db")

		// The next bootstrap clears it, and stays in its workspace whatever is selected meanwhile.
		_, finish = pausedBootstrap(u, cloud)
		u.run(tool, "workspace", "select", "dev")
		require.NoError(t, finish())
		assert.Contains(t, u.read("terraform.tfstate.d/prod/terraform.tfstate"), "prod-db")
		assert.Contains(t, u.tf(0, tool, "apply"), "1 added, 0 changed, 0 destroyed")
		assertIntact(t, cloud, "prod-db")
	})
}

func TestTwoBootstrapsAtOnceInANewFolder(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	u, _ := root(t, envSecret)
	results := make(chan string)
	for range 2 {
		go func() { results <- u.Run("tfsecrets", "bootstrap").Out }()
	}
	assert.ElementsMatch(t, []string{`{"` + keyAddress + `":"imported"}` + "\n", `{"` + keyAddress + `":"managed"}` + "\n"}, []string{<-results, <-results})
	assert.Contains(t, u.read("terraform.tfstate"), "dev-key")
}

func TestImportBlocksForAModuleNeedTheSameVariables(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	u, cloud := root(t, "variable \"env\" {}\nmodule \"app\" {\n source = \"./app\"\n env = var.env\n}\n")
	u.write("app/main.tf", envSecret)
	cloud.Add("dev-key", "REAL-VALUE")
	u.result("bootstrap", "--import", "blocks", "--var", "env=dev", "--var", "image=v1")
	assert.Contains(t, u.tf(1, "terraform", "apply", "-var=env=pr1", "-var=image=v1"), "written for another workspace or other variables")
	assert.Contains(t, u.tf(0, "terraform", "apply", "-var=env=dev", "-var=image=v2"), "1 imported")
	assertIntact(t, cloud, "dev-key")
}

func TestTerragruntExample(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		need(t, "terragrunt")
		u, cloud := cloudUser(t)
		u = u.enter("terragrunt").with("TG_TF_PATH="+tool, "TG_NON_INTERACTIVE=true")
		apply := func(status int, env string) string {
			return u.exits(status, "terragrunt", "apply", "--working-dir", env, "-auto-approve", "-no-color").Console()
		}
		apply(0, "dev")
		cloud.Add("dev-api-key", "REAL-VALUE")

		// The hook does not see extra_arguments, so it takes prod for dev.
		clean := u.read("prod/terragrunt.hcl")
		u.write("prod/terragrunt.hcl", strings.Replace(clean, `"prod"`, `"dev"`, 1)+`terraform {
  extra_arguments "env" {
    commands  = ["apply"]
    arguments = ["-var=env=prod"]
  }
}`)
		assert.Contains(t, apply(1, "prod"), "is recorded as belonging to another backend or workspace")

		u.write("prod/terragrunt.hcl", clean)
		assert.Contains(t, apply(0, "prod"), "0 added, 0 changed, 0 destroyed")
		assert.Contains(t, cloud.Served("prod-api-key"), placeholderPrefix)
		assertIntact(t, cloud, "dev-api-key")
	})
}

func TestBootstrapWarnsAndEndsWithWhatItSkipped(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	u, cloud := root(t, secretHCL("app", "each.key", `for_each = toset(["old", "unused"])`))
	u.result("bootstrap")
	cloud.Add("old", "REAL-VALUE")

	const kmsKey, topic = "projects/demo-project/locations/global/keyRings/r/cryptoKeys/k", "projects/demo-project/topics/t"
	cloud.Unusable = []string{kmsKey, topic}
	u.editMain(`["old", "unused"]`, `["new"]`)
	u.write("more.tf", secretHCL("project", `"a"`, "project = google_project.new.project_id")+
		secretHCL("grant", `"grant"`, "replication {\n auto {\n customer_managed_encryption { kms_key_name = \""+kmsKey+"\" }\n }\n }")+
		secretHCL("topic", `"topic"`, `topics { name = "`+topic+`" }`)+
		secretHCL("other", `"other"`, "provider = google.other")+`
resource "google_project" "new" {
  name       = "new-project"
  project_id = "new-project"
}
resource "google_kms_crypto_key_iam_member" "agent" {
  crypto_key_id = "demo-project/global/r/k"
  role          = "roles/cloudkms.cryptoKeyEncrypterDecrypter"
  member        = "serviceAccount:agent@example.com"
}
resource "google_pubsub_topic" "t" { name = "t" }
provider "google" {
  alias        = "other"
  access_token = "`+localgcp.Owner+`"
}`)
	said := u.run("tfsecrets", "bootstrap").Err
	assert.Contains(t, said, `warning: the next apply would delete secret old (google_secret_manager_secret.app["old"]) with its real value`)
	assert.NotContains(t, said, "secret unused")
	assert.Contains(t, said, "warning: provider google.other sets access_token, which tfsecrets does not use")
	assert.NotContains(t, said, localgcp.Owner)
	lines := strings.Split(strings.TrimSpace(said), "\n")
	later := func(name, what, target string) string {
		return "tfsecrets: google_secret_manager_secret." + name + " is left for a later run: " + what +
			" is still to be created; run `terraform apply -target='" + target + "'`, and then bootstrap again"
	}
	assert.ElementsMatch(t, []string{
		later("project", "its project", "google_project.new"),
		later("grant", "the grant on its KMS key", "google_kms_crypto_key_iam_member.agent"),
		later("topic", "its topic", "google_pubsub_topic.t"),
	}, lines[len(lines)-3:])
}

// withGoogle pins the google provider's version.
func (u *user) withGoogle(version string) {
	u.write("versions.tf", strings.Replace(u.read("versions.tf"), "~> 7.0", version, 1))
}

func TestOldestVersionsWithArgumentsFromTheEnvironment(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	u, cloud := root(t, secretHCL("a", "var.id", "")+`variable "id" {}`)
	u.withGoogle("5.42.0")
	u.write("my vars.tfvars", `id = "a"`)
	u = u.with(`TF_CLI_ARGS_plan=-var-file "my vars.tfvars" -detailed-exitcode`, `TF_CLI_ARGS_apply=-var-file="my vars.tfvars" -auto-approve`)
	old := theLab.OldTerraform()
	assert.NotContains(t, u.run("tfsecrets", "bootstrap", "--terraform", old).Err, "one by one")

	// The API reports a ttl as an expiry time. Setting it is an update, so this import goes one by one.
	u.write("ttl.tf", secretHCL("b", `"${var.id}-ttl"`, `ttl = "86400s"`))
	assert.Contains(t, u.run("tfsecrets", "bootstrap", "--terraform", old).Err, "one by one")
	u.tf(0, old, "apply")
	require.NotNil(t, cloud.Secret("a-ttl").GetExpireTime())
	assert.Equal(t, "managed", u.result("bootstrap", "--terraform", old)["google_secret_manager_secret.b"])
	assert.Equal(t, map[string]string{"a": "placeholder", "a.version": "1", "a-ttl": "placeholder", "a-ttl.version": "1"}, u.result("status"))
}

func TestGoogleProvider4IsRefused(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	u, cloud := root(t, secretHCL("a", `"a"`, ""))
	u.withGoogle("4.84.0")
	assert.Contains(t, u.fails("bootstrap"), "google provider 4 is not supported")
	assert.Empty(t, cloud.Calls())
}
