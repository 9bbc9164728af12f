terraform {
  required_providers {
    nodeconfig = { source = "registry.terraform.io/nodeconfig/nodeconfig" }
    cloudinit  = { source = "registry.terraform.io/hashicorp/cloudinit" }
  }
}

locals {
  baseline = { kubernetes_version = "1.34", labels = { "example.com/pool" = "a" }, kubelet = { event_burst = 200 } }
  taints   = { taint = [{ key = "example.com/pool", effect = "NoSchedule" }] }
}

resource "nodeconfig_userdata" "routed" {
  for_each = { karpenter = "al2023", eks = "al2023", module = "bottlerocket" }

  name            = each.key
  target          = each.value
  bootstrapped_by = each.key
  route           = true
  settings        = [local.baseline, local.taints]
  kernel_modules  = ["ip_vs"]

  script {
    name     = "harden"
    content  = "echo hardened"
    required = true
    show     = true
  }
}

resource "nodeconfig_userdata" "warned" {
  settings = merge(local.baseline, { target = "al2023", bootstrapped_by = "eks", labels = { "kubernetes.io/os" = "linux" } })
}

resource "nodeconfig_userdata" "kubeadm" {
  target             = "kubeadm"
  kubernetes_version = "1.37.2"

  at_boot = {
    "kubeadm.token"                                          = "cat /root/token"
    "labels[\"example.com/rack\"]"                           = "cat /etc/rack"
    "runtime.registry_auth[\"harbor.example.com\"].password" = "cat /root/password"
  }

  kubeadm {
    role         = "init"
    prepare_host = true
  }

  kubelet {
    feature_gates             = { DefaultPodSysctls = true }
    default_pod_sysctls       = { "net.core.somaxconn" = "4096" }
    memory_reservation_policy = "None"
    tls_curve_preferences     = [29]
  }

  runtime {
    containerd_version = 2.2

    registry_auth {
      registry = "harbor.example.com"
      username = "puller"
    }
  }

  script {
    phase    = "before_runtime"
    content  = "echo install"
    required = false
  }
}

resource "nodeconfig_usernetes_bundle" "alice" {
  settings = [local.baseline, {
    name               = "alice"
    kubernetes_version = "1.34.3"
    node               = [{ hostname = "node002", host_ip = "192.0.2.2", role = "control_plane" }]
  }]
}

# Later releases word its warnings otherwise.
resource "nodeconfig_userdata" "reworded" {
  target             = "al2023"
  kubernetes_version = "1.34"
  bootstrapped_by    = "eks"

  kubelet {
    max_pods      = 58
    extra_config  = { registryBurst = 20 }
    kube_reserved = {}

    logging {
      verbosity = 3
    }
  }
}

# An allocation made afresh would give alice the first ports. In the state bob has them.
resource "nodeconfig_port_allocation" "site" {
  tenants = ["alice", "bob"]
  from    = 20000
  to      = 20999
}

# Each terraform_data stands for a machine, which is replaced when what it was made from changes.
resource "terraform_data" "machine" {
  for_each = local.nodes

  # Without route the last two were null, and no machine can have been made from them.
  triggers_replace = sha256(jsonencode([for name in ["rendered", "rendered_base64", "parts", "sha256", "fragment", "kubeadm_config", "kubeadm_files", "karpenter", "node_group"] :
  each.value.route == null && contains(["karpenter", "node_group"], name) ? null : each.value[name]]))
}

locals {
  nodes = merge(nodeconfig_userdata.routed, { kubeadm = nodeconfig_userdata.kubeadm, warned = nodeconfig_userdata.warned, reworded = nodeconfig_userdata.reworded })
}

resource "terraform_data" "bundle_host" {
  triggers_replace = sha256(jsonencode([for name in ["nodes", "files", "env", "host_ports"] : nodeconfig_usernetes_bundle.alice[name]]))
}

resource "terraform_data" "tenant_host" {
  triggers_replace = nodeconfig_port_allocation.site.ports
}

# The CLI puts this off until apply if the resource that it reads has any change.
data "cloudinit_config" "joined" {
  dynamic "part" {
    for_each = nonsensitive(nodeconfig_userdata.reworded.parts)

    content {
      content_type = part.value.content_type
      content      = part.value.content
    }
  }
}

resource "terraform_data" "behind_cloudinit" {
  triggers_replace = sha256(data.cloudinit_config.joined.rendered)
}
