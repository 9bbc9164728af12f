# A line of a drop-in counts only in its own section.
base: {target: al2, kubernetes_version: "1.32", bootstrapped_by: eks, ignore_checks: [target-ended]}
x:
  - &kubelet /etc/systemd/system/kubelet.service.d/a.conf
  - &limit {rlimit: [{name: nofile, soft: 4096, hard: 4096}]}
  - &proxy {https: "http://new.test", no_proxy: ["*"]}
cases:
  - {name: no section, config: {file: [{path: *kubelet, content: "Environment=A=1\n"}]}, problems: [setting-lost before the first section]}
  - {name: a key in the wrong section, config: {file: [{path: *kubelet, content: "[Unit]\nEnvironment=A=1\n"}]}, problems: ["setting-lost Move it to [Service]"]}
  - {name: a misspelt section, config: {file: [{path: *kubelet, content: "[service]\nEnvironment=A=1\n"}]}, problems: [setting-lost none of]}
  - {name: a lost backslash, config: {file: [{path: *kubelet, content: "[Service]\nExecStartPre=/bin/echo\n  --quiet\n"}]}, problems: [setting-lost not Key=value]}
  - {name: a broken header, config: {file: [{path: *kubelet, content: "[Service] # ours\nEnvironment=A=1\n"}]}, problems: [setting-lost stops reading]}
  - {name: another service, config: {file: [{path: /etc/systemd/system/chronyd.service.d/a.conf, content: "Restart=always\n"}]}, problems: [setting-lost chronyd]}
  - name: a script block without a section
    config: {script: [{content: "echo Environment=A=1 >/etc/systemd/system/kubelet.service.d/a.conf"}]}
    problems: [setting-lost before the first section]
  - name: as Windows saves it
    config: {proxy: *proxy, file: [{path: *kubelet, content: "\ufeff[Service]\r\nEnvironment=A=1 \\\r\n  HTTPS_PROXY=http://old.test\r\n"}]}
    problems: [overwritten gives kubelet]

  - name: a limit in its section is in place
    config: {runtime: *limit, existing_user_data: "#!/bin/bash\necho '[Service]\nLimitNOFILE = 4096' >/etc/systemd/system/containerd.service.d/a.conf\n"}
    rendered: ["!zz-nodeconfig.conf"]
    problems: [existing-rewritten]
  - name: a limit without a section is not in place
    config: {runtime: *limit, existing_user_data: "#!/bin/bash\necho LimitNOFILE=4096 >/etc/systemd/system/containerd.service.d/a.conf\n"}
    problems: [no-effect before the first section]
    rendered: ["LimitNOFILE=4096:4096"]
  - name: nothing in a broken file is in place
    config: {runtime: *limit, existing_user_data: "#!/bin/bash\necho '[Service]\nLimitNOFILE=4096\n[Unit' >/etc/systemd/system/containerd.service.d/a.conf\n"}
    problems: [no-effect stops reading]
    rendered: ["LimitNOFILE=4096:4096"]
  - name: a variable in the wrong section is no conflict
    config: {proxy: *proxy, existing_user_data: "#!/bin/bash\necho '[Unit]\nEnvironment=HTTPS_PROXY=http://old.test' >/etc/systemd/system/containerd.service.d/a.conf\n"}
    problems: ["no-effect Move it to [Service]"]
    rendered: ["HTTPS_PROXY=http://new.test"]

  - name: a file that is written line by line
    config: {runtime: *limit, existing_user_data: "#!/bin/bash\nf=/etc/systemd/system/containerd.service.d/a.conf\necho '[Service]' >$f\necho LimitNOFILE=4096 >>$f\n"}
    rendered: ["!zz-nodeconfig.conf"]
    problems: [existing-rewritten]
  - name: a line that is appended to the wrong section
    config: {existing_user_data: "#!/bin/bash\nf=/etc/systemd/system/containerd.service.d/a.conf\necho '[Unit]' >$f\necho LimitNOFILE=4096 >>$f\n"}
    problems: [existing-rewritten, "no-effect Move it to [Service]"]
  - name: a header that is worked out at boot
    config: {existing_user_data: "#!/bin/bash\ncat >/etc/systemd/system/containerd.service.d/a.conf <<E\n$(cat /etc/head)\nLimitNOFILE=4096\nE\n"}
    problems: [existing-rewritten, existing-computed whether systemd reads]
