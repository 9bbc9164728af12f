package userdata_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const explainedNode = "{target: al2023, kubernetes_version: '1.34', bootstrapped_by: eks, route: true}"

func explain(t *testing.T, layers ...string) value.Value {
	t.Helper()
	var values []value.Value
	for _, layer := range layers {
		values = append(values, testkit.YAML(t, layer))
	}
	settings, result := userdata.Explain(values...)
	if settings.IsNull() {
		t.Fatal(result.Problems)
	}
	return settings
}

// explains takes, for each key, its value as JSON and where it is from. An empty text asks that the key is absent.
func explains(t *testing.T, settings value.Value, want map[string]string) {
	t.Helper()
	for key, text := range want {
		got := ""
		if s := settings.Get(key); s.IsKnown() {
			got = s.Get("value").JSON() + " " + s.Get("from").Text
		}
		testkit.Equal(t, key, got, text)
	}
}

func TestExplainNamesTheSourceOfEachValue(t *testing.T) {
	existing := "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {flags: ['--node-labels=old=a,both=a', --registry-qps=7]}}\n"
	settings := explain(t, explainedNode, `
labels: {pool: a, kept: a, gone: a}
kubelet: {eviction_hard: {memory.available: 500Mi}, extra_config: "eventBurst: 7\nkubeAPIQPS: 7", flags: [--pods-per-core=4, --v=3], defaults: {registryBurst: 3}}
runtime: {handler: [{name: a, type: io.containerd.runsc.v1}, {name: b, binary: /bin/b}]}`, "null", `
unset: [labels.gone]
labels: {pool: b, both: a}
taint: [{key: gpu, effect: NO_SCHEDULE}]
sysctls: {vm.max_map_count: "1048576"}
kubelet: {eviction_hard: {memory.available: 750Mi}, extra_config: {eventBurst: 9}, flags: [--v=4]}
runtime: {handler: [{name: b, binary: /bin/c}], registry_auth: [{registry: a.test, username: u, password: hunter2}]}`,
		testkit.Text("existing_user_data", existing))
	explains(t, settings, map[string]string{
		`labels["pool"]`: `"b" layer 4`,
		`labels["kept"]`: `"a" layer 2`,
		`labels["gone"]`: "",
		`labels["old"]`:  `"a" existing_user_data`,
		`labels["both"]`: `"a" layer 4`,
		`taint["gpu"]`:   `{"effect":"NoSchedule","value":""} layer 4`,
		`kubelet.eviction_hard["memory.available"]`: `"750Mi" layer 4`,
		`kubelet.eviction_hard["nodefs.available"]`: `"10%" image`,
		"kubelet.event_burst":                       "9 layer 4",
		"kubelet.kube_api_qps":                      "7 layer 2",
		"kubelet.pods_per_core":                     "4 layer 2",
		"kubelet.logging.verbosity":                 "4 layer 4",
		"kubelet.registry_burst":                    "3 layer 2",
		"kubelet.registry_pull_qps":                 "7 existing_user_data",
		"kubelet.protect_kernel_defaults":           "true image",
		"kubelet.max_pods":                          `"(worked out at boot)" image`,
		"kubelet.container_log_max_files":           "5 kubelet",
		"kubelet.seccomp_default":                   "false kubelet",
		"kubelet.max_parallel_image_pulls":          "null kubelet",
		`sysctls["vm.max_map_count"]`:               `"1048576" layer 4`,
		`sysctls["kernel.pid_max"]`:                 `"4194304" image`,
		"runtime.discard_unpacked_layers":           "true image",
		`runtime.handler["a"].type`:                 `"io.containerd.runsc.v1" layer 2`,
		`runtime.handler["b"].binary`:               `"/bin/c" layer 4`,
		`runtime.registry_auth["a.test"].password`:  `"(sensitive)" layer 4`,
	})
}

func TestExplainShowsWhatAVersionOrAnImageChanges(t *testing.T) {
	const node = "{target: kubeadm, kubeadm: {role: init}}"
	explains(t, explain(t, node, "kubernetes_version: 1.34.3"), map[string]string{"kubelet.fail_cgroup_v1": "false kubelet", "kubelet.cgroup_driver": `"systemd" image`, "runtime.snapshotter": ""})
	explains(t, explain(t, node, "kubernetes_version: 1.35.0"), map[string]string{"kubelet.fail_cgroup_v1": "true kubelet"})
	explains(t, explain(t, node, "kubernetes_version: 1.30.0"), map[string]string{"kubelet.fail_cgroup_v1": ""})
	explains(t, explain(t, explainedNode, "ami_type: AL2023_x86_64_NVIDIA"), map[string]string{"runtime.default_handler": `"nvidia" image`})
}

func TestExplainOverAKubeadmConfig(t *testing.T) {
	existing := testkit.Text("existing_user_data", `#cloud-config
write_files:
  - path: /etc/kubeadm.yaml
    content: |
      {apiVersion: kubeadm.k8s.io/v1beta4, kind: InitConfiguration}
      ---
      {apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, maxParallelImagePulls: 10}
`)
	// The kubelet has worked this out from the main file before it reads the drop-in.
	explains(t, explain(t, "{target: kubeadm, kubernetes_version: 1.34.3, overrides: [kubelet], kubelet: {max_parallel_image_pulls: 1}}", existing), map[string]string{
		"kubelet.serialize_image_pulls": "false kubelet",
	})
}

func TestExplainOnK3s(t *testing.T) {
	existing := testkit.Text("existing_user_data", "#!/bin/sh\ncurl -sfL https://get.k3s.io | K3S_TOKEN=hunter2 sh -s - --kubelet-arg=max-pods=50\n")
	settings := explain(t, "{target: k3s, kubernetes_version: '1.34'}", existing, "kubelet: {eviction_hard: {memory.available: 1Gi}}")
	explains(t, settings, map[string]string{
		"kubelet.max_pods":                          "50 existing_user_data",
		"kubelet.fail_swap_on":                      "false image",
		`kubelet.eviction_hard["memory.available"]`: `"1Gi" layer 3`,
		`kubelet.eviction_hard["nodefs.available"]`: `"5%" image`,
	})
	testkit.Contains(t, settings.JSON(), "!hunter2")
	// Before 1.32 the period is a flag, which the other does not follow.
	explains(t, explain(t, "{target: k3s, kubernetes_version: '1.30', k3s: {role: init}, kubelet: {node_status_update_frequency: 90s}}"), map[string]string{
		"kubelet.node_status_report_frequency": `"5m" kubelet`,
	})
	inFile := testkit.Text("existing_user_data", `#cloud-config
write_files:
  - {path: /etc/kubelet.yaml, content: "{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, nodeStatusUpdateFrequency: 10s}"}
  - {path: /etc/rancher/k3s/config.yaml, content: "kubelet-arg: [config=/etc/kubelet.yaml]"}`)
	explains(t, explain(t, "{target: k3s, kubernetes_version: '1.30', k3s: {role: init}, overrides: [kubelet], kubelet: {node_status_update_frequency: 90s}}", inFile), map[string]string{
		"kubelet.node_status_report_frequency": `"10s" kubelet`,
	})
	// From 1.32 that file is a drop-in, whose zero the kubelet replaces by the other period.
	zero := strings.Replace(inFile, "nodeStatusUpdateFrequency: 10s", "nodeStatusReportFrequency: 0s", 1)
	explains(t, explain(t, "{target: k3s, kubernetes_version: '1.36', k3s: {role: init}}", zero), map[string]string{
		"kubelet.node_status_report_frequency": `"10s" kubelet`,
	})
}

func TestK3sLayersAddUpWithAPlusOrASingleText(t *testing.T) {
	settings := explain(t, "{target: k3s, kubernetes_version: '1.34', k3s: {role: init}}",
		"k3s: {extra_config: {disable: traefik, node-label+: [a=1]}}", "k3s: {extra_config: {disable: [servicelb], node-label+: [b=1]}}")
	explains(t, settings, map[string]string{
		`labels["a"]`: `"1" layer 2`, `labels["b"]`: `"1" layer 3`,
		`k3s.extra_config.disable["traefik"]`: "true layer 2", `k3s.extra_config.disable["servicelb"]`: "true layer 3",
	})
}

func TestExplainOnTalosAndFlatcar(t *testing.T) {
	explains(t, explain(t, "{target: talos, kubernetes_version: '1.34', talos: {version: '1.12', role: control_plane}}", "kubelet: {system_reserved: {cpu: 1}}"), map[string]string{
		`kubelet.system_reserved["cpu"]`:    `"1" layer 2`,
		`kubelet.system_reserved["memory"]`: `"512Mi" image`,
		"kubelet.tls_min_version":           `"VersionTLS13" image`,
		"runtime.discard_unpacked_layers":   "true image",
	})
	explains(t, explain(t, "{target: kubeadm, kubernetes_version: 1.34.3, kubeadm: {role: init}}", "os: flatcar"), map[string]string{
		"kubelet.volume_plugin_dir": `"/var/lib/kubelet/volumeplugins" layer 2`,
	})
}

func TestExplainKeepsSettingsOfOneInputApart(t *testing.T) {
	settings := explain(t, explainedNode, `
taint: [{key: a, effect: NoSchedule}, {key: a, value: b, effect: NoExecute}]
at_boot: {'labels["id"]': hostname}`)
	explains(t, settings, map[string]string{
		`taint["a:NoSchedule"]`: `{"effect":"NoSchedule","value":""} layer 2`,
		`taint["a:NoExecute"]`:  `{"effect":"NoExecute","value":"b"} layer 2`,
		`labels["id"]`:          `"(worked out at boot)" layer 2`,
	})
}

func TestExplainAnswersForEveryCase(t *testing.T) {
	sources := regexp.MustCompile(`^(layer 1|existing_user_data|image|kubelet)$`)
	for _, c := range testkit.UserData().Cases(t) {
		settings, result := userdata.Explain(c.Config)
		if result.Outputs == nil || result.Partial {
			testkit.Equal(t, c.ID()+" has no answer", settings.IsKnown(), false)
			continue
		}
		if len(settings.Fields) < 100 || settings.HasUnknown() {
			t.Errorf("%s gives %s", c.ID(), settings.JSON())
		}
		for key, s := range settings.Fields {
			if !sources.MatchString(s.Get("from").Text) || strings.Contains(s.JSON(), value.PlaceholderPrefix) {
				t.Errorf("%s: %s is %s", c.ID(), key, s.JSON())
			}
		}
	}
}

func TestOwnOutputIsToldFromOtherData(t *testing.T) {
	for _, name := range []string{"al2023", "al2", "bottlerocket", "windows"} {
		own := testkit.Outputs(t, testkit.Build(t, "{kubernetes_version: '1.32', labels: {a: b}}", "target: "+name, testkit.Cluster))
		testkit.Equal(t, name, userdata.IsReadBack(own.Get("rendered_base64").Text, 2), true)
	}
	for _, other := range []string{"", "#!/bin/bash\n# nodeconfig\n", "[settings.kubernetes]\n\"max-pods\" = 5\n", "<powershell>\n& $script\n</powershell>\n"} {
		testkit.Equal(t, other, userdata.IsReadBack(other, 2), false)
	}
	testkit.Equal(t, "a first version without a mark", userdata.IsReadBack("[settings.kubernetes]\nmax-pods = 5\n", 1), false)
}

func TestExplainFollowsWhatTheExistingDataDoesToADefault(t *testing.T) {
	const al2 = "{target: al2, kubernetes_version: '1.32'}"
	script := func(lines string) string { return testkit.Text("existing_user_data", "#!/bin/bash\n"+lines) }
	explains(t, explain(t, al2, script("/etc/eks/bootstrap.sh a --use-max-pods false")), map[string]string{"kubelet.max_pods": "110 kubelet"})
	explains(t, explain(t, al2, script("sed -i s/a/b/ /etc/kubernetes/kubelet/kubelet-config.json\n/etc/eks/bootstrap.sh a")),
		map[string]string{"kubelet.event_burst": `"(worked out at boot)" existing_user_data`})
	explains(t, explain(t, "{target: kubeadm, kubernetes_version: 1.34.3}", script("kubeadm init --service-dns-domain k.test")), map[string]string{"kubelet.cluster_domain": `"k.test" image`})
}
