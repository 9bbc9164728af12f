terraform {
  required_providers {
    aws        = { source = "hashicorp/aws" }
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

# Read a template that this configuration does not write, or a pinned version of one that it does.
data "nodeconfig_launch_template" "base" {
  name    = "base"
  version = "1"
}

variable "labels" {
  description = "With none, the base template's bytes come back unchanged."
  type        = map(string)
  default     = {}
}

data "nodeconfig_userdata" "workers" {
  target             = "al2023"
  kubernetes_version = "1.34"
  bootstrapped_by    = "eks"
  existing_user_data = data.nodeconfig_launch_template.base.user_data

  labels = var.labels
}

resource "aws_launch_template" "workers" {
  name      = "workers"
  user_data = data.nodeconfig_userdata.workers.rendered_base64
}
