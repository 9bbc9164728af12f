package cloudinit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Platform is how a target's image differs from any other with cloud-init.
type Platform struct {
	// Nodeadm is true if that program reads the user data too.
	Nodeadm bool
	// UsesShell is true if its cloud-init hands a script without a #! line to the shell.
	UsesShell bool
}

// Karpenter's share of this file is from karpenter-provider-aws, pkg/providers/amifamily/bootstrap.
const karpenterBoundary = "//"

// strictReader is the program that reads the MIME before cloud-init does. The module gets the parts alone.
func (d *Document) strictReader() (mime.Strict, bool) {
	switch mode := d.n.Mode; {
	case mode == node.Karpenter:
		return mime.Strict{Name: "Karpenter", ReadsTypes: d.Nodeadm, AnyEOF: true}, true
	case mode == node.EKS && !d.Nodeadm:
		return mime.Strict{Name: "EKS", AnyEOF: true}, true
	default:
		return mime.Strict{Name: "nodeadm", ReadsTypes: true}, d.Nodeadm && mode != node.Module
	}
}

// labelsAsScript reports whether a text with no marker becomes a script part, or the start of a script.
func (d *Document) labelsAsScript() bool {
	return d.n.Mode == node.Karpenter || d.UsesShell && d.n.Mode != node.Self
}

// wrapsBare reports whether a party makes the data a part, whose first line then need not be a marker.
func (d *Document) wrapsBare() bool {
	return !d.IsMIME && d.labelsAsScript() && d.UsesShell && d.Parts[0].Type == ShellScript && !strings.HasPrefix(d.Parts[0].Body, blob.BOM)
}

// dropsHeaders reports whether a part keeps only its Content-Type (mime/mime.go).
func (d *Document) dropsHeaders() bool { return d.Nodeadm && d.n.Mode == node.Karpenter }

// keepsPosition reports whether scripts run in the order of the parts, whatever their names.
func (d *Document) keepsPosition() bool {
	return d.dropsHeaders() || d.UsesShell && d.n.Mode == node.Module
}

// findRewriting notes data that Karpenter would break (Nodeadm.parseUserData, nodeadm.go).
func (d *Document) findRewriting(text string) {
	if d.n.Mode != node.Karpenter || len(d.Parts) == 0 {
		return
	}
	start := strings.TrimSpace(strings.TrimPrefix(text, blob.BOM))
	isUnrecognised := d.IsMIME && !strings.HasPrefix(start, "MIME-Version:") && !strings.HasPrefix(start, "Content-Type:")
	losesEncoding := d.dropsHeaders() && slices.ContainsFunc(d.Parts, func(p *Part) bool { return p.Base64 && p.Type != NodeConfig && !p.Nested() })
	d.needsRewriting = d.needsRewriting || isUnrecognised || losesEncoding || d.isTakenForNodeConfig(text)
}

func (d *Document) isTakenForNodeConfig(text string) bool {
	if !d.Nodeadm || d.IsMIME || d.Parts[0].Type == NodeConfig {
		return false
	}
	doc, err := yaml.Options{Repeated: func(string, int) {}}.Parse(text, 1)
	return doc.Kind == value.Map || err == nil && doc.IsNull()
}

// Reshapes reports whether the data is written again even with nothing to add, because its party could not take it.
func (d *Document) Reshapes() bool {
	return d.needsRewriting || len(d.Parts) > 0 && d.n.Mode == node.EKS && !d.IsMIME
}

// CheckStrict reports a document that only cloud-init could read.
func (d *Document) CheckStrict() {
	// EKS's reader has no public source, and eksctl's tests give it a boundary without quotes.
	switch r := d.refusal; {
	case r == nil:
	case d.n.Mode == node.EKS && !d.Nodeadm && strings.Contains(r.Detail, "Content-Type"):
		d.n.Problems.Add(problem.ExistingFlaw, r.Path, "%s.", strings.Replace(r.Detail, "cannot", "may not", 1))
	default:
		d.n.Problems.Add(problem.Unreadable, r.Path, "%s.", r.Detail)
	}
}

// CheckCarried reports what the data loses on its way. unchanged says that there is nothing to add to it.
func (d *Document) CheckCarried(unchanged bool) {
	if unchanged && !d.Reshapes() {
		for _, r := range d.repairs {
			d.n.Problems.Add(r.Code, r.Path, "%s", r.Detail)
		}
	}
	for _, p := range d.Parts {
		switch where := p.At.Line(p.Line); {
		case d.n.Mode != node.Karpenter:
		case karpenterMark.MatchString(p.Body) && !p.Nested():
			d.n.Problems.Add(problem.ExistingFormat, where, "A line here is --%s, which is Karpenter's own boundary and would cut the part short. Remove or indent it.", karpenterBoundary)
		case d.dropsHeaders() && p.Type == jinja && p.Base64 && !blob.IsASCII(p.Body):
			d.n.Problems.Add(problem.ExistingFormat, where, "Karpenter drops the header that encodes this part, and a template with characters outside ASCII cannot do without it. Keep to ASCII.")
		}
	}
}

var karpenterMark = regexp.MustCompile(`(?m)^--` + karpenterBoundary + `(--)?[ \t\r]*$`)

// RuncmdComesLast gives the last step before runcmd, if the provider's scripts lose the names that put them after it.
func (d *Document) RuncmdComesLast() (step int, is bool) {
	return d.runcmdStart, d.n != nil && d.dropsHeaders() && d.runcmdStart >= 0
}
