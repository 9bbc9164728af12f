package target

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/route"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// merged are the inputs that are judged after the merge, whichever source gave the setting.
var merged = []string{"kubelet", "labels", "taint", "cluster", "ports.kubelet"}

// CheckSupport reports each setting that the table does not honour. own may give an input a rule first.
func CheckSupport(n *node.Node, inputs schema.Block, support Support, way route.Route, own func(name string) (Rule, bool)) {
	inputs.Blocks = slices.DeleteFunc(slices.Clone(inputs.Blocks), func(b schema.Block) bool { return slices.Contains(merged, b.Name) })
	var reported []string
	inputs.Walk(n.Config, func(name string, c value.Cursor) {
		rule, decided := own(name)
		if !decided {
			rule = support.Lookup(name)
		}
		isForOtherValue := rule.Only.IsKnown() && !value.Equal(c.Value, rule.Only)
		if rule.Code == nil || slices.Contains(merged, name) || value.Equal(c.Value, rule.Fixed) || isForOtherValue {
			return
		}
		// A block's attributes that are refused for one reason are one problem.
		reason := c.Path.Parent().String() + ": " + rule.Why
		if strings.Contains(name, ".") && rule.Code == problem.Unsupported && slices.Contains(reported, reason) {
			return
		}
		reported = append(reported, reason)
		n.Problems.Add(rule.Code, c.At(), "%s", rule.Why)
	})
	for _, domain := range []string{kubelet.Fields, kubelet.Flags, kubelet.Labels, kubelet.Taints, node.Cluster} {
		for _, e := range n.Set.Under(domain) {
			rule := support.Lookup(strings.Join(e.Name.Attributes(), "."))
			if rule.Code != nil && way.Takes(e) {
				if n.Routes() {
					continue
				}
				rule.Why += way.Advice()
			}
			rule.check(e, n.Problems)
		}
	}
}

// check judges a merged setting.
func (r Rule) check(e *setting.Entry, problems *problem.List) {
	if r.AsFlag != nil && e.FromFlag {
		r = *r.AsFlag
	}
	if r.Code == nil || r.passes(e) || !r.covers(e) {
		return
	}
	if e.At.Shows(e.Name) {
		e.Report(problems, r.Code, "%s", r.Why)
	} else {
		e.Report(problems, r.Code, "This sets %s. %s", e.Name, r.Why)
	}
}

// covers reports whether it is certain that the rule is about an entry.
func (r Rule) covers(e *setting.Entry) bool {
	isOtherKey := r.Keys != nil && !slices.Contains(r.Keys, e.Leaf())
	// The keys of such a map have entries of their own.
	onlyStartsMap := e.Rank == setting.Existing && e.Value.Kind == value.Map && e.Value.IsEmpty() && problem.IsAdvice(r.Code)
	mayTurnOutFine := e.Value.HasUnknown() && (r.Fixed.IsKnown() || e.Rank == setting.Existing)
	if isOtherKey || onlyStartsMap || mayTurnOutFine {
		return false
	}
	if r.Code == problem.Unsupported {
		// at_boot has a row of its own, and the existing data may carry what the provider cannot render.
		return !e.Value.ComesAtBoot() && asksForRendering(e)
	}
	// A key such as max_pods among upstream's names is no field of the kubelet's.
	return e.Key[0] != kubelet.Fields || kubelet.FieldOf(e) != nil
}

func asksForRendering(e *setting.Entry) bool {
	return e.Rank != setting.Existing && (e.IsPending() || e.IsInPlace())
}

func (r Rule) passes(e *setting.Entry) bool {
	if f := kubelet.FieldOf(e); e.Key[0] == kubelet.Fields && f != nil && r.Fixed.MayBeSet() {
		return f.Same(e.Value, r.Fixed.Get(e.Key[len(f.Key()):]...))
	}
	return false
}
