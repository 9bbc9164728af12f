package userdata_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// isAboutMore reports whether a problem is not about one setting alone: it is about the document's size, or a script
// block, or a command of at_boot, or one source that undoes another.
func isAboutMore(p problem.Problem) bool {
	isOfCode := slices.Contains([]*problem.Code{problem.SizeLimit, problem.SizeHeadroom, problem.OverrideUnused, problem.UnsetUnused, problem.Overwritten}, p.Code)
	return isOfCode || strings.Contains(p.Message(), "script[") || strings.Contains(p.Message(), "at_boot[")
}

// codesOf lists the codes that a rule may report with.
func codesOf(p problem.Problem) []*problem.Code {
	if flaw, isFlaw := p.Check.(problem.Flaw); isFlaw {
		return []*problem.Code{flaw.Error, flaw.Warning}
	}
	return []*problem.Code{p.Code}
}

// Each case in which a rule fires on an input is rendered with the checks off, and given back as existing data alone.
func TestEveryRuleHoldsForExistingDataToo(t *testing.T) {
	var off []string
	for _, code := range problem.Codes {
		if !code.Fixed {
			off = append(off, code.ID)
		}
	}
	exceptions, judged := testkit.YAML(t, testkit.ReadFile(t, "testdata/inputs-only.yaml")), 0
	for _, c := range testkit.UserData().Cases(t) {
		typed := userdata.Build(c.Config)
		if len(typed.Problems) == 0 || c.Config.HasUnknown() || typed.Config.Get("existing_user_data").IsKnown() || typed.Config.Get("route").IsTrue() {
			continue
		}
		rendered := userdata.Build(ignoring(c.Config, off...)).Outputs["rendered"]
		if rendered.Text == "" {
			continue
		}
		alone := value.MapOf(value.Fields{"existing_user_data": rendered})
		for _, path := range []string{"target", "ami_type", "kubernetes_version", "bootstrapped_by", "runtime.containerd_version", "bottlerocket.version", "talos"} {
			if v := typed.Config.Get(strings.Split(path, ".")...); v.IsKnown() {
				alone.Put(v, strings.Split(path, ".")...)
			}
		}
		found := userdata.Build(alone).Problems
		for _, p := range slices.DeleteFunc(typed.Problems, isAboutMore) {
			// The provider leaves out some of what it refuses.
			without := typed.Config.Replace(value.Value{}, p.Path.Attributes()[:min(2, len(p.Path.Attributes()))]...)
			if userdata.Build(ignoring(without, off...)).Outputs["rendered"].Text == rendered.Text {
				continue
			}
			judged++
			isException := func(piece string) bool { return strings.Contains(p.Message(), piece) }
			isFound := slices.ContainsFunc(found, func(other problem.Problem) bool {
				return slices.Contains(codesOf(p), other.Code) || slices.Contains(codesOf(other), p.Code) || (!other.Warning && other.Path.IsInExistingData())
			})
			if !isFound && !slices.ContainsFunc(exceptions.Keys(), isException) {
				t.Errorf("%s: existing data gets no %s", c.ID(), p)
			}
		}
	}
	if t.Logf("%d problems were judged", judged); judged < 400 {
		t.Error("too few were judged")
	}
}
