# What each image reads, writes and has, tried on AL2023 unless a case says otherwise.
base:
  target: al2023
  kubernetes_version: "1.34"
  cluster: {name: prod, endpoint: "https://eks.example.com", certificate_authority: CA_PEM, service_cidr: 172.20.0.0/16}
x:
  - &kubeadm {target: kubeadm, kubernetes_version: 1.34.3, cluster: null, kubeadm: {role: init}}
  - &al2 {target: al2, kubernetes_version: "1.32", ignore_checks: [target-ended]}
  - &dropIn {path: /etc/kubernetes/kubelet/config.json.d/50-logs.conf, content: "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\ncontainerLogMaxFiles: 9"}
  - &late {path: /etc/eks/nodeadm.d/logs.yaml, content: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {config: {containerLogMaxFiles: 9}}}"}
cases:
  - {name: a drop-in that the kubelet is not given, config: {file: [*dropIn]}, problems: [setting-lost kubelet.config]}
  - {name: a drop-in that it is given, config: {kubelet: {pods_per_core: 2}, file: [*dropIn]}, effective_kubelet_config: ['"containerLogMaxFiles":9']}
  - {name: a drop-in with another ending, config: {kubelet: {pods_per_core: 2}, file: [{<<: *dropIn, path: /etc/kubernetes/kubelet/config.json.d/50.yaml}]}, problems: [setting-lost .conf]}
  - {name: a drop-in on AL2, config: {<<: *al2, file: [*dropIn]}, problems: [setting-lost kubelet block]}
  - {name: a NodeConfig file, config: {file: [*late]}, effective_kubelet_config: ['"containerLogMaxFiles":9']}
  - {name: a NodeConfig file without its kind, config: {file: [{<<: *late, content: "spec: {}"}]}, problems: [existing-format kind]}
  - {name: a NodeConfig file is checked, config: {file: [{<<: *late, content: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {config: {containerLogMaxFiles: 1}}}"}]}, problems: [kubelet-value containerLogMaxFiles]}
  - {name: a NodeConfig file on AL2, config: {<<: *al2, file: [*late]}, problems: [setting-lost no nodeadm]}
  - {name: a NodeConfig file on kubeadm, config: {<<: *kubeadm, file: [*late]}, problems: [setting-lost nodeadm]}
  - {name: Docker's config, config: {file: [&docker {path: /etc/docker/daemon.json, content: "{}"}]}, problems: [setting-lost registry_mirror]}
  - {name: with a Docker to read it, config: {file: [*docker], script: [{content: dnf install -y docker}]}}
  - {name: Debian's folder of CAs, config: {file: [{path: /usr/local/share/ca-certificates/a.crt, content: CA_PEM}]}, problems: [setting-lost trusted_cas]}
  - {name: a config that bootstrap.sh writes over, config: {<<: *al2, file: [{path: /etc/containerd/config.toml, content: "version = 2"}]}, problems: [overwritten runtime block]}
  - {name: a config that kubeadm writes over, config: {<<: *kubeadm, file: [{path: /var/lib/kubelet/config.yaml, content: "maxPods: 9"}]}, problems: [overwritten kubelet block]}

  - {name: forwarding off, config: {sysctls: {net.ipv4.ip_forward: 0}}, problems: [node-broken ip_forward]}
  - {name: forwarding off by a script, config: {<<: *kubeadm, script: [{content: sysctl -w net.ipv4.conf.all.forwarding=0}]}, problems: [kubeadm-combination forwarding]}
  - {name: forwarding off before the image's file, config: {file: [&off {path: /etc/sysctl.d/60-cis.conf, content: net.ipv4.ip_forward = 0}], script: &reload [{content: sysctl --system}]}}
  - {name: the same in existing data, config: {existing_user_data: "#!/bin/bash\necho net.ipv4.ip_forward=0 >/etc/sysctl.d/60-cis.conf\nsysctl --system"}}
  - {name: forwarding off after the image's file, config: {file: [{<<: *off, path: /etc/sysctl.d/99-stig.conf}], script: *reload}, problems: [node-broken ip_forward]}
  - {name: forwarding off in a file that is loaded by name, config: {file: [*off], script: [{content: sysctl -p /etc/sysctl.d/60-cis.conf}]}, problems: [node-broken ip_forward]}
  - {name: forwarding on in a later file, config: {<<: *kubeadm, file: [{path: /etc/sysctl.d/99-k8s.conf, content: net.ipv4.ip_forward = 1}, *off], script: *reload}}
  - {name: forwarding on in an earlier file, config: {<<: *kubeadm, file: [{<<: *off, path: /etc/sysctl.d/99-stig.conf}, {path: /etc/sysctl.d/60-k8s.conf, content: net.ipv4.ip_forward = 1}], script: *reload}, problems: [node-broken ip_forward]}
  - {name: IPv6 forwarding off in an IPv4 cluster, config: {sysctls: {net.ipv6.conf.all.forwarding: 0}}}
  - {name: IPv6 forwarding off in an IPv6 cluster, config: {cluster: {service_cidr: "fd00::/108"}, sysctls: {net.ipv6.conf.all.forwarding: 0}}, problems: [node-broken forwarding]}
  - {name: a reload brings the image's sysctl back, config: {sysctls: {vm.max_map_count: 1048576}, script: [{content: sysctl --system}]}, problems: [overwritten 524288]}
  - {name: a reload leaves other sysctls, config: {sysctls: {vm.swappiness: 1}, script: [{content: sysctl --system}]}}
  - name: a reload in AL2's existing data
    config: {<<: *al2, cluster: null, sysctls: {vm.max_map_count: 1048576}, existing_user_data: "#!/bin/bash\nsysctl --system\n/etc/eks/bootstrap.sh prod\n"}
  - {name: a sysctl file that nothing loads, config: {file: [{path: /etc/sysctl.d/90-a.conf, content: "vm.swappiness = 1"}]}, rendered: [sysctl -p /etc/sysctl.d/90-a.conf]}

  - {name: a proxy for AL2's pause image, config: {<<: *al2, proxy: {https: "http://proxy.test:3128", no_proxy: [169.254.169.254]}}, rendered: [sandbox-image.service.d]}
  - {name: a PATH that is not expanded, config: {al2023: {environment: {default: {PATH: "$PATH:/opt/bin"}}}}, problems: [value-invalid PATH]}
  - {name: a pod limit from a fraction, config: {al2023: {max_pods_expression: "double(max_pods) * 0.9"}}}
  - {name: a pod limit with no cap, config: {al2023: {max_pods_expression: "default_enis * (ips_per_eni - 1) * 16 + 2"}}, problems: [kubelet-trap no cap]}
  - {name: a pod limit with a cap, config: {al2023: {max_pods_expression: "default_enis * (ips_per_eni - 1) * 16 + 2 < 110 ? default_enis * (ips_per_eni - 1) * 16 + 2 : 110"}}}

  - {name: AL2's disks on AL2023, config: {al2: {local_disks: raid0}}, problems: [unsupported al2023.local_storage]}
  - {name: AL2023's disks on Bottlerocket, config: {target: bottlerocket, al2023: {local_storage: {strategy: RAID0}}}, problems: [unsupported ephemeral-storage]}
  - name: an import of version 3 over the host's config of version 2
    config:
      <<: *kubeadm
      runtime: {containerd_version: 2.2, enable_unprivileged_icmp: false}
      file: [{path: /etc/containerd/conf.d/a.toml, content: "version = 3\n[plugins.\"io.containerd.cri.v1.images\"]\ndiscard_unpacked_layers = true\n"}]
      existing_user_data: |
        #cloud-config
        write_files:
          - path: /etc/containerd/config.toml
            content: |
              version = 2
              imports = ["/etc/containerd/conf.d/*.toml"]
              [plugins."io.containerd.grpc.v1.cri"]
              max_concurrent_downloads = 8
              [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
              runtime_type = "io.containerd.runc.v2"
              options = {SystemdCgroup = true}
    problems: [setting-lost Use one version in every file]
