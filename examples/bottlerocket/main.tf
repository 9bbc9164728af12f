terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

data "nodeconfig_userdata" "node" {
  target             = "bottlerocket"
  kubernetes_version = "1.34"
  bootstrapped_by    = "eks"

  bottlerocket {
    version  = "1.54.0"
    settings = { kernel = { lockdown = "integrity" } }
  }

  script {
    name     = "cache"
    required = true
    show     = true
    content  = "mkdir -p /.bottlerocket/rootfs/mnt/cache"
  }
}
