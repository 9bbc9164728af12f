package kubelet

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Asked is the keys that the sources give a map. Where they take the defaults away, it has the value
// that switches each off, so that it means the same when it is laid over them. withDefaults adds those that stay.
func (k *Lowered) Asked(f *Field, withDefaults bool) value.Value {
	asked := value.MapOf(nil)
	switch whole := k.Set.Get(f.key...); {
	case whole != nil && whole.Value.IsEmpty():
		asked = k.switchedOff(f)
	case withDefaults:
		asked = k.base(f).Clone().Or(asked)
	}
	for _, e := range k.Set.Under(f.key...) {
		if len(e.Key) > len(f.key) && e.Value.IsKnown() {
			asked.Fields[e.Leaf()] = e.Value
		}
	}
	return asked
}

// The kubelet drops a threshold of 0% (pkg/kubelet/eviction/helpers.go).
func (k *Lowered) switchedOff(f *Field) value.Value {
	if f != EvictionHard && f != KubeReserved {
		return value.MapOf(value.Fields{})
	}
	defaults, off := k.Profile.Base[f], value.Str("0")
	if f == EvictionHard {
		off = value.Str("0%")
		if !k.Profile.Windows { // upstream's have every signal that a Linux target has
			defaults = f.DefaultIn(k.Version)
		}
	}
	keys := value.Fields{}
	for key := range defaults.Fields {
		keys[key] = off
	}
	return value.MapOf(keys)
}

// Typed is the existing data's fields and flags as a kubelet block. It calls left with each that the block cannot say.
func (k *Lowered) Typed(left func(e *setting.Entry, why string)) value.Value {
	block := value.MapOf(nil)
	var last *Field
	for _, e := range k.Set.Under(Fields) {
		f := FieldOf(e)
		switch why := k.whyNotTyped(f, e); {
		case why != "":
			left(e, why)
		case f.isList() && e.Value.IsEmpty(): // as an attribute it would be unset
			block.Put(e.Value, append([]string{"extra_config"}, f.Keys()...)...)
		case !f.IsMap() || (len(e.Key) == len(f.key) && e.Value.Kind != value.Map):
			block.Put(f.withTypedNames(e.Value), f.typedKeys()...)
		case f != last:
			last = f
			block.Put(k.Asked(f, false), f.typedKeys()...)
		}
	}
	var flags []string
	for _, e := range k.Set.Under(Flags) {
		flag := Arg{Name: e.Leaf(), Value: e.Value.Text}.String()
		switch _, managed := k.Profile.ManagedFlags[e.Leaf()]; {
		case !e.Value.IsKnown():
			left(e, NotLiteral)
		case managed:
			left(e, "belongs to the node's bootstrap")
		case !AllFlags[e.Leaf()].In(k.Version.Minor):
			left(e, "is not a flag of the kubelet of "+k.Version.String())
		default:
			flags = append(flags, Quoted([]Word{{Text: flag}})...)
		}
	}
	if flags != nil {
		block.Put(value.Strings(flags...), "flags")
	}
	return block
}

// NotLiteral is why a value cannot be converted.
const NotLiteral = "is worked out at boot, or cannot be read"

func (k *Lowered) whyNotTyped(f *Field, e *setting.Entry) string {
	switch {
	case f == nil:
		return "is not a field of the kubelet"
	case e.Value.HasUnknown():
		return NotLiteral
	case e.Value.IsNull():
		return "is null, which takes the image's own value away"
	case k.Version.Minor < f.Since:
		return "is dropped by the kubelet of " + k.Version.String()
	case !f.IsMap() && (k.losesZero(f, e) || k.losesFromFile(f, e)):
		return "has no effect where it is written"
	}
	return ""
}

// typedKeys leads to the field in the kubelet block.
func (f *Field) typedKeys() []string { return f.Name.Attributes()[1:] }

// withTypedNames renames the keys in a list of structs.
func (f *Field) withTypedNames(list value.Value) value.Value {
	list = list.Clone()
	for i, item := range list.Items {
		if item.Kind != value.Map {
			continue
		}
		renamed := value.Fields{}
		for key, v := range item.Fields {
			if child := f.child(key, false); child != nil {
				key = child.Name.Name
			}
			renamed[key] = v
		}
		list.Items[i] = value.MapOf(renamed)
	}
	return list
}
