mock_provider "aws" {}

variables {
  name               = "workers"
  kubernetes_version = "1.34"
  labels             = { "example.com/pool" = "workers" }
}

run "managed_group" {
  command = plan

  variables {
    kubelet          = { evictionHard = { "memory.available" = "500Mi" } }
    registry_mirrors = { "docker.io" = ["https://mirror.example.com"] }
    scripts          = [{ name = "hello", content = "echo hello" }]
  }

  assert {
    condition     = startswith(base64decode(aws_launch_template.this.user_data), "MIME-Version") && length(nodeconfig_userdata.this.parts) == 3
    error_message = "EKS needs MIME, here with a NodeConfig, the files and the script."
  }

  assert {
    condition     = jsondecode(nodeconfig_userdata.this.effective_kubelet_config).evictionHard["memory.available"] == "500Mi"
    error_message = "The kubelet variable was not forwarded."
  }
}

run "own_image" {
  command = plan

  variables {
    target   = "bottlerocket"
    image_id = "ami-0123456789abcdef0"
    taints   = [{ key = "batch", effect = "NO_SCHEDULE" }]
    cluster = {
      name                  = "prod"
      endpoint              = "https://prod.example.com"
      certificate_authority = "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJPRENCNjZBREFnRUNBaFFWR1FvZWdjRzJuSXYxb21ySDZHb2txN1llalRBRkJnTXJaWEF3RVRFUE1BMEcKQTFVRUF3d0djMkZ0Y0d4bE1DQVhEVEkyTVRJeU5UQTBORGsxTkZvWUR6SXhNall4TWpBeE1EUTBPVFUwV2pBUgpNUTh3RFFZRFZRUUREQVp6WVcxd2JHVXdLakFGQmdNclpYQURJUUR0elVxR1JDUXJVVFFQUDVkbmRMTjZtdTg1CnBZR0VGZXdxbERiRjBsaWprcU5UTUZFd0hRWURWUjBPQkJZRUZNOUNPOEhybURBZEtuQXJHS21qZzRNKzBWMXIKTUI4R0ExVWRJd1FZTUJhQUZNOUNPOEhybURBZEtuQXJHS21qZzRNKzBWMXJNQThHQTFVZEV3RUIvd1FGTUFNQgpBZjh3QlFZREsyVndBMEVBamJTeUJobGF1SFV6OEJUNkNtT01yOS9mRFJzODVxUHBSTHlaQWd2RFFjSC9aRmtmCnhWSG9uY0hjOE1kZmFsTUpJUTBQNzYvNHZBTk0zWDNjZTIzQ0RBPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo="
      service_cidr          = "172.20.0.0/16"
    }
  }

  assert {
    condition     = strcontains(nodeconfig_userdata.this.rendered, "batch = [\":NoSchedule\"]") && strcontains(nodeconfig_userdata.this.rendered, "cluster-name = \"prod\"")
    error_message = "The taint or the cluster was not forwarded."
  }
}

run "image_without_cluster" {
  command = plan

  variables {
    image_id = "ami-0123456789abcdef0"
  }

  expect_failures = [aws_launch_template.this]
}
