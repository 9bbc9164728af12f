//go:build linux

// Package conformance has what the comparisons with the kubelet, kubeadm and containerd share.
package conformance

import (
	"cmp"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Samples is the range of samples to run: from NODECONFIG_FIRST, NODECONFIG_CASES of them or else usual.
// A recording takes five times the usual number.
func Samples(usual uint64) (first, count uint64) {
	if oracle.Recording() {
		return 0, 5 * usual
	}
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

// Dice makes the choices of one sample, which are the same on every run.
type Dice struct{ *rand.Rand }

// NewDice seeds them with the sample's number.
func NewDice(number uint64) Dice {
	return Dice{rand.New(rand.NewPCG(number, 2026))} //nolint:gosec // seeded on purpose
}

// Chance is true in that many of a hundred throws.
func (d Dice) Chance(percent int) bool { return d.IntN(100) < percent }

// Pick is one of the items.
func Pick[T any](d Dice, items []T) T { return items[d.IntN(len(items))] }

// From takes a value from a pool's first list, or with a chance from its second, which has doubtful ones.
// It is null if that list is empty.
func (d Dice) From(pool value.Value, doubtful int) value.Value {
	side := pool.Items[0]
	if d.Chance(doubtful) {
		side = pool.Items[1]
	}
	if side.IsEmpty() {
		return value.Value{}
	}
	return Pick(d, side.Items).Clone()
}
