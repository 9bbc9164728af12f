package kubeadm

import (
	_ "embed"
	"slices"
	"sync"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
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
	if v.Minor < hasV1beta4 {
		return v1beta3
	}
	return v1beta4
}

func (api API) isRefusedBy(v kubelet.Version) bool {
	if api == v1beta3 {
		return v.Minor >= lacksV1beta3
	}
	return api == v1beta4 && v.Minor < hasV1beta4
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
		holdsArgs := key == "extraArgs" || key == "kubeletExtraArgs"
		if !holdsArgs || child.Kind != value.Map || api == v1beta3 {
			tree.Fields[key] = api.convert(child)
			continue
		}
		list := value.ListOf()
		for _, flag := range child.Keys() {
			values := child.Fields[flag].Items // a repeated flag
			if values == nil && child.Fields[flag].MayBeSet() {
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
		if flag := kubelet.AllFlags[a.Name]; flag.IsMap() {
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
	return setting.Key{name, kind}.Then(dotted, ".")
}

// ControlPlaneTaint is what kubeadm gives a control plane unless its config has a list of taints
// (util/config/initconfiguration.go).
var ControlPlaneTaint = kubelet.Taint{Key: "node-role.kubernetes.io/control-plane", Effect: "NoSchedule"}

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
