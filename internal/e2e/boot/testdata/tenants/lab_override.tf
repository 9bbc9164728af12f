locals {
  tenants = toset(var.lab.tenants)
  hosts   = { shared = { address = var.lab.address, role = "control_plane" } }
}

resource "nodeconfig_usernetes_bundle" "tenant" {
  source           = "/srv/usernetes"
  revision         = "main"
  container_engine = "podman"
  user             = each.key == "carol" ? "JDoe" : null
  node_image       = each.key == "carol" ? "registry.k8s.io/tenant:1" : null
  prebuilt_image   = each.key == "carol" ? null : "registry.k8s.io/tenant:1"

  volume {
    host_path = "/opt/lab"
    path      = "/opt/lab"
    read_only = true
  }
}
