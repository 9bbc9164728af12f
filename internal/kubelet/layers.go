package kubelet

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// setFields are the lists of texts that add up across layers. In the others order counts, or a later layer may mean to narrow them.
var setFields = []*Field{AllowedUnsafeSysctls, PreloadedImagesVerificationAllowlist}

// identities has the fields that tell the items of a list of objects apart. A taint has its effect too.
var identities = []*Field{LoggingVmoduleFilePattern, RegisterWithTaintsKey, ReservedMemoryNumaNode, ShutdownGracePeriodByPodPriorityPriority}

// TaintSet is a list of taints, which their key and effect tell apart.
var TaintSet = layer.Set{Name: func(taint value.Value) string { return taint.Get("key").Text + ":" + taint.Get("effect").Text }}

// ListsThatAddUp has those of a KubeletConfiguration by their key, and the given ones.
func ListsThatAddUp(others map[string]layer.Set) map[string]layer.Set {
	byNumber := func(f *Field) layer.Set {
		return layer.Set{Name: func(item value.Value) string { return item.Get(f.upstream()).Or(value.Int(0)).Text }}
	}
	sets := map[string]layer.Set{
		LoggingVmodule.upstream():                   layer.By(LoggingVmoduleFilePattern.upstream()),
		RegisterWithTaints.upstream():               TaintSet,
		ReservedMemory.upstream():                   byNumber(ReservedMemoryNumaNode),
		ShutdownGracePeriodByPodPriority.upstream(): byNumber(ShutdownGracePeriodByPodPriorityPriority),
	}
	for _, f := range setFields {
		sets[f.upstream()] = layer.Set{}
	}
	maps.Copy(sets, others)
	return sets
}

// ReadDocuments is Documents for the merge of layers.
func ReadDocuments(v value.Value) (docs []value.Value, ok bool) {
	var problems problem.List
	for _, doc := range Documents(value.Cursor{Value: v}, &problems) {
		docs = append(docs, doc.Value)
	}
	return docs, !problems.Failed()
}

// Inside has the path of each typed input in a KubeletConfiguration, after a prefix.
func Inside(prefix string) map[string]string {
	paths := map[string]string{}
	var add func(f *Field)
	add = func(f *Field) {
		if f.Children == nil || f.isList() {
			paths[f.Input()] = prefix + f.Path
			return
		}
		for _, child := range f.Children {
			add(child)
		}
	}
	add(Root)
	return paths
}

// insideFlags has the flag of each input that has one.
func insideFlags() map[string]string {
	paths := map[string]string{"labels": "node-labels", "taint": RegisterWithTaints.Flag.Name, "ports.kubelet": Port.Flag.Name}
	for name, flag := range AllFlags {
		if flag.Field != nil && flag.Field.Flag == flag {
			paths[flag.Field.Input()] = name
		}
	}
	return paths
}

// Input is the dotted path of the field's typed input.
func (f *Field) Input() string { return f.Name.String() }

// flagLayers merges the layers' command lines by flag, and a flag that is a map or a set by its keys.
type flagLayers struct{}

func (flagLayers) Merge(earlier, later value.Value) (merged value.Value, clash string) {
	var names []string
	args, _ := argsOf(later)
	for _, a := range args {
		names = append(names, slices.Collect(maps.Keys(a.parts()))...)
	}
	rest, _ := withoutFlags(earlier, names)
	return value.ListOf(slices.Concat(rest.Items, later.Items)...), ""
}

// JoinFlag gives the value of a flag that two layers set: the later one, with the keys that only the earlier one has.
func JoinFlag(name, earlier, later string) string {
	under, over := Arg{Name: name, Value: earlier}, Arg{Name: name, Value: later}
	kept, replaced := under.parts(), over.parts()
	maps.DeleteFunc(kept, func(key, _ string) bool {
		_, isReplaced := replaced[key]
		return isReplaced || key == name
	})
	if later == "" && len(kept) > 0 {
		return earlier
	}
	return strings.Join(append(slices.Sorted(maps.Values(kept)), later), over.between())
}

func (flagLayers) Without(flags value.Value, path string) (rest value.Value, found bool) {
	return withoutFlags(flags, []string{strings.TrimPrefix(path, "--")})
}

// withoutFlags takes out each flag that has one of some names, and each key that is named as FLAG.KEY.
// A command line that cannot be read stays as it is, so that its fault is reported.
func withoutFlags(flags value.Value, names []string) (rest value.Value, found bool) {
	args, ok := argsOf(flags)
	var kept []Word
	for _, a := range args {
		parts := a.parts()
		count := len(parts)
		maps.DeleteFunc(parts, func(name, _ string) bool {
			keyAlone, _, _ := strings.Cut(name, ":") // a taint without its effect
			return slices.Contains(names, name) || slices.Contains(names, keyAlone) || slices.Contains(names, a.Name)
		})
		if len(parts) < count {
			found = true
			a.Value = strings.Join(slices.Sorted(maps.Values(parts)), a.between())
		}
		if len(parts) > 0 {
			kept = append(kept, Word{Text: a.String()})
		}
	}
	if !ok || !found {
		return flags, false
	}
	return value.Strings(Quoted(kept)...), true
}

func argsOf(flags value.Value) (args []Arg, ok bool) {
	var problems problem.List
	pair(listWords(value.Cursor{Value: flags}, &problems), &problems, func(a Arg, _, _ int) { args = append(args, a) })
	return args, !problems.Failed()
}

// between stands between the parts of a flag's value.
func (a Arg) between() string {
	if AllFlags[a.Name] == ReservedMemory.Flag {
		return ";"
	}
	return ","
}

// parts has the text of each setting in a flag, by the flag's name and the key that it has there.
func (a Arg) parts() map[string]string {
	flag := AllFlags[a.Name]
	addsUp := flag.IsMap() || (flag != nil && (flag.Type == "list:struct" || slices.Contains(setFields, flag.Field)))
	if !addsUp || a.Value == "" {
		return map[string]string{a.Name: a.Value}
	}
	parts := map[string]string{}
	for text := range strings.SplitSeq(a.Value, a.between()) {
		key, _, _ := strings.Cut(text, flag.separator())
		switch flag.Field {
		case RegisterWithTaints:
			rest, effect, _ := strings.Cut(text, ":")
			key, _, _ = strings.Cut(rest, "=")
			key += ":" + effect
		case ReservedMemory:
			key, _, _ = strings.Cut(text, ":")
		}
		name := a.Name + "." + strings.TrimSpace(key)
		parts[name] = strings.TrimPrefix(parts[name]+a.between()+text, a.between())
	}
	return parts
}
