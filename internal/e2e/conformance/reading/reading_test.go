//go:build linux

// Package reading_test changes ordinary documents as people do, and requires that the provider reads each just if the node's program does.
package reading_test

import (
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/conformance"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/machine"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestMain(m *testing.M) { sandbox.Main(m, nil) }

// readingCodes are the errors that say that a document cannot be read. Any other is about what it sets.
var readingCodes = []*problem.Code{problem.Unreadable, problem.ExistingFormat, problem.ValueType, problem.RuntimeCombination, problem.ValueMissing}

// sample is a document, and a configuration that gives it to the node unchanged.
type sample struct {
	text   string
	config value.Value
}

// compare counts how the provider's verdict stands to the program's. refusal is empty if that reads the document.
func compare(t *testing.T, tally *conformance.Tally, s sample, refusal string) {
	t.Helper()
	errors := conformance.Errors(userdata.Build(s.config).Problems)
	isOfReading := func(p problem.Problem) bool { return slices.Contains(readingCodes, p.Code) }
	outcome, detail := conformance.BothAccept, refusal
	switch {
	case refusal != "" && len(errors) > 0:
		outcome = conformance.BothRefuse
	case refusal != "":
		outcome = conformance.Missed
	case slices.ContainsFunc(errors, isOfReading):
		outcome, detail = conformance.Refused(stricter, slices.DeleteFunc(errors, func(p problem.Problem) bool { return !isOfReading(p) }))
	case len(errors) > 0:
		outcome, detail = conformance.FailsLater, errors[0].Code.ID+": the document is read, and what it then says is wrong"
	}
	tally.Add(outcome, detail)
	if outcome.IsFault() {
		t.Errorf("%s: %.300s\n%q", outcome, detail, s.text)
	}
}

//go:embed stricter.tsv
var stricter string

// A slip changes the line at an index, which has its line break.
type slip func(line string) string

func replacing(old, replacement string) slip {
	return func(line string) string { return strings.Replace(line, old, replacement, 1) }
}

func before(text string) slip { return func(line string) string { return text + line } }

func ending(text string) slip { return replacing("\n", text+"\n") }

var commonSlips = []slip{
	before("\n"), before(" "), before("\t"), before("  \n"), before("\t\n"), before("# a remark\n"), before("  # a remark\twith a tab\n"),
	ending(" "), ending("\t"), ending(" # why"), ending("\t# why"), ending("\r"), ending(","),
	replacing(`"`, ""), replacing(`"`, "\u201c"), replacing(`"`, "'"), replacing(" ", "\u00a0"), replacing(" ", "\t"), replacing("]", ""), replacing("]", ",]"),
	replacing("\n", " "), func(string) string { return "" }, func(line string) string { return line + line },
	func(line string) string { return strings.TrimPrefix(line, " ") },
}

func valueOf(text string) slip {
	return func(line string) string {
		if key, old, has := strings.Cut(line, ": "); has && old != "|\n" {
			return key + ": " + text + "\n"
		}
		return line
	}
}

var yamlSlips = append([]slip{
	before("---\n"), before("--- # next\n"), before("...\n"), ending("\n---"), replacing(": ", ":"), replacing(": ", ":\t"), replacing("- ", "-"), replacing("- ", "- ! "),
	replacing("  ", "\t"), replacing(": ", ": &a "), replacing(": ", ": !!str "),
	valueOf("{{ name }}"), valueOf(`"{{ name }}"`), valueOf("!Ref Name"), valueOf("*.example.com"), valueOf("a: b"), valueOf("@daily"), valueOf(`"a\d"`), valueOf("2026-02-30"), valueOf("="),
}, commonSlips...)

var tomlSlips = append([]slip{
	replacing("{ ", "{\n"), replacing(" }", ", }"), replacing(" }", "\n}"), replacing(", ", ",\n"), replacing(", ", " "), replacing(" = ", ": "), replacing(" = ", "="),
	replacing("true", "True"), replacing(`= "`, `= "\x41`), replacing(`= "`, `= "\e`), replacing(`= "`, `= "\d`), replacing("= 3", "= 03"), ending(";"), ending(" // why"),
}, commonSlips...)

// mutate makes one or two slips in some lines, and may save the whole in another way.
func mutate(d conformance.Dice, text string, slips []slip) string {
	lines := slices.Collect(strings.Lines(text))
	for range 1 + d.IntN(2) {
		slip := conformance.Pick(d, slips)
		for _, i := range d.Perm(len(lines)) {
			if changed := slip(lines[i]); changed != lines[i] {
				lines[i] = changed
				break
			}
		}
	}
	text = strings.Join(lines, "")
	switch d.IntN(20) {
	case 0:
		return strings.ReplaceAll(strings.ReplaceAll(text, "\r", ""), "\n", "\r\n")
	case 1:
		return strings.TrimSuffix(text, "\n")
	case 2:
		return "\n" + text
	case 3:
		return text + "\n\n"
	}
	return text
}

// samples makes the run's documents from those in testdata that match a pattern.
func samples(t *testing.T, usual uint64, pattern string, slips []slip, configOf func(d conformance.Dice, text string) value.Value) (all []sample) {
	t.Helper()
	files, _ := filepath.Glob("testdata/" + pattern)
	first, count := conformance.Samples(usual)
	for number := first; number < first+count; number++ {
		d := conformance.NewDice(number)
		text := mutate(d, testkit.ReadFile(t, conformance.Pick(d, files)), slips)
		all = append(all, sample{text: text, config: configOf(d, text)})
	}
	return all
}

// writing is a cloud-config that has a file byte for byte, and runs a command.
func writing(path, content, command string) string {
	return testkit.Text("existing_user_data", fmt.Sprintf("#cloud-config\nwrite_files: [{path: %s, encoding: b64, content: %q}]\nruncmd: [%s]\n", path, blob.Base64(content), command))
}

// refusalOf runs a program on a file with a text, and gives its last words if it fails.
func refusalOf(t *testing.T, text string, command func(file string) *exec.Cmd) string {
	t.Helper()
	out, err := command(testkit.WriteFile(t, t.TempDir()+"/config", text)).CombinedOutput()
	if err == nil {
		return ""
	}
	return err.Error() + ": " + string(out[max(len(out)-280, 0):])
}

//go:embed cloud_config.py
var cloudInitJudge string

func TestCloudConfigsAreReadAsCloudInitReadsThem(t *testing.T) {
	all := samples(t, 600, "*.cloud-config", yamlSlips, func(_ conformance.Dice, text string) value.Value {
		return testkit.Config(t, userdata.Schema(), "{target: al2023, kubernetes_version: '1.34'}", testkit.Cluster, testkit.Text("existing_user_data", text))
	})
	texts := value.ListOf()
	for _, s := range all {
		texts.Items = append(texts.Items, value.Str(s.text))
	}
	cmd := exec.Command("/usr/bin/python3", "-c", cloudInitJudge, t.TempDir())
	cmd.Env, cmd.Stdin = []string{"PYTHONPATH=" + sandbox.Tool(t, "debian", "usr/lib/python3/dist-packages")}, strings.NewReader(texts.JSON())
	var tally conformance.Tally
	for i, refusal := range testkit.JSON(t, testkit.Output(t, cmd)).Items {
		compare(t, &tally, all[i], refusal.Text)
	}
	tally.Log(t)
}

func TestConfigsAreReadAsKubeadmReadsThem(t *testing.T) {
	all := samples(t, 120, "*.kubeadm", yamlSlips, func(_ conformance.Dice, text string) value.Value {
		return testkit.Config(t, userdata.Schema(), "{target: kubeadm, kubernetes_version: 1.34.3}", writing("/etc/kubeadm.yaml", text, "kubeadm init --config /etc/kubeadm.yaml"))
	})
	var tally conformance.Tally
	conformance.InParallel(0, uint64(len(all)), func(i uint64) {
		compare(t, &tally, all[i], refusalOf(t, all[i].text, func(file string) *exec.Cmd {
			return exec.Command(oracle.Binary(t, 34, "kubeadm"), "config", "images", "list", "--kubernetes-version=v1.34.3", "--config", file)
		}))
	})
	tally.Log(t)
}

func TestConfigsAreReadAsContainerdReadsThem(t *testing.T) {
	all := samples(t, 160, "*.toml", tomlSlips, func(d conformance.Dice, text string) value.Value {
		return testkit.Config(t, userdata.Schema(), "{target: kubeadm, kubernetes_version: 1.34.3}", fmt.Sprintf("runtime: {containerd_version: %s}", conformance.Pick(d, machine.Containerds)),
			writing("/etc/containerd/config.toml", text, "kubeadm init"))
	})
	var tally conformance.Tally
	conformance.InParallel(0, uint64(len(all)), func(i uint64) {
		release := machine.Containerd(strings.TrimPrefix(all[i].config.Get("runtime", "containerd_version").Text, "1.6"))
		compare(t, &tally, all[i], refusalOf(t, all[i].text, func(file string) *exec.Cmd {
			return exec.Command(release.Binary(t), "--config", file, "config", "dump")
		}))
	})
	tally.Log(t)
}
