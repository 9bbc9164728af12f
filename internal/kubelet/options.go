package kubelet

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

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
	numaStrategy:                {since: 38, beta: never, stable: never},
	numaWeights:                 {since: 38, beta: never, stable: never},
}

const numaStrategy, numaWeights = "numa-allocation-strategy", "numa-score-weights"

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
	switch it.key {
	case "max-allowable-numa-nodes":
		if n, err := strconv.Atoi(it.Text); err != nil || n < 8 {
			c.bad(it, "is not a whole number from 8.")
		}
	case numaStrategy:
		oneOf("none", "most-allocated", "least-allocated").judge(c, it)
	case numaWeights:
		c.checkNUMAWeights(it)
	default:
		c.checkBoolean(it)
	}
}

// checkNUMAWeights follows parseNUMAScoreWeights in pkg/kubelet/cm/topologymanager/policy_options.go.
func (c *checker) checkNUMAWeights(it item) {
	var seen []string
	for pair := range strings.SplitSeq(it.Text, ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		name, number, _ := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		switch weight, err := strconv.Atoi(strings.TrimSpace(number)); {
		case err != nil || weight < 0 || weight > 100:
			c.bad(it, `is not a list of weights from 0 to 100, such as "cpu=3,memory=1".`)
		case !isScored(name):
			c.bad(it, "names %q, which is not cpu, memory, hugepages-SIZE or an extended resource such as nvidia.com/gpu.", problem.Clip(name))
		case slices.Contains(seen, name):
			c.bad(it, "has %q twice.", problem.Clip(name))
		}
		seen = append(seen, name)
	}
	if strategy := c.key(TopologyManagerPolicyOptions, numaStrategy); seen != nil && (strategy.IsNull() || strategy.Text == "none") {
		c.report(problem.Lost, it, "%s applies only with a %s. Set one.", numaWeights, numaStrategy)
	}
}

// isScored follows isValidResourceName in that file, and IsExtendedResourceName in pkg/apis/core/helper/helpers.go.
func isScored(name string) bool {
	switch {
	case strings.HasPrefix(name, "requests."):
		return false
	case name == "cpu" || name == "memory" || strings.HasPrefix(name, hugePages):
		return true
	}
	isNative := !strings.Contains(name, "/") || strings.Contains(name, "kubernetes.io/")
	return !isNative && len(content.IsLabelKey("requests."+name)) == 0
}
