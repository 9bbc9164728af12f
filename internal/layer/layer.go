// Package layer turns settings that are given as objects into the configuration that blocks would give.
// It works from the schema alone, so a new input needs nothing here.
package layer

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Input is the attribute that takes layers.
const Input = "settings"

// MaxLayers bounds the work of matching repeated blocks, which is done again for each layer.
const MaxLayers = 256

// Merged is a configuration with its layers folded in.
type Merged struct {
	// Config has an unknown value in place of each wrong one, so that the other problems are found beside it.
	Config value.Value
	// Faults are what the CLI would have refused in a block. No check that is off hides one.
	Faults []problem.Problem
	// Unused has the advice on each path in unset that names nothing.
	Unused []problem.Problem

	block schema.Block
	given value.Value
}

// Merge lays the typed inputs of a configuration over the layers in its settings.
func Merge(block schema.Block, given value.Value) Merged {
	r := reader{top: block}
	hasLayers := given.Get(Input).MayBeSet()
	config := withoutEmpty(block, given)
	m := merger{top: block, faults: &r.faults}
	if hasLayers || config.Get(Unset).MayBeSet() {
		r.readLayers(given.Get(Input))
		typed := layer{Value: config.Replace(value.Value{}, Input), subject: "This block"}
		config = m.fold(append(r.layers, typed))
	}
	config = r.require(block, value.Cursor{Value: config})
	return Merged{Config: config, Faults: r.faults.All(), Unused: m.unused, block: block, given: given}
}

// Source is the place in the block as it was written that a problem belongs to: a typed input, or settings.
func (m Merged) Source(p problem.Problem) *problem.Path {
	if m.given.Get(Input).IsNull() {
		return p.Path
	}
	if !slices.ContainsFunc(m.Faults, p.Equal) {
		if at, isTyped := typedPath(m.Config, m.given, p.Path.Steps()); isTyped {
			return at
		}
	}
	return problem.At(Input)
}

// typedPath follows a path of the merged configuration through the typed one, whose lists may be shorter.
func typedPath(merged, typed value.Value, steps []*problem.Path) (at *problem.Path, found bool) {
	for _, step := range steps {
		switch {
		case step.Kind == problem.Attribute:
			at, merged, typed = at.Attr(step.Name), merged.Get(step.Name), typed.Get(step.Name)
		case step.Kind == problem.MapKey:
			at, merged, typed = at.Key(step.Name), merged.Get(step.Name), typed.Get(step.Name)
		case step.Pos >= len(merged.Items):
			return at, true
		default:
			merged = merged.Items[step.Pos]
			i := slices.IndexFunc(typed.Items, func(item value.Value) bool { return isPartOf(item, merged) })
			if i < 0 {
				return nil, false
			}
			at, typed = at.Index(i), typed.Items[i]
		}
		if typed.IsNull() && merged.MayBeSet() {
			return nil, false
		}
	}
	return at, true
}

func isPartOf(part, whole value.Value) bool {
	if part.Kind != value.Map {
		return value.Equal(part, whole)
	}
	for key, field := range part.Fields {
		if field.MayBeSet() && !isPartOf(field, whole.Get(key)) {
			return false
		}
	}
	return true
}
