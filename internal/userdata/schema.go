package userdata

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/route"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
)

// controls steer the pipeline, and say nothing about the node.
var controls = []string{
	"target", "kubernetes_version", "bootstrapped_by", "existing_user_data", "overrides", "allow_merge", "size_limit", "strict", "ignore_checks",
	"name", "route", target.AMITypeInput, layer.Input, layer.Unset,
}

// IsControl reports whether an input steers the pipeline, and so needs no row in a support table.
func IsControl(name string) bool { return slices.Contains(controls, name) }

var oneDocument = layer.OnlyOne{Fix: `Join them into one document, give one as a script block, or replace the earlier one with unset = ["existing_user_data"].`}

func (c *catalog) newSchema() schema.Block {
	b := node.Inputs()
	b.Name = "nodeconfig_userdata"
	b.Doc = "Checks a node's settings during plan, and renders them as user data."
	b.Blocks = append(b.Blocks, kubelet.Schema(), containerd.Schema())
	for _, t := range c.targets {
		b.Blocks = append(b.Blocks, t.Block)
		for _, output := range t.Outputs {
			if _, has := b.Attr(output.Name); !has { // targets may share one
				b.Attrs = append(b.Attrs, output)
			}
		}
	}
	text := schema.String
	b.Attrs = append(b.Attrs, c.atBoot.Schema(),
		schema.Text("target", "al2023", "The kind of node: "+c.namesWhere(anyTarget)+". It must be set, here or in `settings`, unless `ami_type` is."),
		schema.Text(target.AMITypeInput, "AL2023_x86_64_STANDARD", c.amiTypeDoc()),
		schema.Text(hostos.Input, hostos.Names[0], "`flatcar` or `fedora_coreos` makes the output an [Ignition config](../guides/ignition.md), on "+c.namesWhere(takesOS)+". Unset, it is for cloud-init."),
		schema.Text("bootstrapped_by", "self", "The mode, which is who adds the cluster details and starts the node: `self` (the default), `eks` (a managed group on EKS's AMI), `karpenter`, or `module` (terraform-aws-eks writes the bootstrap)."),
		schema.Boolean("route", true, "Karpenter and managed node groups overwrite some settings of the user data. With `true`, those go to the output `karpenter` or `node_group`, [for you to pass on](../guides/fleets.md#routing)."),
		schema.Text("name", "sample", "A name that is put at the start of each message, to tell node groups apart. It is not rendered."),
		schema.Text("existing_user_data", "", "User data that you [already have](../guides/existing-user-data.md), to check and merge with: text, base64, or base64 of gzip.").InLayers(oneDocument).Secret(),
		schema.Texts("overrides", "labels", "Input paths, or prefixes of them, that may win over the existing data, such as `kubelet.max_pods` or `labels`.").InLayers(layer.Set{}),
		schema.Boolean("allow_merge", true, "`false` makes any node setting together with existing data an error."),
		schema.Boolean("gzip", true, "Compresses `rendered_base64`. By default that is done if the existing data came compressed."),
		schema.Integer("size_limit", 0, "The most bytes, before base64. The default is 16384 on EKS targets and none on "+c.namesWhere(hasNoSizeLimit)+"; 0 is none."),

		schema.Result("rendered", text, "The document as text, never compressed.").Secret(),
		schema.Result("rendered_base64", text, "The document as a launch template takes it.").Secret(),
		schema.Result("parts", schema.ListOf(schema.Object(map[string]schema.Type{"content_type": text, "filename": text, "merge_type": text, "content": text})),
			"The document's parts, for `cloudinit_pre_nodeadm` and the like. One `nonsensitive()` unwraps the whole list.").Secret(),
		schema.Result("preview", text, "The merged settings, for reviewers. Secrets are masked; scripts and files are shown by size and digest. Its last line changes whenever the user data or a routed output does."),
		schema.Result("effective_kubelet_config", text, "The kubelet's settings from every source as JSON with upstream's keys: flags folded in, no target defaults, secrets masked."),
		schema.Result("size_bytes", schema.Number, "The size of the bytes that `rendered_base64` encodes."),
		schema.Result("sha256", text, "The digest of those bytes, in hex."),
		route.KarpenterOutput, route.NodeGroupOutput,
	)
	b.Attrs = append(b.Attrs, target.JoinOutput(c.targets, b.Type()))
	return pipeline.Layered(b)
}

func anyTarget(target.Target) bool { return true }

func hasNoSizeLimit(t target.Target) bool { return t.SizeLimit == 0 }

// namesWhere lists some targets for a description.
func (c *catalog) namesWhere(wanted func(target.Target) bool) string {
	var names []string
	for _, t := range c.targets {
		if wanted(t) {
			names = append(names, "`"+t.Block.Name+"`")
		}
	}
	return recognize.Or(names)
}
