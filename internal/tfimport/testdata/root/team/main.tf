resource "google_secret_manager_secret" "app" {
  for_each  = toset(["x", "y"])
  secret_id = each.key
  replication {
    auto {}
  }
}

resource "google_secret_manager_secret_version" "v" {
  for_each    = toset(["y"])
  secret      = google_secret_manager_secret.app[each.key].id
  secret_data = "made-up"
}
