package userdata_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// savings are ways in which editors and tools change a file without meaning to.
var savings = map[string]func(string) string{
	"CRLF":                func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"BOM":                 func(s string) string { return blob.BOM + s },
	"BOM and CRLF":        func(s string) string { return blob.BOM + strings.ReplaceAll(s, "\n", "\r\n") },
	"blank lines after":   func(s string) string { return s + "\n\n" },
	"blank lines before":  func(s string) string { return "\n\n" + s },
	"no final line break": func(s string) string { return strings.TrimSuffix(s, "\n") },
}

func TestExistingDataAsPeopleSaveIt(t *testing.T) {
	ways := maps.Clone(savings)
	ways["base64"], ways["wrapped base64"] = blob.Base64, func(s string) string { return savings["BOM and CRLF"](blob.Base64Lines(s)) }
	ways["gzip"] = func(s string) string { return blob.Base64(blob.Gzip(s)) }
	ways["UTF-16"] = func(s string) string { return blob.Base64(utf16Of(t, s, unicode.UseBOM)) }
	ways["gzip of UTF-16"] = func(s string) string { return blob.Base64(blob.Gzip(utf16Of(t, s, unicode.UseBOM))) }
	settings := func(outputs value.Value) string {
		return strings.Split(outputs.Get("preview").Text, userdata.DigestLine)[0]
	}
	for name, layer := range base {
		existing := testkit.ReadFile(t, "testdata/golden/"+name+"-self.txt")
		build := func(text string) value.Value {
			return testkit.Outputs(t, testkit.Build(t, layer, "labels: {new: label}", testkit.Text("existing_user_data", text)))
		}
		clean := build(existing)
		for way, save := range ways {
			got := build(save(existing))
			if settings(got) != settings(clean) || strings.TrimSpace(got.Get("rendered").Text) != strings.TrimSpace(clean.Get("rendered").Text) {
				t.Errorf("%s with %s gives:\n%s", name, way, got.Get("rendered").Text)
			}
		}
	}
}

func TestInputsAsPeopleSaveThem(t *testing.T) {
	body := strings.Join(strings.Split(certs.SampleCA, "\n")[1:strings.Count(certs.SampleCA, "\n")-1], "")
	rewrapped := map[string]func(string) string{
		"one line": func(string) string { return "-----BEGIN CERTIFICATE-----\n" + body + "\n-----END CERTIFICATE-----" },
		"indented": func(s string) string { return "# a comment\n  " + strings.ReplaceAll(s, "\n", " \n\n  ") },
		"base64":   blob.Base64Lines,
	}
	for layer, text := range map[string]string{
		"cluster: {certificate_authority: %s}": certs.SampleCA, "trusted_cas: [%s]": certs.SampleCA,
		"kubelet: {extra_config: %s}": "# ours\npodsPerCore: 4\nsystemReserved:\n  cpu: 100m\n", "kubelet: {defaults: %s}": "{\n\t\"podsPerCore\": 4\n}\n",
		"runtime: {extra_config: %s}": "[debug]\nlevel = 'info'\n",
	} {
		ways := maps.Clone(savings)
		ways["CR"] = func(s string) string { return strings.ReplaceAll(s, "\n", "\r") }
		if text == certs.SampleCA {
			maps.Copy(ways, rewrapped)
		}
		build := func(text string) string {
			return testkit.Outputs(t, testkit.Build(t, base["al2023"], fmt.Sprintf(layer, testkit.Quote(text)))).Get("rendered").Text
		}
		for way, save := range ways {
			if got := build(save(text)); got != build(text) {
				t.Errorf("%s with %s gives:\n%s", layer, way, got)
			}
		}
	}
}

func utf16Of(t *testing.T, text string, mark unicode.BOMPolicy) string {
	t.Helper()
	encoded, err := unicode.UTF16(unicode.LittleEndian, mark).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

// Some parties run any text as a script, and YAML takes any text as a string, so no parser would refuse these.
func TestWhatIsNoDocumentIsRefused(t *testing.T) {
	const script = "#!/bin/bash\necho 'is the node ready???' >/var/log/ready\n# a comment that needs a second line.\n"
	texts := []string{
		"./templates/data.tftpl", "setup.sh", blob.Base64(blob.Base64(script)), blob.Base64Lines(script)[1:],
		`"` + blob.Base64(script) + `"`, utf16Of(t, script, unicode.IgnoreBOM), blob.Base64("\xff\xfea"),
	}
	refuses := func(target, layer, attribute, text string) {
		t.Helper()
		result := testkit.Build(t, base[target], fmt.Sprintf(layer, testkit.Quote(text)))
		isErrorThere := func(p problem.Problem) bool { return !p.Warning && strings.HasPrefix(p.Path.String(), attribute) }
		if !slices.ContainsFunc(result.Problems, isErrorThere) {
			t.Errorf("on %s, %s with %q gives %v", target, layer, text, result.Problems)
		}
	}
	for target := range base {
		layers := []string{"existing_user_data: %s"}
		if target != "kubeadm" {
			layers = append(layers, "{bootstrapped_by: karpenter, existing_user_data: %s}", "{bootstrapped_by: module, existing_user_data: %s}")
		}
		for _, layer := range layers {
			for _, text := range append(texts, "/home/a b/data.tftpl") {
				refuses(target, layer, "existing_user_data", text)
			}
		}
	}
	for _, c := range []struct{ target, attribute, layer string }{
		{"al2023", "script", "script: [{content: %s}]"},
		{"windows", "script", "script: [{content: %s}]"},
		{"al2023", "kubelet.extra_config", "kubelet: {extra_config: %s}"},
		{"al2023", "kubelet.defaults", "kubelet: {defaults: %s}"},
		{"al2023", "runtime.extra_config", "runtime: {extra_config: %s}"},
		{"al2023", "file", "file: [{path: /etc/eks/nodeadm.d/a.yaml, content: %s}]"},
		{"al2023", "file", "file: [{path: /etc/kubernetes/kubelet/config.json.d/50-a.conf, content: %s}]"},
		{"bottlerocket", "bottlerocket.settings", "bottlerocket: {settings: %s}"},
		{"kubeadm", "kubeadm.extra_config", "kubeadm: {extra_config: %s}"},
		{"kubeadm", "kubeadm.patches", "kubeadm: {patches: {etcd.yaml: %s}}"},
	} {
		for _, text := range append(texts, blob.Base64(script)) {
			refuses(c.target, c.layer, c.attribute, text)
		}
	}
}

func nested(levels int) string {
	text := "\n#!/bin/sh\n"
	for i := range levels {
		text = fmt.Sprintf("Content-Type: multipart/mixed; boundary=b%d\n\n--b%[1]d\n%s\n--b%[1]d--\n", i, text)
	}
	return "MIME-Version: 1.0\n" + text
}

func parts(count int) string {
	return "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n" + strings.Repeat("\n--b\n\n#!/bin/sh\n", count) + "\n--b--\n"
}

// pastLimits has existing data that must be refused, by the message that says why.
func pastLimits() map[string]string {
	aliases := "#cloud-config\na0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 30; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	return map[string]string{
		"over the limit of 1048576": "#!/bin/sh\n" + strings.Repeat("#", blob.MaxSize),
		"once decoded":              blob.Base64(strings.Repeat(blob.Gzip(strings.Repeat("\n", 1<<20)), 1000)),
		"more than 256 parts":       parts(257),
		"more than 8 levels":        nested(9),
		"aliases are expanded":      aliases,
		"nested deeper":             "#cloud-config\na: " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000),
		"too many brackets":         "#!/bin/sh\n" + strings.Repeat("$(", 400000),
		"nested too deeply":         "#!/bin/sh\necho $((" + strings.Repeat("~", 1000000) + "1))\n",
	}
}

func TestLimits(t *testing.T) {
	for want, text := range pastLimits() {
		config := testkit.Config(t, userdata.Schema(), base["al2023"])
		config.Put(value.Str(text), "existing_user_data")
		testkit.Expect(t, userdata.Build(config), "input-too-large "+want)
	}
	for _, text := range []string{parts(256), nested(8)} {
		testkit.Expect(t, testkit.Build(t, base["al2023"], "size_limit: 0", testkit.Text("existing_user_data", text)))
	}
}

func TestLimitsOfOtherInputs(t *testing.T) {
	var table strings.Builder
	fmt.Fprintf(&table, "[settings.%s]\n", strings.Repeat("a", 500000))
	for i := range 9000 {
		fmt.Fprintf(&table, "k%d = 1\n", i)
	}
	var files []string
	for i := range pipeline.MaxInput/blob.MaxSize + 1 {
		files = append(files, fmt.Sprintf("{path: /etc/%d, content: FULL}", i))
	}
	long := "cat >/etc/a.json <<'END'\n" + strings.Repeat("{}", 20001) + "\nEND\n"
	for _, c := range []struct{ target, layer, full, want string }{
		{"bottlerocket", "existing_user_data: FULL", table.String(), "input-too-large"},
		{"al2023", "file: [" + strings.Join(files, ", ") + "]", strings.Repeat("a", blob.MaxSize), "input-too-large"},
		{"al2023", "script: [{content: FULL}]", long, "existing-computed"},
	} {
		config := testkit.Config(t, userdata.Schema(), base[c.target], "size_limit: 0", c.layer)
		testkit.Expect(t, userdata.Build(config.MapStrings(func(s string) string { return strings.ReplaceAll(s, "FULL", c.full) })), c.want)
	}
}

// fuzz checks that no text makes a target panic, and that what passes can be read back.
func fuzz(f *testing.F, set func(config *value.Value, text string)) {
	f.Helper()
	var configs []value.Value
	for _, name := range slices.Sorted(maps.Keys(base)) {
		configs = append(configs, testkit.Config(f, userdata.Schema(), base[name], "{size_limit: 0, labels: {fuzz: a}, taint: [{key: fuzz, effect: NoSchedule}]}"))
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		config := configs[int(which)%len(configs)].Clone()
		set(&config, strings.ToValidUTF8(text, ""))
		result := userdata.Build(config)
		if result.Outputs == nil && len(result.Problems) == 0 {
			t.Error("refused without a reason")
		}
		// A warning says that part of the data could not be read, so it may not be read back either.
		if len(result.Problems) == 0 {
			testkit.FeedBack(t, config, result)
		}
	})
}

func FuzzExistingData(f *testing.F) {
	names := slices.Sorted(maps.Keys(base))
	files, _ := filepath.Glob("testdata/cases/*.yaml")
	for _, file := range files {
		doc := testkit.YAML(f, testkit.ReadFile(f, file))
		for _, c := range doc.Get("cases").Items {
			config := testkit.Merge(doc.Get("base"), c.Get("config"))
			if text := config.Get("existing_user_data").Text; text != "" {
				f.Add(uint8(max(slices.Index(names, config.Get("target").Text), 0)), text)
			}
		}
	}
	fuzz(f, func(config *value.Value, text string) { config.Put(value.Str(text), "existing_user_data") })
}

func FuzzPassthroughs(f *testing.F) {
	for i := range uint8(len(base)) {
		for _, seed := range []string{
			"--eviction-hard=memory.available<1Gi --v 2 --reserved-memory=0:memory=1Gi --register-with-taints=a=b:NoExecute --cluster-dns='10.0.0.1'",
			"{evictionSoft: {nodefs.available: 10%}, evictionSoftGracePeriod: {nodefs.available: 1m}, logging: {vmodule: [{filePattern: a}]}}",
			"[plugins.'io.containerd.grpc.v1.cri'.containerd.runtimes.a]\nruntime_type = 'a.b'", "[kubernetes]\nmax-pods = 1",
			"kind: ClusterConfiguration\napiServer: {extraArgs: {a: b}}",
		} {
			f.Add(i, seed)
		}
	}
	fuzz(f, func(config *value.Value, text string) {
		switch target := config.Get("target").Text; {
		case strings.HasPrefix(text, "-"):
			config.Put(value.Strings(text), "kubelet", "flags")
		case strings.HasPrefix(text, "[") && target == "bottlerocket":
			config.Put(value.Str(text), target, "settings")
		case strings.HasPrefix(text, "["):
			config.Put(value.Str(text), "runtime", "extra_config")
		case strings.HasPrefix(text, "kind") && target == "kubeadm":
			config.Put(value.Str(text), target, "extra_config")
		default:
			config.Put(value.Str(text), "kubelet", "extra_config")
		}
	})
}

// This is not among the cases, which each run hundreds of times, since it reads up to the limit.
func TestCallsThatMultiplyAreFollowedToALimit(t *testing.T) {
	const script = "#!/bin/bash\nf() { f; f; f; }\nf\n"
	result := testkit.Build(t, "{target: al2023, kubernetes_version: '1.34', bootstrapped_by: module}", testkit.Text("existing_user_data", script))
	testkit.Expect(t, result, "existing-computed are followed")
	testkit.Contains(t, testkit.Outputs(t, result).Get("rendered").Text, script)
}
