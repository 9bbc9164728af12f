base:
  target: al2023
  kubernetes_version: 1.34.3
  bootstrapped_by: eks
cases:
  - name: a label and a password
    config:
      labels: {a: b}
      runtime: {registry_auth: [{registry: harbor.test, username: u}]}
      at_boot: {'labels["example.com/life"]': imds /life, 'runtime.registry_auth["harbor.test"].password': "cat /hunter2\r\n"}
    rendered: ['password = "nodeconfig_at_boot_', "--node-labels=a=b,example.com/life=nodeconfig_at_boot_", /etc/eks/kubelet/environment, nodeconfig-logins.timer, "imds /life", "\n/var/lib/nodeconfig/fetch/001\n"]
    preview: ["at_boot:", example.com/life, sha256, "!hunter2"]
  - name: the other spellings of a path
    config:
      runtime: {registry_auth: [{registry: a.test, username: u}, {registry: docker.io, username: u}]}
      at_boot: {labels.example.com/a: echo, "runtime.registry_auth[0].password": echo a, runtime.registry_auth.index.docker.io.password: echo b}
    rendered: ['# labels["example.com/a"]', '# runtime.registry_auth["a.test"].password']
  - name: a whole login
    config: {at_boot: {'runtime.registry_auth["a.test"].username': echo u, 'runtime.registry_auth["a.test"].password': echo p}}
    rendered: ['password = "nodeconfig_at_boot_', 'username = "nodeconfig_at_boot_']
  - name: a password without its user
    config: {at_boot: {'runtime.registry_auth["a.test"].password': echo p}}
    problems: ['value-missing password"]: The registry_auth block for this registry needs a username']
  - name: a user without a password
    config: {runtime: {registry_auth: [{registry: a.test, username: u}]}}
    problems: [value-missing needs a password]
  - name: an input that is given both ways
    config:
      labels: {a: b}
      runtime: {registry_auth: [{registry: a.test, username: u, password: p}]}
      at_boot: {'labels["a"]': echo, 'runtime.registry_auth["a.test"].password': echo}
    problems: ['conflict labels["a"] is set too', "conflict registry_auth[0].password is set too"]
  - {name: an input that is named twice, config: {at_boot: {'labels["a"]': echo, labels.a: echo}}, problems: [conflict names the same input]}
  - name: paths that cannot come at boot
    config: {at_boot: {kubelet.max_pods: echo 1, labels: echo, kubeadm.tokn: echo, "runtime.registry_auth[3].password": echo}}
    problems: [unsupported max_pods, 'unsupported at_boot["labels"]', 'unsupported Did you mean "kubeadm.token"', "unsupported [3]"]
  - name: the key is checked at plan
    config: {at_boot: {'labels["node-role.kubernetes.io/a"]': echo, 'labels["a b"]': echo, kubeadm.token: echo}}
    problems: ["label-reserved at_boot[", "label-invalid at_boot[", 'unsupported at_boot["kubeadm.token"]']
  - name: commands that cannot run
    config: {at_boot: {labels.a: " ", labels.b: "echo 'a"}}
    problems: [value-unusable is empty, value-invalid does not parse]
  - name: a label that the existing data has
    config:
      at_boot: {labels.a: echo}
      existing_user_data: &labelled |
        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec: {kubelet: {flags: [--node-labels=a=b]}}
    problems: [conflict overrides]
  - name: an override of that label
    config: {at_boot: {labels.a: echo}, existing_user_data: *labelled, overrides: ['labels["a"]']}
    rendered: [--node-labels=a=b, --node-labels=a=nodeconfig_at_boot_]
  - name: such a label is not routed
    config: {bootstrapped_by: karpenter, route: true, labels: {b: c}, at_boot: {labels.a: echo}}
    rendered: [--node-labels=a=nodeconfig_at_boot_]
    karpenter: ["labels: b: c", "!labels: a:"]
  - name: on AL2 the kubelet's unit adds the label
    config: {target: al2, kubernetes_version: "1.32", ignore_checks: [target-ended], at_boot: {labels.a: echo}}
    rendered: [kubelet.flags.d/001, " --node-labels=a=nodeconfig_at_boot_"]
  - name: on AL2 the other labels stay in the call
    config: {target: al2, kubernetes_version: "1.32", bootstrapped_by: self, cluster: {name: a}, ignore_checks: [target-ended], labels: {b: c}, at_boot: {labels.a: echo}}
    rendered: [" --node-labels=a=nodeconfig_at_boot_", "--kubelet-extra-args '--node-labels=b=c'"]
  - name: on AL2 a unit that takes no more flags
    config:
      target: al2
      kubernetes_version: "1.32"
      at_boot: {labels.a: echo}
      file: [{path: /etc/systemd/system/kubelet.service.d/9.conf, content: "[Service]\nExecStart=\nExecStart=/usr/bin/kubelet $KUBELET_ARGS\n"}]
    problems: [target-ended, overwritten lacks $KUBELET_EXTRA_ARGS]
  - {name: not on Bottlerocket, config: {target: bottlerocket, at_boot: {labels.a: echo}}, problems: [unsupported apiclient]}
  - {name: not on Windows, config: {target: windows, at_boot: {labels.a: echo}}, problems: [unsupported at_boot]}
  - name: a worker
    config:
      target: kubeadm
      bootstrapped_by: null
      cluster: {endpoint: plane.test, certificate_authority: CA_PEM}
      kubeadm: {role: worker}
      at_boot: {kubeadm.token: cat /token, kubeadm.advertise_address: hostname -i, kubeadm.node_name: hostname -f, labels.a: echo}
    kubeadm_config: ["token: nodeconfig_at_boot_", node-ip, "value: nodeconfig_at_boot_", "name: nodeconfig_at_boot_"]
  - name: a further control plane
    config:
      target: kubeadm
      bootstrapped_by: null
      cluster: {endpoint: plane.test, certificate_authority: CA_PEM}
      kubeadm: {role: control_plane}
      at_boot: {kubeadm.token: cat /token, kubeadm.certificate_key: cat /key, kubeadm.advertise_address: hostname -i}
    kubeadm_config: ["certificateKey: nodeconfig_at_boot_", "advertiseAddress: nodeconfig_at_boot_"]
  - name: an init node with moved ports
    config:
      target: kubeadm
      bootstrapped_by: null
      kubeadm: {role: init}
      ports: {etcd_peer: 12380}
      at_boot: {kubeadm.token: cat /token, kubeadm.advertise_address: hostname -i, kubeadm.node_name: hostname}
    kubeadm_config: ["https://nodeconfig_at_boot_"]
  - name: a worker takes no certificate key
    config:
      target: kubeadm
      bootstrapped_by: null
      cluster: {endpoint: plane.test, certificate_authority: CA_PEM}
      kubeadm: {role: worker}
      at_boot: {kubeadm.token: cat /token, kubeadm.certificate_key: cat /key}
    problems: ['kubeadm-combination at_boot["kubeadm.certificate_key"]']
  - name: a token for a call that is never rewritten
    config:
      target: kubeadm
      bootstrapped_by: null
      existing_user_data: "#!/bin/bash\nkubeadm join plane.test:6443 --token $(cat /token) --discovery-token-unsafe-skip-ca-verification\n"
      at_boot: {kubeadm.node_name: hostname}
    problems: [conflict never rewritten]
  - name: a registry with an IPv6 address
    config: {runtime: {registry_auth: [{registry: "[fd00::1]:5000", username: u}]}, at_boot: {'runtime.registry_auth["[fd00::1]:5000"].password': cat /p}}
    rendered: ["[fd00::1]:5000", 'password = "nodeconfig_at_boot_']
  - name: two logins by their index
    config:
      runtime: {registry_auth: [{registry: a.test, username: u}, {registry: b.test, username: u}]}
      at_boot: {"runtime.registry_auth[0].password": cat /a, "runtime.registry_auth[1].password": cat /b}
    rendered: [cat /a, cat /b]
