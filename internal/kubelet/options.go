package kubelet

import (
	"maps"
	"slices"
	"strconv"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// option has the minor versions in which a policy option appeared, left alpha, and left beta.
type option struct{ since, beta, stable int }

const never = 1000

// cpuOptions is from pkg/kubelet/cm/cpumanager/policy_options.go.
var cpuOptions = map[string]option{
	"full-pcpus-only":                  {stable: 33},
	"distribute-cpus-across-numa":      {beta: 33, stable: never},
	"align-by-socket":                  {beta: never, stable: never},
	"distribute-cpus-across-cores":     {since: 31, beta: never, stable: never},
	"strict-cpu-reservation":           {since: 32, beta: 33, stable: 35},
	"prefer-align-cpus-by-uncorecache": {since: 32, beta: 34, stable: 36},
}

// exclusiveCPUOptions are the pairs that the same file refuses.
var exclusiveCPUOptions = map[string][]string{
	"distribute-cpus-across-cores":     {"full-pcpus-only", "distribute-cpus-across-numa"},
	"prefer-align-cpus-by-uncorecache": {"distribute-cpus-across-cores", "distribute-cpus-across-numa"},
}

// topologyOptions is from pkg/kubelet/cm/topologymanager/policy_options.go.
var topologyOptions = map[string]option{
	"prefer-closest-numa-nodes": {stable: 32},
	"max-allowable-numa-nodes":  {since: 31, beta: 31, stable: 35},
}

func optionsOf(table map[string]option) lister {
	return func(version Version) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(table)), func(name string) bool { return table[name].since > version.Minor })
	}
}

func (c *checker) checkOption(it item, table map[string]option, manager string) bool {
	names, minor := optionsOf(table)(c.Version), c.Version.Minor
	o, known := table[it.key]
	switch {
	case !known && c.Version.IsNewer():
		c.report(c.Version.unlisted(it.key, slices.Values(names), problem.KubeletValue), it, "%q is not an option up to 1.%d.%s", problem.Clip(it.key), Newest, problem.Suggest(it.key, slices.Values(names)))
		return false
	case !c.hasKey(it, "an option in this version", names...):
		return false
	case minor < o.beta:
		c.needs(it, manager+"PolicyAlphaOptions", problem.KubeletGateNeeded)
	case minor < o.stable:
		c.needs(it, manager+"PolicyBetaOptions", problem.KubeletGateNeeded)
	}
	return true
}

func isEnabled(it item) bool {
	on, _ := strconv.ParseBool(it.Text)
	return on
}

func (c *checker) checkBoolean(it item) {
	if _, err := strconv.ParseBool(it.Text); err != nil {
		c.bad(it, `is not "true" or "false".`)
	}
}

func checkCPUOption(c *checker, it item) {
	if policy := c.get(CPUManagerPolicy); policy.Text == "none" {
		c.clash(it, policy, `Options need cpu_manager_policy = "static".`)
	}
	if !c.checkOption(it, cpuOptions, "CPUManager") {
		return
	}
	c.needs(it, "CPUManagerPolicyOptions", problem.KubeletGateNeeded)
	c.checkBoolean(it)
	if !isEnabled(it) {
		return
	}
	for _, name := range exclusiveCPUOptions[it.key] {
		if other := c.key(CPUManagerPolicyOptions, name); isEnabled(other) {
			c.clash(it, other, "Keep one of them.")
		}
	}
	if topology := c.get(TopologyManagerPolicy); it.key == "align-by-socket" && topology.Text == "single-numa-node" {
		c.clash(it, topology, "Keep one of them.")
	}
}

func checkTopologyOption(c *checker, it item) {
	policy := c.get(TopologyManagerPolicy)
	if policy.IsUnknown() {
		return
	}
	if policy.Text == "none" {
		c.needs(it, "TopologyManagerPolicyOptions", problem.KubeletGateNeeded)
		c.report(problem.Lost.With(policy.entry.Origin()), it, "The kubelet reads no topology options with %s. Set another policy.", policy)
		return
	}
	if !c.checkOption(it, topologyOptions, "TopologyManager") {
		return
	}
	c.needs(it, "TopologyManagerPolicyOptions", problem.KubeletGateNeeded)
	if it.key != "max-allowable-numa-nodes" {
		c.checkBoolean(it)
		return
	}
	if n, err := strconv.Atoi(it.Text); err != nil || n < 8 {
		c.bad(it, "is not a whole number from 8.")
	}
}
