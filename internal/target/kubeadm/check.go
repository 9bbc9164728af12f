package kubeadm

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

const manifestsPath = "/etc/kubernetes/manifests"

// base is from componentconfigs/kubelet.go.
var base = kubelet.Values{
	kubelet.AuthenticationX509ClientCAFile: value.Str("/etc/kubernetes/pki/ca.crt"),
	kubelet.CgroupDriver:                   value.Str("systemd"),
	kubelet.ClusterDNS:                     kubelet.ByInstance,
	kubelet.ClusterDomain:                  value.Str("cluster.local"),
	kubelet.RotateCertificates:             value.Boolean(true),
	kubelet.StaticPodPath:                  value.Str(manifestsPath),
}

// kubeadm looks for the runtime's socket on the host (util/runtime/runtime.go).
func kubeletDefaults(kubelet.Version) kubelet.Values {
	return base.With(kubelet.Values{kubelet.ContainerRuntimeEndpoint: kubelet.ByInstance})
}

var (
	managedFlags = map[string]string{
		"config":               "kubeadm keeps the node's settings there",
		"kubeconfig":           "kubeadm keeps the node's credentials there",
		"bootstrap-kubeconfig": "kubeadm keeps the node's token there",
	}
	standardFlags         = map[string]string{"config": kubeletConfig, "kubeconfig": "/etc/kubernetes/kubelet.conf", "bootstrap-kubeconfig": "/etc/kubernetes/bootstrap-kubelet.conf"}
	managedOnControlPlane = map[*kubelet.Field]string{kubelet.StaticPodPath: "kubeadm writes the control plane's pods to " + manifestsPath}
)

// Profile is kubeadm's kubelet.
func Profile(controlPlane bool) kubelet.Profile {
	p := kubelet.Profile{Base: base, MainFile: true, ManagedFlags: managedFlags, StandardFlags: standardFlags}
	if controlPlane {
		p.ManagedFields = managedOnControlPlane
	}
	return p
}

// CheckHealthPort reports a health port that kubeadm would not follow.
func CheckHealthPort(n *node.Node) {
	e := n.Set.Get(kubelet.HealthzPort.Key()...)
	if e == nil || n.Kubelet.Version.Minor >= followsHealthPort {
		return
	}
	if e.Value.IsKnown() && e.Value.Text != kubelet.HealthzPort.Default().Text {
		e.Report(n.Problems, problem.KubeadmRole, "The kubeadm of 1.29 always waits for the kubelet on port 10248, and may give up. Remove this, or use a newer Kubernetes.")
	}
}

// CheckOwnTaint reports a control plane's own taint that is both switched off and written out.
func CheckOwnTaint(n *node.Node, keep value.Value) {
	if e := n.Set.Get(kubelet.Taints, ControlPlaneTaint.String()); e != nil && e.IsPending() && keep.IsFalse() {
		e.Report(n.Problems, problem.Conflict, "control_plane_taint = false removes this taint. Remove one of them.")
	}
}

func (l *lowered) Check() {
	peers := l.peers()
	peers.Listeners = slices.Concat(l.proxy, l.services)
	linux.Check(l.Node, l.kubelet, peers)
	for _, listener := range l.services {
		ports.CheckShared(listener, l.Problems)
	}
	l.checkPortFlags()
	l.checkRuntime()
	CheckHealthPort(l.Node)
	linux.CheckServingCertificate(l.Node)
	if l.role == noRole && !l.startsItself() {
		return
	}
	l.checkLayout()
	l.checkCalls()
	l.checkEarlyClients()
	l.checkCallFlags()
	l.checkLastFlags()
	l.checkSwap()
	l.envelope.CheckPlan(l.addedPlan())
	l.work.Check(l.rewritten)
	if l.role == noRole {
		return
	}
	l.checkProxyLogin()
	l.checkKeys()
	l.checkTokens()
	l.checkEtcd()
	l.checkAnonymous()
	l.checkCgroupV1()
	l.checkSkipped()
	l.checkPatches()
	l.checkNetworks()
	l.checkRepeats()
	l.checkMounts()
	l.checkArguments()
	l.checkAdvertised()
	CheckOwnTaint(l.Node, l.Set.Value(name, "control_plane_taint"))
	if l.readable() {
		l.checkPKI()
		l.checkJoin()
	}
}

// passesThrough reports whether the existing data has every setting, and starts kubeadm too.
func (b *builder) passesThrough() bool {
	return b.Unchanged() && (b.startsItself() || work.HasRunner(b.Node))
}

func (b *builder) checkJoin() {
	get := func(dotted string) value.Value { return b.Set.Value(key(joinKind, "discovery."+dotted)...) }
	if b.role == roleInit {
		return
	}
	if file := b.Set.Get(key(joinKind, "discovery.file.kubeConfigPath")...); file != nil {
		for _, e := range b.Set.Under(key(joinKind, "discovery.bootstrapToken")...) {
			file.Report(b.Problems, problem.KubeadmRole, "kubeadm finds the cluster by a file or by a token, and refuses both. Remove this, or %s.", e.At)
		}
	}
	if get("file.kubeConfigPath").MayBeSet() {
		return
	}
	if b.sharedKubelet.MayBeSet() {
		b.Problems.Add(problem.ExistingFormat, b.sharedKubelet.At(), "kubeadm ignores a KubeletConfiguration on a join. Move its settings to the kubelet block.")
	}
	if get("bootstrapToken.apiServerEndpoint").IsNull() {
		b.Problems.Add(problem.ValueMissing, problem.At(node.Cluster, "endpoint"), "A join needs the control plane's endpoint.")
	}
	if hashes := get("bootstrapToken.caCertHashes"); (hashes.IsNull() || hashes.IsEmpty()) && get("bootstrapToken.unsafeSkipCAVerification").Or(value.Boolean(false)).IsFalse() {
		b.Problems.Add(problem.KubeadmUnsafe, problem.At(name), "This node could not tell the cluster from an impostor. Set cluster.certificate_authority or ca_cert_hashes, or ask for unsafe_skip_ca_verification.")
	}
	ttl := b.Config.Attr(name, "token_ttl")
	d, err := time.ParseDuration(cmp.Or(ttl.Text, "24h"))
	expires := d > 0 && !ttl.IsUnknown()
	switch token := b.Set.Get(key(joinKind, "discovery.bootstrapToken.token")...); {
	case err != nil || d < 0:
		b.Problems.Add(problem.ValueInvalid, ttl.At(), "%s is not "+aDuration+".", ttl.Show())
	case get("bootstrapToken.token").IsNull():
		b.Problems.Add(problem.ValueMissing, problem.At(name, "token"), "A join needs the bootstrap token that the init node was given.")
	case expires && token != nil && token.IsPending() && !token.Value.ComesAtBoot():
		token.Report(b.Problems, problem.KubeadmExpiring, `The token expires %s after the cluster is made, and a node replaced later cannot join. Set token_ttl = "0" here and on the init node, or renew the token yourself.`, cmp.Or(ttl.Text, "24h"))
	}
}
