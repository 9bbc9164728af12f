package al2

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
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
	out := l.existing.NewOutput()
	options := l.options
	if len(l.flags) > 0 {
		options = append(slices.Clip(options), option{extraArgs, joinFlags(l.flags)})
	}
	head := "#!/bin/bash\nset -e\n" + l.work.Exports()
	switch {
	case len(l.calls) > 0 || l.unseen != nil:
		l.addToExisting(out, head)
	case l.Mode == node.Self:
		out.AddStep("bootstrap", head+l.before+bootstrapScript+" "+words(options)+"\n"+l.after)
	default:
		if l.before != "" { // without a name, so that it runs before the part that EKS or Karpenter adds
			out.Add(mime.Part{Type: cloudinit.ShellScript, Body: head + l.before})
		}
		out.AddAdjustments(l.work.Adjustments(0))
	}
	doc := target.MIME(out.Parts())
	doc.Reshaped = l.existing.Reshapes()
	if l.fragment != "" {
		doc.Reshaped = eks.IsFragment
	}
	if l.Mode == node.Module {
		doc.Outputs = value.Fields{eks.Fragment.Name: value.Str(l.renderFragment(options))}
	}
	return doc
}

// addToExisting puts the work before the existing data's own call, so that the node still gets one.
func (l *lowered) addToExisting(out *cloudinit.Output, head string) {
	step := l.Timeline.Start()
	if l.Unchanged() {
		out.AddAdjustments(l.work.Adjustments(step))
		return
	}
	lines := l.work.Exports() + work.ExitOnFailure(l.before)
	switch {
	case l.takesLinesBeforeCall():
		edits := []shell.Edit{l.call.Once.Fill(lines)}
		if l.editsCall() {
			edits = append(edits, l.splice()...)
		}
		out.EditCalls(l.calls, func(timeline.Call) []shell.Edit { return edits })
		step = l.call.Once.Step
	case l.before != "":
		out.AddFirst(head + l.before)
	}
	out.AddAdjustments(l.work.Adjustments(step))
}

func (l *lowered) renderFragment(options []option) string {
	if l.call == nil || len(l.calls) > 0 {
		return words(options)
	}
	if l.fragment == "" { // the option replaces what the script exports, so it repeats that
		return words(l.withOldFlags(l.options))
	}
	if edits := l.splice(); edits != nil {
		return strings.TrimSpace(strings.TrimPrefix(shell.Apply(l.call.Script.Text, edits), moduleCall))
	}
	return l.fragment
}

// withOldFlags adds the option that has the existing flags and the new ones, if there is a change.
func (l *lowered) withOldFlags(options []option) []option {
	if len(l.flags)+len(l.kubelet.Drop) == 0 {
		return options
	}
	kept := kubelet.Quoted(kubelet.Without(l.existingFlags(&problem.List{}), l.kubelet.Drop))
	return append(slices.Clip(options), option{extraArgs, joinFlags(append(kept, l.flags...))})
}

// splice is the edits that give the existing call the new options and flags.
func (l *lowered) splice() []shell.Edit {
	c, options, script := l.call, l.options, l.call.Script.Text
	var edits []shell.Edit
	old, more := c.words[extraArgs], shell.Quote(" "+joinFlags(l.flags))
	adds, drops := len(l.flags) > 0, len(l.kubelet.Drop) > 0
	isQuotedWord := c.isAlone(extraArgs) && !old.Unquoted
	switch {
	case adds && !drops && isQuotedWord:
		edits = append(edits, shell.Insert(old.End, more))
	case adds && shell.IsComputed(old.Text):
		edits = append(edits, shell.Edit{Span: old.Span, Text: `"` + script[old.Start:old.End] + `"` + more})
	default:
		options = l.withOldFlags(options)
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
	return edits
}
