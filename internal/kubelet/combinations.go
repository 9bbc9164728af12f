package kubelet

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// combinations are the rules that look at several fields. Any of those may be a default.
var combinations = []func(*checker){
	(*checker).checkGated, (*checker).checkImages, (*checker).checkShutdown, (*checker).checkCgroups, (*checker).checkServer,
	(*checker).checkLogging, (*checker).checkEviction, (*checker).checkStaticCPU, (*checker).checkStaticMemory, (*checker).checkTraps,
}

// gated lists the fields that must stay zero while a gate is off.
var gated = [...]struct{ path, gate string }{
	{"imageMaximumGCAge", "ImageMaximumGCAge"},
	{"memorySwap.swapBehavior", "NodeSwap"},
	{"crashLoopBackOff.maxContainerRestartPeriod", "KubeletCrashLoopBackOffMax"},
	{"enableSystemLogQuery", "NodeLogQuery"},
	{"imagePullCredentialsVerificationPolicy", "KubeletEnsureSecretPulledImages"},
	{"preloadedImagesVerificationAllowlist", "KubeletEnsureSecretPulledImages"},
	{"serverTLSBootstrap", "RotateKubeletServerCertificate"},
	{"shutdownGracePeriod", "GracefulNodeShutdown"},
	{"shutdownGracePeriodCriticalPods", "GracefulNodeShutdown"},
	{"shutdownGracePeriodByPodPriority", "GracefulNodeShutdownBasedOnPodPriority"},
	{"logging.options.json.splitStream", "LoggingAlphaOptions"},
	{"logging.options.text.splitStream", "LoggingAlphaOptions"},
}

func (c *checker) checkGated() {
	for _, g := range gated {
		if it := c.get(g.path); it.aboveZero() {
			c.needs(it, g.gate, problem.KubeletGateNeeded)
		}
	}
	for _, path := range []string{"logging.options.json.infoBufferSize", "logging.options.text.infoBufferSize"} {
		it := c.get(path)
		if q, ok := ParseQuantity(it.Text); ok && !q.IsZero() {
			c.needs(it, "LoggingAlphaOptions", problem.KubeletGateNeeded)
		}
	}
	for _, path := range []string{"tracing.endpoint", "tracing.samplingRatePerMillion"} {
		if it := c.get(path); it.IsKnown() {
			c.needs(it, "KubeletTracing", problem.KubeletGateNeeded)
		}
	}
	period := c.get("cpuCFSQuotaPeriod")
	if n, ok := period.number(); ok && n != int64(100*time.Millisecond) {
		c.needs(period, "CustomCPUCFSQuotaPeriod", problem.KubeletGateNeeded)
	}
	if factor := c.get("memoryThrottlingFactor"); factor.entry != nil && factor.IsKnown() {
		c.needs(factor, "MemoryQoS", problem.NoEffect)
	}
	if policy := c.get("memoryReservationPolicy"); policy.Text == "TieredReservation" {
		c.needs(policy, "MemoryQoS", problem.KubeletGateNeeded)
	}
	if policy := c.get("memoryManagerPolicy"); policy.on() && policy.Text != "None" {
		c.needs(policy, "MemoryManager", problem.NoEffect)
	}
}

func (c *checker) checkImages() {
	high, low := c.get("imageGCHighThresholdPercent"), c.get("imageGCLowThresholdPercent")
	if h, l, ok := numbers(high, low); ok && l >= h {
		c.clash(high, low, "The low threshold must be below the high one; set both.")
	}
	longest, shortest := c.get("imageMaximumGCAge"), c.get("imageMinimumGCAge")
	if l, s, ok := numbers(longest, shortest); ok && l > 0 && l <= s {
		c.clash(longest, shortest, "The maximum age must be above the minimum; set both.")
	}
	pulls, serial := c.get("maxParallelImagePulls"), c.get("serializeImagePulls")
	if n, ok := pulls.number(); ok && n > 1 && serial.IsTrue() {
		c.clash(pulls, serial, "Set serialize_image_pulls = false.")
	}
	policy, allowed := c.get("imagePullCredentialsVerificationPolicy"), c.get("preloadedImagesVerificationAllowlist")
	if allowed.on() && !policy.IsUnknown() && policy.Text != "NeverVerifyAllowlistedImages" {
		c.clash(allowed, policy, `The list needs the policy "NeverVerifyAllowlistedImages".`)
	}
	for _, pair := range [...][2]string{{"registryPullQPS", "registryBurst"}, {"kubeAPIQPS", "kubeAPIBurst"}, {"eventRecordQPS", "eventBurst"}} {
		if rate, burst := c.get(pair[0]), c.get(pair[1]); rate.on() && burst.off() {
			c.clash(burst, rate, "With a rate limit, a burst of 0 lets no request through.")
		}
	}
}

func numbers(a, b item) (x, y int64, ok bool) {
	x, okA := a.number()
	y, okB := b.number()
	return x, y, okA && okB
}

func (c *checker) checkShutdown() {
	total, critical := c.get("shutdownGracePeriod"), c.get("shutdownGracePeriodCriticalPods")
	if t, cr, ok := numbers(total, critical); ok && cr > max(t, 0) {
		c.clash(total, critical, "The critical pods' share cannot be longer than the whole period; set both.")
	}
	if byPriority := c.get("shutdownGracePeriodByPodPriority"); byPriority.on() {
		if i := slices.IndexFunc([]item{total, critical}, item.aboveZero); i >= 0 {
			c.clash(byPriority, []item{total, critical}[i], `Set shutdown_grace_period and shutdown_grace_period_critical_pods to "0s".`)
		}
	}
}

func (c *checker) checkCgroups() {
	enforced := c.get("enforceNodeAllocatable")
	names := enforced.Texts()
	none := slices.Equal(names, []string{"none"}) && (c.Version.Minor == 0 || c.Version.Minor >= 31)
	if perQOS := c.get("cgroupsPerQOS"); perQOS.IsFalse() && len(names) > 0 && !none {
		c.clash(perQOS, enforced, "Set enforce_node_allocatable = [].")
	}
	cpus := c.get("reservedSystemCPUs")
	for _, owner := range []string{"kube", "system"} {
		cgroup := c.get(owner + "ReservedCgroup")
		if cgroup.off() && (slices.Contains(names, owner+"-reserved") || slices.Contains(names, owner+"-reserved-compressible")) {
			c.clash(enforced, cgroup, "Enforcing a reservation needs its cgroup.")
		}
		if cpus.on() && cgroup.on() {
			c.clash(cpus, cgroup, `Set both kube_reserved_cgroup and system_reserved_cgroup to "".`)
		}
	}
	if system, root := c.get("systemCgroups"), c.get("cgroupRoot"); system.on() && root.off() {
		c.clash(system, root, `Set cgroup_root, usually to "/".`)
	}
	swap := c.get("memorySwap.swapBehavior")
	if fail := c.get("failSwapOn"); swap.Text == "LimitedSwap" && fail.IsTrue() {
		c.report(problem.NoEffect, swap, "With %s the kubelet does not start on a host that has swap. Set fail_swap_on = false.", fail)
	}
	if !c.Profile.CgroupV1 {
		return
	}
	for _, it := range []item{c.get("failCgroupV1"), c.get("singleProcessOOMKill"), swap} {
		if it.field.Path == "failCgroupV1" && it.IsTrue() || it.field.Path == "singleProcessOOMKill" && it.IsFalse() || it.Text == "LimitedSwap" {
			c.report(problem.KubeletCombination, it, "%s needs cgroup v2, and this target has v1.", it)
		}
	}
}

func (c *checker) checkServer() {
	if cert, key := c.get("tlsCertFile"), c.get("tlsPrivateKeyFile"); cert.on() && key.off() || cert.off() && key.on() {
		c.clash(cert, key, "The kubelet's server needs both files, or neither.")
	}
	suites, least := c.get("tlsCipherSuites"), c.get("tlsMinVersion")
	switch {
	case !suites.on() || suites.HasUnknown() || least.IsUnknown():
	case least.Text == "VersionTLS13":
		c.report(problem.NoEffect, suites, "Cipher suites cannot be chosen with %s.", least)
	case !slices.ContainsFunc(suites.Texts(), func(s string) bool {
		return strings.HasPrefix(s, "TLS_ECDHE_") && strings.HasSuffix(s, "_WITH_AES_128_GCM_SHA256")
	}):
		c.report(problem.KubeletCombination, suites, "HTTP/2 needs TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 or TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256 in the list, or the kubelet exits when its server starts.")
	}
	if query, handler := c.get("enableSystemLogQuery"), c.get("enableSystemLogHandler"); query.IsTrue() && handler.IsFalse() {
		c.clash(query, handler, "Queries need the handler.")
	}
}

func (c *checker) checkLogging() {
	format := c.get("logging.format")
	if format.Text != "json" {
		return
	}
	c.needs(format, "LoggingBetaOptions", problem.KubeletGateNeeded)
	if modules := c.get("logging.vmodule"); modules.on() {
		c.clash(modules, format, "Verbosity by file works only with text logs.")
	}
}

func (c *checker) checkTraps() {
	pods := c.get("maxPods")
	switch n, ok := pods.Int64(); {
	case !ok || pods.entry == nil || n < 0:
	case n == 0:
		c.report(problem.KubeletTrap, pods, "With max_pods = 0 the node joins and runs no pod, not even its network plugin. Use null for the target's default.")
	case c.Profile.ReservesByInstance && c.key("kubeReserved", "memory").byInstance && pods.entry.Rank != setting.Existing:
		c.report(problem.ReservedMemory, pods, `Reserved memory follows the instance type's own pod limit, not this one. If %d is higher, the node's daemons have too little. Set kube_reserved = { memory = "%dMi" }, or take both values from nodeconfig_max_pods.`, n, ReservedMebibytes(n))
	}
	if register := c.get("registerNode"); register.IsFalse() {
		c.report(problem.KubeletTrap, register, "With register_node = false the node joins only if something else creates its Node object, and gets no taints from here.")
	}
	if once := c.get("runOnce"); once.IsTrue() {
		c.report(problem.KubeletValue, once, "With run_once the kubelet exits after its static pods, and from 1.32 it refuses to start. Remove it.")
	}
}

// ReservedMebibytes is the memory that EKS's images keep for the node's daemons at a pod limit.
func ReservedMebibytes(maxPods int64) int64 { return 11*maxPods + 255 }

func (c *checker) checkManaged(e *setting.Entry, name string) {
	why, managed := c.Profile.Managed[name]
	if f := Lookup(name); !managed || e.Value.IsUnknown() || f != nil && f.Same(e.Value, c.Profile.Base.Get(f.key[1:]...)) {
		return
	}
	e.Report(c.Set.Problems, problem.KubeletManaged, "Leave %s to the node's bootstrap: %s.", name, why)
}

func (c *checker) checkFlags() {
	problems := c.Set.Problems
	for _, e := range c.Set.Under(Flags) {
		name, text := e.Leaf(), e.Value.Text
		c.checkManaged(e, "--"+name)
		switch {
		case e.Value.IsUnknown():
		case name == "help" || name == "version":
			e.Report(problems, problem.KubeletManaged, "With --%s the kubelet prints and exits. Remove it.", name)
		case strings.HasPrefix(name, "windows-") && !c.Profile.Windows:
			e.Report(problems, problem.KubeletFlag, "Only the Windows kubelet has --%s. This one exits on it.", name)
		case name == "node-ip" && text != "" && !isNodeIP(text):
			e.Report(problems, problem.KubeletValue, "%s is not one IP address, or one of each family.", e.Text())
		case name == "cloud-provider" && text != "" && text != "external":
			e.Report(problems, problem.KubeletValue, `%s is refused: the kubelet has no cloud provider built in, and takes only "external" or "".`, e.Text())
		case name == "exit-on-lock-contention" && isEnabled(item{Value: e.Value}) && c.Set.Value(Flags, "lock-file").IsNull():
			e.Report(problems, problem.KubeletCombination, "--exit-on-lock-contention needs --lock-file.")
		}
	}
}

func isNodeIP(text string) bool {
	first, second, dual := strings.Cut(text, ",")
	a, errA := netip.ParseAddr(first)
	b, errB := netip.ParseAddr(second)
	return errA == nil && (!dual || errB == nil && a.Is4() != b.Is4() && !a.IsUnspecified() && !b.IsUnspecified())
}

// RequiredSysctls are the values that the kubelet insists on.
var RequiredSysctls = map[string]string{
	"vm.overcommit_memory": "1", "vm.panic_on_oom": "0", "kernel.panic": "10", "kernel.panic_on_oops": "1",
	"kernel.keys.root_maxkeys": "1000000", "kernel.keys.root_maxbytes": "25000000",
}
