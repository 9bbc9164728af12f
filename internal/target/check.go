package target

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// merged are the inputs that are judged after the merge, whichever source gave the setting.
var merged = []string{"kubelet", "labels", "taint", "cluster", "ports.kubelet"}

var routedOutputs = map[node.Mode]string{node.Karpenter: "karpenter", node.EKS: "node_group"}

// CheckSupport reports each setting that the table does not honour. routable picks those that
// route = true gives to the party in bootstrapped_by, and own may give an input a rule first.
func CheckSupport(n *node.Node, inputs schema.Block, support Support, routable func(*setting.Entry) bool, own func(name string) (Rule, bool)) {
	inputs.Blocks = slices.DeleteFunc(slices.Clone(inputs.Blocks), func(b schema.Block) bool { return slices.Contains(merged, b.Name) })
	var reported []string
	inputs.Walk(n.Config, func(name string, c value.Cursor) {
		rule, decided := own(name)
		if !decided {
			rule = support.Lookup(name)
		}
		if rule.Code == nil || slices.Contains(merged, name) || value.Equal(c.Value, rule.Fixed) || rule.Only.IsKnown() && !value.Equal(c.Value, rule.Only) {
			return
		}
		// A block's attributes that are refused for one reason are one problem.
		reason := strings.TrimSuffix(c.Path.String(), c.Path.Name) + rule.Why
		if strings.Contains(name, ".") && rule.Code == problem.Unsupported && slices.Contains(reported, reason) {
			return
		}
		reported = append(reported, reason)
		n.Problems.Add(rule.Code, c.At(), "%s", rule.Why)
	})
	for _, domain := range []string{kubelet.Fields, kubelet.Flags, kubelet.Labels, kubelet.Taints, node.Cluster} {
		for _, e := range n.Set.Under(domain) {
			rule := support.Lookup(inputName(e))
			if rule.Code != nil && routable(e) {
				if n.Routes() {
					continue
				}
				rule.Why += " Or set route = true, and pass on the output " + routedOutputs[n.Mode] + "."
			}
			rule.check(e, n.Problems)
		}
	}
	if n.Mode == node.Karpenter {
		checkKarpenterLabels(n, routable)
	}
}

// check judges a merged setting.
func (r Rule) check(e *setting.Entry, problems *problem.List) {
	if r.AsFlag != nil && e.FromFlag {
		r = *r.AsFlag
	}
	switch {
	case r.Code == nil || r.passes(e):
	case r.Code == problem.Unsupported && e.Value.ComesAtBoot(): // at_boot has its own row
	case r.Keys != nil && !slices.Contains(r.Keys, e.Leaf()):
	case e.Rank == setting.Existing && e.Value.Kind == value.Map && e.Value.IsEmpty() && problem.IsAdvice(r.Code): // its keys have their own entries
	case e.Value.HasUnknown() && (r.Fixed.IsKnown() || e.Rank == setting.Existing):
	case r.Code == problem.Unsupported && !asksForRendering(e): // the existing data may carry it already
	case r.Code != problem.Unsupported && e.Key[0] == kubelet.Fields && kubelet.FieldOf(e) == nil: // max_pods in upstream's keys is no field
	case isWrittenAtItsName(e):
		e.Report(problems, r.Code, "%s", r.Why)
	default:
		e.Report(problems, r.Code, "This sets %s. %s", e.Name, r.Why)
	}
}

func asksForRendering(e *setting.Entry) bool {
	return e.Rank != setting.Existing && (e.IsPending() || e.IsInPlace())
}

func isWrittenAtItsName(e *setting.Entry) bool {
	name, at := e.Name.Steps(), e.At.Steps()
	return name[0].Name == at[0].Name && len(name) >= len(at)
}

func (r Rule) passes(e *setting.Entry) bool {
	if f := kubelet.FieldOf(e); e.Key[0] == kubelet.Fields && f != nil && r.Fixed.MayBeSet() {
		return f.Same(e.Value, r.Fixed.Get(e.Key[len(f.Key()):]...))
	}
	return false
}

func inputName(e *setting.Entry) string {
	var names []string
	for _, step := range e.Name.Steps() {
		if step.Kind == problem.Attribute {
			names = append(names, step.Name)
		}
	}
	return strings.Join(names, ".")
}
