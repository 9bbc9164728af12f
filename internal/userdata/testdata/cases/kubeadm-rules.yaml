# What kubeadm itself refuses, by version.
base:
  target: kubeadm
  kubernetes_version: 1.34.3
  kubeadm: {role: init}
x:
  - &cluster {kind: ClusterConfiguration}
  - &init {kind: InitConfiguration}
  - &join {kind: JoinConfiguration}
  - &worker {role: worker, token: abcdef.0123456789abcdef, token_ttl: "0", unsafe_skip_ca_verification: true}
  - &endpoint {endpoint: cp.test}
  - &learner {extra_config: {<<: *cluster, featureGates: {EtcdLearnerMode: true}}}
  - &dualStack {pod_cidr: "10.244.0.0/16,fd00:10:244::/104", service_cidr: "10.96.0.0/16,fd00:10:96::/112"}
  - &undivided {controller_manager_extra_args: {allocate-node-cidrs: "false"}}
cases:
  - {name: a gate that 1.33 removed, config: {kubernetes_version: 1.33.4, kubeadm: *learner}, problems: [key-version EtcdLearnerMode was removed after kubeadm 1.32]}
  - {name: which 1.32 has, config: {kubernetes_version: 1.32.3, kubeadm: *learner}}
  - name: a gate of Kubernetes
    config: {kubernetes_version: 1.35.0, kubeadm: {extra_config: {<<: *cluster, featureGates: {InPlacePodVerticalScaling: true}}}}
    problems: [key-unknown feature-gates argument]
  - {name: an algorithm that 1.33 lacks, config: {kubernetes_version: 1.33.4, kubeadm: {extra_config: {<<: *cluster, encryptionAlgorithm: ECDSA-P384}}}, problems: [key-version came with kubeadm 1.34]}
  - name: keys that came later
    config: {kubeadm: {extra_config: {<<: *cluster, etcd: {external: {endpoints: ["http://e.test"], httpEndpoints: ["http://e.test"]}}}}}
    problems: [key-version came with kubeadm 1.35]

  - {name: a misspelt phase, config: {kubeadm: {extra_config: {<<: *init, skipPhases: [addon/kubeproxy]}}}, problems: [value-invalid "addon/kube-proxy"]}
  - name: a phase of the other verb, and one that went
    config: {kubernetes_version: 1.36.3, cluster: *endpoint, kubeadm: {<<: *worker, extra_config: {<<: *join, skipPhases: [addon, control-plane-join/etcd]}}}
    problems: [value-invalid no join phase, key-version was removed after kubeadm 1.35]
  - name: settings of phases that are skipped
    config:
      labels: {a: b}
      taint: [{key: a, effect: NoSchedule}]
      kubeadm:
        token: abcdef.0123456789abcdef
        certificate_key: abababababababababababababababababababababababababababababababab
        extra_config: [{<<: *init, skipPhases: [kubelet-start, mark-control-plane, bootstrap-token, upload-certs, addon]}, {kind: KubeProxyConfiguration, mode: ipvs}]
    problems: [setting-lost kubelet-start, setting-lost mark-control-plane, setting-lost bootstrap-token, setting-lost upload-certs, setting-lost addon/kube-proxy]
  - name: a worker's taint without its phase
    config: {cluster: *endpoint, taint: [{key: a, effect: NoSchedule}], kubeadm: {<<: *worker, extra_config: {<<: *join, skipPhases: [kubelet-start]}}}
    problems: [setting-lost kubelet-start]
  - name: a control plane's taint without its phase
    config:
      cluster: *endpoint
      taint: [{key: a, effect: NoSchedule}]
      kubeadm: {<<: *worker, role: control_plane, certificate_key: abababababababababababababababababababababababababababababababab, extra_config: {<<: *join, skipPhases: [control-plane-join]}}
    problems: [kubeadm-expiring, setting-lost mark-control-plane]
  - name: a flag that replaces the phases
    config:
      kubeadm: {extra_config: {<<: *init, skipPhases: [addon/kube-proxy]}}
      existing_user_data: &callWithAll |
        #cloud-config
        write_files: [{path: /k.yaml, content: "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration"}]
        runcmd: [kubeadm init --config /k.yaml --skip-phases=show-join-command --ignore-preflight-errors=all]
    problems: [overwritten --skip-phases]
  - {name: a dry run, config: {kubeadm: {extra_config: {<<: *init, dryRun: true}}}, problems: [kubeadm-combination dry run]}

  - {name: checks beside all, config: {kubeadm: {extra_config: {<<: *init, nodeRegistration: {ignorePreflightErrors: [All, Swap]}}}}, problems: [kubeadm-combination with "all"]}
  - name: checks beside the call's all
    config: {existing_user_data: *callWithAll, kubeadm: {extra_config: {<<: *init, nodeRegistration: {ignorePreflightErrors: [Swap]}}}}
    problems: [kubeadm-combination with "all"]
  - {name: a moved port beside the call's all, config: {existing_user_data: *callWithAll, ports: {kubelet: 11250}}, kubeadm_config: ["!Port-10250"]}
  - {name: a moved port beside all in capitals, config: {ports: {kubelet: 11250}, kubeadm: {extra_config: {<<: *init, nodeRegistration: {ignorePreflightErrors: [ALL]}}}}, kubeadm_config: ["!Port-10250"]}
  - name: a misspelt check, and old ones
    config: {kubeadm: {extra_config: {<<: *init, nodeRegistration: {ignorePreflightErrors: [IsDockerSystemdCheck, NumCPUs, Port-6443, Service-Docker, mem]}}}}
    problems: [setting-lost "NumCPU"]

  - name: tokens that kubeadm refuses
    config:
      kubeadm:
        extra_config: {<<: *init, bootstrapTokens: [{usages: [signing], groups: ["system:masters"]}, {token: b, ttl: 1d, usages: [login], expires: "2040-01-01T00:00:00Z"}]}
    problems: [kubeadm-combination authentication, value-invalid group, kubeadm-secret, value-invalid duration, value-invalid usages, kubeadm-combination expires]
  - name: a token with its own group
    config: {kubeadm: {token: abcdef.0123456789abcdef, extra_config: {<<: *init, bootstrapTokens: [{usages: [authentication], groups: ["system:bootstrappers:own"]}]}}}
  - {name: an empty second token, config: {cluster: *endpoint, kubeadm: {<<: *worker, extra_config: {<<: *join, discovery: {tlsBootstrapToken: ""}}}}}
  - name: two ways to find the cluster
    config: {cluster: *endpoint, kubeadm: {role: worker, extra_config: {<<: *join, caCertPath: /ca.pem, discovery: {file: {kubeConfigPath: "http://cp.test/info"}}}}}
    problems: [kubeadm-combination by a file or by a token, value-invalid https URL, value-invalid .crt]

  - {name: plain etcd with a CA, config: {kubeadm: {external_etcd: {endpoints: ["http://e.test:2379"], ca_cert: CA_PEM}}}, problems: [value-invalid must be https]}
  - {name: the same by its keys, config: {kubeadm: {extra_config: {<<: *cluster, etcd: {external: {endpoints: ["http://e.test:2379"], caFile: /a}}}}}, problems: [value-invalid must be https]}
  - {name: half of etcd's key pair, config: {kubeadm: {extra_config: {<<: *cluster, etcd: {external: {endpoints: ["https://e.test"], keyFile: /a}}}}}, problems: [value-missing certFile and keyFile]}
  - {name: etcd's pair without a CA, config: {kubeadm: {extra_config: {<<: *cluster, etcd: {external: {endpoints: ["https://e.test"], certFile: /a, keyFile: /b}}}}}, problems: [value-missing caFile]}
  - {name: etcd without members, config: {kubeadm: {extra_config: {<<: *cluster, etcd: {external: {caFile: /a}}}}}, problems: [value-missing at least one member]}
  - name: local etcd beside external
    config: {kubeadm: {external_etcd: {endpoints: ["http://e.test"]}, etcd_extra_args: {enable-pprof: "true"}, extra_config: {<<: *cluster, etcd: {local: {serverCertSANs: [a.test]}}}}}
    problems: [kubeadm-combination etcd_extra_args, kubeadm-combination serverCertSANs]

  - {name: capitals in the API server's names, config: {kubeadm: {cert_sans: [Control-1234.lb.example.com]}}}
  - name: capitals that kubeadm keeps
    config: {kubeadm: {extra_config: {<<: *cluster, controlPlaneEndpoint: "CP.test:6443", etcd: {local: {peerCertSANs: [E.test]}}, imageRepository: r.test/K8s}}}
    problems: [value-invalid Write it as cp.test:6443, value-invalid E.test, value-invalid r.test/K8s]
  - name: an endpoint as a URL
    config: {kubeadm: {<<: *worker, extra_config: {<<: *join, discovery: {bootstrapToken: {apiServerEndpoint: "https://cp.test:6443"}}}}}
    problems: [value-invalid Write it as cp.test:6443]
  - name: volumes, variables and numbers that are refused
    config:
      kubeadm:
        extra_config:
          - {<<: *cluster, apiServer: {extraEnvs: [{name: A, vaule: b}], extraVolumes: [{name: A_1, hostPath: /a, mountPath: /a, pathType: Dir}]}}
          - {kind: KubeProxyConfiguration, conntrack: {min: 4294967296}}
    problems: [key-unknown "value", value-invalid volume's name, value-invalid pathType, value-invalid 32 bits]

  - {name: a range that the network plugin divides, config: {cluster: *dualStack, kubeadm: *undivided}}
  - {name: which 1.30 still judges, config: {kubernetes_version: 1.30.3, cluster: *dualStack, kubeadm: *undivided}, problems: [value-invalid Each node gets a /64]}
  - {name: a range of eight addresses, config: {cluster: {pod_cidr: 10.244.0.0/29}, kubeadm: *undivided}, problems: [value-invalid at least 16]}
  - {name: a range for one node, config: {cluster: {pod_cidr: 10.244.0.0/24}}, problems: [host-trap pod_cidr]}
  - {name: a range for four small nodes, config: {cluster: {pod_cidr: 10.244.0.0/24}, kubeadm: {controller_manager_extra_args: {node-cidr-mask-size: "26"}}}}
  - {name: a mask that kubeadm does not read, config: {cluster: {pod_cidr: 10.244.0.0/25}, kubeadm: {controller_manager_extra_args: {node-cidr-mask-size: "27"}}}, problems: [value-invalid node-cidr-mask-size-ipv4]}
  - {name: a mask that is no number, config: {cluster: {pod_cidr: 10.244.0.0/16}, kubeadm: {controller_manager_extra_args: {node-cidr-mask-size-ipv4: /26}}}, problems: [value-invalid whole number]}
  - name: one mask for two families
    config: {cluster: {<<: *dualStack, pod_cidr: "10.244.0.0/16,fd00:10:244::/56"}, kubeadm: {controller_manager_extra_args: {node-cidr-mask-size: "26"}}}
    problems: [kubeadm-combination controller manager exits]

  - {name: a small range in a flag, config: {kubeadm: null, existing_user_data: "#!/bin/bash\nkubeadm init --pod-network-cidr=10.244.0.0/25\n"}, problems: [value-invalid 10.244.0.0/25]}
  - name: other flags of init
    config:
      kubeadm: null
      existing_user_data: |
        #!/bin/bash
        kubeadm init --pod-network-cidr 10.244.0.0/24 --service-cidr 11.0.0.0/8 --feature-gates EtcdLearnerMode=true --skip-phases=addon,kube-proxy \
          --control-plane-endpoint https://cp.test --token-ttl 2d
    problems: [host-trap one node, key-version EtcdLearnerMode, value-invalid no init phase, value-invalid Write it as cp.test, value-invalid duration, value-invalid service range]
  - {name: a range in a flag that holds the services, config: {kubeadm: null, existing_user_data: "#!/bin/bash\nkubeadm init --pod-network-cidr=10.0.0.0/8\n"}, problems: [host-trap --service-cidr]}
  - name: a join leaves the cluster's document unread
    config:
      cluster: *endpoint
      kubeadm: *worker
      existing_user_data: |
        #cloud-config
        write_files:
          - path: /k.yaml
            content: |
              apiVersion: kubeadm.k8s.io/v1beta4
              kind: JoinConfiguration
              ---
              {apiVersion: kubeadm.k8s.io/v1beta4, kind: ClusterConfiguration, featureGates: {EtcdLearnerMode: true}}
  - {name: nanoseconds in kube-proxy's logging, config: {kubeadm: {extra_config: {kind: KubeProxyConfiguration, logging: {flushFrequency: 5000000000}}}}}
  - name: flags that are good, or worked out
    config:
      kubeadm: null
      existing_user_data: |
        #!/bin/bash
        kubeadm init --pod-network-cidr=10.100.0.0/16 --service-cidr "$(cat /range)" --apiserver-cert-extra-sans "LB.test,$(hostname -i)" --apiserver-advertise-address 127.0.0.1
    unchanged: true
  - name: flags that the shell expands, or that are for another version
    config:
      kubeadm: null
      existing_user_data: |
        #!/bin/bash
        if [ -e /old ]; then kubeadm init --feature-gates=EtcdLearnerMode=true --apiserver-cert-extra-sans=10.0.0.{11,12} --cert-dir ~/pki; fi
  - name: a flag that takes the token for its value
    config: {kubeadm: null, existing_user_data: "#!/bin/bash\nkubeadm init --control-plane-endpoint --token=abcdef.0123456789abcdef\n"}
    problems: [value-missing --control-plane-endpoint has no value]
  - name: templates in the lists of existing data
    config:
      existing_user_data: |
        ## template: jinja
        #cloud-config
        write_files:
          - path: /k.yaml
            content: |
              apiVersion: kubeadm.k8s.io/v1beta4
              kind: InitConfiguration
              skipPhases: ["{{ a }}"]
              bootstrapTokens: [{groups: ["system:bootstrappers:{{ b }}"]}, {ttl: "{{ c }}"}]
        runcmd: [kubeadm init --config /k.yaml]
    problems: [existing-computed]
    unchanged: true
  - {name: a template that nothing fills in, config: {kubeadm: {cert_sans: ["{{ a }}"]}}, problems: [value-invalid not an address]}
  - name: the thresholds of an existing config get no others than the new one
    config:
      kubeadm: null
      kubelet: {eviction_hard: {pid.available: 5%}}
      labels: {a: b}
      existing_user_data: "#cloud-config\nwrite_files: [{path: /etc/kubeadm.yaml, content: \"{apiVersion: kubeadm.k8s.io/v1beta4, kind: InitConfiguration}\\n---\\n{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, evictionHard: {memory.available: 1Gi}}\"}]"
    problems: [kubelet-trap none for nodefs.available]
    kubeadm_config: [memory.available, "!nodefs.available"]
  - name: kubeadm drops an empty map that would need a gate
    config:
      kubeadm: null
      kubelet: {feature_gates: {TopologyManagerPolicyOptions: false}}
      kubernetes_version: 1.31.4
      existing_user_data: "#cloud-config\nwrite_files: [{path: /etc/kubeadm.yaml, content: \"{apiVersion: kubeadm.k8s.io/v1beta4, kind: InitConfiguration}\\n---\\n{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, topologyManagerPolicyOptions: {}}\"}]"
    kubeadm_files: [TopologyManagerPolicyOptions]
