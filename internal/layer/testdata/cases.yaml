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
