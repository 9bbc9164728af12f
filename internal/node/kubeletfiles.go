package node

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Where the provider keeps kubelet settings that it adds beside a call or a config that it does not edit.
const (
	KubeletDropIns = hostos.Home + "/kubelet.conf.d"
	KubeletFlags   = hostos.Home + "/kubelet.flags.d"
)

// LastKeyWins reads YAML as the node's programs do, for which a repeated key is no fault.
func (n *Node) LastKeyWins(at *problem.Path) yaml.Options {
	return yaml.Options{Repeated: func(key string, line int) {
		n.Problems.Add(problem.Shadowed, at.Line(line), "The key %q is given twice, and only this value counts. Join the two.", problem.Clip(key))
	}}
}

// WrittenIn lists the files of the existing data in a folder.
func (n *Node) WrittenIn(dir string) []Written {
	var found []Written
	for _, w := range n.Written {
		if path.Dir(w.Path) == dir {
			found = append(found, w)
		}
	}
	return found
}

// ReadKubeletFile adds a KubeletConfiguration that the existing data writes.
func (n *Node) ReadKubeletFile(w Written, isMain bool) {
	at, line := w.Source()
	doc, err := n.LastKeyWins(at).Parse(w.Content, line)
	switch isComputed := shell.IsComputed(w.Content); {
	case isComputed:
		n.Problems.Add(problem.ExistingComputed, w.Origin(), "Part of %s is worked out at boot, so conflicts and mistakes in it may not be found.", w.Path)
		n.Set.AddUnreadable(kubelet.Fields)
		if err == nil && doc.Kind == value.Map {
			n.Kubelet.ReadExisting(value.Cursor{Value: Literal(doc), Path: at}, isMain)
		}
	case err != nil:
		n.Problems.AddSyntax(at, err)
	default:
		n.Kubelet.ReadExisting(value.Cursor{Value: doc, Path: at}, isMain)
	}
}

// Literal makes unknown each value of a document that is worked out at boot, and leaves out such keys.
// Under the keys in lines they stay text, since a reader of flags takes the rest of that.
func Literal(v value.Value, lines ...string) value.Value {
	v = v.Clone()
	for i, item := range v.Items {
		v.Items[i] = Literal(item, lines...)
	}
	for key, field := range v.Fields {
		if shell.IsComputed(key) {
			delete(v.Fields, key)
		} else if field.Kind < value.List || !slices.Contains(lines, key) {
			v.Fields[key] = Literal(field, lines...)
		}
	}
	if shell.IsComputed(v.Text) {
		return value.Value{Kind: value.Unknown, Line: v.Line}
	}
	return v
}

// ReadKubeletFlags adds the existing command line, with what an earlier rendering put after it. Before it come
// the config files that it names, if the data writes them.
func (n *Node) ReadKubeletFlags(words []kubelet.Word) {
	if file := kubelet.LastValue(words, "config"); n.writes(file) {
		n.Kubelet.OwnConfig = true
		n.markDormant(kubelet.Fields) // they are in a file that this one replaces
		n.readKubeletFiles(n.Changes(file), true)
	}
	if dir := path.Clean(kubelet.LastValue(words, "config-dir")); dir != KubeletDropIns && n.writes(dir+"/") {
		n.Kubelet.OwnDropIns = true
		n.readKubeletFiles(slices.DeleteFunc(n.Changes(dir+"/"), func(c Change) bool { return path.Ext(c.Path) != ".conf" }), false)
	}
	n.Kubelet.OwnCredentials = n.writes(kubelet.LastValue(words, "kubeconfig")) || n.writes(kubelet.LastValue(words, "bootstrap-kubeconfig"))
	for _, w := range n.WrittenIn(KubeletDropIns) {
		n.ReadKubeletFile(w, false)
	}
	var taints []kubelet.Word
	for _, w := range n.WrittenIn(KubeletFlags) {
		own := kubelet.Words(strings.TrimSpace(w.Content), w.Origin(), n.Problems)
		words = append(words, kubelet.Without(own, []string{"register-with-taints"})...)
		taints = append(taints, own...)
	}
	n.Kubelet.ReadFlags(words, setting.Existing)
	n.Kubelet.ReadJoinedTaints(taints)
}

func (n *Node) writes(name string) bool {
	return path.IsAbs(name) && len(From(n.Changes(name), ExistingData)) > 0
}

func (n *Node) readKubeletFiles(changes []Change, isMain bool) {
	for _, c := range n.Last(changes) {
		w := Written{File: c.File, At: c.At}
		if !c.Replaces && (c.Appends || c.Command != nil) {
			w.Content = shell.Computed
		}
		n.ReadKubeletFile(w, isMain)
	}
}

// OnlyOnSomeNodes marks the kubelet's existing settings as those of one of several calls. An equal input is then
// still rendered, unless an earlier rendering has done that.
func (n *Node) OnlyOnSomeNodes() {
	if n.WrittenIn(KubeletFlags) == nil {
		n.markDormant(kubelet.Fields, kubelet.Flags, kubelet.Labels, kubelet.Taints)
	}
}

func (n *Node) markDormant(domains ...string) {
	for _, domain := range domains {
		for _, e := range n.Set.From(setting.Existing, domain) {
			e.Dormant = true
		}
	}
}

// RefuseOwnFile reports a flag of the existing data that keeps the kubelet from reading where new settings would go.
func (n *Node) RefuseOwnFile(flag string) {
	if e := n.Set.Get(kubelet.Flags, flag); e != nil {
		e.Report(n.Problems, problem.KubeletManaged, "With this --%s the kubelet would not read %s. Put that setting in the file that the data writes, or remove the flag.", flag, n.FirstNew(kubelet.Fields, kubelet.Taints))
	}
}
