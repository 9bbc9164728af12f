package kubeadm

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// prepareHost is the input, and its domain: it needs nothing of kubeadm's config.
const prepareHost = "prepare_host"

// preparedMark is the line by which an earlier rendering's steps are known to prepare the host.
const preparedMark = "# " + prepareHost + "\n"

// makesCall reports whether this rendering makes the node's kubeadm call, and so answers for its host. It is unknown with the existing data.
func (b *builder) makesCall() value.Value {
	mayMerge := b.Config.Get("allow_merge")
	if b.ExistingIsUnknown() || (b.HasExisting && mayMerge.IsUnknown()) {
		return value.UnknownValue
	}
	addsNothing := b.HasExisting && mayMerge.IsFalse()
	return value.Boolean(!b.startsItself() && !work.HasRunner(b.Node) && !addsNothing)
}

func (b *builder) readPrepareHost(c value.Cursor) {
	b.preparesUnasked = c.IsNull() && b.makesCall().IsTrue()
	if !c.IsTrue() && !c.IsUnknown() {
		return
	}
	b.Input(c, setting.Plain, prepareHost)
	for _, w := range work.EarlierSetups(b.Node) {
		if strings.Contains(w.Content, preparedMark) && c.IsTrue() {
			b.Existing(value.Cursor{Value: c.Value, Path: w.Origin()}, c.Path, setting.Plain, prepareHost)
		}
	}
}

// keepSwap lets the kubelet start beside the swap that the existing data asks for. Pods get none of it.
func (b *builder) keepSwap() {
	if b.Timeline.Swap != nil && b.makesCall().IsTrue() {
		b.Kubelet.Read(kubelet.FailSwapOn, value.Cursor{Value: value.Boolean(false), Path: b.Timeline.Swap}, setting.Baseline)
	}
}

// checkSwap reports swap of the existing data's on which the kubelet exits.
func (l *lowered) checkSwap() {
	isLeftOn := !l.preparesHost() && !l.Timeline.RunsBeforeKubelet("swapoff") && !l.Set.WaitsForApply()
	e := l.Set.Get(kubelet.FailSwapOn.Key()...)
	switch {
	case l.Timeline.Swap == nil || !l.kubelet.Value(kubelet.FailSwapOn).IsTrue():
		return
	case l.preparesHost() && e != nil:
		e.Report(l.Problems, problem.Conflict, "With this the swap of %s has to be switched off. Remove one of them.", l.Timeline.Swap)
	case isLeftOn && l.role == roleInit && l.readable():
		l.Problems.Add(problem.NodeBroken, l.Timeline.Swap, "The kubelet exits on a host with swap. Remove this, or set kubelet.fail_swap_on = false.")
	case isLeftOn: // the cluster's own kubelet config may allow it
		l.Problems.Add(problem.Doubt{Code: problem.HostTrap}.With(e.Origin()), l.Timeline.Swap, "The kubelet exits on a host with swap, unless the cluster's config lets it run. Remove this, or set kubelet.fail_swap_on = false.")
	}
}

func (b *builder) preparesHost() bool {
	return b.preparesUnasked || len(b.Set.Pending(prepareHost)) > 0
}

// leavesBridgeAlone is the first minor version whose preflight does not ask for br_netfilter (preflight/checks_linux.go).
const leavesBridgeAlone = 30

// neededSysctls are those without which kubeadm's preflight or the kubelet stops, and those of prepare_host.
func (b *builder) neededSysctls(k *kubelet.Lowered) map[string]string {
	needed := map[string]string{"net.ipv4.ip_forward": "1"}
	if b.hasIPv6() {
		needed["net.ipv6.conf.all.forwarding"] = "1"
	}
	if b.preparesHost() || b.Kubelet.Version.Minor < leavesBridgeAlone {
		needed["net.bridge.bridge-nf-call-iptables"], needed["net.bridge.bridge-nf-call-ip6tables"] = "1", "1"
	}
	if k.Value(kubelet.ProtectKernelDefaults).IsTrue() {
		maps.Copy(needed, kubelet.RequiredSysctls)
	}
	return needed
}

// addresses are those by whose family kubeadm picks its checks.
func (b *builder) addresses() []value.Value {
	endpoint := b.Set.Value(b.endpointKey()...)
	endpoint.Text, _, _ = node.SplitEndpoint(endpoint.Text)
	return []value.Value{endpoint, b.Set.Value(b.addressKey()...)}
}

func isIPv6(v value.Value) bool { return strings.Contains(v.Text, ":") }

func (b *builder) hasIPv6() bool {
	return slices.ContainsFunc(append(b.addresses(),
		b.Set.Value(kubelet.Flags, "node-ip"), b.Set.Value(node.Cluster, "pod_cidr"), b.Set.Value(node.Cluster, "service_cidr"),
		b.Set.Value(key(clusterKind, "networking.podSubnet")...), b.Set.Value(key(clusterKind, "networking.serviceSubnet")...)), isIPv6)
}

// The drop-in is for swap that is not in fstab, such as zram's.
const (
	swapOff     = "swapoff -a\n[ ! -e /etc/fstab ] || sed -i -E 's/^[^#][^[:space:]]*[[:space:]]+[^[:space:]]+[[:space:]]+swap([[:space:]]|$)/#&/' /etc/fstab\n"
	swapOffUnit = "[Service]\nExecStartPre=/bin/sh -c 'swapoff -a'\n"
)

// lowerHost adds the work of prepare_host, but for containerd's share.
func (l *lowered) lowerHost() {
	l.clearEtcdDir()
	if !l.preparesHost() {
		return
	}
	l.work.AddStep(preparedMark)
	if !l.kubelet.Value(kubelet.FailSwapOn).IsFalse() {
		l.work.AddStep(swapOff)
		l.work.AddFile(l.Image.DropInDir(l.Image.Kubelet)+"/zz-nodeconfig-swap.conf", swapOffUnit, hostos.Public)
	}
}

// clearEtcdDir is for etcd on a file system of its own, since kubeadm wants its folder empty (DirAvailableCheck, preflight/checks.go).
// fsck makes that folder again when it needs it.
func (l *lowered) clearEtcdDir() {
	if l.isControlPlane() && !l.externalEtcd().IsTrue() {
		dir := cmp.Or(l.Set.Value(key(clusterKind, "etcd.local.dataDir")...).Text, "/var/lib/etcd")
		l.work.AddStepTo(work.Last, "rmdir "+shell.Quote(dir+"/lost+found")+" 2>/dev/null || true\n")
	}
}

var preflight = &kernel.Preflight{Name: "kubeadm's preflight", Code: problem.KubeadmRole}

// peers says whether kubeadm is certain to check forwarding, and what kube-proxy will do.
func (b *builder) peers() linux.Peers {
	p := linux.Peers{Services: b.Set.Value(key(clusterKind, "networking.serviceSubnet")...)}
	if b.role == roleInit && b.readable() {
		p.Services = p.Services.Or(value.Str(defaultServices.String()))
	}
	p.HasIPv6 = b.hasIPv6()
	phasesWait := b.Set.WaitsForApply(key(b.nodeKind(), "skipPhases")...)
	p.MayHavePreflight = phasesWait || b.Set.WaitsForApply(b.ignoredKey()...) || slices.ContainsFunc(b.addresses(), value.Value.IsUnknown)
	if !p.MayHavePreflight && b.checksForwarding() {
		p.Preflight = preflight
	}
	p.KubeProxy = setting.Tree(b.Set.Under(name, proxyKind), 2)
	hasNoProxy := b.skips("addon/kube-proxy") || b.Set.Value(key(clusterKind, "proxy.disabled")...).IsTrue()
	if hasNoProxy || phasesWait || b.Set.MaySetUnder(name, proxyKind) {
		p.KubeProxy = value.UnknownValue
	}
	return p
}

func (b *builder) checksForwarding() bool {
	ignored := b.ignoredChecks()
	isIgnored := namesCheck(ignored, everyCheck) || namesCheck(ignored, "FileContent--proc-sys-net-ipv4-ip_forward") || b.skips("preflight")
	configIsUnreadable := b.config != nil && !b.readable()
	configIsElsewhere := b.call != nil && b.config == nil && configOf(b.call.Call) != ""
	mayBeIgnored := configIsUnreadable || configIsElsewhere || b.callIsFilledIn() || b.unseen != nil
	return !isIgnored && !mayBeIgnored && !slices.ContainsFunc(b.addresses(), isIPv6)
}

// The probes have no credentials, and nor has a join when it reads cluster-info (util/staticpod/utils.go, discovery/token/token.go).
func (b *builder) checkAnonymous() {
	e := b.Set.Get(append(key(clusterKind, "apiServer.extraArgs"), "anonymous-auth")...)
	if e == nil || b.role != roleInit || b.Set.WaitsForApply(node.Files) {
		return
	}
	changesProbes := func(p patch) bool {
		return p.target == "kube-apiserver" && slices.ContainsFunc(p.docs, func(doc value.Cursor) bool { return namesProbe(doc.Value) })
	}
	if on, err := strconv.ParseBool(e.Value.Text); err == nil && !on && !slices.ContainsFunc(b.podPatches, changesProbes) {
		e.Report(b.Problems, problem.BreaksPods, "With anonymous auth off the API server's probes get 401, so its pod is never ready, and no node can join by a token. Remove this, and limit anonymous requests with an authentication-config.")
	}
}

// namesProbe reports whether a patch has a probe among its keys, or in the path of an operation.
func namesProbe(patch value.Value) bool {
	steps := append(patch.Keys(), strings.Split(patch.Get("path").Text, "/")...)
	isProbe := func(step string) bool { return strings.HasSuffix(step, "Probe") }
	return slices.ContainsFunc(steps, isProbe) || slices.ContainsFunc(slices.Concat(patch.Items, slices.Collect(maps.Values(patch.Fields))), namesProbe)
}
