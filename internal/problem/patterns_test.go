package problem_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// The names are few, so that paths share their starts, and some read like an index or like two steps.
func drawPath(t *rapid.T) *problem.Path {
	var p *problem.Path
	for range rapid.IntRange(0, 4).Draw(t, "steps") {
		name := rapid.SampledFrom([]string{"a", "b", "a.b", "0", "a[0]", ""}).Draw(t, "name")
		p = rapid.SampledFrom([]*problem.Path{p.Attr(name), p.Key(name), p.Index(0), p.Index(1), p.Line(1)}).Draw(t, "step")
	}
	return p
}

func TestPatternsFindWhatEachPatternMatches(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		path := drawPath(t)
		texts := []string{path.String(), strings.Replace(path.String(), "[0]", "", 1)}
		for range 20 {
			texts = append(texts, drawPath(t).String())
		}
		var all []problem.Pattern
		var patterns problem.Patterns
		for _, text := range texts {
			all = append(all, problem.NewPattern(text), problem.NewPattern(problem.NewPattern(text).Dotted()))
		}
		for _, pattern := range all {
			patterns.Add(pattern)
		}
		found := patterns.Matching(path)
		for _, pattern := range all {
			if slices.Contains(found, pattern) != pattern.Matches(path) {
				t.Fatalf("%v matches %s: %t, and %v are found", pattern, path, pattern.Matches(path), found)
			}
		}
	})
}
