package node

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/sysctl"
)

// checkSysctlLines judges each name and value, from every source.
func (n *Node) checkSysctlLines() {
	for _, e := range n.Set.Under(Sysctls) {
		if e.Value.IsKnown() && (e.IsPending() || e.IsInPlace()) {
			n.checkSysctlLine(lineOf(e))
		}
	}
	for _, line := range slices.Concat(n.fileBlockSysctls(), n.lateSysctls) {
		n.checkSysctlLine(line)
	}
}

func (n *Node) checkSysctlLine(line sysctlLine) {
	// A malformed name has been reported where it was read.
	if line.mayFail || !sysctlName.MatchString(line.name) || n.checkRemoved(removedSysctls, line.name, line.at, line.input()) {
		return
	}
	sysctl.CheckName(line.name, line.at, line.input(), n.Problems)
	if shell.IsComputed(line.value) {
		return
	}
	sysctl.CheckValue(line.name, line.value, line.at, line.input(), n.Problems)
	if !n.MayComeAfterKubelet(line.at) {
		n.checkKubeProxy(line)
	}
	if sysctl.DisablesIPv6(line.name, line.value) && n.hasIPv6() {
		n.Problems.AddFor(problem.BreaksPods, line.at, line.input(), "This cluster uses IPv6, and with %s = %s the node or its pods would have no such address. Leave this line of a hardening baseline out.", line.name, line.value)
	}
}

func (n *Node) hasIPv6() bool {
	addresses := append(n.Set.Value(kubelet.ClusterDNS.Key()...).Texts(),
		n.Set.Value(Cluster, "service_cidr").Text, n.Set.Value(Cluster, "pod_cidr").Text, n.Set.Value(kubelet.Flags, "node-ip").Text)
	return n.peers.HasIPv6 || strings.Contains(strings.Join(addresses, ""), ":")
}
