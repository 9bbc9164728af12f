package node

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// startupPrefixes start the keys that a controller removes once the node is ready. The first two are from
// kubernetes/autoscaler, cluster-autoscaler/utils/taints/taints.go, and the others from
// kubernetes-sigs/karpenter, pkg/scheduling/taints.go.
var startupPrefixes = []string{
	"startup-taint.cluster-autoscaler.kubernetes.io/", "ignore-taint.cluster-autoscaler.kubernetes.io/",
	"readiness.k8s.io/", "node.cloudprovider.kubernetes.io/uninitialized", "karpenter.sh/unregistered",
}

// IsUsuallyStartup knows most keys by their end. Cilium and the CSI drivers have agent-not-ready under their own domains
// (cilium, Documentation/installation/taints.rst; aws-ebs-csi-driver, pkg/driver/constants.go), and Istio has cni.istio.io/not-ready.
func IsUsuallyStartup(key string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
	return strings.HasSuffix(key, "not-ready") || slices.ContainsFunc(startupPrefixes, hasPrefix)
}

// StartupOf is what the taint's block says. It is null for a taint that has none.
func (n *Node) StartupOf(e *setting.Entry) value.Value {
	taint, blocks := kubelet.TaintOf(e), n.Config.Get("taint")
	var startup value.Value
	if blocks.IsUnknown() {
		startup = value.UnknownValue
	}
	for _, block := range blocks.Items {
		key, effect := block.Get("key"), block.Get("effect")
		if key.IsUnknown() || effect.IsUnknown() { // this block may turn out to be the taint's
			startup = value.UnknownValue
		} else if key.Text == taint.Key && kubelet.PlainEffect(effect.Text) == taint.Effect {
			return block.Get(kubelet.Startup)
		}
	}
	return startup
}
