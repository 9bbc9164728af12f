package rancher

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// fixedListener is a TCP port that no input moves.
type fixedListener struct {
	port             int64
	purpose, address string
	// input is its attribute of the ports block, and offBy the key that switches it off.
	input, offBy string
}

// These follow pkg/etcd/etcd.go and pkg/daemons/control/server.go.
var (
	etcdListeners = []fixedListener{
		{2379, "etcd client API", "", "etcd", "disable-etcd"},
		{2380, "etcd peers", "", "etcd_peer", "disable-etcd"},
		{2381, "etcd metrics", ports.Loopback, "etcd_metrics", "disable-etcd"},
		{2382, "etcd HTTP API", ports.Loopback, "", "disable-etcd"},
	}
	componentListeners = []fixedListener{
		{10257, "controller manager", ports.Loopback, "controller_manager", "disable-controller-manager"},
		{10258, "cloud controller manager", ports.Loopback, "", "disable-cloud-controller"},
		{10259, "scheduler", ports.Loopback, "scheduler", "disable-scheduler"},
	}
	agentListeners = []fixedListener{
		{10010, "containerd streaming server", ports.Loopback, "", "container-runtime-endpoint"},
		{10249, "kube-proxy metrics", ports.Loopback, "", "disable-kube-proxy"},
		{10256, "kube-proxy health", ports.Loopback, "", "disable-kube-proxy"},
	}
)

// networkPorts has those of each of k3s's flannel backends and RKE2's plugins, as their lists of requirements give them.
var networkPorts = map[string][]string{
	"vxlan": {"8472/udp"}, "wireguard-native": {"51820/udp", "51821/udp"},
	"canal": {"8472/udp"}, "calico": {"179/tcp", "4789/udp", "5473/tcp"}, "cilium": {"4240/tcp", "8472/udp"}, "flannel": {"4789/udp"},
}

// listeners lists the ports that are certain to be taken, but for the kubelet's. An agent is taken to be in a cluster with the default network.
func (l *lowered) listeners() []ports.Listener {
	fixed := agentListeners
	if l.command == server {
		fixed = slices.Concat(fixed, componentListeners)
		if l.hasEtcd() {
			fixed = slices.Concat(fixed, etcdListeners)
		}
	}
	var all []ports.Listener
	for _, f := range fixed {
		if off := l.atPlan(f.offBy); off.IsNull() || off.IsFalse() {
			all = append(all, l.withAddress(f))
		}
	}
	return slices.Concat(all, l.apiListeners(), l.networkListeners())
}

func (l *lowered) hasEtcd() bool {
	return l.atPlan(datastore).IsNull() && (l.product == rke2 || l.role == roleControlPlane || l.value(clusterInit).IsTrue())
}

// withAddress follows the keys that open a listener to other hosts.
func (l *lowered) withAddress(f fixedListener) ports.Listener {
	opened := map[int64]value.Value{
		10257: l.value("kube-controller-manager-arg", "bind-address"), 10259: l.value("kube-scheduler-arg", "bind-address"),
		10249: l.value("kube-proxy-arg", "metrics-bind-address"), 10256: l.value("kube-proxy-arg", "healthz-bind-address"),
	}[f.port]
	listener := ports.Fixed(f.port, f.purpose, cmp.Or(opened.Text, f.address))
	if moved, err := netip.ParseAddrPort(opened.Text); err == nil {
		listener.Number, listener.Address = int64(moved.Port()), moved.Addr().String()
	}
	if f.input == "etcd_metrics" && l.value("etcd-expose-metrics").IsTrue() {
		listener.Address = ""
	}
	return listener
}

// apiListeners follows pkg/cli/server/server.go and pkg/agent/proxy/apiproxy.go.
func (l *lowered) apiListeners() (all []ports.Listener) {
	add := func(key string, usual int64, purpose, address string) (port int64) {
		port, isKnown := l.atPlan(key).Or(value.Int(usual)).Int64()
		listener := ports.Fixed(port, purpose, address)
		if e := l.entry(key); e != nil {
			listener.At = e.At
		}
		if isKnown {
			all = append(all, listener)
		}
		return port
	}
	switch {
	case l.command == agent:
		if balancer := add("lb-server-port", apiPort+1, "agent's load balancer", ports.Loopback); l.product == rke2 && balancer > 0 {
			all = append(all, ports.Fixed(balancer-1, "agent's load balancer for the API", ports.Loopback))
		}
	case l.command == server && l.product == rke2:
		all = []ports.Listener{ports.Fixed(apiPort, "API server", ""), ports.Fixed(l.joinPort, "supervisor", "")}
	case l.command == server:
		if outer := add(listenPort, apiPort, "API server", ""); outer > 0 {
			add("apiserver-port", outer+1, "API server behind the supervisor", ports.Loopback)
			if own, _ := l.atPlan("supervisor-port").Int64(); own > 0 && own != outer {
				add("supervisor-port", own, "supervisor", "")
			}
		}
	}
	return all
}

func (l *lowered) networkListeners() (all []ports.Listener) {
	networks := l.atPlan("flannel-backend").Or(value.Str("vxlan"))
	if l.product == rke2 {
		networks = l.atPlan("cni").Or(value.Str("canal"))
	}
	for _, text := range networkPorts[strings.TrimPrefix(networks.Text, "multus,")] {
		port, _ := ports.Parse(text)
		all = append(all, ports.Listener{Port: port[0], Purpose: "pod network"})
	}
	if l.value("embedded-registry").IsTrue() {
		all = append(all, ports.Fixed(5001, "embedded registry's peers", ""))
	}
	return all
}
