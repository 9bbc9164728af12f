package problem

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
)

const clipAt = 200

// Clip makes a user's text fit for a message: short, and without the login of a URL, which a key may be too.
func Clip(s string) string {
	if !strings.Contains(s, Mask) {
		s = MaskURL(s)
	}
	if len(s) <= clipAt {
		return s
	}
	return strings.ToValidUTF8(s[:clipAt], "") + "..."
}

var separators = strings.NewReplacer("_", "", "-", "")

// Suggest returns ` Did you mean "x"?` for the closest candidate, or "" if none is close.
// Case and separators cost nothing, so max_pods finds maxPods.
func Suggest(name string, candidates iter.Seq[string]) string {
	best := closest(name, candidates, max(len(fold(name))/4, 2))
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" Did you mean %q?", best)
}

// NearMiss returns the candidate that a name is a slip of the keys away from, or "". Where the candidates may not be
// all that there are, this tells a mistake from a name that is new.
func NearMiss(name string, candidates iter.Seq[string]) string {
	return closest(name, candidates, min(len(fold(name))/3, 2))
}

func fold(s string) string { return separators.Replace(strings.ToLower(s)) }

func closest(name string, candidates iter.Seq[string], mostEdits int) string {
	if len(name) > clipAt {
		return ""
	}
	want := fold(name)
	best, bestCost := "", mostEdits+1
	for c := range candidates {
		have := fold(c)
		if gap := len(have) - len(want); gap > bestCost || -gap > bestCost {
			continue
		}
		cost := levenshtein.Distance(want, have, nil)
		winsTie := cost == bestCost && best != "" && c < best
		if cost < bestCost || winsTie {
			best, bestCost = c, cost
		}
	}
	return best
}

// IfNew is the check for a name that the tables lack, on a release that is newer than they are.
// It is advice, unless the name is a near miss of one that they have.
func IfNew(name string, known iter.Seq[string], failure, advice *Code) Check {
	if NearMiss(name, known) != "" {
		return Flaw{Error: failure, Warning: advice}
	}
	return advice
}

// OneOf lists choices as `"a", "b" or "c"`.
func OneOf(choices ...string) string {
	quoted := make([]string, len(choices))
	for i, c := range choices {
		quoted[i] = strconv.Quote(c)
	}
	if last := len(quoted) - 1; last > 0 {
		return strings.Join(quoted[:last], ", ") + " or " + quoted[last]
	}
	return strings.Join(quoted, "")
}

// Syntax is a fault in a document. Line is zero where the parser gives none.
type Syntax struct {
	Line    int
	Message string
	// TooLarge marks input that is well formed but past a limit.
	TooLarge bool
}

func (e *Syntax) Error() string { return e.Message }

// AddSyntax records a parser's error at the text that it came from.
func (l *List) AddSyntax(at *Path, err *Syntax) {
	code := Unreadable
	if err.TooLarge {
		code = InputTooLarge
	}
	l.Add(code, at.Line(err.Line), "%s.", err.Message)
}

// Spans lists words as Markdown code, with a conjunction before the last.
func Spans(conjunction string, words ...string) string {
	last := len(words) - 1
	if last < 1 {
		return "`" + strings.Join(words, "") + "`"
	}
	return "`" + strings.Join(words[:last], "`, `") + "` " + conjunction + " `" + words[last] + "`"
}
