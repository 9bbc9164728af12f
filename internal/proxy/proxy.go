// Package proxy reads the proxy block, completes its no_proxy, and judges the proxies of every source.
package proxy

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Block is the name of the block, and the Source of the variables that it makes.
const Block = "proxy"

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
	return unit.SameItems(p.Text, list) || unit.SameItems(p.typed, list)
}

// ReadBlock checks the proxy block, and returns its URLs by their variable's name in lower case.
// Call it once the cluster's details and the kubelet's settings are read.
func ReadBlock(n *node.Node, direct Direct) (urls map[string]value.Cursor, bypass NoProxy) {
	block := n.Config.Attr(Block)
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
		bypass.Value, bypass.Rank = joinBypass(n, bypass.Cursor), setting.Input
		bypass.typed = bypass.Text
	}
	switch {
	case hasTypedProxy(n) && !bypass.IsUnknown():
		bypass.Value = withDirect(n, bypass.Text, direct)
	case len(urls) > 0:
		bypass.Value = value.UnknownValue
	}
	return urls, bypass
}

// hasTypedProxy reports whether the proxy block is certain to have a URL.
func hasTypedProxy(n *node.Node) bool {
	return n.Config.Get(Block, "http").IsKnown() || n.Config.Get(Block, "https").IsKnown()
}

// MetadataAddress is that of EC2's metadata service, and of most other clouds'.
const MetadataAddress = "169.254.169.254"

// withDirect adds to a list what it lacks. The result is unknown while any of that is.
func withDirect(n *node.Node, list string, direct Direct) value.Value {
	domain := n.GivenAtPlan(kubelet.ClusterDomain.Key()...).Or(direct.Domain)
	addresses := append([]value.Value{n.GivenAtPlan(node.Cluster, "service_cidr"), n.GivenAtPlan(node.Cluster, "pod_cidr")}, direct.Addresses...)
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
	for _, host := range append(exact, MetadataAddress) {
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

func joinBypass(n *node.Node, list value.Cursor) value.Value {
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
	return !endsEarly && node.IsHost(u.Host) && slices.Contains(proxySchemes, u.Scheme)
}

// Read gives each service the proxy's variables, in both cases, since programs differ in which they read.
// Call it once every other input is read.
func Read(n *node.Node, direct Direct) {
	n.Set.ReadFrom(Block, func() { readVariables(n, direct) })
}

func readVariables(n *node.Node, direct Direct) {
	urls, bypass := ReadBlock(n, direct)
	spellings := func(name string) []string { return []string{strings.ToUpper(name), name} }
	for _, service := range n.Image.Proxied {
		for _, name := range slices.Sorted(maps.Keys(urls)) {
			for _, spelling := range spellings(name) {
				unit.AddVariable(n, service, spelling, urls[name], setting.Input)
			}
		}
		// A list in the other spelling would hide another source's from some programs.
		hasOwn := slices.ContainsFunc(spellings("no_proxy"), func(name string) bool { return n.Set.Given(unit.Environment, service, name).MayBeSet() })
		if bypass.IsNull() || (hasOwn && bypass.Rank == setting.Baseline && !bypass.IsUnknown()) {
			continue
		}
		for _, spelling := range spellings("no_proxy") {
			e := unit.VariableEntry(service, spelling, bypass.Cursor, bypass.Rank)
			e.Same = func(_, other value.Value) bool { return bypass.Matches(other.Text) }
			n.Set.Add(e)
		}
	}
}
