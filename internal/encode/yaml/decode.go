package yaml

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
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

var errorLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func decodeAsIs(text string, firstLine int) ([]*goyaml.Node, *problem.Syntax) {
	var nodes []*goyaml.Node
	for dec := goyaml.NewDecoder(strings.NewReader(blob.Clean(text))); ; {
		var n goyaml.Node
		err := dec.Decode(&n)
		if errors.Is(err, io.EOF) {
			return nodes, nil
		}
		if err != nil {
			fault := &problem.Syntax{Line: firstLine, Message: "This is not valid YAML: " + problem.FromParser(errorLine.ReplaceAllString(err.Error(), ""))}
			if m := errorLine.FindStringSubmatch(err.Error()); m != nil && m[1] != "" {
				line, _ := strconv.Atoi(m[1])
				fault.Line += line - 1
			}
			if strings.Contains(fault.Message, "unknown anchor") {
				fault.Message += ". A value that starts with * needs quotes"
			}
			if strings.Contains(text, "\n\t") {
				fault.Message += ". YAML does not allow tabs as indentation"
			}
			if strings.Contains(text, "\u00a0") {
				fault.Message += ". The text has no-break spaces (U+00A0), which YAML does not take as spaces"
			}
			return nil, fault
		}
		nodes = append(nodes, &n)
	}
}
