package setting

// AddUnknown records that an input which is not known until apply may set anything at or below key.
func (s *Set) AddUnknown(key ...string) { s.make(key).unknown = true }

// AddUnknownExisting records that the existing data is not known until apply. It may set anything,
// and may already have every value that the inputs ask for.
func (s *Set) AddUnknownExisting() {
	s.AddUnknown()
	s.existingUnknown = true
}

// AddUnreadable records that a source which cannot be read, now or at apply, may set anything at or below key.
func (s *Set) AddUnreadable(key ...string) { s.make(key).unreadable = true }

// MaySet reports whether a source that is unknown or unreadable may set key.
func (s *Set) MaySet(key ...string) bool { return s.above(key, (*node).isOpen) }

// MaySetUnder is MaySet for key and everything below it.
func (s *Set) MaySetUnder(key ...string) bool {
	return s.MaySet(key...) || s.find(key).has((*node).isOpen)
}

// WaitsForApply reports whether an unknown input may still change anything at or below key.
func (s *Set) WaitsForApply(key ...string) bool {
	return s.above(key, (*node).isUnknown) || s.find(key).has((*node).waitsForApply)
}

func (n *node) isOpen() bool    { return n.unknown || n.unreadable }
func (n *node) isUnknown() bool { return n.unknown }

func (n *node) waitsForApply() bool {
	for _, e := range [...]*Entry{n.layers[Input], n.layers[Baseline]} {
		if e != nil && e.Value.HasUnknown() {
			return true
		}
	}
	return n.unknown
}

// above tests the nodes from the root down to key.
func (s *Set) above(key Key, test func(*node) bool) bool {
	n := &s.root
	for _, k := range key {
		if test(n) {
			return true
		}
		n = n.children[k]
		if n == nil {
			return false
		}
	}
	return test(n)
}

// has tests n and the nodes below it.
func (n *node) has(test func(*node) bool) bool {
	for _, child := range n.children {
		if child.has(test) {
			return true
		}
	}
	return test(n)
}
