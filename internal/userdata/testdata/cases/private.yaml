# No secret is left where every user of the node, or a reader of its console, can see it.
base:
  target: al2023
  kubernetes_version: 1.34.3
  bootstrapped_by: eks
cases:
  - name: a registry's password stays out of the NodeConfig
    config: {runtime: &login {registry_auth: [{registry: harbor.test, username: u, password: 'a/b&c\d"e'}]}}
    rendered: ['password = "nodeconfig_private_', "path: /var/lib/nodeconfig/logins/001", 'a\/b\&c\\d"e', 'permissions: "0600"', chmod 600 /etc/containerd/config.toml]
  - name: and so does a token or header in extra_config
    config:
      runtime:
        extra_config: |
          [plugins."io.containerd.grpc.v1.cri".registry]
          configs."a.test".auth.identitytoken = "hunter2"
          headers = {Authorization = ["Bearer hunter3"], Accept = ["shown"]}
    rendered: ['identitytoken = "nodeconfig_private_', shown, 'Authorization = ["nodeconfig_private_', logins/001, hunter2, hunter3]
  - name: a password in an existing NodeConfig
    config: {existing_user_data: &withLogin "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {containerd: {config: 'plugins.\"io.containerd.grpc.v1.cri\".registry.configs.a.auth.password = \"hunter2\"'}}\n"}
    problems: [existing-rewritten, secret-exposed runtime.registry_auth]
    findings: [warning, "!hunter2"]
  - name: and in one that a file block writes
    config: {file: [{path: /etc/eks/nodeadm.d/a.yaml, content: *withLogin}]}
    problems: ["secret-exposed file[0]"]
  - name: AL2 copies its config over a private file
    config: {<<: &al2 {target: al2, kubernetes_version: "1.32", ignore_checks: [target-ended]}, runtime: *login}
    rendered: [chmod 600 /etc/containerd/config.toml]
  - name: a service's variables
    config: {al2023: {environment: {kubelet: {TOKEN: hunter2}, agent: {A: b}}}}
    rendered: ["!kind: NodeConfig", agent.service.d/zz-nodeconfig.conf.nodeconfig.env, 'TOKEN="hunter2"', 'permissions: "0600"', restart --no-block agent, "!restart --no-block kubelet"]
  - name: those of cloud-init are needed before any file is written
    config: {al2023: {environment: {cloud-final: {A: b}, default: {AWS_WEB_IDENTITY_TOKEN_FILE: /a}}}}
    rendered: [cloud-final, default, "!write_files"]
  - {name: so they can have no secret, config: {al2023: {environment: {default: {API_TOKEN: a}}}}, problems: [secret-exposed a single service]}
  - name: a proxy's login
    config: {proxy: &proxy {https: "http://u:hunter2@p.test:3128"}}
    problems: ['secret-exposed "secret-exposed:proxy.https"']
  - {name: which can be accepted, config: {proxy: *proxy, ignore_checks: ["secret-exposed:proxy.https"]}, rendered: [hunter2]}
  - {name: and is private on AL2, config: {<<: *al2, proxy: *proxy}, rendered: [.nodeconfig.env]}
  - name: a secret variable in an existing NodeConfig
    config: {existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {instance: {environment: {kubelet: {API_TOKEN: a}}}}\n"}
    problems: [existing-rewritten, secret-exposed al2023.environment]
  - {name: nodeadm's own variable, config: {al2023: {environment: {kubelet: {NODEADM_KUBELET_ARGS: --v=2}}}}, problems: [kubelet-managed kubelet.flags]}
  - {name: a secret for every container, config: {al2023: {base_runtime_spec: {process: {env: [DB_PASSWORD=a]}}}}, problems: [secret-exposed Secret of the cluster]}
  - name: a secret in the kubelet's config
    config: {<<: *al2, kubelet: {static_pod_url: "https://a.test/", static_pod_url_header: {Authorization: [a], Accept: [b]}}}
    problems: [secret-exposed Authorization]
  - name: a file with a key is private
    config: {file: [{path: /etc/tls.key, content: CA_KEY}, {path: /etc/npmrc, content_base64: X2F1dGhUb2tlbj1h}]}
    rendered: ['permissions: "0600"', 'permissions: "0600"', "!0644"]
  - {name: on kubeadm too, config: {target: kubeadm, bootstrapped_by: null, kubeadm: {role: init}, file: [{path: /etc/a, content: "proxy=http://u:p@a.test"}]}, preview: [mode 0600]}
  - {name: unless it has a mode, config: {file: [{path: /etc/tls.key, content: CA_KEY, mode: "0644"}]}, rendered: ['permissions: "0644"']}
  - {name: any other file is public, config: {file: [{path: /etc/profile.d/a.sh, content: "export EDITOR=vi\n"}]}, rendered: ['permissions: "0644"']}
  - name: a login in a key of a file
    config: {file: [{path: /etc/containerd/certs.d/docker.io/hosts.toml, content: "[host.'https://u:hunter2@m.test']\ncapabilities = ['reslove']\n"}]}
    problems: [value-invalid, "mirror-unused (sensitive)@m.test"]
  - name: a token for ECR in extra_config
    config: {<<: *al2, runtime: {extra_config: "plugins.'io.containerd.grpc.v1.cri'.registry.configs.'public.ecr.aws'.auth.auth = 'YTpi'"}}
    problems: [login-expires]
  - name: one from a command is fetched again
    config:
      runtime: {registry_auth: [{registry: &ecr 111122223333.dkr.ecr.us-west-2.amazonaws.com, username: AWS}]}
      at_boot: {"runtime.registry_auth[0].password": aws ecr get-login-password}
    rendered: [nodeconfig-logins.timer, OnUnitActiveSec=4h]
  - {name: a label needs no timer, config: {at_boot: {labels.a: echo}}, rendered: ["!timer", "!login"]}
