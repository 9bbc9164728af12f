package layer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Unset is the attribute with which a layer removes settings of the earlier ones.
const Unset = "unset"

// unset removes some paths from what the layers so far have given. It may change config.
func (m *merger) unset(config value.Value, paths value.Cursor) value.Value {
	if paths.HasUnknown() && !config.IsEmpty() {
		return value.UnknownValue
	}
	for c := range paths.Each() {
		if c.IsUnknown() {
			continue
		}
		path := problem.NewPattern(c.Text).Dotted()
		hint, exists := lookUp(m.top, path)
		if !exists {
			m.faults.Add(problem.KeyUnknown, c.At(), "%s unsets %s, which is not an input.%s", m.subject, c.Show(), hint)
			continue
		}
		// An unknown value may turn out to have the path.
		mayHave := config.HasUnknown()
		for _, name := range append(otherPaths(m.top, "", path), path) {
			var found bool
			config, found = removeFromBlock(m.top, config, name)
			mayHave = mayHave || found
		}
		if !mayHave {
			m.unused = append(m.unused, problem.Problem{Code: problem.UnsetUnused, Path: c.At(), Detail: m.subject + " unsets " + c.Show() + ", which no earlier layer sets. Check its spelling, or remove it."})
		}
	}
	return config
}

// lookUp follows a dotted path as far as the schema goes.
func lookUp(b schema.Block, path string) (hint string, exists bool) {
	name, rest, goesOn := strings.Cut(path, ".")
	if a, isAttr := b.Attr(name); isAttr && !a.Output {
		return "", true
	}
	child, isBlock := b.Block(name)
	if isBlock && goesOn && !child.Repeat {
		return lookUp(child, rest)
	}
	return problem.Suggest(name, slices.Values(inputNames(b))), isBlock
}

// isWithin reports whether a dotted path is another one, or goes on from it.
func isWithin(path, outer string) bool { return strings.HasPrefix(path+".", outer+".") }

// otherPaths lists the places in a block that can hold the settings of a path too. prefix is the block's own path.
func otherPaths(b schema.Block, prefix, path string) (paths []string) {
	for _, a := range b.Attrs {
		for input, inside := range a.Holds {
			held := strings.TrimSuffix(prefix+a.Name+"."+inside, ".")
			if isWithin(path, input) {
				paths = append(paths, held+strings.TrimPrefix(path, input))
			} else if isWithin(input, path) {
				paths = append(paths, held)
			}
		}
	}
	for _, child := range b.Blocks {
		paths = append(paths, otherPaths(child, prefix+child.Name+".", path)...)
	}
	slices.Sort(paths)
	return paths
}

func removeFromBlock(b schema.Block, block value.Value, path string) (rest value.Value, found bool) {
	name, inner, goesOn := strings.Cut(path, ".")
	field := block.Fields[name]
	if field.IsNull() {
		return block, false
	}
	a, isAttr := b.Attr(name)
	switch child, _ := b.Block(name); {
	case !goesOn:
		field, found = value.Value{}, true
	case isAttr && a.Layering == nil:
		field, found = removeFromMap(field, inner)
	case isAttr && field.HasUnknown(), child.Repeat && field.HasUnknown():
		field = value.UnknownValue
	case isAttr:
		field, found = a.Layering.Without(field, inner)
	case child.Repeat:
		field, found = removeFromRepeated(child, field, inner)
	default:
		field, found = removeFromBlock(child, field, inner)
	}
	block.Fields[name] = field
	if isEmptied := found && field.IsEmpty(); isEmptied || field.IsNull() {
		delete(block.Fields, name)
	}
	return block, found
}

// removeFromMap tries each key as the start of the path, since a key may have dots of its own.
func removeFromMap(m value.Value, path string) (rest value.Value, found bool) {
	if _, has := m.Fields[path]; has {
		delete(m.Fields, path)
		return m, true
	}
	for key, field := range m.Fields {
		if inner, isInside := strings.CutPrefix(path, key+"."); isInside {
			_, isRemoved := removeFromMap(field, inner)
			found = found || isRemoved
		}
	}
	return m, found
}

// removeFromRepeated takes a block by its index or by its first identifying attribute, and perhaps a part of it.
func removeFromRepeated(b schema.Block, list value.Value, path string) (rest value.Value, found bool) {
	isNamed := func(i int, name string) bool {
		first := slices.IndexFunc(b.Attrs, func(a schema.Attr) bool { return a.Identity != nil })
		a := b.Attrs[first]
		isByIndex := a.Type.Kind != value.Number && name == strconv.Itoa(i)
		return isByIndex || a.Identity(name) == a.Identity(list.Items[i].Get(a.Name).Text)
	}
	rest = value.ListOf()
	for i, item := range list.Items {
		if isNamed(i, path) {
			found = true
			continue
		}
		for dot, r := range path { // a name may have dots of its own
			if r == '.' && isNamed(i, path[:dot]) {
				_, isRemoved := removeFromBlock(b, item, path[dot+1:])
				found = found || isRemoved
			}
		}
		rest.Items = append(rest.Items, item)
	}
	return rest, found
}
