package kubeadm

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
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

func (l *lowered) checkLastFlags() {
	for _, c := range l.Changes(environmentFiles...) {
		if c.Content == shell.Computed {
			l.CheckGenerated(nil, []node.Change{c})
		}
		if c.Source != node.ExistingData { // for their own mistakes
			own := kubelet.Settings{Set: &setting.Set{Problems: l.Problems}, Version: l.Kubelet.Version}
			own.ReadFlags(kubelet.Words(lastFlags(c), c.At, l.Problems), setting.Existing)
		}
		if !l.kubeletIsBeside() {
			l.CheckLastFlags(lastFlags(c), c)
		}
		l.CheckFlagsOverFile(l.kubelet, lastFlags(c), c)
	}
	l.CheckUnitOverFile(l.kubelet)
	asFlags, inFile := l.FirstNew(kubelet.Flags, kubelet.Labels), l.FirstNew(kubelet.Fields)
	if l.kubeletIsBeside() {
		l.checkBeside()
		asFlags, inFile = nil, nil
	} else {
		l.CheckKubeletUnit("KUBELET_KUBEADM_ARGS", asFlags)
		l.checkOwnDropIns()
	}
	l.CheckVariables(func(variable string) bool {
		return variable != hostos.ExtraArgs || l.unseen != nil || l.ExistingIsUnknown() || l.UnitMayGet(variable, environmentFiles...)
	}, "The kubelet's unit takes it only from "+strings.Join(environmentFiles, " or ")+". "+target.UseKubeletBlock)
	// kubeadm writes these two, so only what comes after it counts.
	late := func(file string) []node.Change {
		if l.call == nil {
			return node.From(l.Changes(file), node.ScriptBlock)
		}
		return node.After(l.Changes(file), l.call.Step)
	}
	l.CheckGenerated(inFile, late(kubeletConfig))
	l.CheckGenerated(asFlags, late(kubeletFlags))
	bootstrap := math.MaxInt
	if l.call != nil {
		bootstrap = l.call.Step
	}
	if l.unseen == nil {
		l.CheckRegenerated(bootstrap)
	}
}

// checkOwnDropIns reports an override that goes in a patch, and that a drop-in of the existing data then undoes.
func (b *builder) checkOwnDropIns() {
	if !b.Kubelet.OwnDropIns {
		return
	}
	dropIns := b.Changes(path.Clean(b.Set.Value(kubelet.Flags, "config-dir").Text) + "/")
	for _, e := range b.Set.Pending(kubelet.Fields) {
		hasKey := func(c node.Change) bool { return strings.Contains(c.Content, e.Key[1]) }
		if i := slices.IndexFunc(dropIns, hasKey); i >= 0 && b.Set.Has(setting.Existing, e.Key) {
			e.Report(b.Problems, problem.Overwritten, "The kubelet reads %s last, and that sets this too. Remove one of them.", dropIns[i].Path)
		}
	}
}
