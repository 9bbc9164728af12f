# containerd's settings and the files that it reads, tried on AL2023 unless a case says otherwise.
base:
  target: al2023
  kubernetes_version: "1.34"
  bootstrapped_by: eks
x:
  - &kubeadm {target: kubeadm, kubernetes_version: 1.34.3, bootstrapped_by: self, kubeadm: {role: init}}
  - &al2 {target: al2, kubernetes_version: "1.32", ignore_checks: [target-ended]}
  - &mirror [{registry: docker.io, endpoints: [mirror.test]}]
  - &ecr [{registry: docker.io, endpoints: ["https://111122223333.dkr.ecr.us-west-2.amazonaws.com/v2/hub"], override_path: true}]
  - &twoFolders "[plugins.'io.containerd.cri.v1.images'.registry]\nconfig_path = '/etc/containerd/certs.d:/etc/docker/certs.d'"
  - &twoPulls "version = 3\n[plugins.'io.containerd.cri.v1.images']\nmax_concurrent_downloads = 2"
  - &twoPullsV2 "version = 2\n[plugins.'io.containerd.grpc.v1.cri']\nmax_concurrent_downloads = 2"
cases:
  - name: values outside the CRI plugin
    config:
      runtime:
        extra_config: |
          root = "data"
          state = "run"
          disabled_plugins = ["zfs"]
          required_plugins = ["cri"]
          debug = {address = "debug.sock", format = "yaml", level = "verbose"}
          grpc.tcp_address = "localhost"
          metrics.address = "1338"
          timeouts."io.containerd.timeout.shim.load" = "5"
          proxy_plugins.a = {type = "snapshotter", address = "/run/a.sock"}
        sandbox_image: registry.test/pause:1
    problems:
      - value-invalid root
      - value-invalid state
      - value-invalid disabled_plugins
      - value-invalid required_plugins
      - value-invalid debug.address
      - value-invalid debug.format
      - value-invalid debug.level
      - value-invalid tcp_address
      - value-invalid metrics.address
      - value-invalid shim.load
      - value-invalid snapshotter
  - name: values of the CRI plugin
    config:
      runtime:
        containerd_version: 2
        extra_config: |
          [plugins."io.containerd.grpc.v1.cri"]
          cni.ip_pref = "ip6"
          drain_exec_sync_io_timeout = "1"
          image_pull_progress_timeout = "900"
          stream_idle_timeout = "4 hours"
          stream_server_port = "70000"
          [plugins."io.containerd.cri.v1.runtime"]
          containerd.runtimes.runc = {io_type = "pipe", sandboxer = "vm", snapshotter = "overlay", base_runtime_spec = "/etc/spec.json"}
    problems:
      - no-effect GPU
      - value-invalid ip_pref
      - value-invalid drain_exec_sync_io_timeout
      - value-invalid image_pull_progress_timeout
      - value-invalid stream_idle_timeout
      - value-invalid stream_server_port
      - value-invalid io_type
      - value-invalid sandboxer
      - runtime-combination overlayfs
      - host-trap /etc/spec.json
  - name: good values
    config: {runtime: {extra_config: "metrics.address = ':1338'\ndebug.level = 'WARN'\ndisabled_plugins = ['io.containerd.snapshotter.v1.zfs']\n[plugins.'io.containerd.grpc.v1.cri']\nimage_pull_progress_timeout = '15m'"}}
  - {name: the cgroup key of an old shim, config: {<<: *al2, runtime: {extra_config: "[plugins.'io.containerd.grpc.v1.cri']\nsystemd_cgroup = true"}}, problems: [runtime-combination SystemdCgroup]}
  - {name: the state folder as the root, config: {runtime: {sandbox_image: a.test/pause, extra_config: "root = '/run/containerd'"}}, problems: [runtime-combination same folder]}
  - {name: a needed plugin switched off, config: {runtime: {extra_config: "disabled_plugins = ['io.containerd.snapshotter.v1.overlayfs']"}}, problems: [runtime-combination overlayfs]}
  - {name: metrics on the kubelet's port, config: {runtime: {extra_config: "metrics.address = ':10250'"}}, problems: [port-clash]}
  - {name: another socket, config: {runtime: {extra_config: &socket "grpc.address = '/run/runtime/c.sock'"}}, problems: [runtime-combination container_runtime_endpoint]}
  - {name: another socket for both, config: {runtime: {extra_config: *socket}, kubelet: {container_runtime_endpoint: "unix:///run/runtime/c.sock"}}}
  - name: metrics on a host that may have config version 4
    config: {<<: *kubeadm, runtime: {extra_config: "metrics.address = '127.0.0.1:1338'"}}
    kubeadm_files: [io.containerd.server.v1.metrics]
  - {name: a streaming key that a stock host refuses, config: {<<: *kubeadm, runtime: {extra_config: "[plugins.'io.containerd.grpc.v1.cri']\nx509_key_pair_streaming.tls_key_file = '/k'"}}, problems: [key-unchecked enable_tls_streaming]}
  - {name: half of a streaming key pair, config: {runtime: {extra_config: "[plugins.'io.containerd.grpc.v1.cri']\nenable_tls_streaming = true\nx509_key_pair_streaming.tls_key_file = '/k'"}}, problems: [runtime-combination both]}

  - {name: a misspelt snapshotter, config: {runtime: {snapshotter: overlay}}, problems: ['runtime-combination Did you mean "overlayfs"']}
  - {name: soci without its gate, config: {runtime: {snapshotter: soci}}, problems: [runtime-combination FastImagePull]}
  - {name: soci with its gate, config: {runtime: {snapshotter: soci}, al2023: {feature_gates: {FastImagePull: true}}}, problems: [host-trap smaller]}
  - {name: a snapshotter that is plugged in, config: {runtime: {snapshotter: stargz, extra_config: "proxy_plugins.stargz = {type = 'snapshot', address = '/run/s.sock'}"}}}
  - {name: a snapshotter that needs a device, config: {runtime: {snapshotter: devmapper}}, problems: [host-trap devmapper]}
  - {name: a snapshotter that a host may have, config: {<<: *kubeadm, runtime: {snapshotter: overlay}}, problems: [runtime-combination overlayfs]}
  - {name: the GPU handler as the default, config: {runtime: {default_handler: nvidia}}, problems: [host-trap GPU]}
  - {name: a default handler that nothing defines, config: {runtime: {default_handler: crun}}, problems: [runtime-combination no handler]}
  - {name: a shim that containerd 2 lacks, config: {runtime: {containerd_version: 2, handler: [{name: old, type: io.containerd.runc.v1}]}}, problems: [runtime-combination no shim]}
  - {name: a handler with no type, config: {runtime: {extra_config: "[plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.a]\npod_annotations = ['a']"}}, problems: [runtime-combination runtime_type]}

  - name: several CNI folders
    config: {runtime: {containerd_version: 2, extra_config: &binDirs "[plugins.'io.containerd.cri.v1.runtime'.cni]\nbin_dirs = ['/opt/cni/bin', '/opt/more']"}}
    rendered: ['bin_dir = ""']
  - name: several CNI folders in existing data
    config: {runtime: {containerd_version: 2}, existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {containerd: {config: \"plugins.'io.containerd.cri.v1.runtime'.cni.bin_dirs = ['/opt/more']\"}}"}
    problems: [runtime-combination bin_dir]

  - {name: a mirror on the image's own way of pulling, config: {runtime: {registry_mirror: *mirror}}, rendered: ["!config_path"]}
  - {name: a mirror with layers kept, config: {runtime: {registry_mirror: *mirror, discard_unpacked_layers: false}}, rendered: ['config_path = "/etc/containerd/certs.d"']}
  - {name: a mirror that two folders would bypass, config: {<<: *kubeadm, runtime: {containerd_version: 2, registry_mirror: *mirror, extra_config: *twoFolders}}, problems: [mirror-unused config_path]}
  - {name: two folders with a local pull, config: {<<: *kubeadm, runtime: {containerd_version: 2, registry_mirror: *mirror, extra_config: *twoFolders, discard_unpacked_layers: true}}}
  - name: an existing mirror that two folders bypass
    config:
      existing_user_data: |
        Content-Type: multipart/mixed; boundary="B"
        MIME-Version: 1.0

        --B
        Content-Type: application/node.eks.aws

        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec: {containerd: {config: "plugins.'io.containerd.cri.v1.images'.discard_unpacked_layers = false"}}
        --B
        Content-Type: text/x-shellscript

        #!/bin/bash
        echo '[host."https://mirror.test"]' >/etc/containerd/certs.d/docker.io/hosts.toml
        --B--
    problems: [mirror-trap config_path]
  - {name: private ECR as a mirror, config: {runtime: {registry_mirror: *ecr}}, problems: [mirror-unused ECR]}
  - {name: private ECR with a password, config: {runtime: {registry_mirror: *ecr, registry_auth: [{registry: 111122223333.dkr.ecr.us-west-2.amazonaws.com, username: AWS, password: p}]}}, problems: [login-expires aws ecr get-login-password]}
  - {name: a mirror beside soci, config: {runtime: {registry_mirror: *mirror}, al2023: {feature_gates: {FastImagePull: true}}}, problems: [mirror-trap FastImagePull]}
  - {name: a misspelt hosts file, config: {file: [{path: /etc/containerd/certs.d/a.test/hosts.toml, content: "[host.'https://m.test']\nskipverify = true"}]}, problems: [mirror-unused skip_verify]}
  - {name: a hosts file in another folder, config: {file: [{path: /etc/containerd/hosts.d/a.test/hosts.toml, content: "[host.'https://m.test']"}]}, problems: [mirror-unused hosts.d]}
  - {name: a hosts file that a stock host does not use, config: {<<: *kubeadm, file: [&hosts {path: /etc/containerd/certs.d/a.test/hosts.toml, content: "[host.'https://m.test']"}]}, kubeadm_files: ['config_path = "/etc/containerd/certs.d"']}
  - {name: and in another folder, config: {<<: *kubeadm, file: [{path: /etc/docker/certs.d/a.test/hosts.toml, content: "[host.'https://m.test']"}]}, problems: [mirror-trap stock]}
  - {name: a hosts file with a byte order mark, config: {file: [{path: /etc/containerd/certs.d/a.test/hosts.toml, content_base64: 77u/W2hvc3QuJ2h0dHBzOi8vbS50ZXN0J10=}]}, problems: [setting-lost BOM]}
  - {name: a hosts file with an API root, config: {file: [{<<: *hosts, content: "[host.'https://m.test/v2/hub']"}]}, problems: [mirror-unused override_path]}
  - {name: a hosts file under Docker Hub's host name, config: {file: [{<<: *hosts, path: /etc/containerd/certs.d/registry-1.docker.io/hosts.toml}]}, problems: [mirror-unused named docker.io]}
  - {name: a hosts file by another name, config: {file: [{<<: *hosts, path: /etc/containerd/certs.d/a.test/host.toml}]}, problems: [setting-lost only hosts.toml]}
  - {name: a hosts file that a script puts in place, config: {file: [{<<: *hosts, path: /opt/stage/hosts.toml}], script: [{content: cp /opt/stage/hosts.toml /etc/containerd/certs.d/a.test/}]}}
  - {name: a registry's own host is no mirror, config: {file: [{<<: *hosts, content: "[host.'https://a.test']"}], al2023: {feature_gates: {FastImagePull: true}}}}
  - {name: inline mirrors, config: {runtime: {extra_config: "[plugins.'io.containerd.grpc.v1.cri'.registry.mirrors.'a.test']\nendpoint = ['https://m.test']"}}, problems: [runtime-combination inline]}

  - {name: a pause image in private ECR, config: {runtime: {sandbox_image: &pause "111122223333.dkr.ecr.us-west-2.amazonaws.com/pause:3.10"}}, problems: [node-broken ECR]}
  - {name: which AL2 pulls ahead, config: {<<: *al2, runtime: {sandbox_image: *pause}}}
  - {name: a root without the pause image, config: {runtime: {extra_config: &root "root = '/mnt/data/containerd'"}}, problems: [node-broken pause]}
  - {name: a root that gets a copy, config: {runtime: {extra_config: *root}, script: [{content: "cp -a /var/lib/containerd /mnt/data/"}]}}
  - {name: a disk over the pause image, config: {existing_user_data: "#cloud-config\nmounts: [[/dev/xvdb, /var/lib/containerd, xfs]]"}, problems: [existing-rewritten, host-trap /var/lib/containerd]}
  - {name: a disk over its parent, config: {script: [{content: "mount /dev/xvdb /var/lib"}]}, problems: [node-broken /var/lib/containerd]}
  - {name: a disk and a pull of something else, config: {script: [{content: "mount /dev/xvdb /var/lib/containerd; systemctl start containerd; ctr images pull a.test/b:1; tar -xf a.tar -C /"}]}, problems: [node-broken /var/lib/containerd]}
  - {name: mounts that hide nothing, config: {script: [{content: "mount -o remount,nodev /var; mount --make-rshared /var/lib; mount --bind /var/lib /var/lib"}]}}
  - {name: a copy by relative paths, config: {script: [{content: "cd /var/lib; mv containerd old; mount /dev/xvdb /var/lib/containerd; cp -a old/. containerd/"}]}}
  - {name: a tag that the local pause image lacks, config: {runtime: {sandbox_image: "localhost/kubernetes/pause:3.10"}}, problems: [node-broken latest]}
  - {name: a disk and another pause image, config: {script: [{content: "mount /dev/xvdb /var/lib/containerd"}], runtime: {sandbox_image: "registry.k8s.io/pause:3.10"}}}

  - {name: one more mount, config: {al2023: {base_runtime_spec: {mounts: [{destination: /etc/ca, source: /etc/pki, type: bind, options: [rbind, ro]}]}}}, rendered: [/dev/pts, /etc/ca]}
  - {name: one more mount in existing data, config: {existing_user_data: "--- {apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {containerd: {baseRuntimeSpec: {mounts: [{destination: /a}]}}}}"}, problems: [runtime-combination /proc]}
  - {name: a mount over the image's, config: {al2023: {base_runtime_spec: {mounts: [{destination: /dev, source: tmpfs, type: tmpfs}]}}}, rendered: [/dev/pts]}
  - {name: a limit without its prefix, config: {existing_user_data: "--- {apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {containerd: {baseRuntimeSpec: {process: {rlimits: [{type: NOFILE, soft: 1, hard: 1}]}}}}}"}, problems: [value-invalid RLIMIT_NOFILE]}
  - {name: variables as a map, config: {al2023: {base_runtime_spec: {process: {env: {TZ: UTC}}}}}, problems: [value-type list]}
  - {name: a misspelt key deep in the spec, config: {al2023: {base_runtime_spec: {linux: {sysctls: {a: b}}}}}, problems: [key-unknown sysctls]}
  - name: a spec file with limits alone
    config: {<<: *al2, runtime: {extra_config: "plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.runc.base_runtime_spec = '/etc/spec.json'"}, file: [{path: /etc/spec.json, content: '{"process": {"rlimits": []}}'}]}
    problems: [no-effect GPU, node-broken /proc]

  - {name: an import with another value, config: {runtime: {max_concurrent_downloads: 8}, file: [&import {path: /etc/containerd/conf.d/a.toml, content: *twoPulls}]}, problems: [overwritten a.toml]}
  - {name: an import with the same value, config: {runtime: {max_concurrent_downloads: 2}, file: [*import]}}
  - {name: an import is checked, config: {runtime: &migrated {max_concurrent_downloads: 2}, file: [{path: /etc/containerd/conf.d/a.toml, content: "version = 3\r\n\r\n[metrics]\r\naddress = '1338'\r\n"}]}, problems: [value-invalid metrics.address]}
  - {name: an import with a byte order mark, config: {runtime: *migrated, file: [{path: /etc/containerd/conf.d/a.toml, content_base64: 77u/dmVyc2lvbiA9IDM=}]}, problems: [runtime-combination BOM]}
  - {name: an import of version 2 over a migrated config, config: {runtime: *migrated, file: [{<<: *import, content: *twoPullsV2}]}, problems: [setting-lost main file]}
  - {name: conf.d beside nodeadm's own config, config: {file: [*import]}, problems: [setting-lost no imports]}
  - {name: conf.d beside a config of version 3, config: {runtime: {containerd_version: 2, snapshotter: native}, file: [*import]}, problems: [setting-lost no imports]}
  - name: conf.d by name
    config: {runtime: {containerd_version: 2, snapshotter: native, extra_config: "imports = ['/etc/containerd/conf.d/*.toml']"}, file: [*import]}
  - {name: conf.d on a host with containerd 1, config: {<<: *kubeadm, runtime: {containerd_version: 1}, file: [{<<: *import, content: *twoPullsV2}]}, problems: [runtime-version stock]}
  - name: an import that replaces AL2's CRI table
    config: {<<: *al2, file: [{path: /etc/containerd/config.d/a.toml, content: *twoPullsV2}]}
    problems: [node-broken whole table, cgroup-driver SystemdCgroup]
  - name: a file in place of an existing NodeConfig's config
    config:
      existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {containerd: {config: 'oom_score = 1'}}"
      file: [{path: /etc/containerd/config.toml, content: &whole "version = 2\n[plugins.'io.containerd.grpc.v1.cri']\nregistry.config_path = '/etc/hosts.d'\ncontainerd.runtimes.runc = {runtime_type = 'io.containerd.runc.v2', options.systemdCgroup = true}"}]
    problems: [setting-lost is lost]
  - {name: a mirror takes the place of a file's folder, config: {<<: *kubeadm, runtime: {registry_mirror: *mirror}, file: [{path: /etc/containerd/config.toml, content: *whole}]}, problems: [mirror-unused is lost]}
  - {name: AL2's folder on AL2023, config: {runtime: *migrated, file: [{path: /etc/containerd/config.d/a.toml, content: *twoPulls}]}, problems: [setting-lost conf.d]}
  - {name: AL2023's folder on AL2, config: {<<: *al2, file: [{path: /etc/containerd/conf.d/a.toml, content: *twoPullsV2}]}, problems: [setting-lost config.d]}
  - name: a file without a version
    config: {<<: *kubeadm, runtime: {containerd_version: 1}, file: [{path: /etc/containerd/config.toml, content: "[plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.runc]\nruntime_type = 'io.containerd.runc.v2'\noptions.SystemdCgroup = true"}]}
    problems: [setting-lost version = 2, cgroup-driver SystemdCgroup]
  - name: a key that containerd 2 does not migrate
    config: {<<: *kubeadm, runtime: {containerd_version: 2}, file: [{path: /etc/containerd/config.toml, content: "version = 2\nplugins.'io.containerd.grpc.v1.cri'.containerd.snapshotter = 'native'"}]}
    problems: [setting-lost no handler]
  - name: an import that containerd 1 would not merge
    config: {<<: *kubeadm, runtime: {extra_config: "imports = ['/etc/containerd/conf.d/*.toml']"}, file: [{<<: *import, content: *twoPullsV2}]}
    problems: [runtime-version whole table]
  - name: runc's options alone
    config: {<<: *kubeadm, runtime: {containerd_version: 1}, file: [{path: /etc/containerd/config.toml, content: &options "version = 2\n[plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.runc.options]\nSystemdCgroup = true"}]}
    kubeadm_files: ['runtime_type = "io.containerd.runc.v2"']
  - name: where the provider makes no edit
    config: {kubernetes_version: "1.29", file: [{path: /etc/containerd/config.toml, content: *options}]}
    problems: [runtime-combination runtime_type]
  - {name: which containerd 2 completes, config: {<<: *kubeadm, runtime: {containerd_version: 2}, file: [{path: /etc/containerd/config.toml, content: *options}]}}
  - name: an old table after the default config
    config: {<<: *kubeadm, runtime: {containerd_version: 2}, existing_user_data: "#!/bin/bash\ncontainerd config default >/etc/containerd/config.toml\ncat >>/etc/containerd/config.toml <<E\n[plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.runc.options]\nSystemdCgroup = true\nE\n"}
    problems: [no-effect config.toml]
  - {name: a config version that the image lacks, config: {runtime: *migrated, file: [{path: /etc/containerd/conf.d/a.toml, content: "version = 4"}]}, problems: [key-version above 3]}
  - name: keys that containerd 1.6 lacks
    config:
      <<: *kubeadm
      runtime:
        containerd_version: 1.6
        extra_config: |
          [plugins."io.containerd.grpc.v1.cri"]
          cdi_spec_dirs = ["/etc/own"]
          cni.setup_serially = true
          drain_exec_sync_io_timeout = "9s"
          enable_cdi = true
          image_pull_progress_timeout = "9m"
          image_pull_with_sync_fs = true
          [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
          privileged_without_host_devices = true
          privileged_without_host_devices_all_devices_allowed = true
          sandbox_mode = "shim"
          snapshotter = "native"
    problems: [key-version cdi_spec_dirs, key-version setup_serially, key-version all_devices, key-version sandbox_mode, key-version snapshotter,
      key-version drain_exec, key-version enable_cdi, key-version progress_timeout, key-version sync_fs]
  - {name: a key that the host's release may lack, config: {<<: *kubeadm, runtime: {extra_config: &slowPulls "plugins.'io.containerd.grpc.v1.cri'.image_pull_progress_timeout = '9m'"}}, problems: [runtime-version containerd 1.6 ignores]}
  - {name: the same with the release stated, config: {<<: *kubeadm, runtime: {containerd_version: 1.7, extra_config: *slowPulls}}}
  - {name: the same on an image, config: {runtime: {extra_config: *slowPulls}}}
  - name: keys that the image's containerd lacks
    config:
      runtime:
        containerd_version: 2
        extra_config: |
          [plugins."io.containerd.cri.v1.runtime"]
          containerd.runtimes.runc.disable_pause_image_pull = true
          enable_criu = false
          stats_collect_period = "9s"
          stats_retention_period = "9m"
    problems: [no-effect GPU, setting-lost disable_pause, setting-lost enable_criu, setting-lost stats_collect_period, setting-lost retention_period]
  - name: keys that containerd 2.4 dropped
    config: {<<: *kubeadm, runtime: {containerd_version: 2.4, extra_config: "[plugins.'io.containerd.cri.v1.runtime']\nenable_cdi = false\ncni.bin_dir = '/opt/own'"}}
    problems: [key-version bin_dir, key-version enable_cdi]
  - name: containerd 2.4 migrates a NodeConfig's bin_dir
    config:
      runtime: {containerd_version: 2.4}
      existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {containerd: {config: \"plugins.'io.containerd.grpc.v1.cri'.cni.bin_dir = '/opt/own'\"}}"
    problems: [existing-rewritten]
  - name: containerd 2.4 migrates an import's bin_dir
    config:
      <<: *kubeadm
      runtime: {containerd_version: 2.4, max_concurrent_downloads: 2}
      file: [{path: /etc/containerd/conf.d/a.toml, content: "version = 2\nplugins.'io.containerd.grpc.v1.cri'.cni.bin_dir = '/opt/own'"}]
  - name: containerd 2.4 ignores bin_dir in an import of version 3
    config:
      <<: *kubeadm
      runtime: {containerd_version: 2.4, max_concurrent_downloads: 2}
      file: [{path: /etc/containerd/conf.d/a.toml, content: "version = 3\nplugins.'io.containerd.cri.v1.runtime'.cni.bin_dir = '/opt/own'"}]
    problems: [key-version bin_dir]
  - {name: no version of containerd, config: {runtime: {containerd_version: 1.75}}, problems: [value-unusable minor release]}
  - {name: a snapshotter that needs a prepared host, config: {<<: *kubeadm, runtime: {snapshotter: zfs}}, problems: [key-unchecked Unless the host]}
  - {name: a spec that the host may lack, config: {<<: *kubeadm, runtime: {extra_config: "plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.runc.base_runtime_spec = '/etc/a.json'"}}, problems: [key-unchecked does not write]}
  - {name: only a key that this containerd lacks, config: {<<: *al2, runtime: {extra_config: "plugins.'io.containerd.cri.v1.runtime'.enable_criu = false"}}}
  - {name: only a key that the host may lack, config: {<<: *kubeadm, runtime: {extra_config: "plugins.'io.containerd.cri.v1.runtime'.cni.use_internal_loopback = false"}}}
  - name: containerd 1 has no other way to pull
    config: {<<: *kubeadm, runtime: {containerd_version: 1.7, extra_config: "plugins.'io.containerd.cri.v1.images'.use_local_image_pull = false"}}
    problems: [key-version]
  - name: an import's CNI folders replace the migrated one
    config:
      runtime: {max_concurrent_downloads: 5}
      file: [{path: /etc/containerd/conf.d/50-own.toml, content: "version = 3\n[plugins.'io.containerd.cri.v1.runtime'.cni]\nbin_dirs = ['/opt/cni/bin', '/opt/more']\n"}]
  - name: what works only with a host's own config
    config:
      <<: *kubeadm
      runtime:
        extra_config: |
          root = "/run/containerd"
          disabled_plugins = ["io.containerd.snapshotter.v1.overlayfs"]
          plugins."io.containerd.grpc.v1.cri".containerd.runtimes.kata.privileged_without_host_devices = true
    problems: [key-unchecked moves state, key-unchecked another snapshotter, key-unchecked runtime_type]
