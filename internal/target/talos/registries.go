package talos

import (
	"net/url"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// This file follows GenerateHosts in internal/pkg/containers/cri/containerd/hosts.go.

// The keys of the registries in the merge. A mirror is one setting, and the others are by host and then by Talos's own key.
const (
	mirrors = "mirrors"
	logins  = "auth"
	trust   = "tls"
)

var (
	mirrorMap = inMachine("registries", "mirrors")
	hostMap   = inMachine("registries", "config")
	// kindOf has the document that takes the place of each host's table in machine.
	kindOf = map[string]string{logins: authKind, trust: tlsKind}
)

// apiRoot is the URL below which containerd asks (core/remotes/docker/config/hosts.go in containerd/containerd).
func apiRoot(endpoint string, overridesPath bool) string {
	endpoint = strings.TrimSuffix(containerd.EndpointURL(endpoint), "/")
	if overridesPath || strings.HasSuffix(endpoint, "/v2") {
		return endpoint
	}
	return endpoint + "/v2"
}

func hostOf(endpoint string) string {
	u, err := url.Parse(endpoint)
	if err != nil {
		return ""
	}
	return u.Host
}

func (b *builder) addMirror(registry string, roots []string, skipsFallback bool, at *problem.Path, rank setting.Rank) {
	b.Set.Add(setting.Entry{
		Key: setting.Key{name, mirrors, registry}, At: at, Name: problem.At("runtime", "registry_mirror").Key(registry), Rank: rank, Show: setting.Plain,
		Value: value.MapOf(value.Fields{"endpoints": value.Strings(roots...), "skipFallback": value.Boolean(skipsFallback)}),
	})
}

func (b *builder) readExistingRegistries() {
	root := func(endpoint, overrides value.Cursor) string {
		if hostOf(endpoint.Text) == "" {
			b.Problems.Add(problem.LostMirror, endpoint.At(), "Talos takes an endpoint as a URL. Start it with https:// or http://.")
		}
		return apiRoot(endpoint.Text, asBoolean(overrides).IsTrue())
	}
	for registry, c := range b.at(mirrorMap).Pairs() {
		var roots []string
		for endpoint := range c.Attr("endpoints").Each() {
			roots = append(roots, root(endpoint, c.Attr("overridePath")))
		}
		b.addMirror(registry, roots, asBoolean(c.Attr("skipFallback")).IsTrue(), c.At(), setting.Existing)
	}
	for _, p := range b.named(mirrorKind) {
		var roots []string
		for endpoint := range b.at(p).Attr("endpoints").Each() {
			roots = append(roots, root(endpoint.Attr("url"), endpoint.Attr("overridePath")))
		}
		b.addMirror(p.name, roots, asBoolean(b.at(p).Attr("skipFallback")).IsTrue(), b.at(p).At(), setting.Existing)
	}
	for _, table := range []string{logins, trust} {
		hosts := b.at(hostMap).Keys()
		for _, p := range b.named(kindOf[table]) {
			hosts = append(hosts, p.name)
		}
		for _, host := range slices.Compact(slices.Sorted(slices.Values(hosts))) {
			b.readExistingTable(table, host)
		}
	}
}

// tablePlace is where the existing data has a host's table, or else where a new one goes.
func (b *builder) tablePlace(table, host string) place {
	if own := (place{documentID: documentID{kindOf[table], host}}); b.at(own).IsKnown() {
		return own
	}
	return hostMap.then(host, table)
}

func (b *builder) readExistingTable(table, host string) {
	p := b.tablePlace(table, host)
	for key, c := range b.at(p).Attrs() {
		input, show := problem.At("runtime", "registry_auth").Key(host).Attr(key), setting.Masked
		switch key {
		case "apiVersion", "kind", "name":
			continue
		case "username":
			show = setting.Plain
		case "insecureSkipVerify":
			c, input, show = asBoolean(c), problem.At("runtime", "registry_mirror"), setting.Plain
		case "ca":
			if pem, isBase64 := blob.FromBase64(c.Text); isBase64 && p.kind == mainKind {
				c.Text = pem
			} else if p.kind == mainKind {
				b.Problems.Add(problem.ValueInvalid, c.At(), "Talos takes a CA here in base64.")
			}
			c, input, show = c.With(certs.Clean(c, b.Problems)), problem.At("runtime", "registry_mirror"), setting.Digest
		}
		b.Existing(c, input, show, name, table, host, key)
	}
}

func (b *builder) readRegistries() {
	runtime := b.Config.Attr("runtime")
	for _, mirror := range containerd.WithDockerHub(b.Blocks(runtime.Attr("registry_mirror"), "registry", name, mirrors)) {
		b.readMirror(mirror)
	}
	if runtime.Get("registry_mirror").HasUnknown() {
		b.Set.AddUnknown(name, trust)
	}
	for _, auth := range b.Blocks(runtime.Attr("registry_auth"), "registry", name, logins) {
		host := containerd.AuthHost(auth.Get("registry").Text)
		b.Input(auth.Attr("username"), setting.Plain, name, logins, host, "username")
		b.Input(auth.Attr("password"), setting.Masked, name, logins, host, "password")
	}
}

func (b *builder) readMirror(mirror value.Cursor) {
	registry := mirror.Get("registry").Text
	if mirror.HasUnknown() {
		b.Set.AddUnknown(name, mirrors, registry)
		return
	}
	var roots, hosts []string
	for _, endpoint := range mirror.Get("endpoints").Texts() {
		root := apiRoot(endpoint, mirror.Get("override_path").Or(value.Boolean(strings.Contains(strings.TrimSuffix(endpoint, "/"), "/v2/"))).IsTrue())
		roots, hosts = append(roots, root), append(hosts, hostOf(root))
	}
	if roots == nil {
		hosts = []string{registry}
	} else {
		b.addMirror(registry, roots, mirror.Get("fallback").IsFalse(), mirror.At(), setting.Input)
	}
	add := func(c value.Cursor, show setting.Show, key string) {
		for _, host := range hosts {
			b.Set.Add(setting.Entry{Key: setting.Key{name, trust, host, key}, Value: c.Value, At: c.At(), Name: problem.At("runtime", "registry_mirror").Key(registry), Rank: setting.Input, Show: show})
		}
	}
	if skip := mirror.Attr("skip_verify"); skip.IsKnown() {
		add(skip, setting.Plain, "insecureSkipVerify")
	}
	if ca := mirror.Attr("ca_pem"); ca.IsKnown() {
		add(ca.With(certs.Clean(ca, b.Problems)), setting.Digest, "ca")
	}
}

func (l *lowered) lowerRegistries() {
	for _, e := range l.Set.Pending(name, mirrors) {
		// One switch is for all endpoints, so with it each is given as its whole root.
		roots, mirror := e.Value.Get("endpoints"), value.MapOf(nil)
		if slices.ContainsFunc(roots.Texts(), func(root string) bool { return !strings.HasSuffix(root, "/v2") }) {
			mirror.Put(value.Boolean(true), "overridePath")
		} else {
			roots = roots.MapStrings(withoutV2)
		}
		if mirror.Put(roots, "endpoints"); e.Value.Get("skipFallback").IsTrue() {
			mirror.Put(value.Boolean(true), "skipFallback")
		}
		l.remove(place{documentID: documentID{mirrorKind, e.Leaf()}})
		l.put(mirrorMap.then(e.Leaf()), mirror)
	}
	for _, e := range slices.Concat(l.Set.Pending(name, logins), l.Set.Pending(name, trust)) {
		p, v := l.tablePlace(e.Key[1], e.Key[2]), e.Value
		if e.Leaf() == "ca" && p.kind == mainKind {
			v = value.Str(blob.Base64(v.Text))
		}
		l.put(p.then(e.Leaf()), v)
	}
}

// withoutV2 leaves it to containerd to add that, which it does unless the rest ends so too.
func withoutV2(root string) string {
	if rest := strings.TrimSuffix(root, "/v2"); !strings.HasSuffix(rest, "/v2") {
		return rest
	}
	return root
}

func (l *lowered) checkRegistries() {
	all := containerd.Logins{Entries: map[string]*setting.Entry{}, Mirrors: map[string]*problem.Path{}}
	for _, e := range l.Set.Under(name, logins) {
		all.Entries[e.Key[2]] = e
		containerd.CheckCredential(e, e.Value.Text, l.Problems)
		if e.Leaf() == "password" && e.Value.Text != "" {
			containerd.CheckLasts(e, e.Key[2], "Use the system extension ecr-credential-provider.", l.Problems)
		}
	}
	for _, e := range l.Set.Under(name, mirrors) {
		for _, root := range e.Value.Get("endpoints").Texts() {
			all.AddMirror(root, e.At)
		}
		if strings.Contains(e.Leaf(), "://") {
			e.Report(l.Problems, problem.LostMirror, "containerd finds a registry by its host and port, so this is never used. Leave out the scheme.")
		}
	}
	if !l.Set.MaySetUnder(name, mirrors) && !l.Set.MaySetUnder(name, logins) {
		all.CheckPorts(l.Problems)
	}
	for _, e := range l.Set.Under(name, trust) {
		own := l.Set.Get(name, mirrors, e.Key[2])
		if own != nil && e.Key[2] != "*" && all.Mirrors[e.Key[2]] == nil && !l.Set.MaySetUnder(name, mirrors) {
			e.Report(l.Problems, problem.Lost.With(own.Origin()), "For a registry with a mirror, as %s gives it, Talos uses TLS settings only at the endpoints. Add the registry itself as the last endpoint.", own.At)
		}
	}
	for _, e := range l.Set.Under(name, trust, "*") {
		e.Report(l.Problems, problem.ValueInvalid, `Talos has no TLS settings for "*". Name the registry, or use trusted_cas.`)
	}
}
