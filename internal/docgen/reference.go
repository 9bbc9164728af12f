package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// reference lists a type's inputs as a layer has them, and its outputs.
type reference struct {
	// facts has further lines for some inputs, by their dotted names.
	facts map[string][]string
	// shared is a type whose page describes the blocks that both have.
	shared     schema.Block
	sharedPage string
}

func (r reference) page(b schema.Block) string {
	text := "## Inputs\n\nEach input is shown as you write it in a [layer](../guides/layers.md), with types in place of values. " +
		"In a data source or a resource, `name = { … }` is the block `name { … }`, and `name = [{ … }]` is one such block for each item.\n\n" +
		r.inputs(b, "") + "\n## Outputs\n\n"
	for _, a := range sorted(b.Attrs) {
		if a.Output {
			text += entry(a)
		}
	}
	return text + r.sections(b, "", "%s")
}

// inputs lists one block's attributes, and then its blocks.
func (r reference) inputs(b schema.Block, prefix string) (text string) {
	for _, a := range sorted(b.Attrs) {
		if a.Output {
			continue
		}
		text += entry(a)
		for _, fact := range r.facts[prefix+a.Name] {
			text += "  - " + fact + ".\n"
		}
	}
	for _, child := range b.Blocks {
		link := "#" + anchor(prefix+child.Name)
		if r.isShared(child) {
			link = r.sharedPage + "#" + anchor(child.Name)
		}
		text += fmt.Sprintf("- [`%s`](%s) %s\n", fmt.Sprintf(form(child), "…"), link, child.Doc)
	}
	return text
}

// sections describes the blocks in b. around is b's own form in a layer, with a verb where its inputs go.
func (r reference) sections(b schema.Block, prefix, around string) (text string) {
	// The kubelet's section is longer than all the others, and would bury those that come after it.
	isKubelet := func(child schema.Block) bool { return child.Name == "kubelet" }
	for _, child := range append(slices.DeleteFunc(slices.Clone(b.Blocks), isKubelet), b.Only("kubelet").Blocks...) {
		if r.isShared(child) {
			continue
		}
		name, whole := prefix+child.Name, fmt.Sprintf(around, form(child))
		text += fmt.Sprintf("\n<a id=%q></a>\n## `%s`\n\n", anchor(name), fmt.Sprintf(whole, "…")) +
			r.inputs(child, name+".") + r.sections(child, name+".", whole)
	}
	return text
}

func (r reference) isShared(b schema.Block) bool {
	twin, found := r.shared.Block(b.Name)
	return found && reflect.DeepEqual(twin.Type(), b.Type())
}

func form(b schema.Block) string {
	if b.Repeat {
		return b.Name + " = [{ %s }]"
	}
	return b.Name + " = { %s }"
}

func anchor(name string) string { return "nestedblock--" + strings.ReplaceAll(name, ".", "--") }

func sorted(attrs []schema.Attr) []schema.Attr {
	return slices.SortedFunc(slices.Values(attrs), func(a, b schema.Attr) int { return strings.Compare(a.Name, b.Name) })
}

func marks(a schema.Attr) (text string) {
	if a.Required && !a.MayComeAtBoot {
		text += " **Required.**"
	}
	if a.Sensitive {
		text += " *Sensitive.*"
	}
	return text
}

// entry is an attribute as it is written, with types in place of its values.
func entry(a schema.Attr) string {
	return fmt.Sprintf("- `%s = %s`%s %s\n", a.Name, shapeOf(a.Type), marks(a), a.Doc)
}

func shapeOf(t schema.Type) string {
	switch {
	case t.Kind == value.List:
		return "[" + shapeOf(*t.Elem) + "]"
	case t.Elem != nil:
		return "{ KEY = " + shapeOf(*t.Elem) + " }"
	case t.Kind == value.Map:
		return "{ " + strings.Join(slices.Sorted(maps.Keys(t.Fields)), ", ") + " }"
	}
	return map[value.Kind]string{value.String: "string", value.Number: "number", value.Bool: "bool", value.Null: "any"}[t.Kind]
}
