# Existing scripts that install containerd and call kubeadm themselves.
base:
  target: kubeadm
  kubernetes_version: 1.34.3
  labels: {a: b}
x:
  - &mirror {registry_mirror: [{registry: docker.io, endpoints: ["https://m.test"]}]}
  - &init {role: init}
cases:
  - name: a config in two pieces
    config:
      existing_user_data: |
        #!/bin/bash
        cd /root
        cat >k.yaml <<E
        apiVersion: kubeadm.k8s.io/v1beta4
        kind: ClusterConfiguration
        clusterName: theirs
        E
        cat >>k.yaml <<E
        ---
        apiVersion: kubelet.config.k8s.io/v1beta1
        kind: KubeletConfiguration
        maxPods: 200
        E
        kubeadm init --config k.yaml
    kubeadm_config: [a=b, theirs, "maxPods: 200"]
  - name: a config that sed fills in
    config:
      existing_user_data: &filled |
        #cloud-config
        write_files: [{path: /k, content: "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nlocalAPIEndpoint: {advertiseAddress: _IP_}\n"}]
        runcmd: ['sed -i "s/_IP_/$(hostname -i)/" /k', kubeadm init --config /k]
    problems: [existing-computed]
    rendered: [_IP_, kubelet.flags.d]
  - {name: which passes as it is, config: {labels: null, existing_user_data: *filled}, problems: [existing-computed], unchanged: true}
  - name: steps go after an install in the same function
    config:
      runtime: *mirror
      existing_user_data: |
        #!/bin/bash
        main() {
          apt-get install -y containerd
          cat >/k <<E
        apiVersion: kubeadm.k8s.io/v1beta4
        kind: InitConfiguration
        E
          kubeadm init --config /k
        }
        main
    rendered: [apt-get, bootstrap.sh before, kubeadm init]
  - name: and in the same command
    config:
      runtime: *mirror
      existing_user_data: |
        #cloud-config
        write_files: [{path: /k, content: "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n"}]
        runcmd: [apt-get install -y containerd && kubeadm init --config /k]
    rendered: ["containerd && {", bootstrap.sh before, "} && kubeadm init"]
  - name: an install in the same file
    config:
      runtime: *mirror
      existing_user_data: &setup |
        #cloud-config
        write_files:
          - {path: /k, content: "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n"}
          - {path: /usr/local/bin/setup, content: "#!/bin/bash\napt-get install -y containerd\nkubeadm init --config /k\n"}
        runcmd: [echo first, setup]
    rendered: [before-containerd, ExecStartPre]
  - {name: does not matter to a label, config: {existing_user_data: *setup}, rendered: [echo first, first/001, setup]}
  - name: a file that writes the config and uses it
    config: {existing_user_data: "#!/bin/bash\ncat >/s <<'F'\ncat >/k <<E\napiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nE\nkubeadm init --config /k\nF\nbash /s\n"}
    rendered: [kubelet.flags.d]
  - name: a helper that nothing runs
    config: {kubeadm: *init, existing_user_data: "#cloud-config\nwrite_files: [{path: /sbin/rejoin, content: \"#!/bin/bash\\nkubeadm join $1\\n\"}]\nruncmd: [chmod 755 /sbin/rejoin]\n"}
    rendered: [000-bootstrap]
  - name: a helper that a unit runs
    config: {kubeadm: {role: worker}, existing_user_data: "#cloud-config\nwrite_files: [{path: /sbin/rejoin, content: \"#!/bin/bash\\nkubeadm join $1\\n\"}, {path: /etc/systemd/system/a.service, content: ExecStart=/sbin/rejoin}]\n"}
    problems: [existing-computed]
    rendered: [kubelet.flags.d]
  - name: a config for each branch
    config:
      existing_user_data: |
        #cloud-config
        write_files: [{path: /k, content: "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n"}]
        runcmd: [if a; then kubeadm init --config /k; else kubeadm join --config /j; fi]
    rendered: [kubelet.flags.d]
  - name: one config in both branches
    config:
      existing_user_data: |
        #cloud-config
        write_files: [{path: /k, content: "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n"}]
        runcmd: [if a; then, [kubeadm, init, --config, /k], else kubeadm init --config /k -v 2, fi]
    rendered: [if a, first/001, kubeadm, else, first/001, -v 2]
  - name: edits after the call
    config:
      kubelet: {max_pods: 50}
      runtime: *mirror
      existing_user_data: |
        #!/bin/bash
        cat >/k <<E
        apiVersion: kubeadm.k8s.io/v1beta4
        kind: InitConfiguration
        E
        kubeadm init --config /k
        sed -i s/a/b/ /var/lib/kubelet/config.yaml /k
        containerd config default | sed s/c/d/ >/etc/containerd/config.toml
    problems: [existing-computed /var/lib/kubelet/config.yaml, overwritten /etc/containerd/config.toml]
  - name: an override outlasts a command after the call
    config: {sysctls: {fs.file-max: 1}, overrides: [sysctls], existing_user_data: "#!/bin/bash\ncat >/k <<E\napiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nE\nkubeadm init --config /k\nsysctl -w fs.file-max=2\n"}
    rendered: [fs.file-max=2, 000-adjustments, sysctl -p]
  - {name: too many calls, config: {labels: null, existing_user_data: "#!/bin/bash\nfor i in a b c d e f g h i j k l m n o p q; do kubeadm join $i:1 --discovery-file /d; done\n"}, problems: [input-too-large 16]}
  - {name: secrets in flags, config: {labels: null, existing_user_data: "#!/bin/bash\nkubeadm join a:1 --token b --discovery-token-ca-cert-hash c\n"}, problems: [kubeadm-secret bootstrap token, kubeadm-secret Each hash]}
  - name: a drop-in with flags
    config: {kubeadm: *init, kubelet: {max_pods: 50}, existing_user_data: "#!/bin/bash\necho '[Service]\nEnvironment=KUBELET_EXTRA_ARGS=--max-pods=9' >/etc/systemd/system/kubelet.service.d/20.conf\n"}
    problems: [overwritten max_pods]

  - name: inline mirrors in the host's config
    config: {kubeadm: *init, runtime: *mirror, existing_user_data: "#!/bin/bash\ncat >/etc/containerd/config.toml <<E\nversion = 2\n[plugins.'io.containerd.grpc.v1.cri'.registry.mirrors.'quay.io']\nendpoint = ['https://a.test']\nE\n"}
    problems: [runtime-combination inline]
  - name: another driver in the host's config
    config: {kubeadm: *init, runtime: {containerd_version: 1}, existing_user_data: &cgroupfs "#!/bin/bash\ncat >/etc/containerd/config.toml <<E\nversion = 2\n[plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.runc]\nruntime_type = 'io.containerd.runc.v2'\noptions.SystemdCgroup = false\nE\n"}
    problems: [cgroup-driver]
  - {name: which a kubelet may follow, config: {kubeadm: *init, existing_user_data: *cgroupfs}, problems: [runtime-version SystemdCgroup]}
  - {name: containerd's defaults, config: {kubeadm: *init, existing_user_data: &defaults "#!/bin/sh\ncontainerd config default >/etc/containerd/config.toml\n"}, kubeadm_files: [SystemdCgroup = true]}
  - {name: which a script mends, config: {kubeadm: *init, existing_user_data: *defaults, script: [{content: sed -i s/a/b/ /etc/containerd/config.toml}]}, problems: []}
