package work

import (
	"cmp"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"

	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
)

//go:embed host.sh.tmpl
var hostFrame string

// notesFunctions is shared by the runner, which notes the state that a boot leaves, and the host script, which compares with it.
//
//go:embed notes.sh
var notesFunctions string

// Host is what a target adds to the host script of one node.
type Host struct {
	// Settings is bash that sets the variables of Program.HostFunctions, and defines those functions that differ by node.
	Settings string
	// Files are those of the existing data without which the node cannot join.
	Files []hostos.File
	// CanJoin is false if only the existing data can make the node join.
	CanJoin bool
}

// HostScript is the envelope for a host that is running: one script that brings it to a plan.
func (w *Work) HostScript(runner Runner, plan *Plan, start Start, host Host) string {
	var files, table strings.Builder
	for _, f := range slices.Concat(host.Files, plan.AllFiles()) {
		files.WriteString(shell.WriteFile("."+f.Path, f.Content, f.Mode))
		if f.Path != w.record {
			fmt.Fprintf(&table, "\n  %s", shell.Quote(string(w.kindOf(f.Path, start))+" "+f.Path))
		}
	}
	var scripts []string
	for _, s := range slices.Concat(w.Early, w.Before, w.After) {
		scripts = append(scripts, s.Path())
	}
	live := slices.DeleteFunc(slices.Clone(w.Steps), func(s Step) bool { return s.IsForBoot })
	image := w.n.Image
	node := fmt.Sprintf(hostNodeFormat, w.record, host.CanJoin, image.Kubelet, image.Runtime, image.RuntimeConfig, w.configuresRuntime, w.Joined, shell.Quote(w.moreForNode),
		image.Trust.Dir, strings.Join(image.Trust.Stores, " "), table.String(), shell.Join(scripts...), shell.Join(w.sysctls...), w.Exports(), host.Settings,
		image.Trust.Refresh, commandsIn(live, First), commandsIn(live, Install, Values, Setup), commandsIn(live, Last), files.String())
	before, after, _ := strings.Cut(runner.hostScript, "@NODE@\n")
	return before + node + after
}

const hostNodeFormat = `record=%s can_join=%t
kubelet=%s runtime=%s runtime_config=%s configures_runtime=%s joined_script=%s
more_for_node=%s
trust_dir=%s trust_stores=(%s)
files=(%s
)
scripts=(%s)
sysctls=(%s)
%s%s
refresh_trust() {
%s}
first_steps() {
%s:
}
setup_steps() {
%s:
}
last_steps() {
%s:
}
stage_files() {
%s}
`

// Call is a line of bash that calls a function.
func Call(function string, args ...string) string { return function + " " + shell.Join(args...) + "\n" }

// BeatenByFlags has the commands that look for a flag of the host's own which beats a setting.
func (w *Work) BeatenByFlags(k *kubelet.Lowered) (commands string) {
	given := map[string]string{}
	for _, a := range k.Flags {
		given[a.Name] = a.String()
	}
	for _, e := range slices.Concat(w.n.Set.Pending(kubelet.Fields), w.n.Set.Pending(kubelet.Flags)) {
		flag := kubelet.AllFlags[e.Leaf()]
		if e.Key[0] == kubelet.Fields {
			flag = nil
			if field := kubelet.FieldOf(e); field != nil && field != kubelet.FeatureGates && field != kubelet.ContainerRuntimeEndpoint {
				flag = field.Flag
			}
		}
		if flag == nil || e.Value.ComesAtBoot() || (flag.IsMap() && given[flag.Name] != "") { // repeats of a map flag add up
			continue
		}
		commands += Call("expect_last", flag.Name, cmp.Or(given[flag.Name], "--"+flag.Name+"="+e.Value.Text), e.Name.String())
	}
	return commands
}
