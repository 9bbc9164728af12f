package kubeadm

import (
	"cmp"
	"path"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const manifestsPath = "/etc/kubernetes/manifests"

var base = kubelet.Table(
	"authentication.x509.clientCAFile", "/etc/kubernetes/pki/ca.crt", "cgroupDriver", "systemd", "clusterDNS", "?", "clusterDomain", "cluster.local",
	"rotateCertificates", "true", "staticPodPath", manifestsPath,
)

// Profile is kubeadm's kubelet.
func Profile(controlPlane bool) kubelet.Profile {
	p := kubelet.Profile{Base: base, MainFile: true, Managed: map[string]string{
		"--config": "kubeadm keeps the node's settings there", "--kubeconfig": "kubeadm keeps the node's credentials there",
		"--bootstrap-kubeconfig": "kubeadm keeps the node's token there",
	}}
	if controlPlane {
		p.Managed["staticPodPath"] = "kubeadm writes the control plane's pods to " + manifestsPath
	}
	return p
}

// CheckHealthPort reports a health port that kubeadm would not follow.
func CheckHealthPort(n *node.Node) {
	if e := n.Set.Get(kubelet.Fields, "healthzPort"); e != nil && e.Value.IsKnown() && e.Value.Text != "10248" && n.Kubelet.Version.Minor == 29 {
		e.Report(n.Problems, problem.KubeadmRole, "The kubeadm of 1.29 always waits for the kubelet on port 10248, and may give up. Remove this, or use a newer Kubernetes.")
	}
}

// CheckOwnTaint reports a control plane's own taint that is both switched off and written out.
func CheckOwnTaint(n *node.Node, keep value.Value) {
	if e := n.Set.Get(kubelet.Taints, ControlPlaneTaint.String()); e != nil && e.Rank == setting.Input && keep.IsFalse() {
		e.Report(n.Problems, problem.Conflict, "control_plane_taint = false removes this taint. Remove one of them.")
	}
}

func isName(text string) bool { return len(content.IsDNS1123Subdomain(text)) == 0 }

func (b *builder) Check() {
	b.listeners = b.Node.Check(Profile(b.role == roleInit || b.role == roleControlPlane), b.otherListeners()...)
	b.delivery = b.Kubelet.Deliver()
	b.checkRuntime()
	CheckHealthPort(b.Node)
	for _, e := range b.Set.Under(node.Cluster) {
		e.Pending = false // what has to be rendered of these is under kubeadm's own keys
	}
	if e := b.Set.Get(name, "control_plane_taint"); e != nil && e.Value.IsTrue() && !b.Set.Has(setting.Existing, e.Key) {
		e.Pending = false
	}
	if b.role == "" {
		return
	}
	for _, e := range b.Set.Under(name) {
		if len(e.Key) > 2 {
			b.checkKey(e)
		}
	}
	b.checkPatches()
	b.checkNetworks()
	b.checkCalls()
	b.checkCallFlags()
	b.checkRepeats()
	b.checkMounts()
	b.checkLastFlags()
	CheckOwnTaint(b.Node, b.Set.Value(name, "control_plane_taint"))
	if b.readable() {
		b.checkPKI()
		b.checkJoin()
	}
	if b.passesThrough() {
		b.existing.CheckUnrepaired()
	}
}

// passesThrough reports whether the existing data has every setting, and starts kubeadm too.
func (b *builder) passesThrough() bool { return b.Unchanged() && (b.call != nil || b.hasBootstrap()) }

func (b *builder) hasBootstrap() bool {
	return slices.ContainsFunc(b.Written, func(w node.Written) bool { return w.Path == bootstrapPath })
}

func (b *builder) checkJoin() {
	get := func(dotted string) value.Value { return b.Set.Value(key(joinKind, "discovery."+dotted)...) }
	if b.role == roleInit || get("file.kubeConfigPath").MayBeSet() {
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
	switch token := b.Set.Get(key(joinKind, "discovery.bootstrapToken.token")...); {
	case err != nil || d < 0:
		b.Problems.Add(problem.ValueInvalid, ttl.At(), `%s is not a duration such as "24h". There is no unit for days.`, ttl.Show())
	case get("bootstrapToken.token").IsNull():
		b.Problems.Add(problem.ValueMissing, problem.At(name, "token"), "A join needs the bootstrap token that the init node was given.")
	case token != nil && token.Rank == setting.Input && d != 0 && !ttl.IsUnknown():
		token.Report(b.Problems, problem.KubeadmExpiring, `The token expires %s after the cluster is made, and a node replaced later cannot join. Set token_ttl = "0" here and on the init node, or renew the token yourself.`, cmp.Or(ttl.Text, "24h"))
	}
}

// inConfig are the domains that go through kubeadm's config.
var inConfig = []string{name, kubelet.Fields, kubelet.Flags, kubelet.Labels, kubelet.Taints}

// changesConfig reports whether kubeadm's config has to be written.
func (b *builder) changesConfig() bool {
	inPatches := func(e *setting.Entry) bool { return path.Dir(e.Leaf()) == b.patchesDir() }
	return b.config == nil && b.call == nil || slices.ContainsFunc(b.Set.Pending(node.Files), inPatches) ||
		slices.ContainsFunc(inConfig, func(domain string) bool { return len(b.Set.Pending(domain)) > 0 })
}
