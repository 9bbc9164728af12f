package al2023

import (
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// The files that the node reads beside its user data (nodeadm/internal/kubelet/config.go, and nodeadm-run.service).
const (
	kubeletConfig      = "/etc/kubernetes/kubelet/config.json"
	kubeletDropIns     = "/etc/kubernetes/kubelet/config.json.d/"
	kubeletEnvironment = "/etc/eks/kubelet/environment"
	// pullHelpersConfig is written by nodeadm/internal/kubelet/image-credential-provider.go.
	pullHelpersConfig = "/etc/eks/image-credential-provider/config.json"
	// ownDropIn has the kubelet config of the NodeConfigs.
	ownDropIn = kubeletDropIns + "40-nodeadm.conf"
)

// isLateConfig follows nodeadm/internal/configprovider/file.go.
func isLateConfig(file string) bool {
	return path.Dir(file)+"/" == lateDir && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file)))
}

// lateFile is a file that the node lays over or under its user data, and that is not in the merge.
type lateFile struct {
	timeline.Change
	*builder
	// flags is its part of the kubelet's command line.
	flags string
	under bool
}

type lateFiles struct {
	// certain are in place whatever the script blocks hold, and all adds those that script blocks write.
	certain, all []lateFile
	// unread are the files in those folders that the node passes over.
	unread map[string][]timeline.Change
}

const (
	notNodeConfig = "nodeadm reads only the files there that end in .yaml, .yml or .json."
	notDropIn     = "The kubelet reads only the files there that end in .conf."
	noDropIns     = "nodeadm gives the kubelet that folder only if a NodeConfig has kubelet.config. Move its settings to the kubelet block."
)

func (l *lowered) readLateFiles() lateFiles {
	late := lateFiles{unread: map[string][]timeline.Change{}}
	readsDropIns := l.readsDropIns()
	for _, c := range timeline.LastPerFile(l.Timeline.Changes(lateDir)) {
		switch {
		case !isLateConfig(c.Path):
			late.unread[notNodeConfig] = append(late.unread[notNodeConfig], c)
		case c.Source != timeline.ExistingData: // the existing data's are in the merge
			file := l.readLateFile(c, (*lateFile).readNodeConfig)
			late.all, readsDropIns = append(late.all, file), readsDropIns || file.hasKubeletConfig
		}
	}
	for _, c := range timeline.LastPerFile(l.Timeline.Changes(kubeletDropIns)) {
		switch {
		case path.Ext(c.Path) != ".conf":
			late.unread[notDropIn] = append(late.unread[notDropIn], c)
		case readsDropIns:
			file := l.readLateFile(c, (*lateFile).readDropIn)
			file.under = c.Path < ownDropIn
			late.all = append(late.all, file)
		case !l.Set.WaitsForApply():
			late.unread[noDropIns] = append(late.unread[noDropIns], c)
		}
	}
	late.certain = slices.DeleteFunc(slices.Clone(late.all), func(file lateFile) bool { return file.Source == timeline.ScriptBlock })
	mayRead := len(l.Timeline.Changes(kubeletDropIns)) > 0 && !readsDropIns && l.Set.WaitsForApply()
	if mayRead || l.FileMayWrite(lateDir, kubeletDropIns) {
		unknown := l.readLateFile(timeline.Change{}, nil)
		late.certain, late.all = append(late.certain, unknown), append(late.all, unknown)
	}
	return late
}

// readsDropIns reports whether it is certain that the kubelet gets --config-dir. EKS's and Karpenter's own NodeConfigs have kubelet.config.
func (l *lowered) readsDropIns() bool {
	if l.Mode == node.EKS || l.Mode == node.Karpenter {
		return true
	}
	return l.hasKubeletConfig || !l.kubelet.Config.IsEmpty() || l.Set.Get(kubelet.Flags, "config-dir") != nil
}

// readLateFile reads one file. Without a reader it stands for files that are not known yet.
func (l *lowered) readLateFile(c timeline.Change, read func(*lateFile)) lateFile {
	n := l.NewForFile()
	file := lateFile{Change: c, builder: &builder{Node: n, runtime: &containerd.Settings{Node: n, Host: l.runtime.Host}}}
	switch {
	case read == nil:
		n.Set.AddUnknown()
	case c.Replaces && c.Command == nil && !mime.Resembles(c.Content):
		read(&file)
	}
	n.Set.Resolve(setting.Policy{})
	return file
}

func (f *lateFile) readNodeConfig() {
	at, line := f.Place()
	words := f.builder.readNodeConfig(f.Content, at, line)
	f.Kubelet.ReadFlags(words, setting.Existing)
	f.flags = strings.Join(kubelet.Quoted(words), " ")
}

// The kubelet exits on a drop-in that does not say what it is (mergeKubeletConfigurations, kubernetes' cmd/kubelet/app/server.go).
func (f *lateFile) readDropIn() {
	at, line := f.Place()
	doc, err := yaml.Parse(f.Content, line)
	if err != nil {
		f.Problems.AddSyntax(at, err)
		return
	}
	c := value.Cursor{Value: doc, Path: at}
	f.Require(c, "apiVersion", "kind")
	f.Kubelet.ReadExisting(c, false)
}

// onNode is the node with some of those files laid over it. It is for rules, and has nothing to render.
func (l *lowered) onNode(files []lateFile) *lowered {
	if len(files) == 0 {
		return l
	}
	sets := []*setting.Set{l.Set}
	for _, file := range files {
		if file.under {
			sets = slices.Insert(sets, slices.Index(sets, l.Set), file.Set)
		} else {
			sets = append(sets, file.Set)
		}
	}
	b, runtime, k := *l.builder, *l.runtime, *l.kubelet
	b.Node = l.WithSet(setting.Stack(sets...))
	b.runtime, runtime.Node, k.Settings = &runtime, b.Node, b.Kubelet
	runtime.SOCI = b.Set.Value(name, "featureGates", "FastImagePull").Or(value.Boolean(false))
	k.Profile.SignsInByIAM = b.profile().SignsInByIAM
	return &lowered{builder: &b, kubelet: &k}
}

func (l *lowered) checkLateFiles() {
	for _, why := range slices.Sorted(maps.Keys(l.late.unread)) {
		for _, c := range l.late.unread[why] {
			hostfile.ReportUnread(l.Node, c, why)
		}
	}
	rerun := l.lateAt != nil
	for _, file := range l.late.all {
		unit.CheckFlagsOverFile(l.Node, l.kubelet, file.flags, file.Change)
		if !file.under {
			l.Set.CheckUndone(file.Set, file.Path)
			unit.CheckLastFlags(l.Node, file.flags, file.Change)
			l.checkLateRuntime(file)
			l.checkLateTaints(file)
		}
		if isLateConfig(file.Path) {
			rerun = true
			file.checkNumbers()
			file.checkRlimits()
		}
	}
	// A NodeConfig file has nodeadm write everything again, after the user data has run (nodeadm/cmd/nodeadm/init/init.go).
	if rerun {
		hostfile.CheckRegenerated(l.Node, math.MaxInt)
	} else {
		l.checkEmptyKeys()
	}
	if l.lateAt == nil {
		return
	}
	onHostAlone := []string{node.Files, node.Scripts, node.AtBoot, kernel.Sysctls, kernel.Modules}
	overrides := func(e *setting.Entry) bool {
		return !slices.Contains(onHostAlone, e.Key[0]) && l.Set.Has(setting.Existing, e.Key)
	}
	losesTaints := l.lateTaints && len(l.kubelet.Taints) > 0
	losesRlimits := l.lateRlimits && l.rendersRlimits()
	if losesTaints || losesRlimits || slices.ContainsFunc(l.Set.Pending(), overrides) {
		l.Problems.Add(problem.Overwritten, l.lateAt, "nodeadm lays this file over the user data, so an override, or a new taint or limit, might not hold. Make the NodeConfig a part of its own.")
	}
}

// checkLateTaints is for routed taints. Karpenter puts them in the config, where a later list replaces them.
func (l *lowered) checkLateTaints(file lateFile) {
	if l.Mode != node.Karpenter || len(file.Set.Under(kubelet.Taints)) == 0 {
		return
	}
	for _, e := range l.Set.Routed(kubelet.Taints) {
		e.Report(l.Problems, problem.Overwritten, "%s writes %s, whose taints replace Karpenter's on the node. Move them into taint blocks.", file.At, file.Path)
	}
}

// checkLateRuntime finds a file that undoes containerd's settings without naming them.
func (l *lowered) checkLateRuntime(file lateFile) {
	v2At, v3At := file.runtime.Schemas()
	other := v3At
	if l.runtime.NeedsV3() {
		other = v2At
	}
	if other != nil && !l.Set.WaitsForApply(containerd.Domain) {
		hostfile.CheckGenerated(l.Node, l.FirstNew(containerd.Domain), []timeline.Change{file.Change})
	}
	if file.ownRlimits {
		hostfile.CheckGenerated(l.Node, l.FirstNew(unit.Rlimits), []timeline.Change{file.Change})
	}
}
