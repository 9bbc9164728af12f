package node_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestAnEqualFileNeedsNoRendering(t *testing.T) {
	const script = "echo a >/etc/f\n"
	testkit.Equal(t, "equal", testkit.ReadNode(t, script, `file: [{path: /etc//f, content: "a\n"}]`).Unchanged(), true)
	testkit.ExpectOn(t, testkit.ReadNode(t, script, "file: [{path: /etc/f, content: b}]"), "conflict /etc/f")
}

func TestScriptsAreNumberedAfterAnEarlierRenderings(t *testing.T) {
	earlier := "echo '#!/bin/sh' >" + hostos.Home + "/before_kubelet/007-old\n"
	n := testkit.ReadNode(t, earlier, "{overrides: [script], script: [{name: new, content: echo a}, {name: old, content: echo b, phase: after_kubelet}]}")
	scripts, stale := n.PendingScripts()
	testkit.Equal(t, "paths", []string{scripts[0].Path(), scripts[1].Path()}, []string{hostos.Home + "/before_kubelet/008-new", hostos.Home + "/after_kubelet/007-old"})
	testkit.Equal(t, "stale", stale, []string{hostos.Home + "/before_kubelet/007-old"})
}

func TestFreePathSortsAfterTheExistingFile(t *testing.T) {
	n := testkit.ReadNode(t, "echo a >/etc/zz.conf\n")
	testkit.Equal(t, "paths", []string{n.FreePath("/etc/zz.conf"), n.FreePath("/etc/other.conf")}, []string{"/etc/zz_002.conf", "/etc/other.conf"})
}
