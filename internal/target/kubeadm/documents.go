package kubeadm

import (
	"iter"
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// readDocument adds one document of kubeadm's config.
func (b *builder) readDocument(doc value.Cursor, rank setting.Rank, hcl bool) {
	kind := doc.Attr("kind")
	if doc.HasUnknown() && kind.Text != kubelet.Kind && rank != setting.Existing {
		b.Set.AddUnknown()
	}
	b.Require(doc, "kind")
	if rank == setting.Existing && b.readable() {
		b.Require(doc, "apiVersion")
	}
	switch {
	case !kind.OneOf(problem.ValueUnusable, b.Problems, initKind, joinKind, clusterKind, proxyKind, kubelet.Kind):
		return
	case kind.Text == kubelet.Kind && rank == setting.Existing:
		b.sharedKubelet = doc
		b.Kubelet.ReadExisting(doc.With(b.withoutLost(doc)), true)
		return
	case kind.Text == kubelet.Kind:
		b.Kubelet.ReadDocument(kubelet.Document{Cursor: doc, FromText: !hcl})
		b.clusterKubelet = append(b.clusterKubelet, doc)
		return
	case kind.Text == proxyKind:
		doc.Attr("apiVersion").OneOf(problem.ValueInvalid, b.Problems, proxyAPI)
	default:
		doc.Attr("apiVersion").OneOf(problem.ValueInvalid, b.Problems, group+v1beta3, group+v1beta4)
	}
	body := doc.Clone()
	delete(body.Fields, "kind")
	delete(body.Fields, "apiVersion")
	grade := func(key string, known iter.Seq[string]) problem.Check {
		switch {
		case rank == setting.Existing && !b.readable(): // what is filled in may put the key in another place
			return problem.KeyUnchecked
		case b.Kubelet.Version.IsNewer():
			return problem.IfNew(key, known, problem.KeyUnknown, problem.KeyUnchecked)
		}
		return problem.KeyUnknown
	}
	shape.Walker{Problems: b.Problems, Grade: grade, Unknown: "kubeadm would ignore it", HCL: hcl, Leaf: func(keys []string, s *shape.Shape, c value.Cursor) {
		if c.IsKnown() {
			b.readKey(keys, s, c, rank, hcl)
		}
	}}.Walk(configShape().Find(kind.Text), doc.With(body), kind.Text)
}

// withoutLost leaves out the zeros and empty values that kubeadm drops when it writes the config again
// (componentconfigs/kubelet.go).
func (b *builder) withoutLost(doc value.Cursor) value.Value {
	kept := doc.Clone()
	for _, f := range kubelet.Root.Leaves() {
		keys := f.Keys()
		c := doc.Attr(keys...)
		hasDefault := base[f].MayBeSet() || (c.IsEmpty() && f.Default().IsKnown())
		if c.IsKnown() && f.IsZero(c.Value) && hasDefault {
			b.Problems.AddFor(problem.KubeletZero, c.At(), f.Name, "kubeadm takes %s = %s as unset, and uses its default. Set it in the kubelet block instead.", f.Name, c.Show())
			delete(kept.Get(keys[:len(keys)-1]...).Fields, keys[len(keys)-1])
		}
	}
	// An empty map of these would need a gate, but kubeadm leaves it out of the file that it writes.
	if options := kubelet.TopologyManagerPolicyOptions; kept.Get(options.Keys()...).IsEmpty() {
		delete(kept.Fields, options.Path)
	}
	return kept
}

func (b *builder) readKey(keys []string, s *shape.Shape, c value.Cursor, rank setting.Rank, hcl bool) {
	e := setting.Entry{Key: append(setting.Key{name}, keys...), Value: c.Value, At: c.At(), Name: problem.At(append([]string{name, "extra_config"}, keys[1:]...)...), Rank: rank}
	if s != nil && len(s.Cells) == 1 {
		e.Show = setting.Plain
	}
	if s == nil { // a key that kubeadm's tables lack has no special reading
		b.Set.Add(e)
		return
	}
	switch last := keys[len(keys)-1]; {
	case last == "taints":
		b.readTaints(c, rank)
		return
	case last == "criSocket":
		b.Kubelet.Read(kubelet.ContainerRuntimeEndpoint, c, rank)
		if rank == setting.Input {
			return
		}
	case last == "kubeletExtraArgs":
		args := b.readArgs(c, rank, hcl)
		if rank == setting.Existing {
			b.existingArgs = value.MapOf(nil)
		}
		for _, a := range args {
			if rank == setting.Existing {
				b.existingArgs.Put(a.Value, a.name)
			}
			for _, text := range append(a.Texts(), a.Text)[:max(len(a.Items), 1)] {
				b.flags[rank] = append(b.flags[rank], kubelet.Words("--"+a.name+"="+text, a.At(), b.Problems)...)
			}
		}
		return
	case last == "extraArgs":
		for _, a := range b.readArgs(c, rank, hcl) {
			b.addArg(e.Key, a.name, a.Cursor, e.Name.Key(a.name), rank)
		}
		return
	case last == "bootstrapTokens" && len(c.Items) > 0: // the typed token is the first
		for field, item := range (value.Cursor{Value: c.Items[0], Path: c.Path.Index(0)}).Attrs() {
			b.Set.Add(setting.Entry{Key: key(initKind, "bootstrapToken."+field), Value: item.Value, At: item.At(), Name: e.Name, Rank: rank})
		}
		e.Value.Items = c.Items[1:]
		if len(c.Items) == 1 {
			return
		}
	}
	b.Set.Add(e)
}

type arg struct {
	name string
	value.Cursor
}

// readArgs takes extra arguments in either version's form. A repeated name has a list.
func (b *builder) readArgs(c value.Cursor, rank setting.Rank, hcl bool) []arg {
	var args []arg
	add := func(flag string, v value.Cursor) {
		if hcl {
			v = v.With(v.Convert(value.String))
		}
		v.Is(value.String, b.Problems)
		if i := slices.IndexFunc(args, func(a arg) bool { return a.name == flag }); i >= 0 {
			args[i].Value = value.Strings(append(append(args[i].Texts(), args[i].Text)[:max(len(args[i].Items), 1)], v.Text)...)
		} else if v.IsKnown() && len(args) < maxArgs {
			args = append(args, arg{flag, v})
		}
	}
	for flag, v := range c.Pairs() {
		add(flag, v)
	}
	for item := range c.Each() {
		b.Require(item, "name", "value")
		if item.Get("name").IsKnown() {
			add(item.Get("name").Text, item.Attr("value"))
		}
	}
	switch isList := c.Kind == value.List; {
	case len(args) == maxArgs:
		b.Problems.Add(problem.InputTooLarge, c.At(), "There are %d or more extra arguments.", maxArgs)
	case !isList && c.Kind != value.Map:
		c.Is(value.Map, b.Problems)
	case rank == setting.Existing && isList != (b.api == v1beta4):
		b.Problems.Add(problem.ValueType, c.At(), "Extra arguments are a map in v1beta3, and a list of name and value in v1beta4.")
	}
	return args
}

const maxArgs = 1000

func (b *builder) addArg(parent setting.Key, flag string, c value.Cursor, input *problem.Path, rank setting.Rank) {
	isName := flag != "" && !strings.HasPrefix(flag, "-") && !strings.ContainsAny(flag, "= ")
	if !isName && !c.IsUnknown() {
		b.Problems.Add(problem.ValueInvalid, c.At(), "%q is not a flag's name. kubeadm adds the dashes and the '=' itself.", problem.Clip(flag))
	}
	b.Set.Add(setting.Entry{Key: append(slices.Clip(parent), flag), Value: c.Value, At: c.At(), Name: input, Rank: rank})
}

func (b *builder) readTaints(c value.Cursor, rank setting.Rank) {
	b.Kubelet.ReadTaints(c, rank)
	if rank == setting.Existing {
		b.existingTaints = c.Value
	}
	// In kubeadm's own config, a list without the control plane's taint is how that is turned off.
	if keeps := slices.ContainsFunc(c.Items, func(t value.Value) bool { return t.Get("key").Text == ControlPlaneTaint.Key }); !c.HasUnknown() {
		b.Set.Add(setting.Entry{Key: setting.Key{name, "control_plane_taint"}, Value: value.Boolean(keeps), At: c.At(), Name: problem.At(name, "control_plane_taint"), Rank: rank, Show: setting.Plain})
	}
}
