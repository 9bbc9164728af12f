terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

variable "vpc_id" { type = string }
variable "subnet_ids" { type = list(string) }

variable "groups" {
  description = "Each node group's own settings, as a layer over the baseline."
  type        = any
  default = {
    system = { bootstrapped_by = "eks", taint = [{ key = "CriticalAddonsOnly", effect = "NoSchedule" }] }
    edge   = { bootstrapped_by = "module", target = "bottlerocket", labels = { "example.com/tier" = "edge" } }
    batch  = { bootstrapped_by = "karpenter", kubelet = { max_pods = 58, kube_reserved = { memory = "893Mi" } } }
  }
}

locals {
  baseline = {
    target             = "al2023"
    kubernetes_version = "1.34"
    route              = true
    labels             = { "example.com/tier" = "core" }
    sysctls            = { "vm.max_map_count" = 1048576 }
    kubelet            = { event_burst = 200, eviction_hard = { "memory.available" = "500Mi" } }
  }

  nodes     = { for name, group in var.groups : name => provider::nodeconfig::userdata(local.baseline, group, { name = name }) }
  ami_types = { al2023 = "AL2023_x86_64_STANDARD", bottlerocket = "BOTTLEROCKET_x86_64" }

  node_groups = { for mode in ["eks", "module"] : mode => {
    for name, group in var.groups : name => merge(
      { ami_type = local.ami_types[try(group.target, local.baseline.target)] }, local.nodes[name].node_group
    ) if group.bootstrapped_by == mode
  } }
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.0"

  name                     = "prod"
  kubernetes_version       = local.baseline.kubernetes_version
  vpc_id                   = var.vpc_id
  subnet_ids               = var.subnet_ids
  eks_managed_node_groups  = local.node_groups.eks
  self_managed_node_groups = local.node_groups.module
}

# ec2_node_class goes into an EC2NodeClass's spec. Of node_pool, labels go into a NodePool's
# spec.template.metadata, and taints and startupTaints into its spec.template.spec.
output "karpenter" {
  value = { for name, node in local.nodes : name => node.karpenter if node.karpenter != null }
}
