package kubelet

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// InForce lists what each field of this version will be on the node, each key of a map, and each taint.
// image is all that the target sets, of which the profile has only what the rules need.
func (k *Lowered) InForce(image Values) (all []setting.InForce) {
	if whole := *k; k.Profile.Base != nil {
		whole.Profile.Base = image.With(k.Profile.Base, Values{FeatureGates: image[FeatureGates]})
		k = &whole
	}
	for _, f := range Root.Leaves() {
		if f == RegisterWithTaints || k.Version.Minor < f.Since {
			continue
		}
		if !f.IsMap() {
			all = append(all, k.fieldInForce(f))
			continue
		}
		for _, it := range k.keys(f) {
			all = append(all, k.keyInForce(it))
		}
	}
	for _, e := range k.Set.Under(Taints) {
		taint, given := TaintOf(e), e.InForce()
		given.Value = value.MapOf(value.Fields{"value": given.Value.Or(value.Str("")), "effect": value.Str(taint.Effect)})
		all = append(all, given)
	}
	return all
}

func (k *Lowered) fieldInForce(f *Field) setting.InForce {
	it := k.get(f)
	isEmptyPolicy := f == ImagePullCredentialsVerificationPolicy && it.IsKnown() && it.Text == "" // a gate may fill it in
	if e := it.entry; e != nil && e.Value.MayBeSet() && !k.losesZero(f, e) && !k.losesFromFile(f, e) && !isEmptyPolicy {
		given := e.InForce()
		given.Name, given.Value = f.Name, f.withTypedNames(given.Value)
		return given
	}
	if it.entry == nil && k.Set.MaySet(f.key...) { // by flags or a file that cannot be read
		return setting.InForce{Name: f.Name, Value: value.UnknownValue, DefaultOf: setting.Unread}
	}
	if it.entry == nil && k.Profile.Base[f].MayBeSet() {
		return setting.InForce{Name: f.Name, Value: it.Value, DefaultOf: setting.ImageDefault}
	}
	return setting.InForce{Name: f.Name, Value: k.upstreamDefault(f), DefaultOf: setting.KubeletDefault}
}

func (k *Lowered) keyInForce(it item) setting.InForce {
	f := it.field
	if it.entry != nil {
		return it.entry.InForce()
	}
	owner := setting.KubeletDefault
	if k.Set.Get(f.key...) == nil && k.Profile.Base[f].MayBeSet() {
		owner = setting.ImageDefault
	}
	return setting.InForce{Name: f.Name.Key(it.key), Value: it.Value, DefaultOf: owner}
}

// optionalFields have no value until one is given, which is not the same as their zero.
var optionalFields = []*Field{
	CrashLoopBackOffMaxContainerRestartPeriod, MaxParallelImagePulls, MemoryThrottlingFactor, SingleProcessOOMKill,
	TracingEndpoint, TracingSamplingRatePerMillion, UserNamespacesIdsPerPod,
}

// upstreamDefault is DefaultIn with the zeros, and with the defaults that follow another field of the
// config file (pkg/kubelet/apis/config/v1beta1/defaults.go).
func (k *Lowered) upstreamDefault(f *Field) value.Value {
	switch f {
	case SerializeImagePulls:
		pulls, _ := k.whenDefaulting(MaxParallelImagePulls).Int64()
		return value.Boolean(pulls < 2)
	case NodeStatusReportFrequency:
		if e := k.Set.Get(f.key...); e != nil && k.isInDropIn(e) && !k.hasOldDropIn() {
			return k.afterDropIns(NodeStatusUpdateFrequency)
		}
		return k.whenDefaulting(NodeStatusUpdateFrequency).Or(f.Default())
	}
	for _, d := range gatedDefaults {
		if d.field == f && k.gate(d.gate).IsFalse() && f.DefaultIn(k.Version).IsKnown() {
			return value.Value{}
		}
		if d.field == f && k.gate(d.gate).IsTrue() && GateIn(d.gate, k.Version) != "" {
			return value.Str(d.text)
		}
	}
	if slices.Contains(optionalFields, f) {
		return f.DefaultIn(k.Version)
	}
	return f.DefaultIn(k.Version).Or(f.zero())
}

// whenDefaulting is what the main config file has for a field. The kubelet fills in its defaults before it reads drop-ins and flags.
func (k *Lowered) whenDefaulting(f *Field) value.Value {
	e := k.Set.Get(f.key...)
	if e != nil && k.isAddedAfterMain(f, e) { // the main file keeps what the input overrides
		held := k.Set.From(setting.Existing, f.key...)
		if len(held) == 0 {
			return k.Profile.Base[f]
		}
		e = held[0]
	}
	if e == nil || e.FromFlag || k.isInDropIn(e) || f.IsZero(e.Value) {
		return k.Profile.Base[f]
	}
	return e.Value
}

// isAddedAfterMain reports whether a new setting travels as a flag or in a drop-in.
func (k *Lowered) isAddedAfterMain(f *Field, e *setting.Entry) bool {
	becomesFlag := k.Config.Get(f.Keys()...).IsNull()
	return e.IsPending() && (becomesFlag || k.isInDropIn(e))
}

// afterDropIns is what the files have for a field when the kubelet fills in its defaults again, for the zeros that drop-ins have set.
func (k *Lowered) afterDropIns(f *Field) value.Value {
	if e := k.Set.Get(f.key...); e != nil && !e.FromFlag && !f.IsZero(e.Value) {
		return e.Value
	}
	return f.Default()
}

func (f *Field) zero() value.Value {
	switch {
	case f.isList():
		return value.ListOf()
	case f.Type == "duration":
		return value.Str("0s")
	case f.Type == "quantity":
		return value.Str("0")
	case f.Type == "string":
		return value.Str("")
	case f.Type == "bool":
		return value.Boolean(false)
	}
	return value.Int(0)
}
