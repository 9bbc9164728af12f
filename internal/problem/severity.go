package problem

import (
	"slices"
	"strconv"
	"strings"
)

// Check is what a rule reports with: a Code, a Flaw or a Doubt. There is one rule for severity. What would
// stop a stock node, be lost on it or leak a secret is an error. Advice is a warning, and so is a flaw that the
// existing data had already.
type Check interface {
	// grade gives the code and the severity of a finding at a place.
	grade(at *Path) (code *Code, isWarning bool)
}

func (c *Code) grade(*Path) (code *Code, isWarning bool) { return c, c.Warning }

// Flaw is a loss that a running node may be living with. Where only the existing data has it, it is a warning.
// The error has a code of its own, so that ignoring the warning never hides it.
type Flaw struct {
	Error, Warning *Code
	isTyped        bool
}

func (f Flaw) grade(at *Path) (code *Code, isWarning bool) {
	if at.IsInExistingData() && !f.isTyped {
		return f.Warning, true
	}
	return f.Error, false
}

// With names the other settings that cause the flaw, or suffer from it. A nil place stands for a default.
func (f Flaw) With(others ...*Path) Flaw {
	f.isTyped = f.isTyped || slices.ContainsFunc(others, isTyped)
	return f
}

// Doubt is a setting that fails on a stock node, and works with something that the plan cannot see. It is an error
// that says how to accept it. Where only the existing data has it, it is a warning, since those nodes run.
type Doubt struct {
	Code    *Code
	isTyped bool
}

func (d Doubt) grade(at *Path) (code *Code, isWarning bool) {
	return d.Code, at.IsInExistingData() && !d.isTyped
}

// With is Flaw.With.
func (d Doubt) With(others ...*Path) Doubt {
	d.isTyped = d.isTyped || slices.ContainsFunc(others, isTyped)
	return d
}

// With is Flaw.With for any check. A code has the same severity whoever is involved.
func With(check Check, others ...*Path) Check {
	switch c := check.(type) {
	case Flaw:
		return c.With(others...)
	case Doubt:
		return c.With(others...)
	}
	return check
}

// IsAdvice reports whether a check is a warning wherever it is reported.
func IsAdvice(check Check) bool {
	_, isWarning := check.grade(nil)
	return isWarning
}

func isTyped(at *Path) bool { return at != nil && !at.IsInExistingData() }

// IsInExistingData reports whether p is existing_user_data, or a place in its text.
func (p *Path) IsInExistingData() bool {
	for p != nil && p.parent != nil {
		p = p.parent
	}
	return p != nil && p.Name == "existing_user_data"
}

// acceptance is the entry of ignore_checks that switches a check off for one setting. It has dots in place of
// quoted keys, so that it can be pasted into a configuration as it is.
func acceptance(code *Code, at *Path) string {
	var path strings.Builder
	for _, step := range at.Steps() {
		if hasLogin := MaskURL(step.Name) != step.Name; hasLogin {
			at = step.parent
			break
		}
		if step.Kind == ListIndex {
			path.WriteString("[" + strconv.Itoa(step.Pos) + "]")
		} else {
			path.WriteString("." + step.Name)
		}
	}
	dotted := strings.TrimPrefix(path.String(), ".")
	if !NewPattern(dotted).Matches(at) { // a key has brackets or quotes of its own
		dotted = at.String()
	}
	return strings.TrimSuffix(code.ID+":"+dotted, ":")
}
