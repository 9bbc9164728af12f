// Package route gives the settings that Karpenter or a managed node group owns to that party's own inputs.
// They stay in the merge, so every rule still sees them.
package route

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Selector selects by the input route.
var Selector = pipeline.Selector{
	Path:    []string{"route"},
	IsValid: func(value.Cursor, *problem.List) bool { return true },
	Choices: func(config value.Value) []value.Value {
		if mode := config.Get("bootstrapped_by"); mode.IsNull() || mode.Text == string(node.Self) { // there is nobody to route to
			return []value.Value{{}}
		}
		return []value.Value{value.Boolean(true), {}}
	},
}

// Route says which settings of one node the party in bootstrapped_by takes.
type Route struct {
	*node.Node
	ways *Ways
	// honours reports whether the target takes an input in a mode, with no route.
	honours func(mode node.Mode, input string) bool
}

// New starts the route of a node, before anything is read.
func New(n *node.Node, ways *Ways, honours func(mode node.Mode, input string) bool) Route {
	return Route{Node: n, ways: ways, honours: honours}
}

// Advice ends the message on a setting that Takes picks, where route is not set.
func (r Route) Advice() string {
	output := NodeGroupOutput
	if r.Mode == node.Karpenter {
		output = KarpenterOutput
	}
	return " Or set route = true, and pass on the output " + output.Name + "."
}

// Takes reports whether route = true gives a setting to the party.
func (r Route) Takes(e *setting.Entry) bool {
	if r.Mode != node.EKS && r.Mode != node.Karpenter {
		return false
	}
	switch e.Key[0] {
	case kubelet.Labels:
		return r.takesLabel(e.Key)
	case kubelet.Taints:
		if r.Mode == node.EKS {
			return !r.hasComputed(kubelet.Taints)
		}
		return e.Rank != setting.Existing // a list of the existing data may still beat Karpenter's
	case kubelet.Fields:
		return r.takesField(kubelet.FieldOf(e))
	}
	return r.takesDisks(e.Key, e.Value)
}

// A label that is given as a flag stays in the user data if it can, which is the way for one that the party refuses.
func (r Route) takesLabel(key setting.Key) bool {
	given := r.Set.From(setting.Input, key...)
	if len(given) == 0 || given[0].Value.ComesAtBoot() {
		return false
	}
	return given[0].Source == node.Labels || !r.carriesLabels()
}

func (r Route) carriesLabels() bool { return r.honours(r.Mode, "labels") }

func (r Route) takesField(f *kubelet.Field) bool {
	if r.Mode != node.Karpenter || !slices.Contains(nodeClassFields, f) {
		return false
	}
	return r.honours(node.Self, f.Name.String()) && !r.hasComputed(f.Key()...)
}

// hasComputed reports whether the existing data works a value out at boot, which no other input could repeat.
func (r Route) hasComputed(key ...string) bool {
	return slices.ContainsFunc(r.Set.From(setting.Existing, key...), func(e *setting.Entry) bool { return e.Value.HasUnknown() })
}

func (r Route) takesDisks(key setting.Key, v value.Value) bool {
	disks := r.ways.Disks
	return r.Mode == node.Karpenter && slices.Equal(key, disks.Key) && v.Text == disks.RAID0
}

// TakesInput reports whether an input of the target's own block is routed.
func (r Route) TakesInput(name string) bool {
	return name == r.ways.Disks.Input && r.routesDisks()
}

func (r Route) routesDisks() bool {
	key := r.ways.Disks.Key
	return key != nil && r.Routes() && r.takesDisks(key, r.Set.Value(key...))
}

// Leaves picks the routed settings that the user data leaves out. One that the existing data has
// too is rendered as well, since that data may have the last word. Both places then say the same.
func (r Route) Leaves(e *setting.Entry) bool {
	if !r.Routes() || !r.Takes(e) {
		return false
	}
	whole := e.Key
	switch e.Key[0] {
	case kubelet.Fields:
		whole = kubelet.FieldOf(e).Key()
	case kubelet.Taints:
		if r.Mode == node.Karpenter {
			return true
		}
		whole = e.Key[:1]
	}
	return len(r.Set.From(setting.Existing, whole...)) == 0
}

// Routed is the party's share of the merged settings.
type Routed struct {
	Route
	labels, taints []*setting.Entry
	// fields has the values for Karpenter's spec.kubelet.
	fields []field
}

// Lower picks the party's share.
func (r Route) Lower(k *kubelet.Lowered) Routed {
	routed := Routed{Route: r}
	if r.Routes() {
		routed.labels, routed.taints, routed.fields = r.taken(kubelet.Labels), r.taken(kubelet.Taints), r.lowerFields(k)
	}
	return routed
}

func (r Route) taken(key ...string) []*setting.Entry {
	return slices.DeleteFunc(r.Set.Under(key...), func(e *setting.Entry) bool { return !r.Takes(e) })
}

// Check holds the routed settings to the party's own limits.
func (r Routed) Check() {
	if r.Mode == node.Karpenter {
		r.checkNodePool()
		r.checkNodeClass()
	} else {
		r.checkNodeGroup()
	}
}

func (r Routed) checkCount(entries []*setting.Entry, most int, what string) {
	if len(entries) > most {
		entries[most].Report(r.Problems, problem.ValueInvalid, "There are %d, and "+what+". Remove some.", len(entries), most)
	}
}

// Outputs returns karpenter and node_group, given the other outputs. An output that is missing there is unknown.
func (r Routed) Outputs(document value.Fields) value.Fields {
	return r.outputs(document, r.labelMap(), kubelet.TaintList(r.taints))
}

// Outline is Outputs while the document is unknown. parts is null if its length is too.
func (r Routed) Outline(parts value.Value) value.Fields {
	labels, taints := r.labelMap(), kubelet.TaintList(r.taints)
	if r.Set.WaitsForApply(kubelet.Labels) {
		labels = value.UnknownValue
	}
	if r.Set.WaitsForApply(kubelet.Taints) {
		taints = value.UnknownValue
	}
	// Whether a part has a file name is not known, and the objects have no null keys.
	if parts.IsKnown() {
		parts = value.ListOf(slices.Repeat([]value.Value{value.UnknownValue}, len(parts.Items))...)
	}
	return r.outputs(value.Fields{string(Parts): parts}, labels, taints)
}

// Shape is Outputs while nothing is certain but the keys. A module's for_each needs those during plan.
func (r Routed) Shape() value.Fields { return r.outputs(nil, value.UnknownValue, value.UnknownValue) }

func (r Routed) outputs(document value.Fields, labels, taints value.Value) value.Fields {
	outputs := value.Fields{KarpenterOutput.Name: {}, NodeGroupOutput.Name: {}}
	if !r.Routes() {
		return outputs
	}
	if r.Mode == node.Karpenter {
		outputs[KarpenterOutput.Name] = r.karpenter(document[string(Rendered)], labels, taints)
	} else {
		outputs[NodeGroupOutput.Name] = r.nodeGroup(document, labels, taints)
	}
	return outputs
}

func (r Routed) labelMap() value.Value { return setting.Tree(r.labels, 1) }
