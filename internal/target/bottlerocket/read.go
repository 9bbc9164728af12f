package bottlerocket

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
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
)

func (b *builder) model() model {
	return model{problems: b.Problems, release: b.release, underKarpenter: b.Mode == node.Karpenter}
}

// readTree adds one source's settings table.
func (b *builder) readTree(root value.Cursor, rank setting.Rank, hcl bool) {
	if root.HasUnknown() {
		b.Set.AddUnknown()
	}
	b.readSpellings(root)
	b.model().walk(settingsShape(), root, hcl, func(keys []string, s *shape.Shape, c value.Cursor) {
		if len(keys) > 0 && !c.IsUnknown() {
			b.model().checkNames(keys, c.At())
			b.readKey(keys, s, c, rank)
		}
	})
	kubernetes := root.Attr("kubernetes")
	for key, c := range kubernetes.Attrs() {
		// A value that Bottlerocket refuses need not be refused for the kubelet too.
		refused := b.Problems.Has(problem.ValueType, c.At())
		if fields[key] != nil && !refused {
			b.readField(fields[key], c, rank)
		}
	}
	b.checkReservations(kubernetes.Attr("memory-manager-reserved-memory"))
	b.Kubelet.ReadLabels(kubernetes.Attr("node-labels"), rank)
	b.readTaints(kubernetes.Attr("node-taints"), rank)
}

func (b *builder) readTaints(table value.Cursor, rank setting.Rank) {
	var taints []value.Value
	for key, c := range table.Pairs() {
		for _, spec := range append(c.Texts(), c.Text) {
			v, effect, ok := strings.Cut(spec, ":")
			if ok {
				taints = append(taints, c.With(kubelet.Taint{Key: key, Value: v, Effect: effect}.Object()).Value)
			}
		}
	}
	if taints != nil {
		b.Kubelet.ReadTaints(table.With(value.ListOf(taints...)), rank)
	}
}

// isKubelets reports whether a key of settings.kubernetes is read as a setting of the kubelet.
func isKubelets(key string) bool {
	return fields[key] != nil || key == "node-labels" || key == "node-taints"
}

func (b *builder) readKey(written []string, s *shape.Shape, c value.Cursor, rank setting.Rank) {
	keys := canonical(written)
	second := keys[min(1, len(keys)-1)]
	if keys[0] == "kubernetes" && isKubelets(second) { // the kubelet's keys have a reader of their own
		return
	}
	input, isCluster := clusterKeys[second]
	switch {
	case keys[0] == "kubernetes" && isCluster:
		b.AddCluster(input, c, rank)
	case at(keys, "kernel", "sysctl") && len(keys) == 3:
		kernel.AddSysctl(b.Node, keys[2], c, rank)
	case keys[0] == "container-registry" && s != nil && c.Kind == value.List:
		b.readRegistries(second, c, rank)
	default:
		e := setting.Entry{Key: append(setting.Key{name}, keys...), Value: c.Value, At: c.At(), Name: problem.At(append([]string{name, "settings"}, written...)...), Rank: rank, Same: sameAs(keys)}
		if s != nil && len(s.Cells) == 2 {
			e.Show = showOf(keys)
		}
		b.Set.Add(e)
	}
}

var proxyKey = []string{"network", "https-proxy"}

// showOf is for a key that the table does not mark as secret.
func showOf(keys []string) setting.Show {
	if slices.Equal(keys, proxyKey) {
		return setting.Proxy
	}
	return setting.Plain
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

// addInput adds an input under its key, and judges it by that key's row.
func (b *builder) addInput(c value.Cursor, keys ...string) {
	if c.IsKnown() {
		b.model().checkValue(settingsShape().Find(keys...), c)
	}
	b.addChecked(c, showOf(keys), keys...)
}

// addChecked adds an input that has been judged already.
func (b *builder) addChecked(c value.Cursor, show setting.Show, keys ...string) {
	if c.MayBeSet() {
		b.Set.Add(setting.Entry{Key: append(setting.Key{name}, keys...), Value: c.Value, At: c.At(), Name: c.Path, Rank: setting.Input, Show: show, Same: sameAs(keys)})
	}
}

func (b *builder) ReadInputs() {
	kernel.ReadSysctls(b.Node)
	for _, c := range kernel.ModuleNames(b.Node, name, "kernel", "modules") {
		b.addInput(c.With(value.Boolean(true)), "kernel", "modules", c.Text, "allowed")
		b.addInput(c.With(value.Boolean(true)), "kernel", "modules", c.Text, "autoload")
	}
	b.readRuntime(b.Config.Attr("runtime"))
	b.TrustedCAs(setting.Key{name, "pki"}, func(id, pem string, from value.Cursor) {
		b.addChecked(from.With(value.Str(blob.Base64(pem))), setting.Digest, "pki", id, "data")
		b.addInput(from.With(value.Boolean(true)), "pki", id, "trusted")
	})
	b.readScripts()
	b.readSettings()
	b.implyPartners()
	b.readProxy()
}

// Bottlerocket adds loopback, the API server and the cluster's domain to no-proxy by itself (bottlerocket-core-kit, packages/release/proxy-env).
func (b *builder) readProxy() {
	urls, bypass := proxy.ReadBlock(b.Node, proxy.Direct{AddsOwn: true})
	b.addInput(urls["https_proxy"], proxyKey...)
	if bypass.IsNull() {
		return
	}
	hosts := bypass.Value
	if bypass.IsKnown() {
		hosts = value.Strings(strings.FieldsFunc(bypass.Text, func(r rune) bool { return r == ',' })...)
	}
	b.Set.Add(setting.Entry{
		Key: keyOf("network", "no-proxy"), Value: hosts, At: bypass.At(), Name: bypass.Path, Rank: bypass.Rank, Show: setting.Plain,
		Same: func(_, other value.Value) bool { return bypass.Matches(strings.Join(other.Texts(), ",")) },
	})
}

func (b *builder) readSettings() {
	given := b.Config.Attr(name, "settings")
	settings, err := settingsTable(given)
	if err != nil {
		b.Problems.AddSyntax(given.Path, err)
	}
	b.readTree(settings, setting.Input, given.Kind != value.String)
}

// settingsTable gives each form of the input settings as the one table that it means.
func settingsTable(c value.Cursor) (table value.Cursor, err *problem.Syntax) {
	if c.Kind == value.String {
		c.Value, err = toml.Parse(c.Text, 1)
	}
	if len(c.Fields) == 1 && c.Get("settings").MayBeSet() {
		c = c.Attr("settings")
	}
	return c.With(withMirrorList(c)), err
}

var settingsLayers = layer.Documents{
	Read: func(v value.Value) ([]value.Value, bool) {
		table, err := settingsTable(value.Cursor{Value: v})
		return []value.Value{table.Value}, err == nil && table.Kind == value.Map
	},
	Sets: map[string]layer.Set{
		"allowed-unsafe-sysctls": {},
		"credentials":            layer.By("registry"),
		"creds":                  layer.By("registry"),
		"hosts":                  {Name: func(pair value.Value) string { return strings.Join(pair.Texts(), "") }},
		"mirrors":                layer.By("registry"),
		"no-proxy":               {},
	},
}

// insideSettings has the key of each input that has one.
func insideSettings() map[string]string {
	paths := map[string]string{
		"labels": "kubernetes.node-labels", "taint": "kubernetes.node-taints", kernel.Sysctls: "kernel.sysctl", kernel.Modules: "kernel.modules",
		"proxy.https": "network.https-proxy", "proxy.no_proxy": "network.no-proxy", "runtime.registry_mirror": "container-registry.mirrors",
	}
	for key, field := range fields {
		paths[field.Input()] = "kubernetes." + key
	}
	for input, key := range runtimeKeys {
		paths["runtime."+input] = "container-runtime." + key
	}
	return paths
}

func (b *builder) readRuntime(block value.Cursor) {
	for input, c := range block.Attrs() {
		key, hasKey := runtimeKeys[input]
		if hasKey && !b.isDefaultSnapshotterBeforeKey(key, c.Value) {
			b.addInput(c, "container-runtime", key)
		}
	}
	for _, mirror := range containerd.WithDockerHub(b.Blocks(block.Attr("registry_mirror"), "registry", name, "container-registry", "mirrors")) {
		b.readMirror(mirror)
	}
	for _, auth := range b.Blocks(block.Attr("registry_auth"), "registry", name, "container-registry", "credentials") {
		b.readAuth(auth)
	}
	for _, limit := range b.Blocks(block.Attr("rlimit"), "name", name, "oci-defaults", "resource-limits") {
		key, hasKey := rlimitKeys[unit.RlimitName(limit.Get("name").Text)]
		if hasKey {
			b.Set.ReadFrom(rlimitBlock, func() {
				b.addInput(limit.Attr("soft"), "oci-defaults", "resource-limits", "max-"+key, "soft-limit")
				b.addInput(limit.Attr("hard"), "oci-defaults", "resource-limits", "max-"+key, "hard-limit")
			})
		}
	}
}
