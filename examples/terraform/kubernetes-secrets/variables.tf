variable "host" {
  description = "The API server's address. Put a token for it into secrets.yaml, as cluster_token."
  type        = string
}

variable "ca_file" {
  description = "The path of the cluster's CA certificate."
  type        = string
}

variable "namespace" {
  description = "The namespace for the Secrets, which must exist."
  type        = string
  default     = "default"
}
