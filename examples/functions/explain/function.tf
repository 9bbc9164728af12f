locals {
  baseline = {
    target             = "al2023"
    kubernetes_version = "1.34"
    bootstrapped_by    = "eks"
    kubelet            = { eviction_hard = { "memory.available" = "500Mi" } }
  }
  workers = { kubelet = { eviction_hard = { "memory.available" = "750Mi" } } }
}

# A plan shows this as a readable diff, also where only kubernetes_version has changed:
#   "kubelet.eviction_hard[\"memory.available\"]" = { from = "layer 2", value = "750Mi" }
#   "kubelet.protect_kernel_defaults"             = { from = "image", value = true }
output "workers" {
  value = provider::nodeconfig::explain(local.baseline, local.workers)
}
