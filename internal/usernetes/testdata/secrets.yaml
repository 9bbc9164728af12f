# For each sensitive input, the places in it where people put a secret.
token:
  - config: {token: SECRET}
  - config: {token: SECRET, unsafe_skip_ca_verification: true, ignore_checks: [kubeadm-value]}
ca_key: [{config: {ca_key: SECRET}}]
kubelet.static_pod_url_header: [{config: {kubelet: {static_pod_url: "https://a.test", static_pod_url_header: {Authorization: [SECRET]}}}}]
runtime.registry_auth.password: [{config: {runtime: {registry_auth: [{registry: a.test, username: u, password: SECRET}]}}}]
runtime.extra_config:
  - config: {runtime: {extra_config: "[plugins.'io.containerd.grpc.v1.cri'.registry.configs.'a.test'.auth]\npassword = \"SECRET\"\n"}}
  - config: {runtime: {extra_config: "[plugins.'io.containerd.grpc.v1.cri'.registry.configs.'a.test'.auth]\npassword = SECRET\n"}}
settings:
  - config: {settings: SECRET}
  - config: {settings: {token: [SECRET], runtime: {registry_auth: [{registry: a.test, username: u, password: [SECRET]}]}}}
proxy.http: [{config: {proxy: {http: "http://u:SECRET@p.test"}}}]
proxy.https: [{config: {proxy: {https: "http://u:SECRET@p.test"}}}]
