terraform {
  required_providers {
    nodeconfig = { source = "registry.terraform.io/nodeconfig/nodeconfig" }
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
