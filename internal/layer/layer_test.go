package layer_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const head = "{target: al2023, kubernetes_version: '1.34', bootstrapped_by: eks}"

// given is a configuration as the CLI sends it: settings has any shape, and the rest has the schema's types.
func given(t *testing.T, layers, typed string) value.Value {
	t.Helper()
	settings := testkit.Typed(t, schema.Dynamic, testkit.YAML(t, "["+head+", "+layers+"]"))
	return testkit.Config(t, userdata.Schema(), typed).Replace(settings, layer.Input)
}

func TestLayersMerge(t *testing.T) {
	for _, c := range []struct{ name, layers, typed, want string }{
		{"key by key", "{kubelet: {max_pods: 1, event_burst: 2, kube_reserved: {cpu: 1, memory: 1Gi}}}, {kubelet: {max_pods: 3, kube_reserved: {cpu: 2}}}", "",
			"kubelet: {max_pods: 3, event_burst: 2, kube_reserved: {cpu: '2', memory: 1Gi}}"},
		{"typed inputs win", "{labels: {a: x, b: x}, gzip: true}", "{labels: {b: z}, gzip: false, taint: []}", "{labels: {a: x, b: z}, gzip: false}"},
		{"null is unset", "{labels: {a: x}, kubelet: {max_pods: 1}, taint: [{key: a, effect: NoSchedule}]}, null, {labels: {a: null}, kubelet: {max_pods: null}, taint: null}, {kubelet: null}", "",
			"{labels: {a: x}, kubelet: {max_pods: 1}, taint: [{key: a, effect: NoSchedule}]}"},
		{"an empty default takes nothing away", "{labels: {a: x}, script: [{content: a}]}, {labels: {}, script: []}", "", "{labels: {a: x}, script: [{content: a}]}"},
		{"empty is unset", "{kubelet: {eviction_hard: {memory.available: 1Gi}, cluster_dns: [a]}, trusted_cas: [a]}, {kubelet: {eviction_hard: {}, cluster_dns: [null]}, trusted_cas: []}", "",
			"{kubelet: {eviction_hard: {memory.available: 1Gi}, cluster_dns: [a]}, trusted_cas: [a]}"},
		{"in a block too", "null", "kubelet: {eviction_hard: {}, cluster_dns: [], kube_reserved: {cpu: null}}", "kubelet: {}"},
		{"zero and false are values", "{kubelet: {event_burst: 5, fail_swap_on: true}}, {kubelet: {event_burst: 0, fail_swap_on: false}}", "", "kubelet: {event_burst: 0, fail_swap_on: false}"},
		{"sets add up", "{kernel_modules: [a, b], proxy: {no_proxy: [a]}}, {kernel_modules: [c, a]}", "proxy: {no_proxy: [b]}", "{kernel_modules: [a, b, c], proxy: {no_proxy: [a, b]}}"},
		{"an ordered list replaces", "{kubelet: {cluster_dns: [a, b]}}, {kubelet: {cluster_dns: [c]}}", "", "kubelet: {cluster_dns: [c]}"},
		{"flags by name", "{kubelet: {flags: [--v 1 --max_pods=2, --node-ip, a]}}, {kubelet: {flags: [--max-pods=3]}}", "", "kubelet: {flags: [--v=1, --node-ip=a, --max-pods=3]}"},
		{"a flag's keys", "{kubelet: {flags: ['--node-labels=a=1,b=1', '--register-with-taints=a=1:NoSchedule,a=1:NoExecute']}}, {kubelet: {flags: [--node-labels=b=2, '--register-with-taints=a=2:NoExecute']}}", "",
			"kubelet: {flags: [--node-labels=a=1, '--register-with-taints=a=1:NoSchedule', --node-labels=b=2, '--register-with-taints=a=2:NoExecute']}"},
		{"reservations by NUMA node", "{kubelet: {reserved_memory: [{limits: {a: 1}}, {numa_node: 1}]}}, {kubelet: {reserved_memory: [{numa_node: 0, limits: {b: 2}}]}}", "",
			"kubelet: {reserved_memory: [{numa_node: 0, limits: {a: '1', b: '2'}}, {numa_node: 1}]}"},
		{"kubeadm's documents by kind", "{kubeadm: {extra_config: [{kind: A, x: 1, z: 1}, {kind: B, x: 1}]}}, {kubeadm: {extra_config: '{kind: A, x: 2}'}}", "",
			"kubeadm: {extra_config: [{kind: A, z: 1}, {kind: B, x: 1}, {kind: A, x: 2}]}"},
		{"the same existing data, or none", "{existing_user_data: a}, {existing_user_data: ''}, {existing_user_data: a}", "", "existing_user_data: a"},
		{"unset", `{labels: {a.b/c: x, d: x}, sysctls: {a: x}, kernel_modules: [a, b], taint: [{key: a, effect: NoSchedule}], file: [{path: /a, mode: x}, {path: /b}], existing_user_data: a},
			{unset: ['labels["a.b/c"]', sysctls, kernel_modules.a, 'taint["a"]', 'file["/a"].mode', 'file[1]', existing_user_data], existing_user_data: b}`, "",
			"{labels: {d: x}, kernel_modules: [b], file: [{path: /a}], existing_user_data: b}"},
		{"unset finds a setting in each of its forms", "{kubelet: {max_pods: 1, flags: [--max-pods=1, --v=1], extra_config: {maxPods: 1, eventBurst: 1}}}", "unset: [kubelet.max_pods]",
			"kubelet: {flags: [--v=1], extra_config: {eventBurst: 1}}"},
		{"no typed block is no empty list", "{kubelet: {reserved_memory: [{numa_node: 0}]}}", "kubelet: {reserved_memory: []}", "kubelet: {reserved_memory: [{numa_node: 0}]}"},
		{"taints by key and effect", "{taint: [{key: a, value: x, effect: NoSchedule}, {key: a, effect: NoExecute}]}, {taint: [{key: b, effect: NoSchedule}, null, {key: a, value: z, effect: NO_SCHEDULE}]}", "",
			"taint: [{key: a, value: z, effect: NO_SCHEDULE}, {key: a, effect: NoExecute}, {key: b, effect: NoSchedule}]"},
		{"files by path", "{file: [{path: /a, content: x, mode: '0600'}, {path: /b, content: x}]}, {file: [{path: //a, content_base64: eA==}, {path: /b, mode: '0700'}]}", "",
			"file: [{path: //a, content_base64: eA==, mode: '0600'}, {path: /b, content: x, mode: '0700'}]"},
		{"scripts by name, in their places", "{script: [{name: a, content: x}, {content: x}]}, {script: [{content: z}, {name: a, content: z}]}", "",
			"script: [{name: a, content: z}, {content: x}, {content: z}]"},
		{"the runtime's blocks", `{runtime: {rlimit: [{name: nofile, soft: 1, hard: 2}], handler: [{name: a, type: x}], registry_mirror: [{registry: a, endpoints: [x, z]}], registry_auth: [{registry: docker.io, username: u, password: x}]}},
			{runtime: {rlimit: [{name: RLIMIT_NOFILE, hard: 3}], handler: [{name: a, binary: z}], registry_mirror: [{registry: a, endpoints: [w]}], registry_auth: [{registry: index.docker.io, password: z}]}}`, "",
			`runtime: {rlimit: [{name: RLIMIT_NOFILE, soft: 1, hard: 3}], handler: [{name: a, type: x, binary: z}], registry_mirror: [{registry: a, endpoints: [w]}], registry_auth: [{registry: index.docker.io, username: u, password: z}]}`},
		{"a layer's own repeat stays", "{taint: [{key: a, effect: NoSchedule}]}, {taint: [{key: a, effect: NoSchedule}, {key: a, effect: NoSchedule}]}", "",
			"taint: [{key: a, effect: NoSchedule}, {key: a, effect: NoSchedule}]"},
		{"objects that are passed through", "{bottlerocket: {settings: {a: {b: 1, c: [1]}}}}, {bottlerocket: {settings: {a: {c: [2], d: 2}}}}", "", "bottlerocket: {settings: {a: {b: 1, c: [2], d: 2}}}"},
		{"scalars convert as in a block", "{kubelet: {max_pods: '58', fail_swap_on: '0'}, labels: {a: true, b: 1.5}}", "", "{kubelet: {max_pods: 58, fail_swap_on: false}, labels: {a: 'true', b: '1.5'}}"},
		{"an object of nulls", "{al2023: {local_storage: {strategy: null, mount_path: null}}}", "", "al2023: {}"},
		{"lists of layers, and a layer's own", "[[{gzip: true}]], {size_limit: 2, settings: {size_limit: 1, name: a}}", "", "{gzip: true, size_limit: 2, name: a}"},
		{"a known value over an unknown one", "{gzip: (unknown), labels: (unknown)}, {gzip: true, labels: {a: x}}", "", "{gzip: true, labels: (unknown)}"},
		{"an unknown one over a known one", "{gzip: true, labels: {a: x, b: x}}, {gzip: (unknown), labels: {a: (unknown)}}", "", "{gzip: (unknown), labels: {a: (unknown), b: x}}"},
		{"an unknown identity", "{taint: [{key: a, effect: NoSchedule}]}, {taint: [{key: (unknown), effect: NoSchedule}]}", "", "taint: (unknown)"},
	} {
		config := given(t, strings.ReplaceAll(c.layers, "\t", " "), c.typed)
		var merged layer.Merged
		testkit.Leaves(t, c.name, config, func() { merged = layer.Merge(userdata.Schema(), config) })
		if want := testkit.Config(t, userdata.Schema(), head, c.want); !value.Equal(merged.Config, want) || merged.Faults != nil || merged.Unused != nil {
			t.Errorf("%s: %v\ngot  %s\nwant %s", c.name, merged.Faults, merged.Config.JSON(), want.JSON())
		}
	}
}

func TestCases(t *testing.T) {
	suite := testkit.UserData()
	for _, c := range suite.Load(t, "testdata/cases.yaml") {
		t.Run(c.Name, func(t *testing.T) { suite.Judge(t, c, suite.Build(c.Config)) })
	}
}

func TestAWrongShapeIsNamed(t *testing.T) {
	for layers, want := range map[string]string{
		"{kubelet: {max_pod: 1}}":                                `key-unknown kubelet.max_pod: Layer 2 has the key "max_pod", which is not an input. Did you mean "max_pods"?`,
		"{kubelet: {maxPods: null}}":                             `key-unknown Did you mean "max_pods"?`,
		"null, {max_pods: 1}":                                    `key-unknown Layer 3 has the key "max_pods", which is not an input. Did you mean "kubelet.max_pods"?`,
		"{unset: [kubelet.max_pod]}":                             `key-unknown unset[0]: Layer 2 unsets "kubelet.max_pod", which is not an input. Did you mean "max_pods"?`,
		"{existing_user_data: hunter2}, {existing_user_data: b}": "conflict existing_user_data: Layer 3 and an earlier layer",
		"{runtime: {extra_config: 'a ='}}, {runtime: {extra_config: 'oom_score = 1'}}":                                 "unreadable runtime.extra_config (line 1)",
		"{kubelet: {flags: [stray]}}, {kubelet: {flags: [--v=1]}}":                                                     "kubelet-flag-syntax kubelet.flags[0]",
		"{kubelet: {extra_config: [{eventBurst: 1}, {eventBurst: 2}]}}, {kubelet: {extra_config: {registryBurst: 1}}}": "conflict kubelet.event_burst",
		"{taints: []}":  `key-unknown Did you mean "taint"?`,
		"{rendered: a}": `key-unknown rendered: Layer 2`,
		"{taint: [{key: a, effect: NoSchedule, valeu: a}], ignore_checks: [may-be-displaced]}": `key-unknown taint[0].valeu: Layer 2 has the key "valeu", which is not an input. Did you mean "value"?`,
		"{taint: {gpu: {key: a, effect: NoSchedule}}}":                                         "value-type taint: Layer 2 has an object here, where a list is needed. Put one object in [ ], or take a map's values().",
		"{taint: [{key: a}]}":                                  "value-missing taint[0].effect: effect must be set.",
		"{taint: [a]}":                                         "value-type taint[0]: Layer 2 has a string here",
		"{kubelet: [{max_pods: 1}]}":                           "value-type kubelet: Layer 2 has a list here, where an object is needed.",
		"{kubelet: {max_pods: hunter2}}":                       "value-type kubelet.max_pods: Layer 2 has a string here, where a number is needed.",
		"{labels: {a: [hunter2]}}":                             `value-type labels["a"]: Layer 2 has a list here`,
		"{kubelet: {flags: --v=hunter2}}":                      "value-type Put it in [ ].",
		"'labels: hunter2'":                                    "value-type Layer 2 is a string, where an object is needed. Read text with yamldecode()",
		"{names: a, ignore_checks: [key-unknown]}":             `key-unknown Did you mean "name"?`,
		strings.Repeat("{}, ", layer.MaxLayers) + "{gzip: []}": "input-too-large more than 256 layers",
	} {
		result := userdata.Build(given(t, layers, ""))
		testkit.Expect(t, result, want)
		testkit.Contains(t, result.Findings().JSON(), `"severity":"error"`, "!hunter2")
	}
}

func TestAFaultHidesNoOtherProblem(t *testing.T) {
	testkit.Expect(t, userdata.Build(given(t, "{gzip: [], lables: {}, labels: {k8s.io/a: b}}", "")), "value-type gzip", "key-unknown lables", "label-reserved")
	testkit.Expect(t, userdata.Build(testkit.Config(t, userdata.Schema(), "labels: {k8s.io/a: b}")), "value-missing target", "value-missing kubernetes_version", "label-reserved")
}

func TestAProblemIsShownWhereItWasWritten(t *testing.T) {
	result := userdata.Build(given(t, "{taint: [{key: '!', effect: NoSchedule}], labels: {'!': a, '?': a}, kubelet: 1, ignore_checks: [may-be-displaced]}",
		"{name: gpu, taint: [{key: '?', effect: NoSchedule}], labels: {'?': a}}"))
	var got []string
	for _, p := range result.Problems {
		got = append(got, p.Path.String()+" at "+result.Source(p).String())
		if !strings.HasPrefix(result.Message(p), "gpu: ") {
			t.Errorf("%q does not begin with the name", result.Message(p))
		}
	}
	want := []string{"kubelet at settings", "taint[0].key at settings", "taint[1].key at taint[0].key", `labels["!"] at settings`, `labels["?"] at labels["?"]`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// shaped draws a value that mostly has a type, and now and then anything in place of a part.
func shaped(t *rapid.T, typ schema.Type, sample value.Value, wrong int) value.Value {
	odd := []value.Value{{}, value.Str(""), value.Str("x"), value.Int(-1), value.Float(0.5), value.Boolean(true), value.ListOf(), value.MapOf(nil),
		value.ListOf(value.Value{}, value.ListOf()), value.StringMap(map[string]string{"": ""}), value.UnknownValue}
	if rapid.IntRange(1, 100).Draw(t, "odd") <= wrong {
		return rapid.SampledFrom(odd).Draw(t, "value")
	}
	if sample.Kind == value.Map && typ.Elem != nil {
		key := sample.Keys()[0]
		return sample.Replace(shaped(t, *typ.Elem, sample.Get(key), wrong), key)
	}
	return sample
}

func drawBlock(t *rapid.T, b schema.Block, wrong int) value.Value {
	fields := value.Fields{}
	for _, a := range b.Attrs {
		isTop := b.Name == userdata.Schema().Name
		isNeeded := a.Required && !isTop
		if !a.Output && (isNeeded || rapid.IntRange(0, len(b.Attrs)/2+1).Draw(t, a.Name) == 1) {
			fields[a.Name] = shaped(t, a.Type, a.Sample, wrong)
		}
	}
	for _, child := range b.Blocks {
		if rapid.IntRange(0, 3).Draw(t, child.Name) != 1 {
			continue
		}
		v := shaped(t, child.Type(), drawBlock(t, child, wrong), wrong)
		if child.Repeat {
			v = shaped(t, schema.Dynamic, value.ListOf(v), wrong)
		}
		fields[child.Name] = v
	}
	return value.Value{Kind: value.Map, Fields: fields}
}

func drawLayers(t *rapid.T, wrong int) (layers []value.Value) {
	for range rapid.IntRange(1, 3).Draw(t, "layers") {
		layers = append(layers, shaped(t, schema.Dynamic, drawBlock(t, userdata.Schema(), wrong), wrong))
	}
	return layers
}

func TestALayerOfAnyShapeGetsAVerdict(t *testing.T) {
	bases := testkit.YAML(t, "[{target: al2023}, {target: bottlerocket, bootstrapped_by: karpenter}, {target: al2, bootstrapped_by: eks}, {target: windows}, {target: kubeadm}]")
	testkit.Property(t, func(t *rapid.T) {
		base := rapid.SampledFrom(bases.Items).Draw(t, "base").Replace(value.Str("1.32.3"), "kubernetes_version")
		layers := append(drawLayers(t, 20), base)
		checked, rendered := userdata.Check(layers...), userdata.Render(layers...)
		isPartial := value.ListOf(layers...).HasUnknown()
		if !isPartial && (checked["ok"].IsUnknown() || checked[pipeline.Findings.Name].HasUnknown() || value.MapOf(rendered.Outputs).HasUnknown()) {
			t.Fatalf("known layers give an unknown result: %v", checked)
		}
		if checked["ok"].IsFalse() && rendered.Outputs != nil {
			t.Fatal("userdata passes what check refuses")
		}
	})
}

// Whatever is certain of the merge while a part of a layer is unknown must hold once that is known.
func TestTheMergeHoldsWhileUnknown(t *testing.T) {
	block := userdata.Schema()
	merge := func(layers []value.Value) value.Value {
		return layer.Merge(block, value.MapOf(value.Fields{layer.Input: value.ListOf(layers...)})).Config
	}
	testkit.Property(t, func(t *rapid.T) {
		layers := append([]value.Value{value.StringMap(map[string]string{"target": "al2", "kubernetes_version": "1.32"})}, drawLayers(t, 0)...)
		final, i := merge(layers), rapid.IntRange(0, len(layers)-1).Draw(t, "layer")
		variants := testkit.Variants(block, layers[i], 1, 100)
		layers[i] = rapid.SampledFrom(variants).Draw(t, "variant").Config
		if planned := merge(layers); !holds(planned, final) {
			t.Fatalf("planned %s\napplied %s", planned.JSON(), final.JSON())
		}
	})
}

func holds(planned, applied value.Value) bool {
	if planned.IsOnlyUnknown() && (planned.IsUnknown() || applied.IsNull()) {
		return true
	}
	for _, key := range append(planned.Keys(), applied.Keys()...) {
		if !holds(planned.Get(key), applied.Get(key)) {
			return false
		}
	}
	// An unknown item may turn out to be null, and so be left out.
	items := planned.Items
	for len(items) > len(applied.Items) && items[len(items)-1].IsUnknown() {
		items = items[:len(items)-1]
	}
	return planned.Kind == applied.Kind && planned.Text == applied.Text && slices.EqualFunc(items, applied.Items, holds)
}
