package work

import "fmt"

// NeedsRunner is false where the existing data starts the node, and only the kubelet's settings are added. The runner
// would be many times their size.
func (w *Work) NeedsRunner(start Start) bool {
	installs := w.commandsOf(Install) != ""
	return !start.IsAroundCall() || HasRunner(w.n) || w.ChangesHost() || installs
}

// The kubelet wants the unit until it has succeeded. It enables the services, which kubeadm only starts.
const (
	joinedUnit     = "nodeconfig-joined"
	joinedUnitText = `[Service]
ExecStartPre=-systemctl enable %[1]s
ExecStartPre=-systemctl enable %[2]s
ExecStart=sh -c '%[3]s && systemctl disable %%n'
Restart=on-failure
RestartSec=10
[Install]
WantedBy=%[1]s.service
`
)

// LightPlan is for work that needs no runner: one script before the existing data's call, and a unit for afterwards.
func (w *Work) LightPlan(start Start) *Plan {
	plan, script := w.newPlan(start), w.Numbered(firstDir)
	plan.Units = []Unit{{joinedUnit + ".service", fmt.Sprintf(joinedUnitText, w.n.Image.Kubelet, w.n.Image.Runtime, w.Joined)}}
	plan.addSteps(script, w.Rewrites(0)+w.commandsOf(First, Setup, Last)+"systemctl enable "+joinedUnit+"\n")
	w.addRecord(plan, start)
	plan.Entry = &Entry{Start: start, Before: script + "\n"}
	return plan
}
