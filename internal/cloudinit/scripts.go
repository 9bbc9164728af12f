package cloudinit

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// scriptSource is where the text of a script stands in the document.
type scriptSource struct {
	// part is the script itself, or the cloud-config whose runcmd it is.
	part *Part
	// runcmd has the place of each of that list's commands in the script. It is nil for a whole part.
	runcmd []shell.Span
}

// PartOf is the part that is all of a script, or nil.
func (d *Document) PartOf(s timeline.Script) *Part {
	if source := d.editable[s.At]; s.IsEditable && source.runcmd == nil {
		return source.part
	}
	return nil
}

// CheckTakesMore reports the calls that come before anything that the provider adds.
func (d *Document) CheckTakesMore(calls []timeline.Call) {
	for _, c := range calls {
		if c.Script.IsEarly {
			d.n.Problems.Add(problem.Conflict, c.At(), "A boothook and bootcmd run before any file is written, so no setting can be added to this call. Move it to runcmd or to a script part.")
		}
	}
}

// ownRunDir has the scripts that cloud-init runs by itself (cloudinit/config/cc_scripts_per_boot.py and its siblings).
const ownRunDir = "/var/lib/cloud/scripts/"

// cloud-init runs scripts by file name. It calls one without a name part-NNN, and runcmd's script runcmd
// (cloudinit/handlers/shell_script.py).
func (d *Document) readScripts(runcmd func()) {
	scripts := slices.DeleteFunc(slices.Clone(d.Parts), func(p *Part) bool { return !isScript(p.kind) })
	scripts = append(scripts, nil)
	name := func(p *Part) string {
		switch {
		case p == nil:
			return "runcmd"
		case p.Filename == "" || d.Relay.KeepsPosition:
			return "part-0"
		}
		return p.Filename
	}
	slices.SortStableFunc(scripts, func(a, b *Part) int { return strings.Compare(name(a), name(b)) })
	d.n.Timeline.StartScripts()
	for _, p := range scripts {
		switch before := d.n.Timeline.Step(); {
		case p == nil:
			runcmd()
			if d.n.Timeline.Step() > before {
				d.runcmdStart = before
			}
		case p.Type == jinja:
			d.readProgram(p)
		default:
			d.readScript(p)
		}
	}
	d.n.Timeline.ReadIndirect(ownRunDir)
}

func (d *Document) readScript(p *Part) {
	if trimmed := strings.TrimLeft(p.Body, " \t\n"); !strings.HasPrefix(p.Body, "#!") && trimmed != "" {
		hasInterpreter := strings.HasPrefix(trimmed, "#!")
		goesToShell := d.UsesShell && (!hasInterpreter || shell.IsShell(trimmed))
		if !goesToShell && hasInterpreter {
			d.repair(p.At.Line(p.Line), "There are blank lines or spaces before the #! line, so the script would not run. Remove them.")
		} else if !goesToShell {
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
		d.n.AddExistingScript(node.Script{Name: name, Content: strings.TrimSuffix(p.Body, "\n") + "\n", Phase: timeline.BeforeKubelet, IsPart: true}, own, p.At.Line(p.Line))
	}
	d.editable[p.At] = scriptSource{part: p}
	d.readProgram(p)
}

func (d *Document) readProgram(p *Part) {
	if !p.isShell() {
		d.n.Timeline.AddUnread(p.text, p.At.Line(p.textLine))
		return
	}
	d.n.Timeline.RunShell(timeline.Script{At: p.At, Text: p.text, Line: p.textLine, IsEditable: p.Type != jinja})
}

func (p *Part) isShell() bool {
	return isScript(p.kind) && (shell.IsShell(p.text) || !strings.HasPrefix(p.text, "#!"))
}

// IsPlainShell reports whether a part is shell text as it stands, which can be joined to other shell text.
func (p *Part) IsPlainShell() bool {
	return strings.TrimSpace(p.Body) == "" || (p.Type != jinja && p.isShell())
}
