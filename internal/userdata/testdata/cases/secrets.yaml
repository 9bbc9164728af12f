base:
  target: al2
  kubernetes_version: "1.32"
  bootstrapped_by: eks
  ignore_checks: [target-ended]
cases:
  - name: a proxy's password is in no unit and no trace
    config: {proxy: {https: "http://u:p@ss@p.test:3128", no_proxy: ["*"]}}
    rendered: ["{\nexport HTTPS_PROXY", "} 2>/dev/null", 'HTTPS_PROXY="http://u:p@ss@p.test:3128"', "EnvironmentFile=", '!Environment="HTTPS_PROXY']
    preview: ["http://(sensitive)@p.test:3128", "!ss@"]
  - name: a password with a line break
    config: {target: bottlerocket, proxy: {https: "http://deploy:Tr0ub4dor\n@proxy.example.com:3128", no_proxy: ["*"]}}
    problems: [value-invalid percent-encoded, 'value-invalid "(sensitive)" is refused']
  - name: a slash in a password ends the host
    config: {proxy: {https: "http://deploy:123/abc@p.test:3128", no_proxy: ["*"]}}
    problems: [value-invalid percent-encoded]
  - name: a password that reads as an alias
    config: {existing_user_data: "#cloud-config\npassword: *Tr0ub4dor\n"}
    problems: ["unreadable unknown anchor '...' referenced. A value that starts with * needs quotes"]
  - name: a bracket in a password
    config: {runtime: {registry_auth: [{registry: a.test, username: u, password: "a[b"}]}}
    rendered: ["function depth(line) { gsub("]
  - name: a variable that only ends like a proxy's
    config: {target: al2023, al2023: {environment: {default: {AUTH_PROXY: Tr0ub4dor}}}}
    preview: [AUTH_PROXY, "!Tr0ub4dor"]
  - name: the rest of a password after a space
    config:
      target: al2023
      existing_user_data: "#cloud-config\nwrite_files:\n- path: /etc/systemd/system/kubelet.service.d/a.conf\n  content: |\n    [Service]\n    Environment=TOKEN=a Tr0ub4dor@b\n"
    problems: [existing-rewritten, no-effect not NAME=value]
    preview: [TOKEN, "!Tr0ub4dor"]
  - name: the rest of a password that could be a name
    config: {existing_user_data: "#!/bin/bash\necho '[Service]\nEnvironment=TOKEN=a Tr0ub4dor' >/etc/systemd/system/containerd.service.d/a.conf\n"}
    problems: [existing-rewritten, no-effect not NAME=value]
    preview: [TOKEN, "!Tr0ub4dor"]
  - name: a value that a space cuts short in a file block
    config: {file: [{path: /etc/systemd/system/containerd.service.d/a.conf, content: "[Service]\nEnvironment=NO_PROXY=a.test, b.test\n"}]}
    problems: [setting-lost not NAME=value]
  - name: spaces and escaped quotes in a quoted value
    config: {file: [{path: /etc/systemd/system/containerd.service.d/a.conf, content: "[Service]\nEnvironment=\"A=a \\\"b c d\\\"\" B='e f'\n"}]}
