package eks

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// AmazonLinux is what the hosts of AL2 and AL2023 share. kernel is the oldest that the image comes with.
func AmazonLinux(kernel hostos.Kernel) hostos.OS {
	image := hostos.Systemd()
	image.Kernel = kernel
	image.Trust = hostos.Trust{Dir: "/etc/pki/ca-trust/source/anchors", Update: "update-ca-trust extract\n"}
	// amazon-eks-ami, templates/al2023/runtime/rootfs/etc/sysctl.conf and templates/al2/provisioners/install-worker.sh.
	image.LastSysctls = map[string]string{
		"fs.inotify.max_user_instances": "8192",
		"fs.inotify.max_user_watches":   "524288",
		"kernel.pid_max":                "4194304",
		"vm.max_map_count":              "524288",
	}
	image.ForwardingFile = "/etc/sysctl.d/99-kubernetes-cri.conf"
	return image
}

// AmazonLayout is what the services of AL2 and AL2023 share.
func AmazonLayout() hostos.Layout {
	image := hostos.UpstreamPackages()
	image.KubeletStarters = []string{"cloud-final.service", "nodeadm-run.service"}
	image.Unread = []hostos.Place{
		hostos.DockerConfig,
		{Path: "/etc/default/kubelet", Instead: target.UseKubeletBlock},
		{Path: "/etc/sysconfig/kubelet", Instead: target.UseKubeletBlock},
		{Path: "/var/lib/kubelet/config.yaml", Instead: target.UseKubeletBlock},
		{Path: "/var/lib/kubelet/kubeadm-flags.env", Instead: target.UseKubeletBlock},
		{Path: "/usr/local/share/ca-certificates/", Instead: "Use trusted_cas."},
	}
	return image
}

// AmazonRuntime is what containerd's config on AL2 and AL2023 shares (amazon-eks-ami, nodeadm/internal/containerd/config.template.toml).
var AmazonRuntime = containerd.Defaults.With(containerd.Config{
	containerd.BinDir:        value.Str("/opt/cni/bin"),
	containerd.ConfigPath:    value.Str("/etc/containerd/certs.d:/etc/docker/certs.d"),
	containerd.DiscardLayers: value.Boolean(true),
	containerd.RuncSystemd:   value.Boolean(true),
})

// Listeners are the ports that EKS's default add-ons take on a Linux node.
var Listeners = append([]ports.Listener{ports.Fixed(61678, "VPC CNI's metrics", ""), ports.Fixed(61679, "VPC CNI's introspection", ports.Loopback)}, ports.KubeProxy...)

// IsBootstrapCall matches a call of AL2's bootstrap script.
func IsBootstrapCall(c shell.Call) bool {
	unnamed := c.Program() == "bootstrap.sh" || shell.IsComputed(c.Words[0].Text)
	isItsOption := func(a string) bool { return a == "--kubelet-extra-args" || a == "--b64-cluster-ca" }
	return strings.HasSuffix(c.Words[0].Text, "/etc/eks/bootstrap.sh") || (unnamed && slices.ContainsFunc(c.Args(), isItsOption))
}

// BootstrapVariables finds those that AL2's bootstrap.sh takes in place of an option.
var BootstrapVariables = unit.Assignments(hostos.ExtraArgs, "USE_MAX_PODS", "DNS_CLUSTER_IP", "SERVICE_IPV4_CIDR", "LOCAL_DISKS", "CONTAINERD_CONFIG_FILE")
