# settings has what must be converted; the keys that it leaves out must be empty. unconverted has a piece of each line, in order.
- name: an AL2 script
  target: al2
  data: |
    #!/bin/bash
    set -ex
    yum install -y htop
    cat >/etc/sysctl.d/90-own.conf <<EOF
    # for search
    vm.max_map_count = 600000
    EOF
    sysctl --system
    sysctl -w net.core.somaxconn=4096
    jq '.registryPullQPS = 0' /etc/kubernetes/kubelet/kubelet-config.json >/tmp/k && mv /tmp/k /etc/kubernetes/kubelet/kubelet-config.json
    export HTTPS_PROXY=http://user:hunter2@proxy.example.com
    /etc/eks/bootstrap.sh prod --apiserver-endpoint https://eks.example.com --service-ipv4-cidr 172.20.0.0/16 --ip-family ipv4 \
      --container-runtime containerd --use-max-pods false --local-disks raid0 --dns-cluster-ip 169.254.20.10 \
      --kubelet-extra-args '--max-pods=58 --node-labels=a=b --register-with-taints=gpu=yes:NoSchedule --housekeeping-interval=17s --container-runtime=remote'
  settings:
    cluster: {name: prod, endpoint: "https://eks.example.com", service_cidr: 172.20.0.0/16}
    kubelet: {max_pods: 58, cluster_dns: [169.254.20.10], flags: [--housekeeping-interval=17s]}
    labels: {a: b}
    taint: [{key: gpu, value: "yes", effect: NoSchedule}]
    sysctls: {vm.max_map_count: "600000", net.core.somaxconn: "4096"}
  unconverted:
    - "line 3): the command yum"
    - "line 10): the command jq"
    - "line 10): the command mv, which changes /etc/kubernetes/kubelet/kubelet-config.json"
    - 'line 12): kubelet.flags["container-runtime"] is not a flag of the kubelet of 1.32'
    - "line 12): al2.local_disks"
    - "the variable HTTPS_PROXY"
- name: a flag replaces the defaults of its map
  target: al2
  data: |
    #!/bin/bash
    /etc/eks/bootstrap.sh prod --kubelet-extra-args '--eviction-hard=memory.available<500Mi --kube-reserved=memory=1Gi --system-reserved=cpu=1'
  settings:
    cluster: {name: prod}
    kubelet:
      eviction_hard: {memory.available: 500Mi, nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0%, imagefs.inodesFree: 0%}
      kube_reserved: {memory: 1Gi, cpu: "0", ephemeral-storage: "0"}
      system_reserved: {cpu: "1"}
- name: values that are worked out at boot
  target: al2
  data: |
    #!/bin/bash
    if test -e /big; then sysctl -w vm.swappiness=1; fi
    /etc/eks/bootstrap.sh prod --use-max-pods false --kubelet-extra-args "--node-labels=a=b,zone=$ZONE $MORE"
  settings: {cluster: {name: prod}, labels: {a: b}}
  unconverted:
    - "line 2): the command sysctl"
    - 'line 3): labels["zone"] is worked out at boot'
    - "line 3): al2.use_max_pods"
    - "The value of --node-labels is worked out at boot"
    - "Part of the kubelet's command line is worked out at boot"
- name: the module's bootstrap_extra_args
  target: al2
  data: --kubelet-extra-args '--node-labels=a=b'
  settings: {labels: {a: b}}
- name: AL2023 with other parts
  target: al2023
  data: |
    MIME-Version: 1.0
    Content-Type: multipart/mixed; boundary=B

    --B
    Content-Type: application/node.eks.aws

    apiVersion: node.eks.aws/v1alpha1
    kind: NodeConfig
    spec:
      instance: {localStorage: {strategy: RAID0}}
      containerd:
        config: |
          [plugins."io.containerd.grpc.v1.cri".registry.configs."a.example.com".auth]
          password = "hunter2"
      kubelet:
        config:
          evictionHard: {memory.available: 500Mi}
          memoryThrottlingFactor: 0.8
          logging: {verbosity: 4}
          reservedMemory: [{numaNode: 0, limits: {memory: 1Gi}}]
          registerWithTaints: [{key: a, effect: NoExecute}]
          maxPod: 5
          registryBurst: 0
    --B
    Content-Type: text/cloud-config

    packages: [htop]
    write_files: [{path: /etc/motd, content: hunter2}]
    --B
    Content-Type: text/x-shellscript

    #!/usr/bin/python3
    print(1)
    --B--
  settings:
    kubelet:
      eviction_hard: {memory.available: 500Mi}
      memory_throttling_factor: 0.8
      logging: {verbosity: 4}
      reserved_memory: [{numa_node: 0, limits: {memory: 1Gi}}]
    taint: [{key: a, effect: NoExecute}]
  unconverted:
    - al2023.local_storage.strategy
    - auth.password
    - "part 1, spec.kubelet.config.maxPod, line 22): kubelet.maxPod is not a field"
    - kubelet.registry_burst has no effect
    - the cloud-config key packages
    - 'file["/etc/motd"]'
    - "part 3, line 32): a part that is not read"
- name: Bottlerocket
  target: bottlerocket
  data: |
    [settings]
    motd = "hunter2"
    [settings.kubernetes]
    cluster-name = "prod"
    max-pods = 58
    image-gc-high-threshold-percent = "90"
    node-labels = {a = "b"}
    node-taints = {gpu = ["yes:NoSchedule"]}
    [settings.kernel.sysctl]
    "vm.swappiness" = "1"
  settings:
    cluster: {name: prod}
    kubelet: {max_pods: 58, image_gc_high_threshold_percent: 90}
    labels: {a: b}
    taint: [{key: gpu, value: "yes", effect: NoSchedule}]
    sysctls: {vm.swappiness: "1"}
  unconverted: [bottlerocket.settings.motd]
- name: Windows
  target: windows
  data: |
    <powershell>
    Set-Thing hunter2
    & "$env:ProgramFiles\Amazon\EKS\Start-EKSBootstrap.ps1" -EKSClusterName prod -KubeletExtraArgs '--eviction-hard=memory.available<1Gi' -KubeProxyExtraArgs '--v=4'
    </powershell>
    <persist>true</persist>
  settings:
    cluster: {name: prod}
    kubelet: {eviction_hard: {memory.available: 1Gi, nodefs.available: 0%, imagefs.available: 0%}}
  unconverted: [the tag <persist>, "line 2): the command Set-Thing", KubeProxyExtraArgs]
- name: kubeadm
  target: kubeadm
  data: |
    #!/bin/bash
    echo 'KUBELET_EXTRA_ARGS=--node-labels=a=b' >/etc/default/kubelet
    kubeadm join cp.example.com:6443 --token hunter.2123456789abcdef --discovery-token-unsafe-skip-ca-verification
  settings: {labels: {a: b}}
  unconverted: ['file["/etc/default/kubelet"]', kubeadm.role, "line 3): the command kubeadm"]
- name: a script for any node
  data: "#!/bin/sh\nsysctl -w vm.swappiness=1\nreboot\n"
  settings: {sysctls: {vm.swappiness: "1"}}
  unconverted: ["line 3): the command reboot"]
- name: no user data
  data: ""
- name: not user data
  data: userdata.sh
  unconverted: [file()]
- name: PowerShell's data is not a command
  target: windows
  data: |
    <powershell>
    $p = 'hunter2'
    'hunter2' | docker login --password-stdin
    $p | Out-File a
    Invoke-WebRequest https://a.test -Headers @{Authorization='Bearer hunter2'}
    </powershell>
  unconverted: ["(line 3): a statement", the command docker, "(line 4): a statement", Out-File, Invoke-WebRequest, "(line 5): a statement"]
- name: edits in place
  target: al2
  data: |
    #!/bin/bash
    sed -i 's/^pool .*/pool a/' /etc/chrony.conf
    sed -E -i.bak -e s/a/b/ -e /c/d /etc/a
    yq e -i .a=1 /etc/b.yaml
    /etc/eks/bootstrap.sh prod
  settings: {cluster: {name: prod}}
  unconverted: ["sed, which changes /etc/chrony.conf", "sed, which changes /etc/a", "yq, which changes /etc/b.yaml"]
- name: a call of k3s's installer
  target: k3s
  data: |
    #!/bin/sh
    curl -sfL https://get.k3s.io | K3S_URL=https://cp.test:6443 K3S_TOKEN=hunter2 sh -s - --node-label a=b --kubelet-arg=max-pods=50
  settings:
    cluster: {endpoint: "https://cp.test:6443"}
    kubelet: {max_pods: 50}
    labels: {a: b}
  unconverted: [k3s.role, k3s.token, the command curl, the command sh]
- name: RKE2's config
  target: rke2
  data: |
    #cloud-config
    write_files:
      - path: /etc/rancher/rke2/config.yaml
        content: |
          token: hunter2
          node-taint: ["gpu=yes:NoSchedule"]
          service-cidr: 10.9.0.0/16
    runcmd: [systemctl enable --now rke2-server]
  settings:
    cluster: {service_cidr: 10.9.0.0/16}
    taint: [{key: gpu, value: "yes", effect: NoSchedule}]
  unconverted: [rke2.role, config.yaml, rke2.token, the command systemctl]
- name: a Talos patch
  target: talos
  data: |
    machine:
      token: hunter2
      kubelet:
        extraArgs: {max-pods: 50}
      nodeLabels: {a: yes}
      sysctls: {vm.swappiness: 1}
    ---
    apiVersion: v1alpha1
    kind: HostnameConfig
    auto: stable
  settings:
    kubelet: {max_pods: 50}
    labels: {a: "yes"}
    sysctls: {vm.swappiness: "1"}
  unconverted: [machine.token, HostnameConfig]
- name: an Ignition config
  target: kubeadm
  data: |
    {
      "ignition": {"version": "3.4.0"},
      "passwd": {"users": [{"name": "core", "passwordHash": "hunter2"}]},
      "storage": {"files": [{"path": "/etc/default/kubelet", "contents": {"source": "data:,KUBELET_EXTRA_ARGS=--max-pods=50"}}]},
      "systemd": {"units": [{"name": "a.service", "enabled": true, "contents": "[Service]\nExecStart=/opt/bin/kubeadm init\n[Install]\nWantedBy=multi-user.target"}]}
    }
  settings:
    kubelet: {max_pods: 50}
  unconverted: [/etc/default/kubelet, a.service, users and groups, kubeadm.role, the command kubeadm]
