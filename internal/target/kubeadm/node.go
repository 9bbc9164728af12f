package kubeadm

import (
	"fmt"
	"path"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// The kubelet reads only the last --config-dir, and an image may give one that no plan sees.
const checkDropInDir = `if [ "$mode" = boot ] && other=$(tr '\0' '\n' <"/proc/$(systemctl show --value -p MainPID kubelet)/cmdline" | grep -e --config-dir= | grep -vxF -e %s); then
  echo "The host gives the kubelet $other too, and it reads only one such folder. Put that flag in kubelet.flags."
  exit 1
fi 2>/dev/null
`

func (l *lowered) lowerNode() {
	check := work.NodeCheck{KubeletLogin: "/etc/kubernetes/kubelet.conf", AdminLogin: "/etc/kubernetes/admin.conf", IsAroundCall: l.startsItself()}
	for _, e := range l.work.Asked(l.startsItself(), name, "control_plane_taint") {
		if e.Value.IsFalse() && l.role != roleWorker {
			check.Unwanted = []string{ControlPlaneTaint.String()}
		} else if e.Value.IsTrue() && l.role != roleWorker {
			check.Taints = []string{ControlPlaneTaint.String()}
		}
	}
	if l.dropIn != "" {
		check.First = fmt.Sprintf(checkDropInDir, shell.Quote("--config-dir="+path.Dir(l.dropIn)))
	}
	l.work.AddNodeCheck(check)
}
