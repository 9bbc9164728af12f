resource "nodeconfig_port_allocation" "site" {
  tenants = ["alice"]
  from    = 20000
  to      = 20999
}

# A data source would wait for the allocation to be applied. The resource is checked during plan.
resource "nodeconfig_usernetes_bundle" "alice" {
  name               = "alice"
  kubernetes_version = "1.34.3"

  ports {
    api_server = nodeconfig_port_allocation.site.ports["alice"].api_server
    etcd       = nodeconfig_port_allocation.site.ports["alice"].etcd
    kubelet    = nodeconfig_port_allocation.site.ports["alice"].kubelet
    flannel    = nodeconfig_port_allocation.site.ports["alice"].flannel
  }
}
