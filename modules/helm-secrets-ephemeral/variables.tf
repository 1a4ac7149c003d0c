variable "file" {
  description = "The sops file's path, a list of paths to merge, or a map of names to paths. With chart, a path inside it."
  type        = any
  default     = null

  validation {
    condition     = var.file == null || can(tostring(var.file)) || can(tolist(var.file)) || can(tomap(var.file))
    error_message = "file must be a path, a list of paths or a map of paths."
  }
}

variable "chart" {
  description = "Read the file, by default values.yaml, from this chart: a folder, a .tgz or a name in repository."
  type        = string
  default     = null
}

variable "repository" {
  description = "The oci:// registry that holds chart."
  type        = string
  default     = null
}

variable "chart_version" {
  description = "The chart's version, the same as the release's."
  type        = string
  default     = null
}

variable "values" {
  description = "The release's own plain values, as YAML texts in order. Each ref+sops:// reference in them is resolved. The values output holds them all, so do not give them to the release again."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "prefix" {
  description = "Nest everything under this path, such as a subchart's name."
  type        = string
  default     = null
}

variable "overridden_by" {
  description = "The release's own values documents. The paths that they set are left out, so that they win."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "options" {
  description = "Further options of `tfsecrets helm`, such as select or aws_profile. Give a map as jsonencode(...)."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "triggers" {
  description = "Everything else that can update the release: its values, chart version and settings. Left out, the release is upgraded on every apply."
  type        = any
  default     = null
}

variable "plan_without_key" {
  description = "Let a plan and a destroy run where no key opens the files. An apply still needs the key."
  type        = bool
  default     = false
  nullable    = false
}

variable "postrender" {
  description = "Your own post-renderer. It runs after the guard."
  type        = object({ binary_path = string, args = optional(list(string), []) })
  default     = null
}

variable "program" {
  description = "How to start tfsecrets: a name on PATH, an absolute path, or a list with leading arguments."
  type        = any
  default     = "tfsecrets"
  nullable    = false

  validation {
    condition     = can(regex(".", flatten([var.program])[0]))
    error_message = "program must be a string, or a list of strings that is not empty."
  }
}
