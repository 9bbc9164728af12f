package node

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Text is the content of a file as people really save it, where a change gives all of it.
func (c Change) Text() string { return blob.Clean(c.Content) }

// Place is where a parser's problems go, and the number of the content's first line there.
func (c Change) Place() (at *problem.Path, firstLine int) {
	if c.Source == FileBlock {
		return c.At.Attr("content"), 1
	}
	return c.At.In(c.Path), 1
}

// inOrder lists changes as the node makes them: every file is there before a script runs.
func (n *Node) inOrder(changes []Change) []Change {
	rank := func(c Change) int {
		if c.Source == ExistingData && !c.ByScript {
			return -1
		}
		if n.PhaseOf(c.At).Text == BeforeRuntime {
			return 2
		}
		return map[Source]int{FileBlock: 0, ExistingData: 1, ScriptBlock: 3}[c.Source]
	}
	return slices.SortedStableFunc(slices.Values(changes), func(a, b Change) int { return rank(a) - rank(b) })
}

// Last keeps, of each file, the change that comes last before the kubelet starts. They are in the order of their paths.
func (n *Node) Last(changes []Change) []Change {
	byPath := map[string]Change{}
	for _, c := range n.inOrder(changes) {
		// What the existing data repeats of a file block is still that block's to answer for.
		earlier := byPath[c.Path]
		repeatsBlock := earlier.Source == FileBlock && c.Source == ExistingData && c.Replaces && c.Content == earlier.Content
		if !n.MayComeAfterKubelet(c.At) && !repeatsBlock {
			byPath[c.Path] = c
		}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
}

// PhaseOf is the phase of the script block that a place is in. It is null for any other place.
func (n *Node) PhaseOf(at *problem.Path) value.Value {
	steps := at.Steps()
	if steps[0].Name != "script" {
		return value.Value{}
	}
	return n.Config.Get("script").Items[steps[1].Pos].Get("phase").Or(value.Str(BeforeKubelet))
}

func (n *Node) mayBeIn(phase string, at *problem.Path) bool {
	own := n.PhaseOf(at)
	return own.IsUnknown() || own.Text == phase
}

// MayComeAfterKubelet reports whether a place is in a script block that is not certain to run before the kubelet.
func (n *Node) MayComeAfterKubelet(at *problem.Path) bool { return n.mayBeIn(AfterKubelet, at) }

// MayComeBeforeSetup reports whether a place is in a script block that may run before the provider's own steps.
func (n *Node) MayComeBeforeSetup(at *problem.Path) bool { return n.mayBeIn(BeforeRuntime, at) }

// AfterSetup leaves out the changes of the scripts that may run before the provider's own steps.
func (n *Node) AfterSetup(changes []Change) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return n.MayComeBeforeSetup(c.At) })
}

// FileMayWrite reports whether a file block that is not known yet may be one of some files, or in one of some folders.
func (n *Node) FileMayWrite(names ...string) bool {
	blocks := n.Config.Get("file")
	return blocks.IsUnknown() || slices.ContainsFunc(blocks.Items, func(block value.Value) bool {
		file := block.Get("path")
		return file.IsUnknown() || block.HasUnknown() && isAt(path.Clean(file.Text), names)
	})
}

// AllChanges lists every change whose path is known.
func (n *Node) AllChanges() []Change {
	return slices.DeleteFunc(slices.Clone(n.changes), func(c Change) bool { return shell.IsComputed(c.Path) })
}

// mayBeRead reports whether the user data itself may have something read a file: another file, a
// setting or a command names it or its folder, or something is not known yet.
func (n *Node) mayBeRead(c Change, place hostos.Place) bool {
	name := strings.TrimSuffix(place.Path, "/")
	inFile := func(other Change) bool { return !place.Holds(other.Path) && strings.Contains(other.Content, name) }
	inSetting := func(e *setting.Entry) bool {
		return e.Key[0] != Files && e.Key[0] != Scripts && strings.Contains(e.Value.JSON(), name)
	}
	return n.Set.WaitsForApply() || n.named[c.Path] || slices.ContainsFunc(n.changes, inFile) || slices.ContainsFunc(n.Set.Under(), inSetting)
}

// writers are the programs whose arguments do not show that a file is read.
var writers = strings.Fields("cat tee sed yq perl jq echo cp mv ln install curl wget aws sponge chmod chown mkdir touch rm grep")

// noteNames records the files that a command may read.
func (n *Node) noteNames(c shell.Call) {
	if slices.Contains(writers, c.Program()) {
		return
	}
	for _, w := range c.Words {
		if start := strings.Index(w.Text, "/"); start >= 0 {
			if n.named == nil {
				n.named = map[string]bool{}
			}
			n.named[w.Text[start:]] = true
		}
		n.installsDocker = n.installsDocker || strings.HasPrefix(w.Text, "docker")
	}
}

func (n *Node) checkUnread() {
	bySource := [...][]Change{From(n.changes, ExistingData), From(n.changes, FileBlock, ScriptBlock)}
	for _, place := range n.Image.Unread {
		if place == hostos.DockerConfig && n.installsDocker {
			continue
		}
		for _, changes := range bySource {
			i := slices.IndexFunc(changes, func(c Change) bool { return place.Holds(c.Path) })
			if i >= 0 && !n.mayBeRead(changes[i], place) {
				n.ReportUnread(changes[i], place.Instead)
			}
		}
	}
}

// ReportUnread reports a change to a file that nothing reads.
func (n *Node) ReportUnread(c Change, instead string) {
	n.Problems.Add(problem.Lost, c.At, "Nothing on this node reads %s. %s", strings.ReplaceAll(c.Path, shell.Computed, "*"), instead)
}

// CheckRegenerated reports the changes that the bootstrap writes over. step is the existing data's last
// before the bootstrap runs.
func (n *Node) CheckRegenerated(step int) {
	for _, place := range n.Image.Generated {
		for _, c := range n.Changes(place.Path) {
			isLater := n.MayComeAfterKubelet(c.At) || c.Source == ExistingData && c.Step > step
			if !isLater && !n.mayBeRead(c, place) {
				n.Problems.Add(problem.Flaw{Error: problem.Overwritten, Warning: problem.NoEffect}, c.At, "The node's bootstrap writes %s afterwards, so this is lost. %s", c.Path, place.Instead)
			}
		}
	}
}
