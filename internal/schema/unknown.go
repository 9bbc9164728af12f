package schema

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Expand gives an unknown block one spelling, the CLI's: a single block has each attribute unknown,
// and a repeated one is an unknown list.
func (b Block) Expand(v value.Value) value.Value {
	if !v.HasUnknown() {
		return v
	}
	out := value.Fields{}
	for _, a := range b.Attrs {
		if !a.Output {
			out[a.Name] = v.Get(a.Name)
		}
	}
	for _, child := range b.Blocks {
		field := v.Get(child.Name)
		switch {
		case !child.Repeat:
			field = child.Expand(field)
		case slices.ContainsFunc(field.Items, value.Value.IsUnknown):
			field = value.UnknownValue
		case field.HasUnknown():
			field.Items = slices.Clone(field.Items)
			for i, item := range field.Items {
				field.Items[i] = child.Expand(item)
			}
		}
		out[child.Name] = field
	}
	return value.MapOf(out)
}

// Least returns v with as little as its unknown values can turn out to be.
func (b Block) Least(v value.Value) value.Value { return b.fill(v, false) }

// Most returns v with every unknown value replaced by a sample, and every unknown block by a full one.
func (b Block) Most(v value.Value) value.Value { return b.fill(v, true) }

var shortest = map[value.Kind]value.Value{value.String: value.Str("a"), value.Number: value.Int(0)}

func (b Block) fill(v value.Value, most bool) value.Value {
	if v.IsNull() || (v.IsUnknown() && !most) {
		return value.Value{}
	}
	if !v.HasUnknown() {
		return v
	}
	out := value.Fields{}
	for _, a := range b.Attrs {
		field := v.Get(a.Name)
		switch {
		case !field.HasUnknown():
			out[a.Name] = field
		case most:
			out[a.Name] = a.Sample
		case a.Required && b.Repeat: // a single block may turn out to be absent
			out[a.Name] = shortest[a.Type.Kind]
		default:
			out[a.Name] = withoutUnknown(field)
		}
	}
	for _, child := range b.Blocks {
		field := v.Get(child.Name)
		if !child.Repeat {
			out[child.Name] = child.fill(field, most)
			continue
		}
		if field.IsUnknown() {
			field = value.ListOf(value.UnknownValue)
		}
		list := value.ListOf()
		for _, item := range field.Items {
			if filled := child.fill(item, most); filled.MayBeSet() {
				list.Items = append(list.Items, filled)
			}
		}
		out[child.Name] = list
	}
	return value.MapOf(out)
}

// withoutUnknown also drops a collection that held nothing else, since an empty one can be a setting.
func withoutUnknown(v value.Value) value.Value {
	if !v.HasUnknown() {
		return v
	}
	out := value.Value{Kind: v.Kind, Fields: value.Fields{}}
	for _, item := range v.Items {
		if kept := withoutUnknown(item); kept.MayBeSet() {
			out.Items = append(out.Items, kept)
		}
	}
	for k, field := range v.Fields {
		if kept := withoutUnknown(field); kept.MayBeSet() {
			out.Fields[k] = kept
		}
	}
	if v.IsUnknown() || out.IsEmpty() {
		return value.Value{}
	}
	return out
}
