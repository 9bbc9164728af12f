data "nodeconfig_max_pods" "workers" {
  instance_types    = ["m5.large", "m5.xlarge"]
  prefix_delegation = true
}

data "nodeconfig_userdata" "workers" {
  target             = "al2023"
  kubernetes_version = "1.34"
  bootstrapped_by    = "module"

  kubelet {
    max_pods      = data.nodeconfig_max_pods.workers.max_pods
    kube_reserved = data.nodeconfig_max_pods.workers.kube_reserved
  }
}
