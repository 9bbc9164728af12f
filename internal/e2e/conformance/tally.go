//go:build linux

package conformance

import (
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Outcome is how the provider's verdict on a sample compares with the real program's.
type Outcome string

// The outcomes that every comparison has. A warning counts as a pass. The last three are faults.
const (
	BothAccept    Outcome = "both accept, and the values hold"
	BothRefuse    Outcome = "both refuse"
	Stricter      Outcome = "refused on purpose, though it works on this node"
	FailsLater    Outcome = "refused, and the program starts, but the node would fail or lose the setting later"
	NotRendered   Outcome = "refused by a check that cannot be switched off, so the program was not asked"
	ExistingLoses Outcome = "passed with a warning, and only the existing data loses a setting of its own"
	ExistingFails Outcome = "passed with a warning, and the existing data fails on this node with nothing added too"
	Missed        Outcome = "FAULT: passed, but the program refuses"
	FalseAlarm    Outcome = "FAULT: refused, but the program accepts and honours it"
	Lost          Outcome = "FAULT: passed, but the program's value differs"
)

// IsFault reports whether the provider was wrong.
func (o Outcome) IsFault() bool { return strings.HasPrefix(string(o), "FAULT") }

// Tally counts outcomes. The zero value is ready, and safe for parallel use.
type Tally struct {
	mu     sync.Mutex
	counts map[Outcome]int
	// reasons counts the samples that are refused on purpose.
	reasons map[string]int
}

// Add counts one. detail is the reason for a sample that is refused on purpose.
func (y *Tally) Add(o Outcome, detail string) {
	y.mu.Lock()
	defer y.mu.Unlock()
	if y.counts == nil {
		y.counts = map[Outcome]int{Missed: 0, FalseAlarm: 0, Lost: 0}
		y.reasons = map[string]int{}
	}
	y.counts[o]++
	if o == Stricter || o == FailsLater {
		y.reasons[detail]++
	}
}

// Count is how many had an outcome, once all are in.
func (y *Tally) Count(o Outcome) int { return y.counts[o] }

// Log prints the counts. In a run of some size, each of the common outcomes must be a tenth of the first two.
func (y *Tally) Log(t *testing.T, common ...Outcome) {
	t.Helper()
	for _, o := range slices.Sorted(maps.Keys(y.counts)) {
		t.Logf("%5d  %s", y.counts[o], o)
	}
	for _, reason := range slices.Sorted(maps.Keys(y.reasons)) {
		t.Logf("%5d    refused on purpose by %s", y.reasons[reason], reason)
	}
	t.Logf("%5d  IN ALL: the plan passed, and the node failed or lost a setting", y.counts[Missed]+y.counts[Lost]+y.counts[ExistingLoses]+y.counts[ExistingFails])
	t.Logf("%5d  IN ALL: refused, and it works", y.counts[FalseAlarm]+y.counts[Stricter])
	agreed := y.counts[BothAccept] + y.counts[BothRefuse]
	for _, o := range append(common, BothAccept, BothRefuse) {
		if agreed >= 50 && y.counts[o] < agreed/10 {
			t.Errorf("too few samples have this: %s", o)
		}
	}
}

// InParallel runs a job for each of count numbers, and waits for them.
func InParallel(first, count uint64, job func(number uint64)) {
	var wg sync.WaitGroup
	turns := make(chan struct{}, runtime.NumCPU()+1)
	for number := first; number < first+count; number++ {
		turns <- struct{}{}
		wg.Go(func() {
			defer func() { <-turns }()
			job(number)
		})
	}
	wg.Wait()
}
