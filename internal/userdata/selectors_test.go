package userdata_test

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// withUnknownSelectors makes every selector of a configuration unknown.
func withUnknownSelectors(config value.Value) value.Value {
	for _, s := range userdata.Type().Selectors {
		config = config.Replace(value.UnknownValue, s.Path...)
	}
	return config
}

// With many selectors unknown, only some of their combinations are checked. That must report no more than all would.
func TestSomeCombinationsOfSelectorsReportWhatAllDo(t *testing.T) {
	t.Parallel()
	all := userdata.Type()
	all.MostChecks = math.MaxInt
	every, compared := 8, 0
	if testing.Short() {
		every = 32
	}
	if os.Getenv("NODECONFIG_BUILT") != "" {
		every = 1
	}
	for i, c := range testkit.UserData().Cases(t) {
		config := withUnknownSelectors(c.Config)
		if i%every != 0 || config.Size() > 4096 {
			continue
		}
		some := userdata.Build(config).Problems
		if len(some) == 0 {
			continue
		}
		compared++
		if want := all.Build(config).Problems; !slices.EqualFunc(some, want, problem.Problem.Equal) {
			t.Errorf("%s: got %v, want %v", c.ID(), some, want)
		}
	}
	if compared == 0 {
		t.Error("no case has a problem that holds on every target")
	}
	t.Logf("compared %d cases", compared)
}

func BenchmarkUnknownSelectors(b *testing.B) {
	config := withUnknownSelectors(testkit.Config(b, userdata.Schema(), "labels: {'not a key': a}"))
	measure(b, "one error", config, false)
}
