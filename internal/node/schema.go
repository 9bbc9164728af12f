package node

import (
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// Inputs describes the inputs that this package reads.
func Inputs() schema.Block {
	return schema.Block{
		Attrs: []schema.Attr{
			schema.Text("kubernetes_version", "1.34.3", "The node's version, from 1.29: `1.34`, `v1.34.3`, `v1.34.3+k3s1` or EKS's spellings. Where it picks images (`kubeadm` init, Usernetes) it needs the patch number.").Require(),
			schema.TextMap("labels", "example.com/pool", "sample", "Labels that the node registers with."),
			schema.TextMap("sysctls", "vm.max_map_count", "262144", "Kernel settings for the host."),
			schema.Texts("kernel_modules", "ip_vs", "Kernel modules that are loaded before the sysctls, and on every boot.").InLayers(layer.Set{}),
			schema.Texts("trusted_cas", certs.SampleCA, "Certificates that the host trusts, each as PEM or base64 of PEM.").InLayers(layer.Set{}),
			schema.Boolean("strict", true, "Turns warnings into errors. The default is false."),
			schema.Texts("ignore_checks", "no-effect", "Checks to switch off, as `code` or `code:path`. A value whose check is off is rendered as given.").InLayers(layer.Set{}),
		},
		Blocks: []schema.Block{
			{Name: "cluster", Doc: "The cluster that the node joins.", Attrs: []schema.Attr{
				schema.Text("name", "sample", "The cluster's name."),
				schema.Text("endpoint", "https://sample.example.com", "The API server's URL. On `kubeadm`, `k3s` and `rke2`, the control plane's host, with or without a port."),
				schema.Text("certificate_authority", certs.SampleCA, "The cluster's CA, as PEM or base64 of PEM."),
				schema.Text("service_cidr", "10.17.0.0/16", "The range of service addresses."),
				schema.Text("pod_cidr", "10.18.0.0/16", "The range of pod addresses. Only `kubeadm`, `k3s` and `rke2` take it."),
			}},
			{Name: "taint", Doc: "A taint that the node registers with, identified by key and effect.", Repeat: true, Attrs: []schema.Attr{
				schema.Text("key", "example.com/sample", "The key.").Require().Identifies(nil),
				schema.Text("value", "yes", "The value."),
				schema.Text("effect", "NoSchedule", "`NoSchedule`, `PreferNoSchedule` or `NoExecute`. EKS's `NO_SCHEDULE` and its like are accepted.").Require().Identifies(kubelet.PlainEffect),
				schema.Boolean(kubelet.Startup, true, "An agent on the node removes the taint once it is ready. With `route` under Karpenter it goes to the NodePool's `startupTaints`; elsewhere it is an ordinary taint."),
			}},
			{Name: "ports", Doc: "Ports. Each is set once, and reaches every flag, probe and kubeconfig that needs it.", Attrs: []schema.Attr{
				schema.Integer("api_server", 16443, "The port that the API server binds, and the endpoint's port if that names none."),
				schema.Integer("etcd", 12379, "Local etcd's client port."),
				schema.Integer("etcd_peer", 12380, "Local etcd's peer port."),
				schema.Integer("etcd_metrics", 12381, "Local etcd's metrics and health port."),
				schema.Integer("controller_manager", 11257, "The controller manager's port."),
				schema.Integer("scheduler", 11259, "The scheduler's port."),
				schema.Integer("kubelet", 11250, "The kubelet's port; the same setting as `kubelet.port`.").Holding(map[string]string{"kubelet.port": ""}),
			}},
			{Name: "proxy", Doc: "The proxy for the node's bootstrap, containerd and the kubelet.", Attrs: []schema.Attr{
				schema.Text("http", "http://proxy.example.com:3128", "The proxy for HTTP.").Secret(),
				schema.Text("https", "http://proxy.example.com:3128", "The proxy for HTTPS.").Secret(),
				schema.Texts("no_proxy", "169.254.169.254", "Hosts, domains and ranges that are reached directly. The provider adds loopback, the metadata address, the service and pod ranges, `.svc` and the cluster's domain.").InLayers(layer.Set{}),
			}},
			{Name: "file", Doc: "A file that is written before the kubelet starts.", Repeat: true, Attrs: []schema.Attr{
				schema.Text("path", "/etc/sample.conf", "The absolute path. Missing folders are made.").Require().Identifies(hostos.FileIdentity),
				schema.Text("content", "sample\n", "The content, byte for byte.").Secret().InPlaceOf("content_base64"),
				schema.Text("content_base64", "AAEC", "The content as base64, in place of `content`.").Secret().InPlaceOf("content"),
				schema.Text("mode", "0600", "The mode in octal. The default is `0644`, and `0600` if the content has a private key or a login."),
			}},
			{Name: "script", Doc: "A script that runs once, as root. The scripts of a phase run in the order written.", Repeat: true, Attrs: []schema.Attr{
				schema.Text("name", "sample", "A name of letters, digits, `.`, `_` and `-`. The default is `script-N`.").Identifies(nil),
				schema.Text("content", "echo sample\n", "The script: bash unless its first line names an interpreter, and PowerShell on Windows.").Require().Secret(),
				schema.Text("phase", string(timeline.AfterKubelet), "When it runs: `before_runtime`, `before_kubelet` (the default) or `after_kubelet`. Install packages in `before_runtime`, which comes after `trusted_cas` and before modules, sysctls and containerd's settings."),
				schema.Boolean("required", false, "`true`, the default before the kubelet: if it fails, the node does not join. `false`: the failure is logged, and the boot goes on."),
				schema.Boolean("show", true, "The content is no secret, so `preview` has it in full."),
			}},
		},
	}
}
