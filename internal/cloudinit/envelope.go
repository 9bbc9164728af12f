package cloudinit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Envelope is the document that goes out: the existing parts, perhaps edited, and new ones after them.
// It leaves the existing document as it was read.
type Envelope struct {
	existing *Document
	edited   map[*Part]string
	added    []mime.Part
}

// Envelope starts with the existing parts.
func (d *Document) Envelope() *Envelope { return &Envelope{existing: d, edited: map[*Part]string{}} }

// Edit changes the body of an existing part.
func (e *Envelope) Edit(p *Part, change func(body string) string) { e.edited[p] = change(e.body(p)) }

func (e *Envelope) body(p *Part) string {
	if body, ok := e.edited[p]; ok {
		return body
	}
	return p.Body
}

// Add adds a part.
func (e *Envelope) Add(p mime.Part) { e.added = append(e.added, p) }

// AddStep adds a script of the provider's own, under a name that the existing data does not have.
func (e *Envelope) AddStep(name, body string) {
	filename := ownPrefix + ownStep + name
	for i := 2; slices.ContainsFunc(e.existing.Parts, func(p *Part) bool { return p.Filename == filename }); i++ {
		filename = fmt.Sprintf("%s%s%s-%03d", ownPrefix, ownStep, name, i)
	}
	e.Add(mime.Part{Type: ShellScript, Filename: filename, Body: body})
}

// AddAdjustments adds commands that have to come after the existing scripts, if there are both.
func (e *Envelope) AddAdjustments(commands string) {
	if commands != "" && len(e.existing.Scripts) > 0 {
		e.AddStep("adjustments", "#!/bin/bash\nset -e\n"+commands)
	}
}

// Parts returns the existing parts in ASCII, less the scripts that an override replaces, and then the new ones.
func (e *Envelope) Parts() []mime.Part {
	var parts []mime.Part
	for _, p := range e.existing.Parts {
		if e.isReplaced(p) {
			continue
		}
		part := p.Part
		part.Body = e.body(p)
		switch {
		case blob.IsASCII(part.Body):
		case isScript(part.Type):
			part.Body = wrap(part.Body)
		case part.Type == NodeConfig:
			part.Body = yaml.Edit(part.Body, nil)
		case part.Type == CloudConfig:
			part.Body = asCloudConfig(yaml.Edit(part.Body, nil))
		}
		parts = append(parts, part)
	}
	return append(parts, e.added...)
}

func (e *Envelope) isReplaced(p *Part) bool {
	if p.script == "" {
		return false
	}
	entry := e.existing.n.Set.Get(node.Scripts, p.script)
	return entry != nil && entry.IsPending()
}

// InsertBefore puts lines before each call. It reports whether all are in places that can be edited;
// if not, the caller must run the lines before every script too.
func (e *Envelope) InsertBefore(calls []Call, lines string) (all bool) {
	all = true
	done := map[*problem.Path][]shell.Gap{}
	calls = slices.Clone(calls)
	// From the end, so that the offsets of the others stay right.
	slices.SortStableFunc(calls, func(a, b Call) int { return b.Closest.Offset - a.Closest.Offset })
	for _, c := range calls {
		gap := c.Closest
		gap.Step = 0
		switch s := c.Script; {
		case !c.takesLines():
			all = false
		case slices.Contains(done[s.At], gap):
		case s.Part != nil:
			e.Edit(s.Part, func(body string) string { return shell.Apply(body, []shell.Edit{gap.Fill(lines)}) })
		default:
			e.Edit(s.runcmd, func(body string) string { return s.withCommand(body, gap, lines) })
		}
		done[c.Script.At] = append(done[c.Script.At], gap)
	}
	return all
}

// withCommand returns the cloud-config with lines in a gap of its runcmd.
func (s Script) withCommand(config string, gap shell.Gap, lines string) string {
	i, _ := slices.BinarySearch(s.items, gap.Offset+1)
	i--
	gap.Offset -= s.items[i]
	return asCloudConfig(yaml.Edit(config, func(keys []string, list value.Value) (value.Value, bool) {
		if !slices.Equal(keys, []string{"runcmd"}) || i >= len(list.Items) {
			return list, false
		}
		if list.Items[i].Kind == value.String {
			list.Items[i].Text = shell.Apply(list.Items[i].Text, []shell.Edit{gap.Fill(lines)})
		} else {
			list.Items = slices.Insert(list.Items, i, value.Str(gap.Fill(lines).Text))
		}
		return list, true
	}))
}

func asCloudConfig(body string) string {
	return "#cloud-config\n" + strings.TrimPrefix(body, "#cloud-config\n")
}
