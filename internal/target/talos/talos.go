// Package talos is the target for Talos Linux: one patch of its machine config.
// Paths in its comments are in siderolabs/talos, and controllers is internal/app/machined/pkg/controllers there.
package talos

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// name is also the domain of the settings that no other package models.
const name = "talos"

// The roles.
const (
	roleControlPlane = "control_plane"
	roleWorker       = "worker"
)

// Target describes Talos.
func Target() target.Target {
	return target.Target{
		Block:           block(),
		Title:           "Talos",
		Subjects:        map[string]*target.Subject{"": {Usual: "Only Talos needs this, so remove it."}},
		Advice:          advice(),
		Formats:         []*recognize.Format{format},
		Support:         map[node.Mode]target.Support{node.Self: support()},
		OS:              hostos.OS{Kernel: hostos.Kernel{Major: 6, Minor: 12}},
		Layout:          hostos.Layout{Proxied: []string{hostos.AllServices}},
		Selectors:       []pipeline.Selector{versionSelector, pipeline.OneOf([]string{name, "role"}, roleControlPlane, roleWorker).OrNull()},
		KubeletDefaults: func(kubelet.Version) kubelet.Values { return kubeletBase },
		New:             newBuilder,
	}
}

func block() schema.Block {
	return schema.Block{Name: name, Doc: "What only Talos has.", Attrs: []schema.Attr{
		schema.Text("version", "1.14", "The `talos_version` that the machine config is generated for, from 1.9. It decides the patch's layout, and must be set."),
		schema.Text("role", roleControlPlane, "`control_plane` or `worker`. It must be set, unless the existing data has `machine.type`."),
	}}
}

func support() target.Support {
	protected := []string{"ports.kubelet"}
	for _, f := range kubelet.Root.Leaves() {
		if isProtected(f) {
			protected = append(protected, f.Name.String())
		}
	}
	return target.Support{}.
		With(target.Honoured, "kubelet", "taint", "runtime", "proxy", "sysctls", kernel.Modules, "trusted_cas", name).
		With(target.Rule{Why: "Only Talos's own value."}, protected...).
		With(target.Rule{Why: "Only under /var, and from 1.14 where Talos does not keep /etc itself. Content with several lines must not start with white space."}, "file").
		With(target.Rule{Why: "On a worker, only those that a kubelet may set."}, "labels").
		With(target.Unsupported("Talos has no shell, and runs no script on the host. Use a DaemonSet or a system extension."), "script").
		With(target.Unsupported("Talos has no shell to run this in. Give the value itself."), node.AtBoot).
		With(target.Unsupported("Talos's own provider has the cluster's details. Set them in talos_machine_configuration."), node.Cluster).
		With(target.Unsupported("Talos has its own keys for the control plane. Set them in a patch of your own."), "ports").
		With(target.Unsupported("config_patches takes text. Remove this.").Except(value.Boolean(false)), "gzip")
}

func advice() target.Advice {
	const ownPatch = "Set that in a patch of your own, as Talos's reference says."
	return target.Advice{
		target.BPFMount:         "Talos mounts the BPF file system by itself, so remove it.",
		target.HostDNS:          ownPatch,
		target.InstanceDisks:    ownPatch,
		target.Joining:          "A Talos node joins by the machine config that its own provider generates.",
		target.NodeadmGates:     "Only nodeadm has these gates, so remove them.",
		target.RuntimeSpec:      "Use runtime.rlimit for limits, and baseRuntimeSpecOverrides in existing_user_data for the rest.",
		target.ServiceVariables: "Use the proxy block for a proxy, and machine.env in existing_user_data for other variables.",
	}
}

type builder struct {
	*node.Node
	// version is zero, and role empty, if nothing gives it.
	version version
	role    string
	runtime *containerd.Settings
	existing
}

func newBuilder(n *node.Node) target.Builder {
	b := &builder{Node: n, role: n.Config.Get(name, "role").Text, existing: existing{places: map[string]place{}}}
	b.version, _ = parseVersion(n.Config.Get(name, "version").Text)
	b.runtime = &containerd.Settings{Node: n, Host: runtimeHost(), MayHaveLogin: func(host string) bool {
		return n.Set.MaySetUnder(name, logins) || len(n.Set.Under(name, logins, host)) > 0
	}}
	return b
}

func (b *builder) ReadInputs() {
	b.readOwnBlock()
	// The kubelet never sees nodeLabels.
	b.Kubelet.LabelsLater = func(e *setting.Entry) bool { return b.role != "" && e.At != b.labelsFlag }
	b.ReadFiles()
	kernel.ReadSysctls(b.Node)
	kernel.ReadModules(b.Node)
	b.TrustedCAs(setting.Key{name, authorities}, func(ca, pem string, from value.Cursor) {
		b.Input(from.With(value.Str(pem)), setting.Digest, name, authorities, ca)
	})
	b.readRegistries()
	b.readRuntime()
	b.Kubelet.ImplyFollowers()
	proxy.Read(b.Node, proxy.Direct{Addresses: []value.Value{b.ranges("podSubnets", "10.244.0.0/16"), b.ranges("serviceSubnets", "10.96.0.0/12")}, Domain: b.domain()})
}

func (b *builder) readOwnBlock() {
	own := b.Config.Attr(name)
	if b.version == 0 {
		b.Problems.Add(problem.ValueUnusable, own.At(), `Set version in the talos block, to the talos_version of your machine config, such as "1.12".`)
	}
	if b.role == "" && !b.Set.MaySet() {
		b.Problems.Add(problem.ValueUnusable, own.At(), `Set role to "control_plane" or "worker" in the talos block.`)
	}
}

// NeedsNothing picks what Talos sets to the same value itself, and would refuse to be told.
func (b *builder) NeedsNothing(e *setting.Entry) bool {
	if f := kubelet.FieldOf(e); e.Key[0] == kubelet.Fields && f != nil {
		return isProtected(f) && f.Same(e.Value, b.base()[f]) && !b.Set.Has(setting.Existing, e.Key)
	}
	return slices.Equal(e.Key, setting.Key{node.Files, runtimePart})
}
