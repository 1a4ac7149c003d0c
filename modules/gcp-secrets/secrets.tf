# prevent_destroy cannot depend on a variable, so the secret is written out twice.

resource "google_secret_manager_secret" "this" {
  for_each = var.disposable ? toset([]) : var.secrets

  project   = var.project
  secret_id = each.key
  labels    = var.labels

  # prevent_destroy lapses when the module block is removed; this does not.
  deletion_protection = true

  replication {
    dynamic "auto" {
      for_each = length(var.replicas) == 0 ? ["global"] : []

      content {
        dynamic "customer_managed_encryption" {
          for_each = length(var.kms_keys) == 0 ? [] : [var.kms_keys[auto.value]]

          content {
            kms_key_name = customer_managed_encryption.value
          }
        }
      }
    }

    dynamic "user_managed" {
      for_each = length(var.replicas) == 0 ? [] : [var.replicas]

      content {
        dynamic "replicas" {
          for_each = user_managed.value

          content {
            location = replicas.value

            dynamic "customer_managed_encryption" {
              for_each = length(var.kms_keys) == 0 ? [] : [var.kms_keys[replicas.value]]

              content {
                kms_key_name = customer_managed_encryption.value
              }
            }
          }
        }
      }
    }
  }

  lifecycle {
    prevent_destroy = true
  }
}

resource "google_secret_manager_secret" "disposable" {
  for_each = var.disposable ? var.secrets : toset([])

  project   = var.project
  secret_id = each.key
  labels    = var.labels

  replication {
    dynamic "auto" {
      for_each = length(var.replicas) == 0 ? ["global"] : []

      content {
        dynamic "customer_managed_encryption" {
          for_each = length(var.kms_keys) == 0 ? [] : [var.kms_keys[auto.value]]

          content {
            kms_key_name = customer_managed_encryption.value
          }
        }
      }
    }

    dynamic "user_managed" {
      for_each = length(var.replicas) == 0 ? [] : [var.replicas]

      content {
        dynamic "replicas" {
          for_each = user_managed.value

          content {
            location = replicas.value

            dynamic "customer_managed_encryption" {
              for_each = length(var.kms_keys) == 0 ? [] : [var.kms_keys[replicas.value]]

              content {
                kms_key_name = customer_managed_encryption.value
              }
            }
          }
        }
      }
    }
  }

  # So a plan with -target has the check below too.
  depends_on = [terraform_data.disposable]
}

# Changing `disposable` moves each secret to the other resource, which Terraform
# would do by deleting it. This remembers the first setting, and stops that plan.
# The commands are ordered so that the secrets are protected after each one.
resource "terraform_data" "disposable" {
  input = var.disposable

  lifecycle {
    ignore_changes = [input]

    postcondition {
      condition     = self.input == var.disposable
      error_message = <<-EOT
        disposable has changed, and this plan would delete the secrets. To keep them, run these first, with this module's address for MODULE:
        %{~if var.disposable~}
          terraform apply -target=MODULE.terraform_data.disposable -replace=MODULE.terraform_data.disposable
          terraform state mv MODULE.google_secret_manager_secret.this MODULE.google_secret_manager_secret.disposable
        %{~else~}
          terraform state mv MODULE.google_secret_manager_secret.disposable MODULE.google_secret_manager_secret.this
          terraform state rm MODULE.terraform_data.disposable
        %{~endif~}
      EOT
    }
  }
}

resource "google_secret_manager_secret_iam_member" "accessor" {
  for_each = { for pair in setproduct(var.secrets, var.accessors) : "${pair[0]} ${pair[1]}" => pair }

  project   = local.secrets[each.value[0]].project
  secret_id = local.secrets[each.value[0]].secret_id
  role      = "roles/secretmanager.secretAccessor"
  member    = each.value[1]
}
