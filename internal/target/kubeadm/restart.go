package kubeadm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// systemctlOn reports whether a command is systemctl or service with one of some words, on a unit.
func systemctlOn(c shell.Call, unit string, verbs ...string) bool {
	namesUnit := func(arg string) bool { return strings.TrimSuffix(arg, ".service") == unit || shell.IsComputed(arg) }
	hasVerb := slices.ContainsFunc(c.Args(), func(arg string) bool { return slices.Contains(verbs, arg) })
	return (c.Program() == "systemctl" || c.Program() == "service") && hasVerb && slices.ContainsFunc(c.Args(), namesUnit)
}

// unloadedConfig is where the existing data last writes containerd's config while that runs, if it does not restart it afterwards.
func (l *lowered) unloadedConfig() (at *problem.Path) {
	runtime := l.Image.Runtime
	// With no sign of an install, the host's image has containerd, and mostly has it running.
	installs, _ := l.Timeline.Calls(installsRuntime)
	isRunning := len(installs) == 0
	l.Timeline.Replay(func(c timeline.Change) {
		if c.Path == l.Image.RuntimeConfig && c.ByScript && c.Source == timeline.ExistingData && isRunning {
			at = c.At
		}
	}, func(c timeline.Command) {
		switch {
		case systemctlOn(c.Call, runtime, "restart", "try-restart", "reload-or-restart", "stop"):
			at, isRunning = nil, !slices.Contains(c.Args(), "stop")
		case installsRuntime(c.Call): // Debian's packages start their services
			at, isRunning = nil, strings.HasPrefix(c.Program(), "apt") || c.Program() == "dpkg"
		case systemctlOn(c.Call, runtime, "start", "--now"):
			if len(installs) == 0 { // this image has left it stopped
				at = nil
			}
			isRunning = true
		}
	})
	return at
}

// checkRestart reports such a config, since containerd reads it only as it starts.
func (l *lowered) checkRestart() {
	mayRestart := l.restartsRuntime || work.HasRunner(l.Node) || l.Timeline.MayReboot() || l.Timeline.HiddenCall(l.Image.Runtime) != nil
	at := l.unloadedConfig()
	if at == nil || mayRestart || l.Set.WaitsForApply() {
		return
	}
	lost := problem.Lost
	for _, e := range l.Set.Under(containerd.Domain) {
		lost = lost.With(e.Origin())
	}
	if mirrors := l.Config.Attr("runtime", "registry_mirror"); len(mirrors.Items) > 0 {
		lost = lost.With(mirrors.At())
	}
	l.Problems.Add(lost, at, "containerd is running by now, and reads %s only as it starts. Add systemctl restart %s after this.", l.Image.RuntimeConfig, l.Image.Runtime)
}

// checkConfigFlag reports the runtime block where containerd's unit names another config than the one that it goes in.
func (l *lowered) checkConfigFlag() {
	var asked *problem.Path
	for _, e := range l.Set.Pending(containerd.Domain) {
		if e.At.Attributes() != nil && e.At.Attributes()[0] == "runtime" {
			asked = e.At
		}
	}
	units := l.Timeline.Changes(l.Image.DropInDir(l.Image.Runtime)+"/", l.Image.UnitDir+"/"+l.Image.Runtime+".service")
	for _, c := range timeline.LastPerFile(units) {
		args, _, _ := unit.Of(c).Command()
		if m := configFlag.FindStringSubmatch(args); asked != nil && m != nil && m[1] != l.Image.RuntimeConfig {
			l.Problems.Add(problem.Conflict, asked, "%s has containerd read %s, and this goes to %s. Move that config there.", c.At, problem.Clip(m[1]), l.Image.RuntimeConfig)
		}
	}
}

var configFlag = regexp.MustCompile(`(?:^| )(?:--config|-c)[= ]+["']?(/[^\s"']+)`)
