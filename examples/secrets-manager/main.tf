terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

# The node's role needs secretsmanager:GetSecretValue on this secret.
locals {
  harbor = provider::nodeconfig::userdata({
    target             = "al2023"
    kubernetes_version = "1.34"
    bootstrapped_by    = "eks"

    runtime = {
      registry_mirror = [{ registry = "docker.io", endpoints = ["https://harbor.example.com"] }]
      registry_auth   = [{ registry = "harbor.example.com", username = "robot$nodes" }]
    }

    at_boot = {
      "runtime.registry_auth[\"harbor.example.com\"].password" = "aws secretsmanager get-secret-value --secret-id harbor --query SecretString --output text"
      "labels[\"example.com/lifecycle\"]"                      = "imds /latest/meta-data/instance-life-cycle"
    }
  })
}

# No secret is in it, so it is not sensitive.
output "user_data" {
  value = local.harbor.rendered
}
