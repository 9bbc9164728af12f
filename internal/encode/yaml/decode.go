package yaml

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	goyaml "go.yaml.in/yaml/v3"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// The library refuses three things that the node's readers take, or that stand for what only the node knows:
// JSON's \/, JSON's surrogate pairs, and shell.Computed. Each is spelt another way while it parses.
const (
	slash    = `\U0000002F`
	computed = "nodeconfig_computed"
)

var jsonEscape = regexp.MustCompile(`\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|\\[\\/]`)

func decode(text string, firstLine int) ([]*goyaml.Node, *problem.Syntax) {
	if len(text) > blob.MaxSize {
		return nil, blob.TooLarge()
	}
	if !strings.Contains(text, `\/`) && !strings.Contains(text, `\u`) && !shell.IsComputed(text) {
		return decodeAsIs(text, firstLine)
	}
	isJSON, canRespell := json.Valid([]byte(blob.Clean(text))), !strings.Contains(text, slash)
	respelt := jsonEscape.ReplaceAllStringFunc(text, func(escape string) string {
		var char string
		switch {
		case escape == `\/` && canRespell:
			return slash
		case len(escape) > 2 && isJSON && json.Unmarshal([]byte(`"`+escape+`"`), &char) == nil:
			return char
		}
		return escape
	})
	nodes, fault := decodeAsIs(strings.ReplaceAll(respelt, shell.Computed, computed), firstLine)
	var restore func(n *goyaml.Node)
	restore = func(n *goyaml.Node) {
		for _, s := range []*string{&n.Value, &n.HeadComment, &n.LineComment, &n.FootComment} {
			if canRespell && (s != &n.Value || n.Style&goyaml.DoubleQuotedStyle == 0) {
				*s = strings.ReplaceAll(*s, slash, `\/`)
			}
		}
		n.Value = strings.ReplaceAll(n.Value, computed, shell.Computed)
		for _, child := range n.Content {
			restore(child)
		}
	}
	for _, n := range nodes {
		restore(n)
	}
	return nodes, fault
}

func decodeAsIs(text string, firstLine int) ([]*goyaml.Node, *problem.Syntax) {
	text = blob.Clean(text)
	nodes, err := decodeStream(text)
	if err != nil {
		return nil, explain(text, firstLine, err)
	}
	return nodes, nil
}

func decodeStream(text string) (nodes []*goyaml.Node, err error) {
	for dec := goyaml.NewDecoder(strings.NewReader(text)); ; {
		var n goyaml.Node
		if err := dec.Decode(&n); errors.Is(err, io.EOF) {
			return nodes, nil
		} else if err != nil {
			return nil, err
		}
		nodes = append(nodes, &n)
	}
}
