package work

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"

	_ "embed"
)

// for the runner's script

// Where the runner and its steps are kept. Each rendering adds one file to each folder of steps.
const (
	runnerPath   = hostos.Home + "/bootstrap.sh"
	settingsPath = hostos.Home + "/settings"
	firstDir     = hostos.Home + "/first"
	setupDir     = hostos.Home + "/setup"
	lastDir      = hostos.Home + "/last"
	// PathFile has the unit's PATH. The runner writes it as it enables the unit, so an envelope that does that itself must too.
	PathFile = hostos.Home + "/path"
)

//go:embed runner.sh.tmpl
var runnerFrame string

const runnerUnit = "nodeconfig-bootstrap"

// With default dependencies multi-user.target would wait for the unit, and cloud-init's last stage for that target.
// KillMode lets a script that asks for a reboot come to its end.
const serviceText = `[Unit]
Description=Prepare this node and run %s
DefaultDependencies=no
Wants=network-online.target ` + runnerUnit + `.timer
After=basic.target network-online.target
Conflicts=shutdown.target
Before=shutdown.target

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/bash ` + runnerPath + ` unit
KillMode=mixed
TimeoutStopSec=30
TasksMax=infinity

[Install]
WantedBy=multi-user.target
`

// A unit that has succeeded stays active, so the timer starts only one that has failed. Restart= would hide the failure.
const timerText = `[Timer]
OnUnitInactiveSec=2min
AccuracySec=10s
`

// Program is what starts a node's Kubernetes, in the runner's terms.
type Program struct {
	// Name is a word that can end the name of a bash function.
	Name string
	// Variables is bash that sets what Functions need on every node. Settings names those that Start.Settings sets.
	Variables string
	Settings  []string
	// Functions is bash that defines enable_services and run_NAME. Each may be called again after a failure or a
	// reboot. They can use $home, $verb, say, step and is_stopping.
	Functions string
	// JoinedFile is there once the kubelet has joined, and gone once someone has reset the node.
	JoinedFile string
	// HostFunctions is bash for a host script, which host.sh.tmpl says more of.
	HostFunctions string
}

// Runner does a host's work from a unit: the steps and scripts once each, then the program, then the
// after_kubelet scripts. It tries again after a failure, and goes on where it was after a reboot.
type Runner struct{ script, service, hostScript string }

// NewRunner makes the runner of a program.
func NewRunner(p Program) Runner {
	fill := strings.NewReplacer(
		"@PROGRAM@", p.Name,
		"@VARIABLES@", p.Variables,
		"@SETTINGS@", strings.Join(p.Settings, " "),
		"@FUNCTIONS@", p.Functions,
		"@JOINED@", p.JoinedFile,
		"@HOST_FUNCTIONS@", p.HostFunctions,
		"@NOTES@", notesFunctions,
	)
	return Runner{script: Compact(fill.Replace(runnerFrame)), service: fmt.Sprintf(serviceText, p.Name), hostScript: fill.Replace(hostFrame)}
}

// Start says who runs the program on one node: the runner, or the existing data.
type Start struct {
	// Verb is what the runner has the program do, and Settings the bash that sets its other variables.
	// Without a verb the runner only prepares the node, and waits for it to join.
	Verb, Settings string
	// Calls are the existing data's own calls of the program. HasHiddenCall is true if it may make one that does not show.
	Calls         []timeline.Call
	HasHiddenCall bool
	// Reached is the last step of the existing data that has run when the runner prepares the node.
	Reached int
	// MayStartEarly is true if the kubelet's unit makes the node join, and something else may enable that.
	MayStartEarly bool
	// Fixed has the settings that cannot change on a node that has joined.
	Fixed []Fixed
	// Credentials are the files that make the node one of its cluster. A host script never replaces or removes one.
	Credentials []string
}

// IsAroundCall reports whether the existing data runs the program.
func (s Start) IsAroundCall() bool { return len(s.Calls) > 0 || s.HasHiddenCall }

// CollectForRunner is Collect, with the drop-ins and the stored scripts that a runner needs.
func CollectForRunner(n *node.Node, neededSysctls map[string]string) *Work {
	w := &Work{n: n}
	w.record = w.Numbered(recordsDir)
	w.collect(neededSysctls)
	w.AddDropIns()
	w.Store(slices.Concat(w.Before, w.After))
	w.addPackageSettings()
	// The runtime may be running by the time that a file is written.
	w.Restart = w.Restart || slices.ContainsFunc(w.Files, func(f hostos.File) bool { return w.isReadByRuntime(f.Path) })
	return w
}

// Plan hands the work to a runner. Call it once nothing more is added.
func (w *Work) Plan(runner Runner, start Start) *Plan {
	plan := w.newPlan(start)
	plan.Units = []Unit{{runnerUnit + ".service", runner.service}, {runnerUnit + ".timer", timerText}}
	// A failure ends someone else's script only where the provider's lines are in it.
	cannotEdit := func(c timeline.Call) bool { return !c.Script.IsEditable }
	joinsAnyway := start.HasHiddenCall || slices.ContainsFunc(start.Calls, cannotEdit)
	if start.MayStartEarly || (joinsAnyway && w.ChangesHost()) {
		gate := gateFile(w.n.Image.DropInDir(w.n.Image.Kubelet)+"/zz-nodeconfig-ready.conf", hostos.Home+"/prepared")
		plan.Files = slices.Insert(plan.Files, 0, gate)
	}
	plan.Files = append(plan.Files, program(oncePath, onceScript))
	plan.addSteps(w.Numbered(firstDir), w.Rewrites(0)+w.commandsOf(First))
	plan.addSteps(w.Numbered(setupDir), w.commandsOf(Install, Values, Setup))
	plan.addSteps(w.Numbered(lastDir), w.commandsOf(Last))
	plan.addFile(settingsPath, "verb="+start.Verb+"\njoined_script="+w.Joined+"\n"+start.Settings+w.Exports(), hostos.Private)
	plan.Files = append(plan.Files, program(runnerPath, runner.script))
	w.addRecord(plan, start)
	if !HasRunner(w.n) {
		const run = "bash " + runnerPath
		plan.Entry = &Entry{Start: start, Exports: w.Exports(), Shims: w.shims, Whole: run + "\n", Enable: run + " enable\n", Before: run + " before\n", After: run + " after\n"}
	}
	return plan
}

func (w *Work) newPlan(start Start) *Plan {
	plan := &Plan{Files: slices.Clone(w.Files), WrittenAgain: w.writtenAgain, unitDir: w.n.Image.UnitDir}
	if start.IsAroundCall() {
		plan.Adjustments = w.Adjustments(start.Reached)
	}
	return plan
}

// HasRunner reports whether an earlier rendering has put the runner into the existing data.
func HasRunner(n *node.Node) bool { return n.Timeline.HasWrite(runnerPath) }

// ReadEarlierSteps adds an earlier rendering's steps to the timeline, since they may write a file again.
func ReadEarlierSteps(n *node.Node) {
	for _, w := range n.Timeline.Writes {
		if dir := path.Dir(w.Path); dir == firstDir || dir == setupDir || dir == lastDir {
			n.Timeline.RunFile(w)
		}
	}
}

// EarlierSetups lists the files that have the Setup stage of earlier renderings.
func EarlierSetups(n *node.Node) []timeline.Write { return n.Timeline.WritesIn(setupDir) }

// EarlierSettings has the variables that the last earlier rendering gives the runner.
func EarlierSettings(n *node.Node) map[string]string {
	settings := map[string]string{}
	if w := n.Timeline.ContentAfter(settingsPath, func(int) bool { return true }); w != nil {
		for _, assignment := range systemd.FileVariables(w.Content) {
			name, text, _ := strings.Cut(assignment, "=")
			settings[name] = text
		}
	}
	return settings
}
