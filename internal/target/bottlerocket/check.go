package bottlerocket

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

func (l *lowered) Check() {
	l.CheckHost(l.kubelet)
	l.CheckEKSCluster("name", "endpoint", node.CA)
	l.CheckMetadataBypass()
	for _, e := range l.Set.Under(name) {
		l.checkEntry(e)
		l.checkNeededKeys(e)
	}
	l.checkServerCertificate()
	for _, e := range l.Set.Under(kubelet.Fields) {
		if e.Value.IsKnown() {
			l.checkField(e)
		}
	}
	if fault := l.unrepairedFault; fault != nil && l.Unchanged() {
		l.Problems.Add(problem.ExistingFormat, fault.Path, "%s", fault.Detail)
	}
}

var privateECR = regexp.MustCompile(`^\d+\.dkr\.ecr[.-]`)

// at reports whether keys begin with a pattern, in which "*" is any key.
func at(keys []string, pattern ...string) bool {
	return len(keys) >= len(pattern) && slices.EqualFunc(keys[:len(pattern)], pattern, func(key, p string) bool { return p == "*" || key == p })
}

func (b *builder) checkEntry(e *setting.Entry) {
	switch keys := e.Key[1:]; {
	case b.Mode == node.Karpenter && at(keys, "kubernetes", "*") && slices.Contains(karpenterDrops, keys[1]):
		e.Report(b.Problems, problem.Overwritten, dropped)
	case strings.Contains(keys[0], "nvidia") || keys[0] == "kubelet-device-plugins":
		b.checkVariant(keys[0])
	case b.Mode == node.EKS && at(keys, "network", "hosts"):
		e.Report(b.Problems, problem.Displaced, "This is an array of mixed types, which EKS's TOML parser may refuse. Set it with apiclient in bootstrap-commands.")
	case at(keys, "container-registry", "mirrors", "*") && privateECR.MatchString(keys[2]):
		e.Report(b.Problems, problem.Overwritten, "Bottlerocket pulls from private ECR directly, and ignores a mirror for it.")
	case e.Leaf() == "soft-limit":
		b.checkSoftLimit(e)
	case keys[0] == "container-runtime" && e.Value.IsFalse():
		e.Report(b.Problems, problem.NoEffect, "Some Bottlerocket releases do not pass false on, and containerd 2 then uses its default, true.")
	case at(keys, "pki", "*", "data") && b.Set.Value(name, "pki", keys[1], "trusted").IsNull():
		e.Report(b.Problems, problem.NoEffect, "Without trusted = true, Bottlerocket does not trust this bundle.")
	}
}

// first is the place to report for a whole table. It is nil while an unknown key may come before the others.
func (b *builder) first(table ...string) *problem.Path {
	if b.Set.WaitsForApply(table...) {
		return nil
	}
	return b.Set.Under(table...)[0].At
}

func (b *builder) checkVariant(table string) {
	if where := b.first(name, table); where != nil {
		b.Problems.Add(problem.KeyUnchecked, where, "Only the NVIDIA variants have settings.%s. On another, %s.", table, stopsBoot)
	}
}

func (b *builder) checkSoftLimit(e *setting.Entry) {
	if e.Name.Steps()[0].Name == "runtime" { // an rlimit block has its own rule
		return
	}
	hard, hasHard := b.Set.Value(slices.Concat(e.Key[:len(e.Key)-1], []string{"hard-limit"})...).Int64()
	soft, isNumber := e.Value.Int64()
	exceeds := !isNumber || soft < 0 || soft > hard
	if hasHard && hard >= 0 && exceeds {
		e.Report(b.Problems, problem.ValueInvalid, "The soft limit is above the hard limit, so no container could start.")
	}
}

// builtIn are the named entries that have a default for everything.
var builtIn = []string{"admin", "control", "ecr-credential-provider"}

func (b *builder) checkNeededKeys(e *setting.Entry) {
	keys := e.Key[1:]
	for n := 1; n < min(len(keys), 3); n++ {
		entry := e.Key[:n+2]
		for _, needed := range named[strings.Join(keys[:n], ".")] {
			if slices.Contains(builtIn, keys[n]) || b.Set.Value(slices.Concat(entry, []string{needed})...).MayBeSet() {
				continue
			}
			if where := b.first(entry...); where != nil {
				b.Problems.Add(problem.ValueMissing, where, "The entry %q needs %s too, or it would do nothing.", problem.Clip(keys[n]), needed)
			}
		}
	}
}

func (b *builder) checkServerCertificate() {
	for _, pair := range [...][2]string{{"server-certificate", "server-key"}, {"server-key", "server-certificate"}} {
		if e := b.Set.Get(name, "kubernetes", pair[0]); e != nil && b.Set.Value(name, "kubernetes", pair[1]).IsNull() {
			e.Report(b.Problems, problem.ValueMissing, "Bottlerocket uses server-certificate and server-key only together.")
		}
	}
}

// The releases that first honour some kubelet settings.
const (
	moreCPUOptions = "1.51.0"
	idsPerPod      = "1.67.0"
	idsPerPodMinor = 35
)

func (l *lowered) checkField(e *setting.Entry) {
	text := e.Value.Text
	switch kubelet.FieldOf(e) {
	case kubelet.StaticPodPath:
		if !slices.Contains([]string{"", staticPodPath, path.Clean(staticPodPath)}, text) {
			e.Report(l.Problems, problem.Unsupported, `Bottlerocket keeps static pods in %s. Give that, or "" to switch them off, and put the pods in bottlerocket.settings.`, staticPodPath)
		}
	case kubelet.KubeReservedCgroup, kubelet.SystemReservedCgroup:
		if text == "" && l.kubelet.Value(kubelet.ReservedSystemCPUs).IsNull() {
			e.Report(l.Problems, problem.Unsupported, "Bottlerocket removes this cgroup only when reserved_system_cpus is set. Remove it.")
		}
	case kubelet.CPUManagerPolicyOptions:
		if e.Leaf() != "full-pcpus-only" && l.release.before(moreCPUOptions) {
			e.Report(l.Problems, problem.KeyVersion, "This option came with Bottlerocket %s. On an older one, %s.", moreCPUOptions, stopsBoot)
		}
	case kubelet.UserNamespacesIdsPerPod:
		n, _ := e.Value.Int64()
		if l.release.before(idsPerPod) || l.Kubelet.Version.Minor < idsPerPodMinor {
			e.Report(l.Problems, problem.NoEffect, "Bottlerocket takes this key, but applies it only from release %s with Kubernetes 1.%d.", idsPerPod, idsPerPodMinor)
		} else if n&(n-1) != 0 {
			e.Report(l.Problems, problem.KubeletValue, "Bottlerocket takes only a power of two here.")
		}
	}
}
