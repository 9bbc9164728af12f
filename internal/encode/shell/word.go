package shell

import (
	"strconv"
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

	// foreign marks a word whose span cannot be edited, and passed one that came from a caller's arguments.
	foreign, passed bool
}

func texts(words []Word) []string {
	list := make([]string, len(words))
	for i, w := range words {
		list[i] = w.Text
	}
	return list
}

func (r *reader) spend(n int) bool {
	r.budget -= n
	return r.budget >= 0
}

func (r *reader) variable(name string) string {
	text, ok := r.vars[name].text, r.vars[name].isKnown
	if n, err := strconv.Atoi(name); err == nil && n > 0 && n <= len(r.args) {
		text, ok = r.args[n-1].Text, true
	} else if (name == "@" || name == "*") && r.args != nil && r.budget > 0 {
		text, ok = strings.Join(texts(r.args), " "), r.spend(len(r.args))
	}
	if !ok || !r.spend(len(text)) {
		return Computed
	}
	return text
}

func isPlain(p *syntax.ParamExp) bool {
	return p.Param != nil && !p.Excl && !p.Length && p.Index == nil && p.Slice == nil && p.Repl == nil && p.Exp == nil && p.Names == 0
}

// parameter names the variable that is the whole of a word, in quotes or not.
func parameter(parts []syntax.WordPart) string {
	if len(parts) != 1 {
		return ""
	}
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok {
		return parameter(quoted.Parts)
	}
	if p, ok := parts[0].(*syntax.ParamExp); ok && isPlain(p) {
		return p.Param.Value
	}
	return ""
}

func (r *reader) fields(list []*syntax.Word, f flow) []Word {
	words := make([]Word, 0, len(list))
	for i, w := range list {
		word, name := Word{Text: r.expand(w), Span: span(w), foreign: f.text.foreign}, parameter(w.Parts)
		for _, part := range w.Parts {
			switch part.(type) {
			case *syntax.ParamExp, *syntax.CmdSubst:
				word.Unquoted = true
			}
		}
		if word.Unquoted && r.splitsElsewhere(word.Text) {
			word.Text = Computed
		}
		standsForArguments := name == "@" || name == "*" || (name == "1" && i == 0)
		if r.args != nil && standsForArguments {
			word.foreign, word.passed = true, true
		}
		switch {
		case name == "@" && word.passed && !word.Unquoted && r.spend(len(r.args)*16):
			for _, arg := range r.args {
				arg.passed = true
				words = append(words, arg)
			}
		case !word.Unquoted || len(w.Parts) > 1:
			words = append(words, word)
		default:
			for text := range strings.FieldsSeq(word.Text) {
				word.Text = text
				words = append(words, word)
			}
		}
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
			if isPlain(p) {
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
			i++
			if text[i] == '\n' {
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

// splitsElsewhere reports whether the script's own IFS may split a text otherwise than at its spaces.
func (r *reader) splitsElsewhere(text string) bool {
	ifs := r.vars["IFS"]
	return ifs.isAssigned && (!ifs.isKnown || IsComputed(ifs.text) || strings.ContainsAny(text, ifs.text+" \t\n"))
}
