package kubeadm

import (
	"cmp"
	"net/netip"
	"strconv"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (b *builder) checkEndpoint(e *setting.Entry) {
	host, port, ok := SplitEndpoint(e.Value.Text)
	bind, _ := b.port(services[0])
	switch {
	case e.Value.Text == "" && e.Rank == setting.Existing:
	case !ok || port == "" && b.role != roleInit:
		e.Report(b.Problems, problem.ValueInvalid, "%s is not a host or an address, with a port from 1 to 65535.", e.Text())
	case b.role != roleWorker && bind != 0 && !b.Set.IsOpen(name) && port != "" && port != strconv.FormatInt(bind, 10) && host == b.Set.Value(key(b.nodeKind(), b.localAPI()+"advertiseAddress")...).Text:
		e.Report(b.Problems, problem.PortEndpoint, "This is the node's own address with port %s, but the API server binds %d. Unless a load balancer runs on this host, take the port out of the endpoint, or set ports.api_server = %[1]s.", port, bind)
	}
	b.CheckBypass(host, "requests to the API server")
}

const defaultServices = "10.96.0.0/12"

func (b *builder) checkNetworks() {
	find := func(input, field string) *setting.Entry {
		return cmp.Or(b.Set.Get(key(clusterKind, "networking."+field)...), b.Set.Get(node.Cluster, input))
	}
	service, pod := find("service_cidr", "serviceSubnet"), find("pod_cidr", "podSubnet")
	isDefault := service == nil && b.role == roleInit && b.readable() && !b.Set.IsOpen(name) && !b.Set.IsOpen(node.Cluster)
	if at := problem.At(node.Cluster, "service_cidr"); isDefault {
		service = &setting.Entry{Value: value.Str(defaultServices), At: at, Name: at, Show: setting.Plain}
	}
	address, _ := netip.ParseAddr(b.Config.Get(name, "advertise_address").Text)
	for _, e := range []*setting.Entry{service, pod} {
		if e == nil || !e.Value.IsKnown() {
			continue
		}
		ranges, ok := node.Ranges(e.Value.Text)
		if !ok && e.At.Steps()[0].Name != node.Cluster {
			e.Report(b.Problems, problem.ValueInvalid, "%s is not a range such as 10.244.0.0/16.", e.Text())
		}
		for i, p := range ranges {
			size := p.Addr().BitLen() - p.Bits()
			switch b.CheckBypass(p.String(), "traffic to services and pods"); {
			case p.Contains(address):
				e.Report(b.Problems, problem.NetworkOverlap, "The range %s holds this node's own address, %s. Set another.", p, address)
			case e == service && i == 0 && b.role != roleWorker && address.IsGlobalUnicast() && address.Is4() != p.Addr().Is4():
				e.Report(b.Problems, problem.KubeadmRole, "The API server exits unless the first service range, %s, is of the same IP family as its address, %s.", p, address)
			case e == service && (size > 20 || size < 4):
				e.Report(b.Problems, problem.ValueInvalid, "kubeadm takes a service range of 16 to 2^20 addresses, and %s is outside that.", p)
			case e == pod && isDefault && p.Overlaps(netip.MustParsePrefix(defaultServices)):
				e.Report(b.Problems, problem.NetworkOverlap, "The pod range %s overlaps kubeadm's default service range, %s. Set cluster.service_cidr.", p, defaultServices)
			case e == pod && b.role == roleInit:
				b.checkNodeMask(e, p)
			}
		}
	}
}

func (b *builder) checkNodeMask(e *setting.Entry, pods netip.Prefix) {
	family, standard := "ipv6", 64
	if pods.Addr().Is4() {
		family, standard = "ipv4", 24
	}
	arg := func(flag string) value.Value {
		return b.Set.Value(append(key(clusterKind, "controllerManager.extraArgs"), flag)...)
	}
	mask, known := arg("node-cidr-mask-size-" + family).Or(arg("node-cidr-mask-size")).Or(value.Int(standard)).Convert(value.Number).Int64()
	if bits := int64(pods.Bits()); known && (bits > mask || mask-bits > 16) {
		e.Report(b.Problems, problem.ValueInvalid, "Each node gets a /%d of the pod range, so %s must be from /%d to /%[1]d.", mask, pods, mask-16)
	}
}
