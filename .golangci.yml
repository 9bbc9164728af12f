version: "2"

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, forbidigo, gocritic, gosec, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    depguard:
      rules:
        terraform:
          files: ["!**/internal/provider/**", "!**/internal/e2e/acceptance/**"]
          deny:
            - { pkg: github.com/hashicorp/terraform-plugin-, desc: only internal/provider knows Terraform's types }
        aws:
          files: ["!**/internal/ec2/**", "!**/internal/e2e/karpenter/**"]
          deny:
            - { pkg: github.com/aws/, desc: only internal/ec2 may reach AWS }
        offline:
          files: ["!$test", "!**/internal/e2e/**", "!**/internal/testkit/**"]
          deny:
            - { pkg: net/http, desc: checking and rendering do no I/O }
            - { pkg: os/exec, desc: checking and rendering do no I/O }
            - { pkg: compress/gzip, desc: its bytes change with the Go release; use encode/blob }
            - { pkg: k8s.io/api/, desc: it would slow every start of the provider }
            - { pkg: github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit, desc: it is for tests }
            - { pkg: github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e, desc: it is for tests }
        encode:
          files: ["**/internal/encode/*/*.go"]
          list-mode: lax
          allow:
            - github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode
            - github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem
            - github.com/nodeconfig/terraform-provider-nodeconfig/internal/value
          deny:
            - { pkg: github.com/nodeconfig/terraform-provider-nodeconfig/internal/, desc: formats know nothing of nodes }
        targets:
          files: ["**/internal/target/*/*.go", "!$test"]
          deny:
            - { pkg: github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/, desc: targets do not import each other }
    forbidigo:
      analyze-types: true
      forbid:
        - { pattern: '^problem\.Path\.(Steps|Kind|Pos)$', msg: "a path says where to report; what a rule needs to know belongs in the entry, change or command" }
    gosec:
      excludes:
        - G115 # the conversions are of lengths and line numbers, which the input limits bound
        - G204 # the tests start the programs that they test
        - G301 # files in the sandbox must be readable by its user
        - G302
        - G304 # the generators and tests read the files that they are given
        - G306
  exclusions:
    rules:
      - { path: "internal/(problem|layer|provider)/", linters: [forbidigo] } # they turn a path into text, or into the CLI's own
      - { path: "e2e/|testkit/|docgen/|genfields/|_test.go", linters: [gosec], text: "G101|G70" } # made-up credentials, and the developer's own paths

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/nodeconfig/terraform-provider-nodeconfig]
