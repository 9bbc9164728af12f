# Stands in for cloudposse's node group, which takes one whole document in base64.
variable "name" {}
variable "cluster_name" {}
variable "subnet_ids" {}
variable "ami_type" {}
variable "instance_types" {}
variable "desired_size" {}
variable "min_size" {}
variable "max_size" {}

variable "userdata_override_base64" {
  type = list(string)

  validation {
    condition     = length(var.userdata_override_base64) == 1 && can(base64decode(var.userdata_override_base64[0]))
    error_message = "One document, in base64 and not compressed."
  }
}
