variable "project" {
  description = "The project's id. By default, the provider's."
  type        = string
  default     = null
}

variable "secrets" {
  description = "The secrets' ids."
  type        = set(string)
  nullable    = false

  validation {
    condition     = alltrue([for id in var.secrets : can(regex("^[A-Za-z0-9_-]{1,255}$", id))])
    error_message = "An id is 1 to 255 letters, digits, - and _."
  }
}

variable "file" {
  description = "A sops file with real values by id, or a list of them to merge. An id that it does not have gets a placeholder."
  type        = any
  default     = null

  validation {
    condition     = var.file == null || can(tostring(var.file)) || can(tolist(var.file)) || can(tomap(var.file))
    error_message = "file must be a path, a list of paths or a map of paths."
  }
}

variable "options" {
  description = "Further options of `tfsecrets push` for file, such as select, pick or as_json. Give a map as jsonencode(...)."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "generate" {
  description = "The ids whose random value is the real one, as for a session key."
  type        = set(string)
  default     = []
  nullable    = false
}

variable "accessors" {
  description = "Who may read the secrets, such as serviceAccount:EMAIL. Each must be known at plan."
  type        = set(string)
  default     = []
  nullable    = false
}

variable "disposable" {
  description = "Let Terraform delete the secrets, with their values, as for a preview environment."
  type        = bool
  default     = false
  nullable    = false
}

variable "replicas" {
  description = "The replicas' locations. With none, replication is automatic. It cannot be changed later."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "kms_keys" {
  description = "Cloud KMS keys by location: one for each replica, or one for `global` with automatic replication."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "labels" {
  description = "Labels for each secret."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "placeholder" {
  description = "The placeholder's text, in which {random} stands for 130 random bits."
  type        = string
  default     = null

  validation {
    condition     = strcontains(coalesce(var.placeholder, "{random}"), "{random}")
    error_message = "placeholder must hold {random}."
  }
}

variable "placeholder_for" {
  description = "A template for one secret's placeholder, such as a URL, by id."
  type        = map(string)
  default     = {}
  nullable    = false

  validation {
    condition     = alltrue([for template in values(var.placeholder_for) : strcontains(template, "{random}")])
    error_message = "Each template in placeholder_for must hold {random}."
  }
}

variable "impersonate_service_account" {
  description = "The service account that tfsecrets acts as. Settings in a provider block do not reach it."
  type        = string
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
