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
	choices               = map[string][]string{
		"mode": {"iptables", "ipvs", "nftables"}, "imagePullPolicy": {"Always", "IfNotPresent", "Never"},
		"encryptionAlgorithm": {"RSA-2048", "RSA-3072", "RSA-4096", "ECDSA-P256", "ECDSA-P384"},
	}
	// gates are kubeadm's own, in any version up to gatesUntil.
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

func (b *builder) checkKey(e *setting.Entry) {
	kind, text := e.Key[1], e.Value.Text
	if s := configShape().Find(e.Key[1:]...); s != nil && len(s.Cells) > 0 && s.Cells[0] != "both" && s.Cells[0] != string(b.api) && b.Kubelet.Version.Minor != 0 {
		e.Report(b.Problems, problem.KeyVersion, "This key exists only in kubeadm's %s, and this node's config is %s.", s.Cells[0], b.api)
	}
	if kind != b.nodeKind() && (b.role != roleInit || kind == joinKind) && (e.Rank != setting.Existing || kind == initKind || kind == joinKind) {
		e.Report(b.Problems, problem.KubeadmRole, "kubeadm ignores a %s on a node with role %q. Cluster-wide settings belong on the init node.", kind, b.role)
	}
	if e.Key[2] == "controlPlane" && b.role == roleWorker {
		e.Report(b.Problems, problem.KubeadmRole, `This would make the worker a control plane. Set role = "control_plane" instead.`)
	}
	if !e.Value.IsKnown() || strings.Contains(text, "{{") || slices.Contains(e.Key, "extraArgs") {
		return
	}
	wrong := func(what string) { e.Report(b.Problems, problem.ValueInvalid, "%s is not %s.", e.Text(), what) }
	address, _ := netip.ParseAddr(text)
	d, notDuration := time.ParseDuration(text)
	switch leaf := e.Leaf(); {
	case leaf == "token" || leaf == "tlsBootstrapToken":
		CheckToken(value.Cursor{Value: e.Value, Path: e.At}, b.Problems)
	case leaf == "certificateKey" && !certificateKeyPattern.MatchString(text):
		e.Report(b.Problems, problem.KubeadmSecret, "A certificate key is 64 hexadecimal digits, as kubeadm certs certificate-key prints.")
	case leaf == "caCertHashes" && slices.ContainsFunc(e.Value.Texts(), func(hash string) bool { return !hashPattern.MatchString(hash) }):
		e.Report(b.Problems, problem.KubeadmSecret, "Each hash is sha256: and 64 hexadecimal digits. Or leave them out, and set cluster.certificate_authority.")
	case (leaf == "ttl" || e.Key[2] == "timeouts" || strings.HasSuffix(leaf, "Period") || strings.Contains(strings.ToLower(leaf), "timeout")) && e.Value.Kind == value.String && (notDuration != nil || d < 0):
		wrong(`a duration such as "24h". There is no unit for days`)
	case leaf == "advertiseAddress" && !address.IsValid():
		wrong("an IP address alone, without a prefix length or a port")
	case leaf == "advertiseAddress" && !address.IsGlobalUnicast() && !address.IsUnspecified():
		wrong("an address that other nodes can reach")
	case leaf == "name" && !isName(strings.ToLower(text)), leaf == "dnsDomain" && !isName(text):
		wrong("a DNS name in lower case")
	case choices[leaf] != nil && text != "" && !slices.Contains(choices[leaf], text):
		wrong(problem.OneOf(choices[leaf]...))
	case kind == clusterKind && e.Key[2] == "featureGates" && !slices.Contains(gates, leaf) && b.Kubelet.Version.Minor <= gatesUntil:
		e.Report(b.Problems, problem.KeyUnknown, "kubeadm has no feature gate %q, and would refuse it. Kubernetes' gates go in each component's feature-gates argument.", problem.Clip(leaf))
	case leaf == "imageRepository" && text != "" && !repository.MatchString(text):
		wrong("a registry and path such as registry.example.com/k8s, without a scheme")
	case slices.Contains([]string{"dataDir", "certificatesDir", "caCertPath", "caFile", "certFile", "keyFile"}, leaf) && text != "" && !path.IsAbs(text):
		wrong("an absolute path")
	case leaf == "endpoints" && slices.ContainsFunc(e.Value.Texts(), func(u string) bool { return !strings.Contains(u, "://") }) && e.Name.Steps()[1].Name == "extra_config":
		wrong("a list of URLs such as https://etcd.example.com:2379")
	case leaf == "bootstrapTokens":
		for _, item := range e.Value.Items {
			CheckToken(value.Cursor{Value: item.Get("token"), Path: e.At}, b.Problems)
		}
	case leaf == "controlPlaneEndpoint" || leaf == "apiServerEndpoint":
		b.checkEndpoint(e)
	case strings.HasSuffix(leaf, "ertSANs"):
		for _, san := range e.Value.Texts() {
			if !kubelet.IsIP(san) && !isName(strings.TrimPrefix(san, "*.")) {
				e.Report(b.Problems, problem.ValueInvalid, "%q is not an address or a DNS name in lower case.", problem.Clip(san))
			}
		}
	case leaf == "extraVolumes":
		for item := range (value.Cursor{Value: e.Value, Path: e.At}).Each() {
			b.Require(item, "name", "hostPath", "mountPath")
		}
	case e.Key[2] == "etcd" && e.Key[min(3, len(e.Key)-1)] == "local" && b.hasExternalEtcd():
		e.Report(b.Problems, problem.KubeadmRole, "With external etcd this node runs none. Remove this.")
	}
}

// checkRepeats finds flags that say again what a field says, and win without moving what depends on it.
func (b *builder) checkRepeats() {
	arg := func(component, flag string) setting.Key {
		return append(key(clusterKind, component+".extraArgs"), flag)
	}
	service, pod := key(clusterKind, "networking.serviceSubnet"), key(clusterKind, "networking.podSubnet")
	for _, pair := range []struct {
		field, flag setting.Key
		code        *problem.Code
	}{
		{service, arg("apiServer", "service-cluster-ip-range"), problem.Overwritten}, {service, arg("controllerManager", "service-cluster-ip-range"), problem.Overwritten},
		{pod, arg("controllerManager", "cluster-cidr"), problem.Overwritten},
		{key(b.nodeKind(), "nodeRegistration.name"), setting.Key{kubelet.Flags, "hostname-override"}, problem.Overwritten},
		{key(initKind, "localAPIEndpoint.advertiseAddress"), arg("apiServer", "advertise-address"), problem.Displaced}, // right behind NAT
	} {
		field, flag := b.Set.Get(pair.field...), b.Set.Get(pair.flag...)
		if field != nil && flag != nil && field.Value.IsKnown() && flag.Value.IsKnown() && !strings.EqualFold(field.Value.Text, flag.Value.Text) {
			field.Report(b.Problems, pair.code, "--%s in %s has another value, and beats this one. Remove the flag.", flag.Leaf(), flag.At)
		}
	}
	domain := b.Set.Value(key(clusterKind, "networking.dnsDomain")...).Or(value.Str("cluster.local"))
	if e := b.Set.Get(kubelet.Fields, "clusterDomain"); e != nil && b.role == roleInit && e.Value.Text != "" && domain.IsKnown() && e.Value.Text != domain.Text {
		e.Report(b.Problems, problem.KubeletTrap, "This is for one kubelet, and the cluster's DNS serves %s. Set networking.dnsDomain in a ClusterConfiguration of kubeadm.extra_config instead.", domain.Show())
	}
}

var (
	fileFlag = regexp.MustCompile(`(^|-)(file|config|kubeconfig)$`)
	// mounted are the folders that kubeadm may give a control plane's pods by itself.
	mounted = []string{"/etc/ssl/certs", "/etc/pki", "/etc/ca-certificates", "/usr/share/ca-certificates", "/usr/local/share/ca-certificates", "/etc/kubernetes/scheduler.conf", "/etc/kubernetes/controller-manager.conf"}
)

// checkMounts finds flags that name a file which the component's pod cannot see.
func (b *builder) checkMounts() {
	for _, component := range components[:3] {
		volumes := b.Set.Value(key(clusterKind, component.path+".extraVolumes")...)
		if volumes.HasUnknown() || b.Config.Get(name, "patches").HasUnknown() || slices.ContainsFunc(b.podPatches, func(p patch) bool { return p.target == component.pod }) {
			continue
		}
		for _, e := range b.Set.Under(key(clusterKind, component.path+".extraArgs")...) {
			folders := append(slices.Clone(mounted), b.pkiPath(""))
			for _, volume := range volumes.Items {
				folders = append(folders, path.Clean(volume.Get("mountPath").Text))
			}
			sees := slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(e.Value.Text+"/", folder+"/") })
			if flag := e.Leaf(); !sees && path.IsAbs(e.Value.Text) && fileFlag.MatchString(flag) && flag != "log-file" {
				e.Report(b.Problems, problem.KubeadmRole, "The pod of %s cannot see this file, and would exit. Mount it with %s.extraVolumes in kubeadm.extra_config.", component.pod, component.path)
			}
		}
	}
}
