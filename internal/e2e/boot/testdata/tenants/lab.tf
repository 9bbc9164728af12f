variable "lab" {
  type = object({ tenants = list(string), address = string })
}

resource "tls_private_key" "lab" {
  algorithm = "ED25519"
}

output "lab" {
  sensitive = true
  value = {
    key     = tls_private_key.lab
    ports   = nodeconfig_port_allocation.site.ports
    scripts = { for name, bundle in nodeconfig_usernetes_bundle.tenant : name => bundle.nodes.shared.host_script }
  }
}
