package bottlerocket

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// template has what the kubelet's config sets and no key changes (bottlerocket-core-kit, packages/kubernetes-*/kubelet-config).
var template = kubelet.Values{
	kubelet.AuthenticationX509ClientCAFile: value.Str("/etc/kubernetes/pki/ca.crt"),
	kubelet.CgroupDriver:                   value.Str("systemd"),
	kubelet.CgroupRoot:                     value.Str("/"),
	kubelet.FailSwapOn:                     value.Boolean(false),
	kubelet.HairpinMode:                    value.Str("hairpin-veth"),
	kubelet.ProtectKernelDefaults:          value.Boolean(true),
	kubelet.ResolvConf:                     value.Str("/run/netdog/resolv.conf"),
	kubelet.RuntimeRequestTimeout:          value.Str("15m"),
	kubelet.SerializeImagePulls:            value.Boolean(false),
	kubelet.VolumePluginDir:                value.Str("/var/lib/kubelet/plugins/volume/exec"),
	kubelet.TLSCipherSuites:                value.Strings(eks.Ciphers...),
}

// unsetMeans has the fields that the kubelet, when they are unset, takes as something other than their zero.
// Null stands for one that no value leaves as it is.
var unsetMeans = kubelet.Values{
	kubelet.CrashLoopBackOffMaxContainerRestartPeriod: value.Str("5m"),
	kubelet.ImagePullCredentialsVerificationPolicy:    value.Str("NeverVerifyPreloadedImages"),
	kubelet.TLSMinVersion:                             value.Str("VersionTLS12"),
	kubelet.TracingEndpoint:                           {},
	kubelet.TracingSamplingRatePerMillion:             {},
}

// varying are the fixed fields whose value depends on the version or on other settings, each with its usual value.
var varying = kubelet.Values{
	kubelet.FeatureGates:         eks.OldestGates,
	kubelet.KubeReservedCgroup:   value.Str("/runtime"),
	kubelet.SystemReservedCgroup: value.Str("/system"),
}

// fixed has the node's value of each field that has no key. A request for the same value passes.
var fixed = func() kubelet.Values {
	all := kubelet.Values{}
	for _, f := range kubelet.Root.Leaves() {
		all[f] = f.Default().Or(zeroOf(f))
	}
	all = all.With(unsetMeans, template, varying)
	for _, f := range fields {
		delete(all, f)
	}
	maps.DeleteFunc(all, func(_ *kubelet.Field, v value.Value) bool { return v.IsNull() })
	return all
}()

func zeroOf(f *kubelet.Field) value.Value {
	outer, inner, _ := strings.Cut(f.Type, ":")
	switch {
	case inner == "struct": // a list of no blocks is not set
		return value.Value{}
	case outer == "list":
		return value.ListOf()
	case outer == "map":
		return value.MapOf(nil)
	case outer == "bool":
		return value.Boolean(false)
	case outer == "string":
		return value.Str("")
	case outer == "duration":
		return value.Str("0s")
	case outer == "quantity":
		return value.Str("0")
	}
	return value.Int(0)
}

func kubeletDefaults(version kubelet.Version) kubelet.Values {
	return profile.Base.With(template, eks.GatesIn(version), kubelet.Values{
		kubelet.FailCgroupV1:       fixed[kubelet.FailCgroupV1],
		kubelet.KubeReservedCgroup: varying[kubelet.KubeReservedCgroup],
		kubelet.StaticPodPath:      value.Str(staticPodPath),
	})
}

// standaloneChanges are the fixed fields that the template sets otherwise in standalone mode.
var standaloneChanges = []*kubelet.Field{
	kubelet.Address, kubelet.AuthenticationAnonymousEnabled, kubelet.AuthenticationWebhookEnabled, kubelet.AuthenticationX509ClientCAFile, kubelet.AuthorizationMode,
}

// fixedFlags is the kubelet's command line (packages/kubernetes-*/kubelet-exec-start-conf), less what has a field or a key.
var fixedFlags = map[string]string{ //nolint:gosec // paths, not credentials
	"cert-dir":                         "/var/lib/kubelet/pki",
	"image-credential-provider-config": "/etc/kubernetes/kubelet/credential-provider-config.yaml",
	"root-dir":                         "/var/lib/kubelet",
	"runtime-cgroups":                  "/runtime.slice/containerd.service",
}

// flagKeys has the key under settings.kubernetes that stands for a flag.
var flagKeys = map[string]string{ //nolint:gosec // names, not credentials
	"bootstrap-kubeconfig":              "bootstrap-token",
	"cloud-provider":                    "cloud-provider",
	"hostname-override":                 "hostname-override",
	"image-credential-provider-bin-dir": "credential-providers",
	"image-credential-provider-config":  "credential-providers",
	"node-ip":                           "node-ip",
}

// checkFixed judges a field for which the support table cannot hold the node's value.
func (l *lowered) checkFixed(e *setting.Entry) {
	f := kubelet.FieldOf(e)
	if slices.Contains(standaloneChanges, f) && l.isStandalone() {
		e.Report(l.Problems, problem.Overwritten, "In standalone mode the kubelet listens on 127.0.0.1 and admits anyone there. Remove this, or standalone-mode.")
	}
	switch f {
	case kubelet.FeatureGates:
		l.checkGate(e)
	case kubelet.KubeReservedCgroup, kubelet.SystemReservedCgroup:
		has := l.reservedCgroup(f)
		if has.IsKnown() && has.Text != e.Value.Text {
			e.Report(l.Problems, problem.Unsupported, "Bottlerocket has no key for this, and with these settings it is %s. It follows the reservations, and reserved_system_cpus removes it. Remove it.", has.JSON())
		}
	}
}

func (l *lowered) reservedCgroup(f *kubelet.Field) value.Value {
	cpus, reserved := l.kubelet.Value(kubelet.ReservedSystemCPUs), l.kubelet.Value(kubelet.SystemReserved)
	switch {
	case cpus.IsUnknown():
		return value.UnknownValue
	case cpus.Text != "":
		return value.Str("")
	case f == kubelet.KubeReservedCgroup:
		return varying[f]
	case reserved.IsUnknown():
		return value.UnknownValue
	case reserved.IsEmpty():
		return value.Str("")
	}
	return varying[f]
}

func (l *lowered) checkGate(e *setting.Entry) {
	if e.Value.Kind == value.Bool && !value.Equal(e.Value, l.gate(e.Leaf())) {
		e.Report(l.Problems, problem.Unsupported, "Bottlerocket has no key for feature gates, and takes only the value that a gate has there anyway. Remove it, or use AL2023.")
	}
}

// gate is a feature gate's value on the node, or null if that is not known.
func (l *lowered) gate(gate string) value.Value {
	version := l.Kubelet.Version
	if first, inTemplate := eks.Gates[gate]; inTemplate && version.Minor >= first {
		return value.Boolean(true)
	}
	// A gate that is gone left its feature as it last was.
	span, known := kubelet.Gates().Span(gate)
	isOn := kubelet.GateIn(gate, kubelet.Version{Minor: min(version.Minor, span.Last)}).IsOn()
	mayBeOnSince := !isOn && version.IsNewer()
	if !known || mayBeOnSince {
		return value.Value{}
	}
	return value.Boolean(isOn)
}

func (l *lowered) checkFlag(e *setting.Entry) {
	flag := e.Leaf()
	has, isFixed := fixedFlags[flag]
	if flag == "cloud-provider" {
		provider := l.valueOf("kubernetes", flag).Or(value.Str("external"))
		if provider.IsUnknown() {
			return
		}
		has, isFixed = provider.Text, true
	}
	mayMatchImage := isFixed && (e.Value.IsUnknown() || e.Value.Text == has)
	if mayMatchImage {
		return
	}
	switch {
	case flagKeys[flag] != "":
		e.Report(l.Problems, problem.Unsupported, "Bottlerocket takes no kubelet flags of its own. In place of --%s, set kubernetes.%s in bottlerocket.settings.", flag, flagKeys[flag])
	default:
		e.Report(l.Problems, problem.Unsupported, "Bottlerocket takes no kubelet flags of its own, and has no key for --%s. Remove it, or use AL2023.", problem.Clip(flag))
	}
}

// isDefaultBeforeKey reports whether a field asks for what the node has anyway, on a release that lacks its key.
func (b *builder) isDefaultBeforeKey(e *setting.Entry) bool {
	own := kubelet.FieldOf(e)
	for key, f := range fields {
		if f != own || f.IsMap() {
			continue
		}
		has := profile.Base[f].Or(f.Default()).Or(zeroOf(f))
		if f == kubelet.StaticPodPath {
			has = value.Str(staticPodPath)
		}
		return b.lacksKey("kubernetes", key) && f.Same(e.Value, has)
	}
	return false
}

func (b *builder) isDefaultSnapshotterBeforeKey(key string, v value.Value) bool {
	return key == "snapshotter" && v.Text == "overlayfs" && b.lacksKey("container-runtime", key)
}

func (b *builder) lacksKey(keys ...string) bool {
	cells := settingsShape().Find(keys...).Cells
	return len(cells) > 0 && b.release.before(cells[0])
}
