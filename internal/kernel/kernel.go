// Package kernel is the host's sysctls and modules: what every source gives the kernel, and which of it holds
// when the kubelet starts. Package sysctl knows which names and values a kernel takes.
package kernel

import (
	"maps"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Settings is what the files and commands of one node do to its kernel. It follows from the timeline alone.
type Settings struct {
	n *node.Node
	// existing has what the existing data sets, in order, and lastExisting the last certain line for each name.
	existing     []assignment
	lastExisting map[string]sysctlLine
	// steps has the last command of the existing data that sets each sysctl by itself.
	steps map[string]int
	// uncertain has the sysctls that a command of the existing data may set, or sets to a computed value.
	uncertain map[string]bool
	// existingFiles are those whose content the existing data has given so far.
	existingFiles []timeline.Write
	loaders       []sysctlLoader
	// loads counts how often files have been read again for a loader.
	loads int
	// reloads are the commands that load /etc/sysctl.conf after every other file.
	reloads []timeline.Command
	// late are the sysctls of the script blocks, which run after the typed ones are set.
	late []sysctlLine
	// peers is known only to the checks.
	peers Peers
}

// assignment is one value that the existing data gives a sysctl.
type assignment struct {
	sysctlLine
	// isLoaded is false for a line of a file until a command loads that. The boot has read its files before user data runs.
	isLoaded bool
	// isUncertain marks a command that may not run, or whose value is worked out at boot.
	isUncertain bool
}

// Of follows a node's timeline as it stands.
func Of(n *node.Node) *Settings {
	k := &Settings{n: n, lastExisting: map[string]sysctlLine{}, steps: map[string]int{}, uncertain: map[string]bool{}}
	n.Timeline.Replay(k.readChange, k.readCommand)
	return k
}

// ReadExisting adds the sysctls of the existing data to the merge.
func ReadExisting(n *node.Node) {
	for _, a := range Of(n).existing {
		if a.isUncertain {
			// The value so far may not hold, so an equal input still has to be rendered.
			for _, e := range n.Set.From(setting.Existing, Sysctls, a.name) {
				e.Dormant = true
			}
			continue
		}
		e := sysctlEntry(a.name, value.Cursor{Value: value.Str(a.value), Path: a.at}, setting.Existing)
		e.Dormant = !a.isLoaded
		n.Set.Add(e)
	}
}

func (k *Settings) readChange(c timeline.Change) {
	line, isProc := procLine(c)
	if c.Source == timeline.ScriptBlock && isProc && c.Command == nil {
		k.late = append(k.late, line)
	}
	if c.Source != timeline.ExistingData {
		return
	}
	if c.Command == nil {
		k.existingFiles = append(k.existingFiles, c.Write)
	}
	if isProc {
		k.assign(assignment{sysctlLine: line, isLoaded: true}, c.Step)
	} else if isSysctlFile(c.Path) {
		for _, line := range sysctlsOf(c.Write) {
			k.assign(assignment{sysctlLine: line}, 0)
		}
	}
}

func (k *Settings) readCommand(c timeline.Command) {
	loader := loaderOf(c)
	if loader.loadsAny() || loader.reboots {
		k.loaders = append(k.loaders, loader)
	}
	if reloadsSysctlConf(c.Call) {
		k.reloads = append(k.reloads, c)
	}
	for _, line := range argumentsOf(c) {
		if c.Source == timeline.ExistingData {
			k.assign(assignment{sysctlLine: line, isLoaded: true, isUncertain: c.Conditional}, c.Step)
		} else if !c.Conditional {
			k.late = append(k.late, line)
		}
	}
	if c.Source == timeline.ExistingData && loader.loadsAny() && loader.isCertain() {
		k.load(loader, c.Step)
	}
}

// step is that of the command which has the last word by itself, or zero.
func (k *Settings) assign(a assignment, step int) {
	a.isUncertain = a.isUncertain || shell.IsComputed(a.value)
	k.existing = append(k.existing, a)
	if a.isUncertain {
		k.uncertain[a.name] = true
		return
	}
	k.lastExisting[a.name] = a.sysctlLine
	if step > 0 {
		k.steps[a.name] = step
	}
}

// maxLoads bounds how often files are read again for a script that keeps loading them.
const maxLoads = 16

// load reads again the existing data's files that a command loads.
func (k *Settings) load(loader sysctlLoader, step int) {
	if k.loads == maxLoads {
		return
	}
	k.loads++
	last := map[string]sysctlLine{}
	for _, w := range k.existingFiles {
		if slices.Contains(loader.files, w.Path) || (loader.all && isSysctlFile(w.Path)) {
			for _, line := range sysctlsOf(w) {
				last[line.name] = line
			}
		}
	}
	if loader.all { // that loads the provider's file too, and later
		step = 0
	}
	for _, name := range slices.Sorted(maps.Keys(last)) {
		k.assign(assignment{sysctlLine: last[name], isLoaded: true}, step)
	}
}

// SetsSysctl reports whether the existing data may give a sysctl a value of its own.
func (k *Settings) SetsSysctl(name string) bool {
	return k.n.Set.Has(setting.Existing, setting.Key{Sysctls, name}) || k.uncertain[name]
}

// SetsSysctlAfter reports whether a command of the existing data gives a sysctl a value after a step.
func (k *Settings) SetsSysctlAfter(name string, step int) bool { return k.steps[name] > step }
