data "nodeconfig_max_pods" "workers" {
  instance_types    = ["m5.large", "m5.xlarge"]
  prefix_delegation = true
}

output "node_group" {
  value = provider::nodeconfig::userdata({
    ami_type           = "AL2023_x86_64_STANDARD"
    kubernetes_version = "1.34"
    bootstrapped_by    = "eks"

    kubelet = {
      max_pods      = data.nodeconfig_max_pods.workers.max_pods
      kube_reserved = data.nodeconfig_max_pods.workers.kube_reserved
    }
  }).node_group
}
