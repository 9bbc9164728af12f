package pipeline

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Result is what a data source, resource or function gives back. Outputs is nil if there is an error.
type Result struct {
	Problems []problem.Problem
	Outputs  value.Fields
	// Partial is true if an input is unknown, so that apply may find further problems.
	Partial bool
	// Config is the configuration with its layers folded in.
	Config value.Value

	name   string
	merged layer.Merged
}

// Findings is the output that lists the problems.
var Findings = schema.Result("findings",
	schema.ListOf(schema.Object(map[string]schema.Type{"code": schema.String, "severity": schema.String, "path": schema.String, "message": schema.String})),
	"The warnings, each with its `code`, its `severity`, the `path` of its input and its whole `message`.")

// Layered adds to a type's schema what Build gives every type: the inputs settings and unset, and the output findings.
func Layered(b schema.Block) schema.Block {
	for i, a := range b.Attrs {
		if a.Required {
			b.Attrs[i].Doc += " It must be set, here or in `settings`."
		}
	}
	settings := schema.Passthrough(layer.Input, value.Value{},
		"The other inputs as an object, or a list of such [layers](../guides/layers.md). They add up: where two set the same key the later wins, and typed inputs win over all.")
	unset := schema.Texts(layer.Unset, "labels", "Input paths, as `overrides` spells them, to remove from the earlier layers, such as `sysctls` or `labels[\"a\"]`.")
	b.Attrs = append(b.Attrs, settings.Secret(), unset, Findings)
	return b
}

// Message is a problem's message, after the node's name if it has one.
func (r Result) Message(p problem.Problem) string {
	if r.name == "" {
		return p.Message()
	}
	return problem.Clip(r.name) + ": " + p.Message()
}

// Source is the input at which the CLI should show a problem.
func (r Result) Source(p problem.Problem) *problem.Path { return r.merged.Source(p) }

// Findings lists the problems. It is unknown while more may come.
func (r Result) Findings() value.Value {
	if r.Partial {
		return value.UnknownValue
	}
	list := value.ListOf()
	for _, p := range r.Problems {
		severity := "error"
		if p.Warning {
			severity = "warning"
		}
		list.Items = append(list.Items, value.StringMap(map[string]string{"code": p.Code.ID, "severity": severity, "path": p.Path.String(), "message": r.Message(p)}))
	}
	return list
}
