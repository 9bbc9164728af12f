package route

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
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

// isUsuallyStartup knows most keys by their end. Cilium and the CSI drivers have agent-not-ready under their own domains
// (cilium, Documentation/installation/taints.rst; aws-ebs-csi-driver, pkg/driver/constants.go), and Istio has cni.istio.io/not-ready.
func isUsuallyStartup(key string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
	return strings.HasSuffix(key, "not-ready") || slices.ContainsFunc(startupPrefixes, hasPrefix)
}

// startupOf is what the taint's block says. It is null for a taint that has none.
func (r Route) startupOf(e *setting.Entry) value.Value {
	taint, blocks := kubelet.TaintOf(e), r.Config.Get("taint")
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

// splitTaints gives a NodePool's taints and startupTaints.
func (r Routed) splitTaints() (permanent, startup value.Value) {
	var staying, passing []*setting.Entry
	for _, e := range r.taints {
		switch says := r.startupOf(e); {
		case says.IsUnknown():
			return value.UnknownValue, value.UnknownValue
		case says.IsTrue():
			passing = append(passing, e)
		default:
			staying = append(staying, e)
		}
	}
	return r.taintList(staying), r.taintList(passing)
}

// checkStartup leaves the choice to the user, since a pool that is meant for the agent's own pods may keep such a taint.
func (r Routed) checkStartup() {
	for _, e := range r.taints {
		if key := kubelet.TaintOf(e).Key; isUsuallyStartup(key) && r.startupOf(e).IsNull() {
			e.Report(r.Problems, problem.TaintStartup, "%q is usually removed once the node is ready. Karpenter takes a NodePool's taints as permanent, "+
				"and would launch no node for a pod that does not tolerate it. Give it as a taint block with startup = true, or false if it is meant to stay.", problem.Clip(key))
		}
	}
}
