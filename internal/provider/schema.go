package provider

import (
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func protoType(t schema.Type) tftypes.Type {
	switch {
	case t.Kind == value.String:
		return tftypes.String
	case t.Kind == value.Number:
		return tftypes.Number
	case t.Kind == value.Bool:
		return tftypes.Bool
	case t.IsSet:
		return tftypes.Set{ElementType: protoType(*t.Elem)}
	case t.Kind == value.List:
		return tftypes.List{ElementType: protoType(*t.Elem)}
	case t.Elem != nil:
		return tftypes.Map{ElementType: protoType(*t.Elem)}
	case t.Kind == value.Map:
		fields := map[string]tftypes.Type{}
		for name, field := range t.Fields {
			fields[name] = protoType(field)
		}
		return tftypes.Object{AttributeTypes: fields}
	}
	return tftypes.DynamicPseudoType
}

// layeredBlock is protoBlock for a type that takes layers. None of its own attributes is required, since a layer may give it.
func layeredBlock(b schema.Block, single tfprotov6.SchemaNestedBlockNestingMode) *tfprotov6.SchemaBlock {
	out := protoBlock(b, single)
	for _, a := range out.Attributes {
		a.Required = false
		a.Optional = !a.Computed
	}
	return out
}

// protoBlock gives each nested block that is not repeated the nesting mode single.
func protoBlock(b schema.Block, single tfprotov6.SchemaNestedBlockNestingMode) *tfprotov6.SchemaBlock {
	out := &tfprotov6.SchemaBlock{Description: b.Doc, DescriptionKind: tfprotov6.StringKindMarkdown}
	for _, a := range b.Attrs {
		required := a.Required && !a.MayComeAtBoot
		out.Attributes = append(out.Attributes, &tfprotov6.SchemaAttribute{
			Name: a.Name, Type: protoType(a.Type), Description: a.Doc, DescriptionKind: tfprotov6.StringKindMarkdown,
			Required: required, Optional: !required && !a.Output, Computed: a.Output, Sensitive: a.Sensitive,
		})
	}
	for _, child := range b.Blocks {
		nested := &tfprotov6.SchemaNestedBlock{TypeName: child.Name, Block: protoBlock(child, single), Nesting: single}
		if child.Repeat {
			nested.Nesting = tfprotov6.SchemaNestedBlockNestingModeList
		}
		out.BlockTypes = append(out.BlockTypes, nested)
	}
	return out
}

// protoPath follows a path as far as the CLI can find it in the source: to an attribute, and one element of it.
func protoPath(b schema.Block, p *problem.Path) *tftypes.AttributePath {
	out, steps := tftypes.NewAttributePath(), p.Steps()
	for len(steps) > 0 && steps[0].Kind == problem.Attribute {
		name := steps[0].Name
		child, isBlock := b.Block(name)
		if _, isAttr := b.Attr(name); !isBlock && !isAttr {
			break
		}
		out, steps = out.WithAttributeName(name), steps[1:]
		if len(steps) > 0 && steps[0].Kind == problem.ListIndex {
			out, steps = out.WithElementKeyInt(steps[0].Pos), steps[1:]
		} else if len(steps) > 0 && steps[0].Kind == problem.MapKey && !isBlock {
			out = out.WithElementKeyString(steps[0].Name)
		}
		if !isBlock {
			break
		}
		b = child
	}
	if len(out.Steps()) == 0 {
		return nil
	}
	return out
}
