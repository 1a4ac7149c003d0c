# The chart's own values.yaml is encrypted, and the chart is in a registry.
# publish.sh puts it there.

module "pull_secret" {
  source = "../../../modules/helm-release"

  name             = "pull-secret"
  repository       = var.repository
  chart            = "pull-secret"
  chart_version    = var.chart_version
  namespace        = var.namespace
  create_namespace = true
  lint             = true

  values = [yamlencode({ name = "production-login" })]
}
