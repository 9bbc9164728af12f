package kubelet

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/measured"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

//go:embed tables/gates.tsv
var gateTable string

// Gates has the state of each feature gate in each version.
var Gates = sync.OnceValue(func() measured.Table { return measured.Read(gateTable) })

// Gate is the state of a feature gate in one version.
type Gate string

// GateIn is empty if that version lacks the gate.
func GateIn(name string, version Version) Gate { return Gate(Gates().Get(name, version.Minor)) }

// IsOn reports whether the gate is on by default.
func (g Gate) IsOn() bool { return strings.Contains(string(g), "+") }

// IsLocked reports whether the gate takes only its default.
func (g Gate) IsLocked() bool { return strings.HasSuffix(string(g), "!") }

// sweep is the gate that sets all the others of this stage, if there is one.
func (g Gate) sweep() string {
	switch {
	case strings.HasPrefix(string(g), "alpha"):
		return "AllAlpha"
	case strings.HasPrefix(string(g), "beta"):
		return "AllBeta"
	}
	return ""
}

func checkGate(c *checker, it item) {
	state := GateIn(it.key, c.Version)
	switch span, known := Gates().Span(it.key); {
	case !known && c.Version.IsNewer():
		c.report(c.Version.unlisted(it.key, Gates().Names(), problem.KubeletGate), it, "%s is not a feature gate up to 1.%d. The kubelet exits on a gate that it does not know.%s", problem.Clip(it.key), Newest, problem.Suggest(it.key, Gates().Names()))
	case !known:
		c.report(problem.KubeletGate, it, "The kubelet of %s has no feature gate %q, and exits on it.%s", c.Version, problem.Clip(it.key), problem.Suggest(it.key, Gates().Names()))
	case c.Version.Minor < span.First:
		c.report(problem.KubeletGate, it, "The feature gate %s came with Kubernetes 1.%d. The kubelet of %s exits on it.", it.key, span.First, c.Version)
	case state == "" && c.Profile.NoGates:
		return // the target never passes the gate to the kubelet
	case state == "":
		c.report(problem.KubeletGate, it, "The feature gate %s is gone from Kubernetes %s, and the kubelet exits on it. Remove it.", it.key, c.Version)
	case state.IsLocked() && it.Kind == value.Bool && it.IsTrue() != state.IsOn():
		c.report(problem.KubeletGate, it, "In Kubernetes %s the feature gate %s is locked to %t. Remove it.", c.Version, it.key, state.IsOn())
	case state.IsLocked() && c.Version.IsNewer() && it.entry.Rank == setting.Existing:
		c.report(problem.KubeletUnchecked, it, "The feature gate %s was locked in 1.%d, and may be gone from %s. Setting it changes nothing, so remove it.", it.key, Newest, c.Version)
	}
}

// NeedsNothing picks a gate that is locked to the value asked for, on a Kubernetes that may have dropped it and would exit on it.
func (k *Settings) NeedsNothing(e *setting.Entry) bool {
	if !k.Version.IsNewer() || FieldOf(e) != FeatureGates {
		return false
	}
	state := GateIn(e.Leaf(), k.Version)
	return state.IsLocked() && value.Equal(e.Value, value.Boolean(state.IsOn()))
}

// gate is the value of a feature gate on the node. One that the version lacks counts as on.
func (k *Lowered) gate(name string) item {
	return k.gateAmong(name, func(name string) item { return k.key(FeatureGates, name) })
}

// gateAmong is the value of a gate for a kubelet that is given only some of them.
func (k *Lowered) gateAmong(name string, given func(name string) item) item {
	it, state := given(name), GateIn(name, k.Version)
	if it.MayBeSet() {
		return it
	}
	if all := state.sweep(); all != "" && given(all).MayBeSet() {
		return given(all)
	}
	it.Value = value.Boolean(state.IsOn() || state == "")
	return it
}

// needs reports a setting whose gate is off, with the check for what the kubelet then does.
func (c *checker) needs(it item, name string, check problem.Check) {
	gate := c.gate(name)
	if !gate.IsFalse() {
		return
	}
	check = problem.With(check, gate.entry.Origin())
	switch {
	case gate.entry == nil && c.Version.IsNewer() && !problem.IsAdvice(check):
		c.report(problem.Doubt{Code: problem.KubeletUnchecked}, it, "%s needed the feature gate %s in 1.%d. If it still does, turn the gate on in kubelet.feature_gates.", it.name(), name, Newest)
	case it.entry == nil:
		c.report(check, gate, "With the feature gate %s off, the kubelet refuses %s. Leave the gate on, or change that setting.", name, it)
	case c.Profile.NoGates:
		c.report(check, it, "%s needs the feature gate %s, which is off in %s, and this target cannot set gates. Remove it.", it, name, c.Version)
	default:
		c.report(check, it, "%s needs the feature gate %s, which is off. Set kubelet.feature_gates = { %[2]s = true }.", it, name)
	}
}

// lateGates lists the gates that a source turns off although they have filled in a default by the time that a drop-in is
// read, which the kubelet then refuses (cmd/kubelet/app/server.go). Only a flag comes early enough.
func (k *Lowered) lateGates() (late []item) {
	for _, d := range gatedDefaults {
		own := k.Set.Value(d.field.key...)
		isCleared := k.Profile.HasNoMainFile && (own.IsUnknown() || (own.IsKnown() && own.Text == ""))
		if it := k.gate(d.gate); it.IsFalse() && it.entry != nil && !isCleared && k.isInDropIn(it.entry) && GateIn(d.gate, k.Version).IsOn() {
			late = append(late, it)
		}
	}
	return late
}

// gatesTravelAsFlag reports whether new gates go on the command line of a target that has a config file too.
func (k *Lowered) gatesTravelAsFlag() bool {
	return k.existingFlags[FeatureGates.Flag.Name] || slices.ContainsFunc(k.lateGates(), func(it item) bool { return it.entry.IsPending() })
}

func (c *checker) checkLateGates() {
	for _, it := range c.lateGates() {
		if c.Profile.HasNoMainFile { // the defaults are then those from before it has read its flags
			c.report(problem.KubeletCombination, it, "This kubelet has no main config file, so it fills in a default before it reads %s, and then exits on that default. Leave the gate on.", it)
		} else if it.entry.IsInPlace() && !it.entry.FromFlag && !c.Set.WaitsForApply(FeatureGates.key...) {
			c.report(problem.KubeletCombination, it, "The kubelet fills in a default before it reads %s here, and then exits on that default. Move it from this file to the flag --feature-gates.", it)
		}
	}
}
