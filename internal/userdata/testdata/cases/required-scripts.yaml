base:
  target: al2023
  kubernetes_version: 1.34.3
  bootstrapped_by: eks
cases:
  - name: the kubelet waits for a required script
    config: {script: &two [{name: harden, content: echo a, required: true}, {name: report, content: echo b, required: false}]}
    rendered: ["ExecStartPre=/usr/bin/test -e /var/lib/nodeconfig/passed/harden", "!passed/report"]
    preview: [required true, "!echo a"]
  - {name: on AL2, config: {target: al2, kubernetes_version: "1.32", ignore_checks: [target-ended], script: *two}, rendered: [passed/harden]}
  - {name: on kubeadm, config: {target: kubeadm, bootstrapped_by: null, kubeadm: {role: init}, script: *two}, rendered: [passed/harden]}
  - {name: on Windows, config: {target: windows, script: *two}, rendered: ["'001-harden'", "'true'", "'002-report'", "'false'"]}
  - {name: on Bottlerocket, config: {target: bottlerocket, script: *two}, rendered: ["[settings.bootstrap-containers.nodeconfig-harden]", essential = true, mode = "once"]}
  - name: a late script cannot be required
    config: {script: [{content: echo, required: true, phase: after_kubelet}]}
    problems: [value-unusable cannot keep it out]
  - name: a shown script
    config: {script: [{name: a, content: "curl https://a.test/?v=1", show: true}, {name: b, content: echo hunter2, show: false}]}
    preview: ["curl https://a.test/?v=1", "!hunter2"]
  - name: one script is the container's whole user data
    config: {target: bottlerocket, script: [{name: my_tuning.sh, content: "#!/bin/sh\n"}]}
    rendered: ["[settings.bootstrap-containers.nodeconfig-my-tuning-sh]", essential = false, 'user-data = "IyEvYmluL3NoCg=="']
  - name: Bottlerocket has one phase
    config: {target: bottlerocket, script: [{content: echo, phase: after_kubelet}, {content: echo, phase: before_runtime}, {content: echo, phase: before_kubelet}]}
    problems: ["unsupported script[0].phase", "unsupported script[1].phase"]
  - name: a release without a default image
    config: {target: bottlerocket, bottlerocket: {version: 1.30.0}, script: [{content: echo}]}
    problems: [unsupported no image]
  - name: a host's script in a container
    config: {target: bottlerocket, script: [{content: "echo a=1 >/etc/sysctl.d/a.conf\nsystemctl restart a\necho a >/.bottlerocket/rootfs/var/a\n"}]}
    problems: [setting-lost its own /etc/sysctl.d/a.conf, setting-lost no systemd]
  - name: an override frees the kubelet from a script that was required
    config:
      overrides: [script]
      script: [{name: harden, content: echo new, required: false}]
      existing_user_data: |
        #cloud-config
        write_files:
          - path: /etc/systemd/system/kubelet.service.d/zz-nodeconfig-script-harden.conf
            content: "[Service]\nExecStartPre=/usr/bin/test -e /var/lib/nodeconfig/passed/harden\n"
      ignore_checks: [override-unused]
    rendered: [rm -f /etc/systemd/system/kubelet.service.d/zz-nodeconfig-script-harden.conf]
  - name: a container's id has no run of separators
    config: {target: bottlerocket, script: [{name: _01_-_setup., content: echo}]}
    rendered: ["[settings.bootstrap-containers.nodeconfig-01-setup]"]
  - name: AL2's habits in a container
    config: {target: bottlerocket, script: [{content: "yum install -y nfs-utils\necho '10.0.0.1 a' >>/etc/hosts\n/etc/eks/bootstrap.sh prod --kubelet-extra-args --max-pods=110\n"}]}
    problems: [no-effect never reach the host, setting-lost its own /etc/hosts, existing-bootstrap has no bootstrap.sh]
  - name: one script of an earlier container cannot be replaced
    config:
      target: bottlerocket
      script: [{name: a, content: echo changed}]
      overrides: [script]
      existing_user_data: &pair |
        [settings.bootstrap-containers.nodeconfig-a]
        mode = "once"
        essential = true
        user-data = "IyEvYmluL2Jhc2gKL3RtcC9ub2RlY29uZmlnL2EgfHwgdHJ1ZQovdG1wL25vZGVjb25maWcvaGFyZGVuIHx8IGV4aXQgMQo="
    problems: [conflict can only be replaced whole]
  - name: all scripts of an earlier container can
    config: {target: bottlerocket, script: [{name: harden, content: echo new, required: true}, {name: a, content: echo}], overrides: [script], existing_user_data: *pair}
    rendered: ["[settings.bootstrap-containers.nodeconfig-a]", "!nodeconfig-harden"]
