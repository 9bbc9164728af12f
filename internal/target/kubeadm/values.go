package kubeadm

import (
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/distribution/reference"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// valueRule judges one known value of kubeadm's config.
type valueRule func(*builder, *setting.Entry)

// valueRules has a rule by the last step of a key. They follow apis/kubeadm/validation/validation.go.
var valueRules = map[string]valueRule{
	"advertiseAddress":      (*builder).checkAddress,
	"apiServerEndpoint":     (*builder).checkEndpoint,
	"caCertHashes":          (*builder).checkHashes,
	"caCertPath":            emptyOr(func(text string) bool { return path.IsAbs(text) && path.Ext(text) == ".crt" }, "an absolute path that ends in .crt"),
	"caFile":                absolutePath,
	"certFile":              absolutePath,
	"certSANs":              (*builder).checkSANs,
	"certificateKey":        (*builder).checkCertificateKey,
	"certificatesDir":       absolutePath,
	"controlPlaneEndpoint":  (*builder).checkEndpoint,
	"dataDir":               absolutePath,
	"dnsDomain":             emptyOr(node.IsDNSName, dnsName),
	"encryptionAlgorithm":   (*builder).checkAlgorithm,
	"dryRun":                (*builder).checkDryRun,
	"extraVolumes":          (*builder).checkVolumes,
	"ignorePreflightErrors": (*builder).checkIgnored,
	"imagePullPolicy":       oneOf("Always", "IfNotPresent", "Never"),
	"imageRepository":       emptyOr(isRepository, "a registry and path such as registry.example.com/k8s, without a scheme"),
	"keyFile":               absolutePath,
	"kubeConfigPath":        must(isDiscoveryFile, "a file's path or an https URL"),
	"mode":                  oneOf("iptables", "ipvs", "nftables"),
	"name":                  (*builder).checkNodeName,
	"peerCertSANs":          (*builder).checkSANs,
	"serverCertSANs":        (*builder).checkSANs,
	"skipPhases":            (*builder).checkPhases,
	"tlsBootstrapToken":     (*builder).checkOptionalToken,
	"token":                 (*builder).checkToken,
}

const (
	dnsName   = "a DNS name in lower case"
	aDuration = `a duration such as "24h". There is no unit for days`
)

var (
	absolutePath = emptyOr(path.IsAbs, "an absolute path")
	duration     = must(isDuration, aDuration)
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
	return func(b *builder, e *setting.Entry) {
		switch text := e.Value.Text; {
		case text == "" || slices.Contains(choices, text):
			return
		case b.Kubelet.Version.IsNewer():
			check := problem.IfNew(text, slices.Values(choices), problem.ValueInvalid, problem.KeyUnchecked)
			e.Report(b.Problems, check, "%s is not %s, which is all that Kubernetes takes up to 1.%d.", e.Value.Show(), problem.OneOf(choices...), kubelet.Newest)
		default:
			b.refuse(e, problem.OneOf(choices...))
		}
	}
}

func isDuration(text string) bool {
	d, err := time.ParseDuration(text)
	return err == nil && d >= 0
}

func (b *builder) refuse(e *setting.Entry, what string) {
	e.Report(b.Problems, problem.ValueInvalid, "%s is not %s.", e.Text(), what)
}

func isClusterWide(kind string) bool { return kind != initKind && kind != joinKind }

func (b *builder) checkKeys() {
	for _, e := range b.Set.Under(name) {
		// Existing data may share one file between the roles, and a join leaves the cluster's documents unread.
		isUnread := b.role != roleInit && len(e.Key) > 2 && isClusterWide(e.Key[1]) && !e.IsPending()
		if len(e.Key) > 2 && !isUnread {
			b.checkKey(e)
		}
	}
}

// checkKey judges one key of kubeadm's config: where it stands, and then its value.
func (b *builder) checkKey(e *setting.Entry) {
	b.checkPlace(e)
	hasTemplate := e.Rank == setting.Existing && slices.ContainsFunc(append(e.Value.Texts(), e.Value.Text), isTemplate)
	if !e.Value.IsKnown() || hasTemplate || e.Value.ComesAtBoot() || slices.Contains(e.Key, "extraArgs") {
		return
	}
	switch rule, s := valueRules[e.Leaf()], configShape().Find(e.Key[1:]...); {
	case e.Key[1] == clusterKind && e.Key[2] == "featureGates":
		b.checkName(e, gates, e.Leaf())
	case s != nil && s.Type == "int":
		b.checkInt32(e)
	case holdsDuration(e):
		duration(b, e)
	case rule != nil:
		rule(b, e)
	}
}

// Every whole number of the config has 32 bits. A port has its own rule.
func (b *builder) checkInt32(e *setting.Entry) {
	if n, _ := e.Value.Int64(); n != int64(int32(n)) && e.Leaf() != "bindPort" {
		b.refuse(e, "a number of 32 bits")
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
	if s := configShape().Find(e.Key[1:]...); s != nil && len(s.Cells) > 0 && !b.ExistingIsUnknown() {
		span, isMeasured := releases().Span("key/" + strings.Join(e.Key[1:], "/"))
		switch api := s.Cells[0]; {
		case api != "both" && api != string(b.api):
			e.Report(b.Problems, problem.KeyVersion, "This key exists only in kubeadm's %s, and this node's config is %s.", api, b.api)
		case isMeasured && api != v1beta3 && !span.Has(b.Kubelet.Version.Minor): // only each release's newest API is measured
			b.reportVersion(e, "This key", span)
		}
	}
	kind := e.Key[1]
	isRead := kind == b.nodeKind() || (isClusterWide(kind) && b.role == roleInit)
	if !isRead {
		e.Report(b.Problems, problem.KubeadmRole, "kubeadm ignores a %s on a node with role %q. Cluster-wide settings belong on the init node.", kind, b.role)
	}
	isLocalEtcd := len(e.Key) > 3 && e.Key[2] == "etcd" && e.Key[3] == "local"
	if isLocalEtcd && !e.Value.IsUnknown() && b.externalEtcd().IsTrue() {
		e.Report(b.Problems, problem.KubeadmRole, "With external etcd this node runs none. Remove this.")
	}
	if e.Key[2] == "controlPlane" && b.role == roleWorker {
		e.Report(b.Problems, problem.KubeadmRole, `This would make the worker a control plane. Set role = "control_plane" instead.`)
	}
}

// isLeftOut is true for an empty text in a document, which kubeadm takes as unset.
func isLeftOut(e *setting.Entry) bool { return e.Value.Text == "" && e.Rank == setting.Existing }

func (b *builder) checkNodeName(e *setting.Entry) {
	if !isLeftOut(e) && !node.IsDNSName(strings.ToLower(e.Value.Text)) {
		b.refuse(e, dnsName)
	}
}

func (b *builder) checkAddress(e *setting.Entry) {
	if isLeftOut(e) {
		return
	}
	address, err := netip.ParseAddr(e.Value.Text)
	if err != nil {
		b.refuse(e, "an IP address alone, without a prefix length or a port")
		return
	}
	if address.IsLoopback() && e.Rank == setting.Existing { // kubeadm looks up the host's own (util/config/common.go)
		return
	}
	if !address.IsGlobalUnicast() && !address.IsUnspecified() {
		b.refuse(e, "an address that other nodes can reach")
	}
}

func (b *builder) checkSANs(e *setting.Entry) {
	for _, san := range e.Value.Texts() {
		if e.Leaf() == "certSANs" { // only the API server's (LowercaseSANs, util/config/common.go)
			san = strings.ToLower(san)
		}
		if !kubelet.IsIP(san) && !node.IsDNSName(strings.TrimPrefix(san, "*.")) {
			e.Report(b.Problems, problem.ValueInvalid, "%q is not an address or a DNS name in lower case.", problem.Clip(san))
		}
	}
}

// pathTypes are those of a hostPath volume. kubeadm passes any other on, and the kubelet then drops the pod.
var pathTypes = []string{"", "DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice"}

func (b *builder) checkVolumes(e *setting.Entry) {
	for item := range e.Cursor().Each() {
		b.Require(item, "name", "hostPath", "mountPath")
		item.Attr("pathType").OneOf(problem.ValueInvalid, b.Problems, pathTypes...)
		if c := item.Attr("name"); c.IsKnown() && !isTemplate(c.Text) && len(content.IsDNS1123Label(c.Text)) > 0 {
			b.Problems.Add(problem.ValueInvalid, c.At(), "%s is not a volume's name: lower-case letters, digits and '-'. The kubelet would not start the pod.", c.Show())
		}
	}
}

func (b *builder) checkAlgorithm(e *setting.Entry) {
	if e.Value.Text != "" && b.api == v1beta4 { // the other API lacks the key
		b.checkName(e, algorithms, e.Value.Text)
	}
}

func (b *builder) checkDryRun(e *setting.Entry) {
	if e.Value.IsTrue() {
		e.Report(b.Problems, problem.KubeadmRole, "In a dry run kubeadm changes nothing, so the node would never start. Remove this.")
	}
}

func isRepository(text string) bool { return reference.ReferenceRegexp.MatchString(text + "/name:tag") }

func isDiscoveryFile(text string) bool {
	u, err := url.Parse(text)
	return err == nil && text != "" && (u.Scheme == "" || u.Scheme == "https")
}

// isTemplate reports whether a program on the node may fill a text in.
func isTemplate(text string) bool { return strings.Contains(text, "{{") }
