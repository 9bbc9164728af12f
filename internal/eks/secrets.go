package eks

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/secret"
)

// CheckKubeletSecrets reports a secret in the kubelet's config or flags. Amazon's images write both with mode 0644
// (amazon-eks-ami, nodeadm/internal/kubelet/config.go and templates/al2/runtime/bootstrap.sh).
func CheckKubeletSecrets(n *node.Node) {
	const why = "Every user of the node can read the kubelet's settings, and this has a secret. Serve the static pods without a login, or write them in file blocks."
	for _, e := range n.Set.Under(kubelet.StaticPodURLHeader.Key()...) {
		if secret.IsName(e.Leaf()) {
			e.Report(n.Problems, problem.Doubt{Code: problem.SecretExposed}, why)
		}
	}
	if e := n.Set.Get(kubelet.StaticPodURL.Key()...); e != nil && secret.IsIn(e.Value.Text) {
		e.Report(n.Problems, problem.Doubt{Code: problem.SecretExposed}, why)
	}
}
