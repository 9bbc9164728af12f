package containerd

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// An import can take a setting from the files before it in two ways (mergeConfig, cmd/containerd/server/config/config.go).
// It gives the key another value or, on containerd 1, it names the key's plugin, whose whole table it then replaces.

// blocksBefore lists the files that containerd reads before f, and that a file or script block writes.
func (v *view) blocksBefore(f *file) []*file {
	earlier := slices.Clone(v.files[:slices.Index(v.files, f)])
	return slices.DeleteFunc(earlier, func(f *file) bool { return f.at.IsInExistingData() })
}

// lastWith is the last file that has a key, or nil.
func (v *view) lastWith(key setting.Key) *file {
	for _, f := range slices.Backward(v.files) {
		if len(f.settings.Set.Under(key...)) > 0 {
			return f
		}
	}
	return nil
}

// checkBlockValues reports the values of a block's file that the existing data changes.
// One block may change those of another, since that is what imports are for.
func (v *view) checkBlockValues(f *file) {
	if !f.at.IsInExistingData() || v.mayChange() {
		return
	}
	for _, block := range v.blocksBefore(f) {
		for _, e := range block.settings.Set.Under(Domain) {
			theirs := f.settings.Set.Get(e.Key...)
			hasLastWord := theirs != nil && v.lastWith(e.Key) == f
			if hasLastWord && replacesValue(theirs) && !e.Is(theirs.Value) {
				e.Report(v.Problems, problem.Overwritten, "%s gives this another value in %s, which containerd reads last. Remove one of them.", theirs.At, f.path)
			}
		}
	}
}

// replacesValue is false where an import leaves the earlier value: outside the plugins' tables lists add up, and a zero counts as unset.
func replacesValue(e *setting.Entry) bool {
	return isOfPlugin(e) || (e.Value.Kind != value.List && !isZeroScalar(e.Value))
}

func isOfPlugin(e *setting.Entry) bool { return e.Key[1] == "cri" || e.Key[1] == "plugins" }

func isZeroScalar(v value.Value) bool {
	switch v.Kind {
	case value.Bool:
		return v.IsFalse()
	case value.Number:
		return v.Text == "0"
	}
	return v.Kind == value.String && v.Text == ""
}

// checkZeros reports an import's zero that does not take the place of an earlier file's value.
func (v *view) checkZeros(f *file) {
	i := slices.Index(v.layers, f.settings.Set)
	if i < 1 || v.mayChange() {
		return
	}
	under := setting.Stack(v.layers[:i]...)
	for _, e := range f.settings.Set.Under(Domain) {
		// A named table, such as a proxy plugin's, is replaced whole.
		if isOfPlugin(e) || len(e.Key) > 3 || !isZeroScalar(e.Value) {
			continue
		}
		if kept := under.Get(e.Key...); kept != nil && kept.Rank == setting.Existing && !isZeroScalar(kept.Value) {
			e.Report(v.Problems, problem.Lost.With(kept.At), "In an import containerd takes 0, false or an empty text here as unset, and keeps the value of %s. Change it there.", kept.At)
		}
	}
}

// blockLosing is the first block that has a key in a table which f replaces and does not repeat, or nil.
func (v *view) blockLosing(f *file, table setting.Key) *problem.Path {
	for _, block := range v.blocksBefore(f) {
		if slices.ContainsFunc(block.settings.Set.Under(table...), f.lacks) {
			return block.at
		}
	}
	return nil
}

func (f *file) lacks(e *setting.Entry) bool { return !f.settings.Set.Value(e.Key...).MayBeSet() }

// checkPluginTables reports the inputs that an import drops from the table of a plugin other than CRI.
func (v *view) checkPluginTables(f *file) {
	mayImportOn1 := v.major() == 0 && v.value(Imports).Items != nil && !f.declaresV3 && !v.usesVersion3()
	if !v.isWhole() || (v.major() != 1 && !mayImportOn1) {
		return
	}
	for _, id := range setting.Tree(f.settings.Set.Under(Domain, "plugins"), 2).Keys() {
		table := setting.Key{Domain, "plugins", id}
		at, typed := v.blockLosing(f, table), v.Set.From(setting.Input, table...)
		if i := slices.IndexFunc(typed, f.lacks); i >= 0 {
			at = typed[i].At
		}
		switch {
		case at == nil || v.lastWith(table) != f:
		case mayImportOn1:
			v.Problems.Add(byVersion.With(at), f.at, "On containerd 1 %s replaces the whole table %s, so the keys that %s has there are lost. Keep them in one file, or set runtime.containerd_version = 2 if the node has that.", f.path, id, at)
		default:
			v.Problems.Add(problem.Overwritten, f.at, "On containerd 1 %s replaces the whole table %s, so the keys that %s has there are lost. Keep them in one file.", f.path, id, at)
		}
	}
}

// checkShadowed reports an import that undoes the existing data's settings for an image. Over a whole config, that is what imports are for.
func (v *view) checkShadowed(f *file) {
	if v.Host.Config == nil || v.own != nil {
		return
	}
	for _, theirs := range f.settings.Set.Under(Domain) {
		if e := v.Set.Get(theirs.Key...); e != nil && e.Rank == setting.Existing && e.Value.IsKnown() && !e.Is(theirs.Value) {
			e.Report(v.Problems, problem.Shadowed.With(theirs.At), "%s gives this another value in %s, which containerd reads last. Remove one of them.", theirs.At, f.path)
		}
	}
}

// checkReplacing reports an import that takes away the CRI settings of a block's file, or the image's own.
func (v *view) checkReplacing() {
	if len(v.replacing) == 0 || !v.isWhole() {
		return
	}
	c := v.replacing[len(v.replacing)-1]
	if at := v.blockLosing(v.own, cri()); at != nil {
		v.Problems.Add(problem.Overwritten, c.At, "On containerd 1 %s replaces the whole table of the CRI plugin, so the keys that %s has there are lost. Keep them in one file.", c.Path, at)
		return
	}
	if v.Host.Config == nil || v.entry(PauseImage) != nil {
		return
	}
	v.Problems.Add(problem.BreaksPods, c.At, "On containerd 1 %s replaces the whole table of the CRI plugin, so the image's pause image, config_path and runc options are lost. Move its keys to runtime.extra_config.", c.Path)
}
