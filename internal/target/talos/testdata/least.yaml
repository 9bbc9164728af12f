# The least with which a node starts itself. The contract tests build on it.
target: talos
kubernetes_version: 1.34.3
talos: {version: "1.12", role: worker}
