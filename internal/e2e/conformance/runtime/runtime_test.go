//go:build linux

// Package runtime_test compares the provider's verdict on generated runtime settings with real containerds'.
package runtime_test

import (
	_ "embed"
	"fmt"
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
	// These count what was asked beside the config.
	pulls      conformance.Outcome = "(samples with a pull)"
	containers conformance.Outcome = "(samples with a container)"
)

func TestContainerdConformance(t *testing.T) {
	first, count := conformance.Samples(130)
	tally := judgeAll(t, first, count, func(t *testing.T, number uint64) *sample {
		t.Helper()
		return generate(t, number, nodes[number%uint64(len(nodes))])
	})
	if count >= 100 && tally.Count(containers) == 0 {
		t.Error("no sample started a container")
	}
}

func judgeAll(t *testing.T, first, count uint64, sampleOf func(*testing.T, uint64) *sample) *conformance.Tally {
	t.Helper()
	var tally conformance.Tally
	t.Run("samples", func(t *testing.T) {
		for number := first; number < first+count; number++ {
			t.Run(fmt.Sprint(number), func(t *testing.T) {
				t.Parallel()
				s := sampleOf(t, number)
				outcome, reason, v, problems := judge(t, s)
				if outcome.IsFault() {
					delete(s.config.Fields, "cluster")
					t.Errorf("%s on containerd %s: %s\n%s%s%s\n%v\n%s", s.target, s.release, outcome, v.refusal, v.difference, v.existingLoss, problems, s.config.JSON())
				}
				for name, holds := range map[conformance.Outcome]bool{outcome: true, pulls: v.pulled, containers: v.ranContainer} {
					if holds {
						tally.Add(name, reason)
					}
				}
			})
		}
	})
	tally.Log(t, pulls)
	return &tally
}

func judge(t *testing.T, s *sample) (outcome conformance.Outcome, reason string, v verdict, problems []problem.Problem) {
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
		return conformance.NotRendered, "", v, errors
	}
	v = ask(t, s, value.MapOf(outputs))
	isWarned := conformance.WarnsOfExisting(result.Problems)
	switch {
	case len(errors) > 0 && v.refusal+v.difference+v.existingLoss != "":
		outcome = conformance.BothRefuse
	case len(errors) > 0:
		outcome, reason = conformance.Refused(stricterTable, errors)
	case v.refusal != "" && isWarned && failsAlone(t, s, config):
		outcome = conformance.ExistingFails
	case v.refusal != "":
		outcome = conformance.Missed
	case v.difference != "" || (v.existingLoss != "" && !isWarned):
		outcome = conformance.Lost
	case v.existingLoss != "":
		outcome = conformance.ExistingLoses
	default:
		outcome = conformance.BothAccept
	}
	return outcome, reason, v, result.Problems
}

// failsAlone reports whether a node with the same containerd fails on the existing data with nothing added.
func failsAlone(t *testing.T, s *sample, config value.Value) bool {
	t.Helper()
	alone := conformance.Unchecked(conformance.ExistingAlone(config, "runtime", "file", "al2023"))
	bare := &sample{target: s.target, release: s.release, minor: s.minor}
	return ask(t, bare, testkit.Outputs(t, testkit.UserData().Build(alone))).refusal != ""
}
