package talos

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"

	_ "embed"
)

// for the table of keys

var ownKeys = regexp.MustCompile(`(?m)^(\{\s*)?"?(machine|cluster)"?:\s*($|[{#])|^"?apiVersion"?: *"?v1alpha1\b`)

var format = &recognize.Format{Name: "a Talos config", Is: func(text string) bool { return ownKeys.MatchString(blob.Clean(text)) }, IsLoose: true}

// The kinds of document that the provider reads. mainKind is the one that has machine and cluster.
const (
	mainKind          = ""
	kubeletKind       = "KubeletConfig"
	nodeKind          = "KubeNodeConfig"
	etcFileKind       = "EtcFileConfig"
	rootsKind         = "TrustedRootsConfig"
	mirrorKind        = "RegistryMirrorConfig"
	authKind          = "RegistryAuthConfig"
	tlsKind           = "RegistryTLSConfig"
	specKind          = "CRIBaseRuntimeSpecConfig"
	customizationKind = "CRICustomizationConfig"
)

// deletion is the key by which a patch takes something out of the config (pkg/machinery/config/configloader).
const deletion = "$patch"

// existing is what has been read of the existing data.
type existing struct {
	text string
	docs []document
	// places has where the data gives each setting that has several possible ones, by its key.
	places map[string]place
	// labelsFlag is where it has the kubelet's --node-labels, and version2At a table of containerd's older config. Either may be nil.
	labelsFlag, version2At *problem.Path
}

// document has its scalars as text, which is how Talos reads most keys. typed is for the keys that it passes on unread.
type document struct {
	value.Cursor
	typed value.Cursor
	// raw has the deletions too.
	raw value.Value
	id  documentID
}

type documentID struct{ kind, name string }

// place is a key in a document, which need not be there yet.
type place struct {
	documentID
	keys []string
}

func inMachine(keys ...string) place { return place{keys: append([]string{"machine"}, keys...)} }

func (p place) then(keys ...string) place {
	p.keys = slices.Concat(p.keys, keys)
	return p
}

func (x *existing) indexOf(id documentID) int {
	return slices.IndexFunc(x.docs, func(d document) bool { return d.id == id })
}

// at is what the existing data has in a place, which may be null.
func (x *existing) at(p place) value.Cursor {
	if i := x.indexOf(p.documentID); i >= 0 {
		return x.docs[i].Attr(p.keys...)
	}
	return value.Cursor{}
}

func (x *existing) typedAt(p place) value.Cursor {
	if i := x.indexOf(p.documentID); i >= 0 {
		return x.docs[i].typed.Attr(p.keys...)
	}
	return value.Cursor{}
}

// named lists the documents of a kind.
func (x *existing) named(kind string) (places []place) {
	for _, d := range x.docs {
		if d.id.kind == kind && d.IsKnown() {
			places = append(places, place{documentID: d.id})
		}
	}
	return places
}

func (x *existing) notePlace(key setting.Key, p place) { x.places[strings.Join(key, "\x00")] = p }

// placeOf is where the existing data has a setting, or else the usual place.
func (x *existing) placeOf(key setting.Key, usual place) place {
	if p, has := x.places[strings.Join(key, "\x00")]; has {
		return p
	}
	return usual
}

// asBoolean reads a key that Talos decodes into a bool, where yes and on count too.
func asBoolean(c value.Cursor) value.Cursor {
	v, _ := yaml.Parse(c.Text, int(c.Line))
	if c.Kind != value.String || v.Kind != value.Bool {
		return c
	}
	return c.With(v)
}

func withoutDeletions(v value.Value) value.Value {
	if v.Get(deletion).IsKnown() {
		return value.Value{}
	}
	out := v
	out.Items, out.Fields = nil, maps.Clone(v.Fields)
	for _, item := range v.Items {
		if item.Get(deletion).IsNull() {
			out.Items = append(out.Items, withoutDeletions(item))
		}
	}
	for key, field := range v.Fields {
		if out.Fields[key] = withoutDeletions(field); field.Get(deletion).IsKnown() {
			delete(out.Fields, key)
		}
	}
	return out
}

func (b *builder) refuse(at *problem.Path, format string, args ...any) {
	b.Problems.Add(problem.Unreadable, at, format, args...)
	b.Set.AddUnreadable()
	b.docs = nil
}

func isOwnKey(key string) bool { return shapes()[mainKind].Find(key) != nil }

func (b *builder) parse(text string, at *problem.Path) {
	if other := b.Formats.Find(text); other != nil && other != format {
		b.refuse(at, "This is %s. Talos takes a patch of its machine config.", b.Formats.Describe(other))
		return
	}
	docs, fault := yaml.Options{KeepsText: true}.ParseAll(text, 1)
	if fault != nil {
		b.Problems.AddSyntax(at, fault)
		b.Set.AddUnreadable()
		return
	}
	typed, _ := yaml.Options{Is12: true}.ParseAll(text, 1)
	for i, raw := range docs {
		d := document{raw: raw, id: documentID{raw.Get("kind").Text, raw.Get("name").Text}}
		d.Cursor, d.typed = value.Cursor{Value: withoutDeletions(raw), Path: at}, value.Cursor{Value: withoutDeletions(typed[i]), Path: at}
		switch where := at.Line(int(raw.Line)); {
		case raw.Kind == value.List:
			b.refuse(where, "This is a JSON patch, which Talos does not apply to a config of several documents. Write it as a part of the machine config.")
			return
		case raw.Kind != value.Map || !slices.ContainsFunc(raw.Keys(), isOwnKey):
			b.refuse(where, "This is not a patch of Talos's machine config, which starts with a key such as machine.")
			return
		case b.indexOf(d.id) >= 0:
			b.refuse(where, "Talos takes one document of each kind and name, and one with machine or cluster. Join this to the earlier one.")
			return
		case d.id.kind != mainKind && raw.Get("apiVersion").Text != "v1alpha1":
			b.Problems.Add(problem.ExistingFormat, where, "A document of Talos's with a kind needs apiVersion: v1alpha1.")
		}
		b.docs = append(b.docs, d)
	}
	b.text = text
}

// shapes has the keys of each kind of document (pkg/machinery/config/types). "any" is for what is not read, or is judged elsewhere.
var shapes = sync.OnceValue(func() map[string]*shape.Shape {
	all := map[string]*shape.Shape{}
	for row := range shape.Rows(keysTable) {
		kind := strings.TrimPrefix(row[0], "-")
		if all[kind] == nil {
			all[kind] = shape.Parse("apiVersion string\nkind string")
		}
		for _, key := range row[2:] {
			all[kind].Add(strings.Split(key, "/"), row[1])
		}
	}
	return all
})

//go:embed keys.tsv
var keysTable string

// checkKeys reports a key on which Talos refuses the whole patch.
func (b *builder) checkKeys(d document) {
	known := shapes()[d.id.kind]
	if known == nil {
		return
	}
	walker := shape.Walker{Problems: b.Problems, Unknown: "Talos would refuse the patch", HCL: true, Leaf: func([]string, *shape.Shape, value.Cursor) {}}
	if b.version > newest {
		walker.Grade = func(key string, known iter.Seq[string]) problem.Check {
			return problem.IfNew(key, known, problem.KeyUnknown, problem.KeyUnchecked)
		}
	}
	walker.Walk(known, d.Cursor)
}
