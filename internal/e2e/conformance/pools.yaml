# Values to try for each field: a list that is mostly accepted, then one that is mostly refused.
# A boolean field that is not here gets true and false. Values whose verdict depends on the host
# (cgroup v2, a second CPU or NUMA node, a cgroup that exists) are left out.
fields:
  address: [[0.0.0.0, 192.0.2.7, "::", ""], [nope, 300.1.1.1]]
  allowedUnsafeSysctls: [[[net.*], [kernel.msg*, kernel.sem], [net/core/somaxconn, fs.mqueue.*], [kernel.shm*], [kernel.shmmax], [user.*, kernel.domainname], []], [[vm.max_map_count], [kernel.*], [net], [Net.core], [kernel.semx], ["*"], [fs.*], [net.core.]]]
  authentication.webhook.cacheTTL: &period [[1s, 90s, 1h30m, 1.5m, 0s, "0", 1500ms], [-1s, "30", 1d, ""]]
  authentication.x509.clientCAFile: &file [[/etc/a.crt, /etc/b.crt, ""], [a.crt]]
  authorization.mode: [[Webhook, AlwaysAllow, ""], [RBAC, webhook]]
  authorization.webhook.cacheAuthorizedTTL: *period
  authorization.webhook.cacheUnauthorizedTTL: *period
  cgroupDriver: [[systemd, cgroupfs, ""], [Systemd, none]]
  cgroupRoot: [[/, ""], [/]]
  clientCertificateKeyAlgorithm: &algorithm [[ECDSA-P256, ECDSA-P384, RSA-3072, ML-DSA-65], [RSA, ecdsa-p256, ""]]
  serverCertificateKeyAlgorithm: *algorithm
  clusterDNS: [[[10.0.0.10], [169.254.20.10, 10.0.0.10], ["fd00::a"], []], [[dns.example.com], [10.0.0.0/8]]]
  clusterDomain: [[cluster.local, k8s.example.com, ""], ["a b", .local]]
  configMapAndSecretChangeDetectionStrategy: [[Get, Cache, Watch, ""], [watch, Poll]]
  containerLogMaxFiles: [[2, 5, 100], [1, 0, -1]]
  containerLogMaxSize: [[10Mi, 1Gi, "1048576", "1e6", 1.5G, "", "-1"], [100m, 1.5Gi, 50MB, 10mi, 1K, ten]]
  containerLogMaxWorkers: [[1, 8], [0, -1]]
  containerLogMonitorInterval: [[3s, 1m], [2999ms, 0s, -5s]]
  containerRuntimeEndpoint: [["unix:///run/crio/crio.sock", "unix:///run/containerd/containerd.sock"], ["tcp://127.0.0.1:1", crio.sock]]
  contentType: [[application/json, application/vnd.kubernetes.protobuf, ""], [json]]
  cpuCFSQuotaPeriod: [[100ms, 0.1s, 1ms, 1s, 10ms], [999us, 1001ms, 0s]]
  cpuManagerPolicy: [[static, static, none, ""], [Static, dynamic]]
  cpuManagerPolicyOptions: [[{full-pcpus-only: "true"}, {full-pcpus-only: "false"}, {strict-cpu-reservation: "true"}, {distribute-cpus-across-numa: "true"}, {prefer-align-cpus-by-uncorecache: "true"}, {align-by-socket: "true"}, {distribute-cpus-across-cores: "true"}, {}], [{full-pcpu-only: "true"}, {full-pcpus-only: "yes"}, {distribute-cpus-across-cores: "true", full-pcpus-only: "true"}, {distribute-cpus-across-numa: "true", prefer-align-cpus-by-uncorecache: "true"}, {distribute-cpus-across-numa: "true", distribute-cpus-across-cores: "true"}]]
  cpuManagerReconcilePeriod: *period
  crashLoopBackOff.maxContainerRestartPeriod: [[1s, 300s, 45s], [999ms, 301s, 0s]]
  defaultPodSysctls: [[{net.core.somaxconn: "1024"}, {kernel/shmmax: "1", fs.mqueue.msg_max: "20"}, {kernel.sem: "1 2 3 4"}, {kernel.domainname: a, user.max_user_namespaces: "9"}, {}], [{vm.x: "1"}, {net.*: "1"}, {Net.core.a: "1"}, {net.core.a: "1", net/core/a: "1"}, {net: "1"}, {kernel.shm: "1"}, {kernel.msgs: "1"}]]
  enforceNodeAllocatable: [[[], [none], [pods], [pods, kube-reserved], [system-reserved], [pods, system-reserved-compressible], [kube-reserved-compressible]], [[none, pods], [pods, pods], [Pods], [kube-reserved, kube-reserved-compressible]]]
  eventBurst: &count [[0, 1, 50, 2147483647], [-1, 2147483648, 1.5]]
  eventRecordQPS: *count
  evictionHard: &signals [[{memory.available: 500Mi}, {nodefs.available: 15%, imagefs.inodesFree: 2.5%}, {pid.available: "1000"}, {memory.available: 0%}, {imagefs.available: 100%}, {allocatableMemory.available: 1Gi}, {containerfs.available: 10%}, {memory.available: 100Mi}, {nodefs.available: 0.0%}, {}], [{memory.free: 1Gi}, {memory.available: 100MB}, {memory.available: "0"}, {nodefs.available: 101%}, {nodefs.available: -1%}, {nodefs.inodesfree: 5%}, {memory.available: -1Gi}, {memory.available: ""}]]
  evictionMaxPodGracePeriod: [[0, 60, -1], [2147483648]]
  evictionMinimumReclaim: [[{nodefs.available: 1Gi}, {memory.available: "0"}, {imagefs.available: 5%}, {imagefs.available: 101%}], [{nodefs.available: 0%}, {nodefs.available: -1Gi}, {disk: 1Gi}, {nodefs.available: -1%}]]
  evictionPressureTransitionPeriod: *period
  evictionSoft: *signals
  evictionSoftGracePeriod: [[{memory.available: 1m}, {memory.available: 0s, nodefs.available: 90s, imagefs.inodesFree: 1h, pid.available: 1s, allocatableMemory.available: 5s, containerfs.available: 1m}], [{memory.available: "60"}, {memory.available: -1s}, {memory: 1m}]]
  failCgroupV1: [[false], [false]]
  fileCheckFrequency: *period
  hairpinMode: [[none, hairpin-veth, promiscuous-bridge, ""], [veth]]
  healthzBindAddress: [[127.0.0.1, 0.0.0.0, ""], [localhost]]
  healthzPort: [[0, 1, 10248, 11248, 65535], [-1, 65536, 10250]]
  httpCheckFrequency: *period
  imageGCHighThresholdPercent: [[81, 100, 90, 60], [80, 101, -1, 0]]
  imageGCLowThresholdPercent: [[0, 50, 59, 84], [85, 101, -1, 100]]
  imageMaximumGCAge: [[0s, 168h, 121s, 1h], [2m, 1m, -1h, 7d]]
  imageMinimumGCAge: [[0s, 30s, 59m], [1h, -1m]]
  imagePullCredentialsVerificationPolicy: [[NeverVerify, AlwaysVerify, NeverVerifyAllowlistedImages, NeverVerifyPreloadedImages, ""], [Always]]
  imageServiceEndpoint: [["unix:///run/images.sock", ""], [images.sock]]
  iptablesDropBit: &bit [[0, 15, 31], [32, -1]]
  iptablesMasqueradeBit: *bit
  kubeAPIBurst: *count
  kubeAPIQPS: *count
  kubeReserved: &reserved [[{cpu: 100m}, {memory: 200Mi}, {cpu: "0"}, {memory: 100m}, {pid: "1000", ephemeral-storage: 1Gi}, {cpu: "0.5", memory: 200Mi}, {}], [{storage: 1Gi}, {memory: 500K}, {memory: -1Gi}, {memory: 10%}, {pids: "1"}, {cpu: ""}, {hugepages-2Mi: "0"}, {hugepages-2Mi: 3Mi}, {hugepages-2Mi: 64Mi}, {hugepages-big: 1Gi}]]
  kubeReservedCgroup: &cgroup [["", /runtime], [""]]
  kubeletCgroups: [["", /kubelet], [""]]
  logging.flushFrequency: *period
  logging.format: [[text, json, ""], [JSON, yaml]]
  logging.options.json.infoBufferSize: &buffer [["0", 1Mi], [1MB]]
  logging.options.text.infoBufferSize: *buffer
  logging.verbosity: [[0, 2, 4], [-1, 2147483648]]
  logging.vmodule: [[[{filePattern: "kubelet*", verbosity: 4}]], [[{filePattern: "", verbosity: 4}], [{filePattern: "a=b", verbosity: 1}]]]
  maxOpenFiles: [[1000000, 4096, 0], [-1]]
  maxParallelImagePulls: [[1, 2, 10], [0, -1]]
  maxPods: *count
  memoryManagerPolicy: [[None, Static, Static, ""], [static]]
  memoryReservationPolicy: [[None, TieredReservation], [none, Soft, Hard]]
  memorySwap.swapBehavior: [[NoSwap, ""], [UnlimitedSwap, noswap]]
  memoryThrottlingFactor: [[0.5, 0.9, 1, 0.001], [0, 1.01, -0.5]]
  nodeLeaseDurationSeconds: *count
  nodeStatusMaxImages: [[-1, 0, 50], [-2]]
  nodeStatusReportFrequency: *period
  nodeStatusUpdateFrequency: *period
  oomScoreAdj: [[-1000, 0, 1000], [-1001, 1001]]
  podCIDR: [[10.244.1.0/24, ""], [10.244.1.0]]
  podLogsDir: [[/var/log/other, ""], [/var/log/pods/, logs, /var/log/é, /var/../log]]
  podPidsLimit: [[-1, 0, 4096, 9007199254740991], [-5]]
  podsPerCore: *count
  port: [[10250, 11250, 1, 65535, 0], [65536, -1, 10248]]
  preloadedImagesVerificationAllowlist: [[[registry.test/app], [registry.test/*], []], [["registry.test/*/app"], ["registry.test/app:1"]]]
  providerID: [["aws:///us-west-2a/i-1"], [""]]
  qosReserved: [[{memory: 50%}, {memory: 0%}, {memory: 100%}], [{cpu: 50%}, {memory: "50"}, {memory: 101%}, {memory: 1.5%}]]
  readOnlyPort: [[0, 10255], [65536, -1, 10250]]
  registryBurst: *count
  registryPullQPS: *count
  reservedMemory: [[[{numaNode: 0, limits: {memory: 300Mi}}], [{numaNode: 0, limits: {memory: 100Mi}}], [{numaNode: 0, limits: {memory: 500Mi}}], [{numaNode: 0, limits: {memory: 700Mi}}]], [[{numaNode: 0, limits: {cpu: "1"}}], [{numaNode: 0, limits: {memory: "0"}}], [{numaNode: 0, limits: {memory: 50Mi}}, {numaNode: 0, limits: {memory: 50Mi}}], [{numaNode: 0, limits: {memory: 100Mi, hugepages-2Mi: 2Mi}}]]]
  reservedSystemCPUs: [["0", 0-0, ""], [3-1, a, "0,"]]
  resolvConf: [["", /run/systemd/resolve/resolv.conf], [resolv.conf]]
  runOnce: [[false], [true]]
  runtimeRequestTimeout: *period
  showHiddenMetricsForVersion: [["", "1.28", "1.30", "1.33", "1.35", "1.36"], ["1.20", v1.33]]
  shutdownGracePeriod: &shutdown [[0s, 1s, 30s, 29s, 5m, 151s], [999ms, -1s]]
  shutdownGracePeriodByPodPriority: [[[{priority: 0, shutdownGracePeriodSeconds: 30}, {priority: 100000, shutdownGracePeriodSeconds: 10}]], [[{priority: 2147483648, shutdownGracePeriodSeconds: 1}]]]
  shutdownGracePeriodCriticalPods: *shutdown
  singleProcessOOMKill: [[true], [true]]
  staticPodPath: [[/etc/kubernetes/manifests, /etc/pods, ""], [pods]]
  staticPodURL: [["https://127.0.0.1:1/pods", ""], [pods]]
  staticPodURLHeader: [[{X-Test: [a, b]}], [{X-Test: [a]}]]
  streamingConnectionIdleTimeout: *period
  syncFrequency: *period
  systemCgroups: [["", /system], [/system]]
  systemReserved: *reserved
  systemReservedCgroup: *cgroup
  tlsCertFile: *file
  tlsCipherSuites: [[[TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256], [TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305, TLS_RSA_WITH_RC4_128_SHA], []], [[ECDHE-RSA-AES128-GCM-SHA256], [TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384]]]
  tlsCurvePreferences: [[[29], [23, 24], [4588, 29], [25, 4587, 4589], []], [[0], [29, 29], [7], [30], [65536]]]
  tlsMinVersion: [[VersionTLS10, VersionTLS12, VersionTLS13, ""], [TLS1.2, VersionTLS14]]
  tlsPrivateKeyFile: *file
  topologyManagerPolicy: [[none, best-effort, restricted, single-numa-node, ""], [strict]]
  topologyManagerPolicyOptions: [[{prefer-closest-numa-nodes: "true"}, {max-allowable-numa-nodes: "8", prefer-closest-numa-nodes: "true"}, {max-allowable-numa-nodes: "8"}, {}], [{prefer-closest: "true"}, {max-allowable-numa-nodes: "7"}, {prefer-closest-numa-nodes: "y"},
    {numa-allocation-strategy: most-allocated}, {numa-allocation-strategy: packed}, {numa-score-weights: cpu=1},
    {numa-allocation-strategy: least-allocated, numa-score-weights: example.com/gpu=6}, {numa-allocation-strategy: least-allocated, numa-score-weights: gpu=6},
    {numa-allocation-strategy: most-allocated, numa-score-weights: cpu=101}]]
  topologyManagerScope: [[pod, container, ""], [node]]
  tracing.endpoint: [["localhost:4317", "unix:///run/otel.sock", "dns:///localhost:4317"], ["http://localhost:4317"]]
  tracing.samplingRatePerMillion: [[0, 100, 1000000], [-1, 1000001]]
  userNamespaces.idsPerPod: [[65536, 131072, 4294901760], [1, 65537, 4294967296, 0]]
  volumePluginDir: [[/opt/plugins, ""], [plugins]]
  volumeStatsAggPeriod: *period

# Fields that rules compare, and the gates that those rules read. Most cases draw from one line.
themes:
  - [imageGCHighThresholdPercent, imageGCLowThresholdPercent, imageMaximumGCAge, imageMinimumGCAge, ImageMaximumGCAge]
  - [maxParallelImagePulls, serializeImagePulls, registryPullQPS, registryBurst, kubeAPIQPS, kubeAPIBurst, eventRecordQPS, eventBurst]
  - [shutdownGracePeriod, shutdownGracePeriodCriticalPods, shutdownGracePeriodByPodPriority, GracefulNodeShutdown, GracefulNodeShutdownBasedOnPodPriority]
  - [enforceNodeAllocatable, cgroupsPerQOS, kubeReservedCgroup, systemReservedCgroup, reservedSystemCPUs, systemCgroups, cgroupRoot]
  - [evictionHard, evictionSoft, evictionSoftGracePeriod, evictionMinimumReclaim, mergeDefaultEvictionSettings]
  - [cpuManagerPolicy, cpuManagerPolicyOptions, kubeReserved, CPUManagerPolicyAlphaOptions, CPUManagerPolicyBetaOptions, topologyManagerPolicy]
  - [cpuManagerPolicy, cpuManagerPolicyOptions, systemReserved, CPUManagerPolicyOptions, AllAlpha]
  - [cpuManagerPolicy, cpuManagerPolicyOptions, CPUManagerPolicyBetaOptions]
  - [memoryManagerPolicy, reservedMemory, kubeReserved, evictionHard, systemReserved]
  - [memoryManagerPolicy, reservedMemory, MemoryManager]
  - [topologyManagerPolicy, topologyManagerPolicyOptions, topologyManagerScope, TopologyManagerPolicyOptions, TopologyManagerPolicyBetaOptions]
  - [topologyManagerPolicy, topologyManagerPolicyOptions, TopologyManagerPolicyAlphaOptions]
  - [clientCertificateKeyAlgorithm, serverCertificateKeyAlgorithm, tlsMinVersion, rotateCertificates, serverTLSBootstrap]
  - [port, readOnlyPort, healthzPort, address, healthzBindAddress, enableServer]
  - [tlsCipherSuites, tlsMinVersion, tlsCertFile, tlsPrivateKeyFile, serverTLSBootstrap, RotateKubeletServerCertificate, rotateCertificates]
  - [logging.format, logging.vmodule, logging.options.json.splitStream, logging.options.text.infoBufferSize, LoggingAlphaOptions, LoggingBetaOptions]
  - [crashLoopBackOff.maxContainerRestartPeriod, KubeletCrashLoopBackOffMax, cpuCFSQuotaPeriod, CustomCPUCFSQuotaPeriod]
  - [imagePullCredentialsVerificationPolicy, preloadedImagesVerificationAllowlist, KubeletEnsureSecretPulledImages]
  - [enableSystemLogQuery, enableSystemLogHandler, NodeLogQuery, tracing.endpoint, KubeletTracing]
  - [memorySwap.swapBehavior, NodeSwap, failSwapOn, memoryThrottlingFactor, MemoryQoS, qosReserved, QOSReserved]
  - [memoryReservationPolicy, NodeMemoryReservationPolicy, memoryThrottlingFactor, MemoryQoS, defaultPodSysctls, DefaultPodSysctls, tlsCurvePreferences]
  - [AllAlpha, AllBeta, crashLoopBackOff.maxContainerRestartPeriod, KubeletCrashLoopBackOffMax, KubeletEnsureSecretPulledImages]

labels:
  - [{team: a}, {example.com/pool: gpu}, {node.kubernetes.io/lifecycle: spot}, {empty: ""}, {topology.kubernetes.io/zone: a-1}, {a.kubelet.kubernetes.io/x: "Y_1.z"}, {cluster.x-k8s.io/a: b}, {notkubernetes.io/a: b}, {long: vvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv}]
  - [{node-role.kubernetes.io/worker: ""}, {k8s.io/a: b}, {a.k8s.io/a: b}, {kubernetes.io/role: x}, {Example.com/a: b}, {a/b/c: d}, {a: "-b"}, {a: b/c}, {-a: b}, {long: vvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv}]
taints:
  - [{key: a, value: b, effect: NoSchedule}, {key: a, value: c, effect: NoExecute}, {key: example.com/gpu, effect: PreferNoSchedule}, {key: node.kubernetes.io/x, value: "", effect: NoExecute}]
  - [{key: b, effect: noschedule}, {key: b, effect: ""}, {key: B/c, effect: NoSchedule}, {key: b, value: "-x", effect: NoSchedule}]
flags:
  - [--housekeeping-interval=15s, "--v 3", -v=2, --node-ip=192.0.2.9, "--node-ip=192.0.2.9,2001:db8::9", --cloud-provider=external, --pod-infra-container-image=registry.test/pause:3, --runtime_cgroups=/runtime, --enable-load-reader, --register-schedulable=true, --cloud-config=, --keep-terminated-pod-volumes=false, --maximum-dead-containers=-1, --containerd=/run/a.sock, --log-cadvisor-usage=false]
  - [--container-runtime=remote, --network-plugin=cni, --max-pod=1, "--fail-swap-on false", --housekeeping-interval=15, stray, "--node-ip=192.0.2.9,192.0.2.10", --node-ip=nope, --cloud-provider=aws, --windows-service, --eviction-hard=memory.available=1Gi, --feature-gates=NodeSwap, --max-pods=ten]
# Settings of a Talos host, each with what the patched config must have under machine.
talos:
  - {input: {sysctls: {vm.max_map_count: "1048576", net.ipv4.tcp_rmem: "4096 87380 6291456"}}, machine: {sysctls: {vm.max_map_count: "1048576", net.ipv4.tcp_rmem: "4096 87380 6291456"}}}
  - {input: {kernel_modules: [nbd, dm-crypt]}, machine: {kernel: {modules: [{name: dm_crypt}, {name: nbd}]}}}
  - {input: {proxy: {https: "http://a:b%40@p.test:3128"}}, machine: {env: {https_proxy: "http://a:b%40@p.test:3128"}}}
  - input: {file: [{path: /var/a b, content: " AWKWARD\n\n", mode: "0640"}, {path: /var/c, content: "yes"}]}
    machine: {files: [{path: /var/a b, op: create, permissions: 416, content: " AWKWARD\n\n"}, {path: /var/c, op: create, permissions: 420, content: "yes"}]}
  - input: {runtime: {rlimit: [{name: memlock, soft: 65536, hard: -1}]}}
    machine: {baseRuntimeSpecOverrides: {process: {rlimits: [{type: RLIMIT_MEMLOCK, soft: 65536, hard: 9223372036854775807}]}}}
  - input: {runtime: {registry_mirror: [{registry: "*", endpoints: ["m.test:5000/v2/all"], fallback: false, skip_verify: true}]}}
    machine:
      registries:
        mirrors: {"*": {endpoints: ["https://m.test:5000/v2/all"], overridePath: true, skipFallback: true}}
        config: {"m.test:5000": {tls: {insecureSkipVerify: true}}}
  - input: {runtime: {registry_auth: [{registry: docker.io, username: "0123", password: aAWKWARDz}]}}
    machine: {registries: {config: {registry-1.docker.io: {auth: {username: "0123", password: aAWKWARDz}}}}}
