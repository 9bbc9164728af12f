//go:build linux

package e2e_test

import (
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// sandboxed is what a kubelet needs in a user namespace, where no module can be loaded.
const sandboxed = unprepared + sandboxedKubelet

const sandboxedKubelet = `
kubernetes_version: 1.34.3
kubelet:
  feature_gates: {KubeletInUserNamespace: true}
  cgroup_driver: cgroupfs
  cgroups_per_qos: false
  extra_config: {enforceNodeAllocatable: []}
  fail_swap_on: false
  make_iptables_util_chains: false
  local_storage_capacity_isolation: false
`

// The preflight checks want systemd and a registry; TestKubeadmPreflight has the part that is about ports.
const (
	initNode = `{target: kubeadm, kubeadm: {role: init, token: abcdef.0123456789abcdef, token_ttl: "0", extra_config: [
  {kind: InitConfiguration, skipPhases: [preflight, addon/coredns]}, {kind: ClusterConfiguration, imageRepository: "127.0.0.1:5000"}]}}`
	joinNode = `{target: kubeadm, kubeadm: {role: worker, token: abcdef.0123456789abcdef, token_ttl: "0", extra_config: {kind: JoinConfiguration, skipPhases: [preflight]}}}`
)

func addAddress(t *testing.T, address string) {
	t.Helper()
	testkit.Output(t, exec.Command("ip", "address", "replace", address+"/32", "dev", "lo"))
}

// bootAll runs cloud-init on every machine at once, as one apply would.
func bootAll(t *testing.T, machines []*machine.Machine, outputs []value.Value) {
	t.Helper()
	var wg sync.WaitGroup
	for i, m := range machines {
		m.StartContainerd()
		wg.Go(func() {
			if errors := m.CloudInit(stored(outputs[i])); errors != nil {
				t.Errorf("cloud-init on %s reports %v", m.Name, errors)
			}
		})
	}
	done := make(chan struct{})
	go func() { wg.Wait(); close(done) }()
	testkit.Eventually(t, "cloud-init", func() bool {
		select {
		case <-done:
			return true
		default:
			return t.Failed()
		}
	})
	if t.Failed() {
		t.FailNow()
	}
}

// expectNode waits until a Node is Ready, and compares it and its kubelet's /configz.
func expectNode(t *testing.T, plane *machine.Machine, name, wantNode, wantConfig string, wantTaints ...string) {
	t.Helper()
	var node value.Value
	var taints []string
	testkit.Eventually(t, name+" to be Ready", func() bool {
		out, err := plane.Command("kubectl get node -o json " + name).Output()
		if err != nil {
			return false
		}
		node, taints = testkit.JSON(t, string(out)), nil
		for _, taint := range node.Get("spec", "taints").Items {
			if key := taint.Get("key").Text; !strings.HasPrefix(key, "node.kubernetes.io/") {
				taints = append(taints, key+":"+taint.Get("effect").Text)
			}
		}
		return slices.ContainsFunc(node.Get("status", "conditions").Items, func(c value.Value) bool { return c.Get("type").Text == "Ready" && c.Get("status").Text == "True" })
	})
	expect(t, node.Get, wantNode)
	slices.Sort(taints)
	if !slices.Equal(taints, wantTaints) {
		t.Errorf("%s has the taints %v, not %v", name, taints, wantTaints)
	}
	expect(t, testkit.JSON(t, plane.Run("kubectl get --raw /api/v1/nodes/"+name+"/proxy/configz")).Get("kubeletconfig").Get, wantConfig)
}

// probes lists the URL of every probe in a static pod's manifest.
func probes(t *testing.T, manifest string) []string {
	t.Helper()
	var urls []string
	container := testkit.YAML(t, manifest).Get("spec", "containers").Items[0]
	for _, name := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		if probe := container.Get(name, "httpGet"); probe.MayBeSet() {
			port := probe.Get("port")
			if port.Kind == value.String {
				port = container.Get("ports").Items[0].Get("containerPort")
			}
			urls = append(urls, strings.ToLower(probe.Get("scheme").Text)+"://"+net.JoinHostPort(probe.Get("host").Text, port.Text)+probe.Get("path").Text)
		}
	}
	if len(urls) < 2 {
		t.Fatalf("too few probes in:\n%s", manifest)
	}
	return urls
}

var staticPods = []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"}

func expectProbesAnswer(t *testing.T, m *machine.Machine) {
	t.Helper()
	for _, pod := range staticPods {
		for _, url := range probes(t, m.Read("/etc/kubernetes/manifests/"+pod+".yaml")) {
			// conda-forge's etcd is 3.4, which has only the older path.
			if pod == "etcd" {
				url = url[:strings.LastIndexByte(url, '/')] + "/health"
			}
			testkit.Eventually(t, url, func() bool { return m.Command("curl --fail --silent --insecure "+url).Run() == nil })
		}
	}
}

func controlPlanePorts(first int) string {
	return fmt.Sprintf("{ports: {api_server: %d, etcd: %d, etcd_peer: %d, etcd_metrics: %d, controller_manager: %d, scheduler: %d, kubelet: %d}, kubelet: {healthz_port: %d}}",
		first+1, first+2, first+3, first+4, first+5, first+6, first+7, first+8)
}

func TestKubeadmTwoClustersAndAWorker(t *testing.T) {
	addAddress(t, "192.0.2.10")
	ca := testkit.NewCA(t)
	at := "{cluster: {endpoint: 192.0.2.10}, kubeadm: {advertise_address: 192.0.2.10}}"
	trusts := "cluster: {certificate_authority: " + testkit.Quote(ca.Cert) + "}"
	outputs := cli.Render(t, "tofu", "nodeconfig_userdata",
		config(t, sandboxed, initNode, at, trusts, controlPlanePorts(21000), `{gzip: true, labels: {tenant: a}, taint: [{key: tenant, effect: NoSchedule}],
  kubelet: {max_pods: 42, eviction_hard: {memory.available: 150Mi}}, kubeadm: {node_name: a, pki: {ca_key: `+testkit.Quote(ca.Key)+`}},
  script: [{content: "test -e /etc/kubernetes/kubelet.conf && echo after >>/run/order", phase: after_kubelet}, {content: echo before >>/run/order}]}`),
		config(t, sandboxed, initNode, at, controlPlanePorts(22000), "{labels: {tenant: b}, kubelet: {extra_config: {evictionHard: {}}}, kubeadm: {control_plane_taint: false}}"),
		config(t, sandboxed, joinNode, at, trusts, "{ports: {api_server: 21001, kubelet: 21017}, kubelet: {healthz_port: 21018, pod_pids_limit: 999}, labels: {pool: gpu}, taint: [{key: gpu, effect: NoExecute}]}"))
	var machines []*machine.Machine
	for _, name := range []string{"a", "b", "w"} {
		machines = append(machines, machine.New(t, name, machine.Options{}))
	}
	bootAll(t, machines, outputs)
	a, b := machines[0], machines[1]
	const port = "status/daemonEndpoints/kubeletEndpoint/Port"
	expectNode(t, a, "a", "{metadata/labels/tenant: a, "+port+": 21007}",
		"{maxPods: 42, healthzPort: 21008, evictionHard/memory.available: 150Mi, evictionHard/nodefs.available: 10%}", "node-role.kubernetes.io/control-plane:NoSchedule", "tenant:NoSchedule")
	expectNode(t, b, "b", "{metadata/labels/tenant: b, "+port+": 22007}", "{maxPods: 110, evictionHard: null}")
	// The worker has its own settings, and none of the init node's.
	expectNode(t, a, "w", "{metadata/labels/pool: gpu, metadata/labels/tenant: null, "+port+": 21017}", "{podPidsLimit: 999, maxPods: 110, evictionHard/memory.available: 100Mi}", "gpu:NoExecute")
	equal(t, "the order", a.Read("/run/order"), "before\nafter\n")
	for i, m := range machines[:2] {
		expectProbesAnswer(t, m)
		listening := m.Run("ss -Hltn")
		for _, l := range outputs[i].Get("listening_ports").Items {
			if !strings.Contains(l.Get("purpose").Text, "kube-proxy") {
				testkit.Contains(t, listening, ":"+l.Get("port").Text+" ")
			}
		}
		testkit.Contains(t, m.Read("/var/log/nodeconfig.log"), "running kubeadm init", "!0123456789abcdef")
	}
	a.Run("bash /var/lib/nodeconfig/bootstrap.sh")
	equal(t, "the order after a second run", a.Read("/run/order"), "before\nafter\n")

	rebuilt := machine.New(t, "a", machine.Options{})
	if rebuilt.CloudInit(stored(outputs[0])) == nil {
		t.Error("cloud-init reports no error on a rebuilt init node")
	}
	testkit.Contains(t, rebuilt.Read("/var/log/nodeconfig.log"), "A cluster already answers at 192.0.2.10:21001", "FAILED", "!running kubeadm")
}

func TestKubeadmSecondControlPlane(t *testing.T) {
	testkit.WriteFile(t, "/proc/sys/net/ipv4/ip_forward", "1")
	defer testkit.WriteFile(t, "/proc/sys/net/ipv4/ip_forward", "0")
	pki := map[string]string{"service_account_key": testkit.NewCA(t).Key}
	for _, name := range []string{"ca", "front_proxy_ca", "etcd_ca"} {
		ca := testkit.NewCA(t)
		pki[name+"_cert"], pki[name+"_key"] = ca.Cert, ca.Key
	}
	shared := "{cluster: {endpoint: 198.51.100.100}, ports: {api_server: 16443, scheduler: 11259, etcd_metrics: 12381}, kubeadm: {pki: " + value.StringMap(pki).JSON() + "}}"
	outputs := cli.Render(t, "tofu", "nodeconfig_userdata",
		config(t, sandboxed, initNode, shared),
		config(t, sandboxed, joinNode, shared, "{kubeadm: {role: control_plane}, ports: {controller_manager: 11257}, taint: [{key: a, effect: NoSchedule}]}"))
	first, second := machine.New(t, "first", machine.Options{OwnNetwork: true}), machine.New(t, "second", machine.Options{OwnNetwork: true})
	first.Link("198.51.100")
	second.Link("203.0.113")
	bootAll(t, []*machine.Machine{first, second}, outputs)
	expectNode(t, first, "second", "{}", "{}", "a:NoSchedule", "node-role.kubernetes.io/control-plane:NoSchedule")
	expectProbesAnswer(t, second)
	testkit.Contains(t, second.Read("/etc/kubernetes/manifests/kube-apiserver.yaml"), "--secure-port=16443", "!: 6443")
}

// movedPorts has the port that controlPlanePorts(21000) gives the probes of each of staticPods.
var movedPorts = []string{"21004", "21001", "21005", "21006"}

func expectProbesMoved(t *testing.T, manifestOf func(pod string) string) {
	t.Helper()
	for i, pod := range staticPods {
		manifest := manifestOf(pod)
		testkit.Contains(t, manifest, "command:", movedPorts[i]+"\n", "image:")
		for _, url := range probes(t, manifest) {
			testkit.Contains(t, url, ":"+movedPorts[i]+"/")
		}
	}
}

// makeManifests runs the phases that write the static pods, which an upgrade runs too, on a node's files.
func makeManifests(t *testing.T, minor int, root string) (manifestOf func(pod string) string) {
	t.Helper()
	for _, phase := range [][2]string{{"control-plane", "all"}, {"etcd", "local"}} {
		testkit.Output(t, exec.Command(oracle.Binary(t, minor, "kubeadm"), "--rootfs", root, "init", "phase", phase[0], phase[1], "--config", "/var/lib/nodeconfig/kubeadm.yaml"))
	}
	return func(pod string) string { return testkit.ReadFile(t, root+"/etc/kubernetes/manifests/"+pod+".yaml") }
}

// Each kubeadm must take the config, and give every probe the port of its flag.
func TestKubeadmOfEveryVersion(t *testing.T) {
	t.Parallel()
	for _, minor := range oracle.Minors {
		version, kubeadm := fmt.Sprintf("kubernetes_version: 1.%d.0", minor), oracle.Binary(t, minor, "kubeadm")
		common := "{cluster: {endpoint: cp.test}, labels: {a: b}, taint: [{key: a, effect: NoSchedule}], kubeadm: {node_name: a, advertise_address: 192.0.2.10}}"
		join := "{kubeadm: {unsafe_skip_ca_verification: true}}"
		for i, layers := range [][]string{
			{initNode, controlPlanePorts(21000), "{kubelet: null, kubeadm: {cert_sans: [a.test], api_server_extra_args: {v: 2}, patches: {kube-apiserver.yaml: {metadata: {labels: {a: b}}}}}}"},
			{joinNode, join}, {joinNode, join, "kubeadm: {role: control_plane, certificate_key: '" + strings.Repeat("1", 64) + "'}"},
		} {
			out, root := testkit.Outputs(t, testkit.Build(t, append(layers, version, common)...)), t.TempDir()
			for name, content := range out.Get("kubeadm_files").Fields {
				testkit.WriteFile(t, root+name, content.Text)
			}
			testkit.Output(t, exec.Command(kubeadm, "config", "validate", "--config", root+"/var/lib/nodeconfig/kubeadm.yaml"))
			if i == 0 {
				expectProbesMoved(t, makeManifests(t, minor, root))
			}
		}
	}
}

func TestKubeadmPreflight(t *testing.T) {
	t.Parallel()
	out := render(t, "tofu", sandboxed, initNode, controlPlanePorts(21000), "{kubeadm: {extra_config: {kind: ClusterConfiguration, imageRepository: '127.0.0.1:5000'}}}")
	m := machine.New(t, "preflight", machine.Options{OwnNetwork: true})
	m.Link("10.9.9")
	m.Write("/kubeadm.yaml", out.Get("kubeadm_config").Text)
	m.Write("/hold.py", "import socket, subprocess, sys\nheld = [socket.create_server(('', p)) for p in (6443, 2379, 2380, 10250, 10257, 10259)]\nsubprocess.run(sys.argv[1:])\n")
	log := m.Run("/usr/bin/python3 /hold.py kubeadm init phase preflight --config /kubeadm.yaml 2>&1")
	testkit.Contains(t, log, "WARNING Port-10259", "WARNING Port-10257", "WARNING Port-10250", "WARNING Port-2379", "WARNING Port-2380", "!ERROR Port")
}

func TestKubeadmStopsAtAFailingStep(t *testing.T) {
	t.Parallel()
	m := machine.New(t, "failing", machine.Options{})
	m.Record("kubeadm", "sysctl", "update-ca-certificates")
	out := render(t, "tofu", sandboxed, initNode, "{sysctls: {vm.swappiness: 1}, trusted_cas: ["+testkit.Quote(testkit.NewCA(t).Cert)+"], script: [{name: broken, content: 'echo why; exit 3'}]}")
	if m.CloudInit(stored(out)) == nil {
		t.Error("cloud-init reports no error")
	}
	testkit.Contains(t, m.Read("/var/log/nodeconfig.log"), "why", "FAILED: running /var/lib/nodeconfig/before_kubelet/001-broken")
	testkit.Contains(t, m.Read("/var/log/calls"), "update-ca-certificates", "sysctl -p", "!kubeadm")
}

func TestKubeadmKeepsAnExistingCall(t *testing.T) {
	t.Parallel()
	const (
		theirs = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nclusterName: theirs\n"
		first  = "echo first >>/run/order"
		call   = "kubeadm init --config /run/k.yaml"
		script = "#!/bin/bash\nset -euo pipefail\ncat >/run/k.yaml <<E\n" + theirs + "E\n"
	)
	config := "#cloud-config\nwrite_files: [{path: /run/k.yaml, content: " + testkit.Quote(theirs) + "}]\n"
	for name, existing := range map[string]string{
		"runcmd":   config + "runcmd: [" + first + ", " + call + "]\n",
		"and":      config + "runcmd: [" + first + " && " + call + " | cat]\n",
		"or":       script + first + "\ntrue || " + call + "\nfalse || " + call + "\n",
		"function": script + "again() { for i in 1 2; do \"$@\" && return; done; }\nmain() { again " + first + "; again " + call + "; }\nmain\n",
	} {
		m := machine.New(t, name, machine.Options{})
		m.Record("kubectl")
		m.Write("/usr/local/bin/kubeadm", "#!/bin/bash\necho kubeadm >>/run/order\ncp \"$3\" /run/seen.yaml\nmkdir -p /etc/kubernetes\ntouch /etc/kubernetes/kubelet.conf\n")
		out := render(t, "tofu", "{target: kubeadm, kubernetes_version: 1.34.3, labels: {a: b}, script: [{content: echo before >>/run/order}, {content: echo after >>/run/order, phase: after_kubelet}]}",
			testkit.Text("existing_user_data", existing))
		if errors := m.CloudInit(stored(out)); errors != nil {
			t.Errorf("%s: cloud-init reports %v", name, errors)
		}
		equal(t, "the order in "+name, m.Read("/run/order"), "first\nbefore\nkubeadm\nafter\n")
		testkit.Contains(t, m.Read("/run/seen.yaml"), "a=b", "theirs")
	}
}

// These scripts are put together from pieces, none of which can be linted alone. To save room the fetch leaves out
// quotes around names that have no spaces.
func TestAssembledScriptsPassShellcheck(t *testing.T) {
	t.Parallel()
	const commands = `{runtime: {registry_auth: [{registry: a.test, username: u}], rlimit: [{name: nofile, soft: 2048, hard: 4096}]}, kubelet: {max_pods: 9},
  proxy: {https: "http://u:p@p.test"}, at_boot: {labels.a: echo, kubeadm.token: echo, 'runtime.registry_auth[0].password': echo}}`
	out := testkit.Outputs(t, testkit.Build(t, bareInit, commands))
	scripts := out.Get("kubeadm_files").Replace(out.Get("host_script"), "/var/lib/nodeconfig/host")
	for name, severity := range map[string]string{"bootstrap.sh": "style", "node/001": "style", "bin/kubeadm": "style", "runtime/001": "warning", "fetch/001": "warning", "host": "warning"} {
		script := testkit.WriteFile(t, t.TempDir()+"/script", scripts.Get("/var/lib/nodeconfig/"+name).Text)
		// The first two are about the file of settings, which is sourced.
		if out, err := exec.Command(sandbox.Tool(t, "lint", "bin", "shellcheck"), "--exclude=SC1090,SC1091", "--severity", severity, script).CombinedOutput(); err != nil {
			t.Errorf("%s: %v:\n%s", name, err, out)
		}
	}
}
