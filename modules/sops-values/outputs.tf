output "values" {
  description = "The decrypted values by name, for write-only arguments and provider blocks."
  value       = tomap(jsondecode(ephemeral.local_command.values.stdout))
  ephemeral   = true
}

output "revisions" {
  description = "For each name, a number that rises when that value changes. Give it to the argument's _wo_version or _wo_revision."
  value       = { for name, revision in terraform_data.revision : name => revision.input }
}

output "revision" {
  description = "A number that rises when any value is changed, added or removed."
  value       = terraform_data.any_change.input
}
