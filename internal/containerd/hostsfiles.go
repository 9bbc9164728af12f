package containerd

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// hostsFiles lists the hosts.toml files that are written as files, and not made from a registry_mirror block.
func (s *Settings) hostsFiles() []timeline.Change {
	return timeline.LastPerFile(slices.DeleteFunc(s.Timeline.ChangesWithPath(), func(c timeline.Change) bool { return path.Base(c.Path) != "hosts.toml" || s.mayBeStaged(c) }))
}

// hostsShape is what a hosts.toml may have, at its top and for each host (core/remotes/docker/config/hosts.go).
var hostsShape = sync.OnceValue(func() *shape.Shape {
	s := shape.Parse("server string")
	for row := range shape.Rows("capabilities list:string\nca whole\nclient whole\nskip_verify bool\nheader any\noverride_path bool\ndial_timeout string") {
		s.Add([]string{row[0]}, row[1])
		s.Add([]string{"host", "*", row[0]}, row[1])
	}
	return s
})

func (v *view) checkHostsFiles() {
	for mirror := range v.Config.Attr("runtime", "registry_mirror").Each() {
		for c := range mirror.Attr("endpoints").Each() {
			if c.IsKnown() {
				v.checkMirrorHost(mirror.Get("registry"), c, mirror.Get("fallback").IsFalse())
			}
		}
	}
	for _, c := range timeline.LastPerFile(v.Timeline.ChangesWithPath()) {
		isMisnamed := path.Dir(path.Dir(c.Path)) == v.Image.HostsDir && path.Ext(c.Path) == ".toml" && path.Base(c.Path) != "hosts.toml"
		if isMisnamed && !v.Timeline.PreparesBeforeKubelet(path.Base(c.Path)) && !v.MayChangeMore() {
			hostfile.ReportUnread(v.Node, c, "containerd reads only hosts.toml there. Use a runtime.registry_mirror block.")
		}
	}
	for _, c := range v.hostsFiles() {
		if c.Replaces && c.Command == nil {
			v.checkHostsFile(c)
		}
	}
}

// containerd only logs a broken hosts.toml, and pulls from the origin.
func (v *view) checkHostsFile(c timeline.Change) {
	doc, err := v.parseFile(c.Content, 1)
	if err != nil {
		v.Problems.AddFor(problem.ValueInvalid, c.At, problem.At("file").Key(c.Path), "containerd would ignore %s, and pull from the origin. At its line %d: %s.", c.Path, err.Line, err.Message)
		return
	}
	at, line := c.Place()
	v.checkSyntax(c.Content, at, line, "ignores "+c.Path+", and pulls from the origin")
	var faults problem.List
	shape.Walker{Problems: &faults, Unknown: "containerd would ignore it", Leaf: func(keys []string, _ *shape.Shape, leaf value.Cursor) {
		if keys[len(keys)-1] == "capabilities" {
			for item := range leaf.Each() {
				item.With(item.MapStrings(strings.ToLower)).OneOf(problem.ValueInvalid, &faults, "pull", "resolve", "push", "referrers")
			}
		}
	}}.Walk(hostsShape(), value.Cursor{Value: doc, Path: problem.At(path.Base(c.Path))})
	for _, fault := range faults.All() {
		v.Problems.Add(problem.LostMirror, c.At, "containerd would not take all of %s. %s", c.Path, fault.Message())
	}
	if strings.HasPrefix(c.Content, blob.BOM) && v.major() != 1 {
		v.Problems.Add(lostOnRelease(v.major() == 2), c.At, "%s starts with a byte order mark (BOM), so containerd 2 would ignore it, and pull from the origin. Save it without one.", c.Path)
	}
	registry := path.Base(path.Dir(c.Path))
	if registry == AuthHost("docker.io") && len(v.Timeline.Changes(path.Dir(path.Dir(c.Path))+"/docker.io/")) == 0 && !v.MayChangeMore() {
		v.Problems.Add(problem.LostMirror, c.At, "containerd looks up Docker Hub's images in a folder named docker.io, so it would not read %s for them.", c.Path)
	}
	endpoints, server := doc.Get("host").Keys(), doc.Get("server")
	if server.IsKnown() && !slices.Contains(endpoints, server.Text) {
		endpoints = append(endpoints, server.Text)
	}
	for _, endpoint := range endpoints {
		isOnlySource := server.Text == endpoint
		v.checkMirrorHost(value.Str(registry), value.Cursor{Value: value.Str(endpoint), Path: c.At}, isOnlySource)
		if u, err := url.Parse(EndpointURL(endpoint)); err == nil && (u.User != nil || u.RawQuery != "") {
			v.Problems.Add(problem.Flaw{Error: problem.ValueInvalid, Warning: problem.MirrorTrap}, c.At, "containerd drops credentials and a query from a URL in %s. Put credentials in a registry_auth block for %s.", c.Path, u.Host)
		}
		if getsSecondV2(endpoint) && doc.Get("host", endpoint).Or(doc).Get("override_path").IsNull() {
			v.Problems.Add(problem.LostMirror, c.At, "containerd adds a second /v2 to the end of a URL in %s. Set override_path = true there.", c.Path)
		}
	}
}

// mayBeStaged reports whether a file lies outside /etc, and a script names a folder of it, from where it may be taken to its place.
func (s *Settings) mayBeStaged(c timeline.Change) bool {
	if strings.HasPrefix(c.Path, "/etc/") {
		return false
	}
	var folders []string
	for dir := path.Dir(c.Path); len(dir) > 1; dir = path.Dir(dir) {
		folders = append(folders, dir)
	}
	return s.Set.WaitsForApply(node.Scripts) || s.Timeline.PreparesBeforeKubelet(folders...)
}
