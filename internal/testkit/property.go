package testkit

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Property checks a property on the same inputs in every run, unless -rapid.seed asks for others.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("2026"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// AnyText draws text that leans toward what formats treat specially.
func AnyText() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{
		"a", " ", "\n", "\r\n", "\t", `"`, "'", `\`, "$", "`", "%", "#", ":", "-", "--", "=", ",", "[", "{", "é", "\u2019", "😀", "\x01", "\x7f", "\u0085", "\ufeff",
		"no", "010", "1e3", "null", "~", "--nodeconfig", "NODECONFIG_EOF", "</powershell>",
	})
	return rapid.Custom(func(t *rapid.T) string {
		text := ""
		for _, piece := range rapid.SliceOfN(pieces, 0, 8).Draw(t, "pieces") {
			text += piece
		}
		return text
	})
}

// A secret is these two words, with awkward text before each.
const firstWord, secondWord = "tr0ub4dor", "c0rr3cth0rs3"

// Secrets draws passwords.
func Secrets() *rapid.Generator[string] {
	marks := rapid.SampledFrom([]string{
		"", " ", "/", "\n", "\r\n", "\t", `"`, "'", `\`, "$", "$(", "${", "`", "%", "#", ":", ": ", "@", "?", "*", "&", "!", "!!", "|", ">", "<<", "-", "--", "=", ",", ";",
		"(", ")", "[", "]", "{", "}", "é", "1", "0x", "://",
	})
	return rapid.Custom(func(t *rapid.T) string {
		some := func(label string) string { return strings.Join(rapid.SliceOfN(marks, 0, 2).Draw(t, label), "") }
		return some("before") + firstWord + some("between") + secondWord + some("after")
	})
}

// ShowsSecret reports whether a text has a part of one.
func ShowsSecret(text string) bool {
	return strings.Contains(text, firstWord) || strings.Contains(text, secondWord)
}
