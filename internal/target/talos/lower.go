package talos

import (
	"cmp"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// change is one edit of the existing documents.
type change struct {
	place
	// value is null for a key that goes.
	value value.Value
	// identity is set if the value is an item for a list. It names the key by which that takes an old one's place.
	identity string
}

// lowered is the node as changes to the existing data.
type lowered struct {
	*builder
	kubelet *kubelet.Lowered
	changes []change
}

func (b *builder) Lower() target.Lowered {
	l := &lowered{builder: b, kubelet: b.Kubelet.Lower(b.profile())}
	l.lowerKubelet()
	l.lowerRegistries()
	l.lowerRuntime()
	l.lowerFiles()
	l.lowerHost()
	return l
}

func (l *lowered) put(p place, v value.Value) {
	l.changes = append(l.changes, change{place: p, value: v})
}

// putTree keeps the keys of a map that the tree lacks.
func (l *lowered) putTree(p place, tree value.Value) {
	for _, key := range tree.Keys() {
		if v := tree.Get(key); v.Kind == value.Map && !v.IsEmpty() {
			l.putTree(p.then(key), v)
		} else {
			l.put(p.then(key), v)
		}
	}
}

func (l *lowered) appendTo(list place, item value.Value, identity string) {
	l.changes = append(l.changes, change{list, item, identity})
}

func (l *lowered) remove(p place) {
	if l.at(p).IsKnown() {
		l.put(p, value.Value{})
	}
}

func (l *lowered) lowerHost() {
	for _, e := range l.Set.Pending(kernel.Sysctls) {
		l.put(l.placeOf(e.Key, inMachine("sysctls", e.Leaf())), e.Value)
	}
	for _, e := range l.Set.Pending(unit.Environment) {
		l.put(l.placeOf(e.Key, inMachine("env", e.Leaf())), e.Value)
	}
	for _, e := range l.Set.Pending(kernel.Modules) {
		l.appendTo(moduleList, value.StringMap(map[string]string{"name": e.Leaf()}), "name")
	}
	for _, e := range l.Set.Pending(name, authorities) {
		l.put(place{documentID{rootsKind, e.Leaf()}, []string{"certificates"}}, e.Value)
	}
}

func (l *lowered) KubeletOnNode() *kubelet.Lowered { return l.kubelet }

func (l *lowered) ContainerdInForce() []setting.InForce { return l.runtime.InForce() }

// emptyPatch changes nothing. Talos refuses a bare {}.
const emptyPatch = "machine: {}\n"

func (l *lowered) Render() target.Document {
	stream, numbers := yaml.NewStream(l.text), map[documentID]int{}
	for i, d := range l.docs {
		numbers[d.id] = i
	}
	for _, c := range l.changes {
		if _, has := numbers[c.documentID]; !has {
			numbers[c.documentID] = stream.Add(c.header())
		}
		switch doc := numbers[c.documentID]; {
		case c.identity != "":
			isSame := func(old value.Value) bool { return old.Get(c.identity).Text == c.value.Get(c.identity).Text }
			stream.Append(doc, c.value, isSame, c.keys...)
		case c.value.IsNull():
			stream.Delete(doc, c.keys...)
		default:
			stream.Put(doc, c.value, c.keys...)
		}
	}
	doc := target.Document{Text: cmp.Or(stream.String(), emptyPatch)}
	if l.docs == nil {
		doc.Reshaped = "Talos refuses a patch without a document"
	}
	return doc
}

// header is a new document.
func (id documentID) header() value.Value {
	if id.kind == mainKind {
		return value.MapOf(nil)
	}
	header := value.StringMap(map[string]string{"apiVersion": "v1alpha1", "kind": id.kind})
	if id.name != "" {
		header.Put(value.Str(id.name), "name")
	}
	return header
}
