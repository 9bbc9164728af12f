base: {target: al2023, kubernetes_version: "1.34", bootstrapped_by: karpenter, route: true}
cases:
  - name: Karpenter takes what it schedules by
    config:
      labels: {example.com/pool: gpu, karpenter.sh/capacity-type: spot, karpenter.k8s.aws/instance-family: g5}
      taint: [{key: gpu, effect: NO_SCHEDULE}]
      al2023: {local_storage: {strategy: RAID0, mount_path: /mnt/disks}}
      kubelet:
        max_pods: 58
        cluster_dns: [169.254.20.10, 172.20.0.10]
        kube_reserved: {memory: 1Gi}
        eviction_hard: {memory.available: 500Mi}
        cpu_cfs_quota: false
        event_burst: 77
    rendered: [mountPath, RAID0, eventBurst, kubeReserved, "--node-labels=example.com/pool=gpu\"", "!maxPods", "!clusterDNS", "!taints"]
    karpenter:
      - "instanceStorePolicy: RAID0"
      - 'clusterDNS: ["169.254.20.10","172.20.0.10"]'
      - "cpuCFSQuota: false"
      - "evictionHard: memory.available: 500Mi\n\n"
      - "kubeReserved: memory: 1Gi\n\n"
      - "maxPods: 58"
      - "userData: MIME-Version"
      - "example.com/pool: gpu"
      - 'taints: [{"effect":"NoSchedule","key":"gpu"}]'
      - "!strategy"
      - "!node-labels"
    effective_kubelet_config: ['"maxPods":58', registerWithTaints]
  - name: without route the error names it
    config: {route: null, taint: [{key: gpu, effect: NoSchedule}]}
    problems: ["overwritten Or set route = true, and pass on the output karpenter."]
  - name: a node that starts itself routes nothing
    config:
      bootstrapped_by: self
      cluster: {name: prod, endpoint: "https://eks.example.com", service_cidr: 172.20.0.0/16, certificate_authority: CA_PEM}
      labels: {a: b}
    rendered: [--node-labels=a=b]
  - name: routed settings are checked with the others
    config: {kubelet: {image_gc_low_threshold_percent: 90, max_pods: -1}, labels: {a: b/c}}
    problems: [kubelet-combination image_gc, kubelet-value max_pods, label-invalid]
  - name: every source is routed
    config: {kubelet: {flags: [--pods-per-core=4], defaults: {cpuCFSQuota: false}, extra_config: {registerWithTaints: [{key: a, effect: NoExecute}]}}}
    karpenter: ["cpuCFSQuota: false", "podsPerCore: 4", "!userData", NoExecute]
  - name: a label that is given as a flag stays
    config: {kubelet: {flags: [--node-labels=a=b]}}
    karpenter: [--node-labels=a=b, "labels: \n"]
  - name: other disks stay
    config: {al2023: {local_storage: {strategy: RAID10}}}
    problems: [may-be-displaced, host-trap four]
    karpenter: [RAID10, "!instanceStorePolicy"]
  - name: no thresholds become thresholds of nothing
    config: {kubelet: {extra_config: {evictionHard: {}}}}
    karpenter: ["imagefs.available: 0%", "memory.available: 0%", "nodefs.inodesFree: 0%"]
  - name: what only the existing data sets is not routed
    config:
      existing_user_data: &sets |
        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec: {kubelet: {config: {podsPerCore: 4}, flags: [--system-reserved=cpu=1]}}
    unchanged: true
    problems: [may-be-displaced pods_per_core, may-be-displaced system_reserved]
    karpenter: ["ec2_node_class: userData: apiVersion", "!systemReserved"]
  - name: Karpenter is told what the existing data sets
    config: {existing_user_data: *sets, kubelet: {pods_per_core: 4}}
    unchanged: true
    karpenter: ["podsPerCore: 4", "systemReserved: cpu: 1"]
  - name: an existing pod limit is not put in force unasked
    config: {target: bottlerocket, existing_user_data: "[settings.kubernetes]\nmax-pods = 58\n"}
    problems: [overwritten max_pods]
  - name: existing disks stay in the user data
    config: {existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {instance: {localStorage: {strategy: RAID0}}}\n"}
    unchanged: true
    karpenter: ["!instanceStorePolicy"]
  - {name: nothing feeds an EC2NodeClass, config: {labels: {a: b}}, karpenter: ["ec2_node_class: \n", "a: b", "startupTaints: []", "taints: []"]}
  - name: without route an EC2NodeClass has the whole user data
    config: {route: null, labels: {a: b}}
    karpenter: ["ec2_node_class: userData: MIME", --node-labels=a=b, "node_pool: labels: \n"]
  - name: start-up taints have a list of their own
    config:
      taint:
        - {key: node.cilium.io/agent-not-ready, value: "true", effect: NO_EXECUTE, startup: true}
        - {key: example.com/warming, effect: NoSchedule, startup: true}
        - {key: example.com/warming, effect: NoExecute}
        - {key: cni.istio.io/not-ready, effect: NoSchedule, startup: false}
    karpenter:
      - 'startupTaints: [{"effect":"NoSchedule","key":"example.com/warming"},{"effect":"NoExecute","key":"node.cilium.io/agent-not-ready","value":"true"}]'
      - 'taints: [{"effect":"NoSchedule","key":"cni.istio.io/not-ready"},{"effect":"NoExecute","key":"example.com/warming"}]'
  - name: a well-known start-up key must say so, from any source
    config:
      taint: [{key: node.cilium.io/agent-not-ready, effect: NoExecute}, {key: readiness.k8s.io/network, effect: NoSchedule}]
      kubelet: {flags: ["--register-with-taints=efs.csi.aws.com/agent-not-ready:NoExecute"], extra_config: {registerWithTaints: [{key: cni.istio.io/not-ready, effect: NoSchedule}]}}
    problems: [taint-startup cilium, taint-startup readiness, taint-startup efs, taint-startup istio]
  - name: neither list is known while startup is not
    config: {taint: [{key: node.cilium.io/agent-not-ready, effect: NoExecute, startup: (unknown)}]}
    karpenter: ["startupTaints: (unknown)", "taints: (unknown)"]
  - name: in a managed group a start-up taint is an ordinary one
    config: {bootstrapped_by: eks, taint: [{key: node.cilium.io/agent-not-ready, effect: NoExecute}, {key: a, effect: NoExecute, startup: true}]}
    node_group: ["a:NoExecute", "node.cilium.io/agent-not-ready:NoExecute", "!startup"]
  - name: and so it is in user data
    config: {bootstrapped_by: module, taint: [{key: a, effect: NoExecute, startup: true}]}
    rendered: ["--register-with-taints=a:NoExecute"]
  - name: Karpenter refuses a negative grace period
    config: {kubelet: {flags: [--eviction-max-pod-grace-period=-1], eviction_soft: {memory.available: 1Gi}, eviction_soft_grace_period: {memory.available: 1m}}}
    problems: [value-invalid launches no node]
  - name: spellings that Karpenter refuses
    config: {kubelet: {eviction_hard: {memory.available: 5%%}, system_reserved: {memory: "-0"}}}
    problems: [value-invalid one % sign, value-invalid Remove the sign]
  - {name: any percentage that the kubelet takes, config: {kubelet: {eviction_hard: {memory.available: 5.125%}}}, karpenter: [5.125%]}
  - name: Karpenter keeps Bottlerocket's reserved memory
    config: {target: bottlerocket, kubelet: {memory_manager_policy: Static, kube_reserved: {memory: 1Gi}, reserved_memory: [{numa_node: 0, limits: {memory: 1124Mi}}]}}
    karpenter: ["kubeReserved: memory: 1Gi", memory-manager-reserved-memory]
  - name: Karpenter sets Kubernetes' labels itself
    config: {labels: {node-role.kubernetes.io/worker: "", k8s.io/team: a, kubernetes.io/arch: arm64, topology.kubernetes.io/zone: eu-west-1a, a: b}}
    rendered: [a=b, "!node-role", "!team", "!zone"]
    karpenter: ["k8s.io/team: a", "kubernetes.io/arch: arm64", node-role.kubernetes.io/worker]
  - {name: but no other system than the target's, config: {labels: {kubernetes.io/os: windows}}, problems: [setting-lost]}
  - name: an existing flag beats Karpenter, so a new key goes both ways
    config:
      kubelet: {system_reserved: {memory: 1Gi}}
      existing_user_data: |
        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec: {kubelet: {flags: [--system-reserved=cpu=1]}}
    karpenter: ["systemReserved: cpu: 1\nmemory: 1Gi", --system-reserved=memory=1Gi]
  - name: existing taints still displace Karpenter's
    config:
      existing_user_data: |
        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec: {kubelet: {flags: ["--register-with-taints=a:NoSchedule"]}}
    problems: [overwritten]
  - name: flags in the kubelet's unit beat what is routed
    config:
      kubelet: {pods_per_core: 4}
      file: [{path: /etc/systemd/system/kubelet.service.d/9.conf, content: "[Service]\nExecStart=\nExecStart=/usr/bin/kubelet $NODEADM_KUBELET_ARGS --pods-per-core=2\n"}]
    problems: [overwritten beat kubelet.pods_per_core]
  - name: a file that replaces nodeadm's flags loses what is routed
    config: {bootstrapped_by: eks, labels: {a: b}, file: [{path: /etc/eks/kubelet/environment, content: "NODEADM_KUBELET_ARGS=\n"}]}
    problems: [overwritten can undo labels]
  - name: a drop-in's taints replace Karpenter's
    config:
      taint: [{key: gpu, effect: NoSchedule}]
      file:
        - path: /etc/kubernetes/kubelet/config.json.d/90-own.conf
          content: '{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", "registerWithTaints": [{"key": "a", "effect": "NoSchedule"}]}'
    problems: [overwritten replace Karpenter's]
  - name: on AL2 a drop-in replaces the party's flags
    config:
      target: al2
      kubernetes_version: "1.32"
      labels: {a: b}
      file: [{path: /etc/systemd/system/kubelet.service.d/99.conf, content: "[Service]\nEnvironment=KUBELET_EXTRA_ARGS=--v=2\n"}]
    problems: [target-ended, overwritten can undo labels]
  - name: labels that a NodePool refuses
    config: {labels: {karpenter.sh/nodepool: a, karpenter.sh/team: a, notkarpenter.sh/a: a, karpenter.k8s.aws/team: a, karpenter.k8s.aws/ec2nodeclass: a, kubernetes.io/hostname: a}}
    problems: [label-reserved nodepool, label-reserved sh/team, label-reserved notkarpenter, label-reserved aws/team, label-reserved ec2nodeclass, label-reserved hostname]
  - name: too many labels for a NodePool
    config: {labels: {l0: a, l1: a, l2: a, l3: a, l4: a, l5: a, l6: a, l7: a, l8: a, l9: a, l10: a, l11: a, l12: a, l13: a, l14: a, l15: a, l16: a, l17: a, l18: a, l19: a, l20: a, l21: a, l22: a, l23: a, l24: a, l25: a, l26: a, l27: a, l28: a, l29: a, l30: a, l31: a, l32: a, l33: a, l34: a, l35: a, l36: a, l37: a, l38: a, l39: a, l40: a, l41: a, l42: a, l43: a, l44: a, l45: a, l46: a, l47: a, l48: a, l49: a, l50: a, l51: a, l52: a, l53: a, l54: a, l55: a, l56: a, l57: a, l58: a, l59: a, l60: a, l61: a, l62: a, l63: a, l64: a, l65: a, l66: a, l67: a, l68: a, l69: a, l70: a, l71: a, l72: a, l73: a, l74: a, l75: a, l76: a, l77: a, l78: a, l79: a, l80: a, l81: a, l82: a, l83: a, l84: a, l85: a, l86: a, l87: a, l88: a, l89: a, l90: a, l91: a, l92: a, l93: a, l94: a, l95: a, l96: a, l97: a, l98: a, l99: a, l100: a}}
    problems: [value-invalid There are 101]
  - name: thresholds that an EC2NodeClass refuses
    config: {kubelet: {eviction_hard: {containerfs.available: 5%}, eviction_soft_grace_period: {nodefs.available: 1m}}}
    problems: [setting-lost, value-invalid only the signals, value-invalid whose signal is not]
  - name: what only the kubelet lets pass
    config: {kubelet: {eviction_soft: {nodefs.available: 0%}, system_reserved: {memory: Mi}}}
    problems: [value-invalid a signal that is off, value-invalid has a number]
  - name: no DNS address
    config: {kubelet: {extra_config: {clusterDNS: []}}}
    problems: [overwritten empty list]
  - name: on Bottlerocket the table of thresholds is whole
    config: {target: bottlerocket, kubelet: {eviction_hard: {memory.available: 500Mi, nodefs.available: 100%}, kube_reserved: {memory: 1Gi}, event_burst: 77}}
    karpenter: ["imagefs.available: 15%", "memory.available: 500Mi", "nodefs.available: 0%", "kubeReserved: memory: 1Gi\n\n", event-burst, "!eviction-hard"]
  - name: Bottlerocket's limits hold for routed settings
    config:
      target: bottlerocket
      bottlerocket: {version: 1.49.0}
      kubelet: {pods_per_core: 4, cluster_dns: [169.254.20.10, 172.20.0.10], kube_reserved: {pid: 1000}}
    problems: [unsupported pods_per_core, overwritten only the first, key-version pid]
  - name: on AL2 the maps are flags
    config:
      target: al2
      kubernetes_version: "1.32"
      al2: {local_disks: raid0}
      labels: {a: b}
      kubelet: {max_pods: 58, eviction_hard: {memory.available: 500Mi}, kube_reserved: {cpu: 100m, memory: 1Gi}, flags: [--node-labels=c=d]}
    problems: [target-ended]
    karpenter: [RAID0, "memory.available: 500Mi", "nodefs.available: 10%", "ephemeral-storage: 1Gi", "maxPods: 58", "a: b\nc: d"]
  - name: AL2 would lose the rest of a reservation
    config: {target: al2, kubernetes_version: "1.32", al2: {local_disks: mount}, kubelet: {kube_reserved: {memory: 1Gi}}}
    problems: [target-ended, unsupported reserve no cpu, unsupported local_disks]
  - name: Windows under Karpenter
    config: {target: windows, labels: {a: b}, taint: [{key: os, value: windows, effect: NoSchedule}], kubelet: {max_pods: 30, eviction_hard: {memory.available: 1Gi}}}
    karpenter: ["imagefs.available: 15%", "memory.available: 1Gi", "maxPods: 30", "a: b", '"value":"windows"']
  - name: Windows has no CPU quota anywhere
    config: {target: windows, kubelet: {cpu_cfs_quota: false}}
    problems: [unsupported only to Linux]

  - name: a managed group takes labels and taints
    config:
      bootstrapped_by: eks
      labels: {example.com/pool: gpu}
      taint: [{key: gpu, effect: NoSchedule}, {key: gpu, value: "yes", effect: PreferNoSchedule}]
      kubelet: {event_burst: 77}
    rendered: [eventBurst, --node-labels=example.com/pool=gpu, --register-with-taints]
    node_group: ["!node-labels", "!register-with", "!enable_bootstrap_user_data", cloudinit_pre_nodeadm, eventBurst, "labels: example.com/pool: gpu", "gpu:NoSchedule: effect: NO_SCHEDULE\nkey: gpu\n\n", "effect: PREFER_NO_SCHEDULE", "value: yes"]
  - name: beside existing taints both lists are whole
    config:
      bootstrapped_by: eks
      taint: [{key: b, effect: NoSchedule}]
      existing_user_data: |
        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec: {kubelet: {flags: ["--register-with-taints=a:NoSchedule"]}}
    node_group: ["--register-with-taints=a:NoSchedule,b:NoSchedule", "key: a", "key: b"]
  - name: labels that a managed group refuses
    config:
      bootstrapped_by: eks
      labels: {node.kubernetes.io/role: a, eks.amazonaws.com/team: a, empty: "", a-domain-that-is-long.example.com/and-a-name-that-is-long-as-well: a}
      taint: [{key: a-domain-that-is-long.example.com/and-a-name-that-is-long-as-well, effect: NoSchedule}]
    problems: [label-reserved team, label-reserved empty value, label-reserved 63 characters, label-reserved kubelet.flags, taint-invalid 63 characters]
  - name: such a label works as a flag
    config: {bootstrapped_by: eks, target: bottlerocket, labels: {a: b}, kubelet: {flags: [--node-labels=node.kubernetes.io/role=a]}}
    node_group: [bootstrap_extra_args, node.kubernetes.io/role, "labels: a: b\n\n"]
  - name: too many taints for a managed group
    config: {bootstrapped_by: eks, taint: [{key: t0, effect: NoSchedule}, {key: t1, effect: NoSchedule}, {key: t2, effect: NoSchedule}, {key: t3, effect: NoSchedule}, {key: t4, effect: NoSchedule}, {key: t5, effect: NoSchedule}, {key: t6, effect: NoSchedule}, {key: t7, effect: NoSchedule}, {key: t8, effect: NoSchedule}, {key: t9, effect: NoSchedule}, {key: t10, effect: NoSchedule}, {key: t11, effect: NoSchedule}, {key: t12, effect: NoSchedule}, {key: t13, effect: NoSchedule}, {key: t14, effect: NoSchedule}, {key: t15, effect: NoSchedule}, {key: t16, effect: NoSchedule}, {key: t17, effect: NoSchedule}, {key: t18, effect: NoSchedule}, {key: t19, effect: NoSchedule}, {key: t20, effect: NoSchedule}, {key: t21, effect: NoSchedule}, {key: t22, effect: NoSchedule}, {key: t23, effect: NoSchedule}, {key: t24, effect: NoSchedule}, {key: t25, effect: NoSchedule}, {key: t26, effect: NoSchedule}, {key: t27, effect: NoSchedule}, {key: t28, effect: NoSchedule}, {key: t29, effect: NoSchedule}, {key: t30, effect: NoSchedule}, {key: t31, effect: NoSchedule}, {key: t32, effect: NoSchedule}, {key: t33, effect: NoSchedule}, {key: t34, effect: NoSchedule}, {key: t35, effect: NoSchedule}, {key: t36, effect: NoSchedule}, {key: t37, effect: NoSchedule}, {key: t38, effect: NoSchedule}, {key: t39, effect: NoSchedule}, {key: t40, effect: NoSchedule}, {key: t41, effect: NoSchedule}, {key: t42, effect: NoSchedule}, {key: t43, effect: NoSchedule}, {key: t44, effect: NoSchedule}, {key: t45, effect: NoSchedule}, {key: t46, effect: NoSchedule}, {key: t47, effect: NoSchedule}, {key: t48, effect: NoSchedule}, {key: t49, effect: NoSchedule}, {key: t50, effect: NoSchedule}]}
    problems: [value-invalid There are 51]
  - name: a managed AL2 group
    config: {bootstrapped_by: eks, target: al2, kubernetes_version: "1.32", labels: {a: b}, existing_user_data: "#!/bin/bash\necho theirs\n", sysctls: {vm.swappiness: 1}}
    problems: [target-ended]
    node_group: ["labels: a: b", "pre_bootstrap_user_data: #!/bin/bash\necho theirs", vm.swappiness]
  - name: its parts become one script
    config: {bootstrapped_by: eks, target: al2, kubernetes_version: "1.32", existing_user_data: "#cloud-config\nruncmd: [a]\n"}
    problems: [target-ended, existing-format]
  - name: an exit would end that script
    config: {bootstrapped_by: eks, target: al2, kubernetes_version: "1.32", existing_user_data: "#!/bin/bash\nexit 0\n", sysctls: {vm.swappiness: 1}}
    problems: [target-ended, existing-bootstrap Another part]
  - name: an exit at its end is harmless
    config: {bootstrapped_by: eks, target: al2, kubernetes_version: "1.32", existing_user_data: "#!/bin/bash\nexit 0\n"}
    problems: [target-ended]
  - name: a managed Windows group
    config: {bootstrapped_by: eks, target: windows, taint: [{key: os, effect: NoExecute}], script: [{content: dir}]}
    node_group: ["pre_bootstrap_user_data: <powershell>", NO_EXECUTE]
  - name: a self-managed group keeps its labels and taints
    config: {bootstrapped_by: module, labels: {a: b}, taint: [{key: gpu, effect: NoSchedule}]}
    node_group: [--node-labels=a=b, --register-with-taints, "!labels:", "!taints:"]
  - name: a self-managed Bottlerocket group
    config: {bootstrapped_by: module, target: bottlerocket, kubelet: {event_burst: 77}}
    node_group: ["bootstrap_extra_args: event-burst = 77"]
  - name: a self-managed AL2 group
    config: {bootstrapped_by: module, target: al2, kubernetes_version: "1.32", labels: {a: b}, sysctls: {vm.swappiness: 1}}
    problems: [target-ended]
    node_group: ["bootstrap_extra_args: --kubelet-extra-args", pre_bootstrap_user_data, vm.swappiness]
  - name: the keys and the number of parts are known while a label is not
    config: {bootstrapped_by: eks, labels: {a: (unknown)}, taint: [{key: gpu, effect: NoSchedule}], kubelet: {event_burst: 77}}
    node_group: ['cloudinit_pre_nodeadm: [{"content"', "labels: (unknown)", NO_SCHEDULE]
  - name: the keys are known while the version is not
    config: {bootstrapped_by: eks, kubernetes_version: (unknown), labels: {a: b}, sysctls: {vm.swappiness: 1}}
    node_group: ["cloudinit_pre_nodeadm: (unknown)", "labels: (unknown)", "!taints"]
  - name: the keys and the number of parts are known while a script is not
    config: {bootstrapped_by: eks, labels: {a: b}, script: [{content: (unknown)}]}
    node_group: ["cloudinit_pre_nodeadm: [null", "labels: a: b", "!taints"]
  - name: the keys are known while the only CA is not
    config: {bootstrapped_by: eks, target: bottlerocket, trusted_cas: [(unknown)]}
    node_group: ["bootstrap_extra_args: (unknown)", "!labels"]
  - name: the keys are known while a self-managed group's only label is not
    config: {bootstrapped_by: module, target: windows, cluster: {service_cidr: 172.20.0.0/16}, labels: {a: (unknown)}}
    node_group: ["bootstrap_extra_args: (unknown)", "enable_bootstrap_user_data: true", "!pre_bootstrap"]
  - name: the keys are not known while a flag may be a taint
    config: {bootstrapped_by: eks, sysctls: {vm.swappiness: 1}, kubelet: {flags: [(unknown)]}}
    node_group: [(unknown), "!cloudinit_pre_nodeadm"]
  - {name: nothing feeds a managed group, config: {bootstrapped_by: eks}, node_group: ["!:"]}
  - {name: nothing feeds a self-managed group, config: {bootstrapped_by: module, target: bottlerocket}, node_group: ["enable_bootstrap_user_data: true", "!bootstrap_extra_args"]}
  - name: existing taints alone are not routed
    config: {bootstrapped_by: eks, target: bottlerocket, existing_user_data: "[settings.kubernetes.node-taints]\na = [\":NoSchedule\"]\n"}
    unchanged: true
    node_group: ["bootstrap_extra_args: [settings", "!NO_SCHEDULE"]
  - name: existing arguments leave the group's own script alone
    config: {bootstrapped_by: module, target: al2, kubernetes_version: "1.32", existing_user_data: "--kubelet-extra-args '--node-labels=a=b'"}
    problems: [target-ended]
    node_group: ["bootstrap_extra_args: --kubelet-extra-args '--node-labels=a=b'\n", "!pre_bootstrap_user_data"]
  - name: an existing script leaves the group's own arguments alone
    config: {bootstrapped_by: module, target: al2, kubernetes_version: "1.32", existing_user_data: "echo theirs\n"}
    problems: [target-ended]
    node_group: ["pre_bootstrap_user_data: echo theirs\n", "!bootstrap_extra_args"]
  - name: without route a group has the whole user data
    config: {bootstrapped_by: eks, route: null, labels: {a: b}}
    node_group: [cloudinit_pre_nodeadm, --node-labels=a=b, "!labels:"]
  - name: without route parts that make no script are no group
    config: {bootstrapped_by: eks, route: null, target: al2, kubernetes_version: "1.32", existing_user_data: "#cloud-config\nruncmd: [a]\n", sysctls: {vm.swappiness: 1}}
    problems: [target-ended]
    node_group: [terraform-aws-eks cannot take this user data, "!pre_bootstrap_user_data"]
  - name: with nothing added a part keeps its spelling
    config:
      bootstrapped_by: eks
      labels: {a: b}
      existing_user_data: "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/plain; charset=us-ascii\n\n#!/bin/bash\r\ntrue\r\n\n--B--\n"
    node_group: ['"content":"#!/bin/bash\r\ntrue\r\n"', '"content_type":"text/plain; charset=us-ascii"']
  - {name: Karpenter sets a restricted label itself, config: {labels: {node-restriction.kubernetes.io/team: a}}, rendered: ["!node-restriction"]}
  - {name: a node group does not, config: {bootstrapped_by: eks, labels: {node-restriction.kubernetes.io/team: a}}, problems: [label-reserved so that a node cannot]}
  - {name: nor does Karpenter for a flag, config: {kubelet: {flags: [--node-labels=node-restriction.kubernetes.io/team=a]}}, problems: [label-reserved so that a node cannot]}
