variable "file" {
  description = "The sops file's path, a list of paths to merge, or a map of names to paths."
  type        = any
  nullable    = false

  validation {
    condition     = can(tostring(var.file)) || can(tolist(var.file)) || can(tomap(var.file))
    error_message = "file must be a path, a list of paths or a map of paths."
  }
}

variable "pick" {
  description = "Keep only these values: a map from a name of your choice to a path such as db.password. By default all are kept."
  type        = map(string)
  default     = null
}

variable "options" {
  description = "Further options of `tfsecrets decrypt`, such as select, base64 or aws_profile."
  type        = map(string)
  default     = {}
  nullable    = false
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
