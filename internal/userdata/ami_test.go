package userdata_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const managedNode = "{kubernetes_version: '1.32', bootstrapped_by: eks, ignore_checks: [target-ended], script: [{content: echo a}]}"

func TestEachAMITypeRendersAsItsTarget(t *testing.T) {
	count := 0
	for _, tg := range userdata.Targets() {
		for _, build := range tg.AMITypes {
			count++
			want := testkit.Outputs(t, testkit.Build(t, managedNode, "target: "+tg.Block.Name)).Get("rendered").Text
			testkit.Equal(t, build.Name, testkit.Outputs(t, testkit.Build(t, managedNode, "ami_type: "+build.Name)).Get("rendered").Text, want)
		}
	}
	testkit.Equal(t, "the number of EKS's types beside CUSTOM", count, 22)
}

func TestAMITypeInLayers(t *testing.T) {
	layers := func(texts ...string) []value.Value {
		all := []value.Value{testkit.YAML(t, managedNode)}
		for _, text := range texts {
			all = append(all, testkit.YAML(t, text))
		}
		return all
	}
	later := userdata.Render(layers("ami_type: AL2023_x86_64_STANDARD", "ami_type: BOTTLEROCKET_x86_64")...)
	testkit.Contains(t, testkit.Outputs(t, later).Get("rendered").Text, "bootstrap-containers")
	testkit.Expect(t, userdata.Render(layers("target: al2023", "ami_type: BOTTLEROCKET_x86_64")...), "conflict ami_type alone")
	testkit.Expect(t, userdata.Render(layers("target: al2023", "{unset: [target], ami_type: BOTTLEROCKET_x86_64}")...))
}

func TestUnknownAMIType(t *testing.T) {
	const nvidia = "bottlerocket: {settings: {nvidia-container-runtime: {visible-devices-as-volume-mounts: true}}}"
	with := func(unknown string, layers ...string) value.Value {
		return testkit.Config(t, userdata.Schema(), append([]string{managedNode}, layers...)...).Replace(value.UnknownValue, unknown)
	}
	alone := userdata.Build(with("ami_type"))
	testkit.Expect(t, alone)
	testkit.Equal(t, "rendered is unknown", alone.Outputs["rendered"].IsUnknown(), true)
	testkit.Expect(t, userdata.Build(with("ami_type", "target: bottlerocket", nvidia)))
	testkit.Expect(t, userdata.Build(with("ami_type", "kubelet: {container_log_max_files: 1}")), "kubelet-value")
	// Any other target than the type's is a conflict, so the type's own rules hold already.
	testkit.Expect(t, userdata.Build(with("target", "ami_type: BOTTLEROCKET_x86_64", nvidia)), "key-unknown NVIDIA")
}
