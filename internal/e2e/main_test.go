//go:build linux

// Package e2e_test hands the provider's output to the programs that consume it.
package e2e_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestMain(m *testing.M) { sandbox.Main(m, cli.Prepare) }

var awkward = testkit.Quote(testkit.Awkward)

func config(t *testing.T, layers ...string) value.Value {
	t.Helper()
	return testkit.Config(t, userdata.Schema(), layers...)
}

// render gives the outputs of one nodeconfig_userdata, from a real CLI.
func render(t *testing.T, tool string, layers ...string) value.Value {
	t.Helper()
	return cli.Render(t, tool, "nodeconfig_userdata", config(t, layers...))[0]
}

// stored is the bytes that a launch template would hand to the node.
func stored(outputs value.Value) string {
	data, _ := blob.FromBase64(outputs.Get("rendered_base64").Text)
	return data
}

// expect compares values in a tree, by paths with slashes, with those in a YAML map.
func expect(t *testing.T, get func(keys ...string) value.Value, want string) {
	t.Helper()
	for path, v := range testkit.YAML(t, want).Fields {
		if got := get(strings.Split(path, "/")...); !value.Equal(got, v) {
			t.Errorf("%s is %s, not %s", path, got.JSON(), v.JSON())
		}
	}
}

// expectKubelet fails unless the real kubelet starts with these values, and with these among its labels.
func expectKubelet(t *testing.T, start oracle.Start, want, labels string) {
	t.Helper()
	v := oracle.Ask(t, start)
	if v.Refusal != "" || v.Dropped {
		t.Fatalf("the kubelet refuses %v, or drops a field: %s", start, v.Refusal)
	}
	expect(t, func(keys ...string) value.Value { return v.Get(keys[0]).Get(keys[1:]...) }, want)
	for key, want := range testkit.YAML(t, labels).Fields {
		if got, ok := v.Labels[key]; !ok || got != want.Text {
			t.Errorf("the labels are %v, without %s=%s", v.Labels, key, want.Text)
		}
	}
}

func shellcheck(t *testing.T, script string) {
	t.Helper()
	// SC2016 is about a $ in single quotes, which is how text is kept as text.
	cmd := exec.Command(sandbox.Tool(t, "lint", "bin", "shellcheck"), "--shell=bash", "--exclude=SC2016", "-")
	cmd.Stdin = strings.NewReader(script)
	testkit.Output(t, cmd)
}

func equal(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %q, not %q", what, got, want)
	}
}
