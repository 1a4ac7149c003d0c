# A token in `values` shows in the CI log. From a sops file, through
# set_sensitive, it does not.

data "external" "secrets" {
  program = ["tfsecrets", "helm"]
  query   = { file = "${path.module}/secrets.yaml", allow_unmasked = true }
}

resource "helm_release" "runner" {
  name             = "runner"
  chart            = "${path.module}/../../charts/runner"
  namespace        = var.namespace
  create_namespace = true

  values        = [yamlencode({ gitlabUrl = var.gitlab_url }), data.external.secrets.result.values]
  set_sensitive = sensitive(jsondecode(data.external.secrets.result.set_sensitive))

  set_wo_revision = 1 # keeps all values out of the metadata that plans print
}
