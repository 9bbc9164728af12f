//go:build linux

// Package measure_test reads the facts of each Kubernetes release from its real programs, and compares them with
// the provider's tables. Under `make follow` it writes those.
package measure_test

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/measured"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestMain(m *testing.M) { sandbox.Main(m, nil) }

func readTable(t *testing.T, place string) measured.Table {
	t.Helper()
	return measured.Read(testkit.ReadFile(t, filepath.Join(sandbox.Root(), place)))
}

// measure takes a column from each release, for the table at a place in the checkout.
func measure(t *testing.T, place, about string, column func(minor int) measured.Column) {
	t.Helper()
	var columns []measured.Column
	for _, minor := range oracle.Minors {
		columns = append(columns, column(minor))
	}
	if oracle.Recording() {
		oracle.Record(t, place, measured.Write(about, oracle.Minors[0], columns))
		return
	}
	table := readTable(t, place)
	if newest := slices.Max(oracle.All); table.Newest != newest {
		t.Errorf("%s ends at 1.%d, not 1.%d; run make follow", place, table.Newest, newest)
	}
	for i, minor := range oracle.Minors {
		names := table.Column(minor)
		maps.Copy(names, columns[i])
		for name := range names {
			if have, found := table.Get(name, minor), columns[i][name]; have != found {
				t.Errorf("%s gives %s %q in 1.%d, and it is %q; run make follow", place, name, have, minor, found)
			}
		}
	}
}

// accepted lists the candidates that a program takes. It is given those that are left until refused names none of them.
func accepted(candidates []string, refused func(left []string) []string) []string {
	left := slices.Compact(slices.Sorted(slices.Values(candidates)))
	for count := -1; count != len(left); {
		count = len(left)
		names := refused(left)
		left = slices.DeleteFunc(left, func(name string) bool { return slices.Contains(names, name) })
	}
	return left
}

// captures lists what the first group of a pattern matches.
func captures(pattern, text string) []string {
	var found []string
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, m[1])
	}
	return found
}
