//go:build linux

package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// caseDir has the configurations in local.cases, and makes an output of an expression.
func caseDir(t *testing.T, tool string, cases []testkit.Case, body, result string) []value.Value {
	t.Helper()
	configs := value.ListOf()
	for _, c := range cases {
		configs.Items = append(configs.Items, c.Config)
	}
	d := cli.New(t, tool)
	d.Write("cases.json", configs.JSON())
	d.Write("main.tf", cli.Header+"locals { cases = jsondecode(file(\"cases.json\")) }\n"+body+"\noutput \"all\" {\n  sensitive = true\n  value = "+result+"\n}\n")
	d.Must("init")
	d.Must("apply", "-auto-approve")
	results := d.Output("all").Items
	if len(results) != len(cases) {
		t.Fatalf("%d cases gave %d results", len(cases), len(results))
	}
	return results
}

func knownCases(t *testing.T, suite testkit.Suite) (all, passing []testkit.Case) {
	t.Helper()
	for _, c := range suite.Cases(t) {
		if c.Config.HasUnknown() {
			continue
		}
		if all = append(all, c); suite.Build(c.Config).Outputs != nil {
			passing = append(passing, c)
		}
	}
	return all, passing
}

func sameOutputs(t *testing.T, suite testkit.Suite, cases []testkit.Case, states []value.Value) {
	t.Helper()
	for i, c := range cases {
		want := value.MapOf(suite.Build(c.Config).Outputs)
		if suite.Sum(states[i]) != suite.Sum(want) || len(states[i].Get("findings").Items) != len(want.Get("findings").Items) {
			t.Errorf("%s has other outputs: %.500s", c.ID(), states[i].JSON())
		}
	}
}

func TestEveryCaseThroughTheFunctions(t *testing.T) {
	t.Parallel()
	suite := testkit.UserData()
	all, passing := knownCases(t, suite)
	for _, tool := range cli.WithFunctions {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			for i, got := range caseDir(t, tool, all, "", "[for c in local.cases : provider::nodeconfig::check(c)]") {
				want := suite.Build(all[i].Config)
				if got.Get("ok").IsTrue() != (want.Outputs != nil) || got.Get(pipeline.Findings.Name).JSON() != want.Findings().JSON() {
					t.Errorf("%s gives %.500s, and the block %v", all[i].ID(), got.JSON(), want.Problems)
				}
			}
			sameOutputs(t, suite, passing, caseDir(t, tool, passing, "", "[for c in local.cases : provider::nodeconfig::userdata(c)]"))
		})
	}
}

func TestEveryCaseThroughSettings(t *testing.T) {
	t.Parallel()
	for _, suite := range testkit.Suites() {
		_, passing := knownCases(t, suite)
		for batch := range slices.Chunk(passing, 20) { // the CLI's time grows with the square of their number
			body := "data \"" + suite.TypeName + "\" \"n\" {\n  count = length(local.cases)\n  settings = local.cases[count.index]\n}"
			sameOutputs(t, suite, batch, caseDir(t, "terraform-1.5", batch, body, "[for n in data."+suite.TypeName+".n : n]"))
		}
	}
}

const baseline = `
locals { baseline = { target = "al2023", kubernetes_version = "1.34", bootstrapped_by = "eks", kubelet = { event_burst = 100 } } }
`

func TestSettingsOnTheResource(t *testing.T) {
	t.Parallel()
	for _, tool := range cli.All {
		d := cli.New(t, tool)
		d.Write("main.tf", cli.Header+baseline+`
variable "groups" {
  type    = map(object({ labels = optional(map(string)), kubelet = optional(object({ max_pods = optional(number), event_burst = optional(number) })) }))
  default = { a = { kubelet = { max_pods = 58 } }, b = {} }
}

variable "password" { default = "hunter2" }

resource "terraform_data" "late" { input = "late" }

resource "nodeconfig_userdata" "n" {
  for_each = var.groups
  name     = each.key
  route    = true
  settings = [local.baseline, each.value, { labels = { id = terraform_data.late.output } }, { runtime = { registry_auth = [{ registry = "a.test", username = "u", password = var.password }] } }]

  taint {
    key    = "gpu"
    effect = "NoSchedule"
  }
}

output "a" { value = { codes = nodeconfig_userdata.n["a"].findings[*].code, group = nonsensitive(nodeconfig_userdata.n["a"].node_group.labels) } }
output "parts" { value = nonsensitive(length(nodeconfig_userdata.n["b"].node_group.cloudinit_pre_nodeadm)) }
`)
		d.Must("init")
		// The CLI shows equal messages once, so each must have its group's name.
		refusal := d.Fail("plan", "-var", `groups={a={labels={"k8s.io/a"="b"}},b={labels={"k8s.io/a"="b"}}}`)
		testkit.Contains(t, refusal, `a: labels["k8s.io/a"]: The kubelet exits`, "!hunter2")
		testkit.Contains(t, refusal, `b: labels["k8s.io/a"]: The kubelet exits`)
		testkit.Contains(t, d.Must("plan"), "+ parts = 3", "!hunter2")
		d.Must("apply", "-auto-approve")
		expect(t, d.Output("a").Get, "{codes: [max-pods-reserved], group: {id: late}}")
		d.Must("plan", "-detailed-exitcode")
	}
}

func TestAFunctionChecksOnTheFirstPlanAndKeepsNothing(t *testing.T) {
	t.Parallel()
	for _, tool := range cli.WithFunctions {
		d := cli.New(t, tool)
		d.Write("main.tf", cli.Header+baseline+`
variable "group" {
  type    = any
  default = {}
}

resource "terraform_data" "cluster" { input = "https://eks.example.com" }

locals {
  late   = { bootstrapped_by = "self", cluster = merge(jsondecode(file("cluster.json")), { endpoint = terraform_data.cluster.output }) }
  node   = provider::nodeconfig::userdata(local.baseline, local.late, var.group, { name = "gpu" })
  secret = provider::nodeconfig::userdata(local.baseline, { runtime = { registry_auth = [{ registry = "a.test", username = "u", password = sensitive("hunter2") }] } })
}

output "size" { value = local.node.size_bytes }
output "marks" { value = [issensitive(provider::nodeconfig::userdata(local.baseline).rendered), issensitive(local.secret.rendered)] }
`)
		d.Write("cluster.json", testkit.YAML(t, testkit.Cluster).Get("cluster").JSON())
		d.Must("init")
		refusal := d.Fail("plan", "-var", `group={lables={},kubelet={image_gc_low_threshold_percent=99,max_pods=58}}`)
		testkit.Contains(t, refusal, `gpu: lables: Layer 3 has the key "lables"`, "[key-unknown]", "gpu: kubelet.")
		testkit.Contains(t, refusal, "[kubelet-combination]")
		testkit.Contains(t, d.Fail("plan", "-var", "group={strict=true,kubelet={max_pods=58}}"), "[max-pods-reserved]")
		testkit.Contains(t, d.Must("plan", "-var", "group={kubelet={max_pods=58}}"), "(known after apply)", "!hunter2")
		d.Must("apply", "-auto-approve")
		equal(t, "the marks", d.Output("marks").JSON(), "[false,true]")
		testkit.Contains(t, testkit.ReadFile(t, d.Path+"/terraform.tfstate"), "!nodeconfig", "!hunter2")
	}
}

// The CLI has types that JSON lacks: sets, maps, typed nulls and long numbers.
func TestLayersOfEveryType(t *testing.T) {
	t.Parallel()
	layers := `[local.baseline, null], tomap(null), tolist([]), tomap({ gzip = false }), { kernel_modules = toset(["b", "a"]), labels = tomap({ a = 1 }), name = tostring(null),
  sysctls = { "kernel.shmmax" = 18446744073692774399 }, kubelet = { memory_throttling_factor = 0.8, feature_gates = { MemoryQoS = true } },
  taint = toset([{ key = "a", effect = "NoSchedule" }]), ignore_checks = ["may-be-displaced:taint.a"] }`
	want := userdata.Build(config(t, `{target: al2023, kubernetes_version: "1.34", bootstrapped_by: eks, kubelet: {event_burst: 100, memory_throttling_factor: 0.8, feature_gates: {MemoryQoS: true}},
  ignore_checks: [may-be-displaced], kernel_modules: [a, b], labels: {a: "1"}, sysctls: {kernel.shmmax: "18446744073692774399"}, taint: [{key: a, effect: NoSchedule}]}`))
	deep := `jsondecode("` + strings.Repeat("[", 500) + "1" + strings.Repeat("]", 500) + `")`
	for _, tool := range cli.WithFunctions {
		got := caseDir(t, tool, make([]testkit.Case, 4), baseline, "[provider::nodeconfig::userdata("+layers+").rendered, provider::nodeconfig::check().ok, provider::nodeconfig::check("+deep+").findings[0].code, provider::nodeconfig::decode(null, 1.34).target]")
		equal(t, "the user data", got[0].Text, testkit.Outputs(t, want).Get("rendered").Text)
		equal(t, "the verdicts", got[1].Text+" "+got[2].Text+" "+got[3].JSON(), "false value-type null")
	}
}
