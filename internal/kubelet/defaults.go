package kubelet

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Profile is what a target does to the kubelet before any user's setting, and how it can pass settings on.
type Profile struct {
	// Base is the target's own configuration, over upstream's defaults. A value that depends on the
	// instance type is unknown.
	Base value.Value
	// Managed has, by field path or "--flag", the reason why the setting must be left alone.
	Managed map[string]string
	// NoConfig and NoFlags mark a target that lacks that way to the kubelet.
	NoConfig, NoFlags bool
	// FlagsFirst marks a target that overwrites parts of the config file.
	FlagsFirst bool
	// MainFile marks a target that patches the main file, where a partial evictionHard drops the
	// other signals and an empty list is lost.
	MainFile bool
	// DropIn marks a target that puts the config into --config-dir.
	DropIn bool
	// ReservesByInstance marks a target whose reserved memory ignores the user's pod limit.
	ReservesByInstance bool
	Windows, CgroupV1  bool
}

// Table builds a tree from pairs of a dotted path and a value. "true", "17" and "[a,b]" have their
// types, "?" is unknown, and a map's key follows its field after a space.
func Table(pairs ...string) value.Value {
	tree := value.MapOf(nil)
	for pair := range slices.Chunk(pairs, 2) {
		path, key, inMap := strings.Cut(pair[0], " ")
		keys, v := strings.Split(path, "."), value.Str(pair[1])
		if inMap {
			keys = append(keys, key)
		}
		switch text := pair[1]; {
		case text == "?":
			v = value.UnknownValue
		case text == "true" || text == "false":
			v = v.Convert(value.Bool)
		case strings.HasPrefix(text, "["):
			v = value.Strings(strings.FieldsFunc(text[1:len(text)-1], func(r rune) bool { return r == ',' })...)
		case !inMap && json.Valid([]byte(text)):
			v = v.Convert(value.Number)
		}
		tree.Put(v, keys...)
	}
	return tree
}

// replacedZeros has the defaults that a config file's zero does not switch off.
var replacedZeros = Table(
	"address", "0.0.0.0", "authentication.webhook.cacheTTL", "2m", "authorization.mode", "Webhook",
	"authorization.webhook.cacheAuthorizedTTL", "5m", "authorization.webhook.cacheUnauthorizedTTL", "30s",
	"cgroupDriver", "cgroupfs", "configMapAndSecretChangeDetectionStrategy", "Watch", "containerLogMaxSize", "10Mi",
	"containerRuntimeEndpoint", "unix:///run/containerd/containerd.sock", "contentType", "application/vnd.kubernetes.protobuf",
	"cpuManagerPolicy", "none", "cpuManagerReconcilePeriod", "10s", "eventBurst", "100", "evictionPressureTransitionPeriod", "5m",
	"fileCheckFrequency", "20s", "hairpinMode", "promiscuous-bridge", "healthzBindAddress", "127.0.0.1", "httpCheckFrequency", "20s",
	"imageMinimumGCAge", "2m", "kubeAPIBurst", "100", "logging.flushFrequency", "5s", "logging.format", "text",
	"maxOpenFiles", "1000000", "maxPods", "110", "memoryManagerPolicy", "None", "nodeLeaseDurationSeconds", "40",
	"nodeStatusReportFrequency", "5m", "nodeStatusUpdateFrequency", "10s", "podLogsDir", "/var/log/pods", "port", "10250",
	"registryBurst", "10", "runtimeRequestTimeout", "2m", "streamingConnectionIdleTimeout", "4h", "syncFrequency", "1m",
	"topologyManagerPolicy", "none", "topologyManagerScope", "container",
	"volumePluginDir", "/usr/libexec/kubernetes/kubelet-plugins/volume/exec/", "volumeStatsAggPeriod", "1m",
)

// otherDefaults has the rest of the defaults that are not zero.
var otherDefaults = Table(
	"authentication.webhook.enabled", "true", "cgroupsPerQOS", "true", "containerLogMaxFiles", "5", "containerLogMaxWorkers", "1",
	"containerLogMonitorInterval", "10s", "cpuCFSQuota", "true", "cpuCFSQuotaPeriod", "100ms", "enableControllerAttachDetach", "true",
	"enableDebugFlagsHandler", "true", "enableDebuggingHandlers", "true", "enableProfilingHandler", "true", "enableServer", "true",
	"enableSystemLogHandler", "true", "enforceNodeAllocatable", "[pods]", "eventRecordQPS", "50",
	"evictionHard memory.available", "100Mi", "evictionHard nodefs.available", "10%", "evictionHard nodefs.inodesFree", "5%",
	"evictionHard imagefs.available", "15%", "evictionHard imagefs.inodesFree", "5%",
	"failSwapOn", "true", "healthzPort", "10248", "imageGCHighThresholdPercent", "85", "imageGCLowThresholdPercent", "80",
	"iptablesDropBit", "15", "iptablesMasqueradeBit", "14", "kubeAPIQPS", "50", "localStorageCapacityIsolation", "true",
	"makeIPTablesUtilChains", "true", "memoryThrottlingFactor", "0.9", "nodeStatusMaxImages", "50", "oomScoreAdj", "-999",
	"podPidsLimit", "-1", "registerNode", "true", "registryPullQPS", "5", "resolvConf", "/etc/resolv.conf",
)

// usefulZeros are the replaced zeros that mean something, so they are passed as flags, which keep them.
var usefulZeros = []string{
	"maxPods", "streamingConnectionIdleTimeout", "imageMinimumGCAge", "evictionPressureTransitionPeriod",
	"authentication.webhook.cacheTTL", "authorization.webhook.cacheAuthorizedTTL", "authorization.webhook.cacheUnauthorizedTTL",
}

// Default is upstream's default for the field in one version. It is null where that is the zero.
func (f *Field) Default(minor int) value.Value {
	v := replacedZeros.Get(f.key[1:]...).Or(otherDefaults.Get(f.key[1:]...))
	if f.Path == "evictionHard" && minor == 29 {
		v = v.Clone()
		delete(v.Fields, "imagefs.inodesFree")
	}
	return v
}

// IsZero reports whether v is the zero of the field's type.
func (f *Field) IsZero(v value.Value) bool {
	if f.Type == "duration" {
		d, err := time.ParseDuration(v.Text)
		return err == nil && d == 0
	}
	return v.Kind == value.String && v.Text == "" || v.Kind == value.Number && v.Text == "0" || v.IsFalse() || v.IsEmpty()
}

// replaces reports whether the kubelet would take v in a config file as unset.
func (f *Field) replaces(v value.Value) bool {
	return f.IsZero(v) && replacedZeros.Get(f.key[1:]...).MayBeSet()
}

// samples are valid values for the fields that the sample of their type does not suit.
var samples = func() map[string]value.Value {
	table := Table(
		"address", "192.0.2.17", "allowedUnsafeSysctls", "[net.core.somaxconn]", "authorization.mode", "AlwaysAllow", "cgroupDriver", "systemd",
		"clusterDNS", "[192.0.2.53]", "clusterDomain", "example.test", "configMapAndSecretChangeDetectionStrategy", "Cache",
		"containerLogMaxSize", "17Mi", "containerRuntimeEndpoint", "unix:///run/sample.sock", "contentType", "application/json",
		"cpuCFSQuotaPeriod", "100ms", "cpuManagerPolicy", "static", "cpuManagerPolicyOptions full-pcpus-only", "?",
		"defaultPodSysctls net.core.somaxconn", "1717", "enforceNodeAllocatable", "[none]", "evictionHard memory.available", "317Mi",
		"evictionMinimumReclaim nodefs.available", "1Gi", "evictionSoft memory.available", "717Mi",
		"evictionSoftGracePeriod memory.available", "170s", "featureGates MemoryQoS", "true", "hairpinMode", "none",
		"healthzBindAddress", "192.0.2.17", "healthzPort", "11248", "imageGCHighThresholdPercent", "91",
		"imagePullCredentialsVerificationPolicy", "AlwaysVerify", "imageServiceEndpoint", "unix:///run/sample.sock",
		"imageMaximumGCAge", "17h", "kubeReserved memory", "717Mi", "logging.format", "json", "logging.verbosity", "4",
		"logging.vmodule.filePattern", "kubelet*", "memoryManagerPolicy", "None", "memoryReservationPolicy", "None",
		"memorySwap.swapBehavior", "NoSwap", "memoryThrottlingFactor", "0.7", "podCIDR", "10.17.0.0/24", "port", "11250",
		"preloadedImagesVerificationAllowlist", "[registry.test/app]", "providerID", "aws:///sample", "qosReserved memory", "17%",
		"readOnlyPort", "11255", "registerWithTaints.effect", "NoSchedule", "registerWithTaints.key", "sample", "registerWithTaints.value", "yes",
		"reservedMemory.limits memory", "817Mi", "reservedMemory.numaNode", "0", "reservedSystemCPUs", "0-1", "shutdownGracePeriodCriticalPods", "17s",
		"showHiddenMetricsForVersion", "1.33", "staticPodURL", "https://pods.test/", "systemReserved memory", "117Mi",
		"tlsCipherSuites", "[TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]", "tlsMinVersion", "VersionTLS12", "topologyManagerPolicy", "best-effort",
		"topologyManagerPolicyOptions prefer-closest-numa-nodes", "?", "topologyManagerScope", "pod", "tracing.endpoint", "localhost:4317",
		"userNamespaces.idsPerPod", "131072",
	)
	byPath := map[string]value.Value{}
	for path, f := range fieldsByPath {
		v := table.Get(f.key[1:]...)
		for k := range v.Fields {
			if v.Fields[k].IsUnknown() { // an option, whose value is a boolean in a string
				v.Fields[k] = value.Str("true")
			}
		}
		if v.MayBeSet() {
			byPath[path] = v
		}
	}
	return byPath
}()
