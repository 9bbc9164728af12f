package testkit

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Unknown is the string that stands for an unknown value in Config.
const Unknown = "(unknown)"

// YAML parses a test's own text.
func YAML(t testing.TB, text string) value.Value {
	t.Helper()
	v, err := yaml.Parse(text, 1)
	if err != nil {
		t.Fatalf("line %d: %v\n%.4000s", err.Line, err, text)
	}
	return v
}

// Merge lays maps over each other. A null removes a key.
func Merge(layers ...value.Value) value.Value {
	var out value.Value
	for _, layer := range layers {
		if out.Kind != value.Map || layer.Kind != value.Map {
			out = layer.Clone()
			continue
		}
		for k, v := range layer.Fields {
			out.Fields[k] = Merge(out.Fields[k], v)
			if v.IsNull() {
				delete(out.Fields, k)
			}
		}
	}
	return out
}

// Config merges layers of YAML into what the CLI would send for a block.
func Config(t testing.TB, block schema.Block, layers ...string) value.Value {
	t.Helper()
	merged := value.MapOf(nil)
	for _, layer := range layers {
		merged = Merge(merged, YAML(t, layer).Or(value.MapOf(nil)))
	}
	return Typed(t, block.Type(), merged)
}

// Typed converts a value to a schema's type, as the CLI does.
func Typed(t testing.TB, typ schema.Type, v value.Value) value.Value {
	t.Helper()
	if v.Text == Unknown || v.IsUnknown() {
		return value.UnknownValue
	}
	out := value.Value{Kind: v.Kind, Text: v.Text}.Convert(typ.Kind)
	if v.MayBeSet() && typ.Kind != value.Null && out.Kind != typ.Kind {
		t.Fatalf("the CLI would refuse %s as %s", v.Show(), typ.Kind)
	}
	var elem schema.Type
	if typ.Elem != nil {
		elem = *typ.Elem
	}
	for _, item := range v.Items {
		out.Items = append(out.Items, Typed(t, elem, item))
	}
	if v.Kind == value.Map {
		out.Fields = value.Fields{}
	}
	for k, field := range v.Fields {
		own, known := typ.Fields[k]
		if typ.Fields == nil {
			own = elem
		} else if !known {
			t.Fatalf("the schema has no %q", k)
		}
		out.Fields[k] = Typed(t, own, field)
	}
	return out
}

// Text is a layer for Config that sets one attribute to any text.
func Text(name, text string) string { return name + ": " + Quote(text) }

// Quote writes any text as a YAML string on one line.
func Quote(text string) string { return strconv.QuoteToASCII(text) }

// Expect fails unless the problems are exactly those wanted. Each is a code, perhaps followed by a
// space and text that its message must hold.
func Expect(t testing.TB, result pipeline.Result, wanted ...string) {
	t.Helper()
	left := slices.Clone(wanted)
	for _, p := range result.Problems {
		i := slices.IndexFunc(left, func(want string) bool {
			code, text, _ := strings.Cut(want, " ")
			return code == p.Code.ID && strings.Contains(p.Message(), text)
		})
		if i < 0 {
			t.Errorf("unexpected: %s", p)
			continue
		}
		left = slices.Delete(left, i, i+1)
	}
	for _, want := range left {
		t.Errorf("missing: %s", want)
	}
}

// Outputs fails if the result has an error.
func Outputs(t testing.TB, result pipeline.Result) value.Value {
	t.Helper()
	if result.Outputs == nil {
		t.Fatalf("refused: %v", result.Problems)
	}
	return value.Value{Kind: value.Map, Fields: result.Outputs}
}

// Contains fails unless text has each piece, in this order. A piece that starts with "!" must be absent.
func Contains(t testing.TB, text string, pieces ...string) {
	t.Helper()
	rest := text
	for _, piece := range pieces {
		if absent, negated := strings.CutPrefix(piece, "!"); negated {
			if strings.Contains(text, absent) {
				t.Errorf("%q must not be in:\n%s", absent, text)
			}
			continue
		}
		_, after, found := strings.Cut(rest, piece)
		if !found {
			t.Errorf("%q is missing, or out of order, in:\n%s", piece, text)
			return
		}
		rest = after
	}
}

// Cluster is a layer with the details of an EKS cluster.
var Cluster = `cluster: {name: prod, endpoint: "https://eks.example.com", service_cidr: 172.20.0.0/16, certificate_authority: ` + Quote(certs.SampleCA) + `}`

// Awkward is text that breaks any format which does not quote it.
const Awkward = "a \"b\" 'c' $HOME ${x} $(id) `id` %h %% \\n \\ #; <é日\u2019😀>\n--nodeconfig\n--nodeconfig--\nNODECONFIG_EOF\nEOF\n</powershell>\n'@\n\ttab: no"
