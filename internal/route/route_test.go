package route_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/route"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const settings = `
labels: {a: b}
taint: [{key: c, effect: NoSchedule}]
kubelet: {max_pods: 50, registry_pull_qps: 7, flags: [--node-labels=as=flag]}`

// routed merges a node whose target honours everything, and returns what is left for its user data too.
func routed(t *testing.T, layers ...string) (r route.Routed, left []string) {
	t.Helper()
	n := testkit.NewNode(t, testkit.StockImage(), layers...)
	ways := &route.Ways{ModuleInputs: map[node.Mode]map[string]route.Output{node.EKS: {route.ExtraArgs: route.Rendered}}}
	way := route.New(n, ways, func(node.Mode, string) bool { return true })
	n.ReadKubelet()
	n.Set.Resolve(setting.Policy{LeavesToParty: way.Leaves})
	for _, e := range n.Set.Pending() {
		left = append(left, e.Name.String())
	}
	slices.Sort(left)
	return way.Lower(n.Kubelet.Lower(kubelet.Profile{})), left
}

func TestEachModeTakesWhatItOwns(t *testing.T) {
	for layer, want := range map[string][]string{
		"{bootstrapped_by: karpenter, route: true}": {"kubelet.registry_pull_qps", `labels["as"]`},
		"{bootstrapped_by: eks, route: true}":       {"kubelet.max_pods", "kubelet.registry_pull_qps", `labels["as"]`},
		"{bootstrapped_by: module, route: true}":    {"kubelet.max_pods", "kubelet.registry_pull_qps", `labels["a"]`, `labels["as"]`, `taint["c"]`},
	} {
		_, left := routed(t, settings, layer)
		testkit.Equal(t, layer, left, want)
	}
}

func TestRoutedSettingsAreInThePartysOwnWords(t *testing.T) {
	document := value.Fields{"rendered": value.Str("text")}
	r, _ := routed(t, settings, "{bootstrapped_by: karpenter, route: true}")
	testkit.Contains(t, r.Outputs(document)["karpenter"].JSON(), `"maxPods":50`, `"userData":"text"`, `"a":"b"`, `"effect":"NoSchedule"`)
	r, _ = routed(t, settings, "{bootstrapped_by: eks, route: true}")
	testkit.Contains(t, r.Outputs(document)["node_group"].JSON(), `"bootstrap_extra_args":"text"`, `"a":"b"`, `"effect":"NO_SCHEDULE"`)
}

func TestANodeGroupHasItsOwnLimits(t *testing.T) {
	var taints []string
	for i := range 51 {
		taints = append(taints, fmt.Sprintf("{key: k%d, effect: NoSchedule}", i))
	}
	r, _ := routed(t, "{bootstrapped_by: eks, route: true}", "taint: ["+strings.Join(taints, ",")+"]")
	r.Check()
	testkit.ExpectOn(t, r.Node, "value-invalid There are 51")
}
