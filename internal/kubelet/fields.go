package kubelet

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

//go:embed tables/fields.tsv
var fieldTable string

// The domains of the merge that this package fills.
const (
	Fields = "kubelet"
	Flags  = "kubelet_flags"
	Labels = "labels"
	Taints = "taints"
)

// Field is one field of KubeletConfiguration.
type Field struct {
	// Path is upstream's dotted name, and Name the attribute's path.
	Path string
	Name *problem.Path
	// Type is a Go type, duration, quantity or struct, perhaps behind "list:" or "map:".
	Type  string
	Since int
	// Flag is the command-line flag that sets the field, if there is one.
	Flag     *Flag
	Children []*Field

	key setting.Key
}

// Root holds the top-level fields.
var Root, fieldsByPath = loadFields()

func loadFields() (root *Field, byPath map[string]*Field) {
	root = &Field{Name: problem.At("kubelet"), Type: "struct", key: setting.Key{Fields}}
	byPath = map[string]*Field{"": root}
	for row := range shape.Rows(fieldTable) {
		dot := strings.LastIndexByte(row[0], '.')
		parent := byPath[row[0][:max(dot, 0)]]
		f := &Field{Path: row[0], Name: parent.Name.Attr(row[1]), Type: row[2], key: parent.keyOf(row[0][dot+1:])}
		f.Since, _ = strconv.Atoi(row[3])
		byPath[f.Path], parent.Children = f, append(parent.Children, f)
	}
	return root, byPath
}

// Lookup finds a field by upstream's dotted name. Code that means one field uses its name in names.go.
func Lookup(path string) *Field { return fieldsByPath[path] }

func (f *Field) String() string { return f.Path }

// Key is the field's key in the merge.
func (f *Field) Key() setting.Key { return f.key }

// Keys leads to the field in a config file.
func (f *Field) Keys() []string { return f.key[1:] }

func (f *Field) keyOf(name string) setting.Key { return append(slices.Clip(f.key), name) }

// Leaves lists the fields below f that hold a value of their own: scalars, lists and maps.
func (f *Field) Leaves() []*Field {
	if f.Type != "struct" {
		return []*Field{f}
	}
	var leaves []*Field
	for _, child := range f.Children {
		leaves = append(leaves, child.Leaves()...)
	}
	return leaves
}

// FieldOf returns the field that an entry of the Fields domain sets, or nil if it is not in the table.
func FieldOf(e *setting.Entry) *Field {
	for n := len(e.Key); n > 1 && n >= len(e.Key)-1; n-- {
		if f := fieldsByPath[strings.Join(e.Key[1:n], ".")]; f != nil && f.Type != "struct" && len(f.key) == n {
			return f
		}
	}
	return nil
}

// IsMap reports whether the field merges key by key.
func (f *Field) IsMap() bool { return strings.HasPrefix(f.Type, "map:") }

func (f *Field) isList() bool { return strings.HasPrefix(f.Type, "list:") }

func (f *Field) upstream() string { return f.key[len(f.key)-1] }

// attr is the name that users write inside the kubelet block.
func (f *Field) attr() string { return strings.TrimPrefix(f.Name.String(), "kubelet.") }

func (f *Field) child(name string, typed bool) *Field {
	for _, c := range f.Children {
		spelling := c.upstream()
		if typed {
			spelling = c.Name.Name
		}
		if spelling == name {
			return c
		}
	}
	return nil
}

func (f *Field) secret() bool { return f == StaticPodURLHeader }

// Schema describes the kubelet block.
func Schema() schema.Block {
	b := Root.block()
	b.Doc = "Kubelet settings. Every field of KubeletConfiguration is here, in snake case. One that names no first version is in every supported release. " +
		"A duration is written like `90s` or `2h`."
	documents := layer.Documents{Read: ReadDocuments, Headers: []string{"apiVersion", "kind"}, Sets: ListsThatAddUp(nil)}
	fields := Inside("")
	b.Attrs = append(b.Attrs,
		schema.Passthrough("extra_config", value.MapOf(value.Fields{"eventBurst": value.Int(71)}),
			"Settings under upstream's keys: an object, YAML or JSON text, or a list of these. They meet the same rules as the typed attributes. A null is unset.").InLayers(documents).Holding(fields),
		schema.Passthrough("defaults", value.MapOf(value.Fields{"registryBurst": value.Int(17)}),
			"A baseline in the forms of `extra_config`. It loses, key by key and without a conflict, to every other source. In a list, later items win.").InLayers(documents).Holding(fields),
		schema.Texts("flags", "--housekeeping-interval=17s", "Command-line flags. They are parsed, and meet the same rules as the typed attributes.").InLayers(flagLayers{}).Holding(insideFlags()))
	return b
}

func (f *Field) block() schema.Block {
	b := schema.Block{Name: f.Name.Name, Doc: f.Doc(), Repeat: f.isList()}
	for _, c := range f.Children {
		if c.Children != nil {
			b.Blocks = append(b.Blocks, c.block())
			continue
		}
		t, sample := typeOf(c.Type)
		if own, ok := samples[c]; ok {
			sample = own
		}
		a := schema.Attr{Name: c.Name.Name, Doc: c.Doc(), Type: t, Sample: sample, Sensitive: c.secret()}
		switch {
		case slices.Contains(setFields, c):
			a = a.InLayers(layer.Set{})
		case c == Port:
			a = a.Holding(map[string]string{"ports.kubelet": ""})
		case c == RegisterWithTaintsEffect:
			a = a.Identifies(PlainEffect)
		case slices.Contains(identities, c):
			a = a.Identifies(nil)
		}
		b.Attrs = append(b.Attrs, a)
	}
	return b
}

func typeOf(name string) (schema.Type, value.Value) {
	outer, inner, _ := strings.Cut(name, ":")
	switch outer {
	case "list":
		t, sample := typeOf(inner)
		return schema.ListOf(t), value.ListOf(sample)
	case "map":
		t, sample := typeOf(inner)
		return schema.MapOf(t), value.MapOf(value.Fields{"sample": sample})
	case "bool":
		return schema.Bool, value.Boolean(true)
	case "string":
		return schema.String, value.Str("/sample")
	case "duration":
		return schema.String, value.Str("170s")
	case "quantity":
		return schema.String, value.Str("17Mi")
	}
	return schema.Number, value.Int(17)
}
