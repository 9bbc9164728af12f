package work

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
)

// Rewrites returns commands for the files that an existing script writes too, after a step.
// Files are written before scripts run, so an override has to be written again.
func (w *Work) Rewrites(step int) string {
	return WriteFiles(slices.DeleteFunc(slices.Clone(w.Files), func(f hostos.File) bool { return !w.isWrittenAfter(f.Path, step) }))
}

// Adjustments returns commands that apply the overrides again, for work that is done at a step in the
// middle of the existing scripts.
func (w *Work) Adjustments(step int) string {
	setAgain := func(e *setting.Entry) bool { return w.kernel.SetsSysctl(e.Leaf()) || w.kernel.ResetAfter(e, step) }
	if slices.ContainsFunc(w.n.Set.Pending(kernel.Sysctls), setAgain) {
		return w.Rewrites(step) + w.loadSysctls
	}
	return w.Rewrites(step)
}

// SetAgainAfter lists the overrides that the existing data undoes after a step.
func (w *Work) SetAgainAfter(step int) []*setting.Entry {
	return slices.DeleteFunc(slices.Concat(w.n.Set.Pending(node.Files), w.n.Set.Pending(kernel.Sysctls)), func(e *setting.Entry) bool {
		if e.Key[0] == kernel.Sysctls {
			return !w.kernel.SetsSysctlAfter(e.Leaf(), step) && !w.kernel.ResetAfter(e, step)
		}
		return !w.isWrittenAfter(e.Leaf(), step)
	})
}

func (w *Work) isWrittenAfter(file string, step int) bool { return w.lastWrites[file] > step }

// Exports returns the commands that give a script the proxy.
func (w *Work) Exports() string {
	var b strings.Builder
	hasLogin := false
	for _, e := range w.n.Set.Under(unit.Environment, w.n.Image.Kubelet) {
		if e.Source == proxy.Block {
			b.WriteString("export " + e.Leaf() + "=" + shell.Quote(e.Value.Text) + "\n")
			hasLogin = hasLogin || unit.HasLogin(e)
		}
	}
	if hasLogin { // the script may be the user's, under set -x
		return "{\n" + b.String() + "} 2>/dev/null\n"
	}
	return b.String()
}

// AddShim puts a script in front of a program, from when the node is prepared. Earlier it would pass for that program being installed.
func (w *Work) AddShim(program, script string) {
	w.AddFile(ShimsDir+"/"+program, script, hostos.Executable)
	w.shims = "export PATH=" + ShimsDir + ":$PATH\n"
}

// ShimsDir has the scripts of AddShim.
const ShimsDir = hostos.Home + "/bin"

// strictBash starts each script that is made of steps.
const strictBash = "#!/bin/bash\nset -euo pipefail\n"

// Compact takes the comments, the indentation and the blank lines out of one of the provider's own scripts, for where room is short.
func Compact(script string) string { return filler.ReplaceAllString(script, "") }

var filler = regexp.MustCompile(`(?m)^ *(#[^!].*)?\n|^ +`)

// WriteFiles returns commands that write files.
func WriteFiles(files []hostos.File) string {
	var b strings.Builder
	for _, f := range files {
		b.WriteString(shell.WriteFile(f.Path, f.Content, f.Mode))
	}
	return b.String()
}

// ExitOnFailure wraps commands for someone else's script, so that a failure ends it whatever its options are.
func ExitOnFailure(commands string) string {
	if commands == "" {
		return ""
	}
	return "(\nset -e\n" + commands + ")\nnodeconfig_status=$?\n[ $nodeconfig_status -eq 0 ] || exit $nodeconfig_status\n"
}
