package containerd

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// file is a config that containerd loads as it is: its main one, or an import.
type file struct {
	path string
	at   *problem.Path
	// settings has its keys. For the existing data's main config those are the node's own.
	settings *Settings
	// ignored is true if containerd would not read its CRI tables.
	ignored bool
	// namesCRI is true if it has a table of the CRI plugin.
	namesCRI bool
	schemas
}

// ReadHost reads into the merge a whole config that the existing data writes.
func (s *Settings) ReadHost(w node.Written) {
	at, line := w.Source()
	s.merged = s.readFile(w.Path, w.Content, at, line)
}

func (s *Settings) readFile(name, text string, at *problem.Path, line int) *file {
	f := &file{path: name, at: at.Line(line), settings: s}
	root, ok := s.parse(text, at, line)
	if !ok {
		return f
	}
	plugins := root.Attr("plugins")
	f.namesCRI = slices.ContainsFunc(plugins.Keys(), func(id string) bool { return strings.Contains(id, "cri") })
	// A file without a version is of version 1, whose tables have short names (cmd/containerd/server/config/config.go).
	if root.Get("version").IsNull() || root.Get("version").Text == "1" {
		root = s.withoutVersion1(root)
		if table := plugins.Attr(grpcPlugin); table.IsKnown() {
			f.ignored = true
			s.Problems.Add(problem.NoEffect, f.at, "%s has no version = 2 at its top, so containerd up to 2.2 ignores its table %s. Add that line.", name, grpcPlugin)
		}
	}
	s.readTree(root, setting.Existing, f.ignored)
	f.schemas = s.schemas
	return f
}

// checkSchemas judges tables of another config version than the file's. containerd 2 reads those of version 3 in any file.
func (f *file) checkSchemas() {
	switch s := f.settings; {
	case f.v3At == nil:
	case s.major() == 1:
		s.Problems.Add(problem.KeyVersion, f.v3At, "containerd 1 cannot read config version 3.")
	case f.v2At != nil && f.declaresV3:
		s.Problems.Add(problem.NoEffect, f.v2At, "This belongs to containerd's config version 2, and is ignored in a file of version 3. Move it to the table %s or %s.", imagesPlugin, runtimePlugin)
	case s.major() == 0 && !f.declaresV3:
		s.Problems.Add(problem.RuntimeVersion, f.v3At, "containerd 1 ignores this table. Set runtime.containerd_version = 2 if the node has that.")
	}
}

// withoutVersion1 leaves out the tables and plugin names of config version 1, which are not checked.
func (s *Settings) withoutVersion1(root value.Cursor) value.Cursor {
	rest := root.Clone()
	delete(rest.Fields, "version")
	for id := range root.Get("plugins").Fields {
		if !strings.Contains(id, ".") {
			delete(rest.Get("plugins").Fields, id)
			s.Set.AddUnreadable(Domain)
		}
	}
	return root.With(rest)
}

// readApart reads a file that is not in the merge. One whose content is not known may set anything.
func (s *Settings) readApart(c node.Change) *file {
	apart := &Settings{Node: s.Apart(), Host: s.Host}
	f := &file{path: c.Path, at: c.At, settings: apart}
	if c.Replaces && c.Command == nil {
		at, line := c.Place()
		f = apart.readFile(c.Path, c.Text(), at, line)
		f.at = c.At
		f.checkSchemas()
	} else {
		apart.Set.AddUnreadable(Domain)
	}
	apart.Set.Resolve(setting.Policy{})
	return f
}

// load works out the config that containerd will have: the file under the merge or in its place, and the imports over it.
func (s *Settings) load() *view {
	v := &view{Settings: s, base: s.Host.Config, layers: []*setting.Set{s.Set}}
	if s.merged != nil {
		v.startFrom(s.merged)
		s.merged.checkSchemas()
	}
	for _, c := range s.Last(s.Changes(s.template)) {
		if s.merged == nil || c.Source != node.ExistingData {
			under := s.readApart(c)
			v.startFrom(under)
			v.layers = []*setting.Set{under.settings.Set, s.Set}
		} else if !c.Replaces || c.Command != nil { // a command has edited what was merged
			v.edited = true
		}
	}
	if s.template == "" { // the bootstrap has written it before any of the user data runs
		for _, c := range s.Last(s.Changes(s.Image.RuntimeConfig)) {
			v.replaceWith(s.readApart(c), c.Replaces)
		}
	}
	v.set = setting.Stack(v.layers...)
	v.addImports()
	if s.Set.WaitsForApply(node.Scripts) || s.FileMayWrite(append([]string{s.template, s.Image.RuntimeConfig}, importDirs...)...) {
		v.edited = true
	}
	v.set = setting.Stack(v.layers...)
	return v
}

// startFrom makes a file the node's whole config, over containerd's defaults.
func (v *view) startFrom(f *file) { v.base, v.own = Defaults, f }

func (v *view) replaceWith(f *file, whole bool) {
	if !whole {
		v.edited = true
		return
	}
	v.startFrom(f)
	v.layers = []*setting.Set{f.settings.Set}
}

// imports lists the patterns of the files that containerd imports. certain is false if it may import others.
func (v *view) imports() (patterns []string, certain bool) {
	list := v.value(Imports)
	for _, pattern := range list.Texts() {
		if !path.IsAbs(pattern) {
			pattern = path.Join(path.Dir(v.Image.RuntimeConfig), pattern)
		}
		patterns = append(patterns, pattern)
	}
	// A config's own list adds to the default one.
	if v.major() != 1 {
		patterns = append(patterns, defaultImports)
	}
	return patterns, v.isWhole()
}

func (v *view) addImports() {
	patterns, certain := v.imports()
	isImported := func(c node.Change) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { matches, _ := path.Match(pattern, c.Path); return matches })
	}
	for _, c := range v.Last(v.AllChanges()) {
		switch {
		case c.Path == v.Image.RuntimeConfig || c.Path == v.template:
		case isImported(c):
			v.addImport(c)
		case certain && slices.Contains(importDirs, path.Dir(c.Path)+"/") && !v.MayChangeMore():
			v.unread = append(v.unread, c)
		case !certain && path.Dir(c.Path) == path.Dir(defaultImports): // the host's own config may import it
			v.replacing = append(v.replacing, c)
		}
	}
}

func (v *view) addImport(c node.Change) {
	f := v.readApart(c)
	switch {
	case v.major() == 1 && (f.namesCRI || !c.Replaces):
		// On containerd 1 an import replaces the whole table of each plugin that it names (mergeConfig, same file).
		v.replacing = append(v.replacing, c)
		v.replaceWith(f, c.Replaces)
	case f.ignored:
	default:
		v.imported = append(v.imported, f)
		v.layers = append(v.layers, f.settings.Set)
	}
}

// checkFiles judges how the files meet the merge.
func (v *view) checkFiles() {
	for _, c := range v.unread {
		v.ReportUnread(c, v.importAdvice())
	}
	v.CheckGenerated(slices.DeleteFunc(slices.Clone(v.replacing), func(c node.Change) bool { return c.Replaces && !strings.Contains(c.Content, "cri") }))
	for _, f := range v.imported {
		v.Set.CheckUndone(f.settings.Set, f.path)
		if f.settings.Set.MaySet(Domain) && v.FirstPending(Domain) != nil {
			v.Problems.Add(problem.ExistingComputed, f.at, "This changes %s at boot, so conflicts and mistakes in the result cannot be found.", f.path)
		}
		if v.major() == 0 && v.Host.Config == nil {
			v.Problems.Add(problem.RuntimeVersion, f.at, "containerd imports %s by itself only from 2.2. Set runtime.containerd_version, or move its keys to runtime.extra_config.", f.path)
		}
	}
	v.checkMixedFiles()
	v.checkAppends()
}

func (v *view) importAdvice() string {
	if patterns, _ := v.imports(); len(patterns) > 0 {
		return "containerd imports only " + strings.Join(patterns, " and ") + ". Move its keys to runtime.extra_config."
	}
	return "containerd imports no file here. Move its keys to runtime.extra_config."
}

// containerd 2.2 migrates the files only after it has merged them, by the version of the last (LoadConfig, same file).
func (v *view) checkMixedFiles() {
	var old *problem.Path
	// The provider's own edit leaves the main file in the newest version.
	mayBeEdited := v.template != "" && (v.FirstPending(Domain) != nil || v.Set.WaitsForApply(Domain))
	if v.own != nil && !mayBeEdited {
		old = v.own.v2At
	}
	for _, f := range v.imported {
		if old != nil && f.declaresV3 {
			v.Problems.Add(problem.RuntimeVersion, f.at, "Under a later file of config version 3, containerd 2.2 ignores the version 2 tables of %s. Use one version in every file.", old)
		}
		old = cmp.Or(old, f.v2At)
	}
}

// checkAppends judges tables that are added to the end of a config that containerd or nodeadm has written.
func (v *view) checkAppends() {
	generated := v.template == ""
	for _, c := range v.Changes(v.Image.RuntimeConfig) {
		if !c.Appends || c.Command != nil {
			generated = c.Command != nil && (c.Command.Fresh || generated && !c.Command.Overwrites)
			continue
		}
		doc, _ := toml.Parse(c.Text(), 1)
		cri := doc.Get("plugins", grpcPlugin)
		repeatsRunc := cri.Get("containerd", "runtimes", "runc").IsKnown() || doc.Get("plugins", runtimePlugin, "containerd", "runtimes", "runc").IsKnown()
		switch {
		case !generated:
		case cri.IsKnown() && v.major() == 2:
			v.Problems.Add(problem.NoEffect, c.At, "On containerd 2 this %s is of config version 3, where the table %s is not read. Use runtime.extra_config.", c.Path, grpcPlugin)
		case repeatsRunc:
			v.Problems.Add(problem.HostTrap, c.At, "%s has runc's tables already. containerd exits on a table that comes twice, and ignores one of another config version. Use runtime.extra_config.", c.Path)
		case cri.IsKnown() && v.major() == 0:
			v.Problems.Add(problem.RuntimeVersion, c.At, "On containerd 2 this %s is of config version 3, where the table %s is not read. Use runtime.extra_config.", c.Path, grpcPlugin)
		}
	}
}

// CheckGenerated judges changes to a config file that carries these settings.
func (s *Settings) CheckGenerated(changes []node.Change) {
	for _, c := range changes {
		atRisk := s.FirstPending(Domain)
		if atRisk == nil && len(s.mirrors) > 0 && !strings.Contains(c.Content, s.Image.HostsDir) { // a mirror needs config_path
			atRisk = s.mirrors[0]
		}
		s.Node.CheckGenerated(atRisk, []node.Change{c})
	}
}
