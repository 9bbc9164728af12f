package work

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"

	_ "embed"
)

// for the scripts

// A kubelet gives its Node labels and taints only as it creates it (kubernetes, pkg/kubelet/kubelet_node_status.go), so a
// rebuilt host would keep the old ones. The script runs once the node has joined, and with each host script. It notes in two
// annotations which ones are the configuration's, to remove those that are no longer asked for.
var (
	//go:embed labels.sh
	labelsScript string
	//go:embed taints.sh
	taintsScript string
)

// The program may end before the kubelet has registered.
const awaitNode = `for _ in {1..30}; do ! k get "$node" >/dev/null 2>&1 || break; sleep 2; done
`

// A Node takes a provider ID once (kubernetes, pkg/apis/core/validation/validation.go, ValidateNodeUpdate).
const checkProviderID = `case $(k get "$node" -ojsonpath='{.spec.providerID}') in
%s) ;;
'') change patch "$node" -p %s ;;
*) echo "The Node has another provider ID. As the cluster's administrator, run: kubectl delete $node. Then restart the kubelet." && exit 1 ;;
esac
`

// NodeCheck is what a target adds to the script that compares the Node with the configuration.
type NodeCheck struct {
	// KubeletLogin and AdminLogin are kubeconfigs. Only a control plane has the second.
	KubeletLogin, AdminLogin string
	// First is bash that runs before anything else.
	First string
	// Taints are wanted beside the kubelet's, and Unwanted are to be removed.
	Taints, Unwanted []string
	// IsAroundCall is true if the existing data runs the program.
	IsAroundCall bool
}

// Asked lists the settings that are certain to be this node's. Those of someone else's call may be for another.
func (w *Work) Asked(isAroundCall bool, key ...string) []*setting.Entry {
	return slices.DeleteFunc(w.n.Set.Under(key...), func(e *setting.Entry) bool {
		isAsked := w.n.Set.Has(setting.Input, e.Key) || e.IsPending()
		return !e.Value.IsKnown() || (isAroundCall && !isAsked)
	})
}

// AddNodeCheck adds that script.
func (w *Work) AddNodeCheck(check NodeCheck) {
	var labels []string
	for _, e := range w.Asked(check.IsAroundCall, kubelet.Labels) {
		labels = append(labels, e.Leaf()+"="+e.Value.Text)
	}
	taints := w.lastingTaints(check)
	// Beside someone else's call room is short, and a unit tries again anyway.
	await := awaitNode
	isLight := check.IsAroundCall && !w.ChangesHost()
	if isLight {
		await = ""
	}
	list := func(words []string) string { return shell.Quote(strings.Join(words, " ")) }
	script := strictBash + "mode=${1:-boot} labels=" + list(labels) + " own=" + shell.Quote(check.KubeletLogin) + "\n" + check.First
	script += strings.Replace(labelsScript, "@AWAIT@\n", await, 1)
	for _, e := range w.Asked(check.IsAroundCall, kubelet.ProviderID.Key()...) {
		if !e.Value.ComesAtBoot() {
			var patch value.Value
			patch.Put(e.Value, "spec", "providerID")
			script += fmt.Sprintf(checkProviderID, shell.Quote(e.Value.Text), shell.Quote(patch.JSON()))
		}
	}
	forTaints := "taints=" + list(taints) + " unwanted=" + list(check.Unwanted) + " admin=" + shell.Quote(check.AdminLogin) + "\n" + taintsScript
	if isLight && taints == nil && check.Unwanted == nil {
		w.moreForNode = Compact(forTaints)
	} else {
		script += forTaints
	}
	w.Joined = w.Numbered(hostos.Home + "/node")
	w.AddProgram(w.Joined, Compact(script))
}

// lastingTaints leaves out those that an agent removes.
func (w *Work) lastingTaints(check NodeCheck) (taints []string) {
	for _, e := range w.Asked(check.IsAroundCall, kubelet.Taints) {
		taint := kubelet.TaintOf(e)
		if !w.n.StartupOf(e).Or(value.Boolean(node.IsUsuallyStartup(taint.Key))).IsTrue() {
			taints = append(taints, taint.String())
		}
	}
	for _, taint := range check.Taints {
		if !slices.Contains(taints, taint) {
			taints = append(taints, taint)
		}
	}
	return taints
}
