# What the contract test needs to judge a row on this target.
kubelet.feature_gates: {refused: true, with: {kubelet: {feature_gates: {RotateKubeletServerCertificate: false}}}}
kubelet.flags: {with: {kubelet: {flags: [--v=4]}}}
kubelet.kube_reserved_cgroup: {refused: true}
kubelet.static_pod_path: {with: {kubelet: {static_pod_path: ""}}}
kubelet.system_reserved_cgroup: {refused: true}
runtime.registry_mirror.override_path:
  both: {runtime: {registry_mirror: [{endpoints: ["https://mirror.test/path"]}]}}
runtime.default_handler: {refused: true, with: {runtime: {default_handler: nvidia}}}
