package cloudinit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
)

// Trust is how a distribution takes further certificate authorities.
type Trust struct{ Dir, Update string }

// AmazonTrust is AL2's and AL2023's way.
var AmazonTrust = Trust{"/etc/pki/ca-trust/source/anchors", "update-ca-trust extract\n"}

// Work is what a Linux host must do, beyond the existing data, before and after its kubelet starts.
type Work struct {
	Files []node.File
	// Setup is shell commands, for after the files are written.
	Setup         string
	Before, After []node.Script
	// Restart is true if a containerd that already runs would miss a change.
	Restart bool
	// reload applies the sysctls again, if the existing data sets one of them too.
	reload string
}

// Collect gathers the pending files, sysctls, certificates and scripts.
func Collect(n *node.Node, trust Trust) *Work {
	w := &Work{}
	for _, e := range n.Set.Pending(node.Files) {
		f := node.FileOf(e)
		w.Files = append(w.Files, f)
		w.Restart = w.Restart || path.Dir(f.Path) == trust.Dir
	}
	if w.Restart {
		w.Setup += trust.Update
	}
	var sysctls strings.Builder
	overrides := false
	for _, e := range n.Set.Pending(node.Sysctls) {
		sysctls.WriteString(e.Leaf() + " = " + e.Value.Text + "\n")
		overrides = overrides || n.SetsSysctl(e.Leaf())
	}
	if sysctls.Len() > 0 {
		name := n.FreePath("/etc/sysctl.d/zz-nodeconfig.conf")
		w.Files = append(w.Files, node.File{Path: name, Content: sysctls.String(), Mode: node.Public})
		w.loadModules(n, sysctls.String())
		w.Setup += "sysctl -p " + name + "\n"
		if overrides {
			w.reload = "sysctl -p " + name + "\n"
		}
	}
	scripts, stale := n.PendingScripts()
	for _, s := range scripts {
		if s.Phase == node.AfterKubelet {
			w.After = append(w.After, s)
		} else {
			w.Before = append(w.Before, s)
		}
	}
	if len(stale) > 0 {
		w.Setup += "rm -f " + shell.Join(stale...) + "\n"
	}
	return w
}

// These sysctls exist only once their module is loaded. It may be built in, so a failure means nothing.
func (w *Work) loadModules(n *node.Node, sysctls string) {
	modules := ""
	for _, m := range [...][2]string{{"net.bridge.", "br_netfilter"}, {"nf_conntrack", "nf_conntrack"}} {
		if strings.Contains(sysctls, m[0]) {
			w.Setup += "modprobe " + m[1] + " || true\n"
			modules += m[1] + "\n"
		}
	}
	if modules != "" { // for the next boot
		w.Files = append(w.Files, node.File{Path: n.FreePath("/etc/modules-load.d/nodeconfig.conf"), Content: modules, Mode: node.Public})
	}
}

// AddDropIns puts the pending environment and limits into systemd drop-ins.
func (w *Work) AddDropIns(n *node.Node) {
	for _, service := range node.Services {
		var lines strings.Builder
		for _, e := range n.Set.Pending(node.Environment, service) {
			lines.WriteString(systemd.Environment(e.Leaf(), e.Value.Text))
		}
		for _, e := range n.Set.Pending(node.Rlimits) {
			if service == "containerd" { // containers inherit its limits
				limits := e.Value.Get("soft").Text + ":" + e.Value.Get("hard").Text
				fmt.Fprintf(&lines, "Limit%s=%s\n", strings.ToUpper(e.Leaf()), strings.ReplaceAll(limits, "-1", "infinity"))
			}
		}
		if lines.Len() > 0 {
			name := n.FreePath("/etc/systemd/system/" + service + ".service.d/zz-nodeconfig.conf")
			w.Files, w.Restart = append(w.Files, node.File{Path: name, Content: "[Service]\n" + lines.String(), Mode: node.Private}), true
		}
	}
}

// Exports returns the commands that give a script the proxy.
func Exports(n *node.Node) string {
	var b strings.Builder
	for _, e := range n.Set.Under(node.Environment, "kubelet") {
		if strings.HasSuffix(strings.ToLower(e.Leaf()), "_proxy") && e.At.Steps()[0].Name == "proxy" {
			b.WriteString("export " + e.Leaf() + "=" + shell.Quote(e.Value.Text) + "\n")
		}
	}
	return b.String()
}

// Store adds scripts to the files.
func (w *Work) Store(scripts []node.Script) {
	for _, s := range scripts {
		w.Files = append(w.Files, node.File{Path: s.Path(), Content: s.Content, Mode: node.Executable})
	}
}

// Run returns the commands that run stored scripts.
func Run(scripts []node.Script) string {
	var b strings.Builder
	for _, s := range scripts {
		b.WriteString(s.Path() + "\n")
	}
	return b.String()
}

const (
	afterUnit   = "nodeconfig-after-kubelet.service"
	afterRunner = node.Home + "/run-after-kubelet"
)

// RunAfterInUnit runs the after_kubelet scripts from a unit, for a node whose kubelet is started
// only when the user data has ended. Waiting in the user data itself would keep it from starting.
func (w *Work) RunAfterInUnit() {
	if len(w.After) == 0 {
		return
	}
	w.Store(w.After)
	w.Files = append(w.Files, node.File{Path: afterRunner, Mode: node.Executable, Content: `#!/bin/bash
until systemctl is-active --quiet kubelet; do sleep 1; done
status=0
for script in ` + node.Home + `/after_kubelet/*; do "$script" || status=1; done
exit $status
`}, node.File{Path: "/etc/systemd/system/" + afterUnit, Mode: node.Public, Content: `[Unit]
Description=Scripts that run after the kubelet starts
After=cloud-final.service nodeadm-run.service kubelet.service

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=` + afterRunner + "\n"})
	w.Setup += "systemctl daemon-reload\nsystemctl start --no-block " + afterUnit + "\n"
}

// Rewrites returns commands for the files that an existing script writes too, after a step.
// write_files comes before scripts, so an override has to be written again.
func (w *Work) Rewrites(n *node.Node, step int) string {
	return Inline(slices.DeleteFunc(slices.Clone(w.Files), func(f node.File) bool {
		return !slices.ContainsFunc(n.Written, func(old node.Written) bool { return old.ByScript && old.Step > step && old.Path == f.Path })
	}))
}

// LastPart applies the overrides again, for work that is done at a step in the middle of the existing scripts.
func (w *Work) LastPart(d *Document, step int) []mime.Part {
	if len(d.Scripts) == 0 {
		return nil
	}
	if commands := w.Rewrites(d.n, step) + w.reload; commands != "" {
		return []mime.Part{d.StepPart("adjustments", "#!/bin/bash\nset -e\n"+commands)}
	}
	return nil
}

// Inline returns commands that write files.
func Inline(files []node.File) string {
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
