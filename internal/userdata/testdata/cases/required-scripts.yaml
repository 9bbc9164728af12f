base:
  target: al2023
  kubernetes_version: 1.34.3
  bootstrapped_by: eks
cases:
  - name: the kubelet waits for a required script
    config: {script: &two [{name: harden, content: echo a}, {name: report, content: echo b, required: false}]}
    rendered: [&gate "ExecStartPre=/usr/bin/test -e /var/lib/nodeconfig-ready-1", per-boot/nodeconfig-ready-1, It is not required, "run /var/lib/nodeconfig/before_kubelet/001-harden", touch /var/lib/nodeconfig-ready-1]
    preview: [required true, "!echo a"]
  - {name: and for a setup step, config: {sysctls: {vm.swappiness: 1}}, rendered: [*gate, "!per-boot", "set -e\n", sysctl -p, touch /var/lib/nodeconfig-ready-1]}
  - {name: and not where there is no step, config: {kubelet: {cpu_cfs_quota: false}, file: [{path: /etc/a, content: a}]}, rendered: ["!ready"]}
  - name: steps outlast an existing script that reboots
    config: {sysctls: {vm.swappiness: 1}, existing_user_data: "#!/bin/bash\nneeds-restarting -r || shutdown -r now\n"}
    rendered: [*gate, per-boot/nodeconfig-ready-1]
  - {name: on AL2, config: {<<: &al2 {target: al2, kubernetes_version: "1.32", ignore_checks: [target-ended]}, script: *two}, rendered: [*gate, per-boot]}
  - {name: kubelet settings alone need no gate on AL2, config: {<<: *al2, kubelet: {cpu_cfs_quota: false}}, rendered: [jq, "!ready"]}
  - name: nor does a call that the failure stops
    config: {<<: *al2, bootstrapped_by: self, sysctls: {vm.swappiness: 1}, existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh prod\n"}
    rendered: [sysctl -p, exit $nodeconfig_status, "!ready"]
  - name: a call in another script does
    config: {<<: *al2, bootstrapped_by: self, sysctls: {vm.swappiness: 1}, existing_user_data: "## template: jinja\n#!/bin/bash\n/etc/eks/bootstrap.sh prod\n"}
    rendered: [*gate]
  - {name: on kubeadm, config: {target: kubeadm, bootstrapped_by: null, kubeadm: {role: init}, script: *two}, rendered: [It is not required, "!nodeconfig-ready"]}
  - name: on kubeadm beside a call in another script
    config: {target: kubeadm, bootstrapped_by: null, script: *two, existing_user_data: "## template: jinja\n#!/bin/bash\nkubeadm init\n"}
    rendered: [ExecStartPre=/usr/bin/test -e /var/lib/nodeconfig/prepared]
  - name: a script block takes the place of an equal part, whose failure would keep no node out
    config:
      script: [{name: harden, content: "#!/bin/sh\ntrue\n"}]
      existing_user_data: "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/x-shellscript\nContent-Disposition: attachment; filename=harden\n\n#!/bin/sh\ntrue\n--b--\n"
    rendered: [*gate, "!filename=harden"]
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
    rendered: ["[settings.bootstrap-containers.nodeconfig-my-tuning-sh]", essential = true, 'user-data = "IyEvYmluL3NoCg=="']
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
