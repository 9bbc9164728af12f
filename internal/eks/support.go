// Package eks has what the targets for Amazon's images share: the cluster's details, the images' defaults, and what
// EKS, Karpenter and terraform-aws-eks each do to a node's settings and to its user data.
package eks

import (
	"maps"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// EC2Limit is the most user data that a launch template holds, before base64.
const EC2Limit = 16384

// ClusterDetails are the inputs that the party in bootstrapped_by adds.
var ClusterDetails = []string{"cluster.name", "cluster.endpoint", "cluster.certificate_authority", "cluster.service_cidr"}

// Support returns a table for each mode: the target's own rules, and what each party does on every target.
func Support(own target.Support) map[node.Mode]target.Support {
	self := target.Support{}.
		With(target.Honoured, ClusterDetails...).With(target.Honoured, "labels", "taint", "ports.kubelet").
		With(target.Unsupported("On EKS the network plugin chooses pod addresses. Remove it."), "cluster.pod_cidr").
		With(target.Unsupported("AWS runs the control plane. Only ports.kubelet applies to an EKS node."), "ports")
	maps.Copy(self, own)
	raw := func(who string) target.Rule {
		return target.Unsupported(who + " needs the user data uncompressed. Remove gzip.").Except(value.Boolean(false))
	}
	modes := map[node.Mode]target.Support{
		node.Self: self,
		node.EKS: self.With(raw("EKS merges in its own settings, and"), "gzip").
			With(target.Displaced("EKS adds the cluster details itself. Remove the cluster block, or use bootstrapped_by = \"self\" with an AMI id."), ClusterDetails...),
		node.Karpenter: karpenter(self.With(raw("Karpenter"), "gzip")),
		node.Module: self.With(raw("The module"), "gzip").
			With(target.Overwritten("The module adds the cluster details itself. Remove the cluster block."), ClusterDetails...),
	}
	for _, support := range modes {
		for name := range support {
			if rule := self.Lookup(name); rule.Code == problem.Unsupported { // no party makes it possible
				support[name] = rule
			}
		}
	}
	return modes
}

// Advice adds to a target's own advice what holds for every EKS node.
func Advice(own target.Advice) target.Advice {
	all := target.Advice{target.Joining: "An EKS node joins by the cluster block and its IAM role. The node's own settings go in the kubelet and runtime blocks."}
	maps.Copy(all, own)
	return all
}
