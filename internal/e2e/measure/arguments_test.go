//go:build linux

package measure_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/controlplane"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/measured"
)

const argumentsTable = "internal/controlplane/arguments.tsv"

var controlPlane = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"}

func TestMeasuredControlPlane(t *testing.T) {
	t.Parallel()
	known := readTable(t, argumentsTable)
	// --help leaves out a gate once it is stable, so what any release lists is tried on each.
	var listed []string
	for name := range known.Names() {
		if _, gate, isGate := strings.Cut(name, "/gate/"); isGate {
			listed = append(listed, gate)
		}
	}
	for _, minor := range oracle.Minors {
		for _, name := range controlPlane {
			listed = append(listed, captures(`(\w+)=true\|false`, program{t, oracle.Binary(t, minor, name)}.run("--help"))...)
		}
	}
	measure(t, argumentsTable, "program and its flag, admission plugin or gate; the flag's type, yes, or the gate's state", func(minor int) measured.Column {
		column := etcdFlags(t, minor, known)
		for _, name := range controlPlane {
			p := program{t, oracle.Binary(t, minor, name)}
			for flag, kind := range p.flags() {
				column[name+"/flag/"+flag] = kind
			}
			for gate, state := range p.gates(minor, listed) {
				column[name+"/gate/"+gate] = state
			}
			for _, list := range captures(`Comma-delimited list of admission plugins: ([\w, ]+)`, p.run("--help")) {
				for plugin := range strings.SplitSeq(list, ", ") {
					column[name+"/plugin/"+plugin] = measured.Yes
				}
			}
		}
		return column
	})
}

// program is one of a control plane's.
type program struct {
	t    *testing.T
	path string
}

func (p program) run(args ...string) string {
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Minute)
	defer cancel()
	out, _ := exec.CommandContext(ctx, p.path, args...).CombinedOutput() // the message is the answer
	return string(out)
}

// start has the program read its flags, and then fail for want of etcd or of a kubeconfig.
func (p program) start(args ...string) string {
	if path.Base(p.path) != "kube-apiserver" {
		args = append(args, "--kubeconfig=/missing", "--secure-port=0")
	}
	return p.run(append(args, "--cert-dir="+p.t.TempDir())...)
}

var (
	flagInHelp = regexp.MustCompile(`(?m)^ +(?:-\w, )?--([\w-]+)(?: (\S+))?  `)
	// checkedTypes has the types of value that the provider judges, by their name in --help. A switch has none there.
	checkedTypes = map[string]string{"": "bool", "int": "int", "int32": "int", "int64": "int", "Level": "int", "float": "float", "float32": "float", "duration": "duration"}
)

// The log names every flag, those too that --help leaves out.
func (p program) flags() measured.Column {
	flags := measured.Column{}
	for _, name := range captures(`FLAG: --([\w-]+)=`, p.start("--v=1")) {
		flags[name] = measured.Yes
	}
	if len(flags) < 40 {
		p.t.Fatalf("%s logged %d flags", p.path, len(flags))
	}
	for _, m := range flagInHelp.FindAllStringSubmatch(p.run("--help"), -1) {
		flags[m[1]] = cmp.Or(checkedTypes[m[2]], measured.Yes)
	}
	return flags
}

// gates has those in which the program differs from the kubelet, with whose code it shares the rest.
func (p program) gates(minor int, listed []string) measured.Column {
	kubelets, differences := kubelet.Gates().Column(minor), measured.Column{}
	with := func(names []string, isOn func(string) bool) string {
		var pairs []string
		for _, name := range names {
			pairs = append(pairs, fmt.Sprintf("%s=%t", name, isOn(name)))
		}
		return p.start("--feature-gates=" + strings.Join(pairs, ","))
	}
	const unknown = `unrecognized feature gate: (\w+)`
	if out := p.start("--feature-gates=NoSuchGate=true"); captures(unknown, out) == nil {
		p.t.Fatalf("%s stops before it reads its gates: %s", p.path, out)
	}
	shared := accepted(slices.Collect(maps.Keys(kubelets)), func(left []string) []string {
		return captures(unknown, with(left, func(name string) bool { return kubelet.Gate(kubelets[name]).IsOn() }))
	})
	for name := range kubelets {
		if !slices.Contains(shared, name) {
			differences[name] = controlplane.LacksGate
		}
	}
	help := p.run("--help")
	for _, name := range slices.Compact(slices.Sorted(slices.Values(listed))) {
		if _, isKubelets := kubelet.Gates().Span(name); isKubelets && (kubelets[name] != "" || !strings.Contains(help, name+"=true|false")) {
			continue
		}
		switch off := with([]string{name}, func(string) bool { return false }); {
		case captures(unknown, off) != nil:
			continue
		case strings.Contains(off, "locked to true"):
			differences[name] = "+!"
		case strings.Contains(with([]string{name}, func(string) bool { return true }), "locked to false"):
			differences[name] = "!"
		default:
			differences[name] = measured.Yes
		}
	}
	return differences
}

// etcdFlags are those of the etcd that a release's kubeadm installs. It is built from source, so a short run keeps what the table has.
func etcdFlags(t *testing.T, minor int, known measured.Table) measured.Column {
	t.Helper()
	const prefix = "etcd/flag/"
	column := known.Column(minor)
	maps.DeleteFunc(column, func(name, _ string) bool { return !strings.HasPrefix(name, prefix) })
	if !slices.Equal(oracle.Minors, oracle.All) {
		return column
	}
	etcdOf := func(minor int) program {
		release := tool{t, minor}.imageTag("etcd")
		return program{t, sandbox.Tool(t, "etcd-"+strings.TrimSuffix(release, path.Ext(release)), "bin", "server")}
	}
	var candidates []string
	for _, other := range oracle.All {
		candidates = append(candidates, captures(`(?m)^ +--([\w-]+)`, etcdOf(other).run("--help"))...)
	}
	etcd := etcdOf(minor)
	clear(column)
	for _, flag := range slices.Compact(slices.Sorted(slices.Values(candidates))) {
		switch out := etcd.run("--"+flag+"=x", "--version"); {
		case strings.Contains(out, "invalid boolean value"):
			column[prefix+flag] = "bool"
		case !strings.Contains(out, "flag provided but not defined"):
			column[prefix+flag] = measured.Yes
		}
	}
	return column
}
