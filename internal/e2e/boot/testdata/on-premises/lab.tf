variable "lab" {
  type = object({
    nodes  = map(object({ role = string, address = string, vm = bool }))
    mirror = object({ host = string, certificate = string, username = string, password = string, proxy = string })
  })
}

variable "rack" {
  default = "a"
}

locals {
  # kubeadm adds etcd members on the standard ports alone.
  moves_etcd = !contains(values(var.lab.nodes)[*].role, "control_plane")

  # One setting of every kind. The other control planes get their ports from the init node.
  lab_settings = { for name, node in var.lab.nodes : name => {
    labels      = { "example.com/rack" = var.rack }
    taint       = [{ key = "example.com/slow", effect = "PreferNoSchedule" }]
    trusted_cas = [var.lab.mirror.certificate]

    ports = {
      kubelet            = 20000 + split(".", node.address)[3]
      controller_manager = node.role == "init" ? 20257 : null
      scheduler          = node.role == "init" ? 20259 : null
      etcd               = node.role == "init" && local.moves_etcd ? 12379 : null
      etcd_peer          = node.role == "init" && local.moves_etcd ? 12380 : null
      etcd_metrics       = node.role == "init" ? 12381 : null
    }

    sysctls = merge(
      { "net.core.somaxconn" = 5000, "net.bridge.bridge-nf-call-arptables" = 0 },
      node.vm ? { "vm.max_map_count" = 262144, "net.ipv4.vs.conn_reuse_mode" = 0, "net.sctp.rto_min" = 500, "sunrpc.tcp_slot_table_entries" = 16 } : {},
    )

    kubelet = {
      max_pods      = 30 + split(".", node.address)[3]
      eviction_hard = { "memory.available" = "200Mi", "nodefs.available" = "100Mi" }
    }

    proxy = {
      https    = var.lab.mirror.proxy
      no_proxy = ["192.0.2.0/24", "registry.k8s.io"]
    }

    runtime = {
      registry_mirror = [{ registry = "docker.io", endpoints = ["https://${var.lab.mirror.host}"], fallback = false }]
      registry_auth   = [{ registry = var.lab.mirror.host, username = var.lab.mirror.username, password = var.lab.mirror.password }]
      rlimit          = [{ name = "memlock", soft = 32768, hard = 49152 }]
    }

    file = [{ path = "/etc/lab/greeting", mode = "0640", content = "héllo from ${name}" }]

    # In the other order than they run.
    script = [for phase in ["after_kubelet", "before_kubelet"] : {
      phase   = phase
      content = "echo ${phase} $(test -e /etc/kubernetes/kubelet.conf && echo joined || echo alone) >>/var/log/order"
    }]
  } }
}

output "nodes" {
  sensitive = true
  value = { for name, node in local.nodes : name => merge(node.settings, {
    role                     = node.role
    certificate_authority    = tls_self_signed_cert.ca["kubernetes"].cert_pem
    effective_kubelet_config = local.rendered[name].effective_kubelet_config
    listening_ports          = local.rendered[name].listening_ports
  }) }
}
