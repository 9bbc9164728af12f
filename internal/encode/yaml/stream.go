package yaml

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"

	goyaml "go.yaml.in/yaml/v3"
)

// Stream is some documents that are being changed. Whatever is left alone keeps its spelling, and so its meaning to any reader.
type Stream struct{ docs []*goyaml.Node }

// NewStream takes a text that ParseAll reads, and numbers its documents as that does.
func NewStream(text string) *Stream {
	nodes, _ := decode(text, 1)
	s := &Stream{}
	for _, n := range nodes {
		if n.Content[0].ShortTag() != "!!null" {
			s.docs = append(s.docs, expanded(n.Content[0]))
		}
	}
	return s
}

// expanded is a copy without aliases or merge keys, so that a change in one place changes no other.
func expanded(n *goyaml.Node) *goyaml.Node {
	if n.Kind == goyaml.AliasNode {
		return expanded(n.Alias)
	}
	out := *n
	out.Anchor, out.Content = "", nil
	var merged []*goyaml.Node
	for i := 0; i < len(n.Content); i++ {
		if isMerge := n.Kind == goyaml.MappingNode && i%2 == 0 && n.Content[i].Tag == "!!merge"; !isMerge {
			out.Content = append(out.Content, expanded(n.Content[i]))
			continue
		}
		i++
		if from := expanded(n.Content[i]); from.Kind == goyaml.SequenceNode {
			merged = append(merged, from.Content...)
		} else {
			merged = append(merged, from)
		}
	}
	for _, from := range merged {
		for pair := range slices.Chunk(from.Content, 2) {
			if indexOf(&out, pair[0].Value) < 0 {
				out.Content = append(out.Content, pair...)
			}
		}
	}
	return &out
}

// indexOf is the place of a key in a mapping's content, or -1.
func indexOf(mapping *goyaml.Node, key string) int {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// at finds a node, and makes the maps on the way to it.
func (s *Stream) at(doc int, keys []string) *goyaml.Node {
	n := s.docs[doc]
	for _, key := range keys {
		if n.Kind != goyaml.MappingNode || len(n.Content) == 0 {
			*n = goyaml.Node{Kind: goyaml.MappingNode}
		}
		if indexOf(n, key) < 0 {
			n.Content = append(n.Content, nodeOf(value.Str(key)), nodeOf(value.Value{}))
		}
		n = n.Content[indexOf(n, key)+1]
	}
	return n
}

// Add adds a document, and returns its number.
func (s *Stream) Add(v value.Value) int {
	s.docs = append(s.docs, nodeOf(v))
	return len(s.docs) - 1
}

// Put sets a key.
func (s *Stream) Put(doc int, v value.Value, keys ...string) { *s.at(doc, keys) = *nodeOf(v) }

// Append adds an item to a list, in place of those that replaces picks.
func (s *Stream) Append(doc int, item value.Value, replaces func(value.Value) bool, keys ...string) {
	list := s.at(doc, keys)
	if list.Kind != goyaml.SequenceNode || len(list.Content) == 0 {
		*list = goyaml.Node{Kind: goyaml.SequenceNode}
	}
	list.Content = append(slices.DeleteFunc(list.Content, func(n *goyaml.Node) bool { return replaces((&reader{}).convert(n, 0)) }), nodeOf(item))
}

// Delete takes out a key that is there, or with no keys the document.
func (s *Stream) Delete(doc int, keys ...string) {
	if len(keys) == 0 {
		s.docs[doc] = &goyaml.Node{}
		return
	}
	parent := s.at(doc, keys[:len(keys)-1])
	if i := indexOf(parent, keys[len(keys)-1]); i >= 0 {
		parent.Content = slices.Delete(parent.Content, i, i+2)
	}
}

func (s *Stream) String() string {
	var texts []string
	for _, doc := range s.docs {
		if !doc.IsZero() {
			texts = append(texts, edit(doc, nil))
		}
	}
	return strings.Join(texts, "---\n")
}
