# These go to helm_release as they are. One that is left out has the provider's default.

variable "atomic" {
  description = "Undo a failed install or upgrade."
  type        = bool
  default     = null
}

variable "cleanup_on_fail" {
  description = "Delete the objects that a failed upgrade created."
  type        = bool
  default     = null
}

variable "create_namespace" {
  description = "Create the namespace if it does not exist."
  type        = bool
  default     = null
}

variable "dependency_update" {
  description = "Fetch the chart's dependencies before installing."
  type        = bool
  default     = null
}

variable "description" {
  description = "A description for the release's history."
  type        = string
  default     = null
}

variable "devel" {
  description = "Also consider development versions of the chart."
  type        = bool
  default     = null
}

variable "disable_crd_hooks" {
  description = "Skip the CRD hooks."
  type        = bool
  default     = null
}

variable "disable_openapi_validation" {
  description = "Do not check the manifests against the cluster's schema."
  type        = bool
  default     = null
}

variable "disable_webhooks" {
  description = "Skip all hooks."
  type        = bool
  default     = null
}

variable "force_update" {
  description = "Replace objects that cannot be patched."
  type        = bool
  default     = null
}

variable "keyring" {
  description = "The public keys that verify uses."
  type        = string
  default     = null
}

variable "lint" {
  description = "Lint the chart during the plan."
  type        = bool
  default     = null
}

variable "max_history" {
  description = "How many revisions Helm keeps."
  type        = number
  default     = null
}

variable "pass_credentials" {
  description = "Send the repository's login to every host that it points to."
  type        = bool
  default     = null
}

variable "recreate_pods" {
  description = "Restart the pods on an upgrade."
  type        = bool
  default     = null
}

variable "render_subchart_notes" {
  description = "Render the subcharts' notes too."
  type        = bool
  default     = null
}

variable "replace" {
  description = "Reuse the name of a deleted release that is still in the history."
  type        = bool
  default     = null
}

variable "repository_ca_file" {
  description = "The repository's certificate authority."
  type        = string
  default     = null
}

variable "repository_cert_file" {
  description = "The client certificate for the repository."
  type        = string
  default     = null
}

variable "repository_key_file" {
  description = "The key of that certificate."
  type        = string
  default     = null
}

variable "repository_password" {
  description = "The repository's password. It is stored in state."
  type        = string
  default     = null
  sensitive   = true
}

variable "repository_username" {
  description = "The repository's user name."
  type        = string
  default     = null
}

variable "reset_values" {
  description = "Start an upgrade from the chart's own values."
  type        = bool
  default     = null
}

variable "reuse_values" {
  description = "Start an upgrade from the last revision's values."
  type        = bool
  default     = null
}

variable "set" {
  description = "Single values, in the syntax of Helm's --set."
  type        = list(object({ name = string, value = optional(string), type = optional(string) }))
  default     = null
}

variable "set_list" {
  description = "Lists of strings, by their names in that syntax."
  type        = list(object({ name = string, value = list(string) }))
  default     = null
}

variable "set_sensitive" {
  description = "Like set, but hidden in the console. They are stored in state."
  type        = list(object({ name = string, value = optional(string), type = optional(string) }))
  default     = null
}

variable "skip_crds" {
  description = "Do not install the chart's CRDs."
  type        = bool
  default     = null
}

variable "take_ownership" {
  description = "Take over objects that exist already."
  type        = bool
  default     = null
}

variable "timeout" {
  description = "Seconds to wait for each Kubernetes operation."
  type        = number
  default     = null
}

variable "timeouts" {
  description = "Terraform's own time limits for the resource."
  type        = object({ create = optional(string), read = optional(string), update = optional(string), delete = optional(string) })
  default     = null
}

variable "upgrade_install" {
  description = "Take over a release of this name that exists already."
  type        = bool
  default     = null
}

variable "verify" {
  description = "Check the chart's signature."
  type        = bool
  default     = null
}

variable "wait" {
  description = "Wait until the objects are ready."
  type        = bool
  default     = null
}

variable "wait_for_jobs" {
  description = "With wait, also wait for jobs to finish."
  type        = bool
  default     = null
}
