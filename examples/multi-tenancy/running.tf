variable "running" {
  description = "The hosts that are up, each with its SSH host key. Taking one out deletes its tenants' nodes and data, so this has no default."
  type        = map(string)
}

variable "ssh_key_file" {
  description = "A private key for root on those hosts."
  type        = string
  default     = "~/.ssh/id_ed25519"
}

locals {
  running = { for pair in setproduct(local.tenants, keys(var.running)) : join("/", pair) => merge(local.hosts[pair[1]], {
    host_key = var.running[pair[1]]
    path     = "/root/nodeconfig-${pair[0]}.sh"
    script   = nodeconfig_usernetes_bundle.tenant[pair[0]].nodes[pair[1]].host_script
  }) }
}

# Control planes go first, so that waiting workers cannot take up all of the CLI's parallelism.
resource "terraform_data" "control_plane" {
  for_each   = { for key, node in local.running : key => node if node.role == "control_plane" }
  depends_on = [terraform_data.until_removed]

  triggers_replace = [sha256(each.value.script)]

  connection {
    host        = each.value.address
    host_key    = each.value.host_key
    private_key = file(pathexpand(var.ssh_key_file))
  }

  provisioner "file" {
    content     = each.value.script
    destination = each.value.path
  }

  provisioner "remote-exec" {
    inline = ["trap 'rm ${each.value.path}' EXIT", "bash ${each.value.path}"]
  }
}

resource "terraform_data" "worker" {
  for_each   = { for key, node in local.running : key => node if node.role == "worker" }
  depends_on = [terraform_data.control_plane]

  triggers_replace = [sha256(each.value.script)]

  connection {
    host        = each.value.address
    host_key    = each.value.host_key
    private_key = file(pathexpand(var.ssh_key_file))
  }

  provisioner "file" {
    content     = each.value.script
    destination = each.value.path
  }

  provisioner "remote-exec" {
    inline = ["trap 'rm ${each.value.path}' EXIT", "bash ${each.value.path}"]
  }
}

# A replacement would take the tenant down too, so this keeps its first script. That is not in input, which plans print as output.
resource "terraform_data" "until_removed" {
  for_each = local.running

  input            = merge(each.value, { script = null, ssh_key_file = var.ssh_key_file })
  triggers_replace = each.value.script

  lifecycle {
    ignore_changes = [triggers_replace]
  }

  connection {
    host        = self.input.address
    host_key    = self.input.host_key
    private_key = file(pathexpand(self.input.ssh_key_file))
  }

  provisioner "file" {
    when        = destroy
    content     = self.triggers_replace
    destination = self.input.path
  }

  provisioner "remote-exec" {
    when   = destroy
    inline = ["trap 'rm ${self.input.path}' EXIT", "bash ${self.input.path} --down"]
  }
}
