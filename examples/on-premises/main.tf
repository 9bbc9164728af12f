terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
    random     = { source = "hashicorp/random" }
    tls        = { source = "hashicorp/tls" }
  }
}

locals {
  nodes = {
    plane-1  = { role = "init", address = "192.0.2.11", settings = {} }
    worker-1 = { role = "worker", address = "192.0.2.12", settings = { labels = { "example.com/rack" = "a" } } }
    worker-2 = { role = "worker", address = "192.0.2.13", settings = { labels = { "example.com/rack" = "b" } } }
  }
  endpoint = local.nodes["plane-1"].address # or a load balancer's name
  pod_cidr = "10.244.0.0/16"

  common = {
    kubelet = { system_reserved = { memory = "512Mi" } }
  }

  # Only control planes get the keys.
  pki = {
    ca_key              = tls_private_key.key["kubernetes"].private_key_pem
    front_proxy_ca_cert = tls_self_signed_cert.ca["front-proxy"].cert_pem
    front_proxy_ca_key  = tls_private_key.key["front-proxy"].private_key_pem
    etcd_ca_cert        = tls_self_signed_cert.ca["etcd"].cert_pem
    etcd_ca_key         = tls_private_key.key["etcd"].private_key_pem
    service_account_key = tls_private_key.key["service-accounts"].private_key_pem
  }

  layers = { for name, node in local.nodes : name => [
    local.common,
    local.network[name],
    local.ssh[name],
    { kubeadm = { node_name = name, advertise_address = node.address, pki = node.role == "worker" ? null : local.pki } },
    node.settings,
  ] }
}

# The cluster, described once. The keys are unknown during the first plan, so this is the resource, not the data source.
resource "nodeconfig_userdata" "init" {
  target             = "kubeadm"
  kubernetes_version = "1.34.3"
  settings           = local.layers["plane-1"]

  cluster {
    name                  = "lab"
    endpoint              = local.endpoint
    certificate_authority = tls_self_signed_cert.ca["kubernetes"].cert_pem
    pod_cidr              = local.pod_cidr
  }

  ports {
    api_server = 16443
  }

  kubeadm {
    role      = "init"
    token     = "${substr(random_password.token.result, 0, 6)}.${substr(random_password.token.result, 6, 16)}"
    token_ttl = "0" # so that a node replaced next month still joins
  }
}

resource "nodeconfig_userdata" "joining" {
  for_each = { for name, node in local.nodes : name => node if node.role != "init" }

  settings = concat([nodeconfig_userdata.init.join], local.layers[each.key])

  kubeadm {
    role = each.value.role
  }
}

locals {
  rendered = merge({ plane-1 = nodeconfig_userdata.init }, nodeconfig_userdata.joining)
}

output "open_ports" {
  value = { for name in keys(local.nodes) : name => [for p in local.rendered[name].listening_ports : p.port if !p.loopback] }
}
