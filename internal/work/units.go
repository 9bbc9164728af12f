package work

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
)

// AddDropIns puts the pending environment and limits into systemd drop-ins.
func (w *Work) AddDropIns() {
	image := w.n.Image
	for _, service := range image.Services() {
		var lines strings.Builder
		for _, e := range w.n.Set.Pending(node.Environment, service) {
			lines.WriteString(systemd.Environment(e.Leaf(), e.Value.Text))
		}
		if service == image.Runtime { // containers inherit its limits
			for _, e := range w.n.Set.Pending(node.Rlimits) {
				limits := e.Value.Get("soft").Text + ":" + e.Value.Get("hard").Text
				fmt.Fprintf(&lines, "Limit%s=%s\n", strings.ToUpper(e.Leaf()), strings.ReplaceAll(limits, "-1", "infinity"))
			}
		}
		if lines.Len() > 0 {
			w.AddFile(w.n.FreePath(image.DropInDir(service)+"/zz-nodeconfig.conf"), "[Service]\n"+lines.String(), node.Private)
			w.Restart = true
		}
	}
}

// Unit is a service that runs one program once.
type Unit struct {
	Name, Description, Program string
	After                      []string
}

// AddUnit writes a unit, and starts it without waiting for it.
func (w *Work) AddUnit(u Unit) {
	const text = `[Unit]
Description=%s
After=%s

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=%s
`
	w.AddFile(path.Join(w.n.Image.UnitDir, u.Name), fmt.Sprintf(text, u.Description, strings.Join(u.After, " "), u.Program), node.Public)
	w.AddStep("systemctl daemon-reload\nsystemctl start --no-block " + u.Name + "\n")
}

// RunAfterInUnit runs the after_kubelet scripts from a unit, for a node whose kubelet is started
// only when the user data has ended. Waiting in the user data itself would keep it from starting.
func (w *Work) RunAfterInUnit() {
	if len(w.After) == 0 {
		return
	}
	const (
		runner = node.Home + "/run-after-kubelet"
		script = `#!/bin/bash
until systemctl is-active --quiet %s; do sleep 1; done
status=0
for script in %s/after_kubelet/*; do "$script" || status=1; done
exit $status
`
	)
	image := w.n.Image
	w.Store(w.After)
	w.AddFile(runner, fmt.Sprintf(script, image.Kubelet, node.Home), node.Executable)
	w.AddUnit(Unit{
		Name:        "nodeconfig-after-kubelet.service",
		Description: "Scripts that run after the kubelet starts",
		Program:     runner,
		After:       append(slices.Clip(image.KubeletStarters), image.Kubelet+".service"),
	})
}
