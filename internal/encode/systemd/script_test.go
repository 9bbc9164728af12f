package systemd_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
)

func TestAServiceBecomesAScript(t *testing.T) {
	unit, err := systemd.ParseUnit(`[Service]
Environment="A=a b" B=$b
ExecStart=/bin/gone
ExecStart=
ExecStart=-/bin/echo '$$HOME 100%%' x${A}y %H $A
ExecStartPre=+first "two words"
`)
	if err != nil {
		t.Fatal(err)
	}
	script, fault := shell.Parse(unit.Script(), 1)
	var calls []string
	for _, c := range script.Calls {
		calls = append(calls, strings.Join(append([]string{c.Program()}, c.Args()...), "|"))
	}
	want := []string{"first|two words", "echo|$HOME 100%|xa by|" + shell.Computed + "|a|b"}
	if calls = slices.DeleteFunc(calls, func(call string) bool { return strings.HasPrefix(call, "export") }); fault != nil || !slices.Equal(calls, want) {
		t.Errorf("the calls are %q (%v)", calls, fault)
	}
}
