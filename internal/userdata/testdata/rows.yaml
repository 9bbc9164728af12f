# What an input needs, on any target, for the contract test to judge its row. rows_test.go explains the keys.
cluster.certificate_authority: {with: {cluster: {certificate_authority: CA_PEM}}}
file.mode: {both: {file: [{path: /etc/sample.conf, content: a}]}}
file.path: {with: {file: [{content: a}]}}
gzip: {both: {labels: {a: b}}}
runtime.registry_mirror.fallback:
  both: {runtime: {registry_mirror: [{endpoints: [mirror.test]}]}}
  with: {runtime: {registry_mirror: [{fallback: false}]}}
