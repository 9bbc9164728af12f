//go:build linux

package nodeadm

import (
	"strings"
	"unicode"
)

// words splits a line as systemd splits a command, or a variable in one (systemd, src/basic/extract-word.c):
// at blanks outside quotes. Quotes and backslashes are taken away, and a quote that stays open runs to the end.
func words(line string) []string {
	var (
		all               []string
		word              strings.Builder
		quote             rune
		inWord, isEscaped bool
	)
	for _, r := range line {
		switch {
		case isEscaped:
			word.WriteRune(r)
			isEscaped = false
		case r == '\\':
			inWord, isEscaped = true, true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			inWord, quote = true, r
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
			inWord = true
		case inWord:
			all, inWord = append(all, word.String()), false
			word.Reset()
		}
	}
	if inWord {
		all = append(all, word.String())
	}
	return all
}
