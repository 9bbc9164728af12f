# Existing data that sets up k3s.
base:
  target: k3s
  kubernetes_version: v1.34.7+k3s1
x:
  - &agent |
    #!/bin/bash
    curl -sfL https://get.k3s.io | INSTALL_K3S_VERSION=v1.34.7+k3s1 K3S_URL=https://192.0.2.11:6443 K3S_TOKEN=hunter2 sh -s - \
      --node-label a=1 --node-name=edge --kubelet-arg max-pods=50 --node-taint t=1:NoSchedule
  - &files |
    #cloud-config
    write_files:
      - path: /etc/rancher/k3s/config.yaml
        content: |
          cluster-init: true
          token: hunter2
          node-label: [a=1]
          node-taint: ["t=1:NoSchedule"]
          kubelet-arg: [max-pods=50, cluster-dns=10.43.0.11]
          kube-apiserver-arg: [enable-admission-plugins=AlwaysPullImages, v=2]
      - path: /etc/rancher/k3s/config.yaml.d/site.yaml
        content: |
          node-label+: [b=1]
      - path: /etc/rancher/k3s/registries.yaml
        content: |
          mirrors:
            docker.io: {endpoint: ["https://m.test"]}
            ghcr.io:
          configs:
            m.test: {auth: {username: u, password: 12345}}
    runcmd:
      - curl -sfL https://get.k3s.io | INSTALL_K3S_CHANNEL=v1.34 sh -
  - &worker {role: worker, token: correct-horse}
  - &cluster {endpoint: 192.0.2.11}
cases:
  - {name: an installer's call stays as it is, config: {existing_user_data: *agent}, unchanged: true, preview: ["role: worker", "maxPods: 50", "!hunter2"]}
  - name: also with what it has already
    config: {existing_user_data: *agent, cluster: *cluster, k3s: {role: worker, token: hunter2, node_name: edge, install: true}, labels: {a: "1"}, kubelet: {max_pods: 50}}
    unchanged: true
  - {name: it takes a label and a taint, config: {existing_user_data: *agent, labels: {b: "2"}, taint: [{key: u, effect: NoExecute}]}, rendered: ['"node-label+"', b=2, '"node-taint+"', "!bootstrap.sh", "!nodeconfig/install"]}
  - {name: and a sysctl before the call, config: {existing_user_data: *agent, sysctls: {vm.max_map_count: 262144}}, rendered: [bootstrap.sh before, "!nodeconfig/install"]}
  - name: conflicts
    config: {existing_user_data: *agent, labels: {a: "2"}, kubelet: {max_pods: 60}, k3s: {token: other}}
    problems: [conflict labels, conflict max_pods, conflict token, conflict command line, conflict command line]
  - name: no override beats the command line
    config: {existing_user_data: *agent, overrides: [labels, kubelet, k3s], labels: {a: "2"}, kubelet: {max_pods: 60}, k3s: {node_name: other}}
    problems: [conflict command line, conflict command line, conflict command line]
  - {name: but one beats a variable, config: {existing_user_data: *agent, overrides: [k3s.token], k3s: {token: other}}, rendered: ["token: other"]}
  - name: and a taint, by the kubelet's own flag
    config: {existing_user_data: *agent, overrides: [taint], taint: [{key: t, value: "2", effect: NoSchedule}]}
    rendered: ["register-with-taints=t=2:NoSchedule"]
  - {name: another role, config: {existing_user_data: *agent, k3s: {role: control_plane}}, problems: [conflict run as k3s agent]}
  - {name: another version, config: {kubernetes_version: "1.33", existing_user_data: *agent}, problems: [existing-bootstrap installs v1.34.7]}
  - {name: files stay as they are, config: {existing_user_data: *files, k3s: {role: init}, labels: {a: "1", b: "1"}}, unchanged: true, preview: ["!hunter2", "!12345"], join: ["token: hunter2"]}
  - {name: our drop-in comes last, config: {existing_user_data: *files, labels: {c: "1"}}, rendered: [config.yaml.d/site.yaml-nodeconfig.yaml]}
  - name: an override of a list gives the whole key anew
    config:
      existing_user_data: *files
      overrides: [kubelet, k3s]
      kubelet: {cluster_dns: [10.43.0.12]}
      k3s: {extra_config: {kube-apiserver-arg: [enable-admission-plugins=NodeRestriction]}}
    rendered: ["kube-apiserver-arg:\n        - \"enable-admission-plugins=NodeRestriction\"\n        - \"v=2\"", "kubelet-arg:\n        - \"max-pods=50\"\n        - \"cluster-dns=10.43.0.12\""]
  - name: mirrors are merged into a file of their own
    config: {existing_user_data: *files, runtime: {registry_mirror: [{registry: quay.io, endpoints: [q.test], fallback: false}]}}
    rendered: ['"https://registry-1.docker.io"', "ghcr.io: null", '"https://q.test"', "private-registry: /etc/rancher/k3s/registries-nodeconfig.yaml"]
  - {name: the same mirror, config: {existing_user_data: *files, runtime: {registry_mirror: [{registry: docker.io, endpoints: [m.test/v2]}]}}, unchanged: true}
  - {name: another mirror, config: {existing_user_data: *files, runtime: {registry_mirror: [{registry: docker.io, endpoints: [n.test]}]}}, problems: [conflict registry_mirror]}
  - name: keys that wharfie drops
    config:
      cluster: *cluster
      k3s: *worker
      existing_user_data: |
        #cloud-config
        write_files:
          - path: /etc/rancher/k3s/registries.yaml
            content: |
              mirrors:
                docker.io: {endpoints: ["https://m.test"]}
              configs:
                https://m.test: {auth: {token: hunter2}}
    problems: [key-unknown "endpoints", key-unknown "token", mirror-trap scheme]
  - name: registries with a password from the node
    config:
      cluster: *cluster
      k3s: *worker
      runtime: {registry_mirror: [{registry: quay.io, endpoints: [q.test]}]}
      existing_user_data: |
        #!/bin/bash
        cat >/etc/rancher/k3s/registries.yaml <<EOF
        configs: {m.test: {auth: {username: u, password: "$(cat /p)"}}}
        EOF
    problems: [conflict not known whole]
  - name: a later file replaces a list
    config:
      existing_user_data: |
        #!/bin/bash
        echo 'node-label: [a=1]' >/etc/rancher/k3s/config.yaml
        echo 'node-label: [b=1]' >/etc/rancher/k3s/config.yaml.d/b.yaml
        curl -sfL https://get.k3s.io | INSTALL_K3S_CHANNEL=v1.34 sh -
        echo 'debug: true' >>/etc/rancher/k3s/config.yaml
    problems: [existing-shadowed node-label+, no-effect has started by now]
    unchanged: true
  - name: an item without a value
    config:
      kubelet: {flags: [--v=2]}
      existing_user_data: |
        #!/bin/bash
        echo 'kubelet-arg: [cpu-cfs-quota, max-pods=5, enable-server]' >/etc/rancher/k3s/config.yaml
        curl -sfL https://get.k3s.io | INSTALL_K3S_CHANNEL=v1.34 sh -
    problems: [no-effect cpu-cfs-quota=true]
    rendered: ["- \"enable-server=true\"\n        - \"v=2\""]
  - name: a file that k3s's flags beat
    config:
      kubernetes_version: v1.31.9+k3s1
      kubelet: {shutdown_grace_period: 30s, eviction_hard: {memory.available: 1Gi}}
      existing_user_data: |
        #!/bin/bash
        cat >/etc/kubelet.yaml <<EOF
        {apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, maxPods: 50, evictionHard: {memory.available: 1Gi}}
        EOF
        echo 'kubelet-arg: [config=/etc/kubelet.yaml]' >/etc/rancher/k3s/config.yaml
        curl -sfL https://get.k3s.io | INSTALL_K3S_CHANNEL=v1.31 sh -
    problems: [no-effect beats this file]
    rendered: ['"maxPods":50,"shutdownGracePeriod":"30s"', "memory.available<1Gi", config=/etc/rancher/k3s/kubelet-nodeconfig.yaml]
  - name: flags that k3s works out at boot beat it too
    config:
      kubernetes_version: v1.31.9+k3s1
      existing_user_data: |
        #!/bin/bash
        cat >/etc/kubelet.yaml <<EOF
        {apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, clusterDNS: [169.254.20.10], resolvConf: ""}
        EOF
        echo 'kubelet-arg: [config=/etc/kubelet.yaml]' >/etc/rancher/k3s/config.yaml
        curl -sfL https://get.k3s.io | INSTALL_K3S_CHANNEL=v1.31 sh -
    problems: [no-effect --cluster-dns, no-effect --resolv-conf]
  - name: a file that the data does not hold
    config:
      kubernetes_version: v1.31.9+k3s1
      kubelet: {shutdown_grace_period: 30s}
      existing_user_data: "#!/bin/bash\ncurl -sfL https://get.k3s.io | INSTALL_K3S_CHANNEL=v1.31 sh -s - --kubelet-arg=config=/etc/kubelet.yaml\n"
    problems: [kubelet-managed would not read, conflict no file can change it]
  - name: the kubelet's folder
    config:
      kubelet: {max_pods: 60}
      existing_user_data: |
        #!/bin/bash
        echo '{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, maxPods: 50}' >/var/lib/rancher/k3s/agent/etc/kubelet.conf.d/99-a.conf
        echo 'podPidsLimit: 5000' >/etc/kubelet.yaml
        curl -sfL https://get.k3s.io | INSTALL_K3S_CHANNEL=v1.34 sh -s - --kubelet-arg=config=/etc/kubelet.yaml
    problems: [conflict max_pods, value-missing apiVersion, value-missing kind]
  - name: faults of a command line
    config: {existing_user_data: "#!/bin/bash\ncurl -sfL https://get.k3s.io | K3S_NODE_IP=192.0.2.1 sh -s - server --no-deploy traefik --cluster-init true --disable servicelb\n"}
    problems: [key-unknown no-deploy, no-effect --disable and all after it, no-effect K3S_NODE_IP, existing-computed whichever release]
  - name: a script that is saved first, with its arguments in a variable
    config:
      cluster: {pod_cidr: 10.9.0.0/16}
      existing_user_data: |
        #!/bin/bash
        wget -qO /tmp/i https://get.k3s.io
        export INSTALL_K3S_CHANNEL=v1.34 INSTALL_K3S_NAME=edge INSTALL_K3S_EXEC="server --cluster-cidr '10.8.0.0/16'"
        sh /tmp/i
    problems: [conflict 10.8.0.0/16, conflict command line]
  - name: a call for each kind of server
    config:
      labels: {a: "1"}
      proxy: {https: "http://p.test:3128"}
      existing_user_data: &branches |
        #!/bin/bash
        export INSTALL_K3S_CHANNEL=v1.34 K3S_TOKEN=hunter2
        if [ "$(hostname)" = first ]; then
          curl -sfL https://get.k3s.io | sh -s - server --cluster-init --node-label a=1
        else
          until curl -sfL https://get.k3s.io | sh -s - server --server https://a.test:6443 --kubelet-arg=max-pods=5; do sleep 5; done
        fi
    rendered: ['- "a=1"', k3s.service.d/zz-nodeconfig.conf]
  - {name: a flag of one of them, config: {kubelet: {max_pods: 6}, existing_user_data: *branches}, problems: [conflict command line]}
  - name: a server or an agent
    config:
      labels: {a: "1"}
      existing_user_data: &either |
        #!/bin/bash
        export INSTALL_K3S_CHANNEL=v1.34
        if [ -e /first ]; then curl -sfL https://get.k3s.io | sh -s server; else curl -sfL https://get.k3s.io | sh -s agent; fi
  - {name: takes no server's key, config: {existing_user_data: *either, k3s: {cert_sans: [a.test]}}, problems: [value-unusable one document for each role]}
  - name: a config that is edited at boot
    config:
      kubelet: {max_pods: 60}
      existing_user_data: |
        #!/bin/bash
        echo 'server: https://SERVER' >/etc/rancher/k3s/config.yaml
        sed -i "s/SERVER/$(cat /server)/" /etc/rancher/k3s/config.yaml
        systemctl enable --now k3s-agent
    problems: [existing-computed config.yaml]
    rendered: [max-pods=60]
  - name: a unit of the data's own
    config:
      k3s: {node_name: b}
      existing_user_data: |
        #cloud-config
        write_files:
          - {path: /etc/systemd/system/k3s-agent.service, content: "[Service]\nEnvironment=K3S_TOKEN=hunter2\nExecStart=/opt/k3s agent -s https://a.test:6443 --node-name a\n"}
        runcmd: [systemctl start k3s-agent]
    problems: [conflict node_name, conflict command line]
  - name: a template that repeats a table
    config:
      cluster: *cluster
      k3s: *worker
      existing_user_data: |
        #cloud-config
        write_files:
          - path: /var/lib/rancher/k3s/agent/etc/containerd/config-v3.toml.tmpl
            content: |
              {{ template "base" . }}
              [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc]
              cgroup_writable = true
    problems: [host-trap comes twice]
  - name: a template of its own
    config:
      cluster: *cluster
      k3s: *worker
      runtime: {max_concurrent_downloads: 7}
      existing_user_data: "#!/bin/bash\ncp /opt/t /var/lib/rancher/k3s/agent/etc/containerd/config.toml.tmpl\n"
    problems: [existing-computed template, runtime-version may not read]
  - name: runc as default-runtime
    config: {existing_user_data: "#!/bin/bash\ncurl -sfL https://get.k3s.io | INSTALL_K3S_CHANNEL=v1.34 sh -s - --default-runtime runc\n"}
    problems: [value-invalid finds by itself]
  - name: a disk over the folder
    config:
      cluster: *cluster
      k3s: *worker
      file: [{path: /var/lib/rancher/k3s/agent/images/list.txt, content: a}]
      existing_user_data: "#!/bin/bash\nmount /dev/sdb /var/lib/rancher\n"
    rendered: [/var/lib/nodeconfig/last/001]
  - {name: a call that does not show, config: {labels: {a: b}, existing_user_data: "#!/bin/bash\ncurl -s https://a.test/join | bash\n"}, problems: [existing-computed no call of k3s]}

  - name: on kubeadm it is refused by name
    config:
      target: kubeadm
      existing_user_data: |
        #cloud-config
        write_files:
          - {path: /etc/rancher/k3s/config.yaml, content: "server: https://10.0.0.5:6443\n"}
        runcmd: ["curl -sfL https://get.k3s.io | sh -s - agent"]
    problems: [existing-bootstrap Set target = "k3s"]
  - {name: with a role too, config: {target: kubeadm, kubeadm: {role: init}, existing_user_data: *agent}, problems: [existing-bootstrap Set target = "k3s"]}
  - {name: and on EKS, config: {target: al2023, bootstrapped_by: eks, existing_user_data: *agent}, problems: [existing-bootstrap Set target = "k3s"]}
  - {name: and on RKE2, config: {target: rke2, kubernetes_version: "1.34", rke2: {role: init}, existing_user_data: *agent}, problems: [existing-bootstrap Set target = "k3s"]}
  - {name: kubeadm's data is refused here, config: {existing_user_data: "#!/bin/bash\nkubeadm init\n"}, problems: [existing-bootstrap Set target = "kubeadm"]}
  - name: the installer from a process
    config: {k3s: {role: init, node_name: b}, existing_user_data: "#!/bin/bash\nINSTALL_K3S_CHANNEL=v1.34 bash <(curl -sfL https://get.k3s.io) server --node-name a\n"}
    problems: [conflict node_name, conflict command line]
  - name: and from a substitution
    config: {k3s: {role: init}, existing_user_data: "#!/bin/bash\nINSTALL_K3S_CHANNEL=v1.33 sh -c \"$(curl -sfL https://get.k3s.io)\"\n"}
    problems: [existing-computed command line, existing-bootstrap installs v1.33]
  - name: the installer wants its own token
    config: {k3s: {token: a}, existing_user_data: "#!/bin/bash\ncurl -sfL https://get.k3s.io | INSTALL_K3S_CHANNEL=v1.34 K3S_URL=https://a.test:6443 sh -\n"}
    problems: [existing-bootstrap K3S_TOKEN]
  - name: a reboot starts it
    config: {existing_user_data: "#!/bin/bash\ncurl -sfL https://get.k3s.io | INSTALL_K3S_CHANNEL=v1.34 INSTALL_K3S_SKIP_START=true sh -\nreboot\n"}
    unchanged: true
