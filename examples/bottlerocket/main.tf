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
    version = "1.54.0"

    settings = {
      bootstrap-containers = {
        prepare = {
          source    = "registry.example.com/bootstrap:1" # an image that runs its user data
          mode      = "once"
          essential = true
          user-data = base64encode("#!/bin/bash\necho ready\n")
        }
      }
    }
  }
}
