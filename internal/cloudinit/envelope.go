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
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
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
	for i := 2; e.has(filename); i++ {
		filename = fmt.Sprintf("%s%s%s-%03d", ownPrefix, ownStep, name, i)
	}
	e.Add(mime.Part{Type: ShellScript, Filename: filename, Body: body})
}

// AddAdjustments adds commands that have to come after the existing scripts, if there are both.
func (e *Envelope) AddAdjustments(commands string) {
	if commands != "" && e.existing.hasScripts() {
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
		case part.Type == boothook && e.existing.dropsHeaders():
			part.Body = wrapBoothook(part.Body)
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

// AddFirst adds a script whose name sorts before runcmd and every part.
func (e *Envelope) AddFirst(body string) {
	name := "00-nodeconfig-before"
	for e.has(name) {
		name += "-more"
	}
	e.Add(mime.Part{Type: ShellScript, Filename: name, Body: body})
}

func (e *Envelope) has(filename string) bool {
	return slices.ContainsFunc(e.existing.Parts, func(p *Part) bool { return p.Filename == filename })
}

// EditCalls makes the edits for each call that takes lines, and reports whether all do. Call it once.
func (e *Envelope) EditCalls(calls []timeline.Call, editsOf func(timeline.Call) []shell.Edit) (all bool) {
	all = true
	edits := map[*problem.Path][]shell.Edit{}
	var scripts []timeline.Script
	for _, c := range calls {
		at := c.Script.At
		if !c.Script.IsEditable {
			all = false
			continue
		}
		if edits[at] == nil {
			scripts = append(scripts, c.Script)
		}
		for _, edit := range editsOf(c) {
			if !slices.Contains(edits[at], edit) {
				edits[at] = append(edits[at], edit)
			}
		}
	}
	for _, s := range scripts {
		e.editScript(s, edits[s.At])
	}
	return all
}

func (e *Envelope) editScript(s timeline.Script, edits []shell.Edit) {
	source := e.existing.editable[s.At]
	if source.runcmd == nil {
		e.Edit(source.part, func(body string) string { return shell.Apply(body, edits) })
		return
	}
	e.Edit(source.part, func(config string) string {
		return asCloudConfig(yaml.Edit(config, func(keys []string, list value.Value) (value.Value, bool) {
			if !slices.Equal(keys, []string{"runcmd"}) || len(list.Items) != len(source.runcmd) {
				return list, false
			}
			for i, span := range slices.Backward(source.runcmd) {
				list.Items = slices.Replace(list.Items, i, i+1, editedCommand(s.Text, list.Items[i], span, edits)...)
			}
			return list, true
		}))
	})
}

// editedCommand is what takes the place of one command of runcmd. A list of words stays one unless an edit falls inside it.
func editedCommand(script string, item value.Value, span shell.Span, edits []shell.Edit) []value.Value {
	var own []shell.Edit
	for _, edit := range edits {
		if changes := edit.Text != "" || edit.Start < edit.End; changes && item.IsKnown() && span.Start <= edit.Start && edit.End <= span.End {
			own = append(own, shell.Edit{Span: shell.Span{Start: edit.Start - span.Start, End: edit.End - span.Start}, Text: edit.Text})
		}
	}
	switch {
	case own == nil:
		return []value.Value{item}
	case item.Kind == value.List && len(own) == 1 && own[0].End == 0:
		return []value.Value{value.Str(own[0].Text), item}
	}
	return []value.Value{value.Str(shell.Apply(script[span.Start:span.End], own))}
}

func asCloudConfig(body string) string {
	return "#cloud-config\n" + strings.TrimPrefix(body, "#cloud-config\n")
}
