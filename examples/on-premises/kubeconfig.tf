resource "tls_private_key" "admin" {
  algorithm = "RSA"
}

resource "tls_cert_request" "admin" {
  private_key_pem = tls_private_key.admin.private_key_pem

  subject {
    common_name  = "admin"
    organization = "kubeadm:cluster-admins"
  }
}

resource "tls_locally_signed_cert" "admin" {
  cert_request_pem      = tls_cert_request.admin.cert_request_pem
  ca_private_key_pem    = tls_private_key.key["kubernetes"].private_key_pem
  ca_cert_pem           = tls_self_signed_cert.ca["kubernetes"].cert_pem
  validity_period_hours = 8760
  early_renewal_hours   = 720
  allowed_uses          = ["client_auth", "digital_signature"]
}

output "kubeconfig" {
  sensitive = true
  value = yamlencode({
    apiVersion      = "v1"
    kind            = "Config"
    current-context = "lab"
    contexts        = [{ name = "lab", context = { cluster = "lab", user = "admin" } }]
    clusters = [{ name = "lab", cluster = {
      server                     = "https://${local.endpoint}:16443"
      certificate-authority-data = base64encode(tls_self_signed_cert.ca["kubernetes"].cert_pem)
    } }]
    users = [{ name = "admin", user = {
      client-certificate-data = base64encode(tls_locally_signed_cert.admin.cert_pem)
      client-key-data         = base64encode(tls_private_key.admin.private_key_pem)
    } }]
  })
}
