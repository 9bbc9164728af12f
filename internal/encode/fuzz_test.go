package encode_test

import (
	"slices"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/powershell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func FuzzBlob(f *testing.F) {
	f.Add(blob.Base64(blob.Gzip("#!/bin/sh\n")))
	f.Add("\ufeffIyEv\r\nYmlu")
	f.Fuzz(func(t *testing.T, input string) {
		if text, _, err := blob.Unwrap(input); err == nil && len(text) > blob.MaxSize {
			t.Errorf("%d bytes came out", len(text))
		}
	})
}

func FuzzYAML(f *testing.F) {
	f.Add("a: &x {b: [no, 010, 1e3, \"é\"]}\nc:\n  <<: *x\n  d: |\n    text\n")
	f.Fuzz(func(t *testing.T, text string) {
		v, err := yaml.Parse(text, 1)
		if _, stricter := (yaml.Options{IsPython: true}).Parse(text, 1); err != nil && stricter == nil {
			t.Errorf("only cloud-init's reader takes it: %v", err)
		}
		if err != nil {
			return
		}
		if again, err := yaml.Parse(yaml.Write(v), 1); err != nil || !value.Equal(v, again) {
			t.Errorf("%s is written as %s (%v)", v.JSON(), yaml.Write(v), err)
		}
		if edited, err := yaml.Parse(yaml.Edit(text, nil), 1); err != nil || !value.Equal(v, edited) {
			t.Errorf("%s is edited into %s (%v)", v.JSON(), yaml.Edit(text, nil), err)
		}
	})
}

func FuzzTOML(f *testing.F) {
	f.Add("a = 1.0\n[b.\"c.d\"]\ne = ['f', {g = true}]\n[[h]]\ni = \"\\u00e9\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = toml.ParseAsGoTOML1(text, 1) // it must not crash
		v, err := toml.Parse(text, 1)
		if err != nil {
			return
		}
		if toml.FaultIn10(text, 1, false) == nil && toml.FaultIn10(text, 1, true) != nil {
			t.Error("the more lenient reader refuses more")
		}
		for _, w := range []*toml.Writer{{}, {BareHeaders: true}, {InlineArrays: true}} {
			w.Body(v)
			if again, err := toml.Parse(w.String(), 1); err != nil || !value.Equal(v, again) {
				t.Errorf("%s is written as %s (%v)", v.JSON(), w, err)
			}
		}
	})
}

func FuzzMIME(f *testing.F) {
	f.Add("Content-Type: multipart/mixed; boundary=B\r\n\r\n--B\r\nContent-Type: multipart/mixed; boundary=C\r\n\r\n--C\r\nContent-Transfer-Encoding: base64\r\n\r\nYQ==\r\n--C--\r\n--B--\r\n")
	f.Add(mime.Write([]mime.Part{{Type: "text/plain", Filename: "a b", Body: "--nodeconfig\n"}}))
	f.Fuzz(func(t *testing.T, text string) {
		doc, fault := mime.Parse(text)
		if fault != nil || len(doc.Parts) == 0 {
			return
		}
		if again, fault := mime.Parse(mime.Write(doc.Parts)); fault != nil || len(again.Parts) != len(doc.Parts) {
			t.Errorf("%+v is written as %s (%v)", doc.Parts, mime.Write(doc.Parts), fault)
		}
	})
}

func FuzzShell(f *testing.F) {
	f.Add("r() { local n=$1; shift; for i in 1 2; do \"$@\" && return; done; }\ncat >a <<E && b\nc $1\nE\n. a; (cd /d; r 2 e || f) | g\ncase $h in i) eval j;; esac\n")
	f.Add("set -a; f() { local -n a=b; ((c++)); }; while read d; do : ${e:=f} & $d; done; g=h sh -c 'sed -i -e s/i/j/ k' | eval \"$l\"\n")
	f.Add("A=\"x $(id)\"\nexport B=$A\nif true; then sudo /etc/eks/bootstrap.sh $B 'c'; fi\ncat <<-E | tee -a /f\n\t$A\n\tE\n")
	f.Fuzz(func(t *testing.T, text string) {
		script, _ := shell.Parse(text, 1)
		for _, call := range script.Calls[:min(len(script.Calls), 50)] {
			call.Inserted()
			for _, gap := range []shell.Gap{call.Closest, call.Once} {
				edited := shell.Apply(text, []shell.Edit{gap.Fill("(\nbefore\n)\n")})
				again, err := shell.Parse(edited, 1)
				ran := slices.ContainsFunc(again.Calls, func(c shell.Call) bool { return c.Program() == "before" })
				skipsLines := err == nil && !ran
				breaksScript := err != nil && !err.TooLarge
				endsOutsideText := !call.Foreign && call.Words[0].End > len(text)
				if skipsLines || breaksScript || endsOutsideText {
					t.Fatalf("%+v is edited into %s: %v", call, edited, err)
				}
			}
		}
	})
}

func FuzzPowerShell(f *testing.F) {
	f.Add("[string]$A = \"$env:X\\a $(b 'c')\" <# d #>\nif ($A) { & $A -E:f 'g''h',\"i\" `\n (\"j\" + $A) 3>&1 }\n@'\nk\n'@")
	f.Fuzz(func(t *testing.T, text string) {
		commands, _ := powershell.Parse(text, 1)
		for _, c := range commands {
			for _, w := range c.Words {
				if w.Start < c.Start || w.Start >= w.End || w.End > len(text) {
					t.Errorf("%+v lies outside its command", w)
				}
			}
		}
	})
}

func FuzzSystemd(f *testing.F) {
	f.Add("[Service]\nEnvironment=\"A=b c\" 'D=\\x41%%'\n")
	f.Fuzz(func(t *testing.T, text string) {
		unit, _ := systemd.ParseUnit(text)
		for _, assignment := range unit.Variables() {
			if again := variablesOf(t, systemd.Environment("A", assignment)); len(again) != 1 || again[0] != "A="+assignment {
				t.Errorf("%q is read back as %q", assignment, again)
			}
		}
	})
}
