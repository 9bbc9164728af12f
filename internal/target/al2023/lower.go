package al2023

import (
	"path"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// lowered is the node as a NodeConfig, and the work that nodeadm does not do.
type lowered struct {
	*builder
	kubelet *kubelet.Lowered
	spec    value.Value
	work    *work.Work
	steps   work.Inline
	late    lateFiles
}

func (b *builder) Lower() target.Lowered {
	l := &lowered{builder: b, kubelet: b.Kubelet.Lower(b.profile()), work: work.Collect(b.Node, nil)}
	config, secrets := l.runtime.RenderApart(l.runtime.NeedsV3())
	l.spec = l.newSpec(config)
	l.work.AddSecrets(secrets)
	l.work.AddPrivateVariables(l.variables(isCarriedApart))
	l.addUnlimitedDropIn()
	l.work.AddAtBoot(kubeletEnvironment)
	l.work.RunAfterInUnit()
	// nodeadm-run only comes after cloud-final, and starts the node whatever has become of that.
	l.steps = l.work.Inline(true)
	l.late = l.readLateFiles()
	return l
}

func (l *lowered) KubeletOnNode() *kubelet.Lowered { return l.onNode(l.late.certain).kubelet }

func (l *lowered) ContainerdInForce() []setting.InForce {
	return l.onNode(l.late.certain).runtime.InForce()
}

// gracefulShutdown is the first minor version for which nodeadm sets the shutdown periods (nodeadm/internal/kubelet/config.go).
const gracefulShutdown = 34

var (
	base         = eks.AmazonBase.With(kubelet.Values{kubelet.LoggingVerbosity: value.Int(2)})
	gracefulBase = base.With(kubelet.Values{kubelet.ShutdownGracePeriod: value.Str("2m30s"), kubelet.ShutdownGracePeriodCriticalPods: value.Str("30s")})
)

func baseIn(version kubelet.Version) kubelet.Values {
	if version.Minor >= gracefulShutdown {
		return gracefulBase
	}
	return base
}

func kubeletDefaults(version kubelet.Version) kubelet.Values {
	return baseIn(version).With(eks.AmazonCiphers, eks.GatesIn(version))
}

func (b *builder) profile() kubelet.Profile {
	return kubelet.Profile{
		Base:               baseIn(b.Kubelet.Version),
		ManagedFields:      eks.ManagedFields,
		ManagedFlags:       eks.ManagedFlags,
		DropIn:             true,
		StandardFlags:      map[string]string{"config": kubeletConfig, "config-dir": path.Clean(kubeletDropIns), "kubeconfig": "/var/lib/kubelet/kubeconfig"},
		ReservedElsewhere:  eks.ReservedElsewhere(b.Node),
		SignsInByIAM:       b.Set.Value(key("cluster.enableOutpost")...).Or(value.Boolean(false)).IsFalse(),
		ReservesByInstance: b.Set.Value(key("kubelet.maxPodsExpression")...).IsNull(),
	}
}

func (l *lowered) newSpec(config value.Value) value.Value {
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
	if environment := l.variables(isForNodeadm); len(environment) > 0 {
		spec.Put(setting.Tree(environment, 1), "instance", "environment")
	}
	v3 := l.runtime.NeedsV3()
	if !config.IsEmpty() {
		// nodeadm picks its template by looking for version 3's table names, not by this key.
		if text := toml.Write(config); !v3 {
			config.Put(value.Int(2), "version")
		} else if namesV3(text) {
			config.Put(value.Int(3), "version")
		}
		spec.Put(value.Str(toml.Write(config)), "containerd", "config")
	}
	if len(l.Set.Pending(unit.Rlimits)) > 0 {
		spec.Put(l.rlimits(), "containerd", "baseRuntimeSpec", "process", "rlimits")
	}
	return spec
}
