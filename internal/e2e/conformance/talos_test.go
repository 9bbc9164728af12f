//go:build linux

package conformance_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/conformance"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/talos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Talos decodes the kubelet's config strictly, with the k8s.io/kubelet that it was built with. The mock has that of go.mod.
const newestOnTalos = 37

// The same samples through talosctl, each with some of the host's settings.
func TestTalosConformance(t *testing.T) {
	first, count := conformance.Samples(60)
	pools := testkit.YAML(t, poolsText)
	judgeAll(t, "talos", first, count, func(number uint64) *sample {
		s, dice := generate(t, pools, number, "talos", "talos"), conformance.NewDice(^number)
		for _, row := range pools.Get("talos").Items {
			if row = row.MapStrings(strings.NewReplacer("AWKWARD", testkit.Awkward).Replace); dice.Chance(25) {
				s.config = testkit.Typed(t, userdata.Schema().Type(), testkit.Merge(s.config, row.Get("input")))
				s.machine = testkit.Merge(s.machine, row.Get("machine"))
			}
		}
		return s
	})
}

// talosVersion is one that talosctl can generate for, and that runs the sample's Kubernetes if any does.
func (s *sample) talosVersion() string { return fmt.Sprintf("1.%d", min(max(s.minor-20, 9), 12)) }

func (s *sample) talosData() string {
	kubelet := value.MapOf(value.Fields{"extraConfig": s.existing})
	for _, flag := range s.existingFlags {
		name, text, _ := strings.Cut(flag[2:], "=")
		kubelet.Put(value.Str(strings.TrimPrefix(kubelet.Get("extraArgs", name).Text+","+text, ",")), "extraArgs", name)
	}
	return yaml.Write(value.Value{}.Replace(kubelet, "machine", "kubelet"))
}

// talosMaps are Talos's own keys.
var talosMaps = map[string]value.Value{
	"systemReserved": value.StringMap(map[string]string{"cpu": "50m", "ephemeral-storage": "256Mi", "memory": "384Mi", "pid": "100"}),
}

func askTalos(t *testing.T, s *sample, patch string) oracle.Verdict {
	t.Helper()
	config, err := talos.Apply(t, patch, s.talosVersion(), "worker")
	if err != nil {
		return oracle.Verdict{Refusal: err.Error()}
	}
	if !value.Equal(testkit.Merge(config.Machine, s.machine), config.Machine) {
		t.Errorf("the config lacks some of %s, from:\n%s", s.machine.JSON(), patch)
	}
	start, err := config.Kubelet(t, s.minor)
	if err != nil {
		return oracle.Verdict{Refusal: err.Error()}
	}
	v := oracle.Ask(t, start)
	if v.Labels != nil {
		maps.Copy(v.Labels, config.WorkerLabels())
	}
	return v
}
