package kernel_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestAnExistingSysctlCountsOnlyOnceItIsLoaded(t *testing.T) {
	const file = "echo 'vm.swappiness = 1' >/etc/sysctl.d/a.conf\n"
	for script, isInPlace := range map[string]bool{
		file:                                      false,
		file + "sysctl --system":                  true,
		file + "sysctl -p /etc/sysctl.d/a.conf":   true,
		file + "sysctl -p":                        false,
		"sysctl --system\n" + file:                false,
		"echo 1 >/proc/sys/vm/swappiness":         true,
		"test -e /a && sysctl -w vm.swappiness=1": false,
		"sysctl -w vm.swappiness=1\nsysctl -w vm.swappiness=$(cat /a)": false,
	} {
		testkit.Equal(t, script, testkit.ReadNode(t, script, "sysctls: {vm.swappiness: 1}").Unchanged(), isInPlace)
	}
}

func TestAFileBlockIsLoadedUnlessAScriptIsCertainTo(t *testing.T) {
	const file = "file: [{path: /etc/sysctl.d/a.conf, content: vm.swappiness = 1}]"
	for script, count := range map[string]int{"echo a": 1, "sysctl --system": 0, "test -e /a && sysctl --system": 1} {
		testkit.Equal(t, script, len(kernel.Of(testkit.ReadNode(t, "", file, "script: [{content: "+script+"}]")).FilesToLoad()), count)
	}
}

func TestForwardingOff(t *testing.T) {
	const off = "{path: /etc/sysctl.d/50-a.conf, content: net.ipv4.ip_forward = 0}"
	preflight := kernel.Peers{Preflight: &kernel.Preflight{Name: "The installer", Code: problem.NodeBroken}}
	for _, c := range []struct {
		layer string
		peers kernel.Peers
		want  []string
	}{
		{"sysctls: {net.ipv4.ip_forward: 0}", preflight, []string{"node-broken The installer stops on"}},
		{"sysctls: {net.ipv4.ip_forward: 0}", kernel.Peers{}, []string{"node-broken does not route"}},
		{"sysctls: {net.ipv4.ip_forward: 0}", kernel.Peers{MayHavePreflight: true}, nil},
		{"sysctls: {net.ipv6.conf.all.forwarding: 0}", kernel.Peers{}, nil},
		{"file: [" + off + "]", kernel.Peers{}, []string{"node-broken does not route"}},
		{"file: [" + off + ", {path: /etc/sysctl.d/60-b.conf, content: net.ipv4.conf.all.forwarding = 1}]", kernel.Peers{}, nil},
	} {
		t.Run(c.layer, func(t *testing.T) {
			n := testkit.ReadNode(t, "", c.layer)
			kernel.Check(n, c.peers)
			testkit.ExpectOn(t, n, c.want...)
		})
	}
}

func TestOnlyALaterScriptUndoesATypedSysctl(t *testing.T) {
	for phase, want := range map[string][]string{"before_runtime": nil, testkit.Unknown: nil, "before_kubelet": {"overwritten another value afterwards"}} {
		n := testkit.ReadNode(t, "", "{sysctls: {vm.swappiness: 1}, script: [{content: sysctl -w vm.swappiness=2, phase: "+phase+"}]}")
		kernel.Check(n, kernel.Peers{})
		testkit.ExpectOn(t, n, want...)
	}
}

func TestAModuleIsInPlaceIfLoadedNowAndOnLaterBoots(t *testing.T) {
	const now, later = "modprobe ip-vs\n", "echo ip_vs >/etc/modules-load.d/a.conf\n"
	for script, isInPlace := range map[string]bool{now: false, later: false, now + later: true} {
		testkit.Equal(t, script, testkit.ReadNode(t, script, "kernel_modules: [ip_vs]").Unchanged(), isInPlace)
	}
}
