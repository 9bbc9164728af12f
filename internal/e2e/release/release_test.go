//go:build linux && amd64

// Package release_test installs the release archive as a user would, and opens released state with it.
package release_test

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/cli"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestMain(m *testing.M) {
	sandbox.Main(m, func(root, _ string) error {
		cmd := exec.Command(root+"/.tools/goreleaser/bin/goreleaser", "release", "--snapshot", "--clean", "--skip=sign", "--timeout=30m")
		cmd.Dir, cmd.Env = root, append(os.Environ(), "NODECONFIG_HOST_ONLY=1")
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, out)
		}
		return nil
	})
}

const prefix = "terraform-provider-nodeconfig_0.0.1_"

// unpack checks the archive against its sum, and makes a mirror of it outside the checkout.
func unpack(t *testing.T) string {
	t.Helper()
	dist, mirror := sandbox.Root()+"/dist/", t.TempDir()
	archive := prefix + "linux_amd64.zip"
	sum := func(path string) string { return fmt.Sprintf("%x  ", sha256.Sum256([]byte(testkit.ReadFile(t, path)))) }
	testkit.Contains(t, testkit.ReadFile(t, dist+prefix+"SHA256SUMS"), sum(dist+archive)+archive, sum(sandbox.Root()+"/terraform-registry-manifest.json")+prefix+"manifest.json")
	files, err := zip.OpenReader(dist + archive)
	if err != nil {
		t.Fatal(err)
	}
	defer files.Close() //nolint:errcheck // it is only read
	binary, err := fs.ReadFile(files, "terraform-provider-nodeconfig_v0.0.1")
	if err != nil || !strings.Contains(string(binary), "CGO_ENABLED=0") {
		t.Fatalf("the archive has no binary without cgo: %v", err)
	}
	for _, host := range cli.Hosts {
		testkit.WriteFile(t, filepath.Join(mirror, host, "nodeconfig/nodeconfig/0.0.1", cli.Platform, "terraform-provider-nodeconfig_v0.0.1"), string(binary))
	}
	return mirror
}

// corrected has, for each released state, what the corrections of the changelog change in it.
var corrected = map[string][]string{
	"0.1.0.state.json": {
		"update nodeconfig_userdata.kubeadm: kubeadm_files parts preview rendered rendered_base64 sha256 size_bytes",
		"update nodeconfig_usernetes_bundle.alice: files nodes",
	},
}

// changes lists the resources that a plan changes, with their attributes that differ.
func changes(t *testing.T, plan string) (lines []string) {
	t.Helper()
	for _, resource := range testkit.JSON(t, plan).Get("resource_changes").Items {
		change := resource.Get("change")
		action := strings.Join(change.Get("actions").Texts(), ",")
		if action == "no-op" {
			continue
		}
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(change.Get("before").Fields)), func(name string) bool {
			return change.Get("before", name).JSON() == change.Get("after", name).JSON()
		})
		lines = append(lines, action+" "+resource.Get("address").Text+": "+strings.Join(names, " "))
	}
	slices.Sort(lines)
	return lines
}

func TestArchive(t *testing.T) {
	mirror := unpack(t)
	states, _ := filepath.Glob("testdata/*.state.json")
	if len(states) == 0 {
		t.Fatal("there is no released state")
	}
	for _, tool := range cli.All {
		t.Run(tool+" plans", func(t *testing.T) {
			d := cli.WithMirror(t, tool, mirror)
			if err := os.CopyFS(d.Path, os.DirFS(sandbox.Root()+"/examples/demo")); err != nil {
				t.Fatal(err)
			}
			d.Must("init")
			testkit.Contains(t, d.Must("plan"), "--node-labels=example.com/pool=gpu")
			testkit.Contains(t, d.Fail("plan", "-var", `labels={"k8s.io/a"="b"}`), "[label-reserved]")
			testkit.Contains(t, d.Must("plan", "-var", `labels={"kubernetes.io/os"="linux"}`), "[no-effect]")
		})
		// A released state and its configuration never change. A plan that changes only the corrected
		// outputs shows that the state opens whole, and that every other byte is the same.
		for _, state := range states {
			t.Run(tool+" opens "+filepath.Base(state), func(t *testing.T) {
				d := cli.WithMirror(t, tool, mirror)
				d.Write("main.tf", testkit.ReadFile(t, strings.TrimSuffix(state, ".state.json")+".tf"))
				d.Write("terraform.tfstate", testkit.ReadFile(t, state))
				d.Must("init")
				d.Must("plan", "-out=plan")
				if got, want := changes(t, d.Must("show", "-json", "plan")), corrected[filepath.Base(state)]; !slices.Equal(got, want) {
					t.Errorf("the plan is %q, not %q", got, want)
				}
			})
		}
	}
}
