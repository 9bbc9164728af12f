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
var merged = []string{"kubelet", "labels", "taint", "cluster"}

// CheckSupport reports each setting that the table does not honour. own may give an input a rule first.
func CheckSupport(n *node.Node, inputs schema.Block, support Support, own func(name string) (Rule, bool)) {
	inputs.Blocks = slices.DeleteFunc(slices.Clone(inputs.Blocks), func(b schema.Block) bool { return slices.Contains(merged, b.Name) })
	var reported []string
	inputs.Walk(n.Config, func(name string, c value.Cursor) {
		rule, decided := own(name)
		if !decided {
			rule = support.Lookup(name)
		}
		// An unknown value may turn out to be null.
		if rule.Code != nil && c.IsKnown() && name != "labels" && name != "ports.kubelet" && !value.Equal(c.Value, rule.Fixed) {
			// A block's attributes that are refused for one reason are one problem.
			if reason := strings.TrimSuffix(c.Path.String(), c.Path.Name) + rule.Why; !strings.Contains(name, ".") || rule.Code != problem.Unsupported || !slices.Contains(reported, reason) {
				reported = append(reported, reason)
				n.Problems.Add(rule.Code, c.At(), "%s", rule.Why)
			}
		}
	})
	for _, domain := range []string{kubelet.Fields, kubelet.Flags, kubelet.Labels, kubelet.Taints, node.Cluster} {
		for _, e := range n.Set.Under(domain) {
			// What the existing data already carries is not the provider's to carry.
			rule := support.Lookup(inputName(e))
			if rule.Code == nil || e.Value.IsUnknown() || rule.passes(e) || rule.Code == problem.Unsupported && e.Rank == setting.Existing {
				continue
			}
			if domain == kubelet.Fields && kubelet.FieldOf(e) == nil && rule.Code != problem.Unsupported {
				continue // max_pods in upstream's keys is no field, whatever its name suggests
			}
			if e.Name.Steps()[0].Name == e.At.Steps()[0].Name && len(e.Name.Steps()) >= len(e.At.Steps()) {
				e.Report(n.Problems, rule.Code, "%s", rule.Why)
			} else {
				e.Report(n.Problems, rule.Code, "This sets %s. %s", e.Name, rule.Why)
			}
		}
	}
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
