package node

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// Source is what makes a change.
type Source uint8

// A script block comes after every file that the provider writes.
const (
	ExistingData Source = iota
	FileBlock
	ScriptBlock
)

// Change is a write to a file at boot, by any source.
type Change struct {
	hostos.File
	At *problem.Path
	// Replaces is true if nothing of the old content stays. Otherwise the result is not known.
	Replaces bool
	Source   Source
	// Step is its place among the existing data's commands.
	Step int
	// ByScript marks a change that comes after cloud-init's write_files, and Appends one that keeps the old content.
	ByScript, Appends bool
	// Command is set if the content comes from a command that cannot be read.
	Command *shell.Change
}

func (n *Node) addChange(w Written, source Source) {
	n.changes = append(n.changes, Change{File: w.File, At: w.Origin(), Replaces: !w.Append && !shell.IsComputed(w.Content), Source: source, Step: w.Step, ByScript: w.ByScript, Appends: w.Append})
	n.readFstab(w)
}

// AddScript adds what a script does to files and to the kernel.
func (n *Node) AddScript(script shell.Script, at *problem.Path, source Source) {
	step, own := -1, false
	script.Replay(func(w shell.Write) {
		written := Written{File: hostos.File{Path: w.Path, Content: w.Content, Mode: w.Mode}, At: w.In(at), Line: w.Line, Step: w.Step, ByScript: true, Append: w.Append}
		if source == ExistingData {
			n.AddWritten(written)
		} else {
			n.addChange(written, source)
			if line, ok := procLine(written); ok {
				n.lateSysctls = append(n.lateSysctls, line)
			}
		}
	}, func(c shell.Change) {
		if step != c.From.Step { // an earlier rendering's commands are known by the files that they take
			step, own = c.From.Step, slices.ContainsFunc(c.From.Words, func(w shell.Word) bool { return strings.HasPrefix(w.Text, hostos.Home+"/") })
		}
		if !own {
			n.changes = append(n.changes, Change{File: hostos.File{Path: c.Path, Content: shell.Computed}, At: c.From.Origin(at), Replaces: c.Fresh, Source: source, Step: c.From.Step, ByScript: true, Command: &c})
		}
		if name, ok := strings.CutPrefix(c.Path, procSys); ok && source == ExistingData {
			n.maySetSysctl(dotted(name), c.From.Origin(at))
		}
	}, func(c shell.Call) {
		n.noteNames(c)
		n.noteCommand(c, at)
		n.noteSysctlLoad(c, source)
		n.readMountCall(c, at)
		n.noteProxy(c, at)
		if reloadsSysctlConf(c) {
			n.sysctlReloads = append(n.sysctlReloads, Change{At: c.Origin(at), Source: source, Step: c.Step})
		}
		if source == ExistingData {
			n.readSysctlCall(c, at)
			n.noteModprobe(c, at)
		} else {
			n.readLateSysctls(c, at)
		}
	})
}

// Changes lists the changes to some files. A name that ends in a slash stands for a folder.
func (n *Node) Changes(names ...string) []Change {
	var found []Change
	for _, c := range n.changes {
		if !shell.IsComputed(c.Path) && isAt(c.Path, names) {
			found = append(found, c)
		}
	}
	return found
}

func isAt(file string, names []string) bool {
	return slices.Contains(names, file) || slices.Contains(names, path.Dir(file)+"/")
}

// MayChangeMore reports whether a file or script that is not known yet may add to the changes.
func (n *Node) MayChangeMore() bool {
	return n.Set.WaitsForApply(Files) || n.Set.WaitsForApply(Scripts)
}

// From keeps the changes of some sources.
func From(changes []Change, sources ...Source) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !slices.Contains(sources, c.Source) })
}

// After keeps the changes that the existing data makes after a step, and those of script blocks.
func After(changes []Change, step int) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Source != ScriptBlock && c.Step <= step })
}

// Final is a file as the steps that count leave it, or nil if none of them writes it out.
func (n *Node) Final(name string, counts func(step int) bool) *Written {
	var pieces []Written
	for _, w := range n.Written {
		if w.Path != name || !counts(w.Step) {
			continue
		}
		if !w.Append {
			pieces = nil
		}
		pieces = append(pieces, w)
	}
	if pieces == nil {
		return nil
	}
	final := pieces[0]
	var content strings.Builder
	for _, w := range pieces {
		content.WriteString(w.Content)
	}
	final.Content = content.String()
	if len(pieces) > 1 {
		final.Line = 0
	}
	editedLater := func(c Change) bool { return c.Command != nil && c.Step > final.Step && counts(c.Step) }
	if slices.ContainsFunc(From(n.Changes(name), ExistingData), editedLater) {
		final.Content = shell.Computed
	}
	return &final
}

// FirstNew is where the first setting of these domains that is rendered or routed was written, or nil.
func (n *Node) FirstNew(domains ...string) *problem.Path {
	for _, domain := range domains {
		if entries := n.Set.New(domain); len(entries) > 0 {
			return entries[0].At
		}
	}
	return nil
}

// CheckGenerated judges changes to files that the node's bootstrap writes. atRisk is a setting in those files, or nil.
func (n *Node) CheckGenerated(atRisk *problem.Path, changes []Change) {
	for _, c := range changes {
		switch {
		case !c.Replaces:
			n.Problems.Add(problem.ExistingComputed, c.At, "This changes %s at boot, so conflicts and mistakes in the result cannot be found.", c.Path)
		case atRisk != nil:
			n.Problems.Add(problem.Overwritten, c.At, "This writes %s, which can undo %s. Use typed settings for what the file sets.", c.Path, atRisk)
		}
	}
}

// AddCommandWrites brings into the merge the commands that change a file which an input stands for.
// Call it once the inputs are read.
func (n *Node) AddCommandWrites() {
	inputs := n.Set.From(setting.Input, Files)
	if len(inputs) == 0 {
		return
	}
	written := map[string]int{}
	for _, w := range n.Written {
		if !w.Append {
			written[w.Path] = w.Step
		}
	}
	for _, c := range From(n.changes, ExistingData) {
		if c.Command == nil {
			continue
		}
		matches := n.Set.From(setting.Input, Files, c.Path)
		if head, _, computed := strings.Cut(c.Path, shell.Computed); computed {
			tail := c.Path[strings.LastIndex(c.Path, shell.Computed)+len(shell.Computed):]
			matches = slices.DeleteFunc(slices.Clone(inputs), func(e *setting.Entry) bool {
				return !strings.HasPrefix(e.Leaf(), head) || !strings.HasSuffix(e.Leaf(), tail)
			})
		}
		for _, e := range matches {
			switch {
			case c.Step < written[e.Leaf()]:
			case c.Command.Overwrites:
				n.AddWritten(Written{File: c.File, At: c.At, Step: c.Step, ByScript: true})
			default:
				n.Problems.AddFor(problem.ExistingComputed, c.At, e.Name, "This may change %s at boot, and undo %s.", e.Leaf(), e.At)
			}
		}
	}
}

// checkLateWrites finds script blocks that replace a file which an input stands for.
func (n *Node) checkLateWrites() {
	for _, c := range From(n.changes, ScriptBlock) {
		// mv and sponge are how a script fills in a file that is meant as a template.
		byCommand := c.Command != nil && c.Command.Overwrites && !slices.Contains([]string{"mv", "sponge"}, c.Command.From.Program())
		e := n.Set.Get(Files, c.Path)
		if e == nil || !e.IsPending() || e.Value.HasUnknown() {
			continue
		}
		if (c.Replaces || byCommand) && FileOf(e).Content != c.Content {
			n.Problems.Add(problem.Overwritten, c.At, "This replaces %s, which %s writes first. Remove one of them.", c.Path, e.At)
		}
	}
}
