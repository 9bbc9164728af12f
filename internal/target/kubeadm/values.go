package kubeadm

import (
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/cluster-bootstrap/token/util"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

var (
	certificateKeyPattern = regexp.MustCompile(`^[0-9a-fA-F]{64}$`)
	repository            = regexp.MustCompile(`^([\w.-]+|\[[0-9a-fA-F:]+\])(:\d+)?(/[a-z0-9._-]+)*$`)
	// gates are kubeadm's own, in any version up to gatesUntil (features/features.go).
	gates = strings.Fields(`ControlPlaneKubeletLocalMode EtcdLearnerMode NodeLocalCRISocket PublicKeysECDSA RootlessControlPlane
		UpgradeAddonsBeforeControlPlane WaitForAllControlPlaneComponents`)
)

const gatesUntil = 34

// CheckToken reports a malformed bootstrap token without showing it.
func CheckToken(c value.Cursor, problems *problem.List) {
	if c.IsKnown() && !util.IsValidBootstrapToken(c.Text) {
		problems.Add(problem.KubeadmSecret, c.At(), "A bootstrap token is 6 lower-case letters or digits, a dot, and 16 more, with nothing around it.")
	}
}

// valueRule judges one known value of kubeadm's config.
type valueRule func(*builder, *setting.Entry)

// valueRules has a rule by the last step of a key. They follow apis/kubeadm/validation/validation.go.
var valueRules = map[string]valueRule{
	"advertiseAddress":     (*builder).checkAddress,
	"apiServerEndpoint":    (*builder).checkEndpoint,
	"bootstrapTokens":      (*builder).checkTokens,
	"caCertHashes":         (*builder).checkHashes,
	"caCertPath":           absolutePath,
	"caFile":               absolutePath,
	"certFile":             absolutePath,
	"certSANs":             (*builder).checkSANs,
	"certificateKey":       (*builder).checkCertificateKey,
	"certificatesDir":      absolutePath,
	"controlPlaneEndpoint": (*builder).checkEndpoint,
	"dataDir":              absolutePath,
	"dnsDomain":            must(isName, dnsName),
	"encryptionAlgorithm":  oneOf("RSA-2048", "RSA-3072", "RSA-4096", "ECDSA-P256", "ECDSA-P384"),
	"endpoints":            (*builder).checkEtcdEndpoints,
	"extraVolumes":         (*builder).checkVolumes,
	"imagePullPolicy":      oneOf("Always", "IfNotPresent", "Never"),
	"imageRepository":      emptyOr(repository.MatchString, "a registry and path such as registry.example.com/k8s, without a scheme"),
	"keyFile":              absolutePath,
	"mode":                 oneOf("iptables", "ipvs", "nftables"),
	"name":                 must(func(text string) bool { return isName(strings.ToLower(text)) }, dnsName),
	"peerCertSANs":         (*builder).checkSANs,
	"serverCertSANs":       (*builder).checkSANs,
	"tlsBootstrapToken":    (*builder).checkToken,
	"token":                (*builder).checkToken,
}

const dnsName = "a DNS name in lower case"

var (
	absolutePath = emptyOr(path.IsAbs, "an absolute path")
	duration     = must(isDuration, `a duration such as "24h". There is no unit for days`)
)

func must(test func(string) bool, what string) valueRule {
	return func(b *builder, e *setting.Entry) {
		if !test(e.Value.Text) {
			b.refuse(e, what)
		}
	}
}

func emptyOr(test func(string) bool, what string) valueRule {
	return must(func(text string) bool { return text == "" || test(text) }, what)
}

func oneOf(choices ...string) valueRule {
	return emptyOr(func(text string) bool { return slices.Contains(choices, text) }, problem.OneOf(choices...))
}

func isDuration(text string) bool {
	d, err := time.ParseDuration(text)
	return err == nil && d >= 0
}

func (b *builder) refuse(e *setting.Entry, what string) {
	e.Report(b.Problems, problem.ValueInvalid, "%s is not %s.", e.Text(), what)
}

// checkKey judges one key of kubeadm's config: where it stands, and then its value.
func (b *builder) checkKey(e *setting.Entry) {
	b.checkPlace(e)
	isTemplate := strings.Contains(e.Value.Text, "{{")
	if !e.Value.IsKnown() || isTemplate || slices.Contains(e.Key, "extraArgs") {
		return
	}
	switch rule := valueRules[e.Leaf()]; {
	case e.Key[1] == clusterKind && e.Key[2] == "featureGates":
		b.checkGate(e)
	case holdsDuration(e):
		duration(b, e)
	case rule != nil:
		rule(b, e)
	}
	isLocalEtcd := len(e.Key) > 3 && e.Key[2] == "etcd" && e.Key[3] == "local"
	if isLocalEtcd && b.externalEtcd().IsTrue() && !strings.HasSuffix(e.Leaf(), "CertSANs") {
		e.Report(b.Problems, problem.KubeadmRole, "With external etcd this node runs none. Remove this.")
	}
}

func holdsDuration(e *setting.Entry) bool {
	if e.Value.Kind != value.String {
		return false
	}
	leaf := e.Leaf()
	isTimeout := e.Key[2] == "timeouts" || strings.Contains(strings.ToLower(leaf), "timeout")
	return isTimeout || leaf == "ttl" || strings.HasSuffix(leaf, "Period")
}

// checkPlace reports a key that this API version or this role does not read.
func (b *builder) checkPlace(e *setting.Entry) {
	if s := configShape().Find(e.Key[1:]...); s != nil && len(s.Cells) > 0 {
		if api := s.Cells[0]; api != "both" && api != string(b.api) && !b.ExistingIsUnknown() {
			e.Report(b.Problems, problem.KeyVersion, "This key exists only in kubeadm's %s, and this node's config is %s.", api, b.api)
		}
	}
	kind := e.Key[1]
	isClusterWide := kind != initKind && kind != joinKind
	// Existing data may share one file between the roles.
	isRead := kind == b.nodeKind() || isClusterWide && (b.role == roleInit || !e.IsPending())
	if !isRead {
		e.Report(b.Problems, problem.KubeadmRole, "kubeadm ignores a %s on a node with role %q. Cluster-wide settings belong on the init node.", kind, b.role)
	}
	if e.Key[2] == "controlPlane" && b.role == roleWorker {
		e.Report(b.Problems, problem.KubeadmRole, `This would make the worker a control plane. Set role = "control_plane" instead.`)
	}
}

func (b *builder) checkGate(e *setting.Entry) {
	if !slices.Contains(gates, e.Leaf()) && b.Kubelet.Version.Minor <= gatesUntil {
		e.Report(b.Problems, problem.KeyUnknown, "kubeadm has no feature gate %q, and would refuse it. Kubernetes' gates go in each component's feature-gates argument.", problem.Clip(e.Leaf()))
	}
}

func (b *builder) checkToken(e *setting.Entry) { CheckToken(e.Cursor(), b.Problems) }

func (b *builder) checkTokens(e *setting.Entry) {
	for _, item := range e.Value.Items {
		CheckToken(value.Cursor{Value: item.Get("token"), Path: e.At}, b.Problems)
	}
}

func (b *builder) checkCertificateKey(e *setting.Entry) {
	if !certificateKeyPattern.MatchString(e.Value.Text) {
		e.Report(b.Problems, problem.KubeadmSecret, "A certificate key is 64 hexadecimal digits, as kubeadm certs certificate-key prints.")
	}
}

func (b *builder) checkHashes(e *setting.Entry) {
	if slices.ContainsFunc(e.Value.Texts(), func(hash string) bool { return !hashPattern.MatchString(hash) }) {
		e.Report(b.Problems, problem.KubeadmSecret, "Each hash is sha256: and 64 hexadecimal digits. Or leave them out, and set cluster.certificate_authority.")
	}
}

func (b *builder) checkAddress(e *setting.Entry) {
	switch address, err := netip.ParseAddr(e.Value.Text); {
	case err != nil:
		b.refuse(e, "an IP address alone, without a prefix length or a port")
	case !address.IsGlobalUnicast() && !address.IsUnspecified():
		b.refuse(e, "an address that other nodes can reach")
	}
}

func (b *builder) checkEtcdEndpoints(e *setting.Entry) {
	isTyped := e.Name.Steps()[1].Name != "extra_config" // the external_etcd block has its own rule
	if !isTyped && slices.ContainsFunc(e.Value.Texts(), func(u string) bool { return !strings.Contains(u, "://") }) {
		b.refuse(e, "a list of URLs such as https://etcd.example.com:2379")
	}
}

func (b *builder) checkSANs(e *setting.Entry) {
	for _, san := range e.Value.Texts() {
		if !kubelet.IsIP(san) && !isName(strings.TrimPrefix(san, "*.")) {
			e.Report(b.Problems, problem.ValueInvalid, "%q is not an address or a DNS name in lower case.", problem.Clip(san))
		}
	}
}

func (b *builder) checkVolumes(e *setting.Entry) {
	for item := range e.Cursor().Each() {
		b.Require(item, "name", "hostPath", "mountPath")
	}
}
