locals {
  program    = flatten([var.program])
  has_values = nonsensitive(sensitive(length(var.values) > 0))

  query = merge({
    file          = try(tostring(var.file), jsonencode(var.file))
    chart         = var.chart
    repository    = var.repository
    chart_version = var.chart_version
    values        = local.has_values ? jsonencode(var.values) : null
    prefix        = var.prefix
    overridden_by = jsonencode(var.overridden_by)
  }, var.options)

  # A data source's result is never sensitive. This empty text is, if any of var.values is.
  sensitivity = local.has_values ? substr(jsonencode(var.values), 0, 0) : ""
  values      = "${local.sensitivity}${data.external.sealed.result.values}"

  guard = concat(["guard"], var.postrender == null ? [] : [
    "--timeout", "10m", "--then", jsonencode(concat([var.postrender.binary_path], var.postrender.args)),
  ])

  # The provider sends set_wo only when the revision rises, and any other
  # update strips the secrets. So it rises on every plan, unless triggers say when.
  changed_at = nonsensitive(sensitive(var.triggers == null)) ? plantimestamp() : terraform_data.revision.input

  secrets = jsondecode(ephemeral.local_command.secrets.stdout)
}

# This gives a marker in place of each secret, so that a plan shows which keys changed. It needs no key.
data "external" "sealed" {
  program = concat(local.program, ["helm"])
  query   = merge(local.query, { output = "sealed", markers = true })
}

# This runs again at apply, and then fails if a secret is not the one that was planned.
ephemeral "local_command" "secrets" {
  command   = local.program[0]
  arguments = concat(slice(local.program, 1, length(local.program)), ["helm"])

  stdin = jsonencode(merge(local.query, {
    output  = "set_wo"
    planned = data.external.sealed.result.markers

    # The key is only made optional, never skipped: in a one-step apply, OpenTofu keeps the outputs of the plan.
    key_optional = var.plan_without_key && !terraform.applying
  }))
}

resource "terraform_data" "revision" {
  input = plantimestamp()

  # A key that is not needed is left out, so that state from a release without it shows no change.
  triggers_replace = merge(
    {
      # Decoded, so that OpenTofu too shows the change key by key. Values may be sensitive, so they are not repeated.
      secrets  = jsondecode(local.has_values ? data.external.sealed.result.markers : data.external.sealed.result.values)
      triggers = var.triggers
    },
    local.has_values ? { values = sha256(local.values) } : {},
    var.chart != null && can(var.options.chart_defaults) ? { chart = lookup(data.external.sealed.result, "chart_digest", "") } : {},
    jsonencode(local.program) != jsonencode(["tfsecrets"]) ? { program = jsonencode(local.program) } : {},
    var.postrender != null ? { postrender = jsonencode(var.postrender) } : {},
  )

  lifecycle {
    ignore_changes = [input]
  }
}

check "warnings" {
  assert {
    condition     = data.external.sealed.result.warnings == "[]"
    error_message = join("\n", jsondecode(data.external.sealed.result.warnings))
  }

  # A message cannot quote an ephemeral value.
  assert {
    condition     = local.secrets.warnings == data.external.sealed.result.warnings
    error_message = "A number that Helm's --set cannot express arrives as a string. `tfsecrets helm --output set_wo` names it under warnings. Leave that key unencrypted to keep it a number, or quote it if a string is meant."
  }
}
