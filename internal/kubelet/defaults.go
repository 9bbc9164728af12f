package kubelet

import (
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// replacedZeros has the defaults that a config file's zero does not switch off (pkg/kubelet/apis/config/v1beta1/defaults.go).
var replacedZeros = Values{
	Address:                                   value.Str("0.0.0.0"),
	AuthenticationWebhookCacheTTL:             value.Str("2m"),
	AuthorizationMode:                         value.Str("Webhook"),
	AuthorizationWebhookCacheAuthorizedTTL:    value.Str("5m"),
	AuthorizationWebhookCacheUnauthorizedTTL:  value.Str("30s"),
	CgroupDriver:                              value.Str("cgroupfs"),
	ConfigMapAndSecretChangeDetectionStrategy: value.Str("Watch"),
	ContainerLogMaxSize:                       value.Str("10Mi"),
	ContainerRuntimeEndpoint:                  value.Str("unix:///run/containerd/containerd.sock"),
	ContentType:                               value.Str("application/vnd.kubernetes.protobuf"),
	CPUManagerPolicy:                          value.Str("none"),
	CPUManagerReconcilePeriod:                 value.Str("10s"),
	EventBurst:                                value.Int(100),
	EvictionPressureTransitionPeriod:          value.Str("5m"),
	FileCheckFrequency:                        value.Str("20s"),
	HairpinMode:                               value.Str("promiscuous-bridge"),
	HealthzBindAddress:                        value.Str("127.0.0.1"),
	HttpCheckFrequency:                        value.Str("20s"),
	ImageMinimumGCAge:                         value.Str("2m"),
	KubeAPIBurst:                              value.Int(100),
	LoggingFlushFrequency:                     value.Str("5s"),
	LoggingFormat:                             value.Str("text"),
	MaxOpenFiles:                              value.Int(1000000),
	MaxPods:                                   value.Int(110),
	MemoryManagerPolicy:                       value.Str("None"),
	NodeLeaseDurationSeconds:                  value.Int(40),
	NodeStatusReportFrequency:                 value.Str("5m"),
	NodeStatusUpdateFrequency:                 value.Str("10s"),
	PodLogsDir:                                value.Str("/var/log/pods"),
	Port:                                      value.Int(10250),
	RegistryBurst:                             value.Int(10),
	RuntimeRequestTimeout:                     value.Str("2m"),
	StreamingConnectionIdleTimeout:            value.Str("4h"),
	SyncFrequency:                             value.Str("1m"),
	TopologyManagerPolicy:                     value.Str("none"),
	TopologyManagerScope:                      value.Str("container"),
	VolumePluginDir:                           value.Str("/usr/libexec/kubernetes/kubelet-plugins/volume/exec/"),
	VolumeStatsAggPeriod:                      value.Str("1m"),
}

// otherDefaults has the rest of that file's defaults that are not zero.
var otherDefaults = Values{
	AuthenticationWebhookEnabled: value.Boolean(true),
	CgroupsPerQOS:                value.Boolean(true),
	ContainerLogMaxFiles:         value.Int(5),
	ContainerLogMaxWorkers:       value.Int(1),
	ContainerLogMonitorInterval:  value.Str("10s"),
	CPUCFSQuota:                  value.Boolean(true),
	CPUCFSQuotaPeriod:            value.Str("100ms"),
	EnableControllerAttachDetach: value.Boolean(true),
	EnableDebugFlagsHandler:      value.Boolean(true),
	EnableDebuggingHandlers:      value.Boolean(true),
	EnableProfilingHandler:       value.Boolean(true),
	EnableServer:                 value.Boolean(true),
	EnableSystemLogHandler:       value.Boolean(true),
	EnforceNodeAllocatable:       value.Strings("pods"),
	EventRecordQPS:               value.Int(50),
	EvictionHard: value.StringMap(map[string]string{
		"memory.available":   "100Mi",
		"nodefs.available":   "10%",
		"nodefs.inodesFree":  "5%",
		"imagefs.available":  "15%",
		"imagefs.inodesFree": "5%",
	}),
	FailSwapOn:                    value.Boolean(true),
	HealthzPort:                   value.Int(10248),
	ImageGCHighThresholdPercent:   value.Int(85),
	ImageGCLowThresholdPercent:    value.Int(80),
	IptablesDropBit:               value.Int(15),
	IptablesMasqueradeBit:         value.Int(14),
	KubeAPIQPS:                    value.Int(50),
	LocalStorageCapacityIsolation: value.Boolean(true),
	MakeIPTablesUtilChains:        value.Boolean(true),
	MemoryThrottlingFactor:        value.Float(0.9),
	NodeStatusMaxImages:           value.Int(50),
	OOMScoreAdj:                   value.Int(-999),
	PodPidsLimit:                  value.Int(-1),
	RegisterNode:                  value.Boolean(true),
	RegistryPullQPS:               value.Int(5),
	ResolvConf:                    value.Str("/etc/resolv.conf"),
}

// usefulZeros are the replaced zeros that mean something, so they are passed as flags, which keep them.
var usefulZeros = []*Field{
	MaxPods, StreamingConnectionIdleTimeout, ImageMinimumGCAge, EvictionPressureTransitionPeriod,
	AuthenticationWebhookCacheTTL, AuthorizationWebhookCacheAuthorizedTTL, AuthorizationWebhookCacheUnauthorizedTTL,
}

// gatedDefaults are filled in only while a gate is on.
var gatedDefaults = []struct {
	field      *Field
	gate, text string
}{
	{CrashLoopBackOffMaxContainerRestartPeriod, "KubeletCrashLoopBackOffMax", "5m"},
	{ImagePullCredentialsVerificationPolicy, "KubeletEnsureSecretPulledImages", "NeverVerifyPreloadedImages"},
}

// Default is the default that upstream has long had for the field. It is null where that is the zero.
func (f *Field) Default() value.Value { return replacedZeros[f].Or(otherDefaults[f]) }

// DefaultIn is the default in one version.
func (f *Field) DefaultIn(version Version) value.Value {
	for _, d := range gatedDefaults {
		if d.field == f && GateIn(d.gate, version).IsOn() {
			return value.Str(d.text)
		}
	}
	switch {
	case f == MemoryReservationPolicy && version.Minor >= f.Since:
		return value.Str("None")
	case (f == ClientCertificateKeyAlgorithm || f == ServerCertificateKeyAlgorithm) && version.Minor >= f.Since:
		return value.Str(usualKeyAlgorithm)
	case f == FailCgroupV1 && version.Minor >= RefusesCgroupV1:
		return value.Boolean(true)
	case f == MemoryThrottlingFactor && version.Minor >= memoryQoSByDefault:
		return value.Value{}
	case f == EvictionHard && version.Minor < imagefsInodesDefault:
		thresholds := f.Default().Clone()
		delete(thresholds.Fields, "imagefs.inodesFree")
		return thresholds
	}
	return f.Default()
}

// IsZero reports whether v is the zero of the field's type.
func (f *Field) IsZero(v value.Value) bool {
	if f.Type == "duration" {
		d, err := time.ParseDuration(v.Text)
		return err == nil && d == 0
	}
	switch v.Kind {
	case value.String:
		return v.Text == ""
	case value.Number:
		return v.Text == "0"
	default:
		return v.IsFalse() || v.IsEmpty()
	}
}

// replaces reports whether the kubelet would take v in a config file as unset.
func (f *Field) replaces(v value.Value) bool { return replacedZeros[f].IsKnown() && f.IsZero(v) }

// RequiredSysctls are the values that the kubelet insists on (setupKernelTunables, pkg/kubelet/cm/container_manager_linux.go).
var RequiredSysctls = map[string]string{
	"vm.overcommit_memory":      "1",
	"vm.panic_on_oom":           "0",
	"kernel.panic":              "10",
	"kernel.panic_on_oops":      "1",
	"kernel.keys.root_maxkeys":  "1000000",
	"kernel.keys.root_maxbytes": "25000000",
}
