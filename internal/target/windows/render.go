package windows

import (
	"cmp"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func words(parameters [][2]string) string {
	var b strings.Builder
	for _, p := range parameters {
		b.WriteString(" -" + p[0] + " " + p[1])
	}
	return b.String()
}

func (l *lowered) Render() target.Document {
	before, after, parameters := l.before, l.after, l.parameters
	if l.fragment != "" {
		return l.renderFragment()
	}
	var edits []shell.Edit
	for _, c := range l.ownScripts {
		if e := l.Set.Get(node.Scripts, c.Words[1].Text()[min(4, len(c.Words[1].Text())):]); e != nil && e.IsPending() {
			edits = append(edits, shell.Edit{Span: c.Span}) // an override replaces it
		}
	}
	switch {
	case l.call != nil:
		edits = append(edits, l.splice(parameters, before, after)...)
	case l.Mode == node.Self:
		call := ownCall + words(parameters) + " 3>&1 4>&1 5>&1 6>&1\n"
		edits = append(edits, shell.Insert(l.end, before+call+after))
	default:
		edits = append(edits, shell.Insert(l.end, before))
	}
	doc := target.Document{Text: shell.Apply(l.script, edits)}
	if l.tagged() != (l.head != "") {
		doc.Reshaped = "the <powershell> tags must be there just if nothing else adds them"
	}
	if l.tagged() && doc.Text+l.head != "" {
		doc.Text = cmp.Or(l.head, "<powershell>\n") + doc.Text + cmp.Or(l.tail, "</powershell>\n")
	}
	if doc.Text != "" {
		doc.Parts = []mime.Part{{Type: "text/plain", Body: doc.Text}}
	}
	if l.Mode == node.Module {
		doc.Outputs = value.Fields{eks.Fragment.Name: value.Str(strings.TrimPrefix(words(parameters), " "))}
	}
	return doc
}

// renderFragment gives the existing parameters back, and the steps as a script of their own.
func (l *lowered) renderFragment() target.Document {
	fragment := l.fragment
	if len(l.parameters) > 0 {
		fragment = strings.TrimSpace(strings.TrimPrefix(shell.Apply(l.script, l.splice(l.parameters, "", "")), moduleCall))
	}
	doc := target.Document{Text: l.before, Reshaped: eks.IsFragment, Outputs: value.Fields{eks.Fragment.Name: value.Str(fragment)}}
	if doc.Text != "" {
		doc.Parts = []mime.Part{{Type: "text/plain", Body: doc.Text}}
	}
	return doc
}

// splice edits the existing call, since PowerShell refuses a parameter that is given twice.
func (b *builder) splice(parameters [][2]string, before, after string) []shell.Edit {
	c := b.call
	edits := []shell.Edit{shell.Insert(c.Start, before)}
	var appended [][2]string
	for _, p := range parameters {
		if old, given := c.words[p[0]]; given {
			edits = append(edits, shell.Edit{Span: old.Span, Text: p[1]})
		} else {
			appended = append(appended, p)
		}
	}
	// The line after the call often reads $?, so later scripts go at the end.
	return append(edits, shell.Insert(c.Words[len(c.Words)-1].End, words(appended)), shell.Insert(b.end, after))
}

const ownCall = `& "$env:ProgramFiles\Amazon\EKS\Start-EKSBootstrap.ps1"`

func wrote(text string) target.Authorship {
	if strings.Contains(text, "\n"+ownCall+" -EKSClusterName '") {
		return target.MaybeOurs
	}
	return target.NotOurs
}
