terraform {
  required_version = ">= 1.11"

  required_providers {
    external = {
      source  = "hashicorp/external"
      version = ">= 2.3.2"
    }
    local = {
      source  = "hashicorp/local"
      version = ">= 2.7"
    }
  }
}
