terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
    cloudinit  = { source = "hashicorp/cloudinit" }
    random     = { source = "hashicorp/random" }
    tls        = { source = "hashicorp/tls" }
  }
}

locals {
  tenants = toset(["alice", "bob"])
  hosts = {
    node002 = { address = "192.0.2.2", role = "control_plane" }
    node004 = { address = "192.0.2.4", role = "worker" }
  }
}

resource "nodeconfig_port_allocation" "site" {
  tenants = local.tenants
  from    = 20000
  to      = 20999
}

# With a token and a CA of its own, each tenant's workers join unattended.
resource "random_password" "token" {
  for_each = local.tenants

  length  = 22
  upper   = false
  special = false
}

resource "tls_private_key" "ca" {
  for_each = local.tenants

  algorithm = "RSA"
}

resource "tls_self_signed_cert" "ca" {
  for_each = local.tenants

  private_key_pem       = tls_private_key.ca[each.key].private_key_pem
  is_ca_certificate     = true
  validity_period_hours = 87600
  allowed_uses          = ["cert_signing", "digital_signature", "key_encipherment"]

  subject {
    common_name = each.key
  }
}

resource "nodeconfig_usernetes_bundle" "tenant" {
  for_each = local.tenants

  name               = each.key
  kubernetes_version = "1.34.3"
  token              = "${substr(random_password.token[each.key].result, 0, 6)}.${substr(random_password.token[each.key].result, 6, 16)}"
  ca_cert            = tls_self_signed_cert.ca[each.key].cert_pem
  ca_key             = tls_private_key.ca[each.key].private_key_pem
  labels             = { "example.com/tenant" = each.key }

  ports {
    api_server = nodeconfig_port_allocation.site.ports[each.key].api_server
    etcd       = nodeconfig_port_allocation.site.ports[each.key].etcd
    kubelet    = nodeconfig_port_allocation.site.ports[each.key].kubelet
    flannel    = nodeconfig_port_allocation.site.ports[each.key].flannel
  }

  dynamic "node" {
    for_each = local.hosts

    content {
      hostname = node.key
      host_ip  = node.value.address
      role     = node.value.role
    }
  }
}

# A host gets one cloud-config for each tenant. They add to each other.
data "cloudinit_config" "host" {
  for_each = local.hosts

  gzip          = true
  base64_encode = true

  dynamic "part" {
    for_each = local.tenants

    content {
      content_type = "text/cloud-config"
      content      = nodeconfig_usernetes_bundle.tenant[part.key].nodes[each.key].user_data
    }
  }
}

# For a new host. Put its user data in ignore_changes, since every later change comes by host_script.
output "user_data_base64" {
  sensitive = true
  value     = { for host, config in data.cloudinit_config.host : host => config.rendered }
}

output "host_ports" {
  value = { for name, bundle in nodeconfig_usernetes_bundle.tenant : name => bundle.host_ports }
}
