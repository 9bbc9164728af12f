terraform {
  required_providers {
    nodeconfig = { source = "registry.terraform.io/nodeconfig/nodeconfig" }
    cloudinit  = { source = "registry.terraform.io/hashicorp/cloudinit" }
  }
}

resource "nodeconfig_userdata" "eks" {
  for_each = toset(["al2023", "bottlerocket", "al2", "windows"])

  target             = each.key
  kubernetes_version = "1.32"
  ignore_checks      = ["target-ended"]
  labels             = { "example.com/pool" = "a" }

  cluster {
    name                  = "prod"
    endpoint              = "https://prod.example.com"
    certificate_authority = "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJPRENCNjZBREFnRUNBaFFWR1FvZWdjRzJuSXYxb21ySDZHb2txN1llalRBRkJnTXJaWEF3RVRFUE1BMEcKQTFVRUF3d0djMkZ0Y0d4bE1DQVhEVEkyTVRJeU5UQTBORGsxTkZvWUR6SXhNall4TWpBeE1EUTBPVFUwV2pBUgpNUTh3RFFZRFZRUUREQVp6WVcxd2JHVXdLakFGQmdNclpYQURJUUR0elVxR1JDUXJVVFFQUDVkbmRMTjZtdTg1CnBZR0VGZXdxbERiRjBsaWprcU5UTUZFd0hRWURWUjBPQkJZRUZNOUNPOEhybURBZEtuQXJHS21qZzRNKzBWMXIKTUI4R0ExVWRJd1FZTUJhQUZNOUNPOEhybURBZEtuQXJHS21qZzRNKzBWMXJNQThHQTFVZEV3RUIvd1FGTUFNQgpBZjh3QlFZREsyVndBMEVBamJTeUJobGF1SFV6OEJUNkNtT01yOS9mRFJzODVxUHBSTHlaQWd2RFFjSC9aRmtmCnhWSG9uY0hjOE1kZmFsTUpJUTBQNzYvNHZBTk0zWDNjZTIzQ0RBPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo="
    service_cidr          = "172.20.0.0/16"
  }

  taint {
    key    = "example.com/pool"
    effect = "NO_SCHEDULE"
  }

  kubelet {
    event_record_qps = 0
    eviction_hard    = { "memory.available" = "500Mi" }
    extra_config     = [{ registryBurst = 20 }, "kubeAPIQPS: 60"]
  }
}

resource "nodeconfig_userdata" "kubeadm" {
  target             = "kubeadm"
  kubernetes_version = "1.34.3"
  gzip               = true

  ports {
    api_server = 16443
    scheduler  = 11259
  }

  kubeadm {
    role = "init"
  }

  script {
    content = "echo hello"
  }
}

resource "nodeconfig_port_allocation" "site" {
  tenants = ["alice", "bob"]
  from    = 20000
  to      = 20999
  exclude = ["20001"]
}

resource "nodeconfig_usernetes_bundle" "alice" {
  name               = "alice"
  kubernetes_version = "1.34.3"

  ports {
    api_server = nodeconfig_port_allocation.site.ports["alice"].api_server
  }

  node {
    hostname = "node002"
    host_ip  = "192.0.2.2"
    role     = "control_plane"
  }
}

# Each terraform_data stands for a machine, which is replaced when what it was made from changes.
resource "terraform_data" "machine" {
  for_each = local.nodes

  triggers_replace = sha256(jsonencode([for name in ["rendered", "rendered_base64", "parts", "sha256", "fragment", "kubeadm_config", "kubeadm_files"] : each.value[name]]))
}

locals {
  nodes = merge(nodeconfig_userdata.eks, { kubeadm = nodeconfig_userdata.kubeadm })
}

resource "terraform_data" "bundle_host" {
  triggers_replace = sha256(jsonencode([for name in ["nodes", "files", "env", "host_ports"] : nodeconfig_usernetes_bundle.alice[name]]))
}

resource "terraform_data" "tenant_host" {
  triggers_replace = nodeconfig_port_allocation.site.ports
}

# The CLI puts this off until apply if the resource that it reads has any change.
data "cloudinit_config" "joined" {
  dynamic "part" {
    for_each = nonsensitive(nodeconfig_userdata.eks["al2023"].parts)

    content {
      content_type = part.value.content_type
      content      = part.value.content
    }
  }
}

resource "terraform_data" "behind_cloudinit" {
  triggers_replace = sha256(data.cloudinit_config.joined.rendered)
}
