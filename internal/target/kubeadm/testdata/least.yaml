# The least with which a node starts itself. The contract tests build on it.
target: kubeadm
kubernetes_version: 1.34.3
kubeadm: {role: init}
