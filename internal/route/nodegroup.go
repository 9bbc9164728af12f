package route

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// ModuleInputs gives the module's inputs for user data that a document feeds. An empty one is left out,
// so that merge() keeps what the group has there.
func (r Route) ModuleInputs(document value.Fields) value.Fields {
	inputs := value.Fields{}
	for input, output := range r.ModuleTakes() {
		v := document[string(output)]
		if output == Script {
			v = joined(document[string(Parts)])
		}
		if v.Text != "" || len(v.Items) > 0 {
			inputs[input] = v
		}
	}
	return inputs
}

// nodeGroup adds the other keys to the inputs for user data.
func (r Routed) nodeGroup(inputs value.Fields) value.Value {
	group := value.MapOf(maps.Clone(inputs))
	if amiType := r.Config.Get("ami_type"); amiType.IsKnown() {
		group.Put(amiType, "ami_type")
	}
	if r.Mode == node.Module {
		// Without it a managed group's user data has no cluster. A self-managed group's type drops the key.
		group.Put(value.Boolean(true), "enable_bootstrap_user_data")
		return group
	}
	if r.feedsLabels() {
		group.Put(r.labelMap(), "labels")
	}
	if r.feedsTaints() {
		group.Put(byIdentity(r.taintList(r.taints)), "taints")
	}
	return group
}

// feedsLabels counts on a label whose value alone is unknown, since the module cannot plan without the group's keys.
func (r Routed) feedsLabels() bool {
	given := r.Config.Get(node.Labels)
	hasUnknownValue := given.IsKnown() && given.HasUnknown()
	return r.Routes() && (len(r.labels) > 0 || hasUnknownValue)
}

func (r Routed) feedsTaints() bool {
	hasBlock := len(r.Config.Get("taint").Items) > 0
	return r.Routes() && (hasBlock || r.isAsked(kubelet.Taints))
}

// mayFeedMore reports whether an unknown input may still add labels or taints to the keys of the group.
func (r Routed) mayFeedMore() bool {
	if r.Mode != node.EKS || !r.Routes() {
		return false
	}
	mayComeAsFlag := !r.carriesLabels() && r.Config.Get("kubelet", "flags").HasUnknown()
	mayHaveLabels := r.Config.Get(node.Labels).IsUnknown() || mayComeAsFlag
	if mayHaveLabels && !r.feedsLabels() {
		return true
	}
	hasUnknownSource := r.Config.Get("taint").HasUnknown() || r.Config.Get("kubelet").HasUnknown()
	return hasUnknownSource && r.Set.WaitsForApply(kubelet.Taints) && !r.feedsTaints()
}

func joined(parts value.Value) value.Value {
	var scripts []string
	for _, part := range parts.Items {
		scripts = append(scripts, part.Get("content").Text)
	}
	return value.Str(strings.Join(scripts, "\n"))
}

// byIdentity is a list of taints as the module takes them: a map, with the effects of EKS's API.
func byIdentity(taints value.Value) value.Value {
	if taints.IsUnknown() {
		return taints
	}
	all := value.Fields{}
	for _, taint := range taints.Items {
		effect := taint.Get("effect").Text
		all[taint.Get("key").Text+":"+effect] = taint.Replace(value.Str(kubelet.EKSEffect(effect)), "effect")
	}
	return value.MapOf(all)
}

// The key's limit is from the API's model (botocore, data/eks/2017-11-01/service-2.json), and the count
// from terraform-provider-aws, internal/service/eks/node_group.go.
const (
	longestKey      = 63
	mostGroupTaints = 50
)

// reservedPrefixes is from the API's own error. It looks for them anywhere in a key, so node.kubernetes.io/ is refused too.
var reservedPrefixes = []string{"kubernetes.io/", "k8s.io/", "eks.amazonaws.com/"}

func (r Routed) checkNodeGroup() {
	for _, e := range r.labels {
		r.checkGroupLabel(e)
	}
	for _, e := range r.taints {
		if len(kubelet.TaintOf(e).Key) > longestKey {
			e.Report(r.Problems, problem.TaintInvalid, "A managed node group takes a key of at most %d characters, with its domain. Shorten it.", longestKey)
		}
	}
	r.checkCount(r.taints, mostGroupTaints, "a managed node group takes %d taints")
}

func (r Routed) checkGroupLabel(e *setting.Entry) {
	key := e.Leaf()
	if kubelet.IsReservedLabel(key) { // the kubelet's own rule reports it
		return
	}
	switch {
	case slices.ContainsFunc(reservedPrefixes, func(prefix string) bool { return strings.Contains(key, prefix) }):
		r.refuseLabel(e, "A managed node group refuses a key that has "+problem.OneOf(reservedPrefixes...)+" in it.")
	case len(key) > longestKey:
		r.refuseLabel(e, "A managed node group takes a key of at most 63 characters, with its domain.")
	case e.Value.IsKnown() && e.Value.Text == "":
		r.refuseLabel(e, "A managed node group refuses a label with an empty value.")
	}
}

func (r Routed) refuseLabel(e *setting.Entry, why string) {
	fix := "Choose another."
	if r.carriesLabels() {
		fix = "Choose another, or give it as --node-labels in kubelet.flags, which stays in the user data."
	}
	e.Report(r.Problems, problem.LabelReserved, "%s %s", why, fix)
}
