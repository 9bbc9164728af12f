//go:build linux

package e2e_test

import (
	"cmp"
	"errors"
	"fmt"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/talos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestTalosctlTakesEveryCase(t *testing.T) {
	t.Parallel()
	judged := 0
	for _, c := range testkit.UserData().Cases(t) {
		own, outputs := c.Config.Get("talos"), userdata.Build(c.Config).Outputs
		if outputs == nil || c.Config.Get("target").Text != "talos" || own.Get("version").Text == "1.14" {
			continue
		}
		judged++
		if _, err := talos.Apply(t, outputs["rendered"].Text, own.Get("version").Text, cmp.Or(own.Get("role").Text, "control_plane")); err != nil {
			t.Errorf("%s: %v", c.ID(), err)
		}
	}
	if judged < 30 {
		t.Errorf("only %d cases were judged", judged)
	}
}

func TestTalosReadsAnEditedPatchAsBefore(t *testing.T) {
	t.Parallel()
	const existing = `
machine:
  nodeLabels: &labels {a: yes, b: 1.10, c: 0o17}
  nodeAnnotations: {<<: *labels, d: "é: #"}
  files:
    - {path: /var/a, op: create, permissions: 0644, content: "a\n\tb\n\n"}
    - path: /var/b
      op: create
      permissions: 0o600
      content: >+
        folded
        text

`
	const node = "{target: talos, kubernetes_version: '1.34', talos: {version: '1.12', role: worker}, labels: {e: 'no'}, trusted_cas: [%s]}"
	ca := testkit.FixedCA(t).Cert
	rendered := testkit.Outputs(t, testkit.Build(t, fmt.Sprintf(node, testkit.Quote(ca)), testkit.Text("existing_user_data", existing))).Get("rendered").Text
	before, errBefore := talos.Apply(t, existing, "1.12", "worker")
	after, errAfter := talos.Apply(t, rendered, "1.12", "worker")
	if err := errors.Join(errBefore, errAfter); err != nil {
		t.Fatal(err)
	}
	testkit.Equal(t, "machine", after.Machine.JSON(), before.Machine.Replace(value.Str("no"), "nodeLabels", "e").JSON())
	testkit.Equal(t, "the CA", after.Others[len(after.Others)-1].Get("certificates").Text, ca)
}

func TestTalosCannotReadContentThatStartsBlank(t *testing.T) {
	t.Parallel()
	_, err := talos.Apply(t, `machine: {files: [{path: /var/a, op: create, permissions: 420, content: "\na\n"}]}`, "1.12", "worker")
	testkit.Contains(t, fmt.Sprint(err), "talosctl validate: decode error")
}

func TestTalosExample(t *testing.T) {
	t.Parallel()
	d, _ := example(t, "tofu", sandbox.Root()+"/examples/talos")
	d.Must("apply", "-auto-approve")
	given := testkit.JSON(t, d.Output("machine_configuration").Text)
	config, err := talos.Apply(t, given.Get("patch").Text, given.Get("version").Text, given.Get("role").Text)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, config.Machine.Get, `{install/disk: /dev/nvme0n1, sysctls/vm.max_map_count: "262144", nodeLabels: {example.com/pool: batch}}`)
	start, err := config.Kubelet(t, 34)
	if err != nil {
		t.Fatal(err)
	}
	expectKubelet(t, start, "{evictionHard/memory.available: 500Mi, evictionHard/nodefs.available: 10%}", "{}")
}
