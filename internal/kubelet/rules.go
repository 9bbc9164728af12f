package kubelet

import (
	"crypto/tls"
	"fmt"
	"math"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// rule judges one known value that a source gave: a field, or one key of a map.
type rule func(*checker, item)

const (
	second  = int64(time.Second)
	noLimit = math.MaxInt64
)

var rules = map[string]rule{
	"address":                          isIP,
	"allowedUnsafeSysctls":             each(isNamespacedSysctl),
	"authentication.x509.clientCAFile": isPath,
	"authorization.mode":               oneOf("AlwaysAllow", "Webhook"),
	"cgroupDriver":                     oneOf("systemd", "cgroupfs"),
	"clusterDNS":                       each(isIP),
	"clusterDomain":                    isDomain,
	"configMapAndSecretChangeDetectionStrategy":  oneOf("Get", "Cache", "Watch"),
	"containerLogMaxFiles":                       between(2, noLimit),
	"containerLogMaxSize":                        isLogSize,
	"containerLogMaxWorkers":                     between(1, noLimit),
	"containerLogMonitorInterval":                between(3*second, noLimit),
	"containerRuntimeEndpoint":                   isSocket,
	"contentType":                                oneOf("application/vnd.kubernetes.protobuf", "application/json"),
	"cpuCFSQuotaPeriod":                          between(int64(time.Millisecond), second),
	"cpuManagerPolicy":                           oneOf("none", "static"),
	"cpuManagerPolicyOptions":                    checkCPUOption,
	"cpuManagerReconcilePeriod":                  between(1, noLimit),
	"crashLoopBackOff.maxContainerRestartPeriod": between(second, 300*second),
	"enforceNodeAllocatable":                     checkEnforcement,
	"eventBurst":                                 between(0, noLimit),
	"eventRecordQPS":                             between(0, noLimit),
	"evictionHard":                               checkThreshold,
	"evictionMinimumReclaim":                     checkReclaim,
	"evictionSoft":                               checkThreshold,
	"evictionSoftGracePeriod":                    checkGracePeriod,
	"featureGates":                               checkGate,
	"fileCheckFrequency":                         between(1, noLimit),
	"hairpinMode":                                oneOf("promiscuous-bridge", "hairpin-veth", "none"),
	"healthzBindAddress":                         isIP,
	"healthzPort":                                between(0, 65535),
	"httpCheckFrequency":                         between(1, noLimit),
	"imageGCHighThresholdPercent":                between(0, 100),
	"imageGCLowThresholdPercent":                 between(0, 100),
	"imagePullCredentialsVerificationPolicy":     checkPullPolicy,
	"imageServiceEndpoint":                       isSocket,
	"iptablesDropBit":                            between(0, 31),
	"iptablesMasqueradeBit":                      between(0, 31),
	"kubeAPIBurst":                               between(0, noLimit),
	"kubeAPIQPS":                                 between(0, noLimit),
	"kubeReserved":                               checkReserved,
	"logging.flushFrequency":                     between(1, noLimit),
	"logging.format":                             oneOf("text", "json"),
	"logging.verbosity":                          between(0, math.MaxInt32),
	"logging.vmodule":                            each(isVModule),
	"maxOpenFiles":                               between(1, noLimit),
	"maxParallelImagePulls":                      between(1, noLimit),
	"maxPods":                                    between(0, noLimit),
	"memoryManagerPolicy":                        checkMemoryPolicy,
	"memoryReservationPolicy":                    oneOf("", "None", "TieredReservation"),
	"memorySwap.swapBehavior":                    isSwapBehavior,
	"memoryThrottlingFactor":                     isFraction,
	"nodeLeaseDurationSeconds":                   between(1, noLimit),
	"nodeStatusMaxImages":                        between(-1, noLimit),
	"nodeStatusUpdateFrequency":                  between(1, noLimit),
	"oomScoreAdj":                                between(-1000, 1000),
	"podCIDR":                                    isCIDRs,
	"podLogsDir":                                 isLogDir,
	"podPidsLimit":                               between(-1, noLimit),
	"podsPerCore":                                between(0, noLimit),
	"port":                                       between(1, 65535),
	"preloadedImagesVerificationAllowlist":       each(isImagePattern),
	"qosReserved":                                checkQOSReserved,
	"readOnlyPort":                               between(0, 65535),
	"registryBurst":                              between(0, noLimit),
	"registryPullQPS":                            between(0, noLimit),
	"reservedMemory":                             checkReservedMemory,
	"reservedSystemCPUs":                         isCPUSet,
	"resolvConf":                                 isPath,
	"runtimeRequestTimeout":                      between(1, noLimit),
	"showHiddenMetricsForVersion":                isPreviousMinor,
	"shutdownGracePeriod":                        zeroOrSeconds,
	"shutdownGracePeriodCriticalPods":            zeroOrSeconds,
	"staticPodPath":                              isPath,
	"staticPodURL":                               isURL,
	"syncFrequency":                              between(1, noLimit),
	"systemReserved":                             checkReserved,
	"tlsCertFile":                                isPath,
	"tlsCipherSuites":                            each(isCipher),
	"tlsCurvePreferences":                        each(between(1, 65535)),
	"tlsMinVersion":                              oneOf("", "VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"),
	"tlsPrivateKeyFile":                          isPath,
	"topologyManagerPolicy":                      oneOf("none", "best-effort", "restricted", "single-numa-node"),
	"topologyManagerPolicyOptions":               checkTopologyOption,
	"topologyManagerScope":                       oneOf("container", "pod"),
	"tracing.endpoint":                           isTracingEndpoint,
	"tracing.samplingRatePerMillion":             between(0, 1000000),
	"userNamespaces.idsPerPod":                   isIDCount,
	"volumePluginDir":                            isPath,
	"volumeStatsAggPeriod":                       func(*checker, item) {}, // a negative period switches the statistics off
}

// Check judges the merged settings over the target's defaults. Call it after Resolve.
func (k *Settings) Check() {
	c := &checker{k}
	given := k.Set.Under(Fields)
	for _, e := range given {
		f := FieldOf(e)
		if f == nil || f.IsMap() && len(e.Key) == len(f.key) {
			continue
		}
		it := item{Value: e.Value, field: f, entry: e}
		want := kindOf(f.Type)
		if f.IsMap() {
			it.key, want = e.Leaf(), kindOf(strings.TrimPrefix(f.Type, "map:"))
		}
		c.checkManaged(e, f.Path)
		switch check, ok := rules[f.Path]; {
		case it.Kind != want && (!f.IsMap() || !it.IsUnknown()): // the key of an unknown value can be judged
		case f.replaces(it.Value) && !k.keepsZero(f, e):
			c.report(problem.KubeletZero, it, "The kubelet takes %s as unset, and runs with %s. Remove the setting, or give another value.", it, f.Default(k.Version.Minor).Show())
		case k.onlyByFlag(f) && !it.IsFalse() && !e.FromFlag && !e.Pending:
			c.report(problem.KubeletZero, it, "This kubelet loses %s from its config file. Give it as --%s.", it, f.Flag.Name)
		case ok:
			check(c, it)
		case f.Type == "duration":
			between(0, noLimit)(c, it)
		}
	}
	if len(given) > 0 {
		for _, check := range combinations {
			check(c)
		}
	}
	if k.emptyReservation != nil && k.Profile.Base.Get("kubeReserved").MayBeSet() {
		k.Set.Problems.Add(problem.NoEffect, k.emptyReservation, `An empty kube_reserved leaves the target's own reservations. To have none, set cpu, memory and ephemeral-storage to "0".`)
	}
	// Even an empty map needs the gate, unless kubeadm drops it on the way.
	if e := k.emptyTopology; e != nil && (e.FromFlag || !k.Profile.MainFile) {
		c.needs(item{Value: e.Value, field: FieldOf(e), entry: e}, "TopologyManagerPolicyOptions", problem.KubeletGateNeeded)
	}
	c.checkFlags()
	k.checkLabels()
}

func each(check rule) rule {
	return func(c *checker, list item) {
		for _, v := range list.Items {
			if it := list; v.IsKnown() {
				it.Value = v
				check(c, it)
			}
		}
	}
}

func between(low, high int64) rule {
	return func(c *checker, it item) {
		show := func(n int64) string {
			if it.field.Type == "duration" {
				return time.Duration(n).String()
			}
			return strconv.FormatInt(n, 10)
		}
		switch n, ok := it.number(); {
		case !ok || low <= n && n <= high:
		case high != noLimit:
			c.bad(it, "is out of range: %s must be from %s to %s.", it.name(), show(low), show(high))
		case low == 1 && it.field.Type == "duration":
			c.bad(it, "is out of range: %s must be above zero.", it.name())
		default:
			c.bad(it, "is out of range: %s must be at least %s.", it.name(), show(low))
		}
	}
}

func oneOf(choices ...string) rule {
	named := slices.DeleteFunc(slices.Clone(choices), func(s string) bool { return s == "" })
	return func(c *checker, it item) {
		if !slices.Contains(choices, it.Text) {
			c.bad(it, "is not %s.%s", problem.OneOf(named...), problem.Suggest(it.Text, slices.Values(named)))
		}
	}
}

func zeroOrSeconds(c *checker, it item) {
	if n, ok := it.number(); ok && n != 0 && n < second {
		c.bad(it, `is out of range: %s must be "0s" or at least 1s.`, it.name())
	}
}

func checkPullPolicy(c *checker, it item) {
	oneOf("", "NeverVerify", "NeverVerifyPreloadedImages", "NeverVerifyAllowlistedImages", "AlwaysVerify")(c, it)
	if it.Text == "" && c.gate("KubeletEnsureSecretPulledImages").IsTrue() && c.Version.Minor >= it.field.Since {
		c.report(problem.KubeletZero, it, "The kubelet takes %s as unset, and runs with NeverVerifyPreloadedImages. Remove the setting, or give another value.", it)
	}
}

func checkMemoryPolicy(c *checker, it item) {
	if !c.gate("MemoryManager").IsFalse() { // otherwise the kubelet never reads it
		oneOf("None", "Static")(c, it)
	}
}

func isFraction(c *checker, it item) {
	if f, _ := strconv.ParseFloat(it.Text, 64); f <= 0 || f > 1 {
		c.bad(it, "is out of range: %s must be above 0 and at most 1.", it.name())
	}
}

func isIDCount(c *checker, it item) {
	if n, ok := it.number(); ok && (n < 65536 || n%65536 != 0 || n > math.MaxUint32) {
		c.bad(it, "is not a multiple of 65536 from 65536 to below 2^32.")
	}
}

// IsIP reports whether text is one IP address.
func IsIP(text string) bool {
	a, err := netip.ParseAddr(text)
	return err == nil && a.Zone() == ""
}

func isIP(c *checker, it item) {
	if !IsIP(it.Text) {
		c.bad(it, "is not an IP address. The kubelet would start, and then not use it.")
	}
}

func isCIDRs(c *checker, it item) {
	for text := range strings.SplitSeq(it.Text, ",") {
		if _, err := netip.ParsePrefix(text); err != nil && it.Text != "" {
			c.bad(it, "is not a range such as 10.244.0.0/24.")
		}
	}
}

func isDomain(c *checker, it item) {
	if it.Text != "" && len(content.IsDNS1123Subdomain(strings.ToLower(strings.TrimSuffix(it.Text, ".")))) > 0 {
		c.bad(it, "is not a DNS name, so pods would get a broken search path.")
	}
}

func isURL(c *checker, it item) {
	if u, err := url.Parse(it.Text); it.Text != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		c.bad(it, "is not an http or https URL.")
	}
}

func isPath(c *checker, it item) {
	if it.Text != "" && !c.Profile.Windows && !path.IsAbs(it.Text) {
		c.report(problem.KubeletTrap, it, "%s is relative, so it depends on where the target keeps the kubelet's files. Give an absolute path.", it)
	}
}

func isLogDir(c *checker, it item) {
	if !path.IsAbs(it.Text) || path.Clean(it.Text) != it.Text || !blob.IsASCII(it.Text) {
		c.bad(it, "is not an absolute ASCII path without a trailing slash, '.' or '..'.")
	}
}

func isSocket(c *checker, it item) {
	optional := it.Text == "" && it.field.Path == "imageServiceEndpoint"
	if !optional && !c.Profile.Windows && !path.IsAbs(strings.TrimPrefix(it.Text, "unix://")) {
		c.bad(it, "is not a socket such as unix:///run/containerd/containerd.sock.")
	}
}

func isCPUSet(c *checker, it item) {
	if _, ok := parseCPUs(it.Text); !ok {
		c.bad(it, `is not a list of CPUs such as "0-1,4".`)
	}
}

func isSwapBehavior(c *checker, it item) {
	switch c.Version.Minor {
	case 0:
	case 29:
		oneOf("", "LimitedSwap", "UnlimitedSwap")(c, it)
	default:
		oneOf("", "NoSwap", "LimitedSwap")(c, it)
	}
}

func isPreviousMinor(c *checker, it item) {
	if want := fmt.Sprintf("1.%d", c.Version.Minor-1); c.Version.Minor != 0 && it.Text != "" && it.Text != want {
		c.bad(it, "is refused: the kubelet of %s takes only %q.", c.Version, want)
	}
}

func isVModule(c *checker, it item) {
	pattern := it.Get("filePattern")
	if level, _ := it.Get("verbosity").Int64(); !pattern.IsUnknown() && (pattern.Text == "" || strings.ContainsAny(pattern.Text, "=,")) || level > math.MaxInt32 {
		c.bad(it, "needs a file pattern without '=' or ',', and a verbosity that fits 31 bits.")
	}
}

func isTracingEndpoint(c *checker, it item) {
	endpoint := it.Text
	if !strings.Contains(endpoint, "//") {
		endpoint = "dns://" + endpoint
	}
	if u, err := url.Parse(endpoint); err != nil || !slices.Contains([]string{"dns", "unix", "unix-abstract"}, u.Scheme) {
		c.bad(it, "is not a gRPC target. Write host:port, without http:// or https://.")
	}
}

func isImagePattern(c *checker, it item) {
	name, wild := strings.CutSuffix(it.Text, "/*")
	if name == "" || strings.ContainsAny(name, "* \t@") || !wild && strings.Contains(path.Base(name), ":") {
		c.bad(it, "is not an image name without tag or digest, or a prefix that ends in /*.")
	}
}

var ciphers = func() []string {
	names := []string{"TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305", "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305"}
	for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
		names = append(names, suite.Name)
	}
	return names
}()

func isCipher(c *checker, it item) {
	if !slices.Contains(ciphers, it.Text) {
		c.bad(it, "is not one of Go's cipher suite names, such as TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256.%s", problem.Suggest(it.Text, slices.Values(ciphers)))
	}
}

var (
	sysctlPattern    = regexp.MustCompile(`^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*([a-z0-9][-_a-z0-9]*)?[a-z0-9*]$`)
	namespacedSysctl = regexp.MustCompile(`^(net[./].|fs[./]mqueue[./].|kernel[./](sem|shm(all|max|mni|_rmid_forced)?|msg(max|mnb|mni)?)\*?$)`)
)

func isNamespacedSysctl(c *checker, it item) {
	if len(it.Text) > 253 || !sysctlPattern.MatchString(it.Text) || !namespacedSysctl.MatchString(it.Text) {
		c.bad(it, "is not a sysctl that a pod can have of its own: net.*, kernel.msg*, kernel.shm*, kernel.sem or fs.mqueue.*. Put a setting for the whole host in sysctls.")
	}
}

func isLogSize(c *checker, it item) {
	q, ok := ParseQuantity(it.Text)
	if _, whole := q.AsInt64(); !ok {
		c.bad(it, notQuantityFormat)
	} else if !whole {
		c.bad(it, `is refused: the kubelet needs a whole number before the unit, such as "1536Mi", and m means thousandths of a byte.`)
	}
}

var notQuantityFormat = strings.ReplaceAll(notQuantity, "%", "%%")

func (c *checker) checkBytes(it item, v value.Value) {
	if q, ok := ParseQuantity(v.Text); ok && strings.HasSuffix(v.Text, "m") && q.Sign() > 0 {
		c.report(problem.QuantityMilli, it, `In %s the suffix m means thousandths of a byte. Write "%sMi" for mebibytes.`, it, strings.TrimSuffix(v.Text, "m"))
	}
}
