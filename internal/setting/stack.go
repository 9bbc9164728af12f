package setting

import (
	"cmp"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Stack lays resolved sets over each other, as a node lays files that no merge of ours can reach over
// or under its config. The last has the last word, and there is no conflict. The sets stay as they are.
func Stack(layers ...*Set) *Set {
	if len(layers) == 1 {
		return layers[0]
	}
	out := &Set{Problems: layers[0].Problems, resolved: true}
	for _, layer := range layers {
		out.root.lay(&layer.root, false)
	}
	out.root.walk(func(*node) {}) // it sorts
	return out
}

// WithoutDormant copies a resolved set without the values that the node does not apply, so that in a stack they hide nothing.
func (s *Set) WithoutDormant() *Set {
	out := &Set{Problems: s.Problems, resolved: true}
	out.root.lay(&s.root, false)
	out.root.walk(func(n *node) {
		if n.winner != nil && n.winner.Dormant {
			n.winner, n.layers[Existing] = nil, nil
		}
	})
	return out
}

// lay puts one node over n. unknown says that an unknown source of that layer may set it.
func (n *node) lay(over *node, unknown bool) {
	unknown = unknown || over.unknown
	n.unknown, n.unreadable = n.unknown || over.unknown, n.unreadable || over.unreadable
	switch {
	case over.winner != nil && !n.winner.outlasts(over.winner):
		n.winner = over.winner
	case over.winner == nil && unknown && n.layers[Input] == nil:
		n.winner = nil
	}
	for rank, e := range over.layers {
		n.layers[rank] = cmp.Or(n.layers[rank], e)
	}
	for name, child := range over.children {
		n.child(name).lay(child, unknown)
	}
	if !unknown {
		return
	}
	for name, child := range n.children {
		if over.children[name] == nil {
			child.lay(&absent, unknown)
		}
	}
}

// outlasts reports whether e still holds under a later entry. A flag beats every file.
func (e *Entry) outlasts(later *Entry) bool {
	if e == nil {
		return false
	}
	isFlagOverFile := e.FromFlag && !later.FromFlag
	return e.Is(later.Value) || isFlagOverFile
}

// CheckUndone reports each input to which a file that the node reads later gives another value.
// No override can help against that. Flags are left to the caller, since one may replace a whole map.
func (s *Set) CheckUndone(later *Set, file string) {
	for _, theirs := range later.Under() {
		if e := s.find(theirs.Key).layers[Input]; e != nil && !theirs.FromFlag && e.differs(theirs) {
			e.Report(s.Problems, problem.Overwritten, "%s gives %s another value in %s, which the node reads last. Remove one of them.", theirs.At, e.Name, file)
		}
	}
}
