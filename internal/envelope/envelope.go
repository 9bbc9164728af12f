// Package envelope picks the format that takes a plan to a host of the user's own.
package envelope

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ignition"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
)

// Formats are the kinds of existing data that such a host may take.
var Formats = append(slices.Clip(cloudinit.Formats), ignition.Format)

// Support is what a target on such a host honours.
var Support = target.Linux.With(target.Honoured, hostos.Input)

// For gives the envelope of a node's OS.
func For(n *node.Node) target.Envelope {
	if n.Image.Immutable != nil {
		return ignition.New(n)
	}
	return cloudinit.New(n, cloudinit.Platform{})
}
