terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

# Before Terraform 1.9 a validation cannot use a local value, so the fixed layer is written out.
variable "node" {
  description = "The node's settings, as a layer."
  type        = any
  default     = { kubelet = { event_burst = 200 } }

  validation {
    condition = provider::nodeconfig::check(var.node, { target = "al2023", kubernetes_version = "1.34", bootstrapped_by = "eks" }).ok
    error_message = join("\n", provider::nodeconfig::check(
      var.node, { target = "al2023", kubernetes_version = "1.34", bootstrapped_by = "eks" }
    ).findings[*].message)
  }
}

output "user_data" {
  value = provider::nodeconfig::userdata(var.node, { target = "al2023", kubernetes_version = "1.34", bootstrapped_by = "eks" }).rendered
}
