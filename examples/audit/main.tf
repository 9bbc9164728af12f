terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

variable "templates" {
  description = "The launch templates to check, each with who starts its nodes."
  type        = map(string)
  default     = { base = "eks" }
}

variable "targets" {
  description = "The target of each template for which the guess is wrong."
  type        = map(string)
  default     = {}
}

variable "kubernetes_version" {
  type    = string
  default = "1.34"
}

data "nodeconfig_launch_template" "each" {
  for_each = var.templates
  name     = each.key

  allow_own_output = true # nothing is written back
}

locals {
  layers = { for name, template in data.nodeconfig_launch_template.each : name => {
    target             = coalesce(lookup(var.targets, name, null), provider::nodeconfig::decode(template.user_data, var.kubernetes_version).target, "al2023")
    kubernetes_version = var.kubernetes_version
    bootstrapped_by    = var.templates[name]
    existing_user_data = template.user_data
  } }

  # check never fails, so bad user data in one template does not hide the others. It checks the
  # provider's output, which differs from the template only if that would not work as it is.
  findings = { for name, layer in local.layers : name => concat(provider::nodeconfig::check(layer).findings, [
    for output in try([provider::nodeconfig::userdata(layer).rendered_base64], []) :
    { severity = "error", code = "rewritten", path = "", message = "This mode needs another format, such as MIME. Use the provider's output." }
    if output != layer.existing_user_data
  ]) }

  format = "%-24s %-13s %-8s %-22s %s"

  rows = flatten([for name, findings in local.findings : coalescelist(
    [for f in findings : format(local.format, name, local.layers[name].target, f.severity, f.code, f.message)],
    [trimspace(format(local.format, name, local.layers[name].target, "ok", "", ""))],
  )])
}

# Messages keep secrets out, so the findings may be shown although the user data may not.
output "findings" {
  value = nonsensitive(join("\n", flatten([format(local.format, "TEMPLATE", "TARGET", "SEVERITY", "CODE", "MESSAGE"), local.rows, ""])))
}
