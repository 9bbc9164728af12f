package work

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
)

// onceScript ignores TERM and HUP once the script has succeeded. If that has asked for a reboot, the end of the shutdown
// sends both, and waits (systemd: src/shutdown/shutdown.c). On a slow disk it would else come before the mark.
//
//go:embed once.sh
var onceScript string

// addOnce adds the program that runs a script unless it has succeeded before.
func (w *Work) addOnce() {
	if !slices.ContainsFunc(w.Files, func(f hostos.File) bool { return f.Path == oncePath }) {
		w.AddFile(oncePath, onceScript, hostos.Executable)
	}
}

const oncePath = hostos.Home + "/once"

const (
	afterUnit   = "nodeconfig-after-kubelet.service"
	afterRunner = hostos.Home + "/run-after-kubelet"
	// The kubelet wants the unit, so each boot goes on with the scripts that are left.
	afterUnitText = `[Unit]
Description=Scripts that run after the kubelet starts
After=%s

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=` + afterRunner + `
KillMode=mixed

[Install]
WantedBy=%s.service
`
	// On TERM the running script may end first, since it may be the one that asked for the reboot.
	afterRunnerText = `#!/bin/bash
%[1]strap 'exit 1' TERM
%[2]stry() { [ "$(systemctl is-system-running)" != stopping ] && %[3]s/once "$1"; }
status=0
for script in %[3]s/after_kubelet/*; do
  try "$script" || { sleep 10 && try "$script"; } || { sleep 10 && try "$script"; } || %[4]s
done
exit $status
`
)

func (w *Work) addAfterUnit(starters []string, wait, onFailure string) {
	image := w.n.Image
	after := append(slices.Clip(starters), image.Kubelet+".service")
	w.Store(w.After)
	w.addOnce()
	w.AddFile(afterRunner, fmt.Sprintf(afterRunnerText, w.Exports(), wait, hostos.Home, onFailure), hostos.Executable)
	w.AddFile(path.Join(image.UnitDir, afterUnit), fmt.Sprintf(afterUnitText, strings.Join(after, " "), image.Kubelet), hostos.Public)
	// An image that was made from a node has that node's marks.
	w.AddStep("rm -rf " + hostos.Home + "/done/after_kubelet\nsystemctl enable " + afterUnit + "\n")
}

// RunAfterInUnit runs the after_kubelet scripts from a unit, for a node whose kubelet is started
// only when the user data has ended. Waiting in the user data itself would keep it from starting.
func (w *Work) RunAfterInUnit() {
	if len(w.After) > 0 {
		wait := "until systemctl is-active --quiet " + w.n.Image.Kubelet + "; do sleep 1; done\n"
		w.addAfterUnit(w.n.Image.KubeletStarters, wait, "status=1")
		w.AddStep("systemctl start --no-block " + afterUnit + "\n")
	}
}

// AwaitAfterInUnit is for user data that starts the kubelet itself. The command that it returns waits for the
// scripts, which stop at the first that fails. They do not wait for the kubelet, or a dead one would hold cloud-init for ever.
func (w *Work) AwaitAfterInUnit() string {
	if len(w.After) == 0 {
		return ""
	}
	w.addAfterUnit(nil, "", "exit 1")
	return "systemctl start " + afterUnit + "\n"
}
