terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

locals {
  batch = provider::nodeconfig::userdata({
    target             = "al2023"
    kubernetes_version = "1.34"
    bootstrapped_by    = "karpenter"
    route              = true

    taint = [
      { key = "example.com/batch", effect = "NoSchedule" },
      { key = "ebs.csi.aws.com/agent-not-ready", effect = "NoExecute", startup = true },
    ]

    labels  = { "example.com/pool" = "batch" }
    kubelet = { max_pods = 58, kube_reserved = { memory = "893Mi" }, registry_pull_qps = 20 }
    runtime = { registry_mirror = [{ registry = "docker.io", endpoints = ["https://mirror.example.com"] }] }
  }).karpenter

  # Karpenter replaces a pool's nodes even for an empty list where it had none.
  pool = { for key, value in local.batch.node_pool : key => value if length(value) > 0 }
}

output "ec2_node_class" {
  value = yamlencode({
    apiVersion = "karpenter.k8s.aws/v1"
    kind       = "EC2NodeClass"
    metadata   = { name = "batch" }
    spec = merge(local.batch.ec2_node_class, {
      role                       = "prod-node"
      amiSelectorTerms           = [{ alias = "al2023@latest" }]
      subnetSelectorTerms        = [{ tags = { "karpenter.sh/discovery" = "prod" } }]
      securityGroupSelectorTerms = [{ tags = { "karpenter.sh/discovery" = "prod" } }]
    })
  })
}

output "node_pool" {
  value = yamlencode({
    apiVersion = "karpenter.sh/v1"
    kind       = "NodePool"
    metadata   = { name = "batch" }
    spec = { template = {
      metadata = { for key, value in local.pool : key => value if key == "labels" }
      spec = merge({ for key, value in local.pool : key => value if key != "labels" }, {
        nodeClassRef = { group = "karpenter.k8s.aws", kind = "EC2NodeClass", name = "batch" }
        requirements = [{ key = "karpenter.sh/capacity-type", operator = "In", values = ["spot"] }]
      })
    } }
  })
}
