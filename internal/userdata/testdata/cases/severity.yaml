# One rule for severity: what would stop a stock node or be lost on it is an error, unless the provider can render what
# the node needs. Advice is a warning, and so is a flaw that only the existing data has.
base:
  target: al2023
  kubernetes_version: "1.34"
  bootstrapped_by: eks
x:
  - &cluster {name: prod, endpoint: "https://eks.example.com", service_cidr: 172.20.0.0/16, certificate_authority: CA_BASE64}
  - &self {bootstrapped_by: self, cluster: *cluster}
  - &ipv6 {bootstrapped_by: self, cluster: {<<: *cluster, service_cidr: "fd12:3456:789a::/108"}}
  - &init {target: kubeadm, kubernetes_version: 1.34.3, bootstrapped_by: self, kubeadm: {role: init}}
  - &worker
    <<: *init
    cluster: {endpoint: 192.0.2.10, certificate_authority: CA_BASE64}
    kubeadm: {role: worker, token: abcdef.0123456789abcdef, token_ttl: "0"}
  - &al2 {target: al2, kubernetes_version: "1.32", ignore_checks: [target-ended]}
  - &proxy {http: "http://proxy.test:3128", https: "http://proxy.test:3128"}
  - &hello [{content: echo hello zfs spec.json kubeadm init phase mark-control-plane nvidia-ctk, phase: before_runtime}]
  - &idleZero "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {config: {streamingConnectionIdleTimeout: 0s}}}\n"
  - &timeoutZero "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {config: {runtimeRequestTimeout: 0s}}}\n"
  - &ownProxy "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {instance: {environment: {default: {HTTPS_PROXY: 'p:1', https_proxy: 'p:1', NO_PROXY: a.test, no_proxy: a.test}}}}\n"
  - &harbor [{registry: docker.io, endpoints: ["https://harbor.test:8443"]}]
  - &login {registry: harbor.test, username: nodes, password: not-a-real-password}
  - &pulls [{path: /etc/containerd/conf.d/pulls.toml, content: "version = 3\n[plugins.'io.containerd.cri.v1.images']\nmax_concurrent_downloads = 9\n"}]
  - &noTaintPhase {role: init, extra_config: {kind: InitConfiguration, skipPhases: [mark-control-plane]}}
  - &taint [{key: dedicated, effect: NoSchedule}]
cases:
  # Who has the flaw decides.
  - {name: a zero that existing data loses, config: {bootstrapped_by: karpenter, existing_user_data: *idleZero}, problems: [kubelet-zero], unchanged: true}
  - {name: beside something new, config: {existing_user_data: *timeoutZero, labels: {a: b}}, problems: [kubelet-zero]}
  - {name: an input that repeats it gets its flag, config: {existing_user_data: *idleZero, kubelet: {streaming_connection_idle_timeout: 0s}}, rendered: [--streaming-connection-idle-timeout=0s]}
  - {name: or is lost with it, config: {existing_user_data: *timeoutZero, kubelet: {runtime_request_timeout: 0s}}, problems: [setting-lost kubelet.runtime_request_timeout]}
  - {name: a typed zero that is lost, config: {kubelet: {runtime_request_timeout: 0s}, ignore_checks: [kubelet-zero]}, problems: [setting-lost runs with]}
  - {name: half a byte, config: {kubelet: {eviction_hard: {memory.available: 500m}}}, problems: [kubelet-value 500Mi]}
  - name: half a byte in existing data
    config: {bootstrapped_by: karpenter, existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {config: {systemReserved: {pid: 500m}}}}\n"}
    problems: [quantity-milli 500Mi]
    unchanged: true
  - name: an input takes the effect from existing data
    config:
      existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {config: {evictionSoft: {memory.available: 1Gi}, evictionSoftGracePeriod: {memory.available: 1m}}}}\n"
      kubelet: {eviction_hard: {memory.available: 2Gi}}
    problems: [setting-lost is below]
  - name: no node lives with never joining
    config: {existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {config: {rotateCertificates: true}}}\n"}
    problems: [node-broken never joins]
  - name: existing data shows that its host is prepared
    config: {<<: *init, existing_user_data: "#!/bin/bash\ncat >/etc/containerd/config.toml <<E\nversion = 2\n[plugins.'io.containerd.grpc.v1.cri'.containerd]\nsnapshotter = 'zfs'\nruntimes.runc = {runtime_type = 'io.containerd.runc.v2', options = {SystemdCgroup = true}}\nE\n"}
    problems: [key-unchecked zfs]
    rendered: [zfs]
  - {name: advice passes, config: {<<: *self, target: al2, kubernetes_version: "1.32"}, problems: [target-ended], rendered: [bootstrap.sh]}
  - {name: accepting one thing hides no other, config: {<<: *worker, ignore_checks: [kubelet-trap], kubelet: {server_tls_bootstrap: true, max_pods: 0}}, problems: [node-broken runs no pod]}
  - {name: no host has that much, config: {kubelet: {system_reserved: {cpu: "5000", memory: 2Ti}}}, problems: [kubelet-value any host, kubelet-trap most hosts]}
  - {name: a node that does not register has no taints, config: {<<: *self, taint: *taint, kubelet: {register_node: false}}, problems: [kubelet-trap Node object, setting-lost no taints]}
  - {name: the wrong system's label, config: {labels: {kubernetes.io/os: windows}}, problems: [setting-lost resets]}
  - {name: a required script that does not parse, config: {script: [{content: "if true; then\n  echo hello\n", required: true}]}, problems: [script-invalid does not parse]}
  - {name: a script that is a relative path, config: {script: [{content: scripts/setup.sh}]}, problems: [script-invalid give its content]}
  - {name: a script that is an absolute path, config: {script: [{content: /home/a/setup.sh}]}, problems: [script-syntax give its content]}
  - {name: a script that runs a file block, config: {script: [{content: /opt/a.sh}], file: [{path: /opt/a.sh, content: "#!/bin/sh\n", mode: "0755"}]}}
  - {name: a script of one command name, config: {script: [{content: nvidia-smi}]}}
  - {name: a script that starts the kubelet early, config: {script: [{content: systemctl start kubelet}]}, problems: [script-order after_kubelet]}
  - name: settings after a script that does not parse
    config: {<<: *al2, bootstrapped_by: module, existing_user_data: "#!/bin/bash\nif true; then\n", sysctls: {vm.swappiness: 1}}
    problems: [script-syntax, script-invalid never be reached]
  - {name: a remark after a variable loses nothing, config: {file: [{path: /etc/systemd/system/kubelet.service.d/a.conf, content: "[Service]\nEnvironment=\"A=b\" # a remark\n"}]}}

  # What the node needs is rendered.
  - name: a mirror whose path is the API root
    config: {runtime: {registry_mirror: [{registry: docker.io, endpoints: ["https://harbor.test/v2/hub", "https://plain.test"]}]}}
    rendered: [harbor.test/v2/hub, override_path = true, plain.test]
  - name: Docker Hub under another name
    config: {runtime: {registry_mirror: [{registry: registry-1.docker.io, endpoints: [m.test]}]}}
    rendered: [certs.d/docker.io/hosts.toml, certs.d/registry-1.docker.io/hosts.toml]
  - {name: and on Bottlerocket, config: {target: bottlerocket, runtime: {registry_mirror: [{registry: index.docker.io, endpoints: [m.test]}]}}, rendered: ['registry = "docker.io"']}
  - name: a streaming key pair gets its switch
    config: {runtime: {extra_config: "[plugins.'io.containerd.grpc.v1.cri'.x509_key_pair_streaming]\ntls_cert_file = '/a.crt'\ntls_key_file = '/a.key'"}}
    rendered: [enable_tls_streaming = true]
  - {name: a whole config gets the kubelet's driver, config: {<<: *worker, file: [{path: /etc/containerd/config.toml, content: "version = 2\n"}]}, kubeadm_files: [SystemdCgroup = true]}
  - {name: and so do containerd's defaults, config: {<<: *worker, script: [{phase: before_runtime, content: containerd config default >/etc/containerd/config.toml}]}, kubeadm_files: [SystemdCgroup = true]}
  - name: existing data that starts no node is completed too
    config: {<<: *worker, existing_user_data: "#!/bin/bash\ncat >/etc/containerd/config.toml <<E\n[plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.runc.options]\nSystemdCgroup = true\nE\n"}
    problems: [no-effect has no version]
    kubeadm_files: [runtime_type, SystemdCgroup = true]
  - name: data that starts its node keeps its bytes
    config: {<<: *init, existing_user_data: "#!/bin/bash\ncontainerd config default >/etc/containerd/config.toml\nkubeadm init\n"}
    problems: [no-effect restart, runtime-version SystemdCgroup]
    unchanged: true
  - name: a key of containerd 2 that is off is left out for containerd 1
    config: {kubernetes_version: "1.29", runtime: {max_concurrent_downloads: 5, extra_config: "plugins.'io.containerd.cri.v1.runtime'.enable_criu = false"}}
    rendered: [version = 2, "!enable_criu"]
  - {name: but not after the edit, config: {<<: *worker, script: [{content: containerd config default >/etc/containerd/config.toml}]}, problems: [runtime-version SystemdCgroup]}
  - {name: the init node tells kube-proxy, config: {<<: *init, sysctls: {net.netfilter.nf_conntrack_max: 1048576}}, kubeadm_config: ["maxPerCore: 0"]}
  - {name: a worker cannot, config: {<<: *worker, sysctls: {net.netfilter.nf_conntrack_max: 1048576}}, problems: ["may-be-displaced may-be-displaced:sysctls.net.netfilter.nf_conntrack_max"]}
  - {name: the init node's domain is the cluster's, config: {<<: *init, kubelet: {cluster_domain: corp.test}}, kubeadm_config: ["dnsDomain: corp.test"]}
  - name: a file of sysctls is loaded, with its module
    config: {file: [{path: /etc/sysctl.d/90-a.conf, content: "net.bridge.bridge-nf-call-iptables = 1\n"}], sysctls: {vm.swappiness: 1}, script: [{content: sysctl -w fs.file-max=100000}]}
    rendered: [modprobe br_netfilter, sysctl -p /etc/sysctl.d/90-a.conf, sysctl -p /etc/sysctl.d/zz-nodeconfig.conf]
  - {name: unless a script loads it, config: {file: [{path: /etc/sysctl.d/90-a.conf, content: "vm.swappiness = 1\n"}], script: [{content: sysctl --system}]}, rendered: ["!sysctl -p"]}
  - name: loading it must not switch forwarding off
    config: {file: [{path: /etc/sysctl.d/60-cis.conf, content: "net.ipv4.ip_forward = 0\n"}]}
    problems: [node-broken ip_forward]
  - {name: a locked gate is left out on a newer version, config: {kubernetes_version: "1.39", kubelet: {feature_gates: {DRADeviceTaints: true}}}, problems: [version-newer], rendered: ["!DRADeviceTaints"]}

  # Only a script that can matter lifts a check.
  - {name: an echo runs no phase, config: {<<: *init, kubeadm: *noTaintPhase, taint: *taint, script: *hello}, problems: [setting-lost mark-control-plane]}
  - {name: kubeadm does, config: {<<: *init, kubeadm: *noTaintPhase, taint: *taint, script: [{content: kubeadm init phase mark-control-plane, phase: after_kubelet}]}}
  - {name: an echo makes no file system, config: {<<: *worker, runtime: {snapshotter: zfs}, script: *hello}, problems: [key-unchecked zfs]}
  - {name: zpool does, config: {<<: *worker, runtime: {snapshotter: zfs}, script: [{content: zpool create tank /dev/sdb, phase: before_runtime}]}}
  - {name: but not after the kubelet, config: {<<: *worker, runtime: {snapshotter: zfs}, script: [{content: zpool create tank /dev/sdb, phase: after_kubelet}]}, problems: [key-unchecked zfs]}
  - name: an echo writes no spec
    config: {runtime: {extra_config: "plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.runc.base_runtime_spec = '/etc/spec.json'"}, script: *hello}
    problems: [no-effect GPU, host-trap spec.json]
  - {name: an echo renames no file, config: {file: [{path: /etc/containerd/certs.d/a.test/host.toml, content: ""}], script: *hello}, problems: [setting-lost only hosts.toml]}
  - {name: an echo adds no handler, config: {<<: *worker, runtime: {default_handler: nvidia}, script: *hello}, problems: [key-unchecked No handler block]}
  - {name: NVIDIA's toolkit does, config: {<<: *worker, runtime: {default_handler: nvidia}, script: [{content: nvidia-ctk runtime configure --runtime=containerd, phase: before_runtime}]}}
  - name: the usual edit of containerd's defaults adds none
    config:
      <<: *worker
      runtime: {default_handler: crun, snapshotter: overlay}
      script: [{phase: before_runtime, content: "modprobe overlay\ncontainerd config default >/etc/containerd/config.toml\nsed -i 's/SystemdCgroup = false/SystemdCgroup = true/' /etc/containerd/config.toml"}]
    problems: [key-unchecked No handler block, runtime-combination Did you mean "overlayfs"]

  # A proxy works as typed.
  - name: what can never go through a proxy
    config: {<<: *self, proxy: *proxy}
    rendered: ['NO_PROXY: "localhost,127.0.0.1,169.254.169.254,172.20.0.0/16,.svc,.cluster.local"']
  - name: the AWS CLI reads no ranges
    config: {<<: *self, proxy: {<<: *proxy, no_proxy: [localhost, 169.254.0.0/16, 172.16.0.0/12, .local]}}
    rendered: ['NO_PROXY: "localhost,169.254.0.0/16,172.16.0.0/12,.local,127.0.0.1,169.254.169.254,.svc"']
  - {name: nothing is added to everything, config: {<<: *self, proxy: {<<: *proxy, no_proxy: ["*"]}}, rendered: ['NO_PROXY: "*"']}
  - {name: an IPv6 cluster's ranges, config: {<<: *ipv6, proxy: *proxy, kubelet: {cluster_domain: corp.test}}, rendered: ["::1,169.254.169.254,fd12:3456:789a::/108,.svc,.corp.test"]}
  - {name: Bottlerocket adds some by itself, config: {<<: *self, target: bottlerocket, proxy: {https: "p:1"}}, rendered: ['no-proxy = ["169.254.169.254", "172.20.0.0/16", ".svc"]']}
  - name: kubeadm's ranges and its own address
    config: {<<: *init, cluster: {pod_cidr: 10.244.0.0/16}, kubeadm: {role: init, advertise_address: 192.0.2.11}, proxy: *proxy}
    kubeadm_files: ["localhost,127.0.0.1,169.254.169.254,10.244.0.0/16,10.96.0.0/12,192.0.2.11,.svc,.cluster.local"]
  - {name: the endpoint may be behind the proxy, config: {<<: *worker, proxy: *proxy}, problems: ["proxy-bypass proxy-bypass:proxy.https"]}
  - {name: a proxy for HTTP alone does not get it, config: {<<: *worker, proxy: {http: "p:1"}}}
  - {name: nothing is said of HTTP beside a proxy for HTTPS, config: {al2023: {environment: {default: {HTTPS_PROXY: "p:1"}}}}}
  - {name: a range in variables of one's own, config: {al2023: {environment: {default: {HTTP_PROXY: "p:1", NO_PROXY: 169.254.0.0/16}}}}, problems: [node-broken reads no ranges]}
  - {name: a list of one's own is left alone, config: {proxy: {https: "p:1"}, al2023: {environment: {default: {NO_PROXY: a.test}}}}, rendered: ["!.svc"]}
  - {name: existing data that has the typed list keeps its bytes, config: {bootstrapped_by: module, existing_user_data: *ownProxy, proxy: {https: "p:1", no_proxy: [a.test]}}, rendered: ["!.svc"]}

  # Sysctls, as real kernels take them.
  - {name: a misspelt sysctl, config: {sysctls: {net.core.somaxcon: 32768}}, problems: [key-unknown Did you mean "net.core.somaxconn"]}
  - {name: a sysctl in another folder, config: {target: bottlerocket, sysctls: {net.ipv4.somaxconn: 1}}, problems: [key-unknown Did you mean "net.core.somaxconn"]}
  - {name: an interface's sysctls, config: {sysctls: {net.ipv4.conf.eth0.rp_filter: 2, net.ipv4.conf.eth1.rp-filter: 2, net.ipv4.conf.defualt.rp_filter: 2}}, problems: [key-unknown "net.ipv4.conf.eth1.rp_filter", key-unknown "default"]}
  - {name: a sysctl of some other kernel, config: {sysctls: {kernel.vendor_knob: 1}}, problems: [key-unchecked key-unchecked:sysctls.kernel.vendor_knob]}
  - {name: one of Ubuntu's, config: {<<: *worker, sysctls: {kernel.apparmor_restrict_unprivileged_userns: 0}}, problems: [key-unchecked Ubuntu], kubeadm_files: [apparmor_restrict]}
  - {name: a script may try one, config: {script: [{content: sysctl -w net.ipv4.tcp_tw_recycle=0 || true}]}}
  - {name: a module that Linux lacks, config: {sysctls: {net.ipv4.tcp_congestion_control: bbrr, net.core.default_qdisc: fq}}, problems: [kernel-version "bbr"]}
  - {name: local ports below 1024, config: {sysctls: {net.ipv4.ip_local_port_range: 1000 65535}}, problems: [value-invalid ip_unprivileged_port_start]}
  - name: are set once Linux takes them
    config: {sysctls: {net.ipv4.ip_local_port_range: 1000 65535, net.ipv4.ip_unprivileged_port_start: 80}}
    rendered: [ip_unprivileged_port_start, ip_local_port_range]
  - {name: an interface that comes later stops nothing, config: {<<: *worker, sysctls: {net.ipv4.conf.cilium_host.rp_filter: 0}}, kubeadm_files: [sysctl -e -p]}
  - {name: nor in a file, config: {file: [{path: /etc/sysctl.d/90-a.conf, content: "net.ipv4.conf.lxc*.rp_filter = 0\n"}]}, rendered: [sysctl -e -p /etc/sysctl.d/90-a.conf]}
  - {name: a file with a sysctl of the kubelet's, config: {file: [&overcommit {path: /etc/sysctl.d/90-a.conf, content: "vm.overcommit_memory = 0\n"}]}, problems: [sysctl-guarded line 1]}
  - {name: unless sysctls sets it right, config: {file: [*overcommit], sysctls: {vm.overcommit_memory: 1}}}
  - {name: a script with one, config: {script: [{content: sysctl -w kernel.panic=0}]}, problems: [sysctl-guarded kernel.panic]}
  - name: lines of a file that sysctl cannot read
    config: {file: [{path: /etc/sysctl.d/90-a.conf, content: "\ufeffvm.swappiness = 1\r\n; a remark\n-net.ipv4.conf.all.rp_filter\nfs.file-max 100000\n"}]}
    problems: [setting-lost byte order mark, setting-lost line 4]
  - name: commands that may not load a file
    config: {file: [{path: /etc/sysctl.d/90-a.conf, content: "vm.swappiness = 1\n"}], script: [{content: "needs-restarting -r || reboot\nsystemctl status systemd-sysctl"}]}
    rendered: [sysctl -p /etc/sysctl.d/90-a.conf]
  - name: IPv6 off from the kernel's command line
    config: {<<: *ipv6, target: bottlerocket, bottlerocket: {settings: {boot: {reboot-to-reconcile: true, kernel-parameters: {ipv6.disable: ["1"]}}}}}
    problems: [node-broken IPv6]
  - name: NVIDIA's toolkit adds no handler unless it is asked to
    config: {<<: *worker, runtime: {default_handler: nvidia}, script: [{phase: before_runtime, content: "nvidia-ctk cdi generate\nnvidia-ctk runtime configure --runtime=docker"}]}
    problems: [key-unchecked No handler block]
  - name: nor does a package beside some other edit
    config: {<<: *worker, runtime: {default_handler: crun}, script: [{phase: before_runtime, content: "apt-get install -y crun\nsed -i s/false/true/ /etc/containerd/config.toml"}]}
    problems: [key-unchecked No handler block]
  - name: a misnamed file stays so when its mode changes
    config: {file: [{path: /etc/containerd/certs.d/a.test/host.toml, content: "[host]\n"}], script: [{content: chmod 600 /etc/containerd/certs.d/a.test/host.toml}]}
    problems: [setting-lost hosts.toml]
  - name: values that Linux refuses
    config: {sysctls: {net.ipv4.ip_local_port_range: 1024-65535, net.core.rmem_max: 16M, net.ipv4.tcp_syncookies: "true", fs.file-nr: 1, vm.swappiness: 300, net.ipv4.ip_local_reserved_ports: 1 2}}
    problems: [value-invalid 2 whole numbers, value-invalid "16M", value-invalid "true", value-invalid only be read, kernel-version 0 to 200, value-invalid commas]
  - {name: a port range that runs backwards, config: {sysctls: {net.ipv4.ip_local_port_range: 65535 1024}}, problems: [value-invalid the first port]}
  - {name: values that it takes, config: {sysctls: {net.ipv4.tcp_rmem: "4096\t87380 0x600000", kernel.shmmax: "18446744073692774399", net.ipv4.tcp_congestion_control: bbr}}}
  - {name: in a file and a script, config: {file: [{path: /etc/sysctl.d/a.conf, content: "vm.swapiness = 1\n-vm.swapiness = 1"}], script: [{content: sysctl -w vm.max_map_count=1m}]}, problems: [key-unknown line 1, value-invalid "1m"]}
  - {name: in existing data, config: {bootstrapped_by: karpenter, existing_user_data: "#!/bin/bash\nsysctl -w vm.swapiness=1\n"}, problems: [no-effect Did you mean], unchanged: true}
  - {name: a sysctl that only older hosts have, config: {<<: *worker, sysctls: {kernel.sched_latency_ns: 1}}, problems: [kernel-version 5.13]}
  - {name: IPv6 off in an IPv6 cluster, config: {<<: *ipv6, sysctls: {net.ipv6.conf.all.disable_ipv6: 1, net.ipv6.conf.default.disable_ipv6: 1}}, problems: [node-broken conf.all, node-broken conf.default]}
  - {name: and on a host with such an address, config: {<<: *worker, cluster: {endpoint: "2001:db8::1", certificate_authority: CA_BASE64}, sysctls: {net.ipv6.conf.all.disable_ipv6: 1}}, problems: [node-broken IPv6]}
  - {name: IPv6 off in an IPv4 cluster, config: {<<: *self, sysctls: {net.ipv6.conf.all.disable_ipv6: 1}}}

  # Mistakes that the node passes over in silence.
  - {name: another range's DNS address, config: {<<: *self, kubelet: {cluster_dns: [10.100.0.10]}}, problems: [kubelet-trap give 172.20.0.10]}
  - {name: a cache on the node, config: {<<: *self, kubelet: {cluster_dns: [169.254.20.10, 172.20.0.10]}}}
  - {name: containerd 2 may be 2.0, config: {<<: *worker, runtime: {containerd_version: 2}, file: *pulls}, problems: [runtime-version Only from 2.2]}
  - {name: 2.2 imports conf.d, config: {<<: *worker, runtime: {containerd_version: 2.2}, file: *pulls}}
  - {name: a login without the mirror's port, config: {runtime: {registry_mirror: *harbor, registry_auth: [*login]}}, problems: [mirror-trap "harbor.test:8443"]}
  - {name: the same on Bottlerocket, config: {target: bottlerocket, runtime: {registry_mirror: *harbor, registry_auth: [*login]}}, problems: [mirror-trap "harbor.test:8443"]}
  - name: the same for a hosts file
    config: {runtime: {registry_auth: [*login]}, file: [{path: /etc/containerd/certs.d/docker.io/hosts.toml, content: "[host.'https://harbor.test:8443']"}]}
    problems: [mirror-trap "harbor.test:8443"]
  - {name: a login for each port, config: {runtime: {registry_mirror: *harbor, registry_auth: [*login, {<<: *login, registry: "harbor.test:8443"}]}}}
  - {name: a password with its line break, config: {runtime: {registry_auth: [{<<: *login, password: "Wint3r\n"}]}}, problems: [value-invalid chomp]}
  - {name: a user with Windows' one on Bottlerocket, config: {target: bottlerocket, runtime: {registry_auth: [{<<: *login, username: "robot\r\n"}]}}, problems: [value-invalid chomp]}
  - {name: a key in JSON may have one, config: {runtime: {registry_auth: [{<<: *login, username: _json_key, password: "{\n\"type\": \"a\"\n}\n"}]}}}
  - {name: an executable file with CRLF, config: {file: [{path: /usr/local/bin/a.sh, mode: "0755", content: "#!/bin/bash\r\ntrue\r\n"}]}, problems: [script-invalid CRLF]}
  - {name: or with a byte order mark, config: {<<: *worker, file: [{path: /usr/local/bin/a, mode: "0700", content: "\ufeff#!/usr/bin/python3\n"}]}, problems: [script-invalid byte order mark]}
  - {name: a file with CRLF that a script runs, config: {file: [{path: /opt/a.sh, content: "true\r\n"}], script: [{content: bash /opt/a.sh}]}, problems: [script-invalid CRLF]}
  - {name: other files may have CRLF, config: {file: [{path: /opt/a.ini, mode: "0755", content: "a = 1\r\n"}]}}
  - name: a mirror that is the only source, and SOCI
    config: {al2023: {feature_gates: {FastImagePull: true}}, runtime: {registry_mirror: [{registry: docker.io, endpoints: [m.test], fallback: false}]}}
    problems: [mirror-unused FastImagePull]

  # A newer Kubernetes may have a value that the tables lack, as it may have a name.
  - {name: a new resource, config: {kubernetes_version: "1.39", kubelet: {kube_reserved: {swap: 512Mi}}}, problems: [version-newer, kubelet-unchecked swap], rendered: ["swap:"]}
  - {name: its quantity is still judged, config: {kubernetes_version: "1.39", kubelet: {kube_reserved: {swap: 512MB}}}, problems: [version-newer, kubelet-unchecked swap, kubelet-value not a quantity]}
  - {name: a new choice, config: {kubernetes_version: "1.39", kubelet: {topology_manager_policy: balanced}}, problems: [version-newer, kubelet-unchecked up to Kubernetes], rendered: [balanced]}
  - name: near misses are no news
    config: {kubernetes_version: "1.39", kubelet: {cpu_manager_policy: Static, extra_config: {maxPod: 1}, feature_gates: {NodeSwop: true}, flags: [--max-podz=1]}}
    problems: [version-newer, kubelet-value "static", kubelet-field-unknown "maxPods", kubelet-gate "NodeSwap", kubelet-flag-unknown "max-pods"]
  - name: kubeadm's keys and choices
    config: {<<: *init, kubernetes_version: 1.39.0, kubeadm: {role: init, extra_config: [{kind: KubeProxyConfiguration, mode: ebpf}, {kind: ClusterConfiguration, somethingNew: a, clusterNam: a}]}}
    problems: [version-newer, key-unchecked "ebpf", key-unchecked somethingNew, key-unknown "clusterName"]
