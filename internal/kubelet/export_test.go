package kubelet

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
)

// The tables, for the tests that run cases over them.
var (
	Rules        = rules
	Combinations = &combinations
	Gated        = &gated
	NeedCgroupV2 = &needCgroupV2
)

// Unresolved lists what the tables name, and the kubelet does not have.
func Unresolved() (names []string) {
	for f := range rules {
		if !slices.Contains(Root.Leaves(), f) {
			names = append(names, f.Path)
		}
	}
	for _, table := range []Values{replacedZeros, otherDefaults, samples} {
		for f, v := range table {
			if v.Kind != kindOf(f.Type) {
				names = append(names, f.Path+" as "+v.Kind.String())
			}
		}
	}
	for _, f := range fieldsByPath {
		if f != Root && meanings[f] == "" {
			names = append(names, f.Path+" without its row in meanings.tsv")
		}
	}
	if meanings[nil] != "" {
		names = append(names, "the field that means: "+meanings[nil])
	}
	for _, g := range gated {
		if _, known := Gates().Span(g.gate); !known {
			names = append(names, g.gate)
		}
	}
	for option, others := range exclusiveCPUOptions {
		for _, name := range append(others, option) {
			if _, ok := cpuOptions[name]; !ok {
				names = append(names, name)
			}
		}
	}
	for name := range flagVersions.Names() {
		if AllFlags[name] == nil {
			names = append(names, "--"+name+" without its row in flags.tsv")
		}
	}
	for row := range shape.Rows(flagTable) {
		if AllFlags[row[0]].versions.First == 0 {
			names = append(names, "--"+row[0])
		}
		if !strings.HasPrefix(row[1], "=") && Lookup(row[1]) == nil {
			names = append(names, row[1])
		}
	}
	return names
}
