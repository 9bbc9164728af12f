package eks

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
)

const useNodeClass = " Put it in the EC2NodeClass's spec.kubelet."

// Unscheduled is for a value that reaches the node, and that Karpenter needs to know of.
var Unscheduled = target.Displaced("Karpenter does not see this, and schedules as if the node had its own numbers. It replaces this if the EC2NodeClass has one." + useNodeClass)

// karpenter adds what Karpenter does on every target. It always writes the pod limit, the DNS address and the taints, and
// the rest only if the EC2NodeClass has it (karpenter-provider-aws, pkg/providers/amifamily: resolver.go and bootstrap).
func karpenter(s target.Support) target.Support {
	return s.With(target.Overwritten("Karpenter adds the cluster details itself. Remove the cluster block."), ClusterDetails...).
		With(target.Overwritten("The node gets one list of taints, and it must be Karpenter's own. Put them in the NodePool's spec.template.spec.taints."), "taint").
		With(target.Overwritten("Karpenter sets this from its own numbers, and schedules by them."+useNodeClass), "kubelet.max_pods", "kubelet.cluster_dns").
		With(Unscheduled, "kubelet.pods_per_core").
		With(Unscheduled.For("cpu", "memory", "ephemeral-storage"), "kubelet.kube_reserved", "kubelet.system_reserved").
		With(Unscheduled.For("memory.available", "nodefs.available"), "kubelet.eviction_hard").
		With(target.Displaced("Karpenter replaces this if the EC2NodeClass's spec.kubelet has it, which is the better place."),
			"kubelet.eviction_soft", "kubelet.eviction_soft_grace_period", "kubelet.eviction_max_pod_grace_period",
			"kubelet.image_gc_high_threshold_percent", "kubelet.image_gc_low_threshold_percent", "kubelet.cpu_cfs_quota")
}

// ReservedElsewhere is kubelet.Profile's field of that name.
func ReservedElsewhere(n *node.Node) string {
	if n.Mode == node.Karpenter && !n.Routes() {
		return " Under Karpenter its place is the EC2NodeClass's spec.kubelet."
	}
	return ""
}

// karpenterLabels are on every node's command line, last. Karpenter puts the others of its domains, and those
// that describe the instance, on the Node once it has registered (pkg/providers/launchtemplate/launchtemplate.go).
var (
	karpenterLabels = []string{"karpenter.sh/capacity-type", "karpenter.sh/nodepool", "karpenter.k8s.aws/ec2nodeclass"}
	instanceLabels  = []string{"node.kubernetes.io/instance-type", "topology.kubernetes.io/zone", "topology.kubernetes.io/region", "topology.k8s.aws/zone-id"}
)

func describesInstance(label string) bool {
	return slices.Contains(instanceLabels, label) || strings.HasPrefix(label, "karpenter.k8s.aws/instance-")
}

// IsKarpenters reports whether Karpenter gives a node the label itself, whatever the user data says.
func IsKarpenters(label string) bool {
	domain, _, _ := strings.Cut(label, "/")
	return domain == "karpenter.sh" || domain == "karpenter.k8s.aws" || describesInstance(label)
}

// CheckKarpenterLabels reports the labels that Karpenter gives a node itself. routable picks those that route = true gives to the NodePool.
func CheckKarpenterLabels(n *node.Node, routable func(*setting.Entry) bool) {
	if n.Mode != node.Karpenter {
		return
	}
	const fix = " Remove it, and choose the nodes with the NodePool's requirements."
	for _, e := range n.Set.Under(kubelet.Labels) {
		if n.Routes() && routable(e) { // in a NodePool such a label is a requirement
			continue
		}
		switch key := e.Leaf(); {
		case slices.Contains(karpenterLabels, key):
			e.Report(n.Problems, problem.Overwritten, "Karpenter gives every node this label itself, after the user data."+fix)
		case describesInstance(key):
			e.Report(n.Problems, problem.Flaw{Error: problem.Overwritten, Warning: problem.Displaced}, "Karpenter gives the Node this label from the instance that it chose."+fix)
		}
	}
}
