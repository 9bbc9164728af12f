data "nodeconfig_userdata" "init" {
  target             = "kubeadm"
  kubernetes_version = "1.34.3"

  kubeadm {
    role = "init"

    # It stands for https://pkgs.k8s.io. containerd comes from the host's own sources.
    package_repository = "https://mirror.example.com/kubernetes"

    # The pause image moves with the others. The output join passes it and the repository on.
    extra_config = {
      kind            = "ClusterConfiguration"
      imageRepository = "registry.example.com/kubernetes"
    }
  }

  runtime {
    registry_mirror {
      registry  = "docker.io"
      endpoints = ["https://registry.example.com"]
      fallback  = false
    }
  }
}
