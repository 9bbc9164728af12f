//go:build linux

package measure_test

import (
	"cmp"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/measured"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/shape"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/target/kubeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const kubeadmTable = "internal/target/kubeadm/releases.tsv"

func TestMeasuredKubeadm(t *testing.T) {
	t.Parallel()
	// --help leaves out what is hidden or deprecated, so what any release lists is tried on each.
	candidates := slices.Collect(readTable(t, kubeadmTable).Names())
	for _, minor := range oracle.Minors {
		candidates = append(candidates, tool{t, minor}.listed()...)
	}
	measure(t, kubeadmTable, "kubeadm's gate, phase, flag, algorithm, config key or image; yes, or the image's tag", func(minor int) measured.Column {
		k, column := tool{t, minor}, measured.Column{}
		under := func(prefix string) (names []string) {
			for _, name := range candidates {
				if rest, ok := strings.CutPrefix(name, prefix); ok {
					names = append(names, rest)
				}
			}
			return names
		}
		for prefix, names := range map[string][]string{
			"gate/":      k.gates(under("gate/")),
			"init/":      k.phases("init", under("init/")),
			"join/":      k.phases("join", under("join/")),
			"flag/init/": k.flags("init", under("flag/init/")),
			"flag/join/": k.flags("join", under("flag/join/")),
			"algorithm/": k.algorithms(),
			"key/":       k.keys(),
		} {
			for _, name := range names {
				column[prefix+name] = measured.Yes
			}
		}
		column["image/pause"] = k.imageTag("pause")
		return column
	})
}

func (k tool) imageTag(image string) string {
	return captures(image+`:([\d.]+)`, k.run("config", "images", "list", fmt.Sprintf("--kubernetes-version=1.%d.0", k.minor)))[0]
}

// tool is the kubeadm of one release.
type tool struct {
	t     *testing.T
	minor int
}

func (k tool) run(args ...string) string {
	out, _ := exec.Command(oracle.Binary(k.t, k.minor, "kubeadm"), args...).CombinedOutput() // the message is the answer
	return string(out)
}

// least has what kubeadm needs in each kind of document, on a host with no route out.
const least = `
InitConfiguration: {nodeRegistration: {name: a}, localAPIEndpoint: {advertiseAddress: 192.0.2.10}}
JoinConfiguration:
  nodeRegistration: {name: a}
  discovery: {bootstrapToken: {apiServerEndpoint: "192.0.2.10:6443", token: abcdef.0123456789abcdef, unsafeSkipCAVerification: true}}
`

// config writes a config whose document of one kind has more keys.
func (k tool) config(kind string, more value.Value) string {
	version := kubelet.Version{Minor: k.minor, Patch: "0"}
	trees := testkit.YAML(k.t, least)
	trees.Put(value.Str(version.Tag()), "ClusterConfiguration", "kubernetesVersion")
	trees.Put(testkit.Merge(trees.Get(kind), more), kind)
	var docs []value.Value
	for name, tree := range trees.Fields {
		if (name == "JoinConfiguration") == (kind == "JoinConfiguration") {
			docs = append(docs, kubeadm.APIFor(version).Document(name, tree))
		}
	}
	return testkit.WriteFile(k.t, filepath.Join(k.t.TempDir(), "config.yaml"), kubeadm.Join(docs...))
}

func (k tool) validate(kind string, more value.Value) string {
	return k.run("config", "validate", "--config", k.config(kind, more))
}

// hiddenPhases are in no release's --help (cmd/kubeadm/app/cmd/phases).
var hiddenPhases = []string{"init/wait-control-plane", "join/control-plane-join/update-status"}

// hiddenFlags are klog's, which kubeadm may take and not list (cmd/kubeadm/app/kubeadm.go).
var hiddenFlags = strings.Fields(`add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr one-output
	skip-headers skip-log-headers stderrthreshold`)

// listed has the gates, phases and flags in --help.
func (k tool) listed() []string {
	names := slices.Clone(hiddenPhases)
	for _, verb := range []string{"init", "join"} {
		help := k.run(verb, "--help")
		for _, gate := range captures(`(\w+)=true\|false`, help) {
			names = append(names, "gate/"+gate)
		}
		for _, flag := range slices.Concat(captures(`(?m)^ +(?:-., )?--([\w-]+)`, help), hiddenFlags) {
			names = append(names, path.Join("flag", verb, flag))
		}
		parent := ""
		for _, phase := range captures(`(?m)^ *(/?[a-z][a-z-]+)  +[A-Z\[]`, strings.Split(help, "```")[1]) {
			if strings.HasPrefix(phase, "/") {
				names = append(names, parent+phase, parent+"/all")
			} else {
				parent = path.Join(verb, phase)
				names = append(names, parent)
			}
		}
	}
	return names
}

func (k tool) gates(candidates []string) []string {
	return accepted(candidates, func(left []string) []string {
		var config value.Value
		for _, gate := range left {
			config.Put(value.Boolean(true), "featureGates", gate)
		}
		return captures(`(\w+) is not a valid feature name`, k.validate("ClusterConfiguration", config))
	})
}

// prepare takes init or join up to its first phase. kubeadm stops there if one of those to skip does not exist.
func (k tool) prepare(verb, config string, skipped ...string) string {
	root, file := filepath.Split(config)
	out := k.run(verb, "--rootfs", root, "--config", "/"+file, "--skip-phases", strings.Join(append(skipped, "stop"), ","))
	if !strings.Contains(out, "invalid phase name") {
		k.t.Fatalf("1.%d did not get to its phases: %s", k.minor, out)
	}
	return out
}

func (k tool) phases(verb string, candidates []string) []string {
	config := k.config(map[string]string{"init": "InitConfiguration", "join": "JoinConfiguration"}[verb], value.MapOf(nil))
	return accepted(candidates, func(left []string) []string {
		return captures(`invalid phase name: (\S+)`, k.prepare(verb, config, left...))
	})
}

// With --help kubeadm parses its flags, and does nothing.
func (k tool) flags(verb string, candidates []string) []string {
	return accepted(candidates, func(left []string) []string {
		args := []string{verb}
		for _, flag := range left {
			args = append(args, "--"+flag+"="+cmp.Or(map[string]string{"vmodule": "a=0", "log-backtrace-at": "a.go:1"}[flag], "0"))
		}
		out := k.run(append(args, "--help")...)
		unknown := captures(`unknown flag: --([\w-]+)`, out)
		if unknown == nil && !strings.Contains(out, "Usage:") {
			k.t.Fatalf("1.%d did not get through its flags: %s", k.minor, out)
		}
		return unknown
	})
}

func (k tool) algorithms() []string {
	out := k.validate("ClusterConfiguration", value.StringMap(map[string]string{"encryptionAlgorithm": "none"}))
	return strings.Fields(strings.Join(captures(`Must be one of \[(.*?)\]`, out), " "))
}

// keys lists those of keys.tsv that the release's newest API has. Null fits a key of any type but a duration.
func (k tool) keys() []string {
	byKind := map[string][]string{}
	for row := range shape.Rows(testkit.ReadFile(k.t, sandbox.Root()+"/internal/target/kubeadm/keys.tsv")) {
		whole, _, _ := strings.Cut(strings.TrimSuffix(row[0], "/*"), "/[]")
		kind, _, _ := strings.Cut(whole, "/")
		byKind[kind] = append(byKind[kind], whole)
	}
	var keys []string
	for kind, candidates := range byKind {
		keys = append(keys, accepted(candidates, func(left []string) []string { return k.unknownKeys(kind, left) })...)
	}
	return keys
}

func (k tool) unknownKeys(kind string, keys []string) []string {
	var tree value.Value
	for _, key := range keys {
		v := value.Str(null)
		if strings.HasSuffix(key, "Period") || strings.HasSuffix(key, "Timeout") {
			v.Text = "1s"
		}
		tree.Put(v, strings.Split(key, "/")[1:]...)
	}
	file := k.config(kind, tree)
	testkit.WriteFile(k.t, file, strings.ReplaceAll(testkit.ReadFile(k.t, file), null, "null"))
	out := k.run("config", "validate", "--config", file)
	if kind == "KubeProxyConfiguration" { // which only init reads
		out = k.prepare("init", file)
	}
	unknown := captures(`unknown field \\?"([\w.]+)`, out)
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		return !slices.ContainsFunc(unknown, func(field string) bool {
			return strings.HasPrefix(key+"/", kind+"/"+strings.ReplaceAll(field, ".", "/")+"/")
		})
	})
}

// null stands for one until the file is written, since a merge would drop it.
const null = "NO_VALUE"
