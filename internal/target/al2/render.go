package al2

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// systemd leaves a % alone before a comma, a space or the end, and AL2's is too old to trust further.
var specifier = regexp.MustCompile(`%+[^, %]|%%+`)

func joinFlags(flags []string) string {
	return specifier.ReplaceAllStringFunc(strings.Join(flags, " "), func(s string) string { return strings.ReplaceAll(s, "%", "%%") })
}

func words(options []option) string {
	var list []string
	for _, o := range options {
		if o.name != "" {
			list = append(list, "--"+o.name)
		}
		list = append(list, o.value)
	}
	return shell.Join(list...)
}

func (l *lowered) Render() target.Document {
	envelope := l.existing.Envelope()
	options := l.options
	if len(l.flags) > 0 {
		options = append(slices.Clip(options), option{extraArgs, joinFlags(l.flags)})
	}
	head := "#!/bin/bash\nset -e\n" + l.work.Exports()
	switch {
	case l.call != nil:
		if l.call.isEditable() && !l.Unchanged() {
			envelope.Edit(l.call.Script.Part, l.splice)
		}
		envelope.AddAdjustments(l.work.Adjustments(l.call.Once.Step))
	case l.Mode == node.Self:
		envelope.AddStep("bootstrap", head+l.before+"/etc/eks/bootstrap.sh "+words(options)+"\n"+l.after)
	default:
		if l.before != "" { // without a name, so that it runs before the part that EKS or Karpenter adds
			envelope.Add(mime.Part{Type: cloudinit.ShellScript, Body: head + l.before})
		}
		envelope.AddAdjustments(l.work.Adjustments(0))
	}
	doc := target.MIME(envelope.Parts())
	doc.Reshaped = l.existing.NeedsMIME(l.Mode)
	if l.Mode == node.Module {
		doc.Outputs = value.Fields{target.Fragment.Name: value.Str(words(options))}
	}
	return doc
}

// splice edits the existing script, so that the node still gets one call.
func (l *lowered) splice(script string) string {
	c, options := l.call, l.options
	var edits []shell.Edit
	old, more := c.words[extraArgs], shell.Quote(" "+joinFlags(l.flags))
	adds, drops := len(l.flags) > 0, len(l.kubelet.Drop) > 0
	isQuotedWord := c.isAlone(extraArgs) && !old.Unquoted
	switch {
	case adds && !drops && isQuotedWord:
		edits = append(edits, shell.Insert(old.End, more))
	case adds && shell.IsComputed(old.Text):
		edits = append(edits, shell.Edit{Span: old.Span, Text: `"` + script[old.Start:old.End] + `"` + more})
	case adds || drops:
		kept := kubelet.Quoted(kubelet.Without(l.existingFlags(&problem.List{}), l.kubelet.Drop))
		options = append(slices.Clip(options), option{extraArgs, joinFlags(append(kept, l.flags...))})
	}
	var appended []option
	for _, o := range options {
		switch {
		case c.isAlone(o.name):
			edits = append(edits, shell.Edit{Span: c.words[o.name].Span, Text: shell.Quote(o.value)})
		case o.name == "":
			edits = append(edits, shell.Insert(c.Words[0].End, " "+shell.Quote(o.value)))
		default:
			appended = append(appended, o)
		}
	}
	if appended != nil {
		edits = append(edits, shell.Insert(c.Words[len(c.Words)-1].End, " "+words(appended)))
	}
	return shell.Apply(script, append(edits, c.Once.Fill(l.work.Exports()+work.ExitOnFailure(l.before))))
}
