resource "nodeconfig_port_allocation" "site" {
  tenants = ["alice", "bob"]
  from    = 20000
  to      = 20999
  exclude = ["20048", "20100-20109/udp"]
}

output "ports" {
  value = nodeconfig_port_allocation.site.ports
}
