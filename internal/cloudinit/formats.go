package cloudinit

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
)

// markers are the first words by which cloud-init types a text, longest first (cloudinit/handlers/__init__.py).
var markers = [][2]string{
	{"#cloud-config-archive", "text/cloud-config-archive"}, {"#cloud-config-jsonp", "text/cloud-config-jsonp"}, {"#cloud-config", CloudConfig},
	{"#cloud-boothook", boothook}, {"#include-once", "text/x-include-once-url"}, {"#include", include}, {"#part-handler", handler},
	{"## template: jinja", jinja}, {"#!", ShellScript},
}

// Sniff names the type of a text by its marker, or returns "".
func Sniff(text string) string {
	text = strings.TrimLeft(text, " \t\r\n"+blob.BOM)
	for _, m := range markers {
		if len(text) >= len(m[0]) && strings.EqualFold(text[:len(m[0])], m[0]) {
			return m[1]
		}
	}
	return ""
}

// Formats are those that cloud-init takes.
var Formats = []*recognize.Format{
	{Name: "multi-part MIME", Is: func(text string) bool { return mime.Resembles(strings.TrimPrefix(text, blob.BOM)) }},
	{Name: "a script or cloud-config", Is: func(text string) bool { return Sniff(text) != "" }},
}

// guest returns the format of a part that cloud-init leaves to another program, by its type. It is nil for any other.
func (d *Document) guest(kind string) *recognize.Format {
	for _, f := range d.guests {
		if f.Part.Type == kind {
			return f
		}
	}
	return nil
}

// sniff is Sniff, and knows the guests too.
func (d *Document) sniff(text string) string {
	if kind := Sniff(text); kind != "" {
		return kind
	}
	for _, f := range d.guests {
		if f.Is(text) {
			return f.Part.Type
		}
	}
	return ""
}

func (d *Document) unrecognised(text string, at *problem.Path) {
	if format := d.n.Formats.Find(text); format != nil {
		d.refuse(at.Line(1), format)
		return
	}
	hint := "A script needs a first line such as #!/bin/bash."
	if hasLateMarker(text) {
		hint = "The #cloud-config or #! line must be the very first, before any comment or ---."
	}
	names := []string{"MIME", "a script that starts with #!", "a #cloud-config"}
	for _, f := range d.guests {
		names = append(names, f.Name)
	}
	d.n.Problems.Add(problem.Unreadable, at.Line(1), "This is not %s, so the node would ignore it. %s", recognize.Or(names), hint)
	d.n.Set.AddUnreadable()
}

func (d *Document) refuse(at *problem.Path, format *recognize.Format) {
	d.n.Problems.Add(problem.Unreadable, at, "This is %s. This target would ignore it.", d.n.Formats.Describe(format))
	d.n.Set.AddUnreadable()
}

// retype gives a part the type that cloud-init will (cloudinit/user_data.py), and reports one that nothing would read.
func (d *Document) retype(p *Part) {
	sniffed := d.sniff(p.Body)
	isGuest := d.guest(p.Type) != nil && sniffed != ShellScript
	if isGuest || strings.TrimSpace(p.Body) == "" {
		return
	}
	where := p.At.Line(p.Line)
	hasHandler := func(other *Part) bool { return other.Type == handler }
	switch guest := d.guest(sniffed); {
	case guest != nil && p.Type != boothook && p.Type != jinja:
		d.n.Problems.Add(problem.ExistingFormat, where, "This %s has the content type %s, so %s would not see it. Use %s.", guest.Part.Noun, problem.Clip(p.Type), guest.Part.Reader, sniffed)
		d.n.Set.AddUnreadable()
	case sniffed != "" && slices.Contains([]string{"text/plain", "text/x-not-multipart", ShellScript, "application/x-gzip", "application/gzip"}, p.Type):
		p.Type = sniffed
	case !isHandled(p.Type) && !slices.ContainsFunc(d.Parts, hasHandler):
		usual := []string{ShellScript, CloudConfig, boothook}
		for _, f := range d.guests {
			usual = append(usual, f.Part.Type)
		}
		d.n.Problems.Add(problem.ExistingFormat, where, "Nothing on the node would read this part of type %s.%s", problem.Clip(p.Type), problem.Suggest(p.Type, slices.Values(usual)))
	}
}

// isHandled reports whether cloud-init has a handler of its own for a type.
func isHandled(kind string) bool {
	return isScript(kind) || slices.ContainsFunc(markers, func(m [2]string) bool { return m[1] == kind })
}
