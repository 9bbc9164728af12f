base:
  target: al2
  kubernetes_version: "1.32"
  ignore_checks: [target-ended]
x:
  - &cluster {name: prod, endpoint: "https://a.test", certificate_authority: CA_PEM, service_cidr: 172.20.0.0/16}
  - &script |
    #!/bin/bash
    ARGS="--node-labels=a=1 --register-with-taints=t:NoSchedule"
    /etc/eks/bootstrap.sh prod --dns-cluster-ip 10.0.0.1 \
      --kubelet-extra-args "$ARGS --pods-per-core=4" >/var/log/x 2>&1
    echo done
cases:
  - {name: the images have ended, config: {ignore_checks: null, cluster: *cluster}, problems: [target-ended]}
  - {name: no image, config: {kubernetes_version: "1.33", cluster: *cluster}, problems: [version-unsupported]}
  - name: the call
    config: {cluster: *cluster, labels: {a: b}, al2: {local_disks: raid0}, kubelet: {eviction_hard: {memory.available: 1Gi}, shutdown_grace_period: 1m}}
    rendered: [MIME-Version, shutdownGracePeriod, "jq -s", "/etc/eks/bootstrap.sh prod --b64-cluster-ca", --service-ipv4-cidr 172.20.0.0/16, --local-disks raid0, "'--eviction-hard=memory.available<1Gi,nodefs.available<10%,nodefs.inodesFree<5% --node-labels=a=b'"]
  - {name: a partial reservation, config: {cluster: *cluster, kubelet: {kube_reserved: {memory: 1Gi}}}, rendered: [kubelet.conf.d/001.conf, --config-dir]}
  - {name: reserved CPUs, config: {cluster: *cluster, kubelet: {reserved_system_cpus: "0"}}, rendered: [--reserved-cpus=0]}
  - {name: a percent sign, config: {cluster: *cluster, kubelet: {resolv_conf: /a%h}}, rendered: [/a%%h]}
  - {name: cgroup v1, config: {cluster: *cluster, kubelet: {fail_cgroup_v1: true}}, problems: [kubelet-combination v1]}
  - {name: DNS is guessed, config: {cluster: {name: a, endpoint: "https://a.test", certificate_authority: CA_PEM}}, problems: [kubelet-trap guesses]}

  - {name: nothing to add, config: {existing_user_data: *script, labels: {a: "1"}, cluster: {name: prod}}, unchanged: true}
  - {name: conflicts, config: {existing_user_data: *script, labels: {a: "2"}, cluster: {name: b}, kubelet: {pods_per_core: 5, cluster_dns: [10.0.0.2]}}, problems: [conflict labels, conflict cluster.name, conflict pods_per_core, conflict cluster_dns]}
  - name: one call is kept
    config: {existing_user_data: *script, taint: [{key: u, effect: NoExecute}], al2: {mount_bpf_fs: false}, script: [{content: echo before}, {content: echo after, phase: after_kubelet}]}
    rendered: [after_kubelet/002, echo before, "--pods-per-core=4\"' --register-with-taints=t:NoSchedule,u:NoExecute' --mount-bpf-fs false >/var/log/x 2>&1\necho done"]
  - name: flags from the environment
    config: {labels: {b: "2"}, existing_user_data: "#!/bin/bash\nexport KUBELET_EXTRA_ARGS=--node-labels=a=1\n/etc/eks/bootstrap.sh prod\n"}
    rendered: ["prod --kubelet-extra-args '--node-labels=a=1 --node-labels=b=2'"]
  - name: computed at boot
    config: {labels: {b: "2"}, existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh prod --kubelet-extra-args \"--node-labels=a=$(hostname) --max-pods=$N\"\n"}
    problems: [existing-computed node-labels, existing-computed max-pods]
    rendered: ["$N\"' --node-labels=b=2'"]
  - {name: computed taints, config: {taint: [{key: a, effect: NoSchedule}], existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh prod --kubelet-extra-args \"--register-with-taints=$T\"\n"}, problems: [existing-computed], rendered: ["--register-with-taints=a:NoSchedule", kubelet-flags.sh]}
  - {name: the form with an equals sign, config: {existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh prod --use-max-pods=false\n"}, problems: [existing-bootstrap line 2]}
  - {name: missing quotes, config: {existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh prod --kubelet-extra-args --v=2 --max-pods=9\n"}, problems: [existing-bootstrap no option --max-pods]}
  - {name: two calls, config: {existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh a\n/etc/eks/bootstrap.sh a\n"}, problems: [existing-bootstrap second]}
  - {name: a call in runcmd, config: {labels: {a: b}, existing_user_data: "#cloud-config\nruncmd: [/etc/eks/bootstrap.sh a]\n"}, rendered: [--node-labels=a=b]}
  - {name: a NodeConfig, config: {existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"}, problems: [unreadable AL2023]}

  - {name: EKS's call overrides, config: {bootstrapped_by: eks, labels: {a: b}, kubelet: {max_pods: 9, kube_reserved: {memory: 1Gi}}}, problems: [unsupported node group, overwritten max_pods, overwritten kube_reserved]}
  - {name: other fields survive EKS's call, config: {bootstrapped_by: eks, kubelet: {pods_per_core: 4}}, rendered: ['{"podsPerCore":4}', "!filename", "!/etc/eks/bootstrap.sh"]}
  - {name: a call under EKS, config: {bootstrapped_by: eks, existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh a\n"}, problems: [existing-bootstrap another]}
  - name: fragment
    config: {bootstrapped_by: module, labels: {a: b}, script: [{content: echo a}]}
    fragment: ["--kubelet-extra-args '--node-labels=a=b'"]
    parts: ["#!/bin/bash", echo a]
  - {name: a passthrough may need the part, config: {bootstrapped_by: module, kubelet: {extra_config: (unknown)}}, parts: [(unknown)]}

  - name: overrides outlast later commands
    config: {overrides: [file, sysctls], file: [{path: /etc/a, content: "new\n"}], sysctls: {vm.swappiness: 1}, existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh a\necho old >/etc/a\nsysctl -w vm.swappiness=2\n"}
    rendered: [echo old, vm.swappiness=2, 000-adjustments, "cat >/etc/a", sysctl -p]
  - {name: taints in a variable, config: {taint: [{key: a, effect: NoSchedule}], existing_user_data: "#!/bin/bash\nif b; then X=--register-with-taints=c:NoSchedule; fi\n/etc/eks/bootstrap.sh a --kubelet-extra-args \"$X\"\n"}, problems: [existing-computed], rendered: ["--register-with-taints=a:NoSchedule", kubelet-flags.sh]}
  - {name: a variable set after a test, config: {kubelet: {pods_per_core: 2}, existing_user_data: "#!/bin/bash\nN=1\n[ -e /a ] && N=2\n/etc/eks/bootstrap.sh a --kubelet-extra-args \"--pods-per-core=$N\"\n"}, problems: [existing-computed], rendered: [--pods-per-core=2]}
  - {name: a call from its folder, config: {labels: {a: b}, existing_user_data: "#!/bin/bash\ncd /etc/eks && timeout 5m ./bootstrap.sh a\n"}, rendered: ["./bootstrap.sh a --kubelet-extra-args"]}
  - {name: a call inside sh -c, config: {labels: {a: b}, existing_user_data: "#!/bin/bash\nsudo bash -c '/etc/eks/bootstrap.sh a'\n"}, rendered: [--node-labels=a=b, kubelet-flags.sh]}
  - name: what needs cgroup v2
    config: {cluster: {name: prod}, kubelet: {single_process_oom_kill: false, fail_swap_on: false, memory_swap: {swap_behavior: LimitedSwap}}}
    problems: [kubelet-combination single_process_oom_kill, kubelet-combination swap_behavior]
