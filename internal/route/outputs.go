package route

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// KarpenterOutput is the output under karpenter.
var KarpenterOutput = schema.Result("karpenter", schema.Dynamic,
	"Under `karpenter`: `ec2_node_class` (those of `kubelet`, `userData` and `instanceStorePolicy` that something feeds) and `node_pool` (`labels`, `taints`, `startupTaints`), spelt as in the CRDs. Otherwise null.").Secret()

// NodeGroupOutput is the output under eks and module.
var NodeGroupOutput = schema.Result("node_group", schema.Dynamic,
	"Under `eks` or `module`: terraform-aws-eks's own inputs for one node group, ready for `merge()`. An input that nothing feeds is absent. Otherwise null.").Secret()

// Outputs returns karpenter and node_group, given the outputs of the document that goes with the routed settings.
func (r Routed) Outputs(document value.Fields) value.Fields {
	outputs := value.Fields{KarpenterOutput.Name: {}, NodeGroupOutput.Name: {}}
	switch r.Mode {
	case node.Karpenter:
		outputs[KarpenterOutput.Name] = r.karpenter(r.nodeClass(document[string(Rendered)].Text))
	case node.EKS, node.Module:
		outputs[NodeGroupOutput.Name] = r.nodeGroup(r.ModuleInputs(document))
	}
	return outputs
}

// Outline is Outputs while some input is unknown. inputs has the module's inputs for user data, and is unknown if their names are.
func (r Routed) Outline(inputs value.Value) value.Fields {
	outputs := value.Fields{KarpenterOutput.Name: {}, NodeGroupOutput.Name: {}}
	switch r.Mode {
	case node.Karpenter:
		outputs[KarpenterOutput.Name] = r.karpenter(value.UnknownValue)
	case node.EKS, node.Module:
		outputs[NodeGroupOutput.Name] = value.UnknownValue
		if inputs.IsKnown() && !r.mayFeedMore() {
			outputs[NodeGroupOutput.Name] = r.nodeGroup(inputs.Fields)
		}
	}
	return outputs
}

// Undecided returns r for a configuration in which an unknown input, such as overrides, may change every routed value.
func (r Routed) Undecided() Routed {
	r.isUndecided = true
	return r
}

func (r Routed) karpenter(nodeClass value.Value) value.Value {
	return value.MapOf(value.Fields{"ec2_node_class": nodeClass, "node_pool": r.nodePool()})
}

func (r Routed) waitsForApply(domain string) bool {
	return r.Routes() && (r.isUndecided || r.Set.WaitsForApply(domain))
}

func (r Routed) labelMap() value.Value {
	if r.waitsForApply(kubelet.Labels) {
		return value.UnknownValue
	}
	return setting.Tree(r.labels, 1)
}

func (r Routed) taintList(taints []*setting.Entry) value.Value {
	if r.waitsForApply(kubelet.Taints) {
		return value.UnknownValue
	}
	return kubelet.TaintList(taints)
}
