//go:build linux

package e2e_test

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/rancher"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func startRancher(t *testing.T, config value.Value, args ...string) rancher.Node {
	t.Helper()
	rendered := testkit.Outputs(t, userdata.Build(config)).Get("rendered").Text
	n := rancher.Start(t, t.TempDir(), rendered, config.Get("kubernetes_version").Text, args...)
	if n.Refusal+n.Log != "" {
		t.Fatalf("the stand-in says %s%s, for:\n%s", n.Refusal, n.Log, rendered)
	}
	return n
}

const k3sServer = "{target: k3s, kubernetes_version: v1.34.7+k3s1, k3s: {role: init}}"

// existingFiles is a layer with a cloud-config that writes some files.
func existingFiles(files map[string]string) string {
	list := value.ListOf()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		list.Items = append(list.Items, value.StringMap(map[string]string{"path": name, "content": files[name]}))
	}
	return "existing_user_data: " + testkit.Quote("#cloud-config\nwrite_files: "+list.JSON())
}

func TestK3sMergesTheDropInOverEveryFile(t *testing.T) {
	existing := existingFiles(map[string]string{
		"/etc/rancher/k3s/config.yaml":          "node-name: a\ntls-san: a.test\nnode-ip: [192.0.2.1]\nkube-apiserver-arg: [v=2, enable-admission-plugins=AlwaysPullImages]\nkubelet-arg: [cpu-cfs-quota]\n",
		"/etc/rancher/k3s/config.yaml.d/zz.yml": "node-label: [a=1]\r\ndisable: traefik\r\n",
	})
	const typed = `
overrides: [k3s]
labels: {b: "0644", c: ""}
kubelet: {flags: [--v=3]}
k3s:
  node_name: "1e3"
  advertise_address: 192.0.2.2
  cert_sans: ["no"]
  extra_config: {write-kubeconfig-mode: "0640", disable: [servicelb], kube-apiserver-arg: [enable-admission-plugins=NodeRestriction]}`
	token := "a" + testkit.Awkward + "z"
	n := startRancher(t, testkit.Config(t, userdata.Schema(), k3sServer, existing, typed, "k3s: {token: "+testkit.Quote(token)+"}"), "server", "--node-label=d=1")
	want := testkit.YAML(t, `
cluster-init: ["true"]
disable: [traefik, servicelb]
kube-apiserver-arg: [enable-admission-plugins=NodeRestriction, v=2]
kubelet-arg: [cpu-cfs-quota, cpu-cfs-quota=true, v=3]
node-ip: [192.0.2.2]
node-label: [a=1, b=0644, c=, d=1]
node-name: ["1e3"]
tls-san: [a.test, "no"]
write-kubeconfig-mode: ["0640"]`).Replace(value.Strings(token), "token")
	if !value.Equal(n.Values, want) || !slices.Contains(n.KubeletFlags, "--v=3") {
		t.Errorf("k3s gets %s, not %s, and the kubelet %v", n.Values.JSON(), want.JSON(), n.KubeletFlags)
	}
}

func TestWharfieReadsWhatWasMeant(t *testing.T) {
	existing := existingFiles(map[string]string{"/etc/rancher/k3s/registries.yaml": `
mirrors:
  gcr.io: {endpoint: ["https://g.test"]}
  ghcr.io:
configs:
  g.test: {auth: {username: yes, password: 0123}}`})
	typed := `
runtime:
  registry_mirror:
    - {registry: docker.io, endpoints: ["m.test:5000/hub", "http://n.test"], fallback: false, skip_verify: true}
    - {registry: quay.io, endpoints: ["https://h.test/api"], override_path: true}
  registry_auth: [{registry: "m.test:5000", username: "no", password: ` + testkit.Quote(testkit.Awkward+"z") + `}]`
	alone := startRancher(t, testkit.Config(t, userdata.Schema(), k3sServer, existing), "server").Registries
	n := startRancher(t, testkit.Config(t, userdata.Schema(), k3sServer, existing, typed), "server")
	for registry, want := range map[string]string{
		"docker.io": "https://m.test:5000/hub/v2 http://n.test", "quay.io": "https://h.test/api https://quay.io", "gcr.io": "https://g.test https://gcr.io", "ghcr.io": "",
	} {
		if got := n.Registries.Get("mirrors", registry); got.IsNull() || strings.Join(got.Get("endpoint").Texts(), " ") != want {
			t.Errorf("the mirror of %s is %s", registry, got.JSON())
		}
	}
	own := n.Registries.Get("configs", "m.test:5000")
	if own.Get("auth", "username").Text != "no" || own.Get("auth", "password").Text != testkit.Awkward+"z" || !own.Get("tls", "insecure_skip_verify").IsTrue() {
		t.Errorf("the mirror has %s", own.JSON())
	}
	if before, after := alone.Get("configs", "g.test"), n.Registries.Get("configs", "g.test"); !value.Equal(before, after) {
		t.Errorf("the existing login was %s, and is %s", before.JSON(), after.JSON())
	}
}

func TestContainerdMergesK3sFiles(t *testing.T) {
	const handler = "handler: [{name: own, binary: '/opt/{{ own }}'}]"
	for _, c := range []struct {
		version, runtime, want string
		binary                 machine.Containerd
	}{
		{
			"v1.34.7+k3s1", handler + ", default_handler: own, max_concurrent_downloads: 7, snapshotter: native, enable_unprivileged_ports: false, rlimit: [{name: nofile, soft: 1024, hard: 4096}]", `
io.containerd.cri.v1.images: {max_concurrent_downloads: 7, snapshotter: native}
io.containerd.cri.v1.runtime:
  enable_unprivileged_ports: false
  enable_unprivileged_icmp: true
  containerd:
    default_runtime_name: own
    runtimes:
      own: {options: {BinaryName: "/opt/{{ own }}", SystemdCgroup: true}}
      runc: {base_runtime_spec: /var/lib/nodeconfig/containerd/spec-runc.json, options: {SystemdCgroup: true}}`, machine.Containerd22,
		},
		{"v1.33.5+k3s1", handler, `io.containerd.cri.v1.runtime: {containerd: {runtimes: {own: {options: {BinaryName: "/opt/{{ own }}"}}, runc: {options: {SystemdCgroup: true}}}}}`, machine.Containerd22},
		{"v1.30.9+k3s1", handler, `io.containerd.grpc.v1.cri: {containerd: {runtimes: {own: {runtime_type: io.containerd.runc.v2}, runc: {runtime_type: io.containerd.runc.v2}}}}`, machine.Containerd17},
	} {
		n := startRancher(t, testkit.Config(t, userdata.Schema(), k3sServer, "{kubernetes_version: "+c.version+", runtime: {"+c.runtime+"}}"), "server")
		dump, fault := toml.Parse(testkit.Output(t, exec.Command(c.binary.Binary(t), "--config", n.ContainerdConfig, "config", "dump")), 1)
		if plugins := dump.Get("plugins"); fault != nil || !value.Equal(testkit.Merge(plugins, testkit.YAML(t, c.want)), plugins) {
			t.Errorf("with %s containerd has %s (%v)", c.version, plugins.JSON(), fault)
		}
	}
}

func TestK3sExample(t *testing.T) {
	t.Parallel()
	d, source := example(t, "tofu", sandbox.Root()+"/examples/k3s")
	d.Must("apply", "-auto-approve")
	start := func(name, command string) value.Value {
		n := rancher.Start(t, t.TempDir(), d.Output("user_data").Get(name).Text, "v1.34.6+k3s1", command)
		testkit.Equal(t, name+"'s complaints", n.Refusal+n.Log, "")
		return n.Values
	}
	first, further, worker := start("server-1", "server"), start("server-3", "server"), start("worker-2", "agent")
	for _, key := range []string{"token", "cluster-cidr", "disable", "secrets-encryption", "tls-san"} {
		if first.Get(key).IsNull() || !value.Equal(first.Get(key), further.Get(key)) {
			t.Errorf("the servers have %s and %s as %s", first.Get(key).JSON(), further.Get(key).JSON(), key)
		}
	}
	testkit.Contains(t, first.JSON(), `"cluster-init":["true"]`, `!"server"`)
	testkit.Contains(t, further.JSON(), "!cluster-init", `"server":["https://k3s.example.com:6443"]`)
	testkit.Contains(t, worker.JSON(), "192.0.2.22", "example.com/pool=general", "https://k3s.example.com:6443", first.Get("token").JSON())

	// The guide's way to replace the first server.
	d.Write("main.tf", strings.Replace(source, ` if name != "server-1"`, "", 1))
	d.Must("apply", "-auto-approve")
	testkit.Contains(t, start("server-1", "server").JSON(), "!cluster-init", "192.0.2.11", "https://k3s.example.com:6443")
	testkit.Equal(t, "the host scripts", len(d.Output("host_scripts").Fields), 5)
}
