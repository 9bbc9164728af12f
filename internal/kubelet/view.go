package kubelet

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// item is what a field, or one key of a map, will be on the node.
type item struct {
	value.Value
	field *Field
	key   string
	// entry is nil for a default.
	entry *setting.Entry
	// byInstance marks a default that is unknown because it depends on the instance type.
	byInstance bool
}

func (it item) name() string {
	if it.key != "" {
		return it.field.attr() + "[" + strconv.Quote(problem.Clip(it.key)) + "]"
	}
	return it.field.attr()
}

func (it item) String() string {
	switch {
	case it.entry != nil:
		return it.name() + " = " + it.Show()
	case it.IsKnown():
		return it.name() + " = " + it.Show() + " (the target's default)"
	}
	return it.name() + " (not set)"
}

// number is zero for an unset field. ok is false while the value is unknown or not a number.
func (it item) number() (n int64, ok bool) {
	if it.IsNull() {
		return 0, true
	}
	if it.field.Type == "duration" {
		d, err := time.ParseDuration(it.Text)
		return int64(d), err == nil
	}
	return it.Int64()
}

// on reports whether the value is known and not zero, and off whether it is known to be zero.
func (it item) on() bool  { return it.IsKnown() && !it.field.IsZero(it.Value) }
func (it item) off() bool { return !it.IsUnknown() && !it.on() }

// aboveZero is on, where the kubelet counts a negative period as none.
func (it item) aboveZero() bool { return it.on() && !strings.HasPrefix(it.Text, "-") }

// keepsZero reports whether a zero that the main config file would lose reaches the kubelet.
func (k *Settings) keepsZero(f *Field, e *setting.Entry) bool {
	return e.FromFlag || e.Pending && !k.Profile.NoFlags && slices.Contains(usefulZeros, f.Path) || !e.Pending && k.hasOldDropIn()
}

// onlyByFlag marks the fields that the kubelet loses from this target's config file.
func (k *Settings) onlyByFlag(f *Field) bool {
	return strings.HasSuffix(f.Path, ".splitStream") || f.Path == "resolvConf" && k.hasOldDropIn()
}

// Up to 1.31 the kubelet merges a drop-in into its internal type. That has another name for
// resolvConf, and gets no defaults afterwards, so the kubelet exits on many zeros there.
func (k *Settings) hasOldDropIn() bool {
	return k.Profile.DropIn && k.Version.Minor != 0 && k.Version.Minor < 32
}

func (k *Settings) get(path string) item {
	f := fieldsByPath[path]
	it := item{Value: k.Set.Value(f.key...), field: f, entry: k.Set.Get(f.key...)}
	switch {
	case it.IsUnknown():
	case it.entry == nil:
		it.Value = k.Profile.Base.Get(f.key[1:]...).Or(f.Default(k.Version.Minor))
		it.byInstance = it.IsUnknown()
	case it.IsNull() || f.replaces(it.Value) && !k.keepsZero(f, it.entry) || !it.entry.FromFlag && !it.entry.Pending && k.onlyByFlag(f):
		it.Value = f.Default(k.Version.Minor)
	case it.Kind != kindOf(f.Type): // already reported
		it.Value = value.UnknownValue
	}
	return it
}

// base is the target's own keys of a map, unless a source takes them away.
func (k *Settings) base(f *Field) value.Value {
	if e := k.Set.Get(f.key...); e != nil && e.Value.MayBeSet() {
		return value.Value{}
	} else if e != nil {
		return f.Default(k.Version.Minor)
	}
	if own := k.Profile.Base.Get(f.key[1:]...); own.MayBeSet() {
		return own
	}
	return f.Default(k.Version.Minor)
}

func (k *Settings) key(path, key string) item {
	f := fieldsByPath[path]
	full := f.keyOf(key)
	it := item{Value: k.Set.Value(full...), field: f, key: key, entry: k.Set.Get(full...)}
	if it.entry == nil && !it.IsUnknown() {
		it.Value = k.base(f).Get(key)
		it.byInstance = it.IsUnknown()
	}
	return it
}

// keys lists the items of a map.
func (k *Settings) keys(path string) []item {
	f := fieldsByPath[path]
	names := maps.Clone(k.base(f).Fields)
	for _, e := range k.Set.Under(f.key...) {
		if names == nil {
			names = value.Fields{}
		}
		if len(e.Key) > len(f.key) {
			names[e.Leaf()] = e.Value
		}
	}
	var items []item
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if it := k.key(path, name); it.MayBeSet() {
			items = append(items, it)
		}
	}
	return items
}

// Value is what a field will be on the node, with the defaults. A map has all its keys.
func (k *Settings) Value(path string) value.Value {
	if !fieldsByPath[path].IsMap() {
		return k.get(path).Value
	}
	whole := value.MapOf(nil)
	for _, it := range k.keys(path) {
		whole.Fields[it.key] = it.Value
	}
	return whole
}

// Listeners lists the kubelet's ports, as far as they are known.
func (k *Settings) Listeners() []ports.Listener {
	var listeners []ports.Listener
	for _, l := range [...]struct{ port, address, purpose string }{
		{"port", "address", "kubelet API"}, {"readOnlyPort", "address", "kubelet read-only API"}, {"healthzPort", "healthzBindAddress", "kubelet health check"},
	} {
		port, address := k.get(l.port), k.get(l.address)
		n, ok := port.Int64()
		if !ok || n <= 0 || address.IsUnknown() || l.port == "port" && !k.get("enableServer").IsTrue() {
			continue
		}
		listener := ports.Fixed(n, l.purpose, address.Text)
		if port.entry != nil {
			listener.At = port.entry.At
		}
		listeners = append(listeners, listener)
	}
	return listeners
}

// Effective is every source's settings as JSON, without defaults and with secrets masked.
// It is unknown while any input is.
func (k *Settings) Effective() value.Value {
	if k.Set.HasOpen(Fields) || k.Set.HasOpen(Taints) {
		return value.UnknownValue
	}
	tree := value.MapOf(nil)
	for _, e := range k.Set.Under(Fields) {
		if e.Value.HasUnknown() && e.Rank != setting.Existing {
			return value.UnknownValue
		}
		if e.Value.IsKnown() { // an existing value that is computed at boot never becomes known
			tree.Put(e.Shown(), e.Key[1:]...)
		}
	}
	taints := value.ListOf()
	for _, e := range k.Set.Under(Taints) {
		if e.Value.IsUnknown() && e.Rank != setting.Existing {
			return value.UnknownValue
		}
		taints.Items = append(taints.Items, TaintOf(e).Object())
	}
	if !taints.IsEmpty() {
		tree.Put(taints, "registerWithTaints")
	}
	return value.Str(tree.JSON())
}

type checker struct{ *Settings }

func (c *checker) report(code *problem.Code, it item, format string, args ...any) {
	if it.entry != nil {
		it.entry.Report(c.Set.Problems, code, format, args...)
	}
}

func (c *checker) bad(it item, format string, args ...any) {
	c.report(problem.KubeletValue, it, "%s "+format, append([]any{it.Show()}, args...)...)
}

// clash reports two values that the kubelet refuses together, at the first that a source gave.
func (c *checker) clash(a, b item, rule string) {
	at := a
	if a.entry == nil || b.entry != nil && b.entry.Rank > a.entry.Rank {
		at = b
	}
	c.report(problem.KubeletCombination, at, "%s does not go with %s. %s", a, b, rule)
}
