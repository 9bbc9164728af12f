package provider

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

type portAllocation struct{}

type allocationModel struct {
	Tenants types.Set   `tfsdk:"tenants"`
	From    types.Int64 `tfsdk:"from"`
	To      types.Int64 `tfsdk:"to"`
	Exclude types.List  `tfsdk:"exclude"`
	Ports   types.Map   `tfsdk:"ports"`
}

var tenantType = func() types.ObjectType {
	t := types.ObjectType{AttrTypes: map[string]attr.Type{}}
	for _, role := range ports.Roles {
		t.AttrTypes[role.Name] = types.Int64Type
	}
	return t
}()

func (portAllocation) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "nodeconfig_port_allocation"
}

func (portAllocation) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Gives each Usernetes tenant four ports, and keeps them in state. They are known at plan, and no change moves a tenant.",
		Attributes: map[string]schema.Attribute{
			"tenants": schema.SetAttribute{Required: true, ElementType: types.StringType, MarkdownDescription: "The tenants' names."},
			"from":    schema.Int64Attribute{Required: true, MarkdownDescription: "The first port of the range, from 1024."},
			"to":      schema.Int64Attribute{Required: true, MarkdownDescription: "The last port of the range."},
			"exclude": schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: "Ports to leave out, such as `20022`, `20053/udp` or `20100-20199`. The ports that a node uses inside are always left out."},
			"ports":   schema.MapAttribute{Computed: true, ElementType: tenantType, MarkdownDescription: "Each tenant's `api_server`, `etcd`, `kubelet` and `flannel`."},
		},
	}
}

// texts returns the elements of a list or set, and whether all are known.
func texts(elements []attr.Value) (out []string, known bool) {
	for _, element := range elements {
		if text, _ := element.(types.String); !text.IsNull() && !text.IsUnknown() {
			out = append(out, text.ValueString())
		}
	}
	return out, !slices.ContainsFunc(elements, attr.Value.IsUnknown)
}

// pool is the ports that may be handed out. While an input is unknown it is as wide as it can turn
// out to be, and complete is false.
func (m allocationModel) pool(problems *problem.List) (pool *ports.Pool, complete bool) {
	pool = &ports.Pool{From: readEnd("from", m.From, ports.Unprivileged, problems), To: readEnd("to", m.To, math.MaxUint16, problems)}
	if !m.From.IsUnknown() && !m.To.IsUnknown() && pool.From > pool.To {
		problems.Add(problem.PortRange, problem.At("to"), "The range ends at %d, before it starts.", pool.To)
	}
	excluded, known := texts(m.Exclude.Elements())
	for _, text := range excluded {
		if !pool.Exclude(text) {
			problems.Add(problem.ValueInvalid, problem.At("exclude"), `%q is not a port such as "20022" or "20053/udp", or a range such as "20100-20199".`, problem.Clip(text))
		}
	}
	return pool, known && !slices.ContainsFunc([]attr.Value{m.From, m.To, m.Exclude}, attr.Value.IsUnknown)
}

func readEnd(name string, end types.Int64, widest int64, problems *problem.List) int64 {
	if end.IsUnknown() {
		return widest
	}
	n := end.ValueInt64()
	if n < ports.Unprivileged || n > math.MaxUint16 {
		problems.Add(problem.PortRange, problem.At(name), "%d is not from %d to 65535. A rootless node cannot publish a lower port.", n, ports.Unprivileged)
	}
	return n
}

// plan gives every settled tenant its ports, whatever else is unknown: an unknown port would replace its hosts.
func (m allocationModel) plan(held map[string]ports.Tenant, problems *problem.List) types.Map {
	pool, complete := m.pool(problems)
	names, known := texts(m.Tenants.Elements())
	known = known && !m.Tenants.IsUnknown()
	// A map with an unknown key is unknown as a whole, so there is no plan that would keep the others' ports.
	if !known && len(held) > 0 {
		problems.Add(problem.PortAllocation, problem.At("tenants"), "A tenant's name is not known until apply. That would make every tenant's ports unknown in this plan, "+
			"and replace the hosts that use them. Give the name from a value that is known now, or first apply what it comes from with -target.")
	}
	switch {
	case !known || problems.Failed():
		return types.MapUnknown(tenantType)
	case complete:
		return portsValue(pool.Allocate(held, names, problems), names)
	}
	return portsValue(pool.Keep(held, names, problems), names)
}

func reportAll(diagnostics *diag.Diagnostics, problems *problem.List) {
	for _, p := range problems.All() {
		report(diagnostics, p.Code, path.Root(p.Path.Name), p.Detail)
	}
}

func (portAllocation) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var m allocationModel
	var problems problem.List
	resp.Diagnostics.Append(req.Config.Get(ctx, &m)...)
	if pool, complete := m.pool(&problems); complete && !problems.Failed() {
		pool.CheckShared(&problems)
	}
	reportAll(&resp.Diagnostics, &problems)
}

func held(state types.Map) map[string]ports.Tenant {
	out := map[string]ports.Tenant{}
	for name, element := range state.Elements() {
		var tenant ports.Tenant
		object, _ := element.(types.Object)
		for i, role := range ports.Roles {
			port, _ := object.Attributes()[role.Name].(types.Int64)
			tenant[i] = port.ValueInt64()
		}
		out[name] = tenant
	}
	return out
}

// portsValue has the named tenants. One that is not in the allocation is unknown.
func portsValue(allocation map[string]ports.Tenant, names []string) types.Map {
	elements := map[string]attr.Value{}
	for _, name := range names {
		elements[name] = types.ObjectUnknown(tenantType.AttrTypes)
	}
	for name, tenant := range allocation {
		fields := map[string]attr.Value{}
		for i, role := range ports.Roles {
			fields[role.Name] = types.Int64Value(tenant[i])
		}
		elements[name] = types.ObjectValueMust(tenantType.AttrTypes, fields)
	}
	return types.MapValueMust(tenantType, elements)
}

// ModifyPlan allocates. The CLI plans again once every input is known, so apply only saves the result.
func (portAllocation) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var m, prior allocationModel
	var problems problem.List
	if req.Plan.Raw.IsNull() {
		return
	}
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	if !req.State.Raw.IsNull() {
		resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
	}
	m.Ports = m.plan(held(prior.Ports), &problems)
	reportAll(&resp.Diagnostics, &problems)
	resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("ports"), m.Ports)...)
}

func (portAllocation) Create(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
}

func (portAllocation) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = req.Plan.Raw
}

// Read and Delete have nothing to do: the state is all there is.
func (portAllocation) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (portAllocation) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (portAllocation) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	allocation, err := ports.ParseAllocation(req.ID)
	if err != nil {
		report(&resp.Diagnostics, problem.PortAllocation, path.Empty(), "The import id cannot be read: "+err.Error()+".")
		return
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("ports"), portsValue(allocation, nil))...)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("tenants"), slices.AppendSeq([]string{}, maps.Keys(allocation)))...)
}
