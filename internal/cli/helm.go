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
		about: `Together they give the chart what "helm install -f decrypted.yaml" would. What cannot
arrive exactly, or what the provider would print, is refused by its path.`,
		example: `  data "external" "secrets" {
    program = ["tfsecrets", "helm"]
    query   = { file = "${path.module}/secrets.yaml" }
  }
  resource "helm_release" "app" {
    values        = [file("values.yaml"), data.external.secrets.result.values]
    set_sensitive = sensitive(jsondecode(data.external.secrets.result.set_sensitive))

    set_wo_revision = 1 # keeps all values out of the metadata that plans print
  }`,
		options: append(sourceOptions(&r.Source),
			query.Choice(&r.Route, "output", "the route that secrets take", string(helm.SetSensitive), string(helm.Sealed), string(helm.SetWO)),
			query.String(&r.Prefix, "prefix", "PATH", "nest everything under this path, such as a subchart's name"),
			query.List(&r.OverriddenBy, "overridden_by", "YAML", "the release's own values documents; the paths that they set are left out"),
			query.Bool(&r.AllowUnmasked, "allow_unmasked", "also send what the provider cannot mask; only for releases that hide their metadata"),
		),
		timeout: time.Minute,
		run:     func(ctx context.Context, _ *console) ([]byte, error) { return printed(r.Result(ctx)) },
	}
}
