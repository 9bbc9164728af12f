package unit

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Where the provider keeps kubelet settings that it adds beside a call or a config that it does not edit.
const (
	KubeletDropIns = hostos.Home + "/kubelet.conf.d"
	KubeletFlags   = hostos.Home + "/kubelet.flags.d"
)

// ReadKubeletFile adds a KubeletConfiguration that the existing data writes.
func ReadKubeletFile(n *node.Node, w timeline.Write, isMain bool) {
	at, line := w.Lines()
	doc, err := n.LastKeyWins(at).Parse(w.Content, line)
	switch isComputed := shell.IsComputed(w.Content); {
	case isComputed:
		n.Problems.Add(problem.ExistingComputed, w.Origin(), "Part of %s is worked out at boot, so conflicts and mistakes in it may not be found.", w.Path)
		n.Set.AddUnreadable(kubelet.Fields)
		if err == nil && doc.Kind == value.Map {
			n.Kubelet.ReadExisting(value.Cursor{Value: timeline.Literal(doc), Path: at}, isMain)
		}
	case err != nil:
		n.Problems.AddSyntax(at, err)
	default:
		n.Kubelet.ReadExisting(value.Cursor{Value: doc, Path: at}, isMain)
	}
}

// ReadKubeletFlags adds the existing command line, with what an earlier rendering put after it. Before it come
// the config files that it names, if the data writes them.
func ReadKubeletFlags(n *node.Node, words []kubelet.Word) {
	if file := kubelet.LastValue(words, "config"); writes(n, file) {
		n.Kubelet.OwnConfig = true
		markDormant(n, kubelet.Fields) // they are in a file that this one replaces
		readKubeletFiles(n, n.Timeline.Changes(file), true)
	}
	if dir := path.Clean(kubelet.LastValue(words, "config-dir")); dir != KubeletDropIns && writes(n, dir+"/") {
		n.Kubelet.OwnDropIns = true
		readKubeletFiles(n, slices.DeleteFunc(n.Timeline.Changes(dir+"/"), func(c timeline.Change) bool { return path.Ext(c.Path) != ".conf" }), false)
	}
	n.Kubelet.OwnCredentials = writes(n, kubelet.LastValue(words, "kubeconfig")) || writes(n, kubelet.LastValue(words, "bootstrap-kubeconfig"))
	for _, w := range n.Timeline.WritesIn(KubeletDropIns) {
		ReadKubeletFile(n, w, false)
	}
	var taints []kubelet.Word
	for _, w := range n.Timeline.WritesIn(KubeletFlags) {
		own := kubelet.Words(strings.TrimSpace(w.Content), w.Origin(), n.Problems)
		words = append(words, kubelet.Without(own, []string{"register-with-taints"})...)
		taints = append(taints, own...)
	}
	n.Kubelet.ReadFlags(words, setting.Existing)
	n.Kubelet.ReadJoinedTaints(taints)
}

func writes(n *node.Node, name string) bool {
	return path.IsAbs(name) && len(timeline.From(n.Timeline.Changes(name), timeline.ExistingData)) > 0
}

func readKubeletFiles(n *node.Node, changes []timeline.Change, isMain bool) {
	for _, c := range timeline.LastPerFile(changes) {
		w := c.AsFile()
		if !c.Replaces && (c.Appends || c.Command != nil) {
			w.Content = shell.Computed
		}
		ReadKubeletFile(n, w, isMain)
	}
}

// OnlyOnSomeNodes marks the kubelet's existing settings as those of one of several calls. An equal input is then
// still rendered, unless an earlier rendering has done that.
func OnlyOnSomeNodes(n *node.Node) {
	if n.Timeline.WritesIn(KubeletFlags) == nil {
		markDormant(n, kubelet.Fields, kubelet.Flags, kubelet.Labels, kubelet.Taints)
	}
}

func markDormant(n *node.Node, domains ...string) {
	for _, domain := range domains {
		for _, e := range n.Set.From(setting.Existing, domain) {
			e.Dormant = true
		}
	}
}

// RefuseOwnFile reports a flag of the existing data that keeps the kubelet from reading where new settings would go.
func RefuseOwnFile(n *node.Node, flag string) {
	if e := n.Set.Get(kubelet.Flags, flag); e != nil {
		e.Report(n.Problems, problem.KubeletManaged, "With this --%s the kubelet would not read %s. Put that setting in the file that the data writes, or remove the flag.", flag, n.FirstNew(kubelet.Fields, kubelet.Taints))
	}
}
