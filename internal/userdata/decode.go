package userdata

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/shell"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ignition"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kernel"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/timeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// decoded is existing data, read as one target reads it.
type decoded struct {
	*reader
	target.Found
	// faults are the problems that reading found.
	faults      []problem.Problem
	unconverted []timeline.Remark
}

// Decode turns user data into a layer, and lists what that lacks. version must have passed kubelet.IsVersion.
func Decode(userData, version string) value.Fields {
	d, name := allTargets().findTarget(userData, version)
	d.Set.Resolve(setting.Policy{})
	k := d.builder.Lower().KubeletOnNode()
	// Only what every target can take is converted, so that the layer can move a node to another.
	settings := value.Fields{
		"kubelet": k.Typed(d.leave),
		"cluster": setting.Tree(d.literal(k.Set, node.Cluster), 1),
		"labels":  setting.Tree(d.literal(k.Set, kubelet.Labels), 1),
		"sysctls": setting.Tree(d.literal(k.Set, kernel.Sysctls), 1).MapStrings(strings.TrimSpace),
		"taint":   kubelet.TaintList(d.literal(k.Set, kubelet.Taints)),
	}
	d.listRest()
	return value.Fields{"target": name, "settings": value.MapOf(settings), "unconverted": value.Strings(d.remarks()...)}
}

// findTarget tries each target, and then each as a fragment of the module's. Data that none claims belongs to a
// target whose own file it writes, and is else read as the first target reads it.
func (c *catalog) findTarget(userData, version string) (found *decoded, name value.Value) {
	var unclaimed []*decoded
	text, _, _ := blob.Unwrap(userData)
	isIgnition := ignition.Format.Is(text)
	for _, mode := range []node.Mode{node.Self, node.Module} {
		for _, t := range c.targets {
			if isIgnition && !takesOS(t) {
				continue
			}
			config := value.StringMap(map[string]string{"target": t.Block.Name, "bootstrapped_by": string(mode), "kubernetes_version": version, "existing_user_data": userData})
			if isIgnition { // every such OS reads it alike
				config.Put(value.Str(hostos.Names[0]), hostos.Input)
			}
			r := c.newReader(value.Cursor{Value: config}, &problem.List{})
			r.Read()
			d := &decoded{reader: r, Found: r.builder.Found(), faults: r.Problems.All()}
			if d.IsOwn {
				return d, value.Str(t.Block.Name)
			}
			unclaimed = append(unclaimed, d)
		}
	}
	for _, d := range unclaimed {
		if d.HasOwnFile {
			return d, value.Str(d.target.Block.Name)
		}
	}
	return unclaimed[0], value.Value{}
}

func (d *decoded) note(at *problem.Path, text string) {
	d.unconverted = append(d.unconverted, timeline.Remark{At: at, Text: text})
}

// remarks are in the order of the data, so that a user can go through the two side by side.
func (d *decoded) remarks() (lines []string) {
	slices.SortStableFunc(d.unconverted, func(a, b timeline.Remark) int { return slices.Compare(a.At.Position(), b.At.Position()) })
	for _, r := range d.unconverted {
		lines = append(lines, strings.TrimPrefix(r.At.String(), "existing_")+": "+r.Text)
	}
	return slices.Compact(lines)
}

func (d *decoded) leave(e *setting.Entry, why string) { d.note(e.At, e.Name.String()+" "+why) }

// literal lists the entries of a domain whose values are known, and leaves the others.
func (d *decoded) literal(set *setting.Set, domain string) []*setting.Entry {
	return slices.DeleteFunc(set.Under(domain), func(e *setting.Entry) bool {
		if domain == kernel.Sysctls && kernel.Of(d.Node).IsOutranked(e) {
			d.leave(e, "is undone by a file that is loaded later")
			return true
		}
		isComputed := e.Value.HasUnknown() || e.Value.ComesAtBoot()
		if isComputed {
			d.leave(e, kubelet.NotLiteral)
		}
		return isComputed || e.Rank != setting.Existing
	})
}

var converted = []string{kubelet.Fields, kubelet.Flags, kubelet.Labels, kubelet.Taints, node.Cluster, kernel.Sysctls}

// losses are the problems with which a reader passes over something.
var losses = []*problem.Code{
	problem.Unreadable, problem.InputTooLarge, problem.KeyUnknown, problem.ValueType, problem.ValueMissing, problem.ScriptSyntax, problem.KubeletFlagSyntax,
	problem.TaintRepeated, problem.ExistingFormat, problem.ExistingBootstrap, problem.ExistingFlaw, problem.ExistingComputed,
}

func (d *decoded) listRest() {
	for _, e := range d.Set.Under() {
		isSysctlFile := e.Key[0] == node.Files && kernel.HasOnlySysctls(d.Node, e.Leaf())
		isImplied := isSysctlFile || (d.Implied != nil && d.Implied(e))
		if e.Rank == setting.Existing && !slices.Contains(converted, e.Key[0]) && !isImplied {
			d.note(e.At, nameOf(e))
		}
	}
	isConverted := func(c shell.Call) bool {
		isBootstrap := d.Converted != nil && c.Step == d.Converted.Step
		return isBootstrap || kernel.SetsOnlySysctls(d.Node, c)
	}
	d.unconverted = slices.Concat(d.unconverted, d.Timeline.Rest(isConverted), d.Rest)
	for _, p := range d.faults {
		if slices.Contains(losses, p.Code) {
			d.note(p.Path, p.Detail)
		}
	}
}

// nameOf adds the key of an entry whose input stands for several.
func nameOf(e *setting.Entry) string {
	name := e.Name.String()
	if e.Name.Parent() == nil || strings.HasSuffix(name, "extra_config") {
		name += " (" + problem.Clip(strings.Join(e.Key[1:], ".")) + ")"
	}
	return name
}
