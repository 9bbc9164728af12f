terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

# No node blocks: each job learns its hosts when it starts.
data "nodeconfig_usernetes_bundle" "jobs" {
  name               = "alice"
  kubernetes_version = "1.34.3"
  job_slots          = 4

  ports {
    api_server = 21000
    etcd       = 21001
    kubelet    = 21002
    flannel    = 21003
  }
}

output "files" {
  sensitive = true
  value     = data.nodeconfig_usernetes_bundle.jobs.files
}
