//go:build linux && amd64

package release_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// corrected has, for each release, what the corrections of the changelog change in its stored state.
var corrected = map[string][]string{
	"0.1.0": {
		"replace terraform_data.bundle_host",
		`replace terraform_data.machine["kubeadm"]`,
		"update nodeconfig_userdata.kubeadm: host_script join kubeadm_files parts preview rendered rendered_base64 sha256 size_bytes",
		"update nodeconfig_usernetes_bundle.alice: files nodes",
	},
	"0.2.0": {
		"replace terraform_data.bundle_host",
		`replace terraform_data.machine["eks"]`,
		`replace terraform_data.machine["karpenter"]`,
		`replace terraform_data.machine["kubeadm"]`,
		`replace terraform_data.machine["module"]`,
		"update nodeconfig_userdata.kubeadm: host_script join kubeadm_config kubeadm_files parts preview rendered rendered_base64 sha256 size_bytes",
		`update nodeconfig_userdata.routed["eks"]: node_group parts preview rendered rendered_base64 sha256 size_bytes`,
		`update nodeconfig_userdata.routed["karpenter"]: karpenter parts preview rendered rendered_base64 sha256 size_bytes`,
		`update nodeconfig_userdata.routed["module"]: node_group preview`,
		"update nodeconfig_usernetes_bundle.alice: files nodes",
	},
}

// A stored state is named for the release that wrote it, and for the CLI if that was not the oldest. A plan that
// changes only the corrected outputs shows that the state opens whole, and that no other machine is replaced.
func TestReleasedStateOpens(t *testing.T) {
	mirror := unpack(t)
	states, _ := filepath.Glob("testdata/*.state.json")
	if len(states) == 0 {
		t.Fatal("there is no released state")
	}
	for _, state := range states {
		name := strings.TrimSuffix(filepath.Base(state), ".state.json")
		release, _, byNewerCLI := strings.Cut(name, "_")
		tools := cli.All
		if byNewerCLI { // Terraform 1.5 takes the sensitive paths in such a state for changes, with any provider
			tools = cli.Current
		}
		for _, tool := range tools {
			t.Run(name+"/"+tool, func(t *testing.T) {
				t.Parallel()
				d := cli.WithMirror(t, tool, mirror)
				d.Write("main.tf", testkit.ReadFile(t, "testdata/"+release+".tf"))
				d.Write("terraform.tfstate", testkit.ReadFile(t, state))
				d.Must("init")
				d.Must("plan", "-out=plan")
				if got := changes(t, d.Must("show", "-json", "plan")); !slices.Equal(got, corrected[release]) {
					t.Errorf("the plan is %q, not %q", got, corrected[release])
				}
				d.Must("apply", "plan")
				d.Must("plan", "-detailed-exitcode")
			})
		}
	}
}

// changes lists what a plan does, with the attributes that differ in each update.
func changes(t *testing.T, plan string) (lines []string) {
	t.Helper()
	for _, resource := range testkit.JSON(t, plan).Get("resource_changes").Items {
		address := resource.Get("address").Text
		change := resource.Get("change")
		action := strings.Join(change.Get("actions").Texts(), ",")
		if action == "delete,create" {
			lines = append(lines, "replace "+address)
		} else if action != "no-op" {
			lines = append(lines, action+" "+address+": "+strings.Join(changedAttributes(change), " "))
		}
	}
	slices.Sort(lines)
	return lines
}

func changedAttributes(change value.Value) []string {
	return slices.DeleteFunc(change.Get("before").Keys(), func(name string) bool {
		return change.Get("before", name).JSON() == change.Get("after", name).JSON()
	})
}
