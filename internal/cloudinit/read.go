// Package cloudinit reads and writes the user data of targets that boot with cloud-init.
// Paths in its comments are in canonical/cloud-init.
package cloudinit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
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
}

// Document is the existing data. The zero value is none.
type Document struct {
	Parts   []*Part
	Scripts []Script
	IsMIME  bool

	n *node.Node
	// repairs are faults that go away when the document is written anew.
	repairs []problem.Problem
	// decoded counts the bytes of compressed files, which share one limit.
	decoded int
	host    shell.Host
	// start is the last step before the scripts run.
	start int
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

var bottlerocketPattern = regexp.MustCompile(`(?m)^\s*\[*settings[.\]]`)

// Describe names the format of a whole document, for a target that takes another.
func Describe(text string) string {
	switch kind := Sniff(text); {
	case mime.Resembles(strings.TrimPrefix(text, blob.BOM)):
		return "multi-part MIME, which is for AL2023, AL2 or kubeadm"
	case kind == NodeConfig:
		return "a NodeConfig, which is for AL2023"
	case kind != "":
		return "a script or cloud-config, which is for AL2023, AL2 or kubeadm"
	case strings.Contains(strings.ToLower(text), "<powershell>"):
		return "PowerShell, which is for Windows"
	case bottlerocketPattern.MatchString(text):
		return "TOML, which is for Bottlerocket"
	}
	return ""
}

// Read splits the existing data, and adds its files and named scripts to the node.
// NodeConfig parts are left to the caller, or refused unless nodeadm is true.
func Read(n *node.Node, text string, at *problem.Path, nodeadm bool) *Document {
	d := &Document{n: n, host: shell.Host{Opaque: node.Home}}
	trimmed := strings.TrimLeft(text, "\r\n"+blob.BOM)
	skipped := strings.Count(text[:len(text)-len(trimmed)], "\n")
	d.IsMIME = mime.Resembles(trimmed)
	if d.IsMIME {
		d.split(strings.TrimPrefix(text, blob.BOM), at)
	} else if kind := Sniff(text); kind != "" {
		d.Parts = []*Part{{Part: mime.Part{Type: kind, Body: trimmed, Line: 1 + skipped}, At: at}}
	} else {
		d.unrecognised(text, at)
	}
	isBareNodeConfig := !d.IsMIME && len(d.Parts) > 0 && d.Parts[0].Type == NodeConfig
	if trimmed != text && len(d.Parts) > 0 && !isBareNodeConfig {
		d.repair(at.Line(1), "The data starts with a byte order mark (BOM) or a blank line, so the node would not recognise it. Remove that.")
	}
	var configs []*Part
	for _, p := range d.Parts {
		switch d.retype(p); {
		case p.Type == NodeConfig && !nodeadm:
			d.refuse(p.At.Line(p.Line), "a NodeConfig, which is for AL2023")
		case p.Type == CloudConfig || p.Type == jinja && strings.Contains(p.Body, "\n#cloud-config"):
			configs = append(configs, p)
		case p.Type == boothook:
			d.ReadShell(p.Body, p.At, p.Line)
		}
	}
	d.readScripts(d.readConfigs(configs))
	return d
}

func (d *Document) unrecognised(text string, at *problem.Path) {
	if format := Describe(text); format != "" {
		d.refuse(at.Line(1), format)
		return
	}
	hint := "If it is base64, it is damaged."
	switch {
	case strings.Contains(text, "\n#cloud-config") || strings.Contains(text, "\n#!"):
		hint = "The #cloud-config or #! line must be the very first, before any comment or ---."
	case !strings.Contains(strings.TrimSpace(text), "\n") && strings.Contains(text, "."):
		hint = "If it is a path, read it with file()."
	}
	d.n.Problems.Add(problem.Unreadable, at.Line(1), "This is not MIME, a script that starts with #!, a #cloud-config or a NodeConfig, so the node would ignore it. %s", hint)
	d.n.Set.AddUnreadable()
}

func (d *Document) refuse(at *problem.Path, format string) {
	d.n.Problems.Add(problem.Unreadable, at, "This is %s. This target would ignore it.", format)
	d.n.Set.AddUnreadable()
}

func (d *Document) repair(at *problem.Path, detail string) {
	d.repairs = append(d.repairs, problem.Problem{Path: at, Detail: detail})
}

// NeedsMIME reports whether the data is a bare document, which EKS cannot merge its own settings into.
func (d *Document) NeedsMIME(mode node.Mode) bool { return mode == node.EKS && !d.IsMIME }

// CheckUnrepaired reports the faults that stay because the data goes out unchanged.
func (d *Document) CheckUnrepaired() {
	for _, r := range d.repairs {
		d.n.Problems.Add(problem.ExistingFormat, r.Path, "%s", r.Detail)
	}
}

func (d *Document) split(text string, at *problem.Path) {
	trimmed := strings.TrimLeft(text, "\r\n")
	skipped := strings.Count(text[:len(text)-len(trimmed)], "\n")
	if strings.HasPrefix(trimmed, " ") || strings.HasPrefix(trimmed, "\t") {
		d.n.Problems.Add(problem.Unreadable, at.Line(1+skipped), "The MIME is indented, so the node would not recognise it. In a heredoc use <<- or remove the indentation.")
		d.n.Set.AddUnreadable()
		return
	}
	parts, fault := mime.Parse(trimmed)
	if fault != nil {
		fault.Line += skipped
		if fault.Number != "" {
			at = at.In("part " + fault.Number)
		}
		d.n.Problems.AddSyntax(at, fault.Syntax)
		d.n.Set.AddUnreadable()
		return
	}
	versioned := strings.Contains(strings.ToLower(text[:min(len(text), 4096)]), "mime-version:")
	for _, p := range parts {
		part := &Part{Part: p, At: at.In("part " + p.Number)}
		part.Line += skipped
		if p.Encoded {
			part.At, part.Line = part.At.In("decoded"), 1
		}
		switch where := part.At.Line(part.Line); {
		case p.Type == NodeConfig && p.Nested():
			d.repair(where, "nodeadm does not look inside a nested multipart, and would not find this NodeConfig. Move it to the top level.")
		case p.Type == NodeConfig:
		case !versioned:
			d.repair(where, "The document has no MIME-Version header, so cloud-init would run none of its parts. Add MIME-Version: 1.0 at the top.")
		case !p.Encoded && !blob.IsASCII(p.Body):
			d.repair(where, "The part has characters outside ASCII, which cloud-init would corrupt or drop. Encode the part with Content-Transfer-Encoding: base64.")
		}
		d.Parts = append(d.Parts, part)
	}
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
	if isScript(p.Type) || slices.Contains([]string{CloudConfig, NodeConfig, boothook}, p.Type) {
		p.Body = unwrap(blob.Clean(p.Body))
	} else if known {
		d.n.Problems.Add(problem.ExistingComputed, where, "A part of type %s is worked out at boot, so conflicts and mistakes in it may not be found.", p.Type)
	}
}
