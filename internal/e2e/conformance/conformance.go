// Package conformance has what the comparisons with the kubelet and with containerd share.
package conformance

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Samples is the range of samples to run: from NODECONFIG_FIRST, NODECONFIG_CASES of them or else usual.
func Samples(usual uint64) (first, count uint64) {
	first, _ = strconv.ParseUint(os.Getenv("NODECONFIG_FIRST"), 10, 64)
	count, _ = strconv.ParseUint(os.Getenv("NODECONFIG_CASES"), 10, 64)
	return first, cmp.Or(count, usual)
}

// Errors leaves out the warnings.
func Errors(problems []problem.Problem) []problem.Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(p problem.Problem) bool { return p.Warning })
}

// Unchecked switches off every check that can be, to see what the real program would have said.
func Unchecked(config value.Value) value.Value {
	var codes []string
	for _, code := range problem.Codes {
		if !code.Fixed {
			codes = append(codes, code.ID)
		}
	}
	return testkit.Merge(config, value.MapOf(value.Fields{"ignore_checks": value.Strings(codes...)}))
}

// IsListed reports whether a table has a problem. Its columns are a code, a pattern for the message, and a reason.
func IsListed(table string, p problem.Problem) bool {
	for line := range strings.Lines(table) {
		if cells := strings.Split(line, "\t"); cells[0] == p.Code.ID && regexp.MustCompile(cells[1]).MatchString(p.Message()) {
			return true
		}
	}
	return false
}
