# An input that works only with a containerd file of the existing data, which some releases pass over.
# That is an error with the input, and a warning without it. The two have one code, so "rendered" shows that a case passes.
base:
  target: kubeadm
  kubernetes_version: 1.34.3
  kubeadm: {role: init}
x:
  - &hostsFile [{path: /etc/containerd/certs.d/docker.io/hosts.toml, content: "[host.'https://mirror.test']\n"}]
  - &import |
    #cloud-config
    write_files:
      - path: /etc/containerd/conf.d/own.toml
        content: |
          version = 2
          [proxy_plugins.lazy]
          type = "snapshot"
          address = "/run/lazy.sock"
          [plugins."io.containerd.grpc.v1.cri"]
          registry.config_path = "/etc/containerd/certs.d"
          containerd.runtimes.kata.runtime_type = "io.containerd.kata.v2"
  - &namedImport |
    #cloud-config
    write_files:
      - path: /etc/containerd/config.toml
        content: |
          version = 2
          imports = ["/etc/containerd/conf.d/*.toml"]
          [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
          runtime_type = "io.containerd.runc.v2"
          options.SystemdCgroup = true
      - path: /etc/containerd/conf.d/own.toml
        content: |
          version = 2
          [plugins."io.containerd.grpc.v1.cri"]
          enable_selinux = false
  - &mirrorOfItsOwn |
    #cloud-config
    write_files:
      - {path: /etc/containerd/certs.d/a.test/hosts.toml, content: "[host.'https://mirror.test']\n"}
      - {path: /etc/containerd/conf.d/own.toml, content: "version = 2\n"}
  - &wholeFile
    - path: /etc/containerd/config.toml
      content: |
        version = 2
        imports = ["/etc/containerd/conf.d/*.toml"]
        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
        runtime_type = "io.containerd.runc.v2"
        options.SystemdCgroup = true
        pod_annotations = ["a"]
  - &criImport |
    #cloud-config
    write_files:
      - path: /etc/containerd/conf.d/own.toml
        content: |
          version = 2
          [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
          runtime_type = "io.containerd.runc.v2"
          options.SystemdCgroup = true
  - &importsAll "version = 2\nimports = ['/etc/containerd/conf.d/*.toml']\n"
  - &otherShimFile
    - path: /etc/containerd/config.toml
      content: |
        version = 2
        imports = ["/etc/containerd/conf.d/*.toml"]
        plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.runtime_type = "io.containerd.runsc.v1"
  - &collectorFile
    - path: /etc/containerd/config.toml
      content: |
        version = 2
        imports = ["/etc/containerd/conf.d/*.toml"]
        plugins."io.containerd.gc.v1.scheduler".mutation_threshold = 77
        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
        runtime_type = "io.containerd.runc.v2"
        options.SystemdCgroup = true
  - &generalImport |
    #cloud-config
    write_files:
      - path: /etc/containerd/conf.d/own.toml
        content: |
          version = 2
          oom_score = 0
          disabled_plugins = ["io.containerd.snapshotter.v1.btrfs"]
          debug.level = "warn"
          plugins."io.containerd.gc.v1.scheduler".deletion_threshold = 7
cases:
  - {name: nothing relies on it, config: {existing_user_data: *import, runtime: {max_container_log_line_size: 9000}}, problems: [runtime-version Only from 2.2], rendered: ["9000"]}
  - {name: a hosts file needs its config_path, config: {existing_user_data: *import, runtime: {max_container_log_line_size: 9000}, file: *hostsFile}, problems: [runtime-version To accept this]}
  - {name: a mirror brings its own, config: {existing_user_data: *import, runtime: {registry_mirror: [{registry: docker.io, endpoints: [mirror.test]}]}}, problems: [runtime-version Only from 2.2], rendered: [mirror.test]}
  - {name: the default handler is in it, config: {existing_user_data: *import, runtime: {default_handler: kata}}, problems: [runtime-version To accept this]}
  - name: a key for its handler
    config: {existing_user_data: *import, runtime: {extra_config: "plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.kata.pod_annotations = ['a']"}}
    problems: [runtime-version To accept this]
  - {name: the snapshotter is in it, config: {existing_user_data: *import, runtime: {snapshotter: lazy}}, problems: [runtime-version To accept this]}
  - {name: a release that reads it, config: {existing_user_data: *import, runtime: {containerd_version: 2.4, snapshotter: lazy}, file: *hostsFile}, rendered: [lazy]}
  - {name: on containerd 1 it replaces an input, config: {existing_user_data: *namedImport, runtime: {max_container_log_line_size: 9000}}, problems: [runtime-version To accept this]}
  - {name: but not one of another table, config: {existing_user_data: *namedImport, runtime: {extra_config: "debug.level = 'warn'"}}, problems: [runtime-version replaces the whole table], rendered: [warn]}
  - {name: a hosts file after one of the existing data, config: {existing_user_data: *mirrorOfItsOwn, runtime: {containerd_version: 1}, file: *hostsFile}, problems: [runtime-version stock, mirror-trap To accept this]}
  - name: a plugin's short name in an import
    config:
      runtime: {containerd_version: 2.4, enable_unprivileged_ports: true}
      existing_user_data: |
        #cloud-config
        write_files:
          - {path: /etc/containerd/config.toml, content: "version = 2\n"}
          - {path: /etc/containerd/conf.d/own.toml, content: "version = 2\ndisabled_plugins = ['zfs']\n"}
    problems: [value-invalid full name]
  - name: in the main file
    config:
      existing_user_data: |
        #cloud-config
        write_files:
          - {path: /etc/containerd/config.toml, content: "version = 2\ndisabled_plugins = ['zfs']\nrequired_plugins = ['cri']\n"}
    problems: [value-invalid disabled_plugins, value-invalid required_plugins]
  - name: and in one of version 1, which takes it
    config:
      existing_user_data: |
        #cloud-config
        write_files:
          - {path: /etc/containerd/config.toml, content: "disabled_plugins = ['zfs']\n"}
    rendered: [zfs]
  - name: an input has a whole config import a file that needs a prepared host
    config:
      runtime: {containerd_version: 2.4, enable_unprivileged_ports: true}
      existing_user_data: |
        #cloud-config
        write_files:
          - {path: /etc/containerd/config.toml, content: "version = 3\n"}
          - {path: /etc/containerd/conf.d/own.toml, content: "version = 3\nplugins.'io.containerd.cri.v1.images'.snapshotter = 'devmapper'\n"}
    problems: [key-unchecked To accept this]
  - {name: it may replace the table of a file block, config: {existing_user_data: *criImport, file: *wholeFile}, problems: [runtime-version To accept this]}
  - {name: and on containerd 1 it does, config: {existing_user_data: *criImport, file: *wholeFile, runtime: {containerd_version: 1}}, problems: [overwritten Keep them in one file]}
  - {name: but containerd 2 merges them, config: {existing_user_data: *criImport, file: *wholeFile, runtime: {containerd_version: 2.4}}, rendered: [imports]}
  - name: and nothing is lost if the import repeats the table
    config:
      existing_user_data: *criImport
      runtime: {containerd_version: 1}
      file:
        - path: /etc/containerd/config.toml
          content: |
            version = 2
            imports = ["/etc/containerd/conf.d/*.toml"]
            plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.runtime_type = "io.containerd.runc.v2"
    rendered: [imports]
  - name: a file block imports a file that switches the cgroup driver
    config:
      file: [{path: /etc/containerd/config.toml, content: "version = 2\nimports = ['/etc/containerd/conf.d/*.toml']\n"}]
      existing_user_data: |
        #cloud-config
        write_files:
          - path: /etc/containerd/conf.d/own.toml
            content: |
              version = 2
              [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
              runtime_type = "io.containerd.runc.v2"
              options.SystemdCgroup = false
    problems: [runtime-version replaces the whole table, runtime-version To accept this]
  - name: an import without a version has its other keys read
    config:
      runtime: {containerd_version: 2.2, enable_unprivileged_ports: true}
      existing_user_data: |
        #cloud-config
        write_files:
          - {path: /etc/containerd/config.toml, content: "version = 3\n"}
          - {path: /etc/containerd/conf.d/own.toml, content: "debug.format = 'yaml'\nplugins.'io.containerd.grpc.v1.cri'.enable_unprivileged_ports = false\n"}
    problems: [no-effect has no version, value-invalid yaml]
  - name: an import changes a value of a file block
    config: {existing_user_data: *criImport, file: *otherShimFile, runtime: {containerd_version: 2.4}}
    problems: [overwritten reads last]
  - name: on containerd 1 too
    config: {existing_user_data: *criImport, file: *otherShimFile, runtime: {containerd_version: 1}}
    problems: [overwritten reads last]
  - name: or of a file block that is imported before it
    config:
      existing_user_data: *generalImport
      runtime: {containerd_version: 2.4}
      file: [{path: /etc/containerd/conf.d/a.toml, content: "version = 3\ndebug.level = 'debug'\n"}]
    problems: [overwritten reads last]
  - name: but not of one that is imported after it
    config:
      existing_user_data: *generalImport
      runtime: {containerd_version: 2.4}
      file: [{path: /etc/containerd/conf.d/z.toml, content: "version = 3\ndebug.level = 'debug'\n"}]
    rendered: [z.toml]
  - name: a block may change the value of another
    config:
      runtime: {containerd_version: 2.4}
      file:
        - {path: /etc/containerd/conf.d/a.toml, content: "version = 3\ndebug.level = 'debug'\n"}
        - {path: /etc/containerd/conf.d/z.toml, content: "version = 3\ndebug.level = 'warn'\n"}
    rendered: [z.toml]
  - name: outside the plugins, lists add up
    config:
      existing_user_data: *generalImport
      runtime: {containerd_version: 2.4}
      file: [{path: /etc/containerd/conf.d/a.toml, content: "version = 3\ndisabled_plugins = ['io.containerd.snapshotter.v1.zfs']\n"}]
    rendered: [a.toml]
  - name: and a zero of the existing data is lost to a block's value
    config:
      existing_user_data: *generalImport
      runtime: {containerd_version: 2.4}
      file: [{path: /etc/containerd/conf.d/a.toml, content: "version = 3\noom_score = 5\n"}]
    problems: [setting-lost as unset]
  - name: as is a block's zero
    config:
      runtime: {containerd_version: 2.4}
      file:
        - {path: /etc/containerd/config.toml, content: *importsAll}
        - {path: /etc/containerd/conf.d/a.toml, content: "version = 2\noom_score = -999\n"}
        - {path: /etc/containerd/conf.d/z.toml, content: "version = 2\noom_score = 0\n"}
    problems: [setting-lost as unset]
  - name: also over the host's own main file
    config:
      runtime: {containerd_version: 2.4}
      file:
        - {path: /etc/containerd/conf.d/a.toml, content: "version = 3\noom_score = -999\n"}
        - {path: /etc/containerd/conf.d/z.toml, content: "version = 3\noom_score = 0\n"}
    problems: [setting-lost as unset]
  - name: on containerd 1 an import replaces the table of an earlier one
    config:
      existing_user_data: *criImport
      runtime: {containerd_version: 1}
      file:
        - {path: /etc/containerd/config.toml, content: *importsAll}
        - {path: /etc/containerd/conf.d/a.toml, content: "version = 2\nplugins.'io.containerd.grpc.v1.cri'.max_container_log_line_size = 9000\n"}
    problems: [overwritten Keep them in one file]
  - name: and the table of any other plugin
    config: {existing_user_data: *generalImport, file: *collectorFile, runtime: {containerd_version: 1}}
    problems: [overwritten io.containerd.gc.v1.scheduler]
  - name: which a node of unknown version may do
    config: {existing_user_data: *generalImport, file: *collectorFile}
    problems: [runtime-version To accept this]
  - name: and containerd 2 does not
    config: {existing_user_data: *generalImport, file: *collectorFile, runtime: {containerd_version: 2.4}}
    rendered: [mutation_threshold]
  - name: extra_config is lost with that table too
    config:
      existing_user_data: *generalImport
      runtime: {containerd_version: 1, extra_config: "plugins.'io.containerd.gc.v1.scheduler'.mutation_threshold = 7"}
      file: *wholeFile
    problems: [overwritten io.containerd.gc.v1.scheduler]
