//go:build linux

package e2e_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/nodeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

// routed has every setting that Karpenter takes on all Linux targets, and one that stays in the user data.
const routed = `
kubernetes_version: "1.32"
bootstrapped_by: karpenter
route: true
labels: {pool: batch}
taint: [{key: gpu, value: "1", effect: NO_SCHEDULE}]
kubelet:
  max_pods: 58
  cluster_dns: [10.0.0.2]
  kube_reserved: {cpu: 100m, memory: 1Gi, ephemeral-storage: 2Gi}
  system_reserved: {memory: 200Mi}
  eviction_hard: {memory.available: 500Mi}
  eviction_soft: {memory.available: 1Gi}
  eviction_soft_grace_period: {memory.available: 1m0s}
  image_gc_high_threshold_percent: 90
  cpu_cfs_quota: false
  event_burst: 77`

const arrived = `
maxPods: 58
clusterDNS: [10.0.0.2]
kubeReserved: {cpu: 100m, memory: 1Gi, ephemeral-storage: 2Gi}
systemReserved: {memory: 200Mi}
evictionHard/memory.available: 500Mi
evictionHard/nodefs.available: 10%
evictionSoft: {memory.available: 1Gi}
evictionSoftGracePeriod: {memory.available: 1m0s}
imageGCHighThresholdPercent: 90
cpuCFSQuota: false
eventBurst: 77
registerWithTaints: [{key: gpu, value: "1", effect: NoSchedule}, {key: karpenter.sh/unregistered, effect: NoExecute}]
`

const (
	routedElsewhere  = "kubelet: {pods_per_core: 9, eviction_max_pod_grace_period: 7, image_gc_low_threshold_percent: 70}"
	arrivedElsewhere = "podsPerCore: 9\nevictionMaxPodGracePeriod: 7\nimageGCLowThresholdPercent: 70\n"
	poolLabels       = "{pool: batch, karpenter.sh/nodepool: a}"
)

func launched(t *testing.T, target string, layers ...string) string {
	t.Helper()
	out := render(t, "terraform", append([]string{routed, "target: " + target}, layers...)...).Get("karpenter")
	return karpenterLaunches(t, target, out.Get("ec2_node_class"), out.Get("node_pool"))
}

func TestRoutedSettingsReachTheKubeletOnAL2023(t *testing.T) {
	t.Parallel()
	node := nodeadm.Read(t, launched(t, "al2023", routedElsewhere, "al2023: {local_storage: {strategy: RAID0, mount_path: /mnt/disks}}"))
	expectKubelet(t, node.Kubelet(t, 32), arrived+arrivedElsewhere, poolLabels)
	expect(t, node.Spec.Get, "instance/localStorage: {strategy: RAID0, mountPath: /mnt/disks}")
}

func TestAStartupTaintReachesTheKubelet(t *testing.T) {
	t.Parallel()
	node := nodeadm.Read(t, launched(t, "al2023", "taint: [{key: node.cilium.io/agent-not-ready, effect: NoExecute, startup: true}]"))
	expectKubelet(t, node.Kubelet(t, 32), "registerWithTaints: [{key: node.cilium.io/agent-not-ready, effect: NoExecute}, {key: karpenter.sh/unregistered, effect: NoExecute}]", poolLabels)
}

func TestRoutedSettingsJoinTheExistingFlags(t *testing.T) {
	t.Parallel()
	existing := testkit.Text("existing_user_data", "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {flags: [--max-pods=20, --eviction-hard=nodefs.available<10%, --node-labels=pool=old]}}\n")
	expectKubelet(t, nodeadm.Read(t, launched(t, "al2023", existing, "overrides: [kubelet.max_pods, labels]")).Kubelet(t, 32), arrived, poolLabels)
}

func TestRoutedSettingsReachTheKubeletOnAL2(t *testing.T) {
	t.Parallel()
	m := al2Machine(t)
	// Karpenter's script sends its output to the console.
	m.Record("logger")
	m.CloudInit(strings.ReplaceAll(launched(t, "al2", routedElsewhere, "al2: {local_disks: raid0}"), "2>/dev/console", ""))
	testkit.Contains(t, m.Read("/run/bootstrap-arguments"), "--dns-cluster-ip\n10.0.0.2\n", "--local-disks\nraid0\n")
	start := al2Kubelet(t, m)
	for i, flag := range start.Flags { // systemd takes the quotes off as it splits the variable
		start.Flags[i] = strings.ReplaceAll(flag, `"`, "")
	}
	start.Flags = append(start.Flags, "--cluster-dns=10.0.0.2") // bootstrap.sh writes that option into the config
	expectKubelet(t, start, arrived+arrivedElsewhere, poolLabels)
}

func TestRoutedSettingsReachTheKubeletOnBottlerocket(t *testing.T) {
	t.Parallel()
	expectKubelet(t, bottlerocketKubelet(t, launched(t, "bottlerocket")), arrived, poolLabels)
}

func TestRoutedSettingsReachTheKubeletOnWindows(t *testing.T) {
	t.Parallel()
	userData := launched(t, "windows", routedElsewhere, "kubelet: {cpu_cfs_quota: null, event_burst: null}")
	call := regexp.MustCompile(`-KubeletExtraArgs '(.*)' -DNSClusterIP '(.*)'`).FindStringSubmatch(userData)
	if call == nil {
		t.Fatalf("there is no call in:\n%s", userData)
	}
	flags := append(strings.Fields(strings.ReplaceAll(call[1], `"`, "")), "--cluster-dns="+call[2])
	want := strings.NewReplacer("cpuCFSQuota: false\n", "", "eventBurst: 77\n", "").Replace(arrived)
	expectKubelet(t, oracle.Start{Minor: 32, Config: oracle.EmptyConfig, Flags: flags}, want+arrivedElsewhere, poolLabels)
}
