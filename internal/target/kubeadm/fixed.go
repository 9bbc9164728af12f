package kubeadm

import (
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// fixedEntry is a setting that kubeadm acts on only as the node joins.
type fixedEntry struct {
	*setting.Entry
	// check is a command that compares it with the node. Without one, only the record of the last run shows a change.
	check string
	// sign is a command that succeeds if a node without a record may be taken to have it.
	sign string
}

// needsNoSign is for a setting that a node of someone else's making can do without, or that is compared elsewhere.
const needsNoSign = "true"

func shows(text string, files ...string) string {
	return "shows " + shell.Join(append([]string{text}, files...)...)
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
			fixed = append(fixed, fixedEntry{Entry: e, sign: l.signOfPatch(e)})
		}
	}
	for _, s := range services {
		if c := l.Config.Attr("ports", s.input); c.IsKnown() && l.runs(s) {
			pod := components[slices.IndexFunc(components[:], func(other component) bool { return other.path == s.component })].pod
			check := work.Call("expect_port", pod, s.flags[0], value.Int(s.standard).Text, c.Text, c.Path.String())
			fixed = append(fixed, fixedEntry{Entry: &setting.Entry{Name: c.Path}, check: check})
		}
	}
	return slices.Concat(fixed, l.fixedOfKubelet(), l.fixedOfRuntime())
}

// signOfPatch is empty for the user's own. Of the implied ones, only the proxy's has a setting that no port's check covers.
func (l *lowered) signOfPatch(e *setting.Entry) string {
	pod, isProxy := strings.CutSuffix(path.Base(e.Leaf()), proxyPatchEnd)
	if e.Rank != setting.Baseline {
		return ""
	}
	signs := []string{needsNoSign}
	for _, variable := range proxyVariables {
		if v := l.Set.Value(unit.Environment, l.Image.Kubelet, variable); isProxy && v.IsKnown() {
			signs = append(signs, shows(proxyLogin.ReplaceAllString(v.Text, "$1"), "/etc/kubernetes/manifests/"+pod+".yaml"))
		}
	}
	return strings.Join(signs, " && ")
}

// kubeletConfigs are the places where kubeadm tells the kubelet of its runtime (phases/kubelet).
var kubeletConfigs = []string{"/var/lib/kubelet/kubeadm-flags.env", "/var/lib/kubelet/config.yaml", "/var/lib/kubelet/instance-config.yaml"}

func (l *lowered) fixedOfKubelet() (fixed []fixedEntry) {
	for _, e := range l.clusterKubeletEntries() {
		fixed = append(fixed, fixedEntry{Entry: e})
	}
	for _, e := range l.Set.Pending(kubelet.ContainerRuntimeEndpoint.Key()...) {
		fixed = append(fixed, fixedEntry{Entry: e, sign: shows(path.Base(e.Value.Text), kubeletConfigs...)})
	}
	for _, e := range slices.Concat(l.Set.Pending(kubelet.CgroupDriver.Key()...), l.Set.Pending(kubelet.ProviderID.Key()...)) {
		fixed = append(fixed, fixedEntry{Entry: e, sign: needsNoSign})
	}
	for _, flag := range []string{"root-dir", "cert-dir", "hostname-override"} {
		for _, e := range l.Set.Pending(kubelet.Flags, flag) {
			fixed = append(fixed, fixedEntry{Entry: e, sign: "kubelet_words | grep -F -e " + shell.Quote(e.Value.Text) + " >/dev/null"})
		}
	}
	return fixed
}

func (l *lowered) fixedOfRuntime() (fixed []fixedEntry) {
	for _, e := range containerd.PlacesOfState(l.Set) {
		fixed = append(fixed, fixedEntry{Entry: e, sign: "containerd config dump | grep -F -e " + shell.Quote(e.Value.Text) + " >/dev/null"})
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
		text := e.Value.Text
		if address, err := netip.ParseAddr(text); err == nil && leaf == "advertiseAddress" { // as kubeadm writes it
			text = address.String()
		}
		f.check = work.Call("expect_flag", place.pod, place.flag, text, e.Name.String())
	case leaf == "bindPort" && l.Config.Attr("ports", "api_server").IsNull():
		f.check = work.Call("expect_port", "kube-apiserver", "secure-port", "6443", l.port(services[0]).Text, e.Name.String())
	case dotted == "nodeRegistration.name":
		f.check = work.Call("expect_name", e.Value.Text)
	case slices.Contains([]string{"bootstrapToken.token", "bootstrapToken.ttl", "clusterName"}, dotted):
		f.sign = needsNoSign
	case dotted == "discovery.bootstrapToken.apiServerEndpoint" || dotted == "controlPlaneEndpoint":
		f.sign = shows("server: https://"+e.Value.Text, "/etc/kubernetes/kubelet.conf", "/etc/kubernetes/admin.conf")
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
