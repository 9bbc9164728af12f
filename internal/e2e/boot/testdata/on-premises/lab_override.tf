# The lab's nodes take the place of the example's.
locals {
  nodes = { for name, node in var.lab.nodes : name => merge(node, { settings = local.lab_settings[name] }) }
}
