// Package pipeline is the order of the work, for every type that renders: read, merge, lower to the
// target, check, render. Each phase adds its own result, and changes none of an earlier one.
package pipeline

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// Reader takes one node through the first three phases.
type Reader[L Checker] interface {
	// Read adds every source to the node's set.
	Read()
	// NeedsNothing is asked during the merge. It picks the inputs for which there is nothing to render.
	NeedsNothing(*setting.Entry) bool
	// Lower works out how the target carries the merged settings. Values may be unknown or wrong.
	Lower() L
}

// Checker is a node that has been lowered.
type Checker interface {
	// Check judges the result. It reports only what holds whatever the unknown values turn out to be.
	Check()
}

// Run takes a node as far as rendering, which its caller does once everything is known and nothing is wrong.
func Run[L Checker](n *node.Node, r Reader[L]) L {
	r.Read()
	needsNothing := func(e *setting.Entry) bool { return n.Kubelet.NeedsNothing(e) || r.NeedsNothing(e) }
	n.Set.Resolve(setting.Policy{Overrides: n.Config.Attr("overrides"), NeedsNothing: needsNothing, LeavesToParty: n.LeavesToParty})
	lowered := r.Lower()
	lowered.Check()
	return lowered
}
