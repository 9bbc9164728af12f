// Package shape checks a document against a table of its keys and types. The programs that read
// these documents drop an unknown key or die on it, so each is reported with the nearest known one.
package shape

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Rows yields the cells of each line of a table, less comments and blank lines.
func Rows(table string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range strings.Lines(table) {
			if cells := strings.Fields(line); len(cells) > 0 && cells[0] != "#" && !yield(cells) {
				return
			}
		}
	}
}

// Shape is one key of a document.
type Shape struct {
	// Type is empty for a table. It is string, bool, int, number or any, perhaps behind "list:".
	// Any other word is left to the caller.
	Type string
	// Cells are the row's further columns.
	Cells    []string
	Children map[string]*Shape
}

// Parse reads rows of a path and a type. Steps are parted by "/"; "*" is any key, and "[]" a list's items.
func Parse(table string) *Shape {
	root := &Shape{}
	for row := range Rows(table) {
		root.Add(strings.Split(row[0], "/"), row[1], row[2:]...)
	}
	return root
}

// Add adds one key.
func (s *Shape) Add(path []string, typeName string, cells ...string) {
	for _, step := range path {
		if s.Children == nil {
			s.Children = map[string]*Shape{}
		}
		if s.Children[step] == nil {
			s.Children[step] = &Shape{}
		}
		s = s.Children[step]
	}
	s.Type, s.Cells = typeName, cells
}

// Find follows keys, and returns nil if the table lacks them.
func (s *Shape) Find(keys ...string) *Shape {
	for _, key := range keys {
		if s == nil || s.Type == "any" {
			break
		}
		if child := s.Children[key]; child != nil {
			s = child
		} else {
			s = s.Children["*"]
		}
	}
	return s
}

// Walker walks one document.
type Walker struct {
	Problems *problem.List
	// Unknown ends the sentence about an unknown key, such as "nodeadm would drop it".
	Unknown string
	// Grade, if set, gives the check for such a key in place of KeyUnknown. known are the keys that its table has.
	Grade func(key string, known iter.Seq[string]) problem.Check
	// HCL converts scalars as Terraform does, and takes null as unset.
	HCL bool
	// Leaf gets each value that merges whole. s is nil under a key that the table lacks.
	Leaf func(keys []string, s *Shape, c value.Cursor)
	// Check, if set, gets each known value that has a row, inside lists too.
	Check func(s *Shape, c value.Cursor)
}

// Walk checks c against s.
func (w Walker) Walk(s *Shape, c value.Cursor, keys ...string) {
	if isUnset := c.IsNull() && (w.HCL || c.Line == 0); isUnset {
		return
	}
	if c.Kind != value.Map || !s.mergesByKey() {
		w.Leaf(keys, s, c.With(w.whole(s, c)))
		return
	}
	for key, item := range w.fields(s, c) {
		w.Walk(w.child(s, key, item), item, append(slices.Clip(keys), key)...)
	}
}

func (s *Shape) mergesByKey() bool {
	if s == nil || s.Type == "any" {
		return true
	}
	return s.Type == "" && s.Children["[]"] == nil
}

func (w Walker) fields(s *Shape, c value.Cursor) iter.Seq2[string, value.Cursor] {
	if s == nil || s.Type == "any" || s.Children["*"] != nil {
		return c.Pairs()
	}
	return c.Attrs()
}

func (w Walker) child(s *Shape, key string, c value.Cursor) *Shape {
	child := s.Find(key)
	if s != nil && child == nil && !c.IsUnknown() {
		var check problem.Check = problem.KeyUnknown
		if w.Grade != nil {
			check = w.Grade(key, maps.Keys(s.Children))
		}
		w.Problems.Add(check, c.At(), "There is no key %q here, and %s.%s", problem.Clip(key), w.Unknown, problem.Suggest(key, maps.Keys(s.Children)))
	}
	return child
}

var kinds = map[string]value.Kind{"string": value.String, "bool": value.Bool, "int": value.Number, "number": value.Number, "": value.Map, "list": value.List}

func (w Walker) whole(s *Shape, c value.Cursor) value.Value {
	if s == nil || !c.IsKnown() {
		return c.Value
	}
	outer, inner, _ := strings.Cut(s.Type, ":")
	items := s.Children["[]"]
	if items != nil {
		outer = "list"
	} else if outer == "list" {
		items = &Shape{Type: inner}
	}
	want, typed := kinds[outer]
	if w.HCL && typed {
		c = c.With(c.Convert(want))
	}
	if typed && !c.Is(want, w.Problems) {
		return c.Value
	}
	out := value.Value{Kind: c.Kind, Text: c.Text}
	switch _, isWhole := c.Int64(); {
	case outer == "int" && !isWhole:
		w.Problems.Add(problem.ValueType, c.At(), "This must be a whole number.")
	case outer == "list":
		for item := range c.Each() {
			out.Items = append(out.Items, w.whole(items, item))
		}
	case outer == "":
		for key, item := range w.fields(s, c) {
			out.Put(w.whole(w.child(s, key, item), item), key)
		}
	default:
		out = c.Value
	}
	if w.Check != nil && len(s.Cells) > 0 {
		w.Check(s, c.With(out))
	}
	return out
}
