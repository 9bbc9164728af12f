package bottlerocket

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func (l *lowered) Check() {
	linux.Check(l.Node, l.kubelet, linux.Peers{})
	l.reportRefusals()
	if l.isStandalone() { // it joins no cluster
		eks.CheckCluster(l.Node)
	} else {
		eks.CheckCluster(l.Node, "name", "endpoint", node.CA)
	}
	l.checkLogins()
	for _, e := range l.Set.Under(name) {
		l.checkMode(e)
		l.checkEntry(e)
	}
	l.checkRequirements()
	l.checkIdle()
	l.checkContainers()
	l.checkDefaultHandler()
	l.checkServerCertificate()
	for _, e := range l.Set.Under(kubelet.Fields) {
		if e.Value.IsKnown() {
			l.checkField(e)
			l.checkFixed(e)
			l.checkIdleField(e)
		}
	}
	for _, e := range l.Set.Under(kubelet.Flags) {
		l.checkFlag(e)
	}
	if l.unrepairedFault != nil && l.Unchanged() {
		l.Problems.Add(problem.ExistingFormat, l.unrepairedFault.Path, "%s", l.unrepairedFault.Detail)
	}
}

func (l *lowered) reportRefusals() {
	for _, r := range l.refusals {
		if r.check != problem.ValueInvalid || !l.Problems.Has(problem.KubeletValue, r.from.At) {
			r.from.Report(l.Problems, r.check, "%s", r.detail)
		}
	}
}

// at reports whether keys begin with a pattern, in which "*" is any key.
func at(keys []string, pattern ...string) bool {
	return len(keys) >= len(pattern) && slices.EqualFunc(keys[:len(pattern)], pattern, func(key, p string) bool { return p == "*" || key == p })
}

// keyOf is the key in the merge of a path under settings.
func keyOf(keys ...string) setting.Key { return append(setting.Key{name}, keys...) }

func (b *builder) valueOf(keys ...string) value.Value { return b.Set.Value(keyOf(keys...)...) }

// beside is the value of another key in an entry's table.
func (b *builder) beside(e *setting.Entry, key string) value.Value {
	return b.Set.Value(slices.Concat(e.Key[:len(e.Key)-1], []string{key})...)
}

// first is the place to report for a whole table. It is nil while an unknown key may come before the others.
func (b *builder) first(table ...string) *problem.Path {
	entries := b.Set.Under(keyOf(table...)...)
	if len(entries) == 0 || b.Set.WaitsForApply(keyOf(table...)...) {
		return nil
	}
	return entries[0].At
}

func (b *builder) isStandalone() bool { return b.valueOf("kubernetes", "standalone-mode").IsTrue() }

// checkMode reports what the party in bootstrapped_by does to a key.
func (b *builder) checkMode(e *setting.Entry) {
	keys := e.Key[1:]
	switch {
	case b.Mode == node.Karpenter && at(keys, "kubernetes", "*") && slices.Contains(karpenterDrops, keys[1]):
		e.Report(b.Problems, problem.Overwritten, dropped)
	case b.Mode == node.EKS && at(keys, "network", "hosts"):
		e.Report(b.Problems, problem.Doubt{Code: problem.Displaced}, "This is an array of mixed types, which EKS's TOML parser may refuse. Set it with apiclient in bootstrap-commands.")
	}
}

// nvidiaTables exist only on the NVIDIA variants.
var nvidiaTables = []string{"kubelet-device-plugins", "kubelet-dra-drivers", "nvidia-container-runtime"}

func (b *builder) checkEntry(e *setting.Entry) {
	keys := e.Key[1:]
	switch {
	case slices.Contains(nvidiaTables, keys[0]):
		b.checkVariant(keys[0])
		b.checkLaterChoices(e)
	case at(keys, "container-registry", "mirrors", "*"):
		b.checkMirror(e)
	case at(keys, "oci-defaults", "resource-limits", "*", "*"):
		b.checkLimit(e)
	case at(keys, "image-verifier-plugins", "*", "trust-policy"):
		b.checkTrustPolicy(e)
	case at(keys, "boot", "kernel-parameters", "ipv6.disable") && slices.Contains(e.Value.Texts(), "1") && kernel.HasIPv6(b.Node):
		e.Report(b.Problems, problem.BreaksPods, "This cluster uses IPv6, and with this parameter the node would have no such address. Remove it.")
	case at(keys, "kubernetes", "cloud-provider"):
		b.checkCloudProvider(e)
	case at(keys, "kubernetes", "credential-providers", "*", "enabled") && e.Value.IsTrue():
		b.checkCredentialProvider(e, keys[2])
	}
}

func (b *builder) checkVariant(table string) {
	where, hasNVIDIA := b.first(table), amiTypes.HasNVIDIA(b.Config.Value)
	if where == nil || hasNVIDIA.IsTrue() {
		return
	}
	if hasNVIDIA.IsFalse() {
		b.Problems.Add(problem.KeyUnknown, where, "Only the NVIDIA variants have settings.%s, and ami_type names another, so %s. Remove the table, or use an NVIDIA variant.", table, stopsBoot)
		return
	}
	b.Problems.Add(problem.KeyUnchecked, where, "Only the NVIDIA variants have settings.%s. On another, %s. Set ami_type to say which the node has.", table, stopsBoot)
}

// The variant decides the default handler (packages/containerd-*/containerd-config-toml_k8s_nvidia_containerd_sock).
func (b *builder) checkDefaultHandler() {
	asked, hasNVIDIA := b.Config.Attr("runtime", "default_handler"), amiTypes.HasNVIDIA(b.Config.Value)
	own := "runc"
	if hasNVIDIA.IsTrue() {
		own = "nvidia"
	}
	if asked.IsKnown() && asked.Text != own {
		b.Problems.Add(problem.Unsupported, asked.At(), "Bottlerocket's variant decides the default handler: nvidia where ami_type names an NVIDIA variant, and else runc. For another, use AL2023.")
	}
}

// laterChoices has the first release of each value that came after its key (bottlerocket-settings-models/CHANGELOG.md).
var laterChoices = map[string]struct{ choice, since string }{
	"device-list-strategy":    {"cdi-cri", "1.40.0"},
	"device-sharing-strategy": {"mps", "1.54.0"},
}

func (b *builder) checkLaterChoices(e *setting.Entry) {
	later, has := laterChoices[e.Leaf()]
	// The one list among them came together with its choice.
	isLater := e.Value.Text == later.choice || e.Value.Kind == value.List
	if has && isLater && b.release.before(later.since) {
		e.Report(b.Problems, problem.KeyVersion, "This value came with Bottlerocket %s. On an older one, %s.", later.since, stopsBoot)
	}
}

// rlimitBlock is the Source of the limits that the runtime block gives.
const rlimitBlock = "runtime.rlimit"

// The kernel's fs.nr_open cannot be raised past this.
const mostOpenFiles = 1073741816

func (b *builder) checkLimit(e *setting.Entry) {
	if e.Source == rlimitBlock { // that has its own rules
		return
	}
	limit, isNumber := e.Value.Int64()
	isUnlimited := !isNumber || limit < 0
	switch e.Leaf() {
	case "soft-limit":
		hard, hasHard := b.beside(e, "hard-limit").Int64()
		exceeds := isUnlimited || limit > hard
		if hasHard && hard >= 0 && exceeds {
			e.Report(b.Problems, problem.ValueInvalid, "The soft limit is above the hard limit, so no container could start.")
		}
	case "hard-limit":
		exceeds := e.Value.Text == "unlimited" || limit == -1 || limit > mostOpenFiles
		if slices.Contains(e.Key, "max-open-files") && exceeds {
			e.Report(b.Problems, problem.ValueInvalid, "The kernel refuses a limit on open files above fs.nr_open, so no container could start. Give a number such as 1048576.")
		}
	}
}

// The value becomes --cloud-provider (packages/kubernetes-*/kubelet-exec-start-conf), and Kubernetes 1.27 removed AWS's.
func (b *builder) checkCloudProvider(e *setting.Entry) {
	standalone := b.beside(e, "standalone-mode")
	getsFlag := standalone.IsNull() || standalone.IsFalse()
	if e.Value.Text == "aws" && getsFlag {
		e.Report(b.Problems, problem.KubeletValue, `The kubelet no longer has the cloud provider "aws", and exits on it. Remove cloud-provider, or set it to "external".`)
	}
}

// The entry becomes a provider of packages/kubernetes-*/credential-provider-config-yaml, under its name.
func (b *builder) checkCredentialProvider(enabled *setting.Entry, id string) {
	if b.beside(enabled, "image-patterns").IsEmpty() {
		enabled.Report(b.Problems, problem.ValueMissing, "The kubelet exits on a credential provider whose image-patterns is empty. Add a pattern, or set enabled = false.")
	}
	if id != "ecr-credential-provider" {
		enabled.Report(b.Problems, problem.Doubt{Code: problem.KeyUnchecked}, "The kubelet exits unless it finds a program named %q, and Bottlerocket comes only with ecr-credential-provider.", problem.Clip(id))
	}
}

func (b *builder) checkServerCertificate() {
	holdsPEM := base64Of(func(data []byte) bool { return len(data) == 0 || strings.Contains(string(data), "-----BEGIN ") })
	for _, pair := range [...][2]string{{"server-certificate", "server-key"}, {"server-key", "server-certificate"}} {
		e := b.Set.Get(name, "kubernetes", pair[0])
		if e == nil {
			continue
		}
		switch {
		case b.beside(e, pair[1]).IsNull():
			e.Report(b.Problems, problem.ValueMissing, "Bottlerocket uses server-certificate and server-key only together.")
		case isBase64(e.Value) && !holdsPEM(e.Value):
			e.Report(b.Problems, problem.Certificate, "Decoded once, this is not PEM, and the kubelet exits on it. Give base64 of the PEM.")
		}
	}
}

// The releases that first honour some kubelet settings.
const (
	moreCPUOptions = "1.51.0"
	idsPerPod      = "1.67.0"
	idsPerPodMinor = 35
)

func (l *lowered) checkField(e *setting.Entry) {
	switch kubelet.FieldOf(e) {
	case kubelet.StaticPodPath:
		if !slices.Contains([]string{"", staticPodPath, path.Clean(staticPodPath)}, e.Value.Text) {
			e.Report(l.Problems, problem.Unsupported, `Bottlerocket keeps static pods in %s. Give that, or "" to switch them off, and put the pods in kubernetes.static-pods in bottlerocket.settings.`, staticPodPath)
		}
	case kubelet.CPUManagerPolicyOptions:
		if e.Leaf() != "full-pcpus-only" && l.release.before(moreCPUOptions) {
			e.Report(l.Problems, problem.KeyVersion, "This option came with Bottlerocket %s. On an older one, %s.", moreCPUOptions, stopsBoot)
		}
	case kubelet.UserNamespacesIdsPerPod:
		n, _ := e.Value.Int64()
		if l.release.before(idsPerPod) || l.Kubelet.Version.Minor < idsPerPodMinor {
			e.Report(l.Problems, problem.Lost, "Bottlerocket takes this key, but applies it only from release %s with Kubernetes 1.%d.", idsPerPod, idsPerPodMinor)
		} else if n&(n-1) != 0 {
			e.Report(l.Problems, problem.KubeletValue, "Bottlerocket takes only a power of two here.")
		}
	}
}
