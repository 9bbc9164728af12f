package kubelet

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

//go:embed tables/gates.tsv
var gateTable string

// lastMeasured is the newest kubelet that flags and gates were read from.
var lastMeasured = func() int {
	for row := range shape.Rows(gateTable) {
		if row[0] == "gate" {
			return Oldest + len(row) - 2
		}
	}
	return Oldest
}()

// Gates has each gate's cell of the table, for every minor version from Oldest.
var Gates = sync.OnceValue(func() map[string][]string {
	gates := map[string][]string{}
	for row := range shape.Rows(gateTable) {
		if row[0] != "gate" {
			gates[row[0]] = row[1:]
		}
	}
	return gates
})

type gateState string

func (g gateState) exists() bool { return g != "" && g != "-" }
func (g gateState) on() bool     { return strings.Contains(string(g), "+") }
func (g gateState) locked() bool { return strings.HasSuffix(string(g), "!") }

func gateIn(name string, minor int) gateState {
	if cells := Gates()[name]; cells != nil {
		return gateState(cells[min(minor, lastMeasured)-Oldest])
	}
	return ""
}

func checkGate(c *checker, it item) {
	minor := c.Version.Minor
	state, cells := gateIn(it.key, minor), Gates()[it.key]
	first := Oldest + slices.IndexFunc(cells, func(cell string) bool { return gateState(cell).exists() })
	switch {
	case cells == nil && minor > lastMeasured:
		c.report(problem.KubeletUnchecked, it, "%s is not a feature gate up to 1.%d. The kubelet exits on a gate that it does not know.%s", problem.Clip(it.key), lastMeasured, problem.Suggest(it.key, maps.Keys(Gates())))
	case cells == nil:
		c.report(problem.KubeletGate, it, "The kubelet of %s has no feature gate %q, and exits on it.%s", c.Version, problem.Clip(it.key), problem.Suggest(it.key, maps.Keys(Gates())))
	case minor < first:
		c.report(problem.KubeletGate, it, "The feature gate %s came with Kubernetes 1.%d. The kubelet of %s exits on it.", it.key, first, c.Version)
	case !state.exists():
		c.report(problem.KubeletGate, it, "The feature gate %s is gone from Kubernetes %s, and the kubelet exits on it. Remove it.", it.key, c.Version)
	case state.locked() && it.Kind == value.Bool && it.IsTrue() != state.on():
		c.report(problem.KubeletGate, it, "In Kubernetes %s the feature gate %s is locked to %t. Remove it.", c.Version, it.key, state.on())
	case state.locked() && minor > lastMeasured:
		c.report(problem.KubeletUnchecked, it, "The feature gate %s was locked in 1.%d, and may be gone from %s. Setting it changes nothing, so remove it.", it.key, lastMeasured, c.Version)
	}
}

// gate is the value of a feature gate on the node. One that the version lacks counts as on.
func (c *checker) gate(name string) item {
	it := c.key(FeatureGates, name)
	if it.MayBeSet() {
		return it
	}
	state := gateIn(name, c.Version.Minor)
	for stage, all := range map[string]string{"alpha": "AllAlpha", "beta": "AllBeta"} {
		if sweep := c.key(FeatureGates, all); sweep.MayBeSet() && strings.HasPrefix(string(state), stage) {
			return sweep
		}
	}
	it.Value = value.Boolean(state.on() || !state.exists())
	return it
}

// needs reports a setting whose gate is off, with the code for what the kubelet then does.
func (c *checker) needs(it item, name string, code *problem.Code) {
	gate := c.gate(name)
	switch {
	case !gate.IsFalse():
	case gate.entry == nil && c.Version.Minor > lastMeasured:
		c.report(problem.KubeletUnchecked, it, "%s needed the feature gate %s in 1.%d. If it still does, turn the gate on in kubelet.feature_gates.", it.name(), name, lastMeasured)
	case it.entry == nil:
		c.report(code, gate, "With the feature gate %s off, the kubelet refuses %s. Leave the gate on, or change that setting.", name, it)
	default:
		c.report(code, it, "%s needs the feature gate %s, which is off. Set kubelet.feature_gates = { %[2]s = true }.", it, name)
	}
}
