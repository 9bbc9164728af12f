//go:build linux

package e2e_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// The pieces of a script in which the value of V depends on something. CHANCE succeeds in some runs, and X stands for a new value.
var (
	variableSetters = []string{
		"V=X", "export V=X", `export "V=X"`, "declare V=X", "readonly V=X", "V+=X", "V=$W", "W=X", "V=X true", "V=X eval true", "unset V", "read -r V <<<X", "printf -v V %s X",
		": ${V:=X}", "((V=1))", "let V=2", ": $((V++))", "declare -u V", "declare -n W=V", "eval V=X", `eval "$(echo V=X)"`, "export $(echo V=X)", "mapfile -t V <<<X",
		"source /tmp/outside", ". /tmp/outside", "echo V=X >/tmp/own; . /tmp/own", "CHANCE && echo V=X >>/tmp/own; . /tmp/own", "sed -i s/V=/V=X/ /tmp/own; . /tmp/own",
		"bash -c V=X", "for V in X X; do :; done", "f", "$(echo f)", "g X", "f() { V=X; }", "IFS=a", "set -a", "export V", "export -n V", "set -- X", "V=$1",
	}
	variableSettings = []string{
		"%s", "%s", "%s", "CHANCE && { %s; }", "CHANCE || { %s; }", "CHANCE && true || { %s; }", "CHANCE || true && { %s; }", "( %s )", "{ %s; }", "{ %s; } | cat", "true | { %s; }", ": $( %s )", "{ %s; } & wait",
		"if CHANCE; then %s; fi", "if CHANCE; then :; else %s; fi", "if { %s; }; then :; fi", "case $(CHANCE; echo $?) in 0) %s;; esac", "for i in 1 2; do %s; done",
		`for i in $(seq 2); do show "$V"; %s; done`, `n=; while [ "$n" != .. ]; do n+=.; show "$V"; %s; done`, "for i in 1 2; do CHANCE && break; %s; done",
		"h() { %s; }; h", "h() { local V; %s; }; h", "h() { CHANCE && return; %s; }; h", "h() { %s; }; CHANCE && h", `CHANCE && { %s; } && show "$V"`,
		`%s; bash -c 'show "$V"'`, `%s; V=X bash -c 'show "$V"'`, `%s; env -i PATH="$PATH" bash -c 'show "$V"'`,
	}
)

func drawAssignments(t *rapid.T) string {
	lines := []string{"V=start W=other", "echo V=own >/tmp/own", "f() { V=inner; }", "g() { local W=$1; V=$W; }"}
	for range rapid.IntRange(1, 4).Draw(t, "lines") {
		lines = append(lines, fmt.Sprintf(rapid.SampledFrom(variableSettings).Draw(t, "setting"), rapid.SampledFrom(variableSetters).Draw(t, "setter")))
	}
	script := strings.Join(append(lines, `show "$V"`, "show $V\n"), "\n")
	for i := 0; strings.Contains(script, "X"); i++ {
		script = strings.Replace(script, "X", fmt.Sprint("a", i), 1)
	}
	// Each call names its place, since a loop or a branch changes their order.
	for i := 0; strings.Contains(script, "show "); i++ {
		script = strings.Replace(script, "show ", fmt.Sprintf("report %d ", i), 1)
	}
	return script
}

func TestACertainValueIsTheOneThatBashHas(t *testing.T) {
	t.Parallel()
	m := machine.New(t, "variables", machine.Options{})
	m.Write("/usr/local/bin/report", "#!/bin/sh\nIFS='|'; echo \"$*\" >>/tmp/reports\n")
	m.Write("/usr/local/bin/CHANCE", "#!/bin/sh\nread -r left </tmp/chances; echo \"${left#?}${left%\"${left#?}\"}\" >/tmp/chances; exit \"${left%\"${left#?}\"}\"\n")
	m.Write("/tmp/outside", "V=outside\n")
	certain := 0
	testkit.Property(t, func(r *rapid.T) {
		script := drawAssignments(r)
		parsed, fault := shell.Parse(script, 1)
		if fault != nil {
			r.Fatal(fault)
		}
		possible, isOpen := map[string]bool{}, map[string]bool{}
		for _, c := range parsed.Calls {
			if line := strings.Join(c.Args(), "|"); c.Program() == "report" {
				possible[line] = true
				isOpen[c.Args()[0]] = isOpen[c.Args()[0]] || shell.IsComputed(line)
			}
		}
		m.Write("/tmp/script", script)
		reports := m.Run(": >/tmp/reports; for c in 0 1 01 10; do echo $c >/tmp/chances; bash /tmp/script >/dev/null 2>&1 </dev/null || true; done; cat /tmp/reports")
		for line := range strings.FieldsSeq(reports) {
			place, _, _ := strings.Cut(line, "|")
			if isOpen[place] {
				continue
			}
			certain++
			if !possible[line] {
				r.Fatalf("bash gives %s, and the provider only %v, for:\n%s", line, slices.Sorted(maps.Keys(possible)), script)
			}
		}
	})
	if t.Logf("%d values were certain", certain); certain < 100 {
		t.Error("too few values were certain")
	}
}
