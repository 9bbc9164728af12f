package value

import (
	"iter"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Cursor is a value together with the place where it was written.
type Cursor struct {
	Value
	Path *problem.Path
}

// At is the place to report, with the line if the value came from a document.
func (c Cursor) At() *problem.Path { return c.Path.Line(int(c.Line)) }

// Attr follows attribute names.
func (c Cursor) Attr(names ...string) Cursor {
	for _, name := range names {
		c = Cursor{c.Get(name), c.Path.Attr(name)}
	}
	return c
}

// With puts another value in the same place.
func (c Cursor) With(v Value) Cursor {
	v.Line = c.Line
	return Cursor{v, c.Path}
}

// Each yields the items of a list that may be set.
func (c Cursor) Each() iter.Seq[Cursor] {
	return func(yield func(Cursor) bool) {
		for i, item := range c.Items {
			if item.MayBeSet() && !yield(Cursor{item, c.Path.Index(i)}) {
				return
			}
		}
	}
}

// Pairs yields, in key order, the elements of a map that may be set.
func (c Cursor) Pairs() iter.Seq2[string, Cursor] { return c.fields((*problem.Path).Key) }

// Attrs is Pairs for an object, whose keys are names.
func (c Cursor) Attrs() iter.Seq2[string, Cursor] { return c.fields((*problem.Path).Attr) }

func (c Cursor) fields(step func(*problem.Path, string) *problem.Path) iter.Seq2[string, Cursor] {
	return func(yield func(string, Cursor) bool) {
		var keys []string
		for k, v := range c.Fields {
			// A document's null has a line. It is written on purpose, so its reader decides.
			if v.MayBeSet() || v.Line > 0 {
				keys = append(keys, k)
			}
		}
		slices.Sort(keys)
		for _, k := range keys {
			if !yield(k, Cursor{c.Fields[k], step(c.Path, k)}) {
				return
			}
		}
	}
}

// Is reports whether the value is known and of the kind. Any other known value is a problem.
func (c Cursor) Is(kind Kind, problems *problem.List) bool {
	if c.IsKnown() && c.Kind != kind {
		problems.Add(problem.ValueType, c.At(), "This must be %s, not %s.", kind, c.Kind)
	}
	return c.Kind == kind
}

// OneOf reports whether the value is known and among the choices. Any other known value is a problem.
func (c Cursor) OneOf(code *problem.Code, problems *problem.List, choices ...string) bool {
	ok := c.IsKnown() && slices.Contains(choices, c.Text)
	if c.IsKnown() && !ok {
		problems.Add(code, c.At(), "%s is not %s.%s", c.Show(), problem.OneOf(choices...), problem.Suggest(c.Text, slices.Values(choices)))
	}
	return ok
}

// Between returns the value if it is a whole number from low to high. Any other known value is a problem.
func (c Cursor) Between(code *problem.Code, problems *problem.List, low, high int64) (int64, bool) {
	n, ok := c.Int64()
	ok = ok && low <= n && n <= high
	if c.IsKnown() && !ok {
		problems.Add(code, c.At(), "%s is not a whole number from %d to %d.", c.Show(), low, high)
	}
	return n, ok
}

// Numbered is Each with each item's index in the list.
func (c Cursor) Numbered() iter.Seq2[int, Cursor] {
	return func(yield func(int, Cursor) bool) {
		for i, item := range c.Items {
			if item.MayBeSet() && !yield(i, Cursor{item, c.Path.Index(i)}) {
				return
			}
		}
	}
}
