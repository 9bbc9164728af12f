package bottlerocket

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// idleRule is a setting that the model takes and the node does not act on. The templates that it cites are in
// bottlerocket-core-kit, under packages.
type idleRule struct {
	// path leads to the setting, or to a table of them.
	path string
	// holds is true only if it is certain that the setting does nothing.
	holds func(b *builder, e *setting.Entry) bool
	why   string
}

// idleChecks has the rules that do not show a loss: a key that nothing needs any more, and a value that only some releases drop.
var idleChecks = map[string]problem.Check{
	"bootstrap-commands/*/mode":            problem.NoEffect,
	"container-runtime/*":                  problem.Doubt{Code: problem.NoEffect},
	"kubernetes/pod-infra-container-image": problem.NoEffect,
	"oci-hooks/log4j-hotpatch-enabled":     problem.NoEffect,
}

// partners has the key that switches a setting on, for those that can only be meant to be on. A * stands for the setting's own name.
var partners = []struct {
	path, partner string
	value         value.Value
}{
	{"cloudformation/stack-name", "cloudformation/should-signal", value.Boolean(true)},
	{"image-verifier-plugins/*/*", "image-verifier-plugins/enabled", value.Boolean(true)},
	{"kernel/modules/*/autoload", "kernel/modules/*/allowed", value.Boolean(true)},
	{nvidia + "mig", nvidia + "device-partitioning-strategy", value.Str("mig")},
	{nvidia + "mps", nvidia + "device-sharing-strategy", value.Str("mps")},
	{nvidia + "time-slicing", nvidia + "device-sharing-strategy", value.Str("time-slicing")},
	{"pki/*/data", "pki/*/trusted", value.Boolean(true)},
}

// implyPartners switches on what the configuration sets, unless a source says otherwise.
func (b *builder) implyPartners() {
	inputs := b.Set.From(setting.Input, name)
	for _, rule := range partners {
		for _, e := range inputs {
			if !at(e.Key[1:], strings.Split(rule.path, "/")...) || (e.Leaf() == "autoload" && !e.Value.IsTrue()) {
				continue
			}
			key := keyOf(strings.Split(rule.partner, "/")...)
			if own := slices.Index(key, "*"); own >= 0 {
				key[own] = e.Key[own]
			}
			if b.Set.Given(key...).IsNull() {
				b.Set.Add(setting.Entry{Key: key, Value: rule.value, At: e.At, Name: e.Name, Rank: setting.Baseline, Show: setting.Plain})
			}
		}
	}
}

const nvidia = "kubelet-device-plugins/nvidia/"

const waitsForReboot = "User data is read after the kernel has started, so the node runs without this until its next boot. Set boot.reboot-to-reconcile = true, which reboots it once before it joins."

var idleRules = []idleRule{
	// is_reboot_required in sources/api/prairiedog.
	{"boot/init-parameters/*", neverReboots, waitsForReboot},
	{"boot/kernel-parameters/*", neverReboots, waitsForReboot},

	// os/bootstrap-commands-toml.
	{"bootstrap-commands/*/mode", func(b *builder, e *setting.Entry) bool {
		return e.Value.Text != "off" && b.beside(e, "commands").IsNull()
	}, "This entry has no commands to run."},

	// os/cfsignal-toml.
	{"cloudformation/stack-name", unless("cloudformation/should-signal", "true"), "Without should-signal = true, the stack gets no signal."},
	{"cloudformation/should-signal", signalsNoStack, "A signal needs both stack-name and logical-resource-id."},

	// containerd-*/containerd-config-toml_k8s_containerd_sock, and snapshotter-toml.
	{"container-runtime/*", losesFalse, "Some Bottlerocket releases do not pass false on, and containerd 2 then uses its default, true."},
	{"container-runtime/concurrent-download-chunk-size", onContainerd1, "Only the variants with containerd 2.1 or later read this."},
	{"container-runtime/max-concurrent-unpacks", onContainerd1, "Only the variants with containerd 2.2 or later read this."},
	{"container-runtime-plugins/soci-snapshotter", unless("container-runtime/snapshotter", "soci"), `SOCI runs only with container-runtime.snapshotter = "soci".`},

	// containerd-image-verifiers-toml.
	{"image-verifier-plugins/*/*", unless("image-verifier-plugins/enabled", "true"), "Without image-verifier-plugins.enabled = true, no image is verified."},

	// release/modprobe-conf.template and modules-load.template.
	{"kernel/modules/*/autoload", autoloadsBlocked, "Without allowed = true, Bottlerocket blocks this module and does not load it."},

	// nvidia-k8s-device-plugin/nvidia-k8s-device-plugin-conf.
	{nvidia + "mig", unless(nvidia+"device-partitioning-strategy", "mig"), `This is read only with device-partitioning-strategy = "mig".`},
	{nvidia + "mps", unless(nvidia+"device-sharing-strategy", "mps"), `This is read only with device-sharing-strategy = "mps".`},
	{nvidia + "time-slicing", unless(nvidia+"device-sharing-strategy", "time-slicing"), `This is read only with device-sharing-strategy = "time-slicing".`},

	// kubernetes-*/kubelet-exec-start-conf and kubelet-config, and sources/api/pluto.
	{"kubernetes/bootstrap-token", unless("kubernetes/authentication-mode", "tls"), `The token is used only with authentication-mode = "tls".`},
	{"kubernetes/hostname-override-source", func(b *builder, e *setting.Entry) bool { return b.beside(e, "hostname-override").IsKnown() }, "hostname-override is set, and names the node. Remove one of them."},
	{"kubernetes/pod-infra-container-image", from("1.21.0"), "Since Bottlerocket 1.21 the pause image is built in, and pod-infra-container-image does nothing. Remove it."},
	{"kubernetes/static-pods/*/enabled", staticPodsAreOff, "Static pods are switched off, so the kubelet does not run this one."},

	// release/log4j-hotpatch-enabled.
	{"oci-hooks/log4j-hotpatch-enabled", func(b *builder, e *setting.Entry) bool { return e.Value.IsTrue() && !b.release.before("1.15.0") }, "The hot patch was removed in Bottlerocket 1.15, and log4j-hotpatch-enabled only logs a warning. Remove it."},

	// os/certdog-toml.
	{"pki/*/data", func(b *builder, e *setting.Entry) bool { return b.beside(e, "trusted").IsNull() }, "Without trusted = true, Bottlerocket does not trust this bundle."},
}

func (b *builder) checkIdle() {
	entries := b.Set.Under(name)
	for _, rule := range idleRules {
		pattern := strings.Split(rule.path, "/")
		for _, e := range entries {
			if at(e.Key[1:], pattern...) && rule.holds(b, e) {
				e.Report(b.Problems, cmp.Or(idleChecks[rule.path], problem.Check(problem.Lost)), "%s", rule.why)
			}
		}
	}
}

// unless holds where another key is certain not to have a value.
func unless(path, want string) func(*builder, *setting.Entry) bool {
	return func(b *builder, _ *setting.Entry) bool {
		v := b.valueOf(strings.Split(path, "/")...)
		return !v.IsUnknown() && v.Text != want
	}
}

func from(first string) func(*builder, *setting.Entry) bool {
	return func(b *builder, _ *setting.Entry) bool { return !b.release.before(first) }
}

func neverReboots(b *builder, e *setting.Entry) bool {
	asksForReboot := func(command *setting.Entry) bool {
		return command.Leaf() == "commands" && slices.ContainsFunc(command.Value.Items, func(words value.Value) bool { return slices.Contains(words.Texts(), "reboot") })
	}
	commands := keyOf("bootstrap-commands")
	mayReboot := b.Set.MaySetUnder(commands...) || slices.ContainsFunc(b.Set.Under(commands...), asksForReboot)
	return !mayReboot && unless("boot/reboot-to-reconcile", "true")(b, e)
}

func signalsNoStack(b *builder, e *setting.Entry) bool {
	return e.Value.IsTrue() && (b.beside(e, "stack-name").IsNull() || b.beside(e, "logical-resource-id").IsNull())
}

func onContainerd1(b *builder, _ *setting.Entry) bool {
	return containerd.ReadRelease(b.Config.Get("runtime", "containerd_version")).Major == 1
}

// False is containerd 1's own default.
func losesFalse(b *builder, e *setting.Entry) bool { return e.Value.IsFalse() && !onContainerd1(b, e) }

func autoloadsBlocked(b *builder, e *setting.Entry) bool {
	allowed := b.beside(e, "allowed")
	return e.Value.IsTrue() && (allowed.IsNull() || allowed.IsFalse())
}

func staticPodsAreOff(b *builder, e *setting.Entry) bool {
	return e.Value.IsTrue() && value.Equal(b.Set.Value(kubelet.StaticPodPath.Key()...), value.Str(""))
}

// optionMinors has the Kubernetes versions whose template prints a policy option, where the kubelet takes it in
// others too (kubernetes-*/kubelet-config). Those of 1.36 and 1.37 have no topology options.
var optionMinors = map[string]struct{ first, last int }{
	"distribute-cpus-across-numa": {34, math.MaxInt},
	"max-allowable-numa-nodes":    {35, 35},
	"prefer-closest-numa-nodes":   {32, 35},
}

// lastTemplate is the newest Kubernetes version whose template is known.
const lastTemplate = 37

// checkIdleField reports a kubelet field whose key the template leaves out.
func (l *lowered) checkIdleField(e *setting.Entry) {
	version := l.Kubelet.Version
	switch kubelet.FieldOf(e) {
	case kubelet.CPUManagerPolicyOptions, kubelet.TopologyManagerPolicyOptions:
		minors, isListed := optionMinors[e.Leaf()]
		isDropped := minors.last < version.Minor && version.Minor <= lastTemplate
		isLeftOut := version.Minor < minors.first || isDropped
		if isListed && isLeftOut && e.Value.Text != "false" {
			e.Report(l.Problems, problem.Lost, "Bottlerocket takes %s, but its variants for Kubernetes %s do not pass it to the kubelet.", e.Leaf(), version)
		}
	case kubelet.ServerTLSBootstrap:
		if e.Value.IsTrue() && l.valueOf("kubernetes", "server-certificate").Text != "" {
			e.Report(l.Problems, problem.Lost.With(l.Set.Get(name, "kubernetes", "server-certificate").Origin()), "With server-certificate set, the kubelet serves that and asks for no other. Remove one of them.")
		}
	}
}
