// Package problem collects what is wrong with a configuration: where, which check, and the fix.
package problem

import (
	"fmt"
	"slices"
)

// Problem is one finding.
type Problem struct {
	Code    *Code
	Path    *Path
	Detail  string
	Warning bool
}

// Summary is the one-line heading. It ends with the code that ignore_checks takes.
func (p Problem) Summary() string { return p.Code.Summary + " [" + p.Code.ID + "]" }

// Message is the detail with its place, which the CLI cannot show for a value inside a text.
func (p Problem) Message() string {
	if p.Path == nil {
		return p.Detail
	}
	return p.Path.String() + ": " + p.Detail
}

func (p Problem) String() string { return p.Summary() + " " + p.Message() }

// maxPerCode keeps a wrong megabyte of input from becoming a hundred megabytes of messages.
const maxPerCode = 100

type ignored struct {
	code *Code
	path Pattern
}

// List collects problems. The zero value is ready.
type List struct {
	// Strict turns the warnings added from now on into errors.
	Strict bool

	items   []Problem
	ignored []ignored
	count   map[*Code]int
}

// Ignore switches a check off, everywhere if path is empty.
func (l *List) Ignore(code *Code, path Pattern) { l.ignored = append(l.ignored, ignored{code, path}) }

// Add records a problem.
func (l *List) Add(code *Code, at *Path, format string, args ...any) {
	l.AddFor(code, at, nil, format, args...)
}

// AddFor records a problem with a setting that has a name of its own beside the place where it was
// written, so that ignore_checks can use either.
func (l *List) AddFor(code *Code, at, name *Path, format string, args ...any) {
	for _, ig := range l.ignored {
		if ig.code == code && (ig.path == "" || ig.path.Matches(at) || ig.path.Matches(name)) {
			return
		}
	}
	if l.count == nil {
		l.count = map[*Code]int{}
	}
	if l.count[code] > maxPerCode {
		return
	}
	p := Problem{Code: code, Path: at, Detail: fmt.Sprintf(format, args...), Warning: code.Warning && !l.Strict}
	if slices.ContainsFunc(l.items, func(q Problem) bool {
		return q.Code == code && q.Detail == p.Detail && q.Path.String() == at.String()
	}) {
		return
	}
	l.count[code]++
	if l.count[code] > maxPerCode {
		p.Detail += " Further problems of this kind are not listed."
	}
	l.items = append(l.items, p)
}

// All returns the problems in the order found.
func (l *List) All() []Problem { return l.items }

// Failed reports whether any problem is an error.
func (l *List) Failed() bool {
	return slices.ContainsFunc(l.items, func(p Problem) bool { return !p.Warning })
}
