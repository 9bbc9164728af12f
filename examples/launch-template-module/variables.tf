variable "name" {
  description = "The launch template's name."
  type        = string
}

variable "target" {
  description = "al2023, bottlerocket, al2 or windows."
  type        = string
  default     = "al2023"
}

variable "kubernetes_version" {
  description = "The nodes' Kubernetes version."
  type        = string
}

variable "cluster" {
  description = "The cluster's details, for nodes with image_id. Leave it null for a managed group on EKS's AMI."
  type        = object({ name = string, endpoint = string, certificate_authority = string, service_cidr = string })
  default     = null
}

variable "image_id" {
  description = "The AMI."
  type        = string
  default     = null
}

variable "instance_type" {
  description = "The instance type."
  type        = string
  default     = null
}

variable "security_group_ids" {
  description = "The nodes' security groups."
  type        = list(string)
  default     = null
}

variable "labels" {
  description = "Node labels."
  type        = map(string)
  default     = {}
}

variable "taints" {
  description = "Node taints."
  type        = list(object({ key = string, value = optional(string), effect = string }))
  default     = []
}

variable "kubelet" {
  description = "KubeletConfiguration fields under upstream's keys. The provider checks them; an object type here would drop a misspelt key."
  type        = any
  default     = null
}

variable "registry_mirrors" {
  description = "Mirrors' URLs by registry."
  type        = map(list(string))
  default     = {}
}

variable "sysctls" {
  description = "Kernel settings."
  type        = map(string)
  default     = {}
}

variable "scripts" {
  description = "Scripts, in the order in which they run."
  type        = list(object({ name = string, content = string, phase = optional(string) }))
  default     = []
}

variable "existing_user_data" {
  description = "User data to merge with."
  type        = string
  default     = null
  sensitive   = true
}

variable "overrides" {
  description = "Settings that may win over existing_user_data."
  type        = list(string)
  default     = []
}
