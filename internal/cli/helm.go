package cli

import (
	"context"
	"time"

	"tfsecrets/internal/helm"
	"tfsecrets/internal/query"
)

func helmCommand() *command {
	r := &helm.Request{Route: string(helm.SetSensitive)}
	return &command{
		name:    "helm",
		summary: "Turn sops files into the values and secret entries of a helm_release",
		about: `The chart gets the same values as from "helm install -f decrypted.yaml". If a value
cannot be passed exactly, or the provider would print it, the call fails and names its
key. modules/helm-release does all of this for you, and keeps the secrets out of state.`,
		example: `  data "external" "secrets" {
    program = ["tfsecrets", "helm"]
    query   = { file = "${path.module}/secrets.yaml", allow_unmasked = true }
  }
  resource "helm_release" "app" {
    values        = [file("values.yaml"), data.external.secrets.result.values]
    set_sensitive = sensitive(jsondecode(data.external.secrets.result.set_sensitive))

    set_wo_revision = 1 # keeps all values out of the metadata that plans print
  }`,
		options: append(sourceOptions(&r.Source),
			query.List(&r.Values, "values", "YAML", "the release's plain values, in which ref+sops:// references are resolved; where file sets the same key, file wins"),
			query.Bool(&r.Source.ChartDefaults, "chart_defaults", "decrypt each encrypted values.yaml in chart; file then names files outside the chart"),
			query.Choice(&r.Route, "output", "which result to give (set_sensitive alone, or sealed and set_wo as a pair)", string(helm.SetSensitive), string(helm.Sealed), string(helm.SetWO)),
			query.String(&r.Prefix, "prefix", "PATH", "nest everything under this path, such as a subchart's name"),
			query.List(&r.OverriddenBy, "overridden_by", "YAML", "values that must win over the secrets; each path that they set is left out of the result"),
			query.Bool(&r.AllowUnmasked, "allow_unmasked", "also send secrets that the provider cannot mask; this is safe only if the release has a set_wo_revision"),
			query.Bool(&r.Markers, "markers", "add each secret's marker to the result, so that a later call can take them as planned"),
			plannedOption(&r.Planned),
			query.Bool(&r.KeyOptional, "key_optional", "with output = set_wo, do not fail when no key opens a file; the result is then good for a plan, but cannot be applied"),
		),
		timeout: time.Minute,
		run:     func(ctx context.Context, _ *console) ([]byte, error) { return printed(r.Result(ctx)) },
	}
}
