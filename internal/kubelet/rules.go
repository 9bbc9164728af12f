package kubelet

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const (
	second  = int64(time.Second)
	noLimit = math.MaxInt64
)

// rules follows pkg/kubelet/apis/config/validation/validation.go, and the code that later reads each field.
var rules = map[*Field]rule{
	Address:                        anIP,
	AllowedUnsafeSysctls:           each(described(podSysctls, isNamespacedSysctl)),
	AuthenticationX509ClientCAFile: aPath,
	AuthorizationMode:              oneOf("AlwaysAllow", "Webhook"),
	CgroupDriver:                   oneOf("systemd", "cgroupfs"),
	ClientCertificateKeyAlgorithm:  aKeyAlgorithm,
	ClusterDNS:                     each(anIP),
	ClusterDomain:                  described("a DNS name", isDomain),
	ConfigMapAndSecretChangeDetectionStrategy: oneOf("Get", "Cache", "Watch"),
	ContainerLogMaxFiles:                      between(2, noLimit),
	ContainerLogMaxSize:                       described("a whole quantity such as `10Mi`", isLogSize),
	ContainerLogMaxWorkers:                    between(1, noLimit),
	ContainerLogMonitorInterval:               between(3*second, noLimit),
	ContainerRuntimeEndpoint:                  aSocket,
	ContentType:                               oneOf("application/vnd.kubernetes.protobuf", "application/json"),
	CPUCFSQuotaPeriod:                         between(int64(time.Millisecond), second),
	CPUManagerPolicy:                          oneOf("none", "static"),
	CPUManagerPolicyOptions:                   keyed(optionsOf(cpuOptions), checkCPUOption),
	CPUManagerReconcilePeriod:                 between(1, noLimit),
	CrashLoopBackOffMaxContainerRestartPeriod: between(second, 300*second),
	DefaultPodSysctls:                         described("as keys, "+podSysctls, checkPodSysctl),
	EnforceNodeAllocatable:                    {checkEnforcement, enforced.takes},
	EventBurst:                                notNegative,
	EventRecordQPS:                            notNegative,
	EvictionHard:                              keyed(always(signals...), checkThreshold),
	EvictionMinimumReclaim:                    keyed(always(signals...), checkReclaim),
	EvictionSoft:                              keyed(always(signals...), checkThreshold),
	EvictionSoftGracePeriod:                   keyed(always(signals...), checkGracePeriod),
	FeatureGates:                              described("", checkGate),
	FileCheckFrequency:                        between(1, noLimit),
	HairpinMode:                               oneOf("promiscuous-bridge", "hairpin-veth", "none"),
	HealthzBindAddress:                        anIP,
	HealthzPort:                               between(0, 65535),
	HttpCheckFrequency:                        between(1, noLimit),
	ImageGCHighThresholdPercent:               between(0, 100),
	ImageGCLowThresholdPercent:                between(0, 100),
	ImagePullCredentialsVerificationPolicy:    {checkPullPolicy, pullPolicy.takes},
	ImageServiceEndpoint:                      aSocket,
	IptablesDropBit:                           between(0, 31),
	IptablesMasqueradeBit:                     between(0, 31),
	KubeAPIBurst:                              notNegative,
	KubeAPIQPS:                                notNegative,
	KubeReserved:                              keyed(reservable, checkReserved),
	LoggingFlushFrequency:                     between(1, noLimit),
	LoggingFormat:                             oneOf("text", "json"),
	LoggingVerbosity:                          between(0, math.MaxInt32),
	LoggingVmodule:                            each(described("", isVModule)),
	MaxOpenFiles:                              between(1, noLimit),
	MaxParallelImagePulls:                     between(1, noLimit),
	MaxPods:                                   notNegative,
	MemoryManagerPolicy:                       {checkMemoryPolicy, memoryPolicy.takes},
	MemoryReservationPolicy:                   oneOfIn(reservationPolicies),
	MemorySwapSwapBehavior:                    oneOfIn(swapBehaviors),
	MemoryThrottlingFactor:                    described("more than 0, and at most 1", isFraction),
	NodeLeaseDurationSeconds:                  between(1, noLimit),
	NodeStatusMaxImages:                       between(-1, noLimit),
	NodeStatusUpdateFrequency:                 between(1, noLimit),
	OOMScoreAdj:                               between(-1000, 1000),
	PodCIDR:                                   described("a range such as `10.244.0.0/24`, or several with commas between them", isCIDRs),
	PodLogsDir:                                described("an absolute ASCII path with no trailing slash", isLogDir),
	PodPidsLimit:                              between(-1, noLimit),
	PodsPerCore:                               notNegative,
	Port:                                      between(1, 65535),
	PreloadedImagesVerificationAllowlist:      each(described("an image's name without a tag, or a prefix that ends in `/*`", isImagePattern)),
	QOSReserved:                               keyed(always("memory"), checkQOSReserved),
	ReadOnlyPort:                              between(0, 65535),
	RegistryBurst:                             notNegative,
	RegistryPullQPS:                           notNegative,
	ReservedMemory:                            described("", checkReservedMemory),
	ReservedSystemCPUs:                        described("a list of CPUs such as `0-1,4`", isCPUSet),
	ResolvConf:                                aPath,
	RuntimeRequestTimeout:                     between(1, noLimit),
	ServerCertificateKeyAlgorithm:             aKeyAlgorithm,
	ShowHiddenMetricsForVersion:               described("the minor version before the node's own, such as `1.33` on 1.34", isPreviousMinor),
	ShutdownGracePeriod:                       aShutdownPeriod,
	ShutdownGracePeriodCriticalPods:           aShutdownPeriod,
	StaticPodPath:                             aPath,
	StaticPodURL:                              described("an http or https URL", isURL),
	SyncFrequency:                             between(1, noLimit),
	SystemReserved:                            keyed(reservable, checkReserved),
	TLSCertFile:                               aPath,
	TLSCipherSuites:                           each(described("one of Go's names, such as `TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256`", isCipher)),
	TLSCurvePreferences:                       described("as items, any of "+strings.ReplaceAll(strings.Trim(fmt.Sprint(curves), "[]"), " ", ", "), checkCurves),
	TLSMinVersion:                             oneOf("", "VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"),
	TLSPrivateKeyFile:                         aPath,
	TopologyManagerPolicy:                     oneOf("none", "best-effort", "restricted", "single-numa-node"),
	TopologyManagerPolicyOptions:              keyed(optionsOf(topologyOptions), checkTopologyOption),
	TopologyManagerScope:                      oneOf("container", "pod"),
	TracingEndpoint:                           described("a host and port, without `http://`", isTracingEndpoint),
	TracingSamplingRatePerMillion:             between(0, 1000000),
	UserNamespacesIdsPerPod:                   described("a multiple of 65536, below 2^32", isIDCount),
	VolumePluginDir:                           aPath,
}

const podSysctls = "the name of a sysctl that a pod has of its own, such as `net.core.somaxconn`"

// The rules that several fields or checks share.
var (
	anIP            = described("an IP address", isIP)
	aPath           = described("an absolute path", isPath)
	aSocket         = described("a socket such as `unix:///run/containerd/containerd.sock`", isSocket)
	aShutdownPeriod = described("`0s`, or at least `1s`", zeroOrSeconds)
	pullPolicy      = oneOf("", "NeverVerify", "NeverVerifyPreloadedImages", "NeverVerifyAllowlistedImages", "AlwaysVerify")
	memoryPolicy    = oneOf("None", "Static")
	enforced        = each(oneOfIn(enforcements))
	notNegative     = between(0, noLimit)
)

// rule is what the field's values must meet. A duration without a row may not be negative.
func (f *Field) rule() (r rule, has bool) {
	r, has = rules[f]
	if !has && f.Type == "duration" && f != VolumeStatsAggPeriod { // there a negative period switches the statistics off
		return notNegative, true
	}
	return r, has
}

// CheckRules judges the merged settings over the target's defaults.
func (k *Lowered) CheckRules() {
	c := &checker{k}
	given := k.Set.Under(Fields)
	for _, e := range given {
		c.checkEntry(e)
	}
	if len(given) > 0 {
		for _, check := range combinations {
			check(c)
		}
	}
	c.checkEmptyMaps()
	c.checkPartialMaps()
	c.checkFlags()
	k.checkLabels()
}

func (c *checker) checkEntry(e *setting.Entry) {
	f := FieldOf(e)
	if f == nil {
		return
	}
	if isWholeMap := f.IsMap() && len(e.Key) == len(f.key); isWholeMap {
		return
	}
	it := item{Value: e.Value, field: f, entry: e}
	want := kindOf(f.Type)
	if f.IsMap() {
		it.key, want = e.Leaf(), kindOf(strings.TrimPrefix(f.Type, "map:"))
	}
	c.checkManaged(e, f)
	// A map's key can be judged even if a script works out its value.
	isJudged := it.Kind == want || (f.IsMap() && it.IsUnknown())
	if !isJudged {
		return
	}
	if c.losesZero(f, e) {
		c.report(problem.LostZero, it, "The kubelet takes %s as unset, and runs with %s. Remove the setting, or give another value.", it, f.DefaultIn(c.Version).Show())
		return
	}
	if zeroMayBeLost := !f.IsMap() && c.get(f).IsUnknown(); zeroMayBeLost {
		return
	}
	switch check, hasRule := f.rule(); {
	case c.losesFromFile(f, e) && !it.IsFalse():
		c.report(problem.LostZero, it, "This kubelet loses %s from its config file. Give it as --%s.", it, f.Flag.Name)
	case hasRule:
		check.judge(c, it)
	}
}

func (c *checker) checkEmptyMaps() {
	// Even an empty map needs the gate, unless the program that writes the main file drops it.
	if e := c.emptyTopology; e != nil && (e.FromFlag || !c.Profile.MainFile) {
		c.needs(item{Value: e.Value, field: FieldOf(e), entry: e}, "TopologyManagerPolicyOptions", problem.KubeletGateNeeded)
	}
}

func zeroOrSeconds(c *checker, it item) {
	if n, ok := it.number(); ok && n != 0 && n < second {
		c.bad(it, `is out of range: %s must be "0s" or at least 1s.`, it.name())
	}
}

func checkPullPolicy(c *checker, it item) {
	pullPolicy.judge(c, it)
	if it.Text == "" && c.gate("KubeletEnsureSecretPulledImages").IsTrue() && c.Version.Minor >= it.field.Since {
		c.report(problem.LostZero, it, "The kubelet takes %s as unset, and runs with NeverVerifyPreloadedImages. Remove the setting, or give another value.", it)
	}
}

func checkMemoryPolicy(c *checker, it item) {
	if c.gate("MemoryManager").IsTrue() { // otherwise the kubelet never reads it
		memoryPolicy.judge(c, it)
	}
}

func isFraction(c *checker, it item) {
	if f, _ := strconv.ParseFloat(it.Text, 64); f <= 0 || f > 1 {
		c.bad(it, "is out of range: %s must be above 0 and at most 1.", it.name())
	}
}

func isIDCount(c *checker, it item) {
	const step = 65536
	n, ok := it.number()
	valid := n >= step && n%step == 0 && n <= math.MaxUint32
	if ok && !valid {
		c.bad(it, "is not a multiple of 65536 from 65536 to below 2^32.")
	}
}

func swapBehaviors(version Version) []string {
	switch {
	case version.Minor < noSwapBehavior:
		return []string{"", "LimitedSwap", "UnlimitedSwap"}
	case version.Minor < moreMemoryChoices:
		return []string{"", "NoSwap", "LimitedSwap"}
	}
	return []string{"", "NoSwap", "LimitedSwap", "WorkloadControlledSwap"}
}

func reservationPolicies(version Version) []string {
	if version.Minor < moreMemoryChoices {
		return []string{"", "None", "TieredReservation"}
	}
	return []string{"", "None", "TieredReservation", "Soft", "Hard"}
}

func isPreviousMinor(c *checker, it item) {
	if want := fmt.Sprintf("1.%d", c.Version.Minor-1); it.Text != "" && it.Text != want {
		c.bad(it, "is refused: the kubelet of %s takes only %q.", c.Version, want)
	}
}

var notQuantityFormat = strings.ReplaceAll(notQuantity, "%", "%%")

func (c *checker) checkBytes(it item, v value.Value) {
	if q, ok := ParseQuantity(v.Text); ok && strings.HasSuffix(v.Text, "m") && q.Sign() > 0 {
		c.report(problem.Flaw{Error: problem.KubeletValue, Warning: problem.QuantityMilli}, it, `In %s the suffix m means thousandths of a byte. Write "%sMi" for mebibytes.`, it, strings.TrimSuffix(v.Text, "m"))
	}
}
