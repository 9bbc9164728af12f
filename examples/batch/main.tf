terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

resource "nodeconfig_port_allocation" "site" {
  tenants = ["alice", "bob"]
  from    = 21000
  to      = 21999
  slots   = 4
}

# No node blocks: each job learns its hosts when it starts.
data "nodeconfig_usernetes_bundle" "jobs" {
  name               = "alice"
  kubernetes_version = "1.34.3"
  job_slots          = nodeconfig_port_allocation.site.slots
  job_port_step      = nodeconfig_port_allocation.site.job_port_step

  ports {
    api_server = nodeconfig_port_allocation.site.ports["alice"].api_server
    etcd       = nodeconfig_port_allocation.site.ports["alice"].etcd
    kubelet    = nodeconfig_port_allocation.site.ports["alice"].kubelet
    flannel    = nodeconfig_port_allocation.site.ports["alice"].flannel
  }
}

output "files" {
  sensitive = true
  value     = data.nodeconfig_usernetes_bundle.jobs.files
}
