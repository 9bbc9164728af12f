package userdata

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
)

// withAllCarried returns the node with every routed setting that user data can carry put back into it, for whoever
// passes on rendered alone. That is r itself if there is no such setting. Only r's problems count.
func (r *run) withAllCarried() *run {
	if !slices.ContainsFunc(r.Set.Routed(), r.canCarry) {
		return r
	}
	full := r.catalog.newReader(r.given, &problem.List{})
	full.LeavesToParty = func(e *setting.Entry) bool { return full.route.Leaves(e) && !full.canCarry(e) }
	return pipeline.Run(full.Node, full)
}

// canCarry reports whether a setting in the user data reaches the node, at least while the party has no value of its own.
func (r *reader) canCarry(e *setting.Entry) bool {
	if e.Key[0] == kubelet.Labels {
		isOverwritten := r.Mode == node.Karpenter && eks.IsKarpenters(e.Leaf())
		if isOverwritten || kubelet.IsReservedLabel(e.Leaf()) {
			return false
		}
	}
	check := r.target.Support[r.Mode].Lookup(strings.Join(e.Name.Attributes(), ".")).Code
	_, isDoubt := check.(problem.Doubt)
	return check == nil || isDoubt || problem.IsAdvice(check)
}

// hostScript carries the inputs that only repeat the existing data too, since it never runs that data. Only r's problems count.
func (r *run) hostScript() string {
	lowered := r.lowered
	if r.Set.HasRepeats() {
		full := r.catalog.newReader(r.given, &problem.List{})
		full.Set.RendersRepeats = true
		lowered = pipeline.Run(full.Node, full).lowered
	}
	script, _ := lowered.(target.WithHostScript)
	return script.HostScript()
}
