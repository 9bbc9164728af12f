package userdata_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestOnlyTheRoutedDocumentHasToFit(t *testing.T) {
	const node = "{target: al2023, kubernetes_version: '1.34', bootstrapped_by: eks, route: true, size_limit: 10, labels: {a: b}}"
	result := testkit.Build(t, node)
	testkit.Expect(t, result)
	testkit.Contains(t, result.Outputs["rendered"].Text, "--node-labels=a=b")
	testkit.Expect(t, testkit.Build(t, node, "kubelet: {event_burst: 77}"), "size-limit")
}

func TestRouteLeavesTheDocumentThatANodeHasWithoutIt(t *testing.T) {
	const settings = "{kubernetes_version: '1.32', ignore_checks: [may-be-displaced], script: [{content: dir}]}"
	for _, layer := range []string{
		"{target: al2023, bootstrapped_by: eks, labels: {a: b}, taint: [{key: a, effect: NoSchedule}]}",
		"{target: bottlerocket, bootstrapped_by: eks, labels: {a: b}, taint: [{key: a, effect: NoSchedule}]}",
		"{target: al2, bootstrapped_by: eks, taint: [{key: a, effect: NoSchedule}]}",
		"{target: al2023, bootstrapped_by: karpenter, labels: {a: b}, kubelet: {system_reserved: {memory: 1Gi}}}",
		"{target: bottlerocket, bootstrapped_by: karpenter, labels: {a: b}, kubelet: {eviction_hard: {memory.available: 1Gi}}}",
		"{target: al2, bootstrapped_by: karpenter, kubelet: {pods_per_core: 4}}",
		"{target: windows, bootstrapped_by: module, cluster: {service_cidr: 172.20.0.0/16}, labels: {a: b}}",
	} {
		plain, routed := testkit.Outputs(t, testkit.Build(t, settings, layer)), testkit.Outputs(t, testkit.Build(t, settings, layer, "route: true"))
		for _, name := range []string{"rendered", "rendered_base64", "parts", "fragment", "sha256", "size_bytes"} {
			testkit.Equal(t, layer+" "+name, routed.Get(name).JSON(), plain.Get(name).JSON())
		}
	}
}
