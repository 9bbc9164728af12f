package kernel

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/sysctl"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Check judges the sysctls of every source.
func Check(n *node.Node, peers Peers) {
	checkProbedModules(n)
	k := Of(n)
	k.peers = peers
	k.checkForwarding()
	k.checkReloads()
	k.checkSysctlFiles()
	k.checkSysctlLines()
	k.checkSetAgain()
	k.checkGuarded()
}

// checkSetAgain reports each typed sysctl to which a script block then gives another value.
func (k *Settings) checkSetAgain() {
	for _, line := range k.late {
		if line.phase.MayBe(timeline.BeforeRuntime) || shell.IsComputed(line.value) {
			continue
		}
		for _, e := range k.n.Set.From(setting.Input, Sysctls, line.name) {
			if e.Value.IsKnown() && !e.Is(value.Str(line.value)) {
				e.Report(k.n.Problems, problem.Overwritten, "%s gives %s another value afterwards. Remove one of them.", line.at, line.name)
			}
		}
	}
}

// checkSysctlLines judges each name and value, from every source.
func (k *Settings) checkSysctlLines() {
	for _, e := range k.n.Set.Under(Sysctls) {
		if e.Value.IsKnown() && (e.IsPending() || e.IsInPlace()) {
			k.checkSysctlLine(lineOf(e))
		}
	}
	for _, line := range slices.Concat(blockLines(k.n), k.late) {
		k.checkSysctlLine(line)
	}
}

func (k *Settings) checkSysctlLine(line sysctlLine) {
	// A malformed name has been reported where it was read.
	if !sysctlName.MatchString(line.name) {
		return
	}
	if !line.mayFail && !checkRemoved(k.n, removedSysctls, line.name, line.at, line.input()) {
		sysctl.CheckName(line.name, line.at, line.input(), k.n.Problems)
	}
	if shell.IsComputed(line.value) {
		return
	}
	sysctl.CheckValue(line.name, line.value, line.at, line.input(), k.n.Problems)
	k.checkLowPorts(line)
	if !line.phase.MayBe(timeline.AfterKubelet) {
		k.checkKubeProxy(line)
	}
	if sysctl.DisablesIPv6(line.name, line.value) && k.usesIPv6() {
		k.n.Problems.AddFor(problem.BreaksPods, line.at, line.input(), "This cluster uses IPv6, and with %s = %s the node or its pods would have no such address. Leave this line of a hardening baseline out.", line.name, line.value)
	}
}

func (k *Settings) checkLowPorts(line sysctlLine) {
	if !sysctl.HasPrivilegedPorts(line.name, line.value) || k.n.MayChangeMore() {
		return
	}
	isLowered := k.n.Set.Value(Sysctls, sysctl.UnprivilegedStart).MayBeSet() || k.SetsSysctl(sysctl.UnprivilegedStart) ||
		slices.ContainsFunc(slices.Concat(blockLines(k.n), k.late), func(l sysctlLine) bool { return l.name == sysctl.UnprivilegedStart })
	if !isLowered {
		k.n.Problems.AddFor(problem.Flaw{Error: problem.ValueInvalid, Warning: problem.NoEffect}, line.at, line.input(),
			"Linux refuses a range that starts below %s, which is 1024. Start it there.", sysctl.UnprivilegedStart)
	}
}

// checkGuarded reports each sysctl of the kubelet's own that has another value when the kubelet starts.
func (k *Settings) checkGuarded() {
	const message = "The kubelet needs %s = %s. With protect_kernel_defaults it exits on %q, and without it it overwrites the value. Remove the setting."
	last := map[string]sysctlLine{}
	for _, line := range blockLines(k.n) {
		last[line.name] = line
	}
	loadsFiles := len(k.FilesToLoad()) > 0
	for _, e := range k.n.Set.Under(Sysctls) {
		want, isGuarded := kubelet.RequiredSysctls[e.Leaf()]
		if isGuarded && e.Value.IsKnown() && lineOf(e).value != want {
			e.Report(k.n.Problems, problem.SysctlGuarded, message, e.Leaf(), want, problem.Clip(e.Value.Text))
		}
		if comesAfterFiles := e.IsPending() || (e.IsInPlace() && !loadsFiles); comesAfterFiles {
			delete(last, e.Leaf())
		}
	}
	for _, line := range k.late {
		if !line.phase.MayBe(timeline.AfterKubelet) {
			last[line.name] = line
		}
	}
	if k.n.MayChangeMore() || k.n.Set.WaitsForApply(Sysctls) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(last)) {
		line := last[name]
		if want, isGuarded := kubelet.RequiredSysctls[name]; isGuarded && line.value != want && !shell.IsComputed(line.value) {
			k.n.Problems.AddFor(problem.SysctlGuarded, line.at, line.input(), message, name, want, problem.Clip(line.value))
		}
	}
}

// HasIPv6 reports whether an address of the node or its cluster is of that family.
func HasIPv6(n *node.Node) bool {
	addresses := append(n.Set.Value(kubelet.ClusterDNS.Key()...).Texts(),
		n.Set.Value(node.Cluster, "service_cidr").Text, n.Set.Value(node.Cluster, "pod_cidr").Text, n.Set.Value(kubelet.Flags, "node-ip").Text)
	return strings.Contains(strings.Join(addresses, ""), ":")
}

func (k *Settings) usesIPv6() bool { return k.peers.HasIPv6 || HasIPv6(k.n) }
