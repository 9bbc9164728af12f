//go:build linux

package conformance

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Runs reports whether this run judges the samples of a version. A recording is for those that `make test` lacks.
func Runs(minor int) bool {
	if oracle.Recording() {
		return slices.Contains(oracle.Built, minor)
	}
	return slices.Contains(oracle.Minors, minor)
}

// Verdicts collects what a real program said, for the tests that do not have that program.
type Verdicts struct {
	mu    sync.Mutex
	lines []string
}

// programSays is the program's verdict in each outcome that calls for the same from the provider.
var programSays = map[Outcome]string{BothAccept: "accept", FalseAlarm: "accept", BothRefuse: "refuse", Missed: "refuse", Lost: "refuse"}

// Add notes the verdict on one configuration.
func (v *Verdicts) Add(config value.Value, outcome Outcome) {
	line := value.MapOf(value.Fields{"config": testkit.WithoutNulls(config), "verdict": value.Str(programSays[outcome])})
	if config.Get("target").Text == "al2023" { // every sample has the same
		delete(line.Get("config").Fields, "cluster")
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if programSays[outcome] != "" {
		v.lines = append(v.lines, line.JSON()+"\n")
	}
}

// Save writes them under `make follow`.
func (v *Verdicts) Save(t *testing.T, name string) {
	t.Helper()
	if oracle.Recording() {
		oracle.Record(t, "internal/userdata/testdata/verdicts/"+name+".jsonl", strings.Join(slices.Sorted(slices.Values(v.lines)), ""))
	}
}
