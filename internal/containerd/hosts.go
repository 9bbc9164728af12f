package containerd

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// dockerHub is the name under which containerd looks up Docker Hub's images (distribution/reference, normalize.go).
const dockerHub = "docker.io"

// IsDockerHubAlias reports whether a registry is Docker Hub under a name that few images or none have.
func IsDockerHubAlias(registry string) bool {
	return registry != dockerHub && AuthHost(registry) == AuthHost(dockerHub)
}

// WithDockerHub repeats under docker.io a mirror that is for Docker Hub under another name, unless docker.io has its own.
func WithDockerHub(mirrors []value.Cursor) []value.Cursor {
	isHub := func(mirror value.Cursor) bool { return mirror.Get("registry").Text == dockerHub }
	alias := slices.IndexFunc(mirrors, func(mirror value.Cursor) bool { return IsDockerHubAlias(mirror.Get("registry").Text) })
	if alias < 0 || slices.ContainsFunc(mirrors, isHub) {
		return mirrors
	}
	return append(mirrors, mirrors[alias].With(mirrors[alias].Replace(value.Str(dockerHub), "registry")))
}

func (s *Settings) readMirror(mirror value.Cursor) {
	if s.Image.HostsDir == "" {
		s.Problems.Add(problem.Unsupported, mirror.At(), "The containerd of this node reads no hosts.toml, so it would not use the mirror. Remove it.")
		return
	}
	registry := mirror.Get("registry")
	dir := path.Join(s.Image.HostsDir, strings.Replace(registry.Text, "*", "_default", 1))
	name := problem.At("runtime", "registry_mirror").Key(registry.Text)
	options := value.Fields{"skip_verify": mirror.Get("skip_verify"), "override_path": mirror.Get("override_path")}
	if ca := mirror.Attr("ca_pem"); ca.IsUnknown() {
		s.Set.AddUnknown(node.Files, dir+"/ca.pem")
	} else if ca.IsKnown() {
		e := node.FileEntry(dir+"/ca.pem", certs.Clean(ca, s.Problems), hostos.Public, ca)
		e.Name, options["ca"] = name, value.Str(e.Leaf())
		s.Set.Add(e)
	}
	content := value.UnknownValue
	if !mirror.HasUnknown() {
		content = value.Str(hostsFile(mirror.Get("endpoints").Texts(), value.MapOf(options), !mirror.Get("fallback").IsFalse()))
	}
	e := node.FileEntry(dir+"/hosts.toml", content, hostos.Public, mirror)
	e.Name, e.Show, e.Same = name, setting.Plain, func(a, b value.Value) bool { return sameHosts(registry.Text, a, b) }
	s.Set.Add(e)
	s.mirrors = append(s.mirrors, mirror.At())
}

func getsSecondV2(endpoint string) bool {
	return strings.Contains(strings.TrimSuffix(endpoint, "/"), "/v2/")
}

// containerd tries the hosts in the file's order, and then the server, which is the origin unless it is named
// (core/remotes/docker/config/hosts.go).
func hostsFile(endpoints []string, options value.Value, fallback bool) string {
	var w toml.Writer
	host := func(endpoint string) value.Value {
		table := options.Replace(value.Strings("pull", "resolve"), "capabilities")
		if getsSecondV2(endpoint) { // its path is the API root already
			table.Put(options.Get("override_path").Or(value.Boolean(true)), "override_path")
		}
		return table
	}
	switch last := len(endpoints) - 1; {
	case last < 0:
		w.Body(options)
		w.Table(value.MapOf(nil), "host") // containerd 1.6 refuses a file without it
	case !fallback:
		server := host(endpoints[last])
		server.Put(value.Str(EndpointURL(endpoints[last])), "server")
		w.Body(server)
		endpoints = endpoints[:last]
		if last == 0 {
			w.Table(value.MapOf(nil), "host")
		}
	}
	for _, endpoint := range endpoints {
		w.Table(host(endpoint), "host", EndpointURL(endpoint))
	}
	return w.String()
}

func sameHosts(registry string, a, b value.Value) bool {
	x, errX := toml.Parse(a.Get("content").Text, 1)
	y, errY := toml.Parse(b.Get("content").Text, 1)
	for _, doc := range []value.Value{x, y} { // the origin is the default
		if server := strings.TrimPrefix(doc.Get("server").Text, "https://"); AuthHost(server) == AuthHost(registry) {
			delete(doc.Fields, "server")
		}
	}
	order := func(doc value.Value) []string {
		hosts := doc.Get("host")
		return slices.SortedFunc(slices.Values(hosts.Keys()), func(p, q string) int { return cmp.Compare(hosts.Fields[p].Line, hosts.Fields[q].Line) })
	}
	parsed := errX == nil && errY == nil
	return parsed && value.Equal(x, y) && slices.Equal(order(x), order(y))
}
