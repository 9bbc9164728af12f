//go:build linux

package conformance_test

import (
	_ "embed"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

//go:embed pools.yaml
var poolsText string

// sample is one generated configuration, and what it asks of the kubelet.
type sample struct {
	target string
	minor  int
	config value.Value
	// asked has each field's value by upstream's path. For a map it has the keys that were given.
	asked          map[string]value.Value
	labels, taints map[string]string
	// wiped has the maps that the existing data replaces whole.
	wiped map[string]bool

	existing             value.Value
	flags, existingFlags []string
}

type generator struct {
	*rand.Rand
	pools value.Value
	*sample
}

func pick[T any](g *generator, items []T) T { return items[g.IntN(len(items))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) from(pool value.Value) value.Value {
	side := 0
	if g.chance(9) {
		side = 1
	}
	return pick(g, pool.Items[side].Items).Clone()
}

// generate makes the sample with this number, which is the same on every run.
func generate(t *testing.T, pools value.Value, number uint64) *sample {
	t.Helper()
	g := &generator{rand.New(rand.NewPCG(number, 2026)), pools, &sample{ //nolint:gosec // seeded on purpose
		target: []string{"al2023", "kubeadm"}[number%2], minor: oracle.Minors[number/2%uint64(len(oracle.Minors))],
		config: value.MapOf(nil), existing: value.MapOf(nil), asked: map[string]value.Value{}, labels: map[string]string{}, taints: map[string]string{}, wiped: map[string]bool{},
	}}
	var names []string
	if g.chance(55) {
		names = slices.DeleteFunc(pick(g, pools.Get("themes").Items).Texts(), func(string) bool { return g.chance(45) })
	}
	for range g.IntN(3) + 1 - min(len(names), 1) {
		names = append(names, pick(g, kubelet.Root.Leaves()).Path)
	}
	if g.chance(12) {
		names = append(names, pick(g, slices.Sorted(maps.Keys(kubelet.Gates()))))
	}
	gates := value.MapOf(nil)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if f := kubelet.Lookup(name); f == nil {
			gates.Fields[name] = value.Boolean(g.chance(75))
		} else if name != "featureGates" && name != "registerWithTaints" {
			g.field(t, f, func() value.Value {
				if pool := pools.Get("fields", name); pool.MayBeSet() {
					return g.from(pool)
				} else if f.Type != "bool" {
					t.Fatalf("pools.yaml lacks %s", name)
				}
				return value.Boolean(g.chance(50))
			})
		}
	}
	if !gates.IsEmpty() {
		g.field(t, kubelet.FeatureGates, gates.Clone)
	}
	g.registration()
	g.finish(t)
	return g.sample
}

// field sets a field through the configuration, the existing data, or both.
func (g *generator) field(t *testing.T, f *kubelet.Field, draw func() value.Value) {
	t.Helper()
	where := g.IntN(100)
	if where < 30 {
		v := draw()
		if text, ok := asFlag(f, v); ok && g.chance(50) {
			g.existingFlags, g.wiped[f.Path] = append(g.existingFlags, text), f.Path != "featureGates"
		} else {
			g.existing.Put(v, f.Key()[1:]...)
			g.wiped[f.Path] = g.target == "kubeadm"
		}
		g.asked[f.Path] = v
	}
	if where < 15 {
		return
	}
	v := draw()
	if f.IsMap() && (!v.IsEmpty() || f.Path != "evictionHard") {
		g.asked[f.Path] = testkit.Merge(g.asked[f.Path], v)
	} else {
		g.asked[f.Path], g.wiped[f.Path] = v, true
	}
	text, isFlag := asFlag(f, v)
	switch route := g.IntN(100); {
	case route < 25 && isFlag:
		g.flags = append(g.flags, text)
	case route < 40:
		g.config.Put(v, append([]string{"kubelet", "extra_config"}, f.Key()[1:]...)...)
	case route < 48 && where >= 30:
		g.config.Put(v, append([]string{"kubelet", "defaults"}, f.Key()[1:]...)...)
	default:
		g.config.Put(typed(f, v), strings.Split(f.Name.String(), ".")...)
	}
}

func typed(f *kubelet.Field, v value.Value) value.Value {
	v = v.Clone()
	for i, item := range v.Items {
		renamed := value.MapOf(nil)
		for key, field := range item.Fields {
			renamed.Fields[kubelet.Lookup(f.Path+"."+key).Name.Name] = field
			v.Items[i] = renamed
		}
	}
	return v
}

func asFlag(f *kubelet.Field, v value.Value) (string, bool) {
	if f.Flag == nil || f.Type == "list:struct" || f.Path == "staticPodURLHeader" || strings.Contains(v.Text, " ") {
		return "", false
	}
	items, between := v.Texts(), "="
	if f.Path == "evictionHard" || f.Path == "evictionSoft" {
		between = "<"
	}
	for _, key := range v.Keys() {
		items = append(items, key+between+v.Fields[key].Text)
	}
	return "--" + f.Flag.Name + "=" + v.Text + strings.Join(items, ","), true
}

func (g *generator) registration() {
	var existingTaints []string
	for range g.IntN(3) {
		for key, v := range g.from(g.pools.Get("labels")).Fields {
			switch _, again := g.labels[key]; {
			case again:
				continue
			case g.chance(30):
				g.existingFlags = append(g.existingFlags, "--node-labels="+key+"="+v.Text)
			case g.chance(20):
				g.flags = append(g.flags, "--node-labels="+key+"="+v.Text)
			default:
				g.config.Put(v, "labels", key)
			}
			g.labels[key] = v.Text
		}
	}
	for range g.IntN(3) {
		taint := g.from(g.pools.Get("taints"))
		id := taint.Get("key").Text + ":" + taint.Get("effect").Text
		spec := taint.Get("key").Text + "=" + taint.Get("value").Text + ":" + taint.Get("effect").Text
		switch _, again := g.taints[id]; {
		case again:
			continue
		case g.chance(30):
			existingTaints = append(existingTaints, spec)
		case g.chance(20):
			g.flags = append(g.flags, "--register-with-taints="+spec)
		default:
			g.config.Put(value.ListOf(append(g.config.Get("taint").Items, taint)...), "taint")
		}
		g.taints[id] = taint.Get("value").Text
	}
	if existingTaints != nil {
		g.existingFlags = append(g.existingFlags, "--register-with-taints="+strings.Join(existingTaints, ","))
	}
	if _, verbose := g.asked["logging.verbosity"]; g.chance(12) && !verbose {
		g.flags = append(g.flags, g.from(g.pools.Get("flags")).Text)
	}
}

func (g *generator) finish(t *testing.T) {
	t.Helper()
	if g.flags != nil {
		g.config.Put(value.Strings(g.flags...), "kubelet", "flags")
	}
	common := testkit.Cluster
	if g.target == "kubeadm" {
		common = "kubeadm: {role: init, node_name: a, extra_config: {kind: InitConfiguration, localAPIEndpoint: {advertiseAddress: 192.0.2.10}}}"
	}
	g.config = testkit.Merge(g.config, testkit.YAML(t, common), testkit.YAML(t, fmt.Sprintf("{target: %s, kubernetes_version: 1.%d.0}", g.target, g.minor)))
	if !g.existing.IsEmpty() || g.existingFlags != nil {
		g.config.Put(value.Str(g.existingData()), "existing_user_data")
		g.config.Put(value.Strings("kubelet"), "overrides")
	}
	g.config = testkit.Typed(t, userdata.Schema().Type(), g.config)
}

func (g *generator) existingData() string {
	if g.target == "al2023" {
		doc := value.StringMap(map[string]string{"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig"})
		doc.Put(g.existing, "spec", "kubelet", "config")
		doc.Put(value.Strings(g.existingFlags...), "spec", "kubelet", "flags")
		return yaml.Write(doc)
	}
	list, byName := value.ListOf(), map[string]string{}
	for _, flag := range g.existingFlags {
		name, text, _ := strings.Cut(flag[2:], "=")
		byName[name] = strings.TrimPrefix(byName[name]+","+text, ",")
		list.Items = append(list.Items, value.StringMap(map[string]string{"name": name, "value": text}))
	}
	own := value.StringMap(map[string]string{"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "InitConfiguration"})
	own.Put(list, "nodeRegistration", "kubeletExtraArgs")
	if g.minor < 31 {
		own.Put(value.Str("kubeadm.k8s.io/v1beta3"), "apiVersion")
		own.Put(value.StringMap(byName), "nodeRegistration", "kubeletExtraArgs")
	}
	cluster := value.StringMap(map[string]string{"apiVersion": own.Get("apiVersion").Text, "kind": "ClusterConfiguration", "kubernetesVersion": fmt.Sprintf("v1.%d.0", g.minor)})
	shared := testkit.Merge(g.existing, value.StringMap(map[string]string{"apiVersion": kubelet.APIVersion, "kind": kubelet.Kind}))
	file := value.StringMap(map[string]string{"path": "/etc/kubeadm.yaml", "content": yaml.Write(own) + "---\n" + yaml.Write(cluster) + "---\n" + yaml.Write(shared)})
	return "#cloud-config\n" + yaml.Write(value.MapOf(value.Fields{"write_files": value.ListOf(file)}))
}
