package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Computed stands, inside a word, for text that only the running script knows. It is a noncharacter.
const Computed = "\uffff"

// IsComputed reports whether any of the text is worked out at run time.
func IsComputed(text string) bool { return strings.Contains(text, Computed) }

// Word is one argument.
type Word struct {
	Text string
	Span
	// Unquoted marks a word with an expansion outside quotes, which can become several arguments.
	Unquoted bool
}

func (r *reader) spend(n int) bool {
	r.budget -= n
	return r.budget >= 0
}

func (r *reader) variable(name string) string {
	text, ok := r.vars[name]
	if !ok || !r.spend(len(text)) {
		return Computed
	}
	return text
}

func (r *reader) fields(w *syntax.Word) []Word {
	word := Word{Text: r.expand(w), Span: span(w)}
	for _, part := range w.Parts {
		switch part.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst:
			word.Unquoted = true
		}
	}
	if !word.Unquoted || len(w.Parts) > 1 {
		return []Word{word}
	}
	var words []Word
	for text := range strings.FieldsSeq(word.Text) {
		word.Text = text
		words = append(words, word)
	}
	return words
}

// expand does only the part of expansion that cannot grow without bound or look at the host.
func (r *reader) expand(w *syntax.Word) string {
	if w == nil {
		return ""
	}
	return r.parts(w.Parts, "")
}

// escapable lists the characters that a backslash escapes here; empty means all.
func (r *reader) parts(parts []syntax.WordPart, escapable string) string {
	var b strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			b.WriteString(unescape(p.Value, escapable))
		case *syntax.SglQuoted:
			text := p.Value
			if p.Dollar {
				text, _, _ = expand.Format(&expand.Config{}, text, nil)
			}
			b.WriteString(text)
		case *syntax.DblQuoted:
			b.WriteString(r.parts(p.Parts, "$`\"\\\n"))
		case *syntax.ParamExp:
			plain := p.Param != nil && !p.Excl && !p.Length && p.Index == nil && p.Slice == nil && p.Repl == nil && p.Exp == nil && p.Names == 0
			if plain {
				b.WriteString(r.variable(p.Param.Value))
			} else {
				b.WriteString(Computed)
			}
		default:
			b.WriteString(Computed)
		}
	}
	return b.String()
}

func unescape(text, escapable string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
			if i++; text[i] == '\n' {
				continue
			}
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

func (r *reader) heredoc(redirect *syntax.Redirect) string {
	if redirect.Hdoc == nil {
		return ""
	}
	text := redirect.Hdoc.Lit()
	if end := redirect.Word.Lit(); end != "" && !strings.Contains(end, `\`) { // an unquoted delimiter
		text = r.parts(redirect.Hdoc.Parts, "$`\\\n")
	}
	if redirect.Op != syntax.DashHdoc {
		return text
	}
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(strings.TrimLeft(line, "\t"))
	}
	return b.String()
}

// Edit replaces a span of a script.
type Edit struct {
	Span
	Text string
}

// Insert is an edit that removes nothing.
func Insert(at int, text string) Edit { return Edit{Span{at, at}, text} }

// Before is an edit that puts whole lines before the statement that holds a call.
func (c Call) Before(lines string) Edit { return Insert(c.Statement.Start, lines) }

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
