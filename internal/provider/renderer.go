package provider

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// renderer is a type whose state is a pure function of its configuration. It serves as both data
// source and resource.
type renderer struct {
	block func() schema.Block
	typ   func() wireType
	build func(value.Value) pipeline.Result

	// addedOutputs, if set, gives those that a state of version 0 lacks, from the ones that it has.
	addedOutputs func(state value.Value) value.Fields
	// answers spares a second rendering: the CLI validates a configuration, and then sends the same bytes to be read or planned.
	answers recent[answer]
}

type answer struct {
	state       *tfprotov6.DynamicValue
	diagnostics []*tfprotov6.Diagnostic
}

func newRenderer(block func() schema.Block, build func(value.Value) pipeline.Result) *renderer {
	return &renderer{block: block, build: build, typ: sync.OnceValue(func() wireType { return newWireType(block().Type()) })}
}

// errors returns the diagnostics of an answer that has no state. Warnings were given at validation.
func (a answer) errors() []*tfprotov6.Diagnostic {
	if a.state != nil {
		return nil
	}
	return a.diagnostics
}

func (r *renderer) answer(config *tfprotov6.DynamicValue) answer {
	if config == nil {
		return answer{diagnostics: unreadable(errors.New("the CLI sent no configuration"))}
	}
	return r.answers.get(config.MsgPack, func() answer { return r.compute(config) })
}

func (r *renderer) compute(config *tfprotov6.DynamicValue) (a answer) {
	// A crash would take every other node group's plan with it, and not say which block caused it.
	defer func() {
		if cause := recover(); cause != nil {
			a = answer{diagnostics: fault(fmt.Sprintf("%v\n%s", cause, debug.Stack()))}
		}
	}()
	growStack(0)
	input, err := r.typ().decode(config)
	if err != nil {
		return answer{diagnostics: unreadable(err)}
	}
	dropEmptyBlocks(r.block(), input.Value)
	result := r.build(input.Value)
	for _, p := range result.Problems {
		a.diagnostics = append(a.diagnostics, diagnostic(p, result.Message(p), protoPath(r.block(), result.Source(p))))
	}
	if result.Outputs == nil {
		return a
	}
	state, err := r.typ().encodeWith(input, result.Outputs)
	if err != nil {
		return answer{diagnostics: fault(err.Error())}
	}
	a.state = state
	return a
}

// dataSourceSchema keeps an absent block null, which costs the CLI less than an object of nulls.
func (r *renderer) dataSourceSchema() *tfprotov6.Schema {
	return &tfprotov6.Schema{Block: layeredBlock(r.block(), tfprotov6.SchemaNestedBlockNestingModeSingle)}
}

// resourceSchema makes an absent block an object of nulls. A dynamic block with an unknown for_each is planned
// as an object, and the CLI fails the apply if that becomes null (Terraform, internal/plans/objchange/compatible.go).
func (r *renderer) resourceSchema() *tfprotov6.Schema {
	return &tfprotov6.Schema{Version: stateVersion, Block: layeredBlock(r.block(), tfprotov6.SchemaNestedBlockNestingModeGroup)}
}

func (r *renderer) validate(config *tfprotov6.DynamicValue) []*tfprotov6.Diagnostic {
	return r.answer(config).diagnostics
}

func (r *renderer) plan(req *tfprotov6.PlanResourceChangeRequest) *tfprotov6.PlanResourceChangeResponse {
	a := r.answer(req.Config)
	if a.state == nil || isNull(req.PriorState) {
		return &tfprotov6.PlanResourceChangeResponse{PlannedState: a.state, Diagnostics: a.errors()}
	}
	prior, priorErr := r.typ().decode(req.PriorState)
	planned, plannedErr := r.typ().decode(a.state)
	if err := errors.Join(priorErr, plannedErr); err != nil {
		return &tfprotov6.PlanResourceChangeResponse{Diagnostics: unreadable(err)}
	}
	held := heldReports(prior.Value, planned.Value)
	if len(held) == 0 {
		return &tfprotov6.PlanResourceChangeResponse{PlannedState: a.state}
	}
	state, err := r.typ().encodeWith(planned, held)
	if err != nil {
		return &tfprotov6.PlanResourceChangeResponse{Diagnostics: fault(err.Error())}
	}
	return &tfprotov6.PlanResourceChangeResponse{PlannedState: state}
}

func (r *renderer) importState(req *tfprotov6.ImportResourceStateRequest) *tfprotov6.ImportResourceStateResponse {
	return &tfprotov6.ImportResourceStateResponse{Diagnostics: failure("Nothing to import", req.TypeName+" owns nothing remote. Apply it instead.")}
}
