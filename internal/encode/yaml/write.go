package yaml

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	goyaml "go.yaml.in/yaml/v3"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Write encodes v in ASCII with sorted keys. Strings must be valid UTF-8.
func Write(v value.Value) string { return emit(node(v)) }

func emit(n *goyaml.Node) string {
	var b strings.Builder
	enc := goyaml.NewEncoder(&b)
	enc.SetIndent(2)
	if err := enc.Encode(n); err != nil {
		panic(fmt.Errorf("encoding a YAML tree built from valid values: %w", err))
	}
	_ = enc.Close() // a builder does not fail
	if blob.IsASCII(b.String()) {
		return b.String()
	}
	// Only double-quoted scalars hold other characters, and there each has an escape.
	var ascii strings.Builder
	for _, r := range b.String() {
		switch {
		case r < utf8.RuneSelf:
			ascii.WriteRune(r)
		case r <= 0xffff:
			fmt.Fprintf(&ascii, `\u%04X`, r)
		default:
			fmt.Fprintf(&ascii, `\U%08X`, r)
		}
	}
	return ascii.String()
}

func node(v value.Value) *goyaml.Node {
	switch v.Kind {
	case value.String:
		return text(v.Text)
	case value.Bool, value.Number:
		return &goyaml.Node{Kind: goyaml.ScalarNode, Value: v.Text}
	case value.List:
		n := &goyaml.Node{Kind: goyaml.SequenceNode}
		for _, item := range v.Items {
			n.Content = append(n.Content, node(item))
		}
		return n
	case value.Map:
		n := &goyaml.Node{Kind: goyaml.MappingNode}
		keys := v.Keys()
		// Readers look for a document's type at its top.
		for _, first := range [...]string{"path", "kind", "apiVersion"} {
			if i := slices.Index(keys, first); i > 0 {
				keys = slices.Insert(slices.Delete(keys, i, i+1), 0, first)
			}
		}
		for _, k := range keys {
			n.Content = append(n.Content, text(k), node(v.Fields[k]))
		}
		return n
	default:
		return &goyaml.Node{Kind: goyaml.ScalarNode, Value: "null"}
	}
}

func text(s string) *goyaml.Node {
	n := &goyaml.Node{Kind: goyaml.ScalarNode, Value: s, Style: goyaml.DoubleQuotedStyle}
	switch {
	case !utf8.ValidString(s):
		n.Tag, n.Value = "!!binary", blob.Base64(s)
	case isWord(s):
		n.Style = 0
	case strings.Contains(s, "\n") && blob.IsPlain(s) && s[0] > ' ' && !strings.HasSuffix(s, "\n\n"):
		n.Style = goyaml.LiteralStyle
	}
	return n
}

// isWord is true for strings that are strings, unquoted, in both YAML 1.1 and 1.2.
func isWord(s string) bool {
	if _, isBool := booleans[s]; isBool || s == "" || strings.EqualFold(s, "null") {
		return false
	}
	for i := range len(s) {
		c := s[i]
		letter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '/'
		if !letter && (i == 0 || !strings.ContainsRune("0123456789._-", rune(c))) {
			return false
		}
	}
	return true
}

// Edit rewrites one valid document in ASCII, with the strings that change returns in place of those
// that it is given. Order, anchors and the spelling of other scalars are kept.
func Edit(document string, change func(keys []string, old value.Value) (value.Value, bool)) string {
	nodes, err := decode(document, 1)
	if err != nil || len(nodes) == 0 {
		return document
	}
	var visit func(n *goyaml.Node, keys []string)
	visit = func(n *goyaml.Node, keys []string) {
		if n.Kind != goyaml.DocumentNode && n.Kind != goyaml.MappingNode && change != nil {
			r := reader{anchors: map[*goyaml.Node]anchor{}}
			if v, changed := change(keys, r.convert(n, 0)); changed {
				name := n.Anchor
				*n = *node(v)
				n.Anchor = name
			}
		}
		for _, comment := range []*string{&n.HeadComment, &n.LineComment, &n.FootComment} {
			if !blob.IsASCII(*comment) {
				*comment = ""
			}
		}
		if n.Kind == goyaml.ScalarNode && (!blob.IsASCII(n.Value) || n.Style&(goyaml.LiteralStyle|goyaml.FoldedStyle) != 0) {
			n.Style = n.Style&goyaml.TaggedStyle | text(n.Value).Style
		}
		if n.Tag == "!!merge" {
			n.Tag = "" // or the encoder spells the tag out
		}
		for i, child := range n.Content {
			switch {
			case n.Kind == goyaml.DocumentNode:
				visit(child, keys)
			case n.Kind == goyaml.MappingNode && i%2 == 1:
				visit(child, append(slices.Clip(keys), n.Content[i-1].Value))
			case n.Kind == goyaml.MappingNode:
				visit(child, []string{""})
			default:
				visit(child, append(slices.Clip(keys), fmt.Sprint(i)))
			}
		}
	}
	visit(nodes[0], nil)
	return emit(nodes[0])
}
