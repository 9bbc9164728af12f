# What differs between kubelets, tried on AL2023 unless a case says otherwise.
base:
  target: al2023
  kubernetes_version: "1.37"
  bootstrapped_by: eks
x:
  - &kubeadm {target: kubeadm, kubernetes_version: 1.35.0, bootstrapped_by: self, kubeadm: {role: init}}
  - &cgroupV1 {<<: *kubeadm, kubelet: {fail_cgroup_v1: false}}
  - &rotate {kubelet: {rotate_certificates: true}}
  - &windows {target: windows, bootstrapped_by: self, cluster: {name: a}}
  - &sysctlGate {DefaultPodSysctls: true}
cases:
  - {name: a gate that 1.35 locked, config: {kubernetes_version: "1.35", kubelet: {feature_gates: {ExecProbeTimeout: false}}}, problems: [kubelet-gate locked to true]}
  - {name: a gate that 1.37 removed, config: {kubelet: {feature_gates: {SidecarContainers: true}}}, problems: [kubelet-gate SidecarContainers is gone]}
  - {name: a gate that 1.36 lacks, config: {kubernetes_version: "1.36", kubelet: {feature_gates: *sysctlGate}}, problems: [kubelet-gate came with Kubernetes 1.37]}
  - {name: a misspelt gate on the newest, config: {kubelet: {feature_gates: {MemoryQos: true}}}, problems: [kubelet-gate "MemoryQoS"]}
  - {name: a flag that 1.37 removed, config: {kubelet: {flags: [--containerd=/run/a.sock]}}, problems: [kubelet-flag-unknown removed after Kubernetes 1.36]}
  - {name: which 1.36 has, config: {kubernetes_version: "1.36", kubelet: {flags: [--containerd=/run/a.sock]}}}
  - {name: a gate that Bottlerocket no longer has, config: {target: bottlerocket, kubelet: {feature_gates: {SidecarContainers: true}}}}

  - {name: past the newest, config: {kubernetes_version: "1.39"}, problems: [version-newer]}
  - {name: a gate that was removed stays removed, config: {kubernetes_version: "1.40", kubelet: {feature_gates: {SidecarContainers: true}}}, problems: [version-newer, kubelet-gate is gone]}
  - {name: so does a flag, config: {kubernetes_version: "1.39", kubelet: {flags: [--containerd=/run/a.sock]}}, problems: [version-newer, kubelet-flag-unknown removed]}
  - name: a dependency may be on by then
    config: {kubernetes_version: "1.39", kubelet: {feature_gates: {WorkloadWithJob: true}}}
    problems: [version-newer, kubelet-unchecked GenericWorkload = true]
  - name: a gate of a newer kubeadm
    config: {<<: *kubeadm, kubernetes_version: 1.39.0, kubeadm: {role: init, extra_config: {kind: ClusterConfiguration, featureGates: {Future: true, EtcdLearnerMode: true}}}}
    problems: [version-newer, key-unchecked Future, key-version was removed after kubeadm 1.32]

  - name: a gate that others need
    config: {<<: *kubeadm, kubelet: {feature_gates: {GracefulNodeShutdown: false}}}
    problems: ["kubelet-gate-needed GracefulNodeShutdownBasedOnPodPriority = false, WindowsGracefulNodeShutdown = false"]
  - {name: with the others off, config: {<<: *kubeadm, kubelet: {feature_gates: {GracefulNodeShutdown: false, GracefulNodeShutdownBasedOnPodPriority: false, WindowsGracefulNodeShutdown: false}}}}
  - {name: before gates had dependencies, config: {<<: *kubeadm, kubernetes_version: 1.34.3, kubelet: {feature_gates: {GracefulNodeShutdown: false}}}}
  - name: a gate that needs a chain of others
    config: {kubernetes_version: "1.36", kubelet: {feature_gates: {WorkloadAwarePreemption: true}}}
    problems: ["kubelet-gate-needed GangScheduling = true, GenericWorkload = true"]
  - {name: a sweep that turns them on, config: {kubernetes_version: "1.36", kubelet: {feature_gates: {WorkloadAwarePreemption: true, AllAlpha: true}}}}
  - {name: a dependency on Windows, config: {<<: *windows, kubelet: {feature_gates: {WorkloadWithJob: true}}}, problems: [kubelet-gate-needed GenericWorkload]}
  - name: a dependency that only the file has
    config:
      existing_user_data: |
        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec: {kubelet: {config: {featureGates: {GenericWorkload: true}}, flags: [--feature-gates=WorkloadWithJob=true]}}
    problems: [kubelet-gate-needed command line alone]
  - {name: a gate that a drop-in turns off too late, config: {kubelet: {feature_gates: {KubeletCrashLoopBackOffMax: false}}}, rendered: [--feature-gates=KubeletCrashLoopBackOffMax=false]}
  - {name: on kubeadm it is a flag too, config: {<<: *kubeadm, kubelet: {feature_gates: {KubeletEnsureSecretPulledImages: false}}}, kubeadm_config: [feature-gates]}
  - name: an existing drop-in that turns it off
    config:
      existing_user_data: |
        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec: {kubelet: {config: {featureGates: {KubeletEnsureSecretPulledImages: false}}}}
    problems: [kubelet-combination to the flag --feature-gates]

  - {name: a field whose gate is on by now, config: {kubernetes_version: "1.35", strict: true, kubelet: {crash_loop_back_off: {max_container_restart_period: 30s}}}}
  - {name: pod sysctls without their gate, config: {kubelet: {default_pod_sysctls: {net.ipv4.tcp_keepalive_time: "300"}}}, problems: [kubelet-gate-needed DefaultPodSysctls]}
  - {name: pod sysctls, config: {kubelet: {feature_gates: *sysctlGate, default_pod_sysctls: {net.ipv4.tcp_keepalive_time: "300", kernel/shmmax: "1"}}}}
  - name: pod sysctls that the kubelet refuses
    config: {kubelet: {feature_gates: *sysctlGate, default_pod_sysctls: {vm.swappiness: "1", net.*: "1", net.core.a: "1", net/core/a: "2"}}}
    problems: [kubelet-value vm.swappiness, kubelet-value net.*, kubelet-combination one sysctl]
  - {name: sysctls that a pod has from 1.37, config: {kubelet: &later {allowed_unsafe_sysctls: [kernel.domainname, user.*]}}}
  - {name: which it lacks before, config: {kubernetes_version: "1.36", kubelet: *later}, problems: [kubelet-value kernel.domainname, kubelet-value user.*]}
  - name: a CPU option that has left beta
    config: {kubernetes_version: "1.36", kubelet: {cpu_manager_policy: static, cpu_manager_policy_options: {prefer-align-cpus-by-uncorecache: "true"}, feature_gates: {CPUManagerPolicyBetaOptions: false}}}
  - {name: tiered memory before its gate is on, config: {kubernetes_version: "1.36", kubelet: {memory_reservation_policy: TieredReservation}}, problems: [kubelet-gate-needed MemoryQoS]}
  - name: the same where gates cannot be set
    config: {target: bottlerocket, kubernetes_version: "1.36", kubelet: {memory_reservation_policy: TieredReservation}}
    problems: [key-unchecked, kubelet-gate-needed cannot set gates]
  - {name: memory QoS by default, config: {kubelet: {memory_reservation_policy: TieredReservation, memory_throttling_factor: 0.7}}}
  - {name: a factor with the gate off, config: {kubelet: {memory_throttling_factor: 0.7, feature_gates: {MemoryQoS: false}}}, problems: [kubelet-gate-needed MemoryQoS]}
  - {name: the old default factor with the gate off, config: {kubelet: {memory_throttling_factor: 0.9, feature_gates: {MemoryQoS: false}}}, problems: [no-effect MemoryQoS]}

  - {name: cgroup v1 under kubeadm, config: *cgroupV1, kubeadm_config: [SystemVerification]}
  - name: with kubeadm's check ignored
    config: {<<: *cgroupV1, kubeadm: {role: init, extra_config: {kind: InitConfiguration, nodeRegistration: {ignorePreflightErrors: [systemverification]}}}}
  - {name: before kubeadm refused it, config: {<<: *cgroupV1, kubernetes_version: 1.34.3}}

  - {name: client rotation on EKS, config: *rotate, problems: [node-broken IAM token]}
  - {name: client rotation on Windows, config: {<<: [*rotate, *windows]}, problems: [node-broken IAM token]}
  - name: client rotation in AL2's call
    config: {target: al2, kubernetes_version: "1.32", bootstrapped_by: self, existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh a --kubelet-extra-args --rotate-certificates\n"}
    problems: [target-ended, node-broken IAM token]
  - {name: client rotation on an Outpost, config: {<<: *rotate, al2023: {enable_outpost: true, cluster_id: a}}}
  - name: client rotation on AL2's Outpost
    config: {<<: *rotate, target: al2, kubernetes_version: "1.32", bootstrapped_by: self, cluster: {name: a}, al2: {enable_local_outpost: true, cluster_id: a}}
    problems: [target-ended]
  - {name: client rotation under kubeadm, config: {<<: [*rotate, *kubeadm]}}

  - {name: an event rate of zero before 1.37, config: {kubernetes_version: "1.36", kubelet: {flags: [--event-qps=0]}}, problems: [kubelet-zero set 10000]}
  - {name: an event rate of zero from 1.37, config: {kubelet: {event_record_qps: 0}}}
  - {name: an API rate of zero, config: {kubelet: {kube_api_qps: 0, registry_pull_qps: 0}}, problems: [setting-lost kube_api_qps = 0 means 5]}

  - {name: a gate that 1.38 removed, config: {kubernetes_version: "1.38", kubelet: {feature_gates: {NodeSwap: true}}}, problems: [kubelet-gate NodeSwap]}
  - {name: a key algorithm, config: {<<: &v38 {target: kubeadm, kubernetes_version: 1.38.0, bootstrapped_by: self, kubeadm: {role: init}}, kubelet: {client_certificate_key_algorithm: RSA-3072}}, rendered: [RSA-3072]}
  - {name: before 1.38, config: {kubelet: {server_certificate_key_algorithm: RSA-3072}}, problems: [kubelet-field-version]}
  - {name: client_certificate_key_algorithm, config: {<<: *v38, kubelet: {client_certificate_key_algorithm: RSA}}, problems: [kubelet-value ECDSA-P256]}
  - {name: server_certificate_key_algorithm, config: {<<: *v38, kubelet: {server_certificate_key_algorithm: RSA}}, problems: [kubelet-value ECDSA-P256]}
  - {name: an EKS node has no client key, config: {kubernetes_version: "1.38", kubelet: {client_certificate_key_algorithm: RSA-3072}}, problems: [setting-lost rotate_certificates]}
  - {name: k3s brings its serving key, config: {<<: *v38, target: k3s, kubeadm: null, k3s: {role: init}, kubelet: {server_certificate_key_algorithm: RSA-3072}}, problems: [setting-lost serving-kubelet.crt]}
  - {name: ML-DSA over TLS 1.2, config: {<<: *v38, kubelet: {server_certificate_key_algorithm: ML-DSA-65}}, problems: [kubelet-combination VersionTLS13]}
  - {name: ML-DSA for a key that the kubelet signs, config: {<<: *v38, kubelet: {server_certificate_key_algorithm: ML-DSA-65, tls_min_version: VersionTLS13}}}
  - {name: ML-DSA for one that the cluster signs, config: {<<: *v38, kubelet: {client_certificate_key_algorithm: ML-DSA-65}}, problems: [kubelet-trap CertificateSigningRequestMLDSA]}
  - {name: hard memory protection without its gate, config: {<<: *v38, kubelet: {memory_reservation_policy: Hard}}, problems: [kubelet-gate-needed NodeMemoryReservationPolicy]}
  - {name: with its gate, config: {<<: *v38, kubelet: {memory_reservation_policy: Hard, feature_gates: {NodeMemoryReservationPolicy: true}}}}
  - {name: swap by the pod's limit without its gate, config: {<<: *v38, kubelet: {memory_swap: {swap_behavior: WorkloadControlledSwap}}}, problems: [kubelet-gate-needed WorkloadControlledSwap]}
  - {name: that swap stays on, config: {<<: *v38, kubelet: {memory_swap: {swap_behavior: WorkloadControlledSwap}, feature_gates: {WorkloadControlledSwap: true}}}, rendered: ["!swapoff"]}
  - {name: huge pages before 1.38, config: {kubelet: {system_reserved: &pages {hugepages-2Mi: 64Mi}}}, problems: [kubelet-value can be reserved]}
  - {name: huge pages that the host lacks, config: {<<: *v38, sysctls: {vm.nr_hugepages: 31}, kubelet: {system_reserved: *pages}}, problems: [kubelet-trap vm.nr_hugepages]}
  - {name: huge pages that it has, config: {<<: *v38, sysctls: {vm.nr_hugepages: 32}, kubelet: {system_reserved: *pages}}, rendered: [hugepages-2Mi]}
  - {name: half a huge page, config: {<<: *v38, kubelet: {system_reserved: {hugepages-2Mi: 3Mi, hugepages-big: 1Gi}}}, problems: [kubelet-value whole number of pages, kubelet-value page size]}
  - name: huge pages under the static policy
    config: {<<: *v38, sysctls: {vm.nr_hugepages: 32}, kubelet: {system_reserved: *pages, memory_manager_policy: Static, reserved_memory: [{numa_node: 0, limits: {memory: 100Mi, hugepages-2Mi: 64Mi}}]}}
  - name: that are on no NUMA node
    config: {<<: *v38, sysctls: {vm.nr_hugepages: 32}, kubelet: {system_reserved: *pages, memory_manager_policy: Static, reserved_memory: [{numa_node: 0, limits: {memory: 100Mi}}]}}
    problems: [kubelet-combination exactly 64Mi]
  - name: NUMA weights
    config: {<<: *v38, kubelet: {<<: &numa {topology_manager_policy: restricted, feature_gates: {TopologyManagerPolicyAlphaOptions: true}}, topology_manager_policy_options: {numa-allocation-strategy: most-allocated, numa-score-weights: "cpu=3, nvidia.com/gpu=6,"}}}
  - name: wrong NUMA weights
    config: {<<: *v38, kubelet: {<<: *numa, topology_manager_policy_options: {numa-allocation-strategy: packed, numa-score-weights: "gpu=1,cpu=1,cpu=2,memory=101"}}}
    problems: [kubelet-value most-allocated, kubelet-value extended resource, kubelet-value twice, kubelet-value from 0 to 100]
  - {name: NUMA weights without a strategy, config: {<<: *v38, kubelet: {<<: *numa, topology_manager_policy_options: {numa-score-weights: cpu=3}}}, problems: [setting-lost numa-allocation-strategy]}
