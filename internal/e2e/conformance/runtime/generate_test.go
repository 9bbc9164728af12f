//go:build linux

package runtime_test

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/conformance"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/registry"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/mime"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/toml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

//go:embed pools.yaml
var poolsText string

type pair struct {
	target  string
	release machine.Containerd
}

// ownBuilds are the pairs that no stock image has, so their configuration says which containerd it is.
var ownBuilds = []pair{{"al2023", machine.Containerd24}, {"al2", machine.Containerd16}, {"usernetes", machine.Containerd24}}

var nodes = []pair{
	{"al2023", machine.Containerd22}, {"kubeadm", machine.Containerd16}, {"al2", machine.Containerd17}, {"kubeadm", machine.Containerd22},
	{"al2023", machine.Containerd17}, {"usernetes", machine.Containerd22}, {"al2023", machine.Containerd24}, {"kubeadm", machine.Containerd17},
	{"al2", machine.Containerd16}, {"kubeadm", machine.Containerd24}, {"al2023", machine.Containerd22}, {"usernetes", machine.Containerd17},
	{"usernetes", machine.Containerd24},
}

var bases = map[string]string{
	"al2023":  "target: al2023\nkubernetes_version: '1.32'\nsize_limit: 0\n" + testkit.Cluster,
	"al2":     "target: al2\nkubernetes_version: '1.32'\nsize_limit: 0\nignore_checks: [target-ended]\n" + testkit.Cluster,
	"kubeadm": "{target: kubeadm, kubernetes_version: 1.32.3, kubeadm: {role: init}}",
	"talos":   "{target: talos, kubernetes_version: '1.32', talos: {version: '1.12', role: worker}}",
	"usernetes": `{name: a, kubernetes_version: 1.32.3, ports: {api_server: 26443, etcd: 22379, kubelet: 20250, flannel: 28472},
  node: [{hostname: plane, host_ip: 192.0.2.2, role: control_plane}]}`,
}

// sample is one generated configuration, and what it asks of containerd.
type sample struct {
	target  string
	release machine.Containerd
	minor   int
	config  value.Value
	asked   []setting
	// driver is the cgroup driver of a main file, which must hold if a block writes that file and no input has another.
	driver *setting
	// spec is what AL2023's OCI spec must have.
	spec value.Value
	// mirrored says that pulls from the origin must go to the mirror, and only that they must never go on to the origin.
	mirrored, only   bool
	mirrorIsExisting bool
	origin, mirror   *registry.Registry
}

// setting is a row of the pool with one of its values.
type setting struct {
	row, value value.Value
	isExisting bool
}

var driverRow = value.StringMap(map[string]string{
	"v2": "cri/containerd/runtimes/runc/options/SystemdCgroup", "v3": "pods/containerd/runtimes/runc/options/SystemdCgroup",
})

// expected lists the settings that must hold on the node.
func (s *sample) expected() []setting {
	isInputsDriver := func(other setting) bool {
		return !other.isExisting && value.Equal(other.row.Get("v2"), driverRow.Get("v2"))
	}
	if s.driver == nil || slices.ContainsFunc(s.asked, isInputsDriver) {
		return s.asked
	}
	return append(slices.Clone(s.asked), *s.driver)
}

var tables = map[string]string{"cri": "io.containerd.grpc.v1.cri", "images": "io.containerd.cri.v1.images", "pods": "io.containerd.cri.v1.runtime"}

func keysOf(place string) []string {
	keys := strings.Split(place, "/")
	if table, ok := tables[keys[0]]; ok {
		return append([]string{"plugins", table}, keys[1:]...)
	}
	return keys
}

type generator struct {
	conformance.Dice
	*sample
	pools value.Value
	// rows are the keys that no source has yet.
	rows []value.Value
	base []setting
	// parts are those of the existing data.
	parts []mime.Part
}

// generate makes the sample with this number, which is the same on every run but for its ports.
func generate(t *testing.T, number uint64, n pair) *sample {
	t.Helper()
	g := &generator{Dice: conformance.NewDice(number), pools: testkit.YAML(t, poolsText), sample: &sample{
		target: n.target, release: n.release, minor: 32, config: testkit.YAML(t, bases[n.target]),
		origin: registry.Start(t, registry.Options{}), mirror: registry.Start(t, registry.Options{}),
	}}
	if g.target == "al2023" && g.release.Major() == 1 { // only the images for this version still have containerd 1
		g.minor = 29
		g.config.Put(value.Str("1.29"), "kubernetes_version")
	}
	g.rows = g.pools.Get("keys").Items
	switch known := g.IntN(100); {
	case known < 20 || slices.Contains(ownBuilds, n):
		g.config.Put(value.Str(g.release.String()).Convert(value.Number), "runtime", "containerd_version")
	case known < 60:
		g.config.Put(value.Int(g.release.Major()), "runtime", "containerd_version")
	}
	if g.hasFiles() {
		g.addFiles(t)
	} else if g.target == "talos" && g.Chance(50) {
		g.addTalosPart()
	}
	if g.Chance(55) {
		g.addTyped()
	}
	if g.Chance(50) {
		config, _ := g.tree()
		g.config.Put(value.Str(toml.Write(config)), "runtime", "extra_config")
	}
	if g.Chance(50) {
		g.addMirror(t)
	}
	if g.target == "al2023" {
		g.addNodeConfig()
	}
	if len(g.parts) > 0 {
		g.config.Put(value.Str(mime.Write(g.parts)), "existing_user_data")
	}
	return g.sample
}

// hasFiles reports whether the node takes files under /etc/containerd.
func (s *sample) hasFiles() bool { return s.target != "usernetes" && s.target != "talos" }

// take picks up to count settings that have a column.
func (g *generator) take(column string, count int) []setting {
	var taken []setting
	often := g.Chance(30)
	for _, i := range g.Perm(len(g.rows)) {
		row := g.rows[i]
		isTooRare := often && !row.Get("often").IsTrue()
		if len(taken) == count || row.Get(column).IsNull() || isTooRare {
			continue
		}
		if v := g.From(row.Get("values"), 14); v.IsKnown() {
			taken = append(taken, setting{row: row, value: v})
			g.rows[i] = value.Value{}
		}
	}
	g.asked = append(g.asked, taken...)
	return taken
}

func (g *generator) addTyped() {
	// Now and then an input meets a key that a file has too.
	if len(g.asked) > 0 && g.Chance(25) {
		g.rows = append(g.rows, conformance.Pick(g.Dice, g.asked).row)
	}
	for _, s := range g.take("input", 1+g.IntN(2)) {
		if g.isOnBase(s.row) {
			g.asked = slices.DeleteFunc(g.asked, func(other setting) bool { return value.Equal(other.row, s.row) && !value.Equal(other.value, s.value) })
		}
		g.config.Put(s.value, "runtime", s.row.Get("input").Text)
	}
	if g.Chance(25) {
		g.config.Put(value.ListOf(value.StringMap(map[string]string{"name": "crun", "binary": "/usr/bin/crun"})), "runtime", "handler")
		g.asked = append(g.asked, setting{row: value.StringMap(map[string]string{
			"v2": "cri/containerd/runtimes/crun/options/BinaryName", "v3": "pods/containerd/runtimes/crun/options/BinaryName",
		}), value: value.Str("/usr/bin/crun")})
	}
}

// isOnBase reports whether a key is in a file block that is the host's config, which inputs are meant to be laid over.
func (g *generator) isOnBase(row value.Value) bool {
	return slices.ContainsFunc(g.base, func(s setting) bool { return value.Equal(s.row, row) })
}

// tree is some settings in one config version, which now and then is one that containerd lacks.
func (g *generator) tree() (config value.Value, version int) {
	version = 2
	if g.Chance(map[int]int{1: 6, 2: 55}[g.release.Major()]) {
		version = 3
	}
	column := fmt.Sprint("v", version)
	config = value.MapOf(nil)
	for _, s := range g.take(column, 1+g.IntN(2)) {
		config.Put(s.value, keysOf(s.row.Get(column).Text)...)
	}
	return config, version
}

// file is a config that containerd loads as it is. whole adds what people put in a main one, most of the time.
func (g *generator) file(t *testing.T, whole bool) string {
	t.Helper()
	config, version := g.tree()
	if version == 3 && g.release.Major() == 1 && g.config.Get("runtime", "containerd_version").IsNull() { // without this input, such a file is taken to say that the node has containerd 2
		g.config.Put(value.Int(1), "runtime", "containerd_version")
	}
	if !g.Chance(8) {
		config.Put(value.Int(version), "version")
	}
	if whole && g.Chance(25) {
		config.Put(value.Strings("/etc/containerd/conf.d/*.toml"), "imports")
	}
	if whole && g.Chance(85) {
		runc := testkit.YAML(t, "{runtime_type: io.containerd.runc.v2, options: {SystemdCgroup: true}}")
		if g.Chance(12) {
			delete(runc.Fields, "runtime_type")
		}
		place := map[int]string{2: "cri", 3: "pods"}[version] + "/containerd/runtimes/runc"
		config = testkit.Merge(value.Value{}.Replace(runc, keysOf(place)...), config)
		g.driver = &setting{row: driverRow, value: config.Get(keysOf(place + "/options/SystemdCgroup")...)}
	}
	return toml.Write(config)
}

func (g *generator) addFiles(t *testing.T) {
	t.Helper()
	if g.Chance(map[string]int{"kubeadm": 50, "al2023": 10, "al2": 10}[g.target]) {
		g.writeConfig(t, "/etc/containerd/config.toml", true)
		if g.target == "kubeadm" && g.config.Get("file").IsKnown() {
			g.base = slices.Clone(g.asked)
		}
	}
	if g.Chance(20) {
		dir := "conf.d"
		if g.target != "kubeadm" && g.Chance(map[string]int{"al2": 80, "al2023": 20}[g.target]) {
			dir = "config.d"
		}
		g.writeConfig(t, "/etc/containerd/"+dir+"/50-own.toml", false)
	}
}

func (g *generator) writeConfig(t *testing.T, name string, whole bool) {
	t.Helper()
	first := len(g.asked)
	if g.write(name, g.file(t, whole)) {
		g.markExisting(first)
		if whole {
			g.driver = nil
		}
	}
}

// markExisting says of the settings from a place on that they are the existing data's.
func (g *generator) markExisting(first int) {
	for i := range g.asked[first:] {
		g.asked[first+i].isExisting = true
	}
}

// write puts a file on the node from one of its three sources.
func (g *generator) write(name, content string) (isExisting bool) {
	if g.Chance(10) {
		content = "\r\n" + strings.ReplaceAll(content, "\n", "\r\n")
	}
	file := value.StringMap(map[string]string{"path": name, "content": content})
	switch g.IntN(3) {
	case 0:
		if g.Chance(8) {
			file.Put(value.Str(blob.BOM+content), "content")
		}
		g.config.Put(value.ListOf(append(g.config.Get("file").Items, file)...), "file")
		return false
	case 1:
		config := value.MapOf(value.Fields{"write_files": value.ListOf(file)})
		if slices.ContainsFunc(g.parts, func(p mime.Part) bool { return p.Type == "text/cloud-config" }) {
			config.Put(value.Str("list(append)+dict(no_replace,recurse_list)"), "merge_how")
		}
		g.parts = append(g.parts, mime.Part{Type: "text/cloud-config", Body: "#cloud-config\n" + yaml.Write(config)})
	default:
		script := fmt.Sprintf("#!/bin/bash\nmkdir -p %s\ncat >%s <<'END'\n%s\nEND\n", path.Dir(name), name, strings.ReplaceAll(content, "\r", ""))
		g.parts = append(g.parts, mime.Part{Type: "text/x-shellscript", Body: script})
	}
	return true
}

func (g *generator) addMirror(t *testing.T) {
	t.Helper()
	g.mirrored = true
	endpoint := "http://" + g.mirror.Address
	if g.hasFiles() && g.Chance(20) {
		g.mirrorIsExisting = g.write("/etc/containerd/certs.d/"+g.origin.Address+"/hosts.toml", fmt.Sprintf("[host.%q]\ncapabilities = ['pull', 'resolve']\n", endpoint))
		return
	}
	g.only = g.Chance(50)
	block := fmt.Sprintf("[{registry: %q, endpoints: [%q], fallback: %t}]", conformance.Pick(g.Dice, []string{g.origin.Address, "*"}), endpoint, !g.only)
	g.config.Put(testkit.YAML(t, block), "runtime", "registry_mirror")
}

func (g *generator) addNodeConfig() {
	containerd := value.MapOf(nil)
	if g.Chance(30) {
		first := len(g.asked)
		config, _ := g.tree()
		g.markExisting(first)
		containerd.Put(value.Str(toml.Write(config)), "config")
	}
	if g.Chance(40) {
		g.spec = g.From(g.pools.Get("specs"), 25)
		if g.Chance(65) {
			g.config.Put(g.spec, "al2023", "base_runtime_spec")
		} else {
			containerd.Put(g.spec, "baseRuntimeSpec")
		}
	}
	if !containerd.IsEmpty() {
		doc := value.StringMap(map[string]string{"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig"})
		doc.Put(containerd, "spec", "containerd")
		g.parts = append(g.parts, mime.Part{Type: "application/node.eks.aws", Body: yaml.Write(doc)})
	}
}
