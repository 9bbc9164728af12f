package setting

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

type node struct {
	name     string
	layers   [Input + 1]*Entry
	winner   *Entry
	children map[string]*node
	// sorted is the children in key order. It is made when it is first needed.
	sorted []*node
	// unknown and unreadable mark that a source may set anything at or below this key: one that is
	// not known until apply, and one that never will be.
	unknown, unreadable bool
}

// Set holds the entries of all sources. Add them, call Resolve once, then read. After that nothing changes it.
type Set struct {
	Problems *problem.List
	// RendersRepeats makes an input pending even if the existing data has the same value.
	RendersRepeats bool
	root           node
	added          int
	// existingUnknown is true while the existing data itself is not known.
	existingUnknown bool
	resolved        bool
	// source is the Source of the entries that are being added.
	source string
}

// make is the way to every change.
func (s *Set) make(key Key) *node {
	if s.resolved {
		panic("a setting was added after the merge: " + strings.Join(key, "/"))
	}
	n := &s.root
	for _, k := range key {
		n = n.child(k)
	}
	return n
}

// child makes the child if there is none.
func (n *node) child(name string) *node {
	child := n.children[name]
	if child == nil {
		if n.children == nil {
			n.children = map[string]*node{}
		}
		child = &node{name: name}
		n.children[name] = child
	}
	return child
}

// absent is what find returns for a key that no source has. Nothing writes to it.
var absent node

func (s *Set) find(key Key) *node {
	n := &s.root
	for _, k := range key {
		n = n.children[k]
		if n == nil {
			return &absent
		}
	}
	return n
}

func (n *node) inOrder() []*node {
	if len(n.sorted) != len(n.children) {
		n.sorted = make([]*node, 0, len(n.children))
		for _, child := range n.children {
			n.sorted = append(n.sorted, child)
		}
		slices.SortFunc(n.sorted, func(a, b *node) int { return strings.Compare(a.name, b.name) })
	}
	return n.sorted
}

func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.inOrder() {
		child.walk(visit)
	}
}

// Add records an entry. Existing entries must come in the order in which the node applies them.
func (s *Set) Add(e Entry) {
	// An existing value is unknown if a script works it out at boot. That one is certain to be there.
	if mayBeNull := e.Value.IsUnknown() && e.Rank != Existing && !e.Required; mayBeNull {
		s.AddUnknown(e.Key...)
		return
	}
	s.added++
	e.order = s.added
	e.Source = s.source
	n := s.make(e.Key)
	old := n.layers[e.Rank]
	if old == nil {
		n.layers[e.Rank] = &e
		return
	}
	switch {
	case e.Rank == Existing:
		if e.differs(old) {
			s.shadowed(old, e.At)
		}
	case e.differs(old):
		s.conflict(&e, old, "Remove one of them.")
		return
	case !old.Value.HasUnknown():
		old.FromFlag = old.FromFlag || e.FromFlag
		return
	}
	n.layers[e.Rank] = &e
}

// ReadFrom runs read, and gives each entry that it adds a Source.
func (s *Set) ReadFrom(source string, read func()) {
	s.source = source
	read()
	s.source = ""
}

// Replace adds existing entries that take the place of everything under key, as a list or a flag does.
func (s *Set) Replace(key Key, by *problem.Path, entries ...Entry) {
	kept := map[*node]bool{}
	for _, e := range entries {
		kept[s.make(e.Key)] = true
	}
	s.make(key).walk(func(n *node) {
		if old := n.layers[Existing]; old != nil && !kept[n] {
			if !old.clears() {
				s.shadowed(old, by)
			}
			n.layers[Existing] = nil
		}
	})
	for _, e := range entries {
		s.Add(e)
	}
}

func (s *Set) shadowed(old *Entry, by *problem.Path) {
	old.Report(s.Problems, problem.Shadowed, "%s is %s here, but %s replaces it on the node.", old.Name, old.Text(), by)
}

// Has reports whether a source of one rank has given key so far.
func (s *Set) Has(rank Rank, key Key) bool { return s.find(key).layers[rank] != nil }

// Given is the value that the highest rank has given key so far, for a reader whose work depends on
// another setting. It is unknown if a source that is not known yet may decide it.
func (s *Set) Given(key ...string) value.Value {
	n := s.find(key)
	if e := n.layers[Input]; e != nil {
		return e.Value
	}
	if s.above(key, (*node).isUnknown) {
		return value.UnknownValue
	}
	if e := cmp.Or(n.layers[Existing], n.layers[Baseline]); e != nil {
		return e.Value
	}
	return value.Value{}
}

// Get returns the entry that is certain to hold on the node, or nil. Nil does not show that the
// setting is unset: ask Value for that.
func (s *Set) Get(key ...string) *Entry {
	s.mustBeResolved()
	return s.find(key).winner
}

func (s *Set) mustBeResolved() {
	if !s.resolved {
		panic("the result of the merge was read before the merge")
	}
}

// Value returns the value that holds on the node: unknown if a source may still set it, null if none does.
func (s *Set) Value(key ...string) value.Value {
	e := s.Get(key...)
	switch {
	case (e == nil || e.Rank == Baseline) && s.MaySet(key...):
		return value.UnknownValue
	case e == nil:
		return value.Value{}
	}
	return e.Value
}

// Under returns the entries that hold at or below key, in key order.
func (s *Set) Under(key ...string) []*Entry {
	s.mustBeResolved()
	return s.collect(key, func(n *node) *Entry { return n.winner })
}

// Pending returns those of Under that are certain to need rendering.
func (s *Set) Pending(key ...string) []*Entry {
	return slices.DeleteFunc(s.Under(key...), func(e *Entry) bool { return !e.IsPending() })
}

// Routed returns those of Under that another party gives the node.
func (s *Set) Routed(key ...string) []*Entry {
	return slices.DeleteFunc(s.Under(key...), func(e *Entry) bool { return !e.IsRouted() })
}

// New is Pending with the routed entries: all that the existing data lacks, and so all that a later step could undo.
func (s *Set) New(key ...string) []*Entry {
	return slices.DeleteFunc(s.Under(key...), func(e *Entry) bool { return !e.IsPending() && !e.IsRouted() })
}

// From returns what sources of one rank gave at or below key, whether it holds or not.
func (s *Set) From(rank Rank, key ...string) []*Entry {
	return s.collect(key, func(n *node) *Entry { return n.layers[rank] })
}

func (s *Set) collect(key Key, pick func(*node) *Entry) []*Entry {
	var entries []*Entry
	s.find(key).walk(func(n *node) {
		if e := pick(n); e != nil {
			entries = append(slices.Grow(entries, 4), e)
		}
	})
	return entries
}

// Preview nests every entry that holds, as far as it may be seen.
func (s *Set) Preview(key ...string) value.Value {
	tree := value.MapOf(nil)
	for _, e := range s.Under(key...) {
		if !e.Value.HasUnknown() {
			tree.Put(e.Shown(), e.Key[len(key):]...)
		}
	}
	return tree
}

// Forget takes back what a source of one rank gave for key.
func (s *Set) Forget(rank Rank, key Key) { s.make(key).layers[rank] = nil }

// HasRepeats reports whether an input says what the existing data does.
func (s *Set) HasRepeats() bool {
	return slices.ContainsFunc(s.Under(), func(e *Entry) bool { return e.repeatedAt != nil })
}
