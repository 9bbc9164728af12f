terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

variable "cluster" {
  type = object({ name = string, endpoint = string, certificate_authority = string, service_cidr = string })
}

# The same settings on every EKS target. AL2 has no image after 1.32.
data "nodeconfig_userdata" "each" {
  for_each = toset(["al2", "al2023", "bottlerocket", "windows"])

  target             = each.key
  kubernetes_version = "1.32"

  cluster {
    name                  = var.cluster.name
    endpoint              = var.cluster.endpoint
    certificate_authority = var.cluster.certificate_authority
    service_cidr          = var.cluster.service_cidr
  }

  labels = { "example.com/pool" = "batch" }

  taint {
    key    = "example.com/batch"
    effect = "NoSchedule"
  }

  kubelet {
    max_pods      = 58
    kube_reserved = { cpu = "100m", memory = "893Mi" }
    eviction_hard = { "memory.available" = "500Mi" }
  }
}

output "user_data" {
  value = { for target, node in data.nodeconfig_userdata.each : target => nonsensitive(node.rendered) }
}
