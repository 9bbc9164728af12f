// Package provider speaks Terraform's protocol. The offline types and the functions are answered
// directly, in front of a plugin framework server that has the two that ask AWS.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/usernetes"
)

const address = "registry.terraform.io/nodeconfig/nodeconfig"

// localResource owns nothing remote: its state is all there is.
type localResource interface {
	resourceSchema() *tfprotov6.Schema
	validate(config *tfprotov6.DynamicValue) []*tfprotov6.Diagnostic
	// plan is not asked about a deletion.
	plan(*tfprotov6.PlanResourceChangeRequest) *tfprotov6.PlanResourceChangeResponse
	// upgrade takes and returns the JSON of a state file.
	upgrade(stored []byte) ([]byte, error)
	importState(*tfprotov6.ImportResourceStateRequest) *tfprotov6.ImportResourceStateResponse
	// adviceInPlaceOfMove says how to do without the state of another type.
	adviceInPlaceOfMove() string
}

type server struct {
	tfprotov6.ProviderServer
	dataSources map[string]*renderer
	resources   map[string]localResource
	// layers spares reading again the layers that all of a fleet's calls share.
	layers  recent[argument]
	dynamic dynamicReader
}

// Serve runs the plugin until the CLI ends it.
func Serve(version string, debugging bool) error {
	var options []tf6server.ServeOpt
	if debugging {
		options = append(options, tf6server.WithManagedDebug())
	}
	go userdata.Schema() // built while the SDK makes its TLS certificate
	return tf6server.Serve(address, func() tfprotov6.ProviderServer { return NewServer(version) }, options...)
}

// NewServer makes the provider's server.
func NewServer(version string) tfprotov6.ProviderServer {
	node, bundle := newRenderer(userdata.Schema, userdata.Build), newRenderer(usernetes.Schema, usernetes.Build)
	node.addedOutputs = userdata.FromDocument
	return &server{
		ProviderServer: providerserver.NewProtocol6(&framework{version: version})(),
		dataSources:    map[string]*renderer{"nodeconfig_userdata": node, "nodeconfig_usernetes_bundle": bundle, "usernetes_bundle": bundle},
		resources:      map[string]localResource{"nodeconfig_userdata": node, "nodeconfig_usernetes_bundle": bundle, ports.Allocation.Name: portAllocation{}},
	}
}

func (s *server) GetMetadata(ctx context.Context, req *tfprotov6.GetMetadataRequest) (*tfprotov6.GetMetadataResponse, error) {
	resp, err := s.ProviderServer.GetMetadata(ctx, req)
	if err != nil {
		return resp, err
	}
	for name := range s.dataSources {
		resp.DataSources = append(resp.DataSources, tfprotov6.DataSourceMetadata{TypeName: name})
	}
	for name := range s.resources {
		resp.Resources = append(resp.Resources, tfprotov6.ResourceMetadata{TypeName: name})
	}
	for name := range functions() {
		resp.Functions = append(resp.Functions, tfprotov6.FunctionMetadata{Name: name})
	}
	return resp, nil
}

func (s *server) GetProviderSchema(ctx context.Context, req *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	resp, err := s.ProviderServer.GetProviderSchema(ctx, req)
	if err != nil {
		return resp, err
	}
	for name, r := range s.dataSources {
		resp.DataSourceSchemas[name] = r.dataSourceSchema()
	}
	for name, r := range s.resources {
		resp.ResourceSchemas[name] = r.resourceSchema()
	}
	resp.Functions = protoFunctions()
	return resp, nil
}

func (s *server) ValidateDataResourceConfig(ctx context.Context, req *tfprotov6.ValidateDataResourceConfigRequest) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	if r := s.dataSources[req.TypeName]; r != nil {
		return &tfprotov6.ValidateDataResourceConfigResponse{Diagnostics: r.validate(req.Config)}, nil
	}
	return s.ProviderServer.ValidateDataResourceConfig(ctx, req)
}

func (s *server) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	if r := s.dataSources[req.TypeName]; r != nil {
		a := r.answer(req.Config)
		return &tfprotov6.ReadDataSourceResponse{State: a.state, Diagnostics: a.errors()}, nil
	}
	return s.ProviderServer.ReadDataSource(ctx, req)
}

func (s *server) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	if r := s.resources[req.TypeName]; r != nil {
		return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: r.validate(req.Config)}, nil
	}
	return s.ProviderServer.ValidateResourceConfig(ctx, req)
}

func (s *server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	switch r := s.resources[req.TypeName]; {
	case r == nil:
		return s.ProviderServer.PlanResourceChange(ctx, req)
	case isNull(req.ProposedNewState):
		return &tfprotov6.PlanResourceChangeResponse{PlannedState: req.ProposedNewState}, nil
	default:
		return r.plan(req), nil
	}
}

func (s *server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	if s.resources[req.TypeName] == nil {
		return s.ProviderServer.ApplyResourceChange(ctx, req)
	}
	// The CLI plans again once every input is known, so the plan is already the result.
	return &tfprotov6.ApplyResourceChangeResponse{NewState: req.PlannedState}, nil
}

func (s *server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	if s.resources[req.TypeName] == nil {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState}, nil
}

func (s *server) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	r := s.resources[req.TypeName]
	if r == nil {
		return s.ProviderServer.UpgradeResourceState(ctx, req)
	}
	state, diagnostics := openState(r, req.Version, req.RawState)
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: state, Diagnostics: diagnostics}, nil
}

func (s *server) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	if s.resources[req.TypeName] == nil {
		return s.ProviderServer.ImportResourceState(ctx, req)
	}
	return s.resources[req.TypeName].importState(req), nil
}
