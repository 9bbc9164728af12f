package testkit

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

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

// Carrier is a place in an input where people put a secret.
type Carrier struct {
	Input, Target string
	config        value.Value
}

// With is the whole configuration, with a secret in its place.
func (c Carrier) With(secret string) value.Value {
	return c.config.MapStrings(strings.NewReplacer("SECRET", secret).Replace)
}

// Carriers reads testdata/secrets.yaml, and lays each of its configs over the bases of its targets.
// It fails if a sensitive input has none.
func (s Suite) Carriers(t testing.TB, bases map[string]string) (list []Carrier) {
	t.Helper()
	byInput := YAML(t, ReadFile(t, "testdata/secrets.yaml"))
	for _, input := range sensitiveInputs(s.Block, "") {
		if len(byInput.Get(input).Items) == 0 {
			t.Errorf("testdata/secrets.yaml lacks %s", input)
		}
	}
	for _, input := range byInput.Keys() {
		for _, entry := range byInput.Get(input).Items {
			targets := entry.Get("targets").Texts()
			if targets == nil {
				targets = slices.Sorted(maps.Keys(bases))
			}
			for _, target := range targets {
				list = append(list, Carrier{input, target, Config(t, s.Block, bases[target], entry.Get("config").JSON())})
			}
		}
	}
	return list
}

func sensitiveInputs(b schema.Block, prefix string) (names []string) {
	for _, a := range b.Attrs {
		if a.Sensitive && !a.Output {
			names = append(names, prefix+a.Name)
		}
	}
	for _, child := range b.Blocks {
		names = append(names, sensitiveInputs(child, prefix+child.Name+".")...)
	}
	return names
}

// becomesName is a secret of which a part, unless it is quoted, reads as a key or a flag. Messages need those names.
var becomesName = regexp.MustCompile(`(?s)\n.*:(\s|$)|(^|\s)['"\\]*-`)

// commandName is what decode says of a command. The rest of a secret without quotes is one, also to the node's shell.
var commandName = regexp.MustCompile(`the command .*`)

// KeepsSecrets checks that no message, and no output that is not sensitive, has a part of any carrier's secret.
func (s Suite) KeepsSecrets(t *testing.T, carriers []Carrier) {
	t.Helper()
	for _, c := range carriers {
		t.Run(c.Input+"/"+c.Target, func(t *testing.T) {
			Property(t, func(r *rapid.T) {
				secret := Secrets().Draw(r, "secret")
				if c.Input == "existing_user_data" && becomesName.MatchString(secret) {
					r.Skip()
				}
				if shown := s.shown(c.With(secret)); ShowsSecret(shown) {
					r.Fatalf("%q in %s shows in %s", secret, c.config.JSON(), shown)
				}
			})
		})
	}
}

func (s Suite) shown(config value.Value) string {
	result := s.Build(config)
	shown := result.Findings().JSON()
	for _, a := range s.Block.Attrs {
		if a.Output && !a.Sensitive {
			shown += result.Outputs[a.Name].JSON()
		}
	}
	if data := config.Get("existing_user_data"); data.IsKnown() {
		unconverted := userdata.Decode(data.Text, config.Get("kubernetes_version").Text)["unconverted"]
		shown += commandName.ReplaceAllString(strings.Join(unconverted.Texts(), "\n"), "")
	}
	return shown
}
