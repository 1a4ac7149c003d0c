variable "project" {
  description = "The Google Cloud project's id."
  type        = string
}

variable "region" {
  description = "Where the service runs."
  type        = string
  default     = "europe-west1"
}

variable "image" {
  description = "The service's container image."
  type        = string
  default     = "us-docker.pkg.dev/cloudrun/container/hello"
}
