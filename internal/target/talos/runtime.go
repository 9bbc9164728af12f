package talos

import (
	"math"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// runtimePart is the one file that takes containerd's settings. Talos lays it over its own (controllers/files/cri_config_parts.go).
const runtimePart = "/etc/cri/conf.d/20-customization.part"

const baseSpec = "/etc/cri/conf.d/base-spec.json"

// runtimeHost follows hack/cri-containerd.toml and hack/cri-plugin.part. The handlers are those of siderolabs/extensions.
func runtimeHost() containerd.Host {
	return containerd.Host{
		Major: 2, Releases: []containerd.Release{containerd.V22}, IsFromTemplate: true, HasCgroupV2: true, HasNoSystemd: true, BaseSpec: baseSpec,
		FoundHandlers: strings.Fields("crun kata kata-qemu nvidia runsc runsc-kvm spin wasmedge youki"),
		HowToInstall:  "Add its system extension to the image.",
		Config: containerd.Defaults.With(containerd.Config{
			containerd.ConfigPath:                           value.Str("/etc/cri/conf.d/hosts"),
			containerd.DiscardLayers:                        value.Boolean(true),
			containerd.Handlers + "/runc/runtime_type":      value.Str("io.containerd.runc.v2"),
			containerd.Handlers + "/runc/base_runtime_spec": value.Str(baseSpec),
			"cri/use_local_image_pull":                      value.Boolean(true),
		}),
	}
}

// existingPart is the content of that file in the existing data. Of several the last holds.
func (b *builder) existingPart() (content value.Cursor) {
	for c := range b.at(fileList).Each() {
		if c.Get("path").Text == runtimePart {
			content = c.Attr("content")
		}
	}
	return content
}

// specPlace has the keys that Talos lays over containerd's default OCI spec (controllers/files/cri_base_runtime_spec.go).
func (b *builder) specPlace() place {
	if docs := b.named(specKind); docs != nil {
		return docs[0].then("overrides")
	}
	return inMachine("baseRuntimeSpecOverrides")
}

// unlimited is the largest number that every YAML reader on the way keeps.
const unlimited = math.MaxInt64

func (b *builder) readExistingRuntime() {
	parts := []value.Cursor{b.existingPart()}
	for _, p := range b.named(customizationKind) {
		parts = append(parts, b.at(p.then("content")))
	}
	for _, part := range parts {
		if part.IsKnown() {
			b.runtime.ReadTOML(part.Text, part.Path.In("containerd's config"), 1, setting.Existing)
		}
	}
	b.version2At = b.runtime.TakeAsVersion3()
	spec := b.typedAt(b.specPlace())
	if !spec.Is(value.Map, b.Problems) {
		return
	}
	containerd.CheckSpec(spec.Value, spec.At(), b.Problems)
	for limit := range spec.Attr("process", "rlimits").Each() {
		bound := func(key string) value.Value {
			if n, fits := limit.Get(key).Or(value.Int(0)).Int64(); fits && n != unlimited {
				return value.Int(n)
			}
			return value.Int(-1)
		}
		unit.AddRlimit(b.Node, limit.Get("type").Text, bound("soft"), bound("hard"), limit.At(), setting.Existing)
	}
}

func (b *builder) readRuntime() {
	if b.FileMayWrite(runtimePart) {
		b.Set.AddUnknown(containerd.Domain)
	}
	for _, c := range b.Timeline.Changes(runtimePart) {
		at, line := c.Place()
		b.runtime.ReadTOML(c.Content, at, line, setting.Input)
	}
	b.runtime.ReadBlock("")
}

// specForDefaultHandler brings new limits to an extension's handler, since Talos gives its spec only to runc.
func (l *lowered) specForDefaultHandler() []*setting.Entry {
	handler := l.Set.Value(containerd.KeyOf(containerd.DefaultHandler)...).Text
	key := containerd.KeyOf(containerd.Handlers + "/" + handler + "/base_runtime_spec")
	if handler == "" || handler == "runc" || l.Set.Value(key...).MayBeSet() || len(l.Set.Pending(unit.Rlimits)) == 0 {
		return nil
	}
	return []*setting.Entry{{Key: key, Value: value.Str(baseSpec)}}
}

// usualMostOpenFiles is Linux's own fs.nr_open, above which no container starts.
const usualMostOpenFiles = 1 << 20

func (l *lowered) lowerRuntime() {
	if entries := append(l.Set.Pending(containerd.Domain), l.specForDefaultHandler()...); len(entries) > 0 {
		old, _ := toml.Parse(l.existingPart().Text, 1)
		l.putFile(runtimePart, toml.Write(layer.Documents{}.MergeTree("", old, l.runtime.RenderOnly(true, entries))), 0o644, "create")
	}
	for _, e := range l.Set.Pending(unit.Rlimits) {
		limit := value.StringMap(map[string]string{"type": "RLIMIT_" + strings.ToUpper(e.Leaf())})
		for _, key := range []string{"soft", "hard"} {
			if limit.Put(e.Value.Get(key), key); e.Value.Get(key).Text == "-1" {
				limit.Put(value.Int(int64(unlimited)), key)
			}
		}
		l.appendTo(l.specPlace().then("process", "rlimits"), limit, "type")
		if most, _ := e.Value.Get("hard").Int64(); e.Leaf() == "nofile" && most > usualMostOpenFiles && l.Set.Value(kernel.Sysctls, "fs.nr_open").IsNull() {
			l.put(inMachine("sysctls", "fs.nr_open"), value.Str(strconv.FormatInt(most, 10)))
		}
	}
}

func (l *lowered) checkRuntime() {
	s := l.runtime
	if stated := l.Config.Attr("runtime", "containerd_version"); stated.IsKnown() && containerd.ReadRelease(stated.Value).Major != 2 {
		l.Problems.Add(problem.ValueInvalid, stated.At(), "Every Talos from %s on has containerd 2. Remove this.", oldest)
		return
	}
	s.CheckConfig(l.kubelet)
	if l.version2At != nil {
		lost := problem.Lost
		for _, e := range l.Set.From(setting.Input, containerd.Domain) {
			lost = lost.With(e.At)
		}
		l.Problems.Add(lost, l.version2At, "Talos merges this into a config of version 3, where containerd ignores the tables of version 2. Use io.containerd.cri.v1.images and io.containerd.cri.v1.runtime.")
	}
	s.CheckOwnKeys("Talos")
	for _, e := range l.Set.Pending(containerd.Domain) {
		if l.named(customizationKind) != nil && l.Set.Has(setting.Existing, e.Key) {
			e.Report(l.Problems, problem.Conflict, "A %s of the existing data may be read last, and beat this. Change it there.", customizationKind)
		}
	}
}
