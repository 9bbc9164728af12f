# Existing data as people have it, judged as its real reader reads it.
base: {target: al2023, kubernetes_version: "1.34"}
cases:
  - name: AL2's kubelet config on AL2023
    config:
      bootstrapped_by: karpenter
      existing_user_data: |
        #!/bin/bash
        f=/etc/kubernetes/kubelet/kubelet-config.json
        jq '.registryBurst = 40' $f > /tmp/k.json && mv /tmp/k.json $f
    problems: [no-effect kubelet-config.json]
  - name: AL2's variable in a drop-in on AL2023
    config:
      bootstrapped_by: eks
      existing_user_data: |
        MIME-Version: 1.0
        Content-Type: multipart/mixed; boundary="B"

        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        mkdir -p /etc/systemd/system/kubelet.service.d
        cat > /etc/systemd/system/kubelet.service.d/50-extra.conf <<'EOF'
        [Service]
        Environment="KUBELET_EXTRA_ARGS=--node-labels=team=web"
        EOF

        --B--
    problems: [no-effect KUBELET_EXTRA_ARGS]
  - name: AL2's exports on AL2023
    config:
      bootstrapped_by: eks
      existing_user_data: |
        MIME-Version: 1.0
        Content-Type: multipart/mixed; boundary="B"

        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        cat > /etc/profile.d/node.sh <<'EOF'
        export USE_MAX_PODS=false
        export KUBELET_EXTRA_ARGS="--max-pods=90"
        EOF

        --B--
    problems: [no-effect USE_MAX_PODS, no-effect KUBELET_EXTRA_ARGS]
  - name: a label for a list in runcmd
    config:
      target: al2
      kubernetes_version: "1.32"
      labels: {example.com/added: "yes"}
      existing_user_data: |
        #cloud-config
        runcmd:
          - [/etc/eks/bootstrap.sh, demo, --kubelet-extra-args, "--node-labels=team=web"]
    problems: [target-ended]
    rendered: ['team=web', 'example.com/added=yes']
  - name: a label beside a template
    config:
      target: kubeadm
      kubernetes_version: "1.34.3"
      labels: {example.com/added: "yes"}
      existing_user_data: |
        ## template: jinja
        #cloud-config
        write_files:
          - path: /etc/kubeadm.yaml
            content: |
              apiVersion: kubeadm.k8s.io/v1beta4
              kind: JoinConfiguration
              discovery:
                bootstrapToken:
                  apiServerEndpoint: 192.0.2.10:6443
                  token: abcdef.0123456789abcdef
                  caCertHashes: ["CA_HASH"]
              nodeRegistration:
                name: '{{ ds.meta_data.local_hostname }}'
        runcmd:
          - kubeadm join --config /etc/kubeadm.yaml
    problems: [existing-computed]
    rendered: ['local_hostname', 'example.com/added=yes']
  - name: settings beside a call with flags alone
    config:
      target: kubeadm
      kubernetes_version: "1.34.3"
      kubelet: {max_pods: 60}
      labels: {example.com/added: "yes"}
      existing_user_data: |
        #!/bin/bash
        kubeadm join 192.0.2.10:6443 --token abcdef.0123456789abcdef --discovery-token-ca-cert-hash CA_HASH
    rendered: ['maxPods', 'example.com/added=yes']
  - name: an indented last boundary
    config:
      target: al2
      kubernetes_version: "1.32"
      existing_user_data: |
        MIME-Version: 1.0
        Content-Type: multipart/mixed; boundary="B"

        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        /etc/eks/bootstrap.sh demo

         --B
    problems: [target-ended, existing-flaw indented]
    unchanged: true
  - name: a boundary without quotes
    config:
      target: al2
      kubernetes_version: "1.32"
      existing_user_data: |
        MIME-Version: 1.0
        Content-Type: multipart/mixed; boundary=//

        --//
        Content-Type: text/x-shellscript

        #!/bin/bash
        /etc/eks/bootstrap.sh demo

        --//--
    problems: [target-ended]
    unchanged: true
  - name: a call in a template
    config:
      target: al2
      kubernetes_version: "1.32"
      existing_user_data: |
        ## template: jinja
        #cloud-config
        runcmd:
          - [hostnamectl, set-hostname, node-{{ v1.instance_id }}]
          - /etc/eks/bootstrap.sh demo
    problems: [target-ended]
    unchanged: true
  - name: a config with a variable is not replaced
    config:
      target: kubeadm
      kubernetes_version: "1.34.3"
      labels: {example.com/added: "yes"}
      existing_user_data: |
        #!/bin/bash
        TOKEN=$(cat /run/secrets/join-token)
        cat > /root/join.yaml <<EOF
        apiVersion: kubeadm.k8s.io/v1beta4
        kind: JoinConfiguration
        discovery:
          bootstrapToken:
            apiServerEndpoint: 192.0.2.10:6443
            token: $TOKEN
            caCertHashes: ["CA_HASH"]
        EOF
        kubeadm join --config /root/join.yaml
    problems: [existing-computed]
    rendered: ['token: $TOKEN', 'example.com/added=yes', '!path: /root/join.yaml', '!/dev/null /root/join.yaml']
  - name: a file that kubeadm writes over
    config:
      target: kubeadm
      kubernetes_version: "1.34.3"
      existing_user_data: |
        #cloud-config
        write_files:
          - path: /var/lib/kubelet/config.yaml
            content: |
              apiVersion: kubelet.config.k8s.io/v1beta1
              kind: KubeletConfiguration
              maxPods: 60
          - path: /etc/kubeadm.yaml
            content: |
              apiVersion: kubeadm.k8s.io/v1beta4
              kind: ClusterConfiguration
              kubernetesVersion: v1.34.3
        runcmd:
          - kubeadm init --config /etc/kubeadm.yaml
    problems: [no-effect /var/lib/kubelet/config.yaml]
  - name: a file block that kubeadm writes over
    config: {target: kubeadm, kubernetes_version: "1.34.3", cluster: {certificate_authority: CA_BASE64, endpoint: "192.0.2.10:6443"}, file: [{content: "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nmaxPods: 60\n", path: /var/lib/kubelet/config.yaml}], kubeadm: {role: worker, token: abcdef.0123456789abcdef, token_ttl: "0"}}
    problems: [overwritten /var/lib/kubelet/config.yaml]
  - name: a part after the closing boundary
    config:
      bootstrapped_by: eks
      existing_user_data: |
        MIME-Version: 1.0
        Content-Type: multipart/mixed; boundary="B"

        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        echo ready
        --B--

        --B
        Content-Type: application/node.eks.aws

        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec:
          kubelet:
            config:
              containerLogMaxFiles: 9
        --B--
    problems: [existing-flaw closing boundary]
  - name: a continued line in a drop-in
    config:
      bootstrapped_by: eks
      proxy: {https: "http://new.example.com:3128", no_proxy: ["169.254.169.254"]}
      existing_user_data: |
        #!/bin/bash
        mkdir -p /etc/systemd/system/containerd.service.d
        cat >/etc/systemd/system/containerd.service.d/proxy.conf <<'END'
        [Service]
        Environment="NO_PROXY=169.254.169.254" \
          "HTTPS_PROXY=http://old.example.com:3128"
        END
        systemctl daemon-reload
        systemctl restart containerd
    problems: [overwritten HTTPS_PROXY]
  - name: AL2 runs a part with no first line
    config:
      target: al2
      kubernetes_version: "1.32"
      bootstrapped_by: eks
      ignore_checks: [target-ended]
      existing_user_data: |
        MIME-Version: 1.0
        Content-Type: multipart/mixed; boundary="B"

        --B
        Content-Type: text/x-shellscript

        echo ready

        --B--
    unchanged: true
  - name: a template with nothing to fill in
    config:
      target: kubeadm
      kubernetes_version: "1.34.3"
      ignore_checks: [kubeadm-expiring]
      existing_user_data: |
        ## template: jinja
        #cloud-config
        write_files:
          - path: /etc/kubeadm.yaml
            content: |
              apiVersion: kubeadm.k8s.io/v1beta4
              kind: JoinConfiguration
              discovery:
                bootstrapToken:
                  apiServerEndpoint: 192.0.2.10:6443
                  token: abcdef.0123456789abcdef
                  caCertHashes: ["CA_HASH"]
        runcmd:
          - kubeadm join --config /etc/kubeadm.yaml
    unchanged: true
  - name: literal flags
    config:
      target: kubeadm
      kubernetes_version: "1.34.3"
      ignore_checks: [kubeadm-expiring]
      existing_user_data: |
        #!/bin/bash
        kubeadm join 192.0.2.10:6443 --token abcdef.0123456789abcdef --discovery-token-ca-cert-hash CA_HASH
    unchanged: true
  - name: an empty first document
    config:
      bootstrapped_by: eks
      existing_user_data: |
        ---
        ---
        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec:
          kubelet:
            config:
              containerLogMaxFiles: 9
    problems: [unreadable first YAML document]
  - name: JSON with a last comma
    config:
      bootstrapped_by: eks
      existing_user_data: |
        {
          "apiVersion": "node.eks.aws/v1alpha1",
          "kind": "NodeConfig",
          "spec": {"kubelet": {"config": {"containerLogMaxFiles": 9,}}}
        }
    problems: [unreadable strict JSON]
  - name: a dash in a comment
    config:
      bootstrapped_by: eks
      existing_user_data: |
        MIME-Version: 1.0
        Content-Type: multipart/mixed; boundary="B"

        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        # tuning — see the runbook
        sysctl -w vm.swappiness=1

        --B--
    unchanged: true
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
          cluster:
            name: demo
            apiServerEndpoint: https://api.example.com
            certificateAuthority: CA_BASE64
            cidr: 172.20.0.0/16

        --B
    unchanged: true
  - name: a kubelet config of its own
    config:
      target: kubeadm
      kubernetes_version: "1.34.3"
      existing_user_data: |
        #cloud-config
        write_files:
          - path: /etc/kubernetes/own-kubelet.yaml
            content: |
              apiVersion: kubelet.config.k8s.io/v1beta1
              kind: KubeletConfiguration
              maxPods: 60
              cgroupDriver: systemd
              clusterDNS: ["10.96.0.10"]
              clusterDomain: cluster.local
              rotateCertificates: true
              authentication:
                x509:
                  clientCAFile: /etc/kubernetes/pki/ca.crt
          - path: /etc/default/kubelet
            content: |
              KUBELET_EXTRA_ARGS=--config=/etc/kubernetes/own-kubelet.yaml
          - path: /etc/kubeadm.yaml
            content: |
              apiVersion: kubeadm.k8s.io/v1beta4
              kind: JoinConfiguration
              discovery:
                bootstrapToken:
                  apiServerEndpoint: 192.0.2.10:6443
                  token: abcdef.0123456789abcdef
                  caCertHashes: ["CA_HASH"]
        runcmd:
          - kubeadm join --config /etc/kubeadm.yaml
    unchanged: true
  - name: a nodeadm call of its own
    config:
      existing_user_data: |
        #!/bin/bash
        systemctl disable --now nodeadm-config.service nodeadm-run.service
        cat > /tmp/node.yaml <<EOF
        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec:
          cluster:
            name: demo
            apiServerEndpoint: https://api.example.com
            certificateAuthority: CA_BASE64
            cidr: 172.20.0.0/16
        EOF
        nodeadm init --config-source file:///tmp/node.yaml
    unchanged: true
  - name: an escaped slash in JSON
    config: {bootstrapped_by: eks, kubelet: {extra_config: "{\"resolvConf\": \"\\/etc\\/resolv.conf\"}\n"}}
    rendered: ['/etc/resolv.conf']
  - name: an en dash before a parameter
    config:
      target: windows
      existing_user_data: |
        <powershell>
        & "$env:ProgramFiles\Amazon\EKS\Start-EKSBootstrap.ps1" –EKSClusterName demo –ServiceCIDR 172.20.0.0/16
        </powershell>
    unchanged: true
  - name: one eviction signal
    config:
      target: kubeadm
      kubernetes_version: "1.34.3"
      existing_user_data: |
        #cloud-config
        write_files:
          - path: /etc/kubeadm.yaml
            content: |
              apiVersion: kubeadm.k8s.io/v1beta4
              kind: ClusterConfiguration
              kubernetesVersion: v1.34.3
              ---
              apiVersion: kubelet.config.k8s.io/v1beta1
              kind: KubeletConfiguration
              evictionHard:
                memory.available: 500Mi
        runcmd:
          - kubeadm init --config /etc/kubeadm.yaml
    problems: [kubelet-trap nodefs.available]
  - name: an exported proxy
    config:
      target: kubeadm
      kubernetes_version: "1.34.3"
      existing_user_data: |
        #!/bin/bash
        export https_proxy=http://proxy.example.com:3128
        cat > /etc/kubeadm.yaml <<'EOF'
        apiVersion: kubeadm.k8s.io/v1beta4
        kind: ClusterConfiguration
        kubernetesVersion: v1.34.3
        EOF
        kubeadm init --config /etc/kubeadm.yaml
    problems: [proxy-bypass 10.96.0.0/12]
  - name: a pod limit without its reservation
    config:
      existing_user_data: |
        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec:
          cluster:
            name: demo
            apiServerEndpoint: https://api.example.com
            certificateAuthority: CA_BASE64
            cidr: 172.20.0.0/16
          kubelet:
            config:
              maxPods: 110
    problems: [max-pods-reserved]
  - name: a CA with a space in it
    config: {existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {cluster: {name: a, apiServerEndpoint: 'https://a.test', cidr: 172.20.0.0/16, certificateAuthority: ' CA_BASE64'}}\n"}
    problems: [certificate-invalid space]
  - {name: a certificate that lost a dash, config: {bootstrapped_by: eks, trusted_cas: ["CA_PEM----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"]}, problems: [certificate-invalid]}
  - name: an edit of bootstrap.sh on AL2023
    config: {bootstrapped_by: karpenter, existing_user_data: "#!/bin/bash\nsed -i 's/^USE_MAX_PODS=.*/USE_MAX_PODS=false/' /etc/eks/bootstrap.sh\n"}
    problems: [no-effect bootstrap.sh]
  - name: a wrong literal in a template
    config:
      target: kubeadm
      existing_user_data: |
        ## template: jinja
        #cloud-config
        write_files:
          - path: /k.yaml
            content: |
              apiVersion: kubeadm.k8s.io/v1beta4
              kind: InitConfiguration
              nodeRegistration:
                name: '{{ ds.meta_data.local_hostname }}'
                kubeletExtraArgs: [{name: max-pod, value: "60"}]
        runcmd: [kubeadm init --config /k.yaml]
    problems: [existing-computed, kubelet-flag-unknown max-pod]
  - name: a setting that needs the config of a call with flags alone
    config: {target: kubeadm, kubeadm: {role: init, node_name: a}, existing_user_data: "#!/bin/bash\nkubeadm init\n"}
    problems: [conflict no --config]
  - {name: a misspelt flag of kubeadm, config: {target: kubeadm, existing_user_data: "#!/bin/bash\nkubeadm init --pod-cidr=10.244.0.0/16\n"}, problems: [existing-bootstrap pod-cidr]}
