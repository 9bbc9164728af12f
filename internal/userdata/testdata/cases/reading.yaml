# Existing data is read as the node reads it, and must not keep what is added from the node.
base: {target: kubeadm, kubernetes_version: 1.34.3}
cases:
  - name: a cloud-config after blank lines
    config: {existing_user_data: "\n\n#cloud-config\nruncmd: [kubeadm init]\n"}
    unchanged: true
  - {name: a script after a blank line, config: {existing_user_data: "\n#!/bin/sh\nkubeadm init\n"}, problems: [existing-format blank line]}
  - {name: a tab at a line's end, config: {kubeadm: &init {role: init}, existing_user_data: "#cloud-config\nhostname: a\ntimezone: UTC\t\n"}, problems: ["unreadable (line 3): This line has a tab"]}
  - {name: tabs in text and comments, config: {existing_user_data: "#cloud-config\n# a\tb\nruncmd:\n- \"echo\ta\"\n- |\n  kubeadm\tinit\n"}, unchanged: true}
  - {name: braces without the header, config: {kubeadm: *init, existing_user_data: "#cloud-config\nhostname: {{ ds.meta_data.hostname }}\n"}, problems: ["unreadable ## template: jinja"]}
  - {name: a last document that is empty, config: {kubeadm: *init, existing_user_data: "#cloud-config\nhostname: a\n---\n"}, problems: ["unreadable (line 3): A second"]}
  - {name: a tab after the document's end, config: {kubeadm: *init, existing_user_data: "#cloud-config\nhostname: a\n...\n\ttimezone: UTC\n"}, problems: [unreadable the rest would be lost]}
  - {name: a tag, config: {kubeadm: *init, existing_user_data: "#cloud-config\nhostname: !Ref Name\n"}, problems: [unreadable YAML tag]}
  - name: an error's own line
    config: {kubeadm: *init, existing_user_data: "#cloud-config\nhostname: a\nruncmd:\n  - echo one\n  - echo two\n final_message: done\n"}
    problems: ["unreadable (line 6): This is not valid YAML: did not find expected key. This line is not indented like"]
  - {name: a quote's own line, config: {kubeadm: *init, existing_user_data: "#cloud-config\na: b\nhostname: \"a\nfqdn: b\n"}, problems: ["unreadable (line 3): This is not valid YAML: found unexpected end of stream. A quote"]}
  - {name: a command that is a boolean, config: {existing_user_data: "#cloud-config\nruncmd: [kubeadm init, true, y]\n"}, problems: [value-type a boolean]}
  - name: a mode without its zero
    config: {existing_user_data: "#cloud-config\nwrite_files: [{path: /a, permissions: 600}, {path: /b, permissions: 0644}, {path: /c, permissions: '600'}]\nruncmd: [kubeadm init]\n"}
    problems: [no-effect mode 1130]
  - {name: a network config, config: {existing_user_data: "#cloud-config\nnetwork: {version: 2}\nruncmd: [kubeadm init]\n"}, problems: [no-effect network]}

  - name: a comment before kubeadm's first document
    config:
      existing_user_data: &commented |
        #!/bin/bash
        cat >/k <<E
        # Managed
        ---
        apiVersion: kubeadm.k8s.io/v1beta4
        kind: ClusterConfiguration
        E
        kubeadm init --config /k
    problems: ["existing-format (line 3): kubeadm exits"]
  - {name: which goes when the config is written again, config: {existing_user_data: *commented, labels: {a: b}}}
  - name: a config as yamlencode writes it
    config:
      kubeadm: *init
      cluster: {pod_cidr: 10.50.0.0/16}
      existing_user_data: |
        #cloud-config
        write_files:
          - path: /k
            content: |
              "apiVersion": "kubeadm.k8s.io/v1beta4"
              "kind": "ClusterConfiguration"
              "networking": {"podSubnet": "10.60.0.0/16"}
    problems: [conflict 10.60.0.0/16]
  - name: a file that only mentions kubeadm's API
    config: {kubeadm: *init, existing_user_data: "#cloud-config\nwrite_files: [{path: /k, content: \"# apiVersion: kubeadm.k8s.io/v1beta4\\na: b\\n\"}]\n"}
    rendered: [/var/lib/nodeconfig/kubeadm.yaml]
  - {name: another version by flag, config: {existing_user_data: "#!/bin/sh\nkubeadm init --kubernetes-version=v1.28.4\n"}, problems: [existing-bootstrap 1.28]}
  - {name: its own version by flag, config: {existing_user_data: "#!/bin/sh\nkubeadm init --kubernetes-version stable-1.34\n"}, unchanged: true}
  - name: a driver that an edited config states
    config:
      kubernetes_version: 1.30.6
      existing_user_data: |
        #!/bin/bash
        containerd config default >/etc/containerd/config.toml
        systemctl restart containerd
        cat >/k <<E
        {apiVersion: kubeadm.k8s.io/v1beta3, kind: ClusterConfiguration}
        ---
        {apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, cgroupDriver: cgroupfs}
        E
        sed -i "s/A/$(cat /a)/" /k
        kubeadm init --config /k
    problems: [existing-computed]

  - name: TOML 1.1 on containerd 2.2
    config:
      kubeadm: *init
      runtime: {containerd_version: 2.2}
      file: &newer
        - path: /etc/containerd/config.toml
          content: |
            version = 2
            [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
            runtime_type = "io.containerd.runc.v2"
            options = {
              SystemdCgroup = true
            }
    problems: ["runtime-combination (line 4): containerd 2.2 exits"]
  - {name: and on 2.4, config: {kubeadm: *init, runtime: {containerd_version: 2.4}, file: *newer}}
  - {name: and on any, config: {kubeadm: *init, file: *newer}, problems: [runtime-version TOML 1.1]}
  - name: in a mirror's file
    config: {target: al2023, bootstrapped_by: eks, file: [{path: /etc/containerd/certs.d/a.test/hosts.toml, content: "host = {\"https://m.test\" = {},}\n"}]}
    problems: [runtime-combination pulls from the origin]
  - name: in a NodeConfig
    config: {target: al2023, bootstrapped_by: module, existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {containerd: {config: 'debug = {level = \"info\",}'}}\n"}
    problems: [existing-format nodeadm stops]
  - name: on Bottlerocket
    config: {target: bottlerocket, bootstrapped_by: eks, existing_user_data: &braces "[settings]\nkubernetes = {\n  max-pods = 20\n}\n"}
    problems: ["existing-format (line 2): Bottlerocket reads TOML 1.0"]
  - {name: which goes when it is written again, config: {target: bottlerocket, bootstrapped_by: eks, existing_user_data: *braces, labels: {a: b}}, rendered: [max-pods = 20]}

  - name: a value after a command that may fail
    config:
      <<: &al2 {target: al2, kubernetes_version: "1.32", ignore_checks: [target-ended]}
      labels: {accelerator: gpu}
      existing_user_data: "#!/bin/bash\nKIND=none\nnvidia-smi && KIND=gpu\n/etc/eks/bootstrap.sh a --kubelet-extra-args \"--node-labels=accelerator=$KIND\"\n"
    problems: [existing-computed worked out at boot]
    rendered: [accelerator=gpu]
  - name: a value that a subshell does not change
    config: {<<: *al2, labels: {a: b}, existing_user_data: "#!/bin/bash\nV=c\n(V=b)\necho | V=b\n/etc/eks/bootstrap.sh a --kubelet-extra-args --node-labels=a=$V\n"}
    problems: [conflict labels]
  - name: an option that beats the exported flags
    config: {<<: *al2, existing_user_data: "#!/bin/bash\nexport KUBELET_EXTRA_ARGS=--v=2\n/etc/eks/bootstrap.sh a --kubelet-extra-args --node-labels=a=b\n"}
    problems: [existing-shadowed KUBELET_EXTRA_ARGS]
  - name: an option that repeats them
    config: {<<: *al2, existing_user_data: "#!/bin/bash\nexport KUBELET_EXTRA_ARGS=--v=2\n/etc/eks/bootstrap.sh a --kubelet-extra-args \"$KUBELET_EXTRA_ARGS --node-labels=a=b\"\n"}
    unchanged: true
  - name: sudo drops them
    config: {<<: *al2, labels: {a: b}, existing_user_data: "#!/bin/bash\nexport KUBELET_EXTRA_ARGS=--node-labels=a=b\nsudo /etc/eks/bootstrap.sh a\n"}
    problems: [no-effect Nothing on this node reads]
    rendered: [bootstrap.sh a --kubelet-extra-args]
  - name: set -a exports them
    config: {<<: *al2, labels: {a: b}, existing_user_data: "#!/bin/bash\nset -a\nKUBELET_EXTRA_ARGS=--node-labels=a=b\n/etc/eks/bootstrap.sh a\n"}
    unchanged: true
  - name: a switch that takes the name
    config: {<<: *al2, existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh --enable-docker-bridge a\n"}
    problems: [existing-bootstrap --enable-docker-bridge, value-missing name]
  - name: an edit of the kubelet's unit
    config:
      kubelet: {max_pods: 60}
      existing_user_data: "#!/bin/bash\nsed -i 's|^ExecStart=/usr/bin/kubelet .*|& --max-pods=30|' /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf\nkubeadm init\n"
    problems: [existing-computed 10-kubeadm.conf, overwritten 10-kubeadm.conf]
  - name: one that takes the flag out
    config: {kubelet: {max_pods: 60}, existing_user_data: "#!/bin/bash\nsed -i -e 's/--max-pods=30//' /lib/systemd/system/kubelet.service\nkubeadm init\n"}
    problems: [existing-computed kubelet.service]
  - name: an edit of the unit that AL2 copies
    config: {<<: *al2, kubelet: {pods_per_core: 8}, existing_user_data: "#!/bin/bash\nsed -i 's#_ARGS#_ARGS --pods-per-core=2#' /etc/eks/containerd/kubelet-containerd.service\n/etc/eks/bootstrap.sh a\n"}
    problems: [existing-computed kubelet-containerd, overwritten kubelet-containerd]
  - name: and of the one that it copies over
    config: {<<: *al2, kubelet: {pods_per_core: 8}, existing_user_data: "#!/bin/bash\nsed -i 's#_ARGS#_ARGS --pods-per-core=2#' /etc/systemd/system/kubelet.service\n/etc/eks/bootstrap.sh a\n"}
    problems: [no-effect is lost]
  - name: a config that is edited by a pattern
    config:
      existing_user_data: |
        #!/bin/bash
        echo '{apiVersion: kubeadm.k8s.io/v1beta4, kind: InitConfiguration, certificateKey: KEY}' >/root/k.yaml
        sed -i "s/KEY/$(cat /k)/" /root/*.yaml
        kubeadm init --config /root/k.yaml
    problems: [existing-computed]
  - {name: a list without the deferred files' module, config: {existing_user_data: "#cloud-config\ncloud_final_modules: [scripts-user]\nwrite_files: [{path: /a, defer: true}]\nruncmd: [kubeadm init]\n"}, problems: [existing-format write_files_deferred]}
  - {name: a remark on Ubuntu's snap, config: {<<: *al2, sysctls: {vm.swappiness: 1}, existing_user_data: "#!/bin/bash\necho restarting kubelet-eks\n/etc/eks/bootstrap.sh a\n"}}
  - name: an edit on AL2023
    config: {target: al2023, bootstrapped_by: module, labels: {a: b}, script: [{content: "perl -pi -e 's/^ExecStart=.*/$& --node-labels=a=c/' /etc/systemd/system/kubelet.service"}]}
    problems: [existing-computed kubelet.service, overwritten labels]
  - name: an append to a typed file
    config: {file: [{path: /etc/a, content: "a\n"}], existing_user_data: "#!/bin/bash\necho a >/etc/a\necho b | tee -a /etc/a\nkubeadm init\n"}
    problems: [conflict other content]
  - name: a config that containerd does not load
    config:
      existing_user_data: &unloaded |
        #!/bin/bash
        apt-get install -y containerd
        cat >/etc/containerd/config.toml <<E
        version = 2
        [plugins."io.containerd.grpc.v1.cri"]
        max_concurrent_downloads = 7
        containerd.runtimes.runc = {runtime_type = "io.containerd.runc.v2", options = {SystemdCgroup = true}}
        E
        systemctl enable --now containerd
        kubeadm init
    problems: [no-effect restart]
  - {name: with an input that repeats it, config: {existing_user_data: *unloaded, runtime: {max_concurrent_downloads: 7}}, problems: [setting-lost restart]}
  - {name: with one for which it is restarted, config: {existing_user_data: *unloaded, runtime: {max_container_log_line_size: 7}}}
  - name: a package that starts nothing
    config: {existing_user_data: "#!/bin/bash\ndnf install -y containerd.io\ncontainerd config default | sed s/a/b/ >/etc/containerd/config.toml\nsystemctl enable --now containerd\nkubeadm init\n"}
    unchanged: true

  - {name: files without a value, config: {kubeadm: *init, existing_user_data: "#cloud-config\nwrite_files: # none\n"}, rendered: ["write_files: []"]}
  - {name: in a template, config: {kubeadm: *init, existing_user_data: "## template: jinja\n#cloud-config\nwrite_files:\n"}, problems: [conflict write_files]}
  - {name: an owner that is made later, config: {kubeadm: *init, existing_user_data: &owned "#cloud-config\nusers: [deploy]\nwrite_files: [{path: /a, owner: 'root:deploy'}]\n"}, problems: [existing-flaw defer]}
  - {name: whose file waits, config: {kubeadm: *init, existing_user_data: "#cloud-config\nusers: [deploy]\nwrite_files: [{path: /a, owner: deploy, defer: true}]\n"}}
  - {name: who is made first, config: {kubeadm: *init, existing_user_data: "#cloud-config\nbootcmd: [useradd deploy]\nwrite_files: [{path: /a, owner: deploy}]\n"}}
  - {name: with no file added, config: {target: al2023, bootstrapped_by: module, labels: {a: b}, existing_user_data: *owned}, problems: [existing-flaw defer], rendered: [a=b]}
  - {name: an empty entry, config: {kubeadm: *init, existing_user_data: "#cloud-config\nwrite_files:\n- \n"}, problems: [value-type empty]}
  - {name: content without a value, config: {kubeadm: *init, existing_user_data: "#cloud-config\nwrite_files: [{path: /a, content: }]\n"}, problems: [existing-format null]}
  - {name: a list without the scripts' module, config: {kubeadm: *init, existing_user_data: "#cloud-config\ncloud_final_modules: [[scripts-per-boot, always]]\n"}, problems: [existing-format cloud_final_modules]}
  - {name: one with it, config: {kubeadm: *init, existing_user_data: "#cloud-config\ncloud_final_modules: [[scripts-user, always]]\n"}}
  - name: a list without the files' module
    config: {target: al2023, bootstrapped_by: module, sysctls: {vm.swappiness: 1}, existing_user_data: "#cloud-config\ncloud_init_modules: [bootcmd]\n"}
    problems: [existing-format write_files]
  - {name: an installer's config, config: {kubeadm: *init, existing_user_data: "#cloud-config\nautoinstall: {version: 1}\n"}, problems: [conflict autoinstall]}
  - name: two names for one file
    config:
      existing_user_data: |
        MIME-Version: 1.0
        Content-Type: multipart/mixed; boundary=B

        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        kubeadm init
        --B
        Content-Type: text/x-shellscript
        Content-Disposition: attachment; filename="part -001"

        #!/bin/bash
        --B--
    problems: [existing-shadowed part-001, value-unusable role]
  - name: the name that a new part would get
    config:
      <<: *al2
      bootstrapped_by: eks
      sysctls: {vm.swappiness: 1}
      existing_user_data: "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/x-shellscript\nContent-Disposition: attachment; filename=part-002\n\n#!/bin/bash\n--B--\n"
    problems: [conflict filename]
  - name: a second source for nodeadm
    config: &own {target: al2023, labels: {a: b}, existing_user_data: "#!/bin/bash\ncurl -o /n https://a.test\nnodeadm init -c file:///n\n"}
    problems: [existing-computed, host-trap v20251023]
  - {name: on a version whose every AMI takes it, config: {<<: *own, kubernetes_version: "1.35"}, problems: [existing-computed]}
  - name: packages behind a proxy
    config: {kubeadm: *init, proxy: &proxy {https: "http://p.test:3128"}, existing_user_data: "#cloud-config\npackages: [jq]\n"}
    rendered: ['Acquire::https::Proxy "http://p.test:3128";', nodeconfig-no-proxy]
  - name: on a host with dnf
    config: {kubeadm: *init, proxy: *proxy, existing_user_data: "#cloud-config\npackages: [jq]\nyum_repos: {a: {baseurl: 'https://a.test'}}\n"}
    problems: [proxy-bypass before_runtime]
  - {name: that apt is given, config: {kubeadm: *init, proxy: *proxy, existing_user_data: "#cloud-config\npackages: [jq]\napt: {proxy: 'http://p.test:3128'}\n"}}
  - name: a client before kubeadm
    config: {kubeadm: *init, existing_user_data: "#cloud-config\nruncmd:\n- export KUBECONFIG=/etc/kubernetes/admin.conf\n- helm install a b\n- kubectl --kubeconfig /etc/kubernetes/admin.conf apply -f /a\n"}
    problems: [script-order after_kubelet, script-order after_kubelet]
  - {name: in a script block, config: {kubeadm: *init, script: [{content: cp /etc/kubernetes/admin.conf /root/a}]}, problems: [script-invalid after_kubelet]}

  - {name: host settings on Ubuntu, config: {<<: *al2, trusted_cas: [CA_PEM], existing_user_data: &ubuntu "#!/bin/bash\n/etc/eks/bootstrap.sh a\nsystemctl restart snap.kubelet-eks.daemon\n"}, problems: [unsupported Ubuntu]}
  - {name: a label on Ubuntu, config: {<<: *al2, labels: {a: b}, existing_user_data: *ubuntu}, rendered: [a=b]}
  - {name: a script for either image, config: {<<: *al2, sysctls: {vm.swappiness: 1}, existing_user_data: "#!/bin/bash\napt-get update || yum update\n/etc/eks/bootstrap.sh a\n"}}
  - name: a sysctl beside a late NodeConfig
    config:
      target: al2023
      bootstrapped_by: module
      sysctls: {vm.swappiness: "10"}
      existing_user_data: "#!/bin/bash\necho vm.swappiness=10 >/etc/sysctl.d/90-a.conf\necho '{apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig}' \"$A\" >/etc/eks/nodeadm.d/a.yaml\n"
    problems: [existing-computed]
  - name: a pod limit with no cap
    config: {target: al2023, bootstrapped_by: module, existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {maxPodsExpression: default_enis * ips_per_eni * 16}}\n"}
    problems: [kubelet-trap no cap]
