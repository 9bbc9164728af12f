package setting

import (
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

type resolver struct {
	*Set
	overrides []problem.Pattern
	used      []bool
	// anyOverride is true while the list is not known: it may turn out to allow everything.
	anyOverride bool
}

// Resolve picks the entry that holds for each setting, and reports the conflicts that overrides
// does not allow. complete says that no source is still unknown, so an unused override is certain.
func (s *Set) Resolve(overrides value.Cursor, complete bool) {
	r := resolver{Set: s, anyOverride: overrides.HasUnknown()}
	var items []value.Cursor
	for item := range overrides.Each() {
		items = append(items, item)
		r.overrides = append(r.overrides, problem.NewPattern(item.Text))
	}
	r.used = make([]bool, len(items))
	r.resolve(&s.root, nil)
	for i, item := range items {
		if complete && !r.used[i] {
			s.Problems.Add(problem.OverrideUnused, item.At(),
				"%s names no setting that both this configuration and existing_user_data have. Remove it, or write it as a conflict message does.", item.Show())
		}
	}
}

// resolve settles n. above is an entry higher up that leaves no room for anything below it.
func (r *resolver) resolve(n *node, above *Entry) {
	winner := r.pick(n)
	if winner != nil && above != nil {
		winner = r.under(winner, above)
	}
	n.winner = winner
	if winner != nil {
		winner.Pending = winner.Rank != Existing
	}
	if len(n.children) == 0 {
		return
	}
	// An existing flag that replaces a map has its own keys below it, and new keys join them.
	if winner != nil && winner.Rank != Baseline && (!winner.clears() || winner.Rank == Input || !n.holdsExisting()) {
		above = winner
		if input := n.layers[Input]; input != nil {
			above = input
		}
	} else if input := n.layers[Input]; input != nil {
		above, n.winner, input.Pending = input, input, true
	}
	for _, child := range n.inOrder() {
		r.resolve(child, above)
	}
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
		allowed := r.allows(input)
		if !existing.Value.HasUnknown() && input.Is(existing.Value) {
			return existing
		}
		if !allowed && input.differs(existing) {
			r.conflictWithExisting(input, existing)
		}
		return input
	case input != nil:
		return input
	case existing != nil:
		return existing
	}
	return n.layers[Baseline]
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
	allowed := r.anyOverride
	for i, pattern := range r.overrides {
		if pattern.Matches(e.Name) || pattern.Matches(e.At) {
			allowed, r.used[i] = true, true
		}
	}
	return allowed
}

func (r *resolver) conflictWithExisting(input, existing *Entry) {
	r.conflict(input, existing, "Remove one of them, or add "+value.Str(input.Name.String()).JSON()+" to overrides to let this one win.")
}

func (s *Set) conflict(e, other *Entry, fix string) {
	if content := e.Value.Get("content"); content.MayBeSet() && other.Value.Get("content").MayBeSet() && !value.Equal(content, other.Value.Get("content")) {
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
