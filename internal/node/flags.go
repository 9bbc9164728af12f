package node

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
)

// readLine gives the settings of a line of kubelet flags alone.
func (n *Node) readLine(line string) kubelet.Settings {
	quiet := &problem.List{}
	own := kubelet.Settings{Set: &setting.Set{Problems: quiet}, Version: n.Kubelet.Version}
	own.ReadFlags(kubelet.Words(line, nil, quiet), setting.Existing)
	return own
}

// UndoneByFlags lists the inputs that a line of kubelet flags undoes if it comes after them.
func (n *Node) UndoneByFlags(line string, inputs []*setting.Entry) []*setting.Entry {
	last := n.readLine(line)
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
func (n *Node) CheckLastFlags(line string, c Change) {
	n.reportBeaten(n.UndoneByFlags(line, n.Set.New()), c)
}

func (n *Node) reportBeaten(entries []*setting.Entry, c Change) {
	for _, e := range entries {
		e.Report(n.Problems, problem.Overwritten, "The kubelet flags in %s, which %s writes, beat %s. Remove one of them.", c.Path, c.At, e.Name)
	}
}

// CheckFlagsOverFile is for the settings that go in the kubelet's config, which a flag beats wherever it stands.
// A map's flag replaces the config's whole map (k8s.io/component-base, cli/flag/map_string_string.go).
func (n *Node) CheckFlagsOverFile(k *kubelet.Lowered, line string, c Change) {
	inFile := slices.DeleteFunc(n.Set.New(kubelet.Fields), func(e *setting.Entry) bool {
		isInPartysFile := e.IsRouted() && k.Profile.DropIn
		return e.Rank != setting.Input || !isInPartysFile && k.Config.Get(e.Key[1:]...).IsNull()
	})
	n.reportBeaten(n.UndoneByFlags(line, inFile), c)
	theirs := n.readLine(line).Set
	for _, e := range inFile {
		f := kubelet.FieldOf(e)
		replacesMap := f != nil && f.IsMap() && theirs.Has(setting.Existing, f.Key())
		if replacesMap && !theirs.Has(setting.Existing, e.Key) && !theirs.MaySet(e.Key...) {
			e.Report(n.Problems, problem.Overwritten, "A kubelet flag in %s, which %s writes, replaces all of %s, and so drops this key. Move the flag's keys to %[3]s.", c.Path, c.At, f.Name)
		}
	}
}

// CheckUnitOverFile is CheckFlagsOverFile for the drop-ins of the kubelet's unit.
func (n *Node) CheckUnitOverFile(k *kubelet.Lowered) {
	for _, c := range n.kubeletDropIns() {
		for _, assignment := range c.unit().Variables() {
			if name, line, _ := strings.Cut(assignment, "="); holdsFlags(name) {
				n.CheckFlagsOverFile(k, line, c)
			}
		}
		if args, _, ok := c.unit().Command(); ok {
			n.CheckFlagsOverFile(k, args, c)
		}
	}
}

func (n *Node) kubeletDropIns() []Change {
	return slices.DeleteFunc(slices.Clone(n.changes), func(c Change) bool { return n.Image.dropInOf(c.Path) != n.Image.Kubelet })
}

func holdsFlags(variable string) bool {
	return strings.Contains(variable, "KUBELET") && strings.HasSuffix(variable, "_ARGS")
}

// CheckKubeletUnit judges the drop-ins of the kubelet's unit. variable is the one through which the
// target passes flags, and atRisk a setting that goes that way, or nil.
func (n *Node) CheckKubeletUnit(variable string, atRisk *problem.Path) {
	for _, c := range n.kubeletDropIns() {
		for _, assignment := range c.unit().Variables() {
			switch name, line, _ := strings.Cut(assignment, "="); {
			case name == variable && atRisk != nil:
				n.CheckGenerated(atRisk, []Change{c})
			case holdsFlags(name):
				n.CheckLastFlags(line, c)
			}
		}
		if args, uses, ok := c.unit().Command(); ok {
			n.CheckLastFlags(args, c)
			if !slices.Contains(uses, variable) && atRisk != nil {
				n.CheckGenerated(atRisk, []Change{c})
			}
		}
	}
}

// CheckUnitTakesMore requires that flags which are added as the kubelet starts reach its command line.
func (n *Node) CheckUnitTakesMore(atRisk *problem.Path) {
	for _, c := range n.Changes(n.Image.DropInDir(n.Image.Kubelet) + "/") {
		args, uses, ok := c.unit().Command()
		if ok && atRisk != nil && !slices.Contains(uses, ExtraArgs) && !shell.IsComputed(args) {
			n.Problems.Add(problem.Overwritten, c.At, "The kubelet's command in %s lacks $%s, through which %s has to go. Add that at its end.", c.Path, ExtraArgs, atRisk)
		}
	}
}

// ExtraArgs is the variable that the kubelet's unit puts last, on AL2 and in Kubernetes' own packages.
const ExtraArgs = "KUBELET_EXTRA_ARGS"
