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

// Version is a Kubernetes 1.x version. The zero Version is one that is not known yet.
type Version struct {
	Minor int
	// Patch is empty if the user gave none.
	Patch string
}

func (v Version) String() string { return fmt.Sprintf("1.%d", v.Minor) }

// Tag is the version as images and kubeadm spell it.
func (v Version) Tag() string { return "v" + v.String() + "." + v.Patch }

// EKS appends a build, as in v1.34.1-eks-113cf36 and 1.34.1-20251023.
var versionPattern = regexp.MustCompile(`^v?1\.([1-9]\d?\d?|0)(?:\.(\d{1,4}))?(?:[-+][\w.+-]+)?$`)

// ReadVersion parses kubernetes_version.
func ReadVersion(c value.Cursor, problems *problem.List) Version {
	if !c.IsKnown() {
		return Version{}
	}
	m := versionPattern.FindStringSubmatch(strings.TrimSpace(c.Text))
	if m == nil {
		problems.Add(problem.ValueUnusable, c.At(), `%s is not a Kubernetes version. Write it like "1.34" or "v1.34.3".`, c.Show())
		return Version{}
	}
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
