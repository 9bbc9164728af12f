package layer

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// layer is the inputs of one layer, and what a message calls it.
type layer struct {
	value.Value
	subject string
	// number counts from 1, and is 0 for the typed inputs.
	number int
}

// merger lays layers over each other.
//
// An unknown value may turn out to be null, or to have any keys. So whatever lies under one is unknown, and
// so is a map or a list of blocks that lies over one. Each method may change under, and leaves over as it is.
type merger struct {
	top    schema.Block
	faults *problem.List
	unused []problem.Problem
	// subject names the layer that is being merged.
	subject string
}

func (m *merger) fold(layers []layer) value.Value {
	config := value.MapOf(nil)
	waitsForUnset := false
	for _, l := range layers {
		m.subject = l.subject
		paths := value.Cursor{Value: l.Fields[Unset], Path: problem.At(Unset)}
		waitsForUnset = waitsForUnset || paths.HasUnknown()
		config = m.mergeBlock(m.top, nil, m.unset(config, paths), l.Value)
		delete(config.Fields, Unset)
	}
	if waitsForUnset { // apply may still find a path that names nothing
		config.Fields[Unset] = value.UnknownValue
	}
	return config
}

func (m *merger) mergeBlock(b schema.Block, at *problem.Path, under, over value.Value) value.Value {
	switch {
	case over.IsNull():
		return under
	case under.IsNull() || over.IsUnknown():
		return over
	case under.IsUnknown():
		under = b.Expand(under)
	}
	for _, name := range over.Keys() {
		v := over.Fields[name]
		var merged value.Value
		if a, isAttr := b.Attr(name); isAttr {
			merged = m.mergeAttr(a, at, under.Fields[name], v)
			if other := under.Fields[a.Replaces]; other.MayBeSet() && v.MayBeSet() && over.Fields[a.Replaces].IsNull() {
				under.Fields[a.Replaces] = replaced(v)
			}
		} else if child, _ := b.Block(name); child.Repeat {
			merged = m.mergeRepeated(child, at.Attr(name), under.Fields[name], v)
		} else {
			merged = m.mergeBlock(child, at.Attr(name), under.Fields[name], v)
		}
		under.Fields[name] = merged
	}
	return value.MapOf(under.Fields)
}

// mergeAttr merges one attribute of the block at a path.
func (m *merger) mergeAttr(a schema.Attr, at *problem.Path, under, over value.Value) value.Value {
	switch {
	case a.Layering == nil || under.IsNull() || over.IsNull():
		return mergeValue(under, over)
	case under.HasUnknown() || over.HasUnknown():
		return value.UnknownValue
	}
	merged, clash := a.Layering.Merge(under, over)
	if clash != "" {
		m.faults.Add(problem.Conflict, at.Attr(a.Name), "%s and an earlier layer give this different values, and one would be lost. %s", m.subject, clash)
		return value.UnknownValue
	}
	return merged
}

// replaced is what is left of one form of an attribute when a later layer gives the other.
func replaced(by value.Value) value.Value {
	if by.IsUnknown() {
		return by
	}
	return value.Value{}
}

func mergeValue(under, over value.Value) value.Value {
	switch {
	case over.IsNull():
		return under
	case under.IsNull():
		return over
	case over.Kind == value.List && over.IsOnlyUnknown(): // it may turn out to be empty, and so unset
		return value.UnknownValue
	case over.Kind != value.Map:
		return over
	case under.IsUnknown():
		return under
	}
	for key, v := range over.Fields {
		if v.MayBeSet() {
			under.Fields[key] = mergeValue(under.Fields[key], v)
		}
	}
	return under
}

// identity is empty for a block that has none, which no later one matches.
func identity(b schema.Block, item value.Value) (id string, known bool) {
	var names []string
	for _, a := range b.Attrs {
		if a.Identity == nil {
			continue
		}
		v := item.Get(a.Name)
		if a.Type.Kind == value.Number {
			v = v.Or(value.Int(0))
		}
		if !v.IsKnown() {
			return "", v.IsNull()
		}
		names = append(names, a.Identity(v.Text))
	}
	return strings.Join(names, "\x00"), true
}

// mergeRepeated keeps the earlier blocks in their places, and adds the new ones after them. Two blocks
// of one layer never match each other, so a repeat is reported as it is among blocks.
func (m *merger) mergeRepeated(b schema.Block, at *problem.Path, under, over value.Value) value.Value {
	switch {
	case over.IsNull():
		return under
	case under.IsNull() || over.IsUnknown():
		return over
	case under.IsUnknown():
		return under
	}
	places := map[string]int{}
	for i, item := range slices.Backward(under.Items) {
		id, known := identity(b, item)
		if !known {
			return value.UnknownValue
		}
		places[id] = i
	}
	for _, item := range over.Items {
		id, known := identity(b, item)
		if !known {
			return value.UnknownValue
		}
		if i, matches := places[id]; matches && id != "" {
			under.Items[i] = m.mergeBlock(b, at.Index(i), under.Items[i], item)
			delete(places, id)
		} else {
			under.Items = append(under.Items, item)
		}
	}
	return under
}
