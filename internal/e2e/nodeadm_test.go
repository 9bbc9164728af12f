//go:build linux

package e2e_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	specs "github.com/opencontainers/runtime-spec/specs-go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	cri "k8s.io/cri-api/pkg/apis/runtime/v1"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/nodeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

const (
	nodeConfigHead = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"
	// nativeSnapshotter lets containerd live in a user namespace.
	nativeSnapshotter = "runtime: {snapshotter: native}"
)

// renderDespite requires that the plan of an AL2023 node reports one problem, and renders it with that check off.
func renderDespite(t *testing.T, problem string, layers ...string) string {
	t.Helper()
	layers = append([]string{al2023}, layers...)
	testkit.Expect(t, testkit.Build(t, layers...), problem)
	code, _, _ := strings.Cut(problem, " ")
	return renderClean(t, append(layers, "ignore_checks: ["+code+"]")...)
}

// renderClean requires that the plan of an AL2023 node reports nothing.
func renderClean(t *testing.T, layers ...string) string {
	t.Helper()
	result := testkit.Build(t, append([]string{al2023}, layers...)...)
	testkit.Expect(t, result)
	return testkit.Outputs(t, result).Get("rendered").Text
}

// bootAL2023 runs nodeadm, cloud-init and nodeadm again, up to the start of containerd. An error is one that nodeadm exits on.
func bootAL2023(t *testing.T, release machine.Containerd, instance nodeadm.Instance, userData string) (*machine.Machine, error) {
	t.Helper()
	m, n := machine.New(t, "al2023", machine.Options{Containerd: release}), nodeadm.Read(t, userData)
	n.Instance = instance
	m.Record("update-ca-trust")
	if err := n.Configure(t, m, 34); err != nil {
		return m, err
	}
	if hasWork := strings.Contains(userData, "Content-Type: text/"); hasWork {
		if errors := m.CloudInit(userData); errors != nil {
			t.Fatalf("cloud-init reports %v", errors)
		}
	}
	return m, n.Run(t, m, 34)
}

func mustBootAL2023(t *testing.T, release machine.Containerd, instance nodeadm.Instance, userData string) *machine.Machine {
	t.Helper()
	m, err := bootAL2023(t, release, instance, userData)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// servesCRI starts containerd, and reports whether its CRI plugin has loaded.
func servesCRI(t *testing.T, m *machine.Machine) bool {
	t.Helper()
	m.Run("systemctl restart containerd")
	client, code := cri.NewRuntimeServiceClient(m.DialCRI()), codes.Unknown
	testkit.Eventually(t, "containerd's answer", func() bool {
		_, err := client.Status(t.Context(), &cri.StatusRequest{})
		code = status.Code(err)
		return code == codes.OK || code == codes.Unimplemented
	})
	return code == codes.OK
}

var stackLimits = regexp.MustCompile(`Max stack size +(\S+) +(\S+)`)

// stackLimitsInContainer has runc start a container from the node's spec, less what a user namespace cannot have.
func stackLimitsInContainer(t *testing.T, m *machine.Machine) []string {
	t.Helper()
	var spec specs.Spec
	if err := json.Unmarshal([]byte(m.Read(nodeadm.SpecFile)), &spec); err != nil {
		t.Fatal(err)
	}
	spec.Process.Args, spec.Linux.Resources = []string{"/busybox", "cat", "/proc/self/limits"}, nil
	spec.Process.Rlimits = slices.DeleteFunc(spec.Process.Rlimits, func(limit specs.POSIXRlimit) bool { return limit.Type != "RLIMIT_STACK" })
	spec.Mounts = slices.DeleteFunc(spec.Mounts, func(mount specs.Mount) bool { return mount.Destination == "/dev/pts" })
	text, err := json.Marshal(spec)
	if err != nil {
		t.Fatal(err)
	}
	m.Write("/run/bundle/config.json", string(text))
	limits := m.Run("cd /run/bundle; mkdir rootfs; cp " + sandbox.Tool(t, "debian", "bin/busybox") + " rootfs; runc --rootless=true run --no-new-keyring limits")
	return stackLimits.FindStringSubmatch(limits)[1:]
}

func existingStackLimit(number string) string {
	return testkit.Text("existing_user_data", nodeConfigHead+"spec: {containerd: {baseRuntimeSpec: {process: {rlimits: [{type: RLIMIT_STACK, soft: 8388608, hard: "+number+"}]}}}}\n")
}

func TestNodeadmGivesAContainerNoLimit(t *testing.T) {
	t.Parallel()
	m := mustBootAL2023(t, machine.Containerd22, nodeadm.Instance{}, renderClean(t, nativeSnapshotter, "runtime: {rlimit: [{name: stack, soft: -1, hard: -1}]}"))
	testkit.Equal(t, "the CRI plugin loads", servesCRI(t, m), true)
	testkit.Equal(t, "the limits", stackLimitsInContainer(t, m), []string{"unlimited", "unlimited"})
}

func TestNodeadmRoundsLargeNumbers(t *testing.T) {
	t.Parallel()
	finite := mustBootAL2023(t, machine.Containerd22, nodeadm.Instance{}, renderDespite(t, "host-trap finite", existingStackLimit("9223372036854775807")))
	testkit.Equal(t, "the limits", stackLimitsInContainer(t, finite), []string{"8388608", "9223372036854776000"})

	tooLarge := renderDespite(t, "runtime-combination 18446744073709552000", nativeSnapshotter, existingStackLimit("18446744073709551615"))
	m := mustBootAL2023(t, machine.Containerd17, nodeadm.Instance{}, tooLarge)
	testkit.Equal(t, "the CRI plugin loads", servesCRI(t, m), false)
	testkit.Contains(t, m.Read("/var/log/containerd.log"), "18446744073709552000")

	pids := renderDespite(t, "kubelet-value rounds", "kubelet: {pod_pids_limit: 9223372036854775807}")
	testkit.Contains(t, oracle.Ask(t, nodeadm.Read(t, pids).Kubelet(t, 34)).Refusal, "podPidsLimit")
}

func TestNodeadmHasNoRuncOnAGPUImage(t *testing.T) {
	t.Parallel()
	const runc = "runtime: {default_handler: runc}"
	gpu := nodeadm.Instance{HasNVIDIA: true}
	unstated := mustBootAL2023(t, machine.Containerd17, gpu, renderDespite(t, "host-trap GPU", nativeSnapshotter, runc))
	testkit.Equal(t, "the CRI plugin loads without ami_type", servesCRI(t, unstated), false)
	testkit.Contains(t, unstated.Read("/var/log/containerd.log"), "default_runtime_name")
	for _, release := range []machine.Containerd{machine.Containerd17, machine.Containerd22} {
		stated := mustBootAL2023(t, release, gpu, renderClean(t, nativeSnapshotter, runc, "ami_type: AL2023_x86_64_NVIDIA"))
		testkit.Equal(t, "the CRI plugin loads with ami_type", servesCRI(t, stated), true)
	}
}

func TestNodeadmWritesItsFilesAgainForAnEmptyValue(t *testing.T) {
	t.Parallel()
	const own = "version = 3\n[plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc.options]\nSystemdCgroup = true\n"
	file := "{runtime: {containerd_version: 2.2}, file: [{path: /etc/containerd/config.toml, content: " + testkit.Quote(own) + "}]}"
	typed := renderClean(t, file, "al2023: {network: {nameservers: [10.0.0.2], domains: []}}")
	equal(t, "the config", mustBootAL2023(t, machine.Containerd22, nodeadm.Instance{}, typed).Read(nodeadm.ConfigFile), own)

	existing := renderDespite(t, "overwritten second time", file, testkit.Text("existing_user_data", nodeConfigHead+"spec: {instance: {network: {domains: []}}}\n"))
	testkit.Contains(t, mustBootAL2023(t, machine.Containerd22, nodeadm.Instance{}, existing).Read(nodeadm.ConfigFile), "pinned_images")
}

func TestNodeadmMountsTheDisksAfterCloudInit(t *testing.T) {
	t.Parallel()
	userData := renderDespite(t, "setting-lost hides", "{al2023: {local_storage: {strategy: RAID0}}, file: [{path: /mnt/k8s-disks/0/a, content: a}, {path: /mnt/k8s-disks/b, content: b}]}")
	m := mustBootAL2023(t, machine.Containerd22, nodeadm.Instance{LocalDisks: 2}, userData)
	equal(t, "the file beside the array", m.Read("/mnt/k8s-disks/b"), "b")
	if _, err := os.Stat(m.Path("/mnt/k8s-disks/0/a")); err == nil {
		t.Error("the file under the array can be seen")
	}
	raid10 := renderDespite(t, "host-trap four", "al2023: {local_storage: {strategy: RAID10}}")
	for disks, boots := range map[int]bool{0: true, 3: false, 4: true} {
		if _, err := bootAL2023(t, machine.Containerd22, nodeadm.Instance{LocalDisks: disks}, raid10); (err == nil) != boots {
			t.Errorf("with %d disks the error is %v", disks, err)
		}
	}
}

func TestNodeadmCallsEC2BeforeTheCAIsThere(t *testing.T) {
	t.Parallel()
	behindProxy := "{proxy: {https: 'http://proxy.test:3128'}, trusted_cas: [" + testkit.Quote(testkit.NewCA(t).Cert) + "]}"
	for userData, boots := range map[string]bool{
		renderDespite(t, "proxy-bypass nodeadm", behindProxy):                              false,
		renderClean(t, behindProxy, "proxy: {no_proxy: [ec2.us-west-2.amazonaws.com]}"):    true,
		renderClean(t, behindProxy, "al2023: {feature_gates: {InstanceIdNodeName: true}}"): true,
	} {
		n := nodeadm.Read(t, userData)
		n.Instance.ProxySigns = true
		if err := n.Configure(t, machine.New(t, "proxy", machine.Options{Containerd: machine.Containerd22}), 34); (err == nil) != boots {
			t.Errorf("the error is %v for:\n%s", err, userData)
		}
	}
}

func TestNodeadmsSOCIHasNoneOfContainerdsLogins(t *testing.T) {
	t.Parallel()
	const (
		login  = "runtime: {registry_auth: [{registry: registry.test, username: u, password: not-a-real-one}]}"
		soci   = "al2023: {feature_gates: {FastImagePull: true}}"
		docker = `file: [{path: /root/.docker/config.json, mode: "0600", content: '{"auths": {"registry.test": {"auth": "dTpw"}}}'}]`
	)
	for userData, hasLogin := range map[string]bool{
		renderClean(t, login): true,
		renderDespite(t, "setting-lost FastImagePull", login, soci): false,
		renderClean(t, login, soci, docker):                         true,
	} {
		m := mustBootAL2023(t, machine.Containerd22, nodeadm.Instance{}, userData)
		if nodeadm.Read(t, userData).LayersHaveLogin(t, m, "registry.test") != hasLogin {
			t.Errorf("that the layers have a login is not %v for:\n%s", hasLogin, userData)
		}
	}
}
