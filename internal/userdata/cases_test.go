package userdata_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestCases(t *testing.T) { testkit.UserData().Run(t) }

func TestCasesHoldWhileUnknown(t *testing.T) { testkit.UserData().RunUnknown(t) }

func TestCasesAreTheSameInEveryForm(t *testing.T) {
	suite := testkit.UserData()
	function := testkit.Form{Name: "the function", Build: func(config value.Value) pipeline.Result {
		return userdata.Render(testkit.Apart(config)...)
	}}
	suite.RunForms(t, append(suite.Forms(), function)...)
}

func TestPhasesRunOneWay(t *testing.T) {
	for _, c := range testkit.UserData().Cases(t) {
		result := userdata.Build(c.Config)
		if c.Config.HasUnknown() || result.Outputs == nil {
			continue
		}
		t.Run(c.ID(), func(t *testing.T) {
			reader := userdata.NewReader(value.Cursor{Value: result.Config}, &problem.List{})
			testkit.RendersTwice(t, testkit.RunWatched(t, reader.Node, reader))
		})
	}
}

func TestIgnoreChecksTakesThePathOfAMessage(t *testing.T) {
	for _, suite := range testkit.Suites() {
		for _, c := range suite.Cases(t) {
			for _, p := range suite.Build(c.Config).Problems {
				if p.Code.Fixed {
					continue
				}
				printed, _, _ := strings.Cut(p.Message(), ": "+p.Detail)
				ignored := append(c.Config.Get("ignore_checks").Texts(), p.Code.ID+":"+printed)
				if slices.ContainsFunc(suite.Build(c.Config.Replace(value.Strings(ignored...), "ignore_checks")).Problems, p.Equal) {
					t.Errorf("%s: %q does not switch off %s", c.ID(), ignored, p)
				}
			}
		}
	}
}

func TestEveryCodeIsReportedInSomeCase(t *testing.T) {
	// These belong to other types and to layers, whose own tests have them.
	reported := map[*problem.Code]bool{problem.AWS: true, problem.PortAllocation: true, problem.UnsetUnused: true}
	for _, suite := range testkit.Suites() {
		for _, c := range suite.Cases(t) {
			for _, p := range suite.Build(c.Config).Problems {
				reported[p.Code] = true
			}
		}
	}
	for _, code := range problem.Codes {
		if !reported[code] {
			t.Errorf("no case has %s", code.ID)
		}
	}
}

// The verdicts are those of kubelet 1.34.3, on its own defaults and over nodeadm's. A setting with which it starts
// and does not do what was meant is refused too.
func TestRecordedKubeletVerdicts(t *testing.T) {
	targets := map[string]string{"al2023": base["al2023"], "upstream": base["kubeadm"]}
	for line := range strings.Lines(testkit.ReadFile(t, "testdata/kubelet.jsonl")) {
		c := testkit.YAML(t, line)
		for column, layer := range targets {
			for form, config := range map[string]string{"object": c.Get("config").JSON(), "text": testkit.Quote(c.Get("config").JSON())} {
				result := testkit.Build(t, layer, "kubelet: {flags: "+c.Get("flags").JSON()+", extra_config: "+config+"}",
					value.MapOf(value.Fields{"labels": c.Get("labels"), "taint": c.Get("taints")}).JSON())
				if want := c.Get(column).Text; (result.Outputs != nil) != (want == "accept") {
					t.Errorf("%s, %s, as %s: want %s, got %v", c.Get("id").Text, column, form, want, result.Problems)
				}
			}
		}
	}
}

// `make follow` records these from the kubelets and kubeadms that `make test` does not build.
func TestRecordedVerdicts(t *testing.T) {
	inputs, cluster := userdata.Schema().Type(), testkit.YAML(t, testkit.Cluster)
	for _, name := range []string{"kubelet", "gates", "kubeadm", "rancher", "talos"} {
		counts := map[string]int{}
		for line := range strings.Lines(testkit.ReadFile(t, "testdata/verdicts/"+name+".jsonl")) {
			c := testkit.JSON(t, line)
			config, want := c.Get("config"), c.Get("verdict").Text
			if config.Get("target").Text == "al2023" {
				config = testkit.Merge(config, cluster)
			}
			if result := userdata.Build(testkit.Typed(t, inputs, config)); (result.Outputs != nil) != (want == "accept") {
				t.Errorf("%sThe provider has the other verdict: %v", line, result.Problems)
			}
			counts[want]++
		}
		if counts["accept"] < 20 || counts["refuse"] < 20 {
			t.Errorf("%s has too few verdicts: %v", name, counts)
		}
	}
}

func TestEveryKubeletFieldIsTyped(t *testing.T) {
	i := slices.IndexFunc(userdata.Schema().Blocks, func(b schema.Block) bool { return b.Name == "kubelet" })
	fields := userdata.Schema().Blocks[i].Type().Fields
	if got := len(fields) - len([]string{"extra_config", "defaults", "flags"}); got < 126 {
		t.Errorf("there are %d typed fields", got)
	}
	for _, name := range []string{"cluster_dns", "kube_api_qps", "cpu_cfs_quota", "reserved_system_cpus", "image_gc_high_threshold_percent"} {
		if _, ok := fields[name]; !ok {
			t.Errorf("%s is missing", name)
		}
	}
}
