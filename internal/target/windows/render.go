package windows

import (
	"cmp"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/powershell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const (
	writeFile = "Write-NodeConfigFile"
	runScript = "Invoke-NodeConfigScript"

	writeFileFunction = `function ` + writeFile + `($Path, $Base64) {
  [IO.File]::WriteAllBytes((New-Item -ItemType File -Force -Path $Path -ErrorAction Stop).FullName, [Convert]::FromBase64String($Base64))
}
`
	// A script runs from a file so that its exit ends only itself. The BOM makes PowerShell 5.1 read it as UTF-8.
	runScriptFunction = `function ` + runScript + `($Name, $Phase, $Text) {
  $nodeconfigFile = Join-Path ([IO.Path]::GetTempPath()) "nodeconfig-$Phase-$Name.ps1"
  [IO.File]::WriteAllText($nodeconfigFile, $Text, [Text.Encoding]::UTF8)
  try { & $nodeconfigFile } finally { Remove-Item -LiteralPath $nodeconfigFile }
}
`
)

// newParameters lists the parameters that the call lacks, each with its quoted value.
func (b *builder) newParameters() [][2]string {
	var list [][2]string
	for _, p := range clusterParameters {
		if e := b.Set.Get(node.Cluster, p[1]); e != nil && e.Pending {
			list = append(list, [2]string{p[0], powershell.Quote(e.Value.Text)})
		}
	}
	for _, e := range b.Set.Pending(name) {
		if e.Value.Kind == value.List {
			list = append(list, [2]string{e.Leaf(), powershell.Array(e.Value.Texts())})
		} else {
			list = append(list, [2]string{e.Leaf(), powershell.Quote(e.Value.Text)})
		}
	}
	flags := b.delivery.CommandLine()
	if len(flags) == 0 {
		return list
	}
	quoted := powershell.Quote(strings.Join(flags, " "))
	if b.call != nil {
		if old := b.call.words[kubeletArgs]; shell.IsComputed(old.Text()) {
			quoted = "(" + b.script[old.Start:old.End] + " + " + powershell.Quote(" "+strings.Join(flags, " ")) + ")"
		} else {
			kept := kubelet.Quoted(kubelet.Without(b.existingFlags(&problem.List{}), b.delivery.Drop))
			quoted = powershell.Quote(strings.Join(append(kept, flags...), " "))
		}
	}
	return append(list, [2]string{kubeletArgs, quoted})
}

func words(parameters [][2]string) string {
	var b strings.Builder
	for _, p := range parameters {
		b.WriteString(" -" + p[0] + " " + p[1])
	}
	return b.String()
}

func (b *builder) steps() (before, after string) {
	for i, e := range b.Set.Pending(node.Files) {
		if i == 0 {
			before = writeFileFunction
		}
		before += writeFile + " " + powershell.Quote(e.Leaf()) + " '" + blob.Base64(node.FileOf(e).Content) + "'\n"
	}
	scripts, _ := b.PendingScripts()
	for i, s := range scripts {
		if i == 0 {
			before += runScriptFunction
		}
		command := runScript + " '" + s.Filename() + "' '" + s.Phase + "' " + powershell.Quote(s.Content) + "\n"
		if s.Phase == node.AfterKubelet {
			after += command
		} else {
			before += command
		}
	}
	return before, after
}

func (b *builder) Render() target.Document {
	before, after := b.steps()
	parameters := b.newParameters()
	var edits []shell.Edit
	for _, c := range b.ownScripts {
		if e := b.Set.Get(node.Scripts, c.Words[1].Text()[min(4, len(c.Words[1].Text())):]); e != nil && e.Pending {
			edits = append(edits, shell.Edit{Span: c.Span}) // an override replaces it
		}
	}
	switch {
	case b.call != nil:
		edits = append(edits, b.splice(parameters, before, after)...)
	case b.Mode == node.Self:
		call := `& "$env:ProgramFiles\Amazon\EKS\Start-EKSBootstrap.ps1"` + words(parameters) + " 3>&1 4>&1 5>&1 6>&1\n"
		edits = append(edits, shell.Insert(b.end, before+call+after))
	default:
		edits = append(edits, shell.Insert(b.end, before))
	}
	doc := target.Document{Text: shell.Apply(b.script, edits), Reshaped: b.tagged() != (b.head != "")}
	if b.tagged() && doc.Text+b.head != "" {
		doc.Text = cmp.Or(b.head, "<powershell>\n") + doc.Text + cmp.Or(b.tail, "</powershell>\n")
	}
	if doc.Text != "" {
		doc.Parts = []mime.Part{{Type: "text/plain", Body: doc.Text}}
	}
	if b.Mode == node.Module {
		doc.Outputs = value.Fields{"fragment": value.Str(strings.TrimPrefix(words(parameters), " "))}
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
