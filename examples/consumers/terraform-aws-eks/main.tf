terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

variable "vpc_id" {
  type = string
}

variable "subnet_ids" {
  type = list(string)
}

# A managed group on EKS's AMI: EKS adds the cluster details.
resource "nodeconfig_userdata" "managed" {
  target             = "al2023"
  kubernetes_version = "1.34"
  bootstrapped_by    = "eks"
  sysctls            = { "vm.max_map_count" = 262144 }

  kubelet {
    shutdown_grace_period = "3m"
  }
}

# A self-managed group: the module adds them.
resource "nodeconfig_userdata" "own" {
  target             = "bottlerocket"
  kubernetes_version = "1.34"
  bootstrapped_by    = "module"
  labels             = { "example.com/pool" = "own" }

  kubelet {
    max_pods = 58
  }
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.0"

  name               = "prod"
  kubernetes_version = "1.34"
  vpc_id             = var.vpc_id
  subnet_ids         = var.subnet_ids

  # The module's for_each refuses sensitive values. nonsensitive() shows them in plans.
  eks_managed_node_groups = {
    managed = merge({ ami_type = "AL2023_x86_64_STANDARD" }, nonsensitive(nodeconfig_userdata.managed.node_group))
  }

  self_managed_node_groups = {
    own = merge({ ami_type = "BOTTLEROCKET_x86_64" }, nonsensitive(nodeconfig_userdata.own.node_group))
  }
}
