terraform {
  required_providers {
    nodeconfig = { source = "nodeconfig/nodeconfig" }
  }
}

# The block is optional. Only the two data sources that ask EC2 use it.
provider "nodeconfig" {
  region = "us-west-2"
}
