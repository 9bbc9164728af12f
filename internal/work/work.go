// Package work says what a Linux host must do, beyond its existing data: files to write, steps to run
// and units to start. It knows nothing of the format that takes them there.
package work

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// Stage is when a step runs.
type Stage uint8

// The user's before_runtime scripts run between First and Install, and the before_kubelet scripts between Setup and Last.
const (
	// First comes as soon as the files are written.
	First Stage = iota
	// Install is when packages are installed.
	Install
	// Values is when the commands of at_boot run.
	Values
	// Setup prepares the kernel, the runtime and the kubelet.
	Setup
	// Last has what may depend on a before_kubelet script.
	Last
)

// Step is some lines of bash, each with its line break.
type Step struct {
	Stage    Stage
	Commands string
	// IsForBoot marks a step that a host which has joined is spared.
	IsForBoot bool
}

// Work is one host's work, before and after its kubelet starts.
type Work struct {
	Files []hostos.File
	Steps []Step
	// Early, Before and After are the user's scripts, by their phase.
	Early, Before, After []node.Script
	// Restart is true if a containerd that already runs would miss a change.
	Restart bool
	// Joined is the path of a script among Files that runs once the kubelet has joined, or is empty.
	Joined string

	n      *node.Node
	kernel *kernel.Settings
	// lastWrites has the last step at which a script of the existing data writes each file.
	lastWrites map[string]int
	// loadSysctls is the step that applies the sysctls.
	loadSysctls string
	// record is the path of the list of what was applied. It is empty unless the work is for a runner.
	record string
	// sysctls names those that the work sets, and configuresRuntime is the script that edits the runtime's config before it restarts.
	sysctls           []string
	configuresRuntime string
	// moreForNode is the end of the Node's script that only the host script has room for, or is empty.
	moreForNode string
	// hasLoginsTemplate is true once FillLogins has been called.
	hasLoginsTemplate bool
	// shims is the line that puts the scripts of AddShim on the path, or is empty.
	shims string
	// writtenAgain has the files of WriteAgain.
	writtenAgain []hostos.File
	// refusals are the settings that the layout has no way to carry.
	refusals []*problem.Path
}

// Collect gathers the pending files, certificates, modules, sysctls and scripts. needed are the sysctls
// that the target cannot do without, which are set unless a source gives them.
func Collect(n *node.Node, needed map[string]string) *Work {
	w := &Work{n: n}
	w.collect(needed)
	return w
}

func (w *Work) collect(needed map[string]string) {
	w.kernel, w.lastWrites = kernel.Of(w.n), map[string]int{}
	for _, old := range w.n.Timeline.Writes {
		if old.ByScript {
			w.lastWrites[old.Path] = max(w.lastWrites[old.Path], old.Step)
		}
	}
	w.addFiles()
	w.addKernel(needed)
	w.addScripts()
}

// Commands is all of the work as lines of a script, for a host that needs nothing in between.
func (w *Work) Commands() string {
	return WriteFiles(w.Files) + w.commandsOf(First, Install, Values, Setup, Last)
}

// AddFile adds a file to write.
func (w *Work) AddFile(path, content, mode string) {
	w.Files = append(w.Files, hostos.File{Path: path, Content: content, Mode: mode})
}

// AddProgram adds a script of the provider's own that is much the same on every node.
func (w *Work) AddProgram(path, content string) { w.Files = append(w.Files, program(path, content)) }

func program(path, content string) hostos.File {
	return hostos.File{Path: path, Content: content, Mode: hostos.Executable, IsStock: true}
}

// AddStep adds commands to the Setup stage, unless there are none.
func (w *Work) AddStep(commands string) { w.AddStepTo(Setup, commands) }

// AddStepTo adds commands to a stage, unless there are none.
func (w *Work) AddStepTo(stage Stage, commands string) {
	if commands != "" {
		w.Steps = append(w.Steps, Step{Stage: stage, Commands: commands})
	}
}

// AddBootStep is AddStepTo for commands that a host which has joined is spared.
func (w *Work) AddBootStep(stage Stage, commands string) {
	if commands != "" {
		w.Steps = append(w.Steps, Step{Stage: stage, Commands: commands, IsForBoot: true})
	}
}

// WriteAgain has the last step of a boot write some of the files once more, since a mount may hide them by then.
func (w *Work) WriteAgain(files []hostos.File) {
	w.writtenAgain = files
	w.AddBootStep(Last, WriteFiles(files))
}

func (w *Work) commandsOf(stages ...Stage) string { return commandsIn(w.Steps, stages...) }

// commandsIn joins the steps of some stages, one stage after the other.
func commandsIn(steps []Step, stages ...Stage) string {
	var commands strings.Builder
	for _, stage := range stages {
		for _, step := range steps {
			if step.Stage == stage {
				commands.WriteString(step.Commands)
			}
		}
	}
	return commands.String()
}

func (w *Work) addFiles() {
	trust := w.n.Image.Trust
	for _, e := range w.n.Set.Pending(node.Files) {
		f := node.FileOf(e)
		w.Files = append(w.Files, f)
		w.Restart = w.Restart || path.Dir(f.Path) == trust.Dir
	}
	if w.Restart {
		w.AddStepTo(First, trust.Update)
	}
}

func (w *Work) addScripts() {
	scripts, stale := w.n.PendingScripts()
	for _, s := range scripts {
		s = w.guard(s)
		switch s.Phase {
		case timeline.BeforeRuntime:
			w.Early = append(w.Early, s)
		case timeline.AfterKubelet:
			w.After = append(w.After, s)
		default:
			w.Before = append(w.Before, s)
		}
	}
	w.Store(w.Early)
	remove := "rm -f " + shell.Join(stale...) + "\n"
	if slices.ContainsFunc(stale, func(file string) bool { return path.Base(path.Dir(file)) == string(timeline.BeforeRuntime) }) {
		w.AddStepTo(First, remove)
	} else if len(stale) > 0 {
		w.AddStep(remove)
	}
}

// guard returns what runs in a script's place.
func (w *Work) guard(s node.Script) node.Script {
	// Existing data may have the kubelet wait for the script that this one replaces, which would then never run.
	if wait := w.n.Image.DropInDir(w.n.Image.Kubelet) + "/zz-nodeconfig-script-" + s.Name + ".conf"; w.n.Timeline.HasWrite(wait) {
		w.AddStepTo(First, "rm -f "+wait+"\n"+reload)
	}
	if !s.Required.IsFalse() {
		return s
	}
	guard, body := s.Guard()
	w.Files = append(w.Files, body)
	return guard
}

const reload = "systemctl daemon-reload\n"

// Store adds scripts to the files.
func (w *Work) Store(scripts []node.Script) {
	for _, s := range scripts {
		w.AddFile(s.Path(), s.Content, hostos.Executable)
	}
}

// Numbered is the next file of a folder in which each rendering has one.
func (w *Work) Numbered(dir string) string {
	return fmt.Sprintf("%s/%03d", dir, len(w.n.Timeline.WritesIn(dir))+1)
}
