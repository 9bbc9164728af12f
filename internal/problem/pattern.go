package problem

import (
	"strconv"
	"strings"
)

// Pattern is a path, or the start of one, as users write it in overrides and ignore_checks.
// The zero Pattern matches nothing.
type Pattern struct {
	// printed is the text as given, and dotted the same with dots in place of brackets.
	printed, dotted string
}

var brackets = strings.NewReplacer(`["`, ".", `"]`, "", "[", ".", "]", "", `"`, "")

// NewPattern takes a path exactly as a message prints it, or with dots alone, as in labels.a.
func NewPattern(text string) Pattern {
	text = strings.TrimSpace(text)
	return Pattern{printed: text, dotted: brackets.Replace(text)}
}

// Dotted is the path with dots in place of brackets.
func (pat Pattern) Dotted() string { return pat.dotted }

// Matches reports whether the pattern names p, or something that holds it.
func (pat Pattern) Matches(p *Path) bool { return pat.matchesDotted(p) || pat.matchesPrinted(p) }

func (pat Pattern) matchesPrinted(p *Path) bool {
	for ; p != nil; p = p.parent {
		if p.String() == pat.printed {
			return true
		}
	}
	return false
}

// In this form list indexes may be left out.
func (pat Pattern) matchesDotted(p *Path) bool {
	rest := pat.dotted + "."
	for _, s := range p.Steps() {
		name := s.Name
		if s.Kind == ListIndex {
			name = strconv.Itoa(s.Pos)
		}
		after, ok := strings.CutPrefix(rest, name+".")
		switch {
		case ok && after == "":
			return true
		case ok:
			rest = after
		case s.Kind != ListIndex:
			return false
		}
	}
	return false
}
