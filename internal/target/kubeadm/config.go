package kubeadm

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// The kinds of document in kubeadm's config.
const (
	initKind    = "InitConfiguration"
	joinKind    = "JoinConfiguration"
	clusterKind = "ClusterConfiguration"
	proxyKind   = "KubeProxyConfiguration"
)

// The API versions.
const (
	group    = "kubeadm.k8s.io/"
	v1beta3  = "v1beta3"
	v1beta4  = "v1beta4"
	proxyAPI = "kubeproxy.config.k8s.io/v1alpha1"
)

//go:embed keys.tsv
var table string

var configShape = sync.OnceValue(func() *shape.Shape { return shape.Parse(table) })

// API is a version of kubeadm's config.
type API string

// APIFor is the newest version that a kubeadm takes.
func APIFor(v kubelet.Version) API {
	if v.Minor != 0 && v.Minor < 31 {
		return v1beta3
	}
	return v1beta4
}

// Document gives a tree its kind and API version, and its maps of extra arguments the form that the version takes.
func (api API) Document(kind string, tree value.Value) value.Value {
	doc := api.convert(tree.Clone())
	doc.Put(value.Str(kind), "kind")
	switch kind {
	case proxyKind:
		doc.Put(value.Str(proxyAPI), "apiVersion")
	case kubelet.Kind:
		doc.Put(value.Str(kubelet.APIVersion), "apiVersion")
	default:
		doc.Put(value.Str(group+string(api)), "apiVersion")
	}
	return doc
}

func (api API) convert(tree value.Value) value.Value {
	for key, child := range tree.Fields {
		if key != "extraArgs" && key != "kubeletExtraArgs" || api == v1beta3 {
			tree.Fields[key] = api.convert(child)
			continue
		}
		list := value.ListOf()
		for _, flag := range child.Keys() {
			values := child.Fields[flag].Items // a repeated flag
			if values == nil {
				values = []value.Value{child.Fields[flag]}
			}
			for _, v := range values {
				list.Items = append(list.Items, value.MapOf(value.Fields{"name": value.Str(flag), "value": v}))
			}
		}
		tree.Fields[key] = list
	}
	return tree
}

// KubeletArgs lays flags over a map of the kubelet's extra arguments. A map flag keeps the keys that it has.
func KubeletArgs(existing value.Value, d kubelet.Delivery) value.Value {
	args := existing.Or(value.MapOf(nil)).Clone()
	for _, flag := range d.Drop {
		delete(args.Fields, flag)
	}
	for _, a := range d.Flags {
		old := args.Fields[a.Name]
		if flag := kubelet.AllFlags[a.Name]; flag != nil && strings.HasPrefix(flag.Type, "map:") {
			a.Value = flag.Merge(append(old.Texts(), old.Text, a.Value))
		}
		args.Put(value.Str(a.Value), a.Name)
	}
	if len(d.Taints) > 0 {
		delete(args.Fields, "register-with-taints") // they go in their own field
	}
	if args.IsEmpty() {
		return value.Value{}
	}
	return args
}

func key(kind, dotted string) setting.Key {
	return append(setting.Key{name, kind}, strings.Split(dotted, ".")...)
}

// readDocument adds one document of kubeadm's config.
func (b *builder) readDocument(doc value.Cursor, rank setting.Rank, hcl bool) {
	kind := doc.Attr("kind")
	if doc.IsUnknown() || kind.IsUnknown() {
		b.Set.Open()
		return
	}
	b.Require(doc, "kind")
	switch {
	case !kind.OneOf(problem.ValueUnusable, b.Problems, initKind, joinKind, clusterKind, proxyKind, kubelet.Kind):
		return
	case kind.Text == kubelet.Kind && rank == setting.Existing:
		b.sharedKubelet = doc
		b.Kubelet.ReadExisting(doc.With(b.withoutLost(doc)), true)
		return
	case kind.Text == kubelet.Kind:
		b.Kubelet.ReadDocument(kubelet.Document{Cursor: doc, FromText: !hcl})
		return
	case kind.Text == proxyKind:
		doc.Attr("apiVersion").OneOf(problem.ValueInvalid, b.Problems, proxyAPI)
	default:
		doc.Attr("apiVersion").OneOf(problem.ValueInvalid, b.Problems, group+v1beta3, group+v1beta4)
	}
	body := doc.Clone()
	delete(body.Fields, "kind")
	delete(body.Fields, "apiVersion")
	shape.Walker{Problems: b.Problems, Unknown: "kubeadm would ignore it", HCL: hcl, Leaf: func(keys []string, s *shape.Shape, c value.Cursor) {
		if c.IsUnknown() {
			b.Set.Open()
		} else if c.MayBeSet() {
			b.readKey(keys, s, c, rank, hcl)
		}
	}}.Walk(configShape().Find(kind.Text), doc.With(body), kind.Text)
}

// withoutLost leaves out the zeros and empty values that kubeadm drops when it writes the config again.
func (b *builder) withoutLost(doc value.Cursor) value.Value {
	kept := doc.Clone()
	for _, f := range kubelet.Root.Leaves() {
		keys := f.Key()[1:]
		if c := doc.Attr(keys...); c.IsKnown() && f.IsZero(c.Value) && (base.Get(keys...).MayBeSet() || c.IsEmpty() && f.Default(0).MayBeSet()) {
			b.Problems.AddFor(problem.KubeletZero, c.At(), f.Name, "kubeadm takes %s = %s as unset, and uses its default. Set it in the kubelet block instead.", f.Name, c.Show())
			delete(kept.Get(keys[:len(keys)-1]...).Fields, keys[len(keys)-1])
		}
	}
	return kept
}

func (b *builder) readKey(keys []string, s *shape.Shape, c value.Cursor, rank setting.Rank, hcl bool) {
	e := setting.Entry{Key: append(setting.Key{name}, keys...), Value: c.Value, At: c.At(), Name: problem.At(append([]string{name, "extra_config"}, keys[1:]...)...), Rank: rank}
	if s != nil && len(s.Cells) == 1 {
		e.Show = setting.Plain
	}
	switch last := keys[len(keys)-1]; {
	case s == nil:
	case last == "taints":
		b.readTaints(c, rank)
		return
	case last == "criSocket":
		b.Kubelet.Read(kubelet.Lookup("containerRuntimeEndpoint"), c, rank)
		if rank == setting.Input {
			return
		}
	case last == "kubeletExtraArgs":
		args := b.readArgs(c, hcl)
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
		for _, a := range b.readArgs(c, hcl) {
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
func (b *builder) readArgs(c value.Cursor, hcl bool) []arg {
	var args []arg
	add := func(flag string, v value.Cursor) {
		if hcl {
			v = v.With(v.Convert(value.String))
		}
		v.Is(value.String, b.Problems)
		if v.IsUnknown() {
			b.Set.Open()
		}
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
	case c.Path.Steps()[0].Name == "existing_user_data" && isList != (b.api == v1beta4):
		b.Problems.Add(problem.ValueType, c.At(), "Extra arguments are a map in v1beta3, and a list of name and value in v1beta4.")
	}
	return args
}

const maxArgs = 1000

func (b *builder) addArg(parent setting.Key, flag string, c value.Cursor, input *problem.Path, rank setting.Rank) {
	if strings.HasPrefix(flag, "-") || flag == "" || strings.ContainsAny(flag, "= ") {
		b.Problems.Add(problem.ValueInvalid, c.At(), "%q is not a flag's name. kubeadm adds the dashes and the '=' itself.", problem.Clip(flag))
	}
	b.Set.Add(setting.Entry{Key: append(slices.Clip(parent), flag), Value: c.Value, At: c.At(), Name: input, Rank: rank})
}

// ControlPlaneTaint is what kubeadm gives a control plane unless its config has a list of taints.
var ControlPlaneTaint = kubelet.Taint{Key: "node-role.kubernetes.io/control-plane", Effect: "NoSchedule"}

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

// Taints is the value of nodeRegistration.taints. It is null where kubeadm's default is right.
func Taints(set *setting.Set, controlPlane, keepOwn bool) value.Value {
	list := value.ListOf()
	for _, e := range set.Under(kubelet.Taints) {
		if t := kubelet.TaintOf(e); !controlPlane || t != ControlPlaneTaint {
			list.Items = append(list.Items, t.Object())
		}
	}
	switch {
	case list.IsEmpty() && (!controlPlane || keepOwn):
		return value.Value{}
	case controlPlane && keepOwn && set.Value(kubelet.Taints, ControlPlaneTaint.String()).Text == "":
		list.Items = slices.Insert(list.Items, 0, ControlPlaneTaint.Object())
	}
	return list
}
