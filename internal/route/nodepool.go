package route

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Paths in this file's comments are in aws/karpenter-provider-aws.

// nodePool has every key even if it is empty, since each goes to a place of its own and is read by its name.
func (r Routed) nodePool() value.Value {
	permanent, startup := r.splitTaints()
	return value.MapOf(value.Fields{"labels": r.labelMap(), "taints": permanent, "startupTaints": startup})
}

// The limits of a NodePool's labels, from pkg/apis/crds/karpenter.sh_nodepools.yaml.
const mostPoolLabels = 100

// wellKnown are the labels of Karpenter's own domains that a NodePool may have, where they choose instances.
var wellKnown = func() []string {
	labels := []string{"karpenter.sh/capacity-type"}
	for name := range strings.FieldsSeq(`capacity-reservation-id capacity-reservation-interruptible capacity-reservation-type instance-accelerator-count
		instance-accelerator-manufacturer instance-accelerator-name instance-capability-flex instance-category instance-cpu
		instance-cpu-manufacturer instance-cpu-sustained-clock-speed-mhz instance-ebs-bandwidth instance-encryption-in-transit-supported
		instance-family instance-generation instance-gpu-count instance-gpu-manufacturer instance-gpu-memory instance-gpu-name
		instance-hypervisor instance-local-nvme instance-memory instance-network-bandwidth instance-size instance-tenancy
		placement-group-id placement-group-partition`) {
		labels = append(labels, "karpenter.k8s.aws/"+name)
	}
	return labels
}()

// InNodePool reports whether a label goes to the NodePool alone. Karpenter keeps those under kubernetes.io and k8s.io
// from the kubelet, and puts them on the Node itself (RejectForbiddenLabels, pkg/providers/amifamily/resolver.go).
func (r Route) InNodePool(label *setting.Entry) bool {
	return r.Mode == node.Karpenter && r.Leaves(label)
}

func (r Routed) checkPoolLabels() {
	for _, e := range r.labels {
		domain, _, _ := strings.Cut(e.Leaf(), "/")
		isOwn := strings.HasSuffix(domain, "karpenter.sh") || strings.HasSuffix(domain, "karpenter.k8s.aws")
		isRestricted := isOwn && !slices.Contains(wellKnown, e.Leaf())
		if isRestricted || e.Leaf() == "kubernetes.io/hostname" {
			e.Report(r.Problems, problem.LabelReserved, "Karpenter keeps %q for itself, and a NodePool cannot set it. Use a domain of your own.", problem.Clip(e.Leaf()))
		}
	}
	r.checkCount(r.labels, mostPoolLabels, "a NodePool takes %d labels")
}
