package kubeadm

import (
	"cmp"
	"iter"
	"net/netip"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (b *builder) checkEndpoint(e *setting.Entry) {
	host, port, ok := SplitEndpoint(e.Value.Text)
	lacksPort := port == "" && b.role != roleInit
	bind := b.port(services[0])
	isOwn := b.role != roleWorker && host == b.Set.Value(key(b.nodeKind(), b.localAPI()+"advertiseAddress")...).Text
	differs := port != "" && bind.IsKnown() && port != bind.Text
	switch {
	case e.Value.Text == "" && e.Rank == setting.Existing:
	case !ok || lacksPort:
		e.Report(b.Problems, problem.ValueInvalid, "%s is not a host or an address, with a port from 1 to 65535.", e.Text())
	case isOwn && differs:
		e.Report(b.Problems, problem.PortEndpoint, "This is the node's own address with port %s, but the API server binds %s. Unless a load balancer runs on this host, take the port out of the endpoint, or set ports.api_server = %[1]s.", port, bind.Text)
	}
	b.CheckBypass(host, "requests to the API server")
}

// defaultServices is from apis/kubeadm/v1beta4/defaults.go.
var defaultServices = netip.MustParsePrefix("10.96.0.0/12")

// The bits of a range that are left for addresses (ValidateServiceSubnetSize and ValidatePodSubnetNodeMask,
// apis/kubeadm/validation/validation.go).
const (
	leastServiceBits = 4
	mostServiceBits  = 20
	mostNodeBits     = 16
)

func (b *builder) checkNetworks() {
	serviceKey := key(clusterKind, "networking.serviceSubnet")
	service := cmp.Or(b.Set.Get(serviceKey...), b.Set.Get(node.Cluster, "service_cidr"))
	pod := cmp.Or(b.Set.Get(key(clusterKind, "networking.podSubnet")...), b.Set.Get(node.Cluster, "pod_cidr"))
	isDefault := b.role == roleInit && b.readable() && b.Set.Value(serviceKey...).IsNull()
	if at := problem.At(node.Cluster, "service_cidr"); isDefault {
		service = &setting.Entry{Value: value.Str(defaultServices.String()), At: at, Name: at, Show: setting.Plain}
	}
	address, _ := netip.ParseAddr(b.Config.Get(name, "advertise_address").Text)
	for i, p := range b.rangesWithout(address, service) {
		size := p.Addr().BitLen() - p.Bits()
		otherFamily := address.IsGlobalUnicast() && address.Is4() != p.Addr().Is4()
		switch {
		case i == 0 && b.role != roleWorker && otherFamily:
			service.Report(b.Problems, problem.KubeadmRole, "The API server exits unless the first service range, %s, is of the same IP family as its address, %s.", p, address)
		case size < leastServiceBits || size > mostServiceBits:
			service.Report(b.Problems, problem.ValueInvalid, "kubeadm takes a service range of 16 to 2^20 addresses, and %s is outside that.", p)
		}
	}
	for _, p := range b.rangesWithout(address, pod) {
		if isDefault && p.Overlaps(defaultServices) {
			pod.Report(b.Problems, problem.NetworkOverlap, "The pod range %s overlaps kubeadm's default service range, %s. Set cluster.service_cidr.", p, defaultServices)
		} else if b.role == roleInit {
			b.checkNodeMask(pod, p)
		}
	}
}

// rangesWithout yields an entry's ranges by their place. It reports, and leaves out, one that holds the node's address.
func (b *builder) rangesWithout(address netip.Addr, e *setting.Entry) iter.Seq2[int, netip.Prefix] {
	return func(yield func(int, netip.Prefix) bool) {
		if e == nil || !e.Value.IsKnown() {
			return
		}
		ranges, ok := node.Ranges(e.Value.Text)
		if !ok && e.At.Steps()[0].Name != node.Cluster { // the cluster block has its own rule
			e.Report(b.Problems, problem.ValueInvalid, "%s is not a range such as 10.244.0.0/16.", e.Text())
		}
		for i, p := range ranges {
			b.CheckBypass(p.String(), "traffic to services and pods")
			if p.Contains(address) {
				e.Report(b.Problems, problem.NetworkOverlap, "The range %s holds this node's own address, %s. Set another.", p, address)
			} else if !yield(i, p) {
				return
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
	if bits := int64(pods.Bits()); known && (bits > mask || mask-bits > mostNodeBits) {
		e.Report(b.Problems, problem.ValueInvalid, "Each node gets a /%d of the pod range, so %s must be from /%d to /%[1]d.", mask, pods, mask-mostNodeBits)
	}
}
