output "id" {
  description = "The launch template's id."
  value       = aws_launch_template.this.id
}

output "latest_version" {
  description = "Its newest version, for a node group. A literal $Latest there would show a change in every plan."
  value       = aws_launch_template.this.latest_version
}

output "preview" {
  description = "The nodes' settings, without secrets."
  value       = nodeconfig_userdata.this.preview
}
