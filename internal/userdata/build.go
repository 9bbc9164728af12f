package userdata

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/containerd"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// run is one pass of the pipeline.
type run struct {
	*node.Node
	target  *target.Target
	builder target.Builder
	// existing is the existing data as text, and stored as a launch template holds it.
	existing, stored string
}

// Build checks a configuration, in which any value may be unknown, and renders it if none is.
func Build(config value.Value) node.Result {
	r := check(config)
	var outputs value.Fields
	switch {
	case r.Problems.Failed():
	case config.HasUnknown():
		outputs = r.partialOutputs()
	default:
		outputs = r.outputs()
	}
	if r.Problems.Failed() {
		outputs = nil
	}
	return node.Result{Problems: r.Problems.All(), Outputs: outputs}
}

func check(config value.Value) *run {
	c := value.Cursor{Value: config}
	r := &run{Node: node.New(c, node.NewProblems(c))}
	r.chooseTarget()
	if r.target != nil {
		r.builder = r.target.New(r.Node)
	}
	r.readExisting()
	r.ReadCluster()
	r.ReadKubelet()
	containerd.CheckBlock(c.Attr("runtime"), r.Problems)
	c.Attr("size_limit").Between(problem.ValueUnusable, r.Problems, 0, 1<<31)
	if r.builder == nil { // only the checks that need no defaults
		r.Set.Open()
		r.Set.Resolve(c.Attr("overrides"), false)
		r.Check(kubelet.Profile{})
		return r
	}
	r.builder.ReadInputs()
	r.AddCommandWrites()
	r.Set.Resolve(c.Attr("overrides"), !config.HasUnknown() && !r.Set.IsOpen())
	r.checkMergeAllowed()
	r.checkSupport()
	r.builder.Check()
	return r
}

func (r *run) chooseTarget() {
	var names, modes []string
	for _, t := range Targets() {
		names = append(names, t.Block.Name)
	}
	for _, m := range node.Modes {
		modes = append(modes, string(m))
	}
	if c := r.Config.Attr("target"); c.OneOf(problem.ValueUnusable, r.Problems, names...) {
		r.target = &Targets()[slices.Index(names, c.Text)]
	}
	c := r.Config.Attr("bootstrapped_by")
	c = c.With(c.Or(value.Str(string(node.Self))))
	if !c.OneOf(problem.ValueUnusable, r.Problems, modes...) {
		return
	}
	r.Mode = node.Mode(c.Text)
	if r.target != nil && r.target.Support[r.Mode] == nil {
		r.Problems.Add(problem.Unsupported, c.At(), "A %s node starts itself. Remove bootstrapped_by.", r.target.Block.Name)
		r.Mode = ""
	}
}

func (r *run) readExisting() {
	c := r.Config.Attr("existing_user_data")
	text, stored, err := blob.Unwrap(c.Text)
	switch {
	case c.IsUnknown():
		r.Set.Open()
	case err != nil:
		r.Problems.AddSyntax(c.Path, err)
		r.Set.Open()
	case strings.TrimSpace(strings.TrimPrefix(text, blob.BOM)) != "" && r.builder != nil:
		r.existing, r.stored, r.HasExisting = text, stored, true
		r.builder.ReadExisting(text, c.Path)
	}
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

func (r *run) checkSupport() {
	support := r.target.Support[r.Mode]
	if support == nil {
		return
	}
	target.CheckSupport(r.Node, Schema(), support, func(name string) (target.Rule, bool) {
		block, _, _ := strings.Cut(name, ".")
		if block != r.target.Block.Name && slices.ContainsFunc(Targets(), func(t target.Target) bool { return t.Block.Name == block }) {
			return target.Unsupported("The " + block + " block is for target = \"" + block + "\". Remove it, or make it a dynamic block."), true
		}
		return target.Honoured, IsControl(name)
	})
	if rule := support.Lookup("gzip"); r.Unchanged() && blob.IsGzip(r.stored) && r.Config.Get("gzip").IsNull() && rule.Code != nil {
		r.Problems.Add(problem.ExistingFormat, problem.At("existing_user_data"), "The data is compressed, and would go out unchanged, which does not work here. Set gzip = false.")
	}
}
