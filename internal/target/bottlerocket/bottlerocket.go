// Package bottlerocket is the target for Bottlerocket's aws-k8s variants.
package bottlerocket

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/route"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// name is also the domain of the keys that no other package models, by their path under settings.
const name = "bottlerocket"

var amiTypes = target.AMITypes{
	{Name: "BOTTLEROCKET_x86_64"},
	{Name: "BOTTLEROCKET_ARM_64"},
	{Name: "BOTTLEROCKET_x86_64_FIPS"},
	{Name: "BOTTLEROCKET_ARM_64_FIPS"},
	{Name: "BOTTLEROCKET_x86_64_NVIDIA", HasNVIDIA: true},
	{Name: "BOTTLEROCKET_ARM_64_NVIDIA", HasNVIDIA: true},
	{Name: "BOTTLEROCKET_x86_64_NVIDIA_FIPS", HasNVIDIA: true},
	{Name: "BOTTLEROCKET_ARM_64_NVIDIA_FIPS", HasNVIDIA: true},
}

// Target describes Bottlerocket.
func Target() target.Target {
	return target.Target{
		Block:           block(),
		AMITypes:        amiTypes,
		Title:           "Bottlerocket",
		Subjects:        subjects,
		Advice:          advice,
		Formats:         []*recognize.Format{tomlFormat},
		Wrote:           wrote,
		SizeLimit:       eks.EC2Limit,
		Support:         support(),
		Outputs:         []schema.Attr{eks.Fragment},
		OS:              hostos.OS{Kernel: hostos.Kernel{Major: 6, Minor: 1}},
		Selectors:       []pipeline.Selector{releaseSelector},
		KubeletDefaults: kubeletDefaults,
		Routes:          routing,
		New:             newBuilder,
	}
}

// Karpenter's tables replace those of the user data (karpenter-provider-aws, pkg/providers/amifamily/bootstrap/bottlerocket.go).
var routing = route.Ways{
	ModuleInputs: map[node.Mode]map[string]route.Output{node.EKS: {route.ExtraArgs: route.Rendered}, node.Module: {route.ExtraArgs: route.AsFragment}},
	WholeMaps:    []*kubelet.Field{kubelet.EvictionHard},
	Quantity:     toQuantity,
}

func newBuilder(n *node.Node) target.Builder {
	release, _ := parseRelease(n.Config.Get(name, "version").Text)
	return &builder{Node: n, release: release, existing: value.MapOf(nil), spellings: map[alias]string{}}
}

func block() schema.Block {
	return schema.Block{Name: name, Doc: "What only Bottlerocket has.", Attrs: []schema.Attr{
		schema.Text("version", "1.54.0", "The AMI's release. A key that came later is an error. If it is newer than 1.64, an unknown key is only a warning."),
		schema.Passthrough("settings", value.MapOf(value.Fields{"motd": value.Str("sample")}), "The rest of the `settings` tree, as an object or as TOML text. Every key and type is checked.").InLayers(settingsLayers).Holding(insideSettings()).Secret(),
	}}
}

type builder struct {
	*node.Node
	release release
	// existing is the settings table of the existing data.
	existing   value.Value
	existingAt *problem.Path
	// fragment is the existing data, if the module can take it as it stands.
	fragment string
	// spellings has the name under which each key with two is rendered.
	spellings map[alias]string
	// unrepairedFault is a reason why the existing text would not do for this mode, if it went out unchanged.
	unrepairedFault *problem.Problem
}
