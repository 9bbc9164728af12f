package kubeadm

import (
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// imply adds what an input needs of the cluster's config, unless a source says otherwise.
func (b *builder) imply(c value.Cursor, k setting.Key) {
	b.Set.Add(setting.Entry{Key: k, Value: c.Value, At: c.At(), Name: c.Path, Rank: setting.Baseline, Show: setting.Plain})
}

// implyDomain has the cluster's DNS serve the domain that the init node's kubelet is given.
func (b *builder) implyDomain() {
	domain := key(clusterKind, "networking.dnsDomain")
	if b.Set.WaitsForApply(kubelet.ClusterDomain.Key()...) {
		b.Set.AddUnknown(domain...)
		return
	}
	given := b.Set.Given(kubelet.ClusterDomain.Key()...)
	if !node.IsDNSName(given.Text) || value.Equal(given, base[kubelet.ClusterDomain]) {
		return
	}
	for _, rank := range []setting.Rank{setting.Input, setting.Baseline} {
		for _, e := range b.Set.From(rank, kubelet.ClusterDomain.Key()...) {
			b.imply(e.Cursor().With(given), domain)
		}
	}
}

// implyKubeProxy has kube-proxy leave alone the sysctls that the configuration sets.
func (b *builder) implyKubeProxy() {
	if b.Set.WaitsForApply(kernel.Sysctls) || b.Config.Get("file").HasUnknown() || b.Config.Get("script").HasUnknown() {
		b.Set.AddUnknown(key(proxyKind, "conntrack")...)
		b.Set.AddUnknown(key(proxyKind, "iptables.localhostNodePorts")...)
		return
	}
	skipped := b.Set.Given(key(initKind, "skipPhases")...).Texts()
	hasNone := b.isSkippedBy(skipped, "addon/kube-proxy") || b.Set.Given(key(clusterKind, "proxy.disabled")...).IsTrue()
	if hasNone {
		return
	}
	config := value.MapOf(nil)
	for _, e := range slices.Concat(b.Set.From(setting.Existing, name, proxyKind), b.Set.From(setting.Input, name, proxyKind)) {
		config.Put(e.Value.Clone(), e.Key[2:]...)
	}
	kernel.KubeProxyOff(b.Node, config, func(dotted string, off value.Cursor) { b.imply(off, key(proxyKind, dotted)) })
}

// direct has the cluster's ranges and domain, and the address of this node's own API server.
func (b *builder) direct() proxy.Direct {
	given := func(kind, dotted string) value.Value {
		k := key(kind, dotted)
		if b.flagged != nil && b.flagged.Given(k...).IsKnown() {
			return b.flagged.Given(k...)
		}
		return b.GivenAtPlan(k...)
	}
	services := given(clusterKind, "networking.serviceSubnet")
	if b.role == roleInit {
		services = services.Or(value.Str(defaultServices.String()))
	}
	return proxy.Direct{
		Addresses: []value.Value{services, given(clusterKind, "networking.podSubnet"), given(b.nodeKind(), b.localAPI()+"advertiseAddress")},
		Domain:    given(clusterKind, "networking.dnsDomain"),
	}
}
