variable "kubeconfig" {
  description = "The cluster to deploy to."
  type        = string
  default     = "~/.kube/config"
}

variable "namespace" {
  description = "The namespace to create and deploy into."
  type        = string
  default     = "tfsecrets-example"
}

variable "gitlab_url" {
  description = "A setting that is no secret."
  type        = string
  default     = "https://gitlab.example.com"
}
