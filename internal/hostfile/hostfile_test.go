package hostfile_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestFileRules(t *testing.T) {
	const file = "file: [{path: /etc/a, content: text}]"
	for name, c := range map[string]struct {
		layers, want []string
	}{
		"a script replaces the file":   {[]string{file, "script: [{content: 'echo b >/etc/a'}]"}, []string{"overwritten This replaces /etc/a"}},
		"a script fills in a template": {[]string{file, "script: [{content: 'envsubst </etc/a >/tmp/a; mv /tmp/a /etc/a'}]"}, nil},
		"a file where a folder is":     {[]string{"file: [{path: /etc/a, content: a}, {path: /etc/a/b, content: b}]"}, []string{"conflict to be a folder"}},
		"a program with CRLF":          {[]string{`file: [{path: /bin/a, mode: "0755", content: "#!/bin/sh\r\n"}]`}, []string{"script-invalid CRLF"}},
		"a text with CRLF":             {[]string{`file: [{path: /etc/a, content: "a\r\n"}]`}, nil},
		"a file that nothing reads":    {[]string{"file: [{path: /etc/old/a, content: a}]"}, []string{"setting-lost Use the new place."}},
		"a file that a script reads":   {[]string{"file: [{path: /etc/old/a, content: a}]", "script: [{content: tool --config=/etc/old/a}]"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			n := testkit.ReadNode(t, "", c.layers...)
			n.Image.Unread = []hostos.Place{{Path: "/etc/old/", Instead: "Use the new place."}}
			hostfile.Check(n)
			testkit.ExpectOn(t, n, c.want...)
		})
	}
}

func TestTheBootstrapWritesOverWhatCameBeforeIt(t *testing.T) {
	for bootstrap, want := range map[int][]string{0: nil, 1: {"no-effect writes /etc/generated afterwards"}} {
		n := testkit.ReadNode(t, "echo a >/etc/generated\n")
		n.Image.Generated = []hostos.Place{{Path: "/etc/generated"}}
		hostfile.CheckRegenerated(n, bootstrap)
		testkit.ExpectOn(t, n, want...)
	}
}

func TestACommandThatOverwritesATypedFileIsAConflict(t *testing.T) {
	testkit.ExpectOn(t, testkit.ReadNode(t, "cp /tmp/a /etc/a\n", "file: [{path: /etc/a, content: a}]"), "conflict /etc/a")
}
