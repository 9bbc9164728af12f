package route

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

// NodeGroupOutput is the output under eks and module.
var NodeGroupOutput = schema.Result("node_group", schema.Dynamic,
	"With `route` under `eks` or `module`: terraform-aws-eks's own inputs for one node group, ready for `merge()`. Otherwise null.").Secret()

// nodeGroup has the same keys whatever the settings are, so that they are known while a value is not.
func (r Routed) nodeGroup(document value.Fields, labels, taints value.Value) value.Value {
	group := value.Fields{}
	for input, output := range r.ways.ModuleInputs[r.Mode] {
		v := document[string(output)]
		if output == Script {
			v = joined(document[string(Parts)])
		}
		group[input] = v.Or(value.UnknownValue)
	}
	if r.Mode == node.EKS {
		group["labels"], group["taints"] = labels, byIdentity(taints)
	}
	return value.MapOf(group)
}

func joined(parts value.Value) value.Value {
	if !parts.IsKnown() || parts.HasUnknown() {
		return value.UnknownValue
	}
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
