# What nodeadm and the images' builds do to a setting, and ami_type. On AL2023 unless a case says otherwise.
base:
  target: al2023
  kubernetes_version: "1.34"
  cluster: {name: prod, endpoint: "https://eks.example.com", certificate_authority: CA_PEM, service_cidr: 172.20.0.0/16}
x:
  - &al2 {target: al2, kubernetes_version: "1.32", ignore_checks: [target-ended]}
  - &bottlerocket {target: bottlerocket, cluster: null, bootstrapped_by: eks}
  - &timeSlicing {settings: {kubelet-device-plugins: {nvidia: {device-sharing-strategy: time-slicing, time-slicing: {replicas: 4}}}}}
  - &gpu {ami_type: AL2023_x86_64_NVIDIA}
  - &standard {ami_type: AL2023_ARM_64_STANDARD}
  - &runcOption "[plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.runc.options]\nNoNewKeyring = true"
  - &nvidiaOption "[plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.nvidia.options]\nNoNewKeyring = true"
  - &runcByDefault |
    apiVersion: node.eks.aws/v1alpha1
    kind: NodeConfig
    spec: {containerd: {config: "[plugins.'io.containerd.grpc.v1.cri'.containerd]\ndefault_runtime_name = 'runc'"}}
  - &noStackLimit {rlimit: [{name: stack, soft: -1, hard: -1}]}
  - &largestSigned |
    apiVersion: node.eks.aws/v1alpha1
    kind: NodeConfig
    spec: {containerd: {baseRuntimeSpec: {process: {rlimits: [{type: RLIMIT_STACK, soft: 9223372036854775807, hard: 9223372036854775807}]}}}}
  - &largestUnsigned |
    apiVersion: node.eks.aws/v1alpha1
    kind: NodeConfig
    spec: {containerd: {baseRuntimeSpec: {process: {rlimits: [{type: RLIMIT_STACK, soft: 18446744073709551615, hard: 18446744073709551615}]}}}}
  - &editsConfig [{content: "echo '{}' >/etc/eks/image-credential-provider/config.json"}]
  - &emptyMap "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {featureGates: {}}\n"
  - &emptyList "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {flags: []}}\n"
  - &raid0 {local_storage: {strategy: RAID0}}
  - &onDisk {path: /mnt/k8s-disks/0/cache/a.conf, content: a}
  - &proxy {https: "http://proxy.example.com:3128"}
  - &soci {feature_gates: {FastImagePull: true}}
  - &login [{registry: harbor.example.com, username: nodes, password: not-a-real-one}]
  - &pull "ctr -n k8s.io images pull registry.example.com/base:1"
  - &reboots {settings: {boot: {reboot-to-reconcile: true, kernel-parameters: {hugepages: ["16"]}}}}
cases:
  - {name: an AMI type beside its target, config: {<<: *al2, ami_type: AL2_ARM_64}}
  - {name: an AMI type beside another target, config: {ami_type: BOTTLEROCKET_x86_64}, problems: [conflict bottlerocket]}
  - {name: an AMI type on kubeadm, config: {target: kubeadm, ami_type: AL2_x86_64}, problems: [conflict kubeadm]}
  - {name: a node group has the AMI type, config: {target: null, ami_type: AL2023_ARM_64_STANDARD, bootstrapped_by: eks, cluster: null}, node_group: ["ami_type: AL2023_ARM_64_STANDARD"]}
  - {name: a custom AMI, config: {ami_type: CUSTOM}, problems: [value-unusable built from]}
  - {name: an AMI type in other letters, config: {target: null, ami_type: AL2023_X86_64_STANDARD}, problems: [value-unusable AL2023_x86_64_STANDARD]}
  - {name: an AMI type that lacks a character, config: {ami_type: AL2023_ARM64_NVIDIA}, problems: [value-unusable Did you mean]}
  - {name: a target as the AMI type, config: {target: null, ami_type: AL2023}, problems: [value-unusable as target]}
  - {name: another problem beside a wrong AMI type, config: {ami_type: UBUNTU, labels: {"a b": c}}, problems: [value-unusable newer, label-invalid]}

  - {name: NVIDIA's settings on its variant, config: {<<: *bottlerocket, ami_type: BOTTLEROCKET_ARM_64_NVIDIA, strict: true, bottlerocket: *timeSlicing}}
  - {name: NVIDIA's settings on another variant, config: {<<: *bottlerocket, ami_type: BOTTLEROCKET_x86_64_FIPS, bottlerocket: *timeSlicing}, problems: [key-unknown ami_type]}
  - {name: NVIDIA's settings with no variant, config: {<<: *bottlerocket, bottlerocket: *timeSlicing}, problems: [key-unchecked ami_type]}
  - {name: NVIDIA's settings in existing data, config: {<<: *bottlerocket, ami_type: BOTTLEROCKET_x86_64, existing_user_data: "[settings.nvidia-container-runtime]\nvisible-devices-as-volume-mounts = true\n"}, problems: [key-unknown NVIDIA]}
  - {name: nvidia by default on Bottlerocket's variant, config: {<<: *bottlerocket, ami_type: BOTTLEROCKET_x86_64_NVIDIA_FIPS, runtime: {default_handler: nvidia}}}
  - {name: runc by default on that variant, config: {<<: *bottlerocket, ami_type: BOTTLEROCKET_x86_64_NVIDIA, runtime: {default_handler: runc}}, problems: [unsupported variant]}

  - {name: runc by default with no build, config: {runtime: {default_handler: runc}}, problems: [host-trap ami_type]}
  - {name: runc by default on AL2 with no build, config: {<<: *al2, runtime: {default_handler: runc}}, problems: [host-trap GPU]}
  - {name: runc by default with its own block, config: {runtime: {default_handler: runc, handler: [{name: runc}]}}}
  - {name: runc by default on a standard build, config: {<<: *standard, runtime: {default_handler: runc}}, rendered: ["!runtime_type"]}
  - {name: runc by default on a GPU build, config: {<<: *gpu, runtime: {default_handler: runc}}, rendered: [base_runtime_spec, io.containerd.runc.v2, SystemdCgroup = true]}
  - {name: runc by default on AL2's GPU build, config: {<<: *al2, ami_type: AL2_x86_64_GPU, runtime: {default_handler: runc}}, rendered: [io.containerd.runc.v2]}
  - {name: runc by default in existing data on containerd 1, config: {<<: *gpu, kubernetes_version: "1.29", existing_user_data: *runcByDefault}, problems: [runtime-combination no handler runc]}
  - {name: runc by default in existing data on containerd 2, config: {<<: *gpu, existing_user_data: *runcByDefault}, problems: [host-trap cgroup driver]}
  - {name: the same with the input that mends it, config: {<<: *gpu, existing_user_data: *runcByDefault, runtime: {default_handler: runc}}, rendered: [SystemdCgroup = true]}
  - {name: nvidia by default on a GPU build, config: {<<: *gpu, runtime: {default_handler: nvidia}}}
  - {name: nvidia by default on a standard build, config: {<<: *standard, runtime: {default_handler: nvidia}}, problems: [runtime-combination ami_type]}
  - {name: nvidia with its own block on a standard build, config: {<<: *standard, runtime: {default_handler: nvidia, handler: [{name: nvidia, binary: /usr/bin/nvidia-container-runtime}]}}}
  - {name: an option of runc with no build, config: {runtime: {extra_config: *runcOption}}, problems: [no-effect ami_type]}
  - {name: an option of runc on a standard build, config: {<<: *standard, runtime: {extra_config: *runcOption}}}
  - {name: an option of runc on a GPU build, config: {<<: *gpu, runtime: {extra_config: *runcOption}}, problems: [setting-lost table of nvidia]}
  - {name: an option of nvidia on a GPU build, config: {<<: *gpu, runtime: {extra_config: *nvidiaOption}}}
  - {name: an option of nvidia on a standard build, config: {<<: *standard, runtime: {extra_config: *nvidiaOption}}, problems: [setting-lost table of runc]}
  - {name: another cgroup driver than nvidia's, config: {<<: *gpu, runtime: {extra_config: "[plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.nvidia.options]\nSystemdCgroup = false"}}, problems: [cgroup-driver nvidia]}

  - {name: no limit, config: {runtime: *noStackLimit}, rendered: ["soft: 9223372036854776000", ExecStartPre, "18446744073709551615", daemon-reload]}
  - {name: no limit in the spec, config: {al2023: {base_runtime_spec: "process: {rlimits: [{type: RLIMIT_CORE, soft: 0, hard: 18446744073709551615}]}"}}, rendered: ["hard: 9223372036854776000", ExecStartPre]}
  - {name: a finite limit needs no drop-in, config: {runtime: {rlimit: [{name: stack, soft: 9007199254740992, hard: 9007199254740992}]}}, rendered: ["!ExecStartPre"]}
  - {name: a finite limit that is rounded, config: {runtime: {rlimit: [{name: stack, soft: 1024, hard: 9007199254740993}]}}, problems: [setting-lost 9007199254740992]}
  - {name: the largest signed limit in existing data, config: {existing_user_data: *largestSigned}, problems: [host-trap finite]}
  - {name: that is not the typed no limit, config: {existing_user_data: *largestSigned, runtime: *noStackLimit}, rendered: ["soft: 9223372036854776000", ExecStartPre]}
  - {name: the largest unsigned limit in existing data, config: {existing_user_data: *largestUnsigned}, problems: [runtime-combination 18446744073709552000]}
  - {name: a typed no limit mends that, config: {existing_user_data: *largestUnsigned, runtime: *noStackLimit}, rendered: [ExecStartPre]}
  - {name: the largest signed limit in a NodeConfig file, config: {file: [{path: /etc/eks/nodeadm.d/a.yaml, content: *largestSigned}]}, problems: [node-broken finite]}
  - name: a negative limit in existing data
    config: {existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {containerd: {baseRuntimeSpec: {process: {rlimits: [{type: RLIMIT_CORE, soft: -1, hard: -1}]}}}}"}
    problems: [runtime-combination negative]
  - name: a new limit under an existing file's list
    config:
      runtime: *noStackLimit
      existing_user_data: |
        #!/bin/bash
        cat >/etc/eks/nodeadm.d/a.yaml <<'END'
        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec: {containerd: {baseRuntimeSpec: {process: {rlimits: [{type: RLIMIT_CORE, soft: 0, hard: 0}]}}}}
        END
    problems: [overwritten limit]
  - {name: a number of the spec that no longer fits, config: {al2023: {base_runtime_spec: "linux: {resources: {memory: {swap: 9223372036854775807}}}"}}, problems: [runtime-combination 9223372036854776000]}
  - {name: a number of the spec that is rounded, config: {al2023: {base_runtime_spec: "linux: {resources: {pids: {limit: 9007199254740993}}}"}}, problems: [setting-lost 9007199254740992]}
  - {name: a large number of the spec that survives, config: {al2023: {base_runtime_spec: "linux: {resources: {pids: {limit: 9000000000000000000}}}"}}}
  - {name: a number of the kubelet that no longer fits, config: {kubelet: {pod_pids_limit: 9223372036854775807}}, problems: [kubelet-value 9223372036854776000]}
  - {name: no limit on AL2, config: {<<: *al2, runtime: *noStackLimit}, rendered: [infinity]}

  - {name: an empty list is left out, config: {al2023: {network: {nameservers: [10.0.0.2], domains: []}}, script: *editsConfig}, rendered: ["!domains"]}
  - {name: an empty map in existing data, config: {existing_user_data: *emptyMap, script: *editsConfig}, problems: [overwritten second time]}
  - {name: an empty map that an input fills, config: {existing_user_data: *emptyMap, al2023: {feature_gates: {FastImagePull: false}}, script: *editsConfig}}
  - {name: an empty map and no file to lose, config: {existing_user_data: *emptyMap, labels: {a: b}}}
  - {name: an empty list in existing data, config: {existing_user_data: *emptyList, script: *editsConfig}, problems: [overwritten flags]}
  - {name: an empty list that Karpenter fills, config: {bootstrapped_by: karpenter, cluster: null, existing_user_data: *emptyList, script: *editsConfig}}

  - {name: a file under the array, config: {al2023: *raid0, file: [*onDisk]}, problems: [setting-lost /mnt/k8s-disks/0]}
  - {name: a file beside the array, config: {al2023: *raid0, file: [{<<: *onDisk, path: /mnt/k8s-disks/README}, {path: /var/lib/kubelet/a, content: a}]}}
  - {name: a file there with no disks, config: {file: [*onDisk]}}
  - {name: a file under a single disk, config: {al2023: {local_storage: {strategy: Mount, mount_path: /data/}}, file: [*onDisk, {path: /data/2/a, content: a}]}, problems: [setting-lost /data/2]}
  - {name: a folder under the array, config: {al2023: *raid0, script: [{content: mkdir -p /mnt/k8s-disks/0/cache}]}, problems: [setting-lost after_kubelet]}
  - {name: a folder under the array after the kubelet, config: {al2023: *raid0, script: [{phase: after_kubelet, content: mkdir -p /mnt/k8s-disks/0/cache}]}}
  - {name: a script that mounts the disks first, config: {al2023: *raid0, script: [{content: "setup-local-disks raid0\necho a >/mnt/k8s-disks/0/a"}]}}
  - {name: a script that mounts them over a file, config: {file: [*onDisk], script: [{content: setup-local-disks raid0}]}, problems: [setting-lost script]}
  - {name: typed disks over a file of the existing data, config: {al2023: *raid0, existing_user_data: "#!/bin/bash\necho a >/mnt/k8s-disks/0/a\n"}, problems: [setting-lost hides]}
  - {name: a file under AL2's array, config: {<<: *al2, al2: {local_disks: raid0}, file: [*onDisk]}, problems: [setting-lost hides]}
  - {name: a write after AL2's call, config: {<<: *al2, cluster: null, existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh prod --local-disks raid0\necho a >/mnt/k8s-disks/0/a\n"}}
  - {name: a write before AL2's call, config: {<<: *al2, cluster: null, existing_user_data: "#!/bin/bash\necho a >/mnt/k8s-disks/0/a\n/etc/eks/bootstrap.sh prod --local-disks raid0\n"}, problems: [no-effect hides]}
  - {name: RAID 10, config: {al2023: {local_storage: {strategy: RAID10}}}, problems: [host-trap four]}
  - {name: RAID 10 on AL2, config: {<<: *al2, al2: {local_disks: raid10}}, problems: [host-trap four]}

  - {name: a pull before containerd, config: {script: [{content: *pull}]}, problems: [script-invalid no socket]}
  - {name: a pull that may fail, config: {script: [{content: crictl pull registry.example.com/base:1 || true}]}, problems: [script-order no socket]}
  - {name: a pull in existing data, config: {existing_user_data: "#!/bin/bash\nnerdctl pull registry.example.com/base:1\n"}, problems: [script-order nerdctl]}
  - {name: a pull after a start, config: {script: [{content: systemctl start containerd}, {content: *pull}]}}
  - {name: a pull after the kubelet, config: {script: [{phase: after_kubelet, content: *pull}]}}
  - {name: a client that needs no socket, config: {script: [{content: "ctr --version\nctr oci spec >/tmp/spec.json"}]}}
  - {name: a pull before AL2's call, config: {<<: *al2, script: [{content: *pull}]}, problems: [script-order no socket]}
  - {name: a pull after AL2's call, config: {<<: *al2, cluster: null, existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh prod\nctr images pull registry.example.com/base:1\n"}}

  - {name: a CA beside a proxy, config: {trusted_cas: [OTHER_PEM], proxy: *proxy}, problems: [proxy-bypass nodeadm]}
  - {name: a CA as a file beside a proxy, config: {file: [{path: /etc/pki/ca-trust/source/anchors/a.crt, content: OTHER_PEM}], proxy: *proxy}, problems: [proxy-bypass nodeadm]}
  - {name: a CA with all of AWS past the proxy, config: {trusted_cas: [OTHER_PEM], proxy: {<<: *proxy, no_proxy: [.amazonaws.com]}}}
  - {name: a CA with EC2 past the proxy, config: {trusted_cas: [OTHER_PEM], proxy: {<<: *proxy, no_proxy: [ec2.eu-west-1.amazonaws.com]}}}
  - name: a CA with another region's EC2 past the proxy
    config: {cluster: {endpoint: "https://A.gr7.us-west-2.eks.amazonaws.com"}, trusted_cas: [OTHER_PEM], proxy: {<<: *proxy, no_proxy: [ec2.eu-west-1.amazonaws.com, .eks.amazonaws.com]}}
    problems: [proxy-bypass ec2.us-west-2.amazonaws.com]
  - {name: a CA where nodeadm does not call EC2, config: {trusted_cas: [OTHER_PEM], proxy: *proxy, al2023: {feature_gates: {InstanceIdNodeName: true}}}}
  - {name: a CA beside a proxy on AL2, config: {<<: *al2, trusted_cas: [OTHER_PEM], proxy: *proxy}}

  - {name: a login with SOCI, config: {al2023: *soci, runtime: {registry_auth: *login}}, problems: [setting-lost FastImagePull]}
  - {name: a login with SOCI off, config: {al2023: {feature_gates: {FastImagePull: false}}, runtime: {registry_auth: *login}}}
  - {name: a login with another snapshotter, config: {al2023: *soci, runtime: {snapshotter: overlayfs, registry_auth: *login}}}
  - {name: a login that SOCI has too, config: {al2023: *soci, runtime: {registry_auth: *login}, file: [{path: /root/.docker/config.json, content: "{}", mode: "0600"}]}}
  - name: SOCI over a login of the existing data
    config:
      al2023: *soci
      existing_user_data: |
        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec: {containerd: {config: "[plugins.'io.containerd.grpc.v1.cri'.registry.configs.'a.example.com'.auth]\nusername = 'nodes'"}}
    problems: [setting-lost a.example.com]

  - {name: a write to Bottlerocket's /etc, config: {<<: *bottlerocket, script: [{content: "echo a >/.bottlerocket/rootfs/etc/modprobe.d/a.conf"}]}, problems: [setting-lost /etc/modprobe.d]}
  - {name: a copy to its /usr, config: {<<: *bottlerocket, script: [{content: "root=/.bottlerocket/rootfs\ncp /bin/jq $root/usr/bin/jq"}]}, problems: [setting-lost /usr/bin/jq]}
  - {name: a write to its /opt, config: {<<: *bottlerocket, script: [{content: "cat /.bottlerocket/rootfs/etc/os-release >/.bottlerocket/rootfs/opt/release"}]}}
  - name: a write to its /etc from the settings
    config: {<<: *bottlerocket, bottlerocket: {settings: {bootstrap-containers: {a: {mode: always, user-data: IyEvYmluL3NoCmVjaG8gYSA+Ly5ib3R0bGVyb2NrZXQvcm9vdGZzL2V0Yy9hCg==}}}}}
    problems: [setting-lost /etc/a]
  - {name: a mount before the reboot, config: {<<: *bottlerocket, bottlerocket: *reboots, script: [{content: mount /dev/nvme2n1 /.bottlerocket/rootfs/mnt/cache}]}, problems: [setting-lost reboot]}
  - {name: a write to /sys before the reboot, config: {<<: *bottlerocket, bottlerocket: *reboots, script: [{content: "echo never >/sys/kernel/mm/transparent_hugepage/enabled"}]}, problems: [setting-lost /sys/kernel]}
  - {name: another program before the reboot, config: {<<: *bottlerocket, bottlerocket: *reboots, script: [{content: mkfs.xfs /dev/nvme2n1}]}, problems: [script-order reboot]}
  - {name: a setting before the reboot, config: {<<: *bottlerocket, bottlerocket: *reboots, script: [{content: apiclient set motd=a}]}}
  - {name: a mount and no reboot, config: {<<: *bottlerocket, script: [{content: mount /dev/nvme2n1 /.bottlerocket/rootfs/mnt/cache}]}}
  - name: local disks that are bound once before the reboot
    config: {<<: *bottlerocket, bottlerocket: {settings: {boot: {reboot-to-reconcile: true, kernel-parameters: {hugepages: ["16"]}}, bootstrap-commands: {a: {mode: once, commands: [[apiclient, ephemeral-storage, bind]]}}}}}
    problems: [setting-lost always]

  - name: an input wakes an import that needs another image
    config:
      runtime: {max_container_log_line_size: 32768}
      existing_user_data: &dormant |
        #cloud-config
        write_files:
          - {path: /etc/containerd/conf.d/a.toml, content: "version = 3\n[plugins.'io.containerd.cri.v1.images']\nsnapshotter = 'zfs'\n"}
    problems: [host-trap To accept this]
  - {name: alone that import is only unread, config: {existing_user_data: *dormant}, problems: [no-effect a.toml]}
