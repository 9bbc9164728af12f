package userdata

import (
	"maps"
	"slices"
	"strconv"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// AtBoot stands in the result of explain for a value that the node works out, such as its instance type's pod limit.
const AtBoot = "(worked out at boot)"

// Explain is the function explain. settings is null if the result has an error, and unknown while an input is.
func Explain(layers ...value.Value) (settings value.Value, result pipeline.Result) {
	c := allTargets()
	result = c.pipeline.Build(fromLayers(layers))
	if result.Outputs == nil {
		return value.Value{}, result
	}
	if result.Partial {
		return value.UnknownValue, result
	}
	r := c.check(value.Cursor{Value: result.Config}, &problem.List{})
	all := r.inForce()
	names, sources := r.namesOf(all), c.readAlone(result.Config, layers)
	settings = value.MapOf(nil)
	for i, s := range all {
		shown := s.Value
		if shown.HasUnknown() {
			shown = value.Str(AtBoot)
		}
		settings.Fields[names[i]] = value.MapOf(value.Fields{"value": shown, "from": value.Str(sources.of(s))})
	}
	return settings, result
}

// inForce lists every setting of the node, defaults included.
func (r *run) inForce() []setting.InForce {
	all := r.kubelet.InForce(r.target.KubeletDefaults(r.Kubelet.Version))
	if r.editsKubeletConfig() {
		for i, s := range all {
			if s.Entry == nil {
				all[i].Value, all[i].DefaultOf = value.UnknownValue, setting.Unread
			}
		}
	}
	runtime, hasRuntime := r.lowered.(target.WithContainerd)
	if hasRuntime {
		all = append(all, runtime.ContainerdInForce()...)
	}
	for _, e := range r.kubelet.Set.Under() {
		isKubeletField := e.Key[0] == kubelet.Taints || (e.Key[0] == kubelet.Fields && kubelet.FieldOf(e) != nil)
		isRuntimeKey := e.Key[0] == containerd.Domain && hasRuntime
		if !isKubeletField && !isRuntimeKey {
			all = append(all, e.InForce())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Image.LastSysctls)) {
		if r.Set.Get(kernel.Sysctls, name) == nil {
			all = append(all, setting.InForce{Name: problem.At(kernel.Sysctls).Key(name), Value: value.Str(r.Image.LastSysctls[name]), DefaultOf: setting.ImageDefault})
		}
	}
	return all
}

// editsKubeletConfig reports whether a command changes the kubelet's main config, so that no default is certain.
func (r *run) editsKubeletConfig() bool {
	return slices.ContainsFunc(r.Timeline.Changes(r.Image.KubeletConfig), func(c timeline.Change) bool { return c.Command != nil })
}

// namesOf gives each setting its input's path. Where one input stands for several values, the first keeps its name,
// and the others go by their own keys.
func (r *run) namesOf(all []setting.InForce) []string {
	names := make([]string, len(all))
	first, isShared := map[string]setting.InForce{}, map[string]bool{}
	for i, s := range all {
		names[i] = layer.ByIdentity(r.catalog.schema, r.Config.Value, s.Name).Whole()
		other, isTaken := first[names[i]]
		if isTaken && !value.Equal(other.Value, s.Value) {
			isShared[names[i]] = true
		}
		if !isTaken || s.IsBefore(other) {
			first[names[i]] = s
		}
	}
	for i, s := range all {
		if !isShared[names[i]] || s.Entry == nil {
			continue
		}
		switch key := s.Entry.Key; {
		case key[0] == node.Files:
			names[i] = problem.At("file").Key(key[1]).Whole()
		case key[0] == kubelet.Taints:
			names[i] = problem.At("taint").Key(key[1]).Whole()
		case s.Entry != first[names[i]].Entry:
			names[i] = problem.At(key...).Whole()
		}
	}
	return names
}

// layerAlone is what one layer gives a node with no other layer.
type layerAlone struct {
	name   string
	inputs value.Value
	set    *setting.Set
}

// layersAlone has the layer that wins first.
type layersAlone []layerAlone

// readAlone reads each layer by itself, for the target and the versions of the whole configuration. That shows which
// settings it gives, in whichever form: typed, as a flag, or in a passthrough.
func (c *catalog) readAlone(config value.Value, layers []value.Value) (all layersAlone) {
	for number, inputs := range layer.LastFirst(c.schema, value.ListOf(layers...)) {
		alone := inputs.Replace(value.Value{}, layer.Unset).Replace(value.Value{}, "existing_user_data")
		for _, s := range c.pipeline.Selectors {
			if v := config.Get(s.Path...); v.IsKnown() {
				alone = alone.Replace(v, s.Path...)
			}
		}
		alone = c.schema.Expand(layer.Merge(c.schema, alone).Config)
		r := c.check(value.Cursor{Value: alone}, &problem.List{})
		all = append(all, layerAlone{name: "layer " + strconv.Itoa(number), inputs: inputs, set: r.kubelet.Set})
	}
	return all
}

// of names where a setting comes from. A layer that repeats the existing data counts as its source.
func (all layersAlone) of(s setting.InForce) string {
	if s.Entry == nil {
		return s.DefaultOf
	}
	e, at := s.Entry, s.Entry.Origin()
	if at.IsInExistingData() {
		return "existing_user_data"
	}
	// The best match is the layer that has this very value. Some values take several layers, as a list that adds up does.
	matches := []func(layerAlone) bool{
		func(l layerAlone) bool { return l.gives(e, func(own *setting.Entry) bool { return e.Is(own.Value) }) },
		func(l layerAlone) bool { return l.gives(e, func(*setting.Entry) bool { return true }) },
		func(l layerAlone) bool { return l.inputs.Get(at.Attributes()...).MayBeSet() },
		func(l layerAlone) bool { return l.inputs.Get(at.Attributes()[0]).MayBeSet() },
	}
	for _, isMatch := range matches {
		if i := slices.IndexFunc(all, isMatch); i >= 0 {
			return all[i].name
		}
	}
	return setting.ImageDefault
}

// gives reports whether the layer has an entry for the same setting, from the same kind of source.
func (l layerAlone) gives(e *setting.Entry, counts func(own *setting.Entry) bool) bool {
	own := l.set.Get(e.Key...)
	isBaseline := e.Rank == setting.Baseline
	return own != nil && (own.Rank == setting.Baseline) == isBaseline && counts(own)
}
