package layer

import (
	"iter"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// LastFirst gives the number and the inputs of each layer in settings, from the one that wins to the lowest.
func LastFirst(block schema.Block, settings value.Value) iter.Seq2[int, value.Value] {
	r := reader{top: block}
	r.readLayers(settings)
	return func(yield func(int, value.Value) bool) {
		for _, l := range slices.Backward(r.layers) {
			if !yield(l.number, l.Value) {
				return
			}
		}
	}
}

// ByIdentity respells a path into a configuration so that it stays the same when other blocks come and go:
// runtime.handler[1].type becomes runtime.handler["gvisor"].type.
func ByIdentity(block schema.Block, config value.Value, path *problem.Path) (named *problem.Path) {
	for _, step := range path.Steps() {
		switch step.Kind {
		case problem.MapKey:
			named = named.Key(step.Name)
		case problem.ListIndex:
			if step.Pos < len(config.Items) {
				config = config.Items[step.Pos]
			}
			if id, _ := identity(block, config); id != "" {
				named = named.Key(id)
			} else {
				named = named.Index(step.Pos)
			}
		default:
			block, _ = block.Block(step.Name)
			named, config = named.Attr(step.Name), config.Get(step.Name)
		}
	}
	return named
}
