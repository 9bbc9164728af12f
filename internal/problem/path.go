package problem

import (
	"slices"
	"strconv"
	"strings"
)

// StepKind says how a Path step leads from its parent.
type StepKind uint8

// A Note leaves the configuration and enters a document held in a string.
const (
	Attribute StepKind = iota
	MapKey
	ListIndex
	Note
)

// Path locates a value. It is immutable, and nil is the whole block.
type Path struct {
	parent *Path
	Kind   StepKind
	Name   string
	Pos    int
}

// At builds a path of attribute names.
func At(names ...string) *Path {
	var p *Path
	for _, name := range names {
		p = p.Attr(name)
	}
	return p
}

// Attr steps to an attribute or block.
func (p *Path) Attr(name string) *Path { return &Path{parent: p, Kind: Attribute, Name: name} }

// Key steps to a map element.
func (p *Path) Key(key string) *Path { return &Path{parent: p, Kind: MapKey, Name: key} }

// Index steps to a list element.
func (p *Path) Index(i int) *Path { return &Path{parent: p, Kind: ListIndex, Pos: i} }

// In names a place inside the text at p, such as "part 2".
func (p *Path) In(note string) *Path { return &Path{parent: p, Kind: Note, Name: note} }

// Line names a line of the text at p. Zero means that the line is not known.
func (p *Path) Line(n int) *Path {
	if n == 0 {
		return p
	}
	return p.In("line " + strconv.Itoa(n))
}

// Position has the numbers of the parts and lines that lead to a place in a text, to sort places by.
func (p *Path) Position() (numbers []int) {
	for _, s := range p.all() {
		unit, dotted, _ := strings.Cut(s.Name, " ")
		isNumbered := s.Kind == Note && (unit == "part" || unit == "line")
		if !isNumbered {
			continue
		}
		for digits := range strings.SplitSeq(dotted, ".") {
			n, _ := strconv.Atoi(digits)
			numbers = append(numbers, n)
		}
	}
	return numbers
}

func (p *Path) all() []*Path {
	steps := make([]*Path, 0, 4)
	for ; p != nil; p = p.parent {
		steps = append(steps, p)
	}
	slices.Reverse(steps)
	return steps
}

// Steps lists the steps that lie in the configuration, outermost first.
func (p *Path) Steps() []*Path {
	steps := p.all()
	if i := slices.IndexFunc(steps, func(s *Path) bool { return s.Kind == Note }); i >= 0 {
		return steps[:i]
	}
	return steps
}

// Attributes lists the names of the blocks and attributes that lead to an input, without keys and indexes.
func (p *Path) Attributes() []string {
	var names []string
	for _, step := range p.Steps() {
		if step.Kind == Attribute {
			names = append(names, step.Name)
		}
	}
	return names
}

// Parent is the block or value that p is in.
func (p *Path) Parent() *Path { return p.parent }

// Shows reports whether a message at p tells the reader which input it is about, with no need to name that.
func (p *Path) Shows(input *Path) bool {
	at, name := p.Steps(), input.Steps()
	return name[0].Name == at[0].Name && len(name) >= len(at)
}

// String is the path for a message, which shortens a long name.
func (p *Path) String() string { return p.spell(Clip) }

// Whole is the path with every name in full.
func (p *Path) Whole() string { return p.spell(MaskURL) }

func (p *Path) spell(show func(name string) string) string {
	var b strings.Builder
	inText := false
	for _, s := range p.all() {
		fresh := s.parent == nil || s.parent.Kind == Note
		if inText && (fresh || s.Kind == Note) {
			b.WriteString(", ")
		}
		switch s.Kind {
		case Note:
			if !inText {
				b.WriteString(" (")
			}
			inText = true
			b.WriteString(s.Name)
		case Attribute:
			if !fresh {
				b.WriteByte('.')
			}
			b.WriteString(show(s.Name))
		case MapKey:
			b.WriteString("[" + strconv.Quote(show(s.Name)) + "]")
		case ListIndex:
			b.WriteString("[" + strconv.Itoa(s.Pos) + "]")
		}
	}
	if inText {
		b.WriteByte(')')
	}
	return b.String()
}
