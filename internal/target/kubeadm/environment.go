package kubeadm

import (
	"math"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// environmentFiles are where the packages' unit finds KUBELET_EXTRA_ARGS, which it puts after kubeadm's own flags
// (kubernetes/release, cmd/krel/templates/latest/kubeadm/10-kubeadm.conf).
var environmentFiles = []string{"/etc/default/kubelet", "/etc/sysconfig/kubelet"}

func lastFlags(c node.Change) (flags string) {
	for _, assignment := range systemd.FileVariables(c.Content) {
		if line, ok := strings.CutPrefix(assignment, "KUBELET_EXTRA_ARGS="); ok {
			flags = line
		}
	}
	return flags
}

// withdrawUndone leaves a clash with those flags to checkLastFlags, since a conflict would advise an override.
func (b *builder) withdrawUndone() {
	for _, c := range node.From(b.Changes(environmentFiles...), node.ExistingData) {
		for _, e := range b.UndoneByFlags(lastFlags(c), b.Set.From(setting.Input)) {
			b.Set.Forget(setting.Existing, e.Key)
		}
	}
}

func (b *builder) checkLastFlags() {
	for _, c := range b.Changes(environmentFiles...) {
		if c.Content == shell.Computed {
			b.CheckGenerated(nil, []node.Change{c})
		}
		if c.Source != node.ExistingData { // for their own mistakes
			own := kubelet.Settings{Set: &setting.Set{Problems: b.Problems}, Version: b.Kubelet.Version}
			own.ReadFlags(kubelet.Words(lastFlags(c), c.At, b.Problems), setting.Existing)
		}
		b.CheckLastFlags(lastFlags(c), c)
	}
	asFlags := b.FirstPending(kubelet.Flags, kubelet.Labels)
	b.CheckKubeletUnit("KUBELET_KUBEADM_ARGS", asFlags)
	// kubeadm writes these two, so only what comes after it counts.
	late := func(file string) []node.Change {
		if b.call == nil {
			return node.From(b.Changes(file), node.ScriptBlock)
		}
		return node.After(b.Changes(file), b.call.Step)
	}
	b.CheckGenerated(b.FirstPending(kubelet.Fields), late(kubeletConfig))
	b.CheckGenerated(asFlags, late(kubeletFlags))
	bootstrap := math.MaxInt
	if b.call != nil {
		bootstrap = b.call.Step
	}
	b.CheckRegenerated(bootstrap)
}
