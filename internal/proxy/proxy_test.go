package proxy_test

import (
	"fmt"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/proxy"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
)

func TestNoProxyGainsOnlyWhatItLacks(t *testing.T) {
	const cluster = "cluster: {service_cidr: 10.96.0.0/16}"
	for typed, want := range map[string]string{
		"[]":                      "localhost,127.0.0.1,169.254.169.254,10.96.0.0/16,.svc,.cluster.local",
		"[10.0.0.0/8, localhost]": "10.0.0.0/8,localhost,127.0.0.1,169.254.169.254,.svc,.cluster.local",
		"['*']":                   "*",
	} {
		n := testkit.ReadNode(t, "", cluster, "proxy: {https: 'http://p.test', no_proxy: "+typed+"}")
		for _, service := range n.Image.Proxied {
			testkit.Equal(t, typed, n.Set.Value(unit.Environment, service, "NO_PROXY").Text, want)
		}
	}
}

func TestEveryProxyMustLeaveAHostAlone(t *testing.T) {
	const dropIn = "cat >/etc/systemd/system/%s.service.d/a.conf <<EOF\n[Service]\nEnvironment=HTTPS_PROXY=http://p.test NO_PROXY=%s\nEOF\n"
	for _, c := range []struct {
		noProxy, service string
		lacksIt          bool
	}{
		{"other.test", "kubelet", true},
		{".test", "kubelet", false},
		{"api.test:6443", "kubelet", false},
		{"api.test:443", "kubelet", true},
		{"other.test", "containerd", false},
	} {
		n := testkit.ReadNode(t, fmt.Sprintf(dropIn, c.service, c.noProxy))
		var problems problem.List
		proxy.CheckBypass(n, proxy.Bypass{Target: "api.test", Port: "6443", What: "the join"}, &problems)
		testkit.Equal(t, c.noProxy+" for "+c.service, len(problems.All()) > 0, c.lacksIt)
	}
}

func TestAProxyURLWithABarePasswordIsRefused(t *testing.T) {
	testkit.ExpectOn(t, testkit.ReadNode(t, "", "proxy: {https: 'http://u:a/b@p.test'}"), "value-invalid percent-encoded")
	testkit.ExpectOn(t, testkit.ReadNode(t, "", "proxy: {https: 'http://u:a%2Fb@p.test'}"))
}
