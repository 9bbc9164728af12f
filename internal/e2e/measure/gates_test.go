//go:build linux

package measure_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/measured"
)

func TestMeasuredGates(t *testing.T) {
	t.Parallel()
	states := map[int]measured.Column{}
	measure(t, "internal/kubelet/tables/gates.tsv", "feature gate; its stage, with + if it is on by default and ! if it is locked", func(minor int) measured.Column {
		states[minor] = gatesOf(t, minor)
		return states[minor]
	})
	measure(t, "internal/kubelet/tables/dependencies.tsv", "feature gate; those that must be on with it", func(minor int) measured.Column {
		return dependenciesOf(t, minor, states[minor])
	})
}

var gateMetric = regexp.MustCompile(`kubernetes_feature_enabled\{name="(\w+)",stage="(\w*)"\} (\d)`)

func gatesOf(t *testing.T, minor int) measured.Column {
	t.Helper()
	// The run that gives the metrics has a gate switched on, so --help has the last word on defaults.
	help := oracle.Output(t, minor, "--help")
	offInHelp := captures(`(\w+)=true\|false \(\w+ - default=false\)`, help)
	states := measured.Column{}
	for _, m := range gateMetric.FindAllStringSubmatch(metricsOf(t, minor), -1) {
		name := m[1]
		states[name] = cmp.Or(strings.ToLower(m[2]), "ga")
		if m[3] == "1" && !slices.Contains(offInHelp, name) {
			states[name] += "+"
		}
	}
	if len(states) < 100 {
		t.Fatalf("1.%d reported %d gates", minor, len(states))
	}
	free := accepted(slices.Collect(maps.Keys(states)), func(left []string) []string {
		flipped := withGates(t, minor, left, func(i int) bool { return !strings.HasSuffix(states[left[i]], "+") })
		return captures(`cannot set feature gate (\w+)`, flipped)
	})
	for name := range states {
		if !slices.Contains(free, name) {
			states[name] += "!"
		}
	}
	return states
}

// withGates is what the kubelet prints with each of the gates set.
func withGates(t *testing.T, minor int, gates []string, isOn func(i int) bool) string {
	t.Helper()
	var pairs []string
	for i, name := range gates {
		pairs = append(pairs, fmt.Sprintf("%s=%t", name, isOn(i)))
	}
	return oracle.Output(t, minor, "--exit-on-lock-contention", "--feature-gates="+strings.Join(pairs, ","))
}

// --help leaves out GA and deprecated gates, but a running kubelet's metrics list all of them.
func metricsOf(t *testing.T, minor int) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	port := 11000 + minor
	cmd, _ := oracle.Command(ctx, t, oracle.Start{Minor: minor, Config: oracle.EmptyConfig}, true, "--healthz-port=0",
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
	if len(metrics) == 0 {
		t.Fatalf("1.%d gave no metrics:\n%s", minor, log.String())
	}
	return string(metrics)
}

var unmet = regexp.MustCompile(`(\w+) is enabled, but depends on features that are disabled: \[([\w ]+)\]`)

// The kubelet names every gate that is on while one that it needs is off. Any two places in a list differ in
// some bit, so a run for each bit and its inverse has every gate on while any other is off.
func dependenciesOf(t *testing.T, minor int, states measured.Column) measured.Column {
	t.Helper()
	free := slices.DeleteFunc(slices.Sorted(maps.Keys(states)), func(name string) bool {
		return strings.HasSuffix(states[name], "!") || name == "AllAlpha" || name == "AllBeta"
	})
	needs := map[string][]string{}
	for bit := 1; bit < len(free); bit *= 2 {
		for _, inverse := range []bool{false, true} {
			out := withGates(t, minor, free, func(i int) bool { return i&bit != 0 != inverse })
			for _, m := range unmet.FindAllStringSubmatch(out, -1) {
				needs[m[1]] = append(needs[m[1]], strings.Fields(m[2])...)
			}
		}
	}
	column := measured.Column{}
	for name, others := range needs {
		column[name] = strings.Join(slices.Compact(slices.Sorted(slices.Values(others))), ",")
	}
	return column
}
