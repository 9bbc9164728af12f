terraform {
  required_providers {
    aws        = { source = "hashicorp/aws" }
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

variable "cluster" {
  type = object({ name = string, endpoint = string, certificate_authority = string, service_cidr = string })
}

# For an Auto Scaling group, or a managed group with an AMI id. For a managed group
# on EKS's own AMI, set bootstrapped_by = "eks", and remove the cluster block.
data "nodeconfig_userdata" "workers" {
  target             = "al2023"
  kubernetes_version = "1.34"

  cluster {
    name                  = var.cluster.name
    endpoint              = var.cluster.endpoint
    certificate_authority = var.cluster.certificate_authority
    service_cidr          = var.cluster.service_cidr
  }

  labels = { "example.com/pool" = "workers" }
}

resource "aws_launch_template" "workers" {
  name      = "workers"
  user_data = data.nodeconfig_userdata.workers.rendered_base64
}
