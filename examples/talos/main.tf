terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
    talos      = { source = "siderolabs/talos" }
  }
}

locals {
  kubernetes = "1.34.3"
  talos      = "v1.12"
}

data "nodeconfig_userdata" "workers" {
  target             = "talos"
  kubernetes_version = local.kubernetes

  talos {
    version = local.talos
    role    = "worker"
  }

  # Your own patch goes here, so that it is checked too.
  existing_user_data = yamlencode({ machine = { install = { disk = "/dev/nvme0n1" } } })

  labels  = { "example.com/pool" = "batch" }
  sysctls = { "vm.max_map_count" = 262144 }

  kubelet {
    eviction_hard = { "memory.available" = "500Mi" }
  }
}

resource "talos_machine_secrets" "lab" {}

data "talos_machine_configuration" "workers" {
  cluster_name       = "lab"
  cluster_endpoint   = "https://talos.example.com:6443"
  machine_type       = "worker"
  machine_secrets    = talos_machine_secrets.lab.machine_secrets
  talos_version      = local.talos
  kubernetes_version = local.kubernetes
  config_patches     = [data.nodeconfig_userdata.workers.rendered]
}

output "machine_configuration" {
  sensitive = true
  value     = data.talos_machine_configuration.workers.machine_configuration
}
