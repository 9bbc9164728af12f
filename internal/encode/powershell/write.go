// Package powershell writes Windows PowerShell 5.1 that keeps users' text as text, and finds the
// commands in a script without running it. No Go library parses the language.
package powershell

import (
	"regexp"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
)

const (
	decodeHead = "([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('"
	decodeTail = "')))"
)

// EC2's agent looks for its tags anywhere in the user data, strings included.
var tag = regexp.MustCompile(`(?i)</?(powershell|script|persist|detach|runAs)`)

// Quote makes one ASCII argument.
func Quote(text string) string {
	if !blob.IsPlain(text) || tag.MatchString(text) {
		return decodeHead + blob.Base64(text) + decodeTail
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// Array makes one argument that is a list of strings.
func Array(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	if len(quoted) == 0 {
		return "@()"
	}
	return strings.Join(quoted, ",")
}
