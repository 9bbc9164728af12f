package userdata_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestCases(t *testing.T) { testkit.UserData().Run(t) }

func TestCasesHoldWhileUnknown(t *testing.T) { testkit.UserData().RunUnknown(t) }

// The verdicts are those of kubelet 1.34.3, on its own defaults and over nodeadm's.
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
