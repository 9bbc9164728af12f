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

// listed finds a problem's row in a stricter.tsv. reason is empty if it has none.
func listed(table string, p problem.Problem) (reason string, works bool) {
	for line := range strings.Lines(table) {
		if cells := strings.Split(strings.TrimSpace(line), "\t"); cells[0] == p.Code.ID && regexp.MustCompile(cells[1]).MatchString(p.Message()) {
			return cells[0] + ": " + cells[2], cells[3] == "works"
		}
	}
	return "", false
}

// Refused judges a sample that the provider refuses, and that the program starts with on the test's node. If the table lists
// every error, detail is the reason for one that would fail the node, or else for the last. Otherwise it is the error that it lacks.
func Refused(table string, errors []problem.Problem) (outcome Outcome, detail string) {
	for _, p := range errors {
		switch reason, works := listed(table, p); {
		case reason == "":
			return FalseAlarm, p.String()
		case !works:
			outcome, detail = FailsLater, reason
		case outcome != FailsLater:
			outcome, detail = Stricter, reason
		}
	}
	return outcome, detail
}

// ExistingAlone takes from a configuration the inputs at some paths, so that the node gets only its existing data.
func ExistingAlone(config value.Value, inputs ...string) value.Value {
	for _, input := range inputs {
		config = config.Replace(value.Value{}, input)
	}
	return config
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

// WarnsOfExisting reports whether a problem is a warning of a flaw that the existing data has.
func WarnsOfExisting(problems []problem.Problem) bool {
	return slices.ContainsFunc(problems, func(p problem.Problem) bool { return p.Warning && !problem.IsAdvice(p.Check) })
}
