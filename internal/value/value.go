// Package value is the one tree type for configuration, YAML, JSON and TOML.
//
// Every value is unset (Null), not known until apply (Unknown), or known. An unknown value may turn
// out to be anything, null included. So each method named Is is true only where that is certain.
package value

import (
	"maps"
	"math/big"
	"slices"
	"strconv"
)

// Kind is the type of a Value.
type Kind uint8

// The zero Kind is Null, so a missing map element reads as unset.
const (
	Null Kind = iota
	Unknown
	Bool
	Number
	String
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"null", "an unknown value", "a boolean", "a number", "a string", "a list", "a map"}[k]
}

// Value is a node of the tree. Scalars are held as text, so no number loses digits.
type Value struct {
	Kind Kind
	// Line is where a parsed document has the value, or zero.
	Line   int32
	Text   string
	Items  []Value
	Fields Fields
}

// Fields are the elements of a Map.
type Fields = map[string]Value

// UnknownValue may turn out to be anything, null included.
var UnknownValue = Value{Kind: Unknown}

// Str makes a String.
func Str(s string) Value { return Value{Kind: String, Text: s} }

// Int makes a Number.
func Int[N int | int64](n N) Value { return Value{Kind: Number, Text: strconv.FormatInt(int64(n), 10)} }

// Boolean makes a Bool.
func Boolean(b bool) Value { return Value{Kind: Bool, Text: strconv.FormatBool(b)} }

// ListOf makes a List.
func ListOf(items ...Value) Value { return Value{Kind: List, Items: items} }

// Strings makes a List of Strings.
func Strings(texts ...string) Value {
	items := make([]Value, len(texts))
	for i, s := range texts {
		items[i] = Str(s)
	}
	return ListOf(items...)
}

// MapOf makes a Map, leaving out the fields that are Null.
func MapOf(fields Fields) Value {
	if fields == nil {
		fields = Fields{}
	}
	maps.DeleteFunc(fields, func(_ string, v Value) bool { return v.Kind == Null })
	return Value{Kind: Map, Fields: fields}
}

// StringMap makes a Map of Strings.
func StringMap(m map[string]string) Value {
	fields := make(Fields, len(m))
	for k, s := range m {
		fields[k] = Str(s)
	}
	return MapOf(fields)
}

// IsNull reports whether v is certain to be unset.
func (v Value) IsNull() bool { return v.Kind == Null }

// MayBeSet is true for known and unknown values alike. A check that reports a value for being there
// must ask IsKnown.
func (v Value) MayBeSet() bool { return v.Kind != Null }

// IsUnknown looks at v alone; HasUnknown looks inside it too.
func (v Value) IsUnknown() bool { return v.Kind == Unknown }

// IsKnown reports whether v is certain to be set, though elements of it may be unknown.
func (v Value) IsKnown() bool { return v.Kind > Unknown }

// IsTrue reports whether v is known to be true.
func (v Value) IsTrue() bool { return v.Kind == Bool && v.Text == "true" }

// IsFalse reports whether v is known to be false.
func (v Value) IsFalse() bool { return v.Kind == Bool && v.Text == "false" }

// IsEmpty reports whether v is a list or map with nothing in it.
func (v Value) IsEmpty() bool { return v.Kind >= List && len(v.Items)+len(v.Fields) == 0 }

// HasUnknown reports whether v or anything in it is unknown.
func (v Value) HasUnknown() bool {
	for _, f := range v.Fields {
		if f.HasUnknown() {
			return true
		}
	}
	return v.Kind == Unknown || slices.ContainsFunc(v.Items, Value.HasUnknown)
}

// IsOnlyUnknown reports whether v has an unknown value and no known one, so that nothing of it may be
// left at apply. The CLI sends a dynamic block like that, even if it turns out to be absent.
func (v Value) IsOnlyUnknown() bool { return v.HasUnknown() && !v.hasScalar() }

func (v Value) hasScalar() bool {
	for _, f := range v.Fields {
		if f.hasScalar() {
			return true
		}
	}
	isScalar := v.IsKnown() && v.Kind < List
	return isScalar || slices.ContainsFunc(v.Items, Value.hasScalar)
}

// Size is the number of bytes of text in v.
func (v Value) Size() int {
	size := len(v.Text)
	for _, item := range v.Items {
		size += item.Size()
	}
	for key, field := range v.Fields {
		size += len(key) + field.Size()
	}
	return size
}

// Or returns v if it is set, and otherwise the fallback.
func (v Value) Or(fallback Value) Value {
	if v.MayBeSet() {
		return v
	}
	return fallback
}

// Int64 returns a Number that is whole and fits.
func (v Value) Int64() (int64, bool) {
	if v.Kind != Number {
		return 0, false
	}
	n, err := strconv.ParseInt(v.Text, 10, 64)
	return n, err == nil
}

// Texts returns the text of each known item of a list.
func (v Value) Texts() []string {
	var texts []string
	for _, item := range v.Items {
		if item.IsKnown() {
			texts = append(texts, item.Text)
		}
	}
	return texts
}

// Keys returns a map's keys in order.
func (v Value) Keys() []string {
	keys := slices.AppendSeq(make([]string, 0, len(v.Fields)), maps.Keys(v.Fields))
	slices.Sort(keys)
	return keys
}

// Get follows keys. Whatever lies inside an unknown value is unknown.
func (v Value) Get(keys ...string) Value {
	for _, key := range keys {
		if v.Kind == Unknown {
			return UnknownValue
		}
		v = v.Fields[key]
	}
	return v
}

// Put sets the element at keys in place, making maps on the way.
func (v *Value) Put(leaf Value, keys ...string) {
	if len(keys) == 0 {
		*v = leaf
		return
	}
	if v.Kind != Map || v.Fields == nil {
		*v = MapOf(nil)
	}
	child := v.Fields[keys[0]]
	child.Put(leaf, keys[1:]...)
	v.Fields[keys[0]] = child
}

// Replace is Put on a copy, which shares with v what lies beside the keys.
func (v Value) Replace(leaf Value, keys ...string) Value {
	if len(keys) == 0 {
		return leaf
	}
	fields := make(Fields, len(v.Fields)+1)
	maps.Copy(fields, v.Fields)
	fields[keys[0]] = v.Fields[keys[0]].Replace(leaf, keys[1:]...)
	return Value{Kind: Map, Line: v.Line, Fields: fields}
}

// Clone copies the maps and lists of v, so that Put does not reach the original.
func (v Value) Clone() Value {
	if v.Fields != nil {
		v.Fields = maps.Clone(v.Fields)
		for k, f := range v.Fields {
			v.Fields[k] = f.Clone()
		}
	}
	v.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		v.Items[i] = item.Clone()
	}
	return v
}

// Equal compares values, and not the lines that they came from.
func Equal(a, b Value) bool {
	if a.Kind == Number && b.Kind == Number && a.Text != b.Text {
		x, okX := new(big.Float).SetPrec(128).SetString(a.Text)
		y, okY := new(big.Float).SetPrec(128).SetString(b.Text)
		return okX && okY && x.Cmp(y) == 0
	}
	return a.Kind == b.Kind && a.Text == b.Text &&
		slices.EqualFunc(a.Items, b.Items, Equal) && maps.EqualFunc(a.Fields, b.Fields, Equal)
}

// Convert turns one scalar into another as Terraform does: "110" is a number, and 1 is a string.
// A value that does not convert comes back as it was.
func (v Value) Convert(to Kind) Value {
	switch {
	case to == String && (v.Kind == Number || v.Kind == Bool),
		to == Bool && v.Kind == String && (v.Text == "true" || v.Text == "false"):
		v.Kind = to
	case to == Number && v.Kind == String:
		if n, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
			return Int(n)
		}
		if f, err := strconv.ParseFloat(v.Text, 64); err == nil && f-f == 0 {
			return Float(f)
		}
	}
	return v
}

// Float makes a Number. A whole one has no point, as in JSON.
func Float(f float64) Value { return Value{Kind: Number, Text: strconv.FormatFloat(f, 'f', -1, 64)} }
