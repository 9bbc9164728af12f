package userdata

import (
	"maps"
	"slices"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// shaping are the inputs that decide which keys the routed outputs have, and steering those on which every output depends.
var (
	shaping  = []string{"target", target.AMITypeInput, "bootstrapped_by", "route"}
	steering = append([]string{"kubernetes_version", "existing_user_data", "overrides", "ignore_checks", hostos.Input}, shaping...)
)

// Outline has what is certain while some inputs are unknown.
func (r *run) Outline(given value.Value) value.Fields {
	isUnknown := func(name string) bool { return given.Get(name).HasUnknown() }
	if slices.ContainsFunc(shaping, isUnknown) {
		return nil
	}
	if slices.ContainsFunc(steering, isUnknown) {
		return r.routed.Undecided().Outline(r.moduleInputNames(given))
	}
	least, most := r.tryBounds(given)
	r.checkLeastSize(given, least)
	inputs := r.outlineModuleInputs(given, least, most)
	// The image's own version decides whether a setting needs any user data.
	isUndecided := slices.ContainsFunc(r.target.Selectors, func(s pipeline.Selector) bool { return given.Get(s.Path...).IsUnknown() })
	if isUndecided {
		inputs = value.UnknownValue
	}
	outputs := r.routed.Outline(inputs)
	if own, has := r.lowered.(target.Outliner); has && !isUndecided {
		maps.Copy(outputs, own.Outline())
	}
	outputs["effective_kubelet_config"] = r.kubelet.Effective()
	if r.countFollowsBounds(given) {
		part := value.MapOf(value.Fields{"content_type": value.UnknownValue, "filename": value.UnknownValue, "merge_type": value.UnknownValue, "content": value.UnknownValue})
		outputs["parts"] = repeatIfAgreed(part, least.full().parts(), most().full().parts())
	}
	return outputs
}

// trial is a run on values that stand in for the unknown ones. None of its problems or texts is shown.
type trial struct {
	*run
	doc    target.Document
	stored string
}

func newTrial(r *run) trial {
	doc, stored := r.document()
	return trial{run: r, doc: doc, stored: stored}
}

func (c *catalog) try(config value.Value) trial {
	return newTrial(c.check(value.Cursor{Value: config}, &problem.List{}))
}

func (t trial) parts() int { return len(t.doc.Parts) }

// full is the trial of the document in rendered.
func (t trial) full() trial {
	if full := t.withAllCarried(); full != t.run {
		return newTrial(full)
	}
	return t
}

// tryBounds tries the unknown values at their least, and at their most once that is asked for.
func (r *run) tryBounds(given value.Value) (least trial, most func() trial) {
	leastConfig, mostConfig := r.bounds(given)
	return r.catalog.try(leastConfig), sync.OnceValue(func() trial { return r.catalog.try(mostConfig) })
}

// repeatIfAgreed is a list of a length that both bounds give, or else unknown.
func repeatIfAgreed(item value.Value, least, most int) value.Value {
	if least != most {
		return value.UnknownValue
	}
	return value.ListOf(slices.Repeat([]value.Value{item}, least)...)
}

func (r *run) checkLeastSize(given value.Value, least trial) {
	// An override may replace something larger than itself.
	mayShrink := r.HasExisting && len(given.Get("overrides").Items) > 0
	if !given.Get("gzip").IsUnknown() && !mayShrink {
		least.checkSize(least.doc, len(least.stored), "will be at least", given.Get("size_limit"), r.Problems)
	}
}

// countFollowsBounds reports whether every way in which the unknown values can turn out has a number
// of parts between those of the bounds.
func (r *run) countFollowsBounds(given value.Value) bool {
	for name, v := range given.Fields {
		// Against existing data, an unknown value may agree and add nothing, or replace a script.
		if r.HasExisting && name != node.Cluster && v.HasUnknown() {
			return false
		}
	}
	// A script may turn out to load a file of sysctls, which then needs no step of the provider's.
	if hasUnknownIn(given.Get("script"), "content") && kernel.HasSysctlFileBlock(r.Node) {
		return false
	}
	// Whether Karpenter takes a setting can depend on its value.
	return !hasUnknownIn(given.Get("script"), "phase") && (r.Mode != node.Karpenter || !r.Routes())
}

// hasUnknownIn reports whether an attribute may be unknown in any of some blocks.
func hasUnknownIn(blocks value.Value, attribute string) bool {
	return blocks.IsUnknown() || slices.ContainsFunc(blocks.Items, func(b value.Value) bool { return b.Get(attribute).IsUnknown() })
}

// bounds returns the configurations with the fewest and the most parts that the unknown values allow.
func (r *run) bounds(given value.Value) (least, most value.Value) {
	least, most = r.catalog.schema.Least(given), r.catalog.schema.Most(given)
	// An EKS node that starts itself will have a cluster name, however little else is known.
	if r.Mode == node.Self && !r.HasExisting && given.Get(node.Cluster, "name").IsUnknown() {
		least = least.Replace(value.Str("a"), node.Cluster, "name")
	}
	// A file may turn out to be in the trust store, which then has to be updated.
	if hasUnknownIn(given.Get("file"), "path") {
		most = most.Replace(value.Strings(certs.SampleCA), "trusted_cas")
	}
	if r.target.Widen != nil {
		return r.target.Widen(given, least, most)
	}
	return least, most
}
