package unit_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
)

func writing(service, content string) string {
	return "cat >/etc/systemd/system/" + service + ".service.d/a.conf <<'EOF'\n" + content + "\nEOF\n"
}

func TestADropInCountsOnlyInItsSection(t *testing.T) {
	const lines = "Environment=A=1 \"B=2 3\"\nLimitNOFILE=10:infinity"
	n := testkit.ReadNode(t, writing("containerd", "[Service]\n"+lines))
	testkit.Equal(t, "variables", setting.Tree(n.Set.Under(unit.Environment), 1).JSON(), `{"containerd":{"A":"1","B":"2 3"}}`)
	testkit.Equal(t, "limits", n.Set.Value(unit.Rlimits, "nofile").JSON(), `{"hard":-1,"soft":10}`)

	n = testkit.ReadNode(t, writing("containerd", "[Unit]\n"+lines))
	testkit.Equal(t, "settings", len(n.Set.Under(unit.Environment))+len(n.Set.Under(unit.Rlimits)), 0)
	unit.Check(n)
	testkit.ExpectOn(t, n, "no-effect systemd ignores")
}

func TestLaterFlagsUndoOnlyWhatTheyChange(t *testing.T) {
	n := testkit.ReadNode(t, "", "{kubelet: {max_pods: 50}, labels: {a: b}, taint: [{key: a, effect: NoSchedule}]}")
	for flags, want := range map[string][]string{
		"--max-pods=50 --node-labels=c=d":     nil,
		"--max-pods=51":                       {"kubelet.max_pods"},
		"--node-labels=a=c":                   {`labels["a"]`},
		"--register-with-taints=b:NoSchedule": {`taint["a"]`},
	} {
		var undone []string
		for _, e := range unit.UndoneByFlags(n, flags, n.Set.Pending()) {
			undone = append(undone, e.Name.String())
		}
		testkit.Equal(t, flags, undone, want)
	}
}

func TestACommandWithoutTheFlagsVariableTakesNoMore(t *testing.T) {
	for arguments, want := range map[string][]string{"$KUBELET_EXTRA_ARGS": nil, "--v=2": {"overwritten lacks $KUBELET_EXTRA_ARGS"}} {
		n := testkit.ReadNode(t, writing("kubelet", "[Service]\nExecStart=\nExecStart=/usr/bin/kubelet "+arguments))
		unit.CheckTakesMore(n, problem.At("labels"))
		testkit.ExpectOn(t, n, want...)
	}
}

func TestAVariableThatNothingExpandsIsLost(t *testing.T) {
	for rest, want := range map[string][]string{"": {"no-effect Nothing on this node reads FLAGS"}, "run $FLAGS": nil} {
		n := testkit.ReadNode(t, "export FLAGS=--v=2\n"+rest)
		unit.CheckUnreadVariables(n, unit.Assignments("FLAGS"), func(string) bool { return false }, "")
		testkit.ExpectOn(t, n, want...)
	}
}
