# Existing scripts as teams write them: with functions, retries, loops and helper files.
base:
  target: al2
  kubernetes_version: "1.32"
  ignore_checks: [target-ended, max-pods-reserved]
x:
  - &mirror {registry_mirror: [{registry: docker.io, endpoints: ["https://m.test"]}]}
  - &taint [{key: ours, effect: NoSchedule}]
cases:
  - name: a call in a function
    config:
      taint: *taint
      script: [{content: echo ours}]
      existing_user_data: |
        #!/bin/bash
        join() {
          local taints=theirs:NoSchedule
          echo first
          /etc/eks/bootstrap.sh "$1" --kubelet-extra-args "--register-with-taints=$taints"
        }
        join prod
    rendered: [echo first, echo ours, "--register-with-taints=ours:NoSchedule,theirs:NoSchedule'\n}"]
  - name: a local variable ends with its function
    config: {cluster: {name: outer}, existing_user_data: "#!/bin/bash\nc=outer\nf() { local c=inner; }\nf\n/etc/eks/bootstrap.sh $c\n"}
    unchanged: true
  - name: what follows a return may not run
    config: {existing_user_data: "#!/bin/bash\nc=a\nf() { [ -e /x ] && return; c=b; }\nf\n/etc/eks/bootstrap.sh $c\n"}
    problems: [existing-computed cluster name]
  - name: a retry function
    config:
      labels: {a: b}
      script: [{content: echo ours}]
      existing_user_data: |
        #!/bin/bash
        again() { local n=$1; shift; for i in 1 2 3; do "$@" && return; sleep "$n"; done; }
        again 5 yum install -y jq
        again 5 /etc/eks/bootstrap.sh prod
    rendered: ['"$@" && return', yum install, echo ours, "again 5 /etc/eks/bootstrap.sh prod --kubelet-extra-args '--node-labels=a=b'\n", "!000-bootstrap"]
  - {name: a retry that splits its words, config: {labels: {a: b}, existing_user_data: "#!/bin/bash\nagain() { $@ || $@; }\nagain /etc/eks/bootstrap.sh prod\n"}, rendered: [--node-labels=a=b, kubelet-flags.sh]}
  - {name: a retry from elsewhere, config: {labels: {a: b}, existing_user_data: "#!/bin/bash\nretry 3 /etc/eks/bootstrap.sh prod\n"}, rendered: [prod --kubelet-extra-args]}
  - name: steps stay out of a loop
    config: {script: [{content: echo ours}], existing_user_data: "#!/bin/bash\nfor i in 1 2; do /etc/eks/bootstrap.sh prod && break; done\n"}
    rendered: [echo ours, for i in]
  - {name: a function in two branches, config: {labels: {a: b}, existing_user_data: "#!/bin/bash\nf() { /etc/eks/bootstrap.sh p; }\nif a; then f; else f; fi\n"}, rendered: [p --kubelet-extra-args]}
  - {name: steps that only one branch would get, config: {labels: {a: b}, existing_user_data: "#!/bin/bash\nf() { /etc/eks/bootstrap.sh p; }\nif a; then f || b; else f; fi\n"}, rendered: [--node-labels=a=b, kubelet-flags.sh]}
  - {name: a script that is named like a retry, config: {existing_user_data: "#!/bin/bash\necho '/etc/eks/bootstrap.sh $1' >/usr/bin/retry_join\nretry_join p\n"}, unchanged: true}
  - {name: a function that nothing calls, config: {bootstrapped_by: eks, existing_user_data: "#!/bin/bash\nold() { /etc/eks/bootstrap.sh a; }\n"}, problems: [existing-rewritten]}
  - {name: a function that a trap calls, config: {bootstrapped_by: eks, existing_user_data: "#!/bin/bash\nold() { /etc/eks/bootstrap.sh a; }\ntrap old EXIT\n"}, problems: [existing-bootstrap another]}
  - {name: a function that calls itself once, config: {bootstrapped_by: eks, existing_user_data: "#!/bin/bash\nf() { f; }\nf\n"}, problems: [existing-rewritten, existing-computed are followed]}
  - name: a call in a file that the script runs
    config: {existing_user_data: "#!/bin/bash\ncat >/opt/join <<'E'\n#!/bin/bash\n/etc/eks/bootstrap.sh $1 --wrong\nE\nbash /opt/join prod\n"}
    problems: ["existing-bootstrap /opt/join, line 2"]
  - name: flags from a sourced file
    config: {labels: {a: b}, existing_user_data: "#!/bin/bash\necho 'export KUBELET_EXTRA_ARGS=--register-with-taints=t:NoSchedule' >/etc/x\n. /etc/x\n/etc/eks/bootstrap.sh prod\n"}
    rendered: ["'--register-with-taints=t:NoSchedule --node-labels=a=b'"]
  - {name: a sourced file of the image, config: {labels: {a: b}, existing_user_data: "#!/bin/bash\n. /etc/x\n/etc/eks/bootstrap.sh prod\n"}, rendered: [kubelet.flags.d, --node-labels=a=b, "bootstrap.sh prod\n"]}
  - {name: two branches pass as they are, config: {existing_user_data: &branches "#!/bin/bash\nif a; then /etc/eks/bootstrap.sh p --kubelet-extra-args --node-labels=a=b; else /etc/eks/bootstrap.sh p; fi\n"}, unchanged: true}
  - {name: a setting that only one branch has, config: {labels: {a: b}, existing_user_data: *branches}, rendered: [--node-labels=a=b, kubelet-flags.sh]}

  - {name: a sysctl through proc, config: {sysctls: {vm.swappiness: 1}, existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh a\necho 2 >/proc/sys/vm/swappiness\n"}, problems: [conflict vm.swappiness]}
  - {name: sysctls in a loop, config: {sysctls: {vm.swappiness: 1}, existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh a\nfor s in fs.file-max=1 vm.swappiness=2; do sysctl -w $s; done\n"}, problems: [conflict vm.swappiness]}
  - name: a sysctl that may be set
    config: {sysctls: {vm.swappiness: 1}, existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh a\nif b; then sysctl -w vm.swappiness=2; fi\n"}
    rendered: [vm.swappiness=2, sysctl -p]
  - {name: a repeated sysctl, config: {existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh a\ncat >/etc/sysctl.d/a.conf <<E\nfs.file-max=1\nfs.file-max=2\nE\nsysctl --system\n"}, problems: [existing-shadowed line 5) replaces]}

  - {name: a drop-in replaces the flags, config: {labels: {a: b}, existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh a\necho '[Service]\nEnvironment=KUBELET_EXTRA_ARGS=--v=2' >/etc/systemd/system/kubelet.service.d/40.conf\n"}, problems: [overwritten 40.conf]}
  - name: a drop-in adds a flag
    config: {target: al2023, bootstrapped_by: eks, kubelet: {pods_per_core: 2, registry_burst: 3}, existing_user_data: &unit "#!/bin/bash\necho '[Service]\nExecStart=/usr/bin/kubelet $NODEADM_KUBELET_ARGS --pods-per-core=4' >/etc/systemd/system/kubelet.service.d/a.conf\n"}
    problems: [overwritten pods_per_core]
  - {name: and leaves others alone, config: {target: al2023, bootstrapped_by: eks, labels: {a: b}, existing_user_data: *unit}}
  - name: a drop-in through cloud-init-per
    config: {target: al2023, bootstrapped_by: eks, proxy: {https: "http://new.test", no_proxy: ["*"]}, existing_user_data: "#cloud-boothook\ncloud-init-per instance p tee <<E /etc/systemd/system/containerd.service.d/p.conf\n[Service]\nEnvironment=HTTPS_PROXY=http://old.test\nE\n"}
    problems: [overwritten HTTPS_PROXY]
  - name: the literal values of a computed NodeConfig
    config:
      target: al2023
      bootstrapped_by: eks
      kubelet: {pods_per_core: 2}
      labels: {pool: a, free: b}
      existing_user_data: |
        #!/bin/bash
        cat >/etc/eks/nodeadm.d/a.yaml <<E
        spec:
          kubelet:
            config: {podsPerCore: 4}
            flags: [--node-labels=pool=b, "--provider-id=$(id)"]
        E
    problems: [existing-computed nodeadm.d, overwritten pods_per_core, overwritten pool]

  - {name: a copy over a mirror, config: {target: al2023, bootstrapped_by: eks, runtime: *mirror, existing_user_data: &copy "#!/bin/bash\ncp /opt/hosts.toml /etc/containerd/certs.d/docker.io/\n"}, problems: [conflict registry_mirror]}
  - {name: an override outlasts the copy, config: {target: al2023, bootstrapped_by: eks, runtime: *mirror, overrides: [runtime], existing_user_data: *copy}, rendered: [cp /opt, 000-setup, cat >/etc/containerd/certs.d/docker.io/hosts.toml]}
  - {name: a download over a file, config: {target: al2023, bootstrapped_by: eks, file: [{path: /etc/a, content: a}], existing_user_data: "#!/bin/bash\naws s3 cp s3://b/c /etc/a --region d\n"}, problems: [conflict /etc/a]}
  - {name: mirrors in a loop, config: {target: al2023, bootstrapped_by: eks, runtime: *mirror, existing_user_data: "#!/bin/bash\nfor r in quay.io docker.io; do echo >/etc/containerd/certs.d/$r/hosts.toml; done\n"}, problems: [conflict registry_mirror]}
  - {name: mirrors in an open loop, config: {target: al2023, bootstrapped_by: eks, runtime: *mirror, existing_user_data: "#!/bin/bash\nfor r in $(cat /a); do echo >/etc/containerd/certs.d/$r/hosts.toml; done\n"}, problems: [existing-computed registry_mirror]}
  - {name: a backup of a file, config: {target: al2023, bootstrapped_by: eks, file: [{path: /etc/a, content: a}], existing_user_data: "#!/bin/bash\ncp /etc/a /etc/a.bak\n"}}
  - {name: a script block copies over a mirror, config: {target: al2023, bootstrapped_by: eks, runtime: *mirror, script: [{content: *copy}]}, problems: [overwritten registry_mirror]}
  - {name: a script block sets a sysctl again, config: {bootstrapped_by: eks, sysctls: {fs.file-max: 1, fs.aio-max-nr: 1}, script: [{content: "sysctl -w fs.file-max=2 fs.aio-max-nr=1 fs.mount-max=3"}]}, problems: [overwritten fs.file-max]}
  - {name: and through proc, config: {bootstrapped_by: eks, sysctls: {fs.file-max: 1}, script: [{content: "echo 2 >/proc/sys/fs/file-max"}]}, problems: [overwritten fs.file-max]}
  - name: a sysctl that agrees, and may be set again
    config: {sysctls: {fs.file-max: 1}, existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh a\nsysctl -w fs.file-max=1\nif b; then sysctl -w fs.file-max=2; fi\n"}
    rendered: [fs.file-max=2, sysctl -p]
  - {name: a script block fills in a file, config: {bootstrapped_by: eks, file: [{path: /etc/a, content: a}], script: [{content: "envsubst </etc/a >/etc/b && mv /etc/b /etc/a"}]}}
