package cloudinit

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Script is shell text that the existing data runs.
type Script struct {
	shell.Script
	At *problem.Path
	// Part is nil unless the text is a whole part, which can be edited.
	Part *Part
	// runcmd is the cloud-config whose runcmd this is, or nil, and items the offset of each of its commands.
	runcmd *Part
	items  []int
}

// cloud-init runs scripts by file name. It calls one without a name part-NNN, and runcmd's script runcmd
// (cloudinit/handlers/shell_script.py).
func (d *Document) readScripts(runcmd func()) {
	scripts := slices.DeleteFunc(slices.Clone(d.Parts), func(p *Part) bool { return !isScript(p.Type) })
	scripts = append(scripts, nil)
	name := func(p *Part) string {
		switch {
		case p == nil:
			return "runcmd"
		case p.Filename == "":
			return "part-0"
		}
		return p.Filename
	}
	slices.SortStableFunc(scripts, func(a, b *Part) int { return strings.Compare(name(a), name(b)) })
	d.start = d.host.Step
	for _, p := range scripts {
		if p == nil {
			runcmd()
		} else {
			d.readScript(p)
		}
	}
	d.readIndirect()
}

func (d *Document) readScript(p *Part) {
	if trimmed := strings.TrimLeft(p.Body, " \t\n"); !strings.HasPrefix(p.Body, "#!") && trimmed != "" {
		if !strings.HasPrefix(trimmed, "#!") {
			// Amazon's cloud-init is more lenient than upstream's, which refuses to run it.
			d.n.Problems.Add(problem.ScriptSyntax, p.At.Line(p.Line), "The script has no #! line, so cloud-init may refuse to run it.")
		} else {
			d.repair(p.At.Line(p.Line), "There are blank lines or spaces before the #! line, so the script would not run. Remove them.")
			p.Line += strings.Count(p.Body[:len(p.Body)-len(trimmed)], "\n")
			p.Body = trimmed
		}
	}
	if name, own := strings.CutPrefix(p.Filename, ownPrefix); name != "" && !strings.HasPrefix(name, ownStep) {
		p.script = name
		if own && len(name) > 4 {
			p.script = name[4:]
		}
		d.n.AddExistingScript(name, strings.TrimSuffix(p.Body, "\n")+"\n", node.BeforeKubelet, own, p.At.Line(p.Line))
	}
	if shell.IsShell(p.Body) || !strings.HasPrefix(p.Body, "#!") {
		d.readShell(p.Body, p.Line, Script{At: p.At, Part: p})
	}
}

// readIndirect reads the commands of the scripts that are written to files and that no command is seen
// to run, if something else may: cloud-init itself, or a unit or command that has their name.
func (d *Document) readIndirect() {
	unread := slices.DeleteFunc(slices.Clone(d.n.Written), func(w node.Written) bool {
		return !shell.IsShell(w.Content) || strings.HasPrefix(w.Path, node.Home+"/") || d.host.Followed(w.Path)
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
			script, _ := d.host.Parse(w.Content, line)
			d.Scripts = append(d.Scripts, Script{Script: script, At: at})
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
	case s.Partial:
		d.n.Problems.Add(problem.ExistingComputed, s.At.Line(line), "This script has more calls of functions, loops or helper scripts than are followed, so conflicts with it may not be found.")
	}
	d.Scripts = append(d.Scripts, s)
	d.n.AddScript(s.Script, s.At, node.ExistingData)
}
