package al2023

import (
	"math"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// nodeadm runs before cloud-init and again after it. The second run compares the NodeConfig with a cache of the
// first, and writes every file again if they differ (nodeadm/internal/cli/config.go). The cache has no empty
// list or map, since each is omitempty (nodeadm/internal/api/types.go). So one of these, left empty, is a difference.
var (
	uncachedLists = []string{"instance.localStorage.disabledMounts", "instance.network.domains", "instance.network.nameservers", "kubelet.flags"}
	uncachedMaps  = []string{"containerd.baseRuntimeSpec", "featureGates", "instance.environment", "kubelet.config"}
)

// NeedsNothing picks an empty list that has nothing to replace. It would only have nodeadm write its files again.
func (b *builder) NeedsNothing(e *setting.Entry) bool {
	isUncached := e.Key[0] == name && slices.Contains(uncachedLists, strings.Join(e.Key[1:], "."))
	return isUncached && e.Value.IsEmpty() && !b.Set.Has(setting.Existing, e.Key)
}

// emptyKey is a list or map that stays empty when nodeadm merges all the NodeConfigs of the user data, or nil.
// The merge takes an empty map from any of them, and an empty list only from the first (nodeadm/internal/api/merge.go).
func (l *lowered) emptyKey() *problem.Path {
	for i, spec := range l.partSpecs {
		keys := uncachedMaps
		if isFirst := i == 0 && l.Mode != node.EKS; isFirst { // EKS puts its own first
			keys = slices.Concat(uncachedLists, keys)
		}
		for _, dotted := range keys {
			if c := spec.Attr(strings.Split(dotted, ".")...); c.IsEmpty() && !l.isFilled(dotted) {
				return c.At()
			}
		}
	}
	return nil
}

// isFilled reports whether any NodeConfig has something under a key. EKS's and Karpenter's have both of the kubelet's.
func (l *lowered) isFilled(dotted string) bool {
	keys := strings.Split(dotted, ".")
	hasBootstrappersConfig := l.Mode == node.EKS || l.Mode == node.Karpenter
	if hasBootstrappersConfig && keys[0] == "kubelet" {
		return true
	}
	fills := func(spec value.Cursor) bool { return !isBlank(spec.Get(keys...)) }
	return fills(value.Cursor{Value: l.spec}) || slices.ContainsFunc(l.partSpecs, fills)
}

// checkEmptyKeys reports the changes to nodeadm's files that are lost to an empty list or map of the existing data.
func (l *lowered) checkEmptyKeys() {
	empty := l.emptyKey()
	if empty == nil || l.Set.WaitsForApply() {
		return
	}
	trial := l.WithSet(l.Set)
	trial.Problems = &problem.List{}
	hostfile.CheckRegenerated(trial, math.MaxInt)
	for _, p := range trial.Problems.All() {
		l.Problems.Add(p.Check, p.Path, "%s Or remove the empty value at %s, because of which nodeadm writes its files a second time.", p.Detail, empty)
	}
}
