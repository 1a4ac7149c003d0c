# Run bootstrap.sh first. It finds the secrets below, gives each a placeholder
# so that the service can start, and imports only the containers.

locals {
  secrets = toset(["api-key", "db-password"])
}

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

resource "google_secret_manager_secret" "app" {
  for_each = local.secrets

  secret_id = each.key
  labels    = { app = "example" }

  replication {
    auto {}
  }

  lifecycle {
    prevent_destroy = true
  }

  depends_on = [google_project_service.secret_manager]
}

resource "google_secret_manager_secret_iam_member" "app" {
  for_each = local.secrets

  secret_id = google_secret_manager_secret.app[each.key].secret_id
  role      = "roles/secretmanager.secretAccessor"
  member    = google_service_account.app.member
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
        for_each = google_secret_manager_secret.app

        content {
          name = upper(replace(env.key, "-", "_"))
          value_source {
            secret_key_ref {
              secret  = env.value.secret_id
              version = "latest"
            }
          }
        }
      }
    }
  }

  depends_on = [google_secret_manager_secret_iam_member.app]
}
