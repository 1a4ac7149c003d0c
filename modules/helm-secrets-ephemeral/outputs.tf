output "values" {
  description = "A document for the release's values, with a marker in place of each secret. Put it last."
  value       = local.values
}

# Not also sensitive: with that mark, OpenTofu plans an update every time.
output "set_wo" {
  description = "The release's set_wo entries."
  value       = jsondecode(local.secrets.set_wo)
  ephemeral   = true
}

output "set_wo_revision" {
  description = "The release's set_wo_revision."
  value       = tonumber(formatdate("YYYYMMDDhhmmss", local.changed_at))
}

output "postrender" {
  description = "The release's postrender: a guard that stops an update in which a marker would reach the cluster."
  value = {
    binary_path = local.program[0]
    args        = concat(slice(local.program, 1, length(local.program)), local.guard)
  }
}
