version: 2

updates:
  - package-ecosystem: gomod
    directory: /
    schedule:
      interval: weekly
    groups:
      aws:
        patterns: ["github.com/aws/*"]
      kubernetes:
        patterns: ["k8s.io/*"]
      terraform:
        patterns: ["github.com/hashicorp/*"]
    ignore:
      # The kubelet's inputs are generated from these modules, so a new minor release needs `make follow` too.
      - dependency-name: "k8s.io/*"
        update-types: ["version-update:semver-minor"]

  - package-ecosystem: gomod
    directories: [/tools, /internal/e2e/karpenter, /internal/e2e/k3s]
    schedule:
      interval: weekly

  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: weekly
    groups:
      actions:
        patterns: ["*"]
