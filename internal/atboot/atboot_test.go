package atboot_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/atboot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var catalog = atboot.Catalog{{Name: "kubeadm", Inputs: []atboot.Input{{Name: "node_name", Rule: atboot.DNSName}}}}

func place(t *testing.T, layer string) (value.Value, *node.Node) {
	t.Helper()
	n := testkit.NewNode(t, testkit.StockImage(), "target: kubeadm", layer)
	config, _ := catalog.Place(n.Config, n.Problems)
	return config.Value, n
}

func TestEverySpellingOfAPathGetsOnePlaceholder(t *testing.T) {
	want := value.Placeholder(`runtime.registry_auth["a.test"].password`)
	for _, path := range []string{`runtime.registry_auth["a.test"].password`, "runtime.registry_auth.a.test.password", "runtime.registry_auth[0].password"} {
		config, n := place(t, "{runtime: {registry_auth: [{registry: a.test, username: u}]}, at_boot: {"+testkit.Quote(path)+": echo}}")
		testkit.ExpectOn(t, n)
		testkit.Equal(t, path, config.Get("runtime", "registry_auth").Items[0].Get("password").Text, want.Text)
	}
}

func TestOnlyADeclaredInputComesAtBoot(t *testing.T) {
	config, n := place(t, "at_boot: {kubeadm.node_name: hostname, kubeadm.token: echo}")
	testkit.Equal(t, "placed", config.Get("kubeadm", "node_name").ComesAtBoot(), true)
	testkit.ExpectOn(t, n, "unsupported and kubeadm.node_name.")
}

func TestAValueAndItsCommandConflict(t *testing.T) {
	_, n := place(t, "{labels: {a: b}, at_boot: {labels.a: echo}}")
	testkit.ExpectOn(t, n, `conflict labels["a"] is set too`)
}
