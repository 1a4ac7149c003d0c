locals {
  program  = flatten([var.program])
  secrets  = merge(google_secret_manager_secret.this, google_secret_manager_secret.disposable)
  kms_keys = [for location, key in var.kms_keys : key if contains(coalescelist(var.replicas, ["global"]), location)]

  has_file = var.file != null && length(var.secrets) > 0
  file_query = merge({
    file                        = try(tostring(var.file), jsonencode(var.file))
    impersonate_service_account = var.impersonate_service_account
  }, var.options)

  # For each id, a digest of its value's ciphertext, or "" if the file does not have it.
  markers = { for id in var.secrets : id => local.has_file ? lookup(data.external.markers[0].result, id, "") : "" }

  warnings = jsondecode(local.has_file ? lookup(data.external.markers[0].result, "tfsecrets.warnings", "[]") : "[]")
}

# This needs no key and no Google credentials, and writes nothing.
data "external" "markers" {
  count = local.has_file ? 1 : 0

  program = concat(local.program, ["push"])
  query   = merge(local.file_query, { secret = jsonencode(var.secrets), output = "sealed" })
}

# The data source shows nothing of a call that succeeds.
check "warnings" {
  assert {
    condition     = length(local.warnings) == 0
    error_message = join("\n", local.warnings)
  }
}

# A resource of its own: a provisioner that failed inside the secret would
# taint it, and the next apply would delete it with its real value.
resource "terraform_data" "seed" {
  for_each = var.secrets

  triggers_replace = concat(
    [local.secrets[each.key].id, local.secrets[each.key].create_time],
    [for trigger in [local.markers[each.key], contains(var.generate, each.key) ? "generate" : ""] : trigger if trigger != ""],
  )

  # No shell runs, and all of the user's text travels as JSON.
  provisioner "local-exec" {
    interpreter = local.program
    command     = local.markers[each.key] != "" ? "push" : "seed"

    environment = {
      TFSECRETS_QUERY = local.markers[each.key] != "" ? jsonencode(merge(local.file_query, {
        project = local.secrets[each.key].project
        secret  = each.key
        sync    = true
        create  = false
        planned = { (each.key) = local.markers[each.key] }
        })) : jsonencode({
        project                     = local.secrets[each.key].project
        secret                      = each.key
        replica                     = var.replicas
        kms_key                     = local.kms_keys
        placeholder                 = var.placeholder
        placeholder_for             = { for id, template in var.placeholder_for : id => template if id == each.key }
        generate                    = setintersection(var.generate, [each.key])
        impersonate_service_account = var.impersonate_service_account
      })
    }
  }

  lifecycle {
    precondition {
      condition     = length(setsubtract(setunion(var.generate, keys(var.placeholder_for)), var.secrets)) == 0
      error_message = "generate and placeholder_for may only name ids that are in secrets."
    }
  }
}
