package windows

import (
	"net/netip"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (l *lowered) Check() {
	l.CheckKubelet(l.kubelet, ports.KubeProxy...)
	l.CheckClusterDNS(value.Value{})
	hostfile.Check(l.Node)
	eks.CheckCluster(l.Node, "name")
	l.checkCluster()
	l.checkCall()
	for _, e := range l.Set.Under(kubelet.Fields) {
		if key := e.Leaf(); key == "pid" || key == "pid.available" || strings.HasSuffix(key, ".inodesFree") {
			e.Report(l.Problems, problem.KubeletValue, "Windows has no %s, so this would do nothing. Remove it.", key)
		}
	}
	if e := l.Set.Get(name, excludedCIDRs); e != nil {
		for _, text := range e.Value.Texts() {
			if p, err := netip.ParsePrefix(text); err != nil || !p.Addr().Is4() {
				e.Report(l.Problems, problem.ValueInvalid, "%q is not one IPv4 range. Give each its own list item.", problem.Clip(text))
			}
		}
	}
}

func (b *builder) checkCluster() {
	// An existing value that is worked out at boot is unknown, and still there.
	has := func(key string) bool { return b.Set.Get(node.Cluster, key) != nil }
	lacks := func(key string) bool { return b.Set.Value(node.Cluster, key).IsNull() }
	known := func(key string) bool { return b.Set.Value(node.Cluster, key).IsKnown() }
	at := problem.At(node.Cluster)
	onlyEndpoint, onlyCA := known("endpoint") && lacks(node.CA), known(node.CA) && lacks("endpoint")
	if b.Mode == node.Self && (onlyEndpoint || onlyCA) {
		b.Problems.Add(problem.ValueMissing, at, "The bootstrap script takes endpoint and certificate_authority only together.")
	}
	if cidr := b.Set.Get(node.Cluster, "service_cidr"); cidr != nil && strings.Contains(cidr.Value.Text, ":") {
		cidr.Report(b.Problems, problem.Unsupported, "EKS has no Windows nodes in an IPv6 cluster.")
		return
	}
	if !lacks("service_cidr") {
		return
	}
	// Without the endpoint, the script asks EKS for the range too.
	asksEKS := b.Mode != node.Module && (b.Mode != node.Self || !has("endpoint"))
	switch {
	case b.call != nil && (has("endpoint") || b.fragment != ""):
		b.Problems.Add(problem.KubeletTrap, b.call.at, "Without -ServiceCIDR the script guesses the service range, and pod DNS breaks on a custom one. Set cluster.service_cidr.")
	case b.call == nil && !asksEKS:
		b.Problems.Add(problem.ValueMissing, at, "Set service_cidr. Without it the bootstrap script guesses the range, and pod DNS breaks on a custom one.")
	}
}

func (l *lowered) checkCall() {
	if !l.tagged() && otherTags.MatchString(l.head+l.tail) {
		l.Problems.Add(problem.ExistingFormat, l.at, "With bootstrapped_by = %q the data is put inside another <powershell> block, so its other tags would be lost. Remove them.", l.Mode)
	}
	callComesLater := l.Mode != node.Self || (l.call != nil && l.end < l.call.Start)
	if l.exit != nil && callComesLater {
		l.Problems.Add(problem.ExistingBootstrap, l.exit, "The bootstrap call comes after this in the same script, and would never be reached. Remove it.")
	}
	eks.CheckFragment(l.Node, l.fragment, "`")
	if l.call == nil {
		return
	}
	switch c := l.call; {
	case l.Mode != node.Self && l.fragment == "":
		l.Problems.Add(problem.ExistingBootstrap, c.at, `With bootstrapped_by = %q another bootstrap call is added. Remove this one, or use "self".`, l.Mode)
	case shell.IsComputed(c.words[kubeletArgs].Text()) && len(l.kubelet.Taints) > 0 && kubelet.HidesTaints(l.script, c.words[kubeletArgs].Text()):
		l.Problems.Add(problem.Conflict, c.at, kubelet.ComputedTaints)
	case c.open && len(l.parameters) > 0, len(l.kubelet.Drop) > 0 && shell.IsComputed(c.words[kubeletArgs].Text()):
		l.Problems.Add(problem.Conflict, c.at, "This call's parameters are worked out at boot, so new ones cannot be added safely. Write them out on the call.")
	}
}
