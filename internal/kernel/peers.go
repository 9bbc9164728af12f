package kernel

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Peers is what a target knows of the other programs that act on the kernel's settings.
type Peers struct {
	// Preflight is set if the node's bootstrap is certain to stop unless IPv4 is forwarded.
	Preflight *Preflight
	// MayHavePreflight is true until apply shows whether it does.
	MayHavePreflight bool
	// KubeProxy is kube-proxy's config, as far as the user data has it. It is unknown if the cluster may have none.
	KubeProxy value.Value
	// HasIPv6 is true if an address of the node or its cluster is of that family, beside those of the cluster block.
	HasIPv6 bool
}

// Preflight is a bootstrap's check of the host, as a message names it.
type Preflight struct {
	Name string
	Code *problem.Code
}

// proxySysctl says when kube-proxy sets a sysctl as it starts.
type proxySysctl struct {
	// mode is the only one in which it does, if any.
	mode string
	// field is the key of its config that decides. usual is that key's default, and off leaves the sysctl alone.
	field, usual, off string
	// sets is the value that it writes, unless that follows from the field.
	sets string
}

const (
	iptablesMode = "iptables"
	ipvsMode     = "ipvs"
)

var (
	conntrackLimit = proxySysctl{field: "conntrack.maxPerCore", usual: "32768", off: "0"}
	onUnderIPVS    = proxySysctl{mode: ipvsMode, field: "mode", off: iptablesMode, sets: "1"}
)

// byKubeProxy follows kubernetes, cmd/kube-proxy/app/server_linux.go, and proxier.go in pkg/proxy/iptables and ipvs.
var byKubeProxy = map[string]proxySysctl{
	"net.nf_conntrack_max":                               conntrackLimit,
	"net.netfilter.nf_conntrack_max":                     conntrackLimit,
	"net.netfilter.nf_conntrack_tcp_timeout_established": {field: "conntrack.tcpEstablishedTimeout", usual: "24h", off: "0s"},
	"net.netfilter.nf_conntrack_tcp_timeout_close_wait":  {field: "conntrack.tcpCloseWaitTimeout", usual: "1h", off: "0s"},
	"net.netfilter.nf_conntrack_udp_timeout":             {field: "conntrack.udpTimeout", usual: "0s", off: "0s"},
	"net.netfilter.nf_conntrack_udp_timeout_stream":      {field: "conntrack.udpStreamTimeout", usual: "0s", off: "0s"},
	"net.netfilter.nf_conntrack_tcp_be_liberal":          {field: "conntrack.tcpBeLiberal", usual: "false", off: "false", sets: "1"},
	"net.ipv4.conf.all.route_localnet":                   {mode: iptablesMode, field: "iptables.localhostNodePorts", usual: "true", off: "false", sets: "1"},
	"net.ipv4.conf.all.arp_ignore":                       {mode: ipvsMode, field: "ipvs.strictARP", usual: "false", off: "false", sets: "1"},
	"net.ipv4.conf.all.arp_announce":                     {mode: ipvsMode, field: "ipvs.strictARP", usual: "false", off: "false", sets: "2"},
	"net.ipv4.vs.conntrack":                              onUnderIPVS,
	"net.ipv4.vs.expire_nodest_conn":                     onUnderIPVS,
	"net.ipv4.vs.expire_quiescent_template":              onUnderIPVS,
}

// displaces reports whether kube-proxy, with this config, writes another value than wanted.
func (rule proxySysctl) displaces(config value.Value, wanted string) bool {
	given := cmp.Or(config.Get(strings.Split(rule.field, ".")...).Text, rule.usual)
	isInOtherMode := rule.mode != "" && rule.mode != cmp.Or(config.Get("mode").Text, iptablesMode)
	if given == rule.off || isInOtherMode {
		return false
	}
	if rule == conntrackLimit { // the larger of min, and maxPerCore for each core
		return wanted != config.Get("conntrack", "min").Text
	}
	if d, err := time.ParseDuration(given); err == nil {
		return d > 0 && wanted != strconv.Itoa(int(d.Seconds()))
	}
	return wanted != rule.sets
}

// KubeProxyOff yields the keys of kube-proxy's config, each with the value at which it leaves a sysctl of the configuration alone.
func KubeProxyOff(n *node.Node, config value.Value, yield func(dotted string, off value.Cursor)) {
	lines := blockLines(n)
	for _, e := range n.Set.From(setting.Input, Sysctls) {
		lines = append(lines, lineOf(e))
	}
	for _, line := range lines {
		if rule, isTaken := byKubeProxy[line.name]; isTaken && rule.field != "mode" && rule.displaces(config, line.value) {
			yield(rule.field, value.Cursor{Value: value.Str(rule.off).Convert(value.Number).Convert(value.Bool), Path: line.at})
		}
	}
}

func (k *Settings) checkKubeProxy(line sysctlLine) {
	rule, isTaken := byKubeProxy[line.name]
	if config := k.peers.KubeProxy; isTaken && !config.HasUnknown() && rule.displaces(config, line.value) {
		k.n.Problems.AddFor(problem.Doubt{Code: problem.Displaced}, line.at, line.input(), "kube-proxy sets %s when it starts, and this value is lost, unless its config has %s = %s or the cluster runs none.", line.name, rule.field, rule.off)
	}
}
