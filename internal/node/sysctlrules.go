package node

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (n *Node) checkSysctls() {
	n.checkForwarding()
	n.checkReloads()
	n.checkSysctlFiles()
	n.checkSysctlLines()
	for _, line := range n.lateSysctls {
		if n.MayComeBeforeSetup(line.at) {
			continue
		}
		for _, e := range n.Set.From(setting.Input, Sysctls, line.name) {
			if e.Value.IsKnown() && !shell.IsComputed(line.value) && !e.Is(value.Str(line.value)) {
				e.Report(n.Problems, problem.Overwritten, "%s gives %s another value afterwards. Remove one of them.", line.at, line.name)
			}
		}
	}
	n.checkGuarded()
}

// forwarding has the switches without which a host does not route its pods' traffic (Linux, Documentation/networking/ip-sysctl.rst).
var forwarding = map[string]struct{ onlyIPv6 bool }{
	"net.ipv4.ip_forward":          {},
	"net.ipv4.conf.all.forwarding": {},
	"net.ipv6.conf.all.forwarding": {onlyIPv6: true},
}

func (n *Node) checkForwarding() {
	isIPv6 := n.HasIPv6()
	// isSet says that the kernel is certain to have the value when the node's bootstrap starts.
	check := func(line sysctlLine, isSet bool) {
		const fix = "Leave this line of a hardening baseline out."
		switch rule, matters := forwarding[line.name]; {
		case !matters || line.value != "0" || rule.onlyIPv6 && !isIPv6 || n.isOutranked(line):
		case isSet && !rule.onlyIPv6 && n.peers.ChecksForwarding:
			n.Problems.AddFor(problem.KubeadmRole, line.at, line.input(), "kubeadm's preflight stops on %s = 0, with which the host would not route its pods' traffic. "+fix, line.name)
		case !n.peers.IsUnsure:
			n.Problems.AddFor(problem.BreaksPods, line.at, line.input(), "With %s = 0 the host does not route its pods' traffic. "+fix, line.name)
		}
	}
	for _, e := range n.Set.Under(Sysctls) {
		mayBeUndone := e.Dormant || n.sysctlMaybe[e.Leaf()] != nil || n.installsDocker // Docker switches it on
		check(lineOf(e), e.IsPending() || !mayBeUndone)
	}
	// A later script may switch it on again.
	if n.MayChangeMore() {
		return
	}
	last := map[string]sysctlLine{}
	for _, line := range slices.Concat(n.fileBlockSysctls(), n.lateSysctls) {
		last[line.name] = line
	}
	for _, name := range slices.Sorted(maps.Keys(last)) {
		check(last[name], slices.Contains(n.lateSysctls, last[name]) && n.PhaseOf(last[name].at).Text == BeforeKubelet)
	}
}

func (l sysctlLine) isSame(other sysctlLine) bool {
	return l.name == other.name && l.at.String() == other.at.String()
}

// IsOutranked is isOutranked for a sysctl of the existing data.
func (n *Node) IsOutranked(e *setting.Entry) bool {
	_, isForwarding := forwarding[e.Leaf()]
	return isForwarding && lineOf(e).value == "0" && n.isOutranked(lineOf(e))
}

// isOutranked reports whether a line that switches forwarding off is in a file that is loaded before one that switches it on.
func (n *Node) isOutranked(off sysctlLine) bool {
	var offFile, onFile string
	files := slices.Concat(n.Written, n.blockFiles())
	// The provider loads a file block by its name, and none of the image's or the existing data's after it.
	own := n.SysctlFilesToLoad()
	isOwn := func(w Written) bool { return slices.Contains(own, w.File) }
	hasLine := func(w Written) bool { return slices.ContainsFunc(sysctlsOf(w), off.isSame) }
	if slices.ContainsFunc(n.blockFiles(), func(w Written) bool { return isOwn(w) && hasLine(w) }) {
		files = slices.DeleteFunc(files, func(w Written) bool { return !isOwn(w) })
	} else if !forwarding[off.name].onlyIPv6 {
		onFile = n.Image.ForwardingFile
	}
	look := func(w Written) {
		for _, line := range sysctlsOf(w) {
			rule, matters := forwarding[line.name]
			if off.isSame(line) {
				offFile = w.Path
			} else if matters && rule == forwarding[off.name] && line.value == "1" {
				onFile = max(onFile, loadOrder(w.Path))
			}
		}
	}
	for _, w := range files {
		if isSysctlFile(w.Path) {
			look(w)
		}
	}
	// A later file or script that is not known yet may be that one.
	return offFile != "" && !n.named[offFile] && (loadOrder(offFile) < onFile || n.MayChangeMore())
}

// reloadsSysctlConf reports whether a command loads /etc/sysctl.conf after every other file (procps, src/sysctl.c).
func reloadsSysctlConf(c shell.Call) bool {
	if c.Program() != "sysctl" {
		return false
	}
	args := c.Args()
	namesOther := slices.ContainsFunc(args, func(a string) bool { return !strings.HasPrefix(a, "-") && a != sysctlConf })
	loads := slices.Contains(args, "-p") || slices.Contains(args, "--load")
	return slices.Contains(args, "--system") || loads && !namesOther
}

// isResetByImage reports whether a reload would give a sysctl the image's value in place of the entry's.
func (n *Node) isResetByImage(e *setting.Entry) bool {
	own, has := n.Image.LastSysctls[e.Leaf()]
	if !has || e.Value.IsUnknown() || e.Is(value.Str(own)) {
		return false
	}
	return len(n.Changes(sysctlConf)) == 0 && !n.FileMayWrite(sysctlConf)
}

// ResetAfter reports whether the existing data gives a sysctl the image's value again after a step.
func (n *Node) ResetAfter(e *setting.Entry, step int) bool {
	return n.isResetByImage(e) && slices.ContainsFunc(From(n.sysctlReloads, ExistingData), func(c Change) bool { return c.Step > step })
}

func (n *Node) checkReloads() {
	for _, reload := range n.AfterSetup(From(n.sysctlReloads, ScriptBlock)) {
		for _, e := range n.Set.From(setting.Input, Sysctls) {
			setAgain := slices.ContainsFunc(n.lateSysctls, func(line sysctlLine) bool { return line.name == e.Leaf() })
			if n.isResetByImage(e) && !setAgain && !n.Set.WaitsForApply(Scripts) {
				e.Report(n.Problems, problem.Overwritten, "%s loads the image's %s last, which sets this back to %s. The provider has loaded the sysctls by then: remove that command, or give it your own file alone.", reload.At, sysctlConf, n.Image.LastSysctls[e.Leaf()])
			}
		}
	}
}
