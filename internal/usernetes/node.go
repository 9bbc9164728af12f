package usernetes

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/kubeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// reader reads one node: the bundle's settings, and those of its own block.
type reader struct {
	*node.Node
	bundle       *bundle
	block        value.Cursor
	controlPlane bool
	runtime      *containerd.Settings
}

// settings is one node, lowered to kubeadm's files.
type settings struct {
	*reader
	kubelet *kubelet.Lowered
	// setup is the commands that configure containerd, inside the node.
	setup string
}

func (b *bundle) lowerNode(block value.Cursor, controlPlane bool) *settings {
	r := b.newReader(block, controlPlane)
	return pipeline.Run(r.Node, r)
}

// kind is the node's image (kubernetes-sigs/kind, images/base/files/etc/containerd/config.toml).
var kind = containerd.Host{
	Config:       containerd.Defaults.With(containerd.Config{containerd.DiscardLayers: value.Boolean(true), containerd.RuncSystemd: value.Boolean(true)}),
	Releases:     []containerd.Release{containerd.V17, containerd.V22},
	BaseSpec:     "/etc/containerd/cri-base.json",
	Snapshotters: []string{"fuse-overlayfs"},
}

func (b *bundle) newReader(block value.Cursor, controlPlane bool) *reader {
	layout := hostos.UpstreamPackages()
	layout.Proxied = []string{layout.Runtime} // the kubelet talks only to its cluster
	n := node.New(b.config, hostos.Image{OS: hostos.AnyLinux(), Layout: layout}, b.problems)
	return &reader{Node: n, bundle: b, block: block, controlPlane: controlPlane, runtime: &containerd.Settings{Node: n, Host: kind}}
}

func (r *reader) Read() {
	r.ReadKubelet()
	r.Kubelet.ReadLabels(r.block.Attr("labels"), setting.Input)
	r.Kubelet.ReadTaints(r.block.Attr("taint"), setting.Input)
	linux.ReadTrustedCAs(r.Node)
	r.runtime.ReadBlock(r.Image.RuntimeConfig)
	r.runtime.ImplySpec()
	proxy.Read(r.Node, proxy.Direct{Addresses: []value.Value{value.Str(serviceRange.String()), value.Str(podRange.String())}})
}

// NeedsNothing picks the kubelet's port. It is the whole cluster's, and follows the slot, so kubeadm's config has it.
func (r *reader) NeedsNothing(e *setting.Entry) bool { return slices.Equal(e.Key, kubelet.Port.Key()) }

// needs are the kubelet settings that a rootless node cannot do without (rootless-containers/usernetes, kubeadm-config.yaml).
var needs = kubelet.Values{
	kubelet.FailSwapOn:   value.Boolean(false),
	kubelet.FeatureGates: value.MapOf(value.Fields{"KubeletInUserNamespace": value.Boolean(true)}),
}

// KubeletDefaults is what a node has over upstream's defaults.
func KubeletDefaults(kubelet.Version) kubelet.Values { return kubeadm.Profile(false).Base.With(needs) }

func (r *reader) Lower() *settings {
	profile := kubeadm.Profile(r.controlPlane)
	profile.Base = KubeletDefaults(r.Kubelet.Version)
	w := work.Collect(r.Node, nil)
	w.AddDropIns()
	edits, edit := r.runtime.Edit()
	_, makeSpecs := r.runtime.Spec()
	w.Files = append(w.Files, edits...)
	w.AddStep(r.limitChecks())
	w.ConfigureRuntime(makeSpecs+edit, false)
	return &settings{reader: r, kubelet: r.Kubelet.Lower(profile), setup: w.Commands()}
}

func (r *reader) proxyVariables() map[string]string {
	variables := map[string]string{}
	for _, e := range r.Set.Under(unit.Environment, r.Image.Runtime) {
		variables[e.Leaf()] = e.Value.Text
	}
	return variables
}

func (s *settings) Check() {
	s.kubelet.CheckRules()
	s.runtime.CheckConfig(s.kubelet)
	kubeadm.CheckHealthPort(s.Node)
	linux.CheckServingCertificate(s.Node)
	s.CheckClusterDNS(value.Str(serviceRange.String()))
	kubeadm.CheckOwnTaint(s.Node, s.Config.Get("control_plane_taint"))
	for _, e := range s.Set.Under(kubelet.Fields) {
		s.refuse(e, s.whyNot(e))
	}
	for _, flag := range []string{"cloud-provider", "node-ip", "hostname-override"} {
		s.refuse(s.Set.Get(kubelet.Flags, flag), "Usernetes gives the node its name and addresses itself.")
	}
	s.refuse(s.Set.Get(kubelet.Labels, "usernetes/host-ip"), "Usernetes sets this label, and finds the host by it.")
	s.checkLimits()
	s.runtime.CheckOwnSpecs()
	unpublished := slices.DeleteFunc(s.kubelet.Listeners(), func(l ports.Listener) bool { return l.Purpose == kubelet.APIPurpose })
	for slot := range s.bundle.slots {
		ports.CheckClashes(slices.Concat(ports.InsideNode, s.bundle.published(slot), unpublished), s.Problems)
	}
}

func (s *settings) refuse(e *setting.Entry, why string) {
	if e != nil && why != "" {
		e.Report(s.Problems, problem.UsernetesNeeds, "%s Remove this.", why)
	}
}

// whyNot says why a rootless node cannot have a kubelet setting. It is empty if it can.
func (s *settings) whyNot(e *setting.Entry) string {
	f, text, port := kubelet.FieldOf(e), e.Value.Text, s.bundle.ports[kubeletPort]
	switch want := needs.At(e); {
	case want.IsKnown() && !value.Equal(want, e.Value):
		return "A rootless kubelet starts only with " + e.Name.String() + " = " + want.Text + "."
	case f == kubelet.ProtectKernelDefaults && e.Value.IsTrue():
		return "A rootless kubelet cannot set the host's sysctls, and would exit on them."
	case f == kubelet.ContainerRuntimeEndpoint && text != f.Default().Text:
		return "The node's image has only containerd."
	case f == kubelet.Address && text != "0.0.0.0" && text != "::":
		return "The kubelet must listen on the node's private address, to which the host forwards its port."
	case f == kubelet.Port && port.IsKnown() && text != port.Text:
		return "The kubelet's port is published on the host, so it is set in ports.kubelet."
	}
	return ""
}
