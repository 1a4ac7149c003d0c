package tests

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// awkward are documents that break a naive --set. Keys that end in _unencrypted stay clear.
var awkward = map[string]string{
	"strings": `
comma: "SECRET,b=c"
backslash: 'SECRET\ends\'
braces: "{SECRET,b}"
lines: "SECRET\n\tsecond\r\n\n"
spaces: "  SECRET  "
unicode: "SECRET é 日本 🎉 \u2028 \x7f"
mark: "SECRET\n\u0303"
template: "SECRET ${var} %{if} {{ .x }}"
lookalikes: {int: "1234", bool: "true", nothing: "null", zero: "0", octal: "007", float: "1.10", old: "yes"}
`,
	"types": `
int: -42
zero: 0
whole: 3.0
flag: false
date: 2030-01-02T03:04:05Z
empty: ""
map: {}
list: []
clear_unencrypted: {fraction: 1.5, "yes": "no", "a.b": [1, "1", null, {}], decomposed: "e\u0301", "": x}
`,
	"lists": `
defaults: {list: [SECRET-short]}
env:
  # a comment, which sops turns into an element
  - {name: "A,B", value: "1234", "dotted.key[0]": "{SECRET"}
  - {name: SECRET, value: ""}
nested: [[[SECRET, b], [c]], [d]]
mixed: [{port: 8080, tls: true, host: SECRET, none: null, name_unencrypted: clear}]
`,
	"keys": `
"with space": SECRET
"sla/sh]": {"é": SECRET, "0": SECRET}
wasNull: {inner: SECRET}
defaults: {keep: SECRET}
`,
	"documents": `
base: &base {user: SECRET-user, port: 1}
db: {<<: *base, port: 2}
---
db: {password: SECRET-password}
base: SECRET-replaced
`,
	"merge-keys": `
base: &base {password: SECRET-base}
prod: {password: SECRET-own, <<: *base}
`,
}

// unmaskable can only go to a release that hides its metadata.
const unmaskable = `
files: {"tls.key": "SECRET,key", 'a=b,c\d[': SECRET}
ports: [{port: 8080, pin: "1234", token: SECRET}, null, [true, ""]]
`

const dumpTemplate = `apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}}
data:
  values: {{ toJson .Values | b64enc }}
`

func (u *user) writeChart(dir, name, values string) {
	u.write(dir+"/Chart.yaml", "apiVersion: v2\nname: "+name+"\nversion: 1.0.0\n")
	u.write(dir+"/values.yaml", values)
}

// rendered is what the real Helm gives a chart.
func (u *user) rendered(chart string, valuesFiles ...string) string {
	u.t.Helper()
	out := u.Run("helm", "template", "x", chart, "-f", strings.Join(valuesFiles, ","))
	match := regexp.MustCompile(`values: (\S+)`).FindStringSubmatch(out.Out)
	require.NotNil(u.t, match, out.Console())
	values, err := base64.StdEncoding.DecodeString(match[1])
	require.NoError(u.t, err)
	return string(values)
}

var routes = map[string]struct{ example, module, wiring string }{
	"provider 2": {"helm-provider-2", "helm-secrets", `dynamic "set_sensitive" {
    for_each = nonsensitive(module.secrets[each.key].set_sensitive)
    content {
      name  = set_sensitive.value.name
      type  = set_sensitive.value.type
      value = sensitive(set_sensitive.value.value)
    }
  }`},
	"provider 3": {"helm-module", "helm-secrets", `set_sensitive = module.secrets[each.key].set_sensitive
  set_wo_revision = each.key == "unmaskable" ? module.secrets[each.key].set_wo_revision : null`},
	"write-only": {"helm-ephemeral", "helm-secrets-ephemeral", `set_wo = module.secrets[each.key].set_wo
  set_wo_revision = module.secrets[each.key].set_wo_revision
  postrender = module.secrets[each.key].postrender`},
}

func TestChartSeesWhatHelmWouldGiveIt(t *testing.T) {
	t.Parallel()
	for route := range routes {
		t.Run(route, func(t *testing.T) {
			t.Parallel()
			onBoth(t, func(t *testing.T, tool string) { compareWithHelm(t, tool, route) })
		})
	}
}

func compareWithHelm(t *testing.T, tool, route string) {
	need(t, "helm", "sops")
	u, secret := clusterUser(t)
	u.enter(routes[route].example)
	u.writeChart("chart", "dump", "defaults: {list: [a, b, c], keep: default, other: default}\n")
	u.write("chart/templates/dump.yaml", dumpTemplate)
	u.write("own.yaml", "env: [{name: x, extra: y}, {}, {}]\nwasNull: null\n")

	docs, inputs, want := maps.Clone(awkward), map[string]map[string]string{}, map[string]string{}
	if route != "provider 2" {
		docs["unmaskable"] = unmaskable
	}
	for name, plain := range docs {
		u.encrypt(name+".yaml", plain)
		inputs[name] = map[string]string{"file": name + ".yaml", "chart": "./chart"}
		// Helm 4 merges the documents of one file as it does files.
		u.write(name+".plain", u.Run("sops", "decrypt", name+".yaml").Out)
		want[name] = u.rendered("./chart", "own.yaml", name+".plain")
	}
	inputs["packaged"], want["packaged"] = packagedChart(u)
	inputs["references"], want["references"] = referringValues(u)

	releases, err := json.Marshal(inputs)
	require.NoError(t, err)
	u.write("releases.json", string(releases))
	allowUnmasked := `allow_unmasked = each.key == "unmaskable"`
	if route == "write-only" {
		allowUnmasked = ""
	}
	u.write("main.tf", fmt.Sprintf(`
locals { releases = jsondecode(file("releases.json")) }
module "secrets" {
  for_each      = local.releases
  source        = "../../../modules/%s"
  file          = lookup(each.value, "file", null)
  values        = each.key == "references" ? [file("references.yaml")] : []
  chart         = each.key == "packaged" ? each.value.chart : null
  overridden_by = each.key == "packaged" ? [file("packaged.own")] : []
  %s
}
resource "helm_release" "dump" {
  for_each         = local.releases
  name             = each.key
  chart            = each.value.chart
  namespace        = var.namespace
  create_namespace = true
  values           = [file(each.key == "packaged" ? "packaged.own" : "own.yaml"), module.secrets[each.key].values]
  %s
}`, routes[route].module, allowUnmasked, routes[route].wiring))

	u.tf(0, tool, "init")
	u.tf(0, tool, "apply")
	for _, name := range slices.Sorted(maps.Keys(want)) {
		got := string(secret(name).Data["values"])
		if metadata := gjson.Get(got, "cache.sops"); route == "provider 2" && name == "packaged" {
			// The Helm in provider 2 ignores a null for a listed subchart's key, as docs/helm.md says.
			require.True(t, metadata.IsObject())
			got = strings.Replace(got, `"sops":`+metadata.Raw+",", "", 1)
		}
		assert.JSONEq(t, want[name], got, name)
	}
	// Planning a destroy prints each release's metadata.
	assert.Contains(t, u.tf(0, tool, "plan", "-destroy"), "metadata")
	assertHides(t, "the console", u.printed.String(), "SECRET")
}

// packagedChart builds a chart whose own values and packed, aliased subchart's
// are encrypted, and returns what Helm makes of its plain twin.
func packagedChart(u *user) (input map[string]string, want string) {
	const (
		top = "password: SECRET-top\nbeaten: SECRET-beaten\nhosts: [SECRET-a, SECRET-b]\nreplicas_unencrypted: 2\ncache: {user: SECRET-from-parent}\n"
		sub = "user: SECRET-from-sub\ntoken: SECRET-token\nport: 6379\nlist_unencrypted: [a]\n"
	)
	u.write("packaged.own", "beaten: own\ncache: {port: 1}\n")
	for dir, save := range map[string]func(string) string{
		"sealed": func(plain string) string { return string(key.Encrypt("yaml", plain)) },
		"plain":  func(plain string) string { return plain },
	} {
		u.writeChart(dir+"-sub", "redis", save(sub))
		u.writeChart(dir, "top", save(top))
		u.write(dir+"/Chart.yaml", u.read(dir+"/Chart.yaml")+"dependencies: [{name: redis, version: 1.0.0, alias: cache}]\n")
		u.write(dir+"/templates/dump.yaml", dumpTemplate)
		u.run("helm", "package", dir+"-sub", "--destination", dir+"/charts")
	}
	u.run("helm", "package", "sealed")
	return map[string]string{"chart": "./top-1.0.0.tgz", "file": `["values.yaml", "charts/redis/values.yaml"]`}, u.rendered("./plain", "packaged.own")
}

// referringValues writes plain values with references, and returns what Helm makes of them once those are filled in.
func referringValues(u *user) (input map[string]string, want string) {
	u.encrypt("shared.yaml", `{slack: {url: "https://hooks.example.com/SECRET,a=b"}, db: {password: 'SECRET\+{x}', port: 5432}}`)
	const values = `
receivers: [{name: team, url: %s}]
db: %s
config: |
  [runner]
  token = "%s"
other: ref+vault://kv/app
`
	u.write("references.yaml", fmt.Sprintf(values,
		"ref+sops://shared.yaml#/slack/url", "ref+sops://shared.yaml#/db", "ref+sops://./shared.yaml#/db/password+"))
	u.write("references.plain", fmt.Sprintf(values,
		`"https://hooks.example.com/SECRET,a=b"`, `{password: 'SECRET\+{x}', port: 5432}`, `SECRET\+{x}`))
	return map[string]string{"chart": "./chart"}, u.rendered("./chart", "own.yaml", "references.plain")
}
