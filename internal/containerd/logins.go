package containerd

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// Logins are the credentials that a node has, and the hosts that it pulls from by a mirror's setting.
type Logins struct {
	// Entries has one entry of each login, by its host.
	Entries map[string]*setting.Entry
	// Mirrors has where each mirror's host is named.
	Mirrors map[string]*problem.Path
}

// AddMirror notes a mirror's URL.
func (l Logins) AddMirror(endpoint string, at *problem.Path) {
	if u, err := url.Parse(EndpointURL(endpoint)); err == nil && u.Host != "" {
		l.Mirrors[u.Host] = at
	}
}

// CheckPorts reports a login that misses its mirror only by the port. containerd looks one up by the host exactly as
// the mirror's URL has it (toRuntimeAuthConfig and ParseAuth, internal/cri/server/images/image_pull.go).
func (l Logins) CheckPorts(problems *problem.List) {
	hostname := func(host string) string { return (&url.URL{Host: host}).Hostname() }
	for _, mirror := range slices.Sorted(maps.Keys(l.Mirrors)) {
		for _, host := range slices.Sorted(maps.Keys(l.Entries)) {
			isUnused := l.Mirrors[host] == nil && l.Entries[mirror] == nil
			if isUnused && hostname(host) == hostname(mirror) {
				problems.Add(problem.Doubt{Code: problem.MirrorTrap}.With(l.Mirrors[mirror]), l.Entries[host].At,
					"containerd finds a login by host and port, so it would send this one to %s, and none to the mirror %s. Give the registry as %[2]q.", host, mirror)
			}
		}
	}
}

// CheckCredential reports a user's name or a password that has kept what a file has around its text.
// A key in JSON, as Google's registries take, is not harmed by that.
func CheckCredential(e *setting.Entry, text string, problems *problem.List) {
	isJSONKey := strings.HasPrefix(text, "{") && json.Valid([]byte(text))
	hasLineBreak := strings.Trim(text, "\r\n") != text
	if !isJSONKey && (hasLineBreak || strings.HasPrefix(text, blob.BOM)) {
		e.Report(problems, problem.Flaw{Error: problem.ValueInvalid, Warning: problem.NoEffect},
			"This login has a line break or a byte order mark at one end, as file() keeps them, and the registry would refuse it. Take the line break off with chomp(), or save the file without the mark.")
	}
}

func (v *view) checkLogins() {
	v.checkLoginsLast()
	logins := Logins{Entries: map[string]*setting.Entry{}, Mirrors: map[string]*problem.Path{}}
	configs := cri("registry", "configs")
	for _, e := range v.under(configs) {
		if below := e.Key[len(configs):]; len(below) > 1 && below[1] == "auth" {
			logins.Entries[below[0]] = e
			CheckCredential(e, e.Value.Text, v.Problems)
		}
	}
	mirrors := v.Config.Attr("runtime", "registry_mirror")
	if len(logins.Entries) == 0 || mirrors.HasUnknown() || v.set.MaySetUnder(configs...) || v.MayChangeMore() {
		return
	}
	for _, c := range v.hostsFiles() {
		doc, _ := toml.Parse(c.Content, 1)
		for _, endpoint := range append(doc.Get("host").Keys(), doc.Get("server").Text) {
			logins.AddMirror(endpoint, c.At)
		}
	}
	for mirror := range mirrors.Each() {
		for _, endpoint := range mirror.Get("endpoints").Texts() {
			logins.AddMirror(endpoint, mirror.At())
		}
	}
	logins.CheckPorts(v.Problems)
}
