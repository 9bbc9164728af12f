package usernetes_test

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/usernetes"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestCases(t *testing.T) { testkit.Usernetes().Run(t) }

func TestCasesHoldWhileUnknown(t *testing.T) { testkit.Usernetes().RunUnknown(t) }

func TestPhasesRunOneWay(t *testing.T) {
	for _, c := range testkit.Usernetes().Cases(t) {
		if c.Config.HasUnknown() || usernetes.Build(c.Config).Outputs == nil {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			bundle := usernetes.Check(value.Cursor{Value: c.Config}, &problem.List{})
			n, reader := usernetes.NewReader(bundle)
			testkit.RunWatched(t, n, reader)
			testkit.RendersTwice(t, bundle)
		})
	}
}

func cluster(t *testing.T, from, to int) value.Value {
	t.Helper()
	hosts := "node:\n- {hostname: plane, host_ip: 192.0.2.1, role: control_plane}\n"
	for i := from; i < to; i++ {
		hosts += fmt.Sprintf("- {hostname: node%03d, host_ip: 198.18.%d.%d}\n", i, i/200, 1+i%200)
	}
	return testkit.Outputs(t, usernetes.Build(testkit.Config(t, usernetes.Schema(), hosts, `{name: alice, kubernetes_version: 1.34.3, shared_dir: /shared, labels: {a: b},
  kubelet: {max_pods: 20}, runtime: {registry_mirror: [{registry: docker.io, endpoints: [a.test]}]}}`)))
}

func TestSubnetsAreDistinct(t *testing.T) {
	seen := map[string]bool{}
	for name, node := range cluster(t, 0, 400).Get("nodes").Fields {
		subnet := node.Get("env", "NODE_SUBNET").Text
		p, err := netip.ParsePrefix(subnet)
		if err != nil || seen[subnet] || p.Overlaps(netip.MustParsePrefix("10.96.0.0/16")) || p.Overlaps(netip.MustParsePrefix("10.244.0.0/16")) {
			t.Errorf("%s has %s", name, subnet)
		}
		seen[subnet] = true
	}
}

func TestOtherWorkersChangeNoNode(t *testing.T) {
	before, after := cluster(t, 0, 30).Get("nodes"), cluster(t, 10, 60).Get("nodes")
	if !value.Equal(before.Get("plane"), after.Get("plane")) {
		t.Error("the control plane changed")
	}
	for i := 10; i < 30; i++ {
		if name := fmt.Sprintf("node%03d", i); !value.Equal(before.Get(name), after.Get(name)) {
			t.Errorf("%s changed", name)
		}
	}
}

func TestGolden(t *testing.T) {
	testkit.Golden(t, "worker.txt", cluster(t, 0, 1).Get("nodes", "node000", "user_data").Text)
}

func TestCasesAreTheSameInEveryForm(t *testing.T) {
	suite := testkit.Usernetes()
	suite.RunForms(t, suite.Forms()...)
}

func TestSecretsStayOutOfWhatIsShown(t *testing.T) {
	const least = "name: alice\nkubernetes_version: 1.34.3\n"
	suite := testkit.Usernetes()
	suite.KeepsSecrets(t, suite.Carriers(t, map[string]string{
		"job":   least,
		"hosts": least + "shared_dir: /s\nnode: [{hostname: a, host_ip: 192.0.2.2, role: control_plane}, {hostname: b, host_ip: 192.0.2.4}]",
	}))
}

func TestUnsetReachesIntoANode(t *testing.T) {
	out := testkit.Outputs(t, usernetes.Build(testkit.Config(t, usernetes.Schema(), `
name: alice
kubernetes_version: 1.34.3
settings:
  - node: [{hostname: node002, host_ip: 192.0.2.2, role: control_plane, labels: {example.com/gone: a, kept: b}}]
  - unset: ['node["node002"].labels["example.com/gone"]']`)))
	testkit.Contains(t, out.Get("nodes").JSON(), "kept=b", "!example.com/gone")
}
