//go:build linux

// Package kubeadm_test compares the provider's verdict on generated kubeadm settings with real kubeadms'.
package kubeadm_test

import (
	_ "embed"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/conformance"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
)

func TestMain(m *testing.M) { sandbox.Main(m, nil) }

//go:embed stricter.tsv
var stricterTable string

func TestKubeadmConformance(t *testing.T) {
	first, count := conformance.Samples(180)
	pools := loadPools(t)
	var tally conformance.Tally
	var verdicts conformance.Verdicts
	conformance.InParallel(first, count, func(number uint64) {
		s := generate(t, pools, number)
		if !conformance.Runs(s.version.Minor) {
			return
		}
		outcome, detail := judge(t, s)
		tally.Add(outcome, detail)
		verdicts.Add(s.config, outcome)
		if outcome.IsFault() {
			t.Errorf("sample %d, %s %s: %s\n  %s\n  %s %s %v", number, s.role, s.version, outcome, detail, s.asked.JSON(), problem.Clip(s.inputs.JSON()), s.flags)
		}
	})
	tally.Log(t)
	verdicts.Save(t, "kubeadm")
}

// A warning counts as a pass: what kubeadm refuses must be an error.
func judge(t *testing.T, s *sample) (outcome conformance.Outcome, detail string) {
	t.Helper()
	result := userdata.Build(s.config)
	errors, outputs := conformance.Errors(result.Problems), result.Outputs
	if len(errors) > 0 {
		outputs = userdata.Build(conformance.Unchecked(s.config)).Outputs
	}
	if outputs == nil {
		return conformance.NotRendered, ""
	}
	v := ask(t, s, outputs)
	switch {
	case len(errors) > 0 && v != verdict{}:
		return conformance.BothRefuse, ""
	case len(errors) > 0:
		return conformance.Refused(stricterTable, errors)
	case v.refusal != "":
		return conformance.Missed, v.refusal
	case v.difference != "":
		return conformance.Lost, v.difference
	}
	return conformance.BothAccept, ""
}
