package containerd

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// isPrinted reports whether containerd itself has printed the main file, or may have on a host that the user made.
// known is false while that depends on an input that is not known yet.
func (v *view) isPrinted() (printed, known bool) {
	if v.Host.IsFromTemplate {
		return false, true
	}
	waits := v.Set.WaitsForApply(Domain)
	if v.template != "" { // the provider's edit starts from a dump
		printed = v.base == nil || v.rounds > 0 || v.FirstNew(Domain) != nil
		return printed, printed || !waits
	}
	// nodeadm has containerd migrate a config that names no table of version 3 (its internal/containerd/config.go).
	given := v.Set.Under(Domain)
	namesV3 := v.NeedsV3() && slices.ContainsFunc(given, hasMoved)
	return v.own == nil && len(given) > 0 && !namesV3, v.own != nil || !waits
}

// hasMoved reports whether a key is in another table from config version 3.
func hasMoved(e *setting.Entry) bool {
	row := criKeyOf(e.Key)
	return row != nil && row.plugin() != grpcPlugin
}

// imports lists the patterns of the files that containerd imports. certain is false if it may import others.
func (v *view) imports() (patterns []string, certain bool) {
	for _, pattern := range v.value(Imports).Texts() {
		if !path.IsAbs(pattern) {
			pattern = path.Join(path.Dir(v.Image.RuntimeConfig), pattern)
		}
		patterns = append(patterns, pattern)
	}
	printed, known := v.isPrinted()
	if printed && known && v.major() != 1 && v.stated() != (Release{2, 1}) {
		patterns = append(patterns, defaultImports)
	}
	return patterns, known && v.isWhole() && !v.set.WaitsForApply(KeyOf(Imports)...)
}

func (v *view) addImports() {
	patterns, certain := v.imports()
	certain = certain && !v.MayChangeMore()
	isImported := func(c timeline.Change) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { matches, _ := path.Match(pattern, c.Path); return matches })
	}
	for _, c := range timeline.LastPerFile(v.Timeline.ChangesWithPath()) {
		if isMainFile := c.Path == v.Image.RuntimeConfig || c.Path == v.template; isMainFile {
			continue
		}
		if isImported(c) {
			v.addImport(c)
			continue
		}
		if !slices.Contains(importDirs, path.Dir(c.Path)+"/") {
			continue
		}
		switch {
		case certain:
			v.unread = append(v.unread, c)
		case v.isHostsOwn(Imports):
			v.doubtful = append(v.doubtful, c)
		default:
			v.edited = true
		}
	}
}

func (v *view) addImport(c timeline.Change) {
	f := v.readApart(c)
	v.files = append(v.files, f)
	mayNameCRI := f.namesCRI || !c.Replaces
	if v.major() == 1 && mayNameCRI {
		// On containerd 1 an import replaces the whole table of each plugin that it names (mergeConfig, cmd/containerd/server/config/config.go).
		v.replacing = append(v.replacing, c)
		v.replaceWith(f, c.Replaces)
		return
	}
	// containerd reads the other keys of a file whose CRI tables it ignores.
	f.settings.Set = f.settings.Set.WithoutDormant()
	v.imported = append(v.imported, f)
	v.layers = append(v.layers, f.settings.Set)
}

// importWith is the imported file that an entry comes from, or nil.
func (v *view) importWith(e *setting.Entry) *file {
	for _, f := range v.imported {
		if f.settings.Set.Get(e.Key...) == e {
			return f
		}
	}
	return nil
}

// importCause is the input because of which an entry's file is imported, or nil. No node has run with such an entry yet.
func (v *view) importCause(e *setting.Entry) *problem.Path {
	switch {
	case v.importWith(e) == nil:
		return nil
	case v.mainOfInput != nil:
		return v.mainOfInput.at
	case v.importsWithoutInputs():
		return nil
	}
	return v.FirstNew(Domain)
}

// importsWithoutInputs reports whether the existing data alone has containerd read the imports. The dump from which
// the provider's edit starts adds conf.d to a config that had none.
func (v *view) importsWithoutInputs() bool {
	if v.Host.IsFromTemplate {
		return true
	}
	if v.own != nil {
		return v.rounds > 0 || len(v.own.settings.Set.From(setting.Existing, KeyOf(Imports)...)) > 0
	}
	return len(v.Set.From(setting.Existing, Domain)) > 0
}

func (v *view) byImageFor(e *setting.Entry) problem.Doubt { return byImage.With(v.importCause(e)) }

func (v *view) byHostFor(e *setting.Entry) problem.Doubt { return byHost.With(v.importCause(e)) }

// checkImports judges how the files beside the main one meet the merge.
func (v *view) checkImports() {
	for _, c := range v.unread {
		hostfile.ReportUnread(v.Node, c, v.importAdvice())
	}
	for _, c := range v.doubtful {
		v.Problems.Add(byVersion, c.At, "A stock containerd of this version does not import %s. Unless the host's config does, move its keys to runtime.extra_config.", c.Path)
	}
	leavesCRIAlone := func(c timeline.Change) bool {
		config, fault := toml.Parse(c.Content, 1)
		return c.Replaces && fault == nil && !namesCRI(config)
	}
	v.CheckGenerated(slices.DeleteFunc(slices.Concat(v.replacing, v.doubtful), leavesCRIAlone))
	v.checkReplacing()
	for _, f := range v.files {
		if f != v.mainOfInput {
			v.checkBlockValues(f)
			v.checkPluginTables(f)
		}
	}
	for _, f := range v.imported {
		v.Set.CheckUndone(f.settings.Set, f.path)
		v.checkShadowed(f)
		v.checkZeros(f)
		if f.settings.Set.MaySet(Domain) && v.FirstNew(Domain) != nil {
			v.Problems.Add(problem.ExistingComputed, f.at, "This changes %s at boot, so conflicts and mistakes in the result cannot be found.", f.path)
		}
		switch {
		case v.value(Imports).Items != nil:
			if v.major() == 0 && f.namesCRI && !f.declaresV3 {
				v.Problems.Add(byVersion.With(v.firstNewInCRI(), v.blockLosing(f, cri())), f.at, "On containerd 1 %s replaces the whole table of the CRI plugin. Set runtime.containerd_version, or move its keys to runtime.extra_config.", f.path)
			}
		case v.mayPrecede22() && !v.FileMayWrite(v.Image.RuntimeConfig):
			v.Problems.Add(byVersion.With(v.inputRelyingOn(f)), f.at, "Only from 2.2 does containerd's default config import %s. Set runtime.containerd_version to the node's release with its minor number, or move its keys to runtime.extra_config.", f.path)
		}
	}
	v.checkMixedFiles()
}

// firstNewInCRI is the first input that needs a key of the CRI plugin's table in the main file, or nil.
func (v *view) firstNewInCRI() *problem.Path {
	if entries := v.Set.New(cri()...); len(entries) > 0 {
		return entries[0].At
	}
	return nil
}

func (v *view) importAdvice() string {
	if v.Host.IsFromTemplate {
		return "This node's containerd has its config in " + path.Dir(v.Image.RuntimeConfig) + ". Move the keys to runtime.extra_config."
	}
	if patterns, _ := v.imports(); len(patterns) > 0 {
		return "containerd imports only " + strings.Join(patterns, " and ") + ". Move its keys to runtime.extra_config."
	}
	return "containerd's config here has no imports, not even of conf.d. Move its keys to runtime.extra_config, or set imports there."
}

// containerd 2.2 migrates the files only after it has merged them, by the version of the last (LoadConfig, same file).
func (v *view) checkMixedFiles() {
	if from24.has(v.stated()) {
		return
	}
	var old *problem.Path
	printed, known := v.isPrinted()
	// The dump from which the provider's edit starts has lost them already, if the file has imports of its own.
	importsBeforeEdit := v.own != nil && v.template != "" && len(v.own.settings.Set.Value(KeyOf(Imports)...).Items) > 0
	ownIsNotPrinted := v.own != nil && known && !printed
	if ownIsNotPrinted || importsBeforeEdit {
		old = v.own.v2At
	}
	mainIsV3 := known && (printed || v.own == nil || v.own.declaresV3) && v.major() == 2
	lost := lostOnRelease(slices.Equal(v.releases(), []Release{V22}))
	for _, f := range v.imported {
		if mainIsV3 && !f.declaresV3 && f.v3At == nil && slices.ContainsFunc(f.settings.Set.Under(Domain), hasMoved) {
			v.Problems.Add(problem.With(lost, v.inputRelyingOn(f)), f.at, "%s is of config version 2 and the main file of version 3, so containerd 2.2 keeps the main file's values. Write it in version 3, or move its keys to runtime.extra_config.", f.path)
		}
		if old != nil && f.declaresV3 {
			v.Problems.Add(problem.With(lost, old), f.at, "Under a later file of config version 3, containerd 2.2 ignores the version 2 tables of %s. Use one version in every file.", old)
		}
		old = cmp.Or(old, f.v2At)
	}
}
