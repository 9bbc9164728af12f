package kubeadm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// lowerKubelet gives the kubelet its flags through kubeadm's config, and its other settings in a drop-in. kubeadm upgrade
// writes the main config again from the cluster's, and keeps the flags (phases/upgrade/postupgrade.go).
func (l *lowered) lowerKubelet() {
	config, delivery := l.kubelet.Config.Clone(), l.kubelet.Delivery
	health := value.MapOf(nil)
	for _, field := range healthFields {
		// The cluster's config may have the init node's.
		if l.role != roleInit && l.config == nil && l.call == nil && l.Set.Get(field.Key()...) == nil {
			config.Put(field.Default(), field.Keys()...)
		}
		if v := config.Get(field.Keys()...); v.MayBeSet() {
			health.Put(v, field.Keys()...)
		}
	}
	if !health.IsEmpty() { // kubeadm waits for the kubelet where its own file says
		l.work.AddFile(l.kubeletPatchPath(), health.JSON()+"\n", hostos.Private)
	}
	// runc is given this driver, and the cluster's config may have the other.
	if l.role != roleInit && l.runtime.RuncDriver().MayBeSet() && l.preparesHost() && l.Set.Get(kubelet.CgroupDriver.Key()...) == nil {
		config.Put(base[kubelet.CgroupDriver], kubelet.CgroupDriver.Keys()...)
	}
	for _, flag := range l.addDropIn(config) {
		name, dir, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		delivery.Flags = append(slices.Clip(delivery.Flags), kubelet.Arg{Name: name, Value: dir})
	}
	l.extraArgs = KubeletArgs(l.existingArgs, delivery)
	if words := l.flagWords(delivery); words != nil {
		l.work.AddFile(l.work.Numbered(work.FlagsDir), " "+strings.Join(words, " ")+"\n", hostos.Private)
	}
}

// flagWords has the new flags as kubeadm writes them into the kubelet's variable, so that a host script can find them there (phases/kubelet/flags.go).
func (l *lowered) flagWords(d kubelet.Delivery) (words []string) {
	for _, a := range d.Flags {
		a.Value = l.extraArgs.Get(a.Name).Text
		if !slices.Contains(words, a.String()) {
			words = append(words, a.String())
		}
	}
	if l.role == roleWorker { // a control plane's taints go through the API
		words = append(words, kubelet.Delivery{Taints: d.Taints}.CommandLine()...)
	}
	return words
}

// addDropIn writes the settings where the kubelet looks for drop-ins, and returns the flag that it needs for that.
func (l *lowered) addDropIn(config value.Value) (flags []string) {
	if config.IsEmpty() {
		return nil
	}
	l.dropIn = l.work.Numbered(unit.KubeletDropIns) + ".conf"
	if own := l.ownDropInDir(); own != "" {
		l.dropIn = l.FreePath(own + "/zz-nodeconfig.conf")
	}
	return l.work.AddKubeletDropIn(l.dropIn, config, hostos.Private)
}

// ownDropInDir is the folder that the configuration names in --config-dir, or empty. The kubelet reads only one.
func (l *lowered) ownDropInDir() string {
	dir := l.Set.Value(kubelet.Flags, "config-dir").Text
	for _, c := range l.Timeline.Changes(environmentFiles...) {
		dir = cmp.Or(kubelet.LastValue(kubelet.Words(lastFlags(c), c.At, &problem.List{}), "config-dir"), dir)
	}
	if dir = path.Clean(dir); !path.IsAbs(dir) || shell.IsComputed(dir) || dir == unit.KubeletDropIns {
		return ""
	}
	return dir
}

// checkDropIn reports what would keep the kubelet from the drop-in, or undo a setting of it.
func (l *lowered) checkDropIn() {
	if l.kubelet.Config.IsEmpty() {
		return
	}
	if e := l.Set.Get(kubelet.Flags, "config-dir"); e != nil && e.Rank == setting.Existing && e.Value.IsUnknown() {
		unit.RefuseOwnFile(l.Node, "config-dir")
	}
	for _, c := range l.Timeline.Changes(path.Dir(l.dropIn) + "/") {
		if c.Path <= l.dropIn || path.Ext(c.Path) != ".conf" || l.MayChangeMore() {
			continue
		}
		config, _ := yaml.Parse(c.Content, 1)
		for _, e := range l.Set.Pending(kubelet.Fields) {
			if theirs := config.Get(e.Key[1:]...); theirs.MayBeSet() && !e.Is(theirs) {
				e.Report(l.Problems, problem.Overwritten, "The kubelet reads %s last, and that sets this too. Remove one of them.", c.Path)
			}
		}
	}
}

// withClusterKubelet lays the KubeletConfiguration of extra_config over the one that every node inherits. It has the
// values as they are merged, and so in their own types.
func (l *lowered) withClusterKubelet(shared value.Value) value.Value {
	hard := kubelet.EvictionHard
	hasThresholds := func() bool { return len(shared.Get(hard.Keys()...).Fields) > 0 }
	hadThresholds := hasThresholds()
	shared = shared.Clone()
	for _, e := range l.clusterKubeletEntries() {
		shared.Put(e.Value.Clone(), e.Key[1:]...)
	}
	// In the main config, a map of thresholds takes the place of all the defaults. An input keeps them, and a map of the existing data stays without.
	if hasThresholds() && !hadThresholds {
		for signal, threshold := range hard.DefaultIn(l.Kubelet.Version).Fields {
			shared.Put(shared.Get(append(hard.Keys(), signal)...).Or(threshold), append(hard.Keys(), signal)...)
		}
	}
	return shared
}

func (l *lowered) clusterKubeletEntries() []*setting.Entry {
	return slices.DeleteFunc(l.Set.Pending(kubelet.Fields), func(e *setting.Entry) bool {
		return l.role != roleInit || !slices.ContainsFunc(l.clusterKubelet, func(doc value.Cursor) bool { return doc.Get(e.Key[1:]...).MayBeSet() })
	})
}
