# Each way in which text is rendered, so that a digest holds it. Every case passes.
x:
  - &cluster {name: prod, endpoint: "https://eks.example.com", certificate_authority: CA_PEM, service_cidr: 172.20.0.0/16}
  - &al2023 {target: al2023, kubernetes_version: "1.34", bootstrapped_by: eks}
  - &al2 {target: al2, kubernetes_version: "1.32", ignore_checks: [target-ended, existing-computed, may-be-displaced]}
  - &bottlerocket {target: bottlerocket, kubernetes_version: "1.34", bootstrapped_by: eks, ignore_checks: [key-unchecked]}
  - &windows {target: windows, kubernetes_version: "1.34"}
  - &kubeadm {target: kubeadm, kubernetes_version: 1.34.3}
  - &init {role: init}
  - &worker {role: worker, token: abcdef.0123456789abcdef, token_ttl: "0"}
  - &join {endpoint: cp.test, certificate_authority: CA_PEM}
  - &pki {ca_key: CA_KEY, front_proxy_ca_cert: CA_PEM, front_proxy_ca_key: CA_KEY, etcd_ca_cert: CA_PEM, etcd_ca_key: CA_KEY, service_account_key: CA_KEY}
  - &scripts [{name: first, content: echo first}, {name: last, content: echo last, phase: after_kubelet}]
  - &host
    script: *scripts
    trusted_cas: [CA_PEM]
    sysctls: {net.bridge.bridge-nf-call-iptables: "1", net.netfilter.nf_conntrack_max: "262144"}
    file: [{path: /etc/binary, content_base64: AP8=, mode: "600"}, {path: "/etc/caf\u00e9", content: "a\n"}]
    proxy: {https: "http://proxy.test:3128", no_proxy: ["*"]}
    runtime:
      rlimit: [{name: memlock, soft: -1, hard: -1}]
      registry_mirror: [{registry: docker.io, endpoints: [a.test, b.test], ca_pem: CA_PEM, fallback: false}, {registry: own.test, skip_verify: true}]
      registry_auth: [{registry: docker.io, username: u, password: "a\"b\\c\n\u00e9\U0001F600"}]
      handler: [{name: crun, binary: /usr/bin/crun}]
  - &call "#!/bin/bash\n/etc/eks/bootstrap.sh prod --kubelet-extra-args '--node-labels=a=1 --eviction-hard=memory.available<1Gi'\necho $?\n"
cases:
  - {name: every host input on AL2023, config: {<<: [*al2023, *host], ignore_checks: [may-be-displaced]}, rendered: [nodeconfig-after-kubelet.service, update-ca-trust, modprobe br_netfilter]}
  - {name: every host input on AL2, config: {<<: [*al2, *host], cluster: *cluster}, rendered: [LimitMEMLOCK, try-restart, /etc/eks/bootstrap.sh prod, systemctl start nodeconfig-after-kubelet]}
  - {name: every host input on AL2 under EKS, config: {<<: [*al2, *host], bootstrapped_by: eks}, rendered: [nodeconfig-after-kubelet.service]}
  - {name: every host input beside an AL2 call, config: {<<: [*al2, *host], existing_user_data: *call}, rendered: [nodeconfig_status, /etc/eks/bootstrap.sh prod], problems: [kubelet-trap]}
  - {name: every host input on a control plane, config: {<<: [*kubeadm, *host], kubeadm: *init}, rendered: [containerd config dump, update-ca-certificates], kubeadm_config: ["maxPerCore: 0"]}
  - {name: every host input on a worker, config: {<<: [*kubeadm, *host], kubeadm: *worker, cluster: *join, ignore_checks: [may-be-displaced]}, kubeadm_config: [JoinConfiguration, CA_HASH]}
  - {name: files and scripts on Windows, config: {<<: *windows, cluster: *cluster, script: *scripts, file: [{path: 'C:\a\b.conf', content: a}], windows: {excluded_snat_cidrs: [], kube_proxy_extra_args: [--v=4]}}, rendered: [Write-NodeConfigFile, 001-first, Start-EKSBootstrap, 002-last]}

  - {name: a script outside ASCII, config: {<<: *al2023, script: [{content: "echo caf\u00e9"}]}, rendered: ["encoding: b64"]}
  - {name: a script with the boundary, config: {<<: *al2023, existing_user_data: "#!/bin/sh\ncat <<E\n--nodeconfig\nE\n"}, rendered: [2-nodeconfig], problems: [existing-rewritten]}
  - name: parts outside ASCII are written again
    config:
      <<: *al2023
      labels: {a: b}
      existing_user_data: "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/cloud-config\nX-Own: kept\n\n#cloud-config\n# caf\u00e9\nfinal_message: \"\u00e9\U0001F600\"\n--B\nContent-Type: application/node.eks.aws\n\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nmetadata: {name: \u00e9}\n--B\nContent-Type: text/cloud-boothook\n\n#!/bin/sh\n# \u00e9\n--B--\n"
    rendered: ["X-Own: kept", "Content-Transfer-Encoding: base64"]
  - name: an override moves an earlier rendering's script
    config:
      <<: *al2023
      overrides: [script]
      script: [{name: last, content: echo new}]
      sysctls: {vm.swappiness: "1"}
      existing_user_data: "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/cloud-config\n\n#cloud-config\nwrite_files:\n- {path: /var/lib/nodeconfig/after_kubelet/001-last, content: \"#!/bin/bash\\necho old\\n\"}\n--B\nContent-Type: text/x-shellscript\nContent-Disposition: attachment; filename=zz-nodeconfig-000-setup\n\n#!/bin/bash\n--B--\n"
    rendered: [zz-nodeconfig-000-setup-002, rm -f /var/lib/nodeconfig/after_kubelet/001-last]
  - {name: a field that an old drop-in loses, config: {<<: *al2023, kubernetes_version: "1.31", kubelet: {resolv_conf: /etc/other}}, rendered: [--resolv-conf]}
  - name: policy options leave the existing flag
    config:
      <<: *al2023
      kubelet: {topology_manager_policy: restricted, topology_manager_policy_options: {max-allowable-numa-nodes: "9"}}
      existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {flags: [--topology-manager-policy-options=prefer-closest-numa-nodes=true, --v=3]}}\n"
    rendered: ["!--topology-manager-policy-options", "max-allowable-numa-nodes"]

  - {name: AL2 in an IPv6 cluster, config: {<<: *al2, cluster: {<<: *cluster, service_cidr: "fd00::/108"}}, rendered: [--ip-family ipv6 --service-ipv6-cidr]}
  - {name: a drop-in on the first AL2, config: {<<: *al2, kubernetes_version: "1.29", cluster: *cluster, kubelet: {kube_reserved: {memory: 1Gi}}}, rendered: [KUBELET_CONFIG_DROPIN_DIR_ALPHA]}
  - {name: AL2's taints under EKS, config: {<<: *al2, bootstrapped_by: eks, taint: [{key: a, effect: NoSchedule}]}, rendered: [registerWithTaints]}
  - {name: an existing eviction flag is cleared, config: {<<: *al2, existing_user_data: *call, overrides: [kubelet], kubelet: {extra_config: {evictionHard: {}}}}, rendered: ["!memory.available"]}
  - {name: an AL2 option is replaced, config: {<<: *al2, existing_user_data: *call, overrides: [cluster], cluster: {name: other}}, rendered: [bootstrap.sh other], problems: [kubelet-trap]}
  - {name: an AL2 call gets its name, config: {<<: *al2, existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh --use-max-pods false\n", cluster: {name: prod}}, rendered: [bootstrap.sh prod --use-max-pods]}
  - {name: unquoted flags from boot, config: {<<: *al2, labels: {a: b}, existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh prod --kubelet-extra-args $(cat /flags)\n"}, rendered: ['"$(cat /flags)"']}

  - name: Bottlerocket's own spellings
    config:
      <<: *bottlerocket
      kubelet:
        static_pod_path: ""
        reserved_system_cpus: ""
        container_log_max_size: "1500"
        system_reserved: {memory: "+1Gi"}
        topology_manager_policy: restricted
        topology_manager_policy_options: {prefer-closest-numa-nodes: "true", max-allowable-numa-nodes: "9"}
      ignore_checks: [setting-lost]
    rendered: ['container-log-max-size = "1.5k"', static-pods-enabled = false, max-allowable-numa-nodes = 9]

  - {name: a further control plane, config: {<<: *kubeadm, cluster: *join, kubeadm: {<<: *worker, role: control_plane, pki: *pki}, ports: {etcd_metrics: 12381}}, kubeadm_config: ["controlPlane: {}"]}
  - {name: a token and uploaded certificates, config: {<<: *kubeadm, kubeadm: {<<: *worker, role: init, certificate_key: "1111111111111111111111111111111111111111111111111111111111111111"}}, kubeadm_config: [bootstrapTokens], rendered: [--upload-certs]}
  - {name: probes before they had a named port, config: {<<: *kubeadm, kubernetes_version: 1.32.3, kubeadm: *init, ports: {scheduler: 11259, controller_manager: 11257, etcd_metrics: 12381}}, rendered: [readinessProbe]}
  - {name: etcd's peers on IPv6, config: {<<: *kubeadm, cluster: {service_cidr: "fd00::/108"}, kubeadm: {role: init, advertise_address: "2001:db8::1"}, ports: {etcd: 12379, etcd_peer: 12380}}, kubeadm_config: ["default=https://[2001:db8::1]:12380", "[::1]:12379"]}
  - {name: a static pod on a worker, config: {<<: *kubeadm, kubeadm: *worker, cluster: *join, file: [{path: /etc/kubernetes/manifests/a.yaml, content: a}]}, kubeadm_config: [DirAvailable]}
  - {name: a key of containerd 2 alone, config: {<<: *kubeadm, kubeadm: *init, runtime: {containerd_version: 2, extra_config: "[plugins.'io.containerd.cri.v1.images']\nuse_local_image_pull = true\n"}}, rendered: [-only-v3.toml]}
  - name: kubeadm's documents as objects
    config:
      <<: *kubeadm
      kubeadm:
        role: init
        extra_config:
          - {kind: KubeletConfiguration, maxPods: 20}
          - {kind: InitConfiguration, skipPhases: [addon/kube-proxy], nodeRegistration: {criSocket: "unix:///run/a.sock"}, bootstrapTokens: [{token: abcdef.0123456789abcdef}, {token: bcdefg.0123456789abcdef}]}
          - {kind: ClusterConfiguration, scheduler: {extraArgs: [{name: v, value: 2}, {name: v, value: 3}, {name: bind-address, value: 0.0.0.0}]}}
    kubeadm_config: [abcdef., bcdefg., criSocket, bind-address]
  - name: a join whose call is in a file
    config:
      <<: *kubeadm
      labels: {a: b}
      script: *scripts
      existing_user_data: |
        #cloud-config
        write_files:
          - path: /run/join.yaml
            content: |
              apiVersion: kubeadm.k8s.io/v1beta4
              kind: JoinConfiguration
              discovery: {bootstrapToken: {apiServerEndpoint: "cp.test:6443", token: abcdef.0123456789abcdef, caCertHashes: ["CA_HASH"]}}
          - {path: /run/join.sh, content: "#!/bin/sh\nkubeadm join --config /run/join.yaml\n"}
        runcmd: [sh /run/join.sh]
    kubeadm_config: [JoinConfiguration, a=b]
  - name: a join whose call only a unit runs
    config:
      <<: *kubeadm
      labels: {a: b}
      existing_user_data: |
        #cloud-config
        write_files:
          - path: /run/join.yaml
            content: |
              apiVersion: kubeadm.k8s.io/v1beta4
              kind: JoinConfiguration
              discovery: {bootstrapToken: {apiServerEndpoint: "cp.test:6443", token: abcdef.0123456789abcdef, caCertHashes: ["CA_HASH"]}}
          - {path: /run/join.sh, content: "#!/bin/sh\nkubeadm join --config /run/join.yaml\n"}
          - {path: /etc/systemd/system/join.service, content: "[Service]\nExecStart=/run/join.sh\n"}
        runcmd: [systemctl start join]
    rendered: [00-nodeconfig-before]

  - name: an override replaces an earlier rendering's Windows script
    config: {<<: *windows, bootstrapped_by: eks, overrides: [script], script: [{name: a, content: "echo \u00e9"}], existing_user_data: "<powershell>\nInvoke-NodeConfigScript '001-a' 'before_kubelet' 'echo old'\n</powershell>\n"}
    rendered: ["!echo old"]
