terraform {
  required_providers {
    nodeconfig = { source = "registry.terraform.io/nodeconfig/nodeconfig" }
  }
}

locals {
  baseline = { labels = { "example.com/pool" = "a", "example.com/old" = "b" }, kubelet = { event_burst = 200 } }
}

resource "nodeconfig_userdata" "routed" {
  ami_type           = "AL2023_x86_64_NVIDIA"
  kubernetes_version = "1.38"
  bootstrapped_by    = "karpenter"
  route              = true
  settings           = local.baseline
  unset              = ["labels[\"example.com/old\"]"]

  taint {
    key     = "example.com/not-ready"
    effect  = "NoExecute"
    startup = true
  }

  kubelet {
    server_certificate_key_algorithm = "RSA-3072"
  }
}

resource "nodeconfig_userdata" "k3s" {
  target             = "k3s"
  kubernetes_version = "v1.34.6+k3s1"

  cluster {
    endpoint = "k3s.example.com"
  }

  k3s {
    role         = "init"
    token        = "a-token"
    extra_config = { disable = ["traefik"] }
  }
}

resource "nodeconfig_userdata" "ignition" {
  target             = "rke2"
  kubernetes_version = "v1.34.6+rke2r1"
  os                 = "flatcar"

  rke2 {
    role = "init"
  }
}

resource "nodeconfig_userdata" "talos" {
  target             = "talos"
  kubernetes_version = "1.34"
  settings           = local.baseline

  talos {
    version = "1.12"
    role    = "worker"
  }
}

resource "nodeconfig_port_allocation" "site" {
  tenants = ["alice", "bob"]
  from    = 20000
  to      = 20999
  slots   = 2
}

resource "nodeconfig_usernetes_bundle" "alice" {
  name               = "alice"
  kubernetes_version = "1.34.3"
  job_slots          = 2
  job_port_step      = nodeconfig_port_allocation.site.job_port_step
  settings           = { ports = nodeconfig_port_allocation.site.ports["alice"] }

  volume {
    host_path = "/scratch"
    path      = "/scratch"
  }
}

# Each terraform_data stands for a machine, which is replaced when what it was made from changes.
resource "terraform_data" "machine" {
  for_each = {
    routed   = nodeconfig_userdata.routed
    k3s      = nodeconfig_userdata.k3s
    ignition = nodeconfig_userdata.ignition
    talos    = nodeconfig_userdata.talos
  }

  triggers_replace = sha256(jsonencode([for name in ["rendered", "host_script", "join", "karpenter"] : each.value[name]]))
}

resource "terraform_data" "bundle_host" {
  triggers_replace = sha256(jsonencode(nodeconfig_usernetes_bundle.alice.files))
}
