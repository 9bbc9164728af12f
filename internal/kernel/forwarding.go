package kernel

import (
	"maps"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// forwarding has the switches without which a host does not route its pods' traffic (Linux, Documentation/networking/ip-sysctl.rst).
var forwarding = map[string]struct{ onlyIPv6 bool }{
	"net.ipv4.ip_forward":          {},
	"net.ipv4.conf.all.forwarding": {},
	"net.ipv6.conf.all.forwarding": {onlyIPv6: true},
}

func (k *Settings) checkForwarding() {
	for _, e := range k.n.Set.Under(Sysctls) {
		if _, matters := forwarding[e.Leaf()]; matters {
			mayBeUndone := e.Dormant || k.uncertain[e.Leaf()] || k.n.Timeline.MayInstallDocker() // Docker switches it on
			k.checkForwardingLine(k.lineInFile(e), e.IsPending() || !mayBeUndone)
		}
	}
	// A later script may switch it on again.
	if k.n.MayChangeMore() {
		return
	}
	last := map[string]sysctlLine{}
	for _, line := range slices.Concat(blockLines(k.n), k.late) {
		last[line.name] = line
	}
	for _, name := range slices.Sorted(maps.Keys(last)) {
		line := last[name]
		k.checkForwardingLine(line, !line.isInBlock && line.phase == timeline.BeforeKubelet)
	}
}

// isSet says that the kernel is certain to have the value when the node's bootstrap starts.
func (k *Settings) checkForwardingLine(line sysctlLine, isSet bool) {
	const fix = "Leave this line of a hardening baseline out."
	rule, isSwitch := forwarding[line.name]
	if !isSwitch || line.value != "0" {
		return
	}
	isOfUnusedFamily := rule.onlyIPv6 && !k.usesIPv6()
	if isOfUnusedFamily || k.isOutranked(line) {
		return
	}
	if preflight := k.peers.Preflight; isSet && !rule.onlyIPv6 && preflight != nil {
		k.n.Problems.AddFor(preflight.Code, line.at, line.input(), "%s stops on %s = 0, with which the host would not route its pods' traffic. "+fix, preflight.Name, line.name)
	} else if !k.peers.MayHavePreflight {
		k.n.Problems.AddFor(problem.BreaksPods, line.at, line.input(), "With %s = 0 the host does not route its pods' traffic. "+fix, line.name)
	}
}

// lineInFile is lineOf, with the file of a sysctl that only the existing data asks for.
func (k *Settings) lineInFile(e *setting.Entry) sysctlLine {
	line := lineOf(e)
	if !k.n.Set.Has(setting.Input, e.Key) {
		line.file = k.lastExisting[line.name].file
	}
	return line
}

// IsOutranked is isOutranked for a sysctl of the existing data.
func (k *Settings) IsOutranked(e *setting.Entry) bool {
	_, isSwitch := forwarding[e.Leaf()]
	line := k.lineInFile(e)
	return isSwitch && line.value == "0" && k.isOutranked(line)
}

// isOutranked reports whether a line that switches forwarding off is in a file that is loaded before one that switches it on.
func (k *Settings) isOutranked(off sysctlLine) bool {
	if !isSysctlFile(off.file.Path) || k.n.Timeline.CommandMayRead(off.file.Path) {
		return false
	}
	// A later file or script that is not known yet may be that one.
	return k.n.MayChangeMore() || loadOrder(off.file.Path) < k.lastSwitchingOn(off)
}

// lastSwitchingOn is the load order of the last file that undoes a line, or empty.
func (k *Settings) lastSwitchingOn(off sysctlLine) (last string) {
	lines := blockLines(k.n)
	for _, w := range k.existingFiles {
		if isSysctlFile(w.Path) {
			lines = append(lines, sysctlsOf(w)...)
		}
	}
	// The provider loads a file block by its name, and none of the image's or the existing data's after it.
	if own := k.FilesToLoad(); off.isInBlock && slices.Contains(own, off.file) {
		lines = slices.DeleteFunc(lines, func(line sysctlLine) bool { return !slices.Contains(own, line.file) })
	} else if !forwarding[off.name].onlyIPv6 {
		last = k.n.Image.ForwardingFile
	}
	for _, line := range lines {
		if rule, isSwitch := forwarding[line.name]; isSwitch && rule == forwarding[off.name] && line.value == "1" {
			last = max(last, loadOrder(line.file.Path))
		}
	}
	return last
}
