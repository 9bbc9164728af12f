package provider

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var baseline = "target: al2023\nkubernetes_version: '1.34'\n" + testkit.Cluster

func asArguments(t testing.TB, layers ...value.Value) (arguments []*tfprotov6.DynamicValue) {
	t.Helper()
	for _, layer := range layers {
		wire, err := newWireType(schema.Dynamic).encode(layer)
		if err != nil {
			t.Fatal(err)
		}
		arguments = append(arguments, wire)
	}
	return arguments
}

func TestOneCallLeavesNothingInALayerForTheNext(t *testing.T) {
	shared := baseline + "\nlabels: {a: b}\ntaint: [{key: a, effect: NoSchedule}]\nkubelet: {extra_config: {podsPerCore: 4}, flags: [--v=2]}"
	var s server
	for _, group := range []string{
		"{labels: {c: d}, taint: [{key: a, value: b, effect: NoSchedule}], kubelet: {extra_config: {eventBurst: 9}}}",
		"{unset: [labels.a, kubelet.extra_config.podsPerCore]}",
		"{}",
	} {
		got, err := s.evaluate(functions()["userdata"], asArguments(t, testkit.YAML(t, shared), testkit.YAML(t, group)))
		if err != nil {
			t.Fatal(err)
		}
		want := userdata.Render(testkit.YAML(t, shared), testkit.YAML(t, group)).Outputs
		if got.Get("rendered").Text != want["rendered"].Text {
			t.Errorf("with %s the node gets\n%s", group, got.Get("rendered").Text)
		}
	}
}

// nestedLayer is a list in a list, to a depth, as the CLI sends it.
func nestedLayer(depth int) *tfprotov6.DynamicValue {
	spelt := strings.Repeat(`["list",`, depth) + `"bool"` + strings.Repeat("]", depth)
	head := []byte{0x92, 0xc5, byte(len(spelt) >> 8), byte(len(spelt))} // a pair, whose first is that many bytes
	return &tfprotov6.DynamicValue{MsgPack: append(head, spelt+strings.Repeat("\x91", depth)+"\xc3"...)}
}

func TestALayerPastTheDepthLimitIsRefused(t *testing.T) {
	var s server
	for depth, code := range map[int]string{maxDepth - 1: "value-type", maxDepth: "input-too-large", 4900: "input-too-large"} {
		arguments := []*tfprotov6.DynamicValue{nestedLayer(depth)}
		verdict, err := s.evaluate(functions()["check"], arguments)
		if err != nil || !verdict.Get("ok").IsFalse() || verdict.Get("findings").Items[0].Get("code").Text != code {
			t.Errorf("at depth %d check gives %s: %v", depth, verdict.JSON(), err)
		}
		if _, err := s.evaluate(functions()["userdata"], arguments); err == nil || !strings.Contains(err.Error(), "["+code+"]") {
			t.Errorf("at depth %d userdata fails with %v", depth, err)
		}
	}
}

func BenchmarkFunctionCall(b *testing.B) {
	arguments := asArguments(b,
		testkit.YAML(b, baseline),
		testkit.YAML(b, "{kubelet: {max_pods: 58, registry_pull_qps: 0, kube_reserved: {memory: 1Gi}, eviction_hard: {memory.available: 500Mi}}}"),
		testkit.YAML(b, "{labels: {example.com/pool: a}, taint: [{key: example.com/pool, value: a, effect: NoSchedule}]}"),
	)
	b.ReportAllocs()
	for b.Loop() {
		var s server // one that has read no layer yet
		if _, err := s.call(functions()["userdata"], arguments); err != nil {
			b.Fatal(err)
		}
	}
}
