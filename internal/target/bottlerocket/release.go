package bottlerocket

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// release is a Bottlerocket version. The zero release is one that the user did not give, and counts as recent.
type release [3]int

const (
	// lastInTable is the last release whose keys are all in settings.tsv, and pastTable the next one.
	lastInTable = "1.64"
	pastTable   = "1.65.0"
)

var releasePattern = regexp.MustCompile(`^v?(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?(?:-\w+)?\??$`)

// Each rule changes at one release, so what holds for the first, the last and none holds for all.
var releaseSelector = pipeline.Selector{
	Path:      []string{name, "version"},
	IsVersion: true,
	IsValid: func(c value.Cursor, problems *problem.List) bool {
		_, ok := parseRelease(c.Text)
		if !ok {
			problems.Add(problem.ValueUnusable, c.At(), `%s is not a Bottlerocket release such as "1.54.0".`, c.Show())
		}
		return ok
	},
	Choices: func(value.Value) []value.Value { return []value.Value{{}, value.Str("9999.0.0"), value.Str("0.0.1")} },
}

func parseRelease(text string) (r release, ok bool) {
	m := releasePattern.FindStringSubmatch(text)
	for i := 0; m != nil && i < len(r); i++ {
		r[i], _ = strconv.Atoi(m[i+1])
	}
	return r, m != nil
}

func (r release) String() string { return fmt.Sprintf("%d.%d.%d", r[0], r[1], r[2]) }

func (r release) before(text string) bool {
	other, _ := parseRelease(text)
	return r != release{} && slices.Compare(r[:], other[:]) < 0
}

// isPastTable reports whether the release may have keys that the table lacks.
func (r release) isPastTable() bool { return r != release{} && !r.before(pastTable) }
