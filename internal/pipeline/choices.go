package pipeline

import (
	"cmp"
	"iter"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// usualChecks is how many combinations of unknown selectors are checked, over all targets.
const usualChecks = 240

// choices yields the configuration with values in place of its unknown selectors. The first selector is the target.
// Every combination is tried while there are few. Past that the work would multiply with each selector and target,
// so each target gets every kind of node and every version at least once, in changing company.
func (t Type) choices(config value.Value) iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		var kinds, versions []Selector
		for _, s := range t.Selectors {
			if s.IsVersion {
				versions = append(versions, s)
			} else {
				kinds = append(kinds, s)
			}
		}
		first := min(len(kinds), 1)
		targets := combinations(config, kinds[:first])
		share := cmp.Or(t.MostChecks, usualChecks) / len(targets)
		for _, onTarget := range targets {
			for choice := range withVersions(combinations(onTarget, kinds[first:]), versions, share) {
				if !yield(choice) {
					return
				}
			}
		}
	}
}

// combinations lists the configuration with every combination of values for those of the selectors that are unknown.
func combinations(config value.Value, selectors []Selector) []value.Value {
	if len(selectors) == 0 {
		return []value.Value{config}
	}
	s, rest := selectors[0], selectors[1:]
	if !config.Get(s.Path...).IsUnknown() {
		return combinations(config, rest)
	}
	var all []value.Value
	for _, v := range s.Choices(config) {
		all = append(all, combinations(config.Replace(v, s.Path...), rest)...)
	}
	return all
}

// withVersions yields the kinds of node of one target with their unknown versions filled in, in about share ways.
func withVersions(kinds []value.Value, selectors []Selector, share int) iter.Seq[value.Value] {
	var paths [][]string
	var values [][]value.Value
	lengths := []int{len(kinds)}
	for _, s := range selectors {
		if kinds[0].Get(s.Path...).IsUnknown() {
			choices := s.Choices(kinds[0])
			paths = append(paths, s.Path)
			values = append(values, choices)
			lengths = append(lengths, len(choices))
		}
	}
	return func(yield func(value.Value) bool) {
		for picks := range spread(lengths, share) {
			choice := kinds[picks[0]]
			for i, pick := range picks[1:] {
				choice = choice.Replace(values[i][pick], paths[i]...)
			}
			if !yield(choice) {
				return
			}
		}
	}
}

// spread yields rows of indexes into lists of some lengths: every row, if there are at most share. Otherwise it goes
// through all the lists side by side, so that each index occurs, and shifts them against each other after each round.
func spread(lengths []int, share int) iter.Seq[[]int] {
	all, round := 1, slices.Max(lengths)
	for _, length := range lengths {
		all *= length
	}
	return func(yield func([]int) bool) {
		picks := make([]int, len(lengths))
		for row := range min(all, max(share, round)) {
			rest := row
			for i, length := range slices.Backward(lengths) {
				if all <= share {
					picks[i] = rest % length
					rest /= length
				} else {
					picks[i] = (row%round + i*(row/round)) % length
				}
			}
			if !yield(picks) {
				return
			}
		}
	}
}
