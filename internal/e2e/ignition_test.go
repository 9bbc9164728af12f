//go:build linux

package e2e_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/ignition"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Debian's Ignition reads no later spec than 3.3.0, so such existing data gets a twin.
var toSpec33 = strings.NewReplacer(`"3.4.0"`, `"3.3.0"`, `"3.6.0"`, `"3.3.0"`)

// ignitionCases has the cases of Ignition, and those of the same targets that can do without cloud-init.
func ignitionCases(t *testing.T) (cases []testkit.Case) {
	t.Helper()
	for i, c := range testkit.UserData().Cases(t) {
		existing, isOnOwnHost := c.Config.Get("existing_user_data"), slices.Contains([]string{"kubeadm", "k3s", "rke2"}, c.Config.Get("target").Text)
		switch {
		case c.Config.HasUnknown() || !isOnOwnHost:
			continue
		case c.Config.Get("os").IsKnown():
			c.Config.Put(existing.MapStrings(toSpec33.Replace), "existing_user_data")
			cases = append(cases, c)
		case existing.IsNull():
			c.Config.Put(value.Str(hostos.Names[i%2]), "os")
			cases = append(cases, c)
		}
	}
	return cases
}

func TestIgnitionAppliesEveryCase(t *testing.T) {
	t.Parallel()
	applied := 0
	for _, c := range ignitionCases(t) {
		outputs := userdata.Build(c.Config).Outputs
		rendered, root := outputs["rendered"].Text, t.TempDir()
		if outputs == nil {
			continue
		}
		if said := ignition.Validate(t, rendered); said != "" {
			t.Errorf("%s: ignition-validate says %s", c.ID(), said)
		}
		if fetches := strings.Contains(c.Config.Get("existing_user_data").Text, `"source": "https:`); fetches {
			continue
		}
		if err := ignition.Apply(t, rendered, root); err != nil {
			t.Errorf("%s: %v", c.ID(), err)
			continue
		}
		if applied++; rendered != c.Config.Get("existing_user_data").Text {
			expectApplied(t, c, value.MapOf(outputs), root)
		}
	}
	if t.Log(applied, "configs were applied"); applied < 200 {
		t.Error("that is too few")
	}
}

func expectApplied(t *testing.T, c testkit.Case, outputs value.Value, root string) {
	t.Helper()
	testkit.Contains(t, testkit.ReadFile(t, root+"/etc/systemd/system-preset/20-ignition.preset"), "enable nodeconfig-")
	hasRunner := strings.Contains(outputs.Get("rendered").Text, "nodeconfig-bootstrap.service")
	for name, content := range outputs.Get("kubeadm_files").Fields {
		if hasRunner && name != hostos.Home+"/restore" {
			testkit.Equal(t, c.ID()+": "+name, testkit.ReadFile(t, root+name), content.Text)
		}
	}
	for _, file := range c.Config.Get("file").Items {
		name := root + file.Get("path").Text
		decoded, _ := blob.FromBase64(file.Get("content_base64").Text)
		testkit.Equal(t, c.ID()+": "+name, testkit.ReadFile(t, name), file.Get("content").Text+decoded)
		if mode, isGiven := hostos.CleanMode(file.Get("mode").Text); isGiven {
			info, _ := os.Stat(name)
			testkit.Equal(t, c.ID()+": the mode of "+name, fmt.Sprintf("%04o", info.Mode().Perm()), mode)
		}
	}
}

func TestIgnitionComplainsOfWhatIsRefused(t *testing.T) {
	t.Parallel()
	compared := 0
	for _, c := range ignitionCases(t) {
		existing := c.Config.Get("existing_user_data").Text
		isMalformed := func(p problem.Problem) bool {
			return p.Path.IsInExistingData() && slices.Contains([]*problem.Code{problem.Unreadable, problem.KeyUnknown, problem.ExistingFormat}, p.Code)
		}
		// Neither program says anything of a child's unused key.
		if !slices.ContainsFunc(userdata.Build(c.Config).Problems, isMalformed) || strings.Contains(existing, `"merge"`) {
			continue
		}
		if compared++; ignition.Validate(t, existing) == "" && ignition.Apply(t, existing, t.TempDir()) == nil {
			t.Errorf("%s: Ignition takes it", c.ID())
		}
	}
	if compared < 10 {
		t.Errorf("only %d cases were compared", compared)
	}
}

func TestASecondRenderingBeatsTheFirstUnderIgnition(t *testing.T) {
	t.Parallel()
	const node = "{target: kubeadm, kubernetes_version: 1.34.3, os: flatcar, kubeadm: {role: init}}"
	build := func(layers ...string) value.Value {
		return testkit.Outputs(t, userdata.Build(config(t, append([]string{node}, layers...)...)))
	}
	first := build("file: [{path: /etc/a, content: " + strings.Repeat("a", 5000) + "}, {path: /etc/b, content: b}]")
	second := build(testkit.Text("existing_user_data", first.Get("rendered").Text), "{overrides: [file], file: [{path: /etc/a, content: new, mode: '0600'}], kubeadm: {node_name: second}}")
	root := t.TempDir()
	if err := ignition.Apply(t, second.Get("rendered").Text, root); err != nil {
		t.Fatal(err)
	}
	testkit.Equal(t, "the files", testkit.ReadFile(t, root+"/etc/a")+testkit.ReadFile(t, root+"/etc/b"), "newb")
	testkit.Contains(t, testkit.ReadFile(t, root+hostos.Home+"/kubeadm.yaml"), "name: second")
}

func TestIgnitionExample(t *testing.T) {
	t.Parallel()
	d, _ := example(t, "tofu", sandbox.Root()+"/examples/ignition")
	d.Must("apply", "-auto-approve")
	rendered := d.Output("ignition").Text
	testkit.Equal(t, "what ignition-validate says", ignition.Validate(t, rendered), "")
	_, encoded, _ := strings.Cut(testkit.JSON(t, rendered).Get("ignition", "config", "merge").Items[0].Get("source").Text, ",")
	child, _ := blob.FromBase64(encoded)
	testkit.Contains(t, child, "kubernetes-v1.34.3-x86-64.raw", "/etc/extensions/kubernetes.raw")
}
