terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
    random     = { source = "hashicorp/random" }
    tls        = { source = "hashicorp/tls" }
  }
}

locals {
  nodes = {
    plane-1  = { role = "init", address = "192.0.2.11" }
    worker-1 = { role = "worker", address = "192.0.2.12" }
    worker-2 = { role = "worker", address = "192.0.2.13" }
  }
  endpoint = local.nodes["plane-1"].address # or a load balancer's name
  token    = "${substr(random_password.token.result, 0, 6)}.${substr(random_password.token.result, 6, 16)}"
}

resource "random_password" "token" {
  length  = 22
  upper   = false
  special = false
}

resource "tls_private_key" "key" {
  for_each = toset(["kubernetes", "front-proxy", "etcd", "service-accounts"])

  algorithm = "RSA"
}

resource "tls_self_signed_cert" "ca" {
  for_each = toset(["kubernetes", "front-proxy", "etcd"])

  private_key_pem       = tls_private_key.key[each.key].private_key_pem
  is_ca_certificate     = true
  validity_period_hours = 87600
  allowed_uses          = ["cert_signing", "digital_signature", "key_encipherment"]

  subject {
    common_name = each.key
  }
}

# The keys are unknown during the first plan, so this is the resource, not the data source.
resource "nodeconfig_userdata" "node" {
  for_each = local.nodes

  target             = "kubeadm"
  kubernetes_version = "1.34.3"

  cluster {
    name                  = "lab"
    endpoint              = local.endpoint
    certificate_authority = tls_self_signed_cert.ca["kubernetes"].cert_pem
    pod_cidr              = "10.244.0.0/16"
  }

  ports {
    api_server = 16443
  }

  labels = { "example.com/rack" = "a" }

  script {
    phase   = "before_runtime"
    content = file("${path.module}/install.sh")
  }

  runtime {
    # Kubernetes' packages put the plugins here, and Debian's containerd looks elsewhere.
    extra_config = <<-TOML
      [plugins."io.containerd.grpc.v1.cri".cni]
      bin_dir = "/opt/cni/bin"
    TOML
  }

  dynamic "file" {
    for_each = local.network_files[each.key]

    content {
      path    = file.key
      content = file.value
    }
  }

  kubelet {
    system_reserved = { memory = "512Mi" }
  }

  kubeadm {
    role              = each.value.role
    prepare_host      = true
    node_name         = each.key
    advertise_address = each.value.address
    token             = local.token
    token_ttl         = "0" # so that a node replaced next month still joins

    dynamic "pki" {
      for_each = each.value.role == "worker" ? [] : [1]

      content {
        ca_key              = tls_private_key.key["kubernetes"].private_key_pem
        front_proxy_ca_cert = tls_self_signed_cert.ca["front-proxy"].cert_pem
        front_proxy_ca_key  = tls_private_key.key["front-proxy"].private_key_pem
        etcd_ca_cert        = tls_self_signed_cert.ca["etcd"].cert_pem
        etcd_ca_key         = tls_private_key.key["etcd"].private_key_pem
        service_account_key = tls_private_key.key["service-accounts"].private_key_pem
      }
    }
  }
}

# Give each to its machine: a NoCloud disk, or your hypervisor's or MAAS's user data.
output "user_data" {
  sensitive = true
  value     = { for name, node in nodeconfig_userdata.node : name => node.rendered }
}

output "open_ports" {
  value = { for name, node in nodeconfig_userdata.node : name => [for p in node.listening_ports : p.port if !p.loopback] }
}
