package eks

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
)

var eksName = regexp.MustCompile(`^[0-9A-Za-z][\w-]{0,99}$`)

// CheckCluster checks the details of an EKS cluster, and that a node which starts itself has those in needed.
func CheckCluster(n *node.Node, needed ...string) {
	var missing []string
	for _, name := range needed {
		if n.Set.Value(node.Cluster, name).IsNull() {
			missing = append(missing, name)
		}
	}
	if missing != nil && n.Mode == node.Self {
		n.Problems.Add(problem.ValueMissing, problem.At(node.Cluster), "With bootstrapped_by = %q the node needs these to join: %s. Set them in the cluster block, or set bootstrapped_by to \"eks\", \"karpenter\" or \"module\" if a managed node group, Karpenter or terraform-aws-eks adds them.", n.Mode, strings.Join(missing, ", "))
	}
	for _, e := range n.Set.Under(node.Cluster) {
		if !e.Value.IsKnown() {
			continue
		}
		switch text := e.Value.Text; {
		case e.Leaf() == "name" && !eksName.MatchString(text):
			e.Report(n.Problems, problem.ValueInvalid, "%s is not an EKS cluster's name: at most 100 letters, digits, '-' and '_', starting with a letter or digit. Give the name, not the ARN.", e.Text())
		case e.Leaf() == "endpoint" && !isHTTPS(text):
			e.Report(n.Problems, problem.ValueInvalid, "%s is not a URL that starts with https://.", e.Text())
		case e.Leaf() == "service_cidr" && strings.Contains(text, ","):
			e.Report(n.Problems, problem.ValueInvalid, "An EKS cluster has one service range.")
		}
	}
}

func isHTTPS(text string) bool {
	u, err := url.Parse(text)
	if err != nil || strings.ContainsAny(text, " \"'") {
		return false
	}
	return u.Scheme == "https" && node.IsHost(u.Host)
}

// CheckMetadataBypass reports each proxy for plain HTTP that would get the requests to EC2's metadata service.
// The kubelet signs in with aws eks get-token (amazon-eks-ami, nodeadm/internal/kubelet/kubeconfig.template.yaml).
func CheckMetadataBypass(n *node.Node) {
	for _, at := range proxy.LackingHost(n, proxy.MetadataAddress) {
		n.Problems.Add(problem.Flaw{Error: problem.NodeBroken, Warning: problem.ProxyBypass}, at,
			"no_proxy lacks %s, so requests for the node's credentials would go through the proxy. Add it as an address, since the AWS CLI reads no ranges.", proxy.MetadataAddress)
	}
}
