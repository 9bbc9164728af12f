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

    labels  = { "example.com/pool" = "batch" }
    taint   = [{ key = "example.com/batch", effect = "NoSchedule" }]
    kubelet = { max_pods = 58, kube_reserved = { memory = "893Mi" }, registry_pull_qps = 20 }
    runtime = { registry_mirror = [{ registry = "docker.io", endpoints = ["https://mirror.example.com"] }] }
  }).karpenter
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
      metadata = { labels = local.batch.node_pool.labels }
      spec = {
        taints       = local.batch.node_pool.taints
        nodeClassRef = { group = "karpenter.k8s.aws", kind = "EC2NodeClass", name = "batch" }
        requirements = [{ key = "karpenter.sh/capacity-type", operator = "In", values = ["spot"] }]
      }
    } }
  })
}
