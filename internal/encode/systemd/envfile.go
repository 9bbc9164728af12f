package systemd

import (
	"regexp"
	"strings"
)

var (
	fileEscape  = regexp.MustCompile("\\\\([\"\\\\$`])")
	fileEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
)

// FileVariable writes one variable for an EnvironmentFile, in which nothing is expanded (systemd, src/basic/env-file.c).
func FileVariable(name, text string) string { return name + `="` + fileEscaper.Replace(text) + "\"\n" }

// FileVariables returns the assignments of an EnvironmentFile, in order, as NAME=value.
func FileVariables(text string) []string {
	var found []string
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
		name, v, ok := strings.Cut(strings.TrimSpace(line), "=")
		if len(v) > 1 && (v[0] == '"' || v[0] == '\'') && v[len(v)-1] == v[0] {
			if v[0] == '"' {
				v = fileEscape.ReplaceAllString(v, "$1")
			}
			v = v[1 : len(v)-1]
		}
		if ok && !strings.ContainsAny(name, "#; ") {
			found = append(found, name+"="+v)
		}
	}
	return found
}
