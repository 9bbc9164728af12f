locals {
  baseline = {
    kubernetes_version = "1.34.3"
    labels             = { "example.com/baseline" = "2" }
    sysctls            = { "net.core.somaxconn" = "8192" }
    kubelet            = { pod_pids_limit = 4096, container_log_max_size = "50Mi" }
    runtime            = { registry_mirror = [{ registry = "docker.io", endpoints = ["https://mirror.example.com"] }] }
  }

  systems = {
    al2023       = { target = "al2023", bootstrapped_by = "eks" }
    bottlerocket = { target = "bottlerocket", bootstrapped_by = "eks" }
    kubeadm      = { target = "kubeadm", kubeadm = { role = "init" } }
  }
}

output "user_data" {
  value = { for name, system in local.systems : name => provider::nodeconfig::userdata(local.baseline, system).rendered }
}

output "settings" {
  value = { for name, system in local.systems : name => provider::nodeconfig::explain(local.baseline, system) }
}
