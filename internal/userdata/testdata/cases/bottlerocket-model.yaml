base:
  target: bottlerocket
  kubernetes_version: "1.34"
  bootstrapped_by: eks
cases:
  # Required fields.
  - name: half a limit
    config: {bottlerocket: {settings: "[oci-defaults.resource-limits]\nmax-open-files.soft-limit = 4096\nmax-processes.hard-limit = 9"}}
    problems: [value-missing needs hard-limit, value-missing needs soft-limit]
  - name: a limit from two sources
    config: {existing_user_data: "settings.oci-defaults.resource-limits.max-processes.hard-limit = 9", bottlerocket: {settings: {oci-defaults: {resource-limits: {max-processes: {soft-limit: 8}}}}}}
    rendered: [hard-limit = 9, soft-limit = 8]
  - name: part of the built-in provider
    config: {bottlerocket: {settings: {kubernetes: {credential-providers: {ecr-credential-provider: {cache-duration: 1h}}}}}}
    problems: [value-missing needs enabled, value-missing needs image-patterns]
  - name: all of the built-in provider
    config: {bottlerocket: {settings: {kubernetes: {credential-providers: {ecr-credential-provider: {cache-duration: 1h, enabled: true, image-patterns: ["*.test"]}}}}}}
    rendered: [image-patterns]
  - name: providers that stop the kubelet
    config: {bottlerocket: {settings: {kubernetes: {credential-providers: {mine: {enabled: true, image-patterns: []}}}}}}
    problems: [value-missing is empty, key-unchecked comes only with]
  - {name: an empty entry in existing data, config: {existing_user_data: "[settings.kernel.hugepages.static.2Mi]\n"}, problems: [value-missing needs count]}
  - {name: a reservation that is neither on nor off, config: {existing_user_data: "[settings.kubernetes.memory-manager-reserved-memory.0]\nmemory = '1Gi'\n"}, problems: [value-missing needs enabled]}
  - name: entries that their service cannot use
    config: {bottlerocket: {settings: {bootstrap-commands: {a: {essential: true}}, pki: {b: {trusted: true}}, kubernetes: {static-pods: {c: {enabled: true}, d: {manifest: e30=}, e: {enabled: false}}}, container-registry: {mirrors: [{registry: a.test}]}}}}
    problems: [value-missing needs mode, value-missing needs data, value-missing needs manifest, value-missing needs enabled, value-missing endpoint must]
  - {name: no default bootstrap image yet, config: {bottlerocket: {version: 1.30.0, settings: &script {bootstrap-containers: {a: {mode: once, user-data: ZWNobw==}}}}}, problems: [value-missing needs source]}
  - {name: the default bootstrap image, config: {bottlerocket: {version: 1.34.0, settings: *script}}, rendered: [user-data]}
  - {name: a bootstrap container named like a host container, config: {bottlerocket: {settings: {bootstrap-containers: {admin: {source: a.test/b}}}}}, problems: [value-missing needs mode]}
  - {name: standalone needs no cluster, config: {bootstrapped_by: self, bottlerocket: {settings: {kubernetes: {standalone-mode: true}}}}, rendered: [standalone-mode]}

  # Patterns.
  - name: a name against each rule
    config:
      existing_user_data: "settings.kernel.sysctl.'net.a b' = '1'"
      bottlerocket:
        settings:
          boot: {reboot-to-reconcile: true, kernel-parameters: {"quiet=1": []}, init: {a..b: []}}
          bootstrap-commands: {a_1: {mode: "off"}}
          host-containers: {a_2: {enabled: true, source: a.test/b}}
          kernel: {modules: {sctp.ko: {allowed: true}}, hugepages: {static: {3Mi: {count: "1"}}}}
          kubelet-device-plugins: {nvidia: {device-partitioning-strategy: mig, mig: {profile: {A100: "2"}}}}
          kubernetes:
            credential-providers: {a_3: {enabled: false, image-patterns: []}, b: {enabled: false, image-patterns: [], environment: {"A\nB": c}}}
            static-pods: {a_4: {enabled: false}}
          pki: {a_5: {data: CA_BASE64, trusted: true}}
    problems:
      - value-invalid quiet=1
      - value-invalid a..b
      - value-invalid a_1
      - value-invalid a_2"].enabled
      - value-invalid a_2"].source
      - value-invalid a_3"].enabled
      - value-invalid a_3"].image-patterns
      - value-invalid a_4
      - value-invalid a_5"].data
      - value-invalid a_5"].trusted
      - value-invalid sctp.ko
      - value-invalid at most 128
      - value-invalid power of two
      - value-invalid A100
      - value-invalid must be one line
      - key-unchecked NVIDIA
  - name: a value against each of the model's types
    config:
      bottlerocket:
        settings:
          aws: {config: YR==}
          boot: {reboot-to-reconcile: true, kernel-parameters: {a: ["é"]}}
          container-registry: {credentials: [{registry: a.test, username: u, password: "secret\n"}]}
          dns: {search-list: [example.com.]}
          image-verifier-plugins: {enabled: true, notation: {trustpolicy: YQ==}}
          kernel: {hugepages: {static: {2Mi: {count: "0:"}}}}
          kubelet-device-plugins: {nvidia: {device-partitioning-strategy: mig, mig: {profile: {a100.40gb: "5"}}}}
          measurement: {excluded-settings: ["host-containers.*"]}
          ntp: {time-servers: [a.test iburst]}
          oci-defaults: {resource-limits: {max-processes: {soft-limit: 1, hard-limit: "-1"}}}
    problems:
      - value-invalid takes base64
      - value-invalid printable ASCII
      - value-invalid This value is refused by Bottlerocket, which takes one line
      - value-invalid no dot at its end
      - value-invalid takes JSON
      - value-invalid a number of pages
      - value-invalid 1g.5gb
      - value-invalid no wildcard
      - value-invalid takes a URL
      - value-invalid without quotes
      - key-unchecked NVIDIA
  - name: bundles that are not certificates
    # One is "-----BEGIN" in base64 twice, and the other a PEM block with three bytes in it.
    config: {bottlerocket: {settings: {pki: {twice: {data: TFMwdExTMUNSVWRKVGc9PQ==, trusted: true}, short: {data: LS0tLS1CRUdJTiBBLS0tLS0KWVdKagotLS0tLUVORCBBLS0tLS0K, trusted: true}}}}}
    problems: [value-invalid twice, value-invalid short]
  - {name: a bundle and an empty one, config: {bottlerocket: {settings: {pki: {a: {data: CA_BASE64, trusted: true}, b: {data: "", trusted: false}}}}}, rendered: [CA_BASE64]}
  - {name: a server key that is not PEM, config: {bottlerocket: {settings: {kubernetes: {server-certificate: CA_BASE64, server-key: YQ==}}}}, problems: [certificate-invalid server-key]}
  - {name: the removed cloud provider, config: {existing_user_data: "settings.kubernetes.cloud-provider = 'aws'"}, problems: [kubelet-value cloud-provider]}
  - {name: unlimited open files, config: {existing_user_data: "settings.oci-defaults.resource-limits.max-open-files = {soft-limit = 1, hard-limit = 'unlimited'}"}, problems: [value-invalid fs.nr_open]}
  - {name: a lock on a pre-release, config: {bottlerocket: {settings: {updates: {version-lock: v1.64.0-rc.1}}}}, rendered: [rc.1]}

  # Aliases and releases.
  - {name: the API's names for boot parameters, config: {existing_user_data: &boot "[settings.boot]\nreboot-to-reconcile = true\nkernel.console = ['tty0']\ninit.splash = []\n"}, unchanged: true}
  - name: one table under two names
    config: {existing_user_data: *boot, bottlerocket: {settings: {boot: {kernel-parameters: {quiet: []}}}}}
    rendered: ["[settings.boot.kernel]\nconsole = [\"tty0\"]\nquiet = []", "!kernel-parameters"]
  - {name: a conflict across two names, config: {existing_user_data: *boot, bottlerocket: {settings: {boot: {kernel-parameters: {console: [ttyS0]}}}}}, problems: [conflict console]}
  - name: a login beside creds
    config: {existing_user_data: "[[settings.container-registry.creds]]\nregistry = 'a.test'\nauth = 'dTpw'\n", runtime: {registry_auth: [{registry: b.test, username: u, password: p}]}}
    rendered: ["[[settings.container-registry.creds]]", a.test, b.test, "!credentials"]
  - {name: the chunk size keeps its name, config: {bottlerocket: {settings: {container-runtime: {concurrent-layer-fetch-buffer: 8mib}}}}, rendered: [concurrent-layer-fetch-buffer]}
  - {name: both names in one source, config: {existing_user_data: "[settings.container-runtime]\nconcurrent-layer-fetch-buffer = 1\nconcurrent-download-chunk-size = 1\n"}, problems: [value-invalid another name]}
  - {name: a verifier of one's own, config: {bottlerocket: {settings: {image-verifier-plugins: {enabled: true, mine: {trust-policy: e30=}}}}}, rendered: [trust-policy]}
  - name: a trust policy under both names
    config: {existing_user_data: "settings.image-verifier-plugins.a.trustpolicy = 'e30='", bottlerocket: {settings: {image-verifier-plugins: {enabled: true, a: {trust-policy: e30=}}}}}
    problems: [value-invalid another name]
  - {name: a verifier that is off and misnamed, config: {bottlerocket: {settings: {image-verifier-plugins: {enabled: false, a_b: {trustpolicy: e30=}}}}}, problems: [value-invalid The name, setting-lost no image is verified]}
  - {name: a memory policy in lower case, config: {existing_user_data: "settings.kubernetes.memory-manager-policy = 'none'"}, unchanged: true}
  - name: the keys of 1.64
    config:
      bottlerocket:
        version: 1.64.0
        settings:
          container-runtime: {max-concurrent-unpacks: 2}
          kernel: {hugepages: {transparent: {enabled: madvise, defrag: defer+madvise}, static: {essential: true, 1Gi: {count: 2}}}}
          measurement: {excluded-settings: [settings.host-containers]}
    rendered: ['count = "2"', defer+madvise, excluded-settings]
  - name: the NVIDIA switches
    config: {bottlerocket: {settings: {kubelet-device-plugins: {nvidia: {enabled: false}}, kubelet-dra-drivers: {nvidia: {enabled: true}}}}}
    problems: [key-unchecked have settings.kubelet-device-plugins, key-unchecked have settings.kubelet-dra-drivers, key-unchecked Set bottlerocket.version]
  - {name: huge pages before 1.64, config: {bottlerocket: {version: 1.63.0, settings: {kernel: {hugepages: {transparent: {enabled: never}}}}}}, problems: [key-version 1.64.0]}
  - name: values newer than their key
    config: {bottlerocket: {version: 1.39.0, settings: {kubelet-device-plugins: {nvidia: {device-list-strategy: cdi-cri, device-sharing-strategy: mps}}}}}
    problems: [key-version 1.40.0, key-version 1.54.0, key-unchecked NVIDIA]
  - {name: an unknown key on the last known release, config: {bottlerocket: {version: 1.64.1, settings: &future {kernel: {future: {a: 1}}}}}, problems: [key-unknown future]}
  - {name: an unknown key on a later release, config: {bottlerocket: {version: 1.65.0, settings: *future}}, problems: [key-unchecked only up to release 1.64], rendered: [a = 1]}
  - {name: an unknown key on an unknown release, config: {bottlerocket: {version: (unknown), settings: *future}}}
  - {name: an unknown existing key on a later release, config: {bottlerocket: {version: 1.70.0}, existing_user_data: "settings.future.a = 1"}, problems: [key-unchecked future], unchanged: true}
  - name: an unknown signal on a later release
    config: {bottlerocket: {version: 1.70.0}, kubelet: {eviction_hard: {allocatableMemory.available: 1Gi}}}
    problems: [key-unchecked This becomes]
    rendered: [allocatableMemory]
  - {name: a wrong type on a later release, config: {bottlerocket: {version: 1.70.0, settings: "motd = 1"}}, problems: [value-type motd]}
  - {name: not a release, config: {bottlerocket: {version: newest}}, problems: [value-unusable Bottlerocket release]}

  # Settings that do nothing.
  - name: boot parameters with no reboot
    config: {bottlerocket: {settings: "[boot]\nkernel-parameters.quiet = []"}, existing_user_data: "settings.boot.init.splash = []"}
    problems: [setting-lost quiet, no-effect splash]
  - name: a reboot by command
    config: {bottlerocket: {settings: {boot: {kernel-parameters: {quiet: []}}, bootstrap-commands: {a: {mode: once, commands: [[apiclient, reboot]]}}}}}
    rendered: [quiet]
  - name: settings that lack their switch
    config:
      bottlerocket:
        settings:
          bootstrap-commands: {a: {mode: once}}
          cloudformation: {stack-name: a, should-signal: false}
          container-runtime: {enable-unprivileged-icmp: false}
          container-runtime-plugins: {soci-snapshotter: {pull-mode: parallel-pull-unpack}}
          kernel: {modules: {ip_vs: {autoload: true, allowed: false}}}
          kubelet-device-plugins: {nvidia: {device-partitioning-strategy: none, device-sharing-strategy: none, mig: {profile: {a100.40gb: "2"}}, mps: {replicas: 2}, time-slicing: {replicas: 2}}}
          kubernetes: {hostname-override: a, hostname-override-source: instance-id, static-pods-enabled: false, static-pods: {a: {enabled: true, manifest: e30=}}}
          oci-hooks: {log4j-hotpatch-enabled: true}
          pki: {a: {data: CA_BASE64}}
    problems:
      - no-effect no commands
      - setting-lost should-signal
      - no-effect do not pass false
      - setting-lost SOCI
      - setting-lost blocks this module
      - setting-lost = "mig"
      - setting-lost = "mps"
      - setting-lost = "time-slicing"
      - setting-lost names the node
      - setting-lost switched off
      - no-effect hot patch
      - key-unchecked NVIDIA
  - name: switches that are left unset are turned on
    config:
      bottlerocket:
        settings:
          cloudformation: {stack-name: a, logical-resource-id: b}
          image-verifier-plugins: {notation: {trustpolicy: e30=}}
          kernel: {modules: {ip_vs: {autoload: true}, sctp: {autoload: false}}}
          kubelet-device-plugins: {nvidia: {mig: {profile: {a100.40gb: "2"}}, time-slicing: {replicas: 2}}}
          pki: {a: {data: CA_BASE64}}
    problems: [key-unchecked NVIDIA]
    rendered: [should-signal = true, enabled = true, "ip_vs]\nallowed = true", "sctp]\nautoload", 'partitioning-strategy = "mig"', 'sharing-strategy = "time-slicing"', trusted = true]
  - {name: MPS is turned on too, config: {bottlerocket: {settings: {kubelet-device-plugins: {nvidia: {mps: {replicas: 2}}}}}}, problems: [key-unchecked NVIDIA], rendered: ['sharing-strategy = "mps"']}
  - {name: existing data keeps its switch off, config: {existing_user_data: "[settings.pki.a]\ndata = 'CA_BASE64'\n"}, problems: [no-effect does not trust], unchanged: true}
  - name: settings with their switch
    config:
      runtime: {snapshotter: soci}
      bottlerocket:
        settings:
          cloudformation: {should-signal: true, stack-name: a, logical-resource-id: b}
          container-runtime-plugins: {soci-snapshotter: {pull-mode: parallel-pull-unpack}}
          kernel: {modules: {ip_vs: {autoload: true, allowed: true}}}
          oci-hooks: {log4j-hotpatch-enabled: false}
    rendered: [autoload]
  - {name: a signal to no stack, config: {bottlerocket: {settings: {cloudformation: {should-signal: true}}}}, problems: [setting-lost needs both]}
  - name: what containerd 1 does not read
    config: {runtime: {containerd_version: 1, enable_unprivileged_ports: false}, bottlerocket: {settings: {container-runtime: {concurrent-download-chunk-size: 8mib, max-concurrent-unpacks: 2}}}}
    problems: [setting-lost containerd 2.1, setting-lost containerd 2.2]
  - {name: a pause image, config: {existing_user_data: &pause "settings.kubernetes.pod-infra-container-image = 'a.test/pause:3'"}, problems: [no-effect built in]}
  - {name: a pause image before it was built in, config: {existing_user_data: *pause, bottlerocket: {version: 1.20.0}}, unchanged: true}
  - name: a certificate beside a request for one
    config: {kubelet: {server_tls_bootstrap: true}, bottlerocket: {settings: {kubernetes: {server-certificate: CA_BASE64, server-key: CA_BASE64}}}}
    problems: [setting-lost asks for no other]
  - name: a CPU option that the template leaves out
    config: {kubernetes_version: "1.33", kubelet: {cpu_manager_policy: static, cpu_manager_policy_options: {distribute-cpus-across-numa: "true"}}}
    problems: [setting-lost distribute-cpus-across-numa]
  - name: topology options that the template leaves out
    config: {kubernetes_version: "1.36", kubelet: &topology {topology_manager_policy: restricted, topology_manager_policy_options: {prefer-closest-numa-nodes: "true", max-allowable-numa-nodes: "16"}}}
    problems: [setting-lost takes prefer-closest, setting-lost takes max-allowable]
  - {name: topology options that the template has, config: {kubernetes_version: "1.35", kubelet: *topology}, rendered: [max-allowable-numa-nodes = 16]}

  # Values that the node has anyway.
  - name: the template's values and the kubelet's defaults
    config:
      kubelet:
        authentication: {x509: {client_ca_file: /etc/kubernetes/pki/ca.crt}, webhook: {cache_ttl: 120s}}
        enable_contention_profiling: false
        enforce_node_allocatable: [pods]
        fail_cgroup_v1: false
        feature_gates: {MutableCSINodeAllocatableCount: true, KubeletPodResourcesGet: true, MemoryQoS: false}
        flags: [--cloud-provider=external, --root-dir=/var/lib/kubelet]
        kube_reserved_cgroup: /runtime
        make_iptables_util_chains: true
        pods_per_core: 0
        streaming_connection_idle_timeout: 4h
        system_reserved_cgroup: ""
        tls_min_version: VersionTLS12
        volume_plugin_dir: /var/lib/kubelet/plugins/volume/exec
      runtime: {default_handler: runc, discard_unpacked_layers: false}
    rendered: ["!settings"]
  - name: other values than the node has
    config:
      kubelet: {make_iptables_util_chains: false, feature_gates: {MemoryQoS: true}, kube_reserved_cgroup: "", system_reserved_cgroup: /system, flags: [--root-dir=/data]}
      runtime: {discard_unpacked_layers: true}
    problems: [unsupported always sets it to true, unsupported feature gates, unsupported it is "/runtime", unsupported it is "", unsupported --root-dir, unsupported SOCI]
  - {name: a gate before the template had it, config: {kubernetes_version: "1.33", kubelet: {feature_gates: {MutableCSINodeAllocatableCount: true}}}, problems: [unsupported feature gates]}
  - {name: the system's cgroup beside its reservation, config: {kubelet: {system_reserved: {memory: 1Gi}, system_reserved_cgroup: /system}}, rendered: [system-reserved, "!/system"]}
  - {name: defaults whose keys came later, config: {bottlerocket: {version: 1.40.0}, kubelet: {image_minimum_gc_age: 2m, container_runtime_endpoint: "unix:///run/containerd/containerd.sock"}, runtime: {snapshotter: overlayfs}}, rendered: ["!settings"]}
  - {name: standalone mode changes a fixed value, config: {kubelet: {authorization: {mode: Webhook}}, bottlerocket: {settings: {kubernetes: {standalone-mode: true}}}}, problems: [overwritten standalone]}
  - name: refusals name their replacement
    config: {kubelet: {resolv_conf: /etc/a, pods_per_core: 2, flags: [--node-ip=10.0.0.1]}, runtime: {extra_config: "oom_score = 1"}, file: [{path: /a, content: a}]}
    problems: [unsupported dns.name-servers, unsupported kubelet.max_pods, unsupported kubernetes.node-ip, unsupported container-runtime, unsupported /.bottlerocket/rootfs]

  # Mirrors.
  - name: a mirror below a path
    config: {runtime: {registry_mirror: [{registry: docker.io, endpoints: ["https://a.test/hub", b.test/hub/]}]}}
    rendered: ['["https://a.test/hub/v2", "https://b.test/hub/v2"]']
  - name: mirrors that name their API root
    config: {runtime: {registry_mirror: [{registry: docker.io, endpoints: [a.test/v2, b.test/v2/hub, c.test/]}]}}
    rendered: ['["https://a.test/v2", "https://b.test/v2/hub", "https://c.test/"]']
  - {name: override_path, config: {runtime: {registry_mirror: [{registry: docker.io, endpoints: [a.test/v2/hub, b.test/root], override_path: true}]}}, rendered: ['["https://a.test/v2/hub", "https://b.test/root"]']}
  - {name: override_path with no path, config: {runtime: {registry_mirror: [{registry: docker.io, endpoints: [a.test], override_path: true}]}}, problems: [unsupported has no path]}
  - {name: override_path off beside an API root, config: {runtime: {registry_mirror: [{registry: docker.io, endpoints: [a.test/v2/hub], override_path: false}]}}, problems: [mirror-trap second /v2]}
  - {name: a lone slash on an older release, config: {bottlerocket: {version: 1.40.0}, runtime: {registry_mirror: [{registry: docker.io, endpoints: [a.test/]}]}}, rendered: ['"https://a.test"']}
  - {name: and in Bottlerocket's own terms, config: {bottlerocket: {version: 1.40.0, settings: {container-registry: {mirrors: [{registry: docker.io, endpoint: ["https://a.test/"]}]}}}}, problems: [mirror-unused Remove the slash]}
  - name: mirrors in Bottlerocket's own terms
    config: {existing_user_data: "[[settings.container-registry.mirrors]]\nregistry = 'registry-1.docker.io'\nendpoint = ['https://a.test/hub']\n"}
    problems: [mirror-trap adds no /v2, mirror-trap Docker Hub]
    unchanged: true
  - {name: private ECR as a mirror, config: {runtime: {registry_mirror: &ecr [{registry: docker.io, endpoints: [111122223333.dkr.ecr.eu-west-1.amazonaws.com/v2/hub]}]}}, problems: [mirror-unused private ECR]}
  - {name: private ECR as an existing mirror, config: {existing_user_data: "[settings.container-registry.mirrors]\n'quay.io' = ['111122223333.dkr-ecr.eu-west-1.on.aws/v2/quay']\n"}, problems: [mirror-trap private ECR]}
  - {name: private ECR with a login, config: {runtime: {registry_mirror: *ecr, registry_auth: [{registry: 111122223333.dkr.ecr.eu-west-1.amazonaws.com, username: AWS, password: p}]}}, problems: [login-expires 12 hours]}
