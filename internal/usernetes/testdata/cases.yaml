base:
  name: alice
  kubernetes_version: 1.34.3
  ports: {api_server: 26443, etcd: 22379, kubelet: 20250, flannel: 28472}
x:
  - &plane {hostname: node002, host_ip: 192.0.2.2, role: control_plane}
  - &worker {hostname: node004, host_ip: 192.0.2.4}
cases:
  - name: the least
    config: {}
    host_ports: ['["26443/tcp","22379/tcp","20250/tcp","28472/udp"]']
    env: ["COMPOSE_PROJECT_NAME: usernetes-alice", "PORT_FLANNEL: 28472"]
    files: [v1beta4, "bindPort: ${PORT_KUBE_APISERVER}", "kubernetesVersion: v1.34.3", "KubeletInUserNamespace: true", "port: ${PORT_KUBELET}", "base-image: docker.io/kindest/node:v1.34.3"]
  - {name: Usernetes' own ports, config: {ports: null}, host_ports: [6443/tcp, 8472/udp]}
  - {name: an older API, config: {kubernetes_version: 1.30.3}, files: [v1beta3, "advertise-address: "]}
  - {name: no patch number, config: {kubernetes_version: "1.34"}, problems: [value-unusable patch number]}
  - {name: another image, config: {kubernetes_version: "1.34", node_image: r.test/node:1}, files: ["r.test/node:1"]}
  - {name: a name that compose refuses, config: {name: Alice}, problems: [value-unusable name]}

  - {name: repeated port, config: {ports: {etcd: 26443}}, problems: [port-clash 26443/tcp]}
  - {name: TCP and UDP are separate, config: {ports: {flannel: 26443}, ports_in_use: [22379/udp]}}
  - {name: in use, config: {ports_in_use: [28472/udp, "20250"]}, problems: [port-clash ports.flannel, port-clash ports.kubelet]}
  - {name: not a port, config: {ports_in_use: [ssh]}, problems: [value-invalid]}
  - {name: privileged, config: {ports: {api_server: 443}}, problems: [port-range]}
  - {name: used inside the node, config: {ports: {etcd: 2380, kubelet: 10248}}, problems: [port-clash etcd peer, port-clash health check]}
  - {name: shared ranges, config: {ports: {etcd: 30000, flannel: 40000}}, problems: [port-shared-range NodePort, port-shared-range ephemeral]}
  - {name: slots, config: {job_slots: 2, job_port_step: 100}, host_ports: [28472/udp, 26543/tcp, 28572/udp]}
  - {name: slots that meet, config: {job_slots: 2, job_port_step: 100, ports: {etcd: 26543}}, problems: [port-clash of slot 1]}
  - {name: ports not known yet, config: {ports: {etcd: (unknown)}, labels: {k8s.io/a: b}}, problems: [label-reserved]}
  - {name: hosts are known before their addresses, config: {node: [{<<: *plane, host_ip: (unknown)}]}, nodes: [node002], host_ports: [26443/tcp]}

  - {name: no control plane, config: {node: [*worker]}, problems: [usernetes-nodes No node]}
  - {name: two control planes, config: {shared_dir: /s, node: [*plane, {<<: *worker, role: control_plane}]}, problems: [usernetes-nodes only one]}
  - {name: repeated host, config: {shared_dir: /s, node: [*plane, {hostname: NODE002, host_ip: 192.0.2.2}]}, problems: [usernetes-nodes hostname, usernetes-nodes host_ip]}
  - {name: a subnet of another shape, config: {node: [{<<: *plane, subnet: 10.1.0.0/16}]}, problems: [value-unusable x.y.z.0/24]}
  - {name: a subnet among the pods, config: {node: [{<<: *plane, subnet: 10.244.1.0/24}]}, problems: [network-overlap]}
  - {name: workers wait for a file, config: {node: [*plane, *worker]}, problems: [usernetes-join]}
  - {name: a token without the CA, config: {token: abcdef.0123456789abcdef}, problems: [kubeadm-unverified]}
  - {name: the CA's key stays off the workers, config: {token: abcdef.0123456789abcdef, ca_cert: CA_PEM, ca_key: CA_KEY, node: [*plane, *worker]}, files: [CA_HASH, "!ca.key"], nodes: [ca.key]}
  - {name: a node's label against the bundle's, config: {labels: {a: b}, node: [{<<: *plane, labels: {a: c}}]}, problems: [conflict]}

  - name: settings that fight Usernetes
    config: {labels: {usernetes/host-ip: a}, kubelet: {fail_swap_on: true, feature_gates: {KubeletInUserNamespace: false}, flags: [--cloud-provider=]}}
    problems: [usernetes-needs host-ip, usernetes-needs fail_swap_on, usernetes-needs KubeletInUserNamespace, usernetes-needs flags]
  - {name: text survives envsubst, config: {kubelet: {flags: [--cert-dir=/$a], resolv_conf: /$b}}, files: ['/\x24a', '"resolvConf":"/$b"']}
  - {name: another version's image, config: {node_image: "kindest/node:v1.30.0"}, problems: [usernetes-needs 1.30]}
  - {name: a name that no account can have, config: {name: "1001", node: [*plane]}, problems: [value-missing Set user]}
  - {name: a user without hosts, config: {user: a}, problems: [no-effect node blocks]}

  - {name: a runtime setting restarts containerd, config: {container_engine: podman, runtime: {max_concurrent_downloads: 7}}, files: [systemctl restart containerd], env: ["CONTAINER_ENGINE: podman"]}
  - {name: a join without the CA, config: {token: abcdef.0123456789abcdef, unsafe_skip_ca_verification: true, node: [*plane, *worker]}, nodes: ["unsafeSkipCAVerification: true"]}
  - {name: the cluster's DNS serves the kubelets' domain, config: {kubelet: {cluster_domain: k8s.test}}, files: ["dnsDomain: k8s.test"]}
  - {name: another cluster's DNS address, config: {kubelet: {cluster_dns: [172.20.0.10]}}, problems: [kubelet-trap 10.96.0.10]}

  - {name: slots without a step, config: {job_slots: 2}, problems: [value-unusable job_port_step]}
  - {name: a control plane does not count its workers, config: {shared_dir: /s, node: [*plane, *worker]}, nodes: ["!NODE_COUNT=2"]}
  - {name: an account with capitals, config: {user: JDoe, node: [*plane]}, nodes: [user=JDoe]}
  - {name: a directory's account, config: {user: jdoe@ad.example.com, node: [*plane]}, nodes: [user=jdoe@ad.example.com]}
  - {name: no account, config: {user: "a b", node: [*plane]}, problems: [value-unusable account]}
  - {name: limits that need no raising, config: {runtime: {handler: [{name: crun, binary: /usr/bin/crun}], rlimit: [{name: nofile, soft: 1024, hard: 4096}, {name: stack, soft: -1, hard: -1}]}}, files: ["LimitNOFILE=1024:4096", "LimitSTACK=infinity", prlimit --pid 1 --nofile, cri-base.json, limit_spec crun]}
  - {name: limits that do, config: {runtime: {rlimit: [{name: nofile, soft: 1048576, hard: 1048576}, {name: memlock, soft: -1, hard: -1}]}}, problems: [host-trap user@.service, host-trap user@.service]}
  - name: a proxy and a CA
    config: {proxy: {https: "http://u:p@proxy.test:3128"}, trusted_cas: [CA_PEM]}
    files: ['HTTPS_PROXY: ""', nodeconfig/build.yaml, nodeconfig/cas.crt, nodeconfig/proxy.env, 10.96.0.0/16, nodeconfig/setup.sh, containerd.service.d, update-ca-certificates, systemctl restart containerd, "!kubelet.service.d"]
  - {name: volumes and devices, config: {volume: [{host_path: /scratch/, path: /mnt/a b, read_only: true}], devices: [/dev/fuse, nvidia.com/gpu=all]}, files: [/dev/fuse, nvidia.com/gpu=all, "/scratch:/mnt/a b:ro"]}
  - name: that compose would misread
    config: {volume: [{host_path: scratch, path: /var/}, {host_path: /a, path: /$b}, {host_path: /a, path: /c}, {host_path: /b, path: /c/}], devices: [fuse]}
    problems: [value-unusable scratch, usernetes-needs mounts, value-unusable $b, conflict Two volumes, value-unusable CDI]
  - {name: a prebuilt image, config: {kubernetes_version: "1.34", prebuilt_image: r.test/u7s:1}, files: ["image: \"r.test/u7s:1\""], env: ["PREBUILT: 1", "QUICK: 1"]}
  - {name: beside a base, config: {prebuilt_image: r.test/u7s:1, node_image: r.test/node:1}, problems: [conflict prebuilt_image]}
  - {name: that is only a base, config: {prebuilt_image: "kindest/node:v1.34.3"}, problems: [usernetes-needs node_image]}
