// Package schema describes inputs and outputs without Terraform's types. One description serves
// the data source, the resource, the docs and the contract suite.
package schema

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Type is an attribute's type. A Map with Fields is an object. The Null kind is any type.
type Type struct {
	Kind   value.Kind
	Elem   *Type
	Fields map[string]Type
	// IsSet marks a List whose items have no order and no repeats.
	IsSet bool
}

// Item is the type of a list's items. Inside a value of any type, it is any type too.
func (t Type) Item() Type {
	if t.Elem != nil {
		return *t.Elem
	}
	return Dynamic
}

// Field is the type of one element of a map or object.
func (t Type) Field(key string) Type {
	if t.Elem != nil {
		return *t.Elem
	}
	return t.Fields[key]
}

// The simple types.
var (
	String  = Type{Kind: value.String}
	Number  = Type{Kind: value.Number}
	Bool    = Type{Kind: value.Bool}
	Dynamic = Type{}
)

// ListOf is a list type.
func ListOf(elem Type) Type { return Type{Kind: value.List, Elem: &elem} }

// MapOf is a map type.
func MapOf(elem Type) Type { return Type{Kind: value.Map, Elem: &elem} }

// Object is an object type.
func Object(fields map[string]Type) Type { return Type{Kind: value.Map, Fields: fields} }

// Attr is an attribute.
type Attr struct {
	Name string
	Doc  string
	Type Type
	// Sample is a valid value. The contract suite sets it, and it stands in for an unknown value
	// when the number of parts is worked out.
	Sample    value.Value
	Required  bool
	Sensitive bool
	Output    bool
	// MayComeAtBoot marks a required attribute that at_boot can give instead, so that only its reader can miss it.
	MayComeAtBoot bool
	// Identity is not nil if the attribute tells one repeated block from another. It gives equal names one spelling.
	Identity func(string) string
	// Replaces names an attribute that is another form of this one, so that a later layer may change the form.
	Replaces string
	// Layering is nil if a later layer's map is merged key by key, and its other values replace the earlier one.
	Layering Layering
	// Holds has the other inputs whose settings this one can hold too, so that unset finds them. Each has the
	// path that it has in here, which is empty for the whole value. Both are dotted.
	Holds map[string]string
}

// Layering says how an attribute's values in several layers add up. No value that it gets has an unknown part.
type Layering interface {
	// Merge lays a later layer's value over an earlier one, and changes neither. clash says why they cannot be merged.
	Merge(earlier, later value.Value) (merged value.Value, clash string)
	// Without removes what a dotted path names inside the value. found is false if the value has no such part.
	Without(v value.Value, path string) (rest value.Value, found bool)
}

// Text is an optional string attribute.
func Text(name, sample, doc string) Attr {
	return Attr{Name: name, Doc: doc, Type: String, Sample: value.Str(sample)}
}

// Integer is an optional number attribute.
func Integer(name string, sample int, doc string) Attr {
	return Attr{Name: name, Doc: doc, Type: Number, Sample: value.Int(sample)}
}

// Boolean is an optional boolean attribute.
func Boolean(name string, sample bool, doc string) Attr {
	return Attr{Name: name, Doc: doc, Type: Bool, Sample: value.Boolean(sample)}
}

// Texts is an optional list of strings.
func Texts(name, sample, doc string) Attr {
	return Attr{Name: name, Doc: doc, Type: ListOf(String), Sample: value.Strings(sample)}
}

// TextMap is an optional map of strings.
func TextMap(name, sampleKey, sample, doc string) Attr {
	return Attr{Name: name, Doc: doc, Type: MapOf(String), Sample: value.StringMap(map[string]string{sampleKey: sample})}
}

// Passthrough is an optional attribute of any type.
func Passthrough(name string, sample value.Value, doc string) Attr {
	return Attr{Name: name, Doc: doc, Type: Dynamic, Sample: sample}
}

// Result is a computed attribute.
func Result(name string, t Type, doc string) Attr {
	return Attr{Name: name, Doc: doc, Type: t, Output: true}
}

// Require makes the attribute required.
func (a Attr) Require() Attr {
	a.Required = true
	return a
}

// OrAtBoot lets at_boot give a required attribute.
func (a Attr) OrAtBoot() Attr {
	a.MayComeAtBoot = true
	return a
}

// Secret makes the attribute sensitive.
func (a Attr) Secret() Attr {
	a.Sensitive = true
	return a
}

// Identifies makes the attribute part of a repeated block's identity. A nil plain compares the text as it is.
func (a Attr) Identifies(plain func(string) string) Attr {
	a.Identity = plain
	if plain == nil {
		a.Identity = func(text string) string { return text }
	}
	return a
}

// InPlaceOf makes the attribute another form of the named one.
func (a Attr) InPlaceOf(name string) Attr {
	a.Replaces = name
	return a
}

// InLayers gives the attribute its own way to add up.
func (a Attr) InLayers(layering Layering) Attr {
	a.Layering = layering
	return a
}

// Holding sets Holds.
func (a Attr) Holding(paths map[string]string) Attr {
	a.Holds = paths
	return a
}

// Block is a block of inputs. Nested attributes are never used, because they swallow typos.
type Block struct {
	Name   string
	Doc    string
	Repeat bool
	Attrs  []Attr
	Blocks []Block
}

// Type is the object type of one instance of the block.
func (b Block) Type() Type {
	fields := make(map[string]Type, len(b.Attrs)+len(b.Blocks))
	for _, a := range b.Attrs {
		fields[a.Name] = a.Type
	}
	for _, child := range b.Blocks {
		fields[child.Name] = child.Type()
		if child.Repeat {
			fields[child.Name] = ListOf(fields[child.Name])
		}
	}
	return Object(fields)
}

// Attr finds an attribute by its name.
func (b Block) Attr(name string) (Attr, bool) {
	i := slices.IndexFunc(b.Attrs, func(a Attr) bool { return a.Name == name })
	if i < 0 {
		return Attr{}, false
	}
	return b.Attrs[i], true
}

// Block finds a nested block by its name.
func (b Block) Block(name string) (Block, bool) {
	i := slices.IndexFunc(b.Blocks, func(child Block) bool { return child.Name == name })
	if i < 0 {
		return Block{}, false
	}
	return b.Blocks[i], true
}

// Only returns the block with just the named attributes and blocks.
func (b Block) Only(names ...string) Block {
	b.Attrs = slices.DeleteFunc(slices.Clone(b.Attrs), func(a Attr) bool { return !slices.Contains(names, a.Name) })
	b.Blocks = slices.DeleteFunc(slices.Clone(b.Blocks), func(c Block) bool { return !slices.Contains(names, c.Name) })
	return b
}

// Walk calls visit with the dotted name of each attribute that is certain to be set in c. An empty list or map
// of a block's own asks for nothing, and is passed over.
func (b Block) Walk(c value.Cursor, visit func(name string, c value.Cursor)) { b.walk(c, "", visit) }

func (b Block) walk(c value.Cursor, prefix string, visit func(string, value.Cursor)) {
	for _, a := range b.Attrs {
		v := c.Fields[a.Name]
		asks := v.IsKnown() && !v.IsEmpty() && !v.IsOnlyUnknown()
		if asks && !a.Output {
			visit(prefix+a.Name, c.Attr(a.Name))
		}
	}
	for _, child := range b.Blocks {
		if !c.Fields[child.Name].IsKnown() {
			continue
		}
		in := c.Attr(child.Name)
		if !child.Repeat {
			child.walk(in, prefix+child.Name+".", visit)
		}
		for item := range in.Each() {
			child.walk(item, prefix+child.Name+".", visit)
		}
	}
}
