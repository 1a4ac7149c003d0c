package tests

import (
	"archive/zip"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// part is in every word of the loud secret, which is long enough to be wrapped and needs every kind of escaping.
const part = "Zq7Kx"

var loud = strings.Repeat(`Zq7Kx,a\b "Zq7Kx" <Zq7Kx> it's-Zq7Kx ${Zq7Kx}é `, 3) + "Zq7Kx"

// loudUser is in an example whose token is the loud secret.
func loudUser(t *testing.T, tool, example string) *user {
	t.Helper()
	u, _ := clusterUser(t)
	u.enter(example).plant("runnerRegistrationToken")
	u.tf(0, tool, "init")
	return u
}

func (u *user) plant(keys ...string) {
	values := map[string]string{}
	for _, key := range keys {
		values[key] = loud
	}
	text, err := json.Marshal(values)
	require.NoError(u.t, err)
	u.encrypt("secrets.yaml", string(text))
}

// printsOnlyWithoutRedact runs a command twice, with Terraform's colours and gutters on.
func (u *user) printsOnlyWithoutRedact(what string, status int, command ...string) {
	u.t.Helper()
	assert.Contains(u.t, u.exits(status, command[0], command[1:]...).Console(), part, what)
	shown := u.exits(status, "tfsecrets", append([]string{"redact", "--file", "secrets.yaml", "--"}, command...)...).Console()
	assert.Contains(u.t, shown, "[redacted ", what)
	assertHides(u.t, what, shown, part)
}

func TestRedactHidesWhatAChartPrints(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		u := loudUser(t, tool, "helm-release")
		u.tf(0, tool, "apply")
		const chart = "../../charts/runner/"
		for _, c := range []struct{ what, file, text string }{
			{"a tpl error", "templates/a.yaml", `{{ tpl (print (toYaml .Values) "{{ $labels.instance }}") . }}`},
			{"a schema error", "values.schema.json", `{"properties": {"runnerRegistrationToken": {"pattern": "^glrt-"}}}`},
			{"a fail", "templates/a.yaml", `{{ fail (printf "%s as %s" .Values.runnerRegistrationToken (urlquery .Values.runnerRegistrationToken)) }}`},
			{"a validation error", "templates/a.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {a: {{ quote .Values.runnerRegistrationToken }} }}}`},
		} {
			u.write(chart+c.file, c.text)
			u.printsOnlyWithoutRedact(c.what, 1, tool, "apply", "-auto-approve")
			u.run("rm", chart+c.file)
		}
		u.write(chart+"templates/NOTES.txt", "Log in with\n{{ .Values.runnerRegistrationToken }}\nor {{ b64enc .Values.runnerRegistrationToken }}")
		u.tf(0, tool, "apply")
		u.printsOnlyWithoutRedact("NOTES.txt", 0, tool, "plan", "-destroy")
		u.with("TF_LOG=trace").printsOnlyWithoutRedact("a trace log", 0, tool, "plan", "-replace=module.runner.helm_release.this")
	})
}

func TestRedactHidesWhatTerraformPrints(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		need(t, "helm")
		u := loudUser(t, tool, "helm-module")
		u.write("by-hand.yaml", u.result("decrypt", "--file", "secrets.yaml", "--output", "json")["json"])
		u.byHand("install", "runner", "../../charts/runner", "--create-namespace", "-f", "by-hand.yaml")
		u.write("import.tf", "import {\nto = helm_release.runner\nid = \"${var.namespace}/runner\"\n}\n")
		u.printsOnlyWithoutRedact("an import plan", 0, tool, "plan", "-out=plan")
		u.tf(0, tool, "apply")
		u.printsOnlyWithoutRedact("show -json", 0, tool, "show", "-json")

		// This route stores secrets, and audit says where.
		u.write("plan.json", u.run(tool, "show", "-json", "plan").Out)
		for input, places := range map[string][]string{
			"terraform.tfstate": {"helm_release.runner attributes.set_sensitive.0.value", "module.secrets.data.external.secrets attributes.result"},
			"plan":              {"tfplan: helm_release.runner", "tfstate: helm_release.runner attributes.metadata.values"},
			"plan.json":         {"helm_release.runner change.after.set_sensitive.0.value"},
		} {
			found := u.exits(3, "tfsecrets", "audit", "--dir", ".", "--input", input)
			for _, place := range places {
				assert.Contains(t, found.Out, place, input)
			}
			assertHides(t, "audit's own output", found.Console(), part)
		}
	})
}

func TestRedactHidesWhatProvider2PrintsAfterAFailedUpgrade(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		u := loudUser(t, tool, "helm-provider-2")
		u.tf(0, tool, "apply")
		u.write("../../charts/runner/templates/a.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: BAD_NAME}}")
		before := u.read("terraform.tfstate")
		u.plant("runnerRegistrationToken", "added")
		u.tf(1, tool, "apply")
		u.write("terraform.tfstate", before) // as when the job is cancelled before it saves its state
		u.printsOnlyWithoutRedact("provider 2", 0, tool, "plan")
	})
}

func TestRedactLetsAPersonApprove(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		u := keyHolder(t).enter("decrypt")
		u.encrypt("secrets.yaml", "starts-like-the-prompt: 'value: made-up'\n")
		u.write("main.tf", `resource "terraform_data" "a" {}`)
		u.tf(0, tool, "init")
		cmd := u.Command("tfsecrets", "redact", "--file", "secrets.yaml", "--", tool, "apply")
		keys, err := cmd.StdinPipe()
		require.NoError(t, err)
		screen, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		awaitText(t, screen, "Enter a value:")
		_, err = keys.Write([]byte("yes\n"))
		require.NoError(t, err)
		awaitText(t, screen, "Apply complete")
		_, _ = io.Copy(io.Discard, screen)
		require.NoError(t, cmd.Wait())
	})
}

// awaitText reads until text has appeared.
func awaitText(t *testing.T, r io.Reader, text string) {
	t.Helper()
	shown := ""
	for one := make([]byte, 1); !strings.HasSuffix(shown, text); shown += string(one) {
		_, err := io.ReadFull(r, one)
		require.NoError(t, err, shown)
	}
}

func TestAuditBoundsWhatAPlanUnpacksTo(t *testing.T) {
	t.Parallel()
	u := keyHolder(t)
	u.encrypt("a.yaml", "a: made-up-value\n")
	var plan strings.Builder
	archive := zip.NewWriter(&plan)
	for _, name := range []string{"tfstate", "tfstate-prev"} {
		_, err := archive.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: 600 << 20})
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	assert.Contains(t, u.fails("audit", "--file", "a.yaml", "--input", u.write("plan", plan.String())), "unpacked: too large: the limit is 1 GiB")
	assert.Contains(t, u.fails("audit", "--file", "a.yaml", "--input", u.write("plan", plan.String()[:40])), "not a whole saved plan")
}
