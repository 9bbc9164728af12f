package testkit

import (
	"flag"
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
