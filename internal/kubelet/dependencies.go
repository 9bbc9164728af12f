package kubelet

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/measured"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

//go:embed tables/dependencies.tsv
var dependencyTable string

// Dependencies has the gates that must be on while another is (component-base, featuregate/feature_gate.go).
var Dependencies = sync.OnceValue(func() measured.Table { return measured.Read(dependencyTable) })

// unmet is a gate that a source has set, and the gates that would need the same value.
type unmet struct {
	cause  item
	others []string
}

// fix is the entries that feature_gates lacks.
func (u unmet) fix() string {
	assignment := " = " + u.cause.Text
	return strings.Join(slices.Sorted(slices.Values(u.others)), assignment+", ") + assignment
}

// checkDependencies reports a gate that is on while one that it needs is off.
func (c *checker) checkDependencies() {
	if len(c.Set.Under(FeatureGates.key...)) == 0 || c.Profile.NoGates {
		return
	}
	found := c.findUnmet(c.gate)
	for _, u := range found {
		switch {
		case u.cause.IsFalse():
			c.report(problem.KubeletGateNeeded, u.cause, "With %s the kubelet exits, because gates that are on need what it turns off. Remove it, or add %s.", u.cause, u.fix())
		case c.Version.IsNewer():
			c.report(problem.Doubt{Code: problem.KubeletUnchecked}, u.cause, "In 1.%d, %s needed gates that are off by default. If it still does, add %s.", Newest, u.cause, u.fix())
		default:
			c.report(problem.KubeletGateNeeded, u.cause, "With %s the kubelet exits, because it needs gates that are off. Add %s.", u.cause, u.fix())
		}
	}
	// The kubelet judges its command line alone before it reads a file (cmd/kubelet/app/server.go).
	if len(found) == 0 && c.gatesTravelAsFlag() && !c.Set.WaitsForApply(FeatureGates.key...) {
		for _, u := range c.findUnmet(c.gateOnCommandLine) {
			c.report(problem.KubeletGateNeeded, u.cause, "The kubelet first judges the gates on its command line alone, and exits on %s. Move %s from the existing config to the flag --feature-gates.", u.cause, u.fix())
		}
	}
}

// gateOnCommandLine leaves out what only a config file sets. New gates are on it.
func (c *checker) gateOnCommandLine(name string) item {
	return c.gateAmong(name, func(name string) item {
		it := c.key(FeatureGates, name)
		isOnCommandLine := it.entry != nil && (it.entry.FromFlag || it.entry.IsPending())
		if !it.IsUnknown() && !isOnCommandLine {
			it.Value, it.entry = value.Value{}, nil
		}
		return it
	})
}

// findUnmet blames the gate that is off if a source turned it off, and otherwise the one that needs it.
func (c *checker) findUnmet(gate func(name string) item) []unmet {
	needs, neededBy := map[string][]string{}, map[string][]string{}
	for name, list := range Dependencies().Column(c.Version.Minor) {
		for needed := range strings.SplitSeq(list, ",") {
			needs[name], neededBy[needed] = append(needs[name], needed), append(neededBy[needed], name)
		}
	}
	found := map[string]unmet{}
	var follow func(cause item, name string, edges map[string][]string)
	follow = func(cause item, name string, edges map[string][]string) {
		for _, other := range edges[name] {
			it, others := gate(other), found[cause.key].others
			if it.Kind == value.Bool && it.IsTrue() != cause.IsTrue() && !slices.Contains(others, other) {
				found[cause.key] = unmet{cause, append(others, other)}
				follow(cause, other, edges)
			}
		}
	}
	for name, list := range needs {
		for _, needed := range list {
			on, off := gate(name), gate(needed)
			if !on.IsTrue() || !off.IsFalse() {
				continue
			}
			if off.entry != nil {
				follow(off, needed, neededBy)
			} else {
				follow(on, name, needs)
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b unmet) int { return strings.Compare(a.cause.key, b.cause.key) })
}
