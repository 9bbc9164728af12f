# A kubeadm node on a stock host, and after its first boot.
base:
  target: kubeadm
  kubernetes_version: 1.34.3
  kubeadm: {role: init}
x:
  - &joins {role: worker, token: abcdef.0123456789abcdef, token_ttl: "0"}
  - &cluster {endpoint: 192.0.2.100, certificate_authority: CA_PEM}
  - &worker {cluster: *cluster, kubeadm: *joins}
  - &plane {<<: *joins, role: control_plane}
  - &crio {container_runtime_endpoint: "unix:///var/run/crio/crio.sock"}
  - &call "#!/bin/bash\nkubeadm join 10.0.0.5:6443 --token abcdef.0123456789abcdef --discovery-token-unsafe-skip-ca-verification\n"
  - &theirs {kubeadm: null, existing_user_data: *call}
  - &moved {kind: ClusterConfiguration, imageRepository: registry.example.com/kubernetes}
  - &proxy {https: "http://u:s3cret@proxy.example.com:3128", no_proxy: [192.0.2.0/24]}
  - &swap "#cloud-config\nswap: {filename: /swap.img, size: auto}\n"
cases:
  - {name: a stock host is prepared, config: *worker, rendered: [bridge-nf-call-iptables = 1, disabled_plugins, SystemdCgroup = true, swapoff -a], kubeadm_files: ['"cgroupDriver":"systemd"']}
  - {name: unless that is off, config: {kubeadm: {prepare_host: false}}, rendered: ["!bridge-nf-call", "!SystemdCgroup", "!swapoff"]}
  - {name: or the call is someone else's, config: {<<: *theirs, sysctls: {vm.swappiness: 1}}, rendered: ["!SystemdCgroup", "!swapoff", "!nodeconfig/install"]}
  - {name: a driver of one's own holds, config: {kubelet: {cgroup_driver: cgroupfs}}, rendered: [SystemdCgroup = false]}
  - {name: a script that writes containerd's config is no conflict, config: {script: [{content: "containerd config default | sed /SystemdCgroup/s/false/true/ >/etc/containerd/config.toml\nsystemctl restart containerd"}]}}
  - {name: a file of containerd's restarts it, config: {<<: *theirs, file: [{path: /etc/containerd/config.toml, content: "version = 2\n[plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.runc]\nruntime_type = 'io.containerd.runc.v2'\noptions.SystemdCgroup = true\n"}]}, rendered: [restart containerd]}
  - {name: so does a drop-in of its unit, config: {<<: *theirs, file: [{path: /etc/systemd/system/containerd.service.d/a.conf, content: "[Service]\nOOMScoreAdjust=-1\n"}]}, rendered: [restart containerd]}
  - {name: a mirror's file does not, config: {kubeadm: {prepare_host: false}, file: [{path: /etc/containerd/certs.d/a.test/ca.crt, content: CA_PEM}]}, rendered: ["!restart containerd"]}
  - {name: dpkg keeps a file, config: {file: [{path: /etc/default/a, content: a}]}, rendered: [cp -pL --parents /etc/default/a, force-confold]}
  - {name: a module that a script may install, config: {kernel_modules: [nvidia], script: [{content: apt-get install -y nvidia-driver}]}, kubeadm_files: [last/001, "modprobe nvidia\n", setup/001, modprobe nvidia || true]}
  - {name: the same on EKS, config: {target: al2023, bootstrapped_by: eks, kubeadm: null, kernel_modules: [nvidia], script: [{content: dnf install -y nvidia-driver}]}, rendered: [modprobe nvidia || true, nodeconfig_run, "modprobe nvidia\n"]}
  - {name: etcd on a disk of its own, config: {kubeadm: {extra_config: {kind: ClusterConfiguration, etcd: {local: {dataDir: /data/etcd}}}}}, rendered: [rmdir /data/etcd/lost+found]}
  - {name: forwarding keeps an advertised route, config: {cluster: {pod_cidr: "fd00:10::/56", service_cidr: "fd00:20::/108"}, kubeadm: {advertise_address: "2001:db8::10"}}, rendered: [accept_ra = 2]}
  - {name: also where it is typed, config: {sysctls: {net.ipv6.conf.all.forwarding: 1}}, rendered: [accept_ra = 2]}
  - {name: swap that the data asks for stays, config: {existing_user_data: *swap}, rendered: ['"failSwapOn":false', "!swapoff"]}
  - {name: and is a conflict if the kubelet must not have it, config: {existing_user_data: *swap, kubelet: {fail_swap_on: true}}, problems: [conflict swap]}
  - {name: swap beside someone else's init, config: {kubeadm: null, existing_user_data: "#cloud-config\nmounts: [[/dev/sdb, none, swap]]\nwrite_files: [{path: /k, content: '{apiVersion: kubeadm.k8s.io/v1beta4, kind: InitConfiguration}'}]\nruncmd: [kubeadm init --config /k]\n"}, problems: [node-broken swap]}
  - {name: beside someone else's join, config: {kubeadm: null, existing_user_data: "#cloud-config\nswap: {size: 1G}\nruncmd: [kubeadm join a:1 --token abcdef.0123456789abcdef --discovery-token-unsafe-skip-ca-verification]\n"}, problems: [host-trap swap]}

  - {name: packages by default, config: *worker, rendered: ["install https://pkgs.k8s.io/core:/stable:/v1.34 1.34 '1.34.3-*' 'containerd kubelet kubeadm kubectl'"]}
  - {name: any patch release, config: {<<: *worker, kubernetes_version: "1.33"}, rendered: ["v1.33 1.33 '1.33.*'"]}
  - {name: no packages, config: {kubeadm: {install: false}}, rendered: ["!nodeconfig/install"]}
  - {name: packages beside someone else's call, config: {<<: *theirs, kubeadm: {role: null, install: true}}, rendered: [bootstrap.sh before, kubeadm join, nodeconfig/install https]}
  - {name: a mirror of the whole site, config: {kubeadm: {package_repository: "https://m.test/k8s/"}}, rendered: ["https://m.test/k8s/core:/stable:/v1.34 ", "!pkgs.k8s.io"]}
  - {name: a mirror of one folder, config: {kubeadm: {package_repository: "https://m.test/core/stable/v1.34/deb/"}}, rendered: ["https://m.test/core/stable/v1.34 "]}
  - {name: of another version, config: {kubeadm: {package_repository: "https://m.test/v1.33"}}, problems: [value-invalid 1.33]}
  - {name: no URL, config: {kubeadm: {package_repository: m.test}}, problems: [value-invalid URL]}
  - {name: a login in it, config: {kubeadm: {package_repository: "https://u:p@m.test"}}, problems: [value-unusable auth.conf.d]}
  - {name: a mirror that nothing uses, config: {kubeadm: {install: false, package_repository: "https://m.test"}}, problems: [setting-lost install = true]}
  - {name: a later script installs Kubernetes, config: {script: [{content: apt-get install -y kubelet kubeadm}]}, rendered: ["'1.34.3-*' containerd\n"]}

  - {name: the pause image moves too, config: {kubeadm: {extra_config: *moved}}, rendered: ['sandbox_image = "registry.example.com/kubernetes/pause:3.10.1"'], join: ["sandbox_image: registry.example.com/kubernetes/pause:3.10.1"]}
  - {name: in its own version, config: {kubernetes_version: 1.30.3, kubeadm: {extra_config: *moved}}, rendered: ["/pause:3.9"]}
  - {name: unless one is named, config: {runtime: {sandbox_image: a.test/pause:1}, kubeadm: {extra_config: *moved}}, rendered: ["a.test/pause:1", "!kubernetes/pause"]}
  - {name: for CRI-O too, config: {kubelet: *crio, kubeadm: {extra_config: *moved}}, rendered: [crio.conf.d, pause_image]}
  - {name: nothing calls containerd beside CRI-O, config: {<<: *worker, kubelet: *crio, proxy: *proxy, kubeadm: {<<: *joins, prepare_host: true}}, rendered: [crio.service.d, restart crio, "!containerd"]}
  - {name: nor is it given settings, config: {kubelet: *crio, runtime: {snapshotter: native, registry_mirror: [{registry: docker.io, endpoints: [m.test]}]}}, problems: [unsupported runtime.registry_mirror, unsupported runtime.snapshotter]}
  - {name: or files, config: {kubelet: *crio, file: [{path: /etc/containerd/certs.d/docker.io/hosts.toml, content: "[host.'https://m.test']\n"}]}, problems: [setting-lost CRI-O]}
  - {name: the socket of someone else's call, config: {kubeadm: null, runtime: {snapshotter: native}, existing_user_data: "#!/bin/sh\nkubeadm init --cri-socket unix:///var/run/cri-dockerd.sock\n"}, problems: [unsupported Docker]}

  - {name: keys from a script, config: {cluster: *cluster, kubeadm: *plane, script: [{content: "vault kv get -field=archive secret/pki | base64 -d | tar -x -C /etc/kubernetes/pki"}]}}
  - {name: keys from existing data, config: {cluster: *cluster, kubeadm: *plane, existing_user_data: "#!/bin/sh\naws s3 cp --recursive s3://pki/ /etc/kubernetes/pki/\n"}}
  - {name: the init node's too, config: {cluster: *cluster, script: [{content: "cd /etc/kubernetes/pki && curl -fO https://v.test/ca.key -O https://v.test/ca.crt"}]}}
  - {name: a folder alone is no key, config: {cluster: *cluster, kubeadm: *plane, script: [{content: mkdir -p /etc/kubernetes/pki}]}, problems: [value-missing pki]}
  - {name: nor are keys that come too late, config: {cluster: *cluster, kubeadm: *plane, script: [{phase: after_kubelet, content: tar -xf /a -C /etc/kubernetes/pki}]}, problems: [value-missing pki]}

  - {name: an address of each family, config: {kubeadm: {advertise_address: "192.0.2.1,2001:db8::1"}}, kubeadm_config: ["advertiseAddress: \"192.0.2.1\"", "192.0.2.1,2001:db8::1"], rendered: [ipv6.conf.all.forwarding]}
  - {name: two of one family, config: {kubeadm: {advertise_address: "192.0.2.1,192.0.2.2"}}, problems: [kubelet-value]}
  - {name: the kubelet's address is advertised, config: {kubelet: {flags: [--node-ip=10.9.0.12]}}, kubeadm_config: ["advertiseAddress: \"10.9.0.12\""]}
  - {name: but not in someone else's call, config: {kubeadm: null, existing_user_data: "#!/bin/sh\necho KUBELET_EXTRA_ARGS=--node-ip=10.9.0.12 >/etc/default/kubelet\nkubeadm init\n"}, problems: [host-trap advertise]}

  - {name: a flag that is gone, config: {kubeadm: {api_server_extra_args: {cloud-provider: external}}}, problems: [key-version removed after 1.32]}
  - {name: where it still is, config: {kubernetes_version: 1.32.3, kubeadm: {api_server_extra_args: {cloud-provider: external}, controller_manager_extra_args: {cloud_provider: external}}}}
  - {name: a flag that is misspelt, config: {kubeadm: {scheduler_extra_args: {bind-adress: 0.0.0.0}}}, problems: [key-unknown bind-address]}
  - {name: a flag that help leaves out, config: {kubeadm: {api_server_extra_args: {apiserver-count: 3}}}}
  - {name: a flag of a later release, config: {kubernetes_version: 1.29.4, kubeadm: {api_server_extra_args: {emulated-version: "1.29"}}}, problems: [key-version came with]}
  - {name: a flag in existing data, config: {existing_user_data: "#cloud-config\nwrite_files: [{path: /k, content: '{apiVersion: kubeadm.k8s.io/v1beta4, kind: ClusterConfiguration, controllerManager: {extraArgs: [{name: port, value: \"0\"}]}}'}]\n"}, problems: [key-unknown port]}
  - {name: values of the wrong type, config: {kubeadm: {api_server_extra_args: {profiling: "off", audit-log-maxage: 30d, event-ttl: "1"}}}, problems: [value-invalid whole number, value-invalid duration, value-invalid true or false]}
  - {name: a plugin that is gone, config: {kubeadm: {api_server_extra_args: {enable-admission-plugins: "NodeRestriction,PodSecurityPolicy"}}}, problems: [key-unknown PodSecurityPolicy]}
  - {name: gates, config: {kubeadm: {api_server_extra_args: {feature-gates: "kube:MutatingAdmissionPolicy=true, InPlacePodVerticalScaling=false"}}}}
  - name: gates that stop a program
    config: {kubeadm: {api_server_extra_args: {feature-gates: EphemeralContainers=true}, scheduler_extra_args: {feature-gates: SidecarContainers=false}, controller_manager_extra_args: {feature-gates: SidecarContainers}}}
    problems: [key-unknown EphemeralContainers, value-invalid locked, value-invalid Name=true]
  - {name: etcd's flags, config: {kubeadm: {etcd_extra_args: {quota-backend-byte: "1", enable-v2: "true", snapshot-count: "1"}}}, problems: [key-unknown quota-backend-bytes, key-version enable-v2]}
  - {name: a flag after the newest release, config: {kubernetes_version: 1.45.0, kubeadm: {api_server_extra_args: {something-quite-new: a}}}, problems: [version-newer, key-unchecked something-quite-new]}

  - {name: kubelet settings outlast an upgrade, config: {<<: *worker, kubelet: {pod_pids_limit: 4096}}, kubeadm_config: [config-dir], kubeadm_files: [kubelet.conf.d/001.conf, '"podPidsLimit":4096']}
  - {name: in the folder that the kubelet reads, config: {kubelet: {max_pods: 9}, file: [{path: /etc/default/kubelet, content: "KUBELET_EXTRA_ARGS=--config-dir=/etc/k.d\n"}]}, kubeadm_files: [/etc/k.d/zz-nodeconfig.conf]}
  - {name: unless a later file undoes one, config: {kubelet: {max_pods: 9, flags: [--config-dir=/etc/k.d]}, file: [{path: /etc/k.d/zzz.conf, content: "maxPods: 8\n"}]}, problems: [overwritten zzz.conf]}
  - {name: with the defaults that follow them, config: {kubelet: {max_parallel_image_pulls: 3, node_status_update_frequency: 4s}}, kubeadm_files: ['"nodeStatusReportFrequency":"4s"', '"serializeImagePulls":false']}
  - {name: the init node's document is the cluster's, config: {kubelet: {max_pods: 9}, kubeadm: {extra_config: {kind: KubeletConfiguration, podsPerCore: 4}}}, kubeadm_config: [KubeletConfiguration, "podsPerCore: 4", "!maxPods"]}
  - {name: an upgrade finds etcd, config: {ports: {etcd: 12379}, kubeadm: {advertise_address: 192.0.2.10}}, rendered: ['etcd.advertise-client-urls":"https://192.0.2.10:12379"']}
  - {name: and keeps the proxy, config: {proxy: *proxy}, kubeadm_files: [kube-apiserver-nodeconfig-proxy, '"http://proxy.example.com:3128"', .svc, bin/kubeadm]}
  - {name: a call by its path would publish the proxy's login, config: {proxy: *proxy, kubeadm: null, existing_user_data: "#!/bin/bash\n/usr/bin/kubeadm init\n"}, problems: [secret-exposed kube-system]}
  - {name: so would sudo with the environment, config: {proxy: *proxy, kubeadm: null, existing_user_data: "#!/bin/bash\nsudo -E kubeadm init\n"}, problems: [secret-exposed kube-system]}
  - {name: sudo alone passes no proxy on, config: {proxy: *proxy, kubeadm: null, existing_user_data: "#!/bin/bash\nsudo /usr/bin/kubeadm init\n"}}
  - {name: a plain call has the login hidden, config: {proxy: *proxy, kubeadm: null, existing_user_data: "#!/bin/bash\nkubeadm init\n"}, rendered: ["export PATH=/var/lib/nodeconfig/bin"]}
  - {name: unless a patch gives it, config: {proxy: *proxy, kubeadm: {patches: {kube-apiserver.yaml: {spec: {containers: [{name: kube-apiserver, env: [{name: HTTPS_PROXY, value: a}]}]}}}}}, kubeadm_files: [kube-scheduler-nodeconfig-proxy, "!kube-apiserver-nodeconfig"]}

  - name: join has what a worker needs
    config: {cluster: {endpoint: cp.test, certificate_authority: CA_PEM, pod_cidr: 10.244.0.0/16}, ports: {api_server: 16443, scheduler: 11259, kubelet: 11250}, kubeadm: {token: abcdef.0123456789abcdef, token_ttl: "0", pki: {ca_key: CA_KEY}}}
    join: [BEGIN CERTIFICATE, "endpoint: cp.test:16443", "pod_cidr: 10.244.0.0/16", "service_cidr: 10.96.0.0/12", "token: abcdef", "api_server: 16443", "scheduler: 11259", "!11250", "!PRIVATE"]
  - {name: without an endpoint, config: {kubeadm: {advertise_address: "2001:db8::1"}, cluster: {service_cidr: "fd00:20::/108"}}, join: ["endpoint: [2001:db8::1]:6443"]}
  - {name: a token that only the node has, config: {at_boot: {kubeadm.token: cat /t}}, join: ["!nodeconfig_at_boot"]}

  - {name: the host script has what only repeats the existing data, config: {kubeadm: null, sysctls: {vm.swappiness: 1}, existing_user_data: "#!/bin/sh\nsysctl -w vm.swappiness=1\necho theirs\nkubeadm init\n"}, host_script: [can_join=false, vm.swappiness = 1, "!echo theirs"]}
  - {name: a start-up taint is left to its agent, config: {taint: [{key: a, effect: NoSchedule}, {key: b, effect: NoSchedule, startup: true}, {key: node.cilium.io/agent-not-ready, effect: NoExecute}]}, host_script: ["taints=a:NoSchedule unwanted"]}
