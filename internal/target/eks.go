package target

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// ClusterDetails are the inputs that the party in bootstrapped_by adds.
var ClusterDetails = []string{"cluster.name", "cluster.endpoint", "cluster.certificate_authority", "cluster.service_cidr"}

// EKS returns a table for each mode: the target's own rules, and what each party does on every target.
func EKS(own Support) map[node.Mode]Support {
	self := Support{}.
		With(Honoured, ClusterDetails...).With(Honoured, "labels", "taint", "ports.kubelet").
		With(Unsupported("On EKS the network plugin chooses pod addresses. Remove it."), "cluster.pod_cidr").
		With(Unsupported("AWS runs the control plane. Only ports.kubelet applies to an EKS node."), "ports")
	maps.Copy(self, own)
	raw := func(who string) Rule {
		return Unsupported(who + " needs the user data uncompressed. Remove gzip.").Except(value.Boolean(false))
	}
	modes := map[node.Mode]Support{
		node.Self: self,
		node.EKS: self.With(raw("EKS merges in its own settings, and"), "gzip").
			With(Displaced("EKS adds the cluster details itself. Remove the cluster block, or use bootstrapped_by = \"self\" with an AMI id."), ClusterDetails...),
		node.Karpenter: karpenter(self.With(raw("Karpenter"), "gzip")),
		node.Module: self.With(raw("The module"), "gzip").
			With(Overwritten("The module adds the cluster details itself. Remove the cluster block."), ClusterDetails...),
	}
	for _, support := range modes {
		for name := range support {
			if rule := self.Lookup(name); rule.Code == problem.Unsupported { // no party makes it possible
				support[name] = rule
			}
		}
	}
	return modes
}

// EKSListeners are the ports that EKS's default add-ons take on a Linux node.
var EKSListeners = append([]ports.Listener{ports.Fixed(61678, "VPC CNI's metrics", ""), ports.Fixed(61679, "VPC CNI's introspection", ports.Loopback)}, ports.KubeProxy...)

// Fragment is the output of the targets for which terraform-aws-eks has bootstrap_extra_args.
var Fragment = schema.Result("fragment", schema.String, "With `bootstrapped_by = \"module\"`: what `bootstrap_extra_args` takes.").Secret()

// CheckFragment judges existing data that the module puts in the middle of its bootstrap call. joiner continues a line.
func CheckFragment(n *node.Node, text, joiner string) {
	var check problem.Check = problem.ExistingFlaw
	if n.Adds() { // the new settings may come after the break
		check = problem.ExistingFormat
	}
	if strings.Contains(strings.ReplaceAll(blob.Clean(text), joiner+"\n", ""), "\n") {
		n.Problems.Add(check, problem.At("existing_user_data"), "The module puts this in the middle of its bootstrap call, which a line break ends. What follows it would be lost. Give it on one line, with trimspace().")
	}
}

// EKSManagedFlags is what the bootstrap of every EKS image must set itself.
var EKSManagedFlags = map[string]string{
	"config":            "the node's own kubelet settings are in its file",
	"config-dir":        "the settings from user data may be in its folder",
	"kubeconfig":        "the node's credentials are in its file",
	"hostname-override": "EKS admits a node only under its instance's own name",
}

// EKSManagedFields is the same for the config file.
var EKSManagedFields = map[*kubelet.Field]string{kubelet.ProviderID: "it names the instance, and differs on every node"}

// EKSBase is the kubelet config that Amazon's Linux images share (amazon-eks-ami, nodeadm/internal/kubelet/config.go).
var EKSBase = kubelet.Values{
	kubelet.AuthenticationX509ClientCAFile: value.Str("/etc/kubernetes/pki/ca.crt"),
	kubelet.CgroupDriver:                   value.Str("systemd"),
	kubelet.CgroupRoot:                     value.Str("/"),
	kubelet.ClusterDNS:                     kubelet.ByInstance,
	kubelet.ClusterDomain:                  value.Str("cluster.local"),
	kubelet.FeatureGates:                   OldestEKSGates,
	kubelet.HairpinMode:                    value.Str("hairpin-veth"),
	kubelet.KubeReserved:                   value.MapOf(value.Fields{"cpu": kubelet.ByInstance, "memory": kubelet.ByInstance, "ephemeral-storage": value.Str("1Gi")}),
	kubelet.MaxPods:                        kubelet.ByInstance,
	kubelet.ProtectKernelDefaults:          value.Boolean(true),
	kubelet.ProviderID:                     kubelet.ByInstance,
	kubelet.SerializeImagePulls:            value.Boolean(false),
	kubelet.ServerTLSBootstrap:             value.Boolean(true),
}

// AmazonBase adds what that file gives AL2023, and bootstrap.sh gives AL2.
var AmazonBase = EKSBase.With(kubelet.Values{
	kubelet.EvictionHard:         value.StringMap(map[string]string{"memory.available": "100Mi", "nodefs.available": "10%", "nodefs.inodesFree": "5%"}),
	kubelet.KubeReservedCgroup:   value.Str("/runtime"),
	kubelet.SystemReservedCgroup: value.Str("/system"),
})

// AmazonCiphers are set by both images. No rule depends on them.
var AmazonCiphers = kubelet.Values{kubelet.TLSCipherSuites: value.Strings(append(EKSCiphers, "TLS_RSA_WITH_AES_128_GCM_SHA256", "TLS_RSA_WITH_AES_256_GCM_SHA384")...)}

// EKSCiphers are those that Bottlerocket has too.
var EKSCiphers = []string{
	"TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384", "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305",
	"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305",
}

// EKSGates has the first Kubernetes version in which nodeadm and Bottlerocket's template turn each gate on.
var EKSGates = map[string]int{"RotateKubeletServerCertificate": kubelet.Oldest, "DynamicResourceAllocation": 33, "MutableCSINodeAllocatableCount": 34}

// OldestEKSGates are those that are on in every version, and on AL2 and Windows too.
var OldestEKSGates = EKSGatesIn(kubelet.Version{Minor: kubelet.Oldest})[kubelet.FeatureGates]

// EKSGatesIn is those of one version.
func EKSGatesIn(version kubelet.Version) kubelet.Values {
	on := value.Fields{}
	for gate, first := range EKSGates {
		if version.Minor >= first {
			on[gate] = value.Boolean(true)
		}
	}
	return kubelet.Values{kubelet.FeatureGates: value.MapOf(on)}
}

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
		{Path: "/etc/default/kubelet", Instead: UseKubeletBlock},
		{Path: "/etc/sysconfig/kubelet", Instead: UseKubeletBlock},
		{Path: "/var/lib/kubelet/config.yaml", Instead: UseKubeletBlock},
		{Path: "/var/lib/kubelet/kubeadm-flags.env", Instead: UseKubeletBlock},
		{Path: "/usr/local/share/ca-certificates/", Instead: "Use trusted_cas."},
	}
	return image
}

// Where the settings of a file belong.
const (
	UseKubeletBlock = "Use the kubelet block, labels and taint."
	UseRuntimeBlock = "Use the runtime block."
)

// AmazonRuntime is what containerd's config on AL2 and AL2023 shares (amazon-eks-ami, nodeadm/internal/containerd/config.template.toml).
var AmazonRuntime = containerd.Defaults.With(containerd.Config{
	containerd.BinDir:        value.Str("/opt/cni/bin"),
	containerd.ConfigPath:    value.Str("/etc/containerd/certs.d:/etc/docker/certs.d"),
	containerd.DiscardLayers: value.Boolean(true),
	containerd.RuncSystemd:   value.Boolean(true),
})

// IsEKSBootstrap matches a call of AL2's bootstrap script.
func IsEKSBootstrap(c shell.Call) bool {
	unnamed := c.Program() == "bootstrap.sh" || shell.IsComputed(c.Words[0].Text)
	return strings.HasSuffix(c.Words[0].Text, "/etc/eks/bootstrap.sh") ||
		unnamed && slices.ContainsFunc(c.Args(), func(a string) bool { return a == "--kubelet-extra-args" || a == "--b64-cluster-ca" })
}

// BootstrapVariables finds those that AL2's bootstrap.sh takes in place of an option.
var BootstrapVariables = unit.Assignments(hostos.ExtraArgs, "USE_MAX_PODS", "DNS_CLUSTER_IP", "SERVICE_IPV4_CIDR", "LOCAL_DISKS", "CONTAINERD_CONFIG_FILE")
