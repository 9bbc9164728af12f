package kubelet

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// APIVersion and Kind head a kubelet config file.
const (
	APIVersion = "kubelet.config.k8s.io/v1beta1"
	Kind       = "KubeletConfiguration"
)

// Settings is the kubelet's share of one node's merge.
type Settings struct {
	// LabelsLater, if not nil, picks the labels that someone else puts on the Node, so that the kubelet never sees them.
	LabelsLater func(*setting.Entry) bool
	Set         *setting.Set
	Version     Version

	// These are true if the existing data writes the file or folder of --config, of --config-dir, or of a kubeconfig flag.
	OwnConfig, OwnDropIns, OwnCredentials bool
	// TakenFlags are those that the program which starts the kubelet keeps for itself. Set it before anything is read.
	TakenFlags []string
	// existingFlags has the names of the flags on the existing command line.
	existingFlags  map[string]bool
	computedTaints bool
	// emptyTopology is an empty map of topology options in the existing data.
	emptyTopology *setting.Entry
}

type source struct {
	*Settings
	rank setting.Rank
	// typed sources use attribute names, and hcl sources convert scalars as Terraform does.
	typed, hcl bool
	// flag marks a command line, and moreFlags one of which a part is not known yet.
	flag, moreFlags bool
	// joins marks taints that add to the existing ones.
	joins bool
}

// AddUnknown records that an input which is not known yet may give the kubelet anything.
func (k *Settings) AddUnknown() {
	for _, domain := range []string{Fields, Flags, Labels, Taints} {
		k.Set.AddUnknown(domain)
	}
}

// ReadBlock reads the kubelet block.
func (k *Settings) ReadBlock(c value.Cursor) {
	typed := source{Settings: k, rank: setting.Input, typed: true, hcl: true}
	for name, item := range c.Attrs() {
		if !slices.Contains([]string{"extra_config", "defaults", "flags"}, name) {
			typed.read(typed.field(Root, name, item), item)
		}
	}
	for _, doc := range Documents(c.Attr("extra_config"), k.Set.Problems) {
		k.ReadDocument(doc)
	}
	// The first baseline entry stays, so later items go in first.
	for _, doc := range slices.Backward(Documents(c.Attr("defaults"), k.Set.Problems)) {
		source{Settings: k, rank: setting.Baseline, hcl: !doc.FromText}.document(doc.Cursor)
	}
	k.readFlagList(c.Attr("flags"))
}

// Document is one map out of a passthrough attribute. It may be unknown.
type Document struct {
	value.Cursor
	FromText bool
}

// Documents unpacks an object, YAML or JSON text, or a list of these.
func Documents(c value.Cursor, problems *problem.List) []Document {
	var docs []Document
	switch c.Kind {
	case value.Null:
		return nil
	case value.Unknown, value.Map:
		docs = append(docs, Document{Cursor: c})
	case value.List:
		for item := range c.Each() {
			docs = append(docs, Documents(item, problems)...)
		}
	case value.String:
		parsed, err := yaml.ParseAll(c.Text, 1)
		if err != nil {
			problems.AddSyntax(c.Path, err)
			return []Document{{Cursor: c.With(value.UnknownValue)}}
		}
		for _, v := range parsed {
			if doc := (value.Cursor{Value: v, Path: c.Path}); doc.Is(value.Map, problems) {
				docs = append(docs, Document{doc, true})
			}
		}
	default:
		problems.Add(problem.ValueUnusable, c.At(), "This must be an object, YAML or JSON text, or a list of these, not %s.", c.Kind)
	}
	return docs
}

// ReadDocument reads a KubeletConfiguration from the configuration.
func (k *Settings) ReadDocument(doc Document) {
	source{Settings: k, rank: setting.Input, hcl: !doc.FromText}.document(doc.Cursor)
}

// ReadExisting reads a KubeletConfiguration that the node already gets. Give documents in the
// node's order, and all of them before any flags. mainFile says that it is not a drop-in.
func (k *Settings) ReadExisting(c value.Cursor, mainFile bool) {
	// In the main file, thresholds replace the default ones (pkg/kubelet/kubeletconfig/configfiles/configfiles.go).
	hard := c.Attr(EvictionHard.Keys()...)
	if mainFile && hard.Kind == value.Map && !c.Get(MergeDefaultEvictionSettings.Keys()...).IsTrue() {
		k.Clear(EvictionHard, hard)
	}
	source{Settings: k, rank: setting.Existing}.document(c)
}

// Clear records that a map of the existing data takes the place of the target's own keys.
func (k *Settings) Clear(f *Field, c value.Cursor) {
	k.Set.Add(source{Settings: k, rank: setting.Existing}.entry(f, c, value.MapOf(nil)))
}

// Read reads one field from an attribute or key that stands for it.
func (k *Settings) Read(f *Field, c value.Cursor, rank setting.Rank) {
	if c.MayBeSet() {
		source{Settings: k, rank: rank}.read(f, c)
	}
}

// ReadConverted is Read for a source whose own reader has checked the types, and has others than the kubelet.
func (k *Settings) ReadConverted(f *Field, c value.Cursor, rank setting.Rank) {
	source{Settings: k, rank: rank, hcl: true}.read(f, c)
}

func (s source) document(c value.Cursor) {
	if c.IsUnknown() {
		s.addUnknown(setting.Key{Fields})
		s.addUnknown(setting.Key{Taints})
	}
	if !c.Is(value.Map, s.Set.Problems) {
		return
	}
	c.Attr("apiVersion").OneOf(problem.ValueInvalid, s.Set.Problems, APIVersion)
	c.Attr("kind").OneOf(problem.ValueInvalid, s.Set.Problems, Kind)
	s.children(Root, c)
}

func (s source) children(f *Field, c value.Cursor) {
	for name, item := range c.Attrs() {
		isHeader := f == Root && (name == "apiVersion" || name == "kind")
		isUnset := item.IsNull() && s.rank != setting.Existing
		if isHeader || isUnset {
			continue
		}
		if child := s.field(f, name, item); child != nil {
			s.read(child, item)
		} else {
			s.add(setting.Entry{Key: f.keyOf(name), Value: item.Value, At: item.At(), Name: f.Name.Attr(name), Rank: s.rank})
		}
	}
}

var elsewhere = map[string]string{
	"nodelabels": " Labels have no field: use labels.", "labels": " Labels have no field: use labels.",
	"taints": " Use taint blocks.", "nodeip": " It is only a flag: put --node-ip in kubelet.flags.",
}

// field finds a child by name, and reports one that this version's kubelet would drop.
func (s source) field(parent *Field, name string, c value.Cursor) *Field {
	f := parent.child(name, s.typed)
	if c.IsOnlyUnknown() {
		return f
	}
	switch {
	case f == nil && s.Version.IsNewer():
		s.Set.Problems.Add(s.Version.unlisted(name, parent.childNames, problem.KubeletField), c.At(), "%q is not a kubelet field up to 1.%d, and the kubelet drops one that it does not know.%s", problem.Clip(name), Newest, parent.suggest(name))
	case f == nil:
		s.Set.Problems.AddFor(problem.KubeletField, c.At(), parent.Name.Attr(name), "The kubelet has no field %q, and would drop it.%s", problem.Clip(name), parent.suggest(name))
	case c.IsNull(), c.IsEmpty() && s.rank != setting.Existing: // a module's default
		return f
	case s.lacks(f) && f.Since > parent.Since:
		s.report(problem.KubeletVersion, f, c, "%s came with Kubernetes 1.%d. The kubelet of %s would drop it.", f.Path, f.Since, s.Version)
	}
	return f
}

func (s source) lacks(f *Field) bool { return s.Version.Minor < f.Since }

func (f *Field) suggest(name string) string {
	if hint, ok := elsewhere[strings.ReplaceAll(strings.ToLower(name), "_", "")]; ok {
		return hint
	}
	return problem.Suggest(name, f.childNames)
}

func (f *Field) childNames(yield func(string) bool) {
	for _, child := range f.Children {
		if !yield(child.upstream()) {
			return
		}
	}
}

func (s source) report(check problem.Check, f *Field, c value.Cursor, format string, args ...any) {
	s.Set.Problems.AddFor(check, c.At(), f.Name, format, args...)
}

func (s source) entry(f *Field, c value.Cursor, v value.Value) setting.Entry {
	e := setting.Entry{Key: f.key, Value: v, At: c.At(), Name: f.Name, Rank: s.rank, FromFlag: s.flag, Same: f.Same, Show: setting.Plain}
	if f.secret() {
		e.Show = setting.Masked
	}
	// A config file loses such a zero, so an equal input still needs its flag.
	isFileZero := s.rank == setting.Existing && !s.flag && slices.Contains(usefulZeros, f) && f.replaces(v)
	e.Dormant = isFileZero && s.Version.Minor >= versionedDropIns
	return e
}

func (s source) mapEntry(f *Field, key string, c value.Cursor) setting.Entry {
	e := s.entry(f, c, s.convert(f, strings.TrimPrefix(f.Type, "map:"), c))
	e.Key, e.Name = f.keyOf(key), f.Name.Key(key)
	return e
}

// In the existing data, an unknown value is one that a script works out at boot.
func (s source) addUnknown(key setting.Key) {
	if s.rank == setting.Existing {
		s.Set.AddUnreadable(key...)
	} else {
		s.Set.AddUnknown(key...)
	}
}

func (s source) add(e setting.Entry) {
	if s.rank == setting.Baseline && s.Set.Has(setting.Baseline, e.Key) {
		return
	}
	s.Set.Add(e)
}

func (s source) read(f *Field, c value.Cursor) {
	switch {
	case f == RegisterWithTaints:
		s.taintList(c)
	case c.IsEmpty() && s.lacks(f):
		return // a module's default, which this kubelet would complain of
	case c.IsUnknown() && (f.Type == "struct" || f.IsMap()):
		s.addUnknown(f.key)
	case c.IsNull() && f.Type == "struct":
		for _, leaf := range f.Children {
			s.read(leaf, c)
		}
	case c.IsNull():
		s.Set.Replace(f.key, c.At(), s.entry(f, c, value.Value{}))
	case f.Type == "struct" && c.Kind == value.Map:
		s.children(f, c)
	case f.IsMap() && c.Kind == value.Map:
		s.readMap(f, c)
	case s.typed && f.Type == "list:struct" && c.IsEmpty():
		return // no blocks were written
	default:
		s.add(s.entry(f, c, s.convert(f, f.Type, c)))
	}
}

func (s source) readMap(f *Field, c value.Cursor) {
	for key, item := range c.Pairs() {
		if item.MayBeSet() || s.rank == setting.Existing {
			s.add(s.mapEntry(f, key, item))
		}
	}
	if c.IsEmpty() {
		s.readEmptyMap(f, c)
	}
}

// readEmptyMap reads the two maps for which empty differs from unset.
func (s source) readEmptyMap(f *Field, c value.Cursor) {
	if f == TopologyManagerPolicyOptions && s.rank == setting.Existing {
		s.emptyTopology = new(s.entry(f, c, c.Value))
	}
	if f != EvictionHard {
		return
	}
	switch {
	case s.rank != setting.Existing:
		s.add(s.entry(f, c, value.MapOf(nil)))
	case !s.Set.Has(setting.Existing, f.key):
		s.report(problem.Lost, f, c, "An empty map in a drop-in leaves the node's eviction signals on. To turn one off, give it \"0%%\" in kubelet.eviction_hard.")
	}
}
