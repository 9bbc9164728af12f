package timeline_test

import (
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

func always(int) bool { return true }

func TestContentFollowsAppendsAndEdits(t *testing.T) {
	line := testkit.ReadNode(t, "echo a >/f\necho b >>/f\nsed -i s/a/c/ /f\n").Timeline
	upTo := func(last int) func(int) bool { return func(step int) bool { return step <= last } }
	testkit.Equal(t, "after the write", line.ContentAfter("/f", upTo(1)).Content, "a\n")
	testkit.Equal(t, "after the append", line.ContentAfter("/f", upTo(2)).Content, "a\nb\n")
	testkit.Equal(t, "after sed", line.ContentAfter("/f", always).Content, shell.Computed)
	if line.ContentAfter("/other", always) != nil {
		t.Error("nothing writes /other")
	}
}

func TestTheLastChangeBeforeTheKubeletHolds(t *testing.T) {
	const file = "file: [{path: /f, content: block}]"
	for script, want := range map[string]string{
		"[]": "block",
		"[{content: 'echo late >/f'}, {content: 'echo early >/f', phase: before_runtime}]": "late",
		"[{content: 'echo after >/f', phase: after_kubelet}]":                              "block",
		"[{content: 'echo maybe >/f', phase: " + testkit.Unknown + "}]":                    "block",
	} {
		last := timeline.LastPerFile(testkit.ReadNode(t, "", file, "script: "+script).Timeline.Changes("/f"))
		testkit.Equal(t, script, strings.TrimSpace(last[0].Content), want)
	}
}

func TestReplayKeepsChangesAndCommandsInOrder(t *testing.T) {
	var seen []string
	testkit.ReadNode(t, "first\necho a >/f\n", "{file: [{path: /g, content: b}], script: [{content: last arg}]}").Timeline.Replay(
		func(c timeline.Change) { seen = append(seen, c.Path) },
		func(c timeline.Command) { seen = append(seen, c.Program()+":"+string(c.Phase)) },
	)
	testkit.Equal(t, "order", seen, []string{"first:", "/f", "echo:", "/g", "last:before_kubelet"})
}

func TestALoopsCallIsListedOnce(t *testing.T) {
	line := testkit.ReadNode(t, "for i in 1 2 3; do join a; done\n", "script: [{content: join b}]").Timeline
	existing, inBlocks := line.Calls(func(c shell.Call) bool { return c.Program() == "join" })
	testkit.Equal(t, "calls", []int{len(existing), len(inBlocks)}, []int{1, 1})
	testkit.Equal(t, "place", inBlocks[0].At().String(), "script[0].content (line 1)")
}

func TestHiddenCall(t *testing.T) {
	for script, isHidden := range map[string]bool{
		"curl -s https://a.test/x | bash": true,
		"/opt/fetched.sh":                 true,
		"kubeadm $(cat /verb)":            true,
		"kubeadm version":                 false,
	} {
		testkit.Equal(t, script, testkit.ReadNode(t, script).Timeline.HiddenCall("kubeadm") != nil, isHidden)
	}
}

func TestOnlyAnActingCommandBeforeTheKubeletPreparesTheHost(t *testing.T) {
	for script, want := range map[string]bool{
		"{content: mkfs.btrfs /dev/a}":                       true,
		"{content: echo btrfs}":                              false,
		"{content: mkfs.btrfs /dev/a, phase: after_kubelet}": false,
		`{content: "#!/usr/bin/python3\nbtrfs()"}`:           true,
	} {
		testkit.Equal(t, script, testkit.ReadNode(t, "", "script: ["+script+"]").Timeline.PreparesBeforeKubelet("btrfs"), want)
	}
}

func TestAMountHidesWhatIsBelowIt(t *testing.T) {
	for script, hides := range map[string]bool{
		"mount /dev/a /var/lib":                            true,
		"echo '/dev/a /var/lib xfs defaults' >>/etc/fstab": true,
		"mount -o remount,rw /var/lib":                     false,
		"mount /dev/a /var/libs":                           false,
	} {
		testkit.Equal(t, script, testkit.ReadNode(t, script).Timeline.MountedOver("/var/lib/containerd") != nil, hides)
	}
}
