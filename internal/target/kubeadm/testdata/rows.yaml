# What the contract test needs to judge a row on this target.
cluster.certificate_authority: {both: {kubeadm: {role: worker}}}
kubeadm.ca_cert_hashes: {both: {kubeadm: {role: worker}}}
kubeadm.role: {with: {kubeadm: {role: worker}}}
kubeadm.unsafe_skip_ca_verification: {both: {kubeadm: {role: worker}}}
