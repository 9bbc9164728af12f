package kubeadm

import (
	"cmp"
	"iter"
	"net"
	"net/netip"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (b *builder) checkEndpoint(e *setting.Entry) {
	if !isLeftOut(e) {
		b.checkEndpointText(e)
	}
	host, port, _ := node.SplitEndpoint(e.Value.Text)
	b.checkBypass(proxy.Bypass{Target: host, Port: cmp.Or(port, b.port(services[0]).Text), What: "requests to the API server"})
}

func (b *builder) checkEndpointText(e *setting.Entry) {
	host, port, ok := node.SplitEndpoint(e.Value.Text)
	lacksPort := port == "" && b.role != roleInit
	// Only cluster.endpoint is tidied on its way (ParseHostPort, util/endpoint.go).
	isURL := strings.Contains(e.Value.Text, "://")
	hasCapitals := !kubelet.IsIP(host) && !node.IsDNSName(host)
	isUntidy := b.role == roleInit && (hasCapitals || strings.TrimRight(e.Value.Text, "/]") != e.Value.Text)
	bind := b.port(services[0])
	isOwn := b.role != roleWorker && host == b.Set.Value(b.addressKey()...).Text
	differs := port != "" && bind.IsKnown() && port != bind.Text
	switch {
	case !ok || lacksPort:
		e.Report(b.Problems, problem.ValueInvalid, "%s is not a host or an address, with a port from 1 to 65535.", e.Text())
	case isURL || isUntidy:
		e.Report(b.Problems, problem.ValueInvalid, "kubeadm refuses %s. Write it as %s.", e.Text(), net.JoinHostPort(strings.ToLower(host), cmp.Or(port, bind.Text, "6443")))
	case isOwn && differs:
		e.Report(b.Problems, problem.Doubt{Code: problem.PortEndpoint}, "This is the node's own address with port %s, but the API server binds %s. Unless a load balancer runs on this host, take the port out of the endpoint, or set ports.api_server = %[1]s.", port, bind.Text)
	}
}

// defaultServices is from apis/kubeadm/v1beta4/defaults.go.
var defaultServices = netip.MustParsePrefix("10.96.0.0/12")

// The bits of a range that are left for addresses (ValidateServiceSubnetSize and ValidatePodSubnetNodeMask,
// apis/kubeadm/validation/validation.go).
const (
	leastBits       = 4
	mostServiceBits = 20
	mostNodeBits    = 16
)

func (b *builder) checkNetworks() {
	serviceKey := key(clusterKind, "networking.serviceSubnet")
	service := cmp.Or(b.Set.Get(serviceKey...), b.Set.Get(node.Cluster, "service_cidr"))
	pod := cmp.Or(b.Set.Get(key(clusterKind, "networking.podSubnet")...), b.Set.Get(node.Cluster, "pod_cidr"))
	isDefault := b.role == roleInit && b.readable() && b.Set.Value(serviceKey...).IsNull()
	if at := problem.At(node.Cluster, "service_cidr"); isDefault {
		service = &setting.Entry{Value: value.Str(defaultServices.String()), At: at, Name: at, Show: setting.Plain}
	}
	advertised, _ := netip.ParseAddr(b.Set.Value(b.addressKey()...).Text)
	address, err := netip.ParseAddr(firstAddress(b.Config.Get(name, "advertise_address")).Text)
	if err != nil && !advertised.IsUnspecified() {
		address = advertised
	}
	if endpoint := b.addresses()[0]; advertised.IsValid() && b.role != roleWorker && !endpoint.IsUnknown() && endpoint.Text != advertised.String() {
		b.checkBypass(proxy.Bypass{Target: advertised.String(), Port: b.port(services[0]).Text, What: "the requests of kubeadm, the kubelet and the scheduler to this node's API server"})
	}
	for i, p := range b.rangesWithout(address, service) {
		size := p.Addr().BitLen() - p.Bits()
		otherFamily := advertised.IsGlobalUnicast() && advertised.Is4() != p.Addr().Is4()
		switch {
		case i == 0 && b.role != roleWorker && otherFamily:
			service.Report(b.Problems, problem.KubeadmRole, "The API server exits unless the first service range, %s, is of the same IP family as its address, %s.", p, advertised)
		case size < leastBits || size > mostServiceBits:
			service.Report(b.Problems, problem.ValueInvalid, "kubeadm takes a service range of 16 to 2^20 addresses, and %s is outside that.", p)
		}
	}
	for _, p := range b.rangesWithout(address, pod) {
		if isDefault && p.Overlaps(defaultServices) {
			b.reportOverlap(pod, p)
		}
		if b.role != roleInit {
			continue
		}
		if p.Addr().BitLen()-p.Bits() < leastBits {
			pod.Report(b.Problems, problem.ValueInvalid, "kubeadm takes a pod range of at least 16 addresses, and %s has fewer.", p)
			continue
		}
		b.checkNodeMask(pod, p)
	}
}

// kubeadm takes such a range, and a cluster works until a pod gets a service's address. A call's flags cannot be
// corrected from here, so there it is a warning.
func (b *builder) reportOverlap(e *setting.Entry, pods netip.Prefix) {
	code, fix := problem.NetworkOverlap, "cluster.service_cidr"
	if e.FromFlag {
		code, fix = problem.HostTrap, "--service-cidr"
	}
	e.Report(b.Problems, code, "The pod range %s overlaps kubeadm's default service range, %s. Set %s.", pods, defaultServices, fix)
}

// rangesWithout yields an entry's ranges by their place. It reports, and leaves out, one that holds the node's address.
func (b *builder) rangesWithout(address netip.Addr, e *setting.Entry) iter.Seq2[int, netip.Prefix] {
	return func(yield func(int, netip.Prefix) bool) {
		if e == nil || !e.Value.IsKnown() {
			return
		}
		ranges, ok := node.Ranges(e.Value.Text)
		isText := func(input string) bool { return value.Equal(b.Config.Get(node.Cluster, input), e.Value) }
		if isInClusterBlock := isText("service_cidr") || isText("pod_cidr"); !ok && !isInClusterBlock { // that has its own rule
			e.Report(b.Problems, problem.ValueInvalid, "%s is not a range such as 10.244.0.0/16.", e.Text())
		}
		for i, p := range ranges {
			b.checkBypass(proxy.Bypass{Target: p.String(), What: "traffic to services and pods", ByRuntime: true})
			if p.Contains(address) {
				e.Report(b.Problems, problem.NetworkOverlap, "The range %s holds this node's own address, %s. Set another.", p, address)
			} else if !yield(i, p) {
				return
			}
		}
	}
}

// checkNodeMask judges the share of the pod range that each node gets. kubeadm reads only the flag of the
// range's own family, and the controller manager node-cidr-mask-size too (kube-controller-manager, app/core.go).
func (b *builder) checkNodeMask(e *setting.Entry, pods netip.Prefix) {
	flag, standard := "node-cidr-mask-size-ipv6", value.Int(64)
	if pods.Addr().Is4() {
		flag, standard = "node-cidr-mask-size-ipv4", value.Int(24)
	}
	argKey := func(flag string) setting.Key { return append(key(clusterKind, "controllerManager.extraArgs"), flag) }
	arg := func(flag string) value.Value { return b.Set.Value(argKey(flag)...) }
	allocates := arg("allocate-node-cidrs")
	mayBeOff := allocates.IsUnknown() || isTemplate(allocates.Text)
	kubeadmSkipsCheck := allocates.Text == "false" && b.Kubelet.Version.Minor >= skipsNodeMask
	if mayBeOff || kubeadmSkipsCheck {
		return
	}
	bits := int64(pods.Bits())
	misfits := func(size value.Value) (mask int64, is bool) {
		mask, known := size.Convert(value.Number).Int64()
		return mask, known && (bits > mask || mask-bits > mostNodeBits)
	}
	mask, isWrong := misfits(arg(flag).Or(arg("node-cidr-mask-size")).Or(standard))
	assumed, isRefused := misfits(arg(flag).Or(standard))
	general := b.Set.Get(argKey("node-cidr-mask-size")...)
	isDualStack := strings.Contains(e.Value.Text, ",")
	switch {
	case isKnown(general) && (isDualStack || arg(flag).IsKnown()) && allocates.Text != "false":
		general.Report(b.Problems, problem.KubeadmRole, "The controller manager exits on this flag if there are two pod ranges, or also the flag of one family. Use node-cidr-mask-size-ipv4 and -ipv6 alone.")
	case isWrong:
		e.Report(b.Problems, problem.ValueInvalid, "Each node gets a /%d of the pod range, so %s must be from /%d to /%[1]d.", mask, pods, mask-mostNodeBits)
	case isRefused && isKnown(general):
		e.Report(b.Problems, problem.ValueInvalid, "kubeadm does not read node-cidr-mask-size, and refuses %s for nodes of /%d. Use %s in its place.", pods, assumed, flag)
	case mask == bits && allocates.Text != "false":
		e.Report(b.Problems, problem.Doubt{Code: problem.HostTrap}, "Each node gets a /%d of the pod range, so %s holds one node, and a second gets no addresses for its pods. Make the range larger, such as a /%d.", mask, pods, max(mask-8, 0))
	}
}

// checkBypass reports each of the node's proxies that would get what must be reached directly.
func (b *builder) checkBypass(direct proxy.Bypass) {
	proxy.CheckBypass(cmp.Or(b.whole, b.Node), direct, b.Problems)
}
