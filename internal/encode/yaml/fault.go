package yaml

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

var errorPrefix = regexp.MustCompile(`^yaml: (?:line \d+: )?`)

const afterTheEnd = "The document has ended before this line, by a line of ... or by less indentation than its first, so the rest would be lost"

// causes has, by the start of the parser's message, what people have mostly done.
var causes = [][2]string{
	{"unknown anchor", "A value that starts with * needs quotes"},
	{"did not find expected key", "This line is not indented like the keys before it, or a quote ends too early"},
	{"did not find expected '-'", "This line is not indented like the items before it, or a quote ends too early"},
	{"mapping values are not allowed", "A value with ': ' in it needs quotes. Or this line is indented too far, or the one before lacks its colon"},
	{"could not find expected ':'", "A key lacks its colon, or the space after that"},
	{"did not find expected ','", "A bracket is not closed, or a value inside brackets needs quotes"},
	{"did not find expected <document start>", afterTheEnd},
	{"found unexpected end of stream", "A quote is not closed"},
	{"found character that cannot start", "A value that starts with @, % or ` needs quotes"},
	{"found unknown escape", "Inside double quotes a backslash must be doubled"},
}

// explain gives a parser's error its line and its cause. The parser names the line where the enclosing
// map or list starts, so this looks for the fewest lines that fail in the same way.
func explain(text string, firstLine int, err error) *problem.Syntax {
	lines := slices.Collect(strings.Lines(text))
	index := sort.Search(len(lines)-1, func(i int) bool {
		_, early := decodeStream(strings.Join(lines[:i+1], ""))
		return early != nil && early.Error() == err.Error()
	})
	message := errorPrefix.ReplaceAllString(err.Error(), "")
	fault := &problem.Syntax{Line: firstLine + index, Message: "This is not valid YAML: " + problem.FromParser(message)}
	cause := causeOf(message, lines[index])
	if index > 0 && strings.TrimRight(lines[index-1], " \t\r\n") == "..." { // whatever else is wrong with the line
		cause = afterTheEnd
	}
	if cause != "" {
		fault.Message += ". " + cause
	}
	return fault
}

func causeOf(message, line string) string {
	switch {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return "YAML does not allow tabs as indentation"
	case strings.Contains(line, "\u00a0"):
		return "The line has no-break spaces (U+00A0), which YAML does not take as spaces"
	}
	for _, cause := range causes {
		if strings.HasPrefix(message, cause[0]) {
			return cause[1]
		}
	}
	return ""
}
