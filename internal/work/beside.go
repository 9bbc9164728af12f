package work

import (
	_ "embed"
	"fmt"
	"path"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

//go:embed kubelet-flags.sh
var kubeletFlagsScript string

// systemd reads an EnvironmentFile again for each command, and a later one beats every other source (man/systemd.exec.xml).
const kubeletFlagsUnit = `[Service]
EnvironmentFile=-/run/nodeconfig-kubelet.env
ExecStartPre=/bin/rm -f /run/nodeconfig-kubelet.env
ExecStartPre=/bin/bash ` + hostos.Home + `/kubelet-flags.sh
`

// AppendKubeletFlags has the kubelet's unit add flags to whatever the existing data gives it, and whenever it does.
// So no file or call of that data is edited.
func (w *Work) AppendKubeletFlags(flags []string) {
	if len(flags) == 0 {
		return
	}
	// The space keeps the line from looking like a MIME boundary, for which it would be encoded.
	w.AddFile(w.Numbered(unit.KubeletFlags), " "+strings.Join(flags, " ")+"\n", hostos.Private)
	w.AddFile(hostos.Home+"/kubelet-flags.sh", kubeletFlagsScript, hostos.Executable)
	w.AddFile(w.n.Image.DropInDir(w.n.Image.Kubelet)+"/zz-nodeconfig-flags.conf", kubeletFlagsUnit, hostos.Public)
	w.AddStep(reload)
}

// RunAtStart has a service run commands each time before it starts, whoever installs or configures it in between.
func (w *Work) RunAtStart(service, commands string) {
	if commands == "" {
		return
	}
	script := w.Numbered(hostos.Home + "/before-" + service)
	w.AddFile(script, "#!/bin/bash\nset -euo pipefail\n"+commands, hostos.Executable)
	w.AddFile(w.n.FreePath(w.n.Image.DropInDir(service)+"/zz-nodeconfig-config.conf"), "[Service]\nExecStartPre=/bin/bash "+script+"\n", hostos.Public)
}

// Numbered is the next file of a folder in which each rendering has one.
func (w *Work) Numbered(dir string) string {
	return fmt.Sprintf("%s/%03d", dir, len(w.n.Timeline.WritesIn(dir))+1)
}

// AddKubeletDropIn writes a file that the kubelet lays over its config, and returns the flag that it needs for that.
func (w *Work) AddKubeletDropIn(file string, config value.Value, mode string) (flags []string) {
	config = config.Replace(value.Str(kubelet.APIVersion), "apiVersion").Replace(value.Str(kubelet.Kind), "kind")
	w.AddFile(file, config.JSON()+"\n", mode)
	if w.n.Kubelet.Version.Minor < kubelet.DropInsByDefault {
		w.AddFile(w.n.Image.DropInDir(w.n.Image.Kubelet)+"/zz-nodeconfig-drop-ins.conf", "[Service]\nEnvironment=KUBELET_CONFIG_DROPIN_DIR_ALPHA=on\n", hostos.Public)
	}
	if w.n.Set.Get(kubelet.Flags, "config-dir") != nil {
		return nil
	}
	return []string{"--config-dir=" + path.Dir(file)}
}

// CheckAppended reports what flags at the end of the command line cannot do.
func (w *Work) CheckAppended(d kubelet.Delivery) {
	atRisk := w.n.FirstNew(kubelet.Flags, kubelet.Labels, kubelet.Taints, kubelet.Fields)
	unit.CheckTakesMore(w.n, atRisk)
	for _, flag := range d.Drop {
		w.n.Problems.Add(problem.Conflict, atRisk, "A second --%s would add to the existing data's, and that one is where it cannot be edited. Change or remove it there.", flag)
	}
}

// CheckKeeps reports a file of the provider's own that would replace one of the existing data's. A file that an input
// stands for is judged in the merge. rewritten is one that has been read whole, and is written back with more in it.
func (w *Work) CheckKeeps(rewritten string) {
	theirs := map[string]timeline.Change{}
	for _, c := range timeline.From(w.n.Timeline.ChangesWithPath(), timeline.ExistingData) {
		theirs[c.Path] = c
	}
	for _, f := range w.Files {
		c, isTheirs := theirs[f.Path]
		isTheirs = isTheirs && !strings.Contains(f.Path, "nodeconfig") // an earlier rendering's
		if isTheirs && c.Content != f.Content && f.Path != rewritten && !w.n.Set.Has(setting.Input, setting.Key{node.Files, f.Path}) {
			w.n.Problems.Add(problem.Conflict, c.At, "The provider needs %s for the new settings, and would replace what this writes. Give this file another name.", f.Path)
		}
	}
}
