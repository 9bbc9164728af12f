package toml

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"

	gotoml1 "github.com/pelletier/go-toml"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// Parse reads TOML 1.1, and most programs on a node do not.

// FaultIn10 is the first thing in a valid text that came with TOML 1.1, or nil. go-toml took \e before that, and takesEscape says so.
func FaultIn10(text string, firstLine int, takesEscape bool) *problem.Syntax {
	data := []byte(blob.Clean(text))
	var p unstable.Parser
	for p.Reset(data); p.NextExpression(); {
		if offset, what := newSyntax(data, p.Expression(), takesEscape); what != "" {
			return &problem.Syntax{Line: firstLine + bytes.Count(data[:offset], []byte("\n")), Message: what}
		}
	}
	return nil
}

var escape = regexp.MustCompile(`\\.`)

func newSyntax(data []byte, n *unstable.Node, takesEscape bool) (offset uint32, what string) {
	raw := data[n.Raw.Offset : n.Raw.Offset+n.Raw.Length]
	if isText := n.Kind == unstable.String || n.Kind == unstable.Key; isText && bytes.HasPrefix(raw, []byte(`"`)) {
		for _, e := range escape.FindAll(raw, -1) {
			if e[1] == 'x' || (e[1] == 'e' && !takesEscape) {
				return n.Raw.Offset, `The escapes \x and \e are TOML 1.1. Write them with \u`
			}
		}
	}
	if n.Kind == unstable.InlineTable && !isOnOneLine(data, n) {
		return n.Raw.Offset, "A table in braces that has a line break, or a comma at its end, is TOML 1.1. Put it on one line, or give it a [header]"
	}
	for child := n.Children(); child.Next(); {
		if offset, what = newSyntax(data, child.Node(), takesEscape); what != "" {
			break
		}
	}
	return offset, what
}

// isOnOneLine reports whether only spaces and the commas between them stand around the pairs of an inline table.
func isOnOneLine(data []byte, table *unstable.Node) bool {
	end := table.Raw.Offset + 1
	for child := table.Children(); child.Next(); {
		pair := child.Node().Raw
		if bytes.ContainsRune(data[end:pair.Offset], '\n') {
			return false
		}
		end = pair.Offset + pair.Length
	}
	return bytes.HasPrefix(bytes.TrimLeft(data[end:], " \t"), []byte("}"))
}

var position = regexp.MustCompile(`^\((\d+), \d+\): `)

// ParseAsGoTOML1 reads a text with version 1 of go-toml, which takes some that are no TOML, and refuses some that are.
func ParseAsGoTOML1(text string, firstLine int) (value.Value, *problem.Syntax) {
	if len(text) > blob.MaxSize || strings.Count(text, "[")+strings.Count(text, "=") > 2*maxKeys { // it has no limits of its own
		return value.Value{}, blob.TooLarge()
	}
	tree, err := gotoml1.Load(blob.Clean(text))
	if err == nil {
		var r reader
		v := r.convert(tree.ToMap(), "", firstLine)
		return v, r.err
	}
	message, line := err.Error(), 1
	if m := position.FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = strings.TrimPrefix(message, m[0])
	}
	return value.Value{}, &problem.Syntax{Line: firstLine + line - 1, Message: "Its TOML parser says: " + problem.FromParser(message)}
}
