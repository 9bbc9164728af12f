package kubelet

import (
	"fmt"
	"iter"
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

// on reports whether the value is certain not to be zero, and off whether it is certain to be.
func (it item) on() bool  { return it.IsKnown() && !it.IsOnlyUnknown() && !it.off() }
func (it item) off() bool { return it.IsNull() || (it.IsKnown() && it.field.IsZero(it.Value)) }

// aboveZero is on, where the kubelet counts a negative period as none.
func (it item) aboveZero() bool { return it.on() && !strings.HasPrefix(it.Text, "-") }

// Lowered is the merged settings on one target: what the kubelet will run with, and how that gets there.
type Lowered struct {
	*Settings
	Delivery
	Profile Profile
}

// Lower lays the merged settings over a target's profile. It reports a setting that has no way to the kubelet.
func (k *Settings) Lower(profile Profile) *Lowered {
	lowered := &Lowered{Settings: k, Profile: profile}
	lowered.Delivery = lowered.deliver()
	return lowered
}

// keepsZero reports whether a zero that the main config file would lose may reach the kubelet.
func (k *Lowered) keepsZero(f *Field, e *setting.Entry) bool {
	asFlag := !k.Profile.NoFlags && slices.Contains(usefulZeros, f)
	switch {
	case e.FromFlag:
		return true
	case e.IsPending():
		return asFlag
	case e.IsInPlace():
		mayBeRepeated := e.Dormant && k.Set.WaitsForApply(f.key...)
		return (k.hasOldDropIn() && !k.Profile.ExistingIsMain) || mayBeRepeated
	}
	return true // the existing data, once known, may have it as a flag
}

// losesZero reports whether the kubelet is certain to run with its default in place of an entry's zero.
func (k *Lowered) losesZero(f *Field, e *setting.Entry) bool {
	return f.replaces(e.Value) && !k.keepsZero(f, e)
}

// losesFromFile reports whether the existing data has, in its config file, a field that works only as a flag.
func (k *Lowered) losesFromFile(f *Field, e *setting.Entry) bool {
	isSafeInMain := f == ResolvConf && k.Profile.ExistingIsMain
	return e.IsInPlace() && !e.FromFlag && k.onlyByFlag(f) && !isSafeInMain
}

// onlyByFlag marks the fields that the kubelet loses from this target's config file.
func (k *Lowered) onlyByFlag(f *Field) bool {
	if f == ResolvConf {
		return k.hasOldDropIn()
	}
	return f == LoggingOptionsJSONSplitStream || f == LoggingOptionsTextSplitStream
}

// isInDropIn reports whether an entry that is no flag reaches the kubelet in a drop-in.
func (k *Lowered) isInDropIn(e *setting.Entry) bool {
	isExisting := e.IsInPlace() || e.Rank == setting.Existing // also where an input overrides it
	return k.Profile.DropIn && (!k.Profile.ExistingIsMain || !isExisting)
}

func (k *Lowered) hasOldDropIn() bool { return k.Profile.DropIn && k.Version.Minor < versionedDropIns }

func (k *Lowered) get(f *Field) item {
	it := item{Value: k.Set.Value(f.key...), field: f, entry: k.Set.Get(f.key...)}
	if it.IsUnknown() {
		return it
	}
	switch e := it.entry; {
	case e == nil:
		it.Value = k.Profile.Base[f].Or(f.DefaultIn(k.Version))
		it.byInstance = it.IsUnknown()
	case it.IsNull() || k.losesZero(f, e) || k.losesFromFile(f, e):
		it.Value = f.DefaultIn(k.Version)
	case it.Kind != kindOf(f.Type): // already reported
		it.Value = value.UnknownValue
	case f.replaces(it.Value) && !e.IsPending() && !e.IsInPlace(): // whether the zero stays is not known yet
		it.Value = value.UnknownValue
	}
	return it
}

// base is the target's own keys of a map, unless a source takes them away.
func (k *Lowered) base(f *Field) value.Value {
	switch e := k.Set.Get(f.key...); {
	case e == nil:
		return k.Profile.Base[f].Or(f.DefaultIn(k.Version))
	case e.Value.IsNull():
		return f.DefaultIn(k.Version)
	}
	return value.Value{}
}

func (k *Lowered) key(f *Field, key string) item {
	full := f.keyOf(key)
	it := item{Value: k.Set.Value(full...), field: f, key: key, entry: k.Set.Get(full...)}
	if it.entry == nil && !it.IsUnknown() {
		it.Value = k.base(f).Get(key)
		it.byInstance = it.IsUnknown()
	}
	return it
}

// keys lists the items of a map.
func (k *Lowered) keys(f *Field) []item {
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
		if it := k.key(f, name); it.MayBeSet() {
			items = append(items, it)
		}
	}
	return items
}

// Value is what a field will be on the node, with the defaults. A map has all its keys.
func (k *Lowered) Value(f *Field) value.Value {
	if !f.IsMap() {
		return k.get(f).Value
	}
	if k.Set.WaitsForApply(f.key...) {
		return value.UnknownValue
	}
	whole := value.MapOf(nil)
	for _, it := range k.keys(f) {
		whole.Fields[it.key] = it.Value
	}
	return whole
}

// APIPurpose is the purpose of the kubelet's main listener.
const APIPurpose = "kubelet API"

var listeners = [...]struct {
	port, address *Field
	purpose       string
}{
	{Port, Address, APIPurpose},
	{ReadOnlyPort, Address, "kubelet read-only API"},
	{HealthzPort, HealthzBindAddress, "kubelet health check"},
}

// Listeners lists the kubelet's ports, as far as they are known.
func (k *Lowered) Listeners() []ports.Listener {
	var known []ports.Listener
	for _, l := range listeners {
		port, address := k.get(l.port), k.get(l.address)
		n, _ := port.Int64()
		isOn := n > 0 && (l.port != Port || k.get(EnableServer).IsTrue())
		if !isOn || address.IsUnknown() {
			continue
		}
		listener := ports.Fixed(n, l.purpose, address.Text)
		if port.entry != nil {
			listener.At = port.entry.At
		}
		known = append(known, listener)
	}
	return known
}

// Effective is every source's settings as JSON, without defaults and with secrets masked.
// It is unknown while any input is.
func (k *Settings) Effective() value.Value {
	if k.Set.WaitsForApply(Fields) || k.Set.WaitsForApply(Taints) {
		return value.UnknownValue
	}
	tree := value.MapOf(nil)
	for _, e := range k.Set.Under(Fields) {
		if e.Value.IsKnown() { // an existing value that is computed at boot never becomes known
			tree.Put(e.Shown(), e.Key[1:]...)
		}
	}
	if taints := TaintList(k.Set.Under(Taints)); !taints.IsEmpty() {
		tree.Put(taints, RegisterWithTaints.Keys()...)
	}
	return value.Str(tree.JSON())
}

type checker struct{ *Lowered }

func (c *checker) report(check problem.Check, it item, format string, args ...any) {
	if it.entry != nil {
		it.entry.Report(c.Set.Problems, check, format, args...)
	}
}

func (c *checker) bad(it item, format string, args ...any) {
	c.report(problem.KubeletValue, it, "%s "+format, append([]any{it.Show()}, args...)...)
}

// unlisted is the check for a name or a value that is not among those known. A newer Kubernetes may have added it.
func (v Version) unlisted(text string, known iter.Seq[string], failure *problem.Code) problem.Check {
	if !v.IsNewer() {
		return failure
	}
	return problem.IfNew(text, known, failure, problem.KubeletUnchecked)
}

// badChoice is bad for a value that is not among some choices.
func (c *checker) badChoice(it item, choices []string, what string) {
	check := c.Version.unlisted(it.Text, slices.Values(choices), problem.KubeletValue)
	c.report(check, it, "%s is not %s%s.%s", it.Show(), what, c.Version.asFarAsKnown(), problem.Suggest(it.Text, slices.Values(choices)))
}

// asFarAsKnown ends a sentence on what the kubelet takes.
func (v Version) asFarAsKnown() string {
	if v.IsNewer() {
		return fmt.Sprintf(", up to Kubernetes 1.%d", Newest)
	}
	return ""
}

// clash reports two values that the kubelet refuses together, at the first that a source gave.
func (c *checker) clash(a, b item, rule string) {
	at := a
	if a.entry == nil || (b.entry != nil && b.entry.Rank > a.entry.Rank) {
		at = b
	}
	c.report(problem.KubeletCombination, at, "%s does not go with %s. %s", a, b, rule)
}
