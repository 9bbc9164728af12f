package rancher

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// registries is the domain of registries.yaml, by its own keys.
const registries = "registries"

// registriesShape is from rancher/wharfie, pkg/registries/types.go.
var registriesShape = sync.OnceValue(func() *shape.Shape {
	s := shape.Parse(`
mirrors/*/endpoint list:string
mirrors/*/rewrite/* string
configs/*/tls/ca_file string
configs/*/tls/cert_file string
configs/*/tls/key_file string
configs/*/tls/insecure_skip_verify bool`)
	for _, key := range []string{"auth", "identity_token", "password", "username"} {
		s.Add([]string{"configs", "*", "auth", key}, "string")
		s.Add([]string{"auths", "*", key}, "string")
	}
	return s
})

// filledRegistries is the copy of the provider's file that has the logins of at_boot.
const filledRegistries = "/run/nodeconfig-registries.yaml"

// registriesFile is the file that the program would read with nothing added.
type registriesFile struct {
	path string
	doc  value.Cursor
	// isWhole is true if every value in it is known, or if there is no such file.
	isWhole bool
}

// mergedRegistries is where the provider writes a file that takes the place of another source's, so that it never matters which comes first.
func (b *builder) mergedRegistries() string { return b.configDir() + "/registries-nodeconfig.yaml" }

func (b *builder) readRegistries() {
	b.readRegistriesFile()
	runtime := b.Config.Attr("runtime")
	mirrors := containerd.WithDockerHub(b.Blocks(runtime.Attr("registry_mirror"), "registry", registries))
	if runtime.Get("registry_mirror").HasUnknown() {
		b.Set.AddUnknown(b.key(noFallback)...)
		b.Set.AddUnknown(node.Files)
	}
	for _, mirror := range mirrors {
		if off := mirror.Attr("fallback"); off.IsFalse() {
			b.Set.Add(setting.Entry{Key: b.key(noFallback), Value: value.Boolean(true), At: off.At(), Name: off.Path, Rank: setting.Input, Show: setting.Plain})
		}
	}
	for _, mirror := range mirrors {
		b.readMirror(mirror)
	}
	for _, auth := range b.Blocks(runtime.Attr("registry_auth"), "registry", registries, "configs") {
		host := containerd.AuthHost(auth.Get("registry").Text)
		b.Input(auth.Attr("username"), setting.Plain, registries, "configs", host, "auth", "username")
		b.Input(auth.Attr("password"), setting.Masked, registries, "configs", host, "auth", "password")
	}
}

func (b *builder) readRegistriesFile() {
	named := b.given(privateRegistry)
	file := &b.registries
	file.path = cmp.Or(named.Text, b.configDir()+"/registries.yaml")
	if file.path == filledRegistries {
		file.path = b.mergedRegistries()
	}
	if b.FileMayWrite(file.path) || b.Set.WaitsForApply(b.key(privateRegistry)...) {
		b.Set.AddUnknown(registries)
	}
	doc, isRead := b.readYAML(file.path, "insecure_skip_verify")
	literal := timeline.Literal(doc.Value)
	file.doc, file.isWhole = doc, isRead && value.Equal(literal, doc.Value)
	if !isRead {
		b.Set.AddUnreadable(registries)
	}
	shape.Walker{Problems: b.Problems, Unknown: b.title + " would ignore it", HCL: true, Leaf: func(keys []string, known *shape.Shape, c value.Cursor) {
		e := setting.Entry{Key: append(setting.Key{registries}, keys...), Value: c.Value, At: c.At(), Rank: setting.Existing}
		e.Name = problem.At("runtime", "registry_mirror")
		if len(keys) > 1 {
			e.Name = e.Name.Key(keys[1])
		}
		if isLogin := keys[0] == "auths" || slices.Contains(keys, "auth"); isLogin && len(keys) > 2 {
			e.Name = problem.At("runtime", "registry_auth").Key(keys[1]).Attr(e.Leaf())
		}
		if known != nil && (keys[0] == "mirrors" || slices.Contains(keys, "tls") || e.Leaf() == "username") {
			e.Show = setting.Plain
		}
		b.Set.Add(e)
	}}.Walk(registriesShape(), doc.With(literal))
}

// apiRoot spells an endpoint as the program understands it: any path but /v2 is the whole root of the API
// (normalizeEndpointAddress, pkg/agent/containerd/config.go).
func apiRoot(endpoint string) *url.URL {
	u, err := url.Parse(containerd.EndpointURL(endpoint))
	if err != nil {
		return &url.URL{}
	}
	u.Host, u.Path = containerd.AuthHost(u.Host), cmp.Or(strings.TrimSuffix(u.Path, "/"), "/v2")
	return u
}

func sameEndpoints(x, y value.Value) bool {
	return slices.EqualFunc(x.Texts(), y.Texts(), func(p, q string) bool { return apiRoot(p).String() == apiRoot(q).String() })
}

// originOf is the endpoint that stands for a registry itself.
func originOf(registry string) string { return "https://" + containerd.AuthHost(registry) }

func endsAtOrigin(registry string, endpoints []string) bool {
	return len(endpoints) > 0 && apiRoot(endpoints[len(endpoints)-1]).Host == containerd.AuthHost(registry)
}

func (b *builder) readMirror(mirror value.Cursor) {
	registry, switchedOff := mirror.Get("registry").Text, b.given(noFallback)
	if mirror.HasUnknown() {
		b.Set.AddUnknown(registries)
		return
	}
	var endpoints, hosts []string
	for c := range mirror.Attr("endpoints").Each() {
		endpoints, hosts = append(endpoints, b.endpointOf(c, mirror.Get("override_path"))), append(hosts, apiRoot(c.Text).Host)
	}
	name := problem.At("runtime", "registry_mirror").Key(registry)
	add := func(c value.Cursor, v value.Value, same func(x, y value.Value) bool, keys ...string) {
		b.Set.Add(setting.Entry{Key: append(setting.Key{registries}, keys...), Value: v, At: c.At(), Name: name, Rank: setting.Input, Show: setting.Plain, Same: same})
	}
	fallsBack := b.wantsFallback(mirror.Value) && !endsAtOrigin(registry, endpoints)
	switch {
	case endpoints == nil:
		hosts = []string{containerd.AuthHost(registry)}
	case !mirror.Get("fallback").IsFalse() && b.Set.WaitsForApply(b.key(noFallback)...):
		b.Set.AddUnknown(registries, "mirrors", registry)
	case fallsBack && switchedOff.IsTrue() && registry != "*":
		endpoints = append(endpoints, originOf(registry))
		fallthrough
	default:
		add(mirror, value.Strings(endpoints...), sameEndpoints, "mirrors", registry, "endpoint")
	}
	for _, host := range hosts {
		if skip := mirror.Attr("skip_verify"); skip.IsKnown() {
			add(skip, skip.Value, nil, "configs", host, "tls", "insecure_skip_verify")
		}
		if ca := mirror.Attr("ca_pem"); ca.IsKnown() {
			add(ca, value.Str(b.addCAFile(ca, name)), nil, "configs", host, "tls", "ca_file")
		}
	}
}

// addCAFile names the file by its content, so that two mirrors with one CA agree.
func (b *builder) addCAFile(ca value.Cursor, name *problem.Path) (file string) {
	pem := certs.Clean(ca, b.Problems)
	e := node.FileEntry(fmt.Sprintf("%s/nodeconfig-%.8x.pem", b.configDir(), sha256.Sum256([]byte(pem.Text))), pem, hostos.Public, ca)
	e.Name = name
	b.Set.Add(e)
	return e.Leaf()
}

// endpointOf adds the /v2 that containerd itself would.
func (b *builder) endpointOf(c value.Cursor, overridesPath value.Value) string {
	endpoint := strings.TrimSuffix(containerd.EndpointURL(c.Text), "/")
	u, err := url.Parse(endpoint)
	if err != nil {
		return endpoint
	}
	isRoot := overridesPath.Or(value.Boolean(strings.Contains(u.Path, "/v2/"))).IsTrue()
	switch {
	case u.Path == "" && isRoot:
		b.Problems.Add(problem.SettingLost, c.At(), "%s always adds /v2 to an endpoint without a path. Give the path, or remove override_path.", b.title)
	case u.Path != "" && !isRoot && !strings.HasSuffix(u.Path, "/v2"):
		return endpoint + "/v2"
	}
	return endpoint
}

// losesFallback lists the mirrors of the file that a new switch would cut off from their own registry.
func (b *builder) losesFallback() []*setting.Entry {
	if off := b.entry(noFallback); off == nil || !off.IsPending() || !off.Value.IsTrue() {
		return nil
	}
	return slices.DeleteFunc(b.Set.Under(registries, "mirrors"), func(e *setting.Entry) bool {
		isTyped := b.Set.Has(setting.Input, e.Key)
		return e.Leaf() != "endpoint" || len(e.Key) != 4 || isTyped || endsAtOrigin(e.Key[2], e.Value.Texts())
	})
}

// isSwitchedByMirror reports whether a mirror's block, and not extra_config, switches the fallback off.
func (b *builder) isSwitchedByMirror() bool {
	return slices.ContainsFunc(b.Config.Get("runtime", "registry_mirror").Items, func(mirror value.Value) bool { return mirror.Get("fallback").IsFalse() })
}

// wantsFallback is false for a mirror that does not say, where the switch itself is asked for and so is meant for all.
func (b *builder) wantsFallback(mirror value.Value) bool {
	return mirror.Get("fallback").Or(value.Boolean(b.isSwitchedByMirror())).IsTrue()
}

func (l *lowered) lowerRegistries() {
	var cutOff []*setting.Entry
	if l.isSwitchedByMirror() {
		cutOff = l.losesFallback()
	}
	pending := l.Set.Pending(registries)
	if len(pending)+len(cutOff) == 0 {
		return
	}
	doc := l.registries.doc.Clone()
	for _, e := range pending {
		doc.Put(e.Value, e.Key[1:]...)
	}
	for _, e := range cutOff {
		doc.Put(value.Strings(append(e.Value.Texts(), originOf(e.Key[2]))...), e.Key[1:]...)
	}
	text, read := yaml.Write(doc), l.registries.path
	l.registriesFile = read
	if hasLogins := strings.Contains(text, value.PlaceholderPrefix); hasLogins {
		l.registriesFile, read = l.mergedRegistries(), filledRegistries
		l.work.FillLogins(l.registriesFile, read)
	} else if l.Timeline.Changes(read) != nil {
		l.registriesFile, read = l.mergedRegistries(), l.mergedRegistries()
	}
	if read != l.registries.path || l.value(privateRegistry).Text == filledRegistries {
		l.config.Put(value.Str(read), privateRegistry)
	}
	l.work.AddFile(l.registriesFile, text, hostos.Private)
}

func (l *lowered) checkRegistries() {
	l.checkLogins()
	l.checkFallbacks()
	l.checkHostsFiles()
	if l.isSwitchedByMirror() {
		for _, e := range l.losesFallback() {
			if e.Key[2] == "*" || len(l.Set.Under(registries, "mirrors", e.Key[2], "rewrite")) > 0 {
				l.Problems.Add(problem.Conflict, l.entry(noFallback).At, "%s has one switch for all mirrors, and that of %s could not keep its fallback. Remove one of them.", l.title, e.At)
			}
		}
	}
	first := l.FirstNew(registries)
	if first == nil || l.MayChangeMore() {
		return
	}
	isHostsOwn := l.value(privateRegistry).Text != "" && l.registries.doc.IsNull()
	if !l.registries.isWhole || isHostsOwn || (l.entry(privateRegistry) != nil && l.value(privateRegistry).IsUnknown()) {
		l.Problems.Add(problem.Conflict, first, "%s reads one file of mirrors and logins, and %s is not known whole, so this cannot be added to it. Move its content to the runtime block, with at_boot for its logins.", l.title, l.registries.path)
	}
}

func (l *lowered) checkLogins() {
	logins := containerd.Logins{Entries: map[string]*setting.Entry{}, Mirrors: map[string]*problem.Path{}}
	for _, e := range l.Set.Under(registries) {
		switch {
		case len(e.Key) == 5 && e.Key[1] == "configs" && e.Key[3] == "auth":
			logins.Entries[e.Key[2]] = e
			containerd.CheckCredential(e, e.Value.Text, l.Problems)
			if e.Leaf() == "password" && e.Value.Text != "" && !e.Value.ComesAtBoot() {
				containerd.CheckLasts(e, e.Key[2], containerd.FetchAtBoot, l.Problems)
			}
		case len(e.Key) == 4 && e.Leaf() == "endpoint":
			for _, endpoint := range e.Value.Texts() {
				logins.AddMirror(endpoint, e.At)
			}
		}
		if len(e.Key) > 2 && strings.Contains(e.Key[2], "://") {
			e.Report(l.Problems, problem.LostMirror, "%s finds a registry by its host and port, so this is never used. Leave out the scheme.", l.title)
		}
	}
	if !l.Set.MaySetUnder(registries) {
		logins.CheckPorts(l.Problems)
	}
}

// checkFallbacks follows getHostConfigs in pkg/agent/containerd/config.go, which skips the switch for a registry that has a config.
func (l *lowered) checkFallbacks() {
	off := l.entry(noFallback)
	if off == nil || !off.Value.IsTrue() {
		return
	}
	for mirror := range l.Config.Attr("runtime", "registry_mirror").Each() {
		if mirror.Get("registry").Text == "*" && len(mirror.Get("endpoints").Items) > 0 && !mirror.HasUnknown() && l.wantsFallback(mirror.Value) {
			l.Problems.Add(problem.Conflict, mirror.At(), `%s switches the fallback off for every mirror, and one for "*" cannot get it back. Set fallback = false here too, or name the registries.`, off.At)
		}
	}
	for _, e := range l.Set.Under(registries, "mirrors") {
		isMeant := l.Set.Has(setting.Input, e.Key) || !l.isSwitchedByMirror()
		if len(e.Key) != 4 || e.Leaf() != "endpoint" || e.Key[2] == "*" || !isMeant {
			continue
		}
		registry := e.Key[2]
		asksOrigin := slices.ContainsFunc(e.Value.Texts(), func(endpoint string) bool { return apiRoot(endpoint).Host == containerd.AuthHost(registry) })
		own := slices.Concat(l.Set.Under(registries, "configs", registry), l.Set.Under(registries, "configs", containerd.AuthHost(registry)))
		if !asksOrigin && len(own) > 0 {
			e.Report(l.Problems, problem.Lost.With(own[0].At), "%s keeps the fallback to a registry that has a login or TLS settings of its own, as %s has from %s. Remove those, or allow the fallback.", l.title, registry, own[0].At)
		}
	}
}

// checkHostsFiles follows cleanContainerdHosts in pkg/agent/containerd/config.go.
func (l *lowered) checkHostsFiles() {
	for _, c := range l.Timeline.ChangesWithPath() {
		if path.Dir(path.Dir(c.Path)) != l.Image.HostsDir {
			continue
		}
		registry := strings.Replace(path.Base(path.Dir(c.Path)), "_default", "*", 1)
		if own := slices.Concat(l.Set.Under(registries, "mirrors", registry), l.Set.Under(registries, "configs", registry)); len(own) > 0 {
			l.Problems.Add(problem.Shadowed.With(own[0].Origin()), c.At, "%s empties this folder at each start, and fills it from %s. Move the file's settings there.", l.title, own[0].At)
		}
	}
}
