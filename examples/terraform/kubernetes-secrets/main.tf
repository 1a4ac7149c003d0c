# One sops file gives a provider its token and two Secrets their data. No value
# reaches state or a saved plan, and changing one value updates only its Secret.

module "secrets" {
  source = "../../../modules/sops-values"
  file   = "${path.module}/secrets.yaml"
}

provider "kubernetes" {
  host                   = var.host
  cluster_ca_certificate = file(var.ca_file)
  token                  = module.secrets.values["cluster_token"]
}

resource "kubernetes_secret_v1" "database" {
  metadata {
    name      = "database"
    namespace = var.namespace
  }

  data_wo          = { password = module.secrets.values["db.password"] }
  data_wo_revision = module.secrets.revisions["db.password"]
}

resource "kubernetes_secret_v1" "mail" {
  metadata {
    name      = "mail"
    namespace = var.namespace
  }

  data_wo          = { key = module.secrets.values["mail.api_key"] }
  data_wo_revision = module.secrets.revisions["mail.api_key"]
}
