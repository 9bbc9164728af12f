package work

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
)

// AddDropIns puts the pending environment and limits into systemd drop-ins.
func (w *Work) AddDropIns() {
	image := w.n.Image
	for _, service := range image.Services() {
		var lines, private strings.Builder
		dropIn := w.n.FreePath(image.DropInDir(service) + "/zz-nodeconfig.conf")
		for _, e := range w.n.Set.Pending(unit.Environment, service) {
			// systemctl show gives any user a unit's Environment lines, and only the name of its EnvironmentFile.
			if unit.HasLogin(e) || image.HasVariableFiles || unit.HasPrivateVariables(w.n, service) {
				private.WriteString(systemd.FileVariable(e.Leaf(), e.Value.Text))
			} else {
				lines.WriteString(systemd.Environment(e.Leaf(), e.Value.Text))
			}
		}
		if private.Len() > 0 {
			w.AddFile(unit.PrivateVariables(dropIn), private.String(), hostos.Private)
			lines.WriteString("EnvironmentFile=" + unit.PrivateVariables(dropIn) + "\n")
		}
		if service == image.Runtime { // containers inherit its limits
			for _, e := range w.n.Set.Pending(unit.Rlimits) {
				limits := e.Value.Get("soft").Text + ":" + e.Value.Get("hard").Text
				fmt.Fprintf(&lines, "Limit%s=%s\n", strings.ToUpper(e.Leaf()), strings.ReplaceAll(limits, "-1", "infinity"))
			}
		}
		if lines.Len() > 0 {
			w.AddFile(dropIn, "[Service]\n"+lines.String(), hostos.Private)
			w.Restart = true
		}
	}
}

// runAtStart has a service run commands each time before it starts, whoever installs or configures it in between.
func (w *Work) runAtStart(service, commands string) {
	if commands == "" {
		return
	}
	script := w.Numbered(hostos.Home + "/before-" + service)
	w.AddFile(script, strictBash+commands, hostos.Executable)
	w.AddFile(w.n.FreePath(w.n.Image.DropInDir(service)+"/zz-nodeconfig-config.conf"), "[Service]\nExecStartPre=/bin/bash "+script+"\n", hostos.Public)
}

// ConfigureRuntime runs commands that change containerd's config, and restarts it if it would miss any change.
// isLate says that something installs or configures containerd after the provider's steps, so the commands wait for its start.
func (w *Work) ConfigureRuntime(commands string, isLate bool) {
	if commands == "" && !w.Restart {
		return
	}
	runtime := w.n.Image.Runtime
	if isLate {
		w.runAtStart(runtime, commands)
		w.AddBootStep(Setup, reload+fmt.Sprintf("if systemctl is-active --quiet %s; then systemctl restart %[1]s; fi\n", runtime))
		return
	}
	if w.record != "" && commands != "" { // in a file, so that a running host can tell whether they have changed
		w.configuresRuntime = w.Numbered(runtimeDir)
		w.AddFile(w.configuresRuntime, strictBash+commands, hostos.Executable)
		commands = w.configuresRuntime + "\n"
	}
	w.AddBootStep(Setup, commands+reload+"systemctl restart "+runtime+"\n")
}

// OfferToRuntime is ConfigureRuntime for commands that nobody has asked for, on a host that may have another runtime.
func (w *Work) OfferToRuntime(commands string) {
	isAbsent := "! command -v " + w.n.Image.Runtime + " >/dev/null"
	w.configuresRuntime = w.Numbered(runtimeDir)
	w.AddFile(w.configuresRuntime, strictBash+"if "+isAbsent+"; then exit; fi\n"+commands, hostos.Executable)
	w.AddBootStep(Setup, w.configuresRuntime+"\n"+reload+isAbsent+" || systemctl restart "+w.n.Image.Runtime+"\n")
}

const runtimeDir = hostos.Home + "/runtime"

// AddPrivateVariables gives services their variables from files that only root can read. They are in the order of their keys.
func (w *Work) AddPrivateVariables(variables []*setting.Entry) {
	files := map[string]string{}
	for _, e := range variables {
		files[e.Key[1]] += systemd.FileVariable(e.Leaf(), e.Value.Text)
	}
	for _, service := range slices.Sorted(maps.Keys(files)) {
		dropIn := w.n.FreePath(w.n.Image.DropInDir(service) + "/zz-nodeconfig.conf")
		w.AddFile(unit.PrivateVariables(dropIn), files[service], hostos.Private)
		w.AddFile(dropIn, "[Service]\nEnvironmentFile="+unit.PrivateVariables(dropIn)+"\n", hostos.Public)
		w.AddReload()
		// The bootstrap starts the node's own services later. Any other may be running, or may not be installed yet.
		if !slices.Contains(w.n.Image.Services(), service) {
			w.AddStep("! systemctl is-active --quiet " + shell.Quote(service) + " || systemctl restart --no-block " + shell.Quote(service) + "\n")
		}
	}
}
