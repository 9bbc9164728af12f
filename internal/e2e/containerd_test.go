//go:build linux

package e2e_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	cri "k8s.io/cri-api/pkg/apis/runtime/v1"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/nodeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/registry"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var runtimeSettings = `
runtime:
  default_handler: crun
  handler: [{name: crun, binary: /usr/bin/crun}, {name: gvisor, type: io.containerd.runsc.v1}]
  sandbox_image: registry.test/pause:1
  snapshotter: native
  max_concurrent_downloads: 7
  discard_unpacked_layers: false
  max_container_log_line_size: -1
  enable_unprivileged_ports: false
  enable_unprivileged_icmp: true
  registry_auth: [{registry: registry.test, username: u, password: ` + awkward + `}]
  extra_config: "oom_score = -17\n[plugins.'io.containerd.cri.v1.runtime'.cni]\nmax_conf_num = 2"
`

// expectRuntime looks for runtimeSettings in what containerd makes of its config.
func expectRuntime(t *testing.T, dump string) value.Value {
	t.Helper()
	doc, err := toml.Parse(dump, 1)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, dump)
	}
	v2 := doc.Get("plugins", "io.containerd.grpc.v1.cri")
	images, pods := testkit.Merge(v2, v2.Get("containerd")), v2
	images.Put(v2.Get("sandbox_image"), "pinned_images", "sandbox")
	if doc.Get("version").Text != "2" {
		images, pods = doc.Get("plugins", "io.containerd.cri.v1.images"), doc.Get("plugins", "io.containerd.cri.v1.runtime")
	}
	expect(t, doc.Get, "oom_score: -17")
	expect(t, images.Get, `{pinned_images/sandbox: "registry.test/pause:1", snapshotter: native, max_concurrent_downloads: 7, discard_unpacked_layers: false,
  registry/configs/registry.test/auth/password: `+awkward+`}`)
	expect(t, pods.Get, `{containerd/default_runtime_name: crun, containerd/runtimes/crun/options/BinaryName: /usr/bin/crun,
  containerd/runtimes/crun/options/SystemdCgroup: true, containerd/runtimes/crun/runtime_type: io.containerd.runc.v2,
  containerd/runtimes/gvisor/runtime_type: io.containerd.runsc.v1, containerd/runtimes/runc/runtime_type: io.containerd.runc.v2,
  max_container_log_line_size: -1, enable_unprivileged_ports: false, enable_unprivileged_icmp: true, cni/max_conf_num: 2}`)
	return pods
}

func dump(t *testing.T, release machine.Containerd, config string) string {
	t.Helper()
	cmd := exec.Command(release.Binary(t), "--config", testkit.WriteFile(t, t.TempDir()+"/config.toml", config), "config", "dump")
	var log strings.Builder
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil || strings.Contains(log.String(), "unknown key") {
		t.Fatalf("containerd %s: %v\n%s\n%s", release, err, log.String(), config)
	}
	return string(out)
}

func TestContainerdLoadsAL2023Config(t *testing.T) {
	t.Parallel()
	one, two := machine.Containerd17, machine.Containerd22 // the images' own
	for version, releases := range map[string][]machine.Containerd{"null": {one, two}, "1": {one}, "2": {two}} {
		out := render(t, "terraform", al2023, runtimeSettings, "runtime: {containerd_version: "+version+"}")
		for _, release := range releases {
			m := al2023Machine(t, release, out)
			if errors := m.CloudInit(stored(out)); errors != nil {
				t.Fatalf("cloud-init reports %v", errors)
			}
			beforeStart(t, m, "containerd")
			pods := expectRuntime(t, dump(t, release, m.Read(nodeadm.ConfigFile)))
			expect(t, pods.Get, "containerd/runtimes/runc/options/SystemdCgroup: true")
		}
	}
}

func al2023Machine(t *testing.T, release machine.Containerd, out value.Value) *machine.Machine {
	t.Helper()
	m := machine.New(t, "al2023", machine.Options{Containerd: release})
	if err := nodeadm.Read(t, out.Get("rendered").Text).Configure(t, m, 34); err != nil {
		t.Fatal(err)
	}
	return m
}

// Everything that a real containerd prints of itself must pass as extra_config, and as a host's config.
func TestContainerdKeysAreKnown(t *testing.T) {
	t.Parallel()
	for _, release := range machine.Containerds {
		defaults := strings.Replace(testkit.Output(t, exec.Command(release.Binary(t), "config", "default")), "SystemdCgroup = false", "SystemdCgroup = true", 1)
		testkit.Expect(t, testkit.Build(t, al2023, fmt.Sprintf("runtime: {containerd_version: %d, extra_config: %s}", release.Major(), testkit.Quote(defaults)), "size_limit: 0"))
		script := "#!/bin/bash\ncat >/etc/containerd/config.toml <<'EOF'\n" + defaults + "\nEOF\n"
		testkit.Expect(t, testkit.Build(t, initNode, testkit.Text("existing_user_data", script),
			"{kubernetes_version: 1.34.3, runtime: {registry_mirror: [{registry: docker.io, endpoints: ['https://m.test']}]}}"))
	}
}

func TestContainerdPullsThroughMirror(t *testing.T) {
	t.Parallel()
	for _, release := range []machine.Containerd{machine.Containerd16, machine.Containerd22} {
		ca := testkit.NewCA(t)
		mirror := registry.Start(t, registry.Options{CA: &ca, Password: "p'\"$w"})
		out := render(t, "tofu", al2023, fmt.Sprintf(`
runtime:
  snapshotter: native
  registry_auth: [{registry: %[1]q, username: u, password: "p'\"$w"}]
  registry_mirror:
    - {registry: registry.test, endpoints: ["127.0.0.1:1", %[1]q], ca_pem: %[2]s}
    - {registry: "*", endpoints: ["https://%[1]s/v2/cache"], skip_verify: true, fallback: false}`, mirror.Address, testkit.Quote(ca.Cert)))
		m := al2023Machine(t, release, out)
		m.CloudInit(stored(out))
		if err := m.BeforeStart("containerd"); err != nil {
			t.Fatal(err)
		}
		m.Run("systemctl restart containerd")
		for image, want := range map[string]string{"registry.test/app:1": "/v2/app/manifests/1?ns=registry.test", "other.test/app:1": "/v2/cache/app/manifests/1?ns=other.test"} {
			pull(t, m, image)
			equal(t, "the mirror's first request", mirror.Asked()[0], want)
		}
	}
}

func pull(t *testing.T, m *machine.Machine, image string) {
	t.Helper()
	client := cri.NewImageServiceClient(m.DialCRI())
	var err error
	testkit.Eventually(t, "the CRI plugin", func() bool {
		_, err = client.PullImage(t.Context(), &cri.PullImageRequest{Image: &cri.ImageSpec{Image: image}})
		return err == nil || !strings.Contains(err.Error(), "not initialized")
	})
	if err != nil {
		t.Fatalf("containerd %s cannot pull %s: %v", m.Containerd, image, err)
	}
}

// On kubeadm the host's config is the user's own, and must keep what it has.
func TestContainerdConfigIsEditedInPlace(t *testing.T) {
	t.Parallel()
	out := render(t, "tofu", "{target: kubeadm, kubernetes_version: 1.34.3, kubeadm: {role: init}}", runtimeSettings)
	for _, release := range machine.Containerds {
		m := machine.New(t, "edit", machine.Options{Containerd: release})
		m.StartContainerd()
		m.Record("systemctl")
		writeFiles(m, out)
		m.Run("bash /var/lib/nodeconfig/bootstrap.sh before")
		pods := expectRuntime(t, dump(t, release, m.Read("/etc/containerd/config.toml")))
		expect(t, pods.Get, "restrict_oom_score_adj: true")
		testkit.Contains(t, m.Read("/var/log/calls"), "systemctl restart containerd")
	}
}

// The edit counts brackets to find the end of a list. One inside a string of the host's own must not count.
func TestContainerdEditKeepsABracketInTheHostsConfig(t *testing.T) {
	t.Parallel()
	const login = "\n[plugins.\"io.containerd.grpc.v1.cri\".registry.configs.\"a.test\".auth]\npassword = \"a[b\"\n"
	out := render(t, "tofu", "{target: kubeadm, kubernetes_version: 1.34.3, kubeadm: {role: init}}", "runtime: {registry_auth: [{registry: z.test, username: u, password: the-new-one}]}")
	for _, release := range machine.Containerds {
		m := machine.New(t, "bracket", machine.Options{Containerd: release})
		m.Write("/etc/containerd/config.toml", "version = 2\n"+login+"[plugins.\"io.containerd.grpc.v1.cri\".registry.configs.\"z.test\".auth]\npassword = \"the-old-one\"\n")
		m.Record("systemctl")
		writeFiles(m, out)
		m.Run("bash /var/lib/nodeconfig/bootstrap.sh before")
		testkit.Contains(t, dump(t, release, m.Read("/etc/containerd/config.toml")), "a[b", "z.test", "the-new-one", "!the-old-one")
	}
}
