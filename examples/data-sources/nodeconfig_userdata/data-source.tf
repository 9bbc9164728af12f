variable "cluster" {
  type = object({ name = string, endpoint = string, certificate_authority = string, service_cidr = string })
}

data "nodeconfig_userdata" "workers" {
  target             = "al2023"
  kubernetes_version = "1.34"

  cluster {
    name                  = var.cluster.name
    endpoint              = var.cluster.endpoint
    certificate_authority = var.cluster.certificate_authority
    service_cidr          = var.cluster.service_cidr
  }

  labels  = { "example.com/pool" = "workers" }
  sysctls = { "vm.max_map_count" = 262144 }

  kubelet {
    image_gc_high_threshold_percent = 70
    image_gc_low_threshold_percent  = 60
    eviction_hard                   = { "memory.available" = "500Mi" }
  }

  runtime {
    rlimit {
      name = "memlock"
      soft = -1
      hard = -1
    }
  }

  script {
    name    = "announce"
    phase   = "after_kubelet"
    content = "logger the kubelet is running"
  }
}

output "preview" {
  value = data.nodeconfig_userdata.workers.preview
}
