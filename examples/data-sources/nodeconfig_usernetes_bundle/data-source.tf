data "nodeconfig_usernetes_bundle" "alice" {
  name               = "alice"
  kubernetes_version = "1.34.3"
  ports_in_use       = ["16443/tcp", "18472/udp"]

  ports {
    api_server = 26443
    etcd       = 22379
    kubelet    = 20250
    flannel    = 28472
  }

  node {
    hostname = "node002"
    host_ip  = "192.0.2.2"
    role     = "control_plane"
  }
}

output "host_ports" {
  value = data.nodeconfig_usernetes_bundle.alice.host_ports
}
