package rancher

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/layer"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/linux"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// lowerKubelet gives the kubelet its labels, taints and flags through config.yaml, and its other settings in a file.
func (l *lowered) lowerKubelet() {
	d := l.kubelet.Delivery
	var args, labels, taints []string
	for _, a := range d.Flags {
		if a.Name != "node-labels" {
			args = append(args, a.Name+"="+a.Value)
		}
	}
	for _, e := range l.Set.Pending(kubelet.Labels) {
		labels = append(labels, e.Leaf()+"="+e.Value.Text)
	}
	for _, t := range d.Taints {
		taints = append(taints, t.String())
	}
	if !l.kubelet.Profile.JoinsTaints && taints != nil {
		args, taints = append(args, "register-with-taints="+strings.Join(taints, ",")), nil
	}
	l.dropped = slices.Clone(d.Drop)
	switch {
	case d.Config.IsEmpty():
		l.kubeletFile = ""
	case l.release.has(kubeletFolder):
		l.kubeletFile = l.lastIn(kubeletDropIns(l.dataDir), "50-nodeconfig.conf")
		l.work.AddFile(l.kubeletFile, withHeader(d.Config), hostos.Private)
	default:
		l.kubeletFile = l.FreePath(l.configDir() + "/kubelet-nodeconfig.yaml")
		l.work.AddFile(l.kubeletFile, withHeader(layer.Documents{}.MergeTree("", l.mainFile, d.Config)), hostos.Private)
		if args = append(args, "config="+l.kubeletFile); l.Kubelet.OwnConfig {
			l.dropped = append(l.dropped, "config")
		}
	}
	l.appendTo(nodeLabel, labels)
	l.appendTo(nodeTaint, taints)
	l.lowerKubeletArgs(args)
}

func withHeader(config value.Value) string {
	return config.Replace(value.Str(kubelet.APIVersion), "apiVersion").Replace(value.Str(kubelet.Kind), "kind").JSON() + "\n"
}

// heldInFiles lists the values of a key that our own file can take the place of.
func (b *builder) heldInFiles(key string) []item {
	return slices.DeleteFunc(slices.Clone(b.held[key]), func(it item) bool { return it.isFlag })
}

func (l *lowered) lowerKubeletArgs(args []string) {
	held := l.heldInFiles(kubeletArg)
	if l.dropped != nil {
		var kept []string
		for _, w := range kubelet.Without(flagWords(held), l.dropped) {
			kept = append(kept, strings.TrimPrefix(w.Text, "--"))
		}
		l.config.Put(value.Strings(append(kept, args...)...), kubeletArg)
		return
	}
	// An item without a value would swallow our first, so it gets one that says the same.
	if last := len(held) - 1; args != nil && last >= 0 && isBare(held[last]) {
		args = slices.Insert(args, 0, held[last].text+"=true")
	}
	l.appendTo(kubeletArg, args)
}

func (l *lowered) checkKubelet() {
	l.checkKubeletOnCommandLine()
	l.checkKubeletFile()
	l.checkNodeName()
	linux.CheckServingCertificate(l.Node)
	for _, flag := range l.dropped {
		l.checkReplaceable(kubeletArg, flag, l.FirstNew(kubelet.Fields))
	}
	if e := l.Set.Get(kubelet.AllowedUnsafeSysctls.Key()...); e != nil && !e.Value.HasUnknown() && l.hasServiceLB().IsTrue() && !l.isPartlyRead {
		if lacking := lackingForServiceLB(e.Value); len(lacking) > 0 {
			e.Report(l.Problems, problem.BreaksPods, "This replaces the node's own list, so the pods of servicelb cannot start here. Add %s.", strings.Join(lacking, " and "))
		}
	}
	isLeftToRelease := !l.Set.Has(setting.Input, kubelet.ReadOnlyPort.Key()) && !l.Set.Has(setting.Existing, kubelet.ReadOnlyPort.Key())
	if l.opensReadOnlyPort() && isLeftToRelease && !l.Set.MaySet(kubelet.ReadOnlyPort.Key()...) {
		l.Problems.Add(problem.KubeletTrap, problem.At("kubernetes_version"), "1.32.0 to 1.32.3 open the kubelet's read-only port, which asks for no login. "+
			"The provider closes it only on a node that it starts. Use a later release, or set kubelet.read_only_port = 0.")
	}
}

// checkKubeletOnCommandLine reports the settings that the command line beats, and judges the flags that only some calls have.
func (l *lowered) checkKubeletOnCommandLine() {
	labels, _ := registrationWords(l.onCommandLine)
	words := slices.Concat(labels, flagWords(l.onCommandLine[kubeletArg]))
	inputs := slices.Concat(l.Set.Pending(kubelet.Fields), l.Set.Pending(kubelet.Flags), l.Set.Pending(kubelet.Labels), l.Set.Pending(kubelet.Taints))
	for _, w := range words {
		for _, e := range unit.UndoneByFlags(l.Node, kubelet.Quoted([]kubelet.Word{w})[0], inputs) {
			e.Report(l.Problems, problem.Conflict, "%s has this on %s's command line, which beats every file. Change it there.", w.At, l.title)
		}
		isInMerge := slices.ContainsFunc(l.heldFlags, func(held kubelet.Word) bool { return held.Text == w.Text }) || strings.HasPrefix(w.Text, "--node-labels=")
		if !isInMerge {
			alone := l.NewWithoutInputs(l.Problems)
			alone.Kubelet.TakenFlags = l.Kubelet.TakenFlags
			alone.Kubelet.ReadFlags([]kubelet.Word{w}, setting.Existing)
		}
	}
}

// checkKubeletFile requires that the kubelet reads the provider's file, and that nothing is lost by that.
func (l *lowered) checkKubeletFile() {
	if l.kubeletFile == "" {
		return
	}
	if l.release.has(kubeletFolder) {
		l.checkDataDirIsKnown(l.FirstNew(kubelet.Fields))
		return
	}
	if l.Kubelet.OwnConfig && l.mainFile.IsNull() && !l.MayChangeMore() {
		unit.RefuseOwnFile(l.Node, "config")
	}
	for _, e := range l.Set.Pending(kubelet.Fields) {
		isInFile := l.kubelet.Config.Get(e.Key[1:]...).MayBeSet()
		if isInFile && l.Kubelet.OwnDropIns && l.Set.Has(setting.Existing, e.Key) {
			e.Report(l.Problems, problem.Conflict, "The folder of --config-dir is read after the file that has to carry this. Change it where the existing data has it.")
		}
	}
}

// checkNodeName is for a flag that renames the kubelet alone. Its certificate has the program's name for the node (pkg/agent/config/config.go).
func (l *lowered) checkNodeName() {
	e, name := l.Set.Get(kubelet.Flags, "hostname-override"), l.value("node-name")
	if e != nil && e.Value.IsKnown() && !name.IsUnknown() && !strings.EqualFold(e.Value.Text, name.Text) {
		e.Report(l.Problems, problem.Doubt{Code: problem.KubeletTrap}, "%s names the node itself, and a kubelet with another name may not register. Use %s.node_name.", l.title, l.name)
	}
}
