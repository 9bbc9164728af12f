package kubeadm

import (
	"cmp"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/cluster-bootstrap/token/util"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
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

func isName(text string) bool { return len(content.IsDNS1123Subdomain(text)) == 0 }

func (b *builder) Check() {
	b.listeners = b.Node.Check(Profile(b.role == roleInit || b.role == roleControlPlane), b.otherListeners()...)
	b.delivery = b.Kubelet.Deliver()
	b.runtime.Check()
	CheckHealthPort(b.Node)
	if b.FirstPending(containerd.Domain) != nil { // otherwise the config is the host's own business
		b.runtime.CheckImports("/etc/containerd/conf.d/")
		b.runtime.CheckGenerated(node.Late(b.Changes(containerd.ConfigFile)))
	}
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
	if b.readable() {
		b.checkPKI()
		b.checkJoin()
	}
	if b.passesThrough() {
		b.existing.CheckAsGiven()
	}
}

// passesThrough reports whether the existing data has every setting, and starts kubeadm too.
func (b *builder) passesThrough() bool { return b.Unchanged() && (b.call != nil || b.hasBootstrap()) }

func (b *builder) hasBootstrap() bool {
	return slices.ContainsFunc(b.Written, func(w node.Written) bool { return w.Path == bootstrapPath })
}

var certificateKeyPattern = regexp.MustCompile(`^[0-9a-fA-F]{64}$`)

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
	case leaf == "advertiseAddress" && !address.IsGlobalUnicast() && !address.IsUnspecified():
		wrong("an address that other nodes can reach")
	case leaf == "name" && !isName(text), leaf == "dnsDomain" && !isName(text):
		wrong("a DNS name in lower case")
	case leaf == "mode" && !slices.Contains([]string{"", "iptables", "ipvs", "nftables"}, text):
		wrong(`"iptables", "ipvs" or "nftables"`)
	case leaf == "controlPlaneEndpoint" || leaf == "apiServerEndpoint":
		b.checkEndpoint(e)
	case leaf == "certSANs":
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

func (b *builder) checkEndpoint(e *setting.Entry) {
	host, port, ok := SplitEndpoint(e.Value.Text)
	bind, _ := b.port(services[0])
	switch {
	case e.Value.Text == "" && e.Rank == setting.Existing:
	case !ok || port == "" && b.role != roleInit:
		e.Report(b.Problems, problem.ValueInvalid, "%s is not a host or an address, with a port from 1 to 65535.", e.Text())
	case b.role != roleWorker && bind != 0 && port != "" && port != strconv.FormatInt(bind, 10) && host == b.Set.Value(key(b.nodeKind(), b.localAPI()+"advertiseAddress")...).Text:
		e.Report(b.Problems, problem.PortEndpoint, "This is the node's own address with port %s, but the API server binds %d. Unless a load balancer runs on this host, set ports.api_server = %[1]s.", port, bind)
	}
	b.CheckBypass(host, "requests to the API server")
}

func (b *builder) checkNetworks() {
	find := func(input, field string) *setting.Entry {
		return cmp.Or(b.Set.Get(key(clusterKind, "networking."+field)...), b.Set.Get(node.Cluster, input))
	}
	service, pod := find("service_cidr", "serviceSubnet"), find("pod_cidr", "podSubnet")
	address, _ := netip.ParseAddr(b.Config.Get(name, "advertise_address").Text)
	for _, e := range []*setting.Entry{service, pod} {
		if e == nil || !e.Value.IsKnown() {
			continue
		}
		ranges, ok := node.Ranges(e.Value.Text)
		if !ok && e.At.Steps()[0].Name != node.Cluster {
			e.Report(b.Problems, problem.ValueInvalid, "%s is not a range such as 10.244.0.0/16.", e.Text())
		}
		for _, p := range ranges {
			size := p.Addr().BitLen() - p.Bits()
			nodeMask := 64
			if p.Addr().Is4() {
				nodeMask = 24
			}
			ownMask := slices.ContainsFunc(b.Set.Under(key(clusterKind, "controllerManager.extraArgs")...), func(arg *setting.Entry) bool { return strings.HasPrefix(arg.Leaf(), "node-cidr-mask-size") })
			switch b.CheckBypass(p.String(), "traffic to services and pods"); {
			case p.Contains(address):
				e.Report(b.Problems, problem.NetworkOverlap, "The range %s holds this node's own address, %s.", p, address)
			case e == service && (size > 20 || size < 4):
				e.Report(b.Problems, problem.ValueInvalid, "kubeadm takes a service range of 16 to 2^20 addresses, and %s is outside that.", p)
			case e == pod && b.role == roleInit && !ownMask && !b.Set.IsOpen(name) && (p.Bits() > nodeMask || nodeMask-p.Bits() > 16):
				e.Report(b.Problems, problem.ValueInvalid, "Each node gets a /%d of the pod range, so that must be from /%d to /%[1]d.", nodeMask, nodeMask-16)
			case e == pod && service == nil && b.role == roleInit && !b.Set.IsOpen(name) && p.Overlaps(netip.MustParsePrefix("10.96.0.0/12")):
				e.Report(b.Problems, problem.NetworkOverlap, "The pod range %s overlaps kubeadm's default service range, 10.96.0.0/12. Set cluster.service_cidr.", p)
			}
		}
	}
}

func (b *builder) checkJoin() {
	get := func(dotted string) value.Value { return b.Set.Value(key(joinKind, "discovery."+dotted)...) }
	if b.role == roleInit || get("file.kubeConfigPath").IsSet() {
		return
	}
	if b.sharedKubelet.IsSet() {
		b.Problems.Add(problem.ExistingFormat, b.sharedKubelet.At(), "kubeadm ignores a KubeletConfiguration on a join. Move its settings to the kubelet block.")
	}
	if !get("bootstrapToken.apiServerEndpoint").IsSet() {
		b.Problems.Add(problem.ValueMissing, problem.At(node.Cluster, "endpoint"), "A join needs the control plane's endpoint.")
	}
	if hashes := get("bootstrapToken.caCertHashes"); (!hashes.IsSet() || hashes.IsEmpty()) && get("bootstrapToken.unsafeSkipCAVerification").Or(value.Flag(false)).IsFalse() {
		b.Problems.Add(problem.KubeadmUnsafe, problem.At(name), "This node could not tell the cluster from an impostor. Set cluster.certificate_authority or ca_cert_hashes, or ask for unsafe_skip_ca_verification.")
	}
	ttl := b.Config.Attr(name, "token_ttl")
	d, err := time.ParseDuration(cmp.Or(ttl.Text, "24h"))
	switch token := b.Set.Get(key(joinKind, "discovery.bootstrapToken.token")...); {
	case err != nil || d < 0:
		b.Problems.Add(problem.ValueInvalid, ttl.At(), `%s is not a duration such as "24h". There is no unit for days.`, ttl.Show())
	case !get("bootstrapToken.token").IsSet():
		b.Problems.Add(problem.ValueMissing, problem.At(name, "token"), "A join needs the bootstrap token that the init node was given.")
	case token != nil && token.Rank == setting.Input && d != 0 && !ttl.IsUnknown():
		token.Report(b.Problems, problem.KubeadmExpiring, `The token expires %s after the cluster is made, and a node replaced later cannot join. Set token_ttl = "0" here and on the init node, or renew the token yourself.`, cmp.Or(ttl.Text, "24h"))
	}
}

// changesConfig reports whether kubeadm's config has to be written.
func (b *builder) changesConfig() bool {
	inPatches := func(e *setting.Entry) bool { return path.Dir(e.Leaf()) == b.patchesDir() }
	return b.config == nil && b.call == nil || slices.ContainsFunc(b.Set.Pending(node.Files), inPatches) ||
		slices.ContainsFunc([]string{name, kubelet.Fields, kubelet.Flags, kubelet.Labels, kubelet.Taints}, func(domain string) bool { return len(b.Set.Pending(domain)) > 0 })
}

func (b *builder) checkCalls() {
	existing, input := b.existing.Calls(b.Node, isKubeadm)
	for _, c := range input {
		b.Problems.Add(problem.ExistingBootstrap, c.At(), "The node must get one kubeadm call, and a script block may not make it. Give the script as existing_user_data, or use the kubeadm block.")
	}
	for i, c := range existing {
		if i > 0 && !c.Conditional && c.Script.At != existing[0].Script.At {
			b.Problems.Add(problem.ExistingBootstrap, c.At(), "This is a second kubeadm call; the first is at %s. Keep one.", existing[0].At())
		}
	}
	role := b.Set.Get(name, "role")
	switch {
	case !b.changesConfig():
	case role != nil && role.Pending && b.Set.Has(setting.Existing, role.Key):
		role.Report(b.Problems, problem.Conflict, "An override cannot change the role of the existing data's kubeadm config or call. Remove those from it.")
	case !b.readable() && b.call != nil:
		b.Problems.Add(problem.Conflict, b.call.At(), "Settings cannot be added to this kubeadm call, because it has no --config that is known now. Remove the call, and use the kubeadm block.")
	case !b.readable(), b.config != nil && strings.Contains(b.config.Content, "{{"):
		b.Problems.Add(problem.Conflict, b.config.Origin(), "Settings cannot be added to a kubeadm config that is filled in at boot. Write its values out, or move them to the kubeadm block.")
	case b.config != nil && b.config.ByScript && b.call != nil && b.call.Script.Part == nil:
		b.Problems.Add(problem.Conflict, b.config.Origin(), "A command writes this kubeadm config just before using it, so settings cannot be added. Write it with write_files instead.")
	case b.call != nil && b.role == roleInit && b.Config.Get(name, "certificate_key").IsSet() && !slices.Contains(b.call.Args(), "--upload-certs"):
		b.Problems.Add(problem.Conflict, b.call.At(), "certificate_key has no effect unless this call has --upload-certs. Add that.")
	}
}
