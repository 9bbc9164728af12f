package rancher

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

// release is a version of k3s or RKE2.
type release struct {
	minor int
	// patch is math.MaxInt for a bare minor version, which stands for its newest release.
	patch int
	// pin is what the installer is given: a whole version, or a minor version's channel.
	pin string
}

var (
	// buildPattern finds what follows the numbers, as in v1.34.3-rc1+k3s1.
	buildPattern = regexp.MustCompile(`^v?[\d.]+(-rc\d+)?(?:\+(k3s|rke2r)(\d+))?$`)
	// numbersPattern finds the numbers in a version or a channel.
	numbersPattern = regexp.MustCompile(`^v?1\.(\d+)(?:\.(\d+))?`)
)

func (b *builder) readRelease() release {
	c, version := b.Config.Attr("kubernetes_version"), b.Kubelet.Version
	r := release{minor: version.Minor, patch: math.MaxInt, pin: "v" + version.String()}
	m := buildPattern.FindStringSubmatch(strings.TrimSpace(c.Text))
	if m == nil || !strings.HasPrefix(b.firstBuild, m[2]) {
		b.Problems.Add(problem.ValueInvalid, c.At(), `%s is not a version of %s. Write it like "1.34" or "v1.34.3+%s".`, c.Show(), b.title, b.firstBuild)
		m = make([]string, 4)
	}
	if version.Patch != "" {
		r.patch, _ = strconv.Atoi(version.Patch)
		r.pin = version.Tag() + m[1] + "+" + cmp.Or(m[2]+m[3], b.firstBuild)
	}
	return r
}

// firstPatches has the first patch release of some minor versions that has a change. Every later minor version has it.
type firstPatches map[int]int

// The changes that the rules know of. RKE2's tags show which containerd and which commit of k3s each release has.
var (
	containerd2 = firstPatches{31: 6, 32: 2}
	// runtimeDropIns came with k3s-io/k3s pull 13680. These are the first releases after it; the backports are not confirmed.
	runtimeDropIns = firstPatches{33: 10, 34: 6, 35: 3}
	// kubeletFolder took the place of most flags (pkg/daemons/agent/agent.go).
	kubeletFolder = firstPatches{32: 0}
	// closesReadOnlyPort brought back a flag that the change above had dropped (pkg/daemons/agent/agent_linux.go).
	closesReadOnlyPort = firstPatches{32: 4}
	etcdProfile        = firstPatches{30: 14, 31: 10, 32: 6, 33: 2}
)

func (r release) has(change firstPatches) bool {
	if first, isListed := change[r.minor]; isListed {
		return r.patch >= first
	}
	return r.minor > slices.Max(slices.Collect(maps.Keys(change)))
}

// checkPin holds what an installer's call asks for to kubernetes_version.
func (b *builder) checkPin(c call) {
	prefix := "INSTALL_" + b.variable("")
	pin := cmp.Or(c.variables[prefix+"VERSION"], c.variables[prefix+"CHANNEL"])
	downloads := c.variables[prefix+"SKIP_DOWNLOAD"]+c.variables[prefix+"ARTIFACT_PATH"]+c.variables[prefix+"COMMIT"] == ""
	if !downloads || shell.IsComputed(pin) || c.Sourced != "" {
		return
	}
	m := numbersPattern.FindStringSubmatch(pin)
	switch {
	case m == nil:
		b.Problems.Add(problem.ExistingComputed, c.At(), "This installs whichever release is current on the day of the boot, and the checks are for %s. Set %sVERSION.", b.Kubelet.Version, prefix)
	case m[1] != strconv.Itoa(b.release.minor), m[2] != "" && b.Kubelet.Version.Patch != "" && m[2] != b.Kubelet.Version.Patch:
		b.Problems.Add(problem.ExistingBootstrap, c.At(), "This installs %s, and kubernetes_version is %s. Give both the same version.", problem.Clip(pin), b.release.pin)
	}
}
