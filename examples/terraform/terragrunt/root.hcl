# Two environments share the module in app/. Run `terragrunt apply` in dev/ or prod/.

# Each environment has a state of its own. Use your own backend here.
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite_terragrunt" }
  config   = { path = "${get_terragrunt_dir()}/terraform.tfstate" }
}

terraform {
  source = "${get_parent_terragrunt_dir()}/app"

  # A hook sees the variables in `inputs`, but not the flags in `extra_arguments`.
  # If you pass -var or -var-file there, repeat them here as --var and --var-file.
  before_hook "secrets" {
    commands = ["apply"]
    execute  = ["tfsecrets", "bootstrap"]
  }
}
