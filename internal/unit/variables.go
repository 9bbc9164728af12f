// Package unit is what systemd's units give containerd and the kubelet: their variables and limits, and the
// kubelet's command line with the files that it names.
package unit

import (
	"path"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/systemd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/secret"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// The domains of the host's settings.
const (
	// Environment is by service and then variable.
	Environment = "environment"
	// Rlimits is by lower-case name. Each value has soft and hard, with -1 for no limit.
	Rlimits = "rlimits"
)

// privateVariables ends the name of the file in which a drop-in of the provider's has its secret variables.
const privateVariables = ".nodeconfig.env"

// PrivateVariables names that file.
func PrivateVariables(dropIn string) string { return dropIn + privateVariables }

func isPrivateVariables(file string) bool { return strings.HasSuffix(file, privateVariables) }

// HasPrivateVariables reports whether an earlier rendering has given a service such a file, which beats any Environment line.
func HasPrivateVariables(n *node.Node, service string) bool {
	return slices.ContainsFunc(n.Timeline.WritesIn(n.Image.DropInDir(service)), func(w timeline.Write) bool { return isPrivateVariables(w.Path) })
}

// ReadExisting adds the variables and limits that the existing data's drop-ins give the node's services.
func ReadExisting(n *node.Node) {
	for _, w := range n.Timeline.Writes {
		readDropIn(n, w)
	}
}

func readDropIn(n *node.Node, w timeline.Write) {
	if isPrivateVariables(w.Path) {
		addExistingVariables(n, strings.TrimSuffix(path.Base(path.Dir(w.Path)), ".service.d"), systemd.FileVariables(w.Content), w)
		return
	}
	service := n.Image.DropInOf(w.Path)
	if service == "" {
		return
	}
	unit, err := parse(w)
	if err != nil { // checkDropInSyntax reports it, and nothing in the file counts as in place
		return
	}
	addExistingVariables(n, service, unit.Variables(), w)
	if service == n.Image.Runtime && !n.Image.LimitsInSpec {
		addExistingLimits(n, unit, w)
	}
}

func addExistingVariables(n *node.Node, service string, assignments []string, w timeline.Write) {
	for _, assignment := range assignments {
		if name, v, _ := strings.Cut(assignment, "="); !shell.IsComputed(assignment) && systemd.IsAssignment(assignment) {
			AddVariable(n, service, name, value.Cursor{Value: value.Str(v), Path: w.Origin()}, setting.Existing)
		}
	}
}

// shownProxies are the variables whose values are known to be a URL or a list of hosts. Any other is masked.
var shownProxies = map[string]setting.Show{
	"all_proxy": setting.Proxy, "ftp_proxy": setting.Proxy, "http_proxy": setting.Proxy, "https_proxy": setting.Proxy, "no_proxy": setting.Plain,
}

// AddVariable adds an environment variable of one service.
func AddVariable(n *node.Node, service, name string, c value.Cursor, rank setting.Rank) {
	n.Set.Add(VariableEntry(service, name, c, rank))
}

// VariableEntry makes the entry that AddVariable adds.
func VariableEntry(service, name string, c value.Cursor, rank setting.Rank) setting.Entry {
	e := setting.Entry{Key: setting.Key{Environment, service, name}, Value: c.Value, At: c.At(), Name: c.Path, Rank: rank}
	if rank == setting.Existing {
		e.Name = problem.At(Environment).Key(service).Key(name)
	}
	if IsProxyVariable(name) {
		e.Show = shownProxies[strings.ToLower(name)]
		e.Same = func(a, b value.Value) bool { return SameItems(a.Text, b.Text) }
	}
	return e
}

// IsProxyVariable is true for https_proxy, no_proxy and their like, in either case.
func IsProxyVariable(name string) bool { return strings.HasSuffix(strings.ToLower(name), "_proxy") }

// HasLogin reports whether a proxy's variable has a user or a password.
func HasLogin(variable *setting.Entry) bool { return strings.Contains(variable.Value.Text, "@") }

// SameItems reports whether two lists with commas have the same items, in any order.
func SameItems(a, b string) bool {
	return slices.Equal(slices.Sorted(strings.SplitSeq(a, ",")), slices.Sorted(strings.SplitSeq(b, ",")))
}

// HoldsSecret reports whether a variable's name or value shows that it has one.
func HoldsSecret(variable *setting.Entry) bool {
	if IsProxyVariable(variable.Leaf()) {
		return HasLogin(variable)
	}
	text := variable.Value.Text
	hasValue := text != "" && !strings.HasPrefix(text, "/") // a path says where the secret is
	return (hasValue && secret.IsName(variable.Leaf())) || secret.IsIn(text)
}
