//go:build linux

// Package conformance_test compares the provider's verdict on generated settings with real kubelets'.
package conformance_test

import (
	_ "embed"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/conformance"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/nodeadm"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestMain(m *testing.M) { sandbox.Main(m, nil) }

//go:embed stricter.tsv
var stricterTable string

func TestConformance(t *testing.T) {
	first, count := conformance.Samples(180)
	pools := testkit.YAML(t, poolsText)
	judgeAll(t, "kubelet", first, count, func(number uint64) *sample { return generate(t, pools, number, "al2023", "kubeadm") })
}

// Each gate that any version has, on and off, alone on the run's newest kubelet. A short run takes the first few.
func TestEveryGate(t *testing.T) {
	names, minor := slices.Sorted(kubelet.Gates().Names()), slices.Max(oracle.Minors)
	if minor < kubelet.Newest {
		names = names[:15]
	}
	judgeAll(t, "gates", 0, 2*uint64(len(names)), func(number uint64) *sample {
		s := newSample("al2023", minor)
		s.asked[kubelet.FeatureGates.Path] = value.MapOf(value.Fields{names[number/2]: value.Boolean(number%2 == 0)})
		s.config.Put(s.asked[kubelet.FeatureGates.Path], "kubelet", "feature_gates")
		s.finish(t)
		return s
	})
}

func judgeAll(t *testing.T, name string, first, count uint64, sampleOf func(number uint64) *sample) {
	t.Helper()
	var tally conformance.Tally
	var verdicts conformance.Verdicts
	conformance.InParallel(first, count, func(number uint64) {
		s := sampleOf(number)
		if !conformance.Runs(s.minor) || (s.target == "talos" && s.minor > newestOnTalos) {
			return
		}
		outcome, detail := judge(t, s)
		tally.Add(outcome, detail)
		verdicts.Add(s.config, outcome)
		if outcome.IsFault() {
			t.Errorf("sample %d, %s 1.%d: %s\n  %s\n  %s over %s %v", number, s.target, s.minor, outcome, detail, s.config.Get("kubelet").JSON(), s.existing.JSON(), s.existingFlags)
		}
	})
	tally.Log(t)
	verdicts.Save(t, name)
}

func judge(t *testing.T, s *sample) (outcome conformance.Outcome, detail string) {
	t.Helper()
	result := userdata.Build(s.config)
	errors, outputs := conformance.Errors(result.Problems), result.Outputs
	if len(errors) > 0 {
		outputs = userdata.Build(conformance.Unchecked(s.config)).Outputs
	}
	verdict := ask(t, s, outputs)
	accepted := verdict.Refusal == "" && !verdict.Dropped
	var difference, existingLoss string
	if accepted {
		difference, existingLoss = compare(t, s, verdict, result.Problems)
	}
	switch {
	case len(errors) > 0 && (!accepted || difference != ""):
		return conformance.BothRefuse, ""
	case len(errors) > 0:
		return conformance.Refused(stricterTable, withoutDropped(errors))
	case !accepted && failsAlone(t, s, result.Problems):
		return conformance.ExistingFails, ""
	case !accepted:
		return conformance.Missed, verdict.Refusal
	case difference != "":
		return conformance.Lost, difference
	}
	if wrong := misexplained(s, verdict); wrong != "" {
		t.Errorf("explain says that %s, for %s", wrong, s.config.JSON())
	}
	if existingLoss != "" {
		return conformance.ExistingLoses, ""
	}
	return conformance.BothAccept, ""
}

// withoutDropped leaves out the errors in a field that this kubelet lacks, but for the one that says so.
func withoutDropped(errors []problem.Problem) []problem.Problem {
	return slices.DeleteFunc(slices.Clone(errors), func(p problem.Problem) bool {
		return p.Code != problem.KubeletVersion && slices.ContainsFunc(errors, func(other problem.Problem) bool {
			field, _, _ := strings.Cut(other.Path.String(), " (")
			return other.Code == problem.KubeletVersion && strings.HasPrefix(p.Path.String(), field)
		})
	})
}

// failsAlone reports whether the plan has warned of the existing data, and the kubelet refuses that with nothing added.
func failsAlone(t *testing.T, s *sample, warnings []problem.Problem) bool {
	t.Helper()
	if !conformance.WarnsOfExisting(warnings) {
		return false
	}
	alone := conformance.Unchecked(conformance.ExistingAlone(s.config, "kubelet", "labels", "taint"))
	return ask(t, s, userdata.Build(alone).Outputs).Refusal != ""
}

// ask hands the rendered node to its consumers. Flags that nothing can be rendered from go to the kubelet as given.
func ask(t *testing.T, s *sample, outputs value.Fields) oracle.Verdict {
	t.Helper()
	switch {
	case outputs == nil:
		return oracle.Ask(t, oracle.Start{Minor: s.minor, Config: nodeadm.BaseFor(t, s.minor).JSON(), Flags: strings.Fields(strings.Join(slices.Concat(s.existingFlags, s.flags), " "))})
	case s.target == "talos":
		return askTalos(t, s, outputs["rendered"].Text)
	case s.target == "al2023":
		return oracle.Ask(t, nodeadm.Read(t, outputs["rendered"].Text).Kubelet(t, s.minor))
	}
	root, err := os.MkdirTemp("", "root")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(root) //nolint:errcheck // the sandbox's folder goes in the end
	if s.isRancher() {
		return askRancher(t, s, root, outputs["rendered"].Text)
	}
	for name, content := range outputs["kubeadm_files"].Fields {
		testkit.WriteFile(t, filepath.Join(root, name), content.Text)
	}
	testkit.WriteFile(t, root+"/config.yaml", outputs["kubeadm_config"].Text)
	cmd := exec.CommandContext(t.Context(), oracle.Binary(t, s.minor, "kubeadm"), "--rootfs", root, "init", "phase", "kubelet-start", "--config", "/config.yaml")
	cmd.Env = []string{"GOGC=off"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		return oracle.Verdict{Refusal: "kubeadm: " + string(out[max(len(out)-300, 0):])}
	}
	_, line, _ := strings.Cut(testkit.ReadFile(t, root+"/var/lib/kubelet/kubeadm-flags.env"), "=")
	start := oracle.Start{Minor: s.minor, Config: testkit.ReadFile(t, root+"/var/lib/kubelet/config.yaml")}
	for flag := range strings.FieldsSeq(strings.Trim(line, "\"\n")) {
		if flag == "--config-dir="+unit.KubeletDropIns {
			start.DropIn = testkit.ReadFile(t, root+unit.KubeletDropIns+"/001.conf")
		} else {
			start.Flags = append(start.Flags, flag)
		}
	}
	v := oracle.Ask(t, start)
	// On a control plane kubeadm puts the taints on the Node itself.
	if taints := testkit.YAML(t, strings.Split(outputs["kubeadm_config"].Text, "\n---\n")[0]).Get("nodeRegistration", "taints"); taints.MayBeSet() && v.Refusal == "" {
		v.Config.Put(taints, "registerwithtaints")
	}
	return v
}

// unseen are the fields that the kubelet's log does not show as given: it masks the first, and the oracle sets the second.
var unseen = []string{"staticPodURLHeader", "logging.verbosity"}

// compare finds a value that does not hold. One that only the existing data has, and that the plan has warned of, is an existingLoss.
func compare(t *testing.T, s *sample, v oracle.Verdict, problems []problem.Problem) (difference, existingLoss string) {
	t.Helper()
	for _, path := range slices.Sorted(maps.Keys(s.asked)) {
		f, want, got := kubelet.Lookup(path), s.asked[path], v.Get(path)
		if slices.Contains(unseen, path) {
			continue
		}
		// The kubelet fills in its own serving certificate, and keeps --seccomp-default apart from the field.
		isEmptyTLSFile := strings.HasPrefix(path, "tls") && want.Text == "" && want.Kind == value.String
		isSeccompByFlag := path == "seccompDefault" && v.HasSeccompFlag
		if isEmptyTLSFile || isSeccompByFlag {
			continue
		}
		if f.IsMap() && !s.wiped[path] { // the target's other keys must stay
			base := f.DefaultIn(kubelet.Version{Minor: s.minor})
			if s.target == "al2023" {
				base = nodeadm.BaseFor(t, s.minor).Get(path)
			}
			if s.isRancher() {
				base = rancherMaps[path]
			}
			if s.target == "talos" {
				base = talosMaps[path].Or(base)
			}
			want = testkit.Merge(base, want)
		}
		if f == kubelet.AllowedUnsafeSysctls && s.target == "k3s" && s.isTyped[path] && !holds(f, want, got) {
			want = withServiceLB(want)
		}
		if holds(f, want, got) {
			continue
		}
		text := fmt.Sprintf("%s is %s, not %s", path, got.JSON(), want.JSON())
		isWarnedOf := slices.ContainsFunc(problems, func(p problem.Problem) bool { return p.Warning && strings.Contains(p.Path.String(), path) })
		if s.isTyped[path] || !isWarnedOf {
			return text, ""
		}
		existingLoss = text
	}
	return compareRegistration(s, v), existingLoss
}

func compareRegistration(s *sample, v oracle.Verdict) string {
	for key, want := range s.labels {
		if got, ok := v.Labels[key]; !ok || got != want {
			return fmt.Sprintf("the labels are %v, without %s=%s", v.Labels, key, want)
		}
	}
	for id, want := range s.taints {
		if !slices.ContainsFunc(v.Get("registerWithTaints").Items, func(taint value.Value) bool {
			return taint.Get("key").Text+":"+taint.Get("effect").Text == id && taint.Get("value").Text == want
		}) {
			return fmt.Sprintf("the taints are %s, without %s", v.Get("registerWithTaints").JSON(), id)
		}
	}
	return ""
}

func holds(f *kubelet.Field, want, got value.Value) bool {
	switch {
	case got.IsNull() || got.IsEmpty():
		return f.IsZero(want) || (f.Type == "quantity" && want.Text == "0")
	case f.IsMap() && (!want.IsEmpty() || f.Path != "evictionHard"):
		return !slices.ContainsFunc(want.Keys(), func(key string) bool { return !f.Same(want.Fields[key].Convert(got.Fields[key].Kind), got.Fields[key]) })
	case f.Type == "list:struct": // the log has Go's names
		return strings.EqualFold(want.JSON(), got.JSON())
	case f.Type == "duration" && got.Kind == value.Number:
		got = value.Str(got.Text + "ns")
	}
	return f.Same(want.Convert(got.Kind), got)
}
