# Configurations that a module would fill from variables. Like every case that passes, each is also
# tried with its inputs unknown; these are the ones on which that once went wrong.
base:
  target: al2023
  kubernetes_version: "1.34"
  bootstrapped_by: eks
x:
  - &cluster {name: prod, endpoint: "https://eks.example.com", certificate_authority: CA_PEM, service_cidr: 172.20.0.0/16}
  - &kubeadm {target: kubeadm, kubernetes_version: 1.34.3, bootstrapped_by: null, kubeadm: {role: init}}
  - &al2 {target: al2, kubernetes_version: "1.32", ignore_checks: [target-ended, max-pods-reserved]}
cases:
  - name: a driver that only older versions refuse
    config:
      <<: *kubeadm
      existing_user_data: |
        #!/bin/bash
        cat >/etc/containerd/config.toml <<'END'
        version = 3
        [plugins."io.containerd.cri.v1.runtime".containerd.runtimes.runc.options]
        SystemdCgroup = false
        END
    problems: []
  - {name: a file in the trust store adds a part, config: {bootstrapped_by: self, cluster: *cluster, file: [{path: /etc/pki/ca-trust/source/anchors/corp.crt, content: CA_PEM}]}, rendered: [update-ca-trust]}
  - {name: a moved etcd without external etcd, config: {<<: *kubeadm, ports: {etcd: 12379}}}
  - name: a label repairs a leading blank line
    config:
      labels: {example.com/pool: gpu}
      existing_user_data: "\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/x-shellscript\n\n#!/bin/bash\necho ready\n--B--\n"
  - {name: nothing to add to a call in runcmd, config: {<<: *al2, bootstrapped_by: self, existing_user_data: "#cloud-config\nruncmd:\n  - /etc/eks/bootstrap.sh demo\n"}, unchanged: true}
  - {name: nothing to merge, config: {bootstrapped_by: module, allow_merge: false, existing_user_data: "#!/bin/bash\necho ready\n"}, unchanged: true}
  - {name: a field of a later kubelet, config: {kubernetes_version: "1.99", kubelet: {extra_config: {someLaterField: true}}}, problems: [version-newer, kubelet-unchecked]}
  - {name: a whole reservation needs no file, config: {<<: *al2, bootstrapped_by: module, kubelet: {kube_reserved: {cpu: 100m, memory: 1Gi}}}, parts: ["[]"]}
  - {name: a space moves a flag into a file, config: {<<: *al2, bootstrapped_by: module, kubelet: {resolv_conf: /a b}}, parts: [resolvConf]}
  - {name: reserved CPUs on AL2, config: {<<: *al2, bootstrapped_by: module, kubelet: {reserved_system_cpus: "0"}}}
  - {name: a Windows path, config: {target: windows, bootstrapped_by: self, cluster: {name: prod}, kubelet: {static_pod_path: 'C:\pods', flags: [--windows-service]}}}
  - {name: a flag and its value as two items, config: {kubelet: {cluster_dns: [10.0.0.1, 10.0.0.2], flags: [--pods-per-core, "4", --cluster-dns=10.0.0.1, --cluster-dns=10.0.0.2]}}, problems: [may-be-displaced]}
  - {name: the existing data has what cannot be rendered, config: {kubelet: {flags: ['--cert-dir="/a b"']}, bootstrapped_by: module, existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {flags: ['--cert-dir=\"/a b\"']}}\n"}, unchanged: true}
  - {name: an override mends an existing value, config: {overrides: [kubelet], kubelet: {hairpin_mode: none}, existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {config: {hairpinMode: veth}}}\n"}}
  - {name: a setting mends a default, config: {kubelet: {hairpin_mode: none, defaults: {hairpinMode: veth}}}}
  - {name: a port that frees another, config: {<<: *kubeadm, ports: {scheduler: 11259, kubelet: 10259}}}
  - {name: kube-proxy's port is free without it, config: {<<: *kubeadm, ports: {kubelet: 10256}, kubeadm: {role: init, extra_config: [{kind: InitConfiguration, skipPhases: [addon/kube-proxy]}]}}}
  - {name: etcd's port is free with external etcd, config: {<<: *kubeadm, ports: {api_server: 2379}, kubeadm: {role: init, external_etcd: {endpoints: ["https://etcd.test:2379"]}}}}
  - {name: the default service range is replaced, config: {<<: *kubeadm, cluster: {service_cidr: 172.20.0.0/16, pod_cidr: 10.96.0.0/16}}}
  - {name: a handler that the default names, config: {runtime: {default_handler: crun, handler: [{name: crun, type: io.containerd.runc.v2, binary: /usr/bin/crun}]}}}
  - {name: a later file sets the driver, config: {<<: *kubeadm, existing_user_data: "#!/bin/sh\ncontainerd config default >/etc/containerd/config.toml\n", script: [{content: "sed -i s/false/true/ /etc/containerd/config.toml"}]}, problems: []}
  - name: a boothook that is not UTF-8
    config: {existing_user_data: "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/cloud-boothook\nContent-Transfer-Encoding: base64\n\nIyEvYmluL3NoCiMgY2Fm6Qo=\n--B--\n"}
    unchanged: true
    problems: [script-syntax]
    parts: [base64 -d, IyEvYmluL3NoCiMgY2Fm6Qo=]
  - name: what a script works out is not waited for
    config: {target: windows, bootstrapped_by: self, existing_user_data: "<powershell>\n& Start-EKSBootstrap.ps1 -EKSClusterName a @more\n</powershell>"}
    problems: [existing-computed]
    effective_kubelet_config: ["{}"]

  - {name: a mistake on every target, config: {target: (unknown), bootstrapped_by: (unknown), kubernetes_version: (unknown), labels: {"a b": c}}, problems: [label-invalid]}
  - {name: a mistake in every version, config: {kubernetes_version: (unknown), kubelet: {image_gc_high_threshold_percent: 70}}, problems: [kubelet-combination]}
  - {name: a mistake in every mode, config: {target: windows, bootstrapped_by: (unknown), sysctls: {vm.swappiness: "1"}}, problems: [unsupported]}
  - {name: a mistake in every role, config: {<<: *kubeadm, kubeadm: {role: (unknown)}, ports: {api_server: 70000}}, problems: [port-range]}
  - {name: a taint is certain without its value, config: {bootstrapped_by: karpenter, taint: [{key: a, effect: NoSchedule, value: (unknown)}]}, problems: [overwritten]}
  - {name: a wrong target hides no other mistake, config: {target: al2032, labels: {"a b": c}}, problems: [value-unusable, label-invalid]}
  - {name: an unknown registry leaves the parts countable, config: {runtime: {registry_mirror: [{registry: (unknown), endpoints: [a.test]}]}}, parts: ['[{"content":null']}
