package cloudinit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Script is shell text that the existing data runs.
type Script struct {
	shell.Script
	At *problem.Path
	// Part is nil unless the text is a whole part, which can be edited.
	Part *Part
	// Runcmd is the cloud-config whose runcmd this is, or nil.
	Runcmd *Part
}

// cloud-init runs scripts by file name, and calls one without a name part-NNN.
func (d *Document) inRunningOrder() []*Part {
	scripts := slices.DeleteFunc(slices.Clone(d.Parts), func(p *Part) bool { return !isScript(p.Type) })
	name := func(p *Part) string {
		if p.Filename == "" {
			return "part-0"
		}
		return p.Filename
	}
	slices.SortStableFunc(scripts, func(a, b *Part) int { return strings.Compare(name(a), name(b)) })
	return scripts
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
		if p.script = name; own && len(name) > 4 {
			p.script = name[4:]
		}
		d.n.AddExistingScript(name, strings.TrimSuffix(p.Body, "\n")+"\n", node.BeforeKubelet, own, p.At.Line(p.Line))
	}
	if shell.IsShell(p.Body) || !strings.HasPrefix(p.Body, "#!") {
		d.readShell(p.Body, p.At, p.Line, p)
	}
}

// ReadShell adds shell text that the existing data runs from a file.
func (d *Document) ReadShell(text string, at *problem.Path, line int) {
	d.readShell(text, at, line, nil)
}

func (d *Document) readShell(text string, at *problem.Path, line int, part *Part) {
	script, err := shell.Parse(text, line)
	switch {
	case err != nil && err.TooLarge:
		d.n.Problems.AddSyntax(at, err)
	case err != nil:
		d.n.Problems.Add(problem.ScriptSyntax, at.Line(err.Line), "%s. Conflicts with it cannot be found.", err.Message)
	}
	d.Scripts = append(d.Scripts, Script{Script: script, At: at, Part: part})
	d.n.AddChanges(script, at, node.ExistingData)
	for _, w := range script.Writes {
		d.n.AddWritten(node.Written{File: node.File{Path: w.Path, Content: w.Content, Mode: w.Mode}, At: at, Line: w.Line, ByScript: true, Append: w.Append})
	}
	for _, call := range script.Calls {
		d.n.ReadSysctlCall(call, at)
	}
}

// Call is a command of the existing data.
type Call struct {
	shell.Call
	Script Script
}

// At is the place to report.
func (c Call) At() *problem.Path { return c.Script.At.Line(c.Line) }

// Calls lists the commands that match, in the existing data and then in the script blocks.
func (d *Document) Calls(n *node.Node, match func(shell.Call) bool) (existing, input []Call) {
	collect := func(into []Call, script Script) []Call {
		for _, call := range script.Calls {
			if match(call) {
				into = append(into, Call{call, script})
			}
		}
		return into
	}
	for _, script := range d.Scripts {
		existing = collect(existing, script)
	}
	for _, script := range n.InputCalls {
		input = collect(input, Script{Script: shell.Script{Calls: script.Calls}, At: script.At})
	}
	return existing, input
}

// IsEKSBootstrap matches a call of AL2's bootstrap script.
func IsEKSBootstrap(c shell.Call) bool {
	unnamed := c.Program() == "bootstrap.sh" || shell.IsComputed(c.Words[0].Text)
	return strings.HasSuffix(c.Words[0].Text, "/etc/eks/bootstrap.sh") ||
		unnamed && slices.ContainsFunc(c.Args(), func(a string) bool { return a == "--kubelet-extra-args" || a == "--b64-cluster-ca" })
}

// InsertBefore puts lines before a call, and reports whether it is in a place that can be edited.
func (c Call) InsertBefore(lines string) bool {
	if p := c.Script.Part; p != nil {
		p.Body = shell.Apply(p.Body, []shell.Edit{c.Before(lines)})
		return true
	}
	p, done := c.Script.Runcmd, false
	if p == nil {
		return false
	}
	body := yaml.Edit(p.Body, func(keys []string, list value.Value) (value.Value, bool) {
		for i, item := range list.Items {
			script, _ := shell.Parse(cmp.Or(item.Text, shell.Join(item.Texts()...)), 1)
			j := slices.IndexFunc(script.Calls, func(other shell.Call) bool {
				return other.Program() == c.Program() && slices.Equal(other.Args(), c.Args())
			})
			if done || !slices.Equal(keys, []string{"runcmd"}) || j < 0 {
				continue
			}
			if done = true; item.Kind == value.String {
				list.Items[i].Text = shell.Apply(item.Text, []shell.Edit{script.Calls[j].Before(lines)})
			} else {
				list.Items = slices.Insert(list.Items, i, value.Str(lines))
			}
			return list, true
		}
		return list, false
	})
	if done {
		p.Body = asCloudConfig(body)
	}
	return done
}

func asCloudConfig(body string) string {
	return "#cloud-config\n" + strings.TrimPrefix(body, "#cloud-config\n")
}
