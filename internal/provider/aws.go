package provider

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
)

type launchTemplate struct{ *framework }

type launchTemplateModel struct {
	ID              types.String `tfsdk:"id"`
	Name            types.String `tfsdk:"name"`
	Version         types.String `tfsdk:"version"`
	AllowOwnOutput  types.Bool   `tfsdk:"allow_own_output"`
	UserData        types.String `tfsdk:"user_data"`
	ImageID         types.String `tfsdk:"image_id"`
	ResolvedVersion types.Int64  `tfsdk:"resolved_version"`
}

func (launchTemplate) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "nodeconfig_launch_template"
}

func (launchTemplate) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Reads the user data of one version of an EC2 launch template. Needs `ec2:DescribeLaunchTemplateVersions`.",
		Attributes: map[string]schema.Attribute{
			"id":               schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: "The template's id. Set this or `name`."},
			"name":             schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: "The template's name."},
			"version":          schema.StringAttribute{Optional: true, MarkdownDescription: "A number, `$Latest`, or `$Default`, which is the default. Those two are an error where they lead to this provider's own output."},
			"allow_own_output": schema.BoolAttribute{Optional: true, MarkdownDescription: "Lets `$Latest` or `$Default` be this provider's output. It is for a template that this configuration does not write."},
			"user_data":        schema.StringAttribute{Computed: true, Sensitive: true, MarkdownDescription: "The user data in base64, as `existing_user_data` takes it. Empty if there is none."},
			"image_id":         schema.StringAttribute{Computed: true, MarkdownDescription: "The AMI, or null if the version names none."},
			"resolved_version": schema.Int64Attribute{Computed: true, MarkdownDescription: "The number of the version that was read."},
		},
	}
}

const readBack = "%s is version %d, which has this provider's own output. If that is read and written again, a setting that you remove stays for ever. " +
	"Set version to the last one from before the provider wrote this template. If this configuration does not write it, set allow_own_output = true."

var templateVersion = regexp.MustCompile(`^(\$Latest|\$Default|[1-9]\d{0,17})$`)

func (launchTemplate) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	var m launchTemplateModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &m)...)
	if !m.ID.IsUnknown() && !m.Name.IsUnknown() && (m.ID.ValueString() == "") == (m.Name.ValueString() == "") {
		report(&resp.Diagnostics, problem.ValueInvalid, path.Root("id"), "Set exactly one of id and name.")
	}
	if !m.Version.IsNull() && !m.Version.IsUnknown() && !templateVersion.MatchString(m.Version.ValueString()) {
		report(&resp.Diagnostics, problem.ValueInvalid, path.Root("version"), m.Version.String()+` is not "$Latest", "$Default" or a number from 1.`)
	}
}

func (d launchTemplate) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var m launchTemplateModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &m)...)
	client := d.client(&resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	t, err := client.LaunchTemplate(ctx, m.ID.ValueString(), m.Name.ValueString(), m.Version.ValueString())
	if err != nil {
		report(&resp.Diagnostics, problem.AWS, path.Empty(), err.Error())
		return
	}
	isMoving := m.Version.IsNull() || strings.HasPrefix(m.Version.ValueString(), "$")
	if isMoving && !m.AllowOwnOutput.ValueBool() && userdata.IsReadBack(t.UserData, t.Version) {
		report(&resp.Diagnostics, problem.ValueInvalid, path.Root("version"), fmt.Sprintf(readBack, cmp.Or(m.Version.ValueString(), "$Default"), t.Version))
		return
	}
	m.ID, m.Name, m.UserData = types.StringValue(t.ID), types.StringValue(t.Name), types.StringValue(t.UserData)
	m.ImageID, m.ResolvedVersion = types.StringPointerValue(t.ImageID), types.Int64Value(t.Version)
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

type maxPods struct{ *framework }

type maxPodsModel struct {
	InstanceTypes    []string          `tfsdk:"instance_types"`
	PrefixDelegation types.Bool        `tfsdk:"prefix_delegation"`
	CustomNetworking types.Bool        `tfsdk:"custom_networking"`
	MaxPods          types.Int64       `tfsdk:"max_pods"`
	KubeReserved     map[string]string `tfsdk:"kube_reserved"`
}

func (maxPods) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "nodeconfig_max_pods"
}

func (maxPods) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Works out a node group's pod limit as AWS's calculator does, and the reservation that goes with it. Needs `ec2:DescribeInstanceTypes`.",
		Attributes: map[string]schema.Attribute{
			"instance_types":    schema.ListAttribute{Required: true, ElementType: types.StringType, MarkdownDescription: "The group's instance types."},
			"prefix_delegation": schema.BoolAttribute{Optional: true, MarkdownDescription: "Whether the VPC CNI assigns prefixes. It counts only on Nitro types."},
			"custom_networking": schema.BoolAttribute{Optional: true, MarkdownDescription: "Whether pods have their own subnets, which leaves the first interface unused."},
			"max_pods":          schema.Int64Attribute{Computed: true, MarkdownDescription: "The smallest limit over the types."},
			"kube_reserved":     schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "For `kubelet.kube_reserved`: memory by that limit, and CPU by the largest type."},
		},
	}
}

func (d maxPods) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var m maxPodsModel
	if diagnostics := req.Config.Get(ctx, &m); diagnostics.HasError() || len(m.InstanceTypes) == 0 {
		report(&resp.Diagnostics, problem.ValueMissing, path.Root("instance_types"), "Name at least one instance type, and no null.")
	}
	client := d.client(&resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	limit, reserved, err := client.MaxPods(ctx, m.InstanceTypes, m.PrefixDelegation.ValueBool(), m.CustomNetworking.ValueBool())
	if err != nil {
		report(&resp.Diagnostics, problem.AWS, path.Root("instance_types"), err.Error())
		return
	}
	m.MaxPods, m.KubeReserved = types.Int64Value(limit), reserved
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}
