# The least with which a node starts itself. The contract tests build on it.
target: k3s
kubernetes_version: 1.34.7
k3s: {role: init}
