// Package cloudinit reads and writes the user data of targets that boot with cloud-init.
// Paths in its comments are in canonical/cloud-init.
package cloudinit

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// The content types that the provider writes.
const (
	ShellScript = "text/x-shellscript"
	CloudConfig = "text/cloud-config"
	NodeConfig  = "application/node.eks.aws"
)

const (
	boothook = "text/cloud-boothook"
	jinja    = "text/jinja2"
	include  = "text/x-include-url"
	handler  = "text/part-handler"
)

// markers are the first words by which cloud-init types a text, longest first (cloudinit/handlers/__init__.py).
var markers = [][2]string{
	{"#cloud-config-archive", "text/cloud-config-archive"}, {"#cloud-config-jsonp", "text/cloud-config-jsonp"}, {"#cloud-config", CloudConfig},
	{"#cloud-boothook", boothook}, {"#include-once", "text/x-include-once-url"}, {"#include", include}, {"#part-handler", handler},
	{"## template: jinja", jinja}, {"#!", ShellScript},
}

var nodeConfigPattern = regexp.MustCompile(`node\.eks\.aws/|kind"?:\s*["']?NodeConfig`)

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

// Document is the existing data. The zero value is none.
type Document struct {
	Parts   []*Part
	Scripts []Script
	IsMIME  bool
	// HasBlocks is true if a template has lines that may or may not be there, so that no file of it is known whole.
	HasBlocks bool
	Platform

	n *node.Node
	// repairs are faults that go away when the document is written again.
	repairs []problem.Problem
	// refusal is why a program with Go's MIME reader cannot take the document, or nil.
	refusal *problem.Problem
	// needsRewriting is true if the program that takes the data would break it as it is.
	needsRewriting bool
	// unread has the text that runs and is not followed.
	unread []unread
	// configKeys has the keys of every cloud-config.
	configKeys []value.Cursor
	// decoded counts the bytes of compressed files, which share one limit.
	decoded int
	host    shell.Host
	// start is the last step before the scripts run.
	start int
	// runcmdStart is the last step before runcmd's, or -1 if there is none.
	runcmdStart int
}

// Sniff names the type of a text from its content, or returns "".
func Sniff(text string) string {
	text = strings.TrimLeft(text, " \t\r\n"+blob.BOM)
	for _, m := range markers {
		if len(text) >= len(m[0]) && strings.EqualFold(text[:len(m[0])], m[0]) {
			return m[1]
		}
	}
	if nodeConfigPattern.MatchString(text) {
		return NodeConfig
	}
	return ""
}

var (
	bottlerocketPattern = regexp.MustCompile(`(?m)^\s*\[*settings[.\]]`)
	hybridPattern       = regexp.MustCompile(`(?m)^ +hybrid:|"hybrid"\s*:`)
	// Butane is the YAML from which Ignition's JSON is made.
	ignitionPattern = regexp.MustCompile(`\A\s*\{[\s\S]*"ignition"\s*:\s*\{|\A(?:\s|---|#.*)*variant: *["']?(?:fcos|flatcar|openshift|r4e|fiot)\b`)
)

// Describe names the format of a whole document, for a target that takes another.
func Describe(text string) string {
	switch kind := Sniff(text); {
	case mime.Resembles(strings.TrimPrefix(text, blob.BOM)):
		return "multi-part MIME, which is for AL2023, AL2 or kubeadm"
	case kind == NodeConfig && hybridPattern.MatchString(text):
		return "the NodeConfig of an EKS hybrid node, for which the provider has no target"
	case kind == NodeConfig:
		return "a NodeConfig, which is for AL2023"
	case kind != "":
		return "a script or cloud-config, which is for AL2023, AL2 or kubeadm"
	case strings.Contains(strings.ToLower(text), "<powershell>"):
		return "PowerShell, which is for Windows"
	case ignitionPattern.MatchString(strings.TrimPrefix(text, blob.BOM)):
		return "an Ignition or Butane config, for which the provider has no target"
	case bottlerocketPattern.MatchString(text):
		return "TOML, which is for Bottlerocket"
	}
	return ""
}

// Read splits the existing data, and adds its files and named scripts to the node. NodeConfig parts are left to the caller.
func Read(n *node.Node, text string, at *problem.Path, platform Platform) *Document {
	d := &Document{n: n, Platform: platform, host: shell.Host{Opaque: node.Home}, runcmdStart: -1}
	trimmed := strings.TrimLeft(text, "\r\n"+blob.BOM)
	d.IsMIME = mime.Resembles(trimmed)
	if d.IsMIME {
		d.split(strings.TrimPrefix(text, blob.BOM), at)
	} else {
		d.readBare(trimmed, at, 1+strings.Count(text[:len(text)-len(trimmed)], "\n"))
	}
	isBareNodeConfig := !d.IsMIME && len(d.Parts) > 0 && d.Parts[0].Type == NodeConfig
	if trimmed != text && len(d.Parts) > 0 && !isBareNodeConfig && !d.wrapsBare() {
		d.repair(at.Line(1), "The data starts with a byte order mark (BOM) or a blank line, so the node would not recognise it. Remove that.")
	}
	var configs []*Part
	for _, p := range d.Parts {
		switch d.retype(p); {
		case p.kind == NodeConfig && !d.Nodeadm:
			d.refuse(p.At.Line(p.Line), cmp.Or(Describe(p.text), "a NodeConfig, which is for AL2023"))
		case p.kind == CloudConfig:
			configs = append(configs, p)
		case p.kind == boothook:
			d.readShell(p.text, p.textLine, Script{At: p.At, Early: true})
		}
	}
	d.readScripts(d.readConfigs(configs))
	d.findRewriting(text)
	return d
}

func (d *Document) readBare(text string, at *problem.Path, line int) {
	kind := Sniff(text)
	isPlainText := kind == "" && Describe(text) == "" && !hasLateMarker(text)
	if isPlainText && d.labelsAsScript() {
		kind = ShellScript
	}
	if kind == "" {
		d.unrecognised(text, at)
		return
	}
	d.Parts = []*Part{{Part: mime.Part{Type: kind, Body: text, Line: line}, At: at}}
	if d.n.Mode == node.Karpenter {
		d.checkCharacters(d.Parts[0])
	}
}

func hasLateMarker(text string) bool {
	before, _, found := strings.Cut(strings.Replace(text, "\n#cloud-config", "\n#!", 1), "\n#!")
	return found && !strings.Contains(before, "<<")
}

func (d *Document) unrecognised(text string, at *problem.Path) {
	if format := Describe(text); format != "" {
		d.refuse(at.Line(1), format)
		return
	}
	hint := "A script needs a first line such as #!/bin/bash."
	if hasLateMarker(text) {
		hint = "The #cloud-config or #! line must be the very first, before any comment or ---."
	}
	d.n.Problems.Add(problem.Unreadable, at.Line(1), "This is not MIME, a script that starts with #!, a #cloud-config or a NodeConfig, so the node would ignore it. %s", hint)
	d.n.Set.AddUnreadable()
}

func (d *Document) refuse(at *problem.Path, format string) {
	d.n.Problems.Add(problem.Unreadable, at, "This is %s. This target would ignore it.", format)
	d.n.Set.AddUnreadable()
}

func (d *Document) repair(at *problem.Path, detail string) {
	d.repairs = append(d.repairs, problem.Problem{Code: problem.ExistingFormat, Path: at, Detail: detail})
}

func isScript(kind string) bool { return strings.HasPrefix(kind, ShellScript) }

// retype gives a part the type that cloud-init will (cloudinit/user_data.py), and reports one that nothing would read.
func (d *Document) retype(p *Part) {
	where, sniffed := p.At.Line(p.Line), Sniff(p.Body)
	known := isScript(p.Type) || slices.ContainsFunc(markers, func(m [2]string) bool { return m[1] == p.Type })
	switch {
	case strings.TrimSpace(p.Body) == "" || p.Type == NodeConfig && sniffed != ShellScript:
	case sniffed == NodeConfig && p.Type != boothook && p.Type != jinja:
		d.n.Problems.Add(problem.ExistingFormat, where, "This NodeConfig has the content type %s, so nodeadm would not see it. Use %s.", problem.Clip(p.Type), NodeConfig)
		d.n.Set.AddUnreadable()
	case sniffed != "" && slices.Contains([]string{"text/plain", "text/x-not-multipart", ShellScript, "application/x-gzip", "application/gzip"}, p.Type):
		p.Type = sniffed
	case !known && !slices.ContainsFunc(d.Parts, func(other *Part) bool { return other.Type == handler }):
		d.n.Problems.Add(problem.ExistingFormat, where, "Nothing on the node would read this part of type %s.%s", problem.Clip(p.Type),
			problem.Suggest(p.Type, slices.Values([]string{ShellScript, CloudConfig, NodeConfig, boothook})))
	}
	switch {
	case isScript(p.Type) || slices.Contains([]string{CloudConfig, NodeConfig, boothook}, p.Type):
		p.Body = unwrap(blob.Clean(p.Body))
		p.kind, p.text, p.textLine = p.Type, p.Body, p.Line
	case p.Type == jinja:
		d.fill(p)
	case known:
		d.cannotRead(anything, where, "A part of type "+p.Type+" is worked out at boot")
	}
}
