package bottlerocket

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
)

// These are for the test that runs cases over them.
var (
	Grammars     = grammars()
	NameRules    = nameRules
	LaterChoices = laterChoices
	OptionMinors = optionMinors
	Requirements = &requirements
	IdleRules    = &idleRules
)

// Unresolved lists what the tables name, and Bottlerocket's settings do not have.
func Unresolved() (names []string) {
	need := func(keys ...string) {
		if settingsShape().Find(keys...) == nil {
			names = append(names, strings.Join(keys, "."))
		}
	}
	for _, key := range slices.Concat(fieldKeys, karpenterDrops, slices.Collect(maps.Keys(clusterKeys)), slices.Collect(maps.Values(flagKeys))) {
		need("kubernetes", key)
	}
	for _, key := range runtimeKeys {
		need("container-runtime", key)
	}
	for _, key := range rlimitKeys {
		need("oci-defaults", "resource-limits", "max-"+key, "soft-limit")
	}
	for _, r := range requirements {
		for _, key := range r.keys {
			// Any name is an entry, except among the limits.
			need(append(strings.Split(r.table, "/"), "max-open-files", key)...)
		}
	}
	for path := range nameRules {
		need(strings.Split(path, "/")...)
	}
	for _, rule := range idleRules {
		need(strings.Split(strings.TrimSuffix(rule.path, "/*"), "/")...)
	}
	for _, a := range aliases {
		need(a.table, a.other)
	}
	for key := range laterChoices {
		need("kubelet-device-plugins", "nvidia", key)
	}
	return slices.Concat(names, unresolvedGrammars(), unresolvedInKubelet())
}

func unresolvedInKubelet() (names []string) {
	for _, flag := range slices.Concat(slices.Collect(maps.Keys(fixedFlags)), slices.Collect(maps.Keys(flagKeys))) {
		if kubelet.AllFlags[flag] == nil {
			names = append(names, flag)
		}
	}
	for gate := range eks.Gates {
		if _, known := kubelet.Gates().Span(gate); !known {
			names = append(names, gate)
		}
	}
	return names
}

func unresolvedGrammars() (names []string) {
	for row := range shape.Rows(table) {
		if row[3] != "-" && grammarOf(row[3]).test == nil {
			names = append(names, row[3])
		}
	}
	return names
}
