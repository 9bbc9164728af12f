package kubeadm

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Join writes documents as one file.
func Join(docs ...value.Value) string {
	texts := make([]string, len(docs))
	for i, doc := range docs {
		texts[i] = yaml.Write(doc)
	}
	return strings.Join(texts, "---\n")
}

func (l *lowered) configText(hasPatches bool) string {
	tree := func(kind string) value.Value { return setting.Tree(l.Set.Under(name, kind), 2) }
	own := tree(l.nodeKind())
	register := func(field string, v value.Value) {
		if v.MayBeSet() {
			own.Put(v, "nodeRegistration", field)
		}
	}
	if first := own.Get("bootstrapToken"); first.MayBeSet() {
		delete(own.Fields, "bootstrapToken")
		own.Put(value.ListOf(append([]value.Value{first}, own.Get("bootstrapTokens").Items...)...), "bootstrapTokens")
	}
	if l.role == roleControlPlane && own.Get("controlPlane").IsNull() {
		own.Put(value.MapOf(nil), "controlPlane")
	}
	if hasPatches {
		own.Put(value.Str(l.patchesDir()), "patches", "directory")
	}
	// kubeadm passes its own idea of the socket to the kubelet, over any patch (phases/kubelet/flags.go).
	if e := l.Set.Get(kubelet.ContainerRuntimeEndpoint.Key()...); e != nil && e.Value.Text != "" {
		register("criSocket", e.Value)
	}
	delivery := l.kubelet.Delivery
	if l.kubeletIsBeside() {
		delivery = kubelet.Delivery{}
	}
	register("kubeletExtraArgs", l.extraArgs.Or(KubeletArgs(l.existingArgs, kubelet.Delivery{})))
	keep := l.Set.Get(name, "control_plane_taint")
	register("taints", l.existingTaints)
	changesOwnTaint := keep != nil && keep.IsPending()
	if len(delivery.Taints) > 0 || changesOwnTaint {
		delete(own.Get("nodeRegistration").Fields, "taints")
		register("taints", Taints(l.Set, l.role != roleWorker, keep == nil || keep.Value.IsTrue()))
	}
	if ignored := slices.Concat(own.Get("nodeRegistration", "ignorePreflightErrors").Texts(), l.preflightExceptions()); len(ignored) > 0 && !namesCheck(l.ignoredChecks(), everyCheck) {
		register("ignorePreflightErrors", value.Strings(slices.Compact(slices.Sorted(slices.Values(ignored)))...))
	}
	docs := []value.Value{l.api.Document(l.nodeKind(), own)}
	for _, kind := range []string{clusterKind, proxyKind} {
		if shared := tree(kind); !shared.IsEmpty() {
			docs = append(docs, l.api.Document(kind, shared))
		}
	}
	shared := l.sharedKubelet.Value
	if l.role == roleInit {
		shared = WithHealth(l.withClusterKubelet(shared), l.Set)
	}
	if shared.MayBeSet() {
		docs = append(docs, l.api.Document(kubelet.Kind, shared))
	}
	return Join(docs...)
}

var healthFields = []*kubelet.Field{kubelet.HealthzPort, kubelet.HealthzBindAddress}

// WithHealth adds the kubelet's health endpoint to the config that every node inherits. kubeadm init
// waits for the kubelet where that config says, whatever a patch has done (cmd/phases/init/waitcontrolplane.go).
func WithHealth(shared value.Value, set *setting.Set) value.Value {
	shared = shared.Clone()
	for _, field := range healthFields {
		if e := set.Get(field.Key()...); e != nil && e.Value.Text != "" {
			shared.Put(e.Value, field.Keys()...)
		}
	}
	return shared
}
