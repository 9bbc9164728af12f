package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// MoveResourceState is asked about a moved block that changes a resource's type or its provider's address.
// Only the second can be done, as after a move to a private registry.
func (s *server) MoveResourceState(ctx context.Context, req *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	r := s.resources[req.TargetTypeName]
	if r == nil {
		return s.ProviderServer.MoveResourceState(ctx, req)
	}
	if req.SourceTypeName != req.TargetTypeName {
		detail := fmt.Sprintf("%s cannot take over the state of %s. Remove the moved block. %s "+
			"To forget the old resource without destroying it, use a removed block.", req.TargetTypeName, req.SourceTypeName, r.adviceInPlaceOfMove())
		return &tfprotov6.MoveResourceStateResponse{Diagnostics: failure("Cannot move from another resource type", detail)}, nil
	}
	state, diagnostics := openState(r, req.SourceSchemaVersion, req.SourceState)
	return &tfprotov6.MoveResourceStateResponse{TargetState: state, Diagnostics: diagnostics}, nil
}

func (*renderer) adviceInPlaceOfMove() string {
	return "The new resource owns nothing remote, and its outputs follow from its inputs alone."
}

func (portAllocation) adviceInPlaceOfMove() string {
	return "To keep the ports that tenants have already, import them."
}
