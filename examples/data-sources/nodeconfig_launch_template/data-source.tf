data "nodeconfig_launch_template" "base" {
  name    = "base"
  version = "1"
}

data "nodeconfig_userdata" "workers" {
  target             = "al2023"
  kubernetes_version = "1.34"
  bootstrapped_by    = "eks"
  existing_user_data = data.nodeconfig_launch_template.base.user_data

  labels = { "example.com/pool" = "workers" }
}
