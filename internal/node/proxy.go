package node

import (
	"net/url"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Proxy checks the proxy block, and returns its variables by lower-case name.
func (n *Node) Proxy() map[string]value.Cursor {
	variables := map[string]value.Cursor{}
	for name, c := range n.Config.Attr("proxy").Attrs() {
		if name == "no_proxy" {
			variables[name] = c.With(n.joinBypass(c))
			continue
		}
		if c.IsKnown() && !isProxyURL(c.Text) {
			n.Problems.Add(problem.ValueInvalid, c.At(), "This is not a proxy's URL, such as http://proxy.example.com:3128. Special characters in a password must be percent-encoded.")
		}
		variables[name+"_proxy"] = c
	}
	return variables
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

// readProxy gives each service the proxy's variables, in both cases, since programs differ in which they read.
func (n *Node) readProxy() {
	variables := n.Proxy()
	for _, name := range []string{"http_proxy", "https_proxy", "no_proxy"} {
		for _, service := range n.Image.Proxied {
			if c, ok := variables[name]; ok {
				n.AddVariable(service, strings.ToUpper(name), c, setting.Input)
				n.AddVariable(service, name, c, setting.Input)
			}
		}
	}
}

// IsProxyVariable is true for https_proxy, no_proxy and their like, in either case.
func IsProxyVariable(name string) bool { return strings.HasSuffix(strings.ToLower(name), "_proxy") }

// HasLogin reports whether a proxy's variable has a user or a password.
func HasLogin(variable *setting.Entry) bool { return strings.Contains(variable.Value.Text, "@") }
