//go:build linux

package oracle

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

//go:embed releases.tsv
var releaseTable string

func minorsFrom(sources ...string) (minors []int) {
	for row := range shape.Rows(releaseTable) {
		var minor int
		_, _ = fmt.Sscanf(row[0], "1.%d", &minor) // a wrong row names a tool that is missing
		if slices.Contains(sources, row[1]) {
			minors = append(minors, minor)
		}
	}
	return minors
}

var (
	// All has every measured minor version.
	All = minorsFrom("conda", "source")
	// Built has those that take minutes to install, since they are built from source.
	Built = minorsFrom("source")
)

// Minors are the versions of this run. The long targets of the makefile ask for the built ones too.
var Minors = func() []int {
	if os.Getenv("NODECONFIG_BUILT") != "" {
		return All
	}
	return minorsFrom("conda")
}()

// Binary is the path of kubelet, kubeadm or another program of one version.
func Binary(t testing.TB, minor int, name string) string {
	t.Helper()
	return sandbox.Tool(t, fmt.Sprintf("kubernetes-1.%d", minor), "bin", name)
}

// Recording reports whether this run is to write down what the programs say, for `make follow`.
func Recording() bool { return os.Getenv("NODECONFIG_RECORD") != "" }

// Record saves a file for the makefile to copy to its place in the checkout, where the sandbox cannot write.
func Record(t testing.TB, place, content string) {
	t.Helper()
	testkit.WriteFile(t, filepath.Join(sandbox.Root(), os.Getenv("NODECONFIG_RECORD"), place), content)
}
