package bottlerocket

import (
	"maps"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var fieldKeys = slices.Sorted(maps.Keys(fields))

// put sets a key that a modelled setting becomes, and judges it as Bottlerocket will.
func (b *builder) put(from *setting.Entry, v value.Value, keys ...string) {
	s := settingsShape().Find(keys...)
	for key := range v.Fields {
		if s.Find(key) == nil && len(keys) == 2 {
			b.Problems.AddFor(problem.Unsupported, from.At, from.Name, "Bottlerocket has no key for %q here. Remove it, or use AL2023.", problem.Clip(key))
			return
		}
	}
	// The problems belong at the input, not at a key that the user never wrote.
	var found problem.List
	inner := &builder{Node: &node.Node{Problems: &found}, release: b.release}
	shape.Walker{Problems: &found, Unknown: stopsBoot, Check: inner.checkValue, Leaf: func(keys []string, _ *shape.Shape, c value.Cursor) {
		inner.checkKeys(keys, nil)
		b.tree.Put(c.Value, keys...)
	}}.Walk(s, value.Cursor{Value: v}, keys...)
	for _, p := range found.All() {
		from.Report(b.Problems, p.Code, "This becomes settings.%s. %s", problem.Clip(toml.Dotted(keys)), p.Detail)
	}
}

// lowerPending lays every new setting over the existing tree.
func (b *builder) lowerPending() {
	kubernetes := b.tree.Get("kubernetes")
	for _, key := range fieldKeys {
		f := kubelet.Lookup(fields[key])
		if pending := b.Set.Pending(f.Key()...); len(pending) > 0 {
			if !f.IsMap() || f.Path == "evictionHard" { // given whole
				delete(kubernetes.Fields, key)
			}
			b.put(pending[0], b.lowerField(f, pending), "kubernetes", key)
		}
	}
	for _, e := range b.Set.Pending(kubelet.Fields) {
		if f := kubelet.FieldOf(e); f != nil && fixed.Get(f.Key()[1:]...).MayBeSet() {
			e.Pending = false
		}
	}
	for _, e := range b.Set.Pending(kubelet.Labels) {
		b.put(e, e.Value, "kubernetes", "node-labels", e.Leaf())
	}
	if pending := b.Set.Pending(kubelet.Taints); len(pending) > 0 {
		byKey := value.MapOf(nil)
		for _, e := range b.Set.Under(kubelet.Taints) {
			t := kubelet.TaintOf(e)
			byKey.Fields[t.Key] = value.ListOf(append(byKey.Fields[t.Key].Items, value.Str(t.Value+":"+t.Effect))...)
		}
		b.put(pending[0], byKey, "kubernetes", "node-taints")
	}
	for _, e := range b.Set.Pending(node.Sysctls) {
		b.put(e, e.Value, "kernel", "sysctl", e.Leaf())
	}
	b.lowerCluster()
	for _, e := range b.Set.Pending(name) {
		if len(e.Key) == 4 && e.Key[1] == "container-registry" && e.Value.Kind == value.Map {
			b.putRegistry(e)
		} else {
			b.tree.Put(e.Value, e.Key[1:]...)
		}
	}
}

func (b *builder) lowerCluster() {
	for key, input := range clusterKeys {
		if e := b.Set.Get(node.Cluster, input); e != nil && e.Pending {
			b.tree.Put(e.Value, "kubernetes", key)
		}
	}
	// Bottlerocket has no key for the range. All that a node does with it is find the DNS address.
	if e := b.Set.Get(node.Cluster, "service_cidr"); e != nil {
		address, ok := node.DNSAddress(e.Value.Text)
		e.Pending = ok && b.tree.Get("kubernetes", "cluster-dns-ip").IsNull()
		if e.Pending {
			b.tree.Put(value.Str(address), "kubernetes", "cluster-dns-ip")
		}
	}
}

func (b *builder) putRegistry(e *setting.Entry) {
	items := slices.DeleteFunc(slices.Clone(b.tree.Get(e.Key[1:3]...).Items), func(old value.Value) bool {
		registry := old.Get("registry").Text
		return registry == e.Leaf() || e.Key[2] == "credentials" && containerd.AuthHost(registry) == e.Leaf()
	})
	b.tree.Put(value.ListOf(append(items, e.Value)...), e.Key[1:3]...)
}

func (b *builder) Render() target.Document {
	var doc target.Document
	if !b.tree.IsEmpty() {
		whole := toml.Writer{BareHeaders: true}
		whole.Body(value.MapOf(value.Fields{"settings": b.tree}))
		doc.Text = whole.String()
	}
	if b.Mode != node.Module {
		return doc
	}
	// The module's template ends inside [settings.kubernetes].
	fragment, rest := toml.Writer{BareHeaders: true}, b.tree.Clone()
	fragment.Body(b.tree.Get("kubernetes"), "settings", "kubernetes")
	delete(rest.Fields, "kubernetes")
	if !rest.IsEmpty() {
		fragment.Body(value.MapOf(value.Fields{"settings": rest}))
	}
	doc.Outputs = value.Fields{"fragment": value.Str(fragment.String())}
	return doc
}
