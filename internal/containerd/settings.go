package containerd

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Host is what a target's containerd has before any setting.
type Host struct {
	// Known is false for a host whose config the user made. The rest then says nothing.
	Known bool
	// ReadsHosts is true if config_path already names the image's HostsDir.
	ReadsHosts bool
	// BaseSpec is the OCI spec that the host's own handlers start from.
	BaseSpec string
	// Major is containerd's version, or zero if that varies.
	Major int64
}

// Settings is containerd's share of one node's merge.
type Settings struct {
	*node.Node
	Host Host
	// DefaultsAt is a command that leaves the host with containerd's default config, or nil.
	DefaultsAt *problem.Path

	// v2At and v3At are where the existing data first uses each schema.
	v2At, v3At *problem.Path
	mirrors    []*problem.Path
	// rounds counts the earlier renderings whose edits are in the existing data.
	rounds int
}

var typed = map[string]string{
	"default_handler": "containerd/default_runtime_name", "sandbox_image": "sandbox_image", "snapshotter": "containerd/snapshotter",
	"max_concurrent_downloads": "max_concurrent_downloads", "discard_unpacked_layers": "containerd/discard_unpacked_layers",
	"max_container_log_line_size": "max_container_log_line_size", "enable_unprivileged_ports": "enable_unprivileged_ports",
	"enable_unprivileged_icmp": "enable_unprivileged_icmp",
}

func cri(keys ...string) setting.Key { return append(setting.Key{Domain, "cri"}, keys...) }

func handlerKey(name string, keys ...string) setting.Key {
	return append(cri("containerd", "runtimes", name), keys...)
}

// AuthHost is the host that asks for a registry's credentials.
func AuthHost(registry string) string {
	if registry == "docker.io" || registry == "index.docker.io" {
		return "registry-1.docker.io"
	}
	return registry
}

// ReadBlock reads the runtime block.
func (s *Settings) ReadBlock() {
	block := s.Config.Attr("runtime")
	for name, c := range block.Attrs() {
		if key, ok := typed[name]; ok {
			s.Input(c, setting.Plain, cri(strings.Split(key, "/")...)...)
		}
	}
	for _, mirror := range s.Blocks(block.Attr("registry_mirror"), "registry", node.Files) {
		s.readMirror(mirror)
	}
	for _, auth := range s.Blocks(block.Attr("registry_auth"), "registry", cri("registry", "configs")...) {
		host := AuthHost(auth.Get("registry").Text)
		s.Input(auth.Attr("username"), setting.Plain, cri("registry", "configs", host, "auth", "username")...)
		s.Input(auth.Attr("password"), setting.Masked, cri("registry", "configs", host, "auth", "password")...)
	}
	for _, handler := range s.Blocks(block.Attr("handler"), "name", cri("containerd", "runtimes")...) {
		s.readHandler(handler)
	}
	for _, limit := range s.Blocks(block.Attr("rlimit"), "name", node.Rlimits) {
		s.AddRlimit(limit.Get("name").Text, limit.Get("soft"), limit.Get("hard"), limit.At(), setting.Input)
	}
	if extra := block.Attr("extra_config"); extra.IsKnown() {
		s.ReadTOML(extra.Text, extra.Path, 1, setting.Input)
	} else if extra.IsUnknown() {
		s.Set.AddUnknown(Domain)
	}
	if len(s.mirrors) > 0 && !s.Host.ReadsHosts {
		s.implied(s.mirrors[0], value.Str(s.Image.HostsDir), cri("registry", "config_path"))
	}
}

// implied adds what a setting needs in order to work, unless a source says otherwise.
func (s *Settings) implied(by *problem.Path, v value.Value, key setting.Key) {
	s.Set.Add(setting.Entry{Key: key, Value: v, At: by, Name: by, Rank: setting.Baseline, Show: setting.Plain})
}

func (s *Settings) readHandler(handler value.Cursor) {
	name, shim := handler.Get("name"), handler.Attr("type")
	if shim.IsUnknown() { // the other keys depend on it
		s.Set.AddUnknown(handlerKey(name.Text)...)
		return
	}
	s.Input(shim, setting.Plain, handlerKey(name.Text, "runtime_type")...)
	if !isRunc(shim.Value) {
		s.Input(handler.Attr("binary"), setting.Plain, handlerKey(name.Text, "runtime_path")...)
		return
	}
	s.Input(handler.Attr("binary"), setting.Plain, handlerKey(name.Text, "options", "BinaryName")...)
	s.implied(handler.At(), value.Str("io.containerd.runc.v2"), handlerKey(name.Text, "runtime_type"))
	// Every target's kubelet has the systemd driver unless a source changes it.
	driver := value.Str("systemd")
	for _, rank := range []setting.Rank{setting.Baseline, setting.Existing, setting.Input} {
		for _, e := range s.Set.From(rank, kubelet.CgroupDriver.Key()...) {
			driver = e.Value
		}
	}
	s.implied(handler.At(), value.Boolean(driver.Text != "cgroupfs"), handlerKey(name.Text, "options", "SystemdCgroup"))
	if s.Host.BaseSpec != "" {
		s.implied(handler.At(), value.Str(s.Host.BaseSpec), handlerKey(name.Text, "base_runtime_spec"))
	}
}

// ReadTOML reads a config of any schema version.
func (s *Settings) ReadTOML(text string, at *problem.Path, firstLine int, rank setting.Rank) {
	doc, err := toml.Parse(text, firstLine)
	if err != nil {
		s.Problems.AddSyntax(at, err)
		s.Set.AddUnreadable(Domain)
		return
	}
	root := value.Cursor{Value: doc, Path: at}
	for id, plugin := range root.Attr("plugins").Pairs() {
		s.checkPlugin(id, plugin)
	}
	config, _ := shapes()
	shape.Walker{Problems: s.Problems, Unknown: "containerd would ignore it", Leaf: func(keys []string, known *shape.Shape, c value.Cursor) {
		s.readKey(keys, known, c, rank)
	}}.Walk(config, root)
}

func (s *Settings) checkPlugin(id string, c value.Cursor) {
	short, qualified := strings.CutPrefix(id, "io.containerd.")
	if slices.Contains(otherPlugins, short) || slices.Contains([]string{grpcPlugin, imagesPlugin, runtimePlugin}, id) {
		return
	}
	hint := problem.Suggest(id, func(yield func(string) bool) {
		for _, name := range append([]string{"grpc.v1.cri", "cri.v1.images", "cri.v1.runtime"}, otherPlugins...) {
			yield("io.containerd." + name)
		}
	})
	if !qualified {
		s.Problems.Add(problem.KeyUnknown, c.At(), `%q is not a plugin's full name, so containerd would not load the file. Write it in quotes, as in [plugins."%s"].`, problem.Clip(id), grpcPlugin)
	} else {
		s.Problems.Add(problem.KeyUnchecked, c.At(), "containerd has no plugin %q built in, and ignores the settings of one that it lacks.%s", problem.Clip(id), hint)
	}
}

func (s *Settings) readKey(keys []string, known *shape.Shape, c value.Cursor, rank setting.Rank) {
	e := setting.Entry{Key: append(setting.Key{Domain}, keys...), Value: c.Value, At: c.At(), Name: problem.At("runtime", "extra_config"), Rank: rank}
	isV3 := false
	switch {
	case rank == setting.Existing && !s.Host.Known && len(keys) > 0 && keys[len(keys)-1] == "config_path" && c.Text == "":
		return // containerd prints this for a host without one
	case len(keys) == 1 && keys[0] == "version":
		if version, _ := c.Between(problem.ValueInvalid, s.Problems, 2, 4); rank == setting.Existing {
			s.sawSchema(version > 2, c.At())
		}
		return
	case known != nil && len(known.Cells) > 0:
		row := criKey(known.Cells)
		e.Key, isV3 = cri(keys[2:]...), keys[1] != grpcPlugin
		if v2, _ := row.renamed(); v2 != nil {
			e.Key = cri(v2...)
		}
		if rank == setting.Existing && row.plugin() != grpcPlugin {
			s.sawSchema(isV3, c.At())
		}
	}
	for _, k := range e.Key[1:] {
		e.Name = e.Name.Attr(k)
	}
	for name, key := range typed {
		if strings.Join(e.Key[1:], "/") == "cri/"+key {
			e.Name = problem.At("runtime", name)
		}
	}
	inRegistry := len(e.Key) > 3 && e.Key[2] == "registry" && e.Key[3] != "config_path" && e.Key[3] != "mirrors"
	if known != nil && !inRegistry && (known.Type != "any" || slices.Contains(runcOptions, e.Leaf())) {
		e.Show = setting.Plain
	}
	s.Set.Add(e)
}

func (s *Settings) sawSchema(v3 bool, at *problem.Path) {
	if v3 && s.v3At == nil {
		s.v3At = at
	} else if !v3 && s.v2At == nil {
		s.v2At = at
	}
}

// Schemas gives the places where the existing data first uses config version 2 and 3, if it does.
func (s *Settings) Schemas() (v2At, v3At *problem.Path) { return s.v2At, s.v3At }

// major is the version of containerd, or zero if it may be either.
func (s *Settings) major() int64 {
	if n, ok := s.Config.Get("runtime", "containerd_version").Int64(); ok {
		return n
	}
	return s.Host.Major
}

// NeedsV3 reports whether the config must be in schema version 3, on a target that takes only one.
func (s *Settings) NeedsV3() bool {
	return s.v3At != nil || s.v2At == nil && (s.major() == 2 || slices.ContainsFunc(s.Set.Pending(Domain), func(e *setting.Entry) bool {
		row := criKeyOf(e.Key)
		return row != nil && row.majors() == "2"
	}))
}

// Render returns the keys that the existing data lacks, in schema version 2 or 3.
func (s *Settings) Render(v3 bool) value.Value {
	return s.render(v3, func(string) bool { return true })
}

func (s *Settings) render(v3 bool, keep func(majors string) bool) value.Value {
	tree := value.MapOf(nil)
	for _, e := range s.Set.Pending(Domain) {
		keys, row := e.Key[1:], criKeyOf(e.Key)
		if row == nil && !keep("both") || row != nil && !keep(row.majors()) {
			continue
		}
		if row != nil {
			plugin, path := grpcPlugin, keys[1:]
			if _, renamed := row.renamed(); v3 && renamed != nil {
				path = renamed
			}
			if v3 && row.plugin() != "" {
				plugin = row.plugin()
			}
			keys = append([]string{"plugins", plugin}, path...)
		}
		tree.Put(e.Value, keys...)
	}
	return tree
}
