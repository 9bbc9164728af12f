package kubeadm

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// fixedEntry is a setting that kubeadm acts on only as the node joins.
type fixedEntry struct {
	*setting.Entry
	// check is a command that compares it with the node. Without one, only the record of the last run shows a change.
	check string
	// isOnlyForJoining marks one that a node of someone else's making can do without.
	isOnlyForJoining bool
}

// fixedEntries lists those that the configuration has added.
func (l *lowered) fixedEntries() (fixed []fixedEntry) {
	for _, e := range l.Set.Pending(name) {
		if len(e.Key) > 2 && e.Rank != setting.Existing && !e.Value.ComesAtBoot() {
			fixed = append(fixed, l.fixedKey(e)...)
		}
	}
	for _, e := range l.Set.Pending(node.Files) {
		isPortPatch := strings.HasSuffix(e.Leaf(), portPatchEnd)
		if path.Dir(e.Leaf()) == l.patchesDir() && e.Rank != setting.Existing && !isPortPatch {
			fixed = append(fixed, fixedEntry{Entry: e, isOnlyForJoining: e.Rank == setting.Baseline})
		}
	}
	for _, s := range services {
		if c := l.Config.Attr("ports", s.input); c.IsKnown() && l.runs(s) {
			pod := components[slices.IndexFunc(components[:], func(other component) bool { return other.path == s.component })].pod
			check := call("expect_port", pod, s.flags[0], value.Int(s.standard).Text, c.Text, c.Path.String())
			fixed = append(fixed, fixedEntry{Entry: &setting.Entry{Name: c.Path}, check: check})
		}
	}
	for _, e := range slices.Concat(l.clusterKubeletEntries(), l.Set.Pending(kubelet.ContainerRuntimeEndpoint.Key()...), l.Set.Pending(kubelet.CgroupDriver.Key()...)) {
		fixed = append(fixed, fixedEntry{Entry: e, isOnlyForJoining: true})
	}
	return fixed
}

// inPods has the keys of kubeadm's config that become a flag of a static pod (phases/controlplane/manifests.go).
var inPods = map[string]struct{ pod, flag string }{
	"advertiseAddress": {"kube-apiserver", "advertise-address"},
	"serviceSubnet":    {"kube-apiserver", "service-cluster-ip-range"},
	"podSubnet":        {"kube-controller-manager", "cluster-cidr"},
}

// plainValue is a flag's value that a manifest has on one line, as it is.
var plainValue = regexp.MustCompile(`^[!#-&(-~]+$`)

func (l *lowered) fixedKey(e *setting.Entry) []fixedEntry {
	f, leaf := fixedEntry{Entry: e}, e.Leaf()
	dotted := strings.Join(e.Key[2:], ".")
	place, isInPod := inPods[leaf]
	for _, c := range components {
		if e.Key[1] == clusterKind && dotted == c.path+".extraArgs."+leaf {
			place.pod, place.flag, isInPod = c.pod, leaf, true
		}
	}
	switch {
	case isInPod && plainValue.MatchString(e.Value.Text) && plainValue.MatchString(place.flag):
		f.check = call("expect_flag", place.pod, place.flag, e.Value.Text, e.Name.String())
	case dotted == "nodeRegistration.name":
		f.check = call("expect_name", e.Value.Text)
	case slices.Contains([]string{"bootstrapToken.token", "bootstrapToken.ttl", "discovery.bootstrapToken.apiServerEndpoint", "controlPlaneEndpoint", "clusterName"}, dotted):
		f.isOnlyForJoining = true
	case leaf == "kubernetesVersion" || !isClusterWide(e.Key[1]): // the rest of a node's own document only steers the call
		return nil
	}
	return []fixedEntry{f}
}

func (l *lowered) fixedSettings() (settings []work.Fixed) {
	for _, f := range l.fixedEntries() {
		own := work.Fixed{Input: f.Name.String()}
		if f.check == "" {
			own.Value = f.Value
		}
		if !slices.ContainsFunc(settings, func(other work.Fixed) bool { return other.Input == own.Input && value.Equal(other.Value, own.Value) }) {
			settings = append(settings, own)
		}
	}
	return settings
}
