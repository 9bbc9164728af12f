package bottlerocket

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// fields has the kubelet field of each key under settings.kubernetes that has one
// (bottlerocket-core-kit, packages/kubernetes-*/kubelet-config).
var fields = map[string]*kubelet.Field{
	"allowed-unsafe-sysctls":                  kubelet.AllowedUnsafeSysctls,
	"cluster-dns-ip":                          kubelet.ClusterDNS,
	"cluster-domain":                          kubelet.ClusterDomain,
	"container-log-max-files":                 kubelet.ContainerLogMaxFiles,
	"container-log-max-size":                  kubelet.ContainerLogMaxSize,
	"container-log-max-workers":               kubelet.ContainerLogMaxWorkers,
	"container-log-monitor-interval":          kubelet.ContainerLogMonitorInterval,
	"container-runtime-endpoint":              kubelet.ContainerRuntimeEndpoint,
	"cpu-cfs-quota-enforced":                  kubelet.CPUCFSQuota,
	"cpu-manager-policy":                      kubelet.CPUManagerPolicy,
	"cpu-manager-policy-options":              kubelet.CPUManagerPolicyOptions,
	"cpu-manager-reconcile-period":            kubelet.CPUManagerReconcilePeriod,
	"event-burst":                             kubelet.EventBurst,
	"event-qps":                               kubelet.EventRecordQPS,
	"eviction-hard":                           kubelet.EvictionHard,
	"eviction-max-pod-grace-period":           kubelet.EvictionMaxPodGracePeriod,
	"eviction-soft":                           kubelet.EvictionSoft,
	"eviction-soft-grace-period":              kubelet.EvictionSoftGracePeriod,
	"ids-per-pod":                             kubelet.UserNamespacesIdsPerPod,
	"image-gc-high-threshold-percent":         kubelet.ImageGCHighThresholdPercent,
	"image-gc-low-threshold-percent":          kubelet.ImageGCLowThresholdPercent,
	"image-maximum-gc-age":                    kubelet.ImageMaximumGCAge,
	"image-minimum-gc-age":                    kubelet.ImageMinimumGCAge,
	"kube-api-burst":                          kubelet.KubeAPIBurst,
	"kube-api-qps":                            kubelet.KubeAPIQPS,
	"kube-reserved":                           kubelet.KubeReserved,
	"log-level":                               kubelet.LoggingVerbosity,
	"max-parallel-image-pulls":                kubelet.MaxParallelImagePulls,
	"max-pods":                                kubelet.MaxPods,
	"memory-manager-policy":                   kubelet.MemoryManagerPolicy,
	"memory-manager-reserved-memory":          kubelet.ReservedMemory,
	"memory-reservation-policy":               kubelet.MemoryReservationPolicy,
	"memory-swap-behavior":                    kubelet.MemorySwapSwapBehavior,
	"memory-throttling-factor":                kubelet.MemoryThrottlingFactor,
	"pod-pids-limit":                          kubelet.PodPidsLimit,
	"provider-id":                             kubelet.ProviderID,
	"registry-burst":                          kubelet.RegistryBurst,
	"registry-qps":                            kubelet.RegistryPullQPS,
	"reserved-cpus":                           kubelet.ReservedSystemCPUs,
	"seccomp-default":                         kubelet.SeccompDefault,
	"server-tls-bootstrap":                    kubelet.ServerTLSBootstrap,
	"shutdown-grace-period":                   kubelet.ShutdownGracePeriod,
	"shutdown-grace-period-for-critical-pods": kubelet.ShutdownGracePeriodCriticalPods,
	"single-process-oom-kill":                 kubelet.SingleProcessOOMKill,
	"static-pods-enabled":                     kubelet.StaticPodPath,
	"system-reserved":                         kubelet.SystemReserved,
	"topology-manager-policy":                 kubelet.TopologyManagerPolicy,
	"topology-manager-policy-options":         kubelet.TopologyManagerPolicyOptions,
	"topology-manager-scope":                  kubelet.TopologyManagerScope,
}

const staticPodPath = "/etc/kubernetes/static-pods/"

var profile = kubelet.Profile{
	Base: eks.KubeletBase.With(kubelet.Values{
		kubelet.PodPidsLimit:          value.Int(1048576),
		kubelet.FailSwapOn:            template[kubelet.FailSwapOn],
		kubelet.RuntimeRequestTimeout: template[kubelet.RuntimeRequestTimeout],
	}),
	ManagedFields: eks.ManagedFields,
	ManagedFlags:  eks.ManagedFlags,
	NoFlags:       true,
	NoGates:       true,
}

var noEviction = kubelet.EvictionHard.Default().MapStrings(func(string) string { return "0%" })

// readField adds a key of settings.kubernetes as the kubelet field that it becomes.
func (b *builder) readField(f *kubelet.Field, c value.Cursor, rank setting.Rank) {
	if f == kubelet.MaxParallelImagePulls && c.Text == "0" { // the template leaves it out
		return
	}
	v := asField(f, c)
	if v.IsEmpty() {
		return
	}
	// An existing table replaces the default thresholds.
	if f == kubelet.EvictionHard && rank == setting.Existing {
		b.Kubelet.Clear(f, c)
		if value.Equal(v, noEviction) {
			return
		}
	}
	b.Kubelet.ReadConverted(f, c.With(v), rank)
}

// asField returns a value of Bottlerocket's in the kubelet's grammar.
func asField(f *kubelet.Field, c value.Cursor) value.Value {
	if c.HasUnknown() {
		return value.UnknownValue
	}
	switch f {
	case kubelet.ClusterDNS:
		if c.Kind == value.String {
			return value.ListOf(c.Value)
		}
	case kubelet.StaticPodPath:
		if c.Convert(value.Bool).IsTrue() {
			return value.Str(staticPodPath)
		}
		return value.Str("")
	case kubelet.MemoryManagerPolicy:
		return memoryPolicyAliases[c.Text].Or(c.Value)
	case kubelet.CPUManagerPolicyOptions:
		options := value.MapOf(nil)
		for _, option := range c.Texts() {
			options.Fields[option] = value.Str("true")
		}
		return options
	case kubelet.ReservedMemory:
		list := value.ListOf()
		for numa, table := range c.Pairs() {
			if table.Get("enabled").Convert(value.Bool).IsTrue() {
				limits := table.Clone()
				delete(limits.Fields, "enabled")
				list.Items = append(list.Items, value.MapOf(value.Fields{"numaNode": value.Str(numa).Convert(value.Number), "limits": limits}))
			}
		}
		return list
	}
	return c.Value
}

// asKey returns a field's value in Bottlerocket's grammar. It is null if no key is needed.
func (l *lowered) asKey(f *kubelet.Field, pending []*setting.Entry) value.Value {
	v := setting.Tree(pending, len(f.Key()))
	switch {
	case l.Set.WaitsForApply(f.Key()...) && (f.IsMap() || v.HasUnknown()):
		return value.UnknownValue
	case f.Type == "duration" || f == kubelet.EvictionSoftGracePeriod:
		return v.MapStrings(toDuration)
	}
	switch f {
	case kubelet.ClusterDNS: // Karpenter decodes only a string
		if len(v.Items) == 1 {
			return v.Items[0]
		}
	case kubelet.ImageGCHighThresholdPercent, kubelet.ImageGCLowThresholdPercent:
		return v.Convert(value.String)
	case kubelet.ContainerLogMaxSize:
		return v.MapStrings(withSuffix)
	case kubelet.ReservedSystemCPUs:
		return toCPUs(v)
	case kubelet.StaticPodPath:
		return value.Boolean(v.Text != "")
	case kubelet.CPUManagerPolicyOptions:
		return enabledOptions(l.kubelet.Value(f))
	case kubelet.TopologyManagerPolicyOptions:
		return typedOptions(v)
	case kubelet.EvictionHard: // the table replaces the defaults, and an empty one would bring them back
		all := l.kubelet.Value(f)
		if !all.IsEmpty() {
			return all.MapStrings(toQuantity)
		}
		return noEviction
	case kubelet.EvictionSoft, kubelet.KubeReserved, kubelet.SystemReserved:
		return v.MapStrings(toQuantity)
	case kubelet.ReservedMemory:
		return byNUMANode(v)
	}
	return v
}

// The template does not quote the list, so a single CPU would reach the kubelet as a number.
func toCPUs(v value.Value) value.Value {
	switch {
	case v.Text == "":
		return value.Value{}
	case isDigits(v.Text):
		return value.Str(v.Text + "-" + v.Text)
	}
	return v
}

func enabledOptions(options value.Value) value.Value {
	return value.Strings(slices.DeleteFunc(options.Keys(), func(name string) bool {
		on, _ := strconv.ParseBool(options.Fields[name].Text)
		return !on
	})...)
}

func typedOptions(options value.Value) value.Value {
	typed := options.Clone()
	for name, option := range options.Fields {
		on, err := strconv.ParseBool(option.Text)
		if err == nil && name == "prefer-closest-numa-nodes" {
			typed.Fields[name] = value.Boolean(on)
		} else {
			typed.Fields[name] = option.Convert(value.Number)
		}
	}
	return typed
}

func byNUMANode(reservations value.Value) value.Value {
	tables := value.MapOf(nil)
	for _, item := range reservations.Items {
		numa := item.Get("numaNode").Or(value.Int(0)).Text
		tables.Put(value.Boolean(true), numa, "enabled")
		for kind, limit := range item.Get("limits").Fields {
			tables.Put(limit.MapStrings(toQuantity), numa, kind)
		}
	}
	return tables
}

func toDuration(text string) string {
	d, err := time.ParseDuration(text)
	switch {
	case err != nil || isDuration(text):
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
	q, ok := kubelet.ParseQuantity(text)
	if ok && !isQuantity(text) {
		return resource.NewDecimalQuantity(*q.AsDec(), resource.DecimalSI).String()
	}
	return text
}

// The template does not quote the size, so bare digits would reach the kubelet as a number.
func withSuffix(text string) string {
	text = toQuantity(text)
	q, ok := kubelet.ParseQuantity(text)
	if !ok || !isDigits(text) {
		return text
	}
	binary := resource.NewQuantity(q.Value(), resource.BinarySI).String()
	if strings.HasSuffix(binary, "i") {
		return binary
	}
	return value.Float(float64(q.Value())/1000).Text + "k"
}
