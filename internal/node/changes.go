package node

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// Source is what makes a change.
type Source uint8

// A script block comes after everything that the provider writes.
const (
	ExistingData Source = iota
	FileBlock
	ScriptBlock
)

// Change is a write to a file at boot, by any source.
type Change struct {
	File
	At *problem.Path
	// Replaces is true if nothing of the old content stays. Otherwise the result is not known.
	Replaces bool
	Source   Source
}

func (n *Node) addChange(w Written, source Source) {
	n.changes = append(n.changes, Change{File: w.File, At: w.Origin(), Replaces: !w.Append && !shell.IsComputed(w.Content), Source: source})
}

// AddChanges adds a script's commands that change files, other than those of an earlier rendering.
func (n *Node) AddChanges(script shell.Script, at *problem.Path, source Source) {
	for _, c := range script.Changes {
		if !slices.ContainsFunc(c.From.Args(), func(arg string) bool { return strings.HasPrefix(arg, Home+"/") }) {
			n.changes = append(n.changes, Change{File: File{Path: path.Clean(c.Path), Content: shell.Computed}, At: at.Line(c.From.Line), Replaces: c.Replaces, Source: source})
		}
	}
}

// Changes lists the changes to some files. A name that ends in a slash stands for a folder.
func (n *Node) Changes(names ...string) []Change {
	var found []Change
	for _, c := range n.changes {
		if slices.Contains(names, c.Path) || slices.Contains(names, path.Dir(c.Path)+"/") {
			found = append(found, c)
		}
	}
	return found
}

// From keeps the changes of some sources.
func From(changes []Change, sources ...Source) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !slices.Contains(sources, c.Source) })
}

// FirstPending is where the first setting of these domains that has to be rendered was written, or nil.
func (n *Node) FirstPending(domains ...string) *problem.Path {
	for _, domain := range domains {
		if pending := n.Set.Pending(domain); len(pending) > 0 {
			return pending[0].At
		}
	}
	return nil
}

// CheckGenerated judges changes to files that the node's bootstrap writes. carried is a setting in those files, or nil.
func (n *Node) CheckGenerated(carried *problem.Path, changes []Change) {
	for _, c := range changes {
		switch {
		case !c.Replaces:
			n.Problems.Add(problem.ExistingComputed, c.At, "This changes %s at boot, so conflicts and mistakes in the result cannot be found.", c.Path)
		case carried != nil:
			n.Problems.Add(problem.Overwritten, c.At, "This writes %s, which can undo %s. Say what the file sets as typed settings instead.", c.Path, carried)
		}
	}
}

// checkLateWrites finds script blocks that replace a file which an input stands for.
func (n *Node) checkLateWrites() {
	for _, c := range n.changes {
		if e := n.Set.Get(Files, c.Path); c.Source == ScriptBlock && c.Replaces && e != nil && e.Rank == setting.Input && !e.Value.HasUnknown() && FileOf(e).Content != c.Content {
			n.Problems.Add(problem.Overwritten, c.At, "This replaces %s, which %s writes first. Remove one of them.", c.Path, e.At)
		}
	}
}
