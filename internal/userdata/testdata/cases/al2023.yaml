base:
  target: al2023
  kubernetes_version: "1.34"
  bootstrapped_by: module
x:
  - &self {bootstrapped_by: self, cluster: {name: prod, endpoint: "https://eks.example.com", certificate_authority: CA_PEM, service_cidr: 172.20.0.0/16}}
  - &mime |
    MIME-Version: 1.0
    Content-Type: multipart/mixed; boundary="B"

    --B
    Content-Type: application/node.eks.aws

    apiVersion: node.eks.aws/v1alpha1
    kind: NodeConfig
    spec:
      containerd:
        config: |
          [plugins."io.containerd.grpc.v1.cri".containerd]
          snapshotter = "overlayfs"
      kubelet:
        config:
          podsPerCore: 4
        flags:
          - --node-labels="a=1,b=2" --register-with-taints t=1:NoSchedule
          - --cluster-dns=10.0.0.1
          - --system-reserved=cpu=1

    --B
    Content-Type: text/cloud-config

    #cloud-config
    write_files:
      - {path: /etc/a, content: old}
      - path: /etc/containerd/certs.d/docker.io/hosts.toml
        content: |
          [host."https://old.test"]
            capabilities = ["pull", "resolve"]

    --B
    Content-Type: text/x-shellscript
    Content-Disposition: attachment; filename="setup.sh"

    #!/bin/bash
    echo old >/etc/b
    sysctl -w vm.swappiness=1

    --B--
cases:
  - {name: nothing at all, config: {}, rendered: ["!MIME"], parts: ["[]"]}
  - {name: nothing to add, config: {existing_user_data: *mime}, unchanged: true, effective_kubelet_config: ['"clusterDNS":["10.0.0.1"],"podsPerCore":4']}
  - name: everything agrees
    config: {existing_user_data: *mime, labels: {a: "1"}, kubelet: {pods_per_core: 4, system_reserved: {cpu: 1000m}}, runtime: {snapshotter: overlayfs, registry_mirror: [{registry: docker.io, endpoints: [old.test]}]}}
    unchanged: true
  - name: every kind of conflict
    config:
      existing_user_data: *mime
      labels: {a: "2"}
      taint: [{key: t, value: "2", effect: NoSchedule}]
      kubelet: {pods_per_core: 5, cluster_dns: [10.0.0.2]}
      runtime: {snapshotter: native, registry_mirror: [{registry: docker.io, endpoints: [new.test]}]}
      sysctls: {vm.swappiness: 2}
      file: [{path: /etc/a, content: new}, {path: /etc/b, content: new}]
      script: [{name: setup.sh, content: new}]
    problems:
      - "conflict is 5 here, and 4 in existing_user_data (part 1, spec.kubelet.config.podsPerCore, line 16)"
      - conflict labels["a"]
      - conflict taint["t"]
      - conflict kubelet.cluster_dns
      - conflict runtime.snapshotter
      - conflict registry_mirror["docker.io"]
      - conflict vm.swappiness
      - conflict file["/etc/a"]
      - conflict file["/etc/b"]
      - conflict script["setup.sh"]
  - name: overrides
    config:
      existing_user_data: *mime
      overrides: [labels, kubelet.cluster_dns, 'file["/etc/b"]', kubelet.max_pods]
      labels: {a: "2"}
      taint: [{key: u, effect: NoExecute}]
      kubelet: {cluster_dns: [10.0.0.2], system_reserved: {memory: 1Gi}}
      file: [{path: /etc/b, content: "new\n"}]
    problems: [override-unused kubelet.max_pods]
    rendered: ["!10.0.0.1", --cluster-dns=10.0.0.2, --system-reserved=memory=1Gi, --node-labels=a=2, "t=1:NoSchedule,u:NoExecute", "cat >/etc/b"]
  - {name: an overridden script is replaced, config: {existing_user_data: *mime, overrides: [script], script: [{name: setup.sh, content: echo new}]}, rendered: ["!echo old", echo new]}
  - {name: merging refused, config: {existing_user_data: *mime, allow_merge: false, labels: {c: d}}, problems: [merge-refused]}
  - {name: merging not needed, config: {existing_user_data: *mime, allow_merge: false}, unchanged: true}
  - name: rules see the merged result
    config: {kubelet: {image_gc_high_threshold_percent: 70}, existing_user_data: "--- {apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {kubelet: {flags: [--image-gc-low-threshold=60]}}}"}
  - name: cluster from the existing data
    config: {bootstrapped_by: self, cluster: {name: other}, existing_user_data: '{"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig", "spec": {"cluster": {"name": "prod", "apiServerEndpoint": "https://a.test", "certificateAuthority": "CA_BASE64", "cidr": "10.0.0.0/16"}}}'}
    problems: [conflict cluster.name]
  - name: layers that override each other
    config: {existing_user_data: "--- {apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {kubelet: {config: {podsPerCore: 1, registerWithTaints: [{key: a, effect: NoSchedule}]}, flags: [--pods-per-core=2, '--register-with-taints=b:NoSchedule']}}}"}
    problems: [existing-shadowed pods_per_core, existing-shadowed taint]
    effective_kubelet_config: ['"podsPerCore":2', '!"key":"a"']

  - {name: wrong case, config: {existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  kubelet:\n    Config: {}\n"}, problems: ['key-unknown line 5']}
  - {name: second document, config: {existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n---\nspec: {}\n"}, problems: [unreadable line 4]}
  - {name: no kind, config: {existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nspec: {}\n"}, problems: [existing-format kind]}
  - {name: open quote, config: {existing_user_data: "--- {apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {kubelet: {flags: ['--node-labels=\"a=b']}}}"}, problems: [kubelet-flag-syntax not closed]}
  - {name: unclosed boundary, config: {bootstrapped_by: eks, existing_user_data: "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\n\n#!/bin/sh\n"}, problems: [unreadable closing boundary]}
  - {name: indented, config: {existing_user_data: "  MIME-Version: 1.0\n  Content-Type: multipart/mixed; boundary=B\n\n  --B\n\n  --B--\n"}, problems: [unreadable indented]}
  - name: NodeConfig under the wrong type
    config: {existing_user_data: "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/yaml\n\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n--B--\n"}
    problems: ["existing-format part 1, line 7"]
  - {name: Bottlerocket's format, config: {existing_user_data: "[settings.kubernetes]\nmax-pods = 1\n"}, problems: [unreadable Bottlerocket]}
  - {name: Windows' format, config: {existing_user_data: "<powershell>\n</powershell>"}, problems: [unreadable Windows]}
  - {name: AL2's call, config: {existing_user_data: "#!/bin/bash\nset -e\n/etc/eks/bootstrap.sh prod\n"}, problems: [existing-bootstrap line 3]}
  - {name: AL2's call in runcmd, config: {existing_user_data: "#cloud-config\nruncmd:\n  - date\n  - [/etc/eks/bootstrap.sh, prod]\n"}, problems: [existing-bootstrap line 4]}
  - {name: AL2's call in a comment, config: {existing_user_data: "#!/bin/bash\n# /etc/eks/bootstrap.sh prod\n"}, unchanged: true}
  - {name: misspelt cloud-config key, config: {existing_user_data: "#cloud-config\nwrite_file: []\n"}, problems: [key-unknown write_files]}
  - name: a later cloud-config replaces a list
    config: {existing_user_data: "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\n\n#cloud-config\nruncmd: [a]\n--B\n\n#cloud-config\nruncmd: [b]\n--B--\n"}
    problems: [existing-shadowed Merge-Type]
  - name: nested and encoded parts are flattened
    config: &nested
      labels: {c: d}
      existing_user_data: "MIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=B\r\n\r\n--B\r\nContent-Type: multipart/mixed; boundary=C\r\n\r\n--C\r\nContent-Type: application/node.eks.aws\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\napiVersion: node.eks.aws/v1alpha1\r\nkind: NodeConfig\r\nspec: {kubelet: {flags: [--v=3D4]}}\r\n--C--\r\n--B\r\nContent-Type: text/x-shellscript\r\nContent-Transfer-Encoding: base64\r\n\r\nIyEvYmluL3NoCmVjaG8gw6kK\r\n--B--\r\n"
    rendered: [--v=4, IyEvYmluL3NoCmVjaG8gw6kK, "!Transfer-Encoding", "!\r"]
  - {name: a nested NodeConfig left as it is, config: {<<: *nested, labels: null}, problems: [existing-format nested]}
  - {name: a BOM left as it is, config: {existing_user_data: "\ufeff#!/bin/bash\n"}, problems: [existing-format byte order mark]}
  - {name: a BOM is dropped in a merge, config: {existing_user_data: "\ufeff#!/bin/bash\n", labels: {a: b}}, rendered: ["\n\n#!/bin/bash"]}
  - name: existing version 3 config
    config: {runtime: {max_concurrent_downloads: 9}, existing_user_data: "--- {apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {containerd: {config: \"[plugins.'io.containerd.cri.v1.images']\\nsnapshotter = 'native'\"}}}"}
    rendered: [version = 3, "[plugins.\"io.containerd.cri.v1.images\"]"]
  - name: a NodeConfig file beats an override
    config: {overrides: [kubelet], kubelet: {pods_per_core: 2}, existing_user_data: "#cloud-config\nwrite_files: [{path: /etc/eks/nodeadm.d/a.yaml, content: '--- {apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {kubelet: {config: {podsPerCore: 1}}}}'}]"}
    problems: [overwritten lays this file]

  - {name: EKS refuses gzip, config: {bootstrapped_by: eks, gzip: true}, problems: [unsupported gzip]}
  - {name: EKS needs MIME, config: {bootstrapped_by: eks, existing_user_data: "#!/bin/bash\n"}, rendered: [MIME-Version], problems: [existing-rewritten]}
  - name: EKS may displace
    config: {bootstrapped_by: eks, taint: [{key: a, effect: NoSchedule}], kubelet: {max_pods: 251, kube_reserved: {memory: 1Gi}, cluster_dns: [10.0.0.1]}}
    problems: [may-be-displaced cluster_dns, may-be-displaced taint, may-be-displaced max_pods]
  - name: the most that nodeconfig_max_pods gives passes clean
    config: {bootstrapped_by: eks, strict: true, kubelet: {max_pods: 250, kube_reserved: {cpu: 150m, memory: 3005Mi, ephemeral-storage: 1Gi}}}
  - name: Karpenter overwrites
    config: {bootstrapped_by: karpenter, taint: [{key: a, effect: NoSchedule}], labels: {a: b}, kubelet: {flags: [--pods-per-core=1]}, al2023: {max_pods_expression: "10"}}
    problems: [overwritten NodePool, may-be-displaced This sets kubelet.pods_per_core, overwritten max_pods_expression]
  - {name: the module adds the cluster, config: {cluster: {name: a}}, problems: [overwritten]}

  - name: the rest of NodeConfig
    config:
      <<: *self
      al2023:
        max_pods_expression: "(default_enis - 1) * (ips_per_eni - 1) + 2"
        feature_gates: {InstanceIdNodeName: true}
        environment: {containerd: {A: b}}
        enable_outpost: true
        cluster_id: abc
        local_storage: {strategy: RAID0, disabled_mounts: [PodLogs]}
        network: {nameservers: [10.0.0.2], domains: [a.test]}
    rendered: ["enableOutpost: true", "id: abc", InstanceIdNodeName, "strategy: RAID0", a.test, maxPodsExpression, containerd.service.d/zz-nodeconfig.conf.nodeconfig.env, 'A="b"']
  - {name: CEL has no min, config: {al2023: {max_pods_expression: "min(max_pods, 110)"}}, problems: [max-pods-expression]}
  - {name: CEL gives no number, config: {al2023: {max_pods_expression: "max_pods > 1"}}, problems: [max-pods-expression whole number]}
  - {name: a pod limit beats the expression, config: {kubelet: {max_pods: 9}, al2023: {max_pods_expression: max_pods}}, problems: [setting-lost beats]}
  - {name: bad NodeConfig values, config: {al2023: {enable_outpost: true, feature_gates: {FastImagePul: true}, local_storage: {strategy: raid0}, environment: {a.service: {A: b}, b: {A: 'x"'}}}}, problems: [value-missing cluster_id, key-unknown FastImagePull, value-invalid RAID0, value-invalid .service, value-unusable double quote]}
  - {name: waiting for the kubelet, config: {script: [{content: systemctl restart kubelet}]}, problems: [script-invalid after_kubelet]}
  - {name: after the kubelet, config: {script: [{content: systemctl restart kubelet, phase: after_kubelet}]}, rendered: [After=cloud-final.service nodeadm-run.service, --no-block]}

  - name: containerd's own limits are not the containers'
    config: {runtime: {rlimit: [{name: memlock, soft: 1, hard: 1}]}, existing_user_data: "#!/bin/sh\necho '[Service]\nLimitNOFILE=infinity' >/etc/systemd/system/containerd.service.d/a.conf\n"}
    rendered: ["soft: 65536", RLIMIT_NOFILE]
  - name: an environment file beats the proxy
    config:
      proxy: {https: "new:1", no_proxy: ["*"]}
      existing_user_data: "#!/bin/sh\necho 'HTTPS_PROXY=\"old:1\"' >>/etc/environment\necho '[Service]\nEnvironmentFile=-/etc/environment' >/etc/systemd/system/containerd.service.d/a.conf\n"
    problems: [overwritten line 2]
  - {name: a drop-in beats the proxy, config: {proxy: {https: "new:1", no_proxy: ["*"]}, file: [{path: /etc/systemd/system/kubelet.service.d/a.conf, content: "[Service]\nEnvironment=https_proxy=old:1"}]}, problems: [overwritten gives kubelet]}
  - {name: a sysctl that nothing loads, config: {sysctls: {vm.swappiness: 1}, existing_user_data: "#!/bin/sh\necho vm.swappiness=1 >>/etc/sysctl.conf\n"}, rendered: [sysctl -p]}
  - {name: a sysctl that is loaded, config: {sysctls: {vm.swappiness: 1}, existing_user_data: "#!/bin/sh\necho vm.swappiness=1 >/etc/sysctl.d/a.conf\nsysctl --system\n"}, unchanged: true}
  - {name: a sysctl's override, config: {overrides: [sysctls], sysctls: {vm.swappiness: 1}, existing_user_data: "#!/bin/sh\nsysctl -w vm.swappiness=2\n"}, rendered: [vm.swappiness=2, sysctl -p]}
  - {name: a module for the next boot, config: {sysctls: {net.bridge.bridge-nf-call-iptables: 1}}, rendered: [br_netfilter, modprobe br_netfilter]}
  - {name: in its own file, config: {sysctls: {net.netfilter.nf_conntrack_max: 1}, ignore_checks: [may-be-displaced]}, rendered: [/etc/modules-load.d/nodeconfig.conf]}
  - {name: a NodeConfig in a file block, config: {kubelet: {event_burst: 7}, file: [{path: /etc/eks/nodeadm.d/a.yaml, content: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {config: {eventBurst: 8}}}"}]}, problems: [overwritten event_burst]}
  - {name: version 3 without its tables, config: {existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {containerd: {config: 'version = 3'}}"}, problems: [existing-format Remove the version]}
  - {name: version 3 in a comment, config: {existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {containerd: {config: 'version = 2 # io.containerd.cri.v1.images'}}"}, problems: [existing-format comment]}
  - {name: version 3 on an old image, config: {kubernetes_version: "1.29", existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {containerd: {config: 'plugins.\"io.containerd.cri.v1.images\".snapshotter = \"native\"'}}"}, problems: [key-version set runtime.containerd_version]}
  - {name: a misspelt field is one problem, config: {bootstrapped_by: eks, kubelet: {extra_config: {max_pods: 5}}}, problems: [kubelet-field-unknown]}
  - {name: a comment before the first line, config: {existing_user_data: "---\n#cloud-config\n"}, problems: [unreadable very first]}
  - {name: a path, config: {existing_user_data: ./data.sh}, problems: [unreadable file()]}
  - {name: bare CR line ends, config: {existing_user_data: "#!/bin/sh\ra\rb\r"}, problems: [unreadable carriage return]}
  - name: disks and DNS that nodeadm would not check
    config: {al2023: {local_storage: {strategy: RAID0, mount_path: mnt, disabled_mounts: [Kubelet]}, network: {nameservers: [dns.test], domains: ["a b"]}}}
    problems: [value-invalid mount_path, value-invalid disabled_mounts, value-invalid nameservers, value-invalid domains]
