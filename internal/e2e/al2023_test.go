//go:build linux

package e2e_test

import (
	"os"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/nodeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

var al2023 = "target: al2023\nkubernetes_version: '1.34'\n" + testkit.Cluster

func TestAL2023KubeletRunsAsAsked(t *testing.T) {
	t.Parallel()
	for _, tool := range cli.Current {
		out := render(t, tool, al2023, `
labels: {example.com/pool: gpu, empty: ""}
taint: [{key: gpu, effect: NO_SCHEDULE}]
ports: {kubelet: 11250}
kubelet:
  event_record_qps: 0
  protect_kernel_defaults: false
  streaming_connection_idle_timeout: 0s
  eviction_hard: {memory.available: 500Mi}
  kube_reserved: {memory: 1Gi}
  extra_config: {maxPods: "58"}
  flags: [--system-reserved=cpu=100m, "--container-log-max-files 7"]`)
		expectKubelet(t, nodeadm.Read(t, out.Get("rendered").Text).Kubelet(t, 34), `
eventRecordQPS: 0
protectKernelDefaults: false
streamingConnectionIdleTimeout: 0s
evictionHard: {memory.available: 500Mi, nodefs.available: 10%, nodefs.inodesFree: 5%}
kubeReserved: {cpu: 70m, memory: 1Gi, ephemeral-storage: 1Gi}
systemReserved: {cpu: 100m}
maxPods: 58
port: 11250
containerLogMaxFiles: 7
registerWithTaints: [{key: gpu, effect: NoSchedule}]`, `{example.com/pool: gpu, empty: ""}`)
	}
}

func TestAL2023MergeHoldsInTheKubelet(t *testing.T) {
	t.Parallel()
	out := render(t, "terraform", al2023, testkit.Text("existing_user_data", `apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  kubelet:
    config: {podsPerCore: 4}
    flags:
      - --register-with-taints=theirs=1:NoSchedule --node-labels="theirs=1,shared=old"
      - --max-pods 20
      - --cluster-dns=10.0.0.1
      - --system-reserved=cpu=100m
`), `
overrides: [kubelet.max_pods, kubelet.cluster_dns, labels]
labels: {shared: new}
taint: [{key: ours, effect: NoExecute}]
kubelet: {max_pods: 30, cluster_dns: [10.0.0.2], system_reserved: {memory: 1Gi}}`)
	for _, minor := range []int{29, 34} {
		expectKubelet(t, nodeadm.Read(t, out.Get("rendered").Text).Kubelet(t, minor), `
podsPerCore: 4
maxPods: 30
clusterDNS: [10.0.0.2]
systemReserved: {cpu: 100m, memory: 1Gi}
registerWithTaints: [{key: ours, effect: NoExecute}, {key: theirs, value: "1", effect: NoSchedule}]`, `{theirs: "1", shared: new}`)
	}
}

func TestAL2023LosesAMapToALateFlag(t *testing.T) {
	t.Parallel()
	const late = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {flags: [--system-reserved=cpu=100m]}}\n"
	settings := "{kubelet: {system_reserved: {memory: 1Gi}}, file: [{path: /etc/eks/nodeadm.d/a.yaml, content: " + testkit.Quote(late) + "}]}"
	testkit.Expect(t, testkit.Build(t, al2023, settings), "overwritten drops this key")
	unchecked := testkit.Outputs(t, testkit.Build(t, al2023, settings, "ignore_checks: [overwritten]"))
	merged, err := nodeadm.Decode(t, unchecked.Get("rendered").Text, late)
	if err != nil {
		t.Fatal(err)
	}
	expectKubelet(t, merged.Kubelet(t, 34), "systemReserved: {cpu: 100m}", "{}")
}

const existingParts = `MIME-Version: 1.0
Content-Type: multipart/mixed; boundary="B"

--B
Content-Type: text/cloud-config

#cloud-config
write_files:
  - {path: /etc/theirs, content: "thé"}
runcmd:
  - echo runcmd >>/run/order

--B
Content-Type: text/x-shellscript

#!/bin/bash
echo é >>/run/order
echo theirs >/etc/overridden

--B--
`

func TestAL2023CloudInitRunsIt(t *testing.T) {
	t.Parallel()
	out := render(t, "tofu", al2023, testkit.Text("existing_user_data", existingParts), `
gzip: true
overrides: [file]
sysctls: {vm.max_map_count: 262144}
trusted_cas: [`+testkit.Quote(certs.SampleCA)+`]
file:
  - {path: "/etc/a 'b' $c/é", content: `+awkward+`, mode: "0600"}
  - {path: /etc/binary, content_base64: AP8NCg==}
  - {path: /etc/plain, content: " two\n\nlines: \n\n"}
  - {path: /etc/overridden, content: ours}
script:
  - {name: late, phase: after_kubelet, content: "echo after >>/run/order"}
  - {name: z, content: "echo z >>/run/order\r\n"}
  - {name: a, content: `+testkit.Quote("echo a >>/run/order\ncat >/run/text <<'END'\n"+testkit.Awkward+"\nEND\n")+`}`)
	m := machine.New(t, "al2023", machine.Options{})
	m.Record("sysctl", "update-ca-trust")
	if errors := m.CloudInit(stored(out)); errors != nil {
		t.Errorf("cloud-init reports %v", errors)
	}
	for name, want := range map[string]string{
		"/etc/a 'b' $c/é": testkit.Awkward, "/etc/binary": "\x00\xff\r\n", "/etc/plain": " two\n\nlines: \n\n", "/etc/overridden": "ours", "/etc/theirs": "thé",
		"/run/text": testkit.Awkward + "\n", "/run/order": "é\nruncmd\nz\na\n", "/etc/sysctl.d/zz-nodeconfig.conf": "vm.max_map_count = 262144\n",
		"/var/log/calls": "update-ca-trust extract\nsysctl -p /etc/sysctl.d/zz-nodeconfig.conf\n",
	} {
		equal(t, name, m.Read(name), want)
	}
	equal(t, "the anchor", m.Run("cat /etc/pki/ca-trust/source/anchors/*"), certs.SampleCA)
	if info, err := os.Stat(m.Path("/etc/a 'b' $c/é")); err != nil || info.Mode() != 0o600 {
		t.Errorf("the mode is not 0600: %v %v", info, err)
	}
	m.Run("systemd-analyze verify --man=no /etc/systemd/system/nodeconfig-after-kubelet.service")
	// Only now does the kubelet start, as nodeadm starts it after cloud-init.
	m.Write("/run/kubelet.pid", "1")
	testkit.Eventually(t, "the after_kubelet script", func() bool { return strings.HasSuffix(m.Read("/run/order"), "a\nafter\n") })
}
