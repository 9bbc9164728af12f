# What is the same on every target, tried on AL2023.
base:
  target: al2023
  kubernetes_version: "1.34"
  cluster: {name: prod, endpoint: "https://eks.example.com", certificate_authority: CA_PEM, service_cidr: 172.20.0.0/16}
cases:
  - {name: only the cluster, config: {}, rendered: ["kind: NodeConfig", CA_BASE64, "!kubelet", "!cloud-config"]}
  - {name: CA as base64, config: {cluster: {certificate_authority: CA_BASE64}}, rendered: [CA_BASE64]}
  - {name: CA is a path, config: {cluster: {certificate_authority: ./ca.pem}}, problems: [certificate-invalid not its path]}
  - {name: CA is a key, config: {cluster: {certificate_authority: CA_KEY}}, problems: [certificate-invalid only certificates]}
  - {name: no cluster, config: {cluster: null}, problems: ["value-missing name, endpoint, certificate_authority, service_cidr"]}
  - name: all problems at once
    config: {cluster: {endpoint: eks.example.com, service_cidr: 172.20.0.1/16}, labels: {"a b": c}, kubelet: {max_pods: -1, hairpin_mode: veth}}
    problems: [value-invalid cluster.endpoint, value-invalid 172.20.0.0/16, label-invalid, kubelet-value max_pods, kubelet-value hairpin_mode]
  - {name: unknown target, config: {target: al2032}, problems: ['value-unusable Did you mean "al2023"']}
  - {name: old version, config: {kubernetes_version: "1.28"}, problems: [version-unsupported]}
  - {name: version as a number, config: {kubernetes_version: 1.30}, problems: [version-unsupported put it in quotes]}
  - {name: EKS's version, config: {kubernetes_version: v1.34.1-eks-113cf36}}
  - name: newer version
    config: {kubernetes_version: "1.40", kubelet: {extra_config: {brandNew: 1}, feature_gates: {BrandNew: true}, flags: [--brand-new=1]}}
    problems: [version-newer, kubelet-unchecked brandNew, kubelet-unchecked BrandNew, kubelet-unchecked --brand-new]
    rendered: ["brandNew: 1", --brand-new=1]
  - {name: another target's block, config: {bottlerocket: {version: 1.54.0}}, problems: [unsupported bottlerocket.version]}
  - {name: control plane port, config: {ports: {api_server: 1}}, problems: [unsupported ports.api_server]}

  - {name: zero and false are values, config: {kubelet: {event_record_qps: 0, cpu_cfs_quota: false, resolv_conf: ""}, ignore_checks: [kubelet-zero]}, rendered: ["cpuCFSQuota: false", "eventRecordQPS: 0", 'resolvConf: ""']}
  - {name: a useful zero goes by flag, config: {kubelet: {streaming_connection_idle_timeout: 0s}}, rendered: [--streaming-connection-idle-timeout=0s]}
  - {name: a zero that is lost, config: {kubelet: {event_burst: 0}}, problems: [setting-lost runs with 100]}
  - {name: empty eviction map clears, config: {kubelet: {extra_config: {evictionHard: {}}}}, rendered: ['"--eviction-hard="']}
  - {name: a map of nulls does not clear, config: {kubelet: {extra_config: [{evictionHard: {memory.available: null}}]}}, rendered: ["!eviction"]}
  - {name: empty reservation, config: {kubelet: {kube_reserved: {}}}}
  - {name: an empty attribute is unset, config: {kubelet: {eviction_hard: {}, cluster_dns: []}}, rendered: ["!kubelet"]}
  - {name: did you mean, config: {kubelet: {extra_config: {max_pods: 1}}}, problems: ['kubelet-field-unknown Did you mean "maxPods"']}
  - {name: HCL converts, config: {kubelet: {extra_config: {podsPerCore: "10", systemReserved: {cpu: 1}}}}, rendered: ["podsPerCore: 10", 'cpu: "1"']}
  - {name: text does not convert, config: {kubelet: {extra_config: "\nsystemReserved:\n  cpu: 1\n"}}, problems: [value-type line 3]}
  - {name: field of a later version, config: {kubernetes_version: "1.29", kubelet: {pod_logs_dir: /logs}}, problems: [kubelet-field-version 1.30]}
  - {name: removed flag, config: {kubelet: {flags: [--register-schedulable=true]}}, problems: [kubelet-flag-unknown after Kubernetes 1.33]}
  - {name: flag in an older version, config: {kubernetes_version: "1.33", kubelet: {flags: [--register-schedulable=true]}}}
  - {name: boolean flag with a space, config: {kubelet: {flags: [--fail-swap-on false]}}, problems: [kubelet-flag-syntax]}
  - {name: flag value with a space, config: {kubelet: {flags: ['--cert-dir="/a b"']}}, problems: [kubelet-flag-syntax spaces]}
  - {name: field flag with a space goes by config, config: {kubelet: {flags: ['--resolv-conf="/a b"']}}, rendered: ['resolvConf: "/a b"']}
  - {name: locked gate, config: {kubelet: {feature_gates: {SidecarContainers: false}}}, problems: [kubelet-gate locked to true]}
  - {name: removed gate, config: {kubelet: {feature_gates: {CPUManager: true}}}, problems: [kubelet-gate gone]}
  - {name: clash with a default says what to set, config: {kubelet: {reserved_system_cpus: "0"}}, problems: [kubelet-combination kube_reserved_cgroup = , kubelet-combination system_reserved_cgroup = ]}
  - {name: port clash, config: {ports: {kubelet: 10248}}, problems: [port-clash health check]}
  - {name: port clash with kube-proxy, config: {kubelet: {read_only_port: 10256}}, problems: [port-clash kube-proxy]}
  - {name: the bootstrap's own flag, config: {kubelet: {flags: [--kubeconfig=/x]}}, problems: [kubelet-managed]}
  - {name: pod limit without memory, config: {kubelet: {max_pods: 110}}, problems: [max-pods-reserved 1465Mi]}
  - {name: pod limit with memory, config: {kubelet: {max_pods: 110, kube_reserved: {memory: 1465Mi}}}}
  - {name: millibytes, config: {kubelet: {system_reserved: {memory: 100m}}}, problems: [kubelet-value 100Mi]}

  - {name: equal values agree, config: {kubelet: {sync_frequency: 60s, system_reserved: {memory: 1Gi}, flags: [--sync-frequency=1m, --system-reserved=memory=1024Mi]}}}
  - {name: flag against field, config: {kubelet: {pods_per_core: 1, flags: [--pods-per-core=2]}}, problems: ["conflict kubelet.flags[0]: kubelet.pods_per_core is 2 here, and 1 in kubelet.pods_per_core"]}
  - {name: port said twice, config: {ports: {kubelet: 11250}, kubelet: {port: 11251}}, problems: [conflict ports.kubelet]}
  - name: defaults lose key by key
    config: {kubelet: {system_reserved: {cpu: 200m}, defaults: [{podsPerCore: 1, systemReserved: {cpu: 100m, memory: 1Gi}}, "podsPerCore: 2"]}}
    effective_kubelet_config: ['{"podsPerCore":2,"systemReserved":{"cpu":"200m","memory":"1Gi"}}']

  - {name: role label, config: {labels: {node-role.kubernetes.io/gpu: ""}}, problems: ['label-reserved "example.com/role" = "gpu"']}
  - {name: reserved label, config: {labels: {k8s.io/pool: a}}, problems: [label-reserved example.com/pool]}
  - {name: EKS's effect, config: {taint: [{key: a, effect: NO_EXECUTE}]}, rendered: ["--register-with-taints=a:NoExecute"]}
  - {name: repeated taint, config: {taint: [{key: a, effect: NoSchedule}, {key: a, value: b, effect: NO_SCHEDULE}]}, problems: ["taint-repeated taint[1]"]}
  - name: taints from three sources
    config: {taint: [{key: a, effect: NoSchedule}], kubelet: {register_with_taints: [{key: b, effect: NoSchedule}], flags: ["--register-with-taints=c=d:NoExecute"]}}
    rendered: ["--register-with-taints=a:NoSchedule,b:NoSchedule,c=d:NoExecute", "!registerWithTaints"]

  - {name: strict, config: {strict: true, kubelet: {event_burst: 0}}, problems: [setting-lost]}
  - {name: ignored check is rendered as given, config: {ignore_checks: [kubelet-field-unknown], kubelet: {extra_config: {vendorKey: 1}}}, rendered: ["vendorKey: 1"]}
  - {name: ignored by path, config: {ignore_checks: ['label-reserved:labels["k8s.io/a"]'], labels: {k8s.io/a: a, k8s.io/b: b}}, problems: [label-reserved k8s.io/b]}
  - {name: misspelt check, config: {ignore_checks: [label-reserve]}, problems: [value-unusable Did you mean]}
  - {name: a check that must stay, config: {ignore_checks: [conflict]}, problems: [value-unusable cannot be switched off]}

  - {name: unknown endpoint and a bad value, config: {cluster: {endpoint: (unknown)}, kubelet: {max_pods: -1}}, problems: [kubelet-value]}
  - {name: unknown endpoint, config: {cluster: {endpoint: (unknown)}, kubelet: {pods_per_core: 1}}, rendered: [(unknown)], effective_kubelet_config: [podsPerCore], parts: ['[{"content":null']}
  - {name: a rule waits for an unknown passthrough, config: {kubelet: {image_gc_high_threshold_percent: 70, extra_config: (unknown)}}, effective_kubelet_config: [(unknown)]}
  - {name: a rule waits for unknown existing data, config: {cluster: null, existing_user_data: (unknown), kubelet: {image_gc_high_threshold_percent: 70}}, parts: [(unknown)]}
  - {name: a rule does not wait for others, config: {kubelet: {image_gc_high_threshold_percent: 70, max_pods: (unknown)}}, problems: [kubelet-combination]}
  - {name: unknown target and a bad label, config: {target: (unknown), labels: {k8s.io/a: b}}, problems: [label-reserved]}
  - {name: the key of a value that may be null, config: {kubelet: {eviction_hard: {memory.free: (unknown)}}}}
  - {name: unknown file may be no part, config: {sysctls: (unknown)}, parts: [(unknown)]}
  - {name: too large before all is known, config: {size_limit: 100, cluster: {endpoint: (unknown)}}, problems: [size-limit will be at least]}
  - {name: too large, config: {size_limit: 900, file: [{path: /big, content: CA_PEM}]}, problems: ['size-limit file["/big"]']}

  - {name: relative file, config: {file: [{path: etc/a, content: a}]}, problems: ["value-unusable file[0].path"]}
  - {name: file without content, config: {file: [{path: /a}]}, problems: [value-unusable exactly one]}
  - {name: bad mode, config: {file: [{path: /a, content: a, mode: rw}]}, problems: [value-unusable octal]}
  - {name: file twice, config: {file: [{path: /a, content: a}, {path: //a, content: b}]}, problems: [conflict]}
  - {name: file under a file, config: {file: [{path: /a, content: a}, {path: /a/b, content: b}]}, problems: [conflict folder]}
  - {name: scripts in the order written, config: {script: [{name: z, content: echo 1}, {name: a, content: echo 2}]}, rendered: [001-z, "#!/bin/bash\n      echo 1", 002-a, "run /var/lib/nodeconfig/before_kubelet/001-z", 002-a]}
  - {name: script that does not parse, config: {script: [{content: "true\nif"}]}, problems: [script-invalid line 2]}
  - {name: same script name, config: {script: [{name: a, content: a}, {name: a, content: a}]}, problems: [conflict Two scripts]}
  - {name: guarded sysctl, config: {sysctls: {vm.overcommit_memory: 0}}, problems: [sysctl-guarded]}
  - {name: misspelt sysctl, config: {sysctls: {kernal.pid_max: 1}}, problems: ['value-invalid "kernel"']}
  - {name: proxy without metadata bypass, config: {proxy: {https: "http://p:3128"}}, rendered: ['NO_PROXY: "localhost,127.0.0.1,169.254.169.254,172.20.0.0/16,.svc,.cluster.local"']}
  - name: secrets stay out of the preview
    config:
      proxy: {https: "http://u:SECRET@p:3128", no_proxy: [169.254.0.0/16]}
      kubelet: {static_pod_url: "https://p/x?token=SECRET", static_pod_url_header: {A: [SECRET]}, flags: [--storage-driver-password=SECRET]}
      runtime: {registry_auth: [{registry: r.test, username: u, password: SECRET}], extra_config: "[proxy_plugins.a]\naddress = 'SECRET'"}
      al2023: {environment: {kubelet: {A: SECRET}}, base_runtime_spec: {process: {env: [A=SECRET]}}}
      file: [{path: /a, content: SECRET}]
      script: [{content: echo SECRET}]
      ignore_checks: [secret-exposed]
    preview: ["!SECRET", "p:3128"]
    effective_kubelet_config: ["!SECRET"]

  - name: runtime for both versions
    config: {runtime: {sandbox_image: r.test/pause:1, default_handler: crun, handler: [{name: crun, binary: /usr/bin/crun}]}}
    rendered: [version = 2, 'sandbox_image = "r.test/pause:1"', 'default_runtime_name = "crun"', base_runtime_spec, runtime_type, BinaryName, SystemdCgroup = true, "!cri.v1"]
  - {name: runtime for version 2, config: {runtime: {containerd_version: 2, sandbox_image: r.test/pause:1}}, rendered: [version = 3, pinned_images]}
  - {name: both schemas are one setting, config: {runtime: {snapshotter: native, extra_config: "[plugins.'io.containerd.cri.v1.images']\nsnapshotter = 'overlayfs'"}}, problems: [conflict runtime.snapshotter]}
  - {name: misspelt containerd key, config: {runtime: {extra_config: "[plugins.'io.containerd.grpc.v1.cri']\nsandbox_imag = 'b'"}}, problems: ['key-unknown line 2']}
  - {name: unquoted plugin, config: {runtime: {extra_config: "[plugins.cri]\nsandbox_image = 'b'"}}, problems: [key-unknown full name]}
  - {name: key of version 2 only, config: {runtime: {containerd_version: 1, extra_config: "[plugins.'io.containerd.cri.v1.images']\nuse_local_image_pull = true"}}, problems: [key-version]}
  - {name: inline mirrors, config: {runtime: {extra_config: "[plugins.'io.containerd.grpc.v1.cri'.registry.mirrors.'docker.io']\nendpoint = ['https://a']"}}, problems: [runtime-combination registry_mirror]}
  - {name: missing handler, config: {runtime: {default_handler: kata}}, problems: [runtime-combination no handler]}
  - {name: cgroup drivers differ, config: {kubelet: {cgroup_driver: cgroupfs}}, problems: [cgroup-driver]}
  - {name: mirrors keep their order, config: {runtime: {registry_mirror: [{registry: "*", endpoints: [z.test, "https://a.test"]}]}}, rendered: [_default/hosts.toml, "https://z.test", "https://a.test", "!server"]}
  - {name: no fallback, config: {runtime: {registry_mirror: [{registry: docker.io, endpoints: [a.test], fallback: false}]}}, rendered: ['server = "https://a.test"']}
  - {name: credentials in a mirror, config: {runtime: {registry_mirror: [{registry: docker.io, endpoints: ["https://u:SECRET@a.test"]}]}}, problems: [value-invalid registry_auth]}
  - {name: rlimit keeps the image's, config: {runtime: {rlimit: [{name: RLIMIT_MEMLOCK, soft: -1, hard: -1}]}}, rendered: [RLIMIT_NOFILE, "9223372036854776000", RLIMIT_MEMLOCK]}
  - {name: soft above hard, config: {runtime: {rlimit: [{name: nofile, soft: 2, hard: 1}]}}, problems: [value-invalid above the hard]}
  - {name: mirrors that go unused, config: {runtime: {registry_mirror: [{registry: registry-1.docker.io, endpoints: [m.test/v2/hub]}, {registry: "*.a.test", endpoints: [m.test/v2/]}]}}, problems: [value-unusable patterns]}
  - {name: a log level, config: {runtime: {extra_config: "debug.level = 'info.'"}}, problems: [value-invalid]}
  - name: the same mirror with its default server
    config:
      runtime: {registry_mirror: [{registry: docker.io, endpoints: [m.test]}]}
      existing_user_data: "#!/bin/sh\ncat >/etc/containerd/certs.d/docker.io/hosts.toml <<E\nserver = 'https://registry-1.docker.io'\n[host.'https://m.test']\ncapabilities = ['pull', 'resolve']\nE\n"
    rendered: [registry-1.docker.io, "!write_files"]
  - {name: a file that undoes a mirror, config: {runtime: &mirror {registry_mirror: [{registry: quay.io, endpoints: [m.test]}]}, file: [{path: /etc/containerd/config.toml, content: ""}]}, problems: [overwritten registry_mirror, mirror-unused transfer service]}
  - {name: a file that keeps the mirrors' folder, config: {runtime: *mirror, file: [{path: /etc/containerd/config.toml, content: "version = 2\n[plugins.'io.containerd.grpc.v1.cri']\nregistry.config_path = '/etc/containerd/certs.d'\ncontainerd.runtimes.runc = {runtime_type = 'io.containerd.runc.v2', options.SystemdCgroup = true}"}]}}
  - {name: a script that starts containerd's config afresh, config: {runtime: {snapshotter: a}, existing_user_data: "#!/bin/sh\ncontainerd config default | sed s/a/b/ | sudo tee /etc/containerd/config.toml"}, problems: [overwritten line 2]}
  - {name: a script block that replaces a mirror's file, config: {runtime: *mirror, script: [{content: "echo >/etc/containerd/certs.d/quay.io/hosts.toml"}]}, problems: [overwritten writes first]}
  - name: edits of generated files
    config:
      existing_user_data: |
        #!/bin/sh
        K=/etc/kubernetes/kubelet/config.json
        echo "$(jq .a=1 $K)" >$K
        jq .a=1 $K >/tmp/k && mv /tmp/k $K
        sed -i s/a/b/ /etc/eks/kubelet/environment
        if true; then echo a >>/etc/containerd/config.toml; fi
        curl -sSo /etc/containerd/base-runtime-spec.json https://a.test
        sed s/a/b/ $K; cp $K /tmp/k
    problems: [existing-computed line 3, existing-computed line 4, existing-computed line 5, existing-computed line 6, existing-computed line 7]
    preview: [(worked out at boot)]
  - {name: a drop-in with other keys, config: {kubelet: {pods_per_core: 2, event_burst: 9}, file: &dropIn [{path: /etc/kubernetes/kubelet/config.json.d/99-a.conf, content: '{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", "eventBurst": 9}'}]}}
  - {name: a drop-in with another value, config: {kubelet: {event_burst: 8}, file: *dropIn}, problems: [overwritten 99-a.conf]}
  - {name: a file that undoes the runtime, config: {runtime: {snapshotter: native}, file: [{path: /etc/containerd/config.toml, content: ""}]}, problems: [overwritten]}
  - {name: a negative period counts as none, config: {kubelet: {feature_gates: {GracefulNodeShutdown: false}, shutdown_grace_period: 0s, shutdown_grace_period_critical_pods: -1s, extra_config: {shutdownGracePeriodByPodPriority: [{priority: 0, shutdownGracePeriodSeconds: 30}]}}}, problems: [kubelet-value at least 1s]}
  - {name: a reclaim over 100 percent, config: {kubelet: {eviction_minimum_reclaim: {nodefs.available: 101%}}}}
  - {name: topology options in one flag, config: {kubelet: {flags: [&pairs "--topology-manager-policy-options=prefer-closest-numa-nodes=true,max-allowable-numa-nodes=8"], topology_manager_policy: restricted}}}
  - {name: which 1.30 does not split, config: {kubernetes_version: "1.30", kubelet: {flags: [*pairs]}}, problems: [kubelet-flag-syntax one key=value]}
  - {name: a memory policy without its gate, config: {kubernetes_version: "1.30", kubelet: {memory_manager_policy: static, feature_gates: {MemoryManager: false}}}, problems: [kubelet-gate-needed MemoryManager]}
  - {name: an empty list for a newer kubelet, config: {kubernetes_version: "1.31", kubelet: {preloaded_images_verification_allowlist: []}}, rendered: ["!preloaded"]}
  - {name: an empty pull policy, config: {kubelet: {image_pull_credentials_verification_policy: "", feature_gates: {KubeletEnsureSecretPulledImages: true}}}, problems: [setting-lost NeverVerifyPreloadedImages]}
  - name: an empty map of topology options needs their gate
    config: {kubelet: {feature_gates: {TopologyManagerPolicyOptions: false}}, existing_user_data: "--- {apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {kubelet: {config: {topologyManagerPolicyOptions: {}}}}}"}
    problems: [kubelet-gate-needed TopologyManagerPolicyOptions]
  - name: and so does an empty flag
    config: {kubelet: {feature_gates: {TopologyManagerPolicyOptions: false}}, existing_user_data: "--- {apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {kubelet: {flags: [--topology-manager-policy-options=]}}}"}
    problems: [kubelet-gate-needed TopologyManagerPolicyOptions]
  - {name: an empty address flag, config: {kubelet: {flags: [--healthz-bind-address=]}}, problems: [kubelet-flag-syntax passes over]}

  - {name: a taint that the API server refuses, config: {taint: [{key: a, effect: Never}]}, problems: [taint-invalid effect]}
  - {name: swap that the kubelet refuses, config: {kubelet: {fail_swap_on: true, memory_swap: {swap_behavior: LimitedSwap}}}, problems: [setting-lost fail_swap_on]}
  - {name: swap for pods lets the kubelet start with swap, config: {kubelet: {memory_swap: {swap_behavior: LimitedSwap}}}, rendered: ["failSwapOn: false"]}
  - {name: little room for the cluster details, config: {bootstrapped_by: eks, cluster: null, trusted_cas: [CA_PEM], file: [{path: /a, content: &large "CA_PEM CA_PEM CA_PEM CA_PEM CA_PEM CA_PEM CA_PEM"}, {path: /b, content: *large}, {path: /c, content: *large}, {path: /d, content: CA_PEM}]}, problems: [size-headroom]}
  - {name: a key that an image may add, config: {existing_user_data: "#cloud-config\nvendor_module: 1\n"}, problems: [key-unchecked]}
  - {name: a message's path with its line, config: {ignore_checks: ["key-unchecked:existing_user_data.vendor_module (line 2)"], existing_user_data: "#cloud-config\nvendor_module: 1\n"}}
