package work

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
)

// Inline work is for a node that someone else starts, from a script of cloud-init's. It needs no runner, which
// would take half of EC2's 16 KB. It has a gate, and a way to go on after a reboot, each only where it is of use.

// cloudScripts has the scripts of the user data. cloud-init runs them in the order of their names, and marks them
// as done before the first has started (cloudinit/config/cc_scripts_user.py, cloudinit/helpers.py).
const cloudScripts = "/var/lib/cloud/instance/scripts"

// resumeText runs in each boot, before that. In a later one it runs the script that has the steps, and those after it.
const resumeText = `#!/bin/bash
[ -e /var/lib/cloud/instance/sem/config_scripts_user ] && [ ! -e %[1]s ] || exit 0
status=0
for script in ` + cloudScripts + `/*; do
  [ -n "$found" ] || found=$(grep -l %[1]s "$script") || continue
  "$script" || status=1
done
exit $status
`

// runFunction waits to be killed if the script has asked for a reboot, so that nothing after it starts.
const runFunction = `nodeconfig_run() {
  ` + oncePath + ` "$1" || { echo "nodeconfig: the required script ${1##*/???-} failed, so this node does not join." >&2 && exit 1; }
  [ "$(systemctl is-system-running)" != stopping ] || exec sleep 600
}
`

// Inline is work as lines of a script that has set -e.
type Inline struct {
	w *Work
	// ready is the file that is there once every step has succeeded. It is empty if nothing looks for it.
	ready            string
	isGated, resumes bool
}

// Inline finishes the work for such a script. joinsAnyway says that the kubelet is started even if the script fails,
// so that its unit has to wait for the steps. Call it once nothing more is added.
func (w *Work) Inline(joinsAnyway bool) Inline {
	w.Store(w.Before)
	hasScripts := len(w.Early)+len(w.Before) > 0
	hasSteps := hasScripts || len(w.Steps) > 0 || (w.n.Image.WritesFilesLate && len(w.Files) > 0)
	in := Inline{w: w, isGated: joinsAnyway && hasSteps && w.ChangesHost()}
	// Where a script writes the files, an earlier reboot comes before there is anything to go on with.
	followsReboot := in.isGated && !w.n.Image.WritesFilesLate && w.n.Timeline.MayReboot()
	in.resumes = hasScripts || followsReboot
	if !in.isGated && !in.resumes {
		return in
	}
	gate, resume, ready := w.freeNames()
	in.ready = ready
	if hasScripts {
		w.addOnce()
	}
	if in.resumes {
		w.Files = slices.Insert(w.Files, 0, hostos.File{Path: resume, Content: fmt.Sprintf(resumeText, ready), Mode: hostos.Executable})
	}
	if in.isGated { // first, so that it is there if another file cannot be written
		w.Files = slices.Insert(w.Files, 0, gateFile(gate, ready))
	}
	return in
}

// freeNames gives each rendering files of its own.
func (w *Work) freeNames() (gate, resume, ready string) {
	for i := 1; ; i++ {
		name := "ready-" + strconv.Itoa(i)
		gate = w.n.Image.DropInDir(w.n.Image.Kubelet) + "/zz-nodeconfig-" + name + ".conf"
		resume = "/var/lib/cloud/scripts/per-boot/nodeconfig-" + name
		if !w.n.Timeline.HasWrite(gate) && !w.n.Timeline.HasWrite(resume) {
			return gate, resume, hostos.Home + "-" + name
		}
	}
}

// gateFile is a drop-in with which the kubelet starts only once a file is there.
func gateFile(dropIn, ready string) hostos.File {
	return hostos.File{Path: dropIn, Content: "[Service]\nExecStartPre=/usr/bin/test -e " + ready + "\n", Mode: hostos.Public}
}

// ChangesHost reports whether anything is pending but the kubelet's own settings and the cluster's details.
func (w *Work) ChangesHost() bool {
	domains := []string{node.Files, node.Scripts, node.AtBoot, kernel.Sysctls, kernel.Modules, unit.Environment, unit.Rlimits, containerd.Domain}
	return w.n.FirstNew(domains...) != nil
}

// Commands is the lines. writes are the commands that write the files, where the envelope does not.
func (in Inline) Commands(writes string) string {
	w := in.w
	first, setup := writes+w.commandsOf(First), w.commandsOf(Values, Setup)
	if in.ready == "" {
		return first + setup + w.commandsOf(Last)
	}
	// An image that was made from a node has that node's marks.
	marks := []string{in.ready}
	scripts := slices.Concat(w.Early, w.Before)
	for _, s := range scripts {
		marks = append(marks, path.Join(hostos.Home, "done", string(s.Phase), s.Filename()))
	}
	first = "rm -f " + strings.Join(marks, " ") + "\n" + first
	// The gate must hold before anything can fail. A bootstrap that comes after a script's files reloads by itself.
	if in.isGated && !w.n.Image.WritesFilesLate {
		first = reload + first
		setup = w.commandsOf(Values) + strings.TrimPrefix(w.commandsOf(Setup), reload)
	}
	if in.resumes { // a script may have edited the files since
		started := "/var/lib/cloud/instance/" + path.Base(in.ready)
		first = "(\n[ ! -e " + started + " ] || exit 0\n" + first + "touch " + started + "\n)\n"
	}
	if len(scripts) > 0 {
		first += runFunction
	}
	return first + runScripts(w.Early) + setup + runScripts(w.Before) + w.commandsOf(Last) + "touch " + in.ready + "\n"
}

func runScripts(scripts []node.Script) string {
	var b strings.Builder
	for _, s := range scripts {
		b.WriteString("nodeconfig_run " + s.Path() + "\n")
	}
	return b.String()
}
