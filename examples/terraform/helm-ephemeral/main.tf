# For a helm_release of your own, with no secret in state or a saved plan. The
# triggers must cover all that can update the release. Leave them out, and every
# apply upgrades it.

locals {
  values = [yamlencode({ gitlabUrl = var.gitlab_url })]
}

module "secrets" {
  source   = "../../../modules/helm-secrets-ephemeral"
  file     = "${path.module}/secrets.yaml"
  triggers = [local.values, filesha256("${path.module}/../../charts/runner/Chart.yaml")]
}

resource "helm_release" "runner" {
  name             = "runner"
  chart            = "${path.module}/../../charts/runner"
  namespace        = var.namespace
  create_namespace = true

  values          = concat(local.values, [module.secrets.values])
  set_wo          = module.secrets.set_wo
  set_wo_revision = module.secrets.set_wo_revision
  postrender      = module.secrets.postrender
}
