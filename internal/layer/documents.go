package layer

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Documents is the layering of a passthrough: an object, a text, or a list of these. They are parsed, and merged key by key.
type Documents struct {
	// Read lists the objects in a value. ok is false for a value that the input's own reader will refuse.
	Read func(value.Value) (docs []value.Value, ok bool)
	// Headers are the keys that say what a document is, and set nothing.
	Headers []string
	// Kind, if set, is the header that tells documents apart. Only those of one kind are merged.
	Kind string
	// Sets has, by their key, the lists that add up. Any other list replaces the earlier one.
	Sets map[string]Set
	// Alias, if not nil, gives the path by which messages name a key. It is the same for each of the key's spellings.
	Alias func(keys []string) []string
}

// Merge gives one object for two. Where a layer has several documents they stay apart, so that a
// conflict between them is still found, and each key that both layers set moves to the later document.
func (d Documents) Merge(earlier, later value.Value) (merged value.Value, clash string) {
	under, ok := d.Read(earlier)
	if !ok {
		return earlier, ""
	}
	over, ok := d.Read(later)
	switch {
	case !ok || len(under) == 0:
		return later, ""
	case len(over) == 0:
		return earlier, ""
	case len(under) == 1 && len(over) == 1 && d.isSameKind(under[0], over[0]):
		return d.MergeTree("", d.withoutRespelt(under[0], over[0]), over[0]), ""
	}
	// An item goes first to the document that replaces it, and only otherwise to any that has its list.
	for _, m := range []mover{{Documents: d, onlySharedItems: true}, {Documents: d}} {
		for i := range under {
			for j := range over {
				if d.isSameKind(under[i], over[j]) {
					under[i], over[j] = m.moveShared(under[i], over[j], d.Headers)
				}
			}
		}
	}
	return value.ListOf(slices.Concat(under, over)...), ""
}

// withoutRespelt takes out of an earlier document each value that a later one sets, perhaps under another key.
func (d Documents) withoutRespelt(earlier, later value.Value) value.Value {
	if d.Alias == nil {
		return earlier
	}
	aliasOf := func(keys []string) string { return strings.Join(d.Alias(keys), "\x00") }
	isSet := map[string]bool{}
	var visit func(tree value.Value, keys []string)
	visit = func(tree value.Value, keys []string) {
		for name, field := range tree.Fields {
			visit(field, append(slices.Clip(keys), name))
		}
		if tree.IsKnown() && tree.Kind < value.List {
			isSet[aliasOf(keys)] = true
		}
	}
	visit(later, nil)
	earlier = earlier.Clone()
	d.remove(earlier, nil, func(keys []string) bool { return isSet[aliasOf(keys)] })
	return earlier
}

func (d Documents) isSameKind(a, b value.Value) bool {
	return d.Kind == "" || value.Equal(a.Get(d.Kind), b.Get(d.Kind))
}

// MergeTree merges two values that stand under one key. It changes neither.
func (d Documents) MergeTree(key string, earlier, later value.Value) value.Value {
	set, addsUp := d.Sets[key]
	switch {
	case earlier.IsNull():
		return later
	case later.IsNull() || later.IsEmpty():
		return earlier
	case earlier.Kind != later.Kind:
		return later
	case later.Kind == value.List && addsUp:
		return set.union(earlier, later, func(a, b value.Value) value.Value { return d.MergeTree("", a, b) })
	case later.Kind != value.Map:
		return later
	}
	merged := earlier.Clone()
	for name, field := range later.Fields {
		if field.MayBeSet() {
			merged.Fields[name] = d.MergeTree(name, earlier.Fields[name], field)
		}
	}
	return merged
}

// mover moves keys from an earlier document to a later one.
type mover struct {
	Documents
	// onlySharedItems leaves in the earlier document the items of a set that the later one lacks.
	onlySharedItems bool
}

// moveShared takes the keys that two maps share out of the earlier one, and merges them into the later one.
func (m mover) moveShared(earlier, later value.Value, kept []string) (rest, merged value.Value) {
	rest, merged = earlier.Clone(), later.Clone()
	for name, over := range later.Fields {
		under := earlier.Fields[name]
		if under.IsNull() || slices.Contains(kept, name) {
			continue
		}
		left := value.ListOf()
		switch set, addsUp := m.Sets[name]; {
		case under.Kind == value.Map && over.Kind == value.Map:
			left, merged.Fields[name] = m.moveShared(under, over, nil)
		case addsUp && m.onlySharedItems && under.Kind == value.List:
			under, left = set.split(under, over)
			fallthrough
		default:
			merged.Fields[name] = m.MergeTree(name, under, over)
		}
		rest.Fields[name] = left
		if left.IsEmpty() {
			delete(rest.Fields, name)
		}
	}
	return rest, merged
}

// Without removes a key, or an item of a list that adds up, from every document, or from those whose kind starts the path.
func (d Documents) Without(v value.Value, path string) (rest value.Value, found bool) {
	docs, _ := d.Read(v)
	for i, doc := range docs {
		docs[i] = doc.Clone()
		inside := path
		if d.Kind != "" {
			inside = strings.TrimPrefix(path, doc.Get(d.Kind).Text+".")
		}
		isNamed := func(keys []string) bool {
			isAlias := d.Alias != nil && strings.Join(d.Alias(keys), ".") == inside
			return isAlias || strings.Join(keys, ".") == inside
		}
		found = d.remove(docs[i], nil, isNamed) || found
	}
	switch {
	case !found:
		return v, false
	case len(docs) == 1:
		return docs[0], true
	}
	return value.ListOf(docs...), true
}

// remove changes tree, which stands at keys.
func (d Documents) remove(tree value.Value, keys []string, isNamed func(keys []string) bool) (found bool) {
	for name, field := range tree.Fields {
		own := append(slices.Clip(keys), name)
		isRemoved := d.remove(field, own, isNamed)
		if set, addsUp := d.Sets[name]; addsUp && field.Kind == value.List {
			count := len(field.Items)
			field.Items = slices.DeleteFunc(field.Items, func(item value.Value) bool { return isNamed(append(slices.Clip(own), set.nameOf(item))) })
			tree.Fields[name], isRemoved = field, len(field.Items) < count
		}
		// To some programs an empty list or table is a setting, which nobody has asked for.
		isEmptied := isRemoved && field.IsEmpty()
		if isNamed(own) || isEmptied {
			delete(tree.Fields, name)
			isRemoved = true
		}
		found = found || isRemoved
	}
	return found
}
