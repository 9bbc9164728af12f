package timeline

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Script is shell text that the node runs.
type Script struct {
	shell.Script
	At *problem.Path
	// Text is the whole script, and Line the number of its first line.
	Text  string
	Line  int
	Phase Phase
	// IsEarly is true if it runs before any file or script of the provider's is there.
	IsEarly bool
	// IsEditable is true if the envelope can put lines into it. It cannot into a template or a file.
	IsEditable bool
	// IsBroken is true if it does not parse.
	IsBroken bool

	// isIndirect is true if no command is seen to run it.
	isIndirect bool
}

// RunShell reads the text of a script that the existing data runs next, and adds what it does.
func (t *Timeline) RunShell(s Script) {
	var err *problem.Syntax
	s.Script, err = t.host.Parse(s.Text, s.Line)
	switch {
	case err != nil && err.TooLarge:
		t.problems.AddSyntax(s.At, err)
	case err != nil:
		t.problems.Add(problem.ScriptSyntax, s.At.Line(err.Line), "%s. Conflicts with it cannot be found.", err.Message)
		t.AddUnread(s.Text, s.At.Line(s.Line))
		s.IsBroken = true
	case s.Partial:
		t.ReportPartial(s.At.Line(s.Line))
	}
	t.Scripts = append(t.Scripts, s)
	t.follow(s, ExistingData)
}

// RunFile is RunShell for a file of the existing data.
func (t *Timeline) RunFile(w Write) {
	at, line := w.Lines()
	t.RunShell(Script{At: at, Text: w.Content, Line: line})
}

// AddScriptBlock adds what a script block does, once it has been parsed.
func (t *Timeline) AddScriptBlock(s Script) {
	t.Blocks = append(t.Blocks, s)
	t.follow(s, ScriptBlock)
}

// AddForeignBlock adds a script block in another language than the shell's.
func (t *Timeline) AddForeignBlock(content string, phase Phase) {
	t.foreign = append(t.foreign, Text{Content: content, phase: phase})
}

func (t *Timeline) follow(s Script, source Source) {
	write := func(w shell.Write) {
		file := hostos.File{Path: w.Path, Content: w.Content, Mode: w.Mode}
		written := Write{File: file, In: w.In(s.At), Line: w.Line, Step: w.Step, ByScript: true, Appends: w.Append}
		if source == ExistingData {
			t.AddWrite(written)
		} else {
			t.addChange(written, source, s.Phase)
		}
	}
	// An earlier rendering's commands are known by the files that they take. One command may make many changes.
	step, isOwn := -1, false
	change := func(c shell.Change) {
		if step != c.From.Step {
			step = c.From.Step
			isOwn = slices.ContainsFunc(c.From.Words, func(w shell.Word) bool { return hostos.IsOwn(w.Text) })
		}
		if isOwn {
			return
		}
		at := c.From.Origin(s.At)
		unread := Write{File: hostos.File{Path: c.Path, Content: shell.Computed}, In: at, Step: step, ByScript: true}
		t.changes = append(t.changes, Change{Write: unread, At: at, Source: source, Phase: s.Phase, Replaces: c.Fresh, Command: &c})
	}
	call := func(c shell.Call) {
		command := Command{Call: c, Source: source, Phase: s.Phase, script: s.At, changesBefore: len(t.changes)}
		t.commands = append(t.commands, command)
		t.readMountCommand(command)
	}
	s.Replay(write, change, call)
}

// ReportPartial reports a script that a limit kept from being read to its end.
func (t *Timeline) ReportPartial(at *problem.Path) {
	t.problems.Add(problem.ExistingComputed, at, "This script has more brackets, operators, calls, loops or helper scripts than are followed, so conflicts with it may not be found.")
}

// ReadIndirect reads the commands of the scripts that are written to files and that no command is seen to run,
// if something else may: a unit or command that has their name, or the envelope, which runs those below runDir.
func (t *Timeline) ReadIndirect(runDir string) {
	notRun := slices.DeleteFunc(slices.Clone(t.Writes), func(w Write) bool {
		return !shell.IsShell(w.Content) || hostos.IsOwn(w.Path) || t.host.Followed(w.Path)
	})
	if len(notRun) == 0 {
		return
	}
	named := t.namedFiles()
	for _, w := range notRun {
		if !named[path.Base(w.Path)] && !strings.HasPrefix(w.Path, runDir) {
			continue
		}
		at, line := w.Lines()
		script, err := t.host.Parse(w.Content, line)
		if script.Partial || (err != nil && err.TooLarge) {
			t.ReportPartial(w.Origin())
		}
		t.Scripts = append(t.Scripts, Script{Script: script, At: at, Text: w.Content, Line: line, isIndirect: true})
	}
}

// namedFiles has the base names that another file or a command of the existing data may run.
func (t *Timeline) namedFiles() map[string]bool {
	named := map[string]bool{"rc.local": true}
	for _, w := range t.Writes {
		shell.Names(w.Content, func(name string) { named[name] = named[name] || name != path.Base(w.Path) })
	}
	for _, script := range t.Scripts {
		for _, c := range script.Calls {
			if !slices.Contains([]string{"chmod", "chown", "tee", "install"}, c.Program()) {
				c.NoteNames(named)
			}
		}
	}
	return named
}

// Texts lists every script that runs, and then the files that no script writes.
func (t *Timeline) Texts() []Text {
	var texts []Text
	for _, s := range slices.Concat(t.Scripts, t.Blocks) {
		if !s.isIndirect {
			texts = append(texts, Text{Content: s.Text, At: s.At, Line: s.Line})
		}
	}
	for _, c := range t.changes {
		if !c.ByScript {
			texts = append(texts, Text{Content: c.Content, At: c.At})
		}
	}
	return texts
}

// PlaceOf is the place to report for an offset in the content.
func (t Text) PlaceOf(offset int) *problem.Path {
	if t.Line == 0 {
		return t.At
	}
	return t.At.Line(t.Line + strings.Count(t.Content[:offset], "\n"))
}
