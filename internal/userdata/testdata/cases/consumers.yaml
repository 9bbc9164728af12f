# What Karpenter, EKS and the module do to the data on its way to the node.
base: {target: al2023, kubernetes_version: "1.34", bootstrapped_by: karpenter}
cases:
  - name: eviction signals that Karpenter leaves alone
    config: {kubelet: {eviction_hard: {imagefs.inodesFree: "5%", pid.available: "5%"}}}
    rendered: ['pid.available']
  - name: a reservation that Karpenter leaves alone
    config: {kubelet: {kube_reserved: {pid: "1000"}}}
    rendered: ['pid:']
  - name: a bare cloud-config is wrapped, lest it be taken for a NodeConfig
    config:
      existing_user_data: |
        #cloud-config
        packages:
          - htop
    rendered: ['MIME-Version', 'text/cloud-config', 'htop']
    problems: [existing-rewritten]
  - name: an encoded part is decoded
    config:
      existing_user_data: |
        MIME-Version: 1.0
        Content-Type: multipart/mixed; boundary="B"

        --B
        Content-Type: text/x-shellscript
        Content-Transfer-Encoding: base64

        IyEvYmluL2Jhc2gKZWNobyByZWFkeQo=
        --B--
    rendered: ['echo ready', '!Transfer-Encoding']
    problems: [existing-rewritten]
  - name: a credential provider without patterns
    config: {target: bottlerocket, bottlerocket: {settings: {kubernetes: {credential-providers: {ecr-credential-provider: {cache-duration: "30m"}}}}}}
    problems: [value-missing enabled, value-missing image-patterns]
  - name: a Merge-Type header is dropped
    config:
      existing_user_data: |
        MIME-Version: 1.0
        Content-Type: multipart/mixed; boundary="B"

        --B
        Content-Type: text/cloud-config

        #cloud-config
        write_files:
          - {path: /etc/a.conf, content: a}
        --B
        Content-Type: text/cloud-config
        Merge-Type: list(append)+dict(recurse_array)+str()

        #cloud-config
        write_files:
          - {path: /etc/b.conf, content: b}
        --B--
    problems: [existing-shadowed merge_how]
  - name: an unknown key is dropped
    config:
      target: bottlerocket
      existing_user_data: |
        [settings.kubernetes]
        no-such-key = 1
    problems: [key-unknown Karpenter would drop it]
  - name: an eviction signal on Bottlerocket
    config:
      target: bottlerocket
      existing_user_data: |
        [settings.kubernetes.eviction-hard]
        "nodefs.available" = "12%"
    problems: ['may-be-displaced eviction-hard["nodefs', kubelet-trap memory.available]
  - name: runcmd undoes an override
    config:
      file: [{content: "new\n", path: /etc/app.conf}]
      overrides: [file]
      existing_user_data: |
        #cloud-config
        runcmd:
          - echo old >/etc/app.conf
    problems: [overwritten runcmd]
  - name: one of Karpenter's own labels
    config: {labels: {karpenter.sh/capacity-type: on-demand}}
    problems: [overwritten NodePool]
  - name: an exit before the call on Windows
    config:
      target: windows
      existing_user_data: |
        Write-Host ready
        exit 0
    problems: [existing-bootstrap never be reached]
  - name: an export that ends with its script
    config:
      target: al2
      kubernetes_version: "1.32"
      bootstrapped_by: eks
      existing_user_data: |
        MIME-Version: 1.0
        Content-Type: multipart/mixed; boundary="B"

        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        export KUBELET_EXTRA_ARGS="--node-labels=team=web"

        --B--
    problems: [target-ended, no-effect KUBELET_EXTRA_ARGS]
  - name: advice that holds under Karpenter
    config: {kubernetes_version: "1.33", kubelet: {memory_manager_policy: Static, reserved_memory: [{limits: {memory: "1124Mi"}, numa_node: 0}]}}
    problems: [kubelet-trap EC2NodeClass]
  - name: a cloud-config that the module would run as bash
    config:
      target: al2
      kubernetes_version: "1.32"
      bootstrapped_by: module
      sysctls: {vm.swappiness: 1}
      existing_user_data: |
        #cloud-config
        packages:
          - htop
    problems: [target-ended, existing-format as bash]
  - name: an eleventh part that the module would move
    config:
      bootstrapped_by: module
      kubelet: {registry_burst: 40}
      overrides: [kubelet.registry_burst]
      existing_user_data: |
        MIME-Version: 1.0
        Content-Type: multipart/mixed; boundary=B

        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        echo 0
        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        echo 1
        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        echo 2
        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        echo 3
        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        echo 4
        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        echo 5
        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        echo 6
        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        echo 7
        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        echo 8
        --B
        Content-Type: application/node.eks.aws

        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec: {kubelet: {config: {registryBurst: 20}}}
        --B--
    problems: [overwritten at most 10]
  - name: a fragment keeps its comment
    config:
      target: bottlerocket
      bootstrapped_by: module
      existing_user_data: |
        # no shell on these nodes
        [settings.host-containers.admin]
        enabled = false
    fragment: ['# no shell on these nodes']
  - name: a fragment that starts inside the table
    config:
      target: bottlerocket
      bootstrapped_by: module
      existing_user_data: |
        max-pods = 58

        [settings.kernel]
        lockdown = "integrity"
    fragment: ['max-pods = 58', '[settings.kernel]']
  - name: a last boundary without its dashes
    config:
      existing_user_data: |
        MIME-Version: 1.0
        Content-Type: multipart/mixed; boundary="B"

        --B
        Content-Type: application/node.eks.aws

        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec:
          kubelet:
            config:
              registryPullQPS: 20

        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        echo ready

        --B
    unchanged: true
  - name: an AL2 fragment
    config: {target: al2, kubernetes_version: "1.32", bootstrapped_by: module, labels: {a: b}, existing_user_data: "--use-max-pods false --kubelet-extra-args '--node-labels=team=web'"}
    problems: [target-ended]
    fragment: [--use-max-pods false, team=web, a=b]
  - name: a Windows fragment
    config: {target: windows, bootstrapped_by: module, cluster: {service_cidr: 172.20.0.0/16}, existing_user_data: "-KubeletExtraArgs '--node-labels=team=web'"}
    fragment: ["-KubeletExtraArgs '--node-labels=team=web'"]
