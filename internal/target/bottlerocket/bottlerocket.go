// Package bottlerocket is the target for Bottlerocket's aws-k8s variants.
package bottlerocket

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// name is also the domain of the keys that no other package models, by their path under settings.
const name = "bottlerocket"

// karpenterDrops are the keys of settings.kubernetes that Karpenter's struct lacks
// (karpenter-provider-aws, pkg/providers/amifamily/bootstrap/bottlerocketsettings.go).
var karpenterDrops = strings.Fields(`reserved-cpus memory-swap-behavior image-minimum-gc-age image-maximum-gc-age max-parallel-image-pulls
	static-pods-enabled hostname-override node-ip provider-id server-certificate server-key authentication-mode bootstrap-token standalone-mode
	pod-infra-container-image container-runtime-endpoint topology-manager-policy-options memory-reservation-policy memory-throttling-factor`)

const dropped = "Karpenter drops this key from Bottlerocket's settings. Set it with apiclient in bottlerocket.settings.bootstrap-commands."

// Target describes Bottlerocket.
func Target() target.Target {
	no := target.Unsupported
	own := target.Support{}.
		With(no("Bottlerocket has no key for this kubelet field. Remove it, or use AL2023."), "kubelet").
		With(no("Bottlerocket takes no kubelet flags of its own. The node's address and name are under kubernetes in bottlerocket.settings."), "kubelet.flags").
		With(no("Bottlerocket takes the content, not a path: set kubernetes.server-certificate and server-key in bottlerocket.settings."), "kubelet.tls_cert_file", "kubelet.tls_private_key_file").
		With(no("Bottlerocket takes no containerd config, and fixes its handlers and pause image. Remove it, or use AL2023."), "runtime").
		With(no("Bottlerocket has no CA for one mirror. Put it in trusted_cas."), "runtime.registry_mirror.ca_pem").
		With(no("Bottlerocket's mirrors have no such option. For a private CA use trusted_cas.").Except(value.Boolean(false)), "runtime.registry_mirror.skip_verify").
		With(no("Bottlerocket's mirrors have no such option. Remove it, and try a pull on one node, or use AL2023.").Except(value.Boolean(false)), "runtime.registry_mirror.override_path").
		With(no("Bottlerocket always falls back to the registry itself. Block it in the network instead.").Except(value.Boolean(true)), "runtime.registry_mirror.fallback").
		With(no("Bottlerocket has only an HTTPS proxy. Remove proxy.http."), "proxy.http").
		With(no("Bottlerocket has no shell and takes no files. Use bootstrap-containers or bootstrap-commands in bottlerocket.settings."), "file", "script").
		With(target.Honoured, "kubelet.register_with_taints", "runtime.registry_mirror", "runtime.registry_auth", "runtime.rlimit", "runtime.containerd_version")
	for input := range runtimeKeys {
		own["runtime."+input] = target.Honoured
	}
	for f, v := range fixed {
		own[f.Name.String()] = no("Bottlerocket has no key for this, and fixes it at " + v.JSON() + ". Remove it, or use AL2023.").Except(v)
	}
	for _, f := range fields {
		own[f.Name.String()] = target.Honoured
	}
	own["ports.kubelet"] = own["kubelet.port"]
	support := target.EKS(own.With(target.Honoured, "proxy", "sysctls", "trusted_cas", "gzip", name))
	for _, key := range karpenterDrops {
		if f, ok := fields[key]; ok {
			support[node.Karpenter][f.Name.String()] = target.Overwritten(dropped)
		}
	}
	support[node.Module]["kubelet.cluster_dns"] = target.Overwritten("The module writes cluster-dns-ip itself, and a second one is not valid TOML. Use its additional_cluster_dns_ips, or give it the whole document with bootstrapped_by = \"self\".")
	return target.Target{Block: block(), SizeLimit: target.EC2Limit, Support: support, Outputs: []schema.Attr{target.Fragment}, New: newBuilder}
}

func newBuilder(n *node.Node) target.Builder {
	version := n.Config.Attr(name, "version")
	release, ok := parseRelease(version.Text)
	if version.IsKnown() && !ok {
		n.Problems.Add(problem.ValueUnusable, version.At(), `%s is not a Bottlerocket release such as "1.54.0".`, version.Show())
	}
	return &builder{Node: n, release: release, existing: value.MapOf(nil)}
}

func block() schema.Block {
	return schema.Block{Name: name, Doc: "What only Bottlerocket has.", Attrs: []schema.Attr{
		schema.Text("version", "1.54.0", "The AMI's release. A key that came later is an error."),
		schema.Passthrough("settings", value.MapOf(value.Fields{"motd": value.Str("sample")}), "The rest of the `settings` tree, as an object or as TOML text. Every key and type is checked.").Secret(),
	}}
}

type builder struct {
	*node.Node
	release release
	// existing is the settings table of the existing data.
	existing value.Value
	// unrepairedFault is a reason why the existing text would not do for this mode, if it went out unchanged.
	unrepairedFault *problem.Problem
}
