package rancher

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const kubeProxyArg = "kube-proxy-arg"

// proxyFlags has kube-proxy's flag for each key of its config that decides on a sysctl. The program sets those of conntrack
// itself, by the same flags (pkg/agent/run.go, pkg/agent/syssetup/setup.go).
var proxyFlags = map[string]string{
	"mode": "proxy-mode", "conntrack.maxPerCore": "conntrack-max-per-core", "conntrack.min": "conntrack-min",
	"conntrack.tcpEstablishedTimeout": "conntrack-tcp-timeout-established", "conntrack.tcpCloseWaitTimeout": "conntrack-tcp-timeout-close-wait",
	"conntrack.udpTimeout": "conntrack-udp-timeout", "conntrack.udpStreamTimeout": "conntrack-udp-timeout-stream",
	"conntrack.tcpBeLiberal": "conntrack-tcp-be-liberal", "iptables.localhostNodePorts": "iptables-localhost-nodeports", "ipvs.strictARP": "ipvs-strict-arp",
}

// kubeProxy is what kube-proxy-arg gives that config.
func (b *builder) kubeProxy() value.Value {
	if b.Set.MaySetUnder(b.key(kubeProxyArg)...) {
		return value.UnknownValue
	}
	config := value.MapOf(nil)
	for dotted, flag := range proxyFlags {
		if v := b.given(kubeProxyArg, flag); v.MayBeSet() {
			config.Put(v, strings.Split(dotted, ".")...)
		}
	}
	return config
}

// implyKubeProxy has kube-proxy leave the configuration's sysctls alone.
func (b *builder) implyKubeProxy() {
	if b.Set.WaitsForApply(kernel.Sysctls) {
		b.Set.AddUnknown(b.key(kubeProxyArg)...)
	}
	kernel.KubeProxyOff(b.Node, b.kubeProxy(), func(dotted string, off value.Cursor) {
		b.imply(off.Path, value.Str(off.Text), kubeProxyArg, proxyFlags[dotted])
	})
}

// ownSysctls are switched on each time the program starts (pkg/agent/syssetup/setup.go). Another rule has those of forwarding.
var ownSysctls = []string{"net.bridge.bridge-nf-call-iptables", "net.ipv4.conf.default.forwarding"}

func (l *lowered) checkOwnSysctls() {
	for _, name := range ownSysctls {
		if e := l.Set.Get(kernel.Sysctls, name); e != nil && e.Value.IsKnown() && e.Value.Text != "1" {
			e.Report(l.Problems, problem.Lost, "%s sets %s to 1 when it starts. Remove this.", l.title, name)
		}
	}
}
