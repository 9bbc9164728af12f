//go:build linux

package conformance_test

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/conformance"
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
	// wiped has the maps that the existing data replaces whole, and isTyped the fields that the configuration sets.
	wiped, isTyped map[string]bool

	existing             value.Value
	flags, existingFlags []string
	// machine is what a Talos config must have beside the kubelet's keys.
	machine value.Value
}

type generator struct {
	conformance.Dice
	pools value.Value
	*sample
}

// doubtful is the share of values, in percent, that come from a pool's second list.
const doubtful = 9

func newSample(target string, minor int) *sample {
	return &sample{
		target: target, minor: minor, config: value.MapOf(nil), existing: value.MapOf(nil), machine: value.MapOf(nil),
		asked: map[string]value.Value{}, labels: map[string]string{}, taints: map[string]string{}, wiped: map[string]bool{}, isTyped: map[string]bool{},
	}
}

// generate makes the sample with this number, which is the same on every run. Two targets take turns.
func generate(t *testing.T, pools value.Value, number uint64, even, odd string) *sample {
	t.Helper()
	g := &generator{conformance.NewDice(number), pools, newSample([]string{even, odd}[number%2], oracle.All[number/2%uint64(len(oracle.All))])}
	var names []string
	if g.Chance(55) {
		names = slices.DeleteFunc(conformance.Pick(g.Dice, pools.Get("themes").Items).Texts(), func(string) bool { return g.Chance(45) })
	}
	for range g.IntN(3) + 1 - min(len(names), 1) {
		names = append(names, conformance.Pick(g.Dice, kubelet.Root.Leaves()).Path)
	}
	if g.Chance(12) {
		names = append(names, conformance.Pick(g.Dice, slices.Sorted(kubelet.Gates().Names())))
	}
	if g.Chance(6) {
		names = append(names, g.relatedGates()...)
	}
	gates := value.MapOf(nil)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if f := kubelet.Lookup(name); f == nil {
			gates.Fields[name] = value.Boolean(g.Chance(75))
		} else if name != "featureGates" && name != "registerWithTaints" {
			g.field(t, f, func() value.Value {
				if pool := pools.Get("fields", name); pool.MayBeSet() {
					return g.From(pool, doubtful)
				} else if f.Type != "bool" {
					t.Fatalf("pools.yaml lacks %s", name)
				}
				return value.Boolean(g.Chance(50))
			})
		}
	}
	if !gates.IsEmpty() {
		g.field(t, kubelet.FeatureGates, g.splitter(gates))
	}
	g.registration()
	g.finish(t)
	return g.sample
}

// relatedGates picks a gate that needs others in some version, and some of those.
func (g *generator) relatedGates() []string {
	column := kubelet.Dependencies().Column(kubelet.Newest)
	name := conformance.Pick(g.Dice, slices.Sorted(maps.Keys(column)))
	return slices.DeleteFunc(append(strings.Split(column[name], ","), name), func(string) bool { return g.Chance(30) })
}

// splitter draws the whole map, or in half of the samples only a part each time, so that sources differ.
func (g *generator) splitter(whole value.Value) func() value.Value {
	splits := g.Chance(50)
	return func() value.Value {
		part := whole.Clone()
		for _, key := range whole.Keys() {
			if splits && len(part.Fields) > 1 && g.Chance(40) {
				delete(part.Fields, key)
			}
		}
		return part
	}
}

// field sets a field through the configuration, the existing data, or both.
func (g *generator) field(t *testing.T, f *kubelet.Field, draw func() value.Value) {
	t.Helper()
	where := g.IntN(100)
	if where < 30 {
		v := draw()
		if text, ok := asFlag(f, v); ok && g.Chance(50) {
			g.existingFlags, g.wiped[f.Path] = append(g.existingFlags, text), f.Path != "featureGates"
		} else {
			g.existing.Put(v, f.Key()[1:]...)
			g.wiped[f.Path] = g.target == "kubeadm" || g.target == "talos"
		}
		g.asked[f.Path] = v
	}
	if where < 15 {
		return
	}
	v := draw()
	if g.losesFromFile(f.Path) {
		delete(g.asked, f.Path)
	}
	if f.IsMap() && (!v.IsEmpty() || f.Path != "evictionHard") {
		g.asked[f.Path] = testkit.Merge(g.asked[f.Path], v)
	} else {
		g.asked[f.Path], g.wiped[f.Path] = v, true
	}
	g.isTyped[f.Path] = true
	text, isFlag := asFlag(f, v)
	switch route := g.IntN(100); {
	case route < 25 && isFlag:
		g.flags = append(g.flags, text)
	case route < 40 || v.IsEmpty(): // an empty attribute is unset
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
		for key, v := range g.From(g.pools.Get("labels"), doubtful).Fields {
			switch _, again := g.labels[key]; {
			case again:
				continue
			case g.Chance(30):
				g.existingFlags = append(g.existingFlags, "--node-labels="+key+"="+v.Text)
			case g.Chance(20):
				g.flags = append(g.flags, "--node-labels="+key+"="+v.Text)
			default:
				g.config.Put(v, "labels", key)
			}
			g.labels[key] = v.Text
		}
	}
	for range g.IntN(3) {
		taint := g.From(g.pools.Get("taints"), doubtful)
		id := taint.Get("key").Text + ":" + taint.Get("effect").Text
		spec := taint.Get("key").Text + "=" + taint.Get("value").Text + ":" + taint.Get("effect").Text
		switch _, again := g.taints[id]; {
		case again:
			continue
		case g.Chance(30):
			existingTaints = append(existingTaints, spec)
		case g.Chance(20):
			g.flags = append(g.flags, "--register-with-taints="+spec)
		default:
			g.config.Put(value.ListOf(append(g.config.Get("taint").Items, taint)...), "taint")
		}
		g.taints[id] = taint.Get("value").Text
	}
	if existingTaints != nil {
		g.existingFlags = append(g.existingFlags, "--register-with-taints="+strings.Join(existingTaints, ","))
	}
	if _, verbose := g.asked["logging.verbosity"]; g.Chance(12) && !verbose {
		g.flags = append(g.flags, g.From(g.pools.Get("flags"), doubtful).Text)
	}
}

func (s *sample) finish(t *testing.T) {
	t.Helper()
	if s.flags != nil {
		s.config.Put(value.Strings(s.flags...), "kubelet", "flags")
	}
	common := "{}"
	switch s.target {
	case "al2023":
		common = testkit.Cluster
	case "talos":
		common = fmt.Sprintf("{talos: {version: %q, role: worker}, ignore_checks: [talos-version]}", s.talosVersion())
	case "kubeadm":
		common = "kubeadm: {role: init, node_name: a, extra_config: {kind: InitConfiguration, localAPIEndpoint: {advertiseAddress: 192.0.2.10}}}"
	}
	s.config = testkit.Merge(s.config, testkit.YAML(t, common), testkit.YAML(t, fmt.Sprintf("{target: %s, kubernetes_version: 1.%d.0}", s.target, s.minor)))
	if s.isRancher() {
		s.config = testkit.Merge(s.config, testkit.YAML(t, fmt.Sprintf("{kubernetes_version: %s, cluster: {endpoint: a.test}, %s: {role: worker, token: a}}", s.rancherVersion(), s.target)))
	}
	if !s.existing.IsEmpty() || s.existingFlags != nil {
		s.config.Put(value.Str(s.existingData()), "existing_user_data")
		s.config.Put(value.Strings("kubelet"), "overrides")
	}
	s.config = testkit.Typed(t, userdata.Schema().Type(), s.config)
}

func (s *sample) existingData() string {
	if s.isRancher() {
		return s.rancherData()
	}
	if s.target == "talos" {
		return s.talosData()
	}
	if s.target == "al2023" {
		doc := value.StringMap(map[string]string{"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig"})
		doc.Put(s.existing, "spec", "kubelet", "config")
		doc.Put(value.Strings(s.existingFlags...), "spec", "kubelet", "flags")
		return yaml.Write(doc)
	}
	list, byName := value.ListOf(), map[string]string{}
	for _, flag := range s.existingFlags {
		name, text, _ := strings.Cut(flag[2:], "=")
		byName[name] = strings.TrimPrefix(byName[name]+","+text, ",")
		list.Items = append(list.Items, value.StringMap(map[string]string{"name": name, "value": text}))
	}
	own := value.StringMap(map[string]string{"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "InitConfiguration"})
	own.Put(list, "nodeRegistration", "kubeletExtraArgs")
	if s.minor < 31 {
		own.Put(value.Str("kubeadm.k8s.io/v1beta3"), "apiVersion")
		own.Put(value.StringMap(byName), "nodeRegistration", "kubeletExtraArgs")
	}
	cluster := value.StringMap(map[string]string{"apiVersion": own.Get("apiVersion").Text, "kind": "ClusterConfiguration", "kubernetesVersion": fmt.Sprintf("v1.%d.0", s.minor)})
	shared := testkit.Merge(s.existing, value.StringMap(map[string]string{"apiVersion": kubelet.APIVersion, "kind": kubelet.Kind}))
	file := value.StringMap(map[string]string{"path": "/etc/kubeadm.yaml", "content": yaml.Write(own) + "---\n" + yaml.Write(cluster) + "---\n" + yaml.Write(shared)})
	return "#cloud-config\n" + yaml.Write(value.MapOf(value.Fields{"write_files": value.ListOf(file)}))
}
