package unit

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
)

// readLine gives the settings of a line of kubelet flags alone.
func readLine(n *node.Node, line string) kubelet.Settings {
	quiet := &problem.List{}
	own := kubelet.Settings{Set: &setting.Set{Problems: quiet}, Version: n.Kubelet.Version}
	own.ReadFlags(kubelet.Words(line, nil, quiet), setting.Existing)
	return own
}

// UndoneByFlags lists the inputs that a line of kubelet flags undoes if it comes after them.
func UndoneByFlags(n *node.Node, line string, inputs []*setting.Entry) []*setting.Entry {
	last := readLine(n, line)
	hasTaints := last.Set.From(setting.Existing, kubelet.Taints) != nil
	return slices.DeleteFunc(slices.Clone(inputs), func(e *setting.Entry) bool {
		theirs := last.Set.From(setting.Existing, e.Key...)
		if theirs == nil {
			return e.Key[0] != kubelet.Taints || !hasTaints
		}
		mayAgree := e.Value.HasUnknown() || theirs[0].Value.HasUnknown() || e.Is(theirs[0].Value)
		return mayAgree || e.Rank != setting.Input
	})
}

// CheckLastFlags reports the settings that flags from outside the merge beat. No override can help against those.
func CheckLastFlags(n *node.Node, line string, c timeline.Change) {
	reportBeaten(n, UndoneByFlags(n, line, n.Set.New()), c)
}

func reportBeaten(n *node.Node, entries []*setting.Entry, c timeline.Change) {
	for _, e := range entries {
		e.Report(n.Problems, problem.Overwritten, "The kubelet flags in %s, which %s writes, beat %s. Remove one of them.", c.Path, c.At, e.Name)
	}
}

// CheckFlagsOverFile is for the settings that go in the kubelet's config, which a flag beats wherever it stands.
// A map's flag replaces the config's whole map (k8s.io/component-base, cli/flag/map_string_string.go).
func CheckFlagsOverFile(n *node.Node, k *kubelet.Lowered, line string, c timeline.Change) {
	inFile := slices.DeleteFunc(n.Set.New(kubelet.Fields), func(e *setting.Entry) bool {
		isInRoutedFile := e.IsRouted() && k.Profile.DropIn
		isInFile := isInRoutedFile || !k.Config.Get(e.Key[1:]...).IsNull()
		return e.Rank != setting.Input || !isInFile
	})
	reportBeaten(n, UndoneByFlags(n, line, inFile), c)
	theirs := readLine(n, line).Set
	for _, e := range inFile {
		f := kubelet.FieldOf(e)
		replacesMap := f != nil && f.IsMap() && theirs.Has(setting.Existing, f.Key())
		if replacesMap && !theirs.Has(setting.Existing, e.Key) && !theirs.MaySet(e.Key...) {
			e.Report(n.Problems, problem.Overwritten, "A kubelet flag in %s, which %s writes, replaces all of %s, and so drops this key. Move the flag's keys to %[3]s.", c.Path, c.At, f.Name)
		}
	}
}

// CheckDropInsOverFile is CheckFlagsOverFile for the drop-ins of the kubelet's unit.
func CheckDropInsOverFile(n *node.Node, k *kubelet.Lowered) {
	for _, c := range kubeletDropIns(n) {
		for _, assignment := range Of(c).Variables() {
			if name, line, _ := strings.Cut(assignment, "="); holdsFlags(name) {
				CheckFlagsOverFile(n, k, line, c)
			}
		}
		if args, _, ok := Of(c).Command(); ok {
			CheckFlagsOverFile(n, k, args, c)
		}
	}
}

func kubeletDropIns(n *node.Node) []timeline.Change {
	return slices.DeleteFunc(slices.Clone(n.Timeline.AllChanges()), func(c timeline.Change) bool { return !isKubeletUnit(n, c.Path) || isRegenerated(n, c.Path) })
}

func holdsFlags(variable string) bool {
	return strings.Contains(variable, "KUBELET") && strings.HasSuffix(variable, "_ARGS")
}

// CheckKubeletDropIns judges the drop-ins of the kubelet's unit. variable is the one through which the
// target passes flags, and atRisk a setting that goes that way, or nil.
func CheckKubeletDropIns(n *node.Node, variable string, atRisk *problem.Path) {
	for _, c := range kubeletDropIns(n) {
		for _, assignment := range Of(c).Variables() {
			switch name, line, _ := strings.Cut(assignment, "="); {
			case name == variable && atRisk != nil:
				hostfile.CheckGenerated(n, atRisk, []timeline.Change{c})
			case holdsFlags(name):
				CheckLastFlags(n, line, c)
			}
		}
		if args, uses, ok := Of(c).Command(); ok {
			CheckLastFlags(n, args, c)
			if !slices.Contains(uses, variable) && atRisk != nil {
				hostfile.CheckGenerated(n, atRisk, []timeline.Change{c})
			}
		}
	}
}

// CheckTakesMore requires that flags which are added as the kubelet starts reach its command line.
func CheckTakesMore(n *node.Node, atRisk *problem.Path) {
	for _, c := range n.Timeline.Changes(n.Image.DropInDir(n.Image.Kubelet) + "/") {
		args, uses, ok := Of(c).Command()
		if ok && atRisk != nil && !slices.Contains(uses, n.Image.FlagsVariable) && !shell.IsComputed(args) {
			n.Problems.Add(problem.Overwritten, c.At, "The kubelet's command in %s lacks $%s, through which %s has to go. Add that at its end.", c.Path, n.Image.FlagsVariable, atRisk)
		}
	}
}
