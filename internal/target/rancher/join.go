package rancher

import (
	"cmp"
	"net"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (p *product) joinInputs() []string {
	return []string{"target", "kubernetes_version", "cluster.endpoint", "cluster.pod_cidr", "cluster.service_cidr", "ports.api_server", "kubelet.cluster_domain", p.name + ".token"}
}

// atPlan is a key's value, or null for one that only the node will know.
func (l *lowered) atPlan(key string) value.Value {
	v := l.value(key)
	if v.ComesAtBoot() || (v.IsUnknown() && !l.Set.WaitsForApply(l.key(key)...)) {
		return value.Value{}
	}
	return v
}

// join is null for a node that joins.
func (l *lowered) join() value.Value {
	if mayBeInit := l.role == "" && l.command == server && l.Set.WaitsForApply(l.key(serverURL)...); mayBeInit {
		return value.UnknownValue
	}
	if l.role != roleInit {
		return value.Value{}
	}
	// With an agent-token, a worker must not be given the servers' own.
	token := l.atPlan("token")
	switch {
	case l.entry("agent-token") != nil || l.Set.WaitsForApply(l.key("agent-token")...):
		token = l.atPlan("agent-token")
	case l.Set.WaitsForApply(l.key("agent-token-file")...):
		token = value.UnknownValue
	case l.entry("agent-token-file") != nil:
		token = value.Value{}
	}
	inputs := map[string]value.Value{
		"target":                 value.Str(l.name),
		"kubernetes_version":     l.Config.Get("kubernetes_version"),
		"cluster.endpoint":       l.joinEndpoint(),
		"cluster.pod_cidr":       l.atPlan(podRange),
		"cluster.service_cidr":   l.atPlan(serviceRange),
		"kubelet.cluster_domain": l.atPlan(clusterDomain),
		l.name + ".token":        token,
	}
	if l.product == k3s {
		inputs["ports.api_server"] = l.atPlan(listenPort)
	}
	return target.JoinLayer(l.joinInputs(), inputs)
}

// joinEndpoint is the host and port at which others reach this init node, or null.
func (l *lowered) joinEndpoint() value.Value {
	endpoint, usual := l.Config.Get(node.Cluster, "endpoint"), value.Int(l.joinPort)
	if endpoint.IsNull() {
		endpoint = l.atPlan("node-ip")
		endpoint.Text, _, _ = strings.Cut(endpoint.Text, ",")
	}
	if l.product == k3s {
		usual = l.atPlan("supervisor-port").Or(l.atPlan(listenPort)).Or(usual)
	}
	host, port, ok := node.SplitEndpoint(endpoint.Text)
	switch {
	case endpoint.IsUnknown() || (ok && port == "" && usual.IsUnknown()):
		return value.UnknownValue
	case !ok:
		return value.Value{}
	}
	return value.Str(net.JoinHostPort(host, cmp.Or(port, usual.Text)))
}

// Outline has join, so that the other nodes are checked with what is known of it.
func (l *lowered) Outline() value.Fields { return value.Fields{target.Join: l.join()} }
