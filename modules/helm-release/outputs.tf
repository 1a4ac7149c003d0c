output "name" {
  description = "The release's name."
  value       = helm_release.this.name
}

output "namespace" {
  description = "The release's namespace."
  value       = helm_release.this.namespace
}

output "version" {
  description = "The version of the chart that is installed."
  value       = helm_release.this.version
}

output "status" {
  description = "The release's status, such as deployed."
  value       = helm_release.this.status
}
