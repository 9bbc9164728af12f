//go:build linux

package e2e_test

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	cri "k8s.io/cri-api/pkg/apis/runtime/v1"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/nodeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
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

func containerdBinary(t *testing.T, major int) string {
	t.Helper()
	if major == 1 {
		return sandbox.Tool(t, "debian", "usr/bin/containerd")
	}
	return sandbox.Tool(t, "containerd-2", "bin/containerd")
}

func dump(t *testing.T, major int, config string) string {
	t.Helper()
	cmd := exec.Command(containerdBinary(t, major), "--config", testkit.WriteFile(t, t.TempDir()+"/config.toml", config), "config", "dump")
	var log strings.Builder
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil || strings.Contains(log.String(), "unknown key") {
		t.Fatalf("containerd %d: %v\n%s\n%s", major, err, log.String(), config)
	}
	return string(out)
}

func TestContainerdLoadsAL2023Config(t *testing.T) {
	t.Parallel()
	for version, majors := range map[string][]int{"null": {1, 2}, "1": {1}, "2": {2}} {
		out := render(t, "terraform", al2023, runtimeSettings, "runtime: {containerd_version: "+version+"}")
		for _, major := range majors {
			pods := expectRuntime(t, dump(t, major, nodeadm.Read(t, out.Get("rendered").Text).Containerd()))
			expect(t, pods.Get, "containerd/runtimes/runc/options/SystemdCgroup: true")
		}
	}
}

// Everything that a real containerd prints of itself must pass as extra_config, and as a host's config.
func TestContainerdKeysAreKnown(t *testing.T) {
	t.Parallel()
	for major := 1; major <= 2; major++ {
		defaults := strings.Replace(testkit.Output(t, exec.Command(containerdBinary(t, major), "config", "default")), "SystemdCgroup = false", "SystemdCgroup = true", 1)
		testkit.Expect(t, testkit.Build(t, al2023, fmt.Sprintf("runtime: {containerd_version: %d, extra_config: %s}", major, testkit.Quote(defaults)), "size_limit: 0"))
		script := "#!/bin/bash\ncat >/etc/containerd/config.toml <<'EOF'\n" + defaults + "\nEOF\n"
		testkit.Expect(t, testkit.Build(t, initNode, testkit.Text("existing_user_data", script),
			"{kubernetes_version: 1.34.3, runtime: {registry_mirror: [{registry: docker.io, endpoints: ['https://m.test']}]}}"))
	}
}

// registry serves one small image over TLS to one user, and counts the manifests that it is asked for.
func registry(t *testing.T, ca testkit.CA, password string) (address string, asked chan string) {
	t.Helper()
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	if err := archive.WriteHeader(&tar.Header{Name: "a", Mode: 0o644}); err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	blobs := map[string]string{}
	describe := func(kind, content string) string {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content)))
		blobs[digest] = content
		return fmt.Sprintf(`{"mediaType": "application/vnd.oci.image.%s", "digest": %q, "size": %d}`, kind, digest, len(content))
	}
	image := fmt.Sprintf(`{"architecture": %q, "os": "linux", "rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]}}`, runtime.GOARCH, sha256.Sum256(layer.Bytes()))
	manifest := fmt.Sprintf(`{"schemaVersion": 2, "config": %s, "layers": [%s]}`, describe("config.v1+json", image), describe("layer.v1.tar", layer.String()))
	asked = make(chan string, 100)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := blobs[r.URL.Path[strings.LastIndexByte(r.URL.Path, '/')+1:]]
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if strings.Contains(r.URL.Path, "/manifests/") {
			body = manifest
			w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
			asked <- r.URL.Path + "?" + r.URL.RawQuery
		}
		w.Header().Set("Content-Length", fmt.Sprint(len(body)))
		_, _ = w.Write([]byte(body))
	}))
	pair, err := tls.X509KeyPair([]byte(ca.Cert), []byte(ca.Key))
	if err != nil {
		t.Fatal(err)
	}
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), asked
}

func TestContainerdPullsThroughMirror(t *testing.T) {
	t.Parallel()
	for major := 1; major <= 2; major++ {
		ca := testkit.NewCA(t)
		address, asked := registry(t, ca, "p'\"$w")
		out := render(t, "tofu", al2023, fmt.Sprintf(`
runtime:
  snapshotter: native
  registry_auth: [{registry: %[1]q, username: u, password: "p'\"$w"}]
  registry_mirror:
    - {registry: registry.test, endpoints: ["127.0.0.1:1", %[1]q], ca_pem: %[2]s}
    - {registry: "*", endpoints: ["https://%[1]s/v2/cache"], skip_verify: true, override_path: true, fallback: false}`, address, testkit.Quote(ca.Cert)))
		m := machine.New(t, "mirror", machine.Options{Containerd2: major == 2})
		m.Write("/etc/containerd/config.toml", nodeadm.Read(t, out.Get("rendered").Text).Containerd())
		m.CloudInit(stored(out))
		m.Run("systemctl restart containerd")
		conn, err := grpc.NewClient("unix://"+m.Path("/run/containerd/containerd.sock"), grpc.WithTransportCredentials(insecure.NewCredentials()))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close() //nolint:errcheck // the test is over
		for image, want := range map[string]string{"registry.test/app:1": "/v2/app/manifests/1?ns=registry.test", "other.test/app:1": "/v2/cache/app/manifests/1?ns=other.test"} {
			testkit.Eventually(t, "the CRI plugin", func() bool {
				_, err = cri.NewImageServiceClient(conn).PullImage(t.Context(), &cri.PullImageRequest{Image: &cri.ImageSpec{Image: image}})
				return err == nil || !strings.Contains(err.Error(), "not initialized")
			})
			if err != nil {
				t.Fatalf("containerd %d cannot pull %s: %v", major, image, err)
			}
			equal(t, "the mirror's first request", <-asked, want)
			for len(asked) > 0 {
				<-asked
			}
		}
	}
}

// On kubeadm the host's config is the user's own, and must keep what it has.
func TestContainerdConfigIsEditedInPlace(t *testing.T) {
	t.Parallel()
	out := render(t, "tofu", "{target: kubeadm, kubernetes_version: 1.34.3, kubeadm: {role: init}}", runtimeSettings)
	for major := 1; major <= 2; major++ {
		m := machine.New(t, "edit", machine.Options{Containerd2: major == 2})
		m.StartContainerd()
		m.Record("systemctl")
		for name, content := range out.Get("kubeadm_files").Fields {
			m.Write(name, content.Text)
		}
		m.Run("bash /var/lib/nodeconfig/bootstrap.sh before")
		pods := expectRuntime(t, dump(t, major, m.Read("/etc/containerd/config.toml")))
		expect(t, pods.Get, "restrict_oom_score_adj: true")
		testkit.Contains(t, m.Read("/var/log/calls"), "systemctl restart containerd")
	}
}
