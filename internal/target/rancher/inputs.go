package rancher

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/secret"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// typedKeys has the block's attribute for each key that has one.
var typedKeys = map[string]string{"token": "token", "node-name": "node_name", "node-ip": "advertise_address", "tls-san": "cert_sans"}

// clusterRange is a key, with its input and its default (pkg/cli/server/server.go).
type clusterRange struct{ key, input, usual string }

var clusterRanges = []clusterRange{
	{podRange, "pod_cidr", "10.42.0.0/16"}, {serviceRange, "service_cidr", "10.43.0.0/16"},
}

// inputFor is the input that stands for a key, or for one of its items.
func (b *builder) inputFor(names ...string) *problem.Path {
	input := problem.At(b.name, extraConfig, names[0])
	switch key := names[0]; {
	case typedKeys[key] != "":
		input = problem.At(b.name, typedKeys[key])
	case key == serverURL:
		input = problem.At(node.Cluster, "endpoint")
	case key == listenPort:
		input = problem.At("ports", "api_server")
	}
	for _, r := range clusterRanges {
		if r.key == names[0] {
			input = problem.At(node.Cluster, r.input)
		}
	}
	if len(names) > 1 {
		input = input.Key(names[1])
	}
	return input
}

// addKey adds to the merge what one source gives a key. The kubelet's keys are read later, together.
func (b *builder) addKey(key string, items []item, rank setting.Rank) {
	switch k := allKeys()[key]; {
	case key == kubeletArg || key == nodeLabel || key == nodeTaint:
		if rank == setting.Input {
			b.typedItems[key] = append(b.typedItems[key], items...)
		}
	case k.hasItems():
		b.addItems(key, items, rank)
	case len(items) > 0:
		b.addWhole(key, items, rank)
	}
}

func (b *builder) newEntry(it item, v value.Value, rank setting.Rank, names ...string) setting.Entry {
	e := setting.Entry{Key: b.key(names...), Value: v, At: it.at, Name: b.inputFor(names...), Rank: rank, FromFlag: it.isFlag}
	if !allKeys()[names[0]].isSecret && !secret.IsName(names[len(names)-1]) {
		e.Show = setting.Plain
	}
	return e
}

// addWhole adds a key that is one setting. A flag that takes one value keeps the last.
func (b *builder) addWhole(key string, items []item, rank setting.Rank) {
	k, last := allKeys()[key], items[len(items)-1]
	text := last.text
	if k.kind == listKind {
		text = joinTexts(items)
	} else if len(items) > 1 {
		b.reportLost(key, items[:len(items)-1], items[len(items)-1:], last.at)
	}
	v := value.Str(text)
	switch scalar, isTyped := scalarKinds[k.kind]; {
	case shell.IsComputed(text):
		v = value.UnknownValue
	case isTyped:
		if parsed, err := scalar.parse(text); err == nil {
			v = parsed
		} else {
			b.Problems.Add(problem.ValueType, last.at, "%s exits unless %s is %s.", b.title, key, scalar.what)
		}
	case text == "":
		return
	}
	if key == "write-kubeconfig-mode" {
		b.checkMode(last)
	}
	if slashed := runtimeKeys[key]; slashed != "" {
		b.containerd().ReadKey(slashed, value.Cursor{Value: v, Path: last.at}, rank)
		return
	}
	e := b.newEntry(last, v, rank, key)
	e.Same = func(x, y value.Value) bool { return plainText(key, x.Text) == plainText(key, y.Text) }
	b.Set.Add(e)
}

// plainText is equal for two spellings of a key's value.
func plainText(key, text string) string {
	switch key {
	case serverURL:
		return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(text), "/"), ":443")
	case "node-name":
		return strings.ToLower(text)
	case "write-kubeconfig-mode":
		return strings.TrimLeft(text, "0")
	}
	return text
}

func joinTexts(items []item) string {
	var texts []string
	for _, it := range items {
		if it.text != "" {
			texts = append(texts, it.text)
		}
	}
	return strings.Join(texts, ",")
}

// splitAtCommas is for the keys whose items may each be several (SplitStringSlice, pkg/util/flag.go).
func splitAtCommas(items []item) (all []item) {
	for _, it := range items {
		for text := range strings.SplitSeq(it.text, ",") {
			all = append(all, item{text: strings.TrimSpace(text), at: it.at, isFlag: it.isFlag})
		}
	}
	return all
}

// addItems adds a key each of whose items is a setting. The values of a name that is repeated make a list.
func (b *builder) addItems(key string, items []item, rank setting.Rank) {
	kind := allKeys()[key].kind
	if kind != argsKind {
		items = splitAtCommas(items)
	}
	entries := map[string]setting.Entry{}
	for _, it := range items {
		name, v := it.text, value.Boolean(true)
		if kind != setKind {
			name, v.Text = splitArgument(it.text)
			v = timeline.Literal(value.Str(v.Text))
		}
		if shell.IsComputed(name) || it.text == "" {
			continue
		}
		if earlier, isRepeated := entries[name]; isRepeated && !value.Equal(earlier.Value, v) {
			v = value.ListOf(append(valuesOf(earlier.Value), v)...)
		}
		entries[name] = b.newEntry(it, v, rank, key, name)
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		b.Set.Add(entries[name])
	}
}

func valuesOf(v value.Value) []value.Value {
	if v.Kind == value.List {
		return v.Items
	}
	return []value.Value{v}
}

func (b *builder) readExtraConfig() {
	for _, doc := range kubelet.Documents(b.ownBlock().Attr(extraConfig), b.Problems) {
		if doc.IsUnknown() {
			b.Set.AddUnknown(b.key()...)
			b.Set.AddUnknown(containerd.Domain)
			b.Kubelet.AddUnknown()
		}
		for given, c := range doc.Attrs() {
			given = strings.TrimSuffix(given, "+")
			if c.IsNull() || c.IsEmpty() {
				continue
			}
			if c.HasUnknown() {
				b.addUnknownKey(cmp.Or(aliases[given], given))
			}
			if c.IsOnlyUnknown() || c.IsUnknown() {
				continue
			}
			key, isKnown := b.knownKey(given, c.At(), false)
			switch {
			case key == "config":
				b.Problems.Add(problem.SettingLost, c.At(), "%s takes this only on its command line, and has found its config by the time that it reads it here. Remove it.", b.title)
			case !isKnown:
				b.addUnlisted(key, c, setting.Input)
			case !c.HasUnknown() || allKeys()[key].kind == setKind:
				b.addKey(key, b.itemsOf(key, c, !doc.FromText), setting.Input)
			}
		}
	}
}

// addUnlisted has a key rendered as it is given, for a newer release or with its check off.
func (b *builder) addUnlisted(key string, c value.Cursor, rank setting.Rank) {
	b.Set.Add(setting.Entry{Key: b.key(key), Value: timeline.Literal(c.Value), At: c.At(), Name: b.inputFor(key), Rank: rank})
}

func (b *builder) addUnknownKey(key string) {
	switch {
	case key == kubeletArg || key == nodeLabel || key == nodeTaint:
		b.Kubelet.AddUnknown()
	case runtimeKeys[key] != "":
		b.Set.AddUnknown(containerd.KeyOf(runtimeKeys[key])...)
	default:
		b.Set.AddUnknown(b.key(key)...)
	}
}

// addInput adds a typed input under its key.
func (b *builder) addInput(key string, c value.Cursor) {
	if c.HasUnknown() {
		b.Set.AddUnknown(b.key(key)...)
	}
	if c.IsKnown() {
		b.addKey(key, b.itemsOf(key, c, true), setting.Input)
	}
}

func (b *builder) readBlock() {
	for _, key := range slices.Sorted(maps.Keys(typedKeys)) {
		c := b.ownBlock().Attr(typedKeys[key])
		if key != "tls-san" || b.command != agent {
			b.addInput(key, c)
		} else if len(c.Items) > 0 && !c.IsOnlyUnknown() {
			b.Problems.Add(problem.SettingLost, c.At(), "Only a server has this certificate. Give the names to the servers.")
		}
	}
	if asked := b.ownBlock().Attr(install); !asked.IsFalse() {
		b.Input(asked, setting.Plain, b.name, install)
	}
}

// readCluster gives a server the cluster's details. An agent gets them from there, and takes only the endpoint.
func (b *builder) readCluster() {
	cluster, port := b.Config.Attr(node.Cluster), b.Config.Attr("ports", "api_server")
	if b.command == server {
		for _, r := range clusterRanges {
			b.addInput(r.key, cluster.Attr(r.input))
		}
		if b.product == k3s {
			b.addInput(listenPort, port)
		}
		b.implyDomain()
	}
	b.readEndpoint(cluster.Attr("endpoint"), port.Value)
	inputs := map[string]string{serverURL: "endpoint", podRange: "pod_cidr", serviceRange: "service_cidr"}
	for _, key := range slices.Sorted(maps.Keys(inputs)) {
		for _, e := range slices.Concat(b.Set.From(setting.Existing, b.key(key)...), b.Set.From(setting.Input, b.key(key)...)) {
			if cluster.Get(inputs[key]).IsNull() {
				b.AddCluster(inputs[key], e.Cursor(), e.Rank)
			}
		}
	}
}

func (b *builder) readEndpoint(c value.Cursor, apiServer value.Value) {
	host, port, ok := node.SplitEndpoint(c.Text)
	if c.IsKnown() && !ok {
		b.Problems.Add(problem.ValueInvalid, c.At(), "%s is not a host, with or without https:// and a port.", c.Show())
		host = c.Text
	}
	host = strings.ToLower(host)
	if c.IsUnknown() {
		b.Set.AddUnknown(b.key("tls-san")...)
	}
	// An endpoint that a server only repeats from the existing data has worked without this.
	if c.IsKnown() && b.command == server && !b.Set.Has(setting.Existing, b.key(serverURL)) {
		b.imply(c.At(), value.Boolean(true), "tls-san", host)
	}
	store := b.given(datastore)
	if c.IsNull() || b.role == roleInit {
		return
	}
	usual := value.Int(b.joinPort)
	if b.product == k3s {
		usual = b.given("supervisor-port").Or(b.given(listenPort)).Or(apiServer).Or(usual)
		if b.command == agent {
			usual = apiServer.Or(value.Int(b.joinPort))
		}
	}
	switch {
	case c.IsUnknown(), port == "" && usual.IsUnknown(), b.command == server && b.Set.WaitsForApply(b.key(datastore)...):
		b.Set.AddUnknown(b.key(serverURL)...)
	case b.command == agent || store.IsNull(): // servers with a database of their own meet there
		b.addInput(serverURL, c.With(value.Str("https://"+net.JoinHostPort(host, cmp.Or(port, usual.Text)))))
	}
}

// implyDomain has the cluster's DNS serve the domain that a server's kubelet is given.
func (b *builder) implyDomain() {
	if b.Set.WaitsForApply(kubelet.ClusterDomain.Key()...) {
		b.Set.AddUnknown(b.key(clusterDomain)...)
	}
	for _, rank := range []setting.Rank{setting.Input, setting.Baseline} {
		for _, e := range b.Set.From(rank, kubelet.ClusterDomain.Key()...) {
			if e.Value.Text != "" && e.Value.Text != usualDomain {
				b.imply(e.At, e.Value, clusterDomain)
			}
		}
	}
}

const usualDomain = "cluster.local"
