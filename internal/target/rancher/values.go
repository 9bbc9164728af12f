package rancher

import (
	"cmp"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/controlplane"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/secret"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var (
	// bootstrapToken is the form of those that `token create` prints, with or without the CA's hash (pkg/clientaccess/token.go).
	bootstrapToken = regexp.MustCompile(`^(K10[0-9a-f]*::)?[a-z0-9]{6}\.[a-z0-9]{16}$`)
	longToken      = regexp.MustCompile(`^K10[0-9a-f]{64}::`)
)

func (l *lowered) checkTokens() {
	for _, key := range []string{"token", "agent-token"} {
		e := l.entry(key)
		if e == nil || !e.Value.IsKnown() {
			continue
		}
		bringsCA := l.Timeline.Changes(l.dataDir+"/server/tls/") != nil || l.MayChangeMore()
		switch text := e.Value.Text; {
		case strings.TrimSpace(strings.TrimPrefix(text, blob.BOM)) != text:
			e.Report(l.Problems, problem.Flaw{Error: problem.ValueInvalid, Warning: problem.NoEffect}, "This token has a space, a line break or a byte order mark at one end, as file() keeps them. Take that off with trimspace().")
		case l.command == server && bootstrapToken.MatchString(text):
			e.Report(l.Problems, problem.ValueInvalid, "A server exits on a token in the form of a bootstrap token, with six characters before a dot. Choose one without the dot.")
		case l.role == roleInit && longToken.MatchString(text) && !bringsCA && l.value(datastore).IsNull():
			e.Report(l.Problems, problem.Doubt{Code: problem.HostTrap}, "This token has the hash of a CA, and the first server makes a new CA, so no node could join with it. Give only the password, which follows the last colon.")
		}
	}
	for _, c := range timeline.From(l.Timeline.Changes(l.configFile, l.configFile+".d/", l.registries.path), timeline.FileBlock) {
		if mode, _ := strconv.ParseUint(c.Mode, 8, 12); mode&0o004 != 0 && secret.IsIn(c.Content) {
			l.Problems.Add(problem.Doubt{Code: problem.SecretExposed}, c.At.Attr("mode"), "Every user on the node could read the token or login in this file. Remove the mode.")
		}
	}
}

// known is a key's entry if its value is there at plan, or nil.
func (l *lowered) known(key string) *setting.Entry {
	if e := l.entry(key); e != nil && e.Value.IsKnown() && !e.Value.ComesAtBoot() {
		return e
	}
	return nil
}

func (l *lowered) checkAddresses() {
	if e := l.known(serverURL); e != nil && !l.Problems.Has(problem.ValueInvalid, e.At) {
		if _, _, ok := node.SplitEndpoint(e.Value.Text); !ok || !strings.HasPrefix(e.Value.Text, "https://") {
			e.Report(l.Problems, problem.ValueInvalid, "%s exits unless server is a URL such as https://192.0.2.11:%d.", l.title, l.joinPort)
		}
	}
	if e := l.known("node-name"); e != nil && !node.IsDNSName(strings.ToLower(e.Value.Text)) {
		e.Report(l.Problems, problem.ValueInvalid, "%s is not a Node's name, which has only letters, digits, '-' and '.'.", e.Text())
	}
	for _, key := range []string{"node-ip", "node-external-ip", "cluster-dns", "advertise-address", "bind-address"} {
		if e := l.known(key); e != nil && !areAddresses(e.Value.Text, key == "node-ip") {
			e.Report(l.Problems, problem.ValueInvalid, "%s exits on %s, which is not an IP address that a node can have here.", l.title, e.Text())
		}
	}
	for _, e := range l.Set.Under(l.key("tls-san")...) {
		if name := strings.TrimPrefix(strings.ToLower(e.Leaf()), "*."); !kubelet.IsIP(name) && !node.IsDNSName(name) && len(e.Key) > len(l.key("")) && e.Rank != setting.Baseline {
			e.Report(l.Problems, problem.Flaw{Error: problem.ValueInvalid, Warning: problem.NoEffect}, "%q is not a DNS name or an IP address. Leave out any scheme and port.", problem.Clip(e.Leaf()))
		}
	}
	for _, key := range []string{listenPort, "supervisor-port", "apiserver-port", "lb-server-port", "advertise-port"} {
		if e := l.known(key); e != nil && e.Value.Kind == value.Number && (key == listenPort || e.Value.Text != "0") {
			e.Cursor().Between(problem.PortRange, l.Problems, 1, 65535)
		}
	}
}

// areAddresses takes several with commas between them. A node's own are at most one of each family.
func areAddresses(list string, areOwn bool) bool {
	families := map[bool]bool{}
	for text := range strings.SplitSeq(list, ",") {
		a, err := netip.ParseAddr(text)
		if err != nil || (areOwn && (families[a.Is4()] || a.IsLoopback())) {
			return false
		}
		families[a.Is4()] = true
	}
	return true
}

// checkRanges judges a server's ranges together with its defaults. The cluster block's own rule has those that are given.
func (l *lowered) checkRanges() {
	pods, services := l.known(podRange), l.known(serviceRange)
	var all [2][]netip.Prefix
	for i, r := range clusterRanges {
		all[i], _ = node.Ranges(l.value(r.key).Or(value.Str(r.usual)).Text)
	}
	for _, p := range all[0] {
		overlaps := slices.ContainsFunc(all[1], p.Overlaps)
		if only := cmp.Or(pods, services); overlaps && (pods == nil) != (services == nil) {
			only.Report(l.Problems, problem.NetworkOverlap, "This overlaps %s's other default range. Those are %s for pods and %s for services. Set both.", l.title, clusterRanges[0].usual, clusterRanges[1].usual)
		}
		hasOwnMask := l.Set.MaySetUnder(l.key("kube-controller-manager-arg")...) || len(l.Set.Under(l.key("kube-controller-manager-arg")...)) > 0
		if p.Addr().Is4() && p.Bits() > 24 && !hasOwnMask {
			pods.Report(l.Problems, problem.ValueInvalid, "Each node gets a /24 of the pod range, and the controller manager exits on a smaller one. Choose a larger range.")
		}
	}
	sameFamily := func(x, y netip.Prefix) bool { return x.Addr().Is4() == y.Addr().Is4() }
	if pods != nil && services != nil && all[0] != nil && all[1] != nil && !sameFamily(all[0][0], all[1][0]) { // validateNetworkConfiguration, pkg/cli/server/server.go
		services.Report(l.Problems, problem.ValueInvalid, "%s exits unless the pod range and the service range start with the same IP family.", l.title)
	}
	l.checkDualStack(all[0], all[1])
	domain := l.value(clusterDomain).Or(value.Str(usualDomain))
	if e := l.Set.Get(kubelet.ClusterDomain.Key()...); e != nil && l.command == server && domain.IsKnown() && e.Value.Text != "" && e.Value.Text != domain.Text {
		e.Report(l.Problems, problem.Flaw{Error: problem.NodeBroken, Warning: problem.KubeletTrap}, "The cluster's DNS serves %s, so this node's pods would not find services by name. Give cluster-domain the same value.", domain.Show())
	}
}

// checkChoices reports each item of a key that is not among some words.
func (l *lowered) checkChoices(key string, choices ...string) {
	if e := l.known(key); e != nil {
		for text := range strings.SplitSeq(e.Value.Text, ",") {
			e.Cursor().With(value.Str(text)).OneOf(problem.ValueInvalid, l.Problems, choices...)
		}
	}
}

// packaged has what disable can name, beside a manifest of the user's own (pkg/cli/cmds/stage.go; RKE2, pkg/cli/types.go).
var packaged = map[*product][]string{
	k3s:  strings.Fields("coredns local-storage metrics-server runtimes servicelb traefik"),
	rke2: strings.Fields("rke2-canal rke2-coredns rke2-ingress-nginx rke2-metrics-server rke2-snapshot-controller rke2-snapshot-controller-crd rke2-snapshot-validation-webhook rke2-traefik"),
}

func (l *lowered) checkValues() {
	l.checkChoices("flannel-backend", "host-gw", "none", "vxlan", "wireguard-native")
	l.checkChoices("egress-selector-mode", "agent", "cluster", "disabled", "pod")
	own := packaged[l.product]
	for _, e := range l.Set.Under(l.key("disable")...) {
		meant := problem.NearMiss(e.Leaf(), slices.Values(own))
		if prefixed := l.name + "-" + e.Leaf(); slices.Contains(own, prefixed) {
			meant = prefixed
		}
		if meant != "" && !slices.Contains(own, e.Leaf()) {
			e.Report(l.Problems, problem.Lost, "%s has no component %q, so nothing is disabled. Did you mean %q?", l.title, problem.Clip(e.Leaf()), meant)
		}
	}
	if etcd, store := l.entry(clusterInit), l.entry(datastore); etcd != nil && etcd.Value.IsTrue() && store != nil {
		store.Report(l.Problems, problem.Lost.With(etcd.At), "With cluster-init the server runs an etcd of its own, and does not use this database. Remove one of them.")
	}
	if e := l.entry("rootless"); e != nil && e.Value.IsTrue() && !l.passesThrough() && !l.Set.WaitsForApply() {
		e.Report(l.Problems, problem.Unsupported, "The provider writes the files and the unit of a node that runs as root. Remove this.")
	}
}

// checkMode finds a mode that YAML has read as octal, which the program then reads as octal again (pkg/server/server.go).
func (b *builder) checkMode(mode item) {
	n, errNumber := strconv.ParseUint(mode.text, 10, 16)
	bits, errOctal := strconv.ParseUint(mode.text, 8, 16)
	wasOctal := mode.isNumber && errNumber == nil && n <= 0o777 && n&0o600 == 0o600 && (errOctal != nil || bits&0o200 == 0)
	switch {
	case wasOctal:
		b.Problems.Add(problem.Lost, mode.at, `YAML turns this into the number %d, so the kubeconfig does not get that mode. Write "%04[1]o" in quotes.`, n)
	case errOctal != nil && !shell.IsComputed(mode.text):
		b.Problems.Add(problem.Lost, mode.at, `This is not a mode in octal, such as "0644".`)
	}
}

// argumentKeys has the program of each key that gives one its flags. The etcd of k3s takes the keys of a config file.
var argumentKeys = map[string]string{"kube-apiserver-arg": "kube-apiserver", "kube-controller-manager-arg": "kube-controller-manager", "kube-scheduler-arg": "kube-scheduler"}

func (l *lowered) checkArguments() {
	for _, key := range slices.Sorted(maps.Keys(argumentKeys)) {
		controlplane.CheckArguments(l.Node, argumentKeys[key], l.key(key), shell.IsComputed)
		if e := l.entry(key, "secure-port"); e != nil {
			e.Report(l.Problems, problem.Flaw{Error: problem.PortExtraArg, Warning: problem.HostTrap}, "This moves only the listener, and %s's own clients and probes stay behind. Remove it.", l.title)
		}
	}
}

// checkDualStack follows run in pkg/agent/run.go, which a server's own agent runs too. Either list may be empty, for ranges that are not known.
func (l *lowered) checkDualStack(pods, services []netip.Prefix) {
	if given := cmp.Or(l.known(podRange), l.known(serviceRange)); given != nil && pods != nil && services != nil && len(pods) != len(services) {
		given.Report(l.Problems, problem.ValueInvalid, "%s exits unless the pod range and the service range both have two IP families, or both one.", l.title)
	}
	address, ranges := l.known("node-ip"), cmp.Or(l.known(podRange), l.Set.Get(node.Cluster, "pod_cidr"))
	if address == nil || ranges == nil || !areAddresses(address.Value.Text, true) {
		return
	}
	own := strings.Split(address.Value.Text, ",")
	if pods, ok := node.Ranges(ranges.Value.Text); ok && len(pods) > 0 && (len(own) < len(pods) || strings.Contains(own[0], ":") != pods[0].Addr().Is6()) {
		address.Report(l.Problems, problem.ValueInvalid, "%s exits unless the node has an address of each IP family of %s, in that order.", l.title, ranges.At)
	}
}
