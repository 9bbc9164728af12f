package kubeadm

import (
	"math"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
)

// environmentFiles are where the packages' unit finds KUBELET_EXTRA_ARGS, which it puts after kubeadm's own flags
// (kubernetes/release, cmd/krel/templates/latest/kubeadm/10-kubeadm.conf).
var environmentFiles = []string{"/etc/default/kubelet", "/etc/sysconfig/kubelet"}

var setsExtraArgs = unit.Assignments(hostos.ExtraArgs)

func lastFlags(c timeline.Change) (flags string) {
	for _, assignment := range systemd.FileVariables(c.Content) {
		if line, ok := strings.CutPrefix(assignment, "KUBELET_EXTRA_ARGS="); ok {
			flags = line
		}
	}
	return flags
}

// withdrawUndone leaves a clash with those flags to checkLastFlags, since a conflict would advise an override.
func (b *builder) withdrawUndone() {
	for _, c := range timeline.From(b.Timeline.Changes(environmentFiles...), timeline.ExistingData) {
		for _, e := range unit.UndoneByFlags(b.Node, lastFlags(c), b.Set.From(setting.Input)) {
			b.Set.Forget(setting.Existing, e.Key)
		}
	}
}

func (l *lowered) checkLastFlags() {
	for _, c := range l.Timeline.Changes(environmentFiles...) {
		if c.Content == shell.Computed {
			hostfile.CheckGenerated(l.Node, nil, []timeline.Change{c})
		}
		if c.Source != timeline.ExistingData { // for their own mistakes
			own := kubelet.Settings{Set: &setting.Set{Problems: l.Problems}, Version: l.Kubelet.Version}
			own.ReadFlags(kubelet.Words(lastFlags(c), c.At, l.Problems), setting.Existing)
		}
		if !l.kubeletIsBeside() {
			unit.CheckLastFlags(l.Node, lastFlags(c), c)
		}
		unit.CheckFlagsOverFile(l.Node, l.kubelet, lastFlags(c), c)
	}
	unit.CheckDropInsOverFile(l.Node, l.kubelet)
	// The drop-in is found by a flag, and beats the kubelet's main config.
	asFlags := l.FirstNew(kubelet.Flags, kubelet.Labels, kubelet.Fields)
	if l.kubeletIsBeside() {
		l.work.CheckAppended(l.kubelet.Delivery)
		asFlags = nil
	} else {
		unit.CheckKubeletDropIns(l.Node, "KUBELET_KUBEADM_ARGS", asFlags)
	}
	l.checkDropIn()
	unit.CheckUnreadVariables(l.Node, setsExtraArgs, func(variable string) bool {
		return l.unseen != nil || l.ExistingIsUnknown() || unit.KubeletMayGet(l.Node, variable, environmentFiles...)
	}, "The kubelet's unit takes it only from "+strings.Join(environmentFiles, " or ")+". "+target.UseKubeletBlock)
	// kubeadm writes these two, so only what comes after it counts.
	late := func(file string) []timeline.Change {
		if l.call == nil {
			return timeline.From(l.Timeline.Changes(file), timeline.ScriptBlock)
		}
		return timeline.After(l.Timeline.Changes(file), l.call.Step)
	}
	hostfile.CheckGenerated(l.Node, nil, late(kubeletConfig))
	hostfile.CheckGenerated(l.Node, asFlags, late(kubeletFlags))
	bootstrap := math.MaxInt
	if l.call != nil {
		bootstrap = l.call.Step
	}
	if l.unseen == nil {
		hostfile.CheckRegenerated(l.Node, bootstrap)
	}
}
