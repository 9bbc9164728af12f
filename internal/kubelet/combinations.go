package kubelet

import (
	"slices"
	"strings"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// combinations are the rules that look at several fields. Any of those may be a default.
var combinations = []func(*checker){
	(*checker).checkGated, (*checker).checkDependencies, (*checker).checkLateGates,
	(*checker).checkImages, (*checker).checkShutdown, (*checker).checkCgroups, (*checker).checkSwap,
	(*checker).checkCgroupV1, (*checker).checkServer,
	(*checker).checkLogging, (*checker).checkEviction, (*checker).checkStaticCPU, (*checker).checkStaticMemory, (*checker).checkTraps,
	(*checker).checkRates, (*checker).checkRotation, (*checker).checkClientKey, (*checker).checkServerKey,
}

var (
	// idleWithoutGate is for a setting that the kubelet takes, and passes over while its gate is off.
	idleWithoutGate = problem.Flaw{Error: problem.KubeletGateNeeded, Warning: problem.NoEffect}
	lostToTrap      = problem.Flaw{Error: problem.SettingLost, Warning: problem.KubeletTrap}
)

// gated lists the fields that must stay zero while a gate is off (pkg/kubelet/apis/config/validation/validation.go).
var gated = []struct {
	field *Field
	gate  string
}{
	{ImageMaximumGCAge, "ImageMaximumGCAge"},
	{MemorySwapSwapBehavior, "NodeSwap"},
	{CrashLoopBackOffMaxContainerRestartPeriod, "KubeletCrashLoopBackOffMax"},
	{EnableSystemLogQuery, "NodeLogQuery"},
	{ImagePullCredentialsVerificationPolicy, "KubeletEnsureSecretPulledImages"},
	{PreloadedImagesVerificationAllowlist, "KubeletEnsureSecretPulledImages"},
	{ServerTLSBootstrap, "RotateKubeletServerCertificate"},
	{ShutdownGracePeriod, "GracefulNodeShutdown"},
	{ShutdownGracePeriodCriticalPods, "GracefulNodeShutdown"},
	{ShutdownGracePeriodByPodPriority, "GracefulNodeShutdownBasedOnPodPriority"},
	{LoggingOptionsJSONSplitStream, "LoggingAlphaOptions"},
	{LoggingOptionsTextSplitStream, "LoggingAlphaOptions"},
}

// gatedChoices are the single values that the same file takes only with a gate.
var gatedChoices = []struct {
	field      *Field
	text, gate string
	since      int
}{
	{MemoryReservationPolicy, "TieredReservation", "MemoryQoS", Oldest},
	{MemoryReservationPolicy, "Soft", "NodeMemoryReservationPolicy", moreMemoryChoices},
	{MemoryReservationPolicy, "Hard", "NodeMemoryReservationPolicy", moreMemoryChoices},
	{MemorySwapSwapBehavior, "WorkloadControlledSwap", "WorkloadControlledSwap", moreMemoryChoices},
}

func (c *checker) checkGated() {
	for _, g := range gated {
		// Upstream's own default for such a field comes and goes with the gate.
		if it := c.get(g.field); it.aboveZero() && (it.entry != nil || c.Profile.Base[g.field].IsKnown()) {
			c.needs(it, g.gate, problem.KubeletGateNeeded)
		}
	}
	for _, f := range []*Field{LoggingOptionsJSONInfoBufferSize, LoggingOptionsTextInfoBufferSize} {
		it := c.get(f)
		if q, ok := ParseQuantity(it.Text); ok && !q.IsZero() {
			c.needs(it, "LoggingAlphaOptions", problem.KubeletGateNeeded)
		}
	}
	for _, f := range []*Field{TracingEndpoint, TracingSamplingRatePerMillion} {
		if it := c.get(f); it.IsKnown() {
			c.needs(it, "KubeletTracing", problem.KubeletGateNeeded)
		}
	}
	period := c.get(CPUCFSQuotaPeriod)
	if n, ok := period.number(); ok && n != int64(100*time.Millisecond) {
		c.needs(period, "CustomCPUCFSQuotaPeriod", problem.KubeletGateNeeded)
	}
	c.checkThrottlingGate()
	for _, g := range gatedChoices {
		if it := c.get(g.field); it.Text == g.text && c.Version.Minor >= g.since {
			c.needs(it, g.gate, problem.KubeletGateNeeded)
		}
	}
	if policy := c.get(MemoryManagerPolicy); policy.on() && policy.Text != "None" {
		c.needs(policy, "MemoryManager", idleWithoutGate)
	}
}

func (c *checker) checkThrottlingGate() {
	factor := c.get(MemoryThrottlingFactor)
	if factor.entry == nil || !factor.IsKnown() {
		return
	}
	switch {
	case factor.field.Same(factor.Value, factor.field.Default()):
		c.needs(factor, "MemoryQoS", problem.NoEffect)
	case c.Version.Minor >= memoryQoSByDefault:
		c.needs(factor, "MemoryQoS", problem.KubeletGateNeeded)
	default:
		c.needs(factor, "MemoryQoS", idleWithoutGate)
	}
}

func (c *checker) checkImages() {
	high, low := c.get(ImageGCHighThresholdPercent), c.get(ImageGCLowThresholdPercent)
	if h, l, ok := numbers(high, low); ok && l >= h {
		c.clash(high, low, "The low threshold must be below the high one; set both.")
	}
	longest, shortest := c.get(ImageMaximumGCAge), c.get(ImageMinimumGCAge)
	if l, s, ok := numbers(longest, shortest); ok && l > 0 && l <= s {
		c.clash(longest, shortest, "The maximum age must be above the minimum; set both.")
	}
	pulls, serial := c.get(MaxParallelImagePulls), c.get(SerializeImagePulls)
	if n, ok := pulls.number(); ok && n > 1 && serial.IsTrue() {
		c.clash(pulls, serial, "Set serialize_image_pulls = false.")
	}
	policy, allowed := c.get(ImagePullCredentialsVerificationPolicy), c.get(PreloadedImagesVerificationAllowlist)
	if allowed.on() && !policy.IsUnknown() && policy.Text != "NeverVerifyAllowlistedImages" {
		c.clash(allowed, policy, `The list needs the policy "NeverVerifyAllowlistedImages".`)
	}
}

// rates has each rate limit, and the first version in which a rate of 0 means none. Until then the kubelet
// hands the 0 to its client, which takes it as 5 a second (client-go, rest/config.go).
var rates = []struct {
	rate, burst    *Field
	unlimitedSince int
	zero           problem.Check
}{
	{RegistryPullQPS, RegistryBurst, Oldest, nil},
	{KubeAPIQPS, KubeAPIBurst, never, problem.LostZero},
	// The CIS benchmark asks for this zero, and its scanners look for it in the config. It only slows events down.
	{EventRecordQPS, EventBurst, unlimitedEvents, problem.KubeletZero},
}

func (c *checker) checkRates() {
	for _, r := range rates {
		switch rate, burst := c.get(r.rate), c.get(r.burst); {
		case rate.on() && burst.off():
			c.clash(burst, rate, "With a rate limit, a burst of 0 lets no request through.")
		case rate.off() && c.Version.Minor < r.unlimitedSince:
			c.report(r.zero, rate, "In Kubernetes %s, %s means 5 a second, a tenth of the default. For a rate that is unlimited in practice, set 10000.", c.Version, rate)
		}
	}
}

// With rotation the kubelet drops its kubeconfig's credentials, and waits for a certificate (cmd/kubelet/app/server.go).
func (c *checker) checkRotation() {
	if rotate := c.get(RotateCertificates); rotate.IsTrue() && c.Profile.SignsInByIAM && c.Set.Value(Flags, "bootstrap-kubeconfig").IsNull() {
		c.report(problem.NodeBroken, rotate, "With %s the kubelet stops sending its IAM token, and waits for a client certificate that EKS does not issue, so the node never joins. Remove it. The node's only certificate is rotated by server_tls_bootstrap.", rotate)
	}
}

func numbers(a, b item) (x, y int64, ok bool) {
	x, okA := a.number()
	y, okB := b.number()
	return x, y, okA && okB
}

func (c *checker) checkShutdown() {
	total, critical := c.get(ShutdownGracePeriod), c.get(ShutdownGracePeriodCriticalPods)
	if t, cr, ok := numbers(total, critical); ok && cr > max(t, 0) {
		c.clash(total, critical, "The critical pods' share cannot be longer than the whole period; set both.")
	}
	if byPriority := c.get(ShutdownGracePeriodByPodPriority); byPriority.on() {
		if i := slices.IndexFunc([]item{total, critical}, item.aboveZero); i >= 0 {
			c.clash(byPriority, []item{total, critical}[i], `Set shutdown_grace_period and shutdown_grace_period_critical_pods to "0s".`)
		}
	}
}

var reservationCgroups = [...]struct {
	enforcement string
	cgroup      *Field
}{{"kube-reserved", KubeReservedCgroup}, {"system-reserved", SystemReservedCgroup}}

func (c *checker) checkCgroups() {
	enforced := c.get(EnforceNodeAllocatable)
	names := enforced.Texts()
	none := slices.Equal(names, []string{"none"}) && c.Version.Minor >= noneWithoutQOS
	if perQOS := c.get(CgroupsPerQOS); perQOS.IsFalse() && len(names) > 0 && !none {
		c.clash(perQOS, enforced, "Enforce nothing, with extra_config = { enforceNodeAllocatable = [] }.")
	}
	cpus := c.get(ReservedSystemCPUs)
	for _, r := range reservationCgroups {
		cgroup := c.get(r.cgroup)
		isEnforced := slices.Contains(names, r.enforcement) || slices.Contains(names, r.enforcement+"-compressible")
		if isEnforced && cgroup.off() {
			c.clash(enforced, cgroup, "Enforcing a reservation needs its cgroup.")
		}
		if cpus.on() && cgroup.on() {
			c.clash(cpus, cgroup, `Set both kube_reserved_cgroup and system_reserved_cgroup to "".`)
		}
	}
	if system, root := c.get(SystemCgroups), c.get(CgroupRoot); system.on() && root.off() {
		c.clash(system, root, `Set cgroup_root, usually to "/".`)
	}
}

func givesPodsSwap(behavior string) bool {
	return behavior == "LimitedSwap" || behavior == "WorkloadControlledSwap"
}

func (c *checker) checkSwap() {
	swap, fail := c.get(MemorySwapSwapBehavior), c.get(FailSwapOn)
	if givesPodsSwap(swap.Text) && fail.IsTrue() {
		c.report(problem.Lost.With(fail.entry.Origin()), swap, "With %s the kubelet does not start on a host that has swap. Set fail_swap_on = false.", fail)
	}
}

// AllowSwap lets the kubelet start on a host with swap, if the configuration gives swap to pods. Call it once the inputs are read.
func (k *Settings) AllowSwap() {
	if k.Set.WaitsForApply(MemorySwapSwapBehavior.key...) {
		k.Set.AddUnknown(FailSwapOn.key...)
	}
	for _, rank := range []setting.Rank{setting.Input, setting.Baseline} {
		for _, e := range k.Set.From(rank, MemorySwapSwapBehavior.key...) {
			if givesPodsSwap(k.Set.Given(e.Key...).Text) {
				k.Read(FailSwapOn, e.Cursor().With(value.Boolean(false)), setting.Baseline)
			}
		}
	}
}

// ImplyFollowers sets the fields whose default follows another field of the main config file, and would not follow one of a
// drop-in (pkg/kubelet/apis/config/v1beta1/defaults.go). Call it once the inputs are read.
func (k *Settings) ImplyFollowers() {
	follow := func(follower, leader *Field, valueFor func(value.Value) value.Value) {
		if k.Set.WaitsForApply(leader.key...) {
			k.Set.AddUnknown(follower.key...)
		}
		for _, e := range slices.Concat(k.Set.From(setting.Baseline, leader.key...), k.Set.From(setting.Input, leader.key...)) {
			if v := valueFor(k.Set.Given(leader.key...)); v.IsKnown() && !e.FromFlag {
				k.Read(follower, e.Cursor().With(v), setting.Baseline)
			}
		}
	}
	follow(SerializeImagePulls, MaxParallelImagePulls, func(pulls value.Value) value.Value {
		if n, _ := pulls.Int64(); n > 1 {
			return value.Boolean(false)
		}
		return value.Value{}
	})
	follow(NodeStatusReportFrequency, NodeStatusUpdateFrequency, func(period value.Value) value.Value {
		if d, err := time.ParseDuration(period.Text); err == nil && d > 0 {
			return period
		}
		return value.Value{}
	})
}

// needCgroupV2 are the values that a host with cgroup v1 cannot honour (pkg/kubelet/apis/config/validation/validation_linux.go).
var needCgroupV2 = []struct {
	field *Field
	text  string
}{{FailCgroupV1, "true"}, {SingleProcessOOMKill, "false"}, {MemorySwapSwapBehavior, "LimitedSwap"}}

func (c *checker) checkCgroupV1() {
	if !c.Profile.CgroupV1 {
		return
	}
	for _, need := range needCgroupV2 {
		if it := c.get(need.field); it.Text == need.text {
			c.report(problem.KubeletCombination, it, "%s needs cgroup v2, and this target has v1.", it)
		}
	}
}

func (c *checker) checkServer() {
	cert, key := c.get(TLSCertFile), c.get(TLSPrivateKeyFile)
	onlyCert, onlyKey := cert.on() && key.off(), cert.off() && key.on()
	if onlyCert || onlyKey {
		c.clash(cert, key, "The kubelet's server needs both files, or neither.")
	}
	c.checkCipherSuites()
	if query, handler := c.get(EnableSystemLogQuery), c.get(EnableSystemLogHandler); query.IsTrue() && handler.IsFalse() {
		c.clash(query, handler, "Queries need the handler.")
	}
}

func (c *checker) checkCipherSuites() {
	suites, least := c.get(TLSCipherSuites), c.get(TLSMinVersion)
	if !suites.on() || suites.HasUnknown() || least.IsUnknown() {
		return
	}
	servesHTTP2 := func(suite string) bool {
		return strings.HasPrefix(suite, "TLS_ECDHE_") && strings.HasSuffix(suite, "_WITH_AES_128_GCM_SHA256")
	}
	switch {
	case least.Text == "VersionTLS13":
		c.report(problem.NoEffect, suites, "Cipher suites cannot be chosen with %s.", least)
	case !slices.ContainsFunc(suites.Texts(), servesHTTP2):
		c.report(problem.KubeletCombination, suites, "HTTP/2 needs TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 or TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256 in the list, or the kubelet exits when its server starts.")
	}
}

func (c *checker) checkLogging() {
	format := c.get(LoggingFormat)
	if format.Text != "json" {
		return
	}
	c.needs(format, "LoggingBetaOptions", problem.KubeletGateNeeded)
	if modules := c.get(LoggingVmodule); modules.on() {
		c.clash(modules, format, "Verbosity by file works only with text logs.")
	}
}

func (c *checker) checkPodLimit() {
	pods := c.get(MaxPods)
	n, ok := pods.Int64()
	if !ok || pods.entry == nil || n < 0 {
		return
	}
	switch {
	case n == 0:
		c.report(problem.NodeBroken, pods, "With max_pods = 0 the node joins and runs no pod, not even its network plugin. Use null for the target's default.")
	case c.Profile.ReservesByInstance && c.key(KubeReserved, "memory").byInstance:
		c.report(problem.ReservedMemory, pods, `Reserved memory follows the instance type's own pod limit, not this one. If %d is higher, the node's daemons have too little. Set kube_reserved = { memory = "%dMi" }, or take both values from nodeconfig_max_pods.%s`, n, ReservedMebibytes(n), c.Profile.ReservedElsewhere)
	}
}

func (c *checker) checkTraps() {
	c.checkPodLimit()
	if register := c.get(RegisterNode); register.IsFalse() {
		c.report(problem.Doubt{Code: problem.KubeletTrap}, register, "With register_node = false the node joins only if something else creates its Node object. Remove it.")
		for _, taint := range c.Set.Under(Taints) {
			taint.Report(c.Set.Problems, lostToTrap.With(register.entry.Origin()), "With register_node = false the kubelet gives its node no taints. Remove one of them.")
		}
	}
	if once := c.get(RunOnce); once.IsTrue() {
		c.report(problem.KubeletValue, once, "With run_once the kubelet exits after its static pods, and from 1.32 it refuses to start. Remove it.")
	}
}

// ReservedMebibytes is the memory that EKS's images keep for the node's daemons at a pod limit
// (amazon-eks-ami, nodeadm/internal/kubelet/config.go).
func ReservedMebibytes(maxPods int64) int64 { return 11*maxPods + 255 }
