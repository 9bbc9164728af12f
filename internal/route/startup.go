package route

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// splitTaints gives a NodePool's taints and startupTaints.
func (r Routed) splitTaints() (permanent, startup value.Value) {
	var staying, passing []*setting.Entry
	for _, e := range r.taints {
		switch says := r.StartupOf(e); {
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
		if key := kubelet.TaintOf(e).Key; node.IsUsuallyStartup(key) && r.StartupOf(e).IsNull() {
			e.Report(r.Problems, problem.TaintStartup, "%q is usually removed once the node is ready. Karpenter takes a NodePool's taints as permanent, "+
				"and would launch no node for a pod that does not tolerate it. Give it as a taint block with startup = true, or false if it is meant to stay.", problem.Clip(key))
		}
	}
}
