// Package cloudinit reads and writes the user data of targets that boot with cloud-init.
// Paths in its comments are in canonical/cloud-init.
package cloudinit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// The content types that the provider writes.
const (
	ShellScript = "text/x-shellscript"
	CloudConfig = "text/cloud-config"
)

const (
	boothook = "text/cloud-boothook"
	jinja    = "text/jinja2"
	include  = "text/x-include-url"
	handler  = "text/part-handler"
)

// Part is a part of the existing data.
type Part struct {
	mime.Part
	At *problem.Path
	// script is the key of the part's name in the merge, if it has one.
	script string
	// kind and text are what cloud-init handles, from line textLine. They differ from Type and Body in a template.
	kind, text string
	textLine   int
}

// Document is the existing data. Until Read is called there is none.
type Document struct {
	Platform
	Parts  []*Part
	IsMIME bool
	// Boundaries has those of the document and of every multipart inside it.
	Boundaries []string
	// NeedsEncoding is true for a bare text that would be lost if the relay made a part of it as it is.
	NeedsEncoding bool

	n *node.Node
	// guests are the parts that any target has a program for, beside cloud-init.
	guests []*recognize.Format
	// refusal is why the platform's strict reader cannot take the document, or nil.
	refusal *problem.Problem
	// repairs are faults that go away when the document is written again.
	repairs []problem.Problem
	// editable has where each script that can be edited stands, by its place.
	editable map[*problem.Path]scriptSource
	// decoded counts the bytes of compressed files, which share one limit.
	decoded int
	// runcmdStart is the last step before runcmd's, or -1 if there is none.
	runcmdStart int
	// config has each key of the cloud-configs, with the values that are left of it once they are merged.
	config map[string][]value.Cursor
	// nullFiles are the parts whose write_files has no value, and stoppers the entries of that list which may fail.
	nullFiles []*Part
	stoppers  []stopper
}

// New starts the document of a node.
func New(n *node.Node, platform Platform) *Document {
	return &Document{Platform: platform, n: n, runcmdStart: -1}
}

// Read splits the existing data, and adds what it does to the node's timeline. The guest's parts are left to the caller.
func (d *Document) Read(text string, at *problem.Path) {
	d.guests = d.n.Formats.Parts()
	d.editable = map[*problem.Path]scriptSource{}
	trimmed := strings.TrimLeft(text, "\r\n"+blob.BOM)
	d.IsMIME = mime.Resembles(trimmed)
	if d.IsMIME {
		d.split(strings.TrimPrefix(text, blob.BOM), at)
	} else {
		d.readBare(text, trimmed, at)
	}
	isConfigAfterBlanks := !d.IsMIME && !strings.Contains(text[:len(text)-len(trimmed)], blob.BOM) && Sniff(trimmed) == CloudConfig
	if trimmed != text && d.needsFirstLine() && !isConfigAfterBlanks {
		d.repair(at.Line(1), "The data starts with a byte order mark (BOM) or a blank line, so the node would not recognise it. Remove that.")
	}
	var configs []*Part
	for _, p := range d.Parts {
		d.retype(p)
		d.readText(p)
		switch guest := d.guest(p.kind); {
		case guest != nil && p.kind != d.Guest:
			d.refuse(p.At.Line(p.Line), cmp.Or(d.n.Formats.Find(p.text), guest))
		case p.kind == CloudConfig:
			configs = append(configs, p)
		case p.kind == boothook:
			d.n.Timeline.RunShell(timeline.Script{At: p.At, Text: p.text, Line: p.textLine, IsEarly: true})
		}
	}
	d.readScripts(d.readConfigs(configs))
}

// needsFirstLine reports whether cloud-init has to tell what the data is from its very first bytes.
func (d *Document) needsFirstLine() bool {
	if len(d.Parts) == 0 {
		return false
	}
	if d.IsMIME {
		return true
	}
	bare := d.Parts[0]
	runsAnyway := d.Relay.LabelsAsScript && d.UsesShell && bare.Type == ShellScript
	return !runsAnyway && d.guest(bare.Type) == nil
}

// readBare makes one part of a text that is not MIME. text is whole without its leading blank lines.
func (d *Document) readBare(whole, text string, at *problem.Path) {
	kind := d.sniff(text)
	isPlainText := kind == "" && d.n.Formats.Find(text) == nil && !hasLateMarker(text)
	if isPlainText && d.Relay.LabelsAsScript {
		kind = ShellScript
	}
	if kind == "" {
		d.unrecognised(text, at)
		return
	}
	line := 1 + strings.Count(whole[:len(whole)-len(text)], "\n")
	verbatim := &mime.Verbatim{ContentType: kind, Body: whole}
	d.Parts = []*Part{{Part: mime.Part{Type: kind, Body: text, Line: line, Verbatim: verbatim}, At: at}}
	if d.Relay.WritesMIME {
		d.checkCharacters(d.Parts[0])
	}
}

// readText gives a part the text that its handler gets.
func (d *Document) readText(p *Part) {
	switch {
	case isScript(p.Type) || p.Type == CloudConfig || p.Type == boothook || d.guest(p.Type) != nil:
		p.Body = unwrap(blob.Clean(p.Body))
		p.kind, p.text, p.textLine = p.Type, p.Body, p.Line
	case p.Type == jinja:
		d.fill(p)
	case isHandled(p.Type):
		d.n.Timeline.AddOpaque(p.At.Line(p.Line))
		d.reportComputed(p.At.Line(p.Line), "A part of type "+p.Type+" is worked out at boot")
	}
}

// Check reports the faults that writing the document again would repair, if it goes out as it came.
func (d *Document) Check(isUnchanged bool) {
	if !isUnchanged {
		return
	}
	for _, r := range d.repairs {
		d.n.Problems.Add(r.Code, r.Path, "%s", r.Detail)
	}
}

// needsRepair reports whether the node would fail on the parts as they are spelt.
func (d *Document) needsRepair() bool {
	return slices.ContainsFunc(d.repairs, func(r problem.Problem) bool { return !r.Code.Warning })
}

// CheckStrict reports a document that only cloud-init could read.
func (d *Document) CheckStrict() {
	if r := d.refusal; r != nil {
		d.n.Problems.Add(r.Code, r.Path, "%s.", r.Detail)
	}
}

// RuncmdStart gives the last step before runcmd, if that has any commands.
func (d *Document) RuncmdStart() (step int, has bool) { return d.runcmdStart, d.runcmdStart >= 0 }

// IsTemplate reports whether a part is filled in at boot.
func (p *Part) IsTemplate() bool { return p.Type == jinja }

func hasLateMarker(text string) bool {
	before, _, found := strings.Cut(strings.Replace(text, "\n#cloud-config", "\n#!", 1), "\n#!")
	return found && !strings.Contains(before, "<<")
}

func (d *Document) repair(at *problem.Path, detail string) {
	d.repairs = append(d.repairs, problem.Problem{Code: problem.ExistingFormat, Path: at, Detail: detail})
}

func isScript(kind string) bool { return strings.HasPrefix(kind, ShellScript) }

func (d *Document) reportComputed(at *problem.Path, why string) {
	d.n.Problems.Add(problem.ExistingComputed, at, "%s, so conflicts and mistakes in it may not be found.", why)
}

// cannotRead notes text that the node acts on, and that is known only at boot.
func (d *Document) cannotRead(text string, at *problem.Path, why string) {
	d.n.Timeline.AddUnread(text, at)
	d.reportComputed(at, why)
}

// PlaceOfKey is where a cloud-config has one of some keys, or nil.
func (d *Document) PlaceOfKey(keys ...string) *problem.Path {
	for _, key := range keys {
		if values := d.config[key]; len(values) > 0 {
			return values[0].At()
		}
	}
	return nil
}
