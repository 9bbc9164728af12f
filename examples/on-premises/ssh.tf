resource "tls_private_key" "login" {
  algorithm = "ED25519"
}

# Without a known host key, a provisioner would hand the node's secrets to whoever answers.
resource "tls_private_key" "host" {
  for_each = local.nodes

  algorithm = "ED25519"
}

locals {
  ssh = { for name in keys(local.nodes) : name => { file = [
    { path = "/etc/ssh/keys/root", content = tls_private_key.login.public_key_openssh },
    { path = "/etc/ssh/node_key", content = tls_private_key.host[name].private_key_openssh, mode = "0600" },
    { path = "/etc/ssh/sshd_config.d/10-node.conf", content = "HostKey /etc/ssh/node_key\nAuthorizedKeysFile .ssh/authorized_keys /etc/ssh/keys/%u\n" },
  ] } }
}

output "login_key" {
  sensitive = true
  value     = tls_private_key.login.private_key_openssh
}

output "known_hosts" {
  value = join("", [for name, node in local.nodes : "${node.address} ${tls_private_key.host[name].public_key_openssh}"])
}
