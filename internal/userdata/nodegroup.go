package userdata

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/route"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// joinsUnchecked reports whether node_group makes one script of existing parts, and no rule has judged that.
// Without route the same data may be meant for a launch template, which takes any parts.
func (r *run) joinsUnchecked() bool {
	mayHaveParts := r.HasExisting || r.ExistingIsUnknown()
	return mayHaveParts && r.Mode == node.EKS && !r.Routes() && r.route.ModuleTakes()[route.PreBootstrap] == route.Script
}

// joinFaults are the codes of what goes wrong when parts become one script.
var joinFaults = []*problem.Code{problem.ExistingFormat, problem.ExistingBootstrap, problem.ScriptInvalid}

// whyNoNodeGroup says why the module cannot take this node, or is empty. The text stands in place of the
// object, so that merge() fails on it; a null would pass.
func (r *run) whyNoNodeGroup() string {
	if !r.joinsUnchecked() {
		return ""
	}
	problems := r.Problems.Fresh()
	r.catalog.check(r.given.With(r.given.Replace(value.Boolean(true), "route")), problems)
	for _, p := range problems.All() {
		if slices.Contains(joinFaults, p.Code) {
			return "terraform-aws-eks cannot take this user data. " + p.Message()
		}
	}
	return ""
}

// outlineModuleInputs has the module's inputs for user data while some value is unknown. It is itself unknown if their names are.
func (r *run) outlineModuleInputs(given value.Value, least trial, most func() trial) value.Value {
	if len(r.route.ModuleTakes()) == 0 || r.joinsUnchecked() {
		return value.UnknownValue
	}
	onlyLabelsWait := isKnownBut(given, node.Labels, "taint")
	if onlyLabelsWait && r.Mode == node.EKS && r.Routes() && !r.HasExisting { // they are not in this document
		return value.MapOf(least.moduleInputs())
	}
	inputs := r.expectedInputs(given, least)
	for name, output := range r.route.ModuleTakes() {
		if inputs[name].IsUnknown() {
			if output == route.Parts && r.countFollowsBounds(given) {
				// Whether a part has a file name is not known, and the objects have no null keys.
				inputs[name] = repeatIfAgreed(value.UnknownValue, least.parts(), most().parts())
			}
			continue
		}
		// The value of a kubelet setting can decide whether it travels as a flag or in a file.
		staysInBounds := onlyLabelsWait || (r.countFollowsBounds(given) && !given.Get("kubelet").HasUnknown())
		if !staysInBounds || most().moduleInputs()[name].IsKnown() {
			return value.UnknownValue
		}
	}
	return value.MapOf(inputs)
}

// moduleInputNames is outlineModuleInputs where an input such as the version is unknown too. Only the names can be certain then.
func (r *run) moduleInputNames(given value.Value) value.Value {
	// Of several inputs, the existing data decides which are fed, and the version whether a kubelet setting is a flag or in a file.
	mayMove := r.ExistingIsUnknown() || (given.Get("kubernetes_version").IsUnknown() && given.Get("kubelet").MayBeSet())
	if mayMove && len(r.route.ModuleTakes()) > 1 {
		return value.UnknownValue
	}
	given = given.Replace(r.Config.Get("kubernetes_version"), "kubernetes_version")
	least, most := r.tryBounds(given)
	inputs := r.outlineModuleInputs(given, least, most)
	if inputs.IsEmpty() && r.ExistingIsUnknown() {
		return value.UnknownValue
	}
	for name := range inputs.Fields {
		inputs.Fields[name] = value.UnknownValue
	}
	return inputs
}

// collections are the inputs in which an element is taken to be there while its value is unknown. It may still turn
// out null, but the module cannot plan unless the keys of node_group are known.
var collections = []string{node.Labels, kernel.Sysctls, kernel.Modules, "trusted_cas"}

// expectedInputs has, as unknown, each of the module's inputs that the configuration feeds.
func (r *run) expectedInputs(given value.Value, least trial) value.Fields {
	expected, hasMore := least.given.Value, false
	for _, name := range collections {
		// The existing data may have the element already, and then it feeds nothing more.
		if v := given.Get(name); v.IsKnown() && v.IsOnlyUnknown() && !r.HasExisting {
			attr, _ := r.catalog.schema.Attr(name)
			expected = expected.Replace(attr.Sample, name)
			hasMore = true
		}
	}
	if hasMore {
		least = r.catalog.try(expected)
	}
	inputs := value.Fields{}
	for name := range least.moduleInputs() {
		inputs[name] = value.UnknownValue
	}
	return inputs
}

func (t trial) moduleInputs() value.Fields { return t.route.ModuleInputs(t.outputsOf(t.doc, t.stored)) }

// isKnownBut reports whether every input but the named ones is known.
func isKnownBut(given value.Value, names ...string) bool {
	for name, v := range given.Fields {
		if v.HasUnknown() && !slices.Contains(names, name) {
			return false
		}
	}
	return true
}

// FromDocument gives node_group and karpenter for a stored state that has no route, where they only repeat its other outputs.
func FromDocument(state value.Value) value.Fields {
	c := allTargets()
	config := layer.Merge(c.schema, state).Config
	if c.find(config.Get("target").Text) == nil || config.Get("route").IsTrue() {
		return nil
	}
	r := c.newReader(value.Cursor{Value: config}, &problem.List{})
	return route.Routed{Route: r.route}.Outputs(state.Fields)
}
