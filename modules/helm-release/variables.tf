variable "name" {
  description = "The release's name."
  type        = string
  nullable    = false
}

variable "chart" {
  description = "The chart: a folder, a .tgz, an address, or a name in repository."
  type        = string
  nullable    = false
}

variable "repository" {
  description = "The repository or oci:// registry that holds chart."
  type        = string
  default     = null
}

variable "chart_version" {
  description = "The chart's version. Unless the chart is local or this is one exact version, every apply upgrades the release."
  type        = string
  default     = null
}

variable "namespace" {
  description = "The namespace to install into."
  type        = string
  default     = null
}

variable "values" {
  description = "The release's plain values, as YAML texts in order. Each ref+sops:// reference in them is resolved."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "secrets" {
  description = "The paths of sops files that hold values for the chart. They are merged in order, and outrank values."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "plan_without_key" {
  description = "Let a plan and a destroy run where no key opens the files. An apply still needs the key."
  type        = bool
  default     = false
  nullable    = false
}

variable "read_registry_chart" {
  description = "Pull a chart from an oci:// registry to decrypt any encrypted values.yaml in it. Set it to false if the chart has none and only the provider can log in."
  type        = bool
  default     = true
  nullable    = false
}

variable "options" {
  description = "Further options of `tfsecrets helm`, such as age_key_file or aws_profile. Give a map as jsonencode(...)."
  type        = map(string)
  default     = {}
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
