package cloudinit

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Script is shell text that the existing data runs.
type Script struct {
	shell.Script
	At *problem.Path
	// Part is nil unless the text is a whole part, which can be edited.
	Part *Part
	// Text is the whole script.
	Text string
	// Early is true for a boothook and for bootcmd, which run before any file or script of the provider's is there.
	Early bool
	// IsBroken is true if it does not parse.
	IsBroken bool
	// runcmd is the cloud-config whose runcmd this is, or nil, and items the place of each of its commands in Text.
	runcmd *Part
	items  []shell.Span
}

// cloud-init runs scripts by file name. It calls one without a name part-NNN, and runcmd's script runcmd
// (cloudinit/handlers/shell_script.py).
func (d *Document) readScripts(runcmd func()) {
	scripts := slices.DeleteFunc(slices.Clone(d.Parts), func(p *Part) bool { return !isScript(p.kind) })
	scripts = append(scripts, nil)
	name := func(p *Part) string {
		switch {
		case p == nil:
			return "runcmd"
		case p.Filename == "" || d.keepsPosition():
			return "part-0"
		}
		return p.Filename
	}
	slices.SortStableFunc(scripts, func(a, b *Part) int { return strings.Compare(name(a), name(b)) })
	d.start = d.host.Step
	for _, p := range scripts {
		switch before := d.host.Step; {
		case p == nil:
			runcmd()
			if d.host.Step > before {
				d.runcmdStart = before
			}
		case p.Type == jinja:
			d.readProgram(p, Script{At: p.At})
		default:
			d.readScript(p)
		}
	}
	d.readIndirect()
}

func (d *Document) readScript(p *Part) {
	if trimmed := strings.TrimLeft(p.Body, " \t\n"); !strings.HasPrefix(p.Body, "#!") && trimmed != "" {
		hasInterpreter := strings.HasPrefix(trimmed, "#!")
		switch {
		case d.UsesShell && (!hasInterpreter || shell.IsShell(trimmed)):
		case hasInterpreter:
			d.repair(p.At.Line(p.Line), "There are blank lines or spaces before the #! line, so the script would not run. Remove them.")
		default:
			d.n.Problems.Add(problem.ScriptSyntax, p.At.Line(p.Line), "The script has no #! line, so cloud-init may refuse to run it.")
		}
		if hasInterpreter {
			p.Line += strings.Count(p.Body[:len(p.Body)-len(trimmed)], "\n")
			p.Body = trimmed
			p.text, p.textLine = p.Body, p.Line
		}
	}
	if name, own := strings.CutPrefix(p.Filename, ownPrefix); name != "" && !strings.HasPrefix(name, ownStep) {
		p.script = name
		if own && len(name) > 4 {
			p.script = name[4:]
		}
		d.n.AddExistingScript(node.Script{Name: name, Content: strings.TrimSuffix(p.Body, "\n") + "\n", Phase: node.BeforeKubelet}, own, p.At.Line(p.Line))
	}
	d.readProgram(p, Script{At: p.At, Part: p})
}

func (d *Document) readProgram(p *Part, s Script) {
	if p.isShell() {
		d.readShell(p.text, p.textLine, s)
	} else {
		d.unread = append(d.unread, unread{p.text, p.At.Line(p.textLine)})
	}
}

func (p *Part) isShell() bool {
	return isScript(p.kind) && (shell.IsShell(p.text) || !strings.HasPrefix(p.text, "#!"))
}

// IsPlainShell reports whether a part is shell text as it stands, which can be joined to other shell text.
func (p *Part) IsPlainShell() bool {
	return strings.TrimSpace(p.Body) == "" || p.Type != jinja && p.isShell()
}

// readIndirect reads the commands of the scripts that are written to files and that no command is seen
// to run, if something else may: cloud-init itself, or a unit or command that has their name.
func (d *Document) readIndirect() {
	unread := slices.DeleteFunc(slices.Clone(d.n.Written), func(w node.Written) bool {
		return !shell.IsShell(w.Content) || strings.HasPrefix(w.Path, hostos.Home+"/") || d.host.Followed(w.Path)
	})
	if len(unread) == 0 {
		return
	}
	named := map[string]bool{"rc.local": true}
	for _, w := range d.n.Written {
		shell.Names(w.Content, func(name string) { named[name] = named[name] || name != path.Base(w.Path) })
	}
	for _, script := range d.Scripts {
		for _, c := range script.Calls {
			if !slices.Contains([]string{"chmod", "chown", "tee", "install"}, c.Program()) {
				c.NoteNames(named)
			}
		}
	}
	for _, w := range unread {
		if named[path.Base(w.Path)] || strings.HasPrefix(w.Path, "/var/lib/cloud/scripts/") {
			at, line := w.Source()
			script, err := d.host.Parse(w.Content, line)
			if script.Partial || err != nil && err.TooLarge {
				d.n.ReportPartial(w.Origin())
			}
			d.Scripts = append(d.Scripts, Script{Script: script, At: at, Text: w.Content})
		}
	}
}

// Step is the number of the last command that has been read.
func (d *Document) Step() int { return d.host.Step }

// ReadShell adds shell text that the existing data runs from a file.
func (d *Document) ReadShell(text string, at *problem.Path, line int) {
	d.readShell(text, line, Script{At: at})
}

func (d *Document) readShell(text string, line int, s Script) {
	var err *problem.Syntax
	switch s.Script, err = d.host.Parse(text, line); {
	case err != nil && err.TooLarge:
		d.n.Problems.AddSyntax(s.At, err)
	case err != nil:
		d.n.Problems.Add(problem.ScriptSyntax, s.At.Line(err.Line), "%s. Conflicts with it cannot be found.", err.Message)
		d.unread = append(d.unread, unread{text, s.At.Line(line)})
		s.IsBroken = true
	case s.Partial:
		d.n.ReportPartial(s.At.Line(line))
	}
	s.Text = text
	d.n.NoteText(text, s.At, line)
	d.Scripts = append(d.Scripts, s)
	d.n.AddScript(s.Script, s.At, node.ExistingData)
}
