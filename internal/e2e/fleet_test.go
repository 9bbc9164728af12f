//go:build linux

package e2e_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// TestExamples applies each of these with its defaults. Here they must give what their pages say.

func inExample(t *testing.T, name string, test func(t *testing.T, d *cli.Dir, source string)) {
	t.Helper()
	for _, tool := range cli.Current {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			d, source := example(t, tool, sandbox.Root()+"/examples/"+name)
			test(t, d, source)
		})
	}
}

func TestFleetExample(t *testing.T) {
	t.Parallel()
	inExample(t, "fleet", func(t *testing.T, d *cli.Dir, source string) {
		testkit.Contains(t, source, "!dynamic", "!nonsensitive")
		if lines := strings.Count(testkit.ReadFile(t, sandbox.Root()+"/examples/fleet/main.tf"), "\n"); lines >= 60 {
			t.Errorf("it has %d lines", lines)
		}
		d.Write("groups.tf", `output "groups" { value = module.eks.groups }`)
		d.Must("apply", "-auto-approve")
		groups, batch := d.Output("groups"), d.Output("karpenter").Get("batch")
		expect(t, groups.Get("system").Get, `{labels: {example.com/tier: core}, "taints/CriticalAddonsOnly:NoSchedule/effect": NO_SCHEDULE}`)
		testkit.Contains(t, groups.Get("system", "cloudinit_pre_nodeadm").JSON(), "eventBurst: 200", "vm.max_map_count")
		testkit.Contains(t, groups.Get("edge", "bootstrap_extra_args").Text, "event-burst = 200", `"example.com/tier" = "edge"`, "vm.max_map_count")
		expect(t, batch.Get, "{ec2_node_class/kubelet: {maxPods: 58, kubeReserved: {memory: 893Mi}, evictionHard: {memory.available: 500Mi}}, node_pool/labels: {example.com/tier: core}}")
		testkit.Contains(t, d.Fail("plan", "-var", `groups={gpu={bootstrapped_by="karpenter",labels={"karpenter.sh/a"="b"}}}`), "gpu: labels", "[label-reserved]")
	})
}

func TestAuditExample(t *testing.T) {
	t.Parallel()
	withAWS(t, &cli.Dir{})
	templates := map[string]string{
		"audit-al2":    "#!/bin/bash\n/etc/eks/bootstrap.sh prod --kubelet-extra-args '--max-pod=5'\n",
		"audit-bare":   "#!/bin/bash\ntrue\n",
		"audit-broken": "#!/bin/bash\necho caf\xe9\n",
		"audit-empty":  "",
		"audit-toml":   "[settings.kubernetes]\nmax-pod = 5\n[[settings.container-registry.credentials]]\nregistry = \"a.test\"\nusername = \"u\"\npassword = \"hunter2\"\n",
		"audit-utf16":  "\xff\xfe#\x00!\x00",
	}
	modes := value.StringMap(map[string]string{"base": "eks", "audit-al2": "self"})
	for name, userData := range templates {
		addTemplate(t, name, userData)
		modes.Put(modes.Get(name).Or(value.Str("eks")), name)
	}
	inExample(t, "audit", func(t *testing.T, d *cli.Dir, _ string) {
		plan := strings.Join(strings.Fields(d.Must("plan", "-var", "templates="+modes.JSON(), "-var", "kubernetes_version=1.32")), " ")
		testkit.Contains(t, plan, "TEMPLATE TARGET SEVERITY CODE MESSAGE", "audit-al2 al2 error kubelet-flag-unknown", "audit-al2 al2 warning target-ended",
			"audit-bare al2023 error rewritten", "audit-broken al2023 error unreadable", "audit-empty al2023 ok", "audit-toml bottlerocket error key-unknown",
			"audit-utf16 al2023 error rewritten", "base al2023 ok", "without changing any real infrastructure", "!hunter2")
		plan = strings.Join(strings.Fields(d.Must("plan", "-var", `templates={audit-al2="self"}`, "-var", `targets={audit-al2="al2023"}`)), " ")
		testkit.Contains(t, plan, "audit-al2 al2023 error existing-bootstrap")
	})
}

func TestNextVersionExample(t *testing.T) {
	t.Parallel()
	inExample(t, "next-version", func(t *testing.T, d *cli.Dir, _ string) {
		d.Must("apply", "-auto-approve")
		expect(t, d.Output("today").Get, "{web: true, legacy: true}")
		testkit.Contains(t, d.Output("refused_by_next_version").JSON(), `["legacy: kubelet.flags[0]: `, "pod-infra-container-image", "!web")
	})
}

func TestValidationExample(t *testing.T) {
	t.Parallel()
	inExample(t, "validation", func(t *testing.T, d *cli.Dir, _ string) {
		testkit.Contains(t, d.Fail("plan", "-var", "node={kubelet={max_pod=5}}"), "Invalid value for variable", `Did you mean "max_pods"?`)
	})
}

func TestFromAL2Example(t *testing.T) {
	t.Parallel()
	inExample(t, "from-al2", func(t *testing.T, d *cli.Dir, _ string) {
		d.Must("apply", "-auto-approve")
		equal(t, "what is left", d.Output("left_to_do").JSON(), `["user_data (line 3): the command yum"]`)
		testkit.Contains(t, d.Output("user_data").Get("al2023").Text, "maxPods: 58", "example.com/pool=batch", "example.com/batch:NoSchedule", "net.core.somaxconn")
		testkit.Contains(t, d.Output("user_data").Get("bottlerocket").Text, "net.core.somaxconn", "max-pods = 58", "example.com/pool", "example.com/batch")
		d.Write("userdata.sh", "#!/bin/bash\n/etc/eks/bootstrap.sh prod --kubelet-extra-args --sync-frequency=5s\n")
		d.Must("apply", "-auto-approve")
		testkit.Contains(t, d.Output("refused").JSON(), `"al2023":[]`, "kubelet.sync_frequency")
		equal(t, "what renders", strings.Join(d.Output("user_data").Keys(), " "), "al2023")
	})
}

func TestKarpenterExample(t *testing.T) {
	t.Parallel()
	inExample(t, "consumers/karpenter", func(t *testing.T, d *cli.Dir, source string) {
		d.Must("apply", "-auto-approve")
		class, pool := testkit.YAML(t, d.Output("ec2_node_class").Text).Get("spec"), testkit.YAML(t, d.Output("node_pool").Text).Get("spec", "template")
		expect(t, class.Get, "{kubelet: {maxPods: 58, kubeReserved: {memory: 893Mi}}}")
		testkit.Contains(t, class.Get("userData").Text, "registryPullQPS: 20", "mirror.example.com")
		expect(t, pool.Get, "{metadata/labels: {example.com/pool: batch}, spec/taints: [{key: example.com/batch, effect: NoSchedule}]}")
		expect(t, pool.Get, "spec/startupTaints: [{key: ebs.csi.aws.com/agent-not-ready, effect: NoExecute}]")
		equal(t, "Karpenter's refusal", askKarpenter(t, "al2023", class, pool).Get("refusal").Text, "")

		// With no labels or taints the pool must be one that never had any.
		d.Write("main.tf", regexp.MustCompile(`(?m)^ +(labels +=|\{ key = ).*\n`).ReplaceAllString(source, ""))
		d.Must("apply", "-auto-approve")
		bare := testkit.YAML(t, d.Output("node_pool").Text).Get("spec", "template")
		before := value.Value{}.Replace(pool.Get("spec", "nodeClassRef"), "spec", "nodeClassRef")
		equal(t, "the hash", askKarpenter(t, "al2023", class, bare).Get("node_pool_hash").Text, askKarpenter(t, "al2023", class, before).Get("node_pool_hash").Text)
	})
}

func TestRecipes(t *testing.T) {
	t.Parallel()
	for name, want := range map[string][]string{
		"gpu":               {"AL2023_x86_64_NVIDIA", "RLIMIT_MEMLOCK", "nvidia.com/gpu:NoSchedule", "time-slicing"},
		"ipv6":              {"fd30:1c53:5f8a::/108", "maxPodsExpression"},
		"prefix-delegation": {"1465Mi", "maxPods: 110"},
		"baseline":          {"podPidsLimit", "pod-pids-limit = 4096", "kubeadm.k8s.io"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, source := example(t, "tofu", sandbox.Root()+"/examples/recipes/"+name)
			d.Write("main.tf", strings.ReplaceAll(source, "::userdata(", "::userdata({ strict = true }, "))
			d.Must("apply", "-auto-approve")
			testkit.Contains(t, d.Must("output"), want...)
			if name == "baseline" {
				d.Write("main.tf", strings.Replace(source, `kubeadm = { role = "init" }`, `kubeadm = { role = "init" }, kubelet = { read_only_port = 10255 }`, 1))
				testkit.Contains(t, d.Fail("test"), "has its read-only port open")
			}
		})
	}
}

func TestExplainGivesAReadableDiff(t *testing.T) {
	t.Parallel()
	inExample(t, "functions/explain", func(t *testing.T, d *cli.Dir, source string) {
		d.Must("apply", "-auto-approve")
		d.Write("function.tf", strings.NewReplacer("750Mi", "1Gi", `"1.34"`, `"1.35"`).Replace(source))
		plan := strings.Join(strings.Fields(d.Must("plan")), " ")
		testkit.Contains(t, plan, `~ value = "750Mi" -> "1Gi"`, `~ "kubelet.fail_cgroup_v1" = { ~ value = false -> true`)
	})
}
