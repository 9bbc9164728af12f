# TestTalosctlTakesEveryCase gives each of these that passes to the real talosctl.
base:
  target: talos
  kubernetes_version: "1.34"
  talos: {version: "1.12", role: worker}
x:
  - &plane {role: control_plane}
  - &later {version: "1.14"}
  - &mirror {registry_mirror: [{registry: docker.io, endpoints: ["https://m.test"]}]}
  - &volume |
    {apiVersion: v1alpha1, kind: UserVolumeConfig, name: logs, provisioning: {diskSelector: {match: system_disk}, minSize: 1GiB}}
  - &whole |
    version: v1alpha1
    machine:
      type: controlplane
      token: hunter2.0123456789abcdef
      certSANs: []
      kubelet:
        image: ghcr.io/siderolabs/kubelet:v1.34.3
        defaultRuntimeSeccompProfileEnabled: true
        extraArgs: {max-pods: 50}
      nodeLabels: {node-role.kubernetes.io/edge: ""}
    cluster:
      secret: hunter2
      network: {dnsDomain: k.test, podSubnets: [10.9.0.0/16], serviceSubnets: [10.8.0.0/16]}
    ---
    apiVersion: v1alpha1
    kind: HostnameConfig
    auto: stable
  - &part |
    machine:
      files:
        - path: /etc/cri/conf.d/20-customization.part
          op: create
          content: |
            [plugins."io.containerd.cri.v1.images"]
              discard_unpacked_layers = false
cases:
  - {name: nothing to set, config: {}, rendered: ["machine: {}"], parts: ["[]"]}
  - {name: no version, config: {talos: {version: null}}, problems: [value-unusable Set version]}
  - {name: no role, config: {talos: {role: null}}, problems: [value-unusable Set role]}
  - {name: a version that lost its zero, config: {talos: {version: "1.1"}}, problems: [value-unusable in quotes]}
  - {name: Kubernetes outside the range, config: {talos: {version: v1.9.5}}, problems: [talos-version 1.27 to 1.32]}
  - {name: a script, config: {script: [{content: echo a}]}, problems: [unsupported no shell]}
  - {name: the cluster, config: {cluster: {endpoint: a.test}}, problems: [unsupported talos_machine_configuration]}
  - {name: a port, config: {ports: {kubelet: 10251}}, problems: [kubelet-managed port]}

  # The kubelet.
  - name: maps keep the defaults
    config: {kubelet: {eviction_hard: {memory.available: 500Mi}, system_reserved: {cpu: 200m}}}
    rendered: [extraConfig, imagefs.available, 500Mi, nodefs.available, 200m, ephemeral-storage, 384Mi]
  - {name: a control plane reserves more, config: {talos: *plane, kubelet: {system_reserved: {cpu: 200m}}}, rendered: [512Mi]}
  - {name: flags, config: {kubelet: {flags: [--v=3, --max-pods=200]}}, rendered: [extraArgs, 'v: "3"', 'max-pods: "200"']}
  - {name: seccomp has its own key, config: {kubelet: {seccomp_default: false}}, rendered: ["defaultRuntimeSeccompProfileEnabled: false", "!seccompDefault"]}
  - {name: a protected field, config: {kubelet: {rotate_certificates: false}}, problems: [kubelet-managed rotateCertificates]}
  - {name: with Talos's own value, config: {kubelet: {rotate_certificates: true, protect_kernel_defaults: true, authorization: {mode: Webhook}}}, rendered: ["machine: {}"]}
  - {name: one that is overwritten, config: {kubelet: {static_pod_url: "https://a.test"}}, problems: [kubelet-managed staticPodURL]}
  - {name: a denied flag, config: {kubelet: {flags: [--cert-dir=/var/lib/kubelet/a]}}, problems: [kubelet-managed starts no kubelet]}
  - {name: the health port, config: {kubelet: {healthz_port: 10260}}, problems: [kubelet-managed port 10248]}
  - {name: systemd, config: {kubelet: {cgroup_driver: systemd}}, problems: [kubelet-managed no systemd, cgroup-driver SystemdCgroup]}
  - {name: a zero that Talos would fill in, config: {kubelet: {streaming_connection_idle_timeout: 0s}}, rendered: ['streaming-connection-idle-timeout: "0s"']}
  - {name: a short shutdown, config: {kubelet: {shutdown_grace_period: 5s}}, problems: [kubelet-combination shutdown_grace_period_critical_pods]}
  - {name: vmodule under JSON logs, config: {kubelet: {flags: ["--vmodule=a=2"]}}, problems: [kubelet-combination json]}
  - {name: a path that its container lacks, config: {kubelet: {pod_logs_dir: /var/pods}}, problems: [kubelet-trap extraMounts]}
  - {name: logs where no volume is, config: {kubelet: {pod_logs_dir: /var/mnt/logs/pods}}, problems: [kubelet-trap read-only]}
  - {name: logs on a volume, config: {kubelet: {pod_logs_dir: /var/mnt/logs/pods}, existing_user_data: *volume}, rendered: [/var/mnt/logs/pods]}
  - {name: logs next to a volume, config: {kubelet: {pod_logs_dir: /var/mnt/logs2}, existing_user_data: *volume}, problems: [kubelet-trap read-only]}
  - name: logs on a read-only volume
    config:
      kubelet: {pod_logs_dir: /var/mnt/logs/pods}
      existing_user_data: |
        {apiVersion: v1alpha1, kind: ExistingVolumeConfig, name: logs, discovery: {volumeSelector: {match: volume.partition_label == "logs"}}, mount: {readOnly: true}}
    problems: [kubelet-trap read-only]
  - {name: a path among the volume plugins, config: {kubelet: {pod_logs_dir: /usr/libexec/kubernetes/pods}}, rendered: [/usr/libexec/kubernetes/pods]}
  - {name: which 1.14 does not mount, config: {talos: *later, kubelet: {pod_logs_dir: /usr/libexec/kubernetes/pods}}, problems: [kubelet-trap extraMounts]}
  - name: logs on a read-only mount
    config:
      kubelet: {pod_logs_dir: /var/pods}
      existing_user_data: "machine: {kubelet: {extraMounts: [{destination: /var/pods, source: /var/pods, type: bind, options: [bind, ro]}]}}"
    problems: [kubelet-trap read-only]
  - name: logs on a writable mount
    config:
      kubelet: {pod_logs_dir: /var/pods}
      existing_user_data: "machine: {kubelet: {extraMounts: [{destination: /var/pods, source: /var/pods, type: bind, options: [bind, rw]}]}}"
    rendered: ["podLogsDir"]
  - {name: a read-only path that the kubelet only reads, config: {kubelet: {tls_cert_file: /var/mnt/tls/a.crt, tls_private_key_file: /var/mnt/tls/a.key}}, rendered: [/var/mnt/tls/a.crt]}
  - name: a worker registers its taint
    config: {labels: {example.com/pool: batch}, taint: [{key: example.com/batch, value: "true", effect: NoSchedule}]}
    rendered: [nodeLabels, example.com/pool, registerWithTaints, example.com/batch, "!nodeTaints"]
  - {name: a role on a worker, config: {labels: {node-role.kubernetes.io/gpu: ""}}, problems: [label-reserved one update]}
  - {name: and on a control plane, config: {talos: *plane, labels: {node-role.kubernetes.io/gpu: ""}}, rendered: [nodeLabels]}

  # The runtime and the host.
  - name: the runtime and the host
    config:
      sysctls: {vm.max_map_count: "262144", net.netfilter.nf_conntrack_max: "500000"}
      kernel_modules: [nbd]
      trusted_cas: [CA_PEM]
      runtime:
        max_concurrent_downloads: 7
        handler: [{name: own, binary: /usr/local/bin/own}]
        rlimit: [{name: memlock, soft: -1, hard: -1}, {name: nofile, soft: 1024, hard: 2097152}]
    rendered: [20-customization.part, RLIMIT_MEMLOCK, 'fs.nr_open: "2097152"', vm.max_map_count, "name: nbd", "kind: TrustedRootsConfig"]
    preview: [/etc/cri/conf.d/base-spec.json, "SystemdCgroup: false"]
  - {name: containerd 1, config: {runtime: {containerd_version: 1}}, problems: [value-invalid containerd 2]}
  - {name: an extension's handler, config: {runtime: {default_handler: nvidia}}, problems: [host-trap system extension]}
  - {name: a key of Talos's own, config: {runtime: {extra_config: "root = '/var/a'"}}, problems: [runtime-combination sets this itself]}
  - name: the part as a file
    config: {file: [{path: /etc/cri/conf.d/20-customization.part, content: "[debug]\nlevel = 'warn'\n"}], runtime: {max_concurrent_downloads: 7}}
    rendered: [warn, max_concurrent_downloads]
  - {name: and broken, config: {file: [{path: /etc/cri/conf.d/20-customization.part, content: "[debug\n"}]}, problems: [unreadable TOML]}
  - name: a mirror with a login and a CA
    config:
      runtime:
        registry_mirror: [{registry: docker.io, endpoints: ["m.test:5000"], fallback: false, ca_pem: CA_PEM}]
        registry_auth: [{registry: "m.test:5000", username: "0123", password: hunter2}]
    rendered: ['"https://m.test:5000"', "skipFallback: true", "!overridePath", hunter2, '"0123"', "ca: "]
    preview: ["!hunter2"]
  - name: one path makes each endpoint a root
    config: {runtime: {registry_mirror: [{registry: quay.io, endpoints: ["https://a.test/v2/quay", "https://b.test"]}]}}
    rendered: ["https://a.test/v2/quay", "https://b.test/v2", "overridePath: true"]
  - {name: TLS for every registry, config: {runtime: {registry_mirror: [{registry: "*", skip_verify: true}]}}, problems: [value-invalid Name the registry]}
  - {name: a proxy, config: {proxy: {https: "http://a:hunter2@p.test:3128"}}, rendered: [env, https_proxy, 10.244.0.0/16, .cluster.local], preview: ["!hunter2"]}
  - {name: a file under /var, config: {file: [{path: /var/etc/a, content: "a\n", mode: "0640"}]}, rendered: ["op: create", "permissions: 416"]}
  - {name: a new file in /etc, config: {file: [{path: /etc/nfsmount.conf, content: a}]}, problems: [node-broken /etc/nfsmount.conf]}
  - {name: content that starts blank, config: {file: [{path: /var/a, content: "\na\n"}]}, problems: [value-invalid cannot read]}
  - {name: which is safe in quotes, config: {file: [{path: /var/a, content: " a \nb\n"}, {path: /var/b, content: "\r\na\r\n"}, {path: /var/c, content: " a"}, {path: /var/d, content_base64: /wA=}]}}
  - {name: setuid, config: {file: [{path: /var/a, content: a, mode: "4755"}]}, problems: [setting-lost setuid]}

  # The layout of 1.14, which no program here can judge.
  - name: the documents of 1.14
    config: {talos: *later, kubelet: {max_pods: 200, flags: [--v=3]}, labels: {a: b}, file: [{path: /etc/nfsmount.conf, content: a}]}
    rendered: ["kind: KubeletConfig", "maxPods: 200", extraArgs, "kind: KubeNodeConfig", "a: b", "kind: EtcFileConfig", "name: nfsmount.conf", "!extraConfig", "!machine"]
  - {name: a file that Talos keeps, config: {talos: *later, file: [{path: /etc/hosts, content: a}]}, problems: [node-broken /etc/hosts]}
  - {name: the old keys on 1.14, config: {talos: *later, existing_user_data: "machine: {nodeLabels: {a: b}}"}, problems: [key-version has a KubeNodeConfig]}
  - {name: the new ones before it, config: {existing_user_data: &documents "apiVersion: v1alpha1\nkind: KubeletConfig\nconfig: {maxPods: 50}\n"}, problems: [key-version came with Talos 1.14]}
  - {name: a document conflicts, config: {talos: *later, existing_user_data: *documents, kubelet: {max_pods: 60}}, problems: [conflict kubelet.max_pods]}
  - {name: a worker's taints on 1.14, config: {talos: *later, existing_user_data: "apiVersion: v1alpha1\nkind: KubeNodeConfig\ntaints: {a: NoSchedule}\n"}, unchanged: true}
  - name: a document beats machine, so it is changed itself
    config: {talos: *later, overrides: [sysctls], sysctls: {vm.swappiness: "1"}, existing_user_data: "apiVersion: v1alpha1\nkind: SysctlConfig\nparams: {vm.swappiness: 9}\n"}
    rendered: ['vm.swappiness: "1"', "!machine"]

  # Existing data.
  - {name: a whole config stays, config: {talos: {role: null}, existing_user_data: *whole}, unchanged: true, preview: ["!hunter2"]}
  - name: and takes more
    config: {talos: {role: null}, existing_user_data: *whole, labels: {a: b}, proxy: {https: "http://p.test"}}
    rendered: [hunter2, "a: b", 10.9.0.0/16, .k.test, "kind: HostnameConfig"]
    preview: ["!hunter2"]
  - {name: its role, config: {existing_user_data: *whole}, problems: [conflict control_plane, label-reserved one update]}
  - {name: its version, config: {kubernetes_version: "1.33", talos: *plane, existing_user_data: *whole}, problems: [value-invalid kubelet of 1.34]}
  - {name: its flag, config: {talos: *plane, existing_user_data: *whole, kubelet: {max_pods: 60}}, problems: [conflict kubelet.max_pods]}
  - {name: is overridden as a flag, config: {talos: *plane, existing_user_data: *whole, kubelet: {max_pods: 60}, overrides: [kubelet]}, rendered: ['max-pods: "60"', "!maxPods"]}
  - name: bare words and aliases keep their meaning
    config:
      labels: {c: d}
      existing_user_data: "\uFEFFmachine:\r\n  nodeLabels: &shared {a: yes, b: 1.10}\r\n  nodeAnnotations:\r\n    <<: *shared\r\n"
    rendered: ["nodeLabels: {a: yes, b: 1.10, c: d}", "nodeAnnotations:\n    a: yes\n    b: 1.10\n"]
    preview: ['a: "yes"', 'b: "1.10"']
  - {name: only a comment, config: {existing_user_data: "# nothing yet\n"}, problems: [existing-rewritten without a document], rendered: ["machine: {}"]}
  - {name: a misspelt field, config: {existing_user_data: "machine: {kubelet: {extraConfig: {maxPod: 200}}}"}, problems: [kubelet-field-unknown maxPod]}
  - {name: 500MB, config: {existing_user_data: "machine: {kubelet: {extraConfig: {evictionHard: {memory.available: 500MB}}}}"}, problems: [kubelet-value 500MB, kubelet-trap whole eviction_hard]}
  - {name: yes is no boolean there, config: {existing_user_data: "machine: {kubelet: {extraConfig: {failSwapOn: yes}}}"}, problems: [value-type boolean]}
  - {name: an unknown gate, config: {existing_user_data: "machine: {kubelet: {extraArgs: {feature-gates: Nope=true}}}"}, problems: [kubelet-gate Nope]}
  - {name: an unknown flag, config: {existing_user_data: "machine: {kubelet: {extraArgs: {nope: a}}}"}, problems: [kubelet-flag-unknown nope]}
  - {name: dashes, config: {existing_user_data: "machine: {kubelet: {extraArgs: {--v: 2}}}"}, problems: [kubelet-flag-unknown two dashes]}
  - {name: a protected key with its own value, config: {existing_user_data: "machine: {kubelet: {extraConfig: {port: 10250}}}"}, problems: [kubelet-managed whatever its value]}
  - {name: a flag for a protected field, config: {existing_user_data: "machine: {kubelet: {extraArgs: {authentication-token-webhook-cache-ttl: 1m}}}"}, unchanged: true}
  - {name: its zero is filled in, config: {existing_user_data: "machine: {kubelet: {extraConfig: {tlsMinVersion: ''}}}"}, problems: [kubelet-zero its own value]}
  - name: its reservation has no defaults
    config: {existing_user_data: "machine: {kubelet: {extraConfig: {systemReserved: {cpu: 1m}}}}", kubelet: {system_reserved: {memory: 1Gi}}}
    rendered: [1m, 1Gi, "!pid"]
  - name: its gates are joined
    config: {existing_user_data: "machine: {kubelet: {extraArgs: {feature-gates: MemoryQoS=true}}}", kubelet: {feature_gates: {QOSReserved: true}}}
    rendered: ["MemoryQoS=true,QOSReserved=true"]
  - {name: a misspelt key, config: {existing_user_data: "machine: {sysctl: {a: b}}"}, problems: [key-unknown sysctls]}
  - {name: nodeTaints on a worker, config: {existing_user_data: &taints "machine: {nodeTaints: {a: 'b:NoSchedule'}}"}, problems: [setting-lost nodeTaints]}
  - {name: on a control plane, config: {talos: *plane, existing_user_data: *taints}, unchanged: true}
  - {name: where an override changes them, config: {talos: *plane, existing_user_data: *taints, overrides: [taint], taint: [{key: a, value: c, effect: NoSchedule}]}, rendered: ['a: "c:NoSchedule"']}
  - {name: its part is merged, config: {existing_user_data: *part, runtime: {max_concurrent_downloads: 7}}, rendered: ["discard_unpacked_layers = false", max_concurrent_downloads]}
  - {name: and conflicts, config: {existing_user_data: *part, runtime: {discard_unpacked_layers: true}}, problems: [conflict discard_unpacked_layers]}
  - name: its folder of mirrors would hide ours
    config: {runtime: *mirror, existing_user_data: "machine: {files: [{path: /etc/cri/conf.d/20-customization.part, op: create, content: \"plugins.'io.containerd.cri.v1.images'.registry.config_path = '/a'\"}]}"}
    problems: [runtime-combination sets this itself]
  - {name: broken TOML, config: {existing_user_data: "machine: {files: [{path: /etc/cri/conf.d/20-customization.part, op: create, content: '[a'}]}"}, problems: [unreadable TOML]}
  - name: tables of version 2
    config: {existing_user_data: "machine: {files: [{path: /etc/cri/conf.d/20-customization.part, op: create, content: \"[plugins.'io.containerd.grpc.v1.cri']\\nenable_unprivileged_ports = false\"}]}"}
    problems: [no-effect version 3]
  - {name: its new file in /etc, config: {existing_user_data: "machine: {files: [{path: /etc/a, op: create, permissions: 0o644, content: a}]}"}, problems: [node-broken outside /var]}
  - {name: its file without a mode, config: {existing_user_data: "machine: {files: [{path: /var/a, op: create, content: a}]}"}, problems: [no-effect mode 0]}
  - {name: its content starts blank, config: {existing_user_data: 'machine: {files: [{path: /var/a, op: create, permissions: 0o644, content: " a\nb"}]}'}, problems: [existing-format cannot read]}
  - {name: its decimal mode, config: {existing_user_data: "machine: {files: [{path: /var/a, op: create, permissions: 644, content: a}]}"}, problems: [no-effect 0o644]}
  - {name: it appends to nothing, config: {existing_user_data: "machine: {files: [{path: /var/a, op: append, permissions: 0o644, content: a}]}"}, problems: [host-trap Use op]}
  - name: its file is overridden
    config: {overrides: [file], file: [{path: /etc/nfsmount.conf, content: new}], existing_user_data: "machine: {files: [{path: /etc/nfsmount.conf, op: overwrite, permissions: 0o644, content: old}]}"}
    rendered: [new, "op: overwrite", "!old"]
  - {name: its mirror agrees, config: {runtime: *mirror, existing_user_data: "machine: {registries: {mirrors: {docker.io: {endpoints: ['https://m.test/v2/']}}}}"}, unchanged: true}
  - name: a document's mirror conflicts
    config: {runtime: *mirror, existing_user_data: &mirrorDocument "apiVersion: v1alpha1\nkind: RegistryMirrorConfig\nname: docker.io\nendpoints: [{url: 'https://old.test'}]\n"}
    problems: [conflict old.test]
  - {name: or goes, config: {runtime: *mirror, existing_user_data: *mirrorDocument, overrides: [runtime]}, rendered: [m.test, "!RegistryMirrorConfig"]}
  - {name: an endpoint without a scheme, config: {existing_user_data: "machine: {registries: {mirrors: {docker.io: {endpoints: [m.test]}}}}"}, problems: [mirror-trap https]}
  - {name: a deletion stays, config: {talos: *plane, labels: {a: b}, existing_user_data: "machine: {nodeLabels: {node.kubernetes.io/exclude-from-external-load-balancers: {$patch: delete}}}"}, rendered: [$patch, "a: b"]}
  - {name: a deletion around a setting, config: {labels: {a: b}, existing_user_data: "machine: {nodeLabels: {$patch: delete}}"}, problems: [conflict This deletes]}
  - {name: a JSON patch, config: {existing_user_data: '[{"op": "add", "path": "/machine/a", "value": 1}]'}, problems: [unreadable JSON patch]}
  - {name: two machines, config: {existing_user_data: "machine: {}\n---\nmachine: {}\n"}, problems: [unreadable Join this]}
  - {name: a cloud-config, config: {existing_user_data: "#cloud-config\nruncmd: []\n"}, problems: [unreadable Talos takes a patch]}
  - {name: a patch on kubeadm, config: {target: kubeadm, kubernetes_version: 1.34.3, talos: null, kubeadm: {role: init}, existing_user_data: *part}, problems: [unreadable which is for Talos]}
  - name: an override leaves the kubelet's flag of labels
    config: {labels: {a: z}, overrides: [labels], existing_user_data: "machine: {kubelet: {extraArgs: {node-labels: 'a=b,c=d'}}}"}
    rendered: ['node-labels: "c=d"', "a: z"]
  - name: an extension's default handler gets the limits
    config: {ignore_checks: [host-trap], runtime: {default_handler: nvidia, rlimit: [{name: memlock, soft: -1, hard: -1}]}}
    rendered: [runtimes.nvidia, base-spec.json]
  - name: TLS for a registry behind a mirror
    config: {runtime: {registry_mirror: [{registry: r.test, skip_verify: true}]}, existing_user_data: "machine: {registries: {mirrors: {r.test: {endpoints: ['https://m.test']}}}}"}
    problems: [setting-lost last endpoint]
  - name: a flag beside credential providers
    config:
      kubelet: {flags: [--image-credential-provider-config=/var/lib/kubelet/a, --image-credential-provider-bin-dir=/var/lib/kubelet/b]}
      existing_user_data: "machine: {kubelet: {credentialProviderConfig: {providers: []}}}"
    problems: [overwritten replaces this flag, overwritten replaces this flag]
  - {name: a glob, config: {sysctls: {"net.ipv4.conf.*.rp_filter": "0"}}, problems: [setting-lost expands no]}
  - {name: mode 0770, config: {existing_user_data: "machine: {files: [{path: /var/a, op: create, permissions: 504, content: a}]}"}, unchanged: true}
  - name: a patch keeps the old keys on 1.14
    config: {talos: *later, kubelet: {max_pods: 50}, labels: {a: b}, existing_user_data: "machine: {kubelet: {extraMounts: []}}\n---\n{apiVersion: v1alpha1, kind: KubeletConfig, $patch: delete}\n"}
    rendered: [extraConfig, "$patch: delete", "kind: KubeNodeConfig"]
  - {name: a sysctl without a value, config: {existing_user_data: "machine: {type: worker, sysctls: {vm.swappiness: }}"}, problems: [no-effect vm.swappiness]}
  - name: a flag alone leaves seccomp on
    config: {kubelet: {seccomp_default: false}, existing_user_data: "machine: {kubelet: {extraArgs: {seccomp-default: false}}}"}
    problems: [no-effect turns seccomp on]
    rendered: ["defaultRuntimeSeccompProfileEnabled: false"]
  - name: a key for an extension's handler
    config: {runtime: {extra_config: "plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.kata.privileged_without_host_devices = true"}}
    problems: [host-trap system extension]
