package blob

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

const notUserData = "This is not user data as text, as base64, or as base64 of gzip. " +
	"Give a file's whole content, as file() or filebase64() does, and start a script with its #! line or <powershell> tag"

// Unwrap takes text, base64, or base64 of gzip. stored is what a launch template holds before its base64.
func Unwrap(input string) (text, stored string, err *problem.Syntax) {
	if len(input) > 2*MaxSize {
		return "", "", TooLarge()
	}
	stored = input
	if decoded, ok := FromBase64(input); ok && decoded != "" {
		stored = decoded
	}
	text, err = Gunzip(stored, MaxSize)
	if err != nil {
		return "", "", err
	}
	// UTF-8 keeps its byte order mark, since the targets judge what their nodes make of that.
	if !utf8.ValidString(text) {
		// A byte that does not decode comes out as U+FFFD, or stays invalid.
		text, _, _ = transform.String(unicode.BOMOverride(transform.Nop), text)
		if strings.ContainsRune(text, utf8.RuneError) {
			return "", "", &problem.Syntax{Message: notUserData}
		}
		stored = text
	}
	switch {
	case len(text) > MaxSize:
		return "", "", TooLarge()
	case endsLinesInCR(text):
		return "", "", &problem.Syntax{Message: "The lines end in a bare carriage return, so the node would read them as one. Save the text with LF line ends"}
	case !IsDocument(text) || absolutePath.MatchString(strings.TrimSpace(Clean(text))):
		return "", "", &problem.Syntax{Message: notUserData}
	}
	return text, stored, nil
}

var (
	// syntax is a command with an argument, an assignment, or a sign that a format or a shell gives a meaning.
	syntax = regexp.MustCompile(`\S[ \t]+\S|=["']?[\w/.-]|[#$<>|&(\[{\x60]`)
	// commandNames has only words such as reboot and Restart-Computer.
	commandNames = regexp.MustCompile(`^(\s*([a-z][a-z\d_-]*|[A-Z][a-z]+-[A-Za-z]+|-[\w-]+)(\s|$))*\s*$`)
	// absolutePath may have spaces, which IsDocument takes for a command's arguments.
	absolutePath = regexp.MustCompile(`^([A-Za-z]:)?/[\w ./~@-]*$`)
)

// IsDocument reports whether a text has the form of a script or a config. A node runs any text that has no
// marker as a script, so this is what keeps a file's path, or data that is still encoded, from passing as one.
func IsDocument(text string) bool {
	text = strings.TrimSpace(strings.TrimPrefix(text, BOM))
	firstLine, _, _ := strings.Cut(text, "\n")
	if strings.Contains(firstLine, "\x00") { // bash refuses such a file as binary (general.c, check_binary_file)
		return false
	}
	return syntax.MatchString(text) || commandNames.MatchString(text)
}
