package testkit

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// EveryRuleFires fails the test unless each rule of a table makes a difference to the problems of
// some case. without takes a rule out of its table, and returns the function that puts it back.
func EveryRuleFires[K comparable](t *testing.T, rules iter.Seq[K], without func(K) (restore func())) {
	t.Helper()
	suite := UserData()
	type outcome struct {
		Case
		problems []problem.Problem
	}
	var outcomes []outcome
	for _, c := range suite.Cases(t) {
		if problems := suite.Build(c.Config).Problems; len(problems) > 0 {
			outcomes = append(outcomes, outcome{c, problems})
		}
	}
	differs := func(o outcome) bool {
		return !slices.EqualFunc(suite.Build(o.Config).Problems, o.problems, problem.Problem.Equal)
	}
	last := 0
	for _, rule := range slices.Collect(rules) {
		restore := without(rule)
		// The cases of one table's rules stand together, so the search goes on from the last find.
		i := slices.IndexFunc(slices.Concat(outcomes[last:], outcomes[:last]), differs)
		restore()
		if i < 0 {
			t.Errorf("no case has the rule for %v", rule)
		} else {
			last = (last + i) % len(outcomes)
		}
	}
}

// EveryRowFires is EveryRuleFires for a table that is a map.
func EveryRowFires[K comparable, V any](t *testing.T, table map[K]V) {
	t.Helper()
	byName := func(a, b K) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }
	EveryRuleFires(t, slices.Values(slices.SortedFunc(maps.Keys(table), byName)), func(key K) func() {
		row := table[key]
		delete(table, key)
		return func() { table[key] = row }
	})
}

// EveryItemFires is EveryRuleFires for a table that is a list.
func EveryItemFires[V any](t *testing.T, table *[]V) {
	t.Helper()
	all := *table
	places := func(yield func(int) bool) {
		for i := 0; i < len(all) && yield(i); {
			i++
		}
	}
	EveryRuleFires(t, places, func(i int) func() {
		*table = slices.Delete(slices.Clone(all), i, i+1)
		return func() { *table = all }
	})
}
