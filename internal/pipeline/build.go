package pipeline

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Type is a data source or resource whose state follows from its configuration.
type Type struct {
	Schema    func() schema.Block
	Selectors []Selector
	// MostChecks, if set, is how many combinations of unknown selectors are checked.
	MostChecks int
	// Named is true if the input name begins each message.
	Named bool
	// Complete, if set, fills in the inputs that follow from others, once the layers are merged.
	// No check that is off hides what it reports.
	Complete func(config value.Value, faults *problem.List) value.Value
	// Check takes a configuration through Run. The selectors in it are known and valid.
	Check func(config value.Cursor, problems *problem.List) Checked
}

// Checked is a configuration that has been through Run.
type Checked interface {
	// Render returns every output. It is called only if everything is known and nothing is wrong.
	Render() value.Fields
	// Outline returns the outputs that are certain already. given is the configuration as it came,
	// with its selectors still unknown. An output that it leaves out is unknown.
	Outline(given value.Value) value.Fields
}

// MaxInput bounds the text of all inputs. The outputs repeat it, and must fit in one message to the CLI.
const MaxInput = 16 << 20

// Build checks a configuration, in which any value may be unknown, and renders it if none is.
func (t Type) Build(given value.Value) Result {
	if size := given.Size(); size > MaxInput {
		largest := slices.MaxFunc(given.Keys(), func(a, b string) int { return given.Get(a).Size() - given.Get(b).Size() })
		var problems problem.List
		problems.Add(problem.InputTooLarge, problem.At(largest), "The inputs have %d bytes together, most of them here, and the limit is %d. Fetch large files at boot, or put them in the image.", size, MaxInput)
		return Result{Problems: problems.All()}
	}
	merged := layer.Merge(t.Schema(), given)
	config := t.Schema().Expand(merged.Config)
	var faults problem.List
	if t.Complete != nil {
		config = t.Complete(config, &faults)
	}
	merged.Faults = slices.Concat(faults.All(), merged.Faults)
	result := t.build(config, merged.Unused)
	result.Config = config
	result.merged, result.Partial = merged, given.HasUnknown() && config.HasUnknown()
	result.Problems = slices.Concat(merged.Faults, result.Problems)
	if t.Named {
		result.name = config.Get("name").Text
	}
	if problem.HasError(result.Problems) {
		result.Outputs = nil
	} else {
		result.Outputs[Findings.Name] = result.Findings()
	}
	return result
}

func (t Type) build(config value.Value, advice []problem.Problem) Result {
	own := newProblems(value.Cursor{Value: config})
	for _, p := range advice {
		own.Add(p.Code, p.Path, "%s", p.Detail)
	}
	config = t.withoutInvalid(config, own)
	var result Result
	if config.HasUnknown() {
		result = t.outline(config, own)
	} else {
		result = t.render(config, own)
	}
	result.Problems = slices.Concat(own.All(), result.Problems)
	return result
}

func (t Type) render(config value.Value, own *problem.List) Result {
	problems := own.Fresh()
	checked := t.Check(value.Cursor{Value: config}, problems)
	var outputs value.Fields
	if !problems.Failed() {
		outputs = checked.Render()
	}
	return Result{Problems: problems.All(), Outputs: outputs}
}

// maxTried bounds the text that is read over all the choices of unknown selectors.
const maxTried = 16 << 20

// outline keeps the problems that every choice of the unknown selectors has. Mostly the first has none.
func (t Type) outline(config value.Value, own *problem.List) Result {
	var result Result
	tried, size := 0, config.Size()
	for choice := range t.choices(config) {
		if tried > maxTried { // apply will tell
			result.Problems = nil
			break
		}
		tried += size
		problems := own.Fresh()
		checked := t.Check(value.Cursor{Value: choice}, problems)
		if result.Outputs == nil {
			result.Outputs = t.withUnknown(checked.Outline(config))
			result.Problems = problems.All()
		} else {
			result.Problems = common(result.Problems, problems.All())
		}
		if len(result.Problems) == 0 {
			break
		}
	}
	return result
}

func common(a, b []problem.Problem) []problem.Problem {
	return slices.DeleteFunc(a, func(p problem.Problem) bool { return !slices.ContainsFunc(b, p.Equal) })
}

func (t Type) withUnknown(certain value.Fields) value.Fields {
	outputs := value.Fields{}
	for _, a := range t.Schema().Attrs {
		if v, isCertain := certain[a.Name]; isCertain {
			outputs[a.Name] = v
		} else if a.Output {
			outputs[a.Name] = value.UnknownValue
		}
	}
	return outputs
}
