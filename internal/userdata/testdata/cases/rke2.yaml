# What RKE2 has beside the rules of k3s.
base:
  target: rke2
  kubernetes_version: v1.34.7+rke2r1
  cluster: {endpoint: 192.0.2.11}
  rke2: {role: init, token: correct-horse}
x:
  - &bare {cluster: {endpoint: null}, rke2: {role: null, token: null}}
  - &agent |
    #!/bin/bash
    curl -sfL https://get.rke2.io | INSTALL_RKE2_CHANNEL=v1.34 sh -
    cat >/etc/rancher/rke2/config.yaml <<EOF
    server: https://192.0.2.11:9345
    token: hunter2
    EOF
    systemctl enable rke2-agent.service
    systemctl start rke2-agent.service
cases:
  - name: a worker joins on 9345
    config: {rke2: {role: worker}, labels: {example.com/pool: batch}}
    rendered: [/etc/rancher/rke2/config.yaml.d/, example.com/pool=batch, "https://192.0.2.11:9345", "install rke2 agent rke2-agent v1.34.7+rke2r1"]
    preview: ["!correct-horse"]
  - name: the first server
    config: {rke2: {cert_sans: [api.example.com], extra_config: {cni: [multus, cilium]}}}
    rendered: [rke2-server, 'cni: "multus,cilium"', api.example.com, "!cluster-init"]
    join: ["endpoint: 192.0.2.11:9345", "target: rke2"]
    listening_ports: ['"port":2379', '"port":4240', '"port":9345']
  - {name: 6443 never joins, config: {cluster: {endpoint: "a.test:6443"}, rke2: {role: worker}}, problems: ["port-endpoint port-endpoint:cluster.endpoint"]}
  - {name: the API server's port, config: {ports: {api_server: 8443}}, problems: [unsupported ports.api_server]}
  - {name: the CIS profile prepares the host, config: {rke2: {extra_config: {profile: cis}}}, rendered: ["kernel.panic = 10", "kernel.panic_on_oops = 1", "vm.overcommit_memory = 1", "vm.panic_on_oom = 0", useradd]}
  - {name: a worker needs no user, config: {rke2: {role: worker, extra_config: {profile: cis}}}, rendered: ["kernel.panic = 10", "!useradd"]}
  - {name: the etcd profile needs only that, config: {rke2: {extra_config: {profile: etcd}}}, rendered: [useradd, "!kernel.panic"]}
  - {name: which came later, config: {kubernetes_version: v1.33.1+rke2r1, rke2: {extra_config: {profile: etcd}}}, problems: [value-invalid "cis"]}
  - {name: an old profile, config: {rke2: {extra_config: {profile: cis-1.23}}}, problems: [value-invalid cis-1.23]}
  - {name: which 1.29 has, config: {kubernetes_version: "1.29", rke2: {extra_config: {profile: cis-1.23, cni: calico}}}, rendered: ["kernel.panic = 10"]}
  - {name: CIS against a sysctl, config: {rke2: {extra_config: {profile: cis}}, sysctls: {vm.panic_on_oom: 1}}, problems: [sysctl-guarded vm.panic_on_oom]}
  - {name: CIS without a protected kernel, config: {rke2: {extra_config: {profile: cis, protect-kernel-defaults: false}}}, problems: [kubelet-combination CIS]}
  - {name: static pods elsewhere, config: {kubelet: {static_pod_path: /etc/kubernetes/manifests}}, problems: [kubelet-managed static_pod_path]}
  - {name: fields that RKE2 passes as flags, config: {kubelet: {sync_frequency: 1m, volume_plugin_dir: /v, max_pods: 5}}, rendered: [sync-frequency=1m, volume-plugin-dir=/v, '"maxPods":5']}
  - {name: flags that RKE2 takes itself, config: {kubelet: {flags: [--log-file-max-size=10, --logtostderr=true]}}, rendered: [log-file-max-size=10]}
  - {name: no sysctls without its load balancer, config: {kubelet: {allowed_unsafe_sysctls: [net.core.somaxconn]}}, rendered: ['["net.core.somaxconn"]']}
  - {name: a key of k3s's, config: {rke2: {extra_config: {flannel-backend: none}}}, problems: [key-unknown flannel-backend]}
  - {name: a server's key on a worker, config: {rke2: {role: worker, extra_config: {cni: cilium}}}, problems: [setting-lost would log a warning]}
  - {name: an unknown plugin, config: {rke2: {extra_config: {cni: weave}}}, problems: [value-invalid weave]}
  - {name: multus alone, config: {rke2: {extra_config: {cni: multus}}}, problems: [value-invalid one plugin]}
  - {name: multus second, config: {rke2: {extra_config: {cni: "canal,multus"}}}, problems: [value-invalid one plugin]}
  - {name: two plugins, config: {rke2: {extra_config: {cni: [canal, cilium]}}}, problems: [value-invalid one plugin]}
  - {name: a cloud provider, config: {rke2: {extra_config: {node-external-ip: 198.51.100.7, cloud-provider-config: /c}}}, problems: [value-invalid node-external-ip, value-missing cloud-provider-name]}
  - {name: a cloud that the kubelet lacks, config: {rke2: {extra_config: {cloud-provider-name: azure}}}, problems: [value-invalid harvester]}
  - {name: a pod's variables are secret, config: {rke2: {extra_config: {etcd-extra-env: [KEY=hunter2], control-plane-resource-requests: "etcd-cpu=1,etcd-memory=1Gi"}}}, preview: ["!hunter2", "etcd-memory"]}

  - {name: the unit that starts decides the role, config: {<<: *bare, existing_user_data: *agent}, unchanged: true, preview: ["role: worker"]}
  - {name: it takes the proxy before the installer, config: {<<: *bare, existing_user_data: *agent, proxy: {https: "http://p.test:3128"}}, rendered: [rke2-agent.service.d/zz-nodeconfig.conf]}
  - name: existing data on 6443
    config: {<<: *bare, existing_user_data: "#!/bin/bash\necho '{server: \"https://a.test:6443\", token: a, tls-san: [a]}' >/etc/rancher/rke2/config.yaml\nsystemctl start rke2-agent\n"}
    problems: [port-endpoint 9345, no-effect tls-san]
  - name: the installer keeps no variable
    config: {<<: *bare, existing_user_data: "#!/bin/bash\ncurl -sfL https://get.rke2.io | INSTALL_RKE2_CHANNEL=v1.34 INSTALL_RKE2_TYPE=agent RKE2_URL=https://a.test:9345 sh -\nsystemctl start rke2-agent\n"}
    problems: [no-effect RKE2_URL, value-missing endpoint, value-missing token]
  - name: data that installs and never starts
    config: {<<: *bare, existing_user_data: "#!/bin/bash\ncurl -sfL https://get.rke2.io | INSTALL_RKE2_CHANNEL=v1.34 sh -\n"}
    problems: [existing-rewritten nothing in it starts]
    rendered: [service=rke2-server, "!nodeconfig/install"]
  - {name: on k3s it is refused by name, config: {<<: *bare, target: k3s, kubernetes_version: "1.34", existing_user_data: *agent}, problems: [existing-bootstrap Set target = "rke2"]}
  - name: variables beside the unit
    config: {<<: *bare, existing_user_data: "#!/bin/bash\necho 'RKE2_URL=https://a.test:9345\nRKE2_TOKEN=a' >>/usr/local/lib/systemd/system/rke2-agent.env\nsystemctl start rke2-agent\n"}
    unchanged: true
  - name: the runner takes what a channel installs
    config: {kubernetes_version: v1.34.7+rke2r1, existing_user_data: "#!/bin/bash\ncurl -sfL https://get.rke2.io | INSTALL_RKE2_CHANNEL=v1.34 sh -\n"}
    host_script: ["version=1.34.", "!1.34.7"]
