package proxy

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// use is one place that sends a program through a proxy.
type use struct {
	at *problem.Path
	// service is empty for what every program gets, and for a command.
	service string
	// bypass is no_proxy. It is unknown until apply, or if it is worked out at boot.
	bypass value.Value
	// These say which requests go to it.
	forHTTP, forHTTPS bool
}

// proxyIn finds a proxy among some variables. Go's programs read the name in capitals first.
func proxyIn(get func(name string) value.Value, at *problem.Path, service string) []use {
	either := func(name string) value.Value {
		if v := get(strings.ToUpper(name)); v.IsUnknown() || v.Text != "" {
			return v
		}
		return get(name)
	}
	bypass := either("no_proxy")
	if shell.IsComputed(bypass.Text) {
		bypass = value.UnknownValue
	}
	isSet := func(name string) bool { return either(name).Text != "" && either(name).Text != shell.Computed }
	p := use{at: at, service: service, bypass: bypass, forHTTP: isSet("http_proxy"), forHTTPS: isSet("https_proxy")}
	if !p.forHTTP && !p.forHTTPS {
		return nil
	}
	return []use{p}
}

// allProxies lists those of every source.
func allProxies(n *node.Node) []use {
	var all []use
	for _, c := range n.Timeline.Commands() {
		if len(c.Env) > 0 && c.Sourced == "" {
			all = append(all, proxyIn(func(name string) value.Value { return value.Str(c.Env[name]) }, c.At(), "")...)
		}
	}
	// A file that is not known yet may not undo the proxy block, but it may complete any other proxy.
	if (n.MayChangeMore() && !hasTypedProxy(n)) || n.Set.WaitsForApply(unit.Environment) {
		return all
	}
	for _, service := range append(n.Image.Services(), hostos.AllServices) {
		all = append(all, proxyOf(n, service)...)
	}
	return all
}

// proxyOf joins a service's variables from the merge, its drop-ins and the files that those name.
func proxyOf(n *node.Node, service string) []use {
	variables := map[string]value.Value{}
	var at *problem.Path
	set := func(name string, v value.Value, from *problem.Path) {
		variables[name] = v
		if strings.HasPrefix(strings.ToLower(name), "http") {
			at = from
		}
	}
	setAll := func(assignments []string, from *problem.Path) {
		for _, assignment := range assignments {
			name, text, _ := strings.Cut(assignment, "=")
			set(name, value.Str(text), from)
		}
	}
	for _, e := range slices.Concat(n.Set.Under(unit.Environment, hostos.AllServices), n.Set.Under(unit.Environment, service)) {
		set(e.Leaf(), e.Value, e.At)
	}
	var files []string
	for _, dropIn := range n.Timeline.Changes(n.Image.DropInDir(service) + "/") {
		setAll(unit.Of(dropIn).Variables(), dropIn.At)
		files = append(files, unit.Of(dropIn).EnvironmentFiles()...)
	}
	for _, file := range n.Timeline.Changes(files...) {
		setAll(systemd.FileVariables(file.Content), file.At)
	}
	if at == nil {
		return nil
	}
	return proxyIn(func(name string) value.Value { return variables[name] }, at, service)
}

// Bypass is something that the node must reach directly.
type Bypass struct {
	// Target is a host, an address, a range, or a domain after a dot. Port is empty if it does not matter or is not known.
	Target, Port string
	// What would otherwise go through the proxy.
	What string
	// ByRuntime is true if containerd's children, the network plugins, need it too.
	ByRuntime bool
}

// CheckBypass reports each proxy for HTTPS whose no_proxy lacks something. A proxy may be able to reach it.
func CheckBypass(n *node.Node, b Bypass, problems *problem.List) {
	if b.Target == "" {
		return
	}
	for _, p := range allProxies(n) {
		matters := b.ByRuntime || !n.Image.RunsOnlyRuntime(p.service)
		if matters && p.forHTTPS && !p.bypass.IsUnknown() && !b.isIn(p.bypass.Text) {
			problems.Add(problem.Doubt{Code: problem.ProxyBypass}, p.at, "no_proxy lacks %s, so %s would go through the proxy. Add it.", b.Target, b.What)
		}
	}
}

// isIn matches as kubeadm, the kubelet and containerd do. A range must lie in one of the list's.
func (b Bypass) isIn(list string) bool {
	host := b.Target
	if strings.HasPrefix(host, ".") {
		host = "any" + host
	}
	if p, err := netip.ParsePrefix(host); err == nil {
		return hasExactly(list, host) || slices.ContainsFunc(strings.Split(list, ","), func(item string) bool {
			wider, err := netip.ParsePrefix(strings.TrimSpace(item))
			return err == nil && wider.Bits() <= p.Bits() && wider.Contains(p.Addr())
		})
	}
	ports := []string{b.Port}
	if b.Port == "" { // any that the list names may be the one
		for item := range strings.SplitSeq(list, ",") {
			_, port, _ := net.SplitHostPort(strings.TrimSpace(item))
			ports = append(ports, port)
		}
	}
	slices.Sort(ports)
	find := (&httpproxy.Config{HTTPSProxy: "proxy.invalid", NoProxy: list}).ProxyFunc()
	return slices.ContainsFunc(slices.Compact(ports), func(port string) bool {
		through, _ := find(&url.URL{Scheme: "https", Host: net.JoinHostPort(host, cmp.Or(port, "443"))})
		return through == nil
	})
}

// hasExactly matches an address as the AWS CLI does, which reads no ranges (Python's Lib/urllib/request.py, proxy_bypass_environment).
func hasExactly(list, host string) bool {
	return list == "*" || slices.ContainsFunc(strings.Split(list, ","), func(item string) bool { return strings.TrimSpace(item) == host })
}

// LackingHost lists the proxies for plain HTTP whose no_proxy does not spell a host out, as the AWS CLI needs it.
// One that only containerd has is left out.
func LackingHost(n *node.Node, host string) []*problem.Path {
	var places []*problem.Path
	for _, p := range allProxies(n) {
		if !n.Image.RunsOnlyRuntime(p.service) && p.forHTTP && !p.bypass.IsUnknown() && !hasExactly(p.bypass.Text, host) {
			places = append(places, p.at)
		}
	}
	return places
}
