resource "random_password" "token" {
  length  = 22
  upper   = false
  special = false
}

resource "tls_private_key" "key" {
  for_each = toset(["kubernetes", "front-proxy", "etcd", "service-accounts"])

  algorithm = "RSA"
}

resource "tls_self_signed_cert" "ca" {
  for_each = toset(["kubernetes", "front-proxy", "etcd"])

  private_key_pem       = tls_private_key.key[each.key].private_key_pem
  is_ca_certificate     = true
  validity_period_hours = 87600
  allowed_uses          = ["cert_signing", "digital_signature", "key_encipherment"]

  subject {
    common_name = each.key
  }
}
