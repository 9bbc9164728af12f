// Package problem collects what is wrong with a configuration: where, which check, and the fix.
package problem

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// Problem is one finding.
type Problem struct {
	Code    *Code
	Path    *Path
	Detail  string
	Warning bool
	// Check is what it was reported with, for a caller that reports it again in another place.
	Check Check
	// Accept is the entry of ignore_checks that accepts a Doubt. It is empty for any other problem.
	Accept string
}

// Summary is the one-line heading. It ends with the code that ignore_checks takes.
func (p Problem) Summary() string { return p.Code.Summary + " [" + p.Code.ID + "]" }

// Message is the detail with its place, which the CLI cannot show for a value inside a text.
func (p Problem) Message() string {
	text := p.Detail
	if p.Accept != "" {
		text += " To accept this, add to ignore_checks: " + strconv.Quote(p.Accept)
	}
	if p.Path == nil {
		return text
	}
	return p.Path.String() + ": " + text
}

func (p Problem) String() string { return p.Summary() + " " + p.Message() }

// Equal reports whether two problems read the same.
func (p Problem) Equal(other Problem) bool {
	return p.Code == other.Code && p.Warning == other.Warning && p.Detail == other.Detail && p.Path.String() == other.Path.String()
}

// maxPerCode keeps a wrong megabyte of input from becoming a hundred megabytes of messages.
const maxPerCode = 100

// ignored has the places where one check is off.
type ignored struct {
	everywhere bool
	paths      Patterns
}

func (ig *ignored) covers(at, name *Path) bool {
	return ig.everywhere || len(ig.paths.Matching(at)) > 0 || len(ig.paths.Matching(name)) > 0
}

// List collects problems. The zero value is ready.
type List struct {
	// Strict turns the warnings added from now on into errors.
	Strict bool

	items   []Problem
	ignored map[*Code]*ignored
	count   map[*Code]int
	moved   map[string]*Path
}

// Ignore switches a check off, everywhere if path is empty. Call it before Fresh, whose lists share what is off.
func (l *List) Ignore(code *Code, path Pattern) {
	if l.ignored == nil {
		l.ignored = map[*Code]*ignored{}
	}
	if l.ignored[code] == nil {
		l.ignored[code] = &ignored{}
	}
	if path == (Pattern{}) {
		l.ignored[code].everywhere = true
		return
	}
	l.ignored[code].paths.Add(path)
}

// Move has the problems of one input reported at another, which gives it its value.
func (l *List) Move(from, to *Path) {
	if l.moved == nil {
		l.moved = map[string]*Path{}
	}
	l.moved[from.String()] = to
}

// Fresh returns an empty list that is as strict, and has the same checks off.
func (l *List) Fresh() *List { return &List{Strict: l.Strict, ignored: l.ignored} }

// Add records a problem.
func (l *List) Add(check Check, at *Path, format string, args ...any) {
	l.AddFor(check, at, nil, format, args...)
}

// AddFor records a problem with a setting that has a name of its own beside the place where it was
// written, so that ignore_checks can use either.
func (l *List) AddFor(check Check, at, name *Path, format string, args ...any) {
	if l.moved != nil {
		at = cmp.Or(l.moved[at.String()], at)
	}
	code, isWarning := check.grade(at)
	if ig := l.ignored[code]; ig != nil && ig.covers(at, name) {
		return
	}
	if l.count == nil {
		l.count = map[*Code]int{}
	}
	if l.count[code] > maxPerCode {
		return
	}
	p := Problem{Code: code, Path: at, Detail: fmt.Sprintf(format, args...), Warning: isWarning && !l.Strict, Check: check}
	if _, isDoubt := check.(Doubt); isDoubt && !isWarning {
		p.Accept = acceptance(code, cmp.Or(name, at))
	}
	if slices.ContainsFunc(l.items, p.Equal) {
		return
	}
	l.count[code]++
	if l.count[code] > maxPerCode {
		p.Detail += " Further problems of this kind are not listed."
	}
	l.items = append(l.items, p)
}

// Has reports whether a check has a problem at a place already, so that a second rule need not say the same.
func (l *List) Has(code *Code, at *Path) bool {
	return slices.ContainsFunc(l.items, func(p Problem) bool { return p.Code == code && p.Path.String() == at.String() })
}

// All returns the problems in the order found.
func (l *List) All() []Problem { return l.items }

// Failed reports whether any problem is an error.
func (l *List) Failed() bool { return HasError(l.items) }

// HasError reports whether any of the problems is an error.
func HasError(problems []Problem) bool {
	return slices.ContainsFunc(problems, func(p Problem) bool { return !p.Warning })
}
