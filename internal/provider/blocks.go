package provider

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// dropEmptyBlocks removes from config, in place, each single block in which nothing is set. The CLI sends
// a resource's absent block as an object of nulls, so an empty block has to mean the same as none.
func dropEmptyBlocks(b schema.Block, config value.Value) {
	for _, child := range b.Blocks {
		field := config.Fields[child.Name]
		if child.Repeat {
			for _, item := range field.Items {
				dropEmptyBlocks(child, item)
			}
			continue
		}
		dropEmptyBlocks(child, field)
		if setsNothing(child, field) {
			delete(config.Fields, child.Name)
		}
	}
}

// setsNothing reports whether a block holds only empty lists of repeated blocks. An attribute that is
// written as [] or {} counts as set, so that its reader can refuse it.
func setsNothing(b schema.Block, block value.Value) bool {
	for name, field := range block.Fields {
		_, isBlock := b.Block(name)
		if !isBlock || !field.IsEmpty() {
			return false
		}
	}
	return !block.IsUnknown()
}
