// Package encode_test checks each writer against a reader that this project did not write.
package encode_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	burntsushi "github.com/BurntSushi/toml"
	"pgregory.net/rapid"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/powershell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestDataFormatsKeepText(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		key, text := testkit.AnyText().Draw(t, "key"), testkit.AnyText().Draw(t, "text")
		tree := value.MapOf(value.Fields{"table": value.MapOf(value.Fields{key: value.Strings(text), key + "2": value.ListOf()})})
		formats := map[string]func(text string, into *map[string]map[string][]string) error{
			yaml.Write(tree): func(s string, into *map[string]map[string][]string) error { return k8syaml.Unmarshal([]byte(s), into) },
			toml.Write(tree): func(s string, into *map[string]map[string][]string) error {
				return burntsushi.Unmarshal([]byte(s), into)
			},
			tree.JSON(): func(s string, into *map[string]map[string][]string) error { return json.Unmarshal([]byte(s), into) },
		}
		for written, read := range formats {
			var got map[string]map[string][]string
			if err := read(written, &got); err != nil || !blob.IsASCII(written) || !slices.Equal(got["table"][key], []string{text}) {
				t.Fatalf("%v, %q from:\n%s", err, got, written)
			}
		}
	})
}

// The real readers of these three are in internal/e2e. Here each must be read back by its own.
func TestOwnReadersKeepText(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		text := testkit.AnyText().Draw(t, "text")
		document := mime.Write([]mime.Part{{Type: "text/plain", Body: text + "."}, {Type: "text/plain", Body: "last"}})
		if doc, fault := mime.Parse(document); fault != nil || doc.Parts[0].Body != text+"." || !blob.IsASCII(document) {
			t.Fatalf("%v, %+v from:\n%s", fault, doc.Parts, document)
		}
		command := "Write-Host " + powershell.Quote(text)
		if commands, fault := powershell.Parse(command, 1); fault != nil || commands[0].Words[1].Text() != text || strings.Contains(command, "</powershell>") {
			t.Fatalf("%v, %+v from:\n%s", fault, commands, command)
		}
		if line := systemd.Environment("A", text); !slices.Equal(variablesOf(t, line), []string{"A=" + text}) {
			t.Fatalf("%q from %s", variablesOf(t, line), line)
		}
	})
}

// variablesOf reads the variables of some lines of a [Service] section.
func variablesOf(t rapid.TB, lines string) []string {
	t.Helper()
	unit, err := systemd.ParseAppended(systemd.Service, lines)
	if err != nil {
		t.Fatalf("%v in %s", err, lines)
	}
	return unit.Variables()
}

func TestSystemdSplits(t *testing.T) {
	for line, want := range map[string]string{
		`--a=1  --b "2 3"`: `["--a=1" "--b" "2 3"]`, `--l="a=1,b"'' x\y`: `["--l=a=1,b" "xy"]`, `$(id) #a;`: `["$(id)" "#a;"]`, `'' "a`: "not closed", "a\nb": "line break",
	} {
		words, err := systemd.Split(line)
		testkit.Contains(t, fmt.Sprintf("%q %v", words, err), want)
	}
}
