package rancher

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// filesIn lists the files of any source that are in a folder and have one of some endings, in the order of their names.
func (b *builder) filesIn(dir string, endings ...string) (names []string) {
	for _, c := range timeline.LastPerFile(b.Timeline.Changes(dir + "/")) {
		if slices.Contains(endings, strings.ToLower(path.Ext(c.Path))) {
			names = append(names, c.Path)
		} else if c.Command == nil && !b.Timeline.CommandMayRead(c.Path) && !b.MayChangeMore() {
			hostfile.ReportUnread(b.Node, c, "A name there must end in "+recognize.Or(endings)+".")
		}
	}
	return names
}

// comesTooLate reports whether the existing data makes a change only after it has last started the node.
func (b *builder) comesTooLate(c timeline.Change) bool {
	isLater := func(start call) bool { return start.starts && start.Step > c.Step }
	hasStarted := slices.ContainsFunc(b.calls, func(start call) bool { return start.starts })
	return c.Source == timeline.ExistingData && hasStarted && !slices.ContainsFunc(b.calls, isLater) && !b.Timeline.MayReboot()
}

// contentAtStart is a file as the program finds it, or nil if no source writes it. Its content is shell.Computed if a command has a part in it.
func (b *builder) contentAtStart(name string) (file *timeline.Change) {
	for _, c := range timeline.InOrder(b.Timeline.Changes(name)) {
		switch {
		case c.Phase.MayBe(timeline.AfterKubelet):
			continue
		case b.comesTooLate(c):
			b.Problems.Add(problem.Lost, c.At, "%s has started by now, and reads %s only as it starts. Write the file earlier, or restart %s after this.", b.title, name, b.Image.Kubelet)
		case c.Appends && file != nil && file.Command == nil:
			file.Content += c.Content
			file.Line = 0
		case c.Appends && file != nil:
			continue
		default:
			file = &c
		}
	}
	return file
}

// placeOf is where a parser's problems in a file go, and the number of its first line there.
func placeOf(file *timeline.Change) (at *problem.Path, firstLine int) {
	if file.Source == timeline.FileBlock {
		return file.Place()
	}
	return file.Lines()
}

// readYAML parses a file whose top is a map. The result is null for a file that is not there. isRead is false if it may have more.
// onlyBoolean, if set, is the one key of a file whose other values are all strings.
func (b *builder) readYAML(name, onlyBoolean string) (doc value.Cursor, isRead bool) {
	file := b.contentAtStart(name)
	if file == nil {
		return doc, true
	}
	at, line := placeOf(file)
	options := b.LastKeyWins(at)
	options.KeepsText, options.BooleanKey = onlyBoolean != "", onlyBoolean
	docs, fault := options.ParseAll(file.Content, line)
	if len(docs) > 0 {
		doc = value.Cursor{Value: docs[0], Path: at}
	}
	isComputed := shell.IsComputed(file.Content) && (fault != nil || doc.Kind != value.Map || slices.ContainsFunc(doc.Keys(), shell.IsComputed))
	switch {
	case isComputed || (b.Timeline.HasOptionalLines && file.Source == timeline.ExistingData):
		b.Problems.Add(problem.ExistingComputed, file.At, "Some or all of %s is worked out at boot, so conflicts and mistakes in it may not be found.", name)
		return value.Cursor{}, false
	case fault != nil:
		b.Problems.AddSyntax(at, fault)
		return value.Cursor{}, false
	case len(docs) > 1:
		b.Problems.Add(problem.Lost, at.Line(int(docs[1].Line)), "%s reads only the first YAML document of %s. Remove the --- before this.", b.title, name)
	}
	if doc.MayBeSet() && !doc.Is(value.Map, b.Problems) {
		return value.Cursor{}, false
	}
	return doc, true
}
