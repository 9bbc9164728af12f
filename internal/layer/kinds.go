package layer

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Set is the layering of a list whose order does not count, so that the layers' items add up.
type Set struct {
	// Name tells the items apart, and a later item replaces the earlier one of its name. If it is nil, an item's text is its name.
	Name func(item value.Value) string
	// Join, if not nil, makes one item of two that have the same name.
	Join func(earlier, later value.Value) value.Value
}

func (s Set) nameOf(item value.Value) string {
	if s.Name == nil {
		return item.Text
	}
	return s.Name(item)
}

// Merge keeps the earlier items in their places, and adds the new ones after them.
func (s Set) Merge(earlier, later value.Value) (merged value.Value, clash string) {
	return s.union(earlier, later, func(_, item value.Value) value.Value { return item }), ""
}

// union has join make one item of two that have the same name, unless the set has its own way.
func (s Set) union(earlier, later value.Value, join func(earlier, later value.Value) value.Value) value.Value {
	if s.Join != nil {
		join = s.Join
	}
	places := map[string]int{}
	for i, item := range earlier.Items {
		places[s.nameOf(item)] = i
	}
	all := later
	all.Items = slices.Clone(earlier.Items)
	for _, item := range later.Items {
		name := s.nameOf(item)
		if i, isRepeat := places[name]; isRepeat && name != "" {
			all.Items[i] = join(all.Items[i], item)
			delete(places, name)
		} else {
			all.Items = append(all.Items, item)
		}
	}
	return all
}

// split parts a list into the items whose names another list has, and the rest.
func (s Set) split(list, other value.Value) (shared, rest value.Value) {
	shared, rest = value.ListOf(), value.ListOf()
	names := map[string]bool{}
	for _, item := range other.Items {
		names[s.nameOf(item)] = true
	}
	for _, item := range list.Items {
		if names[s.nameOf(item)] {
			shared.Items = append(shared.Items, item)
		} else {
			rest.Items = append(rest.Items, item)
		}
	}
	return shared, rest
}

// Without removes the item of a name.
func (s Set) Without(list value.Value, name string) (rest value.Value, found bool) {
	rest = list
	rest.Items = slices.DeleteFunc(slices.Clone(list.Items), func(item value.Value) bool { return s.nameOf(item) == name })
	return rest, len(rest.Items) < len(list.Items)
}

// By is a Set of objects that one of their keys tells apart.
func By(key string) Set {
	return Set{Name: func(item value.Value) string { return item.Get(key).Text }}
}

// OnlyOne is the layering of a text that cannot be merged, and that no layer may drop.
type OnlyOne struct {
	// Fix says what to do about a second one.
	Fix string
}

// Merge takes the same text twice.
func (o OnlyOne) Merge(earlier, later value.Value) (merged value.Value, clash string) {
	if earlier.Text == later.Text {
		return later, ""
	}
	return later, o.Fix
}

// Without finds nothing, since the text has no parts.
func (OnlyOne) Without(v value.Value, _ string) (rest value.Value, found bool) { return v, false }

// ByPath is the layering of a map whose keys are the paths of other inputs.
type ByPath struct{}

// Merge merges key by key.
func (ByPath) Merge(earlier, later value.Value) (merged value.Value, clash string) {
	return mergeValue(earlier.Clone(), later), ""
}

// Without removes each key that a path names, or holds.
func (ByPath) Without(v value.Value, path string) (rest value.Value, found bool) {
	rest = v.Clone()
	maps.DeleteFunc(rest.Fields, func(key string, _ value.Value) bool {
		// A key in brackets may have dots of its own, so the path must end with it or before it.
		before, _, _ := strings.Cut(key, "[")
		dotted := problem.NewPattern(key).Dotted()
		parent := problem.NewPattern(key[:strings.LastIndex(key, "]")+1]).Dotted()
		return path == dotted || path == parent || isWithin(before, path)
	})
	return rest, len(rest.Fields) < len(v.Fields)
}
