package bottlerocket

import (
	"cmp"
	"maps"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// karpenterDrops are the keys of settings.kubernetes that Karpenter's struct lacks
// (karpenter-provider-aws, pkg/providers/amifamily/bootstrap/bottlerocketsettings.go).
var karpenterDrops = strings.Fields(`reserved-cpus memory-swap-behavior image-minimum-gc-age image-maximum-gc-age max-parallel-image-pulls
	static-pods-enabled hostname-override node-ip provider-id server-certificate server-key authentication-mode bootstrap-token standalone-mode
	pod-infra-container-image container-runtime-endpoint memory-reservation-policy memory-throttling-factor`)

const dropped = "Karpenter drops this key from Bottlerocket's settings. Set it with apiclient in bottlerocket.settings.bootstrap-commands."

var no = target.Unsupported

// refusals are the inputs outside the kubelet block that have no key. The values that pass are those of
// bottlerocket-core-kit, packages/containerd-*/containerd-config-toml_k8s_containerd_sock.
var refusals = target.Support{
	"runtime":                 no("Bottlerocket has no key for this. Remove it, or use AL2023."),
	"runtime.default_handler": {Why: "Bottlerocket's variant decides the default handler: nvidia where ami_type names an NVIDIA variant, and else runc."},
	"runtime.discard_unpacked_layers": no("Bottlerocket has a key for this only with SOCI: container-runtime-plugins.soci-snapshotter.parallel-pull-unpack.discard-unpacked-layers in bottlerocket.settings.").
		Except(value.Boolean(false)),
	"runtime.extra_config":  no("Bottlerocket takes no containerd config. What it can change is under container-runtime, container-registry and oci-defaults in bottlerocket.settings."),
	"runtime.handler":       no("Bottlerocket's handlers are built in. For nvidia, use an NVIDIA variant and remove this block; for another, use AL2023."),
	"runtime.sandbox_image": no("Bottlerocket's pause image is built in and never pulled, so it needs no replacement. Remove it.").Except(value.Str("localhost/kubernetes/pause:0.1.0")),

	"runtime.registry_mirror.ca_pem":      no("Bottlerocket has no CA for one mirror. Put it in trusted_cas."),
	"runtime.registry_mirror.fallback":    no("Bottlerocket always falls back to the registry itself. Block it in the network instead.").Except(value.Boolean(true)),
	"runtime.registry_mirror.skip_verify": no("Bottlerocket's mirrors have no such option. For a private CA use trusted_cas.").Except(value.Boolean(false)),

	"proxy.http": no("Bottlerocket has only an HTTPS proxy. Remove proxy.http, and give the proxy in proxy.https."),
	"file": no("Bottlerocket takes no files. A script block can write one under /.bottlerocket/rootfs, in local, mnt, opt or var. " +
		"A CA belongs in trusted_cas, a sysctl in sysctls, a module in kernel_modules and a static pod in kubernetes.static-pods."),
	node.AtBoot: no("Bottlerocket runs no command for a setting. Set it with apiclient in a script block, with required = true."),
	"script.phase": no("Bottlerocket runs a script in a bootstrap container, before containerd and the kubelet, and has no packages to install. Use before_kubelet, or a DaemonSet for later work.").
		Except(value.Str(string(timeline.BeforeKubelet))),
}

const certificateByContent = "Bottlerocket takes the content, not a path: set kubernetes.server-certificate and server-key in bottlerocket.settings."

// replacements has the way to what a kubelet field without a key is for.
var replacements = map[*kubelet.Field]string{
	kubelet.AuthenticationX509ClientCAFile:   "Bottlerocket writes cluster.certificate_authority to that file.",
	kubelet.MergeDefaultEvictionSettings:     "Remove it: the signals of kubelet.eviction_hard are rendered together with the default ones.",
	kubelet.PodsPerCore:                      "Limit pods with kubelet.max_pods.",
	kubelet.ResolvConf:                       "Set dns.name-servers and dns.search-list in bottlerocket.settings, which go into that file.",
	kubelet.RotateCertificates:               "Remove it: the node authenticates with its IAM role, and has no client certificate.",
	kubelet.SerializeImagePulls:              "Set kubelet.max_parallel_image_pulls = 1.",
	kubelet.ShutdownGracePeriodByPodPriority: "Use kubelet.shutdown_grace_period and shutdown_grace_period_critical_pods.",
	kubelet.StaticPodURL:                     "Put the pods in kubernetes.static-pods in bottlerocket.settings.",
	kubelet.TLSCertFile:                      certificateByContent,
	kubelet.TLSPrivateKeyFile:                certificateByContent,
}

func kubeletSupport() target.Support {
	own := target.Support{"kubelet": no("Bottlerocket has no key for this kubelet field. Remove it, or use AL2023.")}
	for f, advice := range replacements {
		own[f.Name.String()] = no("Bottlerocket has no key for this kubelet field. " + advice)
	}
	for f, v := range fixed {
		advice := cmp.Or(replacements[f], "Remove it, or use AL2023.")
		own[f.Name.String()] = no("Bottlerocket has no key for this, and always sets it to " + v.JSON() + ". " + advice).Except(v)
	}
	// A row holds one value, so checkFixed and checkFlag refuse for these.
	for f, usual := range varying {
		own[f.Name.String()] = target.Rule{Fixed: usual, Why: "Bottlerocket has no key for this, and only the value that the node has anyway passes. Remove it, or use AL2023."}
	}
	own["kubelet.flags"] = target.Rule{
		Fixed: value.Strings("--cloud-provider=external"),
		Why:   "--node-labels, --register-with-taints and the flags that stand for a field become Bottlerocket's keys. Any other flag passes only if the node has it anyway. Look for its key under kubernetes in bottlerocket.settings.",
	}
	for _, f := range fields {
		own[f.Name.String()] = target.Honoured
	}
	own["ports.kubelet"] = own["kubelet.port"]
	return own.With(target.Honoured, "kubelet.register_with_taints")
}

func support() map[node.Mode]target.Support {
	own := kubeletSupport().
		With(target.Honoured, "runtime.registry_mirror", "runtime.registry_auth", "runtime.rlimit", "runtime.containerd_version").
		With(target.Honoured, "proxy", "sysctls", kernel.Modules, "trusted_cas", "script", "gzip", name)
	maps.Copy(own, refusals)
	for input := range runtimeKeys {
		own["runtime."+input] = target.Honoured
	}
	modes := eks.Support(own)
	for _, key := range karpenterDrops {
		if fields[key] != nil {
			modes[node.Karpenter][fields[key].Name.String()] = target.Overwritten(dropped)
		}
	}
	// Here a table of the EC2NodeClass's replaces the whole of ours.
	for _, input := range []string{"kubelet.kube_reserved", "kubelet.system_reserved", "kubelet.eviction_hard"} {
		modes[node.Karpenter][input] = eks.Unscheduled
	}
	modes[node.Module]["kubelet.cluster_dns"] = target.Overwritten("The module writes cluster-dns-ip itself, and a second one is not valid TOML. Use its additional_cluster_dns_ips, or give it the whole document with bootstrapped_by = \"self\".")
	return modes
}
