// Package bottlerocket is the target for Bottlerocket's aws-k8s variants.
package bottlerocket

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// name is also the domain of the keys that no other package models, by their path under settings.
const name = "bottlerocket"

// karpenterDrops are the keys of settings.kubernetes that Karpenter's struct lacks.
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
	for _, f := range kubelet.Root.Leaves() {
		if v := fixed.Get(f.Key()[1:]...); v.MayBeSet() {
			own[f.Name.String()] = no("Bottlerocket has no key for this, and fixes it at " + v.JSON() + ". Remove it, or use AL2023.").Except(v)
		}
	}
	for _, path := range fields {
		own[kubelet.Lookup(path).Name.String()] = target.Honoured
	}
	own["ports.kubelet"] = own["kubelet.port"]
	support := target.EKS(own.With(target.Honoured, "proxy", "sysctls", "trusted_cas", "gzip", name))
	for _, key := range karpenterDrops {
		if path, ok := fields[key]; ok {
			support[node.Karpenter][kubelet.Lookup(path).Name.String()] = target.Overwritten(dropped)
		}
	}
	support[node.Module]["kubelet.cluster_dns"] = target.Overwritten("The module writes cluster-dns-ip itself, and a second one is not valid TOML. Use its additional_cluster_dns_ips, or give it the whole document with bootstrapped_by = \"self\".")
	return target.Target{SizeLimit: target.EC2Limit, Support: support, New: func(n *node.Node) target.Builder {
		b := &builder{Node: n, tree: value.MapOf(nil)}
		version := n.Config.Attr(name, "version")
		var ok bool
		b.release, ok = parseRelease(version.Text)
		if version.IsKnown() && !ok {
			n.Problems.Add(problem.ValueUnusable, version.At(), `%s is not a Bottlerocket release such as "1.54.0".`, version.Show())
		}
		return b
	}, Block: schema.Block{Name: name, Doc: "What only Bottlerocket has.", Attrs: []schema.Attr{
		schema.Text("version", "1.54.0", "The AMI's release. A key that came later is an error."),
		schema.Passthrough("settings", value.MapOf(value.Fields{"motd": value.Str("sample")}), "The rest of the `settings` tree, as an object or as TOML text. Every key and type is checked.").Secret(),
	}}}
}

type builder struct {
	*node.Node
	release release
	// tree is the existing settings table, and then the result.
	tree value.Value
	// unrepairedFault is a reason why the existing text would not do for this mode, if it went out unchanged.
	unrepairedFault *problem.Problem
}

func (b *builder) Check() {
	b.Node.Check(profile)
	b.CheckEKSCluster("name", "endpoint", node.CA)
	b.CheckMetadataBypass()
	b.lowerPending()
	b.checkEntries()
	b.checkKubelet()
	if b.unrepairedFault != nil && b.Unchanged() {
		b.Problems.Add(problem.ExistingFormat, b.unrepairedFault.Path, "%s", b.unrepairedFault.Detail)
	}
}

var privateECR = regexp.MustCompile(`^\d+\.dkr\.ecr[.-]`)

func exceeds(soft, hard value.Value) bool {
	low, finite := soft.Int64()
	high, ok := hard.Int64()
	return soft.IsKnown() && ok && high >= 0 && (!finite || low < 0 || low > high)
}

func (b *builder) checkEntries() {
	for _, e := range b.Set.Under(name) {
		keys := e.Key[1:]
		switch {
		case keys[0] == "kubernetes" && len(keys) > 1 && b.Mode == node.Karpenter && slices.Contains(karpenterDrops, keys[1]):
			e.Report(b.Problems, problem.Overwritten, dropped)
		case strings.Contains(keys[0], "nvidia") || keys[0] == "kubelet-device-plugins":
			b.Problems.Add(problem.KeyUnchecked, b.Set.Under(name, keys[0])[0].At, "Only the NVIDIA variants have settings.%s. On another, %s.", keys[0], stopsBoot)
		case slices.Equal(keys, []string{"network", "hosts"}) && b.Mode == node.EKS:
			e.Report(b.Problems, problem.Displaced, "This is an array of mixed types, which EKS's TOML parser may refuse. Set it with apiclient in bootstrap-commands.")
		case len(keys) == 3 && keys[1] == "mirrors" && privateECR.MatchString(keys[2]):
			e.Report(b.Problems, problem.Overwritten, "Bottlerocket pulls from private ECR directly, and ignores a mirror for it.")
		case e.Leaf() == "soft-limit" && e.Name.Steps()[0].Name != "runtime" && exceeds(e.Value, b.Set.Value(append(slices.Clone(e.Key[:len(e.Key)-1]), "hard-limit")...)):
			e.Report(b.Problems, problem.ValueInvalid, "The soft limit is above the hard limit, so no container could start.")
		case keys[0] == "container-runtime" && e.Value.IsFalse():
			e.Report(b.Problems, problem.NoEffect, "Some Bottlerocket releases do not pass false on, and containerd 2 then uses its default, true.")
		case len(keys) == 3 && keys[0] == "pki" && keys[2] == "data" && b.Set.Value(name, "pki", keys[1], "trusted").IsNull():
			e.Report(b.Problems, problem.NoEffect, "Without trusted = true, Bottlerocket does not trust this bundle.")
		}
		for n := 1; n < min(len(keys), 3); n++ {
			// The built-in containers have defaults for everything.
			for _, needed := range named[strings.Join(keys[:n], ".")] {
				if builtIn := slices.Contains([]string{"admin", "control", "ecr-credential-provider"}, keys[n]); !builtIn && b.Set.Value(slices.Concat(e.Key[:n+2], []string{needed})...).IsNull() {
					b.Problems.Add(problem.ValueMissing, b.Set.Under(e.Key[:n+2]...)[0].At, "The entry %q needs %s too, or it would do nothing.", problem.Clip(keys[n]), needed)
				}
			}
		}
	}
	cert, key := b.Set.Get(name, "kubernetes", "server-certificate"), b.Set.Get(name, "kubernetes", "server-key")
	for _, e := range []*setting.Entry{cert, key} {
		if e != nil && (cert == nil || key == nil) && !b.Set.IsOpen(name) {
			e.Report(b.Problems, problem.ValueMissing, "Bottlerocket uses server-certificate and server-key only together.")
		}
	}
}

func (b *builder) checkKubelet() {
	for _, e := range b.Set.Under(kubelet.Fields) {
		f := kubelet.FieldOf(e)
		switch n, _ := e.Value.Int64(); {
		case f == nil || !e.Value.IsKnown():
		case f.Path == "staticPodPath" && e.Value.Text != "" && e.Value.Text+"/" != staticPodPath && e.Value.Text != staticPodPath:
			e.Report(b.Problems, problem.Unsupported, `Bottlerocket keeps static pods in %s. Give that, or "" to switch them off, and put the pods in bottlerocket.settings.`, staticPodPath)
		case strings.HasSuffix(f.Path, "ReservedCgroup") && e.Value.Text == "" && b.Kubelet.Value("reservedSystemCPUs").IsNull():
			e.Report(b.Problems, problem.Unsupported, "Bottlerocket removes this cgroup only when reserved_system_cpus is set. Remove it.")
		case f.Path == "cpuManagerPolicyOptions" && e.Leaf() != "full-pcpus-only" && b.release.before("1.51.0"):
			e.Report(b.Problems, problem.KeyVersion, "This option came with Bottlerocket 1.51.0. On an older one, %s.", stopsBoot)
		case f.Path != "userNamespaces.idsPerPod":
		case b.release.before("1.67.0") || b.Kubelet.Version.Minor != 0 && b.Kubelet.Version.Minor < 35:
			e.Report(b.Problems, problem.NoEffect, "Bottlerocket takes this key, but applies it only from release 1.67.0 with Kubernetes 1.35.")
		case n&(n-1) != 0:
			e.Report(b.Problems, problem.KubeletValue, "Bottlerocket takes only a power of two here.")
		}
	}
}
