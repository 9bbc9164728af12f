# What a real boot needs, and what it would punish.
base: {target: kubeadm, kubernetes_version: 1.34.3, kubeadm: {role: init}}
x:
  - &worker
    cluster: {endpoint: 192.0.2.11, certificate_authority: CA_PEM}
    kubeadm: {role: worker, token: abcdef.0123456789abcdef, token_ttl: "0"}
  - &al2023 {target: al2023, kubernetes_version: "1.34", bootstrapped_by: eks, kubeadm: null}
  - &al2 {target: al2, kubernetes_version: "1.32", bootstrapped_by: eks, kubeadm: null, ignore_checks: [target-ended]}
  - &bottlerocket {<<: *al2023, target: bottlerocket}
  - &windows {<<: *al2023, target: windows}
  - &nofile {rlimit: [{name: nofile, soft: 65536, hard: 1048576}]}
  - &install apt-get update && apt-get install -y containerd
  - &proxy {https: "http://proxy.test:3128", no_proxy: [.example.com, 10.96.0.0/12]}
cases:
  - {name: what every node gets, config: *worker, rendered: [net.ipv4.ip_forward = 1, WantedBy=multi-user.target, "!ipv6.conf"]}
  - {name: forwarding for IPv6, config: {cluster: {pod_cidr: "fd00::/56"}}, rendered: [net.ipv6.conf.all.forwarding = 1]}
  - {name: the bridge on the oldest version, config: {kubernetes_version: 1.29.4}, rendered: [net.bridge.bridge-nf-call-iptables = 1, modprobe br_netfilter]}
  - {name: kernel defaults, config: {kubelet: {protect_kernel_defaults: true}}, rendered: [kernel.panic = 10, kernel.panic_on_oops = 1, vm.overcommit_memory = 1]}
  - {name: kernel defaults by a flag, config: {kubelet: {flags: [--protect-kernel-defaults]}}, rendered: [vm.overcommit_memory = 1]}
  - name: forwarding in a file that nothing loads
    config: {existing_user_data: "#cloud-config\nwrite_files: [{path: /etc/sysctl.d/k8s.conf, content: net.ipv4.ip_forward = 1}]\n"}
    rendered: [zz-nodeconfig.conf, net.ipv4.ip_forward = 1]
  - {name: a script that may reboot first, config: {existing_user_data: "#!/bin/bash\nreboot\n"}, rendered: [bootstrap.sh enable]}
  - {name: a resumed attempt skips what the config does, config: {kubeadm: {extra_config: {kind: InitConfiguration, skipPhases: [addon/coredns]}}}, rendered: ["preflight,addon/coredns"]}

  - {name: forwarding off, config: {<<: *worker, sysctls: {net.ipv4.ip_forward: 0}}, problems: [kubeadm-combination ip_forward]}
  - {name: forwarding off in existing data, config: {existing_user_data: "#!/bin/bash\necho 0 >/proc/sys/net/ipv4/ip_forward\n"}, problems: [kubeadm-combination ip_forward]}
  - name: forwarding off with its check ignored
    config: {sysctls: {net.ipv4.ip_forward: 0}, kubeadm: {extra_config: {kind: InitConfiguration, nodeRegistration: {ignorePreflightErrors: [all]}}}}
    problems: [node-broken ip_forward]

  - {name: the module behind a sysctl, config: {sysctls: {net.ipv4.vs.conn_reuse_mode: 0, sunrpc.tcp_slot_table_entries: 128}}, rendered: [modprobe ip_vs, modprobe sunrpc, sysctl -p]}
  - {name: the module of a file system, config: {sysctls: {fs.xfs.xfssyncd_centisecs: 100}}, rendered: [modprobe xfs]}
  - {name: which AL2023 boots from, config: {<<: *al2023, sysctls: {fs.xfs.xfssyncd_centisecs: 100}}, rendered: ["!modprobe"]}
  - {name: a module behind a sysctl on AL2023, config: {<<: *al2023, sysctls: {net.sctp.rto_min: 500}}, rendered: [modules-load.d, modprobe sctp]}
  - {name: modules, config: {kernel_modules: [ip-vs, wireguard], sysctls: {net.ipv4.vs.conntrack: 1}}, rendered: [modules-load.d, "modprobe ip_vs\n", modprobe wireguard, sysctl -p, "!ip_vs || true"]}
  - {name: modules on AL2, config: {<<: *al2, kernel_modules: [dummy]}, rendered: [modules-load.d, modprobe dummy]}
  - {name: modules on AL2023, config: {<<: *al2023, kernel_modules: [dummy]}, rendered: [modules-load.d, modprobe dummy]}
  - {name: modules on Bottlerocket, config: {<<: *bottlerocket, kernel_modules: [dummy]}, rendered: [kernel.modules.dummy, allowed = true, autoload = true]}
  - {name: modules on Windows, config: {<<: *windows, kernel_modules: [dummy]}, problems: [unsupported Linux]}
  - {name: no module's name, config: {kernel_modules: [ip_vs.ko, nf_conntrack hashsize=1, -r, ""]}, problems: [value-unusable ip_vs.ko, value-unusable modprobe.d, value-unusable -r, 'value-unusable ""']}
  - name: a module that the existing data loads
    config: {<<: *al2, bootstrapped_by: self, kernel_modules: [dummy], existing_user_data: "#!/bin/bash\necho dummy >/etc/modules-load.d/a.conf\nmodprobe dummy\n/etc/eks/bootstrap.sh a\n"}
    unchanged: true
  - {name: a module that it loads only once, config: {kernel_modules: [dummy], existing_user_data: "#!/bin/bash\nmodprobe dummy\n"}, rendered: [modules-load.d]}

  - {name: a removed sysctl, config: {sysctls: {net.ipv4.tcp_tw_recycle: 0}}, problems: [key-version tcp_tw_recycle]}
  - {name: a removed sysctl on AL2023, config: {<<: *al2023, sysctls: {kernel.sched_migration_cost_ns: 1}}, problems: [key-version /sys/kernel/debug]}
  - {name: which AL2 still has, config: {<<: *al2, sysctls: {kernel.sched_migration_cost_ns: 1}}}
  - {name: a removed sysctl on Bottlerocket, config: {<<: *bottlerocket, sysctls: {fs.may_detach_mounts: 1}}, problems: [key-version RHEL 7]}
  - {name: a removed sysctl in a script, config: {<<: *al2023, script: [{content: sysctl -w net.ipv4.netfilter.ip_conntrack_max=1}]}, problems: [key-version successor]}
  - {name: a removed sysctl in existing data, config: {<<: *al2023, existing_user_data: "#!/bin/bash\nsysctl -w net.ipv4.tcp_tw_recycle=0\n"}, problems: [existing-rewritten, kernel-version tcp_tw_recycle]}
  - {name: a removed module, config: {kernel_modules: [nf_conntrack_ipv4]}, problems: [key-version part of nf_conntrack]}

  - {name: kube-proxy's limit, config: {<<: *worker, sysctls: {net.netfilter.nf_conntrack_max: 1048576}}, problems: [may-be-displaced kube-proxy]}
  - name: kube-proxy's timeouts
    config: {<<: *bottlerocket, sysctls: {net.netfilter.nf_conntrack_tcp_timeout_established: 600, net.netfilter.nf_conntrack_tcp_timeout_close_wait: 3600, net.ipv4.conf.all.route_localnet: 0}}
    problems: [may-be-displaced tcpEstablishedTimeout, may-be-displaced localhostNodePorts]
  - name: kube-proxy is told to leave them
    config:
      sysctls: {net.netfilter.nf_conntrack_max: 1048576, net.netfilter.nf_conntrack_tcp_timeout_established: 600, net.ipv4.conf.all.route_localnet: 0}
      kubeadm: {extra_config: {kind: KubeProxyConfiguration, mode: nftables, conntrack: {maxPerCore: 0, tcpEstablishedTimeout: 10m}}}
  - name: what kube-proxy sets only when it is told to
    config:
      sysctls: &underIPVS {net.ipv4.vs.expire_nodest_conn: 0, net.ipv4.vs.conntrack: 1, net.ipv4.conf.all.arp_announce: 0, net.netfilter.nf_conntrack_udp_timeout: 10, net.netfilter.nf_conntrack_tcp_be_liberal: 0}
      kubeadm: {extra_config: {kind: KubeProxyConfiguration, mode: ipvs, ipvs: {strictARP: true}, conntrack: {udpTimeout: 1m, tcpBeLiberal: true}}}
    problems: [may-be-displaced strictARP, may-be-displaced expire_nodest_conn, may-be-displaced tcpBeLiberal, may-be-displaced udpTimeout]
  - {name: which it leaves by default, config: {sysctls: *underIPVS}}
  - {name: no kube-proxy, config: {sysctls: {net.nf_conntrack_max: 1048576}, kubeadm: {extra_config: {kind: InitConfiguration, skipPhases: [addon/kube-proxy]}}}}

  - {name: the node's own address, config: {cluster: {endpoint: api.example.com}, kubeadm: {advertise_address: 192.0.2.11}, proxy: *proxy}, rendered: [",192.0.2.11"]}
  - {name: which is the endpoint too, config: {cluster: {endpoint: 192.0.2.11}, kubeadm: {advertise_address: 192.0.2.11}, proxy: *proxy}, rendered: [",192.0.2.11"]}
  - name: its own address in a flag
    config: {kubeadm: null, existing_user_data: "#!/bin/bash\nexport https_proxy=http://proxy.test:3128 no_proxy=10.96.0.0/12\nkubeadm init --apiserver-advertise-address 192.0.2.11\n"}
    problems: [proxy-bypass no_proxy lacks 192.0.2.11]
  - name: a port and a range in no_proxy
    config: {cluster: {endpoint: "k8s.test:6443", pod_cidr: 10.244.0.0/16}, kubeadm: {advertise_address: 10.0.0.1}, proxy: {<<: *proxy, no_proxy: ["k8s.test:6443", 10.0.0.0/8]}}

  - {name: anonymous auth off, config: {kubeadm: {api_server_extra_args: {anonymous-auth: "false"}}}, problems: [node-broken anonymous]}
  - {name: the same in extra_config, config: {kubeadm: {extra_config: {kind: ClusterConfiguration, apiServer: {extraArgs: [{name: anonymous-auth, value: "False"}]}}}}, problems: [node-broken anonymous]}
  - name: the same with other probes
    config: {kubeadm: {api_server_extra_args: {anonymous-auth: "false"}, patches: {kube-apiserver+json.json: '[{"op": "remove", "path": "/spec/containers/0/readinessProbe"}]'}}}
  - {name: a serving certificate, config: {<<: *worker, kubelet: {server_tls_bootstrap: true}}, problems: [kubelet-trap approve]}
  - {name: the same by a flag, config: {kubelet: {flags: [--rotate-server-certificates]}}, problems: [kubelet-trap approve]}
  - {name: which a script approves, config: {kubelet: {server_tls_bootstrap: true}, script: [{phase: after_kubelet, content: kubectl get csr -o name | xargs kubectl certificate approve}]}}

  - {name: a soft limit, config: {runtime: {<<: *nofile, handler: [{name: crun, binary: /usr/bin/crun}]}}, rendered: [LimitNOFILE=65536:1048576, soft=65536 hard=1048576, runtimes.crun, spec-crun.json, runtimes.runc, spec-runc.json]}
  - {name: equal limits need no spec, config: {runtime: {rlimit: [{name: nofile, soft: 65536, hard: 65536}]}}, rendered: ["!base_runtime_spec"]}
  - {name: a hard limit that the kernel may not allow, config: {runtime: {rlimit: [{name: nofile, soft: 1024, hard: 2000000}]}}, rendered: [/proc/sys/fs/nr_open]}
  - name: a soft limit beside a spec of one's own
    config: {runtime: {<<: *nofile, extra_config: "[plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.runc]\nbase_runtime_spec = '/etc/spec.json'"}}
    problems: [no-effect process.rlimits, key-unchecked /etc/spec.json]

  - {name: an install that comes too late, config: {runtime: {max_concurrent_downloads: 5}, script: [{content: *install}]}, kubeadm_files: [zz-nodeconfig-config.conf, before-containerd]}
  - {name: which needs nothing before it, config: {script: [{content: *install}]}}
  - name: an install before the runtime
    config:
      runtime: {max_concurrent_downloads: 5}
      kubeadm: {prepare_host: true}
      sysctls: {vm.swappiness: 1}
      trusted_cas: [CA_PEM]
      script: [{phase: before_runtime, content: "apt-get install -y containerd\ncontainerd config default >/etc/containerd/config.toml\nsysctl -w vm.swappiness=2"}]
    rendered: [before_runtime/001-script-1, runtime/001, containerd config dump, first/001, update-ca-certificates, setup/001]
  - name: the phases on AL2023
    config: {<<: *al2023, sysctls: {vm.max_map_count: 1}, trusted_cas: [CA_PEM], script: [{content: echo second}, {phase: before_runtime, content: sysctl --system}]}
    rendered: [update-ca-trust, "run /var/lib/nodeconfig/before_runtime/002-script-2\n", sysctl -p, run /var/lib/nodeconfig/before_kubelet/001-script-1]
  - name: the phases on AL2
    config: {<<: *al2, runtime: {max_concurrent_downloads: 5}, script: [{phase: before_runtime, content: yum install -y containerd}]}
    rendered: ["run /var/lib/nodeconfig/before_runtime/001-script-1\n", awk -f]
  - {name: the phases on Windows, config: {<<: *windows, script: [{phase: before_runtime, content: Write-Host a}]}, problems: [unsupported before_kubelet]}
  - {name: scripts that outlast a reboot, config: {<<: *al2023, script: [{content: reboot}, {phase: after_kubelet, content: logger a}]}, rendered: [WantedBy=kubelet.service, systemctl enable]}

  - name: a prepared host
    config: {kubeadm: {prepare_host: true}}
    rendered: [net.bridge.bridge-nf-call-iptables = 1, disabled_plugins, containerd config dump, SystemdCgroup = true, modprobe br_netfilter, swapoff -a]
  - name: which keeps its swap and follows the driver
    config: {kubeadm: {prepare_host: true}, kubelet: {fail_swap_on: false, cgroup_driver: cgroupfs}}
    rendered: [SystemdCgroup = false, "!swapoff"]
  - {name: an unprepared host, config: {kubeadm: {prepare_host: false}}, rendered: ["!swapoff", "!SystemdCgroup"]}
  - name: a prepared host beside a call
    config: {kubeadm: {role: null, prepare_host: true}, existing_user_data: "#!/bin/bash\nkubeadm join a:1 --discovery-file /d\n"}
    rendered: [bootstrap.sh before, swapoff -a]
  - name: a prepared host whose config says otherwise
    config: {kubeadm: {prepare_host: true}, runtime: {extra_config: "[plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.runc.options]\nSystemdCgroup = false"}}
    problems: [conflict SystemdCgroup, cgroup-driver]
