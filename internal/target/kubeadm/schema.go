// Package kubeadm is the target for Linux hosts that kubeadm makes into nodes.
// Paths in its comments are under cmd/kubeadm/app in kubernetes/kubernetes.
package kubeadm

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/atboot"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/envelope"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// name is also the domain of kubeadm's config, by kind and path. Extra arguments are maps there.
const name = "kubeadm"

var atBoot = []atboot.Input{
	{Name: "token", Rule: atboot.Rule{What: "a bootstrap token", Takes: `^[a-z0-9]{6}\.[a-z0-9]{16}$`}},
	{Name: "certificate_key", Rule: atboot.Rule{What: "64 hexadecimal digits", Takes: `^[0-9a-fA-F]{64}$`}},
	{Name: "advertise_address", Rule: atboot.OwnAddress},
	{Name: "node_name", Rule: atboot.DNSName},
}

// The roles.
const (
	roleInit         = "init"
	roleControlPlane = "control_plane"
	roleWorker       = "worker"
	// noRole is for a node whose role neither the configuration nor readable existing data gives.
	noRole = ""
)

// Target describes kubeadm.
func Target() target.Target {
	return target.Target{
		Block:           block(),
		Subjects:        map[string]*target.Subject{"": target.Joining},
		AtBoot:          atBoot,
		Starts:          func(c shell.Call) bool { return c.Program() == name || usesCluster(c) },
		Title:           name,
		Formats:         envelope.Formats,
		Support:         map[node.Mode]target.Support{node.Self: envelope.Support.With(target.Honoured, "cluster", "ports", name)},
		JoinInputs:      joinInputs,
		SetUpAt:         setUpAt,
		Outputs:         outputs(),
		OS:              hostos.AnyLinux(),
		Layout:          layout(),
		KubeletDefaults: kubeletDefaults,
		Selectors:       []pipeline.Selector{pipeline.OneOf([]string{name, "role"}, roleInit, roleControlPlane, roleWorker).OrNull()},
		New: func(n *node.Node) target.Builder {
			return &builder{Node: n, envelope: envelope.For(n), runtime: &containerd.Settings{Node: n}}
		},
	}
}

const (
	kubeletConfig = "/var/lib/kubelet/config.yaml"
	kubeletFlags  = "/var/lib/kubelet/kubeadm-flags.env"
)

func layout() hostos.Layout {
	i := hostos.UpstreamPackages()
	i.Unread = []hostos.Place{
		{Path: "/etc/eks/nodeadm.d/", Instead: "Only AL2023 has nodeadm. Use typed settings."},
		{Path: "/etc/eks/bootstrap.sh", Instead: "That is AL2's. " + target.UseKubeletBlock},
		{Path: "/etc/kubernetes/kubelet/kubelet-config.json", Instead: "That is AL2's. " + target.UseKubeletBlock},
	}
	i.Generated = []hostos.Place{ // phases/kubelet
		{Path: kubeletConfig, Instead: target.UseKubeletBlock},
		{Path: kubeletFlags, Instead: target.UseKubeletBlock},
	}
	return i
}

func outputs() []schema.Attr {
	text := schema.String
	return []schema.Attr{
		schema.Result("kubeadm_config", text, "On `kubeadm`: the file for `kubeadm --config`.").Secret(),
		schema.Result("kubeadm_files", schema.MapOf(text), "On `kubeadm`, for a tool that only writes files: every file by absolute path. Write them on a new host, then run `bash /var/lib/nodeconfig/bootstrap.sh`.").Secret(),
		target.HostScript, target.ListeningPorts,
	}
}

func block() schema.Block {
	args := func(attr, whose string) schema.Attr {
		return schema.TextMap(attr, "sample", "yes", "Flags for "+whose+", without the dashes. They are for the whole cluster, so only `init` takes them. They are checked against the program of `kubernetes_version`.").InLayers(layer.FlagMap{})
	}
	const byDefault = "The default is `true` where the provider makes the kubeadm call."
	pem := func(attr, doc string) schema.Attr { return schema.Text(attr, certs.SampleCA, doc) }
	return schema.Block{
		Name: name, Doc: "What only kubeadm has.",
		Attrs: []schema.Attr{
			schema.Text("role", roleInit, "`init` for the first control plane, `control_plane` for a further one, or `worker`."),
			schema.Text("advertise_address", "192.0.2.17", "This node's address: the API server's on a control plane, and the kubelet's `--node-ip` unless a flag gives another. For dual stack give one of each family, with a comma between them; the API server takes the first."),
			schema.Text("node_name", "sample", "The Node's name. The default is the host's."),
			schema.Text("token", "sample.0123456789abcdef", "The bootstrap token, which `init` creates and a join uses.").Secret(),
			schema.Text("token_ttl", "0", "How long the token lasts; `0` is for ever, and kubeadm's default is `24h`. On a join, repeat the value that `init` was given."),
			schema.Texts("ca_cert_hashes", "sha256:"+strings.Repeat("1", 64), "Hashes by which a join verifies the CA. The default is computed from `cluster.certificate_authority`.").InLayers(layer.Set{}),
			schema.Boolean("unsafe_skip_ca_verification", true, "Joins without verifying the CA, so that anyone who has the token can pose as the cluster."),
			schema.Text("certificate_key", strings.Repeat("1", 64), "The key under which `init` uploads its certificates for two hours, and a further control plane fetches them. `pki` does not expire.").Secret(),
			schema.Boolean("control_plane_taint", false, "`false` lets ordinary pods run on this control plane."),
			schema.Boolean(prepareHost, false, "Makes a stock host fit: swap off unless `kubelet.fail_swap_on` is false, `br_netfilter` and its sysctls, containerd's CRI plugin on, and runc's cgroup driver equal to the kubelet's. "+byDefault),
			schema.Boolean(install, false, "After the `before_runtime` scripts, installs what the host lacks of containerd, and of the kubelet, kubeadm and kubectl of `kubernetes_version`, by apt or dnf. "+byDefault),
			schema.Text(packageRepository, "https://mirror.example.com/kubernetes", "A mirror of the Kubernetes packages, for `install`: the URL that stands for `"+upstreamPackages+"`, or that of one minor version's folder, which ends as in `/v1.34`."),
			schema.Texts("cert_sans", "sample.example.com", "Further names and addresses for the API server's certificate. Only `init` takes them.").InLayers(layer.Set{}),
			args("api_server_extra_args", "the API server"), args("controller_manager_extra_args", "the controller manager"),
			args("scheduler_extra_args", "the scheduler"), args("etcd_extra_args", "local etcd"),
			schema.Passthrough("extra_config", value.MapOf(value.Fields{"kind": value.Str(clusterKind), "imageRepository": value.Str("registry.example.com")}),
				"More of kubeadm's config: an object, YAML text, or a list of these, each with its `kind`. Keys, conflicts and ports are checked. The init node's `KubeletConfiguration` is the whole cluster's.").InLayers(configLayers).Holding(kubelet.Inside(kubelet.Kind + ".")),
			schema.Passthrough("patches", value.MapOf(value.Fields{"kube-apiserver.yaml": value.Str("metadata: {labels: {sample: x}}\n")}),
				"kubeadm's patches by file name, such as `kube-apiserver+strategic.yaml`, each as text or as an object. Conflicts and ports are checked.").InLayers(patchLayers{}),
		},
		Blocks: []schema.Block{
			{Name: "pki", Doc: "The cluster's authorities, as PEM. Give every control plane the same.", Attrs: []schema.Attr{
				pem("ca_cert", "The cluster's CA. The default is `cluster.certificate_authority`."), pem("ca_key", "The private key of `ca_cert`.").Secret(),
				pem("front_proxy_ca_cert", "The front proxy's CA."), pem("front_proxy_ca_key", "The private key of `front_proxy_ca_cert`.").Secret(),
				pem("etcd_ca_cert", "Local etcd's CA."), pem("etcd_ca_key", "The private key of `etcd_ca_cert`.").Secret(),
				pem("service_account_key", "The private key that signs service account tokens.").Secret(),
			}},
			{Name: "external_etcd", Doc: "An etcd cluster that kubeadm does not run. Give every control plane the same.", Attrs: []schema.Attr{
				schema.Texts("endpoints", "https://etcd.example.com:2379", "The client URLs of etcd's members.").Require(),
				pem("ca_cert", "etcd's CA, as PEM."), pem("client_cert", "The API server's client certificate."), pem("client_key", "The private key of `client_cert`.").Secret(),
			}},
		},
	}
}
