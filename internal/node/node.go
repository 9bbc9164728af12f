// Package node holds one node's settings while they are read and merged, and the checks that are
// the same on every target.
package node

import (
	"cmp"
	"iter"
	"slices"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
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
	Image    hostos.Image
	// LeavesToParty picks the routed settings that the user data leaves out. It may be nil.
	LeavesToParty func(*setting.Entry) bool
	// HasExisting is true if there is existing user data, and it is known.
	HasExisting bool
	// Written lists the files that the existing data writes, in the node's order.
	Written []Written
	// InputCalls has the commands of the script blocks.
	InputCalls []Calls

	changes []Change
	// texts has the scripts of every source, and proxies the proxy variables that they export to kubeadm.
	texts   []text
	proxies []proxy
	// outer is the node whose proxies hold, if this one stands for a command of it.
	outer *Node
	// named has the paths that commands may read, and installsDocker is true if one names Docker.
	named          map[string]bool
	installsDocker bool
	// commands has what the scripts of every source run.
	commands []command
	// mounts are the folders that something is mounted on, or that are emptied.
	mounts      []Mount
	ownScripts  map[string]ownScript
	sysctlLoads int
	// sysctlSteps has the last command of the existing data that sets each sysctl.
	sysctlSteps map[string]int
	// sysctlMaybe has the commands that may set a sysctl, or set it to a computed value.
	sysctlMaybe map[string]*problem.Path
	// sysctlLoaders are the commands that load files of sysctls.
	sysctlLoaders []sysctlLoader
	// sysctlReloads are the commands that load /etc/sysctl.conf.
	sysctlReloads []Change
	// lateSysctls are those of the script blocks, which run after the typed ones are set.
	lateSysctls []sysctlLine
	// probed has the commands of the existing data that load a module.
	probed map[string]*problem.Path
	peers  Peers
}

// New starts a node. The version and the mode in config must be known and valid.
func New(config value.Cursor, image hostos.Image, problems *problem.List) *Node {
	set := &setting.Set{Problems: problems}
	return &Node{
		Config:   config,
		Problems: problems,
		Set:      set,
		Kubelet:  &kubelet.Settings{Set: set, Version: kubelet.ReadVersion(config.Attr("kubernetes_version"), problems)},
		Mode:     Mode(cmp.Or(config.Get("bootstrapped_by").Text, string(Self))),
		Image:    image,
	}
}

// Apart starts a node like n with no settings, for a file that the node reads apart from the merge.
func (n *Node) Apart() *Node {
	set := &setting.Set{Problems: n.Problems}
	return &Node{Config: n.Config, Problems: n.Problems, Set: set, Kubelet: &kubelet.Settings{Set: set, Version: n.Kubelet.Version}, Mode: n.Mode, Image: n.Image}
}

// ForCall is Apart for the flags of a command, which no input joins. It has the node's proxies.
func (n *Node) ForCall(problems *problem.List) *Node {
	other := n.Apart()
	other.Config, other.Problems, other.Set.Problems, other.outer = value.Cursor{}, problems, problems, n
	return other
}

// With returns a copy of n that has another resolved set.
func (n *Node) With(set *setting.Set) *Node {
	other, k := *n, *n.Kubelet
	other.Set, other.Kubelet, k.Set = set, &k, set
	return &other
}

// ReadKubelet reads the inputs that reach the kubelet on every target.
func (n *Node) ReadKubelet() {
	n.Kubelet.ReadBlock(n.Config.Attr("kubelet"))
	n.Kubelet.Read(kubelet.Port, n.Config.Attr("ports", "kubelet"), setting.Input)
	n.Kubelet.ReadLabels(n.Config.Attr("labels"), setting.Input)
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

// CheckHost runs the rules that hold on every target. listeners are the node's, beside the kubelet's.
func (n *Node) CheckHost(k *kubelet.Lowered, listeners ...ports.Listener) {
	k.CheckRules()
	ports.CheckClashes(slices.Concat(listeners, k.Listeners()), n.Problems)
	n.checkCluster()
	n.checkSysctls()
	n.CheckClusterDNS()
	n.checkFiles()
	n.checkLineEnds()
	n.checkUnread()
	n.checkEnvironment()
}
