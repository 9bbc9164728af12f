//go:build linux

// Package oracle asks a real kubelet whether it would start, and with which values.
// It must run inside the sandbox.
package oracle

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	kubeletapis "k8s.io/kubelet/pkg/apis"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/yaml"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

// Start is what a node hands to its kubelet.
type Start struct {
	Minor int
	// Config is the main file, and DropIn a file in --config-dir. Either may be empty.
	Config, DropIn string
	Flags          []string
}

// Verdict is the kubelet's answer.
type Verdict struct {
	// Refusal is the fatal message, or empty if the kubelet accepted its settings.
	Refusal string
	// Dropped is true if the main file had a field that the kubelet does not know.
	Dropped bool
	// Config is the effective configuration, with Go's field names in lower case.
	Config value.Value
	Labels map[string]string
	// HasSeccompFlag is true if --seccomp-default is on, which the kubelet keeps apart from the field.
	HasSeccompFlag bool
}

// Get returns an effective value by its upstream path, such as "evictionHard" or "logging.verbosity".
func (v Verdict) Get(path string) value.Value {
	name := strings.ToLower(path)
	return v.Config.Get(strings.Split(name, ".")...).Or(v.Config.Get(internalNames[name]))
}

var internalNames = map[string]string{"resolvconf": "resolverconfig"}

// A bad last entry of allowedUnsafeSysctls stops the kubelet after its late checks and before it
// starts anything.
const sentinel = "oracle.stop"

// AskEarly runs the checks that the kubelet makes before it looks at the host.
func AskEarly(t testing.TB, s Start) Verdict {
	t.Helper()
	log := run(t, s, false, "--exit-on-lock-contention", "--v=5")
	v := Verdict{Refusal: fatal(t, log), Dropped: strings.Contains(log, "strict decoding error")}
	if strings.Contains(v.Refusal, "no lock file specified") {
		v.Refusal, v.Config, v.Labels = "", effective(t, log), labels(log)
		v.HasSeccompFlag = seccompFlag.MatchString(log)
	}
	return v
}

// Ask runs the early checks, and if they pass, the late ones.
func Ask(t testing.TB, s Start) Verdict {
	t.Helper()
	v := AskEarly(t, s)
	if v.Refusal != "" {
		return v
	}
	sysctls := append(v.Get("allowedUnsafeSysctls").Texts(), sentinel)
	v.Refusal = fatal(t, run(t, s, true, "--allowed-unsafe-sysctls="+strings.Join(sysctls, ",")))
	if strings.Contains(v.Refusal, sentinel) {
		v.Refusal = ""
	}
	return v
}

// Output is all that the kubelet prints with these flags alone.
func Output(t testing.TB, minor int, flags ...string) string {
	t.Helper()
	return run(t, Start{Minor: minor, Config: EmptyConfig}, false, flags...)
}

// EmptyConfig leaves every field at its default.
const EmptyConfig = `{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}`

func run(t testing.TB, s Start, late bool, last ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd, dir := Command(ctx, t, s, late, last...)
	defer os.RemoveAll(dir)        //nolint:errcheck // the sandbox's folder goes in the end
	out, _ := cmd.CombinedOutput() // it always fails; the message is the verdict
	return string(out)
}

// Command prepares a kubelet with its own folder. late adds a mock runtime and credentials,
// which take it past its early checks.
func Command(ctx context.Context, t testing.TB, s Start, late bool, last ...string) (cmd *exec.Cmd, dir string) {
	t.Helper()
	shared := fixtures(t)
	dir, err := os.MkdirTemp("", "kubelet")
	if err != nil {
		t.Fatal(err)
	}
	var args []string
	if s.Config != "" {
		args = append(args, "--config="+write(t, dir, "config.json", s.Config))
	}
	if s.DropIn != "" {
		args = append(args, "--config-dir="+filepath.Dir(write(t, dir, "conf.d/40.conf", s.DropIn)))
	}
	args = append(append(args, s.Flags...), "--root-dir="+dir+"/root", "--cert-dir="+dir+"/pki")
	if s.Minor >= kubelet.RefusesCgroupV1 { // so that no verdict depends on this host's cgroups
		args = append(args, "--fail-cgroupv1=false")
	}
	args = append(args, last...)
	if late {
		args = append(args, "--kubeconfig="+shared.kubeconfig, "--bootstrap-kubeconfig=", "--volume-plugin-dir="+dir+"/plugins",
			"--container-runtime-endpoint="+shared.runtime, "--image-service-endpoint="+shared.runtime,
			"--tls-cert-file="+shared.cert, "--tls-private-key-file="+shared.key, "--client-ca-file="+shared.cert)
	}
	// Making a serving key takes longer than everything else.
	write(t, dir, "pki/kubelet.crt", shared.certPEM)
	write(t, dir, "pki/kubelet.key", shared.keyPEM)
	write(t, dir, "a.crt", shared.certPEM+shared.keyPEM) // for a relative path
	cmd = exec.CommandContext(ctx, Binary(t, s.Minor, "kubelet"), args...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + sandbox.Path, "KUBELET_CONFIG_DROPIN_DIR_ALPHA=on", "GOGC=off"}
	return cmd, dir
}

func write(t testing.TB, dir, name, content string) string {
	t.Helper()
	return testkit.WriteFile(t, filepath.Join(dir, name), content)
}

var (
	fatalLine   = regexp.MustCompile(`(?m)^(?:.*command failed|Error:|panic:|F\d{4} ).*(?:\n\t.*)*`)
	textDump    = regexp.MustCompile(`(?s)KubeletConfiguration" config(?:uration)?=<\n(.*?)\n >`)
	seccompFlag = regexp.MustCompile(`FLAG: --seccomp-default=\\?"true`)
	labelFlag   = regexp.MustCompile(`FLAG: --node-labels=\\?"([^"\\]*)`)
)

func fatal(t testing.TB, log string) string {
	t.Helper()
	line := fatalLine.FindString(log)
	if line == "" {
		t.Fatalf("the kubelet gave no verdict:\n%s", log[max(0, len(log)-3000):])
	}
	line, _, _ = strings.Cut(line, ", path: &")
	return line
}

func effective(t testing.TB, log string) value.Value {
	t.Helper()
	dump := ""
	if m := textDump.FindStringSubmatch(log); m != nil {
		dump = strings.ReplaceAll(m[1], "\t", "")
	}
	for line := range strings.Lines(log) { // 1.29, or logging.format json
		var entry struct {
			Configuration json.RawMessage
			// Config is its name from 1.37, which prints the file's own form.
			Config string
		}
		if _, rest, ok := strings.Cut(line, `"KubeletConfiguration" configuration={`); ok {
			dump = "{" + rest
		} else if json.Unmarshal([]byte(line), &entry) == nil && entry.Configuration != nil {
			if json.Unmarshal(entry.Configuration, &dump) != nil {
				dump = string(entry.Configuration)
			}
		} else if strings.Contains(line, "Effective KubeletConfiguration") && entry.Config != "" {
			dump = entry.Config
		}
	}
	config, err := yaml.Parse(dump, 1)
	if err != nil || config.Kind != value.Map {
		t.Fatalf("no configuration in the kubelet's log (%v):\n%s", err, log[max(0, len(log)-6000):])
	}
	return lower(config)
}

// The keys of these are data, not field names.
var freeMaps = regexp.MustCompile(`^(eviction.*|featuregates|.*reserved|.*policyoptions|limits|staticpodurlheader)$`)

func lower(v value.Value) value.Value {
	for i, item := range v.Items {
		v.Items[i] = lower(item)
	}
	if v.Kind != value.Map {
		return v
	}
	fields := value.Fields{}
	for k, field := range v.Fields {
		k = strings.ToLower(k)
		if !freeMaps.MatchString(k) {
			field = lower(field)
		}
		fields[k] = field
	}
	return value.MapOf(fields)
}

func labels(log string) map[string]string {
	found := map[string]string{}
	if m := labelFlag.FindStringSubmatch(log); m != nil && m[1] != "" {
		for pair := range strings.SplitSeq(m[1], ",") {
			k, v, _ := strings.Cut(pair, "=")
			found[k] = v
		}
	}
	return found
}

// IsAllowedLabel reports whether the API server lets a node give itself a label (kubernetes, plugin/pkg/admission/noderestriction).
func IsAllowedLabel(key string) bool {
	domain, _, hasDomain := strings.Cut(key, "/")
	isKubernetes := strings.HasSuffix("."+domain, ".kubernetes.io") || strings.HasSuffix("."+domain, ".k8s.io")
	return !hasDomain || !isKubernetes || kubeletapis.IsKubeletLabel(key)
}
