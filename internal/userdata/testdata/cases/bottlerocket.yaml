base:
  target: bottlerocket
  kubernetes_version: "1.34"
  bootstrapped_by: eks
x:
  - &existing |
    # platform
    [settings.kubernetes]
    max-pods = 20
    eviction-hard = {"memory.available" = "1Gi"}
    [settings.kubernetes.node-taints]
    gpu = "true:NoSchedule"
    [[settings.container-registry.mirrors]]
    registry = "docker.io"
    endpoint = ["https://old.test"]
    [settings.host-containers.admin]
    enabled = true
cases:
  - name: cluster
    config: {bootstrapped_by: self, cluster: {name: prod, endpoint: "https://a.test", certificate_authority: CA_PEM, service_cidr: "fd00:1::/108"}}
    rendered: ["[settings.kubernetes]", api-server, 'cluster-certificate = "CA_BASE64"', 'cluster-dns-ip = "fd00:1::a"', cluster-name]
  - name: grammar
    config:
      ignore_checks: [setting-lost, kubelet-zero]
      kubelet:
        cluster_dns: [10.0.0.1]
        container_log_max_size: "1048576"
        cpu_manager_policy: static
        cpu_manager_policy_options: {full-pcpus-only: "true", strict-cpu-reservation: "false"}
        cpu_manager_reconcile_period: 500us
        event_record_qps: 0
        image_gc_high_threshold_percent: 90
        image_maximum_gc_age: "0"
        reserved_system_cpus: "0"
        kube_reserved_cgroup: ""
        shutdown_grace_period: 30s1m
        eviction_hard: {nodefs.available: 100%}
        system_reserved: {memory: 1E3}
    rendered:
      - 'cluster-dns-ip = "10.0.0.1"'
      - 'container-log-max-size = "1Mi"'
      - 'cpu-manager-policy-options = ["full-pcpus-only"]'
      - '"0.5ms"'
      - event-qps = 0
      - 'image-gc-high-threshold-percent = "90"'
      - 'image-maximum-gc-age = "0s"'
      - 'reserved-cpus = "0-0"'
      - '"1m30s"'
      - '"memory.available" = "100Mi"'
      - '"nodefs.available" = "0%"'
  - {name: cleared eviction, config: {kubelet: {extra_config: {evictionHard: {}}}}, rendered: ['"imagefs.available" = "0%"', '"memory.available" = "0%"']}
  - name: reserved memory
    config: {kubelet: {memory_manager_policy: Static, kube_reserved: {memory: 900Mi}, reserved_memory: [{numa_node: 0, limits: {memory: 1000Mi}}]}}
    rendered: ["[settings.kubernetes.memory-manager-reserved-memory.0]", enabled = true, 'memory = "1000Mi"']
  - {name: a fixed value passes, config: {kubelet: {read_only_port: 0, runtime_request_timeout: 900s, feature_gates: {RotateKubeletServerCertificate: true}}}, rendered: ["!settings"]}
  - name: one error for a value that the kubelet refuses too
    config: {kubelet: {eviction_hard: {memory.available: 500Mi, nodefs.available: 500MB}}}
    problems: ['kubelet-value eviction_hard["nodefs.available"]']
  - name: Bottlerocket's error stays if the kubelet's is switched off
    config: {ignore_checks: [kubelet-value], kubelet: {image_gc_low_threshold_percent: -1}}
    problems: [value-invalid This becomes settings.kubernetes.image-gc]
  - name: Bottlerocket's error is at its own key
    config: {kubelet: {eviction_soft: {memory.available: 1Gi, nodefs.available: "1e1%"}, eviction_soft_grace_period: {memory.available: 1m, nodefs.available: 1m}}}
    problems: ['value-invalid eviction_soft["nodefs.available"]']
  - {name: a fixed value changed, config: {kubelet: {serialize_image_pulls: true}}, problems: [unsupported always sets it to false]}
  - {name: no key, config: {kubelet: {pods_per_core: 1, flags: [--node-ip=10.0.0.1]}}, problems: [unsupported no key, unsupported flags]}
  - {name: no such signal, config: {kubelet: {eviction_hard: {allocatableMemory.available: 1Gi}}}, problems: [unsupported allocatableMemory]}
  - {name: a flag becomes a key, config: {kubelet: {flags: [--max-pods=9, --v=4]}}, rendered: [log-level = 4, max-pods = 9]}
  - {name: outside the key's range, config: {kubelet: {eviction_max_pod_grace_period: -1}}, problems: [value-invalid eviction-max-pod-grace-period]}
  - name: labels and taints
    config: {labels: {example.com/a: ""}, taint: [{key: gpu, effect: NoSchedule}, {key: gpu, value: "true", effect: NoExecute}]}
    rendered: ['"example.com/a" = ""', 'gpu = ["true:NoExecute", ":NoSchedule"]']
  - name: runtime and host
    config:
      runtime:
        max_concurrent_downloads: 5
        registry_mirror: [{registry: "*", endpoints: [a.test]}]
        registry_auth: [{registry: a.test, username: u, password: 'p"'}]
        rlimit: [{name: nofile, soft: 1, hard: 2}]
      proxy: {https: "p:3128", no_proxy: [169.254.169.254]}
      sysctls: {vm.max_map_count: 1}
      trusted_cas: [CA_PEM]
    rendered: ['auth = "dTpwIg=="', "[[settings.container-registry.mirrors]]", 'endpoint = ["https://a.test"]', max-concurrent-downloads = 5, '"vm.max_map_count" = "1"', https-proxy, max-open-files, trusted = true]
  - {name: what it cannot do, config: {file: [{path: /a, content: a}], proxy: {http: "p:1", no_proxy: ["*"]}, runtime: {sandbox_image: a/b}}, problems: [unsupported path, unsupported proxy.http, unsupported sandbox_image]}
  - {name: key newer than the release, config: {bottlerocket: {version: 1.20.0}, kubelet: {image_minimum_gc_age: 1m}}, problems: [key-version 1.51.0]}
  - name: passthrough
    # No module has a dot in its name. This one is here for its quotes.
    config: {ignore_checks: [value-invalid], bottlerocket: {settings: {motd: 'say "hi"', host-containers: {admin: {enabled: "true"}}, bootstrap-commands: {a: {commands: [[apiclient, set, x]], mode: once}}, kernel: {modules: {a.b: {allowed: true}}}}}}
    rendered: ["motd = 'say \"hi\"'", enabled = true, '"a.b" = {allowed = true}']
  - {name: passthrough as text, config: {bottlerocket: {settings: "[settings.updates]\nignore-waves = true"}}, rendered: [ignore-waves]}
  - name: bad passthrough
    config: {bottlerocket: {settings: {host-container: {a: 1}, bootstrap-containers: {a_b: {mode: twice}}, bootstrap-commands: {a: {commands: [[sh]], mode: once}}, host-containers: {mine: {enabled: true}}}}}
    problems: ['key-unknown "host-containers"', value-invalid The name, value-invalid twice, value-invalid apiclient, value-missing source]
  - {name: passthrough against a typed setting, config: {kubelet: {max_pods: 1}, bottlerocket: {settings: {kubernetes: {max-pods: 2}}}}, problems: [conflict kubelet.max_pods]}

  - {name: nothing to add, config: {existing_user_data: *existing, kubelet: {max_pods: 20}}, unchanged: true, problems: [kubelet-trap whole eviction_hard]}
  - name: trees merge
    config: {existing_user_data: *existing, taint: [{key: gpu, effect: NoExecute}], kubelet: {eviction_hard: {nodefs.available: 1%}}, runtime: {registry_mirror: [{registry: quay.io, endpoints: [new.test]}]}}
    problems: [kubelet-trap none for nodefs.inodesFree]
    rendered: [old.test, new.test, host-containers.admin, max-pods = 20, '"memory.available" = "1Gi"', '"nodefs.available" = "1%"', "!imagefs", 'gpu = [":NoExecute", "true:NoSchedule"]']
  - {name: conflicts, config: {existing_user_data: *existing, kubelet: {max_pods: 21}, runtime: {registry_mirror: [{registry: docker.io, endpoints: [new.test]}]}}, problems: [conflict line 3, conflict docker.io, kubelet-trap]}
  - {name: override, config: {existing_user_data: *existing, overrides: [runtime], runtime: {registry_mirror: [{registry: docker.io, endpoints: [new.test]}]}}, rendered: [new.test, "!old.test"], problems: [kubelet-trap]}
  - name: bad existing TOML
    config: {existing_user_data: "[settings.kubernetes]\nmax-pods = \"20\"\nreserved-cpus = \"0\"\ncpu-manager-policy = \"Static\"\n[settings.kubernetes.node-labels]\na.b = \"c\"\n[kubernetes]\n"}
    problems: [value-type line 2, value-invalid 0-0, kubelet-value Static, value-type line 6, key-unknown outside]
  - {name: repeated table, config: {existing_user_data: "[settings.kubernetes]\n[settings.kubernetes]\n"}, problems: [unreadable line 2]}
  - {name: another format, config: {existing_user_data: "#!/bin/bash\n"}, problems: [unreadable only TOML]}
  - {name: outside EKS's subset, config: {existing_user_data: "[settings.kernel.modules.\"sctp\"]\nallowed = true\n"}, problems: [existing-format quoted keys]}

  - {name: Karpenter drops keys, config: {bootstrapped_by: karpenter, kubelet: {image_minimum_gc_age: 1m}, bottlerocket: {settings: {kubernetes: {node-ip: 10.0.0.1}}}}, problems: [overwritten image_minimum_gc_age, overwritten node-ip]}
  - name: fragment
    config: {bootstrapped_by: module, labels: {a: b}, kubelet: {max_pods: 9}, bottlerocket: {settings: {motd: hi}}}
    fragment: ["max-pods = 9\n\n[settings.kubernetes.node-labels]", "[settings]\nmotd", "![settings.kubernetes]"]
  - {name: the module has the DNS key, config: {bootstrapped_by: module, kubelet: {cluster_dns: [10.0.0.1]}}, problems: [overwritten]}

  - {name: mirrors as a table, config: {runtime: {registry_mirror: [{registry: quay.io, endpoints: [q.test]}]}, existing_user_data: &table "[settings.container-registry.mirrors]\n'docker.io' = ['https://m.test']\n"}, rendered: ["[[settings.container-registry.mirrors]]", m.test, docker.io, q.test]}
  - {name: the same mirror as a table, config: {runtime: {registry_mirror: [{registry: docker.io, endpoints: [m.test]}]}, existing_user_data: *table}, unchanged: true}
  - {name: entries that would not run, config: {bottlerocket: {settings: {bootstrap-containers: {a: {source: b}}, host-containers: {a: {source: b}}}}}, problems: [value-missing needs mode, value-missing needs enabled]}
  - {name: soft above hard, config: {bottlerocket: {settings: {oci-defaults: {resource-limits: {max-open-files: {soft-limit: 2, hard-limit: 1}}}}}}, problems: [value-invalid soft limit]}
  - {name: no_proxy in another order, config: {proxy: {no_proxy: [b, a]}, existing_user_data: &bypass "settings.network.no-proxy = ['a', 'b']"}, unchanged: true}
  - {name: an unknown no_proxy, config: {proxy: {no_proxy: (unknown)}, existing_user_data: *bypass}}
  - {name: an array on its own line, config: {bootstrapped_by: eks, existing_user_data: "[settings.bootstrap-commands.a]\nmode = \"once\"\ncommands = [\n  [\"apiclient\", \"set\"]\n]\n"}, unchanged: true}
  - name: a value against each grammar
    config:
      bottlerocket:
        settings:
          aws: {config: "a b"}
          container-runtime: {concurrent-download-chunk-size: big, max-container-log-line-size: 0}
          dns: {name-servers: [a], search-list: [A]}
          host-containers: {admin: {source: "a b"}}
          network: {hosts: [[a]], hostname: A}
          oci-defaults: {resource-limits: {max-open-files: {soft-limit: 1, hard-limit: many}}}
          updates: {version-lock: newest, metadata-base-url: "a b"}
          kubernetes:
            bootstrap-token: a
            cluster-dns-ip: []
            cluster-domain: 10.0.0.1
            container-log-max-size: "10"
            eviction-hard: {memory.available: 100%}
            image-gc-low-threshold-percent: "-1"
            kube-reserved: {memory: "+1Gi"}
            node-taints: {a: [NoSchedule]}
            pod-infra-container-image: "a b"
            shutdown-grace-period: 1s1m
    problems:
      - value-invalid This becomes settings.kubernetes.cluster-domain
      - value-invalid takes base64
      - value-invalid takes a number of bytes
      - "value-invalid from 1, or -1"
      - value-invalid takes an IP address
      - value-invalid search-list
      - value-invalid an image's name
      - value-invalid takes a bootstrap token
      - value-invalid one or more IP
      - value-invalid takes a DNS name
      - value-invalid with a suffix
      - value-invalid under 100
      - value-invalid from 0 to 100
      - value-invalid a quantity from zero
      - value-invalid with the colon
      - value-invalid in that order
      - value-invalid network.hostname
      - value-invalid pairs of an address
      - value-invalid max-open-files
      - value-invalid takes a URL
      - value-invalid version-lock
      - kubelet-value image_gc_low
      - may-be-displaced network.hosts
      - setting-lost authentication-mode
      - no-effect pause image
