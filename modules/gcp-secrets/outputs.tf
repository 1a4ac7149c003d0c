output "secret_ids" {
  description = "Each secret's short id, by id."
  value       = { for id, secret in local.secrets : id => secret.secret_id }
  depends_on  = [terraform_data.seed, google_secret_manager_secret_iam_member.accessor]
}

output "names" {
  description = "Each secret's full name, projects/PROJECT/secrets/ID, by id."
  value       = { for id, secret in local.secrets : id => secret.id }
  depends_on  = [terraform_data.seed, google_secret_manager_secret_iam_member.accessor]
}

output "versions" {
  description = "The number of each secret's latest version, after the seed and the push, by id."
  value       = { for id, latest in data.google_secret_manager_secret_version.latest : id => latest.version }
  depends_on  = [google_secret_manager_secret_iam_member.accessor]
}
