# The least with which a node starts itself. The contract tests build on it.
target: rke2
kubernetes_version: 1.34.7
rke2: {role: init}
