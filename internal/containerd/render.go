package containerd

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// NeedsV3 reports whether the config must be in schema version 3, on a target that takes only one.
func (s *Settings) NeedsV3() bool {
	if s.v3At != nil || s.v2At != nil {
		return s.v3At != nil
	}
	isOnlyOn2 := func(e *setting.Entry) bool { return criKeyOf(e.Key).majors() == "2" }
	return s.renderedMajor() == 2 || (s.major() != 1 && slices.ContainsFunc(s.Set.Pending(Domain), isOnlyOn2))
}

// Render returns the keys that the existing data lacks, in schema version 2 or 3. A key that containerd 1 lacks
// passes there only while it is off, as it then is anyway.
func (s *Settings) Render(v3 bool) value.Value {
	return s.RenderOnly(v3, s.Set.Pending(Domain))
}

// RenderOnly is Render for some of those keys.
func (s *Settings) RenderOnly(v3 bool, entries []*setting.Entry) value.Value {
	return s.place(entries, v3, func(majors string) bool { return majors != "2" || s.major() != 1 })
}

func (s *Settings) render(v3 bool, keep func(majors string) bool) value.Value {
	return s.place(s.Set.Pending(Domain), v3, keep)
}

func (s *Settings) place(entries []*setting.Entry, v3 bool, keep func(majors string) bool) value.Value {
	tree := value.MapOf(nil)
	for _, e := range entries {
		keys, row := e.Key[1:], criKeyOf(e.Key)
		if !keep(row.majors()) {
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
		tree.Put(s.standIns[e].Or(e.Value), keys...)
	}
	return tree
}

// serverPlugins has, by the start of a key, its place from config version 4 (serviceMigrate, cmd/containerd/server/config/config.go).
var serverPlugins = []struct{ prefix, plugin, key string }{
	{"debug/address", "server.v1.debug", "address"},
	{"debug/gid", "server.v1.debug", "gid"},
	{"debug/uid", "server.v1.debug", "uid"},
	{"grpc/tcp_", "server.v1.grpc-tcp", ""},
	{"grpc/", "server.v1.grpc", ""},
	{"metrics/address", "server.v1.metrics", "address"},
	{"metrics/grpc_histogram", "metrics.v1.grpc-prometheus", "grpc_histogram"},
	{"ttrpc/", "server.v1.ttrpc", ""},
}

// withServerPlugins repeats the listeners' keys where a dump of version 4 has them, since it ignores the old places.
// An earlier containerd ignores the new ones.
func (s *Settings) withServerPlugins(tree value.Value) value.Value {
	if s.renderedMajor() == 1 {
		return tree
	}
	for _, e := range s.Set.Pending(Domain) {
		for _, row := range serverPlugins {
			if rest, moved := strings.CutPrefix(strings.Join(e.Key[1:], "/"), row.prefix); moved {
				tree.Put(e.Value, "plugins", "io.containerd."+row.plugin, row.key+rest)
				break
			}
		}
	}
	return tree
}
