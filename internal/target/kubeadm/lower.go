package kubeadm

import (
	"path"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// NeedsNothing picks the cluster details, which are rendered under kubeadm's own keys, the taint that a control
// plane has anyway, and what the existing call's flags say already.
func (b *builder) NeedsNothing(e *setting.Entry) bool {
	if slices.Equal(e.Key, setting.Key{name, "control_plane_taint"}) {
		return e.Value.IsTrue() && !b.Set.Has(setting.Existing, e.Key)
	}
	if b.fixed != nil && e.Key[0] == name {
		isRoleOfInputOnly := e.Leaf() == "role" && !b.Set.Has(setting.Existing, e.Key)
		return isRoleOfInputOnly || b.isFlagged(e)
	}
	return e.Key[0] == node.Cluster
}

// lowered is the node as a plan for the runner.
type lowered struct {
	*builder
	kubelet *kubelet.Lowered
	// proxy and services are the listeners of kube-proxy and of the control plane.
	proxy, services []ports.Listener
	work            *work.Work
	// plan is everything that the node gets beyond the existing data.
	plan  *work.Plan
	start work.Start
	// extraArgs are the kubelet's, in kubeadm's config, and dropIn the file that has its other settings. Either may be empty.
	extraArgs value.Value
	dropIn    string
	// configFile is the text that kubeadm will read.
	configFile string
	// rewritten is the path of that file, if it is the existing data's and is written again.
	rewritten string
	// restartsRuntime is true if the plan has containerd read its config again.
	restartsRuntime bool
	// pointsAtConfig is true if the plan tells containerd's unit where that config is.
	pointsAtConfig bool
}

func (b *builder) Lower() target.Lowered {
	l := &lowered{
		builder:  b,
		kubelet:  b.Kubelet.Lower(b.profile()),
		proxy:    b.proxyListeners(),
		services: b.serviceListeners(),
	}
	l.work = work.CollectForRunner(b.Node, b.neededSysctls(l.kubelet))
	l.lowerInstall()
	if b.kubeletIsBeside() {
		l.lowerBeside()
	} else {
		l.lowerKubelet()
	}
	where := l.lowerConfig()
	l.lowerNode()
	l.hideProxyLogin()
	l.work.AddAtBoot("")
	l.lowerHost()
	l.lowerRuntime()
	l.start = l.newStart(where)
	if l.work.NeedsRunner(l.start) || l.preparesHost() {
		l.plan = l.work.Plan(runner, l.start)
	} else {
		l.plan = l.work.LightPlan(l.start)
	}
	return l
}

// lowerConfig writes kubeadm's config if the existing one will not do, and returns its path.
func (l *lowered) lowerConfig() (where string) {
	where = configPath
	if l.config != nil {
		where = l.config.Path
	}
	if l.config != nil && !shell.IsComputed(l.config.Content) {
		l.configFile = l.config.Content
	}
	if l.fixed == nil && l.changesConfig() {
		l.rewritten = where
		dir := l.patchesDir()
		l.configFile = l.configText(slices.ContainsFunc(l.work.Files, func(f hostos.File) bool { return path.Dir(f.Path) == dir }))
		l.work.AddFile(where, l.configFile, hostos.Private)
	}
	return where
}

func (l *lowered) KubeletOnNode() *kubelet.Lowered { return l.kubelet }

func (l *lowered) ContainerdInForce() []setting.InForce { return l.runtime.InForce() }
