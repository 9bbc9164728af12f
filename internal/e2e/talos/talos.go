//go:build linux

// Package talos gives a patch to the real talosctl, and stands in for what a node then makes of the config.
package talos

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"

	goyaml "go.yaml.in/yaml/v3"
)

// Config is a machine config that talosctl has patched and validated.
type Config struct {
	// Machine is that key of the main document, and Others has the other documents.
	Machine value.Value
	Others  []value.Value
}

var (
	generating sync.Mutex
	generated  = map[string]string{}
)

func talosctl(t testing.TB, dir string, args ...string) (string, error) {
	t.Helper()
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), sandbox.Tool(t, "talosctl/bin/talosctl"), args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"HOME=" + dir, "GOGC=off"}, &complaints
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("talosctl %s: %s", args[0], complaints.String())
	}
	return string(out), nil
}

// generate makes a whole config, once for each version and role.
func generate(t testing.TB, dir, version, role string) string {
	t.Helper()
	generating.Lock()
	defer generating.Unlock()
	if generated[version+role] == "" {
		config, err := talosctl(t, dir, "gen", "config", "lab", "https://192.0.2.1:6443", "--talos-version=v"+strings.TrimPrefix(version, "v"), "--kubernetes-version=1.34.3",
			"--output=-", "--output-types="+strings.ReplaceAll(role, "_", ""), "--with-docs=false", "--with-examples=false")
		if err != nil {
			t.Fatal(err)
		}
		generated[version+role] = config
	}
	return generated[version+role]
}

// Apply lays a patch over a generated config, as Talos's provider does. The error is talosctl's refusal.
func Apply(t testing.TB, patch, version, role string) (c Config, err error) {
	t.Helper()
	dir := t.TempDir()
	testkit.WriteFile(t, dir+"/generated.yaml", generate(t, dir, version, role))
	testkit.WriteFile(t, dir+"/patch.yaml", patch)
	patched, err := talosctl(t, dir, "machineconfig", "patch", "generated.yaml", "--patch=@patch.yaml")
	if err != nil {
		return c, err
	}
	if _, err := talosctl(t, dir, "validate", "--strict", "--mode=metal", "--config="+testkit.WriteFile(t, dir+"/patched.yaml", patched)); err != nil {
		return c, err
	}
	// By Talos's own YAML library, and none of the provider's readers.
	for decoder := goyaml.NewDecoder(strings.NewReader(patched)); ; {
		var doc map[string]any
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return c, nil
		}
		text, err := json.Marshal(doc)
		if err != nil || doc == nil {
			t.Fatal(err, patched)
		}
		if v := testkit.JSON(t, string(text)); v.Get("kind").IsNull() {
			c.Machine = v.Get("machine")
		} else {
			c.Others = append(c.Others, v)
		}
	}
}
