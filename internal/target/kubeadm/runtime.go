package kubeadm

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// reached is the last step of the existing data that has run when the provider's steps do.
func (b *builder) reached() int {
	switch {
	case b.unseen != nil:
		return b.Timeline.Start()
	case b.call == nil:
		return b.lastStep
	}
	return b.Timeline.Reached(*b.call)
}

// configured is the last step that has run when containerd's config is edited.
func (b *builder) configured() int {
	switch {
	case !b.runtimeIsLate:
		return b.reached()
	case b.call == nil:
		return b.lastStep
	}
	return b.call.Step
}

func (b *builder) findLateRuntime() bool {
	if b.call == nil {
		return b.unseen != nil
	}
	isBetween := func(step int) bool { return step > b.reached() && step < b.call.Step }
	installs, _ := b.Timeline.Calls(func(c shell.Call) bool { return isBetween(c.Step) && installsRuntime(c) })
	return len(installs) > 0 || slices.ContainsFunc(b.Timeline.Changes(b.Image.RuntimeConfig), func(c timeline.Change) bool {
		return isBetween(c.Step) && overwrites(c)
	})
}

// overwrites reports whether a change to a file discards its old content.
func overwrites(c timeline.Change) bool {
	if c.Command != nil {
		return c.Command.Overwrites
	}
	return !c.Appends
}

// readRuntime reads the containerd config that the provider's steps will find.
func (b *builder) readRuntime() {
	b.runtimeIsLate = b.findLateRuntime()
	before := func(step int) bool { return step <= b.configured() }
	if w := b.Timeline.ContentAfter(b.Image.RuntimeConfig, before); w != nil && !w.Appends && !shell.IsComputed(w.Content) {
		b.runtime.ReadHost(*w)
	}
	b.runtime.ReadEdits()
}

var installers = []string{"apt", "apt-get", "dnf", "yum", "zypper", "dpkg", "rpm", "tar"}

func installsRuntime(c shell.Call) bool {
	return slices.Contains(installers, c.Program()) &&
		slices.ContainsFunc(c.Args(), func(a string) bool { return strings.Contains(a, "containerd") || strings.HasPrefix(a, "docker") })
}

// findRuntimeDefaults notes a last command that leaves containerd with its default config.
func (b *builder) findRuntimeDefaults() {
	changes := b.Timeline.Changes(b.Image.RuntimeConfig)
	if len(changes) == 0 || b.MayChangeMore() {
		return
	}
	if last := changes[len(changes)-1]; last.Command != nil && last.Command.Fresh && !last.Command.Filtered {
		b.runtime.DefaultsAt = last.At
	}
}

// readContainerd reads the runtime block, and what containerd needs in order to go with the kubelet.
func (b *builder) readContainerd(prepare value.Cursor) {
	b.runtime.ReadBlock(b.Image.RuntimeConfig)
	b.runtime.ImplySpec()
	if !b.imageHasDriver() {
		b.giveDriver(prepare)
	}
	b.findRuntimeDefaults()
	b.runtime.CompleteRunc(!b.startsItself() && !work.HasRunner(b.Node))
}

func (b *builder) giveDriver(prepare value.Cursor) {
	switch {
	case prepare.IsTrue() || prepare.IsUnknown():
		b.runtime.FollowDriver(prepare)
	case b.preparesUnasked:
		b.runtime.OfferDriver(prepare.At())
	}
}

// lowerRuntime lays the new keys over containerd's config, and has the runtime restart if it would miss a change.
func (l *lowered) lowerRuntime() {
	isLate := l.runtimeIsLate || l.installsLate()
	if !l.hasContainerd() {
		l.work.ConfigureRuntime("", true)
		return
	}
	edits, edit := l.runtime.Edit()
	spec, makeSpecs := l.runtime.Spec()
	l.pointAtConfig(edit+makeSpecs != "")
	commands := ""
	if l.preparesHost() && l.Image.Immutable == nil {
		commands = l.runtime.EnableCRI()
	}
	if edit+makeSpecs != "" {
		commands += l.runtime.EnsureConfig() + l.runtime.KeepBefore() + makeSpecs + edit
	}
	l.restartsRuntime = l.work.Restart || commands != ""
	isAsked := func(e *setting.Entry) bool { return e.Rank != setting.Baseline }
	// kubeadm finds another runtime by its socket, which no input has to name.
	mayHaveOther := l.preparesUnasked && !l.work.Restart && len(l.Set.Pending(unit.Rlimits)) == 0 && !slices.ContainsFunc(l.Set.Pending(containerd.Domain), isAsked)
	if mayHaveOther && !isLate && commands != "" {
		l.work.OfferToRuntime(commands)
	} else {
		l.work.ConfigureRuntime(commands, isLate)
	}
	l.work.Files = slices.Concat(l.work.Files, edits, spec)
}

func (l *lowered) checkRuntime() {
	if !l.hasContainerd() {
		l.checkOtherRuntime()
		return
	}
	l.runtime.CheckConfig(l.kubelet)
	l.runtime.CheckOwnSpecs()
	l.checkRestart()
	l.checkConfigIsRead()
	l.checkConfigFlag()
	if l.FirstNew(containerd.Domain) != nil { // otherwise the config is the host's own business
		l.runtime.CheckGenerated(timeline.After(l.Timeline.Changes(l.Image.RuntimeConfig), l.configured()))
	}
}

// installsLate reports whether a script block installs containerd only after the provider's steps, which then cannot count on it.
func (b *builder) installsLate() bool {
	earlier, blocks := b.Timeline.Calls(installsRuntime)
	mayBeEarly := func(c timeline.Call) bool { return c.Script.Phase.MayBe(timeline.BeforeRuntime) }
	return len(earlier) == 0 && len(blocks) > 0 && !slices.ContainsFunc(blocks, mayBeEarly)
}
