# What the contract test needs to judge a row on this target.
kubelet.authentication.webhook.enabled: {with: {kubelet: {authentication: {webhook: {enabled: false}}}}}
kubelet.protect_kernel_defaults: {with: {kubelet: {protect_kernel_defaults: false}}}
kubelet.rotate_certificates: {with: {kubelet: {rotate_certificates: false}}}
runtime.registry_mirror.override_path:
  both: {runtime: {registry_mirror: [{endpoints: ["https://mirror.test/path"]}]}}
runtime.registry_mirror.registry: {with: {runtime: {registry_mirror: [{endpoints: [mirror.test]}]}}}
talos.role: {both: {kubelet: {system_reserved: {cpu: 1m}}}}
talos.version: {both: {labels: {a: b}}}
