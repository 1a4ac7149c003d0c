# The recommended way: one module block, and no secret in state, a saved plan or the console.

module "runner" {
  source = "../../../modules/helm-release"

  name             = "runner"
  chart            = "${path.module}/../../charts/runner"
  namespace        = var.namespace
  create_namespace = true

  values  = [yamlencode({ gitlabUrl = var.gitlab_url })]
  secrets = ["${path.module}/secrets.yaml"]
}
