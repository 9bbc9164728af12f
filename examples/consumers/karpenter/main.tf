terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

data "nodeconfig_userdata" "default" {
  target             = "al2023"
  kubernetes_version = "1.34"
  bootstrapped_by    = "karpenter"

  kubelet {
    registry_pull_qps = 20
  }

  runtime {
    registry_mirror {
      registry  = "docker.io"
      endpoints = ["https://mirror.example.com"]
    }
  }
}

output "ec2_node_class" {
  sensitive = true
  value = yamlencode({
    apiVersion = "karpenter.k8s.aws/v1"
    kind       = "EC2NodeClass"
    metadata   = { name = "default" }
    spec = {
      role                       = "prod-node"
      amiSelectorTerms           = [{ alias = "al2023@latest" }]
      subnetSelectorTerms        = [{ tags = { "karpenter.sh/discovery" = "prod" } }]
      securityGroupSelectorTerms = [{ tags = { "karpenter.sh/discovery" = "prod" } }]

      # Karpenter schedules by these, so they go here. Taints go in the NodePool.
      kubelet  = { maxPods = 58 }
      userData = data.nodeconfig_userdata.default.rendered
    }
  })
}
