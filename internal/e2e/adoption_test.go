//go:build linux

package e2e_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// adoption is the existing data of a case, with nothing added.
type adoption struct {
	id, target, text string
	config           value.Value
}

// adoptions lists the existing data of every case that passes by itself in a mode, each text once.
func adoptions(t *testing.T, mode string) (all []adoption) {
	t.Helper()
	seen := map[string]bool{}
	for _, c := range testkit.UserData().Cases(t) {
		config := value.MapOf(value.Fields{"bootstrapped_by": value.Str(mode), "route": value.Boolean(true)})
		for _, name := range []string{"target", "kubernetes_version", "existing_user_data"} {
			config.Put(c.Config.Get(name), name)
		}
		target, given := config.Get("target").Text, config.Get("existing_user_data").Text
		text, _, _ := blob.Unwrap(given)
		if config.HasUnknown() || !blob.IsDocument(text) || text != given || text == "" {
			continue
		}
		if !seen[target+text] && userdata.Build(config).Outputs != nil {
			seen[target+text] = true
			all = append(all, adoption{id: c.ID(), target: target, text: text, config: config})
		}
	}
	return all
}

// merged is Terraform's merge().
func merged(own, over value.Value) value.Value {
	all := value.MapOf(maps.Clone(own.Fields))
	maps.Copy(all.Fields, over.Fields)
	return all
}

func TestAdoptionKeepsKarpentersHashes(t *testing.T) {
	t.Parallel()
	hashes := func(target string, class, template value.Value) string {
		answer := askKarpenter(t, target, class, template)
		return answer.Get("node_class_hash").Text + " " + answer.Get("node_pool_hash").Text
	}
	all := adoptions(t, "karpenter")
	for _, target := range []string{"al2023", "al2", "bottlerocket", "windows"} {
		all = append(all, adoption{id: "no user data", target: target, config: config(t, "{kubernetes_version: '1.32', bootstrapped_by: karpenter, route: true}", "target: "+target)})
	}
	kept, repaired := map[string]int{}, 0
	for _, a := range all {
		outputs := userdata.Build(a.config).Outputs
		if outputs["rendered"].Text != a.text { // Karpenter would break it as it is
			t.Log("repaired:", a.id)
			repaired++
			continue
		}
		kept[a.target]++
		own := value.MapOf(nil)
		if a.text != "" {
			own.Put(value.Str(a.text), "userData")
		}
		routed := outputs["karpenter"]
		equal(t, a.id, hashes(a.target, routed.Get("ec2_node_class"), poolTemplate(routed.Get("node_pool"))), hashes(a.target, own, value.Value{}))
		own.Put(testkit.YAML(t, bareNodeClass), "kubelet")
		equal(t, a.id+", merged", merged(own, routed.Get("ec2_node_class")).JSON(), own.JSON())
	}
	t.Log(kept, repaired)
	if slices.Min(slices.Collect(maps.Values(kept))) < 2 || repaired > len(all)/4 {
		t.Errorf("these keep their text: %v, and %d do not", kept, repaired)
	}
	// The hashes must be able to tell.
	bare := hashes("al2023", value.Value{}, value.Value{})
	if hashes("al2023", testkit.YAML(t, `userData: ""`), value.Value{}) == bare || hashes("al2023", value.Value{}, testkit.YAML(t, "spec: {taints: []}")) == bare {
		t.Error("an empty value leaves the hashes alone")
	}
}

// Outside cloudinit_config the module prints its inputs as they are, so the same text in the same input gives the same bytes.
func TestAdoptionGivesTheModuleItsOwnTextBack(t *testing.T) {
	t.Parallel()
	judged := map[string]int{}
	for _, mode := range []string{"eks", "module"} {
		for _, a := range adoptions(t, mode) {
			if a.target == "al2023" || !takesAsItIs(a, mode) {
				continue
			}
			judged[mode+" "+a.target]++
			inputs := maps.Clone(userdata.Build(a.config).Outputs["node_group"].Fields)
			delete(inputs, "enable_bootstrap_user_data")
			testkit.Equal(t, mode+" "+a.id, value.ListOf(slices.Collect(maps.Values(inputs))...).Texts(), []string{a.text})
		}
	}
	if t.Log(judged); len(judged) != 6 {
		t.Errorf("only these were judged: %v", judged)
	}
}

// takesAsItIs reports whether a text could have been an input of the module, with which its nodes ran.
func takesAsItIs(a adoption, mode string) bool {
	switch a.target {
	case "al2":
		return !mime.Resembles(a.text) && blob.IsASCII(a.text)
	case "windows":
		return strings.Contains(strings.ToLower(a.text), "<powershell>") == (mode == "eks")
	}
	// The module's template has opened this table already.
	placed, fault := toml.Parse("[settings.kubernetes]\n"+a.text, 1)
	isFragment := fault == nil && placed.Get("settings", "kubernetes", "settings").IsNull()
	return mode == "eks" || isFragment
}

const ownGroups = `
locals {
  script = "#!/bin/bash\ndnf install -y nfs-utils\n"
  config = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  kubelet:\n    config:\n      shutdownGracePeriod: 30s\n"
  groups = {
    nothing = {}
    charset = { cloudinit_pre_nodeadm = [{ content_type = "text/x-shellscript; charset=\"us-ascii\"", content = local.script }] }
    untyped = { cloudinit_pre_nodeadm = [{ content = local.script }, { content = "#cloud-config\nruncmd: [a]" }] }
    capital = { cloudinit_pre_nodeadm = [{ content_type = "Text/X-Shellscript; name=\"a.sh\"", content = local.script }] }
    crlf    = { cloudinit_pre_nodeadm = [{ content_type = "text/x-shellscript", content = replace(local.script, "\n", "\r\n") }] }
    remark  = { cloudinit_pre_nodeadm = [{ content_type = "application/node.eks.aws", content = "# é\n${local.config}" }, { content = "${local.script}# a — b\n" }] }
    named = { cloudinit_pre_nodeadm = [
      { content_type = "application/node.eks.aws", content = "---\n${local.config}", filename = "node config.yaml" },
      { content_type = "text/cloud-config", content = "runcmd: [a]\n\n", merge_type = "list(append)+dict(recurse_array)+str()" },
    ] }
    al2      = { pre_bootstrap_user_data = "\n${local.script}# a — b" }
    al2_bare = { pre_bootstrap_user_data = "yum install -y jq\r\n" }
  }
}

module "before" {
  source   = "%[1]s"
  for_each = local.groups
  group    = each.value
}

module "after" {
  source   = "%[1]s"
  for_each = { for pair in setproduct(keys(local.groups), [true, false]) : join(" ", pair) => { name = pair[0], route = pair[1] } }
  group = provider::nodeconfig::userdata({
    target             = startswith(each.key, "al2") ? "al2" : "al2023"
    kubernetes_version = "1.32"
    bootstrapped_by    = "eks"
    route              = each.value.route
    existing_user_data = try(local.groups[each.value.name].pre_bootstrap_user_data, module.before[each.value.name].user_data)
  }).node_group
}

output "before" { value = { for name, group in module.before : name => group.user_data } }
output "after" { value = { for name, group in module.after : name => group.user_data } }
`

func userDataModule() string { return sandbox.Root() + "/internal/e2e/testdata/modules/user-data" }

func TestAdoptionKeepsWhatTheCloudinitProviderMakes(t *testing.T) {
	t.Parallel()
	d := cli.New(t, "terraform")
	d.Write("main.tf", cli.Header+fmt.Sprintf(ownGroups, userDataModule()))
	d.Must("init")
	d.Must("apply", "-auto-approve")
	before, after := d.Output("before"), d.Output("after")
	testkit.Equal(t, "groups", len(after.Fields), 18)
	for name, want := range before.Fields {
		for _, route := range []string{" true", " false"} {
			text, _ := blob.FromBase64(after.Get(name + route).Text)
			wanted, _ := blob.FromBase64(want.Text)
			equal(t, name+route, text, wanted)
		}
	}
}

const lateValues = `
resource "terraform_data" "late" { input = "late" }

resource "nodeconfig_userdata" "n" {
  for_each           = toset(["al2023", "al2"])
  target             = each.key
  kubernetes_version = "1.32"
  bootstrapped_by    = "eks"
  route              = true
  labels             = { id = terraform_data.late.output }
  sysctls            = { "vm.swappiness" = 1 }
}

module "group" {
  source   = "%s"
  for_each = toset(["al2023", "al2"])
  group    = nonsensitive(nodeconfig_userdata.n[each.key].node_group)
}

output "groups" { value = [for group in module.group : group.user_data != ""] }
`

func TestTheModulesCountPlansWhileALabelIsUnknown(t *testing.T) {
	t.Parallel()
	for _, tool := range cli.Current {
		d := cli.New(t, tool)
		d.Write("main.tf", cli.Header+fmt.Sprintf(lateValues, userDataModule()))
		d.Must("init")
		d.Must("apply", "-auto-approve")
		equal(t, "which have user data", d.Output("groups").JSON(), "[true,true]")
	}
}
