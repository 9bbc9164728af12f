terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
    random     = { source = "hashicorp/random" }
  }
}

locals {
  servers = { server-1 = "192.0.2.11", server-2 = "192.0.2.12", server-3 = "192.0.2.13" }
  workers = { worker-1 = "192.0.2.21", worker-2 = "192.0.2.22" }

  every_node = {
    kubelet = { system_reserved = { memory = "512Mi" } }
    runtime = { registry_mirror = [{ registry = "docker.io", endpoints = ["https://mirror.example.com"] }] }
  }

  # Servers must agree on these, so all three get one layer.
  every_server = {
    k3s   = { extra_config = { disable = ["traefik"], secrets-encryption = true } }
    taint = [{ key = "CriticalAddonsOnly", value = "true", effect = "NoExecute" }]
  }
}

resource "random_password" "token" {
  length  = 32
  special = false
}

# The cluster, described once. The token is unknown during the first plan, so this is the resource, not the data source.
resource "nodeconfig_userdata" "init" {
  target             = "k3s"
  kubernetes_version = "v1.34.6+k3s1"
  settings           = [local.every_node, local.every_server]

  cluster {
    endpoint = "k3s.example.com" # a load balancer in front of the servers
    pod_cidr = "10.244.0.0/16"
  }

  k3s {
    role              = "init"
    token             = random_password.token.result
    node_name         = "server-1"
    advertise_address = local.servers["server-1"]
  }
}

resource "nodeconfig_userdata" "server" {
  for_each = { for name, address in local.servers : name => address if name != "server-1" }

  settings = [nodeconfig_userdata.init.join, local.every_node, local.every_server]

  k3s {
    role              = "control_plane"
    node_name         = each.key
    advertise_address = each.value
  }
}

resource "nodeconfig_userdata" "worker" {
  for_each = local.workers

  settings = [nodeconfig_userdata.init.join, local.every_node]
  labels   = { "example.com/pool" = "general" }

  k3s {
    role              = "worker"
    node_name         = each.key
    advertise_address = each.value
  }
}

locals {
  nodes = merge({ server-1 = nodeconfig_userdata.init }, nodeconfig_userdata.server, nodeconfig_userdata.worker)
}

# Give each to its machine, and put it in that resource's ignore_changes, since new user data would replace the machine.
output "user_data" {
  sensitive = true
  value     = { for name, node in local.nodes : name => node.rendered }
}

# These take later changes to the running machines.
output "host_scripts" {
  sensitive = true
  value     = { for name, node in local.nodes : name => node.host_script }
}
