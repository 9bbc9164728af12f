# Stands in for the part of terraform-aws-eks's modules/_user_data that calls the cloudinit provider
# for a managed group on EKS's AMI, with the same boundaries and the same order of parts.
variable "group" {
  type = object({
    labels                  = optional(map(string))
    pre_bootstrap_user_data = optional(string, "")
    cloudinit_pre_nodeadm   = optional(list(object({ content = string, content_type = optional(string), filename = optional(string), merge_type = optional(string) })), [])
  })
}

locals {
  is_script = var.group.pre_bootstrap_user_data != ""
  script    = { content = var.group.pre_bootstrap_user_data, content_type = "text/x-shellscript", filename = null, merge_type = null }
  parts     = local.is_script ? [local.script] : var.group.cloudinit_pre_nodeadm
}

data "cloudinit_config" "group" {
  count    = length(local.parts) > 0 ? 1 : 0
  gzip     = false
  boundary = local.is_script ? "//" : "MIMEBOUNDARY"

  dynamic "part" {
    for_each = { for i, part in local.parts : i => part }

    content {
      content      = part.value.content
      content_type = part.value.content_type
      filename     = part.value.filename
      merge_type   = part.value.merge_type
    }
  }
}

output "user_data" {
  value = join("", data.cloudinit_config.group[*].rendered)
}
