package work

import (
	_ "embed"
	"path"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

//go:embed kubelet-flags.sh
var kubeletFlagsScript string

// systemd reads an EnvironmentFile again for each command, and a later one beats every other source (man/systemd.exec.xml).
const kubeletFlagsUnit = `[Service]
EnvironmentFile=-/run/nodeconfig-kubelet.env
ExecStartPre=/bin/rm -f /run/nodeconfig-kubelet.env
ExecStartPre=/bin/bash ` + kubeletFlagsPath + `
`

const kubeletFlagsPath = hostos.Home + "/kubelet-flags.sh"

// AppendKubeletFlags has the kubelet's unit add flags to whatever the existing data gives it, and whenever it does.
// So no file or call of that data is edited.
func (w *Work) AppendKubeletFlags(flags []string) {
	if len(flags) == 0 {
		return
	}
	variable := w.n.Image.FlagsVariable
	if variable == "" {
		w.refusals = append(w.refusals, w.n.FirstNew(kubelet.Flags, kubelet.Labels, kubelet.Taints, kubelet.Fields))
		return
	}
	// The space keeps the line from looking like a MIME boundary, for which it would be encoded.
	w.AddFile(w.Numbered(unit.KubeletFlags), " "+strings.Join(flags, " ")+"\n", hostos.Private)
	script := strings.ReplaceAll(kubeletFlagsScript, hostos.ExtraArgs, variable)
	if w.record != "" {
		w.AddProgram(kubeletFlagsPath, Compact(script))
	} else {
		w.AddFile(kubeletFlagsPath, script, hostos.Executable)
	}
	w.AddFile(w.n.Image.DropInDir(w.n.Image.Kubelet)+"/zz-nodeconfig-flags.conf", kubeletFlagsUnit, hostos.Public)
	w.AddStep(reload)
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
