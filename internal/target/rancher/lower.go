package rancher

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// NeedsNothing picks the cluster details, which are rendered under the program's own keys, and what the node does anyway.
func (b *builder) NeedsNothing(e *setting.Entry) bool {
	switch {
	case slices.Equal(e.Key, setting.Key{b.name, "role"}):
		return b.isStarted()
	case slices.Equal(e.Key, setting.Key{b.name, install}):
		return b.isInstalled()
	}
	return e.Key[0] == node.Cluster || b.isRuntimeDefault(e)
}

// isInstalled reports whether a source runs the installer.
func (b *builder) isInstalled() bool {
	return slices.ContainsFunc(slices.Concat(b.calls, b.blockCalls), func(c call) bool { return c.installs })
}

// lowered is the node as a plan for the runner.
type lowered struct {
	*builder
	kubelet *kubelet.Lowered
	work    *work.Work
	plan    *work.Plan
	start   work.Start
	// config is the provider's drop-in of config.yaml.
	config value.Value
	// These are the paths of the provider's files. Each may be empty.
	dropIn, kubeletFile, registriesFile string
	// dropped names the kubelet's flags that are taken out of kubelet-arg.
	dropped []string
	// inRuntimeFile has the new settings of containerd's that config.yaml has no key for.
	inRuntimeFile []*setting.Entry
}

func (b *builder) Lower() target.Lowered {
	l := &lowered{builder: b, kubelet: b.Kubelet.Lower(b.profile()), config: value.MapOf(nil)}
	l.work = work.CollectForRunner(b.Node, l.neededSysctls())
	l.lowerInstall()
	l.lowerKeys()
	l.lowerKubelet()
	l.lowerRegistries()
	l.lowerRuntime()
	l.lowerProfile()
	if !l.config.IsEmpty() {
		l.dropIn = l.lastIn(l.configFile+".d", "90-nodeconfig.yaml")
		l.work.AddFile(l.dropIn, yaml.Write(l.config), hostos.Private)
	}
	l.writeAfterMounts()
	l.lowerNode()
	l.work.AddAtBoot("")
	if l.work.ChangesHost() {
		l.work.AddReload()
	}
	if l.start = l.newStart(); l.work.NeedsRunner(l.start) {
		l.plan = l.work.Plan(l.runner, l.start)
	} else {
		l.plan = l.work.LightPlan(l.start)
	}
	return l
}

func (l *lowered) neededSysctls() map[string]string {
	needed := map[string]string{}
	if l.kubelet.Value(kubelet.ProtectKernelDefaults).IsTrue() || l.hasCISProfile() {
		maps.Copy(needed, kubelet.RequiredSysctls)
	}
	// A container cannot have a limit above the kernel's, and a spec is not held to it as a unit is.
	const usualMostOpenFiles = 1 << 20
	if most, _ := l.Set.Value(unit.Rlimits, "nofile").Get("hard").Int64(); most > usualMostOpenFiles {
		needed["fs.nr_open"] = strconv.FormatInt(most, 10)
	}
	return needed
}

// lowerKeys puts the pending keys into the drop-in.
func (l *lowered) lowerKeys() {
	depth := len(l.key())
	for _, e := range l.Set.Pending(l.key()...) {
		switch key := e.Key[depth]; {
		case len(e.Key) == depth+1:
			l.config.Put(e.Value, key)
		case l.replacesItems(key):
			l.config.Put(value.Strings(itemTexts(key, slices.DeleteFunc(l.Set.Under(l.key(key)...), func(e *setting.Entry) bool { return e.FromFlag }))...), key)
		default:
			l.config.Put(value.Strings(itemTexts(key, l.Set.Pending(l.key(key)...))...), key+"+")
		}
	}
}

// replacesItems reports whether an item overrides another. A second one of its name might add to the first, so the whole list is given anew.
func (l *lowered) replacesItems(key string) bool {
	return slices.ContainsFunc(l.Set.Pending(l.key(key)...), func(e *setting.Entry) bool {
		return e.Rank != setting.Existing && l.Set.Has(setting.Existing, e.Key)
	})
}

func itemTexts(key string, entries []*setting.Entry) (texts []string) {
	for _, e := range entries {
		if allKeys()[key].kind == setKind {
			texts = append(texts, e.Leaf())
			continue
		}
		for _, v := range valuesOf(e.Value) {
			texts = append(texts, e.Leaf()+"="+v.Text)
		}
	}
	return texts
}

// appendTo adds items to those that the earlier files give a key.
func (l *lowered) appendTo(key string, texts []string) {
	if texts != nil {
		l.config.Put(value.Strings(texts...), key+"+")
	}
}

// writeAfterMounts writes the files in the program's folder again just before it starts, since many hosts mount a disk there after
// the first files are written. The provider's own are small, and a file block's is repeated only if a mount shows.
func (l *lowered) writeAfterMounts() {
	isHidden := func(f hostos.File) bool {
		isOwn := l.Set.Get(node.Files, f.Path) == nil
		return strings.HasPrefix(f.Path, l.dataDir+"/") && (isOwn || l.Timeline.MountedOver(path.Dir(f.Path)) != nil)
	}
	var hidden []hostos.File
	for _, f := range l.work.Files {
		if isHidden(f) {
			hidden = append(hidden, f)
		}
	}
	l.work.WriteAgain(hidden)
}

func (l *lowered) KubeletOnNode() *kubelet.Lowered { return l.kubelet }

func (l *lowered) ContainerdInForce() []setting.InForce { return l.containerd().InForce() }

// passesThrough reports whether the existing data has every setting, and starts the node too.
func (l *lowered) passesThrough() bool { return l.Unchanged() && l.isStarted() }

// addedPlan is nil if the existing data goes out as it is.
func (l *lowered) addedPlan() *work.Plan {
	if l.passesThrough() {
		return nil
	}
	return l.plan
}

func (l *lowered) Render() target.Document {
	doc := l.envelope.Wrap(l.addedPlan())
	doc.Outputs = value.Fields{target.Join: l.join(), target.ListeningPorts.Name: target.PortList(slices.Concat(l.listeners(), l.kubelet.Listeners()))}
	return doc
}
