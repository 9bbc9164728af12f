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

// Edit rewrites one valid document in ASCII, with the strings that change returns in place of those
// that it is given. Order, anchors and the spelling of other scalars are kept.
func Edit(document string, change func(keys []string, old value.Value) (value.Value, bool)) string {
	nodes, err := decode(document, 1)
	if err != nil || len(nodes) == 0 {
		return document
	}
	return edit(nodes[0], change)
}

func edit(document *goyaml.Node, change func(keys []string, old value.Value) (value.Value, bool)) string {
	var visit func(n *goyaml.Node, keys []string)
	visit = func(n *goyaml.Node, keys []string) {
		if n.Kind != goyaml.DocumentNode && n.Kind != goyaml.MappingNode && change != nil {
			r := reader{anchors: map[*goyaml.Node]anchor{}}
			if v, changed := change(keys, r.convert(n, 0)); changed {
				name := n.Anchor
				*n = *nodeOf(v)
				n.Anchor = name
			}
		}
		for _, comment := range []*string{&n.HeadComment, &n.LineComment, &n.FootComment} {
			if !blob.IsASCII(*comment) {
				*comment = ""
			}
		}
		if n.Kind == goyaml.ScalarNode && (!blob.IsASCII(n.Value) || n.Style&(goyaml.LiteralStyle|goyaml.FoldedStyle) != 0) {
			n.Style = n.Style&goyaml.TaggedStyle | goyaml.DoubleQuotedStyle
			if isLiteral(n.Value) {
				n.Style = n.Style&goyaml.TaggedStyle | goyaml.LiteralStyle
			}
		}
		if n.Tag == "!!null" && n.Value == "" {
			n.Value = "null" // or, inside braces, the encoder writes an empty string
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
	visit(document, nil)
	return emit(document)
}

func nodeOf(v value.Value) *goyaml.Node {
	nodes, _ := decode(Write(v), 1) // Write's own output is valid
	return nodes[0].Content[0]
}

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
