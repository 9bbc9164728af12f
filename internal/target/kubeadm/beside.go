package kubeadm

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// reason is why kubeadm's config is left as it is.
type reason struct {
	at  *problem.Path
	why string
}

// whyFixed is nil only if the config that kubeadm will read is known whole, or is the provider's to write.
func (b *builder) whyFixed() *reason {
	switch {
	case b.unseen != nil:
		return &reason{b.unseen, "runs a command that is worked out at boot"}
	case b.otherConfig() != nil:
		return &reason{b.otherConfig().At(), "is a kubeadm call that does not use the first call's config"}
	case b.config == nil && b.call != nil:
		return &reason{b.call.At(), "is a kubeadm call with no --config that the data holds"}
	case b.config == nil:
		return nil
	case !b.readable() || isTemplate(b.config.Content):
		return &reason{b.config.Origin(), "is filled in at boot"}
	case b.call == nil:
		return nil
	case b.Timeline.ContentAfter(b.config.Path, func(step int) bool { return step > b.reached() && step < b.call.Step }) != nil:
		return &reason{b.config.Origin(), "is written and used inside one file, template or sh -c"}
	}
	if editors, _ := b.Timeline.Calls(b.mayEditConfig); len(editors) > 0 {
		return &reason{editors[0].At(), "may edit the config"}
	}
	return nil
}

func (b *builder) otherConfig() *timeline.Call {
	i := slices.IndexFunc(b.calls, func(c timeline.Call) bool { return configOf(c.Call) != configOf(b.call.Call) })
	if i < 0 {
		return nil
	}
	return &b.calls[i]
}

// onlyRead are the programs that leave the content of a file alone, or whose changes to it are followed.
var onlyRead = strings.Fields("kubeadm cat tee echo printf chmod chown chgrp cp install ln ls stat test [ grep head tail diff sed yq logger sha256sum restorecon")

// mayEditConfig is true for any other program that is given the config between its writing and the call.
func (b *builder) mayEditConfig(c shell.Call) bool {
	if c.Step <= b.config.Step || c.Step >= b.call.Step || c.Followed || slices.Contains(onlyRead, c.Program()) {
		return false
	}
	return slices.ContainsFunc(c.Args(), func(arg string) bool { return c.Path(arg) == b.config.Path || strings.Contains(arg, b.config.Path) })
}

// kubeletIsBeside reports whether the kubelet's settings go by its unit and a drop-in, and not through kubeadm.
func (b *builder) kubeletIsBeside() bool { return b.fixed != nil || b.Kubelet.OwnConfig }

// throughKubeadm are the kubelet's fields that kubeadm has to know of (cmd/phases/init/waitcontrolplane.go, phases/kubelet/flags.go).
var throughKubeadm = append([]*kubelet.Field{kubelet.ContainerRuntimeEndpoint}, healthFields...)

// pendingInConfig lists the new settings that need kubeadm's config.
func (b *builder) pendingInConfig() []*setting.Entry {
	pending := b.Set.Pending(name)
	for _, e := range b.Set.Pending(node.Files) {
		if path.Dir(e.Leaf()) == b.patchesDir() {
			pending = append(pending, e)
		}
	}
	if !b.kubeletIsBeside() {
		return slices.Concat(pending, b.Set.Pending(kubelet.Fields), b.Set.Pending(kubelet.Flags), b.Set.Pending(kubelet.Labels), b.Set.Pending(kubelet.Taints))
	}
	for _, field := range throughKubeadm {
		pending = append(pending, b.Set.Pending(field.Key()...)...)
	}
	return pending
}

// changesConfig reports whether kubeadm's config has to be written.
func (b *builder) changesConfig() bool {
	needsFirstConfig := b.config == nil && !b.startsItself()
	return needsFirstConfig || len(b.pendingInConfig()) > 0
}

func (b *builder) profile() kubelet.Profile {
	p := Profile(b.isControlPlane())
	p.MainFile, p.DropIn = false, true
	p.JoinsTaints, p.ExistingIsMain = b.kubeletIsBeside(), !b.kubeletIsBeside()
	domain := b.Set.Value(key(clusterKind, "networking.dnsDomain")...)
	if b.flagged != nil {
		domain = domain.Or(b.flagged.Value(key(clusterKind, "networking.dnsDomain")...))
	}
	if domain.IsKnown() {
		p.Base = p.Base.With(kubelet.Values{kubelet.ClusterDomain: domain})
	}
	if b.Kubelet.OwnConfig {
		p.Base = nil
	}
	return p
}

// lowerBeside gives the kubelet its settings with no edit of anything that the existing data has.
func (l *lowered) lowerBeside() {
	l.work.AppendKubeletFlags(append(l.kubelet.CommandLine(), l.addDropIn(l.kubelet.Config)...))
}
