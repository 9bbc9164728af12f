//go:build linux

package e2e_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/nodeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Karpenter resolves a pod limit and a DNS address for every node. The rest is an EC2NodeClass with all of spec.kubelet.
const (
	bareNodeClass = "{maxPods: 29, clusterDNS: [172.20.0.10]}"
	fullNodeClass = `{maxPods: 29, clusterDNS: [172.20.0.10], podsPerCore: 9, cpuCFSQuota: true, evictionMaxPodGracePeriod: 9,
  imageGCHighThresholdPercent: 99, imageGCLowThresholdPercent: 9, kubeReserved: &r {cpu: 9m, memory: 9Gi, ephemeral-storage: 9Gi}, systemReserved: *r,
  evictionHard: &e {memory.available: 9%, nodefs.available: 9%}, evictionSoft: *e, evictionSoftGracePeriod: {memory.available: 9m, nodefs.available: 9m}}`
)

// karpenterMerges gives the user data that Karpenter makes of ours.
func karpenterMerges(t *testing.T, target, userData, nodeClass string) string {
	t.Helper()
	spec := value.MapOf(value.Fields{"kubelet": testkit.YAML(t, nodeClass), "userData": value.Str(userData)})
	return karpenterLaunches(t, target, spec, value.Value{})
}

// askKarpenter gives the judge's answer on an EC2NodeClass's spec and a NodePool's template.
func askKarpenter(t *testing.T, target string, nodeClass, template value.Value) value.Value {
	t.Helper()
	request := testkit.YAML(t, fmt.Sprintf(`
Target: %s
Cluster: {ClusterName: prod, ClusterEndpoint: "https://eks.test", ClusterCIDR: 172.20.0.0/16, CABundle: %s}
NodePool: {metadata: {name: a}}`, target, blob.Base64(certs.SampleCA)))
	request.Put(nodeClass, "NodeClass", "spec")
	request.Put(template, "NodePool", "spec", "template")
	cmd := exec.Command(sandbox.Tool(t, "karpenter", "bin", "karpenter"))
	cmd.Stdin = strings.NewReader(request.JSON())
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return testkit.JSON(t, string(out))
}

// poolTemplate puts the keys of node_pool in their places, as examples/consumers/karpenter does.
func poolTemplate(pool value.Value) value.Value {
	template := value.MapOf(nil)
	for key, place := range map[string]string{"labels": "metadata", "taints": "spec", "startupTaints": "spec"} {
		if v := pool.Get(key); v.IsKnown() && !v.IsEmpty() {
			template.Put(v, place, key)
		}
	}
	return template
}

// karpenterLaunches gives the user data of a node from an EC2NodeClass's spec and the output node_pool.
func karpenterLaunches(t *testing.T, target string, nodeClass, pool value.Value) string {
	t.Helper()
	answer := askKarpenter(t, target, nodeClass, poolTemplate(pool))
	if refusal := answer.Get("refusal").Text; refusal != "" {
		t.Fatalf("Karpenter refuses the data: %s\n%s", refusal, nodeClass.JSON())
	}
	merged, _ := blob.FromBase64(answer.Get("user_data").Text)
	return merged
}

// lost lists the leaves of ours that merged lacks. A list counts as kept if its items are.
func lost(ours, merged value.Value) (keys []string) {
	switch ours.Kind {
	case value.Map:
		for _, key := range ours.Keys() {
			for _, below := range lost(ours.Get(key), merged.Get(key)) {
				keys = append(keys, key+"/"+below)
			}
		}
	case value.List:
		for _, item := range ours.Items {
			if !slices.ContainsFunc(merged.Items, func(other value.Value) bool { return lost(item, other) == nil }) {
				keys = append(keys, item.JSON())
			}
		}
	default:
		if ours.Text != merged.Text {
			keys = []string{ours.Text}
		}
	}
	return keys
}

// carried is what the node finds in user data.
func carried(t *testing.T, target, userData string) value.Value {
	t.Helper()
	if target == "bottlerocket" {
		settings, fault := toml.Parse(userData, 1)
		if fault != nil {
			t.Fatal(fault.Message)
		}
		return settings
	}
	text := strings.ReplaceAll(userData, "\r", "")
	if target == "windows" {
		return value.Strings(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return line == "" })...)
	}
	doc, _ := mime.Parse(text)
	isBareNodeConfig := doc.Parts == nil && strings.Contains(text, "node.eks.aws") && !strings.HasPrefix(text, "#!")
	hasNodeConfig := isBareNodeConfig ||
		slices.ContainsFunc(doc.Parts, func(p mime.Part) bool { return p.Type == "application/node.eks.aws" })
	if doc.Parts == nil && !hasNodeConfig {
		doc.Parts = []mime.Part{{Body: text}}
	}
	var bodies []string
	for _, p := range doc.Parts {
		if body := strings.TrimSpace(p.Body); p.Type != "application/node.eks.aws" && body != "" {
			bodies = append(bodies, body)
		}
	}
	found := value.MapOf(value.Fields{"parts": value.Strings(bodies...)})
	if hasNodeConfig {
		found.Put(nodeadm.Read(t, userData).Spec.Replace(value.Value{}, "kubelet", "flags"), "spec")
	}
	return found
}

func TestWhatPassesSurvivesKarpenter(t *testing.T) {
	t.Parallel()
	targets := map[string]int{}
	for _, c := range testkit.UserData().Cases(t) {
		if c.Config.HasUnknown() || c.Config.Get("target").Text == "kubeadm" {
			continue
		}
		config := c.Config.Replace(value.Str("karpenter"), "bootstrapped_by").Replace(value.Value{}, "cluster").Replace(value.Value{}, "ignore_checks")
		target, ours := config.Get("target").Text, userdata.Build(config).Outputs["karpenter"].Get("ec2_node_class", "userData").Text
		if ours == "" {
			continue
		}
		targets[target]++
		t.Run(c.ID(), func(t *testing.T) {
			if keys := lost(carried(t, target, ours), carried(t, target, karpenterMerges(t, target, ours, bareNodeClass))); keys != nil {
				t.Errorf("Karpenter loses %.300q", keys)
			}
		})
	}
	if t.Log(targets); len(targets) != 4 {
		t.Errorf("only these targets have cases: %v", targets)
	}
}

func TestWhatIsCalledOverwrittenIs(t *testing.T) {
	t.Parallel()
	inputs := []string{"taint: [{key: a, effect: NoSchedule}]", "labels: {a: b}", "ports: {kubelet: 11250}"}
	for line := range strings.Lines(`max_pods: 7
cluster_dns: [172.20.0.7]
pods_per_core: 7
cpu_cfs_quota: false
image_gc_high_threshold_percent: 97
image_gc_low_threshold_percent: 7
kube_reserved: {memory: 7Gi}
kube_reserved: {pid: "7000"}
system_reserved: {cpu: 7m}
system_reserved: {pid: "7000"}
eviction_hard: {memory.available: 7%}
eviction_hard: {pid.available: 7%}
eviction_soft: {memory.available: 7%}, eviction_soft_grace_period: {memory.available: 7m}, eviction_max_pod_grace_period: 7
reserved_system_cpus: "0", kube_reserved_cgroup: "", system_reserved_cgroup: ""
image_minimum_gc_age: 7m
image_maximum_gc_age: 7h
provider_id: aws:///a/i-7
container_log_max_files: 7
event_burst: 77
pod_pids_limit: 7000
registry_burst: 77
shutdown_grace_period: 77s
memory_manager_policy: Static, kube_reserved: {memory: 1Gi}, eviction_hard: {memory.available: 1Gi}, reserved_memory: [{numa_node: 0, limits: {memory: 2Gi}}]
topology_manager_policy: restricted`) {
		inputs = append(inputs, "kubelet: {"+strings.TrimSpace(line)+"}")
	}
	verdicts := map[*problem.Code]int{}
	for _, target := range []string{"al2023", "bottlerocket"} {
		for _, input := range inputs {
			build := func(mode string) (string, []problem.Problem) {
				result := testkit.Build(t, "{kubernetes_version: '1.34', target: "+target+", bootstrapped_by: "+mode+"}", input)
				return result.Outputs["rendered"].Text, result.Problems
			}
			ours, _ := build("module")
			if ours == "" {
				ours, _ = build("eks")
			}
			if ours == "" { // the target has no such setting
				continue
			}
			// The node has one list of taints, so the loss may also be of Karpenter's own.
			isLost := func(nodeClass string) bool {
				merged := karpenterMerges(t, target, ours, nodeClass)
				displacesTaint := strings.Contains(merged, "--register-with-taints") && strings.Contains(merged, "registerWithTaints")
				return displacesTaint || lost(carried(t, target, ours), carried(t, target, merged)) != nil
			}
			var want, got *problem.Code
			if isLost(bareNodeClass) {
				want = problem.Overwritten
			} else if isLost(fullNodeClass) {
				want = problem.Displaced
			}
			_, problems := build("karpenter")
			for _, p := range problems {
				if p.Code == problem.Overwritten || (p.Code == problem.Displaced && got == nil) {
					got = p.Code
				}
			}
			if verdicts[want]++; got != want {
				t.Errorf("%s, %s: Karpenter's merge calls for %v, and the plan gives %v", target, input, want, problems)
			}
		}
	}
	if len(verdicts) != 3 {
		t.Errorf("not every verdict came up: %v", verdicts)
	}
}

func TestBottlerocketKeysAreCalledDroppedIfKarpenterLacksThem(t *testing.T) {
	t.Parallel()
	kept := askKarpenter(t, "bottlerocket", value.Value{}, value.Value{}).Get("bottlerocket_keys").Texts()
	seen := map[bool]int{}
	for line := range strings.Lines(testkit.ReadFile(t, sandbox.Root()+"/internal/target/bottlerocket/settings.tsv")) {
		columns := strings.Split(line, "\t")
		keys := strings.Split(strings.ReplaceAll(columns[0], "*", "0"), "/")
		if keys[0] != "kubernetes" {
			continue
		}
		sample, isScalar := map[string]value.Value{"string": value.Str("1"), "bool": value.Boolean(true)}[columns[1]]
		if !isScalar {
			sample = value.Int(1)
		}
		settings := value.Value{}.Replace(sample, keys...)
		result := testkit.Build(t, "{target: bottlerocket, kubernetes_version: '1.36', bootstrapped_by: karpenter}", "bottlerocket: {settings: "+settings.JSON()+"}")
		isCalledDropped := slices.ContainsFunc(result.Problems, func(p problem.Problem) bool { return strings.Contains(p.Detail, "Karpenter drops this key") })
		isKept := slices.Contains(kept, keys[1])
		seen[isCalledDropped]++
		isLostSilently := !isKept && result.Outputs != nil
		if isLostSilently || (isKept && isCalledDropped) {
			t.Errorf("%s: Karpenter keeps it: %v. The plan gives %v", columns[0], isKept, result.Problems)
		}
	}
	if seen[true] < 10 || seen[false] < 10 {
		t.Errorf("too few keys were judged: %v", seen)
	}
}

// judgedAlike fails unless a routed setting that the kubelet takes passes exactly if Karpenter's validation takes it.
func judgedAlike(t *testing.T, layer string, nodeClass, pool value.Value) (passes bool) {
	t.Helper()
	const base = "{target: al2023, kubernetes_version: '1.36', route: true}"
	result := testkit.Build(t, base, "bootstrapped_by: karpenter", layer)
	refusal := askKarpenter(t, "al2023", nodeClass, poolTemplate(pool)).Get("refusal").Text
	passes = result.Outputs != nil
	if passes && refusal != "" {
		t.Errorf("%s passes, and Karpenter says: %s", layer, refusal)
	}
	kubeletTakesIt := testkit.Build(t, base, "bootstrapped_by: module", layer).Outputs != nil
	if !passes && refusal == "" && kubeletTakesIt {
		t.Errorf("Karpenter takes %s, and the plan gives %v", layer, result.Problems)
	}
	return passes
}

func TestKubeletSettingsPassIfKarpenterTakesThem(t *testing.T) {
	t.Parallel()
	var configs []string
	for _, field := range []string{"maxPods", "podsPerCore", "evictionMaxPodGracePeriod", "imageGCHighThresholdPercent", "imageGCLowThresholdPercent"} {
		for _, n := range []int{-1, 0, 50, 100, 101} {
			configs = append(configs, fmt.Sprintf("{%s: %d}", field, n))
		}
	}
	for _, pair := range [][2]int{{0, 0}, {0, 50}, {50, 0}, {50, 50}, {51, 50}} {
		configs = append(configs, fmt.Sprintf("{imageGCHighThresholdPercent: %d, imageGCLowThresholdPercent: %d}", pair[0], pair[1]))
	}
	for amount := range strings.FieldsSeq("0 -0 -1 +1Mi 1e3 .5Gi 0% -0% 5.125% 1e1% +5% 100% 100.5% 5%%") {
		configs = append(configs, fmt.Sprintf("{evictionHard: {memory.available: %q}}", amount), fmt.Sprintf("{systemReserved: {memory: %q}}", amount),
			fmt.Sprintf("{evictionSoft: {memory.available: %q}}", amount))
	}
	for key := range strings.FieldsSeq("pid ephemeral-storage hugepages-2Mi pid.available imagefs.inodesFree containerfs.available allocatableMemory.available") {
		configs = append(configs, fmt.Sprintf("{evictionHard: {%s: '1000'}}", key), fmt.Sprintf("{kubeReserved: {%s: '1000'}}", key))
	}
	for period := range strings.FieldsSeq("0 0s -1s 1.5h 1d") {
		configs = append(configs, fmt.Sprintf("{evictionSoft: {pid.available: 5%%}, evictionSoftGracePeriod: {pid.available: %q}}", period))
	}
	verdicts := map[bool]int{}
	for _, config := range configs {
		verdicts[judgedAlike(t, "kubelet: {extra_config: "+config+"}", testkit.YAML(t, "kubelet: "+config), value.Value{})]++
	}
	if verdicts[true] < 20 || verdicts[false] < 20 {
		t.Errorf("too few of a verdict: %v", verdicts)
	}
}

func TestLabelsPassIfANodePoolTakesThem(t *testing.T) {
	t.Parallel()
	keys := askKarpenter(t, "al2023", value.Value{}, value.Value{}).Get("well_known_labels").Texts()
	keys = append(keys, "karpenter.sh/a", "a.karpenter.sh/a", "karpenter.k8s.aws/a", "karpenter.k8s.aws/ec2nodeclass", "kubernetes.io/hostname")
	for _, key := range keys {
		labels := "labels: {" + key + ": linux}"
		judgedAlike(t, labels, value.Value{}, testkit.YAML(t, labels))
	}
	// No kubelet takes these, so Karpenter must keep them from it.
	for _, key := range []string{"node-role.kubernetes.io/worker", "node-restriction.kubernetes.io/a", "kubernetes.io/a", "a.k8s.io/a"} {
		labels := "labels: {" + key + ": a}"
		if !judgedAlike(t, labels, value.Value{}, testkit.YAML(t, labels)) {
			t.Errorf("%s is refused", key)
		}
		testkit.Contains(t, karpenterLaunches(t, "al2023", value.Value{}, testkit.YAML(t, labels)), "--node-labels", "!"+key)
	}
}

func TestCloudInitRunsWhatKarpenterMerged(t *testing.T) {
	t.Parallel()
	out := render(t, "tofu", "{target: al2023, kubernetes_version: '1.34', bootstrapped_by: karpenter}", `
existing_user_data: "#cloud-config\nwrite_files: [{path: /etc/theirs, content: th\xe9}]\n"
file: [{path: /etc/ours, content: `+awkward+`}]
script: [{content: "echo z >>/run/order"}, {content: "echo \xe9 >>/run/order"}]`)
	m := machine.New(t, "karpenter", machine.Options{})
	if errors := m.CloudInit(karpenterMerges(t, "al2023", out.Get("rendered").Text, bareNodeClass)); errors != nil {
		t.Errorf("cloud-init reports %v", errors)
	}
	for name, want := range map[string]string{"/etc/theirs": "thé", "/etc/ours": testkit.Awkward, "/run/order": "z\né\n"} {
		equal(t, name, m.Read(name), want)
	}
}
