package tests

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/tests/lab"
)

// Every secret in the examples holds this text.
const exampleMarker = "made-up"

const (
	exampleToken = `{made-up,token\with=traps}`
	rotatedToken = `{made-up,rotated\token}`
	dockerConfig = `{"auths":{"registry.example.com":{"username":"deploy","password":"made-up,pass\\word","auth":"ZGVwbG95Om1hZGUtdXAscGFzc1x3b3Jk"}}}`
)

func assertRunner(t *testing.T, secret lab.Secret, token string) {
	t.Helper()
	assert.Equal(t, token, string(secret.Data["token"]))
	assert.JSONEq(t, `{"accessKey":"made-up-access-key","port":9000,"insecure":true,"pin":"0042"}`, string(secret.Data["cache.json"]))
	assert.JSONEq(t, `[{"name":"DEPLOY_PASSWORD","value":"made-up,deploy-password"}]`, string(secret.Data["env.json"]))
}

func TestReleaseLifecycle(t *testing.T) {
	t.Parallel()
	for _, example := range []string{"gitlab-runner", "helm-module", "helm-provider-2", "helm-ephemeral", "helm-release"} {
		t.Run(example, func(t *testing.T) {
			t.Parallel()
			onBoth(t, func(t *testing.T, tool string) { lifecycle(t, tool, example) })
		})
	}
}

// lifecycle creates, rotates, updates, replaces and destroys a release.
func lifecycle(t *testing.T, tool, example string) {
	need(t, "sops")
	u, secret := clusterUser(t)
	u.enter(example)
	ephemeral, release := example == "helm-ephemeral" || example == "helm-release", "helm_release.runner"
	if example == "helm-release" {
		release = "module.runner.helm_release.this"
	}
	if ephemeral {
		u = u.with("TF_LOG=debug", "TF_LOG_PATH=debug.log")
	}
	if example == "gitlab-runner" {
		// Masking alone must do. The example helm-module has the revision.
		u.editMain(", allow_unmasked = true", "")
		u.editMain("set_wo_revision = 1", "")
	}
	u.tf(0, tool, "init")
	u.tf(0, tool, "plan", "-out=plan")
	u.tf(0, tool, "apply", "plan")
	assertRunner(t, secret("runner"), exampleToken)
	u.tf(0, tool, "plan", "-detailed-exitcode")

	u.run("sops", "set", "secrets.yaml", `["runnerRegistrationToken"]`, fmt.Sprintf("%q", rotatedToken))
	rotation := u.tf(0, tool, "apply")
	assertRunner(t, secret("runner"), rotatedToken)

	u.tf(0, tool, "apply", "-var=gitlab_url=https://moved.example.com")
	assert.Equal(t, "https://moved.example.com", string(secret("runner").Data["url"]))
	assertRunner(t, secret("runner"), rotatedToken)

	u.tf(0, tool, "apply", "-replace="+release)
	assertRunner(t, secret("runner"), rotatedToken)
	state := u.read("terraform.tfstate") + u.read("terraform.tfstate.backup")

	assert.Contains(t, u.tf(0, tool, "destroy"), release+": Destruction complete")
	assertHides(t, "the console", u.printed.String(), exampleMarker)
	if !ephemeral {
		assert.Contains(t, state, exampleMarker, "the docs say that this route stores secrets")
		return
	}
	assert.Regexp(t, `~ "?runnerRegistrationToken"? += "tfsecretssealed\w+" -> "tfsecretssealed\w+"`, rotation)
	assert.NotRegexp(t, `~ \S*accessKey`, rotation)
	assertHides(t, "state", state, exampleMarker)
	assertHides(t, "the saved plan", u.unzipped("plan"), exampleMarker)
	for _, stored := range []string{"plan", "terraform.tfstate.backup"} {
		assert.Empty(t, u.result("audit", "--file", "secrets.yaml", "--input", stored), stored)
	}
	require.Contains(t, u.read("debug.log"), "terraform-provider-helm")
	assertHides(t, "the debug log", u.read("debug.log"), exampleMarker)
}

func TestUncoveredUpdate(t *testing.T) {
	t.Parallel()
	uncovered := func(u *user) {
		u.editMain("create_namespace = true", "create_namespace = true\n  max_history = 7")
	}

	t.Run("keeps secrets by default", func(t *testing.T) {
		t.Parallel()
		onBoth(t, func(t *testing.T, tool string) {
			u, secret := clusterUser(t)
			u.enter("helm-ephemeral").editMain("triggers = [", "# triggers = [")
			u.tf(0, tool, "init")
			u.tf(0, tool, "apply")
			uncovered(u)
			assert.Contains(t, u.tf(0, tool, "apply"), "max_history = 0 -> 7")
			assertRunner(t, secret("runner"), exampleToken)
		})
	})

	t.Run("is stopped with triggers", func(t *testing.T) {
		t.Parallel()
		onBoth(t, func(t *testing.T, tool string) {
			u, secret := clusterUser(t)
			u.enter("helm-ephemeral")
			u.write("../../charts/runner/templates/forms.yaml", `apiVersion: v1
kind: Secret
metadata: {name: forms}
stringData:
  quoted: {{ .Values.runnerRegistrationToken | quote }}
  url: postgres://user:{{ .Values.runnerRegistrationToken | urlquery }}@db
`)
			u.tf(0, tool, "init")
			u.tf(0, tool, "apply")
			uncovered(u)
			failure := u.tf(1, tool, "apply")
			for _, field := range []string{"Secret runner: data.token", "Secret forms: stringData.quoted", "Secret forms: stringData.url"} {
				assert.Contains(t, failure, field+" holds a marker")
			}
			assertRunner(t, secret("runner"), exampleToken)
			assert.Equal(t, exampleToken, string(secret("forms").Data["quoted"]))

			// The hint's remedy gets the update through.
			u.editMain("triggers = [", "triggers = [7, ")
			u.tf(0, tool, "apply")
			assertRunner(t, secret("runner"), exampleToken)
		})
	})
}

// A docker config is full of commas and braces, and a key such as grafana.ini has a dot.
func TestREADMEWiringTakesAwkwardFiles(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		u, secret := clusterUser(t)
		u.enter("gitlab-runner").encrypt("secrets.yaml", "runnerRegistrationToken: '"+dockerConfig+"'\ncache: {grafana.ini: {key: made-up}}\n")
		u.tf(0, tool, "init")
		u.tf(0, tool, "apply")
		assert.Equal(t, []byte(dockerConfig), secret("runner").Data["token"])
		assert.JSONEq(t, `{"grafana.ini": {"key": "made-up"}}`, string(secret("runner").Data["cache.json"]))
		u.tf(0, tool, "destroy")
		assertHides(t, "the console", u.printed.String(), exampleMarker)
	})
}

func TestDecryptExample(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		u := newUser(t).enter("decrypt")
		// Flags in program and keys in query both count.
		u.editMain(`"decrypt"]`, `"decrypt", "--format", "yaml"]`)
		u.tf(0, tool, "init")
		u.tf(0, tool, "apply")
		assertHides(t, "the console", u.printed.String(), exampleMarker)
		assert.Equal(t, "s3://made-up-access-key@cache.example.com:9000", u.run(tool, "output", "-raw", "cache_url").Out)
		assert.NotContains(t, u.read("terraform.tfstate"), "deploy-password", "only what is picked reaches state")
	})
}

func TestModulesShowWarningsAndTakeAProgram(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		u := keyHolder(t).enter("decrypt")
		u.encrypt("a.yaml", "ratio: 0.25\n")
		u.encrypt("b.yaml", "other: x\n")
		wrapper := u.write("my tools/wrapper", "#!/bin/sh\nshift\nexec "+theLab.Program()+` "$@"`+"\n")
		u.write("main.tf", fmt.Sprintf(`
module "plain" {
  source  = "../../../modules/helm-secrets"
  file    = ["a.yaml", "b.yaml"]
  program = %q
}
module "ephemeral" {
  source  = "../../../modules/helm-secrets-ephemeral"
  file    = { a = "a.yaml" }
  program = [%q, "dropped"]
}`, theLab.Program(), wrapper))
		u = u.with("PATH=/nowhere")
		u.tf(0, tool, "init")
		plan := u.tf(0, tool, "plan")
		assert.Contains(t, plan, "ratio is a number that Helm's --set cannot express")
		assert.Contains(t, plan, "A number that Helm's --set cannot express arrives as a string")
		assert.NotContains(t, plan, "0.25")
	})
}

// This is why escaped keys are refused.
func TestProviderPrintsWhatItCannotMask(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	u, _ := clusterUser(t)
	u.enter("gitlab-runner").editMain("set_wo_revision = 1", "")
	u.encrypt("secrets.yaml", "runnerRegistrationToken: MASKED\ncache: {tls.key: PRINTED}\n")
	u.tf(0, "terraform", "init")
	u.tf(0, "terraform", "apply")
	plan := u.tf(0, "terraform", "plan", "-destroy")
	assert.Contains(t, plan, "PRINTED")
	assert.NotContains(t, plan, "MASKED")
}

// A failed revision holds secrets under names that state does not know, so
// only a revision that is in state already keeps them from being printed.
func TestFailedUpgradesPrintNothing(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	u, secret := clusterUser(t)
	u.enter("gitlab-runner")
	u.write("../../charts/runner/templates/refused.yaml", `{{ if eq .Values.gitlabUrl "fail" }}
{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "BAD_NAME"}}
{{ end }}`)
	failThenSucceed := func(newKey string) {
		u.encrypt("secrets.yaml", "runnerRegistrationToken: made-up\n"+newKey+": made-up-"+newKey+"\n")
		u.tf(0, "terraform", "init")
		assert.Contains(t, u.tf(1, "terraform", "apply", "-var=gitlab_url=fail"), "BAD_NAME")
		u.tf(0, "terraform", "apply")
	}
	u.tf(0, "terraform", "init")
	u.tf(0, "terraform", "apply")
	assertRunner(t, secret("runner"), exampleToken)
	failThenSucceed("added")

	// The manual's way from a resource to the module.
	u.write("main.tf", u.read("../helm-release/main.tf")+"moved {\nfrom = helm_release.runner\nto = module.runner.helm_release.this\n}\n")
	failThenSucceed("ephemeral")
	assert.NotContains(t, u.printed.String(), "helm_release.runner: Destroying")
	assertHides(t, "the console", u.printed.String(), exampleMarker)
	assertHides(t, "state", u.read("terraform.tfstate")+u.read("terraform.tfstate.backup"), "made-up-ephemeral")
}
