package userdata_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func ignoring(config value.Value, entries ...string) value.Value {
	return config.Replace(value.Strings(append(config.Get("ignore_checks").Texts(), entries...)...), "ignore_checks")
}

func TestTheFunctionsGiveTheDataSourcesVerdict(t *testing.T) {
	for _, c := range testkit.UserData().Cases(t) {
		passes := userdata.Build(c.Config).Outputs != nil
		if (userdata.Render(c.Config).Outputs != nil) != passes || userdata.Check(c.Config)["ok"].IsFalse() == passes {
			t.Errorf("%s: the data source passes: %t, and a function says otherwise", c.ID(), passes)
		}
	}
}

func TestIgnoringAdviceHidesNoCertainFailure(t *testing.T) {
	var advice []string
	for _, code := range problem.Codes {
		if code.Warning {
			advice = append(advice, code.ID)
		}
	}
	for _, suite := range testkit.Suites() {
		for _, c := range suite.Cases(t) {
			if c.Config.Get("strict").IsTrue() || c.Config.Get("ignore_checks").HasUnknown() {
				continue
			}
			left := suite.Build(ignoring(c.Config, advice...)).Problems
			for _, p := range suite.Build(c.Config).Problems {
				if isCertain := !p.Warning && p.Accept == ""; isCertain && !slices.ContainsFunc(left, p.Equal) {
					t.Errorf("%s: ignoring advice hides %s", c.ID(), p)
				}
			}
		}
	}
}

func TestADoubtEndsWithWhatAcceptsIt(t *testing.T) {
	doubted := map[*problem.Code]bool{}
	for _, suite := range testkit.Suites() {
		for _, c := range suite.Cases(t) {
			for _, p := range suite.Build(c.Config).Problems {
				if p.Accept == "" {
					continue
				}
				doubted[p.Code] = true
				if !strings.HasSuffix(p.Message(), strconv.Quote(p.Accept)) || !strings.HasPrefix(p.Accept, p.Code.ID+":") {
					t.Errorf("%s: %s does not end with its code and path", c.ID(), p)
				}
				if slices.ContainsFunc(suite.Build(ignoring(c.Config, p.Accept)).Problems, p.Equal) {
					t.Errorf("%s: %q does not accept %s", c.ID(), p.Accept, p)
				}
			}
		}
	}
	for _, code := range problem.Codes {
		if code.HasDoubts != doubted[code] {
			t.Errorf("%s has doubts by the docs: %t, and in the cases: %t", code.ID, code.HasDoubts, doubted[code])
		}
	}
}
