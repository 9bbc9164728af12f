package node

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Direct is what a target knows of the destinations that can never be reached through a proxy.
type Direct struct {
	// Addresses are addresses and ranges beside those of the cluster block. Any may be null, or several with commas between them.
	Addresses []value.Value
	// Domain is the cluster's DNS domain, if the target has a key of its own for it.
	Domain value.Value
	// AddsOwn is true for an image that adds loopback and that domain by itself.
	AddsOwn bool
}

// NoProxy is the variable no_proxy: the proxy block's list, with what can never go through a proxy.
type NoProxy struct {
	value.Cursor
	// Rank is Baseline if the block has no list, since another source may then give its own.
	Rank setting.Rank
	// typed is the block's list alone.
	typed string
}

// Matches reports whether another source's list says the same. One that has just what was typed does,
// so that its data keeps its bytes. CheckBypass reports what that lacks.
func (p NoProxy) Matches(list string) bool {
	return sameItems(p.Text, list) || sameItems(p.typed, list)
}

func sameItems(a, b string) bool {
	return slices.Equal(slices.Sorted(strings.SplitSeq(a, ",")), slices.Sorted(strings.SplitSeq(b, ",")))
}

// Proxy checks the proxy block, and returns its URLs by their variable's name in lower case.
// Call it once the cluster's details and the kubelet's settings are read.
func (n *Node) Proxy(direct Direct) (urls map[string]value.Cursor, bypass NoProxy) {
	block := n.Config.Attr("proxy")
	urls = map[string]value.Cursor{}
	for _, scheme := range []string{"http", "https"} {
		c := block.Attr(scheme)
		if c.IsKnown() && !isProxyURL(c.Text) {
			n.Problems.Add(problem.ValueInvalid, c.At(), "This is not a proxy's URL, such as http://proxy.example.com:3128. Special characters in a password must be percent-encoded.")
		}
		if c.MayBeSet() {
			urls[scheme+"_proxy"] = c
		}
	}
	bypass = NoProxy{Cursor: block.Attr("no_proxy"), Rank: setting.Baseline}
	if bypass.MayBeSet() {
		bypass.Value, bypass.Rank = n.joinBypass(bypass.Cursor), setting.Input
		bypass.typed = bypass.Text
	}
	switch {
	case n.hasTypedProxy() && !bypass.IsUnknown():
		bypass.Value = n.withDirect(bypass.Text, direct)
	case len(urls) > 0:
		bypass.Value = value.UnknownValue
	}
	return urls, bypass
}

// hasTypedProxy reports whether the proxy block is certain to have a URL.
func (n *Node) hasTypedProxy() bool {
	return n.Config.Get("proxy", "http").IsKnown() || n.Config.Get("proxy", "https").IsKnown()
}

// metadataAddress is that of EC2's metadata service, and of most other clouds'.
const metadataAddress = "169.254.169.254"

// withDirect adds to a list what it lacks. The result is unknown while any of that is.
func (n *Node) withDirect(list string, direct Direct) value.Value {
	domain := n.GivenAtPlan(kubelet.ClusterDomain.Key()...).Or(direct.Domain)
	addresses := append([]value.Value{n.GivenAtPlan(Cluster, "service_cidr"), n.GivenAtPlan(Cluster, "pod_cidr")}, direct.Addresses...)
	if value.ListOf(append(addresses, domain)...).HasUnknown() {
		return value.UnknownValue
	}
	// curl and the AWS CLI read no ranges, and know of no loopback, so these must be spelt out.
	exact := []string{"localhost", "127.0.0.1"}
	ranges := strings.Join(value.ListOf(addresses...).Texts(), ",")
	if strings.Contains(ranges, ":") {
		exact = append(exact, "::1")
	}
	covered := append(strings.Split(ranges, ","), ".svc", "."+cmp.Or(strings.TrimSuffix(domain.Text, "."), "cluster.local"))
	if direct.AddsOwn {
		exact, covered = nil, covered[:len(covered)-1]
	}
	for _, host := range append(exact, metadataAddress) {
		if !hasExactly(list, host) {
			list += "," + host
		}
	}
	for _, target := range covered {
		if target != "" && !(Bypass{Target: target}).isIn(list) {
			list += "," + target
		}
	}
	return value.Str(strings.TrimPrefix(list, ","))
}

// GivenAtPlan is a setting's value so far. It is null for one that only the node will know.
func (n *Node) GivenAtPlan(key ...string) value.Value {
	v := n.Set.Given(key...)
	if v.ComesAtBoot() || (v.IsUnknown() && !n.Set.WaitsForApply(key...)) {
		return value.Value{}
	}
	return v
}

func (n *Node) joinBypass(list value.Cursor) value.Value {
	breaksList := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"'\`, r) }
	for item := range list.Each() {
		if item.IsKnown() && (item.Text == "" || strings.ContainsFunc(item.Text, breaksList)) {
			n.Problems.Add(problem.ValueUnusable, item.At(), "%s is not a host, domain or range. Give each its own list item.", item.Show())
		}
	}
	if list.HasUnknown() {
		return value.UnknownValue
	}
	return value.Str(strings.Join(list.Texts(), ","))
}

// proxySchemes are those of Go's programs, which take a bare host as HTTP (golang.org/x/net, http/httpproxy/proxy.go).
var proxySchemes = []string{"http", "https", "socks5", "socks5h"}

func isProxyURL(text string) bool {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || strings.ContainsAny(text, " \"") {
		return false
	}
	// A bare / ? or # in a password ends the host early, and the user's name is then taken for the proxy.
	endsEarly := strings.Contains(u.Path+u.RawQuery+u.Fragment, "@")
	return !endsEarly && IsHost(u.Host) && slices.Contains(proxySchemes, u.Scheme)
}

// ReadProxy gives each service the proxy's variables, in both cases, since programs differ in which they read.
// Call it once every other input is read.
func (n *Node) ReadProxy(direct Direct) {
	urls, bypass := n.Proxy(direct)
	spellings := func(name string) []string { return []string{strings.ToUpper(name), name} }
	for _, service := range n.Image.Proxied {
		for _, name := range slices.Sorted(maps.Keys(urls)) {
			for _, spelling := range spellings(name) {
				n.AddVariable(service, spelling, urls[name], setting.Input)
			}
		}
		// A list in the other spelling would hide another source's from some programs.
		hasOwn := slices.ContainsFunc(spellings("no_proxy"), func(name string) bool { return n.Set.Given(Environment, service, name).MayBeSet() })
		if bypass.IsNull() || (hasOwn && bypass.Rank == setting.Baseline && !bypass.IsUnknown()) {
			continue
		}
		for _, spelling := range spellings("no_proxy") {
			e := variableEntry(service, spelling, bypass.Cursor, bypass.Rank)
			e.Same = func(_, other value.Value) bool { return bypass.Matches(other.Text) }
			n.Set.Add(e)
		}
	}
}

// IsProxyVariable is true for https_proxy, no_proxy and their like, in either case.
func IsProxyVariable(name string) bool { return strings.HasSuffix(strings.ToLower(name), "_proxy") }

// HasLogin reports whether a proxy's variable has a user or a password.
func HasLogin(variable *setting.Entry) bool { return strings.Contains(variable.Value.Text, "@") }
