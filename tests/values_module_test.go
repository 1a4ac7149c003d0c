package tests

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// nextSecond keeps two plans from sharing a revision, which counts seconds.
func nextSecond() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) }

func TestKubernetesSecretsExample(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		need(t, "sops", "helm")
		u, secret := clusterUser(t)
		cluster, err := theLab.Cluster()
		require.NoError(t, err)
		u = u.with("TF_VAR_host="+cluster.URL, "TF_VAR_ca_file="+cluster.CAFile).enter("kubernetes-secrets")
		u.writeChart("empty", "empty", "")
		u.byHand("install", "empty", "./empty", "--create-namespace")
		set := func(path, value string) {
			nextSecond()
			u.run("sops", "set", "secrets.yaml", path, fmt.Sprintf("%q", value))
		}
		set(`["cluster_token"]`, cluster.Token)
		u.tf(0, tool, "init")
		u.tf(0, tool, "plan", "-out=plan")
		u.tf(0, tool, "apply", "plan")
		assert.Equal(t, `made-up,pass\word`, string(secret("database").Data["password"]))
		u.tf(0, tool, "plan", "-detailed-exitcode")

		set(`["db"]["password"]`, "made-up-planned")
		u.tf(0, tool, "plan", "-out=stale")
		set(`["db"]["password"]`, "made-up-rotated")
		assert.Contains(t, u.tf(1, tool, "apply", "stale"), "has changed since the plan was made, at db.password")
		assert.Equal(t, `made-up,pass\word`, string(secret("database").Data["password"]))

		rotation := u.tf(0, tool, "apply")
		assert.Contains(t, rotation, "kubernetes_secret_v1.database: Modifications complete")
		assert.NotContains(t, rotation, "kubernetes_secret_v1.mail: Modif")
		assert.Equal(t, "made-up-rotated", string(secret("database").Data["password"]))
		assert.Equal(t, "made-up-mail-key", string(secret("mail").Data["key"]))
		u.tf(0, tool, "plan", "-detailed-exitcode")
		stored := u.read("terraform.tfstate") + u.read("terraform.tfstate.backup") + u.unzipped("plan") + u.unzipped("stale")
		u.tf(0, tool, "destroy")
		for _, value := range []string{exampleMarker, cluster.Token} {
			assertHides(t, "state or a saved plan", stored, value)
			assertHides(t, "the console", u.printed.String(), value)
		}
	})
}

func TestRevisionsRiseOnlyWithTheirOwnValue(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, tool string) {
		need(t, "sops")
		u := keyHolder(t).enter("decrypt")
		u.encrypt("a.yaml", "tls.key: x\nhosts: [y]\ngone: z\n")
		u.encrypt("b.yaml", "port: 1\n")
		u.write("main.tf", `
module "all" {
  source = "../../../modules/sops-values"
  file   = { a = "a.yaml", b = "b.yaml" }
}
module "picked" {
  source = "../../../modules/sops-values"
  file   = ["a.yaml", "b.yaml"]
  pick   = { "my.port" = "port" }
}
module "none" {
  source = "../../../modules/sops-values"
  file   = []
}
resource "terraform_data" "each" { for_each = module.all.revisions }
output "revisions" { value = merge(module.all.revisions, module.picked.revisions, module.none.revisions, { all = module.all.revision }) }
`)
		u.tf(0, tool, "init")
		revisions := func(edit ...string) (now map[string]int64) {
			nextSecond()
			u.run("sops", edit...)
			u.tf(0, tool, "apply")
			require.NoError(t, json.Unmarshal([]byte(u.run(tool, "output", "-json", "revisions").Out), &now))
			return now
		}
		first := revisions("set", "b.yaml", `["port"]`, "2")
		start := first["all"]
		assert.True(t, start >= 1 && start <= math.MaxInt32, start)
		want := map[string]int64{`a.tls\.key`: start, "a.hosts.0": start, "a.gone": start, "b.port": start, "my.port": start, "all": start}
		assert.Equal(t, want, first)

		second := revisions("set", "b.yaml", `["port"]`, "3")
		assert.Greater(t, second["all"], start)
		maps.Copy(want, map[string]int64{"b.port": second["all"], "my.port": second["all"], "all": second["all"]})
		assert.Equal(t, want, second)

		third := revisions("unset", "a.yaml", `["gone"]`)
		assert.Greater(t, third["all"], second["all"])
		delete(want, "a.gone")
		want["all"] = third["all"]
		assert.Equal(t, want, third)
	})
}
