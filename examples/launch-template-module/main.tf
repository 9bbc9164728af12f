terraform {
  required_version = ">= 1.5"

  required_providers {
    aws        = { source = "hashicorp/aws" }
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

resource "nodeconfig_userdata" "this" {
  target             = var.target
  kubernetes_version = var.kubernetes_version
  bootstrapped_by    = var.cluster == null ? "eks" : "self"
  existing_user_data = var.existing_user_data
  overrides          = var.overrides
  labels             = var.labels
  sysctls            = var.sysctls

  dynamic "cluster" {
    for_each = var.cluster[*]

    content {
      name                  = cluster.value.name
      endpoint              = cluster.value.endpoint
      certificate_authority = cluster.value.certificate_authority
      service_cidr          = cluster.value.service_cidr
    }
  }

  dynamic "taint" {
    for_each = var.taints

    content {
      key    = taint.value.key
      value  = taint.value.value
      effect = taint.value.effect
    }
  }

  kubelet {
    extra_config = var.kubelet
  }

  runtime {
    dynamic "registry_mirror" {
      for_each = var.registry_mirrors

      content {
        registry  = registry_mirror.key
        endpoints = registry_mirror.value
      }
    }
  }

  dynamic "script" {
    for_each = var.scripts

    content {
      name    = script.value.name
      content = script.value.content
      phase   = script.value.phase
    }
  }
}

resource "aws_launch_template" "this" {
  name                   = var.name
  image_id               = var.image_id
  instance_type          = var.instance_type
  vpc_security_group_ids = var.security_group_ids
  user_data              = nodeconfig_userdata.this.rendered_base64
  update_default_version = true

  metadata_options {
    http_tokens = "required"
  }

  lifecycle {
    precondition {
      condition     = (var.cluster == null) == (var.image_id == null)
      error_message = "Set cluster and image_id together. EKS adds the cluster details only when it picks the AMI."
    }
  }
}
