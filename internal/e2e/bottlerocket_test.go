//go:build linux

package e2e_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	owntoml "github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestBottlerocketParsesWithASecondParser(t *testing.T) {
	t.Parallel()
	out := render(t, "tofu", `
target: bottlerocket
kubernetes_version: "1.34"
bootstrapped_by: module
labels: {example.com/a: ""}
taint: [{key: gpu, effect: NoSchedule}, {key: gpu, value: "true", effect: NoExecute}]
kubelet: {max_pods: 20, image_gc_high_threshold_percent: 90, system_reserved: {memory: 1Gi}}
runtime: {registry_mirror: [{registry: docker.io, endpoints: [z.test, a.test]}]}
sysctls: {vm.max_map_count: 1}
bottlerocket: {settings: {motd: `+awkward+`, kernel: {modules: {sctp: {allowed: false}}}}}`)
	// The module's template ends inside this table.
	inModule := "[settings.kubernetes]\n\"cluster-name\" = \"prod\"\n" + out.Get("fragment").Text
	for _, text := range []string{out.Get("rendered").Text, inModule} {
		var doc map[string]any
		if _, err := toml.Decode(text, &doc); err != nil {
			t.Fatalf("%v in:\n%s", err, text)
		}
		asJSON, _ := json.Marshal(doc)
		expect(t, testkit.JSON(t, string(asJSON)).Get("settings").Get, `
motd: `+awkward+`
kubernetes/max-pods: 20
kubernetes/image-gc-high-threshold-percent: "90"
kubernetes/system-reserved: {memory: 1Gi}
kubernetes/node-labels: {example.com/a: ""}
kubernetes/node-taints: {gpu: ["true:NoExecute", ":NoSchedule"]}
container-registry/mirrors: [{registry: docker.io, endpoint: ["https://z.test", "https://a.test"]}]
kernel: {sysctl: {vm.max_map_count: "1"}, modules: {sctp: {allowed: false}}}`)
		if outside := regexp.MustCompile(`(?m)^\[.*["']|\\"`).FindString(text); outside != "" {
			t.Errorf("%q is outside the TOML that EKS parses", outside)
		}
	}
}

// The default image executes the container's user data, and its status decides whether an essential one stops the boot.
func TestBottlerocketRunsScriptsInOrder(t *testing.T) {
	t.Parallel()
	for last, want := range map[string]string{"true": "z\n" + testkit.Awkward + "\nlast\n0\n", "exit 3": "z\n" + testkit.Awkward + "\n1\n"} {
		out := testkit.Outputs(t, testkit.Build(t, "{target: bottlerocket, kubernetes_version: '1.34', bootstrapped_by: eks}", `
script:
  - {name: z, content: "echo z; false", required: false}
  - {name: a, content: `+testkit.Quote("cat <<'END'\n"+testkit.Awkward+"\nEND\n")+`}
  - {content: "`+last+`"}
  - {content: "#!/usr/bin/python3\nprint('last')"}`))
		doc, _ := owntoml.Parse(out.Get("rendered").Text, 1)
		container := doc.Get("settings", "bootstrap-containers", "nodeconfig-z")
		expect(t, container.Get, "{essential: true, mode: once}")
		program, _ := blob.FromBase64(container.Get("user-data").Text)
		m := machine.New(t, "container", machine.Options{})
		m.Write("/user-data", program)
		equal(t, "what it prints, and its status", m.Run("set +e; /user-data 2>/dev/null; echo $?"), want)
	}
}
