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

  warnings = jsondecode(data.external.secrets.result.warnings)
}

data "external" "secrets" {
  program = concat(local.program, ["helm"])
  query   = merge(local.query, { output = "set_sensitive", allow_unmasked = var.allow_unmasked })
}

# The data source shows nothing of a call that succeeds.
check "warnings" {
  assert {
    condition     = length(local.warnings) == 0
    error_message = join("\n", local.warnings)
  }
}
