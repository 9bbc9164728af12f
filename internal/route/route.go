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
			return r.mayBeAsked(kubelet.Taints) && !r.hasComputed(kubelet.Taints)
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
	mayBeAsked := func(other *kubelet.Field) bool { return r.fitsNodeClass(other) && r.mayBeAsked(other.Key()...) }
	return r.fitsNodeClass(f) && slices.ContainsFunc(nodeClassFields, mayBeAsked)
}

func (r Route) fitsNodeClass(f *kubelet.Field) bool {
	return r.honours(node.Self, f.Name.String()) && !r.hasComputed(f.Key()...)
}

// isAsked reports whether a source other than the existing data has something under key. What only that data has is
// not routed by itself: the party's own input would change, and that replaces nodes to which nothing was added.
func (r Route) isAsked(key ...string) bool {
	return len(r.Set.From(setting.Input, key...)) > 0 || len(r.Set.From(setting.Baseline, key...)) > 0
}

func (r Route) mayBeAsked(key ...string) bool {
	return r.Set.WaitsForApply(key...) || r.isAsked(key...)
}

// hasComputed reports whether the existing data works a value out at boot, which no other input could repeat.
func (r Route) hasComputed(key ...string) bool {
	return slices.ContainsFunc(r.Set.From(setting.Existing, key...), func(e *setting.Entry) bool { return e.Value.HasUnknown() })
}

func (r Route) takesDisks(key setting.Key, v value.Value) bool {
	disks := r.ways.Disks
	return r.Mode == node.Karpenter && slices.Equal(key, disks.Key) && v.Text == disks.RAID0 && r.mayBeAsked(key...)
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
	// isUndecided is true if no routed value is certain, whatever the merge says.
	isUndecided bool
}

// Lower picks the party's share.
func (r Route) Lower(k *kubelet.Lowered) Routed {
	routed := Routed{Route: r}
	if !r.Routes() {
		return routed
	}
	routed.labels = r.taken(kubelet.Labels)
	if r.isAsked(kubelet.Taints) {
		routed.taints = r.taken(kubelet.Taints)
	}
	routed.fields = r.lowerFields(k)
	return routed
}

func (r Route) taken(key ...string) []*setting.Entry {
	return slices.DeleteFunc(r.Set.Under(key...), func(e *setting.Entry) bool { return !r.Takes(e) })
}

// Check holds the routed settings to the party's own limits.
func (r Routed) Check() {
	if r.Mode == node.Karpenter {
		r.checkPoolLabels()
		r.checkStartup()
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
