package timeline

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Change is anything that any source does to a file at boot. The provider's own files make none.
type Change struct {
	// Write has shell.Computed for the content if Command gives that.
	Write
	// At is the place to report.
	At     *problem.Path
	Source Source
	Phase  Phase
	// Replaces is true if nothing of the old content stays. Otherwise the result is not known.
	Replaces bool
	// Command is set if the content comes from a command that cannot be read.
	Command *shell.Change
}

func (t *Timeline) addChange(w Write, source Source, phase Phase) {
	replaces := !w.Appends && !shell.IsComputed(w.Content)
	t.changes = append(t.changes, Change{Write: w, At: w.Origin(), Source: source, Phase: phase, Replaces: replaces})
	t.readFstab(w)
}

// Text is the content of a file as people really save it, where a change gives all of it.
func (c Change) Text() string { return blob.Clean(c.Content) }

// Place is where a parser's problems go, and the number of the content's first line there.
func (c Change) Place() (at *problem.Path, firstLine int) {
	if c.Source == FileBlock {
		return c.At.Attr("content"), 1
	}
	return c.At.In(c.Path), 1
}

// AsFile is the content alone. Its lines count from the file's first, wherever the user data has it.
func (c Change) AsFile() Write { return Write{File: c.File, In: c.At} }

// Changes lists the changes to some files. A name that ends in a slash stands for a folder.
func (t *Timeline) Changes(names ...string) []Change {
	var found []Change
	for _, c := range t.changes {
		if !shell.IsComputed(c.Path) && IsAt(c.Path, names) {
			found = append(found, c)
		}
	}
	return found
}

// IsAt reports whether a file has one of some names, or is directly in one that ends in a slash.
func IsAt(file string, names []string) bool {
	return slices.Contains(names, file) || slices.Contains(names, path.Dir(file)+"/")
}

// AllChanges lists every change, those whose path is worked out at boot too. The caller must not change the list.
func (t *Timeline) AllChanges() []Change { return t.changes }

// ChangesWithPath lists every change whose path is known.
func (t *Timeline) ChangesWithPath() []Change {
	return keep(t.changes, func(c Change) bool { return !shell.IsComputed(c.Path) })
}

// AnyFileContains reports whether a file of any source has a piece of text.
func (t *Timeline) AnyFileContains(piece string) bool {
	return slices.ContainsFunc(t.changes, func(c Change) bool { return strings.Contains(c.Content, piece) })
}

func keep(changes []Change, wanted func(Change) bool) []Change {
	var kept []Change
	for _, c := range changes {
		if wanted(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// From keeps the changes of some sources.
func From(changes []Change, sources ...Source) []Change {
	return keep(changes, func(c Change) bool { return slices.Contains(sources, c.Source) })
}

// After keeps the changes that the existing data makes after a step, and those of script blocks.
func After(changes []Change, step int) []Change {
	return keep(changes, func(c Change) bool { return c.Source == ScriptBlock || c.Step > step })
}

// AfterSetup leaves out the changes of the scripts that may run before the provider's own steps.
func AfterSetup(changes []Change) []Change {
	return keep(changes, func(c Change) bool { return !c.Phase.MayBe(BeforeRuntime) })
}

// turn orders changes as the node makes them: every file is there before a script runs.
func (c Change) turn() int {
	switch {
	case c.Source == ExistingData && !c.ByScript:
		return 0
	case c.Source == FileBlock:
		return 1
	case c.Source == ExistingData:
		return 2
	case c.Phase == BeforeRuntime:
		return 3
	}
	return 4
}

// InOrder lists changes as the node makes them.
func InOrder(changes []Change) []Change {
	return slices.SortedStableFunc(slices.Values(changes), func(a, b Change) int { return a.turn() - b.turn() })
}

// LastPerFile keeps, of each file, the change that comes last before the kubelet starts. They are in the order of their paths.
func LastPerFile(changes []Change) []Change {
	byPath := map[string]Change{}
	for _, c := range InOrder(changes) {
		// What the existing data repeats of a file block is still that block's to answer for.
		earlier := byPath[c.Path]
		repeatsBlock := earlier.Source == FileBlock && c.Source == ExistingData && c.Replaces && c.Content == earlier.Content
		if !c.Phase.MayBe(AfterKubelet) && !repeatsBlock {
			byPath[c.Path] = c
		}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
}
