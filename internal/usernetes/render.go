package usernetes

import (
	"embed"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/kubeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

//go:embed files
var fixedFiles embed.FS

func fixed(name string) string {
	data, _ := fixedFiles.ReadFile("files/" + name) // the names are constants
	return string(data)
}

var portVariables = [...]string{"PORT_KUBE_APISERVER", "PORT_ETCD", "PORT_KUBELET", "PORT_FLANNEL"}

func (b *bundle) env() map[string]string {
	name := b.text("name", "")
	env := map[string]string{"COMPOSE_PROJECT_NAME": "usernetes-" + name, "COMPOSE_FILE": "docker-compose.yaml:" + overrideFile}
	for i, variable := range portVariables {
		env[variable] = b.ports[i].Text
	}
	for variable, input := range map[string]string{"CONTAINER_ENGINE": "container_engine", "SHARED_DIR": "shared_dir"} {
		if text := b.text(input, ""); text != "" {
			env[variable] = text
		}
	}
	if b.config.Get("prebuilt_image").IsKnown() { // QUICK spares Usernetes' preflight an image of its own
		env["PREBUILT"], env["QUICK"] = "1", "1"
	}
	if len(b.hosts) == 0 {
		env["JOB_SLOTS"], env["JOB_PORT_STEP"], env["SUBNET_BASE"] = strconv.FormatInt(b.slots, 10), strconv.FormatInt(b.step, 10), strconv.Itoa(subnetIndex(name))
	}
	return env
}

// envFile is read by both make and bash. No value needs quoting in either.
func envFile(env map[string]string) string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(env)) {
		b.WriteString(name + "=" + env[name] + "\n")
	}
	return b.String()
}

func (b *bundle) Render() value.Fields {
	env := b.env()
	// Without node blocks any host may turn out to be the control plane.
	outputs := value.Fields{"env": value.StringMap(env), "host_ports": b.hostPorts, "files": value.StringMap(b.files(b.shared, len(b.hosts) == 0))}
	nodes := value.MapOf(nil)
	for _, h := range b.hosts {
		plane := b.hosts[max(slices.IndexFunc(b.hosts, func(h *host) bool { return h.controlPlane }), 0)]
		own := map[string]string{
			"NODE_ROLE": roleWorker, "NODE_NAME": h.nodeName(), "HOST_IP": h.address.String(),
			"NODE_SUBNET": h.subnet.String(), "CONTROL_PLANE_NAME": plane.nodeName(), "CONTROL_PLANE_IP": plane.address.String(),
		}
		if h.controlPlane {
			own["NODE_ROLE"] = roleControlPlane
		}
		files := b.files(h.settings, h.controlPlane)
		files["nodeconfig/node.env"] = envFile(own)
		files["nodeconfig/fixed"] = b.fixedInputs(h, own)
		maps.Copy(own, env)
		forHost := b.hostFiles(files)
		nodes.Fields[h.name] = value.MapOf(value.Fields{
			"env": value.StringMap(own), "files": value.StringMap(files), "user_data": value.Str(b.userData(forHost)), "host_script": value.Str(hostScript(forHost)),
		})
	}
	outputs["nodes"] = nodes
	return outputs
}

func (b *bundle) files(s *settings, withCAKey bool) map[string]string {
	image := b.text("node_image", "docker.io/kindest/node:"+s.Kubelet.Version.Tag())
	files := map[string]string{
		"u7s": fixed("u7s"), "GNUmakefile": fixed("GNUmakefile"), "join-command": fixed("join-command"), "nodeconfig/inside.sh": fixed("inside.sh"),
		"nodeconfig/bundle.env": envFile(b.env()), "nodeconfig/setup.sh": b.setup(s, withCAKey), overrideFile: b.override(),
		"nodeconfig/base-image": image + "\n", "kubeadm-config.yaml": b.initConfig(s), "nodeconfig/kubeadm-join.yaml": b.joinConfig(s),
	}
	if len(b.hosts) == 0 {
		files["nodeconfig/job.sh"] = fixed("job.sh")
	}
	if variables := s.proxyVariables(); len(variables) > 0 {
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			files["nodeconfig/proxy.env"] += name + "=" + shell.Quote(variables[name]) + "\n"
		}
		files["nodeconfig/build.yaml"] = buildOverride(variables)
	}
	for _, e := range s.Set.Under(node.Files) {
		if path.Dir(e.Leaf()) == s.Image.Trust.Dir {
			files["nodeconfig/cas.crt"] += node.FileOf(e).Content
		}
	}
	if !s.kubelet.Config.IsEmpty() {
		files["nodeconfig/patches/"+kubeadm.KubeletPatch] = s.kubelet.Config.JSON() + "\n"
	}
	if token := b.text("token", ""); token != "" {
		files["nodeconfig/join.env"] = "JOIN_TOKEN=" + shell.Quote(token) + "\n"
		if b.pinCA != "" {
			files["nodeconfig/join.env"] += "JOIN_CA_HASH=" + b.pinCA + "\n"
		}
	}
	return files
}

// setup runs inside the node, before kubeadm.
func (b *bundle) setup(s *settings, withCAKey bool) string {
	script := "#!/bin/bash\nset -euo pipefail\n" + s.setup
	if withCAKey && b.caKey != "" {
		script += "[ \"$NODE_ROLE\" = control_plane ] || exit 0\n" + work.WriteFiles([]hostos.File{
			{Path: "/etc/kubernetes/pki/ca.crt", Content: b.caCert, Mode: hostos.Public}, {Path: "/etc/kubernetes/pki/ca.key", Content: b.caKey, Mode: hostos.Private},
		})
	}
	return script
}

// Usernetes runs envsubst over the configs. A user's $ is written as YAML's escape, which only kubeadm undoes.
const (
	dollar        = "\ufdd0"
	escapedDollar = `\ufdd0`
)

func protect(v value.Value) value.Value {
	return v.MapStrings(func(s string) string { return strings.ReplaceAll(s, "$", dollar) })
}

func write(docs ...value.Value) string {
	return strings.ReplaceAll(kubeadm.Join(docs...), escapedDollar, `\x24`)
}

// variable is a number that envsubst fills in, so it has no quotes.
func variable(name string) value.Value {
	return value.Value{Kind: value.Number, Text: "${" + name + "}"}
}

// registration has what both kinds of node config share.
func (b *bundle) registration(s *settings, controlPlane bool) value.Value {
	doc := value.MapOf(value.Fields{"nodeRegistration": protect(value.MapOf(value.Fields{
		"kubeletExtraArgs": kubeadm.KubeletArgs(value.Value{}, s.kubelet.Delivery),
		"taints":           kubeadm.Taints(s.Set, controlPlane, !b.config.Get("control_plane_taint").IsFalse()),
	}))})
	doc.Put(value.Str("${NODE_NAME}"), "nodeRegistration", "name")
	if !s.kubelet.Config.IsEmpty() {
		doc.Put(value.Str("/usernetes/nodeconfig/patches"), "patches", "directory")
	}
	return doc
}

func (b *bundle) initConfig(s *settings) string {
	version, api := s.Kubelet.Version, kubeadm.APIFor(s.Kubelet.Version)
	own := b.registration(s, true)
	own.Put(variable("PORT_KUBE_APISERVER"), "localAPIEndpoint", "bindPort")
	if token := b.text("token", ""); token != "" {
		own.Put(protect(value.ListOf(value.StringMap(map[string]string{"token": token, "ttl": "0"}))), "bootstrapTokens")
	}
	release := "stable-" + version.String()
	if version.Patch != "" {
		release = version.Tag()
	}
	cluster := value.MapOf(value.Fields{
		"kubernetesVersion":    value.Str(release),
		"controlPlaneEndpoint": value.Str("${NODE_NAME}:${PORT_KUBE_APISERVER}"),
		"networking":           value.StringMap(map[string]string{"serviceSubnet": serviceRange.String(), "podSubnet": podRange.String()}),
	})
	if domain := s.Set.Value(kubelet.ClusterDomain.Key()...); domain.Text != "" && domain.Text != "cluster.local" {
		cluster.Put(protect(domain), "networking", "dnsDomain")
	}
	// Other hosts reach the node only through its host's address, which Usernetes makes its external one.
	cluster.Put(value.Strings("localhost", "127.0.0.1", "${NODE_NAME}", "${HOST_IP}"), "apiServer", "certSANs")
	cluster.Put(value.StringMap(map[string]string{
		"advertise-address":               "${HOST_IP}",
		"kubelet-preferred-address-types": "ExternalIP",
		"etcd-servers":                    "https://127.0.0.1:${PORT_ETCD}",
	}), "apiServer", "extraArgs")
	cluster.Put(value.Str("external"), "controllerManager", "extraArgs", "cloud-provider")
	cluster.Put(value.StringMap(map[string]string{
		"listen-client-urls":    "https://127.0.0.1:${PORT_ETCD},https://${NODE_IP}:${PORT_ETCD}",
		"advertise-client-urls": "https://${NODE_IP}:${PORT_ETCD}",
	}), "etcd", "local", "extraArgs")
	shared := kubeadm.WithHealth(needs.Tree(), s.Set) // workers inherit it
	shared.Put(variable("PORT_KUBELET"), "port")
	// A rootless kube-proxy cannot set the conntrack sysctls, and zero tells it not to try.
	conntrack := value.Fields{"maxPerCore": value.Int(0), "tcpEstablishedTimeout": value.Str("0s"), "tcpCloseWaitTimeout": value.Str("0s")}
	proxy := value.MapOf(value.Fields{"mode": value.Str("iptables"), "conntrack": value.MapOf(conntrack)})
	return write(api.Document("InitConfiguration", own), api.Document("ClusterConfiguration", cluster), api.Document(kubelet.Kind, shared), api.Document("KubeProxyConfiguration", proxy))
}

func (b *bundle) joinConfig(s *settings) string {
	own := b.registration(s, false)
	discovery := value.MapOf(value.Fields{
		"apiServerEndpoint": value.Str("${CONTROL_PLANE_NAME}:${PORT_KUBE_APISERVER}"),
		"token":             value.Str("${JOIN_TOKEN}"),
		"caCertHashes":      value.Strings("${JOIN_CA_HASH}"),
	})
	if b.text("token", "") != "" && b.pinCA == "" {
		delete(discovery.Fields, "caCertHashes")
		discovery.Put(value.Boolean(true), "unsafeSkipCAVerification")
	}
	own.Put(discovery, "discovery", "bootstrapToken")
	return write(kubeadm.APIFor(s.Kubelet.Version).Document("JoinConfiguration", own))
}
