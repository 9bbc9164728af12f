package bottlerocket

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/cloudinit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var (
	clusterKeys = map[string]string{"cluster-name": "name", "api-server": "endpoint", "cluster-certificate": node.CA}
	runtimeKeys = map[string]string{
		"max_concurrent_downloads": "max-concurrent-downloads", "max_container_log_line_size": "max-container-log-line-size",
		"enable_unprivileged_ports": "enable-unprivileged-ports", "enable_unprivileged_icmp": "enable-unprivileged-icmp", "snapshotter": "snapshotter",
	}
	rlimitKeys = map[string]string{
		"as": "address-space", "core": "core-file-size", "cpu": "cpu-time", "data": "data-size", "fsize": "file-size", "locks": "file-locks",
		"memlock": "locked-memory", "msgqueue": "msgqueue-size", "nice": "nice-priority", "nofile": "open-files", "nproc": "processes",
		"rss": "resident-set", "rtprio": "realtime-priority", "rttime": "realtime-timeout", "sigpending": "pending-signals", "stack": "stack-size",
	}
	outsideEKSSubset = regexp.MustCompile(`(?m)^\s*\[+\s*(["']settings["']|settings[^\]\n]*["'])|\\"`)
)

func (b *builder) ReadExisting(text string, at *problem.Path) {
	doc, err := toml.Parse(text, 1)
	root := value.Cursor{Value: doc, Path: at}
	if format := cloudinit.Describe(text); doc.Get("settings").IsNull() && format != "" && !strings.HasPrefix(format, "TOML") {
		err = &problem.Syntax{Line: 1, Message: "This is " + format + ". Bottlerocket takes only TOML"}
	}
	if err != nil {
		b.Problems.AddSyntax(at, err)
		b.Set.AddUnreadable()
		return
	}
	for key, c := range root.Attrs() {
		if key != "settings" {
			b.Problems.Add(problem.KeyUnknown, c.At(), "Bottlerocket ignores everything outside the settings table. Did you mean settings.%s?", problem.Clip(key))
		}
	}
	if settings := root.Attr("settings"); settings.Is(value.Map, b.Problems) {
		settings.Value = withMirrorList(settings)
		b.existing = settings.Clone()
		b.readTree(settings, setting.Existing, false)
	}
	kubernetes := root.Attr("settings", "kubernetes")
	refuse := func(where *problem.Path, why string) { b.unrepairedFault = &problem.Problem{Path: where, Detail: why} }
	if loc := outsideEKSSubset.FindStringIndex(text); loc != nil && b.Mode == node.EKS {
		refuse(at.Line(1+strings.Count(text[:loc[1]-1], "\n")), "EKS's TOML parser refuses quoted keys in a table's header, and escaped quotes in a value. Rewrite this line.")
	}
	for _, key := range []string{"image-gc-high-threshold-percent", "image-gc-low-threshold-percent"} {
		if c := kubernetes.Attr(key); c.Kind == value.Number && b.Mode == node.Karpenter {
			refuse(c.At(), "Karpenter decodes this key only as a string. Put the number in quotes.")
			b.existing.Put(c.Convert(value.String), "kubernetes", key)
		}
	}
	if strings.HasPrefix(text, blob.BOM) {
		refuse(at.Line(1), "The data starts with a byte order mark (BOM), which TOML parsers may refuse. Remove it.")
	}
}

// withMirrorList turns the older form of mirrors, a table of endpoints by registry, into the list that it means.
func withMirrorList(settings value.Cursor) value.Value {
	table := settings.Attr("container-registry", "mirrors")
	if table.Kind != value.Map || table.Get("registry").MayBeSet() {
		return settings.Value
	}
	list, out := value.ListOf(), settings.Clone()
	for registry, c := range table.Pairs() {
		list.Items = append(list.Items, c.With(value.MapOf(value.Fields{"registry": value.Str(registry), "endpoint": c.Value})).Value)
	}
	out.Put(table.With(list).Value, "container-registry", "mirrors")
	return out
}

func (b *builder) readTree(root value.Cursor, rank setting.Rank, hcl bool) {
	if root.HasUnknown() {
		b.Set.AddUnknown()
	}
	before := len(b.Problems.All())
	shape.Walker{Problems: b.Problems, Unknown: stopsBoot, HCL: hcl, Check: b.checkValue, Leaf: func(keys []string, s *shape.Shape, c value.Cursor) {
		if len(keys) > 0 && !c.IsUnknown() {
			b.checkKeys(keys, c.At())
			b.readKey(keys, s, c, rank)
		}
	}}.Walk(settingsShape(), root)
	kubernetes := root.Attr("kubernetes")
	for key, c := range kubernetes.Attrs() {
		// A value that Bottlerocket refuses need not be refused for the kubelet too.
		refused := slices.ContainsFunc(b.Problems.All()[before:], func(p problem.Problem) bool { return p.Code == problem.ValueType && p.Path.String() == c.At().String() })
		if f, ok := fields[key]; ok && !refused {
			b.readField(f, c, rank)
		}
	}
	b.Kubelet.ReadLabels(kubernetes.Attr("node-labels"), rank)
	var taints []value.Value
	for key, c := range kubernetes.Attr("node-taints").Pairs() {
		for _, spec := range append(c.Texts(), c.Text) {
			if v, effect, ok := strings.Cut(spec, ":"); ok {
				taints = append(taints, c.With(kubelet.Taint{Key: key, Value: v, Effect: effect}.Object()).Value)
			}
		}
	}
	if taints != nil {
		b.Kubelet.ReadTaints(kubernetes.Attr("node-taints").With(value.ListOf(taints...)), rank)
	}
}

func (b *builder) readKey(keys []string, s *shape.Shape, c value.Cursor, rank setting.Rank) {
	second := keys[min(1, len(keys)-1)]
	input, isCluster := clusterKeys[second]
	switch {
	case keys[0] == "kubernetes" && (fields[second] != nil || second == "node-labels" || second == "node-taints"):
	case keys[0] == "kubernetes" && isCluster:
		b.AddCluster(input, c, rank)
	case keys[0] == "kernel" && second == "sysctl" && len(keys) == 3:
		b.AddSysctl(keys[2], c, rank)
	case keys[0] == "container-registry" && c.Kind == value.List:
		for item := range c.Each() {
			b.Require(item, "registry")
			b.addRegistry(second, item, problem.At(name, "settings", keys[0], second), rank)
		}
	default:
		e := setting.Entry{Key: append(setting.Key{name}, keys...), Value: c.Value, At: c.At(), Name: problem.At(append([]string{name, "settings"}, keys...)...), Rank: rank, Same: sameAs(keys)}
		if s != nil && len(s.Cells) == 2 {
			e.Show = setting.Plain
		}
		b.Set.Add(e)
	}
}

func sameAs(keys []string) func(a, b value.Value) bool {
	if keys[len(keys)-1] != "no-proxy" {
		return sameValue
	}
	sorted := func(v value.Value) value.Value { return value.Strings(slices.Sorted(slices.Values(v.Texts()))...) }
	return func(a, b value.Value) bool { return !a.HasUnknown() && value.Equal(sorted(a), sorted(b)) }
}

func sameValue(a, b value.Value) bool {
	plain := func(v value.Value) string { return strings.Replace(v.Text, "unlimited", "-1", 1) }
	if a.Kind < value.List {
		return plain(a) == plain(b)
	}
	onlyText := !slices.ContainsFunc(a.Items, func(v value.Value) bool { return v.Kind != value.String })
	return a.Kind == value.List && onlyText && slices.Equal(a.Texts(), b.Texts())
}

// addRegistry adds one table of mirrors or credentials, under its registry.
func (b *builder) addRegistry(list string, item value.Cursor, input *problem.Path, rank setting.Rank) {
	registry := item.Get("registry")
	if !registry.IsKnown() {
		return
	}
	e := setting.Entry{Key: setting.Key{name, "container-registry", list, registry.Text}, Value: item.Value, At: item.At(), Name: input.Key(registry.Text), Rank: rank, Show: setting.Plain}
	if list == "credentials" {
		e.Key[3], e.Show = containerd.AuthHost(registry.Text), setting.Masked
		e.Same = func(a, b value.Value) bool { return authOf(a) == authOf(b) }
	}
	b.Set.Add(e)
}

func authOf(credentials value.Value) string {
	if auth := credentials.Get("auth").Or(credentials.Get("identitytoken")); auth.MayBeSet() {
		return auth.Text
	}
	return blob.Base64(credentials.Get("username").Text + ":" + credentials.Get("password").Text)
}

// addInput adds an input under its key, and judges it by that key's row.
func (b *builder) addInput(c value.Cursor, show setting.Show, keys ...string) {
	if c.IsNull() {
		return
	}
	if s := settingsShape().Find(keys...); s != nil && c.IsKnown() {
		b.checkValue(s, c)
	}
	b.Set.Add(setting.Entry{Key: append(setting.Key{name}, keys...), Value: c.Value, At: c.At(), Name: c.Path, Rank: setting.Input, Show: show, Same: sameAs(keys)})
}

func (b *builder) ReadInputs() {
	b.ReadSysctls()
	b.readRuntime(b.Config.Attr("runtime"))
	b.addInput(b.Proxy()["https_proxy"], setting.Plain, "network", "https-proxy")
	if list := b.Config.Attr("proxy", "no_proxy"); list.HasUnknown() {
		b.addInput(list.With(value.UnknownValue), setting.Plain, "network", "no-proxy")
	} else if list.MayBeSet() {
		b.addInput(list.With(value.Strings(strings.FieldsFunc(strings.Join(list.Texts(), ","), func(r rune) bool { return r == ',' })...)), setting.Plain, "network", "no-proxy")
	}
	b.TrustedCAs(setting.Key{name, "pki"}, func(id, pem string, from value.Cursor) {
		b.addInput(from.With(value.Str(blob.Base64(pem))), setting.Digest, "pki", id, "data")
		b.addInput(from.With(value.Boolean(true)), setting.Plain, "pki", id, "trusted")
	})
	settings := b.Config.Attr(name, "settings")
	fromText := settings.Kind == value.String
	if fromText {
		doc, err := toml.Parse(settings.Text, 1)
		settings.Value = doc
		if err != nil {
			b.Problems.AddSyntax(settings.Path, err)
		}
	}
	if len(settings.Fields) == 1 && settings.Get("settings").MayBeSet() {
		settings = settings.Attr("settings")
	}
	b.readTree(settings.With(withMirrorList(settings)), setting.Input, !fromText)
}

func (b *builder) readRuntime(block value.Cursor) {
	for input, c := range block.Attrs() {
		if key, ok := runtimeKeys[input]; ok {
			b.addInput(c, setting.Plain, "container-runtime", key)
		}
	}
	for _, mirror := range b.Blocks(block.Attr("registry_mirror"), "registry", name, "container-registry", "mirrors") {
		item := value.Fields{"registry": mirror.Get("registry"), "endpoint": mirror.Get("endpoints").MapStrings(containerd.EndpointURL)}
		b.addRegistry("mirrors", mirror.With(value.MapOf(item)), problem.At("runtime", "registry_mirror"), setting.Input)
		if item["endpoint"].IsNull() {
			b.Require(mirror, "endpoints")
		}
	}
	for _, auth := range b.Blocks(block.Attr("registry_auth"), "registry", name, "container-registry", "credentials") {
		item := auth.Clone()
		// Some releases copy the two values into containerd's TOML without escaping them.
		if both := item.Get("username").Text + item.Get("password").Text; !item.HasUnknown() && (strings.ContainsAny(both, "\"\\\n\t") || !blob.IsPlain(both)) {
			item = value.MapOf(value.Fields{"registry": item.Get("registry"), "auth": value.Str(authOf(item))})
		}
		b.addRegistry("credentials", auth.With(item), problem.At("runtime", "registry_auth"), setting.Input)
	}
	for _, limit := range b.Blocks(block.Attr("rlimit"), "name", name, "oci-defaults", "resource-limits") {
		if key, ok := rlimitKeys[node.RlimitName(limit.Get("name").Text)]; ok {
			b.addInput(limit.Attr("soft"), setting.Plain, "oci-defaults", "resource-limits", "max-"+key, "soft-limit")
			b.addInput(limit.Attr("hard"), setting.Plain, "oci-defaults", "resource-limits", "max-"+key, "hard-limit")
		}
	}
}
