// Package systemd reads unit files, and splits and quotes text, as systemd does.
package systemd

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Split turns the value of an unbraced $VARIABLE in ExecStart into arguments: quotes group and are
// removed, and a backslash vanishes. The error says what systemd would silently lose.
func Split(text string) ([]string, error) {
	var (
		words         []string
		word          strings.Builder
		quote         rune
		open, escaped bool
	)
	for _, r := range text {
		switch {
		case r == '\n' || r == '\r':
			return words, errors.New("a line break ends the kubelet's command line, and every flag after it is lost")
		case escaped:
			escaped = false
			word.WriteRune(r)
		case r == '\\':
			escaped, open = true, true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, open = r, true
		case quote == 0 && (r == ' ' || r == '\t'):
			if open {
				words = append(words, word.String())
			}
			word.Reset()
			open = false
		default:
			word.WriteRune(r)
			open = true
		}
	}
	if quote != 0 {
		return words, fmt.Errorf("the quote %c is not closed, and would swallow every flag after it", quote)
	}
	if open {
		words = append(words, word.String())
	}
	return words, nil
}

// Environment writes a unit file's line that sets one variable to exactly this text.
func Environment(name, text string) string {
	var b strings.Builder
	b.WriteString(`Environment="` + name + "=")
	for i := range len(text) {
		switch c := text[i]; {
		case c == '%':
			b.WriteString("%%")
		case c == '"' || c == '\\' || c < ' ' || c >= utf8.RuneSelf-1:
			fmt.Fprintf(&b, `\x%02x`, c)
		default:
			b.WriteByte(c)
		}
	}
	b.WriteString("\"\n")
	return b.String()
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// IsName reports whether systemd takes a text as a variable's name (src/basic/env-util.c).
func IsName(text string) bool { return variableName.MatchString(text) }

// IsAssignment is false for a word of an Environment line that systemd ignores (src/core/load-fragment.c).
func IsAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && IsName(name)
}

// keepEscapes gets each backslash through Split, and keeps an escaped quote from ending its word.
var keepEscapes = strings.NewReplacer(`\\`, `\\\\`, `\"`, `\\\"`, `\'`, `\\\'`, `\`, `\\`)

// Variables returns the words of a unit file's Environment lines, in order. Each should be NAME=value.
// One with an escape other than \xNN is left out.
func (u Unit) Variables() []string {
	var found []string
	for _, rest := range u.Values(Service, "Environment") {
		if rest == "" { // it clears the list
			found = nil
		}
		words, _ := Split(keepEscapes.Replace(rest))
		for _, word := range words {
			if text, ok := unescape(strings.ReplaceAll(word, "%%", "%")); ok {
				found = append(found, text)
			}
		}
	}
	return found
}

func unescape(s string) (string, bool) {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(s, `\`)
		b.WriteString(before)
		if !found {
			return b.String(), true
		}
		var c byte
		if _, err := fmt.Sscanf(after[:min(3, len(after))], "x%02x", &c); err != nil || len(after) < 3 {
			return "", false
		}
		b.WriteByte(c)
		s = after[3:]
	}
}

// EnvironmentFiles lists the files that a unit file takes variables from. They beat its Environment lines.
func (u Unit) EnvironmentFiles() []string {
	var names []string
	for _, name := range u.Values(Service, "EnvironmentFile") {
		names = append(names, strings.TrimPrefix(name, "-"))
	}
	return names
}

// Command is the last ExecStart line of a unit file, less its program and any variables.
// uses lists the names of those variables.
func (u Unit) Command() (args string, uses []string, ok bool) {
	for _, rest := range u.Values(Service, "ExecStart") {
		if words := strings.Fields(rest); len(words) > 0 {
			var plain []string
			uses, ok = nil, true
			for _, word := range words[1:] {
				if strings.HasPrefix(word, "$") {
					uses = append(uses, strings.Trim(word, "${}"))
				} else {
					plain = append(plain, word)
				}
			}
			args = strings.Join(plain, " ")
		}
	}
	return args, uses, ok
}
