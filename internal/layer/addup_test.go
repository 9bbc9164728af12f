package layer_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// knob is one setting: the path that unsets it, and a layer that gives it the value N.
// Where the path has N too, the value is an item of a set, and no other value replaces it.
type knob struct{ path, layer string }

const criTable = "io.containerd.grpc.v1.cri"

var (
	everyTargetsKnobs = []knob{
		{`labels["a"]`, "labels: {a: vN}"},
		{`labels["example.com/b"]`, "kubelet: {flags: ['--node-labels=example.com/b=vN']}"},
		{`labels["c"]`, "kubelet: {flags: ['--node-labels', 'c=vN']}"},
		{`taint["a"]`, "taint: [{key: a, value: vN, effect: NoSchedule}]"},
		{`taint["b"]`, "taint: [{key: b, value: vN, effect: NoSchedule}]"},
		{`sysctls["net.core.somaxconn"]`, "sysctls: {net.core.somaxconn: N}"},
		{`kernel_modules["mN"]`, "kernel_modules: [mN]"},
		{`proxy.no_proxy["hN.test"]`, "proxy: {no_proxy: [hN.test]}"},
		{`kubelet.pod_pids_limit`, "kubelet: {flags: [--pod-max-pids=N]}"},
		{`kubelet.kube_api_burst`, "kubelet: {kube_api_burst: N}"},
		{`kubelet.event_burst`, "kubelet: {extra_config: {eventBurst: N}}"},
		{`kubelet.extra_config.registryBurst`, "kubelet: {extra_config: {registryBurst: N}}"},
		{`kubelet.eviction_hard["memory.available"]`, "kubelet: {eviction_hard: {memory.available: NKi}}"},
		{`kubelet.system_reserved["memory"]`, "kubelet: {extra_config: {systemReserved: {memory: NKi}}}"},
		{`kubelet.allowed_unsafe_sysctls["net.aN"]`, "kubelet: {allowed_unsafe_sysctls: [net.aN]}"},
		{`runtime.registry_mirror["docker.io"]`, "runtime: {registry_mirror: [{registry: docker.io, endpoints: [mN.test]}]}"},
	}
	linuxKnobs = []knob{
		{`file["/etc/a"]`, "file: [{path: /etc/a, content: vN}]"},
		{`script["a"]`, "script: [{name: a, content: echo N}]"},
		{`runtime.max_concurrent_downloads`, "runtime: {extra_config: {plugins: {" + criTable + ": {max_concurrent_downloads: N}}}}"},
		{`runtime.extra_config.cri.stats_collect_period`, "runtime: {extra_config: {plugins: {" + criTable + ": {stats_collect_period: N}}}}"},
		{`runtime.extra_config.grpc.max_recv_message_size`, "runtime: {extra_config: {grpc: {max_recv_message_size: N}}}"},
	}
	knobsByTarget = map[string][]knob{
		"al2023": append(slices.Clip(linuxKnobs),
			knob{`al2023.base_runtime_spec.hostname`, "al2023: {base_runtime_spec: {hostname: hN}}"},
			knob{`al2023.base_runtime_spec.process.env["A"]`, "al2023: {base_runtime_spec: {process: {env: [A=N]}}}"},
			knob{`al2023.base_runtime_spec.process.env["B"]`, "al2023: {base_runtime_spec: {process: {env: [B=N]}}}"},
			knob{`al2023.environment["kubelet"]["A"]`, "al2023: {environment: {kubelet: {A: vN}}}"}),
		"bottlerocket": {
			{`bottlerocket.settings.motd`, "bottlerocket: {settings: {motd: vN}}"},
			{`bottlerocket.settings.network.hostname`, "bottlerocket: {settings: {network: {hostname: hN}}}"},
			{`bottlerocket.settings.container-registry.mirrors["a.test"]`, "bottlerocket: {settings: {container-registry: {mirrors: [{registry: a.test, endpoint: ['https://mN.test']}]}}}"},
			{`bottlerocket.settings.container-registry.mirrors["b.test"]`, "bottlerocket: {settings: {container-registry: {mirrors: [{registry: b.test, endpoint: ['https://mN.test']}]}}}"},
		},
		"kubeadm": append(slices.Clip(linuxKnobs),
			knob{`kubeadm.cert_sans["hN.test"]`, "kubeadm: {cert_sans: [hN.test]}"},
			knob{`kubeadm.extra_config.imageRepository`, "kubeadm: {extra_config: [{kind: ClusterConfiguration, imageRepository: rN.test}]}"},
			knob{`kubeadm.extra_config.apiServer.extraArgs["oidc-client-id"]`, "kubeadm: {extra_config: [{kind: ClusterConfiguration, apiServer: {extraArgs: {oidc-client-id: vN}}}]}"},
			knob{`kubeadm.extra_config.apiServer.extraArgs["oidc-groups-claim"]`, "kubeadm: {extra_config: [{kind: ClusterConfiguration, apiServer: {extraArgs: [{name: oidc-groups-claim, value: vN}]}}]}"},
			knob{`kubeadm.extra_config.nodeRegistration.name`, "kubeadm: {extra_config: [{kind: InitConfiguration, nodeRegistration: {name: hN}}]}"},
			knob{`kubeadm.patches["etcd.yaml"]`, "kubeadm: {patches: {etcd.yaml: {metadata: {labels: {a: vN}}}}}"}),
	}
	baseByTarget = map[string]string{
		"al2023":       "{target: al2023, kubernetes_version: '1.34', " + testkit.Cluster + "}",
		"bottlerocket": "{target: bottlerocket, kubernetes_version: '1.34', " + testkit.Cluster + "}",
		"kubeadm":      "{target: kubeadm, kubernetes_version: 1.34.3, kubeadm: {role: init}}",
	}
)

// emptyDefaults is what a module's variable sends for the inputs that nobody has set.
const emptyDefaults = `{labels: {}, taint: [], kernel_modules: [], sysctls: {}, file: [], proxy: {no_proxy: []}, runtime: {registry_mirror: [], extra_config: ""},
  kubelet: {flags: [], eviction_hard: {}, extra_config: {}, allowed_unsafe_sysctls: []}}`

// joined puts two knobs into one layer.
func joined(a, b value.Value) value.Value {
	if a.Kind != b.Kind {
		return b
	}
	a.Items = append(a.Items, b.Items...)
	for key, field := range b.Fields {
		a.Fields[key] = joined(a.Fields[key], field)
	}
	return a
}

// asPeopleWrite gives some passthroughs of a layer as text.
func asPeopleWrite(t *rapid.T, layer value.Value) value.Value {
	for _, p := range []struct {
		block, input string
		write        func(value.Value) string
	}{
		{"runtime", "extra_config", toml.Write}, {"bottlerocket", "settings", toml.Write},
		{"kubelet", "extra_config", yaml.Write}, {"al2023", "base_runtime_spec", value.Value.JSON},
	} {
		if tree := layer.Get(p.block, p.input); tree.Kind == value.Map && (p.block == "runtime" || rapid.Bool().Draw(t, "as text")) {
			layer.Put(value.Str(p.write(tree)), p.block, p.input)
		}
	}
	return layer
}

// Whatever an earlier layer sets is in the user data, unless a later layer sets or unsets that very key.
func TestLayersAddUp(outer *testing.T) {
	testkit.Property(outer, func(t *rapid.T) {
		target := rapid.SampledFrom([]string{"al2023", "bottlerocket", "kubeadm"}).Draw(t, "target")
		knobs := slices.Concat(everyTargetsKnobs, knobsByTarget[target])
		layers := []value.Value{testkit.YAML(outer, baseByTarget[target])}
		// holds has the number that each path is to have, and paths the path of every number given.
		holds, paths := map[string]string{}, map[string]string{}
		var given []string
		for range rapid.IntRange(2, 5).Draw(t, "layers") {
			layer := value.MapOf(nil)
			if rapid.Bool().Draw(t, "with defaults") {
				layer = testkit.YAML(outer, emptyDefaults)
			}
			for _, number := range given {
				if rapid.IntRange(0, 9).Draw(t, "unset") == 1 {
					layer = joined(layer, value.MapOf(value.Fields{"unset": value.Strings(paths[number])}))
					delete(holds, paths[number])
				}
			}
			for _, k := range rapid.SliceOfNDistinct(rapid.SampledFrom(knobs), 0, 12, func(k knob) string { return k.path }).Draw(t, "knobs") {
				number := strconv.Itoa(770001 + len(given))
				fill := strings.NewReplacer("NoSchedule", "NoSchedule", "N", number).Replace
				layer = joined(layer, testkit.YAML(outer, fill(k.layer)))
				given, paths[number], holds[fill(k.path)] = append(given, number), fill(k.path), number
			}
			layers = append(layers, asPeopleWrite(t, layer))
		}
		result := userdata.Render(layers...)
		if result.Outputs == nil {
			t.Fatalf("refused: %v\n%s", result.Problems, value.ListOf(layers...).JSON())
		}
		rendered := result.Outputs["rendered"].Text
		for _, number := range given {
			if want := holds[paths[number]] == number; strings.Contains(rendered, number) != want {
				t.Fatalf("%s = %s is to be in the user data: %t\n%s\n%s", paths[number], number, want, value.ListOf(layers...).JSON(), rendered)
			}
		}
	})
}
