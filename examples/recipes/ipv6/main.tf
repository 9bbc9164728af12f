variable "cluster" {
  type = object({ name = string, endpoint = string, certificate_authority = string })
}

output "user_data" {
  value = provider::nodeconfig::userdata({
    target             = "al2023"
    kubernetes_version = "1.34"

    # The cluster's kubernetes_network_config[0].service_ipv6_cidr.
    cluster = merge(var.cluster, { service_cidr = "fd30:1c53:5f8a::/108" })

    # Pods get their addresses from a prefix, so the number of interfaces is no limit.
    al2023 = { max_pods_expression = "110" }
  }).rendered
}
