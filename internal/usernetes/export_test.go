package usernetes

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Check is for the test of the phases.
var Check = check

// NewReader returns the reader of what every node of a checked bundle shares.
func NewReader(checked pipeline.Checked) (*node.Node, pipeline.Reader[*settings]) {
	b, _ := checked.(*bundle)
	r := b.newReader(value.Cursor{}, true)
	return r.Node, r
}
