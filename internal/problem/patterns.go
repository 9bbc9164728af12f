package problem

import (
	"slices"
	"strconv"
	"strings"
)

// Patterns finds those of many patterns that match a path, in a time that does not grow with their number.
// The zero value is ready.
type Patterns struct {
	byPrinted map[string]Pattern
	byDotted  branch
}

// branch is a node of the tree of dotted forms. It has the patterns that end there, and a child for each next word.
type branch struct {
	patterns []Pattern
	children map[string]*branch
}

// Add records a pattern, once however often it is given.
func (ps *Patterns) Add(pat Pattern) {
	if _, isKnown := ps.byPrinted[pat.printed]; isKnown {
		return
	}
	if ps.byPrinted == nil {
		ps.byPrinted = map[string]Pattern{}
	}
	ps.byPrinted[pat.printed] = pat
	b := &ps.byDotted
	for word := range strings.SplitSeq(pat.dotted, ".") {
		if b.children == nil {
			b.children = map[string]*branch{}
		}
		if b.children[word] == nil {
			b.children[word] = &branch{}
		}
		b = b.children[word]
	}
	b.patterns = append(b.patterns, pat)
}

// IsEmpty reports whether no pattern has been added.
func (ps *Patterns) IsEmpty() bool { return len(ps.byPrinted) == 0 }

// Matching lists the patterns for which Pattern.Matches holds. One may be there twice.
func (ps *Patterns) Matching(p *Path) []Pattern {
	if ps.IsEmpty() {
		return nil
	}
	found := slices.DeleteFunc(ps.byDotted.along(p.Steps()), func(pat Pattern) bool { return !pat.matchesDotted(p) })
	for ; p != nil; p = p.parent {
		if pat, isKnown := ps.byPrinted[p.String()]; isKnown {
			found = append(found, pat)
		}
	}
	return found
}

// along lists the patterns that the steps lead to, with any of their list indexes left out.
func (b *branch) along(steps []*Path) []Pattern {
	var found []Pattern
	reached := []*branch{b}
	for _, step := range steps {
		var next []*branch
		name := step.Name
		if step.Kind == ListIndex {
			name, next = strconv.Itoa(step.Pos), slices.Clone(reached)
		}
		for _, from := range reached {
			if to := from.descend(name); to != nil && !slices.Contains(next, to) {
				next = append(next, to)
				found = append(found, to.patterns...)
			}
		}
		reached = next
	}
	return found
}

// descend follows a name, which may have dots of its own. It returns nil if no pattern goes that way.
func (b *branch) descend(name string) *branch {
	for word := range strings.SplitSeq(name, ".") {
		b = b.children[word]
		if b == nil {
			return nil
		}
	}
	return b
}
