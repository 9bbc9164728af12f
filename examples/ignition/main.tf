terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
    ct         = { source = "poseidon/ct" }
  }
}

locals {
  kubernetes = "1.34.3"
}

# Users, disks and system extensions stay in Butane. This extension has kubeadm, the kubelet and kubectl.
data "ct_config" "base" {
  strict  = true
  content = <<-EOT
    variant: flatcar
    version: 1.1.0
    storage:
      files:
        - path: /opt/extensions/kubernetes.raw
          contents:
            source: https://extensions.flatcar.org/extensions/kubernetes-v${local.kubernetes}-x86-64.raw
      links:
        - path: /etc/extensions/kubernetes.raw
          target: /opt/extensions/kubernetes.raw
  EOT
}

data "nodeconfig_userdata" "plane" {
  target             = "kubeadm"
  kubernetes_version = local.kubernetes
  os                 = "flatcar"
  existing_user_data = data.ct_config.base.rendered

  kubeadm {
    role = "init"
  }

  kubelet {
    system_reserved = { memory = "512Mi" }
  }
}

# Give this to the machine, where ct_config's rendered went before.
output "ignition" {
  sensitive = true
  value     = data.nodeconfig_userdata.plane.rendered
}
