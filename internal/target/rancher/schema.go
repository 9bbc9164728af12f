package rancher

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/atboot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var atBoot = []atboot.Input{
	{Name: "token", Rule: atboot.Rule{What: "a token without spaces", Takes: `^[!-~]+$`, IsEscaped: true}},
	{Name: "advertise_address", Rule: atboot.OwnAddress},
	{Name: "node_name", Rule: atboot.DNSName},
}

const (
	install     = "install"
	extraConfig = "extra_config"
)

func (p *product) block() schema.Block {
	return schema.Block{
		Name: p.name, Doc: "What only " + p.title + " has.",
		Attrs: []schema.Attr{
			schema.Text("role", roleInit, "`init` for the first server, `control_plane` for a further one, or `worker` for an agent."),
			schema.Text("token", "sample-token", "The cluster's token. Every node that joins needs it. Without one, `init` makes its own.").Secret(),
			schema.Text("node_name", "sample", "The Node's name. The default is the host's."),
			schema.Text("advertise_address", "192.0.2.17", "This node's address, as `node-ip`. For dual stack give one of each family, with a comma between them."),
			schema.Texts("cert_sans", "sample.example.com", "Further names and addresses for a server's certificate, as `tls-san`. The host of `cluster.endpoint` is added.").InLayers(layer.Set{}),
			schema.Boolean(install, false, "After the `before_runtime` scripts, runs the installer from `"+p.installerURL()+"` unless the host has `kubernetes_version`. The default is `true` unless the existing data installs or starts the node."),
			schema.Passthrough(extraConfig, value.MapOf(value.Fields{"node-external-ip": value.Str("198.51.100.7")}),
				"More of `config.yaml`: an object, YAML text, or a list of these. Keys and types are checked by role and version.").InLayers(configLayers()).Secret(),
		},
	}
}

// configLayers adds up the lists whose items are settings of their own.
func configLayers() layer.Documents {
	byName := layer.Set{Name: func(item value.Value) string {
		name, _ := splitArgument(item.Text)
		return name
	}}
	sets := map[string]layer.Set{}
	for name, k := range allKeys() {
		switch {
		case name == nodeTaint:
			sets[name] = layer.Set{Name: func(item value.Value) string {
				rest, effect, _ := strings.Cut(item.Text, ":")
				key, _, _ := strings.Cut(rest, "=")
				return key + ":" + effect
			}}
		case name == nodeLabel || k.kind == argsKind || k.kind == pairsKind:
			sets[name] = byName
		case k.kind == setKind:
			sets[name] = layer.Set{}
		}
	}
	for _, name := range slices.Collect(maps.Keys(sets)) {
		sets[name+"+"] = sets[name]
	}
	// One text stands for a list of it.
	read := func(v value.Value) ([]value.Value, bool) {
		docs, ok := kubelet.ReadDocuments(v)
		for i, doc := range docs {
			for key, field := range doc.Fields {
				if _, addsUp := sets[key]; addsUp && field.Kind == value.String {
					docs[i] = docs[i].Replace(value.ListOf(field), key)
				}
			}
		}
		return docs, ok
	}
	return layer.Documents{Read: read, Sets: sets}
}
