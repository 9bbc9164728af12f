package work

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

//go:embed at-boot.sh
var atBootScript string

const atBootPath = hostos.Home + "/at-boot"

// AddAtBoot has the node run the commands of at_boot, after the before_runtime scripts, and fill their output in.
// places are the files and folders, beside containerd's config, in which this target has placeholders.
// Both services fill them in again as they start, since a bootstrap may have written the files since.
func (w *Work) AddAtBoot(places ...string) {
	commands, image := w.n.Set.Pending(node.AtBoot), w.n.Image
	if len(commands) == 0 {
		return
	}
	if image.RuntimeConfig != "" {
		places = append(places, image.RuntimeConfig)
	}
	fetch := "bash " + atBootPath + " fetch"
	for _, e := range commands {
		id := value.Placeholder(e.Leaf()).Text
		fetch += " " + id
		w.AddFile(node.CommandsDir+"/"+id, e.Value.Get("content").Text, hostos.Private)
		w.addStep(First, "rm -f "+hostos.Home+"/values/"+id+"\n") // an image that was made from a node has its values
	}
	w.addStep(First, reload)
	w.AddFile(atBootPath, strings.Replace(atBootScript, "places=()", "places=("+shell.Join(places...)+")", 1), hostos.Executable)
	hook := func(service, file, action string) {
		w.AddFile(image.DropInDir(service)+"/"+file, "[Service]\nExecStartPre=/bin/bash "+atBootPath+" "+action+"\n", hostos.Public)
	}
	// The names put one before the drop-in of AppendKubeletFlags, and the other after that of runAtStart.
	hook(image.Kubelet, "zz-nodeconfig-at-boot.conf", "kubelet")
	fetch += "\n"
	if slices.ContainsFunc(commands, func(e *setting.Entry) bool { return strings.HasPrefix(e.Leaf(), "runtime.") }) {
		hook(image.Runtime, "zz-nodeconfig-values.conf", "runtime")
		fetch += "if systemctl is-active --quiet " + image.Runtime + "; then systemctl restart " + image.Runtime + "; fi\n"
	}
	w.addStep(Values, fetch)
}
