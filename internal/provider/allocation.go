package provider

import (
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// portAllocation is answered on the wire because the framework compares each item of a set with every other, in every call.
type portAllocation struct{}

var allocationType = newWireType(ports.Allocation.Type())

func (portAllocation) resourceSchema() *tfprotov6.Schema {
	return &tfprotov6.Schema{Block: protoBlock(ports.Allocation, tfprotov6.SchemaNestedBlockNestingModeGroup)}
}

func (portAllocation) diagnostics(problems *problem.List) (list []*tfprotov6.Diagnostic) {
	for _, p := range problems.All() {
		list = append(list, diagnostic(p, p.Detail, protoPath(ports.Allocation, p.Path)))
	}
	return list
}

func (a portAllocation) validate(config *tfprotov6.DynamicValue) []*tfprotov6.Diagnostic {
	given, err := allocationType.decode(config)
	if err != nil {
		return unreadable(err)
	}
	var problems problem.List
	ports.CheckAllocation(given.Value, &problems)
	return a.diagnostics(&problems)
}

func (a portAllocation) plan(req *tfprotov6.PlanResourceChangeRequest) *tfprotov6.PlanResourceChangeResponse {
	config, configErr := allocationType.decode(req.Config)
	prior, priorErr := allocationType.decode(req.PriorState)
	if err := errors.Join(configErr, priorErr); err != nil {
		return &tfprotov6.PlanResourceChangeResponse{Diagnostics: unreadable(err)}
	}
	var problems problem.List
	state, err := allocationType.encodeWith(config, ports.PlanAllocation(config.Value, prior.Value, &problems))
	if err != nil {
		return &tfprotov6.PlanResourceChangeResponse{Diagnostics: fault(err.Error())}
	}
	return &tfprotov6.PlanResourceChangeResponse{PlannedState: state, Diagnostics: a.diagnostics(&problems)}
}

func (portAllocation) upgrade(stored []byte) ([]byte, error) { return stored, nil }

func (a portAllocation) importState(req *tfprotov6.ImportResourceStateRequest) *tfprotov6.ImportResourceStateResponse {
	var problems problem.List
	state, err := allocationType.encode(ports.ImportAllocation(req.ID, &problems))
	switch {
	case problems.Failed():
		return &tfprotov6.ImportResourceStateResponse{Diagnostics: a.diagnostics(&problems)}
	case err != nil:
		return &tfprotov6.ImportResourceStateResponse{Diagnostics: fault(err.Error())}
	}
	return &tfprotov6.ImportResourceStateResponse{ImportedResources: []*tfprotov6.ImportedResource{{TypeName: req.TypeName, State: state}}}
}
