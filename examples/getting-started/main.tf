terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

locals {
  baseline = {
    target             = "al2023"
    kubernetes_version = "1.34"
    bootstrapped_by    = "eks"
    kubelet            = { eviction_hard = { "memory.available" = "500Mi" } }
  }

  gpu = provider::nodeconfig::userdata(local.baseline, {
    labels = { "example.com/pool" = "gpu" }
  })
}

output "user_data" {
  value = local.gpu.rendered
}
