//go:build linux

package e2e_test

import (
	"os"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Each call of the module gets every input from a value that is known only at apply, or from a variable.
const moduleCalls = `
variable "calls" { type = any }

resource "terraform_data" "late" {
  for_each = var.calls
  input    = jsonencode(each.value)
}

locals {
  inputs = merge(
    { for name, call in var.calls : "${name}-variable" => call },
    { for name, call in var.calls : "${name}-late" => jsondecode(terraform_data.late[name].output) },
  )
}

module "node" {
  source   = "./module"
  for_each = local.inputs

  name               = "${var.prefix}-${each.key}"
  target             = each.value.target
  kubernetes_version = each.value.kubernetes_version
  cluster            = each.value.cluster
  image_id           = each.value.image_id
  labels             = each.value.labels
  taints             = each.value.taints
  kubelet            = each.value.kubelet
  registry_mirrors   = each.value.registry_mirrors
  sysctls            = each.value.sysctls
  scripts            = each.value.scripts
  existing_user_data = each.value.existing_user_data
  overrides          = each.value.overrides
}

variable "prefix" { type = string }

data "nodeconfig_launch_template" "stored" {
  for_each = local.inputs
  id       = module.node[each.key].id

  allow_own_output = true
}

output "user_data" {
  value     = { for name, template in data.nodeconfig_launch_template.stored : name => template.user_data }
  sensitive = true
}
`

// asModuleCall gives a configuration of nodeconfig_userdata as the module's variables.
func asModuleCall(config value.Value) value.Value {
	none, empty := value.ListOf(), value.MapOf(nil)
	call := value.Fields{
		"taints": config.Get("taint").Or(none), "scripts": config.Get("script").Or(none), "overrides": config.Get("overrides").Or(none),
		"labels": config.Get("labels").Or(empty), "sysctls": config.Get("sysctls").Or(empty),
		"kubelet": config.Get("kubelet", "extra_config"), "registry_mirrors": value.MapOf(nil), "image_id": {},
	}
	for _, name := range []string{"target", "kubernetes_version", "cluster", "existing_user_data"} {
		call[name] = config.Get(name)
	}
	for _, mirror := range config.Get("runtime", "registry_mirror").Items {
		call["registry_mirrors"].Fields[mirror.Get("registry").Text] = mirror.Get("endpoints")
	}
	if config.Get("cluster").IsKnown() {
		call["image_id"] = value.Str("ami-0123456789abcdef0")
	}
	return value.Value{Kind: value.Map, Fields: call}
}

func TestModuleAppliesWithEveryInputAVariable(t *testing.T) {
	t.Parallel()
	const settings = `
labels: {example.com/pool: a}
taint: [{key: a, effect: NoSchedule}]
kubelet: {extra_config: {evictionHard: {memory.available: 500Mi}}}`
	const linux = `
sysctls: {vm.max_map_count: "262144"}
runtime: {registry_mirror: [{registry: docker.io, endpoints: ["https://mirror.test"]}]}`
	configs := map[string]value.Value{
		"least":        config(t, `{target: al2023, kubernetes_version: "1.34", bootstrapped_by: eks}`),
		"al2023":       config(t, `{target: al2023, kubernetes_version: "1.34", script: [{name: a, content: echo, phase: after_kubelet}]}`, testkit.Cluster, settings, linux),
		"bottlerocket": config(t, `{target: bottlerocket, kubernetes_version: "1.34", bootstrapped_by: eks}`, settings, linux),
		"windows":      config(t, `{target: windows, kubernetes_version: "1.34"}`, testkit.Cluster, settings),
		"al2": config(t, `{target: al2, kubernetes_version: "1.32", overrides: [labels]}`, testkit.Cluster, settings, linux,
			testkit.Text("existing_user_data", "#!/bin/bash\n/etc/eks/bootstrap.sh prod --kubelet-extra-args --node-labels=example.com/pool=b\n")),
	}
	calls := value.MapOf(nil)
	for name, c := range configs {
		calls.Fields[name] = asModuleCall(c)
	}
	for _, tool := range cli.Current {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			d := withAWS(t, cli.New(t, tool))
			if err := os.CopyFS(d.Path+"/module", os.DirFS(sandbox.Root()+"/examples/launch-template-module")); err != nil {
				t.Fatal(err)
			}
			d.Write("main.tf", cli.Header+moduleCalls)
			d.Write("terraform.tfvars.json", value.MapOf(value.Fields{"calls": calls, "prefix": value.Str(tool)}).JSON())
			d.Must("init")
			d.Must("apply", "-auto-approve")
			d.Must("plan", "-detailed-exitcode")
			got := d.Output("user_data")
			for name, c := range configs {
				want := testkit.Outputs(t, userdata.Build(c)).Get("rendered_base64").Text
				equal(t, name+" from variables", got.Get(name+"-variable").Text, want)
				equal(t, name+" from late values", got.Get(name+"-late").Text, want)
			}
		})
	}
}
