// Package node holds one node's settings while they are read and merged, and the checks that are
// the same on every target.
package node

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Mode says who adds the cluster details and starts the node. It is empty while that is unknown.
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

// Result is what a data source or resource gives back. Outputs is nil if there is an error.
type Result struct {
	Problems []problem.Problem
	Outputs  value.Fields
}

// Node is the work in progress.
type Node struct {
	Config   value.Cursor
	Problems *problem.List
	Set      *setting.Set
	Kubelet  *kubelet.Settings
	Mode     Mode
	// HasExisting is true if there is existing user data, and it is known.
	HasExisting bool
	// Written lists the files that the existing data writes, in the node's order.
	Written []Written

	// LimitsInSpec is true where containers take their limits from an OCI spec, not from containerd's unit.
	LimitsInSpec bool
	// InputCalls has the commands of the script blocks.
	InputCalls []Calls

	changes    []Change
	ownScripts map[string]ownScript
	// sysctlLoaded says of each existing sysctl whether a command gives it to the running kernel.
	sysctlLoaded map[string]bool
	sysctlLoads  int
	// sysctlMaybe has the commands that may set a sysctl, or set it to a computed value.
	sysctlMaybe map[string]*problem.Path
	// lateSysctls are those of the script blocks, which run after the typed ones are set.
	lateSysctls []sysctlLine
}

// NewProblems reads strict and ignore_checks.
func NewProblems(config value.Cursor) *problem.List {
	problems := &problem.List{Strict: config.Get("strict").IsTrue()}
	list := config.Attr("ignore_checks")
	for _, code := range problem.Codes {
		if list.HasUnknown() && !code.Fixed { // any of them may turn out to be off
			problems.Ignore(code, "")
		}
	}
	for item := range list.Each() {
		id, path, _ := strings.Cut(item.Text, ":")
		switch code := problem.Lookup(strings.TrimSpace(id)); {
		case item.IsUnknown():
		case code == nil:
			problems.Add(problem.ValueUnusable, item.At(), "There is no check %q.%s", problem.Clip(id), problem.Suggest(id, codeIDs))
		case code.Fixed:
			problems.Add(problem.ValueUnusable, item.At(), "The check %q cannot be switched off, because there would be nothing to render. %s", id, code.Doc)
		default:
			problems.Ignore(code, problem.NewPattern(path))
		}
	}
	return problems
}

func codeIDs(yield func(string) bool) {
	for _, code := range problem.Codes {
		if !yield(code.ID) {
			return
		}
	}
}

// New starts a node.
func New(config value.Cursor, problems *problem.List) *Node {
	set := &setting.Set{Problems: problems}
	version := kubelet.ReadVersion(config.Attr("kubernetes_version"), problems)
	return &Node{Config: config, Problems: problems, Set: set, Kubelet: &kubelet.Settings{Set: set, Version: version}}
}

// ReadKubelet reads the inputs that reach the kubelet on every target.
func (n *Node) ReadKubelet() {
	n.Kubelet.ReadBlock(n.Config.Attr("kubelet"))
	n.Kubelet.Read(kubelet.Lookup("port"), n.Config.Attr("ports", "kubelet"), setting.Input)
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

// Unchanged reports whether the existing data already gives the node every setting.
func (n *Node) Unchanged() bool { return n.HasExisting && len(n.Set.Pending()) == 0 }

// Require reports each named attribute of a block that is not set.
func (n *Node) Require(block value.Cursor, names ...string) {
	for _, name := range names {
		if block.Get(name).IsNull() {
			n.Problems.Add(problem.ValueMissing, block.At(), "%s must be set.", name)
		}
	}
}

// Check runs the rules of the kubelet and the host. others are the node's further listeners.
func (n *Node) Check(profile kubelet.Profile, others ...ports.Listener) []ports.Listener {
	n.Kubelet.Profile = profile
	n.Kubelet.Check()
	listeners := slices.Concat(others, n.Kubelet.Listeners())
	ports.CheckClashes(listeners, n.Problems)
	n.checkCluster()
	n.checkSysctls()
	n.checkFiles()
	n.checkEnvironment()
	return listeners
}
