package containerd

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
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
	// isVersion1 is true if it names no later config version.
	isVersion1 bool
	schemas
}

// ReadHost reads into the merge a whole config that the existing data writes.
func (s *Settings) ReadHost(w timeline.Write) {
	at, line := w.Lines()
	s.merged = s.readFile(w.Path, w.Content, at, line)
}

func (s *Settings) readFile(name, text string, at *problem.Path, line int) *file {
	f := &file{path: name, at: at.Line(line), settings: s}
	root, ok := s.parse(s.parseFile, text, at, line)
	if !ok {
		return f
	}
	if check := s.onMajor2(); check != nil && strings.HasPrefix(text, blob.BOM) {
		s.Problems.Add(check, f.at, "%s starts with a byte order mark (BOM), on which containerd 2 exits. Save it without one.", name)
	}
	plugins := root.Attr("plugins")
	f.namesCRI = namesCRI(root.Value)
	// A file without a version is of version 1, whose tables have short names (cmd/containerd/server/config/config.go).
	f.isVersion1 = root.Get("version").IsNull() || root.Get("version").Text == "1"
	if f.isVersion1 {
		root = s.withoutVersion1(root)
		if table := plugins.Attr(grpcPlugin); table.IsKnown() {
			f.ignored = true
			s.Problems.Add(problem.Lost, f.at, "%s has no version = 2 at its top, so containerd up to 2.2 ignores its table %s. Add that line.", name, grpcPlugin)
		}
	}
	if !f.ignored && s.major() != 1 {
		s.checkMigration(plugins.Attr(grpcPlugin, "containerd"))
	}
	s.readTree(root, setting.Existing, f.ignored)
	s.checkSyntax(text, at, line, "exits on "+name)
	f.schemas = s.schemas
	return f
}

// checkFileSchemas judges tables of another config version than the file's. containerd 2 reads those of version 3 in any file.
func (s *Settings) checkFileSchemas(f *file) {
	if f.v3At == nil {
		return
	}
	switch {
	case s.major() == 1:
		s.Problems.Add(problem.KeyVersion, f.v3At, "containerd 1 cannot read config version 3.%s", s.otherVersion())
	case f.v2At != nil && f.declaresV3:
		s.Problems.Add(problem.Lost.With(s.inputRelyingOn(f)), f.v2At, "This belongs to containerd's config version 2, and is ignored in a file of version 3. Move it to the table %s or %s.", imagesPlugin, runtimePlugin)
	case s.major() == 0 && !f.declaresV3:
		s.Problems.Add(byVersion.With(s.inputRelyingOn(f)), f.v3At, "containerd 1 ignores this table. Set runtime.containerd_version = 2 if the node has that.")
	}
}

// containerd 2 migrates these keys only beside a table of handlers (migrateConfig, plugins/cri/images/plugin.go).
func (s *Settings) checkMigration(table value.Cursor) {
	for _, key := range []string{"disable_snapshot_annotations", "discard_unpacked_layers", "snapshotter"} {
		if c := table.Attr(key); c.IsKnown() && table.Get("runtimes").IsNull() {
			s.Problems.Add(lostOnRelease(s.major() == 2), c.At(), "containerd 2 ignores %s in a file of config version 2 that has no handler. Add runc's table, or move the key to runtime.extra_config.", key)
		}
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
func (s *Settings) readApart(c timeline.Change) *file {
	apart := &Settings{Node: s.NewForFile(), Host: s.Host}
	f := &file{path: c.Path, at: c.At, settings: apart}
	if c.Replaces && c.Command == nil {
		at, line := c.Place()
		f = apart.readFile(c.Path, c.Content, at, line)
		f.at = c.At
		s.checkFileSchemas(f)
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
		s.checkFileSchemas(s.merged)
	}
	for _, c := range timeline.LastPerFile(s.Timeline.Changes(s.template)) {
		if s.merged == nil || c.Source != timeline.ExistingData {
			under := s.readApart(c)
			v.startFrom(under)
			v.layers = []*setting.Set{under.settings.Set, s.Set}
		} else if !c.Replaces || c.Command != nil { // a command has edited what was merged
			v.edited = true
		}
	}
	if s.template == "" { // the bootstrap has written it before any of the user data runs
		for _, c := range timeline.LastPerFile(s.Timeline.Changes(s.Image.RuntimeConfig)) {
			v.replaceWith(s.readApart(c), c.Replaces)
		}
	}
	if v.own != nil && !v.own.at.IsInExistingData() {
		v.mainOfInput, v.files = v.own, []*file{v.own}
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

// checkReplaced reports the settings of the existing NodeConfigs that a file in place of nodeadm's does not repeat.
func (v *view) checkReplaced() {
	if v.template != "" || v.own == nil || v.mayChange() {
		return
	}
	for _, e := range v.Set.From(setting.Existing, Domain) {
		if kept := v.get(e.Key); kept == nil || !kept.Is(e.Value) {
			v.Problems.Add(problem.Lost.With(v.own.at), e.Origin(), "%s replaces the config that has this, so it is lost. Keep the settings in one place.", v.own.at)
			return
		}
	}
}

// checkAppends judges tables that are added to the end of a config that containerd or nodeadm has written.
func (v *view) checkAppends() {
	generated := v.template == ""
	for _, c := range v.Timeline.Changes(v.Image.RuntimeConfig) {
		if c.Command != nil {
			staysGenerated := generated && !c.Command.Overwrites
			generated = c.Command.Fresh || staysGenerated
			continue
		}
		generated = generated && c.Appends
		if !generated {
			continue
		}
		doc, _ := toml.Parse(c.Text(), 1)
		cri := doc.Get("plugins", grpcPlugin)
		repeatsRunc := cri.Get("containerd", "runtimes", "runc").IsKnown() || doc.Get("plugins", runtimePlugin, "containerd", "runtimes", "runc").IsKnown()
		switch {
		case cri.IsKnown() && v.major() == 2:
			v.Problems.Add(problem.Lost, c.At, "On containerd 2 this %s is of config version 3, where the table %s is not read. Use runtime.extra_config.", c.Path, grpcPlugin)
		case repeatsRunc:
			v.Problems.Add(problem.BreaksPods, c.At, "%s has runc's tables already. containerd exits on a table that comes twice, and ignores one of another config version. Use runtime.extra_config.", c.Path)
		case cri.IsKnown() && v.major() == 0:
			v.Problems.Add(byVersion, c.At, "On containerd 2 this %s is of config version 3, where the table %s is not read. Use runtime.extra_config, or set runtime.containerd_version = 1 if the node has that.", c.Path, grpcPlugin)
		}
	}
}

// CheckGenerated judges changes to a config file that carries these settings.
func (s *Settings) CheckGenerated(changes []timeline.Change) {
	if s.template != "" { // the settings are laid over what an early script leaves
		changes = timeline.AfterSetup(changes)
	}
	for _, c := range changes {
		atRisk := s.FirstNew(Domain)
		if atRisk == nil && len(s.mirrors) > 0 && !s.namesHostsDir(c) { // a mirror needs config_path
			atRisk = s.mirrors[0]
		}
		hostfile.CheckGenerated(s.Node, atRisk, []timeline.Change{c})
	}
}

// namesHostsDir reports whether a config has containerd read the mirrors' files.
func (s *Settings) namesHostsDir(c timeline.Change) bool {
	doc, _ := toml.Parse(c.Content, 1)
	return slices.ContainsFunc([]string{grpcPlugin, imagesPlugin}, func(plugin string) bool {
		return slices.Contains(strings.Split(doc.Get("plugins", plugin, "registry", "config_path").Text, ":"), s.Image.HostsDir)
	})
}

func namesCRI(config value.Value) bool {
	return slices.ContainsFunc(config.Get("plugins").Keys(), func(id string) bool { return strings.Contains(id, "cri") })
}
