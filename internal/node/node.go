// Package node holds one node's settings while they are read and merged, and reads the inputs that mean the same
// on every OS: the kubelet's, the cluster's, files and scripts. Every other subject has a package of its own.
package node

import (
	"cmp"
	"iter"
	"path"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/recognize"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Mode says who adds the cluster details and starts the node.
type Mode string

// The values of bootstrapped_by.
const (
	Self      Mode = "self"
	EKS       Mode = "eks"
	Karpenter Mode = "karpenter"
	Module    Mode = "module"
)

// Modes lists them in the order of the docs.
var Modes = []Mode{Self, EKS, Karpenter, Module}

// Node is what has been read of one node. Once its Set is resolved, nothing changes it.
type Node struct {
	Config   value.Cursor
	Problems *problem.List
	Set      *setting.Set
	Kubelet  *kubelet.Settings
	Mode     Mode
	Image    *hostos.Image
	// LeavesToParty picks the routed settings that the user data leaves out. It may be nil.
	LeavesToParty func(*setting.Entry) bool
	// HasExisting is true if there is existing user data, and it is known.
	HasExisting bool
	// Formats names existing data that is for another target.
	Formats *recognize.Catalog
	// Timeline has the files and commands of every source.
	Timeline *timeline.Timeline

	// ownScripts are the scripts that an earlier rendering put into the existing data, by name.
	ownScripts map[string]ownScript
}

// New starts a node. The version and the mode in config must be known and valid.
func New(config value.Cursor, image hostos.Image, problems *problem.List) *Node {
	n := &Node{Config: config, Mode: Mode(cmp.Or(config.Get("bootstrapped_by").Text, string(Self))), Image: &image}
	return n.start(kubelet.ReadVersion(config.Attr("kubernetes_version"), problems), problems)
}

func (n *Node) start(version kubelet.Version, problems *problem.List) *Node {
	n.Problems = problems
	n.Set = &setting.Set{Problems: problems}
	n.Kubelet = &kubelet.Settings{Set: n.Set, Version: version}
	n.Timeline = timeline.New(n.Image, problems, n.addWrite)
	return n
}

// NewForFile returns an empty node of the same kind, in which one file is checked that the node reads outside the merge.
func (n *Node) NewForFile() *Node {
	other := &Node{Config: n.Config, Mode: n.Mode, Image: n.Image}
	return other.start(n.Kubelet.Version, n.Problems)
}

// NewWithoutInputs returns an empty node of the same kind, in which something is checked that the user's
// inputs never reach, such as the flags of one command.
func (n *Node) NewWithoutInputs(problems *problem.List) *Node {
	other := &Node{Mode: n.Mode, Image: n.Image}
	return other.start(n.Kubelet.Version, problems)
}

// WithSet returns a copy of n that has another resolved set.
func (n *Node) WithSet(set *setting.Set) *Node {
	k := *n.Kubelet
	k.Set = set
	other := *n
	other.Set = set
	other.Kubelet = &k
	return &other
}

// Labels is the input labels, and the Source of its entries.
const Labels = "labels"

// ReadKubelet reads the inputs that reach the kubelet on every target.
func (n *Node) ReadKubelet() {
	n.Kubelet.ReadBlock(n.Config.Attr("kubelet"))
	n.Kubelet.Read(kubelet.Port, n.Config.Attr("ports", "kubelet"), setting.Input)
	n.Set.ReadFrom(Labels, func() { n.Kubelet.ReadLabels(n.Config.Attr(Labels), setting.Input) })
	n.Kubelet.ReadTaints(n.Config.Attr("taint"), setting.Input)
}

// Input adds a value from the configuration, if it is set.
func (n *Node) Input(c value.Cursor, show setting.Show, key ...string) {
	if c.MayBeSet() {
		n.Set.Add(setting.Entry{Key: key, Value: c.Value, At: c.At(), Name: c.Path, Rank: setting.Input, Show: show})
	}
}

// Existing adds a value from the existing data. name is the input that stands for it.
func (n *Node) Existing(c value.Cursor, name *problem.Path, show setting.Show, key ...string) {
	n.Set.Add(setting.Entry{Key: key, Value: c.Value, At: c.At(), Name: name, Rank: setting.Existing, Show: show})
}

// Pairs is c.Pairs for an input whose elements become the keys under key.
func (n *Node) Pairs(c value.Cursor, key ...string) iter.Seq2[string, value.Cursor] {
	if c.IsUnknown() {
		n.Set.AddUnknown(key...)
	}
	return c.Pairs()
}

// Blocks lists the blocks whose identity, one of their attributes, is known. Any other may set anything under key.
func (n *Node) Blocks(list value.Cursor, identity string, key ...string) []value.Cursor {
	if list.IsUnknown() {
		n.Set.AddUnknown(key...)
	}
	var known []value.Cursor
	for block := range list.Each() {
		if block.Get(identity).IsUnknown() {
			n.Set.AddUnknown(key...)
		} else {
			known = append(known, block)
		}
	}
	return known
}

// Unchanged reports whether it is certain that the existing data gives the node every setting.
func (n *Node) Unchanged() bool { return n.HasExisting && !n.Adds() && !n.Set.WaitsForApply() }

// Routes reports whether the settings that the party in bootstrapped_by owns go to its own inputs.
func (n *Node) Routes() bool { return n.Mode != Self && n.Config.Get("route").IsTrue() }

// Adds reports whether it is certain that some setting has to be rendered.
func (n *Node) Adds() bool { return len(n.Set.Pending()) > 0 }

// ExistingIsUnknown reports whether there may be existing user data that is not known yet.
func (n *Node) ExistingIsUnknown() bool { return n.Config.Get("existing_user_data").IsUnknown() }

// Require reports each named attribute of a block that is not set.
func (n *Node) Require(block value.Cursor, names ...string) {
	for _, name := range names {
		if block.Get(name).IsNull() {
			n.Problems.Add(problem.ValueMissing, block.At(), "%s must be set.", name)
		}
	}
}

// CheckKubelet judges the kubelet, its ports and its cluster. listeners are the node's, beside the kubelet's.
func (n *Node) CheckKubelet(k *kubelet.Lowered, listeners ...ports.Listener) {
	k.CheckRules()
	ports.CheckClashes(slices.Concat(listeners, k.Listeners()), n.Problems)
	n.checkCluster()
}

// FirstNew is where the first setting of these domains that is rendered or routed was written, or nil.
func (n *Node) FirstNew(domains ...string) *problem.Path {
	for _, domain := range domains {
		if entries := n.Set.New(domain); len(entries) > 0 {
			return entries[0].At
		}
	}
	return nil
}

// MayChangeMore reports whether a file or script that is not known yet may add to the changes.
func (n *Node) MayChangeMore() bool {
	return n.Set.WaitsForApply(Files) || n.Set.WaitsForApply(Scripts)
}

// FileMayWrite reports whether a file block that is not known yet may be one of some files, or in one of some folders.
func (n *Node) FileMayWrite(names ...string) bool {
	blocks := n.Config.Get("file")
	return blocks.IsUnknown() || slices.ContainsFunc(blocks.Items, func(block value.Value) bool {
		file := block.Get("path")
		return file.IsUnknown() || (block.HasUnknown() && timeline.IsAt(path.Clean(file.Text), names))
	})
}

// LastKeyWins reads YAML as the node's programs do, for which a repeated key is no fault.
func (n *Node) LastKeyWins(at *problem.Path) yaml.Options {
	return yaml.Options{Repeated: func(key string, line int) {
		n.Problems.Add(problem.Shadowed, at.Line(line), "The key %q is given twice, and only this value counts. Join the two.", problem.Clip(key))
	}}
}

// GivenAtPlan is a setting's value so far. It is null for one that only the node will know.
func (n *Node) GivenAtPlan(key ...string) value.Value {
	v := n.Set.Given(key...)
	if v.ComesAtBoot() || (v.IsUnknown() && !n.Set.WaitsForApply(key...)) {
		return value.Value{}
	}
	return v
}
