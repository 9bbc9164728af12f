package systemd

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
)

// reference matches what systemd replaces in a command: a variable in braces, a specifier, and the doubled signs (man/systemd.service.xml).
var reference = regexp.MustCompile(`\$\$|\$\{\w+\}|%[%a-zA-Z]`)

var wholeVariable = regexp.MustCompile(`^\$\w+$`)

// Script is a shell script that runs what a service does as it starts. It is empty if that is nothing.
func (u Unit) Script() string {
	var commands, script strings.Builder
	for _, key := range []string{"ExecCondition", "ExecStartPre", "ExecStart", "ExecStartPost"} {
		lines := u.Values(Service, key)
		for reset := slices.Index(lines, ""); reset >= 0; reset = slices.Index(lines, "") {
			lines = lines[reset+1:]
		}
		for _, line := range lines {
			commands.WriteString(commandOf(line) + "\n")
		}
	}
	if commands.Len() == 0 {
		return ""
	}
	for _, assignment := range u.Variables() {
		if name, text, _ := strings.Cut(assignment, "="); IsAssignment(assignment) {
			script.WriteString("export " + name + "=" + shellWord(strings.ReplaceAll(text, "$", "$$")) + "; ")
		}
	}
	for _, file := range u.EnvironmentFiles() {
		script.WriteString("set -a; . " + shell.Quote(file) + "; ")
	}
	for _, dir := range u.Values(Service, "WorkingDirectory") {
		script.WriteString("cd " + shellWord(strings.TrimPrefix(dir, "-")) + "; ")
	}
	return script.String() + commands.String()
}

// commandEscapes are the usual ones of C. Split takes the backslash off any other.
var commandEscapes = strings.NewReplacer(`\\`, `\\`, `\n`, "\\\n", `\t`, "\\\t")

func commandOf(line string) string {
	words, _ := Split(commandEscapes.Replace(strings.TrimLeft(line, "@-:+!")))
	for i, word := range words {
		if word != ";" && !wholeVariable.MatchString(word) {
			words[i] = shellWord(word)
		}
	}
	return strings.Join(words, " ")
}

func shellWord(word string) string {
	var out, literal strings.Builder
	done := 0
	for _, span := range reference.FindAllStringIndex(word, -1) {
		literal.WriteString(word[done:span[0]])
		done = span[1]
		found := word[span[0]:span[1]]
		if found == "$$" || found == "%%" {
			literal.WriteString(found[:1])
			continue
		}
		if found[0] == '%' {
			found = "${systemd_specifier}"
		}
		out.WriteString(shell.Quote(literal.String()) + `"` + found + `"`)
		literal.Reset()
	}
	return out.String() + shell.Quote(literal.String()+word[done:])
}
