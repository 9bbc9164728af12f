// Package controlplane judges the extra arguments of the API server, the controller manager, the scheduler and etcd.
package controlplane

import (
	"cmp"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"

	_ "embed"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/measured"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// argumentTable has what the control plane's programs take. A gate is in it only where the kubelet's table does not hold for them.
//
//go:embed arguments.tsv
var argumentTable string

var arguments = sync.OnceValue(func() measured.Table { return measured.Read(argumentTable) })

// namesUnder lists the names in that table that have a prefix, in one release.
func namesUnder(prefix string, version kubelet.Version) []string {
	var names []string
	for full := range arguments().Names() {
		if rest, ok := strings.CutPrefix(full, prefix); ok && arguments().Get(full, version.Minor) != "" {
			names = append(names, rest)
		}
	}
	return slices.Sorted(slices.Values(names))
}

// program is one of the control plane's, with the key in the merge under which its arguments are, by name.
type program struct {
	*node.Node
	name   string
	parent setting.Key
}

// CheckArguments judges the arguments under a key, since a program exits on one that it does not take. Each value is a text,
// or a list of those of a repeated flag. isFilledIn picks the texts that are not what the program will get.
func CheckArguments(n *node.Node, name string, parent setting.Key, isFilledIn func(string) bool) {
	p := program{n, name, parent}
	for _, e := range n.Set.Under(parent...) {
		if len(e.Key) == len(parent)+1 && flagName.MatchString(e.Leaf()) {
			p.checkArgument(e, isFilledIn)
		}
	}
}

// flagName leaves out what a template fills in, and what has been refused as no name at all.
var flagName = regexp.MustCompile(`^\w[\w.-]*$`)

func (p program) checkArgument(e *setting.Entry, isFilledIn func(string) bool) {
	flag := e.Leaf()
	if p.name != "etcd" { // WordSepNormalizeFunc, k8s.io/component-base, cli/flag/flags.go
		flag = strings.ReplaceAll(flag, "_", "-")
	}
	if !p.checkListed(e, "flag", flag) {
		return
	}
	for _, text := range append(e.Value.Texts(), e.Value.Text)[:max(len(e.Value.Items), 1)] {
		mayComeLater := text == "" && p.Set.WaitsForApply(e.Key...) // one of several values
		if !e.Value.IsKnown() || mayComeLater || isFilledIn(text) {
			continue
		}
		kind := arguments().Get(p.name+"/flag/"+flag, p.Kubelet.Version.Minor)
		if test, isTyped := flagTypes[kind]; isTyped && !test.takes(text) {
			e.Report(p.Problems, problem.ValueInvalid, "%s exits unless --%s is %s.", p.name, flag, test.what)
		}
		for item := range strings.SplitSeq(text, ",") {
			p.checkItem(e, flag, item)
		}
	}
}

// flagTypes has the types of value that a program refuses as it reads its command line (spf13/pflag).
var flagTypes = map[string]struct {
	what  string
	takes func(string) bool
}{
	"bool":     {"true or false", func(text string) bool { _, err := strconv.ParseBool(text); return err == nil }},
	"int":      {"a whole number", func(text string) bool { _, err := strconv.ParseInt(text, 0, 64); return err == nil }},
	"float":    {"a number", func(text string) bool { _, err := strconv.ParseFloat(text, 64); return err == nil }},
	"duration": {`a duration such as "24h"`, func(text string) bool { _, err := time.ParseDuration(text); return err == nil }},
}

// checkItem judges one item of a flag that takes a list of names.
func (p program) checkItem(e *setting.Entry, flag, item string) {
	switch {
	case item == "" || p.name == "etcd":
		return
	case flag == "enable-admission-plugins" || flag == "disable-admission-plugins":
		p.checkListed(e, "admission plugin", item)
	case flag == "feature-gates":
		p.checkGate(e, item)
	}
}

// checkListed reports a name that a program of this release does not have.
func (p program) checkListed(e *setting.Entry, noun, text string) (isListed bool) {
	version, prefix := p.Kubelet.Version, p.name+"/"+path.Base(strings.ReplaceAll(noun, " ", "/"))+"/"
	if arguments().Get(prefix+text, version.Minor) != "" {
		return true
	}
	names := slices.Values(namesUnder(prefix, version))
	subject := fmt.Sprintf("The %s of Kubernetes %s has no %s %q, and exits on it.", p.name, version, noun, problem.Clip(text))
	switch span, wasKnown := arguments().Span(prefix + text); {
	case wasKnown && version.Minor < span.First:
		e.Report(p.Problems, problem.KeyVersion, "%s It came with 1.%d.", subject, span.First)
	case wasKnown:
		e.Report(p.Problems, problem.KeyVersion, "%s It was removed after 1.%d.", subject, span.Last)
	case version.IsNewer() || p.name == "etcd": // etcd does not list all of its flags
		e.Report(p.Problems, problem.IfNew(text, names, problem.KeyUnknown, problem.KeyUnchecked), "%s exits on a %s that it does not have, and %q is not among those known.%s", p.name, noun, problem.Clip(text), problem.Suggest(text, names))
	default:
		e.Report(p.Problems, problem.KeyUnknown, "%s%s", subject, problem.Suggest(text, names))
	}
	return false
}

// checkGate judges one pair of --feature-gates (k8s.io/component-base, featuregate/feature_gate.go).
func (p program) checkGate(e *setting.Entry, pair string) {
	version := p.Kubelet.Version
	gate, text, _ := strings.Cut(pair, "=")
	gate = strings.TrimPrefix(strings.TrimSpace(gate), "kube:")
	on, err := strconv.ParseBool(strings.TrimSpace(text))
	state := kubelet.Gate(cmp.Or(arguments().Get(p.name+"/gate/"+gate, version.Minor), string(kubelet.GateIn(gate, version))))
	isEmulated := p.Set.Value(append(slices.Clip(p.parent), "emulated-version")...).MayBeSet()
	switch {
	case err != nil:
		e.Report(p.Problems, problem.ValueInvalid, "%s exits unless each feature gate is given as Name=true or Name=false.", p.name)
	case isEmulated: // that release's gates hold
		return
	case state == "" || state == LacksGate:
		check := problem.Check(problem.KeyUnknown)
		if version.IsNewer() {
			check = problem.IfNew(gate, kubelet.Gates().Names(), problem.KeyUnknown, problem.KeyUnchecked)
		}
		known := maps.Keys(kubelet.Gates().Column(version.Minor))
		e.Report(p.Problems, check, "The %s of Kubernetes %s has no feature gate %q, and exits on it.%s", p.name, version, problem.Clip(gate), problem.Suggest(gate, known))
	case state.IsLocked() && on != state.IsOn():
		e.Report(p.Problems, problem.ValueInvalid, "In Kubernetes %s the feature gate %s is locked to %t, and %s exits on the other value. Remove it.", version, gate, state.IsOn(), p.name)
	}
}

// LacksGate is what the table has for a gate of the kubelet's that a program does not know.
const LacksGate = "no"
