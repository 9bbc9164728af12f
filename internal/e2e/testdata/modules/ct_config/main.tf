# Stands in for poseidon/ct's data source, for a Butane config whose keys are Ignition's own.
variable "content" { type = string }
variable "strict" { type = bool }

output "rendered" {
  value = jsonencode({ ignition = { version = "3.4.0" }, storage = yamldecode(var.content).storage })
}
