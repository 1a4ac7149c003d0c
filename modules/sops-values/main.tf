locals {
  program = flatten([var.program])

  query = merge({
    file = try(tostring(var.file), jsonencode(var.file))
    pick = var.pick == null ? null : jsonencode(var.pick)
  }, var.options)

  # A revision is the time of the plan that saw the change, in seconds since 2025. Some
  # providers take only 32 bits, so a date's digits would not fit. Every month counts as 31 days.
  now = { for unit in ["YYYY", "M", "D", "h", "m", "s"] : unit => tonumber(formatdate(unit, plantimestamp())) }
  day = ((local.now.YYYY - 2025) * 12 + local.now.M) * 31 + local.now.D

  next_revision = ((local.day * 24 + local.now.h) * 60 + local.now.m) * 60 + local.now.s
}

# This gives each value's name and a digest of its ciphertext. It needs no key.
data "external" "markers" {
  program = concat(local.program, ["decrypt"])
  query   = merge(local.query, { output = "sealed" })
}

# This runs again at apply, and then fails if a value is not the one that was planned.
ephemeral "local_command" "values" {
  command   = local.program[0]
  arguments = concat(slice(local.program, 1, length(local.program)), ["decrypt"])
  stdin     = jsonencode(merge(local.query, { output = "flat", planned = data.external.markers.result }))
}

resource "terraform_data" "revision" {
  for_each = data.external.markers.result

  input            = local.next_revision
  triggers_replace = each.value

  lifecycle {
    ignore_changes = [input]
  }
}

# The highest of the revisions above would not rise when a value is removed.
resource "terraform_data" "any_change" {
  input            = local.next_revision
  triggers_replace = sha256(jsonencode(data.external.markers.result))

  lifecycle {
    ignore_changes = [input]
  }
}
