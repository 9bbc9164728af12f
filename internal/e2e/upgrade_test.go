//go:build linux

package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// The patches of one release must move the ports under every later kubeadm.
func TestPatchesHoldThroughUpgrades(t *testing.T) {
	t.Parallel()
	filesOf := func(minor int, layers ...string) value.Fields {
		common := fmt.Sprintf("{kubernetes_version: 1.%d.0, cluster: {endpoint: cp.test}, kubeadm: {node_name: a, advertise_address: 192.0.2.10}, ports: {api_server: 21001, kubelet: 21007}}", minor)
		return testkit.Outputs(t, testkit.Build(t, append(layers, common)...)).Get("kubeadm_files").Fields
	}
	for i, from := range oracle.Minors {
		// A further control plane has a patch for every pod.
		old := filesOf(from, joinNode, "{ports: {etcd_metrics: 21004, controller_manager: 21005, scheduler: 21006}}",
			"kubeadm: {role: control_plane, unsafe_skip_ca_verification: true, certificate_key: '"+strings.Repeat("1", 64)+"'}")
		for _, to := range oracle.Minors[i+1:] {
			root := t.TempDir()
			for name, content := range old {
				testkit.WriteFile(t, root+name, content.Text)
			}
			const config = "/var/lib/nodeconfig/kubeadm.yaml"
			testkit.WriteFile(t, root+config, filesOf(to, initNode, "kubeadm: {patches: {kube-apiserver.json: {}}}")[config].Text)
			expectProbesMoved(t, makeManifests(t, to, root))
		}
	}
}

// kubeadm upgrade must find etcd by its annotation, and keep every port. It is followed until it has its new
// manifests, since nothing here restarts a pod. A run that lacks the next kubeadm upgrades to the same release.
func TestKubeadmUpgrade(t *testing.T) {
	addAddress(t, "192.0.2.10")
	out := render(t, "tofu", sandboxed, initNode, controlPlanePorts(21000), "kubeadm: {advertise_address: 192.0.2.10}")
	m := machine.New(t, "a", machine.Options{})
	bootAll(t, []*machine.Machine{m}, []value.Value{out})
	kubeadm := oracle.Binary(t, min(35, slices.Max(oracle.Minors)), "kubeadm")
	upgrade := kubeadm + ` upgrade apply "$(` + kubeadm + ` version -o short)" --yes --force --skip-phases=preflight --patches /etc/kubernetes/patches`
	testkit.Contains(t, m.Run(upgrade+" --dry-run"), `"/var/lib/kubelet/config.yaml"`, "\nhealthzPort: 21008")
	m.Run(": >/var/log/upgrade.log; setsid " + upgrade + " >/var/log/upgrade.log 2>&1 &")
	testkit.Eventually(t, "the upgrade to get past etcd's client", func() bool {
		log := m.Read("/var/log/upgrade.log")
		return strings.Contains(log, "Waiting for the kubelet to restart") || strings.Contains(log, "SUCCESS")
	})
	expectProbesMoved(t, func(pod string) string {
		// One that has been moved into place is no longer in the folder of new ones.
		return m.Run(fmt.Sprintf("cat /etc/kubernetes/tmp/kubeadm-upgraded-manifests*/%[1]s.yaml 2>/dev/null || cat /etc/kubernetes/manifests/%[1]s.yaml", pod))
	})
	testkit.Contains(t, m.Read("/etc/kubernetes/manifests/etcd.yaml"), "advertise-client-urls: https://192.0.2.10:21002", "--advertise-client-urls=https://192.0.2.10:21002")
}
