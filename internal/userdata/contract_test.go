package userdata_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/schema"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/kubeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// base has, by target, the least that a node needs to start itself. Each target keeps that in its own package.
var base = func() map[string]string {
	layers := map[string]string{}
	for _, tg := range userdata.Targets() {
		least, err := os.ReadFile(ownData(tg.Block.Name, "least.yaml"))
		if err != nil {
			panic(err)
		}
		layers[tg.Block.Name] = string(least)
		if isOnEKS := tg.Support[node.EKS] != nil; isOnEKS {
			layers[tg.Block.Name] += testkit.Cluster
		}
	}
	return layers
}()

// ownData is the path of a file in a target's testdata. Targets that share a package each have a folder there.
func ownData(name, file string) string {
	if shared, _ := filepath.Glob(filepath.Join("..", "target", "*", "testdata", name)); shared != nil {
		return filepath.Join(shared[0], file)
	}
	return filepath.Join("..", "target", name, "testdata", file)
}

// eachMode runs a test for every target in every mode that it has.
func eachMode(t *testing.T, test func(t *testing.T, config value.Value, support target.Support)) {
	t.Helper()
	for _, tg := range userdata.Targets() {
		for mode, support := range tg.Support {
			t.Run(tg.Block.Name+"/"+string(mode), func(t *testing.T) {
				t.Parallel()
				layers := []string{base[tg.Block.Name], "bootstrapped_by: " + string(mode)}
				if mode != node.Self {
					layers = append(layers, "cluster: null")
				}
				if mode == node.Module && support.Lookup("cluster.service_cidr").Code == nil {
					layers = append(layers, "cluster: {service_cidr: 172.20.0.0/16}")
				}
				test(t, testkit.Config(t, userdata.Schema(), layers...), support)
			})
		}
	}
}

// input is one attribute, in a configuration that sets it to its sample.
type input struct {
	name   string
	config value.Value
	// without is the same but for that attribute.
	without value.Value
}

func inputs(b schema.Block, prefix string) []input {
	required := value.MapOf(nil)
	for _, a := range b.Attrs {
		if a.Required && prefix != "" {
			required.Fields[a.Name] = a.Sample
		}
	}
	var list []input
	for _, a := range b.Attrs {
		if in := (input{prefix + a.Name, testkit.Merge(required, value.MapOf(value.Fields{a.Name: a.Sample})), required}); !a.Output && !userdata.IsControl(in.name) {
			if a.Required {
				in.without = value.Value{}
			}
			list = append(list, in)
		}
	}
	for _, child := range b.Blocks {
		for _, in := range inputs(child, prefix+child.Name+".") {
			for _, v := range []*value.Value{&in.config, &in.without} {
				if child.Repeat && !v.IsEmpty() && v.MayBeSet() {
					*v = value.ListOf(*v)
				} else if child.Repeat {
					*v = value.Value{}
				}
				*v = testkit.Merge(required, value.MapOf(value.Fields{child.Name: *v}))
			}
			list = append(list, in)
		}
	}
	return list
}

func TestSupportTablesNameRealInputs(t *testing.T) {
	all := inputs(userdata.Schema(), "")
	eachMode(t, func(t *testing.T, _ value.Value, support target.Support) {
		for name := range support {
			if !slices.ContainsFunc(all, func(in input) bool { return strings.HasPrefix(in.name+".", name+".") }) {
				t.Errorf("there is no input %s", name)
			}
		}
	})
}

func TestManagedFlagsAreTheKubelets(t *testing.T) {
	for _, table := range []map[string]string{eks.ManagedFlags, kubeadm.Profile(true).ManagedFlags} {
		for name := range table {
			if kubelet.AllFlags[name] == nil {
				t.Errorf("there is no flag --%s", name)
			}
		}
	}
}

// full is every kind of setting that the table honours, with awkward text wherever any text is allowed.
func full(t *testing.T, config value.Value, support target.Support) value.Value {
	t.Helper()
	awkward, path := testkit.Quote(testkit.Awkward), "/etc/a 'b' $c/é.conf"
	switch config.Get("target").Text {
	case "windows":
		path = `C:\a 'b' $c\é.conf`
	case "talos":
		path = "/var" + path
	}
	layers := map[string]string{
		"labels":                        "labels: {example.com/b: '2', a: '1', c: ''}",
		"taint":                         "taint: [{key: b, effect: NoSchedule}, {key: a, value: x, effect: NoExecute}]",
		"kubelet.event_record_qps":      "kubelet: {event_record_qps: 0}",
		"kubelet.eviction_hard":         "kubelet: {eviction_hard: {memory.available: 500Mi, nodefs.available: 12%}}",
		"kubelet.shutdown_grace_period": "kubelet: {shutdown_grace_period: 3m}",
		"runtime.registry_mirror":       "runtime: {registry_mirror: [{registry: docker.io, endpoints: [z.test, a.test]}]}",
		"runtime.registry_auth":         "runtime: {registry_auth: [{registry: z.test, username: u, password: " + awkward + "}]}",
		"runtime.rlimit":                "runtime: {rlimit: [{name: memlock, soft: -1, hard: -1}]}",
		"proxy.https":                   "proxy: {https: 'http://u:p%25$x@p.test:3128', no_proxy: ['*']}",
		"sysctls":                       "sysctls: {vm.max_map_count: 262144, net.ipv4.ip_local_port_range: 1024 65000}",
		"trusted_cas":                   "trusted_cas: [" + testkit.Quote(certs.SampleCA) + "]",
		"file":                          fmt.Sprintf("file: [{path: %s, content: %s}]", testkit.Quote(path), awkward),
		"script":                        "script: [{name: b, content: " + testkit.Quote("# "+strings.ReplaceAll(testkit.Awkward, "\n", "\n# ")) + "}, {name: a, content: echo}]",
		"bottlerocket":                  "bottlerocket: {settings: {motd: " + awkward + "}}",
	}
	for name, layer := range layers {
		if support.Lookup(name).Code == nil {
			config = testkit.Merge(config, testkit.Config(t, userdata.Schema(), layer))
		}
	}
	// The rate of 0 is there as a zero that must arrive, and the proxy's login as awkward text.
	return config.Replace(value.Strings(append(config.Get("ignore_checks").Texts(), "kubelet-zero:kubelet.event_record_qps", "secret-exposed:proxy.https")...), "ignore_checks")
}

// The real consumers in internal/e2e show that the text arrives as it was. Here it must read back as the same settings.
func TestAwkwardTextSurvives(t *testing.T) {
	eachMode(t, func(t *testing.T, config value.Value, support target.Support) {
		config = full(t, config, support)
		result := userdata.Build(config)
		testkit.Expect(t, result)
		if out := testkit.Outputs(t, result); !blob.IsASCII(out.Get("rendered").Text + out.Get("parts").JSON() + out.Get("fragment").Text) {
			t.Errorf("not ASCII:\n%s", out.Get("rendered").Text)
		}
		testkit.FeedBack(t, config, result)
	})
}

func TestSameInputGivesSameBytes(t *testing.T) {
	eachMode(t, func(t *testing.T, config value.Value, support target.Support) {
		config = full(t, config, support)
		first := testkit.Outputs(t, userdata.Build(config))
		name := config.Get("target").Text + "-" + config.Get("bootstrapped_by").Text
		testkit.Golden(t, name+".txt", first.Get("rendered").Text)
		if fragment := first.Get("fragment"); fragment.MayBeSet() {
			testkit.Golden(t, name+"-fragment.txt", fragment.Text)
		}
		if pinsVersion := support.Lookup("cluster.pod_cidr").Code == nil; !pinsVersion {
			config.Put(value.Str(kubelet.ReadVersion(value.Cursor{Value: config.Get("kubernetes_version")}, &problem.List{}).String()+".99"), "kubernetes_version")
		}
		for range 20 {
			if again := testkit.Outputs(t, userdata.Build(config)); !value.Equal(first, again) {
				t.Fatalf("two runs differ:\n%s\n%s", first.JSON(), again.JSON())
			}
		}
		if support.Lookup("gzip").Code == nil {
			config.Put(value.Boolean(true), "gzip")
			zipped := userdata.Build(config)
			testkit.Golden(t, name+".gz.base64", testkit.Outputs(t, zipped).Get("rendered_base64").Text)
			testkit.FeedBack(t, config, zipped)
		}
	})
}

// Whatever is known while an input is unknown must be what apply gives, or the CLI reports a fault in the provider.
func TestPlanHoldsAtApply(t *testing.T) {
	eachMode(t, func(t *testing.T, least value.Value, support target.Support) {
		for _, config := range []value.Value{least, full(t, least, support)} {
			testkit.UserData().HoldsWhileUnknown(t, config, testkit.Variants(userdata.Schema(), config, 1, 1))
		}
	})
}

// With every other input absent, one that is unknown must not promise the outputs that it has without it.
func TestEachSettingHoldsWhileUnknown(t *testing.T) {
	eachMode(t, func(t *testing.T, least value.Value, _ target.Support) {
		for _, in := range inputs(userdata.Schema(), "") {
			if config := testkit.Merge(least, in.config); userdata.Build(config).Outputs != nil {
				hides := func(v testkit.Variant) bool { return strings.HasPrefix(in.name+".", strings.Split(v.Name, ".")[0]+".") }
				variants := slices.DeleteFunc(testkit.Variants(userdata.Schema(), config, 1, math.MaxInt), func(v testkit.Variant) bool { return !hides(v) })
				testkit.UserData().HoldsWhileUnknown(t, config, variants)
			}
		}
	})
}
