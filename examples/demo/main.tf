terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

variable "labels" {
  type    = map(string)
  default = { "example.com/pool" = "gpu" }
}

data "nodeconfig_userdata" "gpu" {
  target             = "al2023"
  kubernetes_version = "1.34"

  cluster {
    name                  = "prod"
    endpoint              = "https://prod.example.com"
    certificate_authority = file("${path.module}/ca.pem")
    service_cidr          = "172.20.0.0/16"
  }

  labels = var.labels

  taint {
    key    = "nvidia.com/gpu"
    effect = "NoSchedule"
  }

  kubelet {
    eviction_hard = { "memory.available" = "500Mi" }
  }

  runtime {
    registry_mirror {
      registry  = "docker.io"
      endpoints = ["https://mirror.example.com"]
    }
  }
}

output "user_data" {
  value = nonsensitive(data.nodeconfig_userdata.gpu.rendered)
}
