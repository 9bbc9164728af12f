package windows

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/powershell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const (
	writeFile        = "Write-NodeConfigFile"
	writePrivateFile = "Write-NodeConfigPrivateFile"
	runScript        = "Invoke-NodeConfigScript"
	runGuarded       = "Invoke-NodeConfigGuardedScript"

	writeFileFunction = `function ` + writeFile + `($Path, $Base64) {
  [IO.File]::WriteAllBytes((New-Item -ItemType File -Force -Path $Path -ErrorAction Stop).FullName, [Convert]::FromBase64String($Base64))
}
`
	// A new file has its folder's rights, by which most users may read it. The two ids are SYSTEM and Administrators in every language.
	writePrivateFileFunction = `function ` + writePrivateFile + `($Path, $Base64) {
  $nodeconfigFile = (New-Item -ItemType File -Force -Path $Path -ErrorAction Stop).FullName
  $null = icacls $nodeconfigFile /inheritance:r /grant:r '*S-1-5-18:F' '*S-1-5-32-544:F'
  if ($LASTEXITCODE) { throw "nodeconfig: cannot make $Path private" }
  [IO.File]::WriteAllBytes($nodeconfigFile, [Convert]::FromBase64String($Base64))
}
`
	// A script runs from a file so that its exit ends only itself. The BOM makes PowerShell 5.1 read it as UTF-8.
	runScriptFunction = `function ` + runScript + `($Name, $Phase, $Text) {
  $nodeconfigFile = Join-Path ([IO.Path]::GetTempPath()) "nodeconfig-$Phase-$Name.ps1"
  [IO.File]::WriteAllText($nodeconfigFile, $Text, [Text.Encoding]::UTF8)
  try { & $nodeconfigFile } finally { Remove-Item -LiteralPath $nodeconfigFile }
}
`
	// Most cmdlets go on after an error unless they are told to stop. The exit comes before the bootstrap call.
	runGuardedFunction = `function ` + runGuarded + `($Name, $Phase, $Text, $Required) {
  try {
    if ($Required -eq 'true') { $ErrorActionPreference = 'Stop' }
    $global:LASTEXITCODE = 0
    ` + runScript + ` $Name $Phase $Text
    if ($global:LASTEXITCODE) { throw "exit code $global:LASTEXITCODE" }
  } catch {
    Write-Output "nodeconfig: the script $Name failed: $_"
    if ($Required -eq 'true') { exit 1 }
  }
}
`
)

// fileModes has the mode that each function for writing a file stands for.
var fileModes = map[string]string{writeFile: hostos.Public, writePrivateFile: hostos.Private}

// lowered is the node as parameters of the bootstrap call, and the commands on each side of it.
type lowered struct {
	*builder
	kubelet       *kubelet.Lowered
	parameters    [][2]string
	before, after string
}

func (b *builder) Lower() target.Lowered {
	l := &lowered{builder: b, kubelet: b.Kubelet.Lower(profile)}
	l.parameters = l.newParameters()
	l.before, l.after = b.steps()
	return l
}

func (l *lowered) KubeletOnNode() *kubelet.Lowered { return l.kubelet }

// newParameters lists the parameters that the call lacks, each with its quoted value.
func (l *lowered) newParameters() [][2]string {
	var list [][2]string
	for _, p := range clusterParameters {
		if e := l.Set.Get(node.Cluster, p[1]); e != nil && e.IsPending() {
			list = append(list, [2]string{p[0], powershell.Quote(e.Value.Text)})
		}
	}
	for _, e := range l.Set.Pending(name) {
		if e.Value.Kind == value.List {
			list = append(list, [2]string{e.Leaf(), powershell.Array(e.Value.Texts())})
		} else {
			list = append(list, [2]string{e.Leaf(), powershell.Quote(e.Value.Text)})
		}
	}
	flags := l.kubelet.CommandLine()
	if len(flags) == 0 {
		return list
	}
	quoted := powershell.Quote(strings.Join(flags, " "))
	if l.call != nil {
		if old := l.call.words[kubeletArgs]; shell.IsComputed(old.Text()) {
			quoted = "(" + l.script[old.Start:old.End] + " + " + powershell.Quote(" "+strings.Join(flags, " ")) + ")"
		} else {
			kept := kubelet.Quoted(kubelet.Without(l.existingFlags(&problem.List{}), l.kubelet.Drop))
			quoted = powershell.Quote(strings.Join(append(kept, flags...), " "))
		}
	}
	return append(list, [2]string{kubeletArgs, quoted})
}

func (b *builder) writeFiles() string {
	var public, private string
	for _, e := range b.Set.Pending(node.Files) {
		file := node.FileOf(e)
		arguments := " " + powershell.Quote(file.Path) + " '" + blob.Base64(file.Content) + "'\n"
		if file.Mode == hostos.Private {
			private = cmp.Or(private, writePrivateFileFunction) + writePrivateFile + arguments
		} else {
			public = cmp.Or(public, writeFileFunction) + writeFile + arguments
		}
	}
	return public + private
}

func (b *builder) steps() (before, after string) {
	var first, last strings.Builder
	first.WriteString(b.writeFiles())
	scripts, _ := b.PendingScripts()
	if len(scripts) > 0 {
		first.WriteString(runScriptFunction)
	}
	if slices.ContainsFunc(scripts, func(s node.Script) bool { return s.Required.IsKnown() }) {
		first.WriteString(runGuardedFunction)
	}
	for _, s := range scripts {
		arguments := " '" + s.Filename() + "' '" + string(s.Phase) + "' " + powershell.Quote(s.Content)
		command := runScript + arguments + "\n"
		if s.Required.IsKnown() {
			command = runGuarded + arguments + " '" + s.Required.Text + "'\n"
		}
		if s.Phase == timeline.AfterKubelet {
			last.WriteString(command)
		} else {
			first.WriteString(command)
		}
	}
	return first.String(), last.String()
}
