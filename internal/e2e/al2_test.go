//go:build linux

package e2e_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/images"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const al2 = "target: al2\nkubernetes_version: '1.32'\n"

func al2Machine(t *testing.T) *machine.Machine {
	t.Helper()
	m := machine.New(t, "al2", machine.Options{})
	images.AL2(m)
	return m
}

// unitDump is a unit's settings as real systemd reads them.
func unitDump(m *machine.Machine, unit string) string {
	return m.Run("SYSTEMD_LOG_LEVEL=debug systemd-analyze verify --man=no /etc/systemd/system/" + unit + ".service 2>&1")
}

func al2Kubelet(t *testing.T, m *machine.Machine) oracle.Start {
	t.Helper()
	extra := regexp.MustCompile(`Environment: KUBELET_EXTRA_ARGS=(.*)`).FindStringSubmatch(unitDump(m, "kubelet"))
	if extra == nil {
		t.Fatal("systemd dropped the kubelet's flags")
	}
	start := oracle.Start{Minor: 32, Config: m.Read("/etc/kubernetes/kubelet/kubelet-config.json"), Flags: strings.Fields(extra[1])}
	if i := slices.IndexFunc(start.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--config-dir=") }); i >= 0 {
		start.DropIn = m.Run("cat " + strings.TrimPrefix(start.Flags[i], "--config-dir=") + "/*.conf")
		start.Flags = slices.Delete(start.Flags, i, i+1)
	}
	return start
}

func checkParts(t *testing.T, out value.Value) {
	t.Helper()
	for _, part := range out.Get("parts").Items {
		shellcheck(t, part.Get("content").Text)
	}
}

func TestAL2SettingsSurviveTheBootstrapScript(t *testing.T) {
	t.Parallel()
	out := render(t, "terraform", al2, testkit.Cluster, runtimeSettings, `
labels: {a: b}
taint: [{key: gpu, effect: NoSchedule}]
proxy: {https: "http://u:p%25$x'@p.test:3128", no_proxy: ["*"]}
runtime: {rlimit: [{name: memlock, soft: 1024, hard: -1}]}
kubelet:
  max_pods: 58
  cluster_dns: [10.0.0.2]
  eviction_hard: {memory.available: 5%}
  kube_reserved: {memory: 1Gi}
  reserved_system_cpus: "0"
  resolv_conf: /etc/a%h$b
  volume_plugin_dir: "/opt/a 'b'"
  max_parallel_image_pulls: 3
file: [{path: /etc/text, content: `+awkward+`}]
script: [{content: echo after >>/run/order, phase: after_kubelet}, {content: echo before >>/run/order}]`)
	checkParts(t, out)
	m := al2Machine(t)
	if errors := m.CloudInit(stored(out)); errors != nil {
		t.Errorf("cloud-init reports %v", errors)
	}
	equal(t, "the order", m.Read("/run/order"), "before\nbootstrap\nafter\n")
	equal(t, "the file", m.Read("/etc/text"), testkit.Awkward)
	testkit.Contains(t, m.Read("/run/bootstrap-arguments"), "prod\n", "--apiserver-endpoint\nhttps://eks.example.com\n", "--service-ipv4-cidr\n172.20.0.0/16\n")
	expectKubelet(t, al2Kubelet(t, m), `
maxPods: 58
clusterDNS: [10.0.0.2]
evictionHard: {memory.available: 5%, nodefs.available: 10%, nodefs.inodesFree: 5%}
kubeReserved: {cpu: 70m, memory: 1Gi, ephemeral-storage: 1Gi}
reservedSystemCPUs: "0"
resolvConf: /etc/a%h$b
volumePluginDir: "/opt/a 'b'"
maxParallelImagePulls: 3
registerWithTaints: [{key: gpu, effect: NoSchedule}]`, "a: b")
	pods := expectRuntime(t, dump(t, machine.Containerd16, m.Read("/etc/containerd/config.toml")))
	expect(t, pods.Get, "containerd/runtimes/runc/options/SystemdCgroup: true")
	const variables = "/etc/systemd/system/containerd.service.d/zz-nodeconfig.conf.nodeconfig.env"
	testkit.Contains(t, m.Run("stat -c %a "+variables+"; cat "+variables), "600\n", `HTTPS_PROXY="http://u:p%25$x'@p.test:3128"`)
	testkit.Contains(t, unitDump(m, "containerd"), "EnvironmentFile: "+variables, "!p.test", "LimitMEMLOCK: 18446744073709551615", "LimitMEMLOCKSoft: 1024")
}

func TestAL2KeepsOneCall(t *testing.T) {
	t.Parallel()
	out := render(t, "tofu", al2, testkit.Text("existing_user_data", `#!/bin/bash
zone=$(basename /zones/a-1)
/etc/eks/bootstrap.sh prod \
  --kubelet-extra-args "--node-labels=zone=$zone --register-with-taints=theirs:NoSchedule --max-pods=20" 2>&1
echo last >>/run/order
`), `{overrides: [kubelet], kubelet: {max_pods: 30}, labels: {a: b}, taint: [{key: ours, effect: NoExecute}], script: [{content: echo before >>/run/order}]}`)
	checkParts(t, out)
	m := al2Machine(t)
	m.CloudInit(stored(out))
	equal(t, "the order", m.Read("/run/order"), "before\nbootstrap\nlast\n")
	expectKubelet(t, al2Kubelet(t, m), `{maxPods: 30, registerWithTaints: [{key: ours, effect: NoExecute}, {key: theirs, effect: NoSchedule}]}`, "{zone: a-1, a: b}")
}

func TestAL2UnderAnotherPartysCall(t *testing.T) {
	t.Parallel()
	settings := "{kubelet: {pods_per_core: 4, shutdown_grace_period: 1m}, taint: [{key: a, effect: NoSchedule}], ignore_checks: ['may-be-displaced:taint.a']}"
	for _, mode := range []string{"eks", "module"} {
		out := render(t, "terraform", al2, settings, "bootstrapped_by: "+mode)
		checkParts(t, out)
		m := al2Machine(t)
		m.Run(out.Get("parts").Items[0].Get("content").Text + "/etc/eks/bootstrap.sh prod " + out.Get("fragment").Text)
		expectKubelet(t, al2Kubelet(t, m), "{podsPerCore: 4, shutdownGracePeriod: 1m0s, registerWithTaints: [{key: a, effect: NoSchedule}]}", "{}")
	}
}

func TestTheWordsThatSystemdDropsAreWarnedOf(t *testing.T) {
	t.Parallel()
	m := al2Machine(t)
	const dropIn = "/etc/systemd/system/containerd.service.d/a.conf"
	for _, words := range []string{`A=a b`, `A=--a=1 --b=2`, `A=a 1B=b`, `A=a B=b`, `"A=a b"`, `A='a b'`, `"A=a \"b c d\""`, `"A=a\\" B=b`} {
		content := "[Service]\nEnvironment=" + words + "\n"
		m.Write(dropIn, content)
		isDropped := strings.Contains(unitDump(m, "containerd"), "Invalid environment assignment")
		findings := testkit.Build(t, al2, "file: [{path: "+dropIn+", content: "+testkit.Quote(content)+"}]").Findings().JSON()
		if isDropped != strings.Contains(findings, "not NAME=value") {
			t.Errorf("systemd drops a word of %s: %t, and the plan says %s", words, isDropped, findings)
		}
	}
}
