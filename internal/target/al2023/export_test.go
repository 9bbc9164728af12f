package al2023

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// KeyRules is for the test that runs cases over it.
var KeyRules = keyRules

// Unresolved lists what the tables name, and a NodeConfig or the block does not have.
func Unresolved() (names []string) {
	keys := slices.Collect(maps.Keys(keyRules))
	for nodeadm := range clusterKeys {
		keys = append(keys, "cluster."+nodeadm)
	}
	for _, t := range typed {
		keys = append(keys, t[1])
		input := block().Type()
		for step := range strings.SplitSeq(t[0], ".") {
			input = input.Fields[step]
		}
		if input.Kind == value.Null {
			names = append(names, t[0])
		}
	}
	for _, dotted := range keys {
		if nodeConfigShape().Find(strings.Split("spec."+dotted, ".")...) == nil {
			names = append(names, dotted)
		}
	}
	return names
}
