# Layers add up. Each case has a baseline, and a group's layer over it.
base:
  target: al2023
  kubernetes_version: "1.34"
  bootstrapped_by: eks
cases:
  - name: an empty default sets no reservation
    config: {settings: {kubelet: {kube_reserved: {}}}}
    rendered: ["!kubeReserved"]
  - name: an empty default keeps the baseline's CA
    config: {settings: [{trusted_cas: [CA_BASE64]}, {trusted_cas: []}]}
    rendered: [/etc/pki/ca-trust/source/anchors]
  - name: an empty default keeps the DNS address
    config: {settings: {labels: {a: b}, kubelet: {cluster_dns: []}}}
    rendered: ["!clusterDNS"]
  - name: an empty default keeps hard eviction
    config: {settings: [{kubelet: {eviction_hard: {memory.available: 500Mi}}}, {kubelet: {eviction_hard: {}}}]}
    rendered: [500Mi, "!--eviction-hard"]
  - name: a second document of existing data
    config: {settings: [{existing_user_data: "#!/bin/bash\necho harden\n"}, {existing_user_data: "#!/bin/bash\necho team\n"}]}
    problems: [conflict Layer 2 and an earlier layer]
  - name: a group's flag joins the baseline's
    config: {settings: [{kubelet: {flags: [--pod-max-pids=4096]}}, {kubelet: {flags: [--v=4]}}]}
    rendered: [--v=4, --pod-max-pids=4096]
  - name: a group's TOML joins the baseline's
    config:
      settings:
        - runtime: {extra_config: "[plugins.\"io.containerd.grpc.v1.cri\"]\nenable_selinux = true\nmax_concurrent_downloads = 2\n"}
        - runtime: {extra_config: "\ufeff\r\n[plugins.\"io.containerd.grpc.v1.cri\"]\r\nmax_concurrent_downloads = 9\r\n"}
    rendered: [enable_selinux = true, max_concurrent_downloads = 9]
  - name: a fault in merged TOML keeps its line
    config: {settings: [{runtime: {extra_config: "\n\noom_scor = 1\n"}}, {runtime: {extra_config: "temp = '/tmp'\n"}}]}
    problems: [key-unknown line 3]
  - name: two patches of one name
    config:
      target: kubeadm
      kubernetes_version: 1.34.3
      bootstrapped_by: self
      settings:
        - kubeadm: {role: init, patches: {etcd.yaml: "spec: {containers: [{name: etcd, env: [{name: A, value: a}]}]}"}}
        - kubeadm: {patches: {etcd.yaml: {spec: {containers: [{name: etcd, env: [{name: B, value: b}]}]}}}}
    kubeadm_files: ['[{"name":"A","value":"a"},{"name":"B","value":"b"}]']
  - name: two patches that cannot be merged
    config: {target: kubeadm, kubernetes_version: 1.34.3, bootstrapped_by: self, settings: [{kubeadm: {role: init, patches: {etcd.yaml: "a: 1\n---\nb: 2"}}}, {kubeadm: {patches: {etcd.yaml: "c: 3"}}}]}
    problems: [conflict Give one a suffix]
  - name: unset removes one key
    config: {settings: [{sysctls: {vm.max_map_count: 1048576, net.core.somaxconn: 8192}}, {unset: ['sysctls["vm.max_map_count"]']}]}
    rendered: [net.core.somaxconn, "!vm.max_map_count"]
  - name: unset names nothing
    config: {settings: [{labels: {pool: a}}, {unset: ['labels["pol"]']}]}
    problems: [unset-unused no earlier layer sets]
  - name: the kubelet's arguments in kubeadm's config
    config:
      <<: &init {target: kubeadm, kubernetes_version: 1.34.3, bootstrapped_by: self}
      settings:
        - kubeadm: {role: init, extra_config: {kind: InitConfiguration, nodeRegistration: {kubeletExtraArgs: {node-labels: "a=1,b=1", allowed-unsafe-sysctls: kernel.sem, v: "1"}}}}
        - kubeadm: {extra_config: {kind: InitConfiguration, nodeRegistration: {kubeletExtraArgs: {node-labels: a=2, allowed-unsafe-sysctls: net.core.somaxconn, v: "2"}}}}
    kubeadm_config: ["kernel.sem,net.core.somaxconn", "a=2,b=1", 'value: "2"']
  - name: the API server's gates and plugins
    config:
      <<: *init
      settings:
        - kubeadm: {role: init, api_server_extra_args: {feature-gates: "ImageVolume=true,MemoryQoS=true", enable-admission-plugins: NodeRestriction, v: "1"}}
        - kubeadm: {api_server_extra_args: {feature-gates: MemoryQoS=false, enable-admission-plugins: AlwaysPullImages, v: "2"}}
    kubeadm_config: ["NodeRestriction,AlwaysPullImages", "ImageVolume=true,MemoryQoS=false", 'value: "2"']
  - name: kube-proxy's gates
    config: {target: windows, bootstrapped_by: self, cluster: {name: prod, endpoint: "https://eks.example.com", service_cidr: 172.20.0.0/16, certificate_authority: CA_BASE64}, settings: [{windows: {kube_proxy_extra_args: [--feature-gates=WinDSR=true]}}, {windows: {kube_proxy_extra_args: [--feature-gates=WinOverlay=true]}}]}
    rendered: ["--feature-gates=WinDSR=true,WinOverlay=true"]
  - name: one key of containerd's in two schemas
    config:
      settings:
        - runtime: {extra_config: "[plugins.'io.containerd.cri.v1.images']\nmax_concurrent_downloads = 9\nsnapshotter = 'overlayfs'\n"}
        - runtime: {extra_config: "[plugins.'io.containerd.grpc.v1.cri']\nmax_concurrent_downloads = 5\ncontainerd.snapshotter = 'native'\n"}
    rendered: [max_concurrent_downloads = 5, "!overlayfs"]
  - name: unset finds a setting in the kubelet's other inputs
    config:
      settings:
        - {ports: {kubelet: 11250}, kubelet: {flags: ["--register-with-taints=gpu=1:NoSchedule", --pod-max-pids=4096], extra_config: {logging: {format: json}}}}
        - unset: [kubelet.port, 'taint["gpu"]', kubelet.logging]
    rendered: [--pod-max-pids=4096, "!11250", "!gpu", "!logging"]
  - name: in Bottlerocket's settings
    config:
      target: bottlerocket
      settings:
        - bottlerocket: {settings: {kubernetes: {max-pods: 20, node-labels: {gone: a, kept: a}}, kernel: {sysctl: {vm.swappiness: "1"}}}}
        - unset: [kubelet.max_pods, 'labels["gone"]', sysctls]
    rendered: [kept, "!max-pods", "!gone", "!swappiness"]
  - name: in kubeadm's document of the right kind
    config:
      <<: *init
      settings:
        - kubeadm: {role: init, extra_config: [{kind: KubeletConfiguration, featureGates: {MemoryQoS: true}}, {kind: ClusterConfiguration, featureGates: {RootlessControlPlane: false}}]}
        - unset: [kubelet.feature_gates]
    kubeadm_config: [RootlessControlPlane]
    kubeadm_files: ["!MemoryQoS"]
  - name: and in at_boot
    config: {settings: [{at_boot: {'labels["a"]': echo gone, 'labels["a.b"]': echo kept}}, {unset: ['labels["a"]'], labels: {a: typed}}]}
    rendered: [echo kept, "!echo gone"]
