package bottlerocket

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// NeedsNothing picks the kubelet settings that the node has anyway or cannot take, the scripts, which have become
// settings, and a service range that adds nothing.
func (b *builder) NeedsNothing(e *setting.Entry) bool {
	switch e.Key[0] {
	case kubelet.Fields:
		return fixed[kubelet.FieldOf(e)].IsKnown() || b.isDefaultBeforeKey(e)
	case kubelet.Flags, node.Scripts:
		return true
	}
	if !slices.Equal(e.Key, setting.Key{node.Cluster, "service_cidr"}) {
		return false
	}
	// Bottlerocket has no key for the range. All that a node does with it is find the DNS address.
	_, isRange := node.DNSAddress(e.Value.Text)
	hasAddress := b.Set.Given(kubelet.ClusterDNS.Key()...).MayBeSet() || b.existing.Get("kubernetes", "cluster-dns-ip").IsKnown()
	return !isRange || hasAddress
}

// lowered is the node as one settings table.
type lowered struct {
	*builder
	kubelet *kubelet.Lowered
	tree    value.Value
	// refusals wait for the kubelet's checks, whose message for the same value is the clearer one.
	refusals []refusal
}

// refusal is Bottlerocket's problem with the key that an input becomes.
type refusal struct {
	from   *setting.Entry
	check  problem.Check
	detail string
}

func (b *builder) Lower() target.Lowered {
	own := profile
	own.ReservedElsewhere = eks.ReservedElsewhere(b.Node)
	l := &lowered{builder: b, kubelet: b.Kubelet.Lower(own), tree: b.existing.Clone()}
	l.lowerFields()
	l.lowerPending()
	return l
}

func (l *lowered) KubeletOnNode() *kubelet.Lowered { return l.kubelet }

var fieldKeys = slices.Sorted(maps.Keys(fields))

// put sets a key that a modelled setting becomes, and judges it as Bottlerocket will.
func (l *lowered) put(from *setting.Entry, v value.Value, keys ...string) {
	s := settingsShape().Find(keys...)
	for key := range v.Fields {
		isUnknown := s.Find(key) == nil && len(keys) == 2
		if isUnknown && !l.release.isPastTable() {
			l.entryOf(from, key).Report(l.Problems, problem.Unsupported, "Bottlerocket has no key for %q here. Remove it, or use AL2023.", problem.Clip(key))
			return
		}
	}
	if v.Kind != value.Map || v.IsEmpty() {
		l.putChecked(from, s, v, keys)
	}
	for _, key := range v.Keys() {
		l.putChecked(l.entryOf(from, key), s, value.MapOf(value.Fields{key: v.Fields[key]}), keys)
	}
}

// putChecked notes the problems of a value for the input that it comes from, not for a key that the user never wrote.
func (l *lowered) putChecked(from *setting.Entry, s *shape.Shape, v value.Value, keys []string) {
	var found problem.List
	m := model{problems: &found, release: l.release}
	m.walk(s, value.Cursor{Value: v}, false, func(keys []string, _ *shape.Shape, c value.Cursor) {
		m.checkNames(keys, nil)
		l.tree.Put(c.Value, keys...)
	}, keys...)
	for _, p := range found.All() {
		l.refusals = append(l.refusals, refusal{from, p.Check, "This becomes settings." + problem.Clip(toml.Dotted(keys)) + ". " + p.Detail})
	}
}

// entryOf is the entry for one key of a kubelet map, which is put whole from its first entry.
func (l *lowered) entryOf(first *setting.Entry, key string) *setting.Entry {
	if first.Key[0] != kubelet.Fields {
		return first
	}
	return cmp.Or(l.Set.Get(slices.Concat(kubelet.FieldOf(first).Key(), []string{key})...), first)
}

func (l *lowered) lowerFields() {
	kubernetes := l.tree.Get("kubernetes")
	for _, key := range fieldKeys {
		f := fields[key]
		if l.Routes() {
			l.judgeRouted(f, key)
		}
		pending := l.Set.Pending(f.Key()...)
		if len(pending) == 0 {
			continue
		}
		if !f.IsMap() || f == kubelet.EvictionHard { // given whole
			delete(kubernetes.Fields, key)
		}
		l.put(pending[0], l.asKey(f, pending), "kubernetes", key)
	}
}

// judgeRouted holds a field that Karpenter will write to the same rules as one that is rendered.
func (l *lowered) judgeRouted(f *kubelet.Field, key string) {
	if routed := l.Set.Routed(f.Key()...); len(routed) > 0 {
		apart := lowered{builder: l.builder, kubelet: l.kubelet}
		apart.put(routed[0], l.asKey(f, routed), "kubernetes", key)
		l.refusals = append(l.refusals, apart.refusals...)
	}
}

// lowerPending lays the other new settings over the existing tree.
func (l *lowered) lowerPending() {
	for _, e := range l.Set.Pending(kubelet.Labels) {
		l.put(e, e.Value, "kubernetes", "node-labels", e.Leaf())
	}
	pending := l.Set.Pending(kubelet.Taints)
	if len(pending) > 0 {
		byKey := value.MapOf(nil)
		for _, e := range l.Set.Under(kubelet.Taints) {
			t := kubelet.TaintOf(e)
			byKey.Fields[t.Key] = value.ListOf(append(byKey.Fields[t.Key].Items, value.Str(t.Value+":"+t.Effect))...)
		}
		l.put(pending[0], byKey, "kubernetes", "node-taints")
	}
	for _, e := range l.Set.Pending(kernel.Sysctls) {
		l.put(e, e.Value, "kernel", "sysctl", e.Leaf())
	}
	l.lowerCluster()
	for _, e := range l.Set.Pending(name) {
		if len(e.Key) == 4 && e.Key[1] == "container-registry" && e.Value.Kind == value.Map {
			l.putRegistry(e)
		} else {
			l.tree.Put(e.Value.Clone(), l.spelt(e.Key[1:])...)
		}
	}
}

func (l *lowered) lowerCluster() {
	for key, input := range clusterKeys {
		e := l.Set.Get(node.Cluster, input)
		if e != nil && e.IsPending() {
			l.tree.Put(e.Value, "kubernetes", key)
		}
	}
	e := l.Set.Get(node.Cluster, "service_cidr")
	if e != nil && e.IsPending() {
		address, _ := node.DNSAddress(e.Value.Text)
		l.tree.Put(value.Str(address), "kubernetes", "cluster-dns-ip")
	}
}

func (l *lowered) putRegistry(e *setting.Entry) {
	list := l.spelt(e.Key[1:3])
	items := slices.DeleteFunc(slices.Clone(l.tree.Get(list...).Items), func(old value.Value) bool {
		registry := old.Get("registry").Text
		sharesAuthHost := e.Key[2] == "credentials" && containerd.AuthHost(registry) == e.Leaf()
		return registry == e.Leaf() || sharesAuthHost
	})
	l.tree.Put(value.ListOf(append(items, e.Value)...), list...)
}
