package talos

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// authorities is the key of trusted_cas in the merge.
const authorities = "trusted_cas"

var (
	inEnvironment = place{documentID{kind: "EnvironmentConfig"}, []string{"variables"}}
	inSysctls     = place{documentID{kind: "SysctlConfig"}, []string{"params"}}
	moduleList    = inMachine("kernel", "modules")
)

func (b *builder) ReadExisting(text string, at *problem.Path) {
	b.parse(text, at)
	for _, d := range b.docs {
		b.checkKeys(d)
	}
	b.readType()
	b.readExistingKubelet()
	b.readExistingFiles()
	b.readExistingRuntime()
	b.readExistingRegistries()
	b.readExistingHost()
}

func (b *builder) readType() {
	c := b.at(inMachine("type"))
	if c.Text == "" {
		return
	}
	role := roleWorker
	if c.Text == "controlplane" || c.Text == "init" {
		role = roleControlPlane
	}
	if b.role = cmp.Or(b.role, role); b.role != role {
		b.Problems.Add(problem.Conflict, problem.At(name, "role"), "%s makes this node a %s. Give both the same role.", c.At(), role)
	}
}

// readExistingHost reads a document after the key of machine that it beats (pkg/machinery/config/container/container.go).
func (b *builder) readExistingHost() {
	for _, p := range []place{inMachine("sysctls"), inSysctls} {
		for key, c := range b.at(p).Pairs() {
			kernel.AddSysctl(b.Node, key, c.With(c.Or(value.Str(""))), setting.Existing)
			b.notePlace(setting.Key{kernel.Sysctls, key}, p.then(key))
		}
	}
	for _, p := range []place{inMachine("env"), inEnvironment} {
		for key, c := range b.at(p).Pairs() {
			unit.AddVariable(b.Node, hostos.AllServices, key, c, setting.Existing)
			b.notePlace(setting.Key{unit.Environment, hostos.AllServices, key}, p.then(key))
		}
	}
	modules := slices.Collect(b.at(moduleList).Each())
	for _, p := range b.named("KernelModuleConfig") {
		modules = append(modules, b.at(p))
	}
	for _, c := range modules {
		b.Existing(c.With(value.Boolean(true)), problem.At(kernel.Modules), setting.Plain, kernel.Modules, strings.ReplaceAll(c.Get("name").Text, "-", "_"))
	}
	for _, p := range b.named(rootsKind) {
		pem := b.at(p.then("certificates"))
		certs.Parse(pem, b.Problems)
		b.Existing(pem, problem.At(authorities), setting.Digest, name, authorities, p.name)
	}
}

// network is the cluster's, as far as the existing data has it.
func (b *builder) network(key string) value.Value {
	return b.at(place{keys: []string{"cluster", "network", key}}).Or(b.at(place{documentID{kind: "KubeNetworkConfig"}, []string{key}}).Value)
}

// ranges has commas between them. usual is Talos's own, which holds unless another patch changes it.
func (b *builder) ranges(key, usual string) value.Value {
	if b.ExistingIsUnknown() {
		return value.UnknownValue
	}
	return value.Str(cmp.Or(strings.Join(b.network(key).Texts(), ","), usual))
}

func (b *builder) domain() value.Value {
	if b.ExistingIsUnknown() {
		return value.UnknownValue
	}
	return b.network("dnsDomain").Or(kubeletBase[kubelet.ClusterDomain])
}

// modelled are the keys that become settings.
var modelled = map[string][]string{
	"machine": {"baseRuntimeSpecOverrides", "env", "files", "kernel", "kubelet", "nodeLabels", "nodeTaints", "registries", "sysctls"},
	"kubelet": {"apiVersion", "kind", "clusterDNS", "config", "defaultRuntimeSeccompProfileEnabled", "extraArgs", "extraConfig", "labels", "taints"},
}

func (b *builder) Found() target.Found {
	found := target.Found{IsOwn: b.docs != nil && format.Is(b.text)}
	rest := func(c value.Cursor, but []string) {
		for key, item := range c.Attrs() {
			if !slices.Contains(but, key) {
				found.Rest = append(found.Rest, timeline.Remark{At: item.At(), Text: "a key of Talos's own"})
			}
		}
	}
	for _, d := range b.docs {
		switch {
		case d.id.kind == mainKind:
			rest(d.Cursor, []string{"machine", "version"})
			rest(d.Attr("machine"), modelled["machine"])
			rest(d.Attr("machine", "kubelet"), modelled["kubelet"])
		case d.id.kind == kubeletKind || d.id.kind == nodeKind:
			rest(d.Cursor, modelled["kubelet"])
		case shapes()[d.id.kind] == nil || d.IsNull():
			found.Rest = append(found.Rest, timeline.Remark{At: d.Path.Line(int(d.raw.Line)), Text: "a document of the kind " + problem.Clip(d.id.kind)})
		}
	}
	for _, e := range b.Set.From(setting.Existing, kubelet.Fields) {
		switch f := kubelet.FieldOf(e); {
		case f != nil && isProtected(f) && e.FromFlag:
			found.Rest = append(found.Rest, timeline.Remark{At: e.At, Text: f.Name.String() + " has to be given in kubelet.flags on Talos"})
		case f == kubelet.SystemReserved && e.Value.IsEmpty() && len(b.Set.From(setting.Existing, f.Key()...)) <= len(kubeletBase[f].Fields):
			found.Rest = append(found.Rest, timeline.Remark{At: e.At, Text: f.Name.String() + " takes the place of Talos's own keys here, and would add to them"})
		}
	}
	return found
}
