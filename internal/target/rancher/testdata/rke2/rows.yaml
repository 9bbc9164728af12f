# What the contract test needs to judge a row on this target.
rke2.role: {with: {rke2: {role: worker, token: a}, cluster: {endpoint: a.test}}}
runtime.default_handler: {with: {runtime: {default_handler: crun}}}
runtime.enable_unprivileged_icmp: {with: {runtime: {enable_unprivileged_icmp: false}}}
runtime.enable_unprivileged_ports: {with: {runtime: {enable_unprivileged_ports: false}}}
runtime.registry_mirror.override_path:
  both: {runtime: {registry_mirror: [{endpoints: ["https://mirror.test/path"]}]}}
runtime.registry_mirror.registry: {with: {runtime: {registry_mirror: [{endpoints: [mirror.test]}]}}}
