package systemd

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/coreos/go-systemd/v22/unit"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
)

// Service is the section that has a service's commands, variables and limits.
const Service = "Service"

// Line is one line of a unit file, with those that continue it.
type Line struct {
	// Section is empty before the first header.
	Section string
	// Key is empty if the line is not an assignment. Value is then the whole line.
	Key, Value string
}

// Unit is a unit file or a drop-in.
type Unit struct{ lines []Line }

// errHeader stands in for the library's errors, which quote the file, and so may quote a secret.
var errHeader = errors.New("a line starts with [ and is not a section's name in brackets alone")

// ParseUnit reads a whole file. systemd stops at a broken section header (src/shared/conf-parser.c).
// That is the only error, and the Unit then has the lines before it.
func ParseUnit(text string) (Unit, error) { return ParseAppended("", text) }

// ParseAppended is ParseUnit for text that is added to a file which ends in the given section.
func ParseAppended(section, text string) (Unit, error) {
	// The library skips what comes before the first header, so there always is one, if only with an empty name.
	sections, err := unit.DeserializeSections(shortReads{strings.NewReader("[" + section + "]\n" + plainLines(text))})
	var u Unit
	for _, s := range sections {
		if strings.Contains(s.Section, "\n") { // the library has looked for the ] in later lines
			return u, errHeader
		}
		for _, entry := range s.Entries {
			u.lines = append(u.lines, Line{Section: s.Section, Key: entry.Name, Value: entry.Value})
		}
	}
	if err != nil {
		return u, errHeader
	}
	return u, nil
}

// Lines lists the lines of one section, in order.
func (u Unit) Lines(section string) []Line {
	var lines []Line
	for _, line := range u.lines {
		if line.Section == section {
			lines = append(lines, line)
		}
	}
	return lines
}

// Values lists what one section gives a key, in order.
func (u Unit) Values(section, key string) []string {
	var values []string
	for _, line := range u.Lines(section) {
		if line.Key == key {
			values = append(values, line.Value)
		}
	}
	return values
}

var (
	comment = regexp.MustCompile(`(?m)^[ \t]*[#;].*\n`)
	// continuations joins a line that ends in an odd number of backslashes to the next.
	continuations = strings.NewReplacer(`\\`, `\\`, "\\\n", " ")
	headerOrKey   = regexp.MustCompile(`^(\[|[\w.-]+[ \t]*=)`)
)

// plainLines takes out the syntax that the library reads otherwise than systemd does (man/systemd.syntax.xml):
// carriage returns, comments and continuations. A line that is no assignment would stop the library, where
// systemd goes on, so it is given an empty key.
func plainLines(text string) string {
	text = strings.ReplaceAll(blob.Clean(text), "\r", "\n") + "\n"
	var plain strings.Builder
	for line := range strings.Lines(continuations.Replace(comment.ReplaceAllString(text, ""))) {
		line = strings.Trim(line, " \t\n")
		if line != "" && !headerOrKey.MatchString(line) {
			plain.WriteString("=")
		}
		plain.WriteString(line + " \n") // the space keeps the library from continuing after an escaped backslash
	}
	return plain.String()
}

// shortReads lifts the library's limit of 2,048 bytes a line, which it applies only to text that it has buffered
// (go-systemd, unit/deserialize.go). systemd takes a megabyte (LONG_LINE_MAX), and a NO_PROXY list can be long.
type shortReads struct{ text io.Reader }

func (r shortReads) Read(p []byte) (int, error) {
	return r.text.Read(p[:min(len(p), unit.SYSTEMD_LINE_MAX/2)])
}
