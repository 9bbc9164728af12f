package bottlerocket

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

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

// readRegistries adds a list of mirrors or credentials that is in Bottlerocket's own terms.
func (b *builder) readRegistries(list string, c value.Cursor, rank setting.Rank) {
	for item := range c.Each() {
		b.Require(item, "registry")
		b.addRegistry(list, item, problem.At(name, "settings", "container-registry", list), rank)
		if list == "mirrors" && item.Kind == value.Map {
			b.Require(item, "endpoint")
			b.checkOwnMirror(item)
		}
	}
}

func (b *builder) readAuth(auth value.Cursor) {
	item := auth.Clone()
	// Some releases copy the two values into containerd's TOML without escaping them.
	both := item.Get("username").Text + item.Get("password").Text
	needsEscapes := strings.ContainsAny(both, "\"\\\n\t") || !blob.IsPlain(both)
	if needsEscapes && !item.HasUnknown() {
		item = value.MapOf(value.Fields{"registry": item.Get("registry"), "auth": value.Str(authOf(item))})
	}
	b.addRegistry("credentials", auth.With(item), problem.At("runtime", "registry_auth"), setting.Input)
}

func (b *builder) checkLogins() {
	logins := containerd.Logins{Entries: map[string]*setting.Entry{}, Mirrors: map[string]*problem.Path{}}
	for _, e := range b.Set.Under(name, "container-registry", "credentials") {
		logins.Entries[e.Leaf()] = e
		containerd.CheckLasts(e, e.Leaf(), "Remove it, and name ECR in the pods' images.", b.Problems)
		decoded, _ := blob.FromBase64(e.Value.Get("auth").Text) // the model refuses a line break in the other keys
		user, password, _ := strings.Cut(decoded, ":")
		containerd.CheckCredential(e, user, b.Problems)
		containerd.CheckCredential(e, password, b.Problems)
	}
	for _, e := range b.Set.Under(name, "container-registry", "mirrors") {
		for _, endpoint := range e.Value.Get("endpoint").Texts() {
			logins.AddMirror(endpoint, e.At)
		}
	}
	if !b.Set.WaitsForApply(name, "container-registry") {
		logins.CheckPorts(b.Problems)
	}
}
