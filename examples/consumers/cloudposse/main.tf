terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

variable "subnet_ids" {
  type = list(string)
}

# With ami_image_id set on the module, use bootstrapped_by = "self" and a cluster block.
data "nodeconfig_userdata" "workers" {
  target             = "bottlerocket"
  kubernetes_version = "1.34"
  bootstrapped_by    = "eks"

  kubelet {
    container_log_max_size = "50Mi"
  }
}

module "workers" {
  source  = "cloudposse/eks-node-group/aws"
  version = "~> 3.0"

  name           = "workers"
  cluster_name   = "prod"
  subnet_ids     = var.subnet_ids
  ami_type       = "BOTTLEROCKET_x86_64"
  instance_types = ["m5.large"]
  desired_size   = 1
  min_size       = 1
  max_size       = 3

  # Leave the module's own kubelet and bootstrap options empty.
  userdata_override_base64 = [data.nodeconfig_userdata.workers.rendered_base64]
}
