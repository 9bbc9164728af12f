package userdata

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostfile"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/route"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// reader adds to a target's builder what is the same on every target.
type reader struct {
	*node.Node
	catalog *catalog
	target  *target.Target
	builder target.Builder
	route   route.Route
	// given is the configuration before at_boot put its placeholders in.
	given value.Cursor
	// existing is the existing data as text, and stored as a launch template holds it.
	existing, stored string
}

// run is one node, lowered to its target.
type run struct {
	*reader
	lowered target.Lowered
	// kubelet has the files that the node lays over the merge too.
	kubelet *kubelet.Lowered
	routed  route.Routed
}

func (c *catalog) check(config value.Cursor, problems *problem.List) *run {
	r := c.newReader(config, problems)
	return pipeline.Run(r.Node, r)
}

func (c *catalog) newReader(given value.Cursor, problems *problem.List) *reader {
	t := c.find(given.Get("target").Text)
	config, commands := c.atBoot.Place(given, problems)
	image := hostos.Image{OS: t.OS, Layout: t.Layout}
	if name := config.Get(hostos.Input); name.IsKnown() && takesOS(*t) {
		image.OS = hostos.Named(name.Text)
	}
	n := node.New(config, image, problems)
	n.Formats = c.formats
	n.Timeline.KeepEnvOf(t.Starts)
	commands.AddTo(n.Set)
	if t.Support[n.Mode] == nil {
		problems.Add(problem.Unsupported, problem.At("bootstrapped_by"), "A %s node starts itself. Remove bootstrapped_by.", t.Block.Name)
		n.Mode = node.Self
	}
	r := &reader{Node: n, catalog: c, given: given, target: t, builder: t.New(n), route: route.New(n, &t.Routes, t.Honours)}
	n.LeavesToParty, n.Kubelet.LabelsLater = r.route.Leaves, r.route.InNodePool
	return r
}

func (r *reader) Read() {
	r.readExisting()
	if _, at := r.otherSetUp(); at != nil { // so that nothing asks for this target's inputs in its place
		r.Set.AddUnreadable()
	}
	r.ReadCluster()
	r.ReadKubelet()
	containerd.CheckBlock(r.Config.Attr("runtime"), r.Problems)
	r.Config.Attr("size_limit").Between(problem.ValueUnusable, r.Problems, 0, 1<<31)
	r.builder.ReadInputs()
	hostfile.AddCommandWrites(r.Node)
}

func (r *reader) readExisting() {
	c := r.Config.Attr("existing_user_data")
	text, stored, err := blob.Unwrap(c.Text)
	switch {
	case c.IsUnknown():
		r.Set.AddUnknownExisting()
	case err != nil:
		r.Problems.AddSyntax(c.Path, err)
		r.Set.AddUnreadable()
	case strings.TrimSpace(strings.TrimPrefix(text, blob.BOM)) != "":
		r.existing, r.stored, r.HasExisting = text, stored, true
		r.builder.ReadExisting(text, c.Path)
	}
}

// otherSetUp finds a file or a command so far that sets up a node of another target.
func (r *reader) otherSetUp() (*target.Target, *problem.Path) {
	for i := range r.catalog.targets {
		if other := &r.catalog.targets[i]; other != r.target && other.SetUpAt != nil {
			if at := other.SetUpAt(r.Timeline); at != nil {
				return other, at
			}
		}
	}
	return nil, nil
}

func (r *reader) NeedsNothing(e *setting.Entry) bool { return r.builder.NeedsNothing(e) }

func (r *reader) Lower() *run {
	lowered := r.builder.Lower()
	k := lowered.KubeletOnNode()
	return &run{reader: r, lowered: lowered, kubelet: k, routed: r.route.Lower(k)}
}

func (r *run) Check() {
	if other, at := r.otherSetUp(); at != nil {
		r.Problems.Add(problem.ExistingBootstrap, at, "This sets up a node of %s, and target is %q. Set target = %q.", other.Title, r.target.Block.Name, other.Block.Name)
	}
	r.checkMergeAllowed()
	r.checkSupport()
	r.lowered.Check()
	r.routed.Check()
}

func (r *run) checkMergeAllowed() {
	c := r.Config.Attr("allow_merge")
	if !c.IsFalse() || !r.HasExisting {
		return
	}
	if given := slices.Concat(r.Set.From(setting.Input), r.Set.From(setting.Baseline)); len(given) > 0 {
		r.Problems.Add(problem.MergeRefused, c.At(), "There is existing user data, and %s is set too. Remove one of them, or allow the merge.", given[0].At)
	}
}

// support is the table for this node's mode and OS.
func (r *reader) support() target.Support {
	support := r.target.Support[r.Mode]
	if r.Image.Immutable != nil {
		return support.With(target.Unsupported("Ignition unpacks a compressed config only on some platforms. Remove this: its large files are compressed anyway.").Except(value.Boolean(false)), "gzip")
	}
	return support
}

func (r *run) checkSupport() {
	support := r.support()
	target.CheckSupport(r.Node, r.catalog.schema, support, r.route, func(name string) (target.Rule, bool) {
		block, input, _ := strings.Cut(name, ".")
		if owner := r.catalog.find(block); owner != nil && owner != r.target {
			return target.Unsupported("The " + block + " block is for target = \"" + block + "\". " + r.target.AdviceOn(owner.SubjectOf(input)) + " If a module serves several targets, make the block dynamic, or put it in a layer for that target alone."), true
		}
		if name == hostos.Input && !takesOS(*r.target) {
			return target.Unsupported("This target has its own operating system. Remove os, or set target to " + r.catalog.namesWhere(takesOS) + "."), true
		}
		return target.Honoured, IsControl(name) || r.route.TakesInput(name)
	})
	eks.CheckKarpenterLabels(r.Node, r.route.Takes)
	staysCompressed := blob.IsGzip(r.stored) && r.Config.Get("gzip").IsNull() && r.Unchanged()
	if staysCompressed && support.Lookup("gzip").Code != nil {
		r.Problems.Add(problem.ExistingFormat, problem.At("existing_user_data"), "The data is compressed, and would go out unchanged, which does not work here. Set gzip = false.")
	}
}
