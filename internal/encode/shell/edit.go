package shell

import (
	"slices"
	"strings"
)

// Edit replaces a span of a script.
type Edit struct {
	Span
	Text string
}

// Insert is an edit that removes nothing.
func Insert(at int, text string) Edit { return Edit{Span{at, at}, text} }

// Gap is a place before a command where lines can be added.
type Gap struct {
	Offset int
	// Step is the last command that has run by then.
	Step int
	// joint is the && or || that it follows.
	joint string
}

type site struct {
	// Closest is as near to the command as can be. Lines in Once run only once, and set -e holds in them.
	Closest, Once Gap
}

// Fill is the edit that adds whole lines, which must exit if they fail.
func (g Gap) Fill(lines string) Edit {
	if lines == "" || g.joint == "" {
		return Insert(g.Offset, lines)
	}
	if g.joint == "&&" {
		return Insert(g.Offset, "{\n"+lines+"} && ")
	}
	return Insert(g.Offset, "{\n"+lines+"false\n} || ")
}

// Apply makes edits that do not overlap. Those at one place keep their order.
func Apply(script string, edits []Edit) string {
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.Start - b.Start })
	var b strings.Builder
	done := 0
	for _, e := range edits {
		b.WriteString(script[done:max(done, e.Start)] + e.Text)
		done = max(done, e.End)
	}
	return b.String() + script[done:]
}
