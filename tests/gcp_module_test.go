package tests

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneApplyTakesAFileToTheService(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		need(t, "sops")
		u, cloud := cloudUser(t)
		cloud.DisableAPI()
		u.enter("cloud-run-local-exec").tf(0, tool, "init")
		u.tf(0, tool, "apply")
		versions := map[string]string{"api-key": "1", "db-password": "1", "session-key": "1", "webhook-token": "1"}
		assert.Equal(t, versions, cloud.ServiceSecrets("app"))
		assert.Equal(t, "made-up-api-key", cloud.Served("api-key"))
		assert.Regexp(t, "^[A-Z2-7]{52}$", cloud.Served("session-key"))
		assert.Contains(t, cloud.Served("webhook-token"), placeholderPrefix)

		// A colleague rotates one secret by hand, and we change the other in the file.
		cloud.Add("db-password", "made-up-by-hand")
		u.run("sops", "set", "secrets.yaml", `["api-key"]`, `"made-up-rotated"`)
		keyless, before := u.with("SOPS_AGE_KEY_FILE="), writes(cloud)
		plan := keyless.tf(0, tool, "plan", "-out=plan")
		assert.Equal(t, before, writes(cloud))
		assert.Contains(t, plan, `terraform_data.seed["api-key"] must be replaced`)
		assert.Contains(t, plan, "1 to add, 1 to change, 1 to destroy")
		assert.Contains(t, u.tf(0, tool, "apply", "plan"), "did not come from the file: db-password.")
		versions["api-key"], versions["db-password"] = "2", "2"
		assert.Equal(t, versions, cloud.ServiceSecrets("app"))
		assert.Equal(t, "made-up-rotated", cloud.Served("api-key"))
		assert.Equal(t, "made-up-by-hand", cloud.Served("db-password"))
		keyless.tf(0, tool, "plan", "-detailed-exitcode")

		// The file catches up with the colleague, and changes again after the plan.
		u.run("sops", "set", "secrets.yaml", `["db-password"]`, `"made-up-planned"`)
		u.tf(0, tool, "plan", "-out=stale")
		u.run("sops", "set", "secrets.yaml", `["db-password"]`, `"made-up-by-hand"`)
		assert.Contains(t, u.tf(1, tool, "apply", "stale"), "has changed since the plan was made, at db-password")
		u.run("sops", "set", "secrets.yaml", `["api-key"]`, `"made-up-again"`)
		assert.NotContains(t, u.tf(0, tool, "apply"), "did not come from the file")
		versions["api-key"] = "3"
		assert.Equal(t, versions, cloud.ServiceSecrets("app"))

		u.run("sops", "set", "secrets.yaml", `["webhook_token"]`, `"made-up-mistyped"`)
		assert.Contains(t, u.tf(0, tool, "plan"), "it has the key webhook_token")

		assert.Contains(t, u.tf(1, tool, "destroy"), "prevent_destroy")
		for _, payload := range []string{exampleMarker, cloud.Served("session-key"), cloud.Served("webhook-token")} {
			assertHides(t, "state", u.read("terraform.tfstate")+u.read("terraform.tfstate.backup"), payload)
			assertHides(t, "the saved plan", u.unzipped("plan"), payload)
			assertHides(t, "the console", u.printed.String(), payload)
		}
	})
}

func TestAFailedSeedAndDisposableSecrets(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		u, cloud := root(t, `
variable "program" { default = "tfsecrets" }
variable "disposable" { default = false }
module "secrets" {
  source          = "../../../modules/gcp-secrets"
  secrets         = ["a", "b", "url"]
  placeholder     = "$(touch hacked); '{random}"
  placeholder_for = { url = "postgres://u:{random}@db" }
  program         = var.program
  disposable      = var.disposable
}`)
		u.tf(0, tool, "init")
		assert.Contains(t, u.tf(1, tool, "apply", "-var=program=false"), "local-exec provisioner error")
		cloud.Add("a", "REAL-VALUE")
		u.tf(0, tool, "apply")
		assert.Len(t, cloud.Versions("a"), 1)
		assert.Regexp(t, `^\$\(touch hacked\); '\w{26}$`, cloud.Served("b"))
		assert.Regexp(t, `^postgres://u:\w{26}@db$`, cloud.Served("url"))
		assert.NoFileExists(t, filepath.Join(u.Dir, "hacked"))

		const secret, record = "module.secrets.google_secret_manager_secret.", "module.secrets.terraform_data.disposable"
		assert.Contains(t, u.tf(1, tool, "apply", "-var=disposable=true"), "state mv MODULE.google_secret_manager_secret.this ")
		u.tf(0, tool, "apply", "-var=disposable=true", "-target="+record, "-replace="+record)
		u.run(tool, "state", "mv", secret+"this", secret+"disposable")
		assert.Contains(t, u.tf(0, tool, "apply", "-var=disposable=true"), "0 destroyed")
		assert.Contains(t, u.tf(1, tool, "apply"), "state mv MODULE.google_secret_manager_secret.disposable ")
		assert.Contains(t, u.tf(1, tool, "apply", "-target="+secret+"disposable"), "disposable has changed")
		assertIntact(t, cloud, "a")

		u.tf(0, tool, "destroy", "-var=disposable=true")
		require.Nil(t, cloud.Secret("a"))

		// Imported without that record, a secret would be deleted by an apply with the default.
		cloud.Add("a", "REAL-VALUE")
		assert.Equal(t, "skipped", u.result("bootstrap", "--var", "disposable=true")[secret+`disposable["a"]`])
	})
}
