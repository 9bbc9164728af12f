package rancher

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// runtimeKeys has the keys of config.yaml that are settings of containerd's.
var runtimeKeys = map[string]string{"snapshotter": containerd.Snapshotter, "pause-image": containerd.PauseImage, defaultRuntime: containerd.DefaultHandler}

const defaultRuntime = "default-runtime"

// foundHandlers are those that the program adds where it finds them (pkg/agent/containerd/runtimes.go). It exits on any
// other as default-runtime, runc included (pkg/agent/containerd/config_linux.go).
var foundHandlers = strings.Fields("crun lunatic nvidia nvidia-cdi nvidia-experimental slight spin wasmedge wasmer wasmtime wws")

func (b *builder) containerd() *containerd.Settings {
	if b.runtime == nil {
		b.runtime = &containerd.Settings{Node: b.Node, MayHaveLogin: func(host string) bool {
			return b.Set.MaySetUnder(registries) || len(b.Set.Under(registries, "configs", host, "auth")) > 0
		}}
	}
	return b.runtime
}

// runtimeHost follows pkg/agent/templates/templates.go.
func (b *builder) runtimeHost() containerd.Host {
	host := containerd.Host{
		Major: 1, Releases: []containerd.Release{containerd.V17}, IsFromTemplate: true, FoundHandlers: foundHandlers,
		Config: containerd.Defaults.With(containerd.Config{
			containerd.Root:                            value.Str(b.dataDir + "/agent/containerd"),
			containerd.State:                           value.Str("/run/k3s/containerd"),
			containerd.Socket:                          value.Str("/run/k3s/containerd/containerd.sock"),
			containerd.ConfigPath:                      value.Str(b.Image.HostsDir),
			containerd.RuncSystemd:                     value.Boolean(true),
			containerd.Handlers + "/runc/runtime_type": value.Str("io.containerd.runc.v2"),
			"cri/enable_unprivileged_icmp":             value.Boolean(true),
			"cri/enable_unprivileged_ports":            value.Boolean(true),
		}),
	}
	if b.release.has(containerd2) {
		host.Major, host.Releases = 2, []containerd.Release{containerd.V22, containerd.V24}
	}
	if b.product == k3s {
		host.Snapshotters = []string{"fuse-overlayfs", "stargz"}
	}
	return host
}

// hasOtherRuntime is where the config has the program use a runtime that is not its own, or nil.
func (b *builder) hasOtherRuntime() *problem.Path {
	for _, key := range []string{"container-runtime-endpoint", "docker"} {
		if v := b.GivenAtPlan(b.key(key)...); v.IsKnown() && !v.IsFalse() {
			return slices.Concat(b.Set.From(setting.Input, b.key(key)...), b.Set.From(setting.Existing, b.key(key)...))[0].At
		}
	}
	return nil
}

func (b *builder) runtimeDropIns() string { return containerdDir(b.dataDir) + "/config-v3.toml.d" }

// The templates of containerd's config, in the order in which the program looks for them (pkg/agent/containerd/config.go).
const (
	templateV3 = "config-v3.toml.tmpl"
	templateV2 = "config.toml.tmpl"
	baseCall   = `{{ template "base" . }}`
)

// userTemplate is a template that some source writes.
type userTemplate struct {
	*timeline.Change
	// added is what it has after the program's own, if that is all that it does.
	added       string
	extendsBase bool
}

// findTemplate parses a template as the program does, with text/template.
func (b *builder) findTemplate() *userTemplate {
	file := b.contentAtStart(containerdDir(b.dataDir) + "/" + templateV2)
	if newer := b.contentAtStart(containerdDir(b.dataDir) + "/" + templateV3); newer != nil && b.release.has(containerd2) {
		file = newer
	} else if newer != nil {
		hostfile.ReportUnread(b.Node, *newer, "This release has containerd 1, whose template is "+templateV2+".")
	}
	if file == nil {
		return nil
	}
	t := &userTemplate{Change: file}
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(file.Text(), "", "", map[string]*parse.Tree{}); err != nil || shell.IsComputed(file.Content) {
		return t
	}
	for _, piece := range tree.Root.Nodes {
		switch piece := piece.(type) {
		case *parse.TemplateNode:
			t.extendsBase = piece.Name == "base"
		case *parse.TextNode:
			t.added += string(piece.Text)
		default:
			return &userTemplate{Change: file}
		}
	}
	return t
}

func (b *builder) readRuntime() {
	s := b.containerd()
	s.Host = b.runtimeHost()
	if b.template = b.findTemplate(); b.template != nil && b.template.extendsBase {
		at, line := placeOf(b.template.Change)
		s.ReadTOML(b.template.added, at, line, setting.Existing)
	} else if b.template != nil {
		b.Problems.Add(problem.ExistingComputed, b.template.At, "%s fills this template in at boot, so conflicts and mistakes in it cannot be found.", b.title)
		b.Set.AddUnreadable(containerd.Domain)
	}
	for _, name := range b.filesIn(b.runtimeDropIns(), ".toml") {
		b.readRuntimeDropIn(b.contentAtStart(name))
	}
	if b.FileMayWrite(b.runtimeDropIns()+"/", containerdDir(b.dataDir)+"/") {
		b.Set.AddUnknown(containerd.Domain)
	}
	s.ReadBlock("")
	s.ImplySpec()
}

func (b *builder) readRuntimeDropIn(file *timeline.Change) {
	switch {
	case file == nil:
		return
	case shell.IsComputed(file.Content):
		b.Problems.Add(problem.ExistingComputed, file.At, "Some or all of %s is worked out at boot, so conflicts and mistakes in it cannot be found.", file.Path)
		b.Set.AddUnreadable(containerd.Domain)
	default:
		at, line := placeOf(file)
		b.containerd().ReadTOML(file.Content, at, line, setting.Existing)
	}
	if !b.release.has(runtimeDropIns) {
		b.Problems.Add(problem.Doubt{Code: problem.RuntimeVersion}, file.At, "This release does not read %s. %s", file.Path, laterReleases)
	}
}

const laterReleases = "That folder came with 1.33.10, 1.34.6 and 1.35.3, going by their dates; the backports are not confirmed. Use such a release."

// configKeyOf is the key of config.yaml that carries one of containerd's, or empty.
func (b *builder) configKeyOf(e *setting.Entry) string {
	for key, slashed := range runtimeKeys {
		// A drop-in of another source's beats what the program writes.
		isInDropIn := b.Set.Has(setting.Existing, e.Key) && b.held[key] == nil
		if !slices.Equal(e.Key, containerd.KeyOf(slashed)) || isInDropIn {
			continue
		}
		if key != defaultRuntime || b.isFound(e.Value.Text) {
			return key
		}
	}
	return ""
}

// isFound reports whether a handler is one that the program adds, and no source defines.
func (b *builder) isFound(handler string) bool {
	shim := containerd.KeyOf(containerd.Handlers + "/" + handler + "/runtime_type")
	return slices.Contains(foundHandlers, handler) && b.Set.Given(shim...).IsNull()
}

// isRuntimeDefault picks a setting that the program's own config has anyway, where no source has another value.
func (b *builder) isRuntimeDefault(e *setting.Entry) bool {
	if e.Key[0] != containerd.Domain || b.Set.Has(setting.Existing, e.Key) || b.Set.MaySet(e.Key...) || b.isPartlyRead {
		return false
	}
	isSnapshotter := slices.Equal(e.Key, containerd.KeyOf(containerd.Snapshotter))
	return !isSnapshotter && e.Is(b.containerd().Host.Config[strings.Join(e.Key[1:], "/")])
}

// isNewTable reports whether a key is of a handler that the program's own template never has.
func isNewTable(e *setting.Entry) bool {
	handlers := containerd.KeyOf(containerd.Handlers)
	if len(e.Key) < len(handlers)+2 || !slices.Equal(e.Key[:len(handlers)], handlers) {
		return false
	}
	name := e.Key[len(handlers)]
	return name != "runc" && !slices.Contains(foundHandlers, name)
}

func (l *lowered) lowerRuntime() {
	s := l.containerd()
	for _, e := range l.Set.Pending(containerd.Domain) {
		if key := l.configKeyOf(e); key != "" {
			l.config.Put(e.Value, key)
			continue
		}
		l.inRuntimeFile = append(l.inRuntimeFile, e)
		if slices.Equal(e.Key, containerd.KeyOf(containerd.DefaultHandler)) && l.held[defaultRuntime] != nil {
			l.config.Put(value.Str(""), defaultRuntime)
		}
	}
	if l.inRuntimeFile == nil {
		return
	}
	isV3 := l.release.has(containerd2)
	tables := s.RenderOnly(isV3, l.inRuntimeFile)
	switch {
	case !l.extendsTemplate():
		l.work.AddFile(l.lastIn(l.runtimeDropIns(), "50-nodeconfig.toml"), "version = 3\n"+toml.Write(tables), hostos.Private)
	case isV3:
		l.work.AddFile(containerdDir(l.dataDir)+"/"+templateV3, asTemplate(tables), hostos.Private)
	default:
		l.work.AddFile(containerdDir(l.dataDir)+"/"+templateV2, asTemplate(tables), hostos.Private)
	}
	l.work.Files = append(l.work.Files, s.WholeSpecs()...)
}

// extendsTemplate reports whether new handlers go into a template. Any other table would be there twice, on which containerd exits.
func (l *lowered) extendsTemplate() bool {
	repeatsTable := func(e *setting.Entry) bool { return !isNewTable(e) }
	return !l.release.has(runtimeDropIns) && l.template == nil && !slices.ContainsFunc(l.inRuntimeFile, repeatsTable)
}

// asTemplate keeps a brace in a user's text from starting an action.
func asTemplate(tables value.Value) string {
	return baseCall + "\n\n" + strings.ReplaceAll(toml.Write(tables), "{{", `\u007b\u007b`)
}

func (l *lowered) checkRuntime() {
	if other := l.hasOtherRuntime(); other != nil {
		why := fmt.Sprintf("With %s the node does not run %s's own containerd, which this is for. Configure that runtime in a file block.", other, l.title)
		l.reportUnused(why, containerd.Domain, registries, unit.Rlimits)
		return
	}
	s := l.containerd()
	s.CheckConfig(l.kubelet)
	s.CheckOwnSpecs()
	hostfile.CheckRegenerated(l.Node, math.MaxInt)
	l.checkRegistries()
	l.checkRuntimeFile()
	l.checkTemplate()
	if stated := l.Config.Attr("runtime", "containerd_version"); stated.IsKnown() && containerd.ReadRelease(stated.Value).Major != s.Host.Major {
		l.Problems.Add(problem.ValueInvalid, stated.At(), "%s %s comes with containerd %d. Remove this.", l.title, l.release.pin, s.Host.Major)
	}
	if !l.Set.MaySet(l.key("data-dir")...) {
		s.CheckOwnKeys(l.title)
	}
	if held := l.held[defaultRuntime]; held != nil {
		name := held[len(held)-1]
		if name.text != "" && !shell.IsComputed(name.text) && !slices.Contains(foundHandlers, name.text) && l.config.Get(defaultRuntime).IsNull() {
			l.Problems.Add(problem.ValueInvalid, name.at, "%s exits unless default-runtime is one that it finds by itself, such as crun or nvidia. Use runtime.default_handler.", l.title)
		}
	}
}

// checkRuntimeFile requires that containerd reads the file that has the new settings.
func (l *lowered) checkRuntimeFile() {
	if l.inRuntimeFile == nil || l.Set.WaitsForApply(containerd.Domain) {
		return
	}
	l.checkDataDirIsKnown(l.inRuntimeFile[0].At)
	if l.extendsTemplate() {
		return
	}
	var reported []*problem.Path
	for _, e := range l.inRuntimeFile {
		isSafeAlone := isNewTable(e) && l.template == nil
		if isSafeAlone || slices.Contains(reported, e.At) {
			continue
		}
		reported = append(reported, e.At)
		switch {
		case !l.release.has(containerd2):
			e.Report(l.Problems, problem.Unsupported, "This release of %s has no place for %s: a template can only add handlers. %s", l.title, e.Name, strings.Replace(laterReleases, "That folder", "A folder for drop-ins", 1))
		case !l.release.has(runtimeDropIns):
			e.Report(l.Problems, problem.Doubt{Code: problem.RuntimeVersion}, "%s needs the folder config-v3.toml.d, which this release does not read. %s", e.Name, laterReleases)
		case l.template != nil && (!l.template.extendsBase || path.Base(l.template.Path) != templateV3):
			e.Report(l.Problems, problem.Doubt{Code: problem.RuntimeVersion}, "With the template of %s, containerd may not read the folder config-v3.toml.d, where %s goes. Move the template's keys to the runtime block.", l.template.At, e.Name)
		}
	}
}

// checkTemplate reports a table that the program's own template has too.
func (l *lowered) checkTemplate() {
	if l.template == nil || !l.template.extendsBase {
		return
	}
	added, _ := toml.Parse(l.template.added, 1)
	hasOwnKey := func(table value.Value) bool {
		return slices.ContainsFunc(table.Keys(), func(key string) bool { return table.Get(key).Kind != value.Map })
	}
	for _, plugin := range []string{"io.containerd.grpc.v1.cri", "io.containerd.cri.v1.images", "io.containerd.cri.v1.runtime"} {
		table := added.Get("plugins", plugin)
		runc := table.Get("containerd", "runtimes", "runc")
		if hasOwnKey(table) || hasOwnKey(runc) || hasOwnKey(runc.Get("options")) {
			l.Problems.Add(problem.BreaksPods, l.template.At, "The base template has tables of %s that this one repeats, and containerd exits on a table that comes twice. Use the runtime block.", plugin)
		}
	}
}
