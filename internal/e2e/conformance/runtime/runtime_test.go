//go:build linux

// Package runtime_test compares the provider's verdict on generated runtime settings with real containerds'.
package runtime_test

import (
	_ "embed"
	"fmt"
	"slices"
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

const (
	warned     conformance.Outcome = "passed with a warning, and this node fails or loses a setting"
	warnedOnly conformance.Outcome = "passed with a warning, and this node works"
	// These count what was asked beside the config.
	pulls      conformance.Outcome = "(samples with a pull)"
	containers conformance.Outcome = "(samples with a container)"
)

func TestContainerdConformance(t *testing.T) {
	first, count := conformance.Samples(130)
	var tally conformance.Tally
	t.Run("samples", func(t *testing.T) {
		for number := first; number < first+count; number++ {
			t.Run(fmt.Sprint(number), func(t *testing.T) {
				t.Parallel()
				s := generate(t, number)
				outcome, v, problems := judge(t, s)
				if outcome.IsFault() {
					delete(s.config.Fields, "cluster")
					t.Errorf("%s on containerd %s: %s\n%s%s\n%v\n%s", s.target, s.release, outcome, v.refusal, v.difference, problems, s.config.JSON())
				}
				for name, holds := range map[conformance.Outcome]bool{outcome: true, pulls: v.pulled, containers: v.ranContainer} {
					if holds {
						tally.Add(name)
					}
				}
			})
		}
	})
	tally.Log(t, pulls)
	if count >= 100 && tally.Count(containers) == 0 {
		t.Error("no sample started a container")
	}
}

func judge(t *testing.T, s *sample) (outcome conformance.Outcome, v verdict, problems []problem.Problem) {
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
		return conformance.NotRendered, v, errors
	}
	v = ask(t, s, value.MapOf(outputs))
	works := v.refusal == "" && v.difference == ""
	isUnlisted := func(p problem.Problem) bool { return !conformance.IsListed(stricterTable, p) }
	switch {
	case len(errors) > 0 && !works:
		outcome = conformance.BothRefuse
	case slices.ContainsFunc(errors, isUnlisted):
		outcome = conformance.FalseAlarm
	case len(errors) > 0:
		outcome = conformance.Stricter
	case len(result.Problems) > 0 && works:
		outcome = warnedOnly
	case len(result.Problems) > 0:
		outcome = warned
	case works:
		outcome = conformance.BothAccept
	case v.refusal != "":
		outcome = conformance.Missed
	default:
		outcome = conformance.Lost
	}
	return outcome, v, result.Problems
}
