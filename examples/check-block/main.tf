terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

variable "label" {
  type    = string
  default = "example.com/pool"
}

check "workers" {
  data "nodeconfig_userdata" "workers" {
    target             = "al2023"
    kubernetes_version = "1.34"
    bootstrapped_by    = "eks"
    labels             = { (var.label) = "gpu" }
  }

  assert {
    condition     = length(data.nodeconfig_userdata.workers.findings) == 0
    error_message = "The workers' settings have warnings."
  }
}
