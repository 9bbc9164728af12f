package al2023

import (
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// lowered is the node as a NodeConfig, and the work that nodeadm does not do.
type lowered struct {
	*builder
	kubelet *kubelet.Lowered
	spec    value.Value
	work    *work.Work
}

func (b *builder) Lower() target.Lowered {
	l := &lowered{builder: b, kubelet: b.Kubelet.Lower(b.profile()), work: work.Collect(b.Node)}
	l.spec = l.newSpec()
	l.work.RunAfterInUnit()
	return l
}

// gracefulShutdown is the first minor version for which nodeadm sets the shutdown periods (nodeadm/internal/kubelet/config.go).
const gracefulShutdown = 34

var (
	base         = target.AmazonBase.With(kubelet.Values{kubelet.LoggingVerbosity: value.Int(2)})
	gracefulBase = base.With(kubelet.Values{kubelet.ShutdownGracePeriod: value.Str("2m30s"), kubelet.ShutdownGracePeriodCriticalPods: value.Str("30s")})
)

func (b *builder) profile() kubelet.Profile {
	p := kubelet.Profile{
		Base:               base,
		ManagedFields:      target.EKSManagedFields,
		ManagedFlags:       target.EKSManagedFlags,
		DropIn:             true,
		ReservesByInstance: b.Set.Value(key("kubelet.maxPodsExpression")...).IsNull(),
	}
	if b.Kubelet.Version.Minor >= gracefulShutdown {
		p.Base = gracefulBase
	}
	return p
}

func (l *lowered) newSpec() value.Value {
	spec := setting.Tree(l.Set.Pending(name), 1)
	for nodeadm, input := range clusterKeys {
		if e := l.Set.Get(node.Cluster, input); e != nil && e.IsPending() {
			spec.Put(e.Value, "cluster", nodeadm)
		}
	}
	if !l.kubelet.Config.IsEmpty() {
		spec.Put(l.kubelet.Config, "kubelet", "config")
	}
	if flags := l.kubelet.CommandLine(); len(flags) > 0 {
		spec.Put(value.Strings(flags...), "kubelet", "flags")
	}
	if environment := l.Set.Pending(node.Environment); len(environment) > 0 {
		spec.Put(setting.Tree(environment, 1), "instance", "environment")
	}
	v3 := l.runtime.NeedsV3()
	if config := l.runtime.Render(v3); !config.IsEmpty() {
		// nodeadm picks its template by looking for version 3's table names, not by this key.
		if text := toml.Write(config); !v3 {
			config.Put(value.Int(2), "version")
		} else if namesV3(text) {
			config.Put(value.Int(3), "version")
		}
		spec.Put(value.Str(toml.Write(config)), "containerd", "config")
	}
	if len(l.Set.Pending(node.Rlimits)) > 0 {
		spec.Put(l.rlimits(), "containerd", "baseRuntimeSpec", "process", "rlimits")
	}
	return spec
}

// A list of limits replaces the image's, so its one limit is repeated (nodeadm/internal/containerd/base-runtime-spec.json).
func (b *builder) rlimits() value.Value {
	limit := func(name string, soft, hard value.Value) value.Value {
		item := value.Fields{"type": value.Str("RLIMIT_" + strings.ToUpper(name)), "soft": soft, "hard": hard}
		for k, v := range item {
			if v.Text == "-1" {
				item[k] = value.Int(int64(unlimited))
			}
		}
		return value.MapOf(item)
	}
	list := value.ListOf()
	if b.Set.Get(node.Rlimits, "nofile") == nil && !b.ownRlimits {
		list.Items = append(list.Items, limit("nofile", value.Int(65536), value.Int(1048576)))
	}
	for _, e := range b.Set.Under(node.Rlimits) {
		list.Items = append(list.Items, limit(e.Leaf(), e.Value.Get("soft"), e.Value.Get("hard")))
	}
	return list
}
