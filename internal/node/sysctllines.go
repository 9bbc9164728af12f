package node

import (
	"maps"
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
	if !sysctlName.MatchString(line.name) {
		return
	}
	if !line.mayFail && !n.checkRemoved(removedSysctls, line.name, line.at, line.input()) {
		sysctl.CheckName(line.name, line.at, line.input(), n.Problems)
	}
	if shell.IsComputed(line.value) {
		return
	}
	sysctl.CheckValue(line.name, line.value, line.at, line.input(), n.Problems)
	n.checkLowPorts(line)
	if !n.MayComeAfterKubelet(line.at) {
		n.checkKubeProxy(line)
	}
	if sysctl.DisablesIPv6(line.name, line.value) && n.HasIPv6() {
		n.Problems.AddFor(problem.BreaksPods, line.at, line.input(), "This cluster uses IPv6, and with %s = %s the node or its pods would have no such address. Leave this line of a hardening baseline out.", line.name, line.value)
	}
}

func (n *Node) checkLowPorts(line sysctlLine) {
	if !sysctl.HasPrivilegedPorts(line.name, line.value) || n.MayChangeMore() {
		return
	}
	isLowered := n.Set.Value(Sysctls, sysctl.UnprivilegedStart).MayBeSet() || n.SetsSysctl(sysctl.UnprivilegedStart) ||
		slices.ContainsFunc(slices.Concat(n.fileBlockSysctls(), n.lateSysctls), func(l sysctlLine) bool { return l.name == sysctl.UnprivilegedStart })
	if !isLowered {
		n.Problems.AddFor(problem.Flaw{Error: problem.ValueInvalid, Warning: problem.NoEffect}, line.at, line.input(),
			"Linux refuses a range that starts below %s, which is 1024. Start it there.", sysctl.UnprivilegedStart)
	}
}

// checkGuarded reports each sysctl of the kubelet's own that has another value when the kubelet starts.
func (n *Node) checkGuarded() {
	const message = "The kubelet needs %s = %s. With protect_kernel_defaults it exits on %q, and without it it overwrites the value. Remove the setting."
	last := map[string]sysctlLine{}
	for _, line := range n.fileBlockSysctls() {
		last[line.name] = line
	}
	loadsFiles := len(n.SysctlFilesToLoad()) > 0
	for _, e := range n.Set.Under(Sysctls) {
		want, isGuarded := kubelet.RequiredSysctls[e.Leaf()]
		if isGuarded && e.Value.IsKnown() && lineOf(e).value != want {
			e.Report(n.Problems, problem.SysctlGuarded, message, e.Leaf(), want, problem.Clip(e.Value.Text))
		}
		if comesAfterFiles := e.IsPending() || (e.IsInPlace() && !loadsFiles); comesAfterFiles {
			delete(last, e.Leaf())
		}
	}
	for _, line := range n.lateSysctls {
		if !n.MayComeAfterKubelet(line.at) {
			last[line.name] = line
		}
	}
	if n.MayChangeMore() || n.Set.WaitsForApply(Sysctls) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(last)) {
		line := last[name]
		if want, isGuarded := kubelet.RequiredSysctls[name]; isGuarded && line.value != want && !shell.IsComputed(line.value) {
			n.Problems.AddFor(problem.SysctlGuarded, line.at, line.input(), message, name, want, problem.Clip(line.value))
		}
	}
}

// HasIPv6 reports whether an address of the node or its cluster is of that family.
func (n *Node) HasIPv6() bool {
	addresses := append(n.Set.Value(kubelet.ClusterDNS.Key()...).Texts(),
		n.Set.Value(Cluster, "service_cidr").Text, n.Set.Value(Cluster, "pod_cidr").Text, n.Set.Value(kubelet.Flags, "node-ip").Text)
	return n.peers.HasIPv6 || strings.Contains(strings.Join(addresses, ""), ":")
}
