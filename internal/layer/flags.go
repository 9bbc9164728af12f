package layer

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// listFlags are the flags of Kubernetes' programs whose value is a set, of names or of NAME=VALUE, with commas between them.
var listFlags = []string{"disable-admission-plugins", "enable-admission-plugins", "feature-gates", "runtime-config"}

// JoinFlag gives the value of a flag that two layers set.
func JoinFlag(name, earlier, later string) string {
	if !slices.Contains(listFlags, name) || earlier == "" {
		return later
	}
	items := func(list string) value.Value {
		return value.Strings(strings.FieldsFunc(list, func(r rune) bool { return r == ',' })...)
	}
	all, _ := Set{Name: beforeEquals}.Merge(items(earlier), items(later))
	return strings.Join(all.Texts(), ",")
}

func beforeEquals(item value.Value) string {
	name, _, _ := strings.Cut(item.Text, "=")
	return strings.TrimSpace(name)
}

// FlagList is the layering of a list whose items are --NAME=VALUE.
var FlagList = Set{
	Name: flagName,
	Join: func(earlier, later value.Value) value.Value {
		_, under, _ := strings.Cut(earlier.Text, "=")
		if flag, over, hasValue := strings.Cut(later.Text, "="); hasValue {
			later.Text = flag + "=" + JoinFlag(flagName(later), under, over)
		}
		return later
	},
}

func flagName(flag value.Value) string { return strings.TrimPrefix(beforeEquals(flag), "--") }

// FlagMap is the layering of a map of flags' values by their name.
type FlagMap struct{}

// Merge merges by flag, and a flag that is a set by its items.
func (FlagMap) Merge(earlier, later value.Value) (merged value.Value, clash string) {
	merged = earlier.Clone()
	for name, v := range later.Fields {
		if v.IsKnown() {
			v.Text = JoinFlag(name, earlier.Get(name).Text, v.Text)
			merged.Fields[name] = v
		}
	}
	return merged, ""
}

// Without removes one flag.
func (FlagMap) Without(flags value.Value, name string) (rest value.Value, found bool) {
	return removeFromMap(flags.Clone(), name)
}
