package cloudinit

import (
	"fmt"
	"regexp"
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

// notInName matches what cloud-init takes out of a file's name (clean_filename, cloudinit/util.py).
var notInName = regexp.MustCompile(`[^\w.()-]`)

func cleanName(filename string) string {
	return notInName.ReplaceAllString(strings.ReplaceAll(filename, "/", "_"), "")
}

func unnamed(position int) string { return fmt.Sprintf("part-%03d", position+1) }

// nameScripts gives the name under which cloud-init keeps each script, by which it also orders them. Nil stands for runcmd
// (cloudinit/handlers/shell_script.py, cloudinit/config/cc_runcmd.py).
func (d *Document) nameScripts() (scripts []*Part, names map[*Part]string) {
	names = map[*Part]string{nil: "runcmd"}
	for i, p := range d.Parts {
		if !isScript(p.kind) {
			continue
		}
		scripts = append(scripts, p)
		names[p] = cleanName(p.Filename)
		if p.Filename == "" || d.Relay.KeepsPosition {
			names[p] = unnamed(i)
		}
	}
	return append(scripts, nil), names
}

// withoutReplaced reports and leaves out each script whose file a later one takes. Each frequency has a folder of its own.
func (d *Document) withoutReplaced(scripts []*Part, names map[*Part]string) []*Part {
	type file struct{ kind, name string }
	last := map[file]*problem.Path{}
	for _, p := range scripts {
		if p != nil {
			last[file{p.kind, names[p]}] = p.At
		} else if at := d.PlaceOfKey("runcmd"); at != nil {
			last[file{ShellScript, names[p]}] = at
		}
	}
	return slices.DeleteFunc(scripts, func(p *Part) bool {
		if p == nil || last[file{p.kind, names[p]}] == p.At {
			return false
		}
		d.n.Problems.Add(problem.Shadowed, p.At.Line(p.Line), "cloud-init keeps this script as %q, and %s replaces that file, so it never runs. Give each its own filename.", problem.Clip(names[p]), last[file{p.kind, names[p]}])
		return true
	})
}

// CheckTakesUnnamed reports a script that a new part without a name would replace.
func (d *Document) CheckTakesUnnamed() {
	for _, p := range d.Parts {
		if !d.Relay.KeepsPosition && isScript(p.kind) && cleanName(p.Filename) == unnamed(len(d.Parts)) {
			d.n.Problems.Add(problem.Conflict, p.At.Line(p.Line), "cloud-init gives the provider's script this part's filename, so this one would never run. Give it another.")
		}
	}
}

func (d *Document) readScripts(runcmd func()) {
	scripts, names := d.nameScripts()
	scripts = d.withoutReplaced(scripts, names)
	slices.SortStableFunc(scripts, func(a, b *Part) int { return strings.Compare(names[a], names[b]) })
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
