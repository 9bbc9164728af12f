package setting

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Policy is what a merge needs beside its entries.
type Policy struct {
	// Overrides is the list of inputs that may win over the existing data.
	Overrides value.Cursor
	// NeedsNothing, if not nil, picks the inputs for which a target has nothing to render.
	NeedsNothing func(*Entry) bool
	// LeavesToParty, if not nil, picks those that another party carries.
	LeavesToParty func(*Entry) bool
}

type resolver struct {
	*Set
	Policy
	patterns            problem.Patterns
	used                map[problem.Pattern]bool
	overridesAreUnknown bool
}

// Resolve picks the entry that holds for each setting, and reports the conflicts that the overrides do not allow.
func (s *Set) Resolve(policy Policy) {
	r := resolver{Set: s, Policy: policy, overridesAreUnknown: policy.Overrides.HasUnknown(), used: map[problem.Pattern]bool{}}
	var items []value.Cursor
	for item := range policy.Overrides.Each() {
		if item.IsKnown() {
			items = append(items, item)
			r.patterns.Add(problem.NewPattern(item.Text))
		}
	}
	r.resolve(&s.root, nil, false)
	s.resolved = true
	if len(items) == 0 || s.MaySetUnder() { // a source that is not known may have the setting
		return
	}
	for _, item := range items {
		if !r.used[problem.NewPattern(item.Text)] {
			s.Problems.Add(problem.OverrideUnused, item.At(),
				"%s names no setting that both this configuration and existing_user_data have. Remove it, or write it as a conflict message does.", item.Show())
		}
	}
}

// resolve settles n. above is an entry higher up that leaves no room for anything below it, and
// unknown says that an unknown input may set n.
func (r *resolver) resolve(n *node, above *Entry, unknown bool) {
	unknown = unknown || n.unknown
	winner := r.pick(n)
	if winner != nil && above != nil {
		winner = r.under(winner, above)
	}
	if len(n.children) > 0 {
		if input := n.layers[Input]; n.givesAll(winner) {
			above = cmp.Or(input, winner)
		} else if input != nil {
			above, winner = input, input
		}
	}
	if winner != nil && (!unknown || !r.mayLose(winner, n)) {
		n.winner = winner
		winner.state = r.stateOf(winner, n)
	}
	for _, child := range n.inOrder() {
		r.resolve(child, above, unknown)
	}
}

// givesAll reports whether an entry gives the whole value of a key that has others below it.
func (n *node) givesAll(e *Entry) bool {
	if e == nil || e.Rank == Baseline {
		return false
	}
	// An existing flag that replaces a map has its own keys below it, and new keys join them.
	isMapFlag := e.Rank == Existing && e.clears() && n.holdsExisting()
	return !isMapFlag
}

// mayLose reports whether an unknown input could take the place of an entry without a conflict.
func (r *resolver) mayLose(e *Entry, n *node) bool {
	switch {
	case n.layers[Input] != nil:
		return false
	case e.Rank == Baseline:
		return true
	}
	hasOverrides := !r.patterns.IsEmpty() || r.overridesAreUnknown
	return hasOverrides || e.Value.HasUnknown()
}

func (r *resolver) stateOf(e *Entry, n *node) state {
	if e.Rank == Existing {
		if (e.Dormant || r.RendersRepeats) && n.layers[Input] != nil {
			return pending
		}
		return inPlace
	}
	mayAgree := e.Value.HasUnknown() && n.layers[Existing] != nil
	switch {
	case r.existingUnknown || mayAgree:
		return undecided
	case r.NeedsNothing != nil && r.NeedsNothing(e):
		return inPlace
	case r.LeavesToParty != nil && r.LeavesToParty(e):
		return routed
	}
	return pending
}

func (n *node) holdsExisting() bool {
	for _, child := range n.children {
		if child.layers[Existing] != nil {
			return true
		}
	}
	return false
}

func (r *resolver) pick(n *node) *Entry {
	input, existing := n.layers[Input], n.layers[Existing]
	switch {
	case input != nil && existing != nil:
		return r.pickBetween(input, existing)
	case input != nil:
		return input
	case existing != nil:
		return existing
	}
	return n.layers[Baseline]
}

// pickBetween settles a setting that both an input and the existing data give.
func (r *resolver) pickBetween(input, existing *Entry) *Entry {
	allowed := r.allows(input)
	if !existing.Value.HasUnknown() && input.Is(existing.Value) {
		if input.Show == Masked || input.Show == Whole { // the input knows whether this text is a secret
			existing.Show = input.Show
		}
		existing.repeatedAt = input.At
		return existing
	}
	if !input.differs(existing) {
		return input
	}
	switch {
	case existing.Value.ComesAtBoot() && !input.Value.ComesAtBoot():
		input.Report(r.Problems, problem.Conflict, "%s gets %s from a command of at_boot, which would still have to succeed. "+
			"Remove one of them, or override that command in at_boot.", existing.At, input.Name)
	case !allowed:
		r.conflictWithExisting(input, existing)
	}
	return input
}

// under settles an entry inside a value that another entry gives whole.
func (r *resolver) under(part, whole *Entry) *Entry {
	switch {
	case part.Rank == Baseline:
		return nil
	case whole.Value.IsUnknown():
		return part
	case part.Rank == Input && whole.Rank == Input:
		r.conflict(part, whole, "Remove one of them.")
	case part.Rank == Input && !r.allows(part):
		r.conflictWithExisting(part, whole)
	case whole.Rank == Input && part.Rank == Existing:
		if !r.allows(whole) {
			r.conflictWithExisting(whole, part)
		}
		return nil
	}
	return part
}

func (r *resolver) allows(e *Entry) bool {
	matching := slices.Concat(r.patterns.Matching(e.Name), r.patterns.Matching(e.At))
	for _, pattern := range matching {
		r.used[pattern] = true
	}
	return len(matching) > 0 || r.overridesAreUnknown // those may turn out to allow everything
}

func (r *resolver) conflictWithExisting(input, existing *Entry) {
	r.conflict(input, existing, "Remove one of them, or add "+value.Str(input.Name.String()).JSON()+" to overrides to let this one win.")
}

func (s *Set) conflict(e, other *Entry, fix string) {
	content, otherContent := e.Value.Get("content"), other.Value.Get("content")
	if content.IsKnown() && otherContent.IsKnown() && !value.Equal(content, otherContent) {
		name := e.Name.String()
		if !strings.Contains(name, strconv.Quote(e.Leaf())) { // a file that an input stands for
			name += ", written to " + e.Leaf() + ","
		}
		e.Report(s.Problems, problem.Conflict, "%s has other content here than in %s. %s", name, other.At, fix)
		return
	}
	// The side that is shown less decides, since the two values may be much alike.
	a, b := *e, *other
	if a.Show == Masked || b.Show == Masked {
		a.Show, b.Show = Masked, Masked
	} else if a.Show == Digest || b.Show == Digest {
		a.Show, b.Show = Digest, Digest
	}
	theirs := b.Text()
	if len(other.Key) != len(e.Key) {
		theirs = other.Name.String() + " = " + theirs
	}
	e.Report(s.Problems, problem.Conflict, "%s is %s here, and %s in %s. %s", e.Name, a.Text(), theirs, other.At, fix)
}
