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

// Output is the document that goes out: the existing parts, perhaps edited, and new ones after them.
// It leaves the existing document as it was read.
type Output struct {
	existing *Document
	edited   map[*Part]string
	added    []mime.Part
}

// NewOutput starts with the existing parts.
func (d *Document) NewOutput() *Output { return &Output{existing: d, edited: map[*Part]string{}} }

// Edit changes the body of an existing part.
func (o *Output) Edit(p *Part, change func(body string) string) { o.edited[p] = change(o.body(p)) }

func (o *Output) body(p *Part) string {
	if body, ok := o.edited[p]; ok {
		return body
	}
	return p.Body
}

// Add adds a part.
func (o *Output) Add(p mime.Part) { o.added = append(o.added, p) }

// AddStep adds a script of the provider's own, under a name that the existing data does not have.
func (o *Output) AddStep(name, body string) {
	filename := ownPrefix + ownStep + name
	for i := 2; o.has(filename); i++ {
		filename = fmt.Sprintf("%s%s%s-%03d", ownPrefix, ownStep, name, i)
	}
	o.Add(mime.Part{Type: ShellScript, Filename: filename, Body: body})
}

// AddAdjustments adds commands that have to come after the existing scripts, if there are both.
func (o *Output) AddAdjustments(commands string) {
	if commands != "" && len(o.existing.n.Timeline.Scripts) > 0 {
		o.AddStep("adjustments", "#!/bin/bash\nset -e\n"+commands)
	}
}

// Parts returns the existing parts in ASCII, less the scripts that an override replaces, and then the new ones.
func (o *Output) Parts() []mime.Part {
	var parts []mime.Part
	for _, p := range o.existing.Parts {
		if o.isReplaced(p) {
			continue
		}
		part := p.Part
		part.Body = o.body(p)
		if part.Body != p.Body || o.existing.needsRepair() {
			part.Verbatim = nil
		}
		if !blob.IsASCII(part.Body) {
			part.Body = o.existing.inASCII(part)
		}
		parts = append(parts, part)
	}
	return append(parts, o.added...)
}

// inASCII is the body of a part, spelt so that it needs no transfer encoding where its format has a way.
func (d *Document) inASCII(p mime.Part) string {
	switch {
	case isScript(p.Type):
		return wrap(p.Body)
	case d.guest(p.Type) != nil:
		return yaml.Edit(p.Body, nil)
	case p.Type == CloudConfig:
		return asCloudConfig(yaml.Edit(p.Body, nil))
	case p.Type == boothook && d.Relay.DropsHeaders:
		return wrapBoothook(p.Body)
	}
	return p.Body
}

func (o *Output) isReplaced(p *Part) bool {
	if p.script == "" {
		return false
	}
	entry := o.existing.n.Set.Get(node.Scripts, p.script)
	return entry != nil && entry.IsPending()
}

// AddFirst adds a script whose name sorts before runcmd and every part.
func (o *Output) AddFirst(body string) {
	name := "00-nodeconfig-before"
	for o.has(name) {
		name += "-more"
	}
	o.Add(mime.Part{Type: ShellScript, Filename: name, Body: body})
}

func (o *Output) has(filename string) bool {
	return slices.ContainsFunc(o.existing.Parts, func(p *Part) bool { return cleanName(p.Filename) == filename })
}

// EditCalls makes the edits for each call that takes lines, and reports whether all do. Call it once.
func (o *Output) EditCalls(calls []timeline.Call, editsOf func(timeline.Call) []shell.Edit) (all bool) {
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
		o.editScript(s, edits[s.At])
	}
	return all
}

func (o *Output) editScript(s timeline.Script, edits []shell.Edit) {
	source := o.existing.editable[s.At]
	if source.runcmd == nil {
		o.Edit(source.part, func(body string) string { return shell.Apply(body, edits) })
		return
	}
	o.Edit(source.part, func(config string) string {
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
