package kubeadm

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// A kubelet gives its Node labels and taints only as it creates it (pkg/kubelet/kubelet_node_status.go), so a rebuilt
// host would keep the old ones. The script runs once the node has joined, and with each host script. It notes in two
// annotations which ones are the configuration's, to remove those that are no longer asked for.
var (
	//go:embed labels.sh
	labelsScript string
	//go:embed taints.sh
	taintsScript string
)

// kubeadm may end before the kubelet has registered.
const awaitNode = `for _ in {1..30}; do ! k get "$node" >/dev/null 2>&1 || break; sleep 2; done
`

// The kubelet reads only the last --config-dir, and an image may give one that no plan sees.
const checkDropInDir = `if [ "$mode" = boot ] && other=$(tr '\0' '\n' <"/proc/$(systemctl show --value -p MainPID kubelet)/cmdline" | grep -e --config-dir= | grep -vxF -e %s); then
  echo "The host gives the kubelet $other too, and it reads only one such folder. Put that flag in kubelet.flags."
  exit 1
fi 2>/dev/null
`

// A Node takes a provider ID once (pkg/apis/core/validation/validation.go, ValidateNodeUpdate).
const checkProviderID = `case $(k get "$node" -ojsonpath='{.spec.providerID}') in
%s) ;;
'') change patch "$node" -p %s ;;
*) echo "The Node has another provider ID. As the cluster's administrator, run: kubectl delete $node. Then restart the kubelet." && exit 1 ;;
esac
`

func (l *lowered) lowerNode() {
	var labels, taints, unwanted []string
	for _, e := range l.ownEntries(kubelet.Labels) {
		labels = append(labels, e.Leaf()+"="+e.Value.Text)
	}
	for _, e := range l.ownEntries(kubelet.Taints) {
		taint := kubelet.TaintOf(e)
		if !l.StartupOf(e).Or(value.Boolean(node.IsUsuallyStartup(taint.Key))).IsTrue() {
			taints = append(taints, taint.String())
		}
	}
	for _, e := range l.ownEntries(name, "control_plane_taint") {
		if e.Value.IsFalse() && l.role != roleWorker {
			unwanted = append(unwanted, ControlPlaneTaint.String())
		} else if e.Value.IsTrue() && l.role != roleWorker && !slices.Contains(taints, ControlPlaneTaint.String()) {
			taints = append(taints, ControlPlaneTaint.String())
		}
	}
	// Beside someone else's call room is short, and a unit tries again anyway.
	await := awaitNode
	isLight := l.startsItself() && !l.work.ChangesHost()
	if isLight {
		await = ""
	}
	list := func(words []string) string { return shell.Quote(strings.Join(words, " ")) }
	script := "#!/bin/bash\nset -euo pipefail\nmode=${1:-boot} labels=" + list(labels) + "\n"
	if l.dropIn != "" {
		script += fmt.Sprintf(checkDropInDir, shell.Quote("--config-dir="+path.Dir(l.dropIn)))
	}
	script += strings.Replace(labelsScript, "@AWAIT@\n", await, 1)
	for _, e := range l.ownEntries(kubelet.ProviderID.Key()...) {
		if !e.Value.ComesAtBoot() {
			var patch value.Value
			patch.Put(e.Value, "spec", "providerID")
			script += fmt.Sprintf(checkProviderID, shell.Quote(e.Value.Text), shell.Quote(patch.JSON()))
		}
	}
	forTaints := "taints=" + list(taints) + " unwanted=" + list(unwanted) + "\n" + taintsScript
	if isLight && taints == nil && unwanted == nil {
		l.moreForNode = work.Compact(forTaints)
	} else {
		script += forTaints
	}
	l.work.Joined = l.work.Numbered(hostos.Home + "/node")
	l.work.AddProgram(l.work.Joined, work.Compact(script))
}

// ownEntries lists the settings that are certain to be this node's. Those of someone else's call may be for another.
func (l *lowered) ownEntries(key ...string) []*setting.Entry {
	return slices.DeleteFunc(l.Set.Under(key...), func(e *setting.Entry) bool {
		isAsked := l.Set.Has(setting.Input, e.Key) || e.IsPending()
		return !e.Value.IsKnown() || (l.startsItself() && !isAsked)
	})
}
