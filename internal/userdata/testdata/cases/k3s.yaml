# k3s's typed inputs. The rules that RKE2 shares are here too.
base:
  target: k3s
  kubernetes_version: v1.34.7+k3s1
  cluster: {endpoint: 192.0.2.11}
  k3s: {role: worker, token: correct-horse}
x:
  - &init {role: init}
  - &old v1.31.9+k3s1
  - &beforeImports v1.33.5+k3s1
  - &runsc {name: runsc, type: io.containerd.runsc.v1}
cases:
  - name: a worker joins
    config: {labels: {example.com/pool: batch}, taint: [{key: example.com/batch, value: "true", effect: NoSchedule}]}
    rendered: [/etc/rancher/k3s/config.yaml.d/90-nodeconfig.yaml, '"node-label+"', example.com/pool=batch, "example.com/batch=true:NoSchedule", 'server: "https://192.0.2.11:6443"',
      "install k3s agent k3s-agent v1.34.7+k3s1", "!cluster-init", "!tls-san"]
    preview: ["!correct-horse"]
    listening_ports: ['"port":6444', '"port":8472,"protocol":"udp"', '!2379']
  - name: the first server
    config:
      cluster: {pod_cidr: 10.52.0.0/16, service_cidr: 10.53.0.0/16}
      ports: {api_server: 8443}
      kubelet: {cluster_domain: lab.test}
      k3s: {role: init, cert_sans: [api.example.com], extra_config: {disable: [traefik], write-kubeconfig-mode: "0640"}}
    rendered: ['cluster-cidr: "10.52.0.0/16"', "cluster-domain: lab.test", "cluster-init: true", '"disable+"', "https-listen-port: 8443", '- "192.0.2.11"', api.example.com, 'write-kubeconfig-mode: "0640"', "!server: "]
    join: ["endpoint: 192.0.2.11:8443", "pod_cidr: 10.52.0.0/16", "token: correct-horse", "cluster_domain: lab.test", "api_server: 8443"]
    listening_ports: ['"port":2380', '"port":8443', '"port":8444', '!6443']
  - name: join has the node's address, and the agents' own token
    config: {cluster: {endpoint: null}, k3s: {role: init, advertise_address: "192.0.2.5,2001:db8::5", extra_config: {agent-token: for-agents}}}
    join: ["endpoint: 192.0.2.5:6443", "token: for-agents"]
    preview: ["!for-agents"]
  - {name: a further server, config: {k3s: {role: control_plane}}, rendered: ['server: "https://192.0.2.11:6443"', "install k3s server k3s ", "!cluster-init"]}
  - name: servers meet in a database of their own
    config: {k3s: {role: control_plane, extra_config: {datastore-endpoint: "postgres://u:hunter2@db.test/k3s"}}}
    rendered: [datastore-endpoint, "!server: "]
    preview: ["!hunter2"]
  - {name: the first has no etcd then, config: {k3s: {role: init, extra_config: {datastore-endpoint: "mysql://db.test"}}}, rendered: ["!cluster-init"], listening_ports: ["!2379"]}
  - {name: a database and etcd, config: {k3s: {role: init, extra_config: {datastore-endpoint: "mysql://db.test", cluster-init: true}}}, problems: [setting-lost does not use this database]}
  - {name: a bare minor takes its channel, config: {kubernetes_version: "1.34"}, rendered: ["k3s-agent v1.34\n"]}
  - {name: a patch takes its first build, config: {kubernetes_version: 1.34.7}, rendered: [v1.34.7+k3s1]}
  - {name: RKE2's version, config: {kubernetes_version: v1.34.7+rke2r1}, problems: [value-invalid not a version of k3s]}
  - {name: the image has it, config: {k3s: {install: false}}, rendered: ["!nodeconfig/install"]}
  - {name: no role, config: {k3s: {role: null}}, problems: [value-unusable Set role]}
  - {name: no endpoint and no token, config: {cluster: {endpoint: null}, k3s: {token: null}}, problems: [value-missing endpoint, value-missing token]}
  - {name: a token file, config: {k3s: {token: null, extra_config: {token-file: /etc/token}}}}
  - {name: an endpoint that is none, config: {cluster: {endpoint: "http://a b"}}, problems: [value-invalid is not a host]}
  - {name: an IPv6 endpoint, config: {cluster: {endpoint: "2001:db8::1"}, ports: {api_server: 8443}}, rendered: ["https://[2001:db8::1]:8443"]}
  - {name: a token as file() gives it, config: {k3s: {token: "correct-horse\n"}}, problems: [value-invalid trimspace]}
  - {name: a bootstrap token on a server, config: {k3s: {role: init, token: abcdef.0123456789abcdef}}, problems: [value-invalid bootstrap token]}
  - {name: which a worker may have, config: {k3s: {token: abcdef.0123456789abcdef}}}
  - {name: a CA's hash for a CA that is not made yet, config: {k3s: {role: init, token: "K100000000000000000000000000000000000000000000000000000000000000000::server:a"}}, problems: [host-trap new CA]}
  - {name: the first server joins nothing, config: {k3s: {role: init, extra_config: {server: "https://a.test:6443"}}}, problems: [conflict joins another]}
  - {name: names and addresses, config: {k3s: {role: init, node_name: a_b, advertise_address: "192.0.2.1,192.0.2.2", cert_sans: ["https://a.test"]}}, problems: [value-invalid Node's name, value-invalid not an IP address, value-invalid scheme]}
  - {name: a worker has no certificate, config: {k3s: {cert_sans: [a.test]}}, problems: [setting-lost Only a server]}
  - {name: a worker takes the shared ranges, config: {cluster: {pod_cidr: 10.52.0.0/16}}, rendered: ["!cluster-cidr"]}
  - {name: a range over the other's default, config: {cluster: {pod_cidr: 10.0.0.0/8}, k3s: *init}, problems: [network-overlap other default]}
  - {name: a pod range for no node, config: {cluster: {pod_cidr: 10.9.0.0/25}, k3s: *init}, problems: [value-invalid /24]}
  - {name: ranges of two families, config: {cluster: {pod_cidr: 10.9.0.0/16, service_cidr: "fd00::/112"}, k3s: *init}, problems: [value-invalid same IP family]}
  - {name: what the cluster block cannot carry, config: {cluster: {name: a, certificate_authority: CA_PEM}}, problems: [unsupported no name, unsupported K10]}
  - {name: a port that cannot move, config: {k3s: *init, ports: {etcd: 12379, scheduler: 10259}}, problems: [unsupported 2379]}
  - {name: the kubelet on the inner API server's port, config: {k3s: *init, ports: {kubelet: 6444}}, problems: [port-clash 6444]}

  - {name: a misspelt key on a server, config: {k3s: {role: init, extra_config: {kubelet-args: [max-pods=200]}}}, problems: [key-unknown "kubelet-arg"]}
  - {name: a server's key on a worker, config: {k3s: {extra_config: {disable: [traefik]}}}, problems: [key-unknown would exit]}
  - {name: a key of a later release, config: {kubernetes_version: *old, k3s: {role: init, extra_config: {helm-controller-arg: [a=b]}}}, problems: [key-version 1.33]}
  - {name: a key that a newer release may have, config: {kubernetes_version: "1.37", k3s: {extra_config: {something-new: a}}}, problems: [key-unchecked something-new], rendered: ["something-new: a"]}
  - {name: keys of the wrong type, config: {k3s: {role: init, extra_config: {debug: maybe, etcd-snapshot-retention: many, node-label: {a: b}}}}, problems: [value-type true or false, value-type whole number, value-type spelling]}
  - {name: a mode that YAML has read, config: {k3s: {role: init, extra_config: "write-kubeconfig-mode: 0644"}}, problems: [setting-lost "0644" in quotes]}
  - {name: choices, config: {k3s: {role: init, extra_config: {flannel-backend: wireguard, disable: [treafik, my-manifest]}}}, problems: [value-invalid wireguard, setting-lost "traefik"]}
  - {name: the API server's flags, config: {k3s: {role: init, extra_config: {kube-apiserver-arg: [audit-log-pth=/a, secure-port=1]}}}, problems: [key-unknown audit-log-path, port-extra-arg stay behind]}
  - {name: a repeated flag, config: {k3s: {role: init, extra_config: {kube-apiserver-arg: [service-account-issuer=a, service-account-issuer=b]}}}, rendered: [issuer=a, issuer=b]}
  - {name: a key and its input, config: {k3s: {node_name: a, extra_config: {node-name: b}}}, problems: [conflict node]}
  - {name: the path of the config, config: {k3s: {extra_config: {config: /a.yaml}}}, problems: [setting-lost command line]}
  - {name: a server without a kubelet, config: {labels: {a: b}, k3s: {role: init, extra_config: {disable-agent: true}}}, problems: [setting-lost disable-agent]}
  - {name: rootless, config: {k3s: {extra_config: {rootless: true}}}, problems: [unsupported runs as root]}

  - name: from 1.32 a field goes in the folder
    config: {kubelet: {max_pods: 200, eviction_hard: {memory.available: 500Mi}, read_only_port: 10255}}
    rendered: [/var/lib/rancher/k3s/agent/etc/kubelet.conf.d/50-nodeconfig.conf, '"maxPods":200', read-only-port=10255]
  - {name: which moves with data-dir, config: {kubelet: {max_pods: 200}, k3s: {extra_config: {data-dir: /data/k3s}}}, rendered: [/data/k3s/agent/etc/kubelet.conf.d/, joined_file=/data/k3s/agent]}
  - name: up to 1.31 it is a flag, with k3s's own keys
    config: {kubernetes_version: *old, kubelet: {eviction_hard: {memory.available: 500Mi}, shutdown_grace_period: 30s}}
    rendered: ['"shutdownGracePeriod":"30s"', "eviction-hard=imagefs.available<5%,memory.available<500Mi,nodefs.available<5%", config=/etc/rancher/k3s/kubelet-nodeconfig.yaml]
  - {name: k3s pulls in parallel, config: {kubelet: {max_parallel_image_pulls: 5}}}
  - {name: the load balancer keeps its sysctls, config: {kubelet: {allowed_unsafe_sysctls: [net.core.somaxconn]}}, rendered: ['["net.core.somaxconn","net.ipv4.ip_forward","net.ipv6.conf.all.forwarding"]']}
  - {name: unless it is disabled, config: {kubelet: {allowed_unsafe_sysctls: [net.core.somaxconn]}, k3s: {role: init, extra_config: {disable: [servicelb]}}}, rendered: ['["net.core.somaxconn"]']}
  - {name: a release that leaves a port open, config: {kubernetes_version: v1.32.2+k3s1}, problems: [kubelet-trap read-only port], rendered: [read-only-port=0]}
  - {name: kubelet-arg is checked, config: {k3s: {extra_config: {kubelet-arg: [maxPods=200, eviction-hard=memory.available<500MB]}}}, problems: [kubelet-flag-unknown maxPods, kubelet-value 500MB]}
  - {name: a flag always has its value, config: {kubelet: {flags: [--fail-swap-on, --v 2]}}, rendered: [fail-swap-on=true, v=2]}
  - {name: a role as a label, config: {k3s: {extra_config: {node-label: [node-role.kubernetes.io/worker=true]}}}, problems: [label-reserved exits]}
  - {name: a field's taints join the others, config: {kubelet: {register_with_taints: [{key: a, effect: NoSchedule}]}, k3s: {extra_config: {node-taint: ["b=1:NoExecute"]}}}, rendered: ['"a:NoSchedule"', '"b=1:NoExecute"', "!registerWithTaints"]}
  - name: what k3s owns
    config: {kubelet: {tls_cert_file: /a, tls_private_key_file: /b, container_runtime_endpoint: "unix:///a.sock", flags: [--kubeconfig=/a, --hostname-override=a]}}
    problems: [kubelet-managed tlsCertFile, kubelet-managed tlsPrivateKeyFile, kubelet-managed containerRuntimeEndpoint, kubelet-managed kubeconfig, kubelet-trap node_name]
  - {name: another cgroup driver, config: {kubelet: {cgroup_driver: cgroupfs}}, problems: [cgroup-driver SystemdCgroup]}
  - {name: a protected kernel is prepared, config: {k3s: {extra_config: {protect-kernel-defaults: true}}}, rendered: ["vm.overcommit_memory = 1"]}
  - {name: kube-proxy leaves a sysctl alone, config: {sysctls: {net.netfilter.nf_conntrack_max: 1000000}}, rendered: [conntrack-max-per-core=0]}
  - {name: a sysctl that k3s sets, config: {sysctls: {net.bridge.bridge-nf-call-iptables: 0}}, problems: [setting-lost sets net.bridge]}
  - name: the proxy is in a private file
    config: {proxy: {https: "http://p.test:3128"}}
    rendered: [EnvironmentFile=/etc/systemd/system/k3s-agent.service.d/zz-nodeconfig.conf.nodeconfig.env, "192.0.2.11,10.42.0.0/16,10.43.0.0/16"]

  - name: mirrors and logins
    config:
      runtime:
        registry_mirror:
          - {registry: docker.io, endpoints: [m.test, "https://h.test/proxy", "https://h.test/v2/hub"], ca_pem: CA_PEM}
          - {registry: own.test, skip_verify: true}
        registry_auth: [{registry: docker.io, username: u, password: hunter2}]
    rendered: [/etc/rancher/k3s/registries.yaml, "ca_file: /etc/rancher/k3s/nodeconfig-", "insecure_skip_verify: true", "registry-1.docker.io:", '"https://m.test"', '"https://h.test/proxy/v2"', '"https://h.test/v2/hub"', "!hosts.toml"]
    preview: ["!hunter2"]
  - name: one mirror without a fallback leaves the others theirs
    config: {runtime: {registry_mirror: [{registry: docker.io, endpoints: [m.test], fallback: false}, {registry: quay.io, endpoints: [m.test]}]}}
    rendered: ['"https://quay.io"', "disable-default-registry-endpoint: true", "!registry-1"]
  - name: which one for all cannot have
    config: {runtime: {registry_mirror: [{registry: docker.io, endpoints: [m.test], fallback: false}, {registry: "*", endpoints: [m.test]}]}}
    problems: [conflict cannot get it back]
  - name: a registry with a login keeps its fallback
    config: {runtime: {registry_mirror: [{registry: quay.io, endpoints: [m.test], fallback: false}], registry_auth: [{registry: quay.io, username: u, password: p}]}}
    problems: [setting-lost keeps the fallback]
  - {name: a root without a path, config: {runtime: {registry_mirror: [{registry: quay.io, endpoints: [m.test], override_path: true}]}}, problems: [setting-lost always adds /v2]}
  - {name: a login on another port, config: {runtime: {registry_mirror: [{registry: quay.io, endpoints: ["m.test:5000"]}], registry_auth: [{registry: m.test, username: u, password: p}]}}, problems: [mirror-trap host and port]}
  - {name: keys of config.yaml, config: {kubernetes_version: *old, runtime: {snapshotter: native, sandbox_image: r.test/pause:1, default_handler: runc}}, rendered: ['pause-image: "r.test/pause:1"', "snapshotter: native", "!default-runtime", "!.toml"]}
  - {name: a handler that k3s finds, config: {runtime: {default_handler: nvidia}, script: [{phase: before_runtime, content: apt-get install -y nvidia-container-toolkit}]}, rendered: ["default-runtime: nvidia"]}
  - {name: or may not find, config: {runtime: {default_handler: nvidia}}, problems: [host-trap only if the host has]}
  - {name: any other default goes in the drop-in, config: {runtime: {default_handler: runsc, handler: [*runsc]}}, rendered: [config-v3.toml.d/50-nodeconfig.toml, 'default_runtime_name = "runsc"', "!default-runtime"]}
  - {name: a key before the folder, config: {kubernetes_version: *beforeImports, runtime: {max_concurrent_downloads: 7}}, problems: ["runtime-version runtime-version:runtime.max_concurrent_downloads"]}
  - {name: a key on containerd 1, config: {kubernetes_version: "1.30", runtime: {max_concurrent_downloads: 7}}, problems: [unsupported max_concurrent_downloads]}
  - {name: a handler before the folder, config: {kubernetes_version: *beforeImports, runtime: {handler: [*runsc]}}, rendered: [config-v3.toml.tmpl, '{{ template "base" . }}', io.containerd.cri.v1.runtime]}
  - {name: and on containerd 1, config: {kubernetes_version: "1.30", runtime: {handler: [{name: a, binary: "/{{b"}]}}, rendered: [/config.toml.tmpl, io.containerd.grpc.v1.cri, "!{{b"]}
  - {name: a handler that the template may have, config: {kubernetes_version: *beforeImports, runtime: {handler: [{name: crun, binary: crun}]}}, problems: [runtime-version handler, runtime-version handler]}
  - {name: what k3s has anyway, config: {kubernetes_version: *beforeImports, runtime: {enable_unprivileged_ports: true}}, rendered: ["!.toml"]}
  - {name: limits, config: {runtime: {rlimit: [{name: nofile, soft: 1024, hard: 2097152}]}}, rendered: ["fs.nr_open = 2097152", "LimitNOFILE=1024:2097152", base_runtime_spec]}
  - {name: containerd's folder, config: {runtime: {extra_config: 'root = "/data"'}}, problems: [runtime-combination Mount a disk]}
  - {name: another containerd's version, config: {runtime: {containerd_version: 1.7}}, problems: [value-invalid comes with containerd 2]}
  - {name: another runtime, config: {runtime: {max_concurrent_downloads: 7}, k3s: {extra_config: {container-runtime-endpoint: /run/crio/crio.sock}}}, problems: [setting-lost own containerd]}
  - {name: the host's containerd, config: {file: [{path: /etc/containerd/config.toml, content: "version = 2\n"}]}, problems: [setting-lost containerd of its own]}

  - name: values at boot
    config:
      k3s: {token: null}
      at_boot: {k3s.token: cat /t, k3s.node_name: hostname, k3s.advertise_address: cat /a, 'labels["a"]': cat /l, 'runtime.registry_auth["r.test"].password': cat /p}
      runtime: {registry_auth: [{registry: r.test, username: u}]}
    rendered: [registries-nodeconfig.yaml, "private-registry: /run/nodeconfig-registries.yaml", "token: nodeconfig_at_boot_"]
  - name: a file block's config is judged too
    config: {labels: {a: "2"}, file: [{path: /etc/rancher/k3s/config.yaml, content: "node-label: [a=1]\nnode-lable: [b=1]\n"}]}
    problems: [conflict labels, key-unknown node-lable]
  - {name: a file that anyone reads, config: {k3s: {token: null}, file: [{path: /etc/rancher/k3s/config.yaml, mode: "0644", content: "token: hunter2\n"}]}, problems: [secret-exposed Every user]}
  - {name: a drop-in's name, config: {file: [{path: /etc/rancher/k3s/config.yaml.d/a.conf, content: "debug: true\n"}]}, problems: [setting-lost must end in]}
  - name: a script installs without the network
    config: {script: [{phase: before_runtime, content: "INSTALL_K3S_SKIP_DOWNLOAD=true INSTALL_K3S_SKIP_START=true /opt/install.sh agent"}]}
    rendered: ["!nodeconfig/install"]
  - {name: and may not start it, config: {script: [{content: "curl -sfL https://get.k3s.io | INSTALL_K3S_CHANNEL=v1.34 sh -s - agent"}]}, problems: [existing-bootstrap may not start]}
  - {name: nor give it the other role, config: {script: [{content: "INSTALL_K3S_SKIP_DOWNLOAD=true INSTALL_K3S_SKIP_START=true /opt/install.sh"}]}, problems: [conflict runs as k3s agent]}
  - {name: a gate that comes too late, config: {kubernetes_version: "1.35", kubelet: {feature_gates: {KubeletCrashLoopBackOffMax: false}}}, problems: [kubelet-combination no main config file]}
  - {name: a password for ECR, config: {runtime: {registry_auth: [{registry: 111122223333.dkr.ecr.eu-west-1.amazonaws.com, username: AWS, password: a}]}}, problems: [login-expires at_boot]}
  - name: the switch itself is for every mirror
    config: {k3s: {extra_config: {disable-default-registry-endpoint: true}}, runtime: {registry_mirror: [{registry: docker.io, endpoints: [m.test]}]}}
    rendered: [m.test, "!registry-1.docker.io"]
  - name: a hosts.toml that the program removes
    config:
      file: [{path: /var/lib/rancher/k3s/agent/etc/containerd/certs.d/quay.io/hosts.toml, content: "[host]\n"}]
      runtime: {registry_mirror: [{registry: quay.io, endpoints: [m.test]}]}
    problems: [overwritten empties this folder]
  - name: the image's own file of registries
    config: {k3s: {extra_config: {private-registry: /opt/baked.yaml}}, runtime: {registry_mirror: [{registry: quay.io, endpoints: [m.test]}]}}
    problems: [conflict not known whole]
  - {name: dual stack for pods alone, config: {k3s: {role: init}, cluster: {pod_cidr: "10.42.0.0/16,fd00:42::/56"}}, problems: [value-invalid both have two]}
  - {name: dual stack with one address, config: {k3s: {advertise_address: 192.0.2.5}, cluster: {pod_cidr: "10.42.0.0/16,fd00:42::/56"}}, problems: [value-invalid each IP family]}
  - name: a late gate whose default is cleared
    config: {kubernetes_version: "1.35", kubelet: {feature_gates: {KubeletEnsureSecretPulledImages: false}, image_pull_credentials_verification_policy: ""}}
