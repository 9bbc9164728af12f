package linux_test

import (
	"fmt"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestEverySubjectIsReadAndChecked(t *testing.T) {
	n := testkit.ReadNode(t, "", `
kubelet: {max_pods: -1, cluster_dns: [10.100.0.10]}
sysctls: {vm.no_such_name: 1}
kernel_modules: [not a name]
trusted_cas: [not a certificate]
file:
  - {path: /bin/a, mode: "0755", content: "#!/bin/sh\r\n"}
  - {path: /etc/systemd/system/kubelet.service.d/a.conf, content: "Environment=A=b"}`)
	peers := linux.Peers{Services: value.Str("172.20.0.0/16"), Listeners: []ports.Listener{ports.Fixed(10250, "a peer", "")}}
	linux.Check(n, n.Kubelet.Lower(kubelet.Profile{}), peers)
	found := fmt.Sprint(n.Problems.All())
	for _, place := range []string{"kubelet.max_pods", "kubelet.cluster_dns", "vm.no_such_name", "kernel_modules[0]", "trusted_cas[0]", "file[0]", "file[1]", "a peer"} {
		testkit.Contains(t, found, place)
	}
}
