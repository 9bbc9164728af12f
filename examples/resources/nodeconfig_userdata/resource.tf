variable "cluster" {
  type = object({ name = string, endpoint = string, certificate_authority = string, service_cidr = string })
}

variable "kubelet" {
  description = "Any KubeletConfiguration fields, under upstream's keys."
  type        = any
  default     = { shutdownGracePeriod = "3m" }
}

# Use the resource when the cluster is made in the same apply. Its endpoint is then
# unknown during plan, and a data source would not be checked until apply.
resource "nodeconfig_userdata" "workers" {
  target             = "bottlerocket"
  kubernetes_version = "1.34"

  cluster {
    name                  = var.cluster.name
    endpoint              = var.cluster.endpoint
    certificate_authority = var.cluster.certificate_authority
    service_cidr          = var.cluster.service_cidr
  }

  kubelet {
    extra_config = var.kubelet
    defaults     = { containerLogMaxFiles = 3 }
  }
}
