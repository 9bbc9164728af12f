package work

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// recordsDir has a list, for each rendering, of what it has applied. A host script reads the last one's to know what
// to take away. Each line is a kind and a path, or "fixed", a digest and an input. A file block's path is there
// again after "typed", or after "shared" if the existing data writes it too.
const recordsDir = hostos.Home + "/applied"

// kind says what has to happen when a file changes.
type kind string

const (
	plainFile   kind = "file"
	kubeletFile kind = "kubelet"
	runtimeFile kind = "runtime"
	// flagsFile has flags for the kubelet, which restarts only for those that are not labels or taints.
	flagsFile kind = "flags"
	// credential is never in a record.
	credential kind = "credential"
)

// Fixed is a setting that acts only as a node joins.
type Fixed struct {
	Input string
	// Value is null if the host script can look at the node itself. The record then only shows when the input is removed.
	Value value.Value
}

func (f Fixed) line() string {
	digest := "-"
	if f.Value.MayBeSet() {
		digest = fmt.Sprintf("%.8x", sha256.Sum256([]byte(f.Value.JSON())))
	}
	return "fixed " + digest + " " + f.Input + "\n"
}

// addRecord lists the plan's files, and has the envelope save what the host had in the place of a file block's.
// It leaves out those of the existing data that the plan only amends, which are not the plan's to remove.
func (w *Work) addRecord(plan *Plan, start Start) {
	var record strings.Builder
	var mayReplace []string
	for _, f := range plan.AllFiles() {
		kind := w.kindOf(f.Path, start)
		isTyped := len(timeline.From(w.n.Timeline.Changes(f.Path), timeline.FileBlock)) > 0
		isShared := w.n.Timeline.HasWrite(f.Path)
		if kind == credential || (isShared && !isTyped) {
			continue
		}
		record.WriteString(string(kind) + " " + f.Path + "\n")
		if isShared {
			record.WriteString("shared " + f.Path + "\n")
		} else if isTyped && !strings.Contains(f.Path, "nodeconfig") {
			record.WriteString("typed " + f.Path + "\n")
			mayReplace = append(mayReplace, f.Path)
		}
	}
	for _, f := range start.Fixed {
		record.WriteString(f.line())
	}
	plan.addFile(w.record, record.String(), hostos.Private)
	if mayReplace != nil {
		plan.Early = []string{fmt.Sprintf("[ -e %[1]s ] || { mkdir -pm 700 %[1]s; cp -pL --parents %[2]s %[1]s 2>/dev/null || true; }", w.record+".original", shell.Join(mayReplace...))}
	}
}

// FlagsDir has the flags that a target gives the kubelet through its own program, in the form of unit.KubeletFlags.
const FlagsDir = hostos.Home + "/flags"

func (w *Work) kindOf(file string, start Start) kind {
	switch dir := path.Dir(file); {
	case slices.Contains(start.Credentials, file):
		return credential
	case dir == unit.KubeletFlags || dir == FlagsDir:
		return flagsFile
	case w.isReadByRuntime(file) && w.n.Image.RunsOnlyRuntime(w.n.Image.Runtime):
		return runtimeFile
	case w.isReadByRuntime(file) || w.isReadByKubelet(file):
		return kubeletFile
	}
	return plainFile
}

// placesOf lists a service's unit, its drop-ins, and the files of variables that the families' packages give it.
func (w *Work) placesOf(service string) []string {
	image := w.n.Image
	return []string{image.UnitDir + "/" + service + ".service", image.DropInDir(service) + "/", "/etc/default/" + service, "/etc/sysconfig/" + service}
}

// isReadByRuntime reports whether the runtime reads a file only as it starts. It reads a mirror's at each pull.
func (w *Work) isReadByRuntime(file string) bool {
	image := w.n.Image
	places := append(w.placesOf(image.Runtime), image.Trust.Dir+"/",
		hostos.Home+"/"+image.Runtime+"/", hostos.Home+"/before-"+image.Runtime+"/", runtimeDir+"/")
	isSpec := func(e *setting.Entry) bool { return e.Value.Text == file }
	isConfig := strings.HasPrefix(file, "/etc/"+image.Runtime+"/") && !strings.HasPrefix(file, image.HostsDir+"/")
	return isConfig || timeline.IsAt(file, places) || slices.ContainsFunc(w.n.Set.Under(containerd.Domain), isSpec)
}

// isReadByKubelet reports whether the kubelet reads a file only as it starts. It watches its static pods.
func (w *Work) isReadByKubelet(file string) bool {
	namesFile := func(e *setting.Entry) bool {
		isWatched := kubelet.FieldOf(e) == kubelet.StaticPodPath
		return !isWatched && path.IsAbs(e.Value.Text) && (e.Value.Text == file || path.Clean(e.Value.Text) == path.Dir(file))
	}
	if slices.ContainsFunc(w.n.Image.ReadAtStart, func(p hostos.Place) bool { return p.Holds(file) }) {
		return true
	}
	places := append(w.placesOf(w.n.Image.Kubelet), unit.KubeletDropIns+"/", kubeletFlagsPath)
	return timeline.IsAt(file, places) || slices.ContainsFunc(slices.Concat(w.n.Set.Under(kubelet.Fields), w.n.Set.Under(kubelet.Flags)), namesFile)
}
