# The least with which a node starts itself, beside the details of an EKS cluster. The contract tests build on it.
target: al2
kubernetes_version: 1.32.3
ignore_checks: [target-ended]
