//go:build linux

package e2e_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// Only a network namespace has sysctls that a test may set. The table's other rows come from make sysctls.
func TestSysctlVerdictsAreTheKernels(t *testing.T) {
	t.Parallel()
	m := machine.New(t, "sysctl", machine.Options{OwnNetwork: true})
	numbers := []string{"0", "1", "2", "128", "0x10", "010", "09", "-1", "1k", "1.5", "true", `"1"`, "1 1", "99999999999"}
	for name, values := range map[string][]string{
		"net.core.somaxconn":               numbers,
		"net.ipv4.ip_default_ttl":          numbers,
		"net.ipv4.tcp_syn_retries":         numbers,
		"net.ipv4.tcp_tw_reuse":            numbers,
		"net.ipv4.tcp_keepalive_time":      numbers,
		"net.ipv4.conf.all.rp_filter":      numbers,
		"net.ipv4.tcp_rmem":                {"4096 87380 6291456", "4096,87380,6291456", "4k 85k 6M"},
		"net.ipv4.ip_local_port_range":     {"32768 60999", "32768-60999", "60999 32768", "32768 70000", "1000 65535"},
		"net.ipv4.ip_local_reserved_ports": {"8080,30000-32767", "8080;9090", "http"},
		"net.ipv4.tcp_congestion_control":  {"reno", "renno"},
		"net.core.somaxcon":                {"1"},
		"net.ipv4.somaxconn":               {"1"},
	} {
		for _, text := range values {
			m.Write("/run/sysctl.conf", name+" = "+text+"\n")
			said, err := m.Command("sysctl -p /run/sysctl.conf").CombinedOutput()
			result := testkit.Build(t, al2023, "sysctls: {"+name+": "+testkit.Quote(text)+"}")
			if isRefused := result.Outputs == nil; isRefused != (err != nil) {
				t.Errorf("for %s = %s the plan has %v, and the kernel says %s", name, text, result.Problems, said)
			}
		}
	}
}

func TestSysctlsLoadOnAFreshHost(t *testing.T) {
	t.Parallel()
	out := render(t, "tofu", al2023, `
sysctls: {net.ipv4.conf.cilium_host.rp_filter: 0, net.ipv4.ip_local_port_range: 1000 65535, net.ipv4.ip_unprivileged_port_start: 80}
file: [{path: /etc/sysctl.d/90-own.conf, content: "net.ipv4.conf.cilium_net.rp_filter = 0\nnet.core.somaxconn = 77\n"}]`)
	m := machine.New(t, "sysctl", machine.Options{OwnNetwork: true})
	if errors := m.CloudInit(stored(out)); errors != nil {
		t.Errorf("cloud-init reports %v", errors)
	}
	equal(t, "the kernel's values", m.Run("sysctl -n net.ipv4.ip_local_port_range net.core.somaxconn"), "1000\t65535\n77\n")
}
