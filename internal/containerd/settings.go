package containerd

import (
	"cmp"
	"path"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Settings is containerd's share of one node's merge.
type Settings struct {
	*node.Node
	Host Host
	// SOCI says whether the bootstrap is asked to set up the soci snapshotter. It is null on an image that cannot.
	SOCI value.Value
	// DefaultsAt is a command that leaves the host with containerd's default config, or nil.
	DefaultsAt *problem.Path
	// MayHaveLogin, if set, reports whether a host may get a login that the config does not show.
	MayHaveLogin func(host string) bool

	schemas
	mirrors []*problem.Path
	// merged is the whole config of the existing data, if that is in the merge.
	merged *file
	// template is the file on the node that the pending keys are laid over, if they are.
	template string
	// rounds counts the earlier renderings whose edits are in the existing data.
	rounds int
	// carried has the secrets of the existing data that travel apart from its config.
	carried []string
	// standIns has what is rendered in place of some entries' values.
	standIns map[*setting.Entry]value.Value
}

// schemas says which config versions a file or the existing data uses.
type schemas struct {
	// v2At and v3At are where each is first used.
	v2At, v3At *problem.Path
	// declaresV3 is true if a version key says so.
	declaresV3 bool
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

// ReadBlock reads the runtime block. template is the file on the node that the pending keys will be laid
// over, if they are. Call it after the file and script blocks have been read.
func (s *Settings) ReadBlock(template string) {
	s.template = template
	block := s.Config.Attr("runtime")
	for name, c := range block.Attrs() {
		if key, ok := typed[name]; ok {
			s.Input(c, setting.Plain, cri(strings.Split(key, "/")...)...)
		}
	}
	if !s.Host.IsFromTemplate {
		s.readRegistries(block)
	}
	for _, handler := range s.Blocks(block.Attr("handler"), "name", cri("containerd", "runtimes")...) {
		s.readHandler(handler)
	}
	for _, limit := range s.Blocks(block.Attr("rlimit"), "name", unit.Rlimits) {
		unit.AddRlimit(s.Node, limit.Get("name").Text, limit.Get("soft"), limit.Get("hard"), limit.At(), setting.Input)
	}
	switch extra := block.Attr("extra_config"); {
	case extra.IsUnknown():
		s.Set.AddUnknown(Domain)
	case extra.Kind == value.Map: // several layers have been merged
		s.readTree(extra, setting.Input, false)
	case extra.IsKnown():
		s.ReadTOML(extra.Text, extra.Path, 1, setting.Input)
	}
	if !s.Host.IsFromTemplate {
		s.implyConfigPath()
	}
	s.implyBinDir()
	s.implyStreamingTLS()
}

func (s *Settings) readRegistries(block value.Cursor) {
	for _, mirror := range WithDockerHub(s.Blocks(block.Attr("registry_mirror"), "registry", node.Files)) {
		s.readMirror(mirror)
	}
	for _, auth := range s.Blocks(block.Attr("registry_auth"), "registry", cri("registry", "configs")...) {
		host := AuthHost(auth.Get("registry").Text)
		s.Input(auth.Attr("username"), setting.Plain, cri("registry", "configs", host, "auth", "username")...)
		s.Input(auth.Attr("password"), setting.Masked, cri("registry", "configs", host, "auth", "password")...)
	}
}

// given is a key's value so far, over the image's.
func (s *Settings) given(slashed string) value.Value {
	return s.Set.Given(KeyOf(slashed)...).Or(s.Host.Config[slashed])
}

// askedAt is where the configuration sets a key, or nil.
func (s *Settings) askedAt(slashed string) *problem.Path {
	if entries := s.Set.From(setting.Input, KeyOf(slashed)...); len(entries) > 0 {
		return entries[0].At
	}
	return nil
}

// implyConfigPath has containerd read the mirrors' files, on every way that a pull can take.
func (s *Settings) implyConfigPath() {
	key, hostsDir := KeyOf(ConfigPath), value.Str(s.Image.HostsDir)
	var mirror *problem.Path
	if len(s.mirrors) > 0 {
		mirror = s.mirrors[0]
	}
	own := s.Host.Config[ConfigPath]
	if own.IsNull() {
		if mirror = cmp.Or(mirror, s.hostsFileWithoutPath()); mirror != nil {
			s.implied(mirror, hostsDir, key)
		} else if s.Config.Get("runtime", "registry_mirror").HasUnknown() || s.mayWriteMore() {
			s.Set.AddUnknown(key...)
		}
		return
	}
	// The image names two folders, which only a local pull understands.
	local := pullsLocally(s.Set, s.given)
	if s.renderedMajor() == 1 || local.IsTrue() {
		return
	}
	if local.IsUnknown() || s.MayChangeMore() {
		s.Set.AddUnknown(key...)
		return
	}
	// With nothing asked for, the existing data goes out as it is, and a rule reports it.
	if len(s.hostsFiles()) > 0 {
		mirror = cmp.Or(mirror, s.hostsFileOfInput(), s.askedAt(DiscardLayers))
	}
	if mirror != nil {
		s.implied(mirror, hostsDir, key)
	}
}

// mayWriteMore reports whether a file or script block is not known yet.
func (s *Settings) mayWriteMore() bool {
	return s.Config.Get("file").HasUnknown() || s.Config.Get("script").HasUnknown()
}

// hostsFileWithoutPath is a hosts.toml of the configuration, if no config of its own can say where such files are.
func (s *Settings) hostsFileWithoutPath() *problem.Path {
	if s.mayWriteMore() || len(s.Timeline.Changes(append([]string{s.Image.RuntimeConfig}, importDirs...)...)) > 0 {
		return nil
	}
	for _, c := range timeline.From(s.hostsFiles(), timeline.FileBlock, timeline.ScriptBlock) {
		if path.Dir(path.Dir(c.Path)) == s.Image.HostsDir {
			return c.At
		}
	}
	return nil
}

// implyStreamingTLS switches TLS on where the configuration gives the streaming server its key pair.
func (s *Settings) implyStreamingTLS() {
	if at := s.askedAt(streamingCert); at != nil && s.given(streamingCert).Text != "" && s.given(streamingKey).Text != "" {
		s.implied(at, value.Boolean(true), KeyOf(streamingTLS))
	}
}

// implyBinDir takes the image's one CNI folder away where the configuration gives a list, since containerd refuses both.
func (s *Settings) implyBinDir() {
	if s.Host.Config[BinDir].IsNull() {
		return
	}
	if at := s.askedAt(binDirs); at != nil && len(s.given(binDirs).Items) > 0 {
		s.implied(at, value.Str(""), KeyOf(BinDir))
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
	s.implied(handler.At(), value.Str(runcShim), handlerKey(name.Text, "runtime_type"))
	// A kubelet on a host with systemd has that driver, unless a source changes it.
	driver := value.Str("systemd")
	if s.Host.HasNoSystemd {
		driver = value.Str("cgroupfs")
	}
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
