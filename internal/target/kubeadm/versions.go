package kubeadm

import (
	"cmp"
	_ "embed"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/measured"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// The first minor version with each change to kubeadm.
const (
	// followsHealthPort: it waits for the kubelet on the configured port (util/apiclient/wait.go).
	followsHealthPort = 30
	// hasV1beta4: that API exists, and CoreDNS can be patched (apis/kubeadm/v1beta4/doc.go).
	hasV1beta4 = 31
	// skipsNodeMask: the pod range may have any size if the controller manager does not divide it (apis/kubeadm/validation/validation.go).
	skipsNodeMask = 31
	// etcdReadinessProbe: etcd's pod has one (phases/etcd/local.go).
	etcdReadinessProbe = 31
	// schedulerReadinessProbe: the scheduler's pod has one (phases/controlplane/manifests.go).
	schedulerReadinessProbe = 32
	// namedProbePorts: probes name the container's port in place of its number (phases/controlplane/manifests.go).
	namedProbePorts = 34
	// lacksV1beta3: that API is gone (apis/kubeadm/scheme/scheme.go).
	lacksV1beta3 = 37

	never = math.MaxInt
)

//go:embed releases.tsv
var releaseTable string

var releases = sync.OnceValue(func() measured.Table { return measured.Read(releaseTable) })

// family is one sort of name in that table.
type family struct {
	prefix, noun string
	// unknown is the code for a name that no release has, and hint ends its message.
	unknown *problem.Code
	hint    string
}

var (
	gates      = family{"gate/", "feature gate", problem.KeyUnknown, " Kubernetes' gates go in each component's feature-gates argument."}
	algorithms = family{"algorithm/", "algorithm", problem.ValueInvalid, ""}
	phases     = map[string]family{
		initKind: {"init/", "init phase", problem.ValueInvalid, ""},
		joinKind: {"join/", "join phase", problem.ValueInvalid, ""},
	}
)

// in lists the family's names in one release.
func (f family) in(version kubelet.Version) []string {
	var names []string
	for full := range releases().Column(version.Minor) {
		if rest, ok := strings.CutPrefix(full, f.prefix); ok {
			names = append(names, rest)
		}
	}
	return names
}

// checkName reports a name that this node's kubeadm does not have.
func (b *builder) checkName(e *setting.Entry, f family, text string) {
	version := b.Kubelet.Version
	switch span, known := releases().Span(f.prefix + text); {
	case !known && version.IsNewer():
		e.Report(b.Problems, problem.IfNew(text, slices.Values(f.in(version)), f.unknown, problem.KeyUnchecked), "kubeadm has no %s %q up to 1.%d, and stops on one that it does not know.%s", f.noun, problem.Clip(text), kubelet.Newest, f.advice(text, version))
	case !known:
		e.Report(b.Problems, f.unknown, "kubeadm has no %s %q, and would refuse it.%s", f.noun, problem.Clip(text), f.advice(text, version))
	case !span.Has(version.Minor):
		b.reportVersion(e, "The "+f.noun+" "+text, span)
	}
}

func (f family) advice(text string, version kubelet.Version) string {
	names := slices.Sorted(slices.Values(f.in(version)))
	return cmp.Or(problem.Suggest(text, slices.Values(names)), f.hint, " It takes "+problem.OneOf(names...)+".")
}

func (b *builder) reportVersion(e *setting.Entry, subject string, span measured.Span) {
	if version := b.Kubelet.Version; version.Minor < span.First {
		e.Report(b.Problems, problem.KeyVersion, "%s came with kubeadm 1.%d, so the kubeadm of %s refuses it. Remove it.", subject, span.First, version)
	} else {
		e.Report(b.Problems, problem.KeyVersion, "%s was removed after kubeadm 1.%d, so the kubeadm of %s refuses it. Remove it.", subject, span.Last, version)
	}
}
