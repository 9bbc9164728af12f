# The least with which a node starts itself, beside the details of an EKS cluster. The contract tests build on it.
target: bottlerocket
kubernetes_version: 1.34.3
