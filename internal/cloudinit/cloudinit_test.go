package cloudinit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

func read(t *testing.T, platform cloudinit.Platform, parts ...mime.Part) (*cloudinit.Document, *node.Node) {
	t.Helper()
	n := testkit.NewNode(t, testkit.StockImage())
	d := cloudinit.New(n, platform)
	d.Read(mime.Write(parts), testkit.ExistingAt)
	n.Set.Resolve(setting.Policy{})
	return d, n
}

func script(name, command string) mime.Part {
	return mime.Part{Type: cloudinit.ShellScript, Filename: name, Body: "#!/bin/sh\n" + command + "\n"}
}

func config(body string) mime.Part {
	return mime.Part{Type: cloudinit.CloudConfig, Body: "#cloud-config\n" + body + "\n"}
}

func programs(n *node.Node) (names []string) {
	for _, c := range n.Timeline.Commands() {
		names = append(names, c.Program())
	}
	return names
}

func TestScriptsRunByNameUnlessTheRelayDropsIt(t *testing.T) {
	parts := []mime.Part{script("z", "last"), config("{runcmd: [listed], bootcmd: [early]}"), script("", "unnamed"), script("a", "first")}
	_, n := read(t, cloudinit.Platform{}, parts...)
	testkit.Equal(t, "by name", programs(n), []string{"early", "first", "unnamed", "listed", "last"})
	_, n = read(t, cloudinit.Platform{Relay: cloudinit.Relay{KeepsPosition: true}}, parts...)
	testkit.Equal(t, "by position", programs(n), []string{"early", "last", "unnamed", "first", "listed"})
}

func TestALaterConfigReplacesAListUnlessItAppends(t *testing.T) {
	later := config("runcmd: [second]")
	_, n := read(t, cloudinit.Platform{}, config("runcmd: [first]"), later)
	testkit.Equal(t, "replaced", programs(n), []string{"second"})
	testkit.ExpectOn(t, n, "existing-shadowed Merge-Type")

	later.MergeType = cloudinit.MergeType
	_, n = read(t, cloudinit.Platform{}, config("runcmd: [first]"), later)
	testkit.Equal(t, "appended", programs(n), []string{"first", "second"})
	testkit.ExpectOn(t, n)
}

func TestFilesReadBackAsTheyWereWritten(t *testing.T) {
	files := []hostos.File{{Path: "/etc/text", Content: testkit.Awkward, Mode: "0640"}, {Path: "/etc/binary", Content: "\xff\x00", Mode: hostos.Private}}
	_, n := read(t, cloudinit.Platform{}, cloudinit.FilesPart(files))
	testkit.ExpectOn(t, n)
	testkit.Equal(t, "files", []hostos.File{n.Timeline.Writes[0].File, n.Timeline.Writes[1].File}, files)
}

func TestWrapEntersTheRunnerAroundAnExistingCall(t *testing.T) {
	for name, part := range map[string]mime.Part{"script": script("", "install\njoin now"), "runcmd": config("runcmd: [install, [join, now]]")} {
		d, n := read(t, cloudinit.Platform{}, part)
		calls, _ := n.Timeline.Calls(func(c shell.Call) bool { return c.Program() == "join" })
		doc := d.Wrap(&work.Plan{Entry: &work.Entry{Start: work.Start{Calls: calls}, Before: "before\n", After: "after\n"}})
		_, again := read(t, cloudinit.Platform{}, doc.Parts...)
		ran := slices.DeleteFunc(programs(again), func(p string) bool { return slices.Contains([]string{"set", "[", "exit"}, p) })
		testkit.Equal(t, name, ran, []string{"install", "before", "join", "after"})
	}
}

func TestWithNoPlanThePartsStay(t *testing.T) {
	d, _ := read(t, cloudinit.Platform{}, script("a", "true"))
	testkit.Equal(t, "text", d.Wrap(nil).Text, mime.Write([]mime.Part{script("a", "true")}))
}

func TestAGuestsPartIsForItsOwnImageAlone(t *testing.T) {
	const kind = "application/guest"
	guest := &recognize.Format{Name: "a Guest", Is: func(text string) bool { return strings.HasPrefix(text, "guest:") }, Part: &recognize.Part{Type: kind}}
	for onImage, want := range map[string][]string{kind: nil, "": {"unreadable This is a Guest, which is for Other"}} {
		n := testkit.NewNode(t, testkit.StockImage())
		n.Formats.Add("Other", guest)
		cloudinit.New(n, cloudinit.Platform{Guest: onImage}).Read("guest: {}", testkit.ExistingAt)
		testkit.ExpectOn(t, n, want...)
	}
}
