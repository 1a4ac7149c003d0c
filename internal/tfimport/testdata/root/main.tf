# plan.json is `terraform show -json` of a plan of this root, cut down to the keys
# that are read. "moved" exists in us-east1, "fits" exists, and "old" is in state.

import {
  to = google_secret_manager_secret.moved
  id = "projects/demo-project/secrets/moved"
}

import {
  to = google_secret_manager_secret.fits
  id = "projects/demo-project/secrets/fits"
}

resource "google_secret_manager_secret" "moved" {
  secret_id = "moved"
  replication {
    auto {}
  }
}

resource "google_secret_manager_secret" "fits" {
  secret_id = "fits"
  labels    = { team = "a" }
  replication {
    auto {}
  }
}

resource "google_secret_manager_secret" "renamed" {
  secret_id = "old"
  replication {
    auto {}
  }
}

resource "google_secret_manager_secret" "full" {
  secret_id           = "full"
  labels              = { team = "a" }
  annotations         = { note = "b" }
  ttl                 = "3600s"
  version_destroy_ttl = "86400s"
  topics {
    name = "projects/demo-project/topics/events"
  }
  rotation {
    next_rotation_time = "2040-01-01T00:00:00Z"
    rotation_period    = "86400s"
  }
  replication {
    user_managed {
      replicas {
        location = "us-east1"
        customer_managed_encryption {
          kms_key_name = "projects/demo-project/locations/us-east1/keyRings/ring/cryptoKeys/key"
        }
      }
    }
  }
}

resource "terraform_data" "name" {
  provisioner "local-exec" {
    command = "true"
  }
}

resource "google_secret_manager_secret" "unknown" {
  secret_id = terraform_data.name.id
  replication {
    auto {}
  }
}

resource "google_project_service" "api" {
  service = "secretmanager.googleapis.com"
}

module "team" {
  for_each = toset(["a"])
  source   = "./team"
}
