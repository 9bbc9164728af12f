package talos

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// version is the minor number of a release of Talos.
type version int

const (
	oldest version = 9
	// withKubeletDocuments moved the kubelet's and the Node's keys out of machine (pkg/machinery/config/types/k8s).
	withKubeletDocuments version = 14
	// withoutFlexVolumes no longer mounts their folder (internal/app/machined/pkg/system/services/kubelet.go).
	withoutFlexVolumes version = 14
	newest             version = 14
)

func (v version) String() string { return fmt.Sprintf("1.%d", int(v)) }

var versionPattern = regexp.MustCompile(`^v?1\.(\d{1,3})(?:\.\d+(?:-[\w.]+)?)?$`)

func parseVersion(text string) (v version, ok bool) {
	m := versionPattern.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return 0, false
	}
	minor, _ := strconv.Atoi(m[1])
	return version(minor), version(minor) >= oldest
}

var versionSelector = pipeline.Selector{
	Path:      []string{name, "version"},
	IsVersion: true,
	IsValid: func(c value.Cursor, problems *problem.List) bool {
		_, ok := parseVersion(c.Text)
		if !ok {
			problems.Add(problem.ValueUnusable, c.At(), `%s is not a version of Talos from %s on. Write it in quotes, as in "1.10".`, c.Show(), oldest)
		}
		return ok
	},
	Choices: func(value.Value) (choices []value.Value) {
		for v := oldest; v <= newest+1; v++ {
			choices = append(choices, value.Str(v.String()))
		}
		return choices
	},
}

func (b *builder) hasKubeletDocuments() bool { return b.version >= withKubeletDocuments }

// checkVersions follows pkg/machinery/compatibility, where each release takes six of Kubernetes.
func (b *builder) checkVersions() {
	first := int(b.version) + 18
	last := first + 5
	if minor := b.Kubelet.Version.Minor; b.version != 0 && (minor < first || minor > last) {
		b.Problems.Add(problem.TalosVersion, problem.At("kubernetes_version"), "Talos %s runs Kubernetes 1.%d to 1.%d. This works only on nodes that have another release.", b.version, first, last)
	}
}
