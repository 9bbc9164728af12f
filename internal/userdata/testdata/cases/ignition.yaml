# Flatcar and Fedora CoreOS. TestIgnitionAppliesEveryCase gives each of these to the real Ignition.
base:
  target: kubeadm
  kubernetes_version: 1.34.3
  os: flatcar
  cluster: {endpoint: "192.0.2.11:6443", certificate_authority: CA_PEM}
  kubeadm: {role: worker, token: abcdef.0123456789abcdef, token_ttl: "0"}
x:
  - &k3s {target: k3s, kubernetes_version: v1.34.7+k3s1, kubeadm: null, cluster: {certificate_authority: null}, k3s: {role: worker, token: hunter2}}
  - &bare {kubeadm: null, cluster: null}
  - &site [{path: /etc/site.conf, content: zone=b}]
cases:
  - name: a worker
    config: {}
    rendered: ["\"3.3.0\"", "/var/lib/nodeconfig/kubeadm.yaml", "/var/lib/nodeconfig/path", "\"enabled\":true,\"name\":\"nodeconfig-bootstrap.service\"", "!/var/lib/nodeconfig/install", "!/var/lib/nodeconfig/containerd/", "!Content-Type"]
    parts: ["[]"]
    kubeadm_files: ["\"volumePluginDir\":\"/var/lib/kubelet/volumeplugins\""]
  - name: an init node moves the folder of volume plugins
    config: {kubeadm: {role: init}, cluster: null}
    kubeadm_config: ["flex-volume-plugin-dir", "/var/lib/kubelet/volumeplugins"]
  - name: but not where kubeadm has dropped it
    config: {kubernetes_version: 1.36.0, kubeadm: {role: init}, cluster: null}
    kubeadm_config: ["!flex-volume-plugin-dir"]
  - name: a CA on Flatcar
    config: {trusted_cas: [CA_PEM]}
    rendered: ["/etc/ssl/certs/nodeconfig-", ".pem\""]
    kubeadm_files: ["update-ca-certificates", "!/usr/local/share"]
  - name: a CA on Fedora CoreOS
    config: {os: fedora_coreos, trusted_cas: [CA_PEM]}
    rendered: ["/etc/pki/ca-trust/source/anchors/nodeconfig-"]
    kubeadm_files: ["update-ca-trust extract"]
  - name: a key beside the certificates
    config: {file: [{path: /etc/ssl/certs/site.key, content: CA_KEY}]}
  - name: runtime settings start from Flatcar's config
    config: {runtime: {max_concurrent_downloads: 7}}
    kubeadm_files: ["CONTAINERD_CONFIG=/etc/containerd/config.toml", "install -D -m 0600 /usr/share/containerd/config.toml"]
  - name: Fedora CoreOS reads the usual one
    config: {os: fedora_coreos, runtime: {max_concurrent_downloads: 7}}
    kubeadm_files: ["!CONTAINERD_CONFIG"]
  - name: a whole config is read too
    config: {file: [{path: /etc/containerd/config.toml, content: "version = 2\n"}]}
    kubeadm_files: ["CONTAINERD_CONFIG"]
    rendered: ["!dpkg"]
  - name: k3s
    config: {<<: *k3s, labels: {a: b}}
    rendered: ["/etc/rancher/k3s/config.yaml.d/", "!/var/lib/nodeconfig/containerd/"]
    preview: ["!hunter2"]
  - name: RKE2
    config: {<<: *bare, os: fedora_coreos, target: rke2, rke2: {role: init}, kubelet: {max_pods: 50}}
    rendered: ["/var/lib/rancher/rke2/agent/etc/kubelet.conf.d/"]
  - name: another os
    config: {os: ubuntu}
    problems: ["value-unusable flatcar"]
  - name: os on EKS
    config: {<<: *bare, target: al2023, bootstrapped_by: eks}
    problems: ["unsupported Remove os"]
  - name: gzip
    config: {gzip: true}
    problems: ["unsupported only on some platforms"]
  - name: no gzip
    config: {gzip: false}
  - name: packages
    config: {kubeadm: {install: true}}
    problems: ["unsupported system extension"]
  - name: a repository
    config: {os: fedora_coreos, kubeadm: {package_repository: "https://m.test"}}
    problems: ["unsupported Fedora CoreOS has no packages"]
  - name: /usr/local on Flatcar
    config: {file: [{path: /usr/local/bin/hook, content: a}]}
    problems: ["node-broken /usr/local/bin/hook is read-only"]
  - name: /lib on Flatcar
    config: {file: [{path: /lib/a.conf, content: a}]}
    problems: ["node-broken read-only"]
  - name: /usr/local on Fedora CoreOS
    config: {os: fedora_coreos, file: [{path: /usr/local/bin/hook, content: a}]}
  - name: /usr on Fedora CoreOS
    config: {os: fedora_coreos, file: [{path: /usr/bin/hook, content: a}]}
    problems: ["node-broken read-only"]
  - name: a new top folder on Fedora CoreOS
    config: {os: fedora_coreos, file: [{path: /data/a, content: a}]}
    problems: ["node-broken read-only"]
  - name: a new top folder on Flatcar
    config: {file: [{path: /data/a, content: a}, {path: /usrs/a, content: ""}, {path: /opt/bin/a, content_base64: /wA=, mode: "0755"}]}
  - name: /run
    config: {file: [{path: /run/a, content: a}]}
    problems: ["setting-lost new file system"]
  - name: setuid
    config: {file: [{path: /opt/bin/a, content: a, mode: "4755"}]}
    problems: ["setting-lost setuid"]
  - name: a script that writes to /usr
    config: {script: [{content: "curl -o /usr/local/bin/a https://a.test"}]}
    problems: ["host-trap read-only"]
  - name: a script that writes to /run
    config: {os: fedora_coreos, script: [{content: "echo a >/run/a; echo b >/dev/null"}]}

  # What existing data is.
  - name: Butane's output is a child
    config: {existing_user_data: '{"ignition": {"version": "3.4.0"}, "passwd": {"users": [{"name": "core", "groups": ["wheel"]}]}, "systemd": {"units": [{"name": "locksmithd.service", "mask": true}]}}'}
    rendered: ["\"merge\":[{\"source\":\"data:;base64,eyJpZ25pdGlvbiI6IHsidmVyc2lvbiI6ICIzLjQuMCJ9LCAicGFzc3dkIjogeyJ1c2VycyI6IFt7Im5hbWUiOiAiY29yZSIsICJncm91cHMiOiBbIndoZWVsIl19XX0sICJzeXN0ZW1kIjogeyJ1bml0cyI6IFt7Im5hbWUiOiAibG9ja3NtaXRoZC5zZXJ2aWNlIiwgIm1hc2siOiB0cnVlfV19fQ==\"}]"]
  - name: Butane's source
    config: {existing_user_data: "variant: flatcar\nversion: 1.1.0\n"}
    problems: ["unreadable ct_config"]
  - name: a cloud-config
    config: {existing_user_data: "#cloud-config\nruncmd: [a]\n"}
    problems: ["unreadable takes only an Ignition config"]
  - name: broken JSON
    config: {existing_user_data: "{\n\"ignition\": {\"version\": \"3.3.0\"},\n}\n"}
    problems: ["unreadable (line 3)"]
  - name: no version
    config: {existing_user_data: '{"ignition": {}}'}
    problems: ["unreadable needs a version"]
  - name: spec 2
    config: {existing_user_data: '{"ignition": {"version": "2.3.0"}}'}
    problems: ["unreadable spec 2"]
  - name: a later spec
    config: {existing_user_data: '{"ignition": {"version": "3.6.0"}}'}
    problems: ["existing-computed later spec"]
  - name: a spec that never was
    config: {existing_user_data: '{"ignition": {"version": "3.2.7"}}'}
    problems: ["unreadable unsupported config version"]
  - name: a byte order mark is taken off
    config: {existing_user_data: "\ufeff{\"ignition\": {\"version\": \"3.3.0\"}}\r\n"}
    rendered: ["eyJpZ25pdGlvbiI6IHsidmVyc2lvbiI6ICIzLjMuMCJ9fQ0K"]
  - name: a misspelt section
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"file": [{"path": "/etc/a", "contents": {"source": "data:,a"}}]}}'}
    problems: ["key-unknown storage.file"]
  - name: overwrite without a source
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"files": [{"path": "/etc/a", "overwrite": true}]}}'}
    problems: ["existing-format storage.files[0].overwrite"]
  - name: a wrong type
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"files": [{"path": "/etc/a", "mode": "0644"}]}}'}
    problems: ["existing-format Ignition would stop"]
  - name: a mode without its zero
    config: {existing_user_data: '{"ignition": {"version": "3.4.0"}, "storage": {"files": [{"path": "/etc/a", "contents": {"source": "data:,a"}, "mode": 644}]}}'}
    problems: ["existing-flaw sticky", "no-effect Write 420"]
  - name: a wrong hash
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"files": [{"path": "/etc/a", "contents": {"source": "data:,a", "verification": {"hash": "sha256-0000000000000000000000000000000000000000000000000000000000000000"}}}]}}'}
    problems: ["existing-format another hash"]
  - name: a remote child
    config: {existing_user_data: '{"ignition": {"version": "3.3.0", "config": {"merge": [{"source": "https://a.test/a.ign"}]}}}'}
    problems: ["existing-computed fetched at boot"]
  - name: an invalid child of its own
    config: {existing_user_data: '{"ignition": {"version": "3.3.0", "config": {"merge": [{"source": "data:,%7B%22ignition%22%3A%20%7B%22version%22%3A%20%223.3.0%22%7D%2C%20%22storage%22%3A%20%7B%22file%22%3A%20%5B%5D%7D%7D"}]}}}'}
    problems: ["key-unknown merge[0].storage.file"]
  - name: its file under /usr
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"files": [{"path": "/usr/bin/a", "contents": {"source": "data:,a"}}]}}'}
    problems: ["node-broken read-only"]
  - name: its file under /run
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"files": [{"path": "/run/a", "contents": {"source": "data:,a"}}]}}'}
    problems: ["no-effect new file system"]
  - name: a masked kubelet
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "kubelet.service", "mask": true}]}}'}
    problems: ["node-broken masked"]
  - name: a masked containerd
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "containerd.service", "mask": true}]}}'}
    problems: ["host-trap no runtime"]
  - name: which k3s does not need
    config: {<<: *k3s, existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "containerd.service", "mask": true}]}}'}

  # Paths that both sides write.
  - name: a file
    config: {file: *site, existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"files": [{"path": "/etc/site.conf", "contents": {"source": "data:,zone=a"}, "mode": 420}]}}'}
    problems: ["conflict /etc/site.conf"]
  - name: the same file
    config: {file: *site, existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"files": [{"path": "/etc/site.conf", "contents": {"source": "data:,zone=b"}, "mode": 420}]}}'}
    rendered: ["!/etc/site.conf"]
  - name: a file that is overridden
    config: {file: *site, overrides: [file], existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"files": [{"path": "/etc/site.conf", "overwrite": true, "contents": {"compression": "gzip", "source": "data:;base64,H4sIAAAAAAACA6vKz0u1TQQAE/+hxQYAAAA="}}]}}'}
  - name: a file of its child
    config: {file: *site, existing_user_data: '{"ignition": {"version": "3.3.0", "config": {"merge": [{"source": "data:,%7B%22ignition%22%3A%20%7B%22version%22%3A%20%223.3.0%22%7D%2C%20%22storage%22%3A%20%7B%22files%22%3A%20%5B%7B%22path%22%3A%20%22/etc/site.conf%22%2C%20%22contents%22%3A%20%7B%22source%22%3A%20%22data%3A%2Ca%22%7D%7D%5D%7D%7D"}]}}}'}
    problems: ["conflict /etc/site.conf"]
  - name: a remote file
    config: {file: *site, existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"files": [{"path": "/etc/site.conf", "contents": {"source": "https://a.test/a"}}]}}'}
    problems: ["conflict /etc/site.conf"]
  - name: a file that it appends to
    config: {file: *site, overrides: [file], existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"files": [{"path": "/etc/site.conf", "append": [{"source": "data:,a"}]}]}}'}
    problems: ["conflict append"]
  - name: a link
    config: {file: *site, existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"links": [{"path": "/etc/site.conf", "target": "/opt/a"}]}}'}
    problems: ["conflict link"]
  - name: a link above
    config: {file: [{path: /etc/site/a, content: a}], existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"links": [{"path": "/etc/site", "target": "/opt"}]}}'}
    problems: ["conflict link"]
  - name: a folder
    config: {file: *site, existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"directories": [{"path": "/etc/site.conf"}]}}'}
    problems: ["conflict to be a folder"]
  - name: a unit
    config: {file: [{path: /etc/systemd/system/a.service, content: "[Service]\nExecStart=/bin/b\n"}], existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "a.service", "enabled": true, "contents": "[Service]\nType=oneshot\nExecStart=/bin/a\n[Install]\nWantedBy=multi-user.target\n"}]}}'}
    problems: ["conflict a.service"]
  - name: a unit that is overridden
    config: {file: [{path: /etc/systemd/system/a.service, content: "[Service]\nExecStart=/bin/b\n"}], overrides: [file], existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "a.service", "enabled": true, "contents": "[Service]\nType=oneshot\nExecStart=/bin/a\n[Install]\nWantedBy=multi-user.target\n"}]}}'}
  - name: a sysctl
    config: {sysctls: {vm.max_map_count: "600000"}, existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"files": [{"path": "/etc/sysctl.d/90-a.conf", "contents": {"source": "data:,vm.max_map_count=1000000%0A"}}]}}'}
    problems: ["conflict vm.max_map_count"]
  - name: a proxy in a drop-in
    config: {proxy: {https: "http://p.test:3128", no_proxy: [192.0.2.11]}, existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "containerd.service", "dropins": [{"name": "10-a.conf", "contents": "[Service]\nEnvironment=HTTPS_PROXY=http://q.test:3128\n"}]}]}}'}
    problems: ["conflict q.test"]
  - name: another config of containerd
    config: {runtime: {max_concurrent_downloads: 7}, existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "containerd.service", "dropins": [{"name": "10-a.conf", "contents": "[Service]\nEnvironment=CONTAINERD_CONFIG=/etc/own.toml\n"}]}]}}'}
    problems: ["conflict another file"]
  - name: a mount that hides the runner
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "var-lib-nodeconfig.mount", "enabled": true, "contents": "[Mount]\nWhat=/dev/sdb\nWhere=/var/lib/nodeconfig\n[Install]\nWantedBy=local-fs.target\n"}]}}'}
    problems: ["setting-lost storage.filesystems"]
  - name: a file system that nothing mounts
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"filesystems": [{"device": "/dev/sdb", "format": "ext4", "path": "/var"}]}}'}
    problems: ["setting-lost with_mount_unit"]
  - name: a file system with its unit
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"filesystems": [{"device": "/dev/sdb", "format": "ext4", "path": "/var"}]}, "systemd": {"units": [{"name": "var.mount", "enabled": true, "contents": "[Mount]\nWhat=/dev/sdb\nWhere=/var\n[Install]\nWantedBy=local-fs.target\n"}]}}'}
  - name: k3s's files are written again after a mount
    config: {<<: *k3s, kubelet: {max_pods: 50}, existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "var-lib-rancher.mount", "enabled": true, "contents": "[Mount]\nWhat=/dev/sdb\nWhere=/var/lib/rancher\n[Install]\nWantedBy=local-fs.target\n"}]}}'}

  # Its units.
  - name: the runner waits for those that do not need the cluster
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "fetch.service", "enabled": true, "contents": "[Service]\nType=oneshot\nExecStart=/usr/bin/curl -o /opt/bin/kubectl https://a.test/kubectl\n[Install]\nWantedBy=multi-user.target\n"}, {"name": "cni.service", "enabled": true, "contents": "[Service]\nType=oneshot\nExecStart=/bin/sh -c \"until kubectl apply -f /opt/cni.yaml; do sleep 1; done\"\n[Install]\nWantedBy=multi-user.target\n"}, {"name": "then.service", "enabled": true, "contents": "[Unit]\nAfter=cni.service\n[Service]\nType=oneshot\nExecStart=/bin/a\n[Install]\nWantedBy=multi-user.target\n"}]}}'}
    rendered: ["After=fetch.service basic.target"]
  - name: a call in a unit stays as it is
    config: {<<: *bare, existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "kubeadm.service", "enabled": true, "contents": "[Service]\nType=oneshot\nEnvironment=AT=192.0.2.11:6443\nExecStart=/usr/bin/kubeadm join ${AT} --token abcdef.0123456789abcdef --discovery-token-unsafe-skip-ca-verification --node-name %H\n[Install]\nWantedBy=multi-user.target\n"}]}}'}
    unchanged: true
    preview: ["role: worker"]
  - name: with a byte order mark it would not
    config: {<<: *bare, existing_user_data: "\ufeff{\"ignition\": {\"version\": \"3.3.0\"}, \"systemd\": {\"units\": [{\"name\": \"kubeadm.service\", \"enabled\": true, \"contents\": \"[Service]\\nType=oneshot\\nEnvironment=AT=192.0.2.11:6443\\nExecStart=/usr/bin/kubeadm join ${AT} --token abcdef.0123456789abcdef --discovery-token-unsafe-skip-ca-verification --node-name %H\\n[Install]\\nWantedBy=multi-user.target\\n\"}]}}\n"}
    problems: ["existing-format byte order mark"]
  - name: it takes a label
    config: {<<: *bare, labels: {a: b}, existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "kubeadm.service", "enabled": true, "contents": "[Service]\nType=oneshot\nEnvironment=AT=192.0.2.11:6443\nExecStart=/usr/bin/kubeadm join ${AT} --token abcdef.0123456789abcdef --discovery-token-unsafe-skip-ca-verification --node-name %H\n[Install]\nWantedBy=multi-user.target\n"}]}}'}
    rendered: ["Requires=nodeconfig-before-call.service", "\"name\":\"kubeadm.service\"", "nodeconfig-joined.service"]
  - name: and a mirror
    config: {<<: *bare, runtime: {registry_mirror: [{registry: docker.io, endpoints: ["https://m.test"]}]}, existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "kubeadm.service", "enabled": true, "contents": "[Service]\nType=oneshot\nEnvironment=AT=192.0.2.11:6443\nExecStart=/usr/bin/kubeadm join ${AT} --token abcdef.0123456789abcdef --discovery-token-unsafe-skip-ca-verification --node-name %H\n[Install]\nWantedBy=multi-user.target\n"}]}}'}
    rendered: ["Requires=nodeconfig-before-call.service", "After=kubeadm.service basic.target"]
  - name: its config of containerd is not read
    config: {<<: *bare, existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "kubeadm.service", "enabled": true, "contents": "[Service]\nType=oneshot\nEnvironment=AT=192.0.2.11:6443\nExecStart=/usr/bin/kubeadm join ${AT} --token abcdef.0123456789abcdef --discovery-token-unsafe-skip-ca-verification --node-name %H\n[Install]\nWantedBy=multi-user.target\n"}]}, "storage": {"files": [{"path": "/etc/containerd/config.toml", "contents": {"source": "data:,version%20=%202%0A"}}]}}'}
    problems: ["runtime-version SystemdCgroup", "no-effect CONTAINERD_CONFIG"]
  - name: k3s's installer
    config: {<<: *bare, target: k3s, existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "k3s-install.service", "enabled": true, "contents": "[Service]\nType=oneshot\nEnvironment=\"K3S_URL=https://192.0.2.11:6443\" K3S_TOKEN=hunter2 INSTALL_K3S_SKIP_DOWNLOAD=true\nExecStart=/usr/bin/sh -c \"/opt/k3s-install.sh --node-label a=1\"\n[Install]\nWantedBy=multi-user.target\n"}]}, "storage": {"files": [{"path": "/opt/k3s-install.sh", "mode": 493, "contents": {"source": "https://get.k3s.io"}}]}}'}
    unchanged: true
    preview: ["role: worker", "!hunter2"]
  - name: and its label
    config: {<<: *bare, target: k3s, labels: {a: "2"}, overrides: [labels], existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "k3s-install.service", "enabled": true, "contents": "[Service]\nType=oneshot\nEnvironment=\"K3S_URL=https://192.0.2.11:6443\" K3S_TOKEN=hunter2 INSTALL_K3S_SKIP_DOWNLOAD=true\nExecStart=/usr/bin/sh -c \"/opt/k3s-install.sh --node-label a=1\"\n[Install]\nWantedBy=multi-user.target\n"}]}, "storage": {"files": [{"path": "/opt/k3s-install.sh", "mode": 493, "contents": {"source": "https://get.k3s.io"}}]}}'}
    problems: ["conflict labels[\"a\"]"]
  - name: on kubeadm
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "k3s-install.service", "enabled": true, "contents": "[Service]\nType=oneshot\nEnvironment=\"K3S_URL=https://192.0.2.11:6443\" K3S_TOKEN=hunter2 INSTALL_K3S_SKIP_DOWNLOAD=true\nExecStart=/usr/bin/sh -c \"/opt/k3s-install.sh --node-label a=1\"\n[Install]\nWantedBy=multi-user.target\n"}]}, "storage": {"files": [{"path": "/opt/k3s-install.sh", "mode": 493, "contents": {"source": "https://get.k3s.io"}}]}}'}
    problems: ["existing-bootstrap k3s"]
  - name: the unit of k3s's system extension
    config: {<<: *bare, target: k3s, kubelet: {max_pods: 50}, existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"links": [{"path": "/etc/systemd/system/multi-user.target.wants/k3s.service", "target": "/usr/local/lib/systemd/system/k3s.service"}]}}'}
    rendered: ["!/var/lib/nodeconfig/install", "Requires=nodeconfig-before-call.service", "\"name\":\"k3s.service\""]
  - name: our steps come between a mount and the call, which gets the proxy
    config: {<<: *bare, target: k3s, kubelet: {max_pods: 50}, proxy: {https: "http://p.test"}, existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "disk.service", "enabled": true, "contents": "[Service]\nType=oneshot\nExecStart=/usr/bin/mount /dev/sdb /var/lib/rancher\n[Install]\nWantedBy=multi-user.target\n"}, {"name": "install.service", "enabled": true, "contents": "[Unit]\nAfter=disk.service\n[Service]\nType=oneshot\nEnvironment=K3S_URL=https://192.0.2.11:6443 K3S_TOKEN=hunter2 INSTALL_K3S_CHANNEL=v1.34\nExecStart=/opt/a.sh\n[Install]\nWantedBy=multi-user.target\n"}]}, "storage": {"files": [{"path": "/opt/a.sh", "mode": 493, "contents": {"source": "https://get.k3s.io"}}]}}'}
    rendered: ["!/var/lib/nodeconfig/install", "EnvironmentFile=/var/lib/nodeconfig/call.env", "network-online.target disk.service"]
  - name: nor for one that waits
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "a.service", "enabled": true, "contents": "[Service]\nType=oneshot\nExecStart=/bin/sh -c \"until systemctl is-active x; do sleep 1; done\"\n[Install]\nWantedBy=multi-user.target\n"}, {"name": "b.service", "enabled": true, "contents": "[Service]\nType=oneshot\nExecStart=/usr/bin/curl --retry 999 https://127.0.0.1:6443/healthz\n[Install]\nWantedBy=multi-user.target\n"}, {"name": "c.service", "enabled": true, "contents": "[Service]\nType=oneshot\nEnvironment=KUBECONFIG=/etc/kubernetes/admin.conf\nExecStart=/opt/bin/flux install\n[Install]\nWantedBy=multi-user.target\n"}]}}'}
    rendered: ["After=basic.target\\n[Service]"]
  - name: a unit that undoes an override in each boot
    config: {sysctls: {vm.max_map_count: "600000"}, overrides: [sysctls], existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "tune.service", "enabled": true, "contents": "[Service]\nType=oneshot\nExecStart=/usr/sbin/sysctl -w vm.max_map_count=1\n[Install]\nWantedBy=multi-user.target\n"}]}}'}
    problems: ["overwritten each boot"]
  - name: one that runs once
    config: {sysctls: {vm.max_map_count: "600000"}, overrides: [sysctls], existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "tune.service", "enabled": true, "contents": "[Unit]\nConditionFirstBoot=yes\n[Service]\nType=oneshot\nExecStart=/usr/sbin/sysctl -w vm.max_map_count=1\n[Install]\nWantedBy=multi-user.target\n"}]}}'}
  - name: beside a call the override follows it
    config: {<<: *bare, sysctls: {vm.max_map_count: "600000"}, overrides: [sysctls], existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "kubeadm.service", "enabled": true, "contents": "[Service]\nType=oneshot\nEnvironment=AT=192.0.2.11:6443\nExecStart=/usr/bin/kubeadm join ${AT} --token abcdef.0123456789abcdef --discovery-token-unsafe-skip-ca-verification --node-name %H\n[Install]\nWantedBy=multi-user.target\n"}, {"name": "tune.service", "enabled": true, "contents": "[Unit]\nConditionFirstBoot=yes\n[Service]\nType=oneshot\nExecStart=/usr/sbin/sysctl -w vm.max_map_count=1\n[Install]\nWantedBy=multi-user.target\n"}]}}'}
    rendered: ["nodeconfig-overrides.service"]
  - name: a unit that writes the config in each boot
    config: {os: fedora_coreos, runtime: {max_concurrent_downloads: 7}, existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "prep.service", "enabled": true, "contents": "[Service]\nType=oneshot\nExecStart=/bin/sh -c \"containerd config default >/etc/containerd/config.toml\"\n[Install]\nWantedBy=multi-user.target\n"}]}}'}
    problems: ["overwritten each boot"]
  - name: a unit with another config
    config: {runtime: {max_concurrent_downloads: 7}, existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "containerd.service", "dropins": [{"name": "a.conf", "contents": "[Service]\nExecStart=\nExecStart=/usr/bin/containerd --config /etc/own.toml\n"}]}]}}'}
    problems: ["conflict /etc/own.toml"]
  - name: a folder under /usr
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"directories": [{"path": "/usr/local/own"}]}}'}
    problems: ["node-broken read-only"]
  - name: no containerd
    config: {existing_user_data: '{"ignition": {"version": "3.3.0"}, "storage": {"links": [{"path": "/etc/extensions/containerd-flatcar.raw", "target": "/dev/null"}]}}'}
    problems: ["host-trap another runtime"]
  - name: a mount behind a link
    config: {os: fedora_coreos, file: [{path: /opt/data/a, content: a}], existing_user_data: '{"ignition": {"version": "3.3.0"}, "systemd": {"units": [{"name": "var-opt-data.mount", "enabled": true, "contents": "[Mount]\nWhat=/dev/sdb\nWhere=/var/opt/data\n[Install]\nWantedBy=local-fs.target\n"}]}}'}
    problems: ["setting-lost /var/opt/data"]
