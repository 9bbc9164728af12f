package timeline

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Write is a file whose content the user data gives.
type Write struct {
	hostos.File
	// In is the text that has the content, and Line the content's first line there, or zero if it is encoded.
	In   *problem.Path
	Line int
	// Step is its place among the existing data's commands.
	Step int
	// ByScript marks a write that comes after the envelope's own files, and Appends one that keeps the old content.
	ByScript, Appends bool
	// URL is where the envelope fetches the content, or empty.
	URL string
}

// Origin is the place to report for the file as a whole.
func (w Write) Origin() *problem.Path { return w.In.Line(w.Line) }

// Lines is where a parser's problems go, and the number of the content's first line there.
func (w Write) Lines() (at *problem.Path, firstLine int) {
	if w.Line == 0 {
		return w.In.In(w.Path), 1
	}
	return w.In, w.Line
}

// WriteFile adds a file that the envelope itself writes, as a step of its own. Later scripts find it.
func (t *Timeline) WriteFile(w Write) {
	t.host.Step++
	w.Step = t.host.Step
	t.host.Put(w.Path, w.Content, w.Appends)
	t.AddWrite(w)
}

// AddWrite adds a file of the existing data.
func (t *Timeline) AddWrite(w Write) {
	w.Mode, _ = hostos.CleanMode(strings.Repeat("0", max(3-len(w.Mode), 0)) + w.Mode)
	if w.Mode == "0000" {
		w.Mode = hostos.Public
	}
	t.Writes = append(t.Writes, w)
	if !hostos.IsOwn(w.Path) {
		t.addChange(w, ExistingData, "")
	}
	t.onWrite(w)
}

// AddFileBlock adds the file of a file block.
func (t *Timeline) AddFileBlock(f hostos.File, at *problem.Path) {
	t.addChange(Write{File: f, In: at}, FileBlock, "")
}

// WritesIn lists the files of the existing data in a folder.
func (t *Timeline) WritesIn(dir string) []Write {
	var found []Write
	for _, w := range t.Writes {
		if path.Dir(w.Path) == dir {
			found = append(found, w)
		}
	}
	return found
}

// HasWrite reports whether the existing data gives a file's content.
func (t *Timeline) HasWrite(name string) bool {
	return slices.ContainsFunc(t.Writes, func(w Write) bool { return w.Path == name })
}

// ContentAfter is a file as the steps that count leave it, or nil if none of them writes it out.
func (t *Timeline) ContentAfter(name string, counts func(step int) bool) *Write {
	var pieces []Write
	for _, w := range t.Writes {
		if w.Path != name || !counts(w.Step) {
			continue
		}
		if !w.Appends {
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
	if slices.ContainsFunc(From(t.Changes(name), ExistingData), editedLater) {
		final.Content = shell.Computed
	}
	return &final
}

// Literal makes unknown each value of a document that is worked out at boot, and leaves out such keys.
// Under the keys in lines they stay text, since a reader of flags takes the rest of that.
func Literal(v value.Value, lines ...string) value.Value {
	v = v.Clone()
	for i, item := range v.Items {
		v.Items[i] = Literal(item, lines...)
	}
	for key, field := range v.Fields {
		if shell.IsComputed(key) {
			delete(v.Fields, key)
		} else if field.Kind < value.List || !slices.Contains(lines, key) {
			v.Fields[key] = Literal(field, lines...)
		}
	}
	if shell.IsComputed(v.Text) {
		return value.Value{Kind: value.Unknown, Line: v.Line}
	}
	return v
}
