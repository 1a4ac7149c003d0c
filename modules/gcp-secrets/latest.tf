locals {
  # Each id is unknown while its own seed or push is still to run, so the data
  # sources wait for that. depends_on would make each wait for all of them, and the
  # plan would show every version as changing.
  ready = { for id, seed in terraform_data.seed : id => seed.id == "" ? null : id }

  kept = [
    for id, secret in data.google_secret_manager_secret.record : id
    if local.markers[id] != "" && data.google_secret_manager_secret_version.latest[id].version != try(
      tostring(jsondecode(secret.effective_annotations["tfsecrets"]).pushed.version), ""
    )
  ]
}

data "google_secret_manager_secret_version" "latest" {
  for_each = var.secrets

  project           = local.secrets[each.key].project
  secret            = local.ready[each.key]
  fetch_secret_data = false
}

data "google_secret_manager_secret" "record" {
  for_each = local.has_file ? var.secrets : toset([])

  project   = local.secrets[each.key].project
  secret_id = local.ready[each.key]
}

check "kept" {
  assert {
    condition     = length(local.kept) == 0
    error_message = "These secrets were kept as they are, because their latest value did not come from the file: ${join(", ", local.kept)}. Put that value into the file, or replace it with `tfsecrets push --overwrite`."
  }
}
