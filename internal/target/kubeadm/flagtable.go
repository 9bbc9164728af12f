package kubeadm

import (
	"cmp"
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

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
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

// checkArguments judges the extra arguments of the control plane's programs, each of which exits on one that it does not take.
func (b *builder) checkArguments() {
	if b.role != roleInit {
		return
	}
	for _, c := range components {
		parent := key(clusterKind, c.path+".extraArgs")
		if c.pod == "etcd" && b.Set.Value(key(clusterKind, "etcd.local.imageTag")...).MayBeSet() { // then its release is not kubeadm's
			continue
		}
		for _, e := range b.Set.Under(parent...) {
			if len(e.Key) == len(parent)+1 && flagName.MatchString(e.Leaf()) {
				b.checkArgument(c, e)
			}
		}
	}
}

// flagName leaves out what a template fills in, and what has been refused as no name at all.
var flagName = regexp.MustCompile(`^\w[\w.-]*$`)

func (b *builder) checkArgument(c component, e *setting.Entry) {
	flag := e.Leaf()
	if c.pod != "etcd" { // WordSepNormalizeFunc, k8s.io/component-base, cli/flag/flags.go
		flag = strings.ReplaceAll(flag, "_", "-")
	}
	if !b.checkListed(e, c.pod, "flag", flag) {
		return
	}
	for _, text := range append(e.Value.Texts(), e.Value.Text)[:max(len(e.Value.Items), 1)] {
		mayComeLater := text == "" && b.Set.WaitsForApply(e.Key...) // one of several values
		if !e.Value.IsKnown() || mayComeLater || isTemplate(text) || shell.IsComputed(text) {
			continue
		}
		kind := arguments().Get(c.pod+"/flag/"+flag, b.Kubelet.Version.Minor)
		if test, isTyped := flagTypes[kind]; isTyped && !test.takes(text) {
			e.Report(b.Problems, problem.ValueInvalid, "%s exits unless --%s is %s.", c.pod, flag, test.what)
		}
		for item := range strings.SplitSeq(text, ",") {
			b.checkItem(c, e, flag, item)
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
	"duration": {aDuration, func(text string) bool { _, err := time.ParseDuration(text); return err == nil }},
}

// checkItem judges one item of a flag that takes a list of names.
func (b *builder) checkItem(c component, e *setting.Entry, flag, item string) {
	switch {
	case item == "" || c.pod == "etcd":
		return
	case flag == "enable-admission-plugins" || flag == "disable-admission-plugins":
		b.checkListed(e, c.pod, "admission plugin", item)
	case flag == "feature-gates":
		b.checkGate(c, e, item)
	}
}

// checkListed reports a name that a program of this release does not have.
func (b *builder) checkListed(e *setting.Entry, pod, noun, text string) (isListed bool) {
	version, prefix := b.Kubelet.Version, pod+"/"+path.Base(strings.ReplaceAll(noun, " ", "/"))+"/"
	if arguments().Get(prefix+text, version.Minor) != "" {
		return true
	}
	names := slices.Values(namesUnder(prefix, version))
	subject := fmt.Sprintf("The %s of Kubernetes %s has no %s %q, and exits on it.", pod, version, noun, problem.Clip(text))
	switch span, wasKnown := arguments().Span(prefix + text); {
	case wasKnown && version.Minor < span.First:
		e.Report(b.Problems, problem.KeyVersion, "%s It came with 1.%d.", subject, span.First)
	case wasKnown:
		e.Report(b.Problems, problem.KeyVersion, "%s It was removed after 1.%d.", subject, span.Last)
	case version.IsNewer() || pod == "etcd": // etcd does not list all of its flags
		e.Report(b.Problems, problem.IfNew(text, names, problem.KeyUnknown, problem.KeyUnchecked), "%s exits on a %s that it does not have, and %q is not among those known.%s", pod, noun, problem.Clip(text), problem.Suggest(text, names))
	default:
		e.Report(b.Problems, problem.KeyUnknown, "%s%s", subject, problem.Suggest(text, names))
	}
	return false
}

// checkGate judges one pair of --feature-gates (k8s.io/component-base, featuregate/feature_gate.go).
func (b *builder) checkGate(c component, e *setting.Entry, pair string) {
	version := b.Kubelet.Version
	gate, text, _ := strings.Cut(pair, "=")
	gate = strings.TrimPrefix(strings.TrimSpace(gate), "kube:")
	on, err := strconv.ParseBool(strings.TrimSpace(text))
	state := kubelet.Gate(cmp.Or(arguments().Get(c.pod+"/gate/"+gate, version.Minor), string(kubelet.GateIn(gate, version))))
	isEmulated := b.Set.Value(append(key(clusterKind, c.path+".extraArgs"), "emulated-version")...).MayBeSet()
	switch {
	case err != nil:
		e.Report(b.Problems, problem.ValueInvalid, "%s exits unless each feature gate is given as Name=true or Name=false.", c.pod)
	case isEmulated: // that release's gates hold
		return
	case state == "" || state == LacksGate:
		check := problem.Check(problem.KeyUnknown)
		if version.IsNewer() {
			check = problem.IfNew(gate, kubelet.Gates().Names(), problem.KeyUnknown, problem.KeyUnchecked)
		}
		known := maps.Keys(kubelet.Gates().Column(version.Minor))
		e.Report(b.Problems, check, "The %s of Kubernetes %s has no feature gate %q, and exits on it.%s", c.pod, version, problem.Clip(gate), problem.Suggest(gate, known))
	case state.IsLocked() && on != state.IsOn():
		e.Report(b.Problems, problem.ValueInvalid, "In Kubernetes %s the feature gate %s is locked to %t, and %s exits on the other value. Remove it.", version, gate, state.IsOn(), c.pod)
	}
}

// LacksGate is what the table has for a gate of the kubelet's that a program does not know.
const LacksGate = "no"
