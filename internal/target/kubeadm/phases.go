package kubeadm

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

func (b *builder) checkPhases(e *setting.Entry) {
	for _, phase := range e.Value.Texts() {
		b.checkName(e, phases[e.Key[1]], phase)
	}
}

// skips reports whether kubeadm is certain to leave a phase out. A call's flag replaces the config's list (cmd/init.go).
func (b *builder) skips(phase string) bool {
	return b.isSkippedBy(b.Set.Value(key(b.nodeKind(), "skipPhases")...).Texts(), phase)
}

// isSkippedBy is skips for the config's own list.
func (b *builder) isSkippedBy(skipped []string, phase string) bool {
	if b.call != nil && listFlag(b.call.Call, "skip-phases") != nil {
		skipped = listFlag(b.call.Call, "skip-phases")
	}
	parent, _, _ := strings.Cut(phase, "/")
	return slices.Contains(skipped, phase) || slices.Contains(skipped, parent)
}

// appliedBy has the phase that gives a node each of these settings (cmd/phases).
var appliedBy = []struct {
	role, phase string
	keys        []setting.Key
}{
	{noRole, "kubelet-start", []setting.Key{{kubelet.Fields}, {kubelet.Flags}, {kubelet.Labels}}},
	{roleWorker, "kubelet-start", []setting.Key{{kubelet.Taints}}},
	{roleInit, "mark-control-plane", []setting.Key{{kubelet.Taints}}},
	{roleControlPlane, "control-plane-join/mark-control-plane", []setting.Key{{kubelet.Taints}}},
	{roleInit, "bootstrap-token", []setting.Key{key(initKind, "bootstrapToken")}},
	{roleInit, "upload-certs", []setting.Key{key(initKind, "certificateKey")}},
	{roleInit, "addon/kube-proxy", []setting.Key{{name, proxyKind}}},
}

// runsPhase reports whether a script runs a phase by itself, or all of the group that it is in.
func (b *builder) runsPhase(phase string) bool {
	parent, _, _ := strings.Cut(phase, "/")
	return b.Timeline.RunsCommandWith("kubeadm", "phase", path.Base(phase)) || b.Timeline.RunsCommandWith("kubeadm", "phase", parent, "all")
}

// checkSkipped reports the settings that wait for a phase which does not run.
func (b *builder) checkSkipped() {
	own := b.Set.Get(key(b.nodeKind(), "skipPhases")...)
	stillRuns := func(phase string) bool { return !b.skips(phase) }
	hasLiteralCall := b.call != nil && !b.callIsFilledIn()
	if own != nil && own.IsPending() && hasLiteralCall && slices.ContainsFunc(own.Value.Texts(), stillRuns) {
		own.Report(b.Problems, problem.Overwritten, "The --skip-phases of %s replaces this list. Remove one of them.", b.call.At())
	}
	if b.MayChangeMore() {
		return
	}
	for _, row := range appliedBy {
		isForRole := row.role == noRole || row.role == b.role
		if !isForRole || !b.skips(row.phase) || b.runsPhase(row.phase) {
			continue
		}
		for _, k := range row.keys {
			for _, e := range b.Set.Under(k...) {
				if e.Rank != setting.Baseline {
					e.Report(b.Problems, problem.Lost, "kubeadm applies this in the phase %s, which is skipped. Remove one of them.", row.phase)
				}
			}
		}
	}
}
