terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

variable "cluster" {
  type = object({ name = string, endpoint = string, certificate_authority = string, service_cidr = string })
}

locals {
  old = provider::nodeconfig::decode(file("${path.module}/userdata.sh"), "1.32")

  # AL2 looked the cluster's details up, and its successors must be told them.
  new = { for target in ["al2023", "bottlerocket"] : target => [
    local.old.settings, { target = target, kubernetes_version = "1.33", cluster = var.cluster, strict = true }
  ] }
  results = { for target, layers in local.new : target => provider::nodeconfig::check(layers) }
}

output "settings" {
  value = local.old.settings
}

output "left_to_do" {
  value = local.old.unconverted
}

output "refused" {
  value = { for target, result in local.results : target => result.findings[*].message }
}

output "user_data" {
  value = { for target, layers in local.new : target => provider::nodeconfig::userdata(layers).rendered if local.results[target].ok }
}
