# Stands in for siderolabs/talos's data source. It hands its arguments on, for talosctl.
variable "cluster_name" { type = string }
variable "cluster_endpoint" { type = string }
variable "machine_type" { type = string }
variable "machine_secrets" { type = object({}) }
variable "talos_version" { type = string }
variable "kubernetes_version" { type = string }
variable "config_patches" { type = list(string) }

output "machine_configuration" {
  value = jsonencode({ patch = one(var.config_patches), version = var.talos_version, role = var.machine_type })
}
