package bottlerocket

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
)

// Grammars is for the test that runs cases over it.
var Grammars = grammars()

// Unresolved lists what the tables name, and Bottlerocket's settings do not have.
func Unresolved() (names []string) {
	need := func(keys ...string) {
		if settingsShape().Find(keys...) == nil {
			names = append(names, strings.Join(keys, "."))
		}
	}
	for _, key := range slices.Concat(fieldKeys, karpenterDrops, slices.Collect(maps.Keys(clusterKeys))) {
		need("kubernetes", key)
	}
	for _, key := range runtimeKeys {
		need("container-runtime", key)
	}
	for _, key := range rlimitKeys {
		need("oci-defaults", "resource-limits", "max-"+key, "soft-limit")
	}
	for table, needed := range named {
		for _, key := range needed {
			need(append(strings.Split(table, "."), "any", key)...)
		}
	}
	for row := range shape.Rows(table) {
		rule := row[3]
		if _, has := grammars()[rule]; !has && rule != "-" && !strings.HasPrefix(rule, "=") && !strings.Contains(rule, "..") {
			names = append(names, rule)
		}
	}
	return names
}
