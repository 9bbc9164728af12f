locals {
  virtual_ip = "192.0.2.100"
  manifest   = "/etc/kubernetes/manifests/kube-vip.yaml"

  # A layer for every control plane.
  kube_vip = { file = [{
    path = local.manifest
    content = yamlencode({
      apiVersion = "v1"
      kind       = "Pod"
      metadata   = { name = "kube-vip", namespace = "kube-system" }
      spec = {
        hostNetwork = true
        hostAliases = [{ ip = "127.0.0.1", hostnames = ["kubernetes"] }]
        volumes     = [{ name = "kubeconfig", hostPath = { path = "/etc/kubernetes/admin.conf" } }]
        containers = [{
          name            = "kube-vip"
          image           = "ghcr.io/kube-vip/kube-vip:v1.0.0"
          args            = ["manager"]
          securityContext = { capabilities = { add = ["NET_ADMIN", "NET_RAW"] } }
          volumeMounts    = [{ name = "kubeconfig", mountPath = "/etc/kubernetes/admin.conf" }]
          env = [for name, value in {
            address            = local.virtual_ip
            port               = "6443"
            cp_enable          = "true"
            cp_namespace       = "kube-system"
            vip_arp            = "true"
            vip_leaderelection = "true"
            vip_subnet         = "32"
          } : { name = name, value = value }]
        }]
      }
    })
  }] }
}

data "nodeconfig_userdata" "init" {
  target             = "kubeadm"
  kubernetes_version = "1.34.3"
  settings           = [local.kube_vip]

  cluster {
    endpoint = local.virtual_ip
  }

  kubeadm {
    role = "init"
  }

  # admin.conf has no rights until kubeadm has reached the cluster through the virtual IP.
  script {
    name    = "kube-vip-first"
    content = "[ -e /etc/kubernetes/admin.conf ] || sed -i '/\"path\"/s/admin.conf/super-admin.conf/' ${local.manifest}"
  }

  script {
    name    = "kube-vip-then"
    phase   = "after_kubelet"
    content = "sed -i s/super-admin.conf/admin.conf/ ${local.manifest}"
  }
}
