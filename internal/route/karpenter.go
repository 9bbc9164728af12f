package route

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Paths in this file's comments are in aws/karpenter-provider-aws.

// KarpenterOutput is the output under karpenter.
var KarpenterOutput = schema.Result("karpenter", schema.Dynamic,
	"With `route` under `karpenter`: `ec2_node_class` (`kubelet`, `userData`, `instanceStorePolicy`) and `node_pool` (`labels`, `taints`), spelt as in the CRDs. Otherwise null.").Secret()

// nodeClassFields is spec.kubelet (pkg/apis/v1/ec2nodeclass.go).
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

func (r Routed) karpenter(userData, labels, taints value.Value) value.Value {
	nodeClass := value.UnknownValue
	if userData.IsKnown() {
		spec := value.Fields{}
		for _, f := range r.fields {
			spec[f.Path] = f.value
		}
		nodeClass = value.MapOf(value.Fields{"kubelet": value.MapOf(spec), "userData": userData})
		if r.routesDisks() {
			nodeClass.Put(value.Str("RAID0"), "instanceStorePolicy")
		}
	}
	return value.MapOf(value.Fields{"ec2_node_class": nodeClass, "node_pool": value.MapOf(value.Fields{"labels": labels, "taints": taints})})
}

// The limits of spec.kubelet, from pkg/apis/crds/karpenter.k8s.aws_ec2nodeclasses.yaml.
var (
	signals    = []string{"memory.available", "nodefs.available", "nodefs.inodesFree", "imagefs.available", "imagefs.inodesFree", "pid.available"}
	percentage = regexp.MustCompile(`^(\d{1,2}(\.\d{1,2})?|100(\.0{1,2})?)%$`)
	// The kubelet takes a suffix alone for zero.
	startsWithNumber = regexp.MustCompile(`^[+-]?\.?\d`)
)

func (r Routed) checkNodeClass() {
	for _, f := range r.fields {
		if f.IsMap() && f.Field != kubelet.EvictionSoftGracePeriod {
			r.checkQuantities(f)
		}
		switch f.Field {
		case kubelet.ClusterDNS:
			r.checkDNS(f)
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
		if _, isQuantity := kubelet.ParseQuantity(text); isQuantity && !startsWithNumber.MatchString(text) {
			e.Report(r.Problems, problem.ValueInvalid, "An EC2NodeClass takes only a quantity that has a number, and not %s.", e.Text())
		}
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
		case strings.HasSuffix(text, "%") && !percentage.MatchString(text):
			e.Report(r.Problems, problem.ValueInvalid, "An EC2NodeClass takes a percentage from 0 to 100 with at most two decimals, and not %s.", e.Text())
		case f.Field == kubelet.EvictionSoft && (text == "0%" || text == "100%") && lacks(kubelet.EvictionSoftGracePeriod, signal): // the kubelet refuses any other
			e.Report(r.Problems, problem.ValueInvalid, "An EC2NodeClass needs a grace period also for a signal that is off. Give it one, or remove this.")
		case f.Field == kubelet.EvictionSoftGracePeriod && lacks(kubelet.EvictionSoft, signal):
			e.Report(r.Problems, problem.ValueInvalid, "An EC2NodeClass refuses a grace period whose signal is not in eviction_soft. Add it there, or remove this.")
		}
	}
}

// The limits of a NodePool's labels, from pkg/apis/crds/karpenter.sh_nodepools.yaml.
const mostPoolLabels = 100

// wellKnown are the labels of Karpenter's own domains that a NodePool may have, where they choose instances.
var wellKnown = func() []string {
	labels := []string{"karpenter.sh/capacity-type"}
	for name := range strings.FieldsSeq(`capacity-reservation-id capacity-reservation-interruptible capacity-reservation-type instance-accelerator-count
		instance-accelerator-manufacturer instance-accelerator-name instance-capability-flex instance-category instance-cpu
		instance-cpu-manufacturer instance-cpu-sustained-clock-speed-mhz instance-ebs-bandwidth instance-encryption-in-transit-supported
		instance-family instance-generation instance-gpu-count instance-gpu-manufacturer instance-gpu-memory instance-gpu-name
		instance-hypervisor instance-local-nvme instance-memory instance-network-bandwidth instance-size instance-tenancy
		placement-group-id placement-group-partition`) {
		labels = append(labels, "karpenter.k8s.aws/"+name)
	}
	return labels
}()

// InNodePool reports whether a label goes to the NodePool alone. Karpenter keeps one under node-restriction.kubernetes.io
// out of the user data, and puts it on the Node itself (CreateAMIOptions, pkg/providers/launchtemplate/launchtemplate.go).
func (r Route) InNodePool(label *setting.Entry) bool {
	return r.Mode == node.Karpenter && r.Leaves(label)
}

func (r Routed) checkNodePool() {
	for _, e := range r.labels {
		domain, _, _ := strings.Cut(e.Leaf(), "/")
		isOwn := strings.HasSuffix(domain, "karpenter.sh") || strings.HasSuffix(domain, "karpenter.k8s.aws")
		isRestricted := isOwn && !slices.Contains(wellKnown, e.Leaf())
		if isRestricted || e.Leaf() == "kubernetes.io/hostname" {
			e.Report(r.Problems, problem.LabelReserved, "Karpenter keeps %q for itself, and a NodePool cannot set it. Use a domain of your own.", problem.Clip(e.Leaf()))
		}
	}
	r.checkCount(r.labels, mostPoolLabels, "a NodePool takes %d labels")
}
