package kubeadm

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// runs reports whether it is certain that this node runs a service, on a known port.
func (b *builder) runs(s service) bool {
	if !b.isControlPlane() || b.port(s).IsUnknown() {
		return false
	}
	return !s.isEtcd() || b.externalEtcd().IsFalse()
}

func (b *builder) isControlPlane() bool { return b.role == roleInit || b.role == roleControlPlane }

// serviceListeners lists the control plane's listeners, as far as they are known.
func (b *builder) serviceListeners() []ports.Listener {
	var listeners []ports.Listener
	for _, s := range services {
		if address := b.addressOf(s); b.runs(s) && address.IsKnown() {
			n, _ := b.port(s).Int64()
			listener := ports.Fixed(n, s.purpose, address.Text)
			listener.At = b.port(s).at
			listeners = append(listeners, listener)
		}
	}
	return listeners
}

func (b *builder) addressOf(s service) value.Value {
	address := value.Str(s.address)
	if b.Set.WaitsForApply(key(clusterKind, s.component+".extraArgs")...) {
		return value.UnknownValue
	}
	if e := b.Set.Get(s.argKey("bind-address")...); e != nil && e.Value.IsKnown() {
		address = value.Str(e.Value.Text)
	}
	for _, flag := range s.flags {
		if e := b.Set.Get(s.argKey(flag)...); e != nil && strings.HasPrefix(flag, "listen-") {
			address = value.Str("")
			if urls := e.Value.Text; strings.Count(urls, "//"+ports.Loopback) == strings.Count(urls, "//") {
				address = value.Str(ports.Loopback)
			}
		}
	}
	return address
}

// proxyFields has the address of each of ports.KubeProxy.
var proxyFields = [...]string{"metricsBindAddress", "healthzBindAddress"}

func (b *builder) mayLackProxy() bool {
	disabled, skipped := key(clusterKind, "proxy.disabled"), key(initKind, "skipPhases")
	if b.Set.WaitsForApply(disabled...) || b.Set.WaitsForApply(skipped...) {
		return true
	}
	return b.Set.Value(disabled...).IsTrue() || slices.Contains(b.Set.Value(skipped...).Texts(), "addon/kube-proxy")
}

// proxyListeners lists kube-proxy's listeners, and reports an address that it would refuse.
func (b *builder) proxyListeners() []ports.Listener {
	if b.mayLackProxy() {
		return nil
	}
	listeners := slices.Clone(ports.KubeProxy)
	for i, field := range proxyFields {
		e := b.Set.Get(key(proxyKind, field)...)
		if e == nil || e.Value.Text == "" {
			continue
		}
		if address, err := netip.ParseAddrPort(e.Value.Text); err == nil {
			listeners[i].Number, listeners[i].Address, listeners[i].At = int64(address.Port()), address.Addr().String(), e.At
		} else if _, err := netip.ParseAddr(e.Value.Text); err == nil {
			listeners[i].Address = e.Value.Text
		} else {
			e.Report(b.Problems, problem.ValueInvalid, "%s is not an address and port, such as 0.0.0.0:10249.", e.Text())
		}
	}
	return listeners
}

// checkPortFlags reports extra arguments that move a listener, or that miss one which has moved.
func (b *builder) checkPortFlags() {
	differs := func(e *setting.Entry, s service) bool {
		return slices.ContainsFunc(portsIn(e.Value), func(p string) bool { return p != b.port(s).Text })
	}
	for _, s := range services {
		for _, flag := range s.flags {
			e := b.Set.Get(s.argKey(flag)...)
			if e == nil || !b.runs(s) {
				continue
			}
			addsSecurePort := flag == "secure-port" && e.IsPending()
			if differs(e, s) || addsSecurePort {
				e.Report(b.Problems, problem.PortExtraArg, "%s moves only the listener. Its probes and clients stay behind, so the %s would restart for ever. Set ports.%s instead.", flag, s.purpose, s.input)
			}
		}
	}
	api, etcd := services[0], services[1]
	hasLocalEtcd := b.externalEtcd().IsFalse() && b.port(etcd).IsKnown()
	if e := b.Set.Get(api.argKey("etcd-servers")...); e != nil && hasLocalEtcd && differs(e, etcd) {
		e.Report(b.Problems, problem.PortExtraArg, "Local etcd listens on port %s, so the API server would not find it. Set ports.etcd, or use external_etcd.", b.port(etcd).Text)
	}
}

func (l *lowered) allListeners() []ports.Listener {
	return slices.Concat(l.proxy, l.services, l.kubelet.Listeners())
}
