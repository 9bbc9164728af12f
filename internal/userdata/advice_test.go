package userdata_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
)

// advised is every input of every target's block, as each other target answers it.
func advised(t *testing.T, targets []target.Target, test func(input string, to *target.Target, advice string)) {
	t.Helper()
	for _, from := range targets {
		for input := range from.Block.Type().Fields {
			for _, to := range targets {
				if to.Block.Name != from.Block.Name {
					test(from.Block.Name+"."+input, &to, to.AdviceOn(from.SubjectOf(input)))
				}
			}
		}
	}
}

func TestAdviceNamesOnlyWhatTheTargetTakes(t *testing.T) {
	inputs := userdata.Schema().Type()
	named := regexp.MustCompile(`(?:^| )(` + strings.Join(slices.Collect(maps.Keys(inputs.Fields)), "|") + `)\.([a-z_]+)`)
	advised(t, userdata.Targets(), func(input string, to *target.Target, advice string) {
		if advice == "" {
			t.Errorf("nothing replaces %s on %s", input, to.Block.Name)
		}
		for _, m := range named.FindAllStringSubmatch(advice, -1) {
			_, exists := inputs.Fields[m[1]].Fields[m[2]]
			isTaken := m[1] == to.Block.Name || to.Honours(node.Self, m[1]+"."+m[2])
			if !exists || !isTaken {
				t.Errorf("%s cannot take %s.%s, which is advised for %s", to.Block.Name, m[1], m[2], input)
			}
		}
	})
}

func TestOnlyEKSTargetsAdviseOnEKS(t *testing.T) {
	advised(t, append(slices.Clone(userdata.Targets()), trialTarget()), func(input string, to *target.Target, advice string) {
		isOnEKS := to.Support[node.EKS] != nil
		if !isOnEKS && (strings.Contains(advice, "EKS") || strings.Contains(advice, "IAM")) {
			t.Errorf("%s answers %s with %q", to.Block.Name, input, advice)
		}
	})
}
