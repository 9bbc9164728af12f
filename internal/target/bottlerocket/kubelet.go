package bottlerocket

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// fields has the kubelet field of each key under settings.kubernetes that has one.
var fields = map[string]string{
	"allowed-unsafe-sysctls": "allowedUnsafeSysctls", "cluster-dns-ip": "clusterDNS", "cluster-domain": "clusterDomain",
	"container-log-max-files": "containerLogMaxFiles", "container-log-max-size": "containerLogMaxSize",
	"container-log-max-workers": "containerLogMaxWorkers", "container-log-monitor-interval": "containerLogMonitorInterval",
	"container-runtime-endpoint": "containerRuntimeEndpoint", "cpu-cfs-quota-enforced": "cpuCFSQuota", "cpu-manager-policy": "cpuManagerPolicy",
	"cpu-manager-policy-options": "cpuManagerPolicyOptions", "cpu-manager-reconcile-period": "cpuManagerReconcilePeriod",
	"event-burst": "eventBurst", "event-qps": "eventRecordQPS", "eviction-hard": "evictionHard",
	"eviction-max-pod-grace-period": "evictionMaxPodGracePeriod", "eviction-soft": "evictionSoft", "eviction-soft-grace-period": "evictionSoftGracePeriod",
	"ids-per-pod": "userNamespaces.idsPerPod", "image-gc-high-threshold-percent": "imageGCHighThresholdPercent",
	"image-gc-low-threshold-percent": "imageGCLowThresholdPercent", "image-maximum-gc-age": "imageMaximumGCAge", "image-minimum-gc-age": "imageMinimumGCAge",
	"kube-api-burst": "kubeAPIBurst", "kube-api-qps": "kubeAPIQPS", "kube-reserved": "kubeReserved", "log-level": "logging.verbosity",
	"max-parallel-image-pulls": "maxParallelImagePulls", "max-pods": "maxPods", "memory-manager-policy": "memoryManagerPolicy",
	"memory-manager-reserved-memory": "reservedMemory", "memory-reservation-policy": "memoryReservationPolicy",
	"memory-swap-behavior": "memorySwap.swapBehavior", "memory-throttling-factor": "memoryThrottlingFactor", "pod-pids-limit": "podPidsLimit",
	"provider-id": "providerID", "registry-burst": "registryBurst", "registry-qps": "registryPullQPS", "reserved-cpus": "reservedSystemCPUs",
	"seccomp-default": "seccompDefault", "server-tls-bootstrap": "serverTLSBootstrap", "shutdown-grace-period": "shutdownGracePeriod",
	"shutdown-grace-period-for-critical-pods": "shutdownGracePeriodCriticalPods", "single-process-oom-kill": "singleProcessOOMKill",
	"static-pods-enabled": "staticPodPath", "system-reserved": "systemReserved", "topology-manager-policy": "topologyManagerPolicy",
	"topology-manager-policy-options": "topologyManagerPolicyOptions", "topology-manager-scope": "topologyManagerScope",
}

const staticPodPath = "/etc/kubernetes/static-pods/"

// fixed has what Bottlerocket's template sets and no key changes. A request for the same value passes.
var fixed = kubelet.Table(
	"address", "0.0.0.0", "authentication.anonymous.enabled", "false", "authentication.webhook.enabled", "true", "authorization.mode", "Webhook",
	"cgroupDriver", "systemd", "cgroupRoot", "/", "failSwapOn", "false", "featureGates RotateKubeletServerCertificate", "true",
	"hairpinMode", "hairpin-veth", "healthzPort", "10248", "port", "10250", "protectKernelDefaults", "true", "readOnlyPort", "0",
	"resolvConf", "/run/netdog/resolv.conf", "runtimeRequestTimeout", "15m", "serializeImagePulls", "false",
	// Bottlerocket removes these itself when CPUs are reserved, which other targets leave to the user.
	"kubeReservedCgroup", "", "systemReservedCgroup", "",
)

var profile = kubelet.Profile{
	Base: target.EKSBase("podPidsLimit", "1048576", "failSwapOn", "false", "runtimeRequestTimeout", "15m"), Managed: target.EKSManaged, NoFlags: true,
}

var noEviction = kubelet.Lookup("evictionHard").Default(0).MapStrings(func(string) string { return "0%" })

// readField adds a key of settings.kubernetes as the kubelet field that it becomes.
func (b *builder) readField(f *kubelet.Field, c value.Cursor, rank setting.Rank) {
	v := c.Value
	switch {
	case c.HasUnknown():
		v = value.UnknownValue
	case f.Path == "clusterDNS" && c.Kind == value.String:
		v = value.ListOf(v)
	case f.Path == "staticPodPath" && c.Convert(value.Bool).IsTrue():
		v = value.Str(staticPodPath)
	case f.Path == "staticPodPath":
		v = value.Str("")
	case f.Path == "maxParallelImagePulls" && c.Text == "0":
		return
	case f.Path == "cpuManagerPolicyOptions":
		v = value.MapOf(nil)
		for _, option := range c.Texts() {
			v.Fields[option] = value.Str("true")
		}
	case f.Path == "reservedMemory":
		v = value.ListOf()
		for numa, table := range c.Pairs() {
			if limits := table.Clone(); table.Get("enabled").Convert(value.Bool).IsTrue() {
				delete(limits.Fields, "enabled")
				v.Items = append(v.Items, value.MapOf(value.Fields{"numaNode": value.Str(numa).Convert(value.Number), "limits": limits}))
			}
		}
	}
	if f.Path == "evictionHard" && rank == setting.Existing && !v.IsEmpty() {
		b.Kubelet.ReadExisting(c.With(value.MapOf(value.Fields{f.Path: value.MapOf(nil)})), true)
	}
	cleared := f.Path == "evictionHard" && rank == setting.Existing && value.Equal(v, noEviction)
	if !v.IsEmpty() && !cleared {
		b.Kubelet.ReadConverted(f, c.With(v), rank)
	}
}

// lowerField returns a field's value in Bottlerocket's grammar. It is null if no key is needed.
func (b *builder) lowerField(f *kubelet.Field, pending []*setting.Entry) value.Value {
	v := setting.Tree(pending, len(f.Key()))
	switch {
	case v.HasUnknown():
		return value.UnknownValue
	case f.Type == "duration" || f.Path == "evictionSoftGracePeriod":
		return v.MapStrings(toDuration)
	}
	switch f.Path {
	case "clusterDNS": // Karpenter decodes only a string
		if len(v.Items) == 1 {
			return v.Items[0]
		}
	case "imageGCHighThresholdPercent", "imageGCLowThresholdPercent":
		return v.Convert(value.String)
	case "containerLogMaxSize":
		return v.MapStrings(withSuffix)
	case "reservedSystemCPUs": // the template does not quote it
		if digitsPattern.MatchString(v.Text) {
			return value.Str(v.Text + "-" + v.Text)
		}
		if v.Text == "" {
			return value.Value{}
		}
	case "staticPodPath":
		return value.Boolean(v.Text != "")
	case "cpuManagerPolicyOptions":
		options := b.Kubelet.Value(f.Path)
		return value.Strings(slices.DeleteFunc(options.Keys(), func(name string) bool {
			on, _ := strconv.ParseBool(options.Fields[name].Text)
			return !on
		})...)
	case "topologyManagerPolicyOptions":
		for name, option := range v.Fields {
			if on, err := strconv.ParseBool(option.Text); err == nil && name == "prefer-closest-numa-nodes" {
				v.Fields[name] = value.Boolean(on)
			} else {
				v.Fields[name] = option.Convert(value.Number)
			}
		}
	case "evictionHard": // the table replaces the defaults, and an empty one would bring them back
		v = b.Kubelet.Value(f.Path)
		if v.IsEmpty() {
			return noEviction
		}
		return v.MapStrings(toQuantity)
	case "evictionSoft", "kubeReserved", "systemReserved":
		return v.MapStrings(toQuantity)
	case "reservedMemory":
		tables := value.MapOf(nil)
		for _, item := range v.Items {
			numa := item.Get("numaNode").Or(value.Int(0)).Text
			tables.Put(value.Boolean(true), numa, "enabled")
			for kind, limit := range item.Get("limits").Fields {
				tables.Put(limit.MapStrings(toQuantity), numa, kind)
			}
		}
		return tables
	}
	return v
}

func toDuration(text string) string {
	d, err := time.ParseDuration(text)
	switch {
	case err != nil || durationPattern.MatchString(text):
		return text
	case d > 0 && d < time.Second:
		return value.Float(float64(d)/float64(time.Millisecond)).Text + "ms"
	}
	return d.String()
}

func toQuantity(text string) string {
	if text == "100%" {
		return "0%" // both switch the signal off
	}
	if q, ok := kubelet.ParseQuantity(text); ok && !quantityPattern.MatchString(text) {
		return resource.NewDecimalQuantity(*q.AsDec(), resource.DecimalSI).String()
	}
	return text
}

// The template does not quote the size, so bare digits would reach the kubelet as a number.
func withSuffix(text string) string {
	text = toQuantity(text)
	q, ok := kubelet.ParseQuantity(text)
	if !ok || !digitsPattern.MatchString(text) {
		return text
	}
	if binary := resource.NewQuantity(q.Value(), resource.BinarySI).String(); strings.HasSuffix(binary, "i") {
		return binary
	}
	return value.Float(float64(q.Value())/1000).Text + "k"
}
