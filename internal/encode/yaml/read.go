// Package yaml reads and writes YAML as Kubernetes programs and cloud-init understand it: version 1.1,
// in which a bare no is false.
package yaml

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	goyaml "go.yaml.in/yaml/v3"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const (
	maxDepth = 64
	// maxWeight bounds a document with its aliases expanded: a byte for each byte and nodeWeight for each value.
	maxWeight  = 4 * blob.MaxSize
	nodeWeight = 16
	// Keys that are longer than this together count again for each value below them.
	freeKeyLength = 1024
)

var booleans = map[string]bool{}

func init() {
	for word, b := range map[string]bool{"y": true, "yes": true, "on": true, "true": true, "n": false, "no": false, "off": false, "false": false} {
		booleans[word], booleans[strings.ToUpper(word)], booleans[strings.ToUpper(word[:1])+word[1:]] = b, b, b
	}
}

// Parse reads one document of YAML or JSON. firstLine is the number of the text's first line.
func Parse(text string, firstLine int) (value.Value, *problem.Syntax) {
	return Options{}.Parse(text, firstLine)
}

// ParseAll reads every document that is not empty.
func ParseAll(text string, firstLine int) ([]value.Value, *problem.Syntax) {
	return Options{}.ParseAll(text, firstLine)
}

// Options say how a reader differs from the strictest.
type Options struct {
	// Repeated, if set, is told of a key whose earlier value is lost. Otherwise that is a fault.
	Repeated func(key string, line int)
	// IsPython reads as cloud-init does. That refuses more, and a bare y or n is text to it.
	IsPython bool
	// Is12 reads version 1.2, in which a bare yes is text.
	Is12 bool
	// KeepsText reads as Go does into fields that are strings: there a bare 0123 or yes keeps its spelling. BooleanKey names a field that is not one.
	KeepsText  bool
	BooleanKey string
}

// Parse is the function of that name, with options.
func (o Options) Parse(text string, firstLine int) (value.Value, *problem.Syntax) {
	docs, err := o.ParseAll(text, firstLine)
	switch {
	case err != nil || len(docs) == 0:
		return value.Value{}, err
	case len(docs) > 1:
		return docs[0], &problem.Syntax{Line: int(docs[1].Line), Message: "A second YAML document starts here, and only the first would be read. Give each its own part or list item"}
	}
	return docs[0], nil
}

// StartsEmpty reports whether a text's first document has nothing in it, as after two lines of ---.
func StartsEmpty(text string) bool {
	nodes, _ := decode(text, 1)
	return len(nodes) > 0 && nodes[0].Content[0].ShortTag() == "!!null"
}

// ParseAll is the function of that name, with options.
func (o Options) ParseAll(text string, firstLine int) ([]value.Value, *problem.Syntax) {
	nodes, err := decode(text, firstLine)
	if err == nil && o.IsPython {
		err = pythonFault(text, firstLine, nodes)
	}
	if err != nil {
		return nil, err
	}
	r := reader{Options: o, offset: firstLine - 1, anchors: map[*goyaml.Node]anchor{}}
	var docs []value.Value
	for _, n := range nodes {
		if doc := r.convert(n.Content[0], 0); doc.MayBeSet() {
			docs = append(docs, doc)
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	return docs, nil
}

type anchor struct {
	value  value.Value
	weight int
}

type reader struct {
	Options
	// keys is the length of the keys above the current value.
	keys    int
	offset  int
	weight  int
	anchors map[*goyaml.Node]anchor
	err     *problem.Syntax
}

func (r *reader) fail(n *goyaml.Node, tooLarge bool, format string, args ...any) value.Value {
	if r.err == nil {
		r.err = &problem.Syntax{Line: n.Line + r.offset, Message: fmt.Sprintf(format, args...), TooLarge: tooLarge}
	}
	return value.Value{}
}

func (r *reader) convert(n *goyaml.Node, depth int) value.Value {
	before := r.weight
	r.weight += nodeWeight + len(n.Value) + max(r.keys-freeKeyLength, 0)
	var v value.Value
	switch {
	case r.err != nil:
		return v
	case depth > maxDepth:
		return r.fail(n, true, "The YAML is nested deeper than %d levels", maxDepth)
	case n.Kind == goyaml.AliasNode:
		a, ok := r.anchors[n.Alias]
		if !ok {
			return r.fail(n, false, "An alias refers to the value that holds it")
		}
		v, r.weight = a.value, r.weight+a.weight
	case n.Kind == goyaml.SequenceNode:
		v = value.Value{Kind: value.List, Items: make([]value.Value, len(n.Content))}
		for i, item := range n.Content {
			v.Items[i] = r.convert(item, depth+1)
		}
	case n.Kind == goyaml.MappingNode:
		v = r.mapping(n, depth)
	case r.KeepsText && n.ShortTag() != "!!null" && n.ShortTag() != "!!binary":
		v = value.Str(n.Value)
	case (r.Is12 || (r.IsPython && len(n.Value) == 1)) && n.Tag == "!!str":
		v = value.Str(n.Value)
	default:
		v = scalar(n)
	}
	if r.weight > maxWeight {
		return r.fail(n, true, "The YAML is too large once its aliases are expanded and its long keys repeated")
	}
	v.Line = int32(n.Line + r.offset)
	if n.Anchor != "" {
		r.anchors[n] = anchor{v, r.weight - before}
	}
	return v
}

func (r *reader) mapping(n *goyaml.Node, depth int) value.Value {
	fields := make(value.Fields, len(n.Content)/2)
	var merged []value.Value
	for i := 0; i+1 < len(n.Content); i += 2 {
		key := r.convert(n.Content[i], depth+1)
		if key.Kind >= value.List {
			return r.fail(n.Content[i], false, "A key here is a map or a list, as YAML reads {{ name }}. Put the value in quotes, or start a cloud-config that is a template with the line ## template: jinja")
		}
		r.keys += len(key.Text)
		v := r.convert(n.Content[i+1], depth+1)
		r.keys -= len(key.Text)
		if b, isBoolean := booleans[v.Text]; isBoolean && r.BooleanKey != "" && key.Text == r.BooleanKey && n.Content[i+1].Style == 0 {
			v = value.Boolean(b)
		}
		if n.Content[i].Tag == "!!merge" {
			merged = append(append(merged, v), v.Items...)
			continue
		}
		old, repeated := fields[key.Text]
		if repeated && r.Repeated == nil {
			return r.fail(n.Content[i], false, "The key %s is given twice, and its first value would be lost", key.Show())
		}
		if repeated && !value.Equal(old, v) {
			r.Repeated(key.Text, int(key.Line))
		}
		v.Line = key.Line
		fields[key.Text] = v
	}
	for _, m := range merged {
		for k, v := range m.Fields {
			if _, own := fields[k]; !own {
				fields[k] = v
			}
		}
	}
	return value.Value{Kind: value.Map, Fields: fields}
}

func scalar(n *goyaml.Node) value.Value {
	if b, ok := booleans[n.Value]; ok && (n.Style == 0 || n.Tag == "!!bool") {
		return value.Boolean(b)
	}
	var (
		whole int64
		f     float64
		large uint64
		s     string
	)
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		return value.Value{}
	case tag == "!!int" && n.Decode(&whole) == nil:
		return value.Int(whole)
	case tag == "!!int" && n.Decode(&large) == nil:
		return value.Value{Kind: value.Number, Text: strconv.FormatUint(large, 10)}
	case (tag == "!!int" || tag == "!!float") && n.Decode(&f) == nil && !math.IsInf(f, 0) && !math.IsNaN(f):
		return value.Float(f)
	case tag == "!!binary" && n.Decode(&s) == nil:
		return value.Str(s)
	}
	return value.Str(n.Value)
}
