# Stands in for terraform-aws-eks: it loops over its node groups, and hands parts to cloudinit_config.
variable "name" {}
variable "kubernetes_version" {}
variable "vpc_id" {}
variable "subnet_ids" {}

variable "eks_managed_node_groups" {
  type = map(object({
    ami_type              = string
    labels                = optional(map(string))
    taints                = optional(map(object({ key = string, value = optional(string), effect = string })))
    cloudinit_pre_nodeadm = optional(list(object({ content = string, content_type = optional(string), filename = optional(string), merge_type = optional(string) })), [])
  }))
}

variable "self_managed_node_groups" {
  type = map(object({ ami_type = string, bootstrap_extra_args = optional(string) }))
}

data "cloudinit_config" "managed" {
  for_each = var.name != "" ? { for name, group in var.eks_managed_node_groups : name => group if length(group.cloudinit_pre_nodeadm) > 0 } : {}

  dynamic "part" {
    for_each = each.value.cloudinit_pre_nodeadm

    content {
      content      = part.value.content
      content_type = part.value.content_type
      filename     = part.value.filename
      merge_type   = part.value.merge_type
    }
  }
}

resource "terraform_data" "own" {
  for_each = var.name != "" ? var.self_managed_node_groups : {}

  input = each.value.bootstrap_extra_args
}

output "groups" {
  value = merge(var.eks_managed_node_groups, var.self_managed_node_groups)
}
