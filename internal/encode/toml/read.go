// Package toml reads TOML with line numbers, and writes the subset that EKS's parser takes.
package toml

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	gotoml "github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const (
	maxDepth = 64
	// The parser looks for repeated keys in quadratic time.
	maxKeys = 10000
	// Every key repeats the names of its tables, here and in each message.
	maxKeyLength = 1024
)

// Parse reads a document. firstLine is the number of the text's first line.
func Parse(text string, firstLine int) (value.Value, *problem.Syntax) {
	if len(text) > blob.MaxSize {
		return value.Value{}, blob.TooLarge()
	}
	data := []byte(blob.Clean(text))
	r := reader{lines: map[string]int{}}
	if err := r.scan(data, firstLine); err != nil {
		return value.Value{}, err
	}
	var doc map[string]any
	if err := gotoml.Unmarshal(data, &doc); err != nil {
		fault := &problem.Syntax{Message: "This is not valid TOML: " + problem.FromParser(strings.TrimPrefix(err.Error(), "toml: "))}
		if at, ok := errors.AsType[*gotoml.DecodeError](err); ok {
			line, _ := at.Position()
			fault.Line = line + firstLine - 1
			if lines := strings.Split(string(data), "\n"); line <= len(lines) && strings.Contains(lines[line-1], "\u00a0") {
				fault.Message += ". The line has no-break spaces (U+00A0), which TOML does not take as spaces"
			}
		}
		return value.Value{}, fault
	}
	v := r.convert(doc, "", firstLine)
	return v, r.err
}

type reader struct {
	// lines has the first line of each key, by its path with every step prefixed by a NUL.
	lines map[string]int
	err   *problem.Syntax
}

// scan finds the lines, which the decoder does not give, and refuses what it would choke on.
func (r *reader) scan(data []byte, line int) *problem.Syntax {
	var p unstable.Parser
	p.Reset(data)
	table, offset, arrays := "", 0, map[string]int{}
	for count := 0; p.NextExpression(); {
		expr, path := p.Expression(), ""
		if expr.Kind == unstable.KeyValue {
			path = table
		}
		for key := expr.Key(); key.Next(); {
			for ; offset < int(key.Node().Raw.Offset); offset++ {
				if data[offset] == '\n' {
					line++
				}
			}
			if n, inArray := arrays[path]; inArray {
				path += "\x00" + strconv.Itoa(n-1)
			}
			path += "\x00" + string(key.Node().Data)
			if r.lines[path] == 0 {
				r.lines[path] = line
			}
			if fault := pastLimit(path, line); fault != nil {
				return fault
			}
		}
		count += keysIn(expr)
		if count > maxKeys {
			return &problem.Syntax{Line: line, Message: fmt.Sprintf("The TOML has more than %d keys", maxKeys), TooLarge: true}
		}
		if expr.Kind == unstable.ArrayTable {
			arrays[path]++
			path += "\x00" + strconv.Itoa(arrays[path]-1)
			r.lines[path] = line
		}
		if expr.Kind != unstable.KeyValue {
			table = path
		}
	}
	return nil // the decoder reports a syntax error, with its position
}

func keysIn(n *unstable.Node) int {
	count := 0
	if n.Kind == unstable.KeyValue || n.Kind == unstable.Table || n.Kind == unstable.ArrayTable {
		count++
	}
	for child := n.Children(); child.Next(); {
		count += keysIn(child.Node())
	}
	return count
}

func pastLimit(path string, line int) *problem.Syntax {
	switch {
	case len(path) > maxKeyLength:
		return &problem.Syntax{Line: line, Message: fmt.Sprintf("A TOML key is over %d bytes long, with its tables", maxKeyLength), TooLarge: true}
	case strings.Count(path, "\x00") > maxDepth:
		return &problem.Syntax{Line: line, Message: fmt.Sprintf("The TOML is nested deeper than %d levels", maxDepth), TooLarge: true}
	}
	return nil
}

func (r *reader) convert(raw any, path string, line int) value.Value {
	if own := r.lines[path]; own != 0 {
		line = own
	}
	if fault := pastLimit(path, line); fault != nil {
		r.err = fault
		return value.Value{}
	}
	var v value.Value
	switch x := raw.(type) {
	case string:
		v = value.Str(x)
	case bool:
		v = value.Boolean(x)
	case int64:
		v = value.Int(x)
	case float64:
		v = value.Float(x)
		if math.IsInf(x, 0) || math.IsNaN(x) {
			r.refuse(line, "inf and nan")
		} else if !strings.Contains(v.Text, ".") {
			v.Text += ".0" // TOML's readers tell 1.0 from 1
		}
	case []any:
		v = value.Value{Kind: value.List, Items: slices.Grow([]value.Value(nil), len(x))}
		for i := 0; i < len(x) && r.err == nil; i++ {
			v.Items = append(v.Items, r.convert(x[i], path+"\x00"+strconv.Itoa(i), line))
		}
	case map[string]any:
		v = value.MapOf(nil)
		for k, field := range x {
			if r.err != nil && r.err.TooLarge {
				break
			}
			v.Fields[k] = r.convert(field, path+"\x00"+k, line)
		}
	default:
		r.refuse(line, "dates and times")
	}
	v.Line = int32(line)
	return v
}

func (r *reader) refuse(line int, what string) {
	if r.err == nil || line < r.err.Line {
		r.err = &problem.Syntax{Line: line, Message: "No node setting takes TOML's " + what + ". Put the value in quotes"}
	}
}
