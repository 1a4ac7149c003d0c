output "values" {
  description = "A document for the release's values, with no secret in it. Put it last."
  value       = "${local.sensitivity}${data.external.secrets.result.values}"
}

output "set_sensitive" {
  description = "The release's set_sensitive entries."
  value       = sensitive(jsondecode(data.external.secrets.result.set_sensitive))
  sensitive   = true
}

output "set_wo_revision" {
  description = "For the release's set_wo_revision on provider 3, where it keeps all values out of metadata."
  value       = 1
}
