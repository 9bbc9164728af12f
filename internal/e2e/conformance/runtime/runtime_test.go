//go:build linux

// Package runtime_test compares the provider's verdict on generated runtime settings with real containerds'.
package runtime_test

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/conformance"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestMain(m *testing.M) { sandbox.Main(m, nil) }

//go:embed stricter.tsv
var stricterTable string

// The outcomes. The last three are faults.
const (
	bothAccept  = "both accept, and the values hold"
	bothRefuse  = "both refuse"
	warned      = "passed with a warning, and this node fails or loses a setting"
	warnedOnly  = "passed with a warning, and this node works"
	stricter    = "refused on purpose, though containerd starts"
	notRendered = "refused by a check that cannot be switched off, so containerd was not asked"
	missed      = "FAULT: passed, but containerd refuses"
	falseAlarm  = "FAULT: refused, but containerd accepts and honours it"
	lost        = "FAULT: passed, but containerd's value differs"
)

// What was asked beside the config.
const (
	pulls      = "(samples with a pull)"
	containers = "(samples with a container)"
)

func TestContainerdConformance(t *testing.T) {
	first, count := conformance.Samples(130)
	var mu sync.Mutex
	counts := map[string]int{missed: 0, falseAlarm: 0, lost: 0}
	t.Run("samples", func(t *testing.T) {
		for number := first; number < first+count; number++ {
			t.Run(fmt.Sprint(number), func(t *testing.T) {
				t.Parallel()
				s := generate(t, number)
				outcome, v, problems := judge(t, s)
				if strings.HasPrefix(outcome, "FAULT") {
					delete(s.config.Fields, "cluster")
					t.Errorf("%s on containerd %s: %s\n%s%s\n%v\n%s", s.target, s.release, outcome, v.refusal, v.difference, problems, s.config.JSON())
				}
				mu.Lock()
				defer mu.Unlock()
				for name, holds := range map[string]bool{outcome: true, pulls: v.pulled, containers: v.ranContainer} {
					if holds {
						counts[name]++
					}
				}
			})
		}
	})
	for _, outcome := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%5d  %s", counts[outcome], outcome)
	}
	if eighth := int(count / 8); count >= 100 && (min(counts[bothAccept], counts[bothRefuse], counts[pulls]) < eighth || counts[containers] == 0) {
		t.Error("the samples lean too far to one side")
	}
}

func judge(t *testing.T, s *sample) (outcome string, v verdict, problems []problem.Problem) {
	t.Helper()
	suite := testkit.UserData()
	if s.target == "usernetes" {
		suite = testkit.Usernetes()
	}
	config := testkit.Typed(t, suite.Block.Type(), s.config)
	result := suite.Build(config)
	errors, outputs := conformance.Errors(result.Problems), result.Outputs
	if len(errors) > 0 {
		outputs = suite.Build(conformance.Unchecked(config)).Outputs
	}
	if outputs == nil {
		return notRendered, v, errors
	}
	v = ask(t, s, value.MapOf(outputs))
	works := v.refusal == "" && v.difference == ""
	isUnlisted := func(p problem.Problem) bool { return !conformance.IsListed(stricterTable, p) }
	switch {
	case len(errors) > 0 && !works:
		outcome = bothRefuse
	case slices.ContainsFunc(errors, isUnlisted):
		outcome = falseAlarm
	case len(errors) > 0:
		outcome = stricter
	case len(result.Problems) > 0 && works:
		outcome = warnedOnly
	case len(result.Problems) > 0:
		outcome = warned
	case works:
		outcome = bothAccept
	case v.refusal != "":
		outcome = missed
	default:
		outcome = lost
	}
	return outcome, v, result.Problems
}
