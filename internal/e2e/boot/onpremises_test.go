//go:build linux

package boot_test

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/boot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// exampleNodes take the place of the example's. The init node is last, so that the others have to wait for it.
var exampleNodes = []struct {
	name, role, address string
	vm, wanted          bool
}{
	{name: "worker-2", role: "worker", address: "192.0.2.13", vm: true, wanted: boot.WithQEMU},
	{name: "worker-1", role: "worker", address: "192.0.2.12", wanted: true},
	{name: "plane-2", role: "control_plane", address: "192.0.2.14", wanted: boot.WithSecondPlane},
	{name: "plane-1", role: "init", address: "192.0.2.11", wanted: true},
}

func applyExample(t *testing.T, mirror *boot.Mirror) *cli.Dir {
	t.Helper()
	var lab value.Value
	lab.Put(value.StringMap(map[string]string{
		"host": mirror.Host, "certificate": mirror.Certificate, "username": mirror.Username, "password": mirror.Password, "proxy": mirror.Proxy,
	}), "mirror")
	for _, n := range exampleNodes {
		if n.wanted {
			lab.Put(value.MapOf(value.Fields{"role": value.Str(n.role), "address": value.Str(n.address), "vm": value.Boolean(n.vm)}), "nodes", n.name)
		}
	}
	d := exampleWith(t, "on-premises", "testdata/on-premises")
	d.Env = append(d.Env, "TF_VAR_lab="+lab.JSON())
	d.Must("init")
	d.Must("apply", "-auto-approve")
	return d
}

func TestOnPremisesExample(t *testing.T) {
	t.Parallel()
	mirror := boot.StartMirror(t)
	d := applyExample(t, mirror)
	states, userData, kubeconfig := d.Output("nodes"), d.Output("user_data"), d.Output("kubeconfig").Text
	var nodes []*boot.Node
	for _, n := range exampleNodes {
		if n.wanted {
			nodes = append(nodes, boot.Start(t, boot.Host{
				Name: n.name, Address: netip.MustParseAddr(n.address), UserData: userData.Get(n.name).Text, VM: n.vm,
				Changes: []boot.Change{boot.StockContainerd, boot.Chroot("rm /etc/cni/net.d/*; systemctl --quiet enable ssh")},
			}))
		}
	}
	plane := nodes[len(nodes)-1]
	plane.Provisioned(t) // first, since the others would wait for ever for one that has failed
	kubectl := boot.NewKubectl(t, kubeconfig)

	checkAll := func(t *testing.T) {
		peer := kubectl.Await(t, "get", "pod", kubectl.Pod(t, plane, boot.Busybox), "--output=jsonpath={.status.podIP}")
		for _, n := range slices.Backward(nodes) {
			t.Run(n.Name, func(t *testing.T) {
				n.Provisioned(t)
				running{Node: n, state: states.Get(n.Name), kubectl: kubectl, mirror: mirror, peer: peer}.check(t)
			})
		}
	}
	if t.Run("first boot", checkAll) {
		boot.Reboot(t, nodes...)
		t.Run("after a reboot", checkAll)
	}
	t.Run("apply changes the running cluster", func(t *testing.T) {
		out := d.Must("apply", "-auto-approve", "-var=rack=b", `-var=booted=["plane-1", "worker-1"]`)
		testkit.Contains(t, out, "the host has its configuration", "!restarting", "!"+boot.Secret)
		for _, name := range []string{"plane-1", "worker-1"} {
			equal(t, "the label", kubectl.Await(t, "get", "node", name, `--output=jsonpath={.metadata.labels.example\.com/rack}`), "b")
		}
		equal(t, "the user data", d.Output("user_data").JSON(), userData.JSON())
	})
}
