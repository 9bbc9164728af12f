//go:build linux && amd64

// Package release_test installs the release archive as a user would, and opens released state with it.
package release_test

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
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
	if err := cli.LinkOtherProviders(sandbox.Root(), mirror); err != nil {
		t.Fatal(err)
	}
	return mirror
}

func TestArchive(t *testing.T) {
	mirror := unpack(t)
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
	}
}
