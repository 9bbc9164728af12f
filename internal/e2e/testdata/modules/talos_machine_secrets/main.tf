# Stands in for siderolabs/talos's resource.
output "machine_secrets" { value = {} }
