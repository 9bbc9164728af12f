package layer

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// reader does for a layer what the CLI does for a block: it checks the names, and converts the types.
// Its messages never show a value, since any may be a secret.
type reader struct {
	faults problem.List
	layers []layer
	// seen counts the layers, the null ones too, and number is that of the one being read.
	seen, number int
	// top is the whole schema.
	top schema.Block
}

// maxFaults spares the search for names that nobody would see.
const maxFaults = 100

func (r *reader) fault(code *problem.Code, at *problem.Path, format string, args ...any) value.Value {
	r.faults.Add(code, at, "Layer %d %s", r.number, fmt.Sprintf(format, args...))
	return value.UnknownValue
}

// readLayers takes one layer or a list of them. A layer's own settings lie under it, as a block's do.
func (r *reader) readLayers(v value.Value) {
	if v.Kind == value.List {
		for _, item := range v.Items {
			r.readLayers(item)
		}
		return
	}
	r.seen++
	number := r.seen
	switch {
	case r.seen == MaxLayers+1:
		r.faults.Add(problem.InputTooLarge, nil, "There are more than %d layers.", MaxLayers)
		r.layers = append(r.layers, layer{Value: value.UnknownValue})
		return
	case r.seen > MaxLayers || v.IsNull():
		return
	case v.Fields[Input].MayBeSet():
		r.readLayers(v.Fields[Input])
	}
	r.number = number
	inputs := withoutEmpty(r.top, r.readBlock(r.top, value.Cursor{Value: v}))
	r.layers = append(r.layers, layer{Value: inputs, subject: "Layer " + strconv.Itoa(number), number: number})
}

func kindName(k value.Kind) string {
	if k == value.Map {
		return "an object"
	}
	return k.String()
}

// shapeHints are for the slips that have one likely cause, by the kinds wanted and given.
var shapeHints = map[[2]value.Kind]string{
	{value.Map, value.String}:  " Read text with yamldecode() or jsondecode().",
	{value.List, value.Map}:    " Put one object in [ ], or take a map's values().",
	{value.List, value.String}: " Put it in [ ].",
}

func (r *reader) wrongKind(c value.Cursor, want value.Kind) value.Value {
	verb := "has %s here, where %s is needed.%s"
	if c.Path == nil {
		verb = "is %s, where %s is needed.%s"
	}
	return r.fault(problem.ValueType, c.Path, verb, kindName(c.Kind), kindName(want), shapeHints[[2]value.Kind{want, c.Kind}])
}

func (r *reader) readBlock(b schema.Block, c value.Cursor) value.Value {
	if !c.IsKnown() {
		return c.Value
	}
	if c.Kind != value.Map {
		return r.wrongKind(c, value.Map)
	}
	out := make(value.Fields, len(c.Fields))
	for _, name := range c.Keys() { // a misspelt key is a mistake even while its value is null
		field := c.Attr(name)
		if a, isAttr := b.Attr(name); isAttr && !a.Output {
			if c.Path != nil || name != Input {
				out[name] = r.readValue(a.Type, field)
			}
		} else if child, isBlock := b.Block(name); isBlock {
			out[name] = r.readChild(child, field)
		} else if len(r.faults.All()) <= maxFaults {
			r.fault(problem.KeyUnknown, field.Path, "has the key %q, which is not an input.%s", problem.Clip(name), r.suggest(b, name))
		}
	}
	return value.MapOf(out)
}

func (r *reader) readChild(b schema.Block, c value.Cursor) value.Value {
	if !b.Repeat || !c.IsKnown() {
		block := r.readBlock(b, c)
		// An object type whose attributes are all optional arrives like this when nobody has set one.
		if block.IsEmpty() && slices.ContainsFunc(b.Attrs, func(a schema.Attr) bool { return a.Required }) {
			return value.Value{}
		}
		return block
	}
	if c.Kind != value.List {
		return r.wrongKind(c, value.List)
	}
	list := value.ListOf()
	for item := range c.Each() {
		list.Items = append(list.Items, r.readBlock(b, item))
	}
	return list
}

// terraformBools is what the CLI takes for a boolean beside "true" and "false" (go-cty, cty/convert/conversion_primitive.go).
var terraformBools = map[string]value.Value{"1": value.Boolean(true), "0": value.Boolean(false)}

func (r *reader) readValue(t schema.Type, c value.Cursor) value.Value {
	if t.Kind == value.Null || !c.IsKnown() {
		return c.Clone()
	}
	v := c.Convert(t.Kind)
	if t.Kind == value.Bool && v.Kind == value.String {
		v = terraformBools[v.Text].Or(v)
	}
	switch {
	case v.Kind != t.Kind:
		return r.wrongKind(c, t.Kind)
	case v.Kind == value.List:
		v.Items = make([]value.Value, len(c.Items))
		for i, item := range c.Items {
			v.Items[i] = r.readValue(*t.Elem, value.Cursor{Value: item, Path: c.Path.Index(i)})
		}
	case v.Kind == value.Map:
		v.Fields = make(value.Fields, len(c.Fields))
		for _, key := range c.Keys() {
			v.Fields[key] = r.readValue(*t.Elem, value.Cursor{Value: c.Fields[key], Path: c.Path.Key(key)})
		}
	}
	return v
}

func inputNames(b schema.Block) (names []string) {
	for _, a := range b.Attrs {
		if !a.Output {
			names = append(names, a.Name)
		}
	}
	for _, child := range b.Blocks {
		names = append(names, child.Name)
	}
	return names
}

func (r *reader) suggest(b schema.Block, name string) string {
	if home := find(r.top, nil, name); home != nil {
		return " Did you mean " + strconv.Quote(home.String()) + "?"
	}
	return problem.Suggest(name, slices.Values(inputNames(b)))
}

// find returns the first input of a name, at the top or in the blocks that are not repeated.
func find(b schema.Block, at *problem.Path, name string) *problem.Path {
	if slices.Contains(inputNames(b), name) {
		return at.Attr(name)
	}
	for _, child := range b.Blocks {
		if found := find(child, at.Attr(child.Name), name); found != nil && !child.Repeat {
			return found
		}
	}
	return nil
}

// require reports each required attribute that is unset, and makes it unknown. The CLI asks only that one
// is written, and lets null and an empty list pass. It leaves c as it is.
func (r *reader) require(b schema.Block, c value.Cursor) value.Value {
	if !c.IsKnown() {
		return c.Value
	}
	for _, a := range b.Attrs {
		if a.Required && !a.MayComeAtBoot && c.Fields[a.Name].IsNull() {
			r.faults.Add(problem.ValueMissing, c.Path.Attr(a.Name), "%s must be set.", a.Name)
			c.Value = c.Replace(value.UnknownValue, a.Name)
		}
	}
	for _, child := range b.Blocks {
		if !c.Fields[child.Name].IsKnown() {
			continue
		}
		field := c.Attr(child.Name)
		if child.Repeat {
			items := slices.Clone(field.Items)
			for item := range field.Each() {
				items[item.Path.Pos] = r.require(child, item)
			}
			field.Items = items
		} else if !field.IsOnlyUnknown() { // that one may turn out to be absent
			field.Value = r.require(child, field)
		}
		if len(r.faults.All()) > 0 {
			c.Value = c.Replace(field.Value, child.Name)
		}
	}
	return c.Value
}
