# ok is false, and findings has the code label-reserved.
output "result" {
  value = provider::nodeconfig::check({
    target             = "al2023"
    kubernetes_version = "1.34"
    bootstrapped_by    = "eks"
    labels             = { "node-role.kubernetes.io/gpu" = "true" }
  })
}
