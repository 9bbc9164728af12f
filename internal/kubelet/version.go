// Package kubelet reads kubelet settings from every kind of source, judges the merged result as a
// kubelet would, and works out how a target can deliver it.
package kubelet

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Oldest is the first minor version that the tables cover.
const Oldest = 29

// Newest is the last that they cover.
var Newest = flagVersions.Newest

// The first minor version with each change to the kubelet. Paths are in kubernetes/kubernetes.
const (
	// imagefsInodesDefault: imagefs.inodesFree has a default threshold (pkg/kubelet/eviction/defaults_linux.go).
	imagefsInodesDefault = 30
	// noSwapBehavior: NoSwap takes the place of UnlimitedSwap (pkg/kubelet/apis/config/validation/validation.go).
	noSwapBehavior = 30
	// DropInsByDefault: --config-dir needs no environment variable (cmd/kubelet/app/server.go).
	DropInsByDefault = 30
	// noneWithoutQOS: enforcing "none" passes without cgroupsPerQOS (pkg/kubelet/apis/config/validation/validation.go).
	noneWithoutQOS = 31
	// topologyOptionList: --topology-manager-policy-options takes a list of pairs (cmd/kubelet/app/options/options.go).
	topologyOptionList = 31
	// DriverFromRuntime: the kubelet asks the runtime for its cgroup driver (KubeletCgroupDriverFromCRI, cmd/kubelet/app/server.go).
	DriverFromRuntime = 31
	// uniqueEnforcements: a repeat in enforceNodeAllocatable is refused (pkg/kubelet/apis/config/validation/validation.go).
	uniqueEnforcements = 31
	// compressibleEnforcement: the -compressible forms exist (pkg/kubelet/apis/config/validation/validation.go).
	compressibleEnforcement = 32
	// versionedDropIns: a drop-in is merged before the defaults are filled in (cmd/kubelet/app/server.go).
	// Earlier it is merged into the internal type, which has another name for resolvConf, and gets no defaults afterwards.
	versionedDropIns = 32
	// RefusesCgroupV1: failCgroupV1 is true by default (pkg/kubelet/apis/config/v1beta1/defaults.go).
	RefusesCgroupV1 = 35
	// memoryQoSByDefault: memoryThrottlingFactor has no default, and needs its gate (pkg/kubelet/apis/config/validation/validation.go).
	memoryQoSByDefault = 37
	// moreNamespaces: a pod may have kernel.domainname and user.* (component-helpers, node/util/sysctl/namespace.go).
	moreNamespaces = 37
	// unlimitedEvents: an eventRecordQPS of 0 means no limit (cmd/kubelet/app/server.go).
	unlimitedEvents = 37
	// reservesHugePages: kubeReserved and systemReserved take them (cmd/kubelet/app/server.go).
	reservesHugePages = 38
	// moreMemoryChoices: the reservation policies Soft and Hard, and WorkloadControlledSwap (pkg/kubelet/apis/config/validation/validation.go).
	moreMemoryChoices = 38
)

// Version is a Kubernetes 1.x version.
type Version struct {
	Minor int
	// Patch is empty if the user gave none.
	Patch string
}

func (v Version) String() string { return fmt.Sprintf("1.%d", v.Minor) }

// IsNewer reports whether the version is past the tables.
func (v Version) IsNewer() bool { return v.Minor > Newest }

// Tag is the version as images and kubeadm spell it.
func (v Version) Tag() string { return "v" + v.String() + "." + v.Patch }

// EKS appends a build, as in v1.34.1-eks-113cf36 and 1.34.1-20251023.
var versionPattern = regexp.MustCompile(`^v?1\.([1-9]\d?\d?|0)(?:\.(\d{1,4}))?(?:[-+][\w.+-]+)?$`)

// IsVersion reports whether ReadVersion can read a known value. If not, that is a problem.
func IsVersion(c value.Cursor, problems *problem.List) bool {
	ok := versionPattern.MatchString(strings.TrimSpace(c.Text))
	if !ok {
		problems.Add(problem.ValueUnusable, c.At(), `%s is not a Kubernetes version. Write it like "1.34" or "v1.34.3".`, c.Show())
	}
	return ok
}

// ReadVersion parses a kubernetes_version that has passed IsVersion. One before Oldest gets Oldest's rules.
func ReadVersion(c value.Cursor, problems *problem.List) Version {
	m := versionPattern.FindStringSubmatch(strings.TrimSpace(c.Text))
	minor, _ := strconv.Atoi(m[1])
	switch {
	case minor == 3 || minor == 4:
		problems.Add(problem.VersionOld, c.At(), `%s is older than 1.%d. If you wrote the number 1.%d0, put it in quotes: Terraform drops the zero.`, c.Show(), Oldest, minor)
	case minor < Oldest:
		problems.Add(problem.VersionOld, c.At(), "%s is older than 1.%d, the first version that the checks cover.", c.Show(), Oldest)
	case minor > Newest:
		problems.Add(problem.VersionNewer, c.At(), "%s is newer than 1.%d, the last version that this release of the provider knows. Its rules are applied.", c.Show(), Newest)
	}
	return Version{Minor: max(minor, Oldest), Patch: m[2]}
}
