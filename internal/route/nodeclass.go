package route

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Paths in this file's comments are in aws/karpenter-provider-aws.

// nodeClassFields are those of spec.kubelet that Karpenter schedules by, or applies on every target (pkg/apis/v1/kubeletconfiguration.go).
var nodeClassFields = []*kubelet.Field{
	kubelet.ClusterDNS, kubelet.CPUCFSQuota, kubelet.EvictionHard, kubelet.EvictionMaxPodGracePeriod, kubelet.EvictionSoft, kubelet.EvictionSoftGracePeriod,
	kubelet.ImageGCHighThresholdPercent, kubelet.ImageGCLowThresholdPercent, kubelet.KubeReserved, kubelet.MaxPods, kubelet.PodsPerCore, kubelet.SystemReserved,
}

// field is one value of spec.kubelet, and the first entry that asks for it.
type field struct {
	*kubelet.Field
	value value.Value
	from  *setting.Entry
}

func (r Route) lowerFields(k *kubelet.Lowered) (fields []field) {
	isAsked := func(f *kubelet.Field) bool { return r.fitsNodeClass(f) && r.isAsked(f.Key()...) }
	if !slices.ContainsFunc(nodeClassFields, isAsked) {
		return nil
	}
	for _, f := range nodeClassFields {
		entries := r.Set.Under(f.Key()...)
		if len(entries) == 0 || !r.takesField(f) {
			continue
		}
		v := entries[0].Value
		if f.IsMap() {
			v = k.Asked(f, slices.Contains(r.ways.WholeMaps, f))
		}
		if spell := r.ways.Quantity; spell != nil && f.IsMap() && f != kubelet.EvictionSoftGracePeriod {
			v = v.MapStrings(spell)
		}
		fields = append(fields, field{f, v, entries[0]})
	}
	return fields
}

// nodeClass has only the keys that something feeds. Karpenter's drift hash tells an empty userData from none.
func (r Routed) nodeClass(userData string) value.Value {
	class := value.MapOf(nil)
	if userData != "" {
		class.Put(value.Str(userData), "userData")
	}
	for _, f := range r.fields {
		class.Put(f.value, "kubelet", f.Path)
	}
	if r.routesDisks() {
		class.Put(value.Str("RAID0"), "instanceStorePolicy")
	}
	return class
}

// The limits of spec.kubelet, from pkg/apis/v1/kubeletconfiguration_validation.go. The kubelet's own rules cover the rest of that file.
var (
	signals = []string{"memory.available", "nodefs.available", "nodefs.inodesFree", "imagefs.available", "imagefs.inodesFree", "pid.available"}
	// The kubelet takes a suffix alone for zero.
	startsWithNumber = regexp.MustCompile(`^[+-]?\.?\d`)
	negativeZero     = regexp.MustCompile(`^-[0.]+([^\d.]|$)`)
)

func (r Routed) checkNodeClass() {
	for _, f := range r.fields {
		if f.IsMap() && f.Field != kubelet.EvictionSoftGracePeriod {
			r.checkQuantities(f)
		}
		switch f.Field {
		case kubelet.ClusterDNS:
			r.checkDNS(f)
		case kubelet.EvictionMaxPodGracePeriod:
			r.checkNotNegative(f)
		case kubelet.KubeReserved:
			r.checkReserved(f)
		case kubelet.EvictionHard, kubelet.EvictionSoft, kubelet.EvictionSoftGracePeriod:
			r.checkSignals(f)
		}
	}
}

func (r Routed) checkQuantities(f field) {
	for _, e := range r.Set.Under(f.Key()...) {
		text := f.value.Get(e.Leaf()).Text
		_, isQuantity := kubelet.ParseQuantity(text)
		isReservation := f.Field == kubelet.KubeReserved || f.Field == kubelet.SystemReserved
		switch {
		case isQuantity && !startsWithNumber.MatchString(text):
			e.Report(r.Problems, problem.ValueInvalid, "An EC2NodeClass takes only a quantity that has a number, and not %s.", e.Text())
		case isQuantity && isReservation && negativeZero.MatchString(text): // the kubelet refuses any other negative amount
			e.Report(r.Problems, problem.ValueInvalid, "Karpenter takes %s for a negative amount. Remove the sign.", e.Text())
		case strings.HasSuffix(text, "%%"):
			e.Report(r.Problems, problem.ValueInvalid, "Karpenter takes a percentage with one %% sign, and not %s.", e.Text())
		}
	}
}

func (r Routed) checkNotNegative(f field) {
	if n, isNumber := f.value.Int64(); isNumber && n < 0 {
		f.from.Report(r.Problems, problem.ValueInvalid, "Karpenter launches no node from an EC2NodeClass in which this is negative. Give the most seconds that a pod may take.")
	}
}

func (r Routed) checkDNS(f field) {
	switch {
	case f.value.IsEmpty():
		f.from.Report(r.Problems, problem.Overwritten, "Karpenter fills an empty list with the cluster's DNS address. Remove it.")
	case len(f.value.Texts()) > 1 && !r.ways.ManyDNS:
		f.from.Report(r.Problems, problem.Overwritten, "On this target Karpenter passes on only the first address. Give one.")
	}
}

// checkReserved finds the keys that the image works out from the instance type, where Karpenter's map would take them away.
func (r Routed) checkReserved(f field) {
	if r.Set.WaitsForApply(f.Key()...) {
		return
	}
	if lacks := slices.DeleteFunc(f.value.Keys(), func(key string) bool { return f.value.Fields[key].IsKnown() }); len(lacks) > 0 {
		f.from.Report(r.Problems, problem.Unsupported, "On this target Karpenter's map replaces the image's, so the node would reserve no %s. Set that too.", strings.Join(lacks, " and no "))
	}
}

func (r Routed) checkSignals(f field) {
	lacks := func(other *kubelet.Field, signal string) bool {
		return r.Set.Value(other.Key().Then(signal, "/")...).IsNull()
	}
	for _, e := range r.Set.Under(f.Key()...) {
		if isWholeMap := len(e.Key) == len(f.Key()); isWholeMap {
			continue
		}
		switch signal, text := e.Leaf(), e.Value.Text; {
		case !slices.Contains(signals, signal):
			e.Report(r.Problems, problem.ValueInvalid, "An EC2NodeClass takes only the signals %s. Remove this one.", problem.OneOf(signals...))
		case f.Field == kubelet.EvictionSoft && (text == "0%" || text == "100%") && lacks(kubelet.EvictionSoftGracePeriod, signal): // the kubelet refuses any other
			e.Report(r.Problems, problem.ValueInvalid, "An EC2NodeClass needs a grace period also for a signal that is off. Give it one, or remove this.")
		case f.Field == kubelet.EvictionSoftGracePeriod && lacks(kubelet.EvictionSoft, signal):
			e.Report(r.Problems, problem.ValueInvalid, "An EC2NodeClass refuses a grace period whose signal is not in eviction_soft. Add it there, or remove this.")
		}
	}
}
