package al2

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/work"
)

// lowered is the node as a bootstrap.sh call, and the work around it.
type lowered struct {
	*builder
	kubelet *kubelet.Lowered
	// options and flags are what the call lacks: its own, and the kubelet's.
	options []option
	flags   []string
	work    *work.Work
	// before and after are the commands on each side of the call.
	before, after string
}

// option is one of bootstrap.sh's. The cluster's name is the option "".
type option struct{ name, value string }

func (b *builder) Lower() target.Lowered {
	l := &lowered{builder: b, kubelet: b.Kubelet.Lower(b.profile()), options: b.newOptions(), work: work.Collect(b.Node, nil)}
	l.work.AddDropIns()
	// What follows someone else's call may read its status, or never run.
	if b.Mode == node.Self && b.call == nil && b.unseen == nil {
		l.after = l.work.AwaitAfterInUnit()
	} else {
		l.work.RunAfterInUnit()
	}
	l.lowerKubelet()
	l.work.AddAtBoot("")
	runtimeFiles, edit := b.runtime.Edit()
	l.work.AddStep(edit)
	if slices.ContainsFunc(b.runtime.Secrets(), (*setting.Entry).IsPending) {
		l.work.KeepRuntimeConfigPrivate()
	}
	if l.work.Restart {
		l.work.AddStep("systemctl daemon-reload\nsystemctl try-restart " + b.Image.Runtime + "\n")
	}
	steps := l.work.Inline(l.joinsAnyway())
	l.before = steps.Commands(work.WriteFiles(slices.Concat(l.work.Files, runtimeFiles)))
	return l
}

// joinsAnyway reports whether the bootstrap.sh call is in another script than the provider's steps, so that their failure does not stop it.
func (b *builder) joinsAnyway() bool {
	if len(b.calls) > 0 {
		return !b.takesLinesBeforeCall()
	}
	return b.unseen != nil || !b.ownsCall()
}

// takesLinesBeforeCall reports whether the steps can stand just before the existing data's only call.
func (b *builder) takesLinesBeforeCall() bool {
	return b.editsCall() || (len(b.calls) == 1 && b.call.Script.IsEditable && !b.call.Conditional)
}

func (l *lowered) KubeletOnNode() *kubelet.Lowered { return l.kubelet }

func (l *lowered) ContainerdInForce() []setting.InForce { return l.runtime.InForce() }

var managedFlags = func() map[string]string {
	flags := maps.Clone(eks.ManagedFlags)
	delete(flags, "config-dir")
	return flags
}()

func (b *builder) profile() kubelet.Profile {
	p := kubelet.Profile{
		Base:               eks.AmazonBase,
		ManagedFields:      eks.ManagedFields,
		ManagedFlags:       managedFlags,
		FlagsFirst:         b.ownsCall(),
		NoFlags:            !b.ownsCall(),
		ReservesByInstance: true,
		CgroupV1:           true,
		JoinsTaints:        b.appendsAtStart(),
		StandardFlags:      map[string]string{"config": kubeletConfig, "kubeconfig": "/var/lib/kubelet/kubeconfig"},
		SignsInByIAM:       b.Set.Value(name, "enable-local-outpost").Or(value.Str("false")).Text == "false",
	}
	if b.Set.Value(name, "use-max-pods").Text == "false" {
		p.Base = p.Base.With(kubelet.Values{kubelet.MaxPods: {}})
	}
	// bootstrap.sh sees the flag for reserved CPUs, and then leaves the cgroups out.
	if cpus := b.Set.Value(kubelet.ReservedSystemCPUs.Key()...); cpus.MayBeSet() {
		var cgroup value.Value
		if cpus.IsUnknown() {
			cgroup = value.UnknownValue
		}
		p.Base = p.Base.With(kubelet.Values{kubelet.KubeReservedCgroup: cgroup, kubelet.SystemReservedCgroup: cgroup})
	}
	return p
}

// lowerKubelet splits the kubelet's settings into flags, a drop-in, and an edit of the image's config.
func (l *lowered) lowerKubelet() {
	config := l.kubelet.Config.Clone()
	var appended []string
	if l.ownsCall() {
		l.flags = l.kubelet.CommandLine()
		// bootstrap.sh overwrites kubeReserved whole, and so would a flag; only a drop-in keeps its other keys.
		if reserved := config.Get("kubeReserved"); reserved.MayBeSet() {
			delete(config.Fields, "kubeReserved")
			file := fmt.Sprintf("%s/%03d.conf", unit.KubeletDropIns, l.rounds+1)
			l.flags = append(l.flags, l.work.AddKubeletDropIn(file, value.MapOf(value.Fields{"kubeReserved": reserved}), hostos.Public)...)
		}
		if l.appendsAtStart() {
			appended, l.flags = l.flags, nil
		}
	} else if len(l.kubelet.Taints) > 0 {
		taints := value.ListOf()
		for _, t := range l.kubelet.Taints {
			taints.Items = append(taints.Items, t.Object())
		}
		config.Put(taints, kubelet.RegisterWithTaints.Keys()...)
	}
	for _, e := range l.bootLabels() {
		appended = append(appended, "--node-labels="+e.Leaf()+"="+e.Value.Text)
	}
	l.work.AppendKubeletFlags(appended)
	if !config.IsEmpty() {
		edit := fmt.Sprintf("%s/%03d.json", kubeletEdits, l.rounds+1)
		l.work.AddFile(edit, config.JSON()+"\n", hostos.Private)
		l.work.AddStep(fmt.Sprintf("jq -s '.[0] * .[1]' %[1]s %[2]s >%[2]s.merged\ncat %[2]s.merged >%[1]s\nrm %[2]s.merged\n", kubeletConfig, edit))
	}
}

func (b *builder) bootLabels() []*setting.Entry {
	return slices.DeleteFunc(b.Set.Under(kubelet.Labels), func(e *setting.Entry) bool { return !isBootLabel(e) })
}

// runtimeTemplate is the file that bootstrap.sh makes containerd's config from.
func (b *builder) runtimeTemplate() string {
	if b.call == nil || shell.IsComputed(b.call.values["containerd-config-file"]) {
		return runtimeConfig
	}
	return cmp.Or(b.call.values["containerd-config-file"], runtimeConfig)
}

// newOptions lists the options that the call lacks, without the kubelet's flags.
func (b *builder) newOptions() []option {
	var list []option
	for _, e := range b.Set.Pending(node.Cluster) {
		switch text := e.Value.Text; e.Leaf() {
		case "name":
			list = slices.Insert(list, 0, option{"", text})
		case "endpoint":
			list = append(list, option{"apiserver-endpoint", text})
		case node.CA:
			list = append(list, option{"b64-cluster-ca", text})
		case "service_cidr":
			family := "ipv4"
			if strings.Contains(text, ":") {
				family = "ipv6"
			}
			list = append(list, option{"ip-family", family}, option{"service-" + family + "-cidr", text})
		}
	}
	for _, e := range b.Set.Pending(name) {
		list = append(list, option{e.Leaf(), e.Value.Text})
	}
	return list
}

var reservationSources = []string{"kube_reserved", "extra_config", "defaults", "flags"}

// widen allows for a kubelet setting whose value decides between a flag, which takes no part, and a file.
func widen(config, least, most value.Value) (value.Value, value.Value) {
	for input, v := range config.Get("kubelet").Fields {
		if !v.HasUnknown() {
			continue
		}
		// This one can complete a partial reservation, which then needs no file.
		if slices.Contains(reservationSources, input) && config.Get("bootstrapped_by").Text == string(node.Module) {
			for _, source := range reservationSources {
				least = least.Replace(value.Value{}, "kubelet", source)
			}
		}
		if sample := most.Get("kubelet", input); sample.Kind != value.Number && sample.Kind != value.Bool {
			most = most.Replace(value.Int(41), "kubelet", kubelet.NodeLeaseDurationSeconds.Name.Name) // it has no flag
		}
	}
	return least, most
}
