locals {
  program = flatten([var.program])

  location    = var.repository == null || startswith(var.chart, "oci://") ? var.chart : "${var.repository}/${var.chart}"
  in_registry = startswith(local.location, "oci://")
  read_chart  = var.read_registry_chart || !local.in_registry

  # An unpinned chart can update the release with no change here, so then every apply sends the secrets.
  pinned = anytrue([
    try(fileexists("${local.location}/Chart.yaml"), false),
    try(fileexists(local.location), false),
    can(regex("^v?\\d+\\.\\d+\\.\\d+([-+][0-9A-Za-z.+-]+)?$", var.chart_version)),
    local.in_registry && can(regex(":[^/]+$", var.chart)),
  ])

  # helm_release takes its arguments from here, so that none can change without sending the secrets again.
  release = {
    name       = var.name
    chart      = var.chart
    repository = var.repository
    version    = var.chart_version
    namespace  = var.namespace

    atomic                     = var.atomic
    cleanup_on_fail            = var.cleanup_on_fail
    create_namespace           = var.create_namespace
    dependency_update          = var.dependency_update
    description                = var.description
    devel                      = var.devel
    disable_crd_hooks          = var.disable_crd_hooks
    disable_openapi_validation = var.disable_openapi_validation
    disable_webhooks           = var.disable_webhooks
    force_update               = var.force_update
    keyring                    = var.keyring
    lint                       = var.lint
    max_history                = var.max_history
    pass_credentials           = var.pass_credentials
    recreate_pods              = var.recreate_pods
    render_subchart_notes      = var.render_subchart_notes
    replace                    = var.replace
    repository_ca_file         = var.repository_ca_file
    repository_cert_file       = var.repository_cert_file
    repository_key_file        = var.repository_key_file
    repository_password        = var.repository_password
    repository_username        = var.repository_username
    reset_values               = var.reset_values
    reuse_values               = var.reuse_values
    set                        = var.set
    set_list                   = var.set_list
    set_sensitive              = var.set_sensitive
    skip_crds                  = var.skip_crds
    take_ownership             = var.take_ownership
    timeout                    = var.timeout
    timeouts                   = var.timeouts
    upgrade_install            = var.upgrade_install
    verify                     = var.verify
    wait                       = var.wait
    wait_for_jobs              = var.wait_for_jobs
  }

  own_entries = flatten([for entries in [var.set, var.set_list, var.set_sensitive] : coalesce(entries, [])])

  # An entry's name up to its first index, since a list that holds a secret is replaced whole.
  before_index = "^(?:[^\\[\\\\]|\\\\.)*"

  files_query = merge(var.options, { file = jsonencode(var.secrets), output = "sealed" })
}

module "secrets" {
  source = "../helm-secrets-ephemeral"

  file             = var.secrets
  values           = var.values
  chart            = local.read_chart ? var.chart : null
  repository       = local.read_chart ? var.repository : null
  chart_version    = local.read_chart ? var.chart_version : null
  options          = merge(var.options, { chart_defaults = true })
  plan_without_key = var.plan_without_key
  postrender       = var.postrender
  program          = var.program

  triggers = local.pinned ? {
    arguments = sha256(jsonencode(local.release))
    files     = jsondecode(data.external.files.result.markers)
  } : null
}

# If a value is unknown until apply, the module above reads its files only then. These
# two blocks look at the files alone, so that the plan still shows and fixes their secrets.
data "external" "files" {
  program = concat(local.program, ["helm"])
  query   = merge(local.files_query, { markers = true })
}

ephemeral "local_command" "files" {
  command   = local.program[0]
  arguments = concat(slice(local.program, 1, length(local.program)), ["helm"])
  stdin     = jsonencode(merge(local.files_query, { planned = data.external.files.result.markers }))
}

resource "helm_release" "this" {
  name       = local.release.name
  chart      = local.release.chart
  repository = local.release.repository
  version    = local.release.version
  namespace  = local.release.namespace

  values          = [module.secrets.values]
  set_wo          = ephemeral.local_command.files.exit_code == 0 ? module.secrets.set_wo : null
  set_wo_revision = module.secrets.set_wo_revision
  postrender      = module.secrets.postrender

  atomic                     = local.release.atomic
  cleanup_on_fail            = local.release.cleanup_on_fail
  create_namespace           = local.release.create_namespace
  dependency_update          = local.release.dependency_update
  description                = local.release.description
  devel                      = local.release.devel
  disable_crd_hooks          = local.release.disable_crd_hooks
  disable_openapi_validation = local.release.disable_openapi_validation
  disable_webhooks           = local.release.disable_webhooks
  force_update               = local.release.force_update
  keyring                    = local.release.keyring
  lint                       = local.release.lint
  max_history                = local.release.max_history
  pass_credentials           = local.release.pass_credentials
  recreate_pods              = local.release.recreate_pods
  render_subchart_notes      = local.release.render_subchart_notes
  replace                    = local.release.replace
  repository_ca_file         = local.release.repository_ca_file
  repository_cert_file       = local.release.repository_cert_file
  repository_key_file        = local.release.repository_key_file
  repository_password        = local.release.repository_password
  repository_username        = local.release.repository_username
  reset_values               = local.release.reset_values
  reuse_values               = local.release.reuse_values
  set                        = local.release.set
  set_list                   = local.release.set_list
  set_sensitive              = local.release.set_sensitive
  skip_crds                  = local.release.skip_crds
  take_ownership             = local.release.take_ownership
  timeout                    = local.release.timeout
  timeouts                   = local.release.timeouts
  upgrade_install            = local.release.upgrade_install
  verify                     = local.release.verify
  wait                       = local.release.wait
  wait_for_jobs              = local.release.wait_for_jobs

  lifecycle {
    precondition {
      condition = !anytrue([
        for pair in setproduct(
          [for entry in local.own_entries : "${regex(local.before_index, entry.name)}."],
          [for entry in module.secrets.set_wo : "${regex(local.before_index, entry.name)}."],
        ) : startswith(pair[0], pair[1]) || startswith(pair[1], pair[0])
      ])
      error_message = "set, set_list or set_sensitive names a value that is also a secret, or is in a list with one, and the provider would let the secret win. Remove one of the two. To replace a chart's encrypted default, use values."
    }

    precondition {
      condition     = !strcontains(jsonencode(local.own_entries), "ref+sops://")
      error_message = "set, set_list or set_sensitive holds a ref+sops:// reference, which would be deployed as it is. Move it to values."
    }
  }
}
