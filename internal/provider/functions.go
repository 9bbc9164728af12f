package provider

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// function is a provider function. One without parameters takes any number of layers.
type function struct {
	summary, doc string
	parameters   []schema.Attr
	result       wireType
	call         func(args []value.Value) (value.Value, error)
	// refuse answers for layers that are past a limit, and so were never read.
	refuse func(pipeline.Result) (value.Value, error)
}

var functions = sync.OnceValue(func() map[string]function {
	outputs := map[string]schema.Type{}
	for _, a := range userdata.Schema().Attrs {
		if a.Output {
			outputs[a.Name] = a.Type
		}
	}
	return map[string]function{
		"userdata": {
			summary: "Checks a node's settings, and renders them.",
			doc: "Returns the outputs of `nodeconfig_userdata`, or fails with every error at once. A function cannot print a warning, " +
				"so those are in `findings`. The result is sensitive only if an argument is.",
			result: newWireType(schema.Object(outputs)),
			call:   func(layers []value.Value) (value.Value, error) { return outputsOrErrors(userdata.Render(layers...)) },
			refuse: outputsOrErrors,
		},
		"check": {
			summary: "Lists what is wrong with a node's settings.",
			doc: "Returns `ok`, and `findings` with the errors too. It never fails on what the layers hold. A warning leaves `ok` true unless a layer sets `strict`. " +
				"While an argument is unknown so is `findings`, and `ok` is false or unknown.",
			result: newWireType(schema.Object(map[string]schema.Type{"ok": schema.Bool, pipeline.Findings.Name: pipeline.Findings.Type})),
			call:   func(layers []value.Value) (value.Value, error) { return value.MapOf(userdata.Check(layers...)), nil },
			refuse: func(result pipeline.Result) (value.Value, error) {
				return value.MapOf(value.Fields{"ok": value.Boolean(false), pipeline.Findings.Name: result.Findings()}), nil
			},
		},
		"explain": {
			summary: "Lists every setting that a node runs with, defaults included.",
			doc: "Returns an object keyed by input path. Each has `value`, and `from`: `layer N`, `existing_user_data`, `image` or `kubelet`. " +
				"Secrets are masked as in `preview`, and a value that the node finds out for itself is `" + userdata.AtBoot + "`. " +
				"It fails as `userdata` does, and is unknown while an argument is. " +
				"The defaults are those of every kubelet field, and of EKS's images for containerd and sysctls. A feature gate is listed only if something sets it. " +
				"A node that joins a kubeadm cluster is taken to get kubeadm's own defaults from it.",
			result: newWireType(schema.Dynamic),
			call:   callExplain,
			refuse: outputsOrErrors,
		},
		"decode": {
			summary: "Turns user data into typed settings.",
			doc: "Returns `target`, which is null if it cannot be told, `settings`, a layer with `cluster`, `kubelet`, `labels`, `taint` and `sysctls`, " +
				"and `unconverted`, a line for each thing that `settings` lacks, with its place, in the order of the data. It never fails on what the data holds.",
			parameters: []schema.Attr{
				schema.Text("user_data", "", "Text, base64, or base64 of gzip. Null is none."),
				schema.Text("kubernetes_version", "", "The version of the node that the data is for.").Require(),
			},
			result: newWireType(schema.Object(map[string]schema.Type{"target": schema.String, "settings": schema.Dynamic, "unconverted": schema.ListOf(schema.String)})),
			call:   callDecode,
		},
	}
})

var layers = schema.Passthrough("layers", value.Value{}, "Objects whose keys are the inputs of `nodeconfig_userdata`, or lists of them. [They add up](../guides/layers.md).")

func outputsOrErrors(result pipeline.Result) (value.Value, error) {
	if result.Outputs != nil {
		return value.MapOf(result.Outputs), nil
	}
	var lines []string
	for _, p := range result.Problems {
		if !p.Warning {
			lines = append(lines, result.Message(p)+" ["+p.Code.ID+"]")
		}
	}
	// The CLI ends the text with a full stop of its own.
	return value.Value{}, errors.New("\n\n" + strings.TrimSuffix(strings.Join(lines, "\n\n"), "."))
}

func callExplain(layers []value.Value) (value.Value, error) {
	settings, result := userdata.Explain(layers...)
	_, err := outputsOrErrors(result)
	return settings, err
}

func callDecode(args []value.Value) (value.Value, error) {
	var problems problem.List
	if !kubelet.IsVersion(value.Cursor{Value: args[1], Path: problem.At("kubernetes_version")}, &problems) {
		return value.Value{}, errors.New(strings.TrimSuffix(problems.All()[0].Message(), "."))
	}
	return value.MapOf(userdata.Decode(args[0].Text, args[1].Text)), nil
}

func protoParameter(a schema.Attr) *tfprotov6.FunctionParameter {
	return &tfprotov6.FunctionParameter{
		Name: a.Name, Type: protoType(a.Type), Description: a.Doc, DescriptionKind: tfprotov6.StringKindMarkdown,
		AllowNullValue: !a.Required, AllowUnknownValues: a.Name == layers.Name,
	}
}

func protoFunctions() map[string]*tfprotov6.Function {
	all := map[string]*tfprotov6.Function{}
	for name, f := range functions() {
		proto := &tfprotov6.Function{Summary: f.summary, Description: f.doc, DescriptionKind: tfprotov6.StringKindMarkdown, Return: &tfprotov6.FunctionReturn{Type: f.result.sdk}}
		for _, a := range f.parameters {
			proto.Parameters = append(proto.Parameters, protoParameter(a))
		}
		if f.parameters == nil {
			proto.VariadicParameter = protoParameter(layers)
		}
		all[name] = proto
	}
	return all
}

func (*server) GetFunctions(context.Context, *tfprotov6.GetFunctionsRequest) (*tfprotov6.GetFunctionsResponse, error) {
	return &tfprotov6.GetFunctionsResponse{Functions: protoFunctions()}, nil
}
