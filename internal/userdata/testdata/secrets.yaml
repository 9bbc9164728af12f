# For each sensitive input, the places in it where people put a secret. Without targets, a place is tried on all.
proxy.http: [{config: {proxy: {http: "http://u:SECRET@p.test:3128"}}}]
proxy.https:
  - config: {proxy: {https: "http://u:SECRET@p.test:3128", no_proxy: ["*"]}}
  - config: {proxy: {https: "u:SECRET@p.test:3128", no_proxy: ["*"]}}
  - config: {proxy: {https: "http://u:SECRET@p.test:3128", no_proxy: ["*"]}, ignore_checks: [value-invalid]}
  - config: {proxy: {https: "http://SECRET@p.test"}}
  - {targets: &eks [al2023, al2, bottlerocket, windows], config: {bootstrapped_by: karpenter, route: true, cluster: null, proxy: {https: "http://u:SECRET@p.test"}}}
  - {targets: *eks, config: {bootstrapped_by: module, route: true, cluster: null, proxy: {https: "http://u:SECRET@p.test"}}}
file.content:
  - {targets: &linux [al2023, al2, kubeadm, k3s], config: {file: [{path: /etc/secret, content: SECRET}]}}
  - {targets: *linux, config: {file: [{path: /etc/containerd/config.toml, content: &toml "version = 2\n[plugins.'io.containerd.grpc.v1.cri'.registry.configs.'a.test'.auth]\npassword = \"SECRET\"\n"}]}}
  - {targets: *linux, config: {file: [{path: /etc/containerd/certs.d/a.test/hosts.toml, content: "[host.'https://b.test'.header]\nauthorization = \"SECRET\"\n"}]}}
  - {targets: *linux, config: {file: [{path: /etc/systemd/system/containerd.service.d/p.conf, content: "[Service]\nEnvironment=\"HTTPS_PROXY=http://u:SECRET@p.test\"\n"}], proxy: {https: p.test}}}
file.content_base64: [{targets: *linux, config: {file: [{path: /etc/secret, content_base64: SECRET}]}}]
script.content:
  - config: {script: [{content: SECRET}]}
  - config: {script: [{content: "login --password SECRET\n"}]}
  - config: {script: [{content: "export PASSWORD=\"SECRET\"\necho 'SECRET' >/etc/secret\n"}]}
runtime.registry_auth.password: [{config: {runtime: {registry_auth: [{registry: a.test, username: u, password: SECRET}]}}}]
runtime.extra_config:
  - {targets: *linux, config: {runtime: {extra_config: *toml}}}
  - {targets: [al2023], config: {runtime: {extra_config: "[plugins.'io.containerd.grpc.v1.cri'.registry.configs.'a.test'.auth]\npassword = SECRET\n"}}}
kubelet.static_pod_url_header: [{config: {kubelet: {static_pod_url: "https://a.test", static_pod_url_header: {Authorization: [SECRET]}}}}]
al2023.environment:
  - {targets: [al2023], config: {al2023: {environment: {kubelet: {TOKEN: SECRET, https_proxy: "http://u:SECRET@p.test"}}}}}
bottlerocket.settings:
  - {targets: [bottlerocket], config: {bottlerocket: {settings: {network: {https-proxy: "http://u:SECRET@p.test"}}}}}
  - {targets: [bottlerocket], config: {bottlerocket: {settings: {aws: {credentials: SECRET}, kubernetes: {bootstrap-token: SECRET, server-key: SECRET}, host-containers: {admin: {user-data: SECRET}}}}}}
  - {targets: [bottlerocket], config: {bottlerocket: {settings: {bootstrap-commands: {a: {mode: once, commands: [[apiclient, set, SECRET]]}}}}}}
  - {targets: [bottlerocket], config: {bottlerocket: {settings: &credentials "[[settings.container-registry.credentials]]\nregistry = \"a.test\"\nusername = \"u\"\npassword = \"SECRET\"\n"}}}
kubeadm.token: [{config: {kubeadm: {token: SECRET}}}]
kubeadm.certificate_key: [{targets: [kubeadm], config: {kubeadm: {certificate_key: SECRET}}}]
kubeadm.pki.ca_key: [{targets: [kubeadm], config: {kubeadm: {pki: {ca_key: SECRET}}}}]
kubeadm.pki.front_proxy_ca_key: [{targets: [kubeadm], config: {kubeadm: {pki: {front_proxy_ca_key: SECRET}}}}]
kubeadm.pki.etcd_ca_key: [{targets: [kubeadm], config: {kubeadm: {pki: {etcd_ca_key: SECRET}}}}]
kubeadm.pki.service_account_key: [{targets: [kubeadm], config: {kubeadm: {pki: {service_account_key: SECRET}}}}]
kubeadm.external_etcd.client_key: [{targets: [kubeadm], config: {kubeadm: {external_etcd: {endpoints: ["https://e.test"], client_key: SECRET}}}}]
at_boot: [{targets: *linux, config: {at_boot: {labels.a: "curl --user u:SECRET https://a.test"}}}]
settings:
  - config: {settings: {proxy: {https: "http://u:SECRET@p.test"}, runtime: {registry_auth: [{registry: a.test, username: u, password: [SECRET]}]}}}
  - config: {settings: SECRET}
existing_user_data:
  - {targets: [k3s], config: {existing_user_data: "#!/bin/bash\ncurl -sfL https://get.k3s.io | K3S_AGENT_TOKEN='SECRET' sh -s - server --token 'SECRET'\n"}}
  - {targets: [rke2], config: {rke2: {token: a}, existing_user_data: "#!/bin/bash\ncat >/etc/rancher/rke2/config.yaml <<'EOF'\ntoken: SECRET\nEOF\n"}}
  - {targets: [k3s], config: {existing_user_data: "#!/bin/bash\ncat >/etc/rancher/k3s/registries.yaml <<'EOF'\nconfigs:\n  a.test:\n    auth:\n      password: SECRET\nEOF\n"}}
  - config: {existing_user_data: SECRET}
  - {targets: *linux, config: {existing_user_data: "#cloud-config\npassword: SECRET\n"}}
  - {targets: *linux, config: {existing_user_data: "#cloud-config\nwrite_files:\n  - path: /etc/secret\n    content: \"SECRET\"\nruncmd:\n  - login SECRET\n"}}
  - {targets: *linux, config: {existing_user_data: "#!/bin/bash\nlogin --password SECRET\nexport HTTPS_PROXY=\"http://u:SECRET@p.test\"\n"}}
  - {targets: *linux, config: {existing_user_data: "Content-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/x-shellscript\npassword=SECRET\n--B--\n"}}
  - {targets: *linux, config: {existing_user_data: "#!/bin/bash\ncat >/etc/systemd/system/kubelet.service.d/a.conf <<'EOF'\n[Service]\nEnvironment=TOKEN=SECRET\nEOF\n"}}
  - targets: [al2, kubeadm]
    config:
      proxy: {https: p.test}
      existing_user_data: "#!/bin/bash\ncat >/etc/systemd/system/containerd.service.d/p.conf <<'EOF'\n[Service]\nEnvironment=\"HTTPS_PROXY=http://u:SECRET@p.test\"\nEOF\n"
  - targets: [al2023]
    config:
      existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  instance:\n    environment:\n      default:\n        HTTPS_PROXY: http://u:SECRET@p.test\n        TOKEN: SECRET\n"
  - targets: [al2023]
    config:
      existing_user_data: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  containerd:\n    config: |\n      [plugins.'io.containerd.grpc.v1.cri'.registry.configs.'a.test'.auth]\n      password = \"SECRET\"\n"
      runtime: {registry_auth: [{registry: a.test, username: u, password: other}]}
  - {targets: [al2], config: {existing_user_data: "#!/bin/bash\n/etc/eks/bootstrap.sh prod --docker-config-json '{\"auth\": \"SECRET\"}'\n"}}
  - {targets: [kubeadm], config: {kubeadm: null, existing_user_data: "#!/bin/bash\nkubeadm join p.test:6443 --token SECRET --discovery-token-unsafe-skip-ca-verification\n"}}
  - {targets: [kubeadm], config: {kubeadm: null, existing_user_data: "#!/bin/bash\nkubeadm init --upload-certs --certificate-key 'SECRET'\n"}}
  - targets: [kubeadm]
    config:
      existing_user_data: "#!/bin/bash\ncat >/k.yaml <<'EOF'\napiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\ncertificateKey: SECRET\nbootstrapTokens:\n- token: SECRET\nEOF\nkubeadm init --config /k.yaml\n"
  - {targets: [bottlerocket], config: {existing_user_data: *credentials}}
  - {targets: [bottlerocket], config: {existing_user_data: "[settings.network]\nhttps-proxy = 'http://u:SECRET@p.test'\n", proxy: {https: p.test}}}
  - {targets: [windows], config: {existing_user_data: "<powershell>\nnet user admin SECRET\n$password = \"SECRET\"\n</powershell>\n"}}
k3s.token: [{targets: [k3s], config: {k3s: {token: SECRET}}}]
rke2.token: [{targets: [rke2], config: {rke2: {token: SECRET}}}]
k3s.extra_config:
  - {targets: [k3s], config: {k3s: {extra_config: {agent-token: SECRET, datastore-endpoint: SECRET, etcd-s3-secret-key: SECRET, vpn-auth: SECRET, tokne: SECRET}}}}
rke2.extra_config:
  - {targets: [rke2], config: {rke2: {extra_config: {etcd-extra-env: [A=SECRET], etcd-s3-access-key: SECRET, kube-apiserver-arg: [oidc-client-secret=SECRET]}}}}
