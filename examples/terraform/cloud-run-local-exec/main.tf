# One apply does it all. The module creates the secrets, and fills them from a
# local-exec provisioner: two from secrets.yaml, one with a generated value, and
# one with a placeholder. The service is pinned to their versions, so the apply
# after `sops edit secrets.yaml` rolls it.

resource "google_project_service" "secret_manager" {
  service = "secretmanager.googleapis.com"
}

resource "google_project_service" "others" {
  for_each = toset(["iam.googleapis.com", "run.googleapis.com"])

  service = each.key
}

resource "google_service_account" "app" {
  account_id = "example-app"

  depends_on = [google_project_service.others]
}

module "secrets" {
  source    = "../../../modules/gcp-secrets"
  secrets   = ["api-key", "db-password", "session-key", "webhook-token"]
  file      = "${path.module}/secrets.yaml"
  generate  = ["session-key"]
  accessors = [google_service_account.app.member]

  depends_on = [google_project_service.secret_manager]
}

resource "google_cloud_run_v2_service" "app" {
  name                = "app"
  location            = var.region
  deletion_protection = false

  template {
    service_account = google_service_account.app.email

    containers {
      image = var.image

      dynamic "env" {
        for_each = module.secrets.secret_ids

        content {
          name = upper(replace(env.key, "-", "_"))
          value_source {
            secret_key_ref {
              secret  = env.value
              version = module.secrets.versions[env.key]
            }
          }
        }
      }
    }
  }
}
