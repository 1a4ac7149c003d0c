package tests

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"tfsecrets/tests/lab"
)

// onBothWithModule runs a test in the example of modules/helm-release, with more arguments in its module block.
func onBothWithModule(t *testing.T, arguments string, test func(u *user, tool string, secret func(string) lab.Secret)) {
	t.Helper()
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		need(t, "sops", "helm")
		u, secret := clusterUser(t)
		u.enter("helm-release").editMain("create_namespace = true", "create_namespace = true\n"+arguments)
		u.tf(0, tool, "init")
		test(u, tool, secret)
		assertHides(t, "the console", u.printed.String(), exampleMarker)
		assertHides(t, "state", u.read("terraform.tfstate"), exampleMarker)
	})
}

func (u *user) rotate(token string) {
	u.t.Helper()
	u.run("sops", "set", "secrets.yaml", `["runnerRegistrationToken"]`, fmt.Sprintf("%q", token))
}

func TestEveryChangeSendsTheSecretsAgain(t *testing.T) {
	onBothWithModule(t, "max_history = 5", func(u *user, tool string, secret func(string) lab.Secret) {
		u.tf(0, tool, "apply")
		for _, change := range []func(){
			func() { u.editMain("max_history = 5", "max_history = 7") },
			func() {
				u.write("../../charts/runner/templates/more.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: more}}")
			},
			func() { u.editMain("max_history", fmt.Sprintf("program = %q\nmax_history", theLab.Program())) },
		} {
			change()
			assert.Regexp(u.t, `~ set_wo_revision += \d+ ->`, u.tf(0, tool, "apply"))
			assertRunner(u.t, secret("runner"), exampleToken)
		}
		assert.Equal(u.t, "Opaque", secret("more").Type)
	})
}

func TestSetThatWouldBeLostIsRefused(t *testing.T) {
	onBothWithModule(t, "set = [{ name = var.key, value = var.text }]", func(u *user, tool string, _ func(string) lab.Secret) {
		u.write("more.tf", "variable key {}\nvariable text { default = 1 }")
		u.tf(0, tool, "apply", "-var=key=cache.pi")
		for _, name := range []string{"cache.pin", "cache", "envVars[7].name"} {
			assert.Contains(u.t, u.tf(1, tool, "plan", "-var=key="+name), "names a value that is also a secret")
		}
		assert.Contains(u.t, u.tf(1, tool, "plan", "-var=key=a", "-var=text=ref+sops://secrets.yaml#/cache/pin"), "Move it to values")
	})
}

func TestSensitiveAndUnknownValues(t *testing.T) {
	onBothWithModule(t, "", func(u *user, tool string, secret func(string) lab.Secret) {
		u.encrypt("shared.yaml", "host: made-up-host\n")
		u.editMain("yamlencode({ gitlabUrl = var.gitlab_url })", `
yamlencode({ gitlabUrl = "${terraform_data.later.output}/ref+sops://shared.yaml#/host+" }),
yamlencode({ extra = sensitive("HIDDEN") }),
`)
		u.write("later.tf", `resource "terraform_data" "later" { input = var.gitlab_url }`)
		u.tf(0, tool, "apply")
		assert.Equal(u.t, "https://gitlab.example.com/made-up-host", string(secret("runner").Data["url"]))
		assertRunner(u.t, secret("runner"), exampleToken)
		u.tf(0, tool, "plan", "-detailed-exitcode")

		// The files' secrets are shown and fixed by the plan, although the values are not known yet.
		u.rotate(rotatedToken)
		u = u.with("TF_VAR_gitlab_url=moved")
		assert.Regexp(u.t, `~ "?runnerRegistrationToken"? += "tfsecretssealed\w+" -> "tf`, u.tf(0, tool, "plan", "-out=plan"))
		u.rotate("made-up-unreviewed")
		assert.Contains(u.t, u.tf(1, tool, "apply", "plan"), "has changed since the plan was made")
		assertRunner(u.t, secret("runner"), exampleToken)
		u.tf(0, tool, "apply")
		assertRunner(u.t, secret("runner"), "made-up-unreviewed")
		assert.Equal(u.t, "moved/made-up-host", string(secret("runner").Data["url"]))
		u.tf(0, tool, "destroy")
		assertHides(u.t, "the console", u.printed.String(), "HIDDEN")
	})
}

func TestSensitiveValuesStayHiddenWithSetSensitive(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		u, _ := clusterUser(t)
		u.enter("helm-module").editMain("  file ", `values = sensitive(["extra: HIDDEN"])`+"\nfile ")
		u.tf(0, tool, "init")
		u.tf(0, tool, "apply")
		u.tf(0, tool, "plan", "-destroy")
		assert.Contains(t, u.read("terraform.tfstate"), "HIDDEN")
		assertHides(t, "the console", u.printed.String(), "HIDDEN")
	})
}

func TestPlanWithoutKey(t *testing.T) {
	onBothWithModule(t, "plan_without_key = true\nlint = true", func(u *user, tool string, secret func(string) lab.Secret) {
		reviewer := u.with("SOPS_AGE_KEY_FILE=")
		assert.Contains(u.t, reviewer.tf(0, tool, "plan", "-out=plan"), "runnerRegistrationToken")
		u.tf(0, tool, "apply", "plan")
		assertRunner(u.t, secret("runner"), exampleToken)
		reviewer.tf(0, tool, "plan", "-detailed-exitcode")

		u.rotate(rotatedToken)
		assert.Contains(u.t, reviewer.tf(1, tool, "apply"), "no key")
		assertRunner(u.t, secret("runner"), exampleToken)
		u.tf(0, tool, "apply")
		assertRunner(u.t, secret("runner"), rotatedToken)
		assert.Contains(u.t, reviewer.tf(0, tool, "destroy"), "helm_release.this: Destruction complete")
	})
}

// In a one-step apply, OpenTofu keeps the entries that the plan got. This chart hashes its secret, so the guard sees no marker.
func TestKeyThatAppearsAfterThePlan(t *testing.T) {
	onBothWithModule(t, `plan_without_key = true
program = abspath("late")`, func(u *user, tool string, secret func(string) lab.Secret) {
		u.write("late", `#!/bin/sh
[ "$1" = guard ] && exec tfsecrets guard
query=$(cat)
case $query in *'"key_optional":'true* | *'"key_optional":"'true*) unset SOPS_AGE_KEY_FILE ;; esac
printf %s "$query" | tfsecrets "$@"`)
		u.write("hashing/Chart.yaml", "{apiVersion: v2, name: hashing, version: 1.0.0}")
		u.write("hashing/templates/a.yaml",
			`{apiVersion: v1, kind: Secret, metadata: {name: runner}, stringData: {hash: "{{ sha256sum .Values.runnerRegistrationToken }}"}}`)
		u.editMain("../../charts/runner", "hashing")
		if tool == "tofu" {
			assert.Contains(u.t, u.tf(1, tool, "apply"), "tfsecrets had no key during the plan")
			u.editMain(`program = abspath("late")`, "")
		}
		u.tf(0, tool, "apply")
		assert.Equal(u.t, fmt.Sprintf("%x", sha256.Sum256([]byte(exampleToken))), string(secret("runner").Data["hash"]))
	})
}

func TestSavedPlanAppliesOnlyWhatWasPlanned(t *testing.T) {
	t.Parallel()
	for _, example := range []string{"helm-release", "helm-ephemeral"} {
		t.Run(example, func(t *testing.T) {
			t.Parallel()
			onBoth(t, func(t *testing.T, tool string) {
				need(t, "sops")
				u, secret := clusterUser(t)
				u.enter(example).tf(0, tool, "init")
				u.tf(0, tool, "apply")
				u.tf(0, tool, "plan", "-out=plan", "-var=gitlab_url=moved")
				u.rotate(rotatedToken)
				assert.Contains(t, u.tf(1, tool, "apply", "plan"), "has changed since the plan was made, at runnerRegistrationToken")
				assertRunner(t, secret("runner"), exampleToken)
				assert.NotEqual(t, "moved", string(secret("runner").Data["url"]))
				u.tf(0, tool, "apply", "-var=gitlab_url=moved")
				assertRunner(t, secret("runner"), rotatedToken)
			})
		})
	}
}

func TestRecoveryFromUpgradesThatFailOrAreMadeByHand(t *testing.T) {
	onBothWithModule(t, "", func(u *user, tool string, secret func(string) lab.Secret) {
		u.tf(0, tool, "apply")
		u.run("helm", "package", "../../charts/runner", "--version=2.0.0")
		u.byHand("upgrade", "runner", "runner-2.0.0.tgz", "--reuse-values")
		assert.Contains(u.t, u.tf(1, tool, "apply"), "-replace=MODULE.terraform_data.revision")
		assertRunner(u.t, secret("runner"), exampleToken)
		u.tf(0, tool, "apply", "-replace=module.runner.module.secrets.terraform_data.revision")

		// The second try has the same inputs as the one that failed, and must still send the secrets.
		u.write("../../charts/runner/templates/elsewhere.yaml",
			`{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: "{{ .Release.Namespace }}-later"}}`)
		u.rotate(rotatedToken)
		assert.Contains(u.t, u.tf(1, tool, "apply"), "not found")
		u.writeChart("empty", "empty", "")
		u.with("SUFFIX=-later").byHand("install", "empty", "./empty", "--create-namespace")
		u.tf(0, tool, "apply")
		assertRunner(u.t, secret("runner"), rotatedToken)
		u.tf(0, tool, "plan", "-detailed-exitcode")
	})
}

func TestOwnPostRendererRunsAfterTheGuard(t *testing.T) {
	onBothWithModule(t, `postrender = { binary_path = "sed", args = ["s/name: runner/name: re,named/; s/,n/-n/"] }`,
		func(u *user, tool string, secret func(string) lab.Secret) {
			u.encrypt("../../charts/runner/files/sops.yaml", "for: the application\n")
			const carrier = "../../charts/runner/templates/carrier.yaml"
			template := `{apiVersion: v1, kind: Secret, metadata: {name: carrier, annotations: {%s}},
stringData: {file: {{ .Files.Get "files/sops.yaml" | quote }} }}`
			u.write(carrier, fmt.Sprintf(template, ""))
			assert.Contains(u.t, u.tf(1, tool, "apply"), "Secret carrier: stringData.file holds sops ciphertext")
			u.write(carrier, fmt.Sprintf(template, `tfsecrets/allow-ciphertext: "true"`))
			u.tf(0, tool, "apply")
			assertRunner(u.t, secret("re-named"), exampleToken)
			assert.Contains(u.t, string(secret("carrier").Data["file"]), "ENC[AES256_GCM")
		})
}

// The release has no file of its own, and its subcharts' values are encrypted.
func TestModuleDecryptsWhatHelmWouldRead(t *testing.T) {
	onBothWithModule(t, "", func(u *user, tool string, secret func(string) lab.Secret) {
		for dir, save := range map[string]func(string) string{
			"sealed": func(plain string) string { return string(key.Encrypt("yaml", plain)) },
			"plain":  func(plain string) string { return plain },
		} {
			u.write(dir+"/Chart.yaml", "{apiVersion: v1, name: top, version: 1.0.0}")
			u.write(dir+"/requirements.yaml", `dependencies:
- {name: db, version: 1.0.0, alias: old, import-values: [{child: auth, parent: imported}]}
- {name: db, version: 2.0.0, alias: new}`)
			u.write(dir+"/templates/dump.yaml", dumpTemplate)
			for _, version := range []string{"1.0.0", "2.0.0"} {
				u.writeChart("db", "db", save("auth: {password: made-up-"+version+"}\n"))
				u.run("helm", "package", "db", "--version", version, "--destination", dir+"/charts")
			}
		}
		u.editMain("../../charts/runner", "sealed")
		u.editMain(`["${path.module}/secrets.yaml"]`, "[]")
		u.tf(0, tool, "apply")
		u.write("own.yaml", "gitlabUrl: https://gitlab.example.com")
		assert.JSONEq(u.t, u.rendered("./plain", "own.yaml"), string(secret("runner").Data["values"]))
	})
}

func TestUpgradeInstallTakesOverWithoutPrinting(t *testing.T) {
	onBothWithModule(t, "upgrade_install = true", func(u *user, tool string, secret func(string) lab.Secret) {
		u.byHand("install", "runner", "../../charts/runner", "--create-namespace", "--set=runnerRegistrationToken=made-up-old")
		u.tf(0, tool, "apply")
		assertRunner(u.t, secret("runner"), exampleToken)
	})
}

// byHand runs Helm in the user's cluster and namespace.
func (u *user) byHand(args ...string) {
	u.t.Helper()
	const script = `helm "$@" --server-side=false --namespace "$TF_VAR_namespace$SUFFIX" --kubeconfig "$TF_VAR_kubeconfig"`
	u.run("sh", append([]string{"-c", script, "sh"}, args...)...)
}
