package containerd

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (s *Settings) readMirror(mirror value.Cursor) {
	registry := mirror.Get("registry")
	dir := path.Join(s.Image.HostsDir, strings.Replace(registry.Text, "*", "_default", 1))
	name := problem.At("runtime", "registry_mirror").Key(registry.Text)
	options := value.Fields{"skip_verify": mirror.Get("skip_verify"), "override_path": mirror.Get("override_path")}
	if ca := mirror.Attr("ca_pem"); ca.IsUnknown() {
		s.Set.AddUnknown(node.Files, dir+"/ca.pem")
	} else if ca.IsKnown() {
		e := node.FileEntry(dir+"/ca.pem", node.CleanPEM(ca, s.Problems), node.Public, ca)
		e.Name, options["ca"] = name, value.Str(e.Leaf())
		s.Set.Add(e)
	}
	for c := range mirror.Attr("endpoints").Each() {
		if getsSecondV2(c.Text) && mirror.Get("override_path").IsNull() {
			s.Problems.Add(problem.MirrorTrap, c.At(), "containerd adds a second /v2 to the end of this URL. Set override_path = true.")
		}
	}
	content := value.UnknownValue
	if !mirror.HasUnknown() {
		content = value.Str(hostsFile(mirror.Get("endpoints").Texts(), value.MapOf(options), !mirror.Get("fallback").IsFalse()))
	}
	e := node.FileEntry(dir+"/hosts.toml", content, node.Public, mirror)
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
	host := options.Clone()
	host.Put(value.Strings("pull", "resolve"), "capabilities")
	switch last := len(endpoints) - 1; {
	case last < 0:
		w.Body(options)
		w.Table(value.MapOf(nil), "host") // containerd 1.6 refuses a file without it
	case !fallback:
		server := host.Clone()
		server.Put(value.Str(EndpointURL(endpoints[last])), "server")
		w.Body(server)
		endpoints = endpoints[:last]
		if last == 0 {
			w.Table(value.MapOf(nil), "host")
		}
	}
	for _, endpoint := range endpoints {
		w.Table(host, "host", EndpointURL(endpoint))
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
