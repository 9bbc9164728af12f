locals {
  gpu = {
    kubernetes_version = "1.34"
    bootstrapped_by    = "eks"
    route              = true
    labels             = { "example.com/pool" = "gpu" }
    taint              = [{ key = "nvidia.com/gpu", effect = "NoSchedule" }]
  }
}

# merge() each of these into a managed group of terraform-aws-eks.
output "al2023" {
  value = provider::nodeconfig::userdata(local.gpu, {
    ami_type = "AL2023_x86_64_NVIDIA"
    runtime  = { rlimit = [{ name = "memlock", soft = -1, hard = -1 }] }
  }).node_group
}

output "bottlerocket" {
  value = provider::nodeconfig::userdata(local.gpu, {
    ami_type     = "BOTTLEROCKET_x86_64_NVIDIA"
    bottlerocket = { settings = { kubelet-device-plugins = { nvidia = { time-slicing = { replicas = 4 } } } } }
  }).node_group
}
