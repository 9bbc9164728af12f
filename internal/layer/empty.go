package layer

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// withoutEmpty leaves out each input that is an empty list or map, since that is what optional() sends for
// one that nobody has set. Inside a passthrough such a value belongs to another program, and stays. It leaves block as it is.
func withoutEmpty(b schema.Block, block value.Value) value.Value {
	if block.Kind != value.Map {
		return block
	}
	block.Fields = maps.Clone(block.Fields)
	for name, field := range block.Fields {
		if isBlank := field.Kind == value.String && strings.TrimSpace(field.Text) == ""; isBlank {
			if a, _ := b.Attr(name); a.Layering != nil { // a document with nothing in it
				delete(block.Fields, name)
			}
		}
		if field.Kind < value.List {
			continue
		}
		child, isBlock := b.Block(name)
		switch {
		case isBlock && !child.Repeat:
			block.Fields[name] = withoutEmpty(child, field)
		case holdsNothing(field):
			delete(block.Fields, name)
		case isBlock:
			field.Items = slices.Clone(field.Items)
			for i, item := range field.Items {
				field.Items[i] = withoutEmpty(child, item)
			}
			block.Fields[name] = field
		}
	}
	return block
}

// holdsNothing reports whether every element of a list or map is null.
func holdsNothing(v value.Value) bool {
	for _, field := range v.Fields {
		if field.MayBeSet() {
			return false
		}
	}
	return !slices.ContainsFunc(v.Items, value.Value.MayBeSet)
}
