package route

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// Ways is what differs between targets when settings go to the inputs of Karpenter or terraform-aws-eks.
type Ways struct {
	// ModuleInputs has, by mode, the output that each of the module's inputs for user data takes.
	ModuleInputs map[node.Mode]map[string]Output
	// WholeMaps are the fields in which Karpenter's value takes the place of the image's keys.
	WholeMaps []*kubelet.Field
	// ManyDNS is true if Karpenter passes on every DNS address, and not only the first.
	ManyDNS bool
	// Quantity, if not nil, spells a quantity or a percentage as the node needs it. Karpenter copies the text.
	Quantity func(string) string
	// Disks is the setting that instanceStorePolicy stands for, if the target has one.
	Disks Disks
}

// ModuleTakes gives the output that each of the module's inputs for user data takes on this node.
func (r Route) ModuleTakes() map[string]Output { return r.ways.ModuleInputs[r.Mode] }

// Disks is an input with its key, and its value for RAID0.
type Disks struct {
	Input, RAID0 string
	Key          setting.Key
}

// Output names what an input of the module takes.
type Output string

// Script is the content of all parts, joined. The others are outputs.
const (
	Parts      Output = "parts"
	Rendered   Output = "rendered"
	AsFragment Output = "fragment"
	Script     Output = "script"
)

// The module's inputs for user data (terraform-aws-eks, modules/_user_data/main.tf).
const (
	PreNodeadm   = "cloudinit_pre_nodeadm"
	ExtraArgs    = "bootstrap_extra_args"
	PreBootstrap = "pre_bootstrap_user_data"
)
