# A machine keeps the user data that it was first given, since new user data would replace it.
resource "terraform_data" "first_boot" {
  for_each = local.nodes

  # Not in input, since a plan prints that again as output, which is not sensitive.
  triggers_replace = { role = each.value.role, address = each.value.address, user_data = local.rendered[each.key].rendered }

  lifecycle {
    ignore_changes = [triggers_replace.user_data]
  }
}

# Give each to its machine.
output "user_data" {
  sensitive = true
  value     = { for name, held in terraform_data.first_boot : name => held.triggers_replace.user_data }
}

output "host_scripts" {
  sensitive = true
  value     = { for name, node in local.rendered : name => node.host_script }
}

variable "booted" {
  description = "The nodes whose machines are up."
  type        = set(string)
  default     = []
}

# Every later change goes over SSH. Add the machine's id to the triggers, so that a rebuilt one catches up.
resource "terraform_data" "configuration" {
  for_each = var.booted

  triggers_replace = [sha256(local.rendered[each.key].host_script)]

  connection {
    host        = local.nodes[each.key].address
    user        = "root"
    private_key = tls_private_key.login.private_key_openssh
    host_key    = tls_private_key.host[each.key].public_key_openssh
    agent       = false
  }

  # In two steps, since the CLI hides the output of a provisioner that has a sensitive value.
  provisioner "file" {
    content     = local.rendered[each.key].host_script
    destination = "/root/nodeconfig.sh"
  }

  provisioner "remote-exec" {
    inline = ["trap 'rm /root/nodeconfig.sh' EXIT", "bash /root/nodeconfig.sh"]
  }
}
