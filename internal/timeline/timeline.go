// Package timeline is what the user data does on a node as it boots, in order: the files that it writes and the
// commands that it runs. An envelope's reader fills it from the existing data, and the file and script blocks
// add to it. It knows no envelope, and no setting: each subject reads its own settings from it.
package timeline

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Source is what makes a change, or runs a command.
type Source uint8

// A script block comes after every file that the provider writes.
const (
	ExistingData Source = iota
	FileBlock
	ScriptBlock
)

// Phase is when a script block runs. It is empty for any other source.
type Phase string

// UnknownPhase stands for a phase that is not known until apply.
const (
	BeforeRuntime Phase = "before_runtime"
	BeforeKubelet Phase = "before_kubelet"
	AfterKubelet  Phase = "after_kubelet"
	UnknownPhase  Phase = "(known after apply)"
)

// MayBe reports whether p is another phase, or may turn out to be.
func (p Phase) MayBe(other Phase) bool { return p == other || p == UnknownPhase }

// Timeline is one node's boot.
type Timeline struct {
	// Writes lists the files whose content the existing data gives, the provider's own among them.
	Writes []Write
	// Scripts has the shell text that the existing data runs, and Blocks that of the script blocks.
	Scripts, Blocks []Script
	// HasOptionalLines is true if the existing data is a template with lines that may or may not be there, so that no file of it is known whole.
	HasOptionalLines bool
	// RunsPackagesEarly is true if the envelope runs the package manager for the existing data, before any script.
	RunsPackagesEarly bool
	// Swap is where the existing data has the envelope switch swap on, or nil.
	Swap *problem.Path

	image    *hostos.Image
	problems *problem.List
	onWrite  func(Write)

	changes  []Change
	commands []Command
	mounts   []mount
	// unread has what the existing data runs and is not followed, and foreign the script blocks in other languages.
	unread, foreign []Text
	remarks         []Remark

	// host has the files and the count of steps that one script leaves to the next.
	host shell.Host
	// start is the last step before the existing data's scripts run.
	start int
}

// Text is a script or a file, as far as a search of its words can show what it does.
type Text struct {
	Content string
	At      *problem.Path
	// Line is the number of its first line, or zero if At names that already.
	Line  int
	phase Phase
}

// New starts an empty timeline. onWrite is told of each of Writes as it is added.
func New(image *hostos.Image, problems *problem.List, onWrite func(Write)) *Timeline {
	return &Timeline{image: image, problems: problems, onWrite: onWrite, host: shell.Host{Opaque: hostos.Home}}
}

// KeepEnvOf has the commands that start the node read with their variables. Call it before any script is read.
func (t *Timeline) KeepEnvOf(starts func(shell.Call) bool) { t.host.Starts = starts }

// ParseAlone reads a script that finds none of the existing data's files, and adds nothing.
func (t *Timeline) ParseAlone(text string, firstLine int) (shell.Script, *problem.Syntax) {
	return (&shell.Host{Starts: t.host.Starts}).Parse(text, firstLine)
}

// Step is the number of the existing data's last write or command so far.
func (t *Timeline) Step() int { return t.host.Step }

// StartScripts notes that the envelope has written its files, and that its scripts come next.
func (t *Timeline) StartScripts() { t.start = t.host.Step }

// Start is the last step before any script runs.
func (t *Timeline) Start() int { return t.start }

// Replay goes through the changes and the commands of every source together, in the order in which they were added.
func (t *Timeline) Replay(change func(Change), command func(Command)) {
	done := 0
	for _, c := range t.commands {
		for ; done < c.changesBefore; done++ {
			change(t.changes[done])
		}
		command(c)
	}
	for _, c := range t.changes[done:] {
		change(c)
	}
}
