//go:build linux

package e2e_test

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
)

const emptyConfig = `{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}`

// TestGateTable builds the feature gate table from the real kubelets. `make gates` saves what it prints.
func TestGateTable(t *testing.T) {
	t.Parallel()
	states := map[string][]string{}
	table := "# Built by `make gates` from real kubelets. A cell is the stage, + if on by default, ! if locked; - if the gate is absent.\ngate"
	for i, minor := range oracle.Minors {
		table += fmt.Sprintf("\t%d", minor)
		for name, state := range gatesOf(t, minor) {
			if states[name] == nil {
				states[name] = slices.Repeat([]string{"-"}, len(oracle.Minors))
			}
			states[name][i] = state
		}
	}
	table += "\n"
	for _, name := range slices.Sorted(maps.Keys(states)) {
		table += name + "\t" + strings.Join(states[name], "\t") + "\n"
	}
	if os.Getenv("NODECONFIG_PRINT_GATES") != "" {
		fmt.Print(table)
		return
	}
	have, err := os.ReadFile(sandbox.Root() + "/internal/kubelet/tables/gates.tsv")
	if err != nil || string(have) != table {
		t.Errorf("gates.tsv differs from the real kubelets (%v); run make gates", err)
	}
}

var gateMetric = regexp.MustCompile(`kubernetes_feature_enabled\{name="(\w+)",stage="(\w*)"\} (\d)`)

// --help leaves out GA and deprecated gates, but a running kubelet's metrics list all of them.
func gatesOf(t *testing.T, minor int) map[string]string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	port := 11000 + minor
	cmd, _ := oracle.Command(ctx, t, oracle.Start{Minor: minor, Config: emptyConfig}, true, "--healthz-port=0",
		"--feature-gates=KubeletInUserNamespace=true", "--make-iptables-util-chains=false",
		fmt.Sprintf("--port=%d", port+100), fmt.Sprintf("--read-only-port=%d", port))
	var log strings.Builder
	cmd.Stderr = &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var metrics []byte
	for len(metrics) == 0 && ctx.Err() == nil {
		time.Sleep(50 * time.Millisecond)
		if resp, err := http.Get(fmt.Sprintf("http://127.0.0.1:%d/metrics", port)); err == nil {
			metrics, _ = io.ReadAll(resp.Body)
			_ = resp.Body.Close()
		}
	}
	cancel()
	_ = cmd.Wait() // it was killed
	states, help := map[string]string{}, gatesInHelp(t, minor)
	for _, m := range gateMetric.FindAllStringSubmatch(string(metrics), -1) {
		name, stage, on := m[1], strings.ToLower(m[2]), m[3] == "1"
		if byDefault, listed := help[name]; listed {
			on = byDefault
		}
		if stage == "" {
			stage = "ga"
		}
		states[name] = stage
		if on {
			states[name] += "+"
		}
		if stage != "alpha" && isLocked(t, minor, name, on, stage) {
			states[name] += "!"
		}
	}
	if len(states) < 100 {
		t.Fatalf("1.%d reported %d gates:\n%s", minor, len(states), log.String())
	}
	return states
}

func gatesInHelp(t *testing.T, minor int) map[string]bool {
	t.Helper()
	cmd, _ := oracle.Command(t.Context(), t, oracle.Start{Minor: minor}, false, "--help")
	out, _ := cmd.CombinedOutput()
	defaults := map[string]bool{}
	for _, m := range regexp.MustCompile(`(\w+)=true\|false \(\w+ - default=(\w+)\)`).FindAllStringSubmatch(string(out), -1) {
		defaults[m[1]] = m[2] == "true"
	}
	return defaults
}

func isLocked(t *testing.T, minor int, name string, on bool, stage string) bool {
	t.Helper()
	if stage == "beta" {
		return false
	}
	cmd, _ := oracle.Command(t.Context(), t, oracle.Start{Minor: minor, Config: emptyConfig}, false,
		"--exit-on-lock-contention", fmt.Sprintf("--feature-gates=%s=%t", name, !on))
	out, _ := cmd.CombinedOutput()
	return strings.Contains(string(out), "cannot set feature gate")
}
