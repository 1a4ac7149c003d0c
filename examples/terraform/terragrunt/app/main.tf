terraform {
  required_version = ">= 1.5"

  required_providers {
    google = {
      source  = "hashicorp/google"
      version = "~> 7.0"
    }
  }
}

# It has no default, so that forgetting it is an error and not another environment.
variable "env" {
  description = "The environment's name, which starts each secret's id."
  type        = string
}

# The project comes from GOOGLE_PROJECT.
resource "google_secret_manager_secret" "api_key" {
  secret_id = "${var.env}-api-key"

  replication {
    auto {}
  }

  lifecycle {
    prevent_destroy = true
  }
}
