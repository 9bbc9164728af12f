// Package measured has the tables that `make follow` writes from the real programs of each Kubernetes release.
package measured

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
)

// Open is the last version of what the newest measured release still has.
const Open = math.MaxInt

// Yes is the detail of a name that only has to exist.
const Yes = "yes"

// Span is a run of minor versions.
type Span struct{ First, Last int }

// Has reports whether a minor version is in the span.
func (s Span) Has(minor int) bool { return s.First <= minor && minor <= s.Last }

type fact struct {
	Span
	detail string
}

// Table gives a name one word of detail in each version that has it. A version past Newest has Newest's.
type Table struct {
	Newest int
	facts  map[string][]fact
}

const newestLine = "# newest\t"

// Read reads a table that Write made.
func Read(text string) Table {
	t := Table{facts: map[string][]fact{}}
	_, rest, _ := strings.Cut(text, newestLine)
	_, _ = fmt.Sscan(rest, &t.Newest) // a test requires it of every table
	for row := range shape.Rows(text) {
		f := fact{Span{Last: Open}, row[1]}
		f.First, _ = strconv.Atoi(row[2])
		if last, err := strconv.Atoi(row[3]); err == nil {
			f.Last = last
		}
		t.facts[row[0]] = append(t.facts[row[0]], f)
	}
	return t
}

// Get is a name's detail in one version, or empty if that version lacks the name.
func (t Table) Get(name string, minor int) string {
	for _, f := range t.facts[name] {
		if f.Has(minor) {
			return f.detail
		}
	}
	return ""
}

// Span runs from the first version that has a name to the last. ok is false if none has it.
func (t Table) Span(name string) (s Span, ok bool) {
	facts := t.facts[name]
	if facts == nil {
		return s, false
	}
	return Span{facts[0].First, facts[len(facts)-1].Last}, true
}

// Names yields what any version has, in no order.
func (t Table) Names() iter.Seq[string] { return maps.Keys(t.facts) }

// Column is the details of one version, by name.
type Column map[string]string

// Column is what one version has.
func (t Table) Column(minor int) Column {
	column := Column{}
	for name := range t.facts {
		if detail := t.Get(name, minor); detail != "" {
			column[name] = detail
		}
	}
	return column
}

// Write makes a table from the columns of a run of versions. about says what its names and details are.
func Write(about string, first int, columns []Column) string {
	names := Column{}
	for _, column := range columns {
		maps.Copy(names, column)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "# Written by `make follow`. Columns: %s; first and last minor version.\n%s%d\n", about, newestLine, first+len(columns)-1)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		for from, to := 0, 0; from < len(columns); from = to {
			detail := columns[from][name]
			for to < len(columns) && columns[to][name] == detail {
				to++
			}
			last := strconv.Itoa(first + to - 1)
			if to == len(columns) {
				last = "-"
			}
			if detail != "" {
				fmt.Fprintf(&b, "%s\t%s\t%d\t%s\n", name, detail, first+from, last)
			}
		}
	}
	return b.String()
}
